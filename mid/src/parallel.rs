//! Does independent jobs on several threads, with the results that one thread would give.
//!
//! There is no standing pool. The caller knows how much work it has, and asks for only as many
//! threads as that repays, so a small compilation starts none and an idle one never spins.

use std::cell::Cell;
use std::num::NonZero;
use std::sync::Mutex;
use std::{panic, thread};

/// The front end recurses as deeply as the source nests. Only the pages that are touched cost.
pub const DEEP_STACK: usize = 1 << 30;
/// Passes keep their own worklists, and recurse only to fixed depths.
pub const SHALLOW_STACK: usize = 8 << 20;

thread_local! {
    /// Set while this thread is one of several, whose jobs start no more of their own.
    static HAS_COMPANY: Cell<bool> = const { Cell::new(false) };
}

#[derive(Clone, Copy, Debug)]
pub struct Threads {
    /// The calling thread is one of them.
    pub count: usize,
    pub stack_bytes: usize,
}

impl Threads {
    /// As many as are `useful`, up to the user's limit or else the number of processors.
    pub fn new(useful: usize, limit: Option<NonZero<usize>>, stack_bytes: usize) -> Self {
        // Counting the processors reads several files, so it is skipped when one thread will do.
        let most = || limit.or_else(|| thread::available_parallelism().ok()).map_or(1, usize::from);
        Self {
            count: if useful > 1 && !HAS_COMPANY.get() { useful.min(most()) } else { 1 },
            stack_bytes,
        }
    }

    /// The result of `job` for each item, in the order of the items.
    pub fn map<T, R: Send>(
        self,
        items: impl Iterator<Item = T> + Send,
        job: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        if self.count == 1 {
            return items.map(job).collect();
        }
        let queue = Mutex::new(items.enumerate());
        let take = || queue.lock().expect("taking an item does not panic").next();
        let work = || {
            HAS_COMPANY.set(true);
            let done = Vec::from_iter(std::iter::from_fn(take).map(|(at, item)| (at, job(item))));
            HAS_COMPANY.set(false);
            done
        };
        let mut results = thread::scope(|scope| {
            // If the system refuses a thread, the others do its share.
            let start = |_| {
                thread::Builder::new().stack_size(self.stack_bytes).spawn_scoped(scope, work).ok()
            };
            let helpers: Vec<_> = (1..self.count).map_while(start).collect();
            let mut results = work();
            for helper in helpers {
                results.extend(helper.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
            }
            results
        });
        results.sort_unstable_by_key(|(at, _)| *at);
        results.into_iter().map(|(_, result)| result).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::Barrier;

    #[test]
    fn jobs_overlap_and_results_keep_their_order() {
        let threads = Threads::new(100, NonZero::new(4), SHALLOW_STACK);
        // No job ends until four are running.
        let barrier = Barrier::new(4);
        let squares = threads.map(0..100, |number| (barrier.wait(), number * number).1);
        assert!(squares.into_iter().eq((0..100).map(|number| number * number)));
    }

    #[test]
    fn jobs_start_no_threads_of_their_own() {
        let four = || Threads::new(4, NonZero::new(4), SHALLOW_STACK);
        assert_eq!(four().map(0..3, |_| four().count), [1; 3]);
        assert_eq!(four().count, 4);
    }

    #[test]
    fn little_work_stays_on_the_calling_thread() {
        let threads = Threads::new(1, NonZero::new(4), SHALLOW_STACK);
        assert_eq!(threads.map(0..3, |_| thread::current().id()), [thread::current().id(); 3]);
    }
}
