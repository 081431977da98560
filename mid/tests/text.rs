//! IR text reads back as it was written, and no damage to it makes the parser or a pass panic.

use minicc_mid::ir::Loc;
use minicc_mid::passes::{dead_code, promote_locals, simplify, simplify_cfg};
use minicc_mid::samples::Samples;
use minicc_mid::text::{parse, print};
use minicc_mid::verify::verify;

const EVERY_FORM: &str = include_str!("every-form.ir");

#[test]
fn every_form_reads_back() {
    let as_saved_on_windows = format!("\u{feff}{}", EVERY_FORM.replace('\n', "\r\n"));
    for source in [EVERY_FORM, &as_saved_on_windows] {
        assert_eq!(print(&parse(source, Loc(0)).unwrap()), EVERY_FORM);
    }
}

#[test]
fn damaged_text_is_refused_or_valid() {
    let words: Vec<_> = EVERY_FORM.split_inclusive([' ', '\n', '(', ',', ')']).collect();
    let mut samples = Samples::new(1);
    let mut accepted = 0;
    for _ in 0..20_000 {
        let mut damaged = words.clone();
        for _ in 0..1 + samples.below(2) {
            let [at, other] = [(); 2].map(|()| samples.below(words.len() as u64) as usize);
            damaged[at] =
                ["", "4294967295 ", words[other], words[other]][samples.below(4) as usize];
        }
        let source = damaged.concat();
        match parse(&source, Loc(0)) {
            Err(error) => assert!(error.loc.0 as usize <= source.len()),
            Ok(mut module) => {
                for func in &mut module.functions {
                    simplify::run(func);
                    promote_locals::run(func);
                    simplify_cfg::run(func, &|_, _| false);
                    dead_code::run(func);
                }
                verify(&module).expect(&source);
                parse(&print(&module), Loc(0)).expect(&source);
                accepted += 1;
            }
        }
    }
    assert!(accepted > 100);
}
