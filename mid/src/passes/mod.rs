//! The optimizer's passes. Each leaves unreachable blocks empty, and no aliases behind.

pub mod dead_code;
pub mod dead_symbols;
pub mod inline;
pub mod promote_locals;
pub mod reassociate;
pub mod simplify;
pub mod simplify_cfg;
