//! The module's symbols, as PTX names and declares them.

use cranelift_entity::SecondaryMap;
use minicc_mid::ir::*;
use std::fmt::{Display, Write, from_fn};

/// The host puts the address of the buffer for `printf` here. While it is null, nothing is printed.
pub const PRINTF_BUFFER: &str = "__minicc_printf_buffer";

/// What a function's code needs to know of the rest of the module.
pub struct Context<'a> {
    pub module: &'a Module,
    pub symbols: &'a Symbols,
    /// PTX has aliases only of functions, so each use of one names its target.
    targets: SecondaryMap<Symbol, Option<Symbol>>,
    /// As each function is declared.
    pub signatures: SecondaryMap<Symbol, Option<&'a Signature>>,
}

impl<'a> Context<'a> {
    pub fn of(module: &'a Module) -> Self {
        let targets = module.aliases.iter().map(|&(alias, target)| (alias, Some(target))).collect();
        let mut signatures = SecondaryMap::new();
        for func in &module.functions {
            signatures[func.symbol] = Some(&func.signature);
            for value in func.instructions() {
                if let Inst::Call(call) = &func[value]
                    && let Callee::Direct(callee) = call.callee
                {
                    signatures[callee].get_or_insert(&call.signature);
                }
            }
        }
        Context { module, symbols: &module.symbols, targets, signatures }
    }

    pub fn resolve(&self, symbol: Symbol) -> Symbol {
        self.targets[symbol].unwrap_or(symbol)
    }

    /// An identifier has letters, digits, `_` and `$`. Any other byte, and a start that is not
    /// allowed, is written as `$` and its number.
    pub fn name(&self, symbol: Symbol) -> impl Display {
        let name = &self.symbols[self.resolve(symbol)].name;
        let is_reserved = matches!(name.as_str(), "_" | "WARP_SZ");
        from_fn(move |f| {
            name.bytes().enumerate().try_for_each(|(index, byte)| {
                let is_bad_start = index == 0 && (is_reserved || byte.is_ascii_digit());
                match (byte.is_ascii_alphanumeric() || byte == b'_') && !is_bad_start {
                    true => f.write_char(byte.into()),
                    false => write!(f, "${byte:02x}"),
                }
            })
        })
    }

    pub fn linkage(&self, symbol: Symbol) -> &'static str {
        match self.symbols[symbol].linkage {
            Linkage::Internal | Linkage::InlineOnly => "",
            Linkage::External => ".visible ",
            Linkage::Weak => ".weak ",
        }
    }
}
