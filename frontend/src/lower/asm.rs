//! Inline assembly: its inputs become operands, and its outputs are written to their places.

use super::builder::Builder;
use crate::tree;
use minicc_mid::ir::{Asm, AsmOperand, AsmPlace, Inst, Type};

impl<'a> Builder<'_, 'a> {
    pub fn asm(&mut self, asm: &tree::Asm<'a>) {
        let (mut operands, mut args) = (Vec::new(), Vec::new());
        for operand in asm.operands {
            let place = match operand.place {
                tree::AsmPlace::Register => AsmPlace::Register,
                tree::AsmPlace::LowRegister => AsmPlace::LowRegister,
                tree::AsmPlace::NamedRegister(name) => AsmPlace::NamedRegister(name.to_owned()),
                tree::AsmPlace::Immediate => AsmPlace::Immediate,
                tree::AsmPlace::Memory => AsmPlace::Memory,
            };
            let (input, output) =
                (operand.input.map(|_| args.len() as u32), operand.output.map(|it| self.ir(it.ty)));
            operands.push(AsmOperand { place, input, output });
            // A variable that is read from memory would no longer be a constant.
            let copies =
                self.copies.take_if(|_| matches!(operand.place, tree::AsmPlace::Immediate));
            args.extend(operand.input.map(|input| self.value(input)));
            self.copies = self.copies.take().or(copies);
        }
        // A naked function saves nothing, whatever it overwrites.
        let clobbers =
            asm.clobbers.iter().filter(|_| !self.is_naked).map(|&name| name.to_owned()).collect();
        self.unit.keep_named_in(asm.template);
        self.loc = asm.loc;
        let lowered = self.emit(
            Inst::Asm(Box::new(Asm {
                template: asm.template.to_owned(),
                operands,
                args,
                clobbers,
            })),
            Type::Void,
        );
        let outputs =
            (0..).zip(asm.operands).filter_map(|(index, operand)| Some((index, operand.output?)));
        let values: Vec<_> = outputs
            .map(|(index, output)| {
                (output, self.emit(Inst::AsmOutput { asm: lowered, index }, self.ir(output.ty)))
            })
            .collect();
        for (output, value) in values {
            let place = self.place(output);
            self.write(place, output.ty, value);
        }
    }
}
