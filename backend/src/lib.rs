//! minicc's back end: from SSA to ARM and AMDGCN assembly.
