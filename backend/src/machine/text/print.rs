//! Writes machine IR text. Blocks and virtual registers keep their own numbers.

use super::{AREAS, BLOCK_PROPERTIES, Dialect, FUNCTION_PROPERTIES, Property};
use crate::machine::*;
use minicc_mid::ir::Symbols;
use minicc_mid::text::{Line, ListedBlock, Listing, quoted, symbol_name};

/// All of a function but its closing brace. Blocks come in the order of `Loops`.
pub fn list(func: &MFunction, symbols: &Symbols, dialect: &Dialect) -> Listing {
    let printer = Printer { func, symbols, dialect };
    let blocks = func.loops().1.order().iter().map(|&block| printer.block(block)).collect();
    Listing { header: printer.header(), blocks }
}

struct Printer<'a> {
    func: &'a MFunction,
    symbols: &'a Symbols,
    dialect: &'a Dialect,
}

fn properties<Of>(table: &[Property<Of>], of: &Of) -> String {
    let given = table.iter().filter(|it| (it.get)(of) != 0);
    given.map(|it| format!(" {}={}", it.name, (it.get)(of))).collect()
}

/// In quotes, unless it is one token as it stands.
fn word(text: &str) -> String {
    let is_plain = text.starts_with(|first: char| !first.is_ascii_digit())
        && text.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    if is_plain { text.to_owned() } else { quoted(&text).to_string() }
}

fn line(text: String, loc: Loc, operands: &[Operand]) -> Line {
    let names = |are_defs| {
        let registers = operands.iter().filter_map(Operand::as_register);
        registers
            .filter(|it| it.is_def == are_defs)
            .filter_map(|it| Some(it.vreg?.to_string()))
            .collect()
    };
    Line { text, loc, defines: names(true), uses: names(false) }
}

impl Printer<'_> {
    fn header(&self) -> Vec<Line> {
        let func = self.func;
        let (name, properties) =
            (symbol_name(&self.symbols[func.symbol]), properties(FUNCTION_PROPERTIES, func));
        let mut lines =
            vec![Line::plain(format!("machine function {name}{properties} {{"), func.loc)];
        for (slot, SlotData { size, align, .. }) in &func.slots {
            lines.push(Line::plain(
                format!("    {slot} = {size} align {}", align.bytes()),
                func.loc,
            ));
        }
        for inst in func.constants.values().flatten() {
            lines.push(line(
                format!("    constant {}", self.instruction(inst)),
                inst.loc,
                &inst.operands,
            ));
        }
        lines
    }

    fn block(&self, block: Block) -> ListedBlock {
        let data = &self.func.blocks[block];
        let params: Vec<_> =
            data.params.iter().map(|&param| self.func.whole(param).write()).collect();
        let label =
            format!("{block}{}{}:", self.in_brackets(&params), properties(BLOCK_PROPERTIES, data));
        let mut lines = vec![line(label, Loc(0), &params)];
        for inst in &data.insts {
            lines.push(line(format!("    {}", self.instruction(inst)), inst.loc, &inst.operands));
        }
        lines.extend((!data.edges.is_empty()).then(|| self.edges(data)));
        ListedBlock { block, lines, successors: data.edges.iter().map(|edge| edge.to).collect() }
    }

    fn edges(&self, data: &MBlock) -> Line {
        let args = |edge: &MEdge| edge.args.iter().map(|arg| arg.read()).collect::<Vec<_>>();
        let mut conditions = data.condition.iter().flat_map(|it| [it.0, it.1]);
        let edges = data.edges.iter().map(|edge| {
            let when = conditions.next().map(|it| format!(" if {}", word(it))).unwrap_or_default();
            format!("{}{}{when}", edge.to, self.in_brackets(&args(edge)))
        });
        let text = format!("    goto {}", edges.collect::<Vec<_>>().join(", "));
        let loc =
            data.insts.last().filter(|_| data.edges.len() > 1).map_or(Loc(0), |inst| inst.loc);
        line(text, loc, &data.edges.iter().flat_map(args).collect::<Vec<_>>())
    }

    fn in_brackets(&self, operands: &[Operand]) -> String {
        if operands.is_empty() {
            String::new()
        } else {
            format!("({})", self.joined(operands.iter(), ""))
        }
    }

    /// `mark` goes before each register that is written.
    fn joined<'o>(&self, operands: impl Iterator<Item = &'o Operand>, mark: &str) -> String {
        operands.map(|&operand| self.operand(operand, mark)).collect::<Vec<_>>().join(", ")
    }

    /// Results go before the `=` if the parser can put them back: written ones first, implicit ones last.
    fn instruction(&self, inst: &MInst) -> String {
        let (suffix, operands) = match &inst.operands[..] {
            [suffix @ Operand::Suffix(_), rest @ ..] => (self.operand(*suffix, ""), rest),
            all => (String::new(), all),
        };
        let is_result = |operand: &Operand, is_implicit| {
            operand.as_register().is_some_and(|it| it.is_def && it.is_implicit == is_implicit)
        };
        let (first, rest) =
            operands.split_at(operands.iter().take_while(|it| is_result(it, false)).count());
        let (sources, last) =
            rest.split_at(rest.iter().rposition(|it| !is_result(it, true)).map_or(0, |at| at + 1));
        let results = self.joined(first.iter().chain(last), "");
        let (equals, name) =
            (if results.is_empty() { "" } else { " = " }, inst.opcode.name.to_lowercase());
        let space = if sources.is_empty() { "" } else { " " };
        format!("{results}{equals}{name}{suffix}{space}{}", self.joined(sources.iter(), "def "))
    }

    fn operand(&self, operand: Operand, mark: &str) -> String {
        match operand {
            Operand::Reg(register) if register.is_def => {
                format!("{mark}{}", self.register(register))
            }
            Operand::Reg(register) => self.register(register),
            Operand::Imm(number @ 0x1000..) => format!("{number:#x}"),
            Operand::Imm(number) => number.to_string(),
            Operand::Symbol(symbol, 0) => symbol_name(&self.symbols[symbol]).to_string(),
            Operand::Symbol(symbol, offset) => {
                format!("{}{offset:+}", symbol_name(&self.symbols[symbol]))
            }
            Operand::Frame(Area::Slot(slot), offset) => format!("{slot}{offset:+}"),
            Operand::Frame(area, offset) => {
                format!(
                    "{}{offset:+}",
                    AREAS.iter().find(|row| row.0 == area).expect("it is listed").1
                )
            }
            Operand::Name(name) => quoted(&name).to_string(),
            Operand::Suffix(suffix) => format!(".{}", word(suffix)),
            Operand::Modifier(name, number) => {
                format!("{}({})", word(name), number.map(|it| it.to_string()).unwrap_or_default())
            }
            Operand::Text(index) => format!("text {}", quoted(&self.func.texts[index as usize])),
        }
    }

    /// `%5:v4` is virtual register 5 in `v4`; `%5:v*2` is to get two registers of that bank; `%5.1`
    /// is its second word.
    fn register(&self, register: RegOperand) -> String {
        let Class { bank, width } = register.class;
        let is_part = register.vreg.is_some_and(|vreg| self.func.classes[vreg].width > width);
        let shows_class = register.index.is_some() || register.is_def || (is_part && width > 1);
        let mut text = register.vreg.map(|vreg| vreg.to_string()).unwrap_or_default();
        if register.vreg.is_some() && (register.first > 0 || (is_part && !shows_class)) {
            text += &format!(".{}", register.first);
        }
        if shows_class {
            let colon = if text.is_empty() { "" } else { ":" };
            let index = register.index.map(|index| index.to_string()).unwrap_or_default();
            let width = if width > 1 { format!("*{width}") } else { String::new() };
            text += &format!("{colon}{}{index}{width}", self.dialect.letter(bank));
        }
        for (is_set, before, after) in [
            (register.is_last, "", "!"),
            (register.abs, "|", "|"),
            (register.neg, "-", ""),
            (register.is_tied, "tied ", ""),
            (register.is_implicit, "[", "]"),
        ] {
            if is_set {
                text = format!("{before}{text}{after}");
            }
        }
        text
    }
}
