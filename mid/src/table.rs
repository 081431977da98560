//! A fact about each value, block or register is a table indexed by its number.

use cranelift_entity::{EntityRef, SecondaryMap};

/// A table with `length` default entries. One that starts empty works too, but pays for growing at
/// each new highest index.
pub fn table<K: EntityRef, V: Clone + Default>(length: usize) -> SecondaryMap<K, V> {
    let mut table = SecondaryMap::new();
    table.resize(length);
    table
}
