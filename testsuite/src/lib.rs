//! minicc's tests, their runner and its benchmarks.
