//! Reads the top level of IR text: symbols, data and signatures.

use super::VERSION;
use super::lexer::{Kind, Parsed, Tokens};
use crate::ir::*;
use crate::verify::verify;
use rustc_hash::FxHashMap;

/// Reads and verifies a module. A location is `base` plus an offset into `source`.
pub fn parse(source: &str, base: Loc) -> Result<Module, Error> {
    let mut tokens = Tokens::new(source, base)?;
    tokens.expect("version")?;
    let loc = tokens.peek().loc;
    if tokens.number::<u64>()? != VERSION {
        return Err(Error::new(loc, format!("this compiler reads version {VERSION} of IR text")));
    }
    tokens.expect("pointer")?;
    let pointer = tokens.take("i32 or i64", |token| match token.text {
        "i32" => Some(Type::I32),
        "i64" => Some(Type::I64),
        _ => None,
    })?;
    let mut parser = Parser { tokens, module: Module::new(pointer), symbols: FxHashMap::default() };
    while parser.tokens.peek().kind != Kind::End {
        parser.item()?;
    }
    verify(&parser.module)?;
    Ok(parser.module)
}

pub struct Parser<'a> {
    pub tokens: Tokens<'a>,
    pub module: Module,
    symbols: FxHashMap<String, Symbol>,
}

impl Parser<'_> {
    fn item(&mut self) -> Parsed<()> {
        if self.tokens.eat("symbol") {
            self.declaration()?;
        } else if self.tokens.eat("data") {
            self.variable()?;
        } else if self.tokens.eat("function") {
            let func = self.function()?;
            self.module.functions.push(func);
        } else if self.tokens.eat("alias") {
            let name = self.symbol()?;
            self.tokens.expect("=")?;
            let target = self.symbol()?;
            self.module.aliases.push((name, target));
        } else if self.tokens.eat("asm") {
            self.module.assembly.push(self.tokens.string()?);
        } else {
            return self.tokens.expected("'symbol', 'data', 'function', 'alias' or 'asm'");
        }
        Ok(())
    }

    /// A symbol that is never declared is an external function.
    pub fn symbol(&mut self) -> Parsed<Symbol> {
        let loc = self.tokens.peek().loc;
        Ok(*self.symbols.entry(self.tokens.symbol_name()?).or_insert_with_key(|name| {
            let data = SymbolData::new(name.clone(), SymbolKind::Function, Linkage::External, loc);
            self.module.symbols.push(data)
        }))
    }

    /// `symbol @NAME LINKAGE KIND [hidden] [used] [section "S"] [align N]`
    fn declaration(&mut self) -> Parsed<()> {
        let symbol = self.symbol()?;
        let (tokens, data) = (&mut self.tokens, &mut self.module.symbols[symbol]);
        data.linkage = tokens.keyword()?;
        data.kind = tokens.keyword()?;
        data.hidden = tokens.eat("hidden");
        data.used = tokens.eat("used");
        data.section = tokens.eat("section").then(|| tokens.string()).transpose()?;
        if tokens.peek().text == "align" {
            data.align = tokens.align()?;
        }
        Ok(())
    }

    /// `data @NAME size N { OFFSET: "BYTES", OFFSET: @SYMBOL + N }`
    fn variable(&mut self) -> Parsed<()> {
        let symbol = self.symbol()?;
        self.tokens.expect("size")?;
        let size = self.tokens.number()?;
        let contents = self.list("{", "}", |parser| {
            let offset = parser.tokens.number()?;
            parser.tokens.expect(":")?;
            if parser.tokens.peek().kind != Kind::Symbol {
                return Ok((offset, Data::Bytes(parser.tokens.bytes()?)));
            }
            let target = parser.symbol()?;
            parser.tokens.expect("+")?;
            Ok((offset, Data::Address(target, parser.tokens.number()?)))
        })?;
        self.module.variables.push(Variable { symbol, size, contents });
        Ok(())
    }

    /// Items between brackets, with commas between them.
    pub fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.tokens.expect(open)?;
        let mut items = Vec::new();
        while !self.tokens.eat(close) {
            if !items.is_empty() {
                self.tokens.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// `(PASSED, ..., PASSED) [-> [vector] PASSED]`, where a literal `...` ends the named parameters.
    pub fn signature(&mut self) -> Parsed<Signature> {
        let mut signature = Signature::default();
        self.list("(", ")", |parser| {
            if signature.named.is_none() && parser.tokens.eat("...") {
                signature.named = Some(signature.params.len() as u32);
            } else {
                signature.params.push(parser.passed()?);
            }
            Ok(())
        })?;
        if self.tokens.eat("->") {
            signature.returns_vector = self.tokens.eat("vector");
            signature.result = Some(self.passed()?);
        }
        Ok(signature)
    }

    /// `TYPE`, `ptr` or `bytes N align N`
    fn passed(&mut self) -> Parsed<Passed> {
        if self.tokens.eat("ptr") {
            Ok(Passed::Pointer)
        } else if self.tokens.eat("bytes") {
            Ok(Passed::Aggregate { size: self.tokens.number()?, align: self.tokens.align()? })
        } else {
            self.tokens.keyword().map(Passed::Scalar)
        }
    }
}
