//! A code object links with no library, so the few runtime routines that it needs are inlined.

use minicc_mid::ir::*;
use minicc_mid::passes::inline::{self, Limits};
use minicc_mid::text;
use std::sync::LazyLock;

static LIBRARY: LazyLock<Module> = LazyLock::new(|| {
    let mut library =
        text::parse(include_str!("routines.ir"), Loc(0)).expect("the built-in routines are valid");
    inline::run(&mut library, Limits::NONE, |_| {});
    library
});

pub fn run(func: &mut Function) {
    inline::inline_calls(func, inline::Locate::AtCall, |call| {
        let Callee::Runtime(routine) = call.callee else { return None };
        LIBRARY.functions.iter().find(|body| LIBRARY.symbols[body.symbol].name == routine.name())
    });
}
