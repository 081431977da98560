//! Tells a fault of the user's parts from a bug in minicc.

use crate::error::Error;
use std::cell::RefCell;
use std::sync::Once;

thread_local! {
    static ON_FOREIGN_CODE: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Runs a pass. If it is named, its code is not wholly minicc's work, and no verifier knows all that
/// each pass takes for granted: so a failed assertion is then a fault of the input, and is reported as one.
pub fn blaming<T>(pass: Option<&str>, work: impl FnOnce() -> T) -> T {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            let Some(pass) = ON_FOREIGN_CODE.take() else { return usual(panic) };
            let (why, place) = (panic.payload_as_str().unwrap_or_default(), panic.location());
            let place =
                place.map(|it| format!(" ({}:{})", it.file(), it.line())).unwrap_or_default();
            Error::from(format!(
                "the code that '{pass}' was given breaks one of its assumptions: {why}{place}"
            ))
            .report();
            std::process::exit(1);
        }));
    });
    ON_FOREIGN_CODE.set(pass.map(String::from));
    let result = work();
    ON_FOREIGN_CODE.set(None);
    result
}
