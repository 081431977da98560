//! What instructions compute, where that is more than one line of a table.

use crate::{assembly, rdna_assembly, run};

/// `v4` in each of 64 lanes after `body`.
fn lanes(body: &str) -> Vec<u32> {
    lanes_on(assembly, body)
}

fn lanes_on(assembly: fn(&str) -> String, body: &str) -> Vec<u32> {
    let finish = "s_waitcnt 0 | v_lshlrev_b32 v1, 2, v0 | global_store_dword v1, v4, s[2:3]";
    run(&assembly(&format!("{body} | {finish}")), 64, &[0; 64])
        .unwrap_or_else(|fault| panic!("{fault}"))
}

#[test]
fn constants_and_modifiers() {
    for (body, expected) in [
        ("v_and_b32 v4, 1.0, -1", 0x3f80_0000),
        ("v_add_f32 v4, 1, 1", 2),
        ("v_mul_f32 v4, -|v5|, neg(2.0)", 0x8765_4321u32 - 0x8000_0000 + 0x0080_0000),
        ("v_add_f64 v[4:5], 0x40080000, 0 | v_mov_b32 v4, v5", 0x4008_0000),
        ("s_mov_b64 s[4:5], -100 | v_mov_b32 v4, s5", 0),
        ("s_mov_b64 s[4:5], -16 | v_mov_b32 v4, s5", u32::MAX),
        ("s_movk_i32 s4, 0x8000 | s_addk_i32 s4, 0xffff | v_mov_b32 v4, s4", 0xffff_7fff),
        ("v_add_f16 v4, 1.0, 0.5", 0x3e00),
        ("v_mov_b32 v4, v5 | v_fma_f16 v4, 1.0, 2.0, 1.0", 0x8765_4200),
        ("v_mov_b32 v4, v5 | v_mad_u16 v4, v5, 1, 1 op_sel:[1,0,0,1] | s_nop 0", 0x8766_4321),
        ("v_pk_add_f16 v4, 1.0, 1.0", 0x0000_4000),
        ("v_pk_add_f16 v4, 1.0, 2.0 op_sel_hi:[0,0] neg_hi:[0,1]", 0xbc00_4200),
        ("v_pk_add_u16 v4, v5, 1 op_sel:[1,0] op_sel_hi:[0,0]", 0x4322_8766),
        ("v_mov_b32 v4, v5 | v_fma_mixhi_f16 v4, 2.0, 2.0, 0 op_sel_hi:[1,0,0]", 0x4400_4321),
        (
            "v_mov_b32_sdwa v4, sext(v5) dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:BYTE_3",
            0xff87_0000,
        ),
        (
            "v_mov_b32_sdwa v4, v5 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_3",
            0xffff_8700,
        ),
        ("v_add_u32 v4, v5, v5 clamp", u32::MAX),
        ("v_add_f32 v4, 2.0, 2.0 clamp", 0x3f80_0000),
        ("s_mov_b32 s4, 0x0c0d0907 | v_perm_b32 v4, v5, v5, s4", 0x00ff_ff87),
        ("v_min_f32 v4, 0x7fc00000, 1.0", 0x3f80_0000),
        ("v_max_f32 v4, 0x80000000, 0", 0),
        ("v_mov_b32 v4, 0x7f800001 | v_min_f32 v4, 1.0, v4 | v_bfe_u32 v4, v4, 22, 9", 0x1ff),
    ] {
        assert_eq!(lanes(&format!("v_mov_b32 v5, 0x87654321 | {body}"))[0], expected, "{body}");
    }
}

#[test]
fn halves_and_pairs_on_gfx1100() {
    for (body, expected) in [
        ("v_add_nc_u16 v4.h, v4.l, 1", 0x4322_4321),
        ("v_cmpx_gt_u16 v4.h, v4.l | v_mov_b32 v4, 1 | s_mov_b32 exec_lo, -1", 1),
        ("v_dual_mov_b32 v5, 7 :: v_dual_add_nc_u32 v4, 1, v5", 3),
        ("scratch_store_b32 off, v4, off | scratch_load_d16_i8 v4, off, off offset:3", 0x8765_ff87),
        ("s_mov_b32 s4, 1 | v_add_co_ci_u32 v4, null, v5, v5, s4", 5),
    ] {
        let body = format!("v_mov_b32 v4, 0x87654321 | v_mov_b32 v5, 2 | {body}");
        assert_eq!(lanes_on(rdna_assembly, &body)[0], expected, "{body}");
    }
}

#[test]
fn moves_between_lanes() {
    type Expected = fn(u32) -> u32;
    let cases: [(&str, Expected); 9] = [
        ("v_mbcnt_lo_u32_b32 v4, -1, 0 | v_mbcnt_hi_u32_b32 v4, -1, v4", |lane| lane),
        ("v_mul_u32_u24 v5, 12, v0 | ds_bpermute_b32 v4, v5, v0 offset:4", |lane| {
            (lane * 3 + 1) % 64
        }),
        ("ds_swizzle_b32 v4, v0 offset:0x401f", |lane| lane ^ 16),
        ("v_writelane_b32 v4, 5, 33", |lane| if lane == 33 { 5 } else { 99 }),
        (
            "s_lshl_b64 exec, exec, 60 | v_readfirstlane_b32 s4, v0 | s_mov_b64 exec, -1 | s_nop 0 | v_mov_b32 v4, s4",
            |_| 60,
        ),
        ("v_mov_b32_dpp v4, v0 quad_perm:[1,0,3,2]", |lane| lane ^ 1),
        ("v_mov_b32_dpp v4, v0 row_shr:2", |lane| if lane % 16 < 2 { 99 } else { lane - 2 }),
        (
            "v_mov_b32_dpp v4, v0 row_shl:1 bound_ctrl:1",
            |lane| if lane % 16 == 15 { 0 } else { lane + 1 },
        ),
        ("v_mov_b32_dpp v4, v0 row_bcast:15 row_mask:0xa", |lane| {
            if lane & 16 == 0 { 99 } else { lane / 16 * 16 - 1 }
        }),
    ];
    for (body, expected) in cases {
        assert_eq!(
            lanes(&format!("v_mov_b32 v4, 99 | {body}")),
            (0..64).map(expected).collect::<Vec<_>>(),
            "{body}"
        );
    }
}

#[test]
fn data_and_flat_addresses() {
    let table = "s_getpc_b64 s[4:5] | s_add_u32 s4, s4, table@rel32@lo+4 | s_addc_u32 s5, s5, table@rel32@hi+12";
    let load = "v_min_u32 v5, 12, v0 | global_load_ubyte v4, v5, s[4:5]";
    assert_eq!(
        lanes(&format!("{table} | {load}"))[..13],
        b"\x07\0\0\0\x08\0\0\0a;\nA\0".map(u32::from)
    );

    let spaces = "ds_write_b32 v5, v5 | scratch_store_dword v5, v0, off | s_mov_b64 s[4:5], src_shared_base \
        | s_mov_b64 s[6:7], src_private_base | v_cmp_gt_u32 vcc, 2, v0 | v_mov_b32 v7, s5 | v_mov_b32 v6, 8 \
        | v_cndmask_b32 v7, s7, v7, vcc | flat_load_dword v4, v[6:7]";
    assert_eq!(lanes(&format!("v_mov_b32 v5, 8 | {spaces}"))[..4], [8, 8, 2, 3]);
}

/// Pairs of floats of `width` bits, many with exponents near a limit or far apart.
fn awkward_pairs(width: u32, fraction_bits: u32) -> impl Iterator<Item = [u64; 2]> {
    let mut state = 1u64;
    let mut next = move || {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        state.rotate_left(24)
    };
    let (top, fraction_mask) = ((1 << (width - fraction_bits - 1)) - 1, (1 << fraction_bits) - 1);
    let mut number = move || {
        let near = next() % u64::from(fraction_bits + 4);
        let exponent = [near, top - near % 6, top / 2 + near, next() % top, 0][next() as usize % 5];
        let fraction =
            [0, fraction_mask - next() % 3, next() >> (next() % 64), next()][next() as usize % 4];
        (next() & 1) << (width - 1) | exponent << fraction_bits | fraction & fraction_mask
    };
    std::iter::repeat_with(move || [number(), number()])
}

/// Runs the usual sequence on `v[4:5]` and `v[6:7]`, which must leave the exact quotient in the first.
fn check_division(
    sequence: &str,
    pairs: impl Iterator<Item = [u64; 2]>,
    is_right: fn(u64, u64, u64) -> bool,
) {
    let code = assembly(&format!(
        "v_lshlrev_b32 v1, 4, v0 | global_load_dwordx4 v[4:7], v1, s[2:3] | s_waitcnt 0 | {sequence} \
         | global_store_dwordx2 v1, v[4:5], s[2:3]"
    ));
    for batch in pairs.take(40_000).collect::<Vec<_>>().chunks(256) {
        let words: Vec<u32> = batch
            .as_flattened()
            .iter()
            .flat_map(|&bits| [bits as u32, (bits >> 32) as u32])
            .collect();
        let results = run(&code, batch.len() as u32, &words).unwrap();
        for (&[n, d], result) in batch.iter().zip(results.chunks(4)) {
            let quotient = u64::from(result[0]) | u64::from(result[1]) << 32;
            assert!(is_right(n, d, quotient), "{n:#x} / {d:#x} is not {quotient:#x}");
        }
    }
}

#[test]
fn single_division_is_exact() {
    let sequence = "v_div_scale_f32 v8, s[4:5], v6, v6, v4 | v_rcp_f32 v9, v8 | v_div_scale_f32 v10, vcc, v4, v6, v4 \
        | v_fma_f32 v11, -v8, v9, 1.0 | v_fmac_f32 v9, v11, v9 | v_mul_f32 v11, v10, v9 | v_fma_f32 v12, -v8, v11, v10 \
        | v_fmac_f32 v11, v12, v9 | v_fma_f32 v8, -v8, v11, v10 | v_div_fmas_f32 v8, v8, v9, v11 | v_div_fixup_f32 v4, v8, v6, v4";
    check_division(sequence, awkward_pairs(32, 23), |n, d, got| {
        let [n, d, got] = [n, d, got].map(|bits| f32::from_bits(bits as u32));
        got.to_bits() == (n / d).to_bits() || (got.is_nan() && (n / d).is_nan())
    });
}

#[test]
fn double_division_is_exact() {
    let refine =
        "v_fma_f64 v[14:15], -v[8:9], v[10:11], 1.0 | v_fmac_f64 v[10:11], v[10:11], v[14:15]";
    let sequence = format!(
        "v_div_scale_f64 v[8:9], s[4:5], v[6:7], v[6:7], v[4:5] | v_rcp_f64 v[10:11], v[8:9] \
         | v_div_scale_f64 v[12:13], vcc, v[4:5], v[6:7], v[4:5] | {refine} | {refine} | v_mul_f64 v[14:15], v[12:13], v[10:11] \
         | v_fma_f64 v[8:9], -v[8:9], v[14:15], v[12:13] | v_div_fmas_f64 v[8:9], v[8:9], v[10:11], v[14:15] \
         | v_div_fixup_f64 v[4:5], v[8:9], v[6:7], v[4:5]"
    );
    check_division(&sequence, awkward_pairs(64, 52), |n, d, got| {
        let [n, d, got] = [n, d, got].map(f64::from_bits);
        got.to_bits() == (n / d).to_bits() || (got.is_nan() && (n / d).is_nan())
    });
}
