//! How assembly spells the registers.

const REGISTER_NAMES: [&str; 16] = [
    "r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11", "r12", "sp", "lr",
    "pc",
];

pub fn register_name(index: u8) -> &'static str {
    REGISTER_NAMES[usize::from(index)]
}

pub fn register_number(name: &str) -> Option<u8> {
    let other_names =
        [("sb", 9), ("sl", 10), ("fp", 11), ("ip", 12), ("r13", 13), ("r14", 14), ("r15", 15)];
    REGISTER_NAMES
        .into_iter()
        .zip(0..)
        .chain(other_names)
        .find(|row| row.0 == name)
        .map(|row| row.1)
}
