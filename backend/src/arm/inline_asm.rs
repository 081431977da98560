//! Selects the program's inline assembly. Its operands are pinned, so the text can name registers
//! at once.

use super::opcodes::TEXT;
use super::register_names::{register_name, register_number};
use super::select::Arm;
use super::{FP, IP, LR, SP, register};
use crate::machine::*;
use crate::syntax::symbol_plus;
use minicc_mid::ir::*;

/// What an operand of inline assembly turns into.
enum Substitute {
    Registers(u8),
    Memory(u8),
    Constant(String),
}

impl Arm<'_> {
    pub fn text(&mut self, text: String, operands: impl IntoIterator<Item = Operand>) {
        let index = Operand::Text(self.out.machine.texts.len() as u32);
        self.out.machine.texts.push(text);
        self.out.emit(&TEXT, [index].into_iter().chain(operands));
    }

    pub fn inline_asm(&mut self, value: Value, asm: &Asm) -> Result<(), Error> {
        let moves_stack =
            self.func.instructions().any(|it| matches!(self.func[it], Inst::Alloca { .. }));
        let usable: RegSet =
            (0..IP).chain([LR]).filter(|&index| index != FP || !moves_stack).collect();
        let (func, loc) = (self.func, self.out.loc);
        let named = |name: &str| {
            let index = register_number(name).filter(|&index| usable.contains(index));
            index.ok_or_else(|| {
                Error::new(loc, format!("inline assembly cannot use the register '{name}' here"))
            })
        };
        let always_free = |name: &&String| {
            // Older CMSIS says that it clobbers `sp`, when it moves the whole stack.
            matches!(&name[..], "cc" | "memory") || matches!(register_number(name), Some(IP | SP))
        };
        let clobbered: RegSet = asm
            .clobbers
            .iter()
            .filter(|name| !always_free(name))
            .map(|name| named(name))
            .collect::<Result<_, _>>()?;
        let mut operands: Vec<_> =
            clobbered.iter().map(|index| register(index).written().implicit()).collect();

        let mut free = usable - clobbered;
        let mut substitutes: Vec<_> = asm.operands.iter().map(|_| None).collect();
        let mut by_choosiness: Vec<_> = asm.operands.iter().zip(0..).collect();
        by_choosiness.sort_by_key(|(it, _)| {
            (!matches!(it.place, AsmPlace::NamedRegister(_)), it.place != AsmPlace::LowRegister)
        });
        for (operand, number) in by_choosiness {
            let input = operand.input.map(|index| asm.args[index as usize]);
            let width = operand
                .output
                .or(input.map(|it| func.ty(it)))
                .map_or(1, |ty| ty.bytes().div_ceil(4)) as u8;
            let first = match &operand.place {
                AsmPlace::Immediate => {
                    substitutes[number] = Some(Substitute::Constant(self.constant_text(input)?));
                    continue;
                }
                AsmPlace::NamedRegister(name) => {
                    Some(named(name)?).filter(|first| usable.contains(first + width - 1))
                }
                place => free.iter().find(|&first| {
                    first % width == 0
                        && free.contains(first + width - 1)
                        && (first < 8 || *place != AsmPlace::LowRegister)
                }),
            };
            let first = first.ok_or_else(|| {
                Error::new(loc, "this inline assembly needs more registers than there are")
            })?;
            free = free - (first..first + width).into();
            let is_output =
                |&it: &Value| func[it] == Inst::AsmOutput { asm: value, index: number as u32 };
            let output = func.blocks[self.out.block].insts.iter().copied().find(is_output);
            input.into_iter().for_each(|input| operands.extend(self.pinned_words(input, first)));
            match output {
                Some(output) => {
                    operands.extend(self.pinned_words(output, first).map(Operand::written))
                }
                None => operands.extend(
                    (first..first + width).map(|index| register(index).written().implicit()),
                ),
            }
            let is_memory = operand.place == AsmPlace::Memory;
            substitutes[number] = Some(if is_memory {
                Substitute::Memory(first)
            } else {
                Substitute::Registers(first)
            });
        }

        let unique = format!("{}_{}", func.symbol.as_u32(), value.as_u32());
        let text = substitute(&asm.template, &substitutes, &unique)
            .map_err(|message| Error::new(loc, message))?;
        self.text(text, operands);
        Ok(())
    }

    fn constant_text(&self, value: Option<Value>) -> Result<String, Error> {
        let text = value.and_then(|value| {
            let (base, offset) = self.func.base_and_offset(value);
            match self.func[base] {
                Inst::Bits(bits) => {
                    Some((self.func.ty(base).sign_extend(bits) + offset).to_string())
                }
                Inst::Symbol(symbol) => {
                    Some(symbol_plus(&self.out.symbols[symbol].name, offset).to_string())
                }
                _ => None,
            }
        });
        text.ok_or_else(|| {
            Error::new(
                self.out.loc,
                "an immediate operand of this inline assembly is not a constant",
            )
        })
    }
}

/// No fewer bytes than some assembly takes, unless it has a directive that could make any number.
pub fn most_bytes(text: &str) -> Option<u64> {
    const UNBOUNDED: [&str; 11] = [
        ".balign", ".ds", ".fill", ".inc", ".irp", ".nops", ".org", ".rep", ".skip", ".space",
        ".zero",
    ];
    let is_bounded =
        !text.contains('.') || !UNBOUNDED.iter().any(|directive| text.contains(directive));
    is_bounded.then_some(4 * text.len() as u64)
}

/// Whether it may have an `ldr r0, =value`, with no pool after it for the assembler to put that in.
pub fn has_pending_literal(text: &str) -> bool {
    let after_last_pool = [".ltorg", ".pool"].iter().filter_map(|pool| text.rfind(pool)).max();
    let mut operands = text[after_last_pool.unwrap_or(0)..].split(',').skip(1);
    operands.any(|operand| operand.trim_start().starts_with('='))
}

/// Fills in `%0`; the constants `%c0`, `%n0`, `%B0` and `%L0`; the halves `%Q0`, `%R0` and `%H0`, and `%=`.
fn substitute(
    template: &str,
    operands: &[Option<Substitute>],
    unique: &str,
) -> Result<String, String> {
    let (mut text, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once('%') {
        text += before;
        if let Some((escape, meaning)) =
            [('%', "%"), ('=', unique)].into_iter().find(|it| after.starts_with(it.0))
        {
            text += meaning;
            rest = &after[escape.len_utf8()..];
            continue;
        }
        let digits = after.trim_start_matches(|it: char| it.is_ascii_alphabetic());
        rest = digits.trim_start_matches(|it: char| it.is_ascii_digit());
        let (modifier, number) =
            (&after[..after.len() - digits.len()], &digits[..digits.len() - rest.len()]);
        text += &match (
            modifier,
            number.parse().ok().and_then(|number: usize| operands.get(number)?.as_ref()),
        ) {
            ("" | "Q", Some(Substitute::Registers(first)))
            | ("m", Some(Substitute::Memory(first))) => register_name(*first).into(),
            ("R" | "H", Some(Substitute::Registers(first))) => register_name(first + 1).into(),
            ("", Some(Substitute::Memory(base))) | ("a", Some(Substitute::Registers(base))) => {
                format!("[{}]", register_name(*base))
            }
            ("", Some(Substitute::Constant(constant))) => format!("#{constant}"),
            ("c" | "P", Some(Substitute::Constant(constant))) => constant.clone(),
            ("n", Some(Substitute::Constant(constant))) => format!("-({constant})"),
            ("B", Some(Substitute::Constant(constant))) => format!("~({constant})"),
            ("L", Some(Substitute::Constant(constant))) => format!("(({constant}) & 0xffff)"),
            _ => {
                return Err(format!(
                    "'%{modifier}{number}' in this inline assembly names no suitable operand"
                ));
            }
        };
    }
    Ok(text + rest)
}
