//! The pipeline taken one step at a time, for whoever wants to look between the steps, leave some
//! out, or put in their own.
//!
//! An ordinary compilation goes through `pipeline` instead, which runs the same tables of passes as
//! fast as it can.

mod code;
mod locations;
mod ranges;
mod steps;
mod view;

pub use code::Code;
pub use ranges::LiveRange;
pub use steps::{Step, steps};
pub use view::View;
