//! What instruction selection has in common on every target.
//!
//! It walks the function backward, so it meets every use of a value before its definition. A user
//! either folds an operand into its own instruction, or asks for it in a register; a value that
//! nobody has asked for by the time the walk reaches it costs nothing.

use crate::machine::*;
use cranelift_entity::{EntitySet, SecondaryMap};
use minicc_mid::ir::*;
use minicc_mid::table;
use smallvec::SmallVec;

/// How far back to look for an operation that one instruction can do along with the current one.
const SIBLING_REACH: usize = 8;

pub struct Selection<'a> {
    pub func: &'a Function,
    pub symbols: &'a Symbols,
    pub machine: MFunction,
    pub block: Block,
    pub loc: Loc,
    /// The register of each value that has been asked for, and not yet defined.
    pub wanted: SecondaryMap<Value, Option<Part>>,
    uses: SecondaryMap<Value, u32>,
    sign_extended: EntitySet<Value>,
    /// The instructions of the block that come before the current one.
    earlier: &'a [Value],
    /// The current instruction's machine code, in order.
    sequence: Vec<MInst>,
}

/// The part of selection that a target supplies.
pub trait Selector<'a> {
    fn selection(&mut self) -> &mut Selection<'a>;

    /// The register of a block parameter.
    fn parameter(&mut self, param: Value) -> Part;

    /// An edge's argument, in the parameter's class.
    fn argument(&mut self, arg: Value, class: Class) -> Part;

    fn instruction(&mut self, value: Value) -> Result<(), Error>;

    /// Gives the condition of a branch.
    fn exit(&mut self, exit: &Exit) -> Option<Condition>;

    /// Defines the function's parameters.
    fn entry(&mut self);

    /// Runs just after a block's parameters are defined.
    fn after_parameters(&mut self, _params: &[Value]) {}
}

/// `order` lists the reachable blocks, each after its dominators.
pub fn select_blocks<'a>(selector: &mut impl Selector<'a>, order: &[Block]) -> Result<(), Error> {
    let func = selector.selection().func;
    for &block in &order[1..] {
        let params =
            func.blocks[block].params.iter().map(|&param| selector.parameter(param).vreg).collect();
        selector.selection().machine.blocks[block].params = params;
    }
    for &block in order.iter().rev() {
        let BlockData { params, insts, terminator, .. } = &func.blocks[block];
        let mut reversed = Vec::with_capacity(insts.len() + 2);
        let selection = selector.selection();
        (selection.block, selection.loc, selection.earlier) = (block, terminator.loc, &[]);
        let edges = terminator.edges.iter().map(|edge| select_edge(selector, edge)).collect();
        let condition = selector.exit(&terminator.kind);
        for (index, &value) in insts.iter().enumerate().rev() {
            let selection = selector.selection();
            if selection.wanted[value].is_some() || func[value].has_effect() {
                reversed.extend(selection.sequence.drain(..).rev());
                (selection.loc, selection.earlier) = (func.loc(value), &insts[..index]);
                selector.instruction(value)?;
            }
        }
        reversed.extend(selector.selection().sequence.drain(..).rev());
        if block == Block::ENTRY {
            let selection = selector.selection();
            selection.loc = selection.machine.loc;
            selector.entry()
        } else {
            selector.after_parameters(params)
        }
        let selection = selector.selection();
        reversed.extend(selection.sequence.drain(..).rev());
        reversed.reverse();
        let data = &mut selection.machine.blocks[block];
        (data.insts, data.condition, data.edges) = (reversed, condition, edges);
    }
    if func.journal.is_some() {
        let Selection { wanted, machine, .. } = selector.selection();
        machine.origins =
            wanted.iter().filter_map(|(value, part)| Some((value, (*part)?.vreg))).collect();
    }
    Ok(())
}

fn select_edge<'a>(selector: &mut impl Selector<'a>, edge: &Edge) -> MEdge {
    let argument = |(index, &arg): (usize, &Value)| {
        let machine = &selector.selection().machine;
        let class = machine.classes[machine.blocks[edge.to].params[index]];
        selector.argument(arg, class)
    };
    MEdge { to: edge.to, args: edge.args.iter().enumerate().map(argument).collect() }
}

impl<'a> Selection<'a> {
    pub fn new(func: &'a Function, symbols: &'a Symbols) -> Self {
        Self {
            func,
            symbols,
            machine: MFunction::shaped_like(func, symbols[func.symbol].loc),
            block: Block::ENTRY,
            loc: Loc::default(),
            wanted: table(func.value_count()),
            uses: func.use_counts(),
            sign_extended: EntitySet::new(),
            earlier: &[],
            sequence: Vec::new(),
        }
    }

    pub fn emit(&mut self, opcode: &'static Opcode, operands: impl IntoIterator<Item = Operand>) {
        self.sequence.push(MInst::new(opcode, operands, self.loc));
    }

    /// Puts an instruction before those emitted so far for the current one.
    pub fn emit_first(
        &mut self,
        opcode: &'static Opcode,
        operands: impl IntoIterator<Item = Operand>,
    ) {
        self.sequence.insert(0, MInst::new(opcode, operands, self.loc));
    }

    /// Emits an instruction whose first operand is a new register, and gives that.
    pub fn compute(
        &mut self,
        class: Class,
        opcode: &'static Opcode,
        sources: impl IntoIterator<Item = Operand>,
    ) -> Part {
        let result = self.machine.new_vreg(class);
        self.emit(opcode, [result.write()].into_iter().chain(sources));
        result
    }

    /// The register that `value` will be defined in.
    pub fn want(&mut self, value: Value, class: Class) -> Part {
        *self.wanted[value].get_or_insert_with(|| self.machine.new_vreg(class))
    }

    /// A word that the allocator makes with this instruction wherever it is needed.
    pub fn constant(&mut self, bank: Bank, opcode: &'static Opcode, source: Operand) -> Part {
        let part = self.machine.new_vreg(Class::word(bank));
        self.machine.constants[part.vreg] =
            Some(Box::new(MInst::new(opcode, [part.write(), source], self.loc)));
        part
    }

    pub fn has_one_use(&self, value: Value) -> bool {
        self.uses[value] == 1
    }

    /// The operands of `value`, if it is `op` and folding it into its user would make it disappear.
    pub fn foldable(&self, value: Value, op: Op) -> Option<[Value; 3]> {
        self.func.as_op(value, op).filter(|_| self.has_one_use(value))
    }

    /// Whether `value` is one of the last few instructions before the current one.
    pub fn is_near(&self, value: Value) -> bool {
        self.earlier.iter().rev().take(SIBLING_REACH).any(|&it| it == value)
    }

    /// Whether the load `operand` can do the extension `op` itself. If so, it will.
    pub fn is_extending_load(&mut self, op: Op, operand: Value) -> bool {
        let is_load = matches!(self.func[operand], Inst::Load { .. });
        if is_load && op == Op::SExt && self.has_one_use(operand) {
            self.sign_extended.insert(operand);
            return true;
        }
        is_load && op == Op::ZExt
    }

    /// Whether a narrow load must fill its register with its sign, rather than with zeros.
    pub fn is_sign_extended(&self, load: Value) -> bool {
        self.sign_extended.contains(load)
    }

    /// Finds `op` of the same two operands shortly before, with nothing in between that uses it, and
    /// gives its register for the caller to define.
    pub fn take_sibling(&mut self, op: Op, operands: [Value; 2]) -> Option<Part> {
        let func = self.func;
        self.take_earlier(|value| func.as_op(value, op).is_some_and(|args| args[..2] == operands))
    }

    /// The same for any instruction. One with an effect is not passed.
    pub fn take_earlier(&mut self, is_wanted: impl Fn(Value) -> bool) -> Option<Part> {
        let mut passed: SmallVec<[Value; 16]> = SmallVec::new();
        for &value in self.earlier.iter().rev().take(SIBLING_REACH) {
            if is_wanted(value) {
                return if passed.contains(&value) { None } else { self.wanted[value].take() };
            }
            if self.func[value].has_effect() {
                break;
            }
            // One that nothing has asked for is dead, or part of the current instruction.
            if self.wanted[value].is_some() || passed.contains(&value) {
                passed.extend_from_slice(self.func[value].operands());
            }
        }
        None
    }

    pub fn unsupported<T>(&self, what: &str) -> Result<T, Error> {
        Err(Error::new(self.loc, format!("{what} is not supported on this target")))
    }
}
