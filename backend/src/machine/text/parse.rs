//! Reads machine IR text: one machine function for each function of a module that has been read already.

use super::{AREAS, BLOCK_PROPERTIES, Dialect, FUNCTION_PROPERTIES, Property};
use crate::machine::*;
use cranelift_entity::{EntityRef, EntitySet};
use minicc_mid::ir::{Error, Module};
use minicc_mid::text::lexer::{Kind, Parsed, Token, Tokens};
use rustc_hash::FxHashMap;

/// Blocks and virtual registers index dense tables, so a wild number must not size one.
const MAX_NUMBER: u32 = 1 << 22;

/// Stands for the class of a virtual register until all its mentions have been read.
const UNKNOWN: Class = Class { bank: Bank::Scalar, width: 0 };
/// Likewise, for one word of it.
const UNKNOWN_WORD: Class = Class { bank: Bank::Vector, width: 0 };

pub fn parse(tokens: &mut Tokens, module: &Module, dialect: &Dialect) -> Parsed<Vec<MFunction>> {
    let all = crate::machine::OPCODES.iter().chain(dialect.opcodes);
    let opcodes = all.map(|&opcode| (opcode.name.to_lowercase(), opcode)).collect();
    let symbols =
        module.symbols.iter().map(|(symbol, data)| (data.name.as_str(), symbol)).collect();
    let mut functions = Vec::new();
    for original in &module.functions {
        let (loc, name) = (tokens.peek().loc, &module.symbols[original.symbol].name);
        if !(tokens.eat("machine") && tokens.eat("function") && tokens.symbol_name()? == *name) {
            return Err(Error::new(
                loc,
                format!("expected the machine function '{name}', as in the IR below"),
            ));
        }
        let mut func = MFunction::shaped_like(original, loc);
        func.blocks.clear();
        func.slots.clear();
        let (labelled, first_mentions) = Default::default();
        let parser = Parser {
            tokens,
            dialect,
            opcodes: &opcodes,
            symbols: &symbols,
            func,
            labelled,
            first_mentions,
        };
        functions.push(parser.function()?);
    }
    if tokens.peek().kind == Kind::End { Ok(functions) } else { tokens.expected("the IR") }
}

struct Parser<'a, 'text> {
    tokens: &'a mut Tokens<'text>,
    dialect: &'a Dialect,
    opcodes: &'a FxHashMap<String, &'static Opcode>,
    symbols: &'a FxHashMap<&'a str, Symbol>,
    func: MFunction,
    labelled: EntitySet<Block>,
    first_mentions: SecondaryMap<VReg, Option<Loc>>,
}

/// The number in a name such as `b3`.
fn numbered(token: Token, prefix: &str) -> Option<u32> {
    token.text.strip_prefix(prefix)?.parse().ok().filter(|&number| number < MAX_NUMBER)
}

fn properties<Of>(tokens: &mut Tokens, table: &[Property<Of>], of: &mut Of) -> Parsed<()> {
    while let Some(property) = tokens.take_if(|token| table.iter().find(|it| it.name == token.text))
    {
        tokens.expect("=")?;
        tokens.take("a number in range", |token| (property.set)(of, token.text.parse().ok()?))?;
    }
    Ok(())
}

impl Parser<'_, '_> {
    /// `PROPERTIES { SLOTS CONSTANTS BLOCKS }`
    fn function(mut self) -> Parsed<MFunction> {
        properties(self.tokens, FUNCTION_PROPERTIES, &mut self.func)?;
        self.tokens.expect("{")?;
        while self.tokens.eat(&self.func.slots.next_key().to_string()) {
            self.tokens.expect("=")?;
            self.func
                .slots
                .push(SlotData { size: self.tokens.number()?, align: self.tokens.align()? });
        }
        while self.tokens.eat("constant") {
            let inst = self.instruction()?;
            let vreg =
                inst.operands.first().and_then(|it| it.as_register().filter(|it| it.is_def)?.vreg);
            let vreg =
                vreg.ok_or_else(|| Error::new(inst.loc, "a constant defines a virtual register"))?;
            self.func.constants[vreg] = Some(Box::new(inst));
        }
        let mut targets = vec![(Block::ENTRY, self.func.loc)];
        while !self.tokens.eat("}") {
            self.block(&mut targets)?;
        }
        if let Some((block, loc)) = targets.into_iter().find(|it| !self.labelled.contains(it.0)) {
            return Err(Error::new(loc, format!("'{block}' is never defined")));
        }
        self.settle_classes()?;
        self.func.clear_unreachable_blocks();
        Ok(self.func)
    }

    /// `bN[(REGISTER, ...)] PROPERTIES: INSTRUCTIONS [goto EDGE [if CONDITION], ...]`
    fn block(&mut self, targets: &mut Vec<(Block, Loc)>) -> Parsed<()> {
        let (loc, block) = (self.tokens.peek().loc, self.block_name()?);
        if !self.labelled.insert(block) {
            return Err(Error::new(loc, format!("'{block}' is defined twice")));
        }
        let params = self.parts()?.into_iter().map(|part| part.vreg).collect();
        let mut data = MBlock { params, ..MBlock::default() };
        properties(self.tokens, BLOCK_PROPERTIES, &mut data)?;
        self.tokens.expect(":")?;
        let ends =
            |token: Token| matches!(token.text, "goto" | "}") || numbered(token, "b").is_some();
        while !ends(self.tokens.peek()) {
            data.insts.push(self.instruction()?);
        }
        let mut conditions = Vec::new();
        while self.tokens.eat(if data.edges.is_empty() { "goto" } else { "," }) {
            let (loc, to) = (self.tokens.peek().loc, self.block_name()?);
            targets.push((to, loc));
            data.edges.push(MEdge { to, args: self.parts()? });
            conditions.extend(self.tokens.eat("if").then(|| self.word()).transpose()?);
        }
        data.condition = match conditions[..] {
            [] => None,
            [holds, fails] if data.edges.len() == 2 => Some(Condition(holds, fails)),
            _ => return Err(Error::new(loc, "a branch has two edges, each with its condition")),
        };
        self.func.blocks[block] = data;
        Ok(())
    }

    fn block_name(&mut self) -> Parsed<Block> {
        let block = Block::from_u32(self.tokens.take("a block", |token| numbered(token, "b"))?);
        while self.func.blocks.len() <= block.index() {
            self.func.blocks.push(MBlock::default());
        }
        Ok(block)
    }

    /// `[(VIRTUAL REGISTER, ...)]`
    fn parts(&mut self) -> Parsed<Vec<Part>> {
        let mut parts = Vec::new();
        while self.tokens.eat(if parts.is_empty() { "(" } else { "," }) {
            let (loc, RegOperand { vreg, first, class, .. }) =
                (self.tokens.peek().loc, self.register()?);
            let vreg = vreg.ok_or_else(|| Error::new(loc, "expected a virtual register"))?;
            parts.push(Part { vreg, first, class });
        }
        if parts.is_empty() { Ok(parts) } else { self.tokens.expect(")").map(|()| parts) }
    }

    /// `[REGISTER, ... =] OPCODE[.SUFFIX] OPERAND, ...`, on one line.
    fn instruction(&mut self) -> Parsed<MInst> {
        let loc = self.tokens.peek().loc;
        let mut line = self.tokens.rest()[1..].iter().take_while(|token| !token.starts_line);
        let mut results = Operands::new();
        if line.any(|token| token.text == "=") {
            while results.is_empty() || self.tokens.eat(",") {
                results.push(Operand::Reg(self.register()?).written());
            }
            self.tokens.expect("=")?;
        }
        let opcode =
            *self.tokens.take("an opcode of this target", |token| self.opcodes.get(token.text))?;
        let mut operands = Operands::new();
        if self.tokens.peek().text == "." {
            operands.push(self.operand()?);
        }
        let is_implicit = |result: &&Operand| result.as_register().is_some_and(|it| it.is_implicit);
        operands.extend(results.iter().filter(|it| !is_implicit(it)).copied());
        let mut has_more = !self.tokens.peek().starts_line;
        while has_more {
            operands.push(self.operand()?);
            has_more = self.tokens.eat(",");
        }
        operands.extend(results.iter().filter(is_implicit).copied());
        if self.tokens.peek().starts_line {
            Ok(MInst::new(opcode, operands, loc))
        } else {
            self.tokens.expected("',' or the end of the line")
        }
    }

    fn operand(&mut self) -> Parsed<Operand> {
        let token = self.tokens.peek();
        let is_modifier = self.tokens.rest().get(1).is_some_and(|next| next.text == "(");
        Ok(match token.kind {
            Kind::Number => Operand::Imm(self.tokens.number()?),
            Kind::Symbol => {
                let name = self.tokens.symbol_name()?;
                let unknown =
                    || Error::new(token.loc, format!("the IR below has no symbol '{name}'"));
                Operand::Symbol(*self.symbols.get(&*name).ok_or_else(unknown)?, self.offset()?)
            }
            _ if is_modifier => {
                let name = self.word()?;
                self.tokens.expect("(")?;
                let number =
                    (self.tokens.peek().text != ")").then(|| self.tokens.number()).transpose()?;
                self.tokens.expect(")")?;
                Operand::Modifier(name, number)
            }
            Kind::Text => Operand::Name(self.word()?),
            _ if self.tokens.eat(".") => Operand::Suffix(self.word()?),
            _ if self.tokens.eat("text") => {
                self.func.texts.push(self.tokens.string()?);
                Operand::Text(self.func.texts.len() as u32 - 1)
            }
            _ if self.tokens.eat("def") => Operand::Reg(self.register()?).written(),
            _ if let Some(area) = self.area() => Operand::Frame(area, self.offset()?),
            _ => Operand::Reg(self.register()?),
        })
    }

    fn area(&mut self) -> Option<Area> {
        self.tokens.take_if(|token| {
            let slot = numbered(token, "slot")
                .map(Slot::from_u32)
                .filter(|&it| self.func.slots.is_valid(it));
            slot.map(Area::Slot).or_else(|| Some(AREAS.iter().find(|row| row.1 == token.text)?.0))
        })
    }

    /// `+N`, `-N` or nothing.
    fn offset(&mut self) -> Parsed<i32> {
        let is_given = self.tokens.eat("+") || self.tokens.peek().kind == Kind::Number;
        if is_given { self.tokens.number() } else { Ok(0) }
    }

    /// The compiler's own words are static, so that an operand stays small. These last as long.
    fn word(&mut self) -> Parsed<&'static str> {
        let is_quoted = self.tokens.peek().kind == Kind::Text;
        Ok(if is_quoted { self.tokens.string()? } else { self.tokens.word("a word")?.to_owned() }
            .leak())
    }

    /// `%N[.WORD][:PLACE]` or `PLACE`, and the marks around it.
    fn register(&mut self) -> Parsed<RegOperand> {
        let mut register = RegOperand::unnamed(UNKNOWN);
        register.is_implicit = self.tokens.eat("[");
        register.is_tied = self.tokens.eat("tied");
        register.neg = self.tokens.eat("-");
        register.abs = self.tokens.eat("|");
        let loc = self.tokens.peek().loc;
        if self.tokens.eat("%") {
            let vreg = VReg::from_u32(self.tokens.take("a number", |token| numbered(token, ""))?);
            register.vreg = Some(vreg);
            if self.tokens.eat(".") {
                (register.first, register.class) = (self.tokens.number()?, UNKNOWN_WORD);
            }
            if self.tokens.eat(":") {
                self.place(&mut register)?;
            }
            self.note_mention(vreg, &register, loc)?;
        } else if self.place(&mut register).is_err() || register.index.is_none() {
            return Err(Error::new(loc, "expected an operand"));
        }
        register.is_last = self.tokens.eat("!");
        for (_, closing) in
            [(register.abs, "|"), (register.is_implicit, "]")].into_iter().filter(|it| it.0)
        {
            self.tokens.expect(closing)?;
        }
        Ok(register)
    }

    /// `LETTER[INDEX][*WIDTH]`
    fn place(&mut self, register: &mut RegOperand) -> Parsed<()> {
        let (bank, index) = self.tokens.take("a register of this target", |token| {
            self.dialect.banks.iter().find_map(|&(bank, letter)| {
                match token.text.strip_prefix(letter)? {
                    "" => Some((bank, None)),
                    digits => Some((bank, Some(digits.parse::<u8>().ok()?))),
                }
            })
        })?;
        let fits = |width: &u8| *width > 0 && index.unwrap_or(0).checked_add(width - 1).is_some();
        let width = match self.tokens.eat("*") {
            true => self.tokens.take("a width", |token| token.text.parse().ok().filter(fits))?,
            false => 1,
        };
        (register.class, register.index) = (Class { bank, width }, index);
        Ok(())
    }

    /// A virtual register is as wide as its widest mention shows.
    fn note_mention(&mut self, vreg: VReg, register: &RegOperand, loc: Loc) -> Parsed<()> {
        while self.func.classes.len() <= vreg.index() {
            self.func.classes.push(UNKNOWN);
        }
        self.first_mentions[vreg].get_or_insert(loc);
        let (known, Class { bank, width }) = (&mut self.func.classes[vreg], register.class);
        if width > 0 && known.width > 0 && known.bank != bank {
            return Err(Error::new(loc, format!("{vreg} is in another bank elsewhere")));
        } else if width > 0 {
            *known = Class { bank, width: known.width.max(register.first.saturating_add(width)) };
        }
        Ok(())
    }

    /// Gives its class to each mention that left it out.
    fn settle_classes(&mut self) -> Parsed<()> {
        let MFunction { classes, blocks, constants, .. } = &mut self.func;
        for (vreg, class) in classes.iter_mut().filter(|(_, class)| class.width == 0) {
            if let Some(loc) = self.first_mentions[vreg] {
                return Err(Error::new(loc, format!("{vreg} is never defined with its bank")));
            }
            *class = Class::word(Bank::Scalar);
        }
        let settle = |vreg, class: &mut Class| match *class {
            UNKNOWN => *class = classes[vreg],
            UNKNOWN_WORD => *class = Class::word(classes[vreg].bank),
            _ => {}
        };
        for edge in blocks.values_mut().flat_map(|block| &mut block.edges) {
            edge.args.iter_mut().for_each(|arg| settle(arg.vreg, &mut arg.class));
        }
        let in_blocks = blocks.values_mut().flat_map(|block| &mut block.insts);
        for inst in in_blocks.chain(constants.values_mut().flatten().map(|inst| &mut **inst)) {
            for register in inst.registers_mut() {
                register.vreg.into_iter().for_each(|vreg| settle(vreg, &mut register.class));
            }
        }
        Ok(())
    }
}
