//! Sets of positions, as sorted lists that share their tails.
//!
//! The blocks at which lanes wait differ little from one block to the next, but may be thousands.
//! Equal lists are stored once, so a copy is free and a union stops where the two become alike.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The number of its first cell. The default is empty.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Queue(Option<u32>);

#[derive(Default)]
pub struct Queues {
    cells: Vec<(u32, Queue)>,
    known: FxHashMap<(u32, Queue), Queue>,
}

impl Queues {
    /// The least position, and the others.
    pub fn split(&self, queue: Queue) -> Option<(u32, Queue)> {
        Some(self.cells[queue.0? as usize])
    }

    pub fn with(&mut self, queue: Queue, positions: impl Iterator<Item = u32>) -> Queue {
        let mut sorted: SmallVec<[u32; 8]> = positions.collect();
        sorted.sort_unstable();
        sorted.dedup();
        let added = self.prepend(&sorted, Queue::default());
        self.union(queue, added)
    }

    pub fn union(&mut self, mut a: Queue, mut b: Queue) -> Queue {
        let mut front = SmallVec::<[u32; 8]>::new();
        while a != b
            && let Some(((x, after_x), (y, after_y))) = self.split(a).zip(self.split(b))
        {
            front.push(x.min(y));
            (a, b) = (if x <= y { after_x } else { a }, if y <= x { after_y } else { b });
        }
        self.prepend(&front, Queue(a.0.or(b.0)))
    }

    fn prepend(&mut self, front: &[u32], rest: Queue) -> Queue {
        front.iter().rfold(rest, |rest, &first| {
            *self.known.entry((first, rest)).or_insert_with(|| {
                self.cells.push((first, rest));
                Queue(Some(self.cells.len() as u32 - 1))
            })
        })
    }
}
