//! The back end: from SSA to ARM and AMDGCN assembly, and PTX.
//!
//! It never sees a syntax tree. `passes.rs` lists the stages, and is the place to start reading.

mod amdgcn;
mod arm;
mod assembly;
mod combine;
mod debug;
mod divide;
mod gpu;
mod legalize;
mod machine;
mod passes;
mod pipeline;
mod ptx;
mod regalloc;
mod select;
mod settings;
pub mod study;
mod syntax;

mod target;
mod tuning;

pub use pipeline::{compile, optimize};
pub use settings::{Level, Placement, Settings};
pub use target::Target;

/// Every file of rules in the compiler. A test fails if one in the source tree is not listed.
pub static RULE_FILES: [&minicc_mid::rules::BuiltIn; 9] = [
    &minicc_mid::passes::simplify::INTEGER_RULES,
    &minicc_mid::passes::simplify::FLOAT_RULES,
    &legalize::FLOAT_EXPANSIONS,
    &legalize::I64_EXPANSIONS,
    &legalize::INTEGER_EXPANSIONS,
    &arm::soft_float::SOFT_FLOAT_RULES,
    &combine::ARM_COMBINES,
    &combine::GPU_COMBINES,
    &combine::AMDGCN_COMBINES,
];
