//! Every operation, at every type and on every target, survives legalization with its meaning, and
//! then compiles.

use minicc_backend::study::{Code, Step, steps};
use minicc_backend::{Level, Settings, Target, compile};
use minicc_mid::fold::{evaluate, is_nan, is_specified};
use minicc_mid::interpret::{Arguments, Library, Machine, Memory, Outcome};
use minicc_mid::ir::*;
use minicc_mid::samples::Samples;
use minicc_mid::text;

struct NoLibrary;

impl Library for NoLibrary {
    fn call(&mut self, name: &str, _: Arguments, _: &mut Memory) -> Result<Outcome, String> {
        Err(format!("{name} was called"))
    }

    fn variable(&mut self, _: &str, _: &mut Memory) -> Option<u64> {
        None
    }
}

/// The operand types and result type of each form that an operation has.
fn forms(op: Op) -> Vec<(Vec<Type>, Type)> {
    let types = || Type::SPELLINGS.iter().map(|row| row.0).filter(|&ty| ty != Type::Void);
    let mut operands = vec![Vec::new()];
    for _ in 0..op.arity() {
        operands = operands
            .iter()
            .flat_map(|start| types().map(|ty| [start, &[ty][..]].concat()))
            .collect();
    }
    let all =
        operands.into_iter().flat_map(|operands| types().map(move |ty| (operands.clone(), ty)));
    all.filter(|(operands, ty)| op.accepts(operands, *ty)).collect()
}

/// A function that does one operation. One operand may be a constant. Truth values come and go as `i32`.
fn module(
    op: Op,
    operands: &[Type],
    ty: Type,
    pointer: Type,
    constant: Option<(usize, u64)>,
) -> Module {
    let passed = |ty| Passed::Scalar(if ty == Type::I1 { Type::I32 } else { ty });
    let signature = Signature {
        params: operands.iter().copied().map(passed).collect(),
        result: Some(passed(ty)),
        ..Signature::default()
    };
    let mut module = Module::new(pointer);
    let symbol = module.symbols.push(SymbolData::new(
        "f".into(),
        SymbolKind::Function,
        Linkage::External,
        Loc(0),
    ));
    let mut func = Function::new(symbol, signature, pointer, Loc(0));
    let zero = func.bits(Type::I32, 0);
    let params = func.blocks[Block::ENTRY].params.clone();
    let constant = constant.map(|(index, bits)| (index, func.bits(operands[index], bits)));
    let mut append = |op, ty, args: &[Value]| func.append_op(Block::ENTRY, op, ty, args, Loc(0));
    let mut args: Vec<_> = params
        .into_iter()
        .zip(operands)
        .map(|(it, &ty)| if ty == Type::I1 { append(Op::INe, ty, &[it, zero]) } else { it })
        .collect();
    constant.into_iter().for_each(|(index, value)| args[index] = value);
    let result = append(op, ty, &args);
    let result = if ty == Type::I1 { append(Op::ZExt, Type::I32, &[result]) } else { result };
    func.blocks[Block::ENTRY].terminator = Terminator::leave(Exit::Return(Some(result)), Loc(0));
    module.functions.push(func);
    module
}

/// Packed operations are made late, and only for a target that has them.
fn can_meet(target: Target, op: Op, ty: Type) -> bool {
    match op.packed_lane() {
        Some(_) if ty == Type::I64 => target == Target::Gfx942,
        Some(_) => target.is_gpu(),
        None => op != Op::Pack || target.is_gpu(),
    }
}

fn check(target: Target, level: Level) {
    // The hardware's estimates have no exact meaning, and a fused `fmuladd` has another one.
    for &op in
        Op::ALL.iter().filter(|op| !matches!(op, Op::Exp2 | Op::Log2 | Op::Rsqrt | Op::FMulAdd))
    {
        let mut samples = Samples::new(op as u64);
        for (operands, ty) in forms(op).into_iter().filter(|form| can_meet(target, op, form.1)) {
            let settings = Settings { verify_each: true, ..Settings::new(target, level) };
            let steps = steps(&settings);
            for round in 0..24 {
                let index = round % operands.len();
                let constant = (round > 0).then(|| (index, samples.value(operands[index])));
                check_form((&settings, &steps), op, &operands, ty, constant, &mut samples);
            }
        }
    }
}

fn check_form(
    (settings, steps): (&Settings, &[Step]),
    op: Op,
    operands: &[Type],
    ty: Type,
    constant: Option<(usize, u64)>,
    samples: &mut Samples,
) {
    let original = module(op, operands, ty, settings.target.pointer(), constant);
    let context = format!("{op:?} of {operands:?} to {ty:?}");
    compile(original.clone(), settings).expect(&context);
    let mut code = Code::from(original);
    for step in steps.iter().filter(|step| step.is_enabled && step.leaves_ir()) {
        code.take(step, settings).expect(&context);
    }
    let legal = code.module;
    let printed = text::print(&legal);
    assert_eq!(text::print(&text::parse(&printed, Loc(0)).expect(&printed)), printed);

    let mut library = NoLibrary;
    let mut machine = Machine::new(&legal, &mut library, u64::MAX).unwrap();
    let mut args = vec![0; operands.len()];
    for _ in 0..if constant.is_some() { 20 } else { 200 } {
        samples.fill(operands, &mut args);
        constant.into_iter().for_each(|(index, bits)| args[index] = bits);
        let expected = evaluate(op, ty, operands[0], &args).unwrap();
        let Ok(Outcome::Return(found)) = machine.call(&legal.functions[0], &args) else {
            panic!("{printed}")
        };
        let keeps_bits = !op.is_float() || matches!(op, Op::FNeg | Op::FAbs | Op::FCopySign);
        let are_nans = ty.is_float() && !keeps_bits && is_nan(ty, expected) && is_nan(ty, found);
        let is_open =
            are_nans || !is_specified(op, FastMath::empty(), (ty, expected), operands[0], &args);
        assert!(
            found == expected || is_open,
            "{context} gives {found:#x} for {args:x?}, not {expected:#x}\n{printed}"
        );
    }
}

#[test]
fn on_arm() {
    check(Target::ArmLinux, Level::O0);
    check(Target::ArmLinux, Level::O2);
}

#[test]
fn on_amdgcn() {
    check(Target::Gfx942, Level::O0);
    check(Target::Gfx1100, Level::O2);
    check(Target::Gfx942, Level::O2);
}

#[test]
fn on_nvptx() {
    check(Target::parse("nvptx", None).unwrap(), Level::O2);
}
