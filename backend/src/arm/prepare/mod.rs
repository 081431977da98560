//! Shapes the IR for ARM's selector and for the allocator.

mod branches;
mod increments;

use branches::{copy_returns, split_condition, test_after_increment};
use increments::{
    advance_increments, delay_increments, offset_symbols, own_addresses, own_increments,
};
use minicc_mid::ir::Function;

/// With `for_speed`, the code may grow.
pub fn run(func: &mut Function, for_speed: bool) {
    let uses = func.use_counts();
    if for_speed {
        copy_returns(func);
    }
    advance_increments(func, &uses);
    let mut next = 0;
    // The blocks that this adds may branch on an `and` or an `or` too.
    while let Some(block) = func.blocks.keys().nth(next) {
        while split_condition(func, block, &uses) {}
        test_after_increment(func, block);
        offset_symbols(func, block, &uses);
        own_addresses(func, block, &uses);
        own_increments(func, block);

        delay_increments(func, block, &uses);
        next += 1;
    }
}
