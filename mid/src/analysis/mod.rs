//! Facts about a function, each a table owned by the analysis that computed it.

mod cfg;
mod dominators;

pub use cfg::Cfg;
pub use dominators::Dominators;
