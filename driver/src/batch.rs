//! Takes several inputs through their steps at once, and tells of them as if they had taken turns.
//!
//! While a file is on a thread of its own, what would go to standard error is held back, and so is
//! what the programs that it starts write there. Afterwards it all comes out in the inputs' order.

use crate::error::{Error, Result};
use minicc_mid::parallel::{DEEP_STACK, Threads};
use std::cell::RefCell;
use std::io::{self, Write};
use std::num::NonZero;

thread_local! {
    static HELD: RefCell<Option<Vec<u8>>> = const { RefCell::new(None) };
}

/// Writes to standard error, now or when this thread's input has its turn.
pub fn say(message: impl AsRef<[u8]>) {
    HELD.with_borrow_mut(|held| match held {
        Some(held) => held.extend(message.as_ref()),
        // There is nowhere left to complain to.
        None => _ = io::stderr().write_all(message.as_ref()),
    })
}

pub fn is_holding_messages() -> bool {
    HELD.with_borrow(Option::is_some)
}

/// Goes on after a failure, so that one run reports the errors of every file.
pub fn for_each<T: Send>(
    inputs: impl Iterator<Item = T>,
    most_threads: Option<NonZero<usize>>,
    action: impl Fn(T) -> Result + Sync,
) -> Result {
    let inputs: Vec<T> = inputs.collect();
    let threads = Threads::new(inputs.len(), most_threads, DEEP_STACK);
    let outcomes = threads.map(inputs.into_iter(), |input| {
        let outer = HELD.replace((threads.count > 1).then(Vec::new));
        let succeeded = action(input).inspect_err(Error::report).is_ok();
        (succeeded, HELD.replace(outer))
    });
    outcomes.iter().flat_map(|(_, messages)| messages).for_each(say);
    if outcomes.iter().all(|(succeeded, _)| *succeeded) { Ok(()) } else { Err(Error::Reported) }
}
