//! What programs compiled by minicc include and link.

pub mod headers;
pub mod library;
