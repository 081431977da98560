//! Adds up the time and the memory that each step of the compiler takes, for `-ftime-report`.
//!
//! Like the allocator that it watches, the meter belongs to the whole process: it sums over all
//! files and threads. Until it is started, measuring a step only runs it.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::fmt::Write;
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};

/// In the order in which the steps first ran.
static STEPS: OnceLock<Mutex<Vec<(String, Cost)>>> = OnceLock::new();

thread_local! {
    /// The bytes that this thread has allocated, and those that it has freed.
    static BYTES: Cell<(u64, u64)> = const { Cell::new((0, 0)) };
}

#[derive(Clone, Copy, Default)]
struct Cost {
    runs: u64,
    time: Duration,
    allocated: u64,
    freed: u64,
}

impl Cost {
    fn add(&mut self, other: Cost) {
        self.runs += other.runs;
        self.time += other.time;
        self.allocated += other.allocated;
        self.freed += other.freed;
    }
}

pub fn start() {
    STEPS.get_or_init(Mutex::default);
}

fn steps() -> Option<MutexGuard<'static, Vec<(String, Cost)>>> {
    STEPS.get().map(|steps| steps.lock().expect("adding up does not panic"))
}

/// Runs `step`, and charges it to `name`. Steps do not nest.
pub fn measure<T>(name: &str, step: impl FnOnce() -> T) -> T {
    let before = STEPS.get().map(|_| (BYTES.get(), Instant::now()));
    let result = step();
    if let Some(((allocated, freed), start)) = before {
        let (time, after) = (start.elapsed(), BYTES.get());
        charge(
            name,
            Cost { runs: 1, time, allocated: after.0 - allocated, freed: after.1 - freed },
        );
    }
    result
}

fn charge(name: &str, cost: Cost) {
    let Some(mut steps) = steps() else { return };
    match steps.iter_mut().find(|step| step.0 == name) {
        Some((_, total)) => total.add(cost),
        None => steps.push((name.into(), cost)),
    }
}

/// A table of the steps so far, if the meter was started.
pub fn report() -> Option<String> {
    let steps = steps()?;
    let mut total = Cost::default();
    steps.iter().for_each(|step| total.add(step.1));
    let mut table =
        "step                       runs        ms   share  allocated KiB  kept KiB\n".to_owned();
    for (name, cost) in steps.iter().map(|step| (&*step.0, step.1)).chain([("total", total)]) {
        let Cost { runs, time, allocated, freed } = cost;
        let milliseconds = 1000.0 * time.as_secs_f64();
        let share = 100.0 * time.div_duration_f64(total.time.max(Duration::from_nanos(1)));
        let (allocated, kept) = (allocated / 1024, (allocated as i64 - freed as i64) / 1024);
        _ = writeln!(
            table,
            "{name:24}{runs:7}{milliseconds:10.2}{share:7.1}%{allocated:15}{kept:10}"
        );
    }
    Some(table)
}

/// Another allocator, with a count of the bytes that pass through it.
pub struct Counted<A>(pub A);

#[inline]
fn count(allocated: usize, freed: usize) {
    let before = BYTES.get();
    BYTES.set((before.0 + allocated as u64, before.1 + freed as u64));
}

// SAFETY: each method hands its arguments, and so its caller's promises, to the inner allocator.
unsafe impl<A: GlobalAlloc> GlobalAlloc for Counted<A> {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), 0);
        unsafe { self.0.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), 0);
        unsafe { self.0.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size, layout.size());
        unsafe { self.0.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(0, layout.size());
        unsafe { self.0.dealloc(block, layout) }
    }
}
