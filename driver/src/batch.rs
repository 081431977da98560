//! Takes several inputs through their steps at once, and tells of them as if they had taken turns.
//!
//! While a file is on a thread of its own, what would go to standard error is held back, and so is
//! what the programs that it starts write there. Afterwards it all comes out in the inputs' order.

use crate::error::{Error, Result};
use crate::messages;
use minicc_mid::parallel::{DEEP_STACK, Threads};
use std::num::NonZero;

/// Goes on after a failure, so that one run reports the errors of every file.
pub fn for_each<T: Send>(
    inputs: impl Iterator<Item = T>,
    most_threads: Option<NonZero<usize>>,
    action: impl Fn(T) -> Result + Sync,
) -> Result {
    let inputs: Vec<T> = inputs.collect();
    let threads = Threads::new(inputs.len(), most_threads, DEEP_STACK);
    let outcomes = threads.map(inputs.into_iter(), |input| {
        messages::holding(threads.count > 1, || action(input).inspect_err(Error::report).is_ok())
    });
    outcomes.iter().flat_map(|(_, messages)| messages).for_each(messages::say);
    if outcomes.iter().all(|(succeeded, _)| *succeeded) { Ok(()) } else { Err(Error::Reported) }
}
