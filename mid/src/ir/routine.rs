//! Routines of the runtime library, which legalization calls for what a target lacks.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Routine {
    Memcpy,
    Memset,
}

impl Routine {
    /// The symbol that the linker resolves.
    pub fn name(self) -> &'static str {
        match self {
            Routine::Memcpy => "memcpy",
            Routine::Memset => "memset",
        }
    }

    /// Whether its result depends on its arguments alone, and is all that it does.
    pub fn is_pure(self) -> bool {
        !matches!(self, Routine::Memcpy | Routine::Memset)
    }
}
