//! Each mistake must be reported, and its nearest correct neighbour must not.
//!
//! In a case, `{wrong/right}` marks where the two differ.

use crate::{assembly, rdna_assembly, run};

fn check(report: &str, case: &str) {
    check_on(assembly, report, case);
}

/// Runs 128 threads, with `v1` four times the thread's number and `v[2:3]` its word's address.
fn check_on(assembly: fn(&str) -> String, report: &str, case: &str) {
    let start = "v_lshlrev_b32 v1, 2, v0 | v_mad_u64_u32 v[2:3], null, v0, 4, s[2:3] | s_nop 7";
    let (before, rest) = case.split_once('{').unwrap();
    let (choices, after) = rest.split_once('}').unwrap();
    let (wrong, right) = choices.split_once('/').unwrap();
    let [wrong, right] = [wrong, right].map(|choice| {
        run(&assembly(&format!("{start} | {before}{choice}{after}")), 128, &[0; 128])
    });
    assert_eq!(right.err(), None, "{case}");
    let message = wrong.expect_err(case).message;
    assert!(message.contains(report), "{case}: {message}");
}

const LOAD: &str = "global_load_dword v4, v1, s[2:3]";
const STORE: &str = "global_store_dword v1, v4, s[2:3]";

#[test]
fn missing_waits() {
    let vm = "missing 's_waitcnt vmcnt";
    check(vm, &format!("{LOAD} | {{s_nop 0/s_waitcnt vmcnt(0)}} | v_mov_b32 v5, v4"));
    check("overwritten", &format!("{LOAD} | s_waitcnt {{lgkmcnt/vmcnt}}(0) | v_mov_b32 v4, 0"));
    check(
        "vmcnt(1)",
        &format!(
            "{LOAD} | global_load_dword v5, v1, s[2:3] | s_waitcnt vmcnt({{2/1}}) | v_mov_b32 v6, v4"
        ),
    );
    check(
        vm,
        &format!(
            "{LOAD} | s_nop 0 | {{s_nop 0/global_store_dword v1, v0, s[2:3]}} | s_waitcnt vmcnt(1) | v_mov_b32 v6, v4"
        ),
    );
    check(vm, "flat_load_dword v4, v[2:3] | s_waitcnt lgkmcnt(0) {/vmcnt(0)} | v_mov_b32 v5, v4");

    let lgkm = "missing 's_waitcnt lgkmcnt";
    check(lgkm, "flat_load_dword v4, v[2:3] | s_waitcnt vmcnt(0) {/lgkmcnt(0)} | v_mov_b32 v5, v4");
    check(
        lgkm,
        "s_load_dword s4, s[2:3], 0 | s_load_dword s5, s[2:3], 4 | s_waitcnt lgkmcnt({1/0}) | s_mov_b32 s6, s4",
    );
    check(
        lgkm,
        "ds_read_b32 v4, v1 | {s_load_dword s4, s[2:3], 0/ds_read_b32 v5, v1} | s_waitcnt lgkmcnt(1) | v_mov_b32 v6, v4",
    );
    check(lgkm, "ds_bpermute_b32 v4, v1, v0 | {/s_waitcnt lgkmcnt(0)} | v_mov_b32 v5, v4");
    check(
        "the barrier may come before",
        "ds_write_b32 v1, v0 | {/s_waitcnt lgkmcnt(0)} | s_barrier",
    );
}

#[test]
fn hazards() {
    for case in [
        "v_cmp_eq_u32 vcc, 0, v0 | s_nop {0/1} | v_cndmask_b32 v4, v0, v1, vcc",
        "v_cmp_eq_u32 vcc, 0, v0 | s_branch .Lnext | .Lnext: {/s_nop 0} | v_cndmask_b32 v4, v0, v1, vcc",
        "v_mov_b32 v5, s2 | s_nop 0 | v_readfirstlane_b32 s2, v5 | s_nop {3/4} | global_load_dword v4, v1, s[2:3]",
        "v_readfirstlane_b32 s4, v0 | s_nop {2/3} | v_readlane_b32 s5, v0, s4",
        "v_cmp_eq_u32 vcc, 0, v0 | s_nop {2/3} | v_div_fmas_f32 v4, v0, v0, v0",
        "v_cmpx_eq_u32 vcc, v0, v0 | s_nop {2/3} | v_readfirstlane_b32 s4, v0",
        "v_cmpx_eq_u32 vcc, v0, v0 | s_nop {3/4} | v_mov_b32_dpp v4, v0 row_shr:1",
        "v_mov_b32 v4, 0 | s_nop {0/1} | v_mov_b32_dpp v5, v4 row_shr:1",
        "v_mov_b32 v4, 0 | {/s_nop 0} | v_readlane_b32 s4, v4, 0",
        "v_rcp_f32 v4, v0 | v_{floor/sqrt}_f32 v5, v4",
        "v_mov_b32_sdwa v4, v0 dst_sel:{WORD_1/DWORD} dst_unused:UNUSED_PAD | v_mov_b32 v5, v4",
        "v_pk_add_f16 v4, v0, v0 | {/s_nop 0} | v_mov_b32 v4, 0",
        "scratch_store_dwordx4 off, v[0:3], off | s_nop {0/1} | v_mov_b32 v3, 0",
        "global_load_dword v4, v1, s[2:3] | {/s_nop 0} | global_store_dword v1, v0, s[2:3]",
        "global_load_dword v4, v1, s[2:3] | global_load_dword {v1/v5}, v[2:3], off",
    ] {
        check("missing 's_nop", case);
    }
}

#[test]
fn rules_of_gfx1100() {
    let check = |report, case: &str| check_on(rdna_assembly, report, case);
    let (depctr, valu) = ("missing 's_waitcnt_depctr", "v_mov_b32 v6, 0 | s_nop 7 | ");
    check(depctr, "v_rcp_f32 v4, v0 | s_waitcnt_depctr {0xffff/0xfff} | v_mov_b32 v5, v4");
    check(depctr, &format!("v_rcp_f32 v4, v0 | {} {{/{valu}}} v_mov_b32 v5, v4", valu.repeat(5)));
    check(depctr, "v_rcp_f32 v4, v0 | v_rcp_f32 v6, v0 | {/v_rcp_f32 v7, v0} | v_mov_b32 v5, v4");
    check(depctr, "v_rcp_f32 v4, v0 | {/ds_read_b32 v6, v1} | v_mov_b32 v5, v4");
    check(depctr, "v_rcp_f16 v4.h, v0.l | v_mov_b16 v5.l, v4.{h/l}");
    check("overlaps a factor", "v_mad_u64_u32 {v[0:1]/v[4:5]}, null, v0, 3, 0");

    let (load, store) = ("global_load_b32 v4, v1, s[2:3]", "global_store_b32 v1, v0, s[2:3]");
    check("vmcnt(0)", &format!("{load} | {store} | s_waitcnt vmcnt({{1/0}}) | v_mov_b32 v5, v4"));
    check("vmcnt(0)", "global_load_d16_hi_b16 v4, v1, s[2:3] | v_mov_b16 v4.{h/l}, 0");
    check("vscnt", &format!("{store} | s_waitcnt{{ vmcnt(0)/_vscnt null, 0}} | s_barrier"));
    let stored = format!("{store} | s_waitcnt_vscnt null, 0");
    check(
        "missing 'buffer_gl0_inv'",
        &format!("{stored} | s_barrier | buffer_gl{{1/0}}_inv | {load}"),
    );
    check("missing 'buffer_gl0_inv'", &format!("{{{stored}/s_nop 0}} | s_barrier | {load}"));
    let exchange = "v_permlanex16_b32 v4, v0, 0, 0";
    check(
        "after v_cmpx",
        &format!("v_cmpx_eq_u32 v0, v0 | {{s_nop 7/v_mov_b32 v0, v0}} | {exchange}"),
    );
    check("reaches memory", "v_add_f16 v4.l, 1.0, 1.0 | global_store_b{32/16} v1, v4, s[2:3]");

    let fault = run(&rdna_assembly("").replace("count 15", "count 2"), 32, &[0]).unwrap_err();
    assert_eq!(fault.message, "gfx1100 needs 16 user and system SGPRs");
}

#[test]
fn undefined_values() {
    let memory = "an undefined value reaches memory";
    check("v4 has not been written", &format!("{{/v_mov_b32 v4, 0}} | {STORE}"));
    check(
        "depends on v9, which line 9 read",
        &format!("v_add_u32 v5, {{v9/v0}}, v0 | v_not_b32 v4, v5 | {STORE}"),
    );
    check(memory, &format!("v_and_b32 v4, {{1/0}}, v9 | {STORE}"));
    check(
        "in lane 63",
        &format!("s_lshr_b64 exec, exec, {{1/0}} | v_mov_b32 v4, 0 | s_mov_b64 exec, -1 | {STORE}"),
    );
    check(memory, "v_fma_f16 v4, 1.0, 1.0, 1.0 | global_store_{dword/short} v1, v4, s[2:3]");
    check(
        memory,
        &format!(
            "v_mov_b32 v6, 0 | v_mad_u64_u32 v[8:9], vcc, v0, v0, v[6:7] | v_mov_b32 v4, {{v9/v8}} | {STORE}"
        ),
    );
    check(
        memory,
        &format!(
            "v_cmp_eq_u32 vcc, 77, {{v9/v0}} | s_nop 1 | v_cndmask_b32 v4, 0, 1, vcc | {STORE}"
        ),
    );
    check(
        "held no defined value",
        &format!(
            "scratch_store_dword off, {{v9/v0}}, off | scratch_load_dword v4, off, off | s_waitcnt 0 | {STORE}"
        ),
    );
    check(
        "held no defined value",
        &format!("{{/ds_write_b32 v1, v0}} | ds_read_b32 v4, v1 | s_waitcnt 0 | {STORE}"),
    );
    check(
        "the kernel has written",
        &format!(
            "v_mov_b32 v4, 0 | {STORE} | s_waitcnt 0 | s_load_dword s4, s[{{2:3/0:1}}], 0 | s_waitcnt 0 | v_mov_b32 v4, s4 | {STORE}"
        ),
    );
    check("reaches an address", "global_load_dword v4, {v9/v1}, s[2:3]");
    check("reaches a branch", "s_cmp_eq_u32 {s9/s2}, 5 | s_cbranch_scc1 .Lend | .Lend:");
    check("reaches a branch", "s_and_b64 vcc, s[8:9], {exec/0} | s_cbranch_vccz .Lend | .Lend:");
    check("the choice of active lanes", "s_{and/or}_b64 exec, exec, s[8:9]");
}

#[test]
fn registers_beyond_the_descriptor() {
    check("v24 lies beyond", "v_mov_b32 {v24/v23}, 0");
    check("s16 lies beyond", "s_mov_b64 {s[16:17]/s[14:15]}, 0");
    check("a0 lies beyond", "{v_accvgpr_write_b32 a0, 0/}");
}

#[test]
fn accesses_out_of_bounds() {
    check("offset 512 in the buffer 'words' of 512 bytes", &format!("{LOAD} offset:{{4/0}}"));
    check("offset -4 in the buffer", &format!("{LOAD} offset:{{-4/0}}"));
    check("offset 1024 in LDS of 1024 bytes", "ds_read_b32 v4, v1 offset:{516/512}");
    check("in a lane's scratch of 16 bytes", "scratch_load_dwordx2 v[4:5], off, off offset:{12/8}");
    check("misaligned", "s_load_dword s4, s[2:3], {2/4}");
    // The buffer crosses a multiple of 4 GiB, so an address whose carry is dropped misses it.
    check(
        "out of bounds",
        "v_add_u32 v4, s2, v1 | v_mov_b32 v5, {s3/v3} | global_load_dword v6, v[4:5], off",
    );
    let table = "s_getpc_b64 s[4:5] | s_add_u32 s4, s4, table@rel32@lo+4 | s_addc_u32 s5, s5, table@rel32@hi+12 | v_mov_b32 v4, 0";
    check(
        "'table', which is read-only",
        &format!("{table} | global_{{store/load}}_dword v4, v4, s[4:5]"),
    );
    check("not code", "s_getpc_b64 s[4:5] | s_add_u32 s4, s4, {4/16} | s_setpc_b64 s[4:5]");
}

#[test]
fn races() {
    let (race, barrier) = ("race on LDS", "s_waitcnt lgkmcnt(0) | {/s_barrier}");
    let start = "v_xor_b32 v5, 256, v1 | v_mov_b32 v6, 0 | ds_write_b32 v1, v0";
    check(race, &format!("{start} | {barrier} | ds_read_b32 v4, v5"));
    let start = format!("{start} | s_waitcnt lgkmcnt(0) | s_barrier");
    check(race, &format!("{start} | ds_read_b32 v4, v5 | {barrier} | ds_write_b32 v1, v1"));
    check(race, &format!("{start} | ds_add_u32 v6, v0 | {barrier} | ds_read_b32 v4, v6"));
    check(race, &format!("{start} | ds_write_b32 v6, {{v0/v6}}"));
    check(race, &format!("{start} | v_lshrrev_b32 v7, 6, v0 | ds_write_{{b16/b8}} v7, v0"));
}

#[test]
fn barriers_that_a_wave_never_reaches() {
    let second_wave = "v_cmp_lt_u32 vcc, 63, v0 | s_cbranch_vccnz .Lother";
    check(
        "wave 1 never reaches this barrier: it has ended",
        &format!("{second_wave} | {{s_barrier | .Lother:/.Lother: s_barrier}}"),
    );
    check(
        "waits at another",
        &format!("{second_wave} | {{s_barrier | s_endpgm/}} | .Lother: s_barrier"),
    );
}

#[test]
fn what_it_cannot_run() {
    check(
        "does not know the instruction 'v_frob_b32'",
        "{/s_branch .Lend} | v_frob_b32 v4, v0 | .Lend:",
    );
    check("does not know 'mul:2'", "v_add_f32 v4, v0, v0 {mul:2/clamp}");
    check("expected 2 vector register(s)", "v_add_f64 {v4/v[4:5]}, 1.0, 1.0");
    check("neither a register nor a symbol", "s_branch {.Lnowhere/.Lend} | .Lend:");
    check("limit of 100000 steps", ".Ltop: s_cbranch_{execnz/execz} .Ltop");
    check("trapped", "{s_trap 2/}");
}

#[test]
fn descriptors() {
    for (old, new, threads, report) in [
        ("mode_32 3", "mode_32 0", 64, "needs '.amdhsa_float_denorm_mode_32 3'"),
        ("gfx942", "gfx906", 64, "does not know the chip 'gfx906'"),
        (
            "fixed_size 1024",
            "fixed_size 512",
            64,
            "'.group_segment_fixed_size' is not the descriptor's",
        ),
        ("segment_ptr 1", "segment_ptr 0", 64, "s1 has not been written"),
        (".size: 8", ".size: 4", 64, "takes 4 bytes for 'words'"),
        ("", "", 257, "allows only 256"),
    ] {
        let fault = run(&assembly("").replacen(old, new, 1), threads, &[0]).expect_err(report);
        assert!(fault.message.contains(report), "{fault}");
    }
}

#[test]
fn a_fault_names_its_instruction_and_source_line() {
    let fault = run(&assembly(".file 1 \"dir\" \"k.c\" | .loc 1 12 3 | s_trap 2 ; why"), 1, &[0])
        .unwrap_err();
    assert_eq!(fault.statement, Some((8, "s_trap 2".to_owned())));
    assert_eq!(fault.source, Some(("k.c".to_owned(), 12)));
}

#[test]
fn damaged_text_never_panics() {
    let text = assembly(&format!(
        "v_lshlrev_b32 v1, 2, v0 | v_pk_add_f16 v4, -v0, 1.0 op_sel:[0,1] | s_nop 0 | {STORE}"
    ));
    let outcomes = (0..text.len()).flat_map(|at| ["", "9", "\"", "(", "é"].map(|new| (at, new)));
    let damaged =
        outcomes.map(|(at, new)| run(&[&text[..at], new, &text[at + 1..]].concat(), 2, &[0; 2]));
    assert!(damaged.filter(Result::is_err).count() > text.len());
}
