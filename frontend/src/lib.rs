//! minicc's front end: from C text to SSA.
