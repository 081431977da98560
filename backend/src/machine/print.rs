//! Machine IR as text, for people to read. It looks the same for every target.

use super::*;
use minicc_mid::ir::Symbols;
use std::fmt::{self, Formatter, from_fn};

/// `letters` are those that start the names of each bank's registers.
pub fn print(functions: &[MFunction], symbols: &Symbols, letters: [char; 2]) -> String {
    from_fn(|f| {
        functions.iter().try_for_each(|func| Printer { func, symbols, letters }.function(f))
    })
    .to_string()
}

struct Printer<'a> {
    func: &'a MFunction,
    symbols: &'a Symbols,
    letters: [char; 2],
}

impl Printer<'_> {
    fn function(&self, f: &mut Formatter) -> fmt::Result {
        let func = self.func;
        writeln!(f, "machine function @{} {{", self.symbols[func.symbol].name)?;
        for inst in func.constants.values().flatten() {
            writeln!(f, "    constant {}", self.instruction(inst))?;
        }
        for &block in func.loops().1.order() {
            let MBlock { params, insts, condition, edges, .. } = &func.blocks[block];
            writeln!(
                f,
                "{block}{}:",
                self.list(params.iter().map(|&param| func.whole(param).write()))
            )?;
            insts.iter().try_for_each(|inst| writeln!(f, "    {}", self.instruction(inst)))?;
            for (edge, condition) in
                edges.iter().zip([*condition].into_iter().chain(std::iter::repeat(None)))
            {
                let when =
                    condition.map_or(String::new(), |condition| format!("if {} ", condition.0));
                writeln!(
                    f,
                    "    {when}goto {}{}",
                    edge.to,
                    self.list(edge.args.iter().map(|arg| arg.read()))
                )?;
            }
        }
        writeln!(f, "}}")
    }

    fn joined(&self, operands: impl Iterator<Item = Operand>) -> String {
        operands.map(|operand| self.operand(operand)).collect::<Vec<_>>().join(", ")
    }

    fn list(&self, operands: impl ExactSizeIterator<Item = Operand>) -> String {
        if operands.len() == 0 { String::new() } else { format!("({})", self.joined(operands)) }
    }

    fn instruction(&self, inst: &MInst) -> String {
        let is_def =
            |operand: &Operand| operand.as_register().is_some_and(|register| register.is_def);
        let defs = self.joined(inst.operands.iter().copied().filter(is_def));
        let uses = self.joined(inst.operands.iter().copied().filter(|operand| !is_def(operand)));
        let equals = if defs.is_empty() { "" } else { " = " };
        format!("{defs}{equals}{} {uses}", inst.opcode.name.to_lowercase()).trim_end().to_owned()
    }

    fn operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Reg(register) => self.register(register),
            Operand::Imm(number) => number.to_string(),
            Operand::Symbol(symbol, offset) => format!("@{}{offset:+}", self.symbols[symbol].name),
            Operand::Frame(Area::Slot(slot), offset) => format!("{slot}{offset:+}"),
            Operand::Frame(area, offset) => format!("{area:?}{offset:+}").to_lowercase(),
            Operand::Name(word) | Operand::Suffix(word) | Operand::Modifier(word, None) => {
                word.to_owned()
            }
            Operand::Modifier(word, Some(number)) => format!("{word} {number}"),
            Operand::Text(index) => format!("{:?}", self.func.texts[index as usize]),
        }
    }

    /// `%5:v4` is virtual register 5 in `v4`; `%5:v*2` is to get two registers of that bank; `%5.1`
    /// is its second word.
    fn register(&self, register: RegOperand) -> String {
        let Class { bank, width } = register.class;
        let mut text = match register.vreg {
            Some(vreg) if self.func.classes[vreg].width > width => {
                format!("{vreg}.{}", register.first)
            }
            Some(vreg) => vreg.to_string(),
            None => String::new(),
        };
        if register.index.is_some() || register.is_def {
            let colon = if text.is_empty() { "" } else { ":" };
            let index = register.index.map_or(String::new(), |index| index.to_string());
            let width = if width > 1 { format!("*{width}") } else { String::new() };
            text += &format!("{colon}{}{index}{width}", self.letters[bank as usize]);
        }
        let (minus, bar) =
            (if register.neg { "-" } else { "" }, if register.abs { "|" } else { "" });
        format!("{minus}{bar}{text}{bar}")
    }
}
