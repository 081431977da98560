//! Where every call of a static function passes the same constant, the function uses that instead.

use crate::ir::*;
use cranelift_entity::SecondaryMap;

/// An argument that means the same in any function.
type Constant = Option<(Type, Inst)>;

/// `tidy` runs on each function that has changed.
pub fn run(module: &mut Module, tidy: impl Fn(&mut Function)) {
    let mut agreed: SecondaryMap<Symbol, Option<Vec<Constant>>> = SecondaryMap::new();
    for func in &module.functions {
        for value in func.instructions() {
            let Inst::Call(call) = &func[value] else { continue };
            let Callee::Direct(callee) = call.callee else { continue };
            let constant = |&arg: &Value| {
                matches!(func[arg], Inst::Bits(_) | Inst::Symbol(_))
                    .then(|| (func.ty(arg), func[arg].clone()))
            };
            let known =
                agreed[callee].get_or_insert_with(|| call.args.iter().map(constant).collect());
            known.truncate(call.args.len());
            known
                .iter_mut()
                .zip(&call.args)
                .for_each(|(it, arg)| _ = it.take_if(|it| Some(&*it) != constant(arg).as_ref()));
        }
    }
    module.addresses_taken().for_each(|symbol| agreed[symbol] = None);

    for func in
        module.functions.iter_mut().filter(|func| !module.symbols[func.symbol].must_be_kept())
    {
        let arguments = func.signature.clone();
        let mut changed = false;
        for (index, (constant, passed)) in
            agreed[func.symbol].iter().flatten().zip(arguments.arguments()).enumerate()
        {
            let param = func.blocks[Block::ENTRY].params[index];
            // An aggregate's parameter is the address of a copy.
            if let Some((ty, inst)) = constant.clone().filter(|it| it.0 == func.ty(param))
                && !matches!(passed, Passed::Aggregate { .. })
            {
                let (constant, unused) =
                    (func.constant(ty, inst), func.create(Inst::Param, ty, func.loc(param)));
                func.blocks[Block::ENTRY].params[index] = unused;
                func.restricted.retain(|&it| it != param);
                func.replace(param, constant);
                changed = true;
            }
        }
        if changed {
            func.resolve_aliases();
            tidy(func);
        }
    }
}
