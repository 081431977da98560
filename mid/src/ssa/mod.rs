//! Getting a function into SSA form, and keeping it so while its control flow is edited.

mod builder;
mod edges;
mod params;
mod split;

pub use builder::{SsaBuilder, Var};
pub use edges::{Incoming, clear_blocks_outside, clear_unreachable_blocks, incoming_edges};
pub use params::{remove_redundant_params, retain_params};
pub use split::{add_preheaders, funnel, split_edge};
