//! The optimizer's passes. Each leaves unreachable blocks empty, and no aliases behind.

pub mod constant_arguments;
pub mod dead_code;
pub mod dead_stores;
pub mod dead_symbols;
pub mod decide_comparisons;
pub mod delay_escapes;
pub mod find_hot;
pub mod forward_loads;
pub mod hoist;
pub mod inline;
pub mod merge_loads;
pub mod merge_tests;
pub mod promote_locals;
pub mod promote_memory;
pub mod propagate;
pub mod reassociate;
pub mod reduce_strength;
pub mod rotate;
pub mod simplify;
pub mod simplify_cfg;
pub mod sink;
pub mod tail_recursion;
pub mod thread_jumps;
pub mod trim_bits;
pub mod unroll;
pub mod unroll_partly;
pub mod use_ranges;

use crate::ir::{Function, Value};

/// Tells whether a value is a pure operation that takes the target an instruction or two.
pub type IsCheap<'a> = &'a dyn Fn(&Function, Value) -> bool;
