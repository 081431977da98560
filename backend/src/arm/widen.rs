//! Makes narrow block parameters whole registers, whose upper bits are then known or found unneeded.

use crate::legalize::control_flow::replace_params;
use minicc_mid::appender::Appender;
use minicc_mid::ir::*;

pub fn run(func: &mut Function) {
    for ty in [Type::I8, Type::I16] {
        if func.blocks.values().skip(1).flat_map(|block| &block.params).any(|&it| func.ty(it) == ty)
        {
            widen_choices(func, ty);
            replace_params(func, ty, &[Op::ZExt], |_, wide| {
                Pure::new(Op::Trunc, FastMath::empty(), wide)
            });
        }
    }
}

/// Also the choices between such a parameter and something else, as for the least byte so far.
fn widen_choices(func: &mut Function, ty: Type) {
    for block in func.blocks.keys() {
        for value in func.take_instructions(block) {
            if let Some([condition, then, other]) = func.as_op(value, Op::Select)
                && func.ty(value) == ty
                && [then, other].iter().any(|&arm| func[arm] == Inst::Param)
            {
                let mut code = Appender { loc: func.loc(value), func, block };
                let [then, other] = [then, other].map(|arm| code.op(Op::ZExt, Type::I32, &[arm]));
                let wide = code.op(Op::Select, Type::I32, &[condition, then, other]);
                func[value] = Pure::new(Op::Trunc, FastMath::empty(), &[wide]).into();
            }
            func.blocks[block].insts.push(value);
        }
    }
}
