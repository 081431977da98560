//! The end of softening: with no float operations left, each float becomes the integer that holds
//! its bits. A half is therefore its 16 bits between operations, and never a promoted value.

use minicc_mid::ir::*;

pub fn retype_floats(func: &mut Function) {
    retype_signature(&mut func.signature);
    let mut changed = false;
    for value in func.values() {
        let ty = func.ty(value);
        match &mut func[value] {
            &mut Inst::Bits(bits) if ty.is_float() => {
                let integer = func.bits(ty.as_int(), bits);
                func.replace(value, integer);
                changed = true;
            }
            &mut Inst::Pure { op: Op::Bitcast, args: [operand, ..], .. } => {
                func.replace(value, operand);
                changed = true;
            }
            Inst::Call(call) => retype_signature(&mut call.signature),
            Inst::Asm(asm) => asm
                .operands
                .iter_mut()
                .flat_map(|it| &mut it.output)
                .for_each(|ty| *ty = ty.as_int()),
            // A float addition cannot become an integer one; instruction selection refuses it.
            Inst::Atomic { .. } => continue,
            _ => {}
        }
        func.set_type(value, ty.as_int());
    }
    if changed {
        func.resolve_aliases();
    }
}

fn retype_signature(signature: &mut Signature) {
    for passed in signature.params.iter_mut().chain(&mut signature.result) {
        if let Passed::Scalar(ty) = passed {
            *ty = ty.as_int();
        }
    }
}
