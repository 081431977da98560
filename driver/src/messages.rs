//! Standard error, which a thread can hold back so that its messages come out in one piece.

use std::cell::RefCell;
use std::io::{self, Write};

thread_local! {
    static HELD: RefCell<Option<Vec<u8>>> = const { RefCell::new(None) };
}

/// Writes to standard error, unless this thread is holding its messages.
pub fn say(message: impl AsRef<[u8]>) {
    HELD.with_borrow_mut(|held| match held {
        Some(held) => held.extend(message.as_ref()),
        // There is nowhere left to complain to.
        None => _ = io::stderr().write_all(message.as_ref()),
    })
}

pub fn are_held() -> bool {
    HELD.with_borrow(Option::is_some)
}

/// Does `work`, and gives what it said instead of writing it, if `holds`.
pub fn holding<T>(holds: bool, work: impl FnOnce() -> T) -> (T, Option<Vec<u8>>) {
    let outer = HELD.replace(holds.then(Vec::new));
    (work(), HELD.replace(outer))
}
