//! The words for types and for the IR's other small choices, as its text, rules and messages spell them.

use super::{
    AtomicOp, GridQuery, Heat, Holds, Inline, Linkage, ShuffleMode, Space, SymbolKind, Type,
};

/// An enum whose values are single words, so that printer and parser share one table.
pub trait Keyword: Copy + PartialEq + 'static {
    const SPELLINGS: &[(Self, &str)];

    fn spelling(self) -> &'static str {
        Self::SPELLINGS.iter().find(|row| row.0 == self).expect("every value is listed").1
    }

    fn from_spelling(word: &str) -> Option<Self> {
        Self::SPELLINGS.iter().find(|row| row.1 == word).map(|row| row.0)
    }
}

macro_rules! keywords {
    ($($name:ident { $($variant:ident $word:literal)* })*) => {$(
        impl Keyword for $name {
            const SPELLINGS: &[(Self, &str)] = &[$(($name::$variant, $word)),*];
        }
    )*};
}

keywords! {
    Type {
        Void "void" I1 "i1" I8 "i8" I16 "i16" I32 "i32" I64 "i64"
        F16 "f16" BF16 "bf16" F32 "f32" F64 "f64"
    }
    SymbolKind {
        Function "function" Variable "variable" ReadOnly "readonly" Constant "constant"
        ThreadLocal "threadlocal" Shared "shared"
    }
    Linkage { Internal "internal" External "external" Weak "weak" InlineOnly "inlineonly" }
    Inline { Never "never" ByCost "bycost" Hint "hint" Always "always" }
    Space { Any "any" Global "global" Constant "constant" Shared "shared" Private "private" }
    Holds {
        Anything "anything" Short "short" Int "int" Long "long"
        Half "half" Float "float" Double "double" Pointer "pointer"
    }
    Heat { Rare "rare" Compact "compact" Usual "usual" Hot "hot" }
    AtomicOp { Exchange "exchange" Add "add" And "and" Or "or" Xor "xor" }
    GridQuery { ThreadIdx "thread_idx" BlockIdx "block_idx" BlockDim "block_dim" GridDim "grid_dim" PrintfBuffer "printf_buffer" }
    ShuffleMode { Xor "xor" Up "up" Down "down" Index "index" }
}
