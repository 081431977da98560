//! GNU's inline assembly: chooses a place for each operand from its constraint, and rewrites the
//! template to name operands by number alone.

use super::build::Setup;
use super::{Checked, Meaning, Sema, Typed};
use crate::ast::{self, AsmItem};
use crate::name::Name;
use crate::tree::{Asm, AsmOperand, AsmPlace, ExprKind, Intrinsic, Stmt, Traits};
use crate::types::Type;

/// As in gcc.
const MAX_OPERANDS: usize = 30;

#[derive(Default)]
struct Operands<'a> {
    list: Vec<AsmOperand<'a>>,
    /// For each operand as written: its name, and its index in the list. An input that is tied to
    /// an output shares that one's.
    written: Vec<(Option<Name<'a>>, usize)>,
    before: Setup<'a>,
    after: Setup<'a>,
}

impl<'a> Sema<'a> {
    pub fn asm(&mut self, syntax: &'a ast::Asm<'a>) -> Checked<()> {
        let (mut operands, mut clobbers) = (Operands::default(), Vec::new());
        for (section, item) in syntax
            .sections
            .iter()
            .enumerate()
            .flat_map(|(section, items)| items.iter().map(move |item| (section, item)))
        {
            match (section, *item) {
                _ if operands.written.len() > MAX_OPERANDS => {
                    return self
                        .fail(format!("inline assembly has more than {MAX_OPERANDS} operands"));
                }
                (0 | 1, AsmItem::Operand { name, constraint, value }) => {
                    let (value, constraint) = (self.expr(value)?, self.text(constraint));
                    let add = if section == 0 { Self::asm_output } else { Self::asm_input };
                    let index =
                        self.at(value.loc, |sema| add(sema, constraint, value, &mut operands))?;
                    operands.written.push((name, index));
                }
                (2, AsmItem::Clobber(name)) => clobbers
                    .extend(Some(self.text(name)).filter(|it| !matches!(*it, "memory" | "cc"))),
                (3, _) => return self.fail("'asm goto' is not supported"),
                _ => {
                    return self
                        .fail("inline assembly takes outputs, inputs and clobbers, in that order");
                }
            }
        }
        let template = self.text(syntax.template);
        let template = if syntax.sections.is_empty() {
            template.replace('%', "%%")
        } else {
            self.renumber(template, &operands)?
        };
        let asm = Asm {
            template: self.arena.alloc_str(&template),
            operands: self.list(&operands.list),
            clobbers: self.list(&clobbers),
            loc: self.here,
        };
        self.statements.extend(operands.before.into_iter().map(Stmt::Expr));
        self.statements.push(Stmt::Asm(self.arena.alloc(asm)));
        self.statements.extend(operands.after.into_iter().map(Stmt::Expr));
        Ok(())
    }

    /// A `sbrk` for a microcontroller looks at the stack pointer this way.
    pub fn name_stack_pointer(
        &mut self,
        name: Name<'a>,
        ty: Type<'a>,
        declared: &ast::Declared<'a>,
    ) -> Checked<()> {
        if self.is_gpu()
            || declared.initializer.is_some()
            || ty.ir() != Some(self.options.platform.pointer())
        {
            return self.fail("the stack pointer can only be read, on ARM, as a pointer or a word");
        }
        let value = self.intrinsic(Intrinsic::StackSave, ty.unqualified(), &[]);
        self.declare_once(name, self.here, Meaning::StackPointer(value))
    }

    fn asm_output(
        &self,
        constraint: &str,
        mut target: Typed<'a>,
        operands: &mut Operands<'a>,
    ) -> Checked<usize> {
        if !constraint.starts_with(['=', '+']) {
            return self
                .fail(format!("the output constraint '{constraint}' must start with '=' or '+'"));
        }
        if !target.is_lvalue() || !target.ty.is_array() {
            self.check_modifiable(target)?;
        }
        let operand = match self.asm_place(constraint, target)? {
            AsmPlace::Memory => AsmOperand {
                place: AsmPlace::Memory,
                input: Some(self.asm_address(target, operands)?),
                output: None,
            },
            AsmPlace::Immediate => return self.fail("an output cannot be an immediate"),
            place => {
                if target.object().is_none() || target.has_effects {
                    // The place is found once, before the assembly can change what leads to it.
                    let (whole, offset) = match target.kind {
                        ExprKind::Part(whole, offset, _) => (whole, offset),
                        _ => (target, 0),
                    };
                    let address = self.save(self.address(whole, whole.ty), &mut operands.before);
                    target = self.part(
                        self.deref(address, whole.ty),
                        offset,
                        target.bit_field(),
                        target.ty,
                    );
                }
                let current = self.in_register(self.load(target));
                let result = self.temporary(current.ty);
                operands
                    .after
                    .push(self.assign(target, self.convert(self.load(result), target.ty)));
                AsmOperand {
                    place,
                    input: constraint.starts_with('+').then_some(current),
                    output: Some(result),
                }
            }
        };
        operands.list.push(operand);
        Ok(operands.list.len() - 1)
    }

    fn asm_input(
        &self,
        constraint: &str,
        value: Typed<'a>,
        operands: &mut Operands<'a>,
    ) -> Checked<usize> {
        if let Some(tied) = operands.find(constraint.trim_start_matches('%')) {
            let value = self.rvalue(value)?;
            let AsmOperand { input: input @ None, output: Some(output), .. } =
                &mut operands.list[tied]
            else {
                return self.fail(format!(
                    "the constraint '{constraint}' must name an output in a register"
                ));
            };
            if value.ty.ir().is_none() || value.ty.is_floating() != output.ty.is_floating() {
                return self.fail(format!(
                    "an input of type '{}' cannot share a register with '{}'",
                    value.ty, output.ty
                ));
            }
            *input = Some(self.convert(value, output.ty));
            return Ok(tied);
        }
        let place = self.asm_place(constraint, value)?;
        let input = if matches!(place, AsmPlace::Memory) {
            self.asm_address(value, operands)?
        } else {
            self.in_register(self.rvalue(value)?)
        };
        operands.list.push(AsmOperand { place, input: Some(input), output: None });
        Ok(operands.list.len() - 1)
    }

    fn in_register(&self, value: Typed<'a>) -> Typed<'a> {
        if value.ty.is_integer() {
            self.convert(value, self.argument_type(value.ty))
        } else {
            value
        }
    }

    fn asm_address(&self, value: Typed<'a>, operands: &mut Operands<'a>) -> Checked<Typed<'a>> {
        if value.bit_field().is_some() || !value.is_place() && !value.ty.is_complete() {
            return self.fail("this operand has no address");
        }
        let place = if value.is_place() { value } else { self.temporary(value.ty) };
        operands.before.extend((!value.is_place()).then(|| self.assign(place, value)));
        Ok(self.address(place, place.ty))
    }

    /// A register is always right where a constraint allows one, so it is preferred.
    fn asm_place(&self, constraint: &str, value: Typed<'a>) -> Checked<AsmPlace<'a>> {
        let allows = |letters: &str| constraint.contains(|letter| letters.contains(letter));
        let is_address = !value.ty.is_pointer()
            && (value.ty.is_array() || value.ty.is_function())
            && !allows("=+");
        let fits_register = value.ty.ir().is_some() || is_address;
        let register = if let ExprKind::Object(object) = value.kind {
            object.details.get().asm_name.filter(|_| object.has(Traits::REGISTER))
        } else {
            None
        };
        Ok(match register {
            _ if allows("ing") && value.constant().is_some() => AsmPlace::Immediate,
            Some(name) if fits_register && allows("rlgX") => AsmPlace::NamedRegister(name),
            _ if fits_register && (allows("rgXp") || self.is_gpu() && allows("v")) => {
                AsmPlace::Register
            }
            _ if fits_register && allows("l") => AsmPlace::LowRegister,
            _ if allows("mQoVUgX") => AsmPlace::Memory,
            _ if fits_register && allows("inIJKLMNO") => AsmPlace::Immediate,
            _ => {
                return self.fail(format!(
                    "the constraint '{constraint}' is not supported for '{}'",
                    value.ty
                ));
            }
        })
    }

    fn renumber(&self, mut template: &str, operands: &Operands<'a>) -> Checked<String> {
        let mut rewritten = String::new();
        while let Some((before, after)) = template.split_once('%') {
            let reference = after.strip_prefix(|c: char| c.is_ascii_alphabetic()).unwrap_or(after);
            let length = match reference.starts_with('[') {
                true => reference.find(']').map_or(0, |close| close + 1),
                false => {
                    reference.len()
                        - reference.trim_start_matches(|c: char| c.is_ascii_digit()).len()
                }
            };
            rewritten += before;
            if let Some(index) = operands.find(&reference[..length]) {
                rewritten += &format!("%{}{index}", &after[..after.len() - reference.len()]);
                template = &reference[length..];
            } else if after.starts_with(['%', '=']) {
                rewritten += &format!("%{}", &after[..1]);
                template = &after[1..];
            } else {
                return self.fail("a '%' in the assembly names no operand");
            }
        }
        Ok(rewritten + template)
    }
}

impl Operands<'_> {
    /// The operand that `3` or `[name]` means.
    fn find(&self, reference: &str) -> Option<usize> {
        let written = match reference.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            Some(wanted) => self.written.iter().find(|it| it.0.is_some_and(|name| name.is(wanted))),
            None => self.written.get(reference.parse::<usize>().ok()?),
        };
        written.map(|it| it.1)
    }
}
