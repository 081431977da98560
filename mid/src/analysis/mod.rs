//! Facts about a function, each a table owned by the analysis that computed it.

mod alias;
mod call_graph;
mod cfg;
mod dominators;
mod float_facts;
mod known_bits;
mod loops;
mod ranges;
mod rarity;
mod relations;

pub use alias::{Aliases, Globals, Region};
pub use call_graph::callees_first;
pub use cfg::Cfg;
pub use dominators::Dominators;
pub use float_facts::{FloatKinds, float_kinds};
pub use known_bits::{MAX_BLOCK_THREADS, known_zeros, ones_from_operands};
pub use loops::Loops;
pub use ranges::{Range, Ranges};
pub use rarity::rare_blocks;
pub use relations::Relations;
