//! Lowers statements into blocks and the edges between them.

use super::builder::Builder;
use super::place::Place;
use crate::tree::{Guards, Label, Loop, Stmt, Switch, guards_left};
use minicc_mid::ir::{Block, Edge, Exit, Op, Terminator, Type, Value};

/// A wider `case a ... b` is a comparison, and not one case for each value.
const MAX_LISTED_RANGE: u64 = 64;

impl<'a> Builder<'_, 'a> {
    pub fn statements(&mut self, statements: &[Stmt<'a>]) {
        statements.iter().for_each(|&statement| self.statement(statement));
    }

    fn statement(&mut self, statement: Stmt<'a>) {
        match statement {
            Stmt::Expr(expr) => _ = self.discard(expr),
            Stmt::Define(object, initializer) => {
                self.loc = object.loc.get();
                match initializer {
                    Some(initializer) => self.initialize(object, initializer),
                    None => self.leave_uninitialized(object),
                }
            }
            Stmt::Allocate(array, address) => {
                if let (Place::Variable(variable), address) =
                    (self.local(array), self.value(address))
                {
                    self.ssa.write(self.block, variable, address);
                    self.write_home(Place::Variable(variable), address);
                }
            }
            Stmt::If(&(condition, then, [])) => {
                let [yes, join] = [(); 2].map(|()| self.func.new_block());
                self.branch_on(condition, [yes, join], yes);
                self.statements(then);
                self.enter(join);
            }
            Stmt::If(&(condition, then, other)) => self.either(condition, |builder, is_true| {
                builder.statements(if is_true { then } else { other })
            }),
            Stmt::Loop(repeated) => self.repeat(repeated),
            Stmt::Switch(switch) => self.switch(switch),
            // Nothing jumps back to a label with no name, so one with no block yet needs none.
            Stmt::Label(label) if label.name.is_none() && !self.labels.contains_key(&label.id) => {}
            Stmt::Label(label) => {
                let block = self.block_of(label);
                self.enter(block);
            }
            Stmt::Goto(label, guards, loc) => {
                self.leave_guards(guards, label.guards.get());
                self.loc = loc;
                self.mark_line();
                let block = self.block_of(label);
                self.jump(block, None);
            }
            Stmt::ComputedGoto(target) => {
                let args = [self.value(target)].into_iter().collect();
                let to = *self.dispatch.get_or_insert_with(|| self.func.new_block());
                self.terminate(Terminator::jump(Edge { to, args }, target.loc));
            }
            Stmt::Return(value, guards, loc) => {
                self.loc = loc;
                self.return_value(value, guards);
            }
            Stmt::Asm(asm) => self.asm(asm),
        }
    }

    pub fn leave_guards(&mut self, from: Guards<'a>, to: Guards<'a>) {
        guards_left(from, to)
            .filter_map(|guard| guard.on_exit)
            .for_each(|action| _ = self.discard(action));
    }

    fn repeat(&mut self, &Loop { condition, tests_first, unroll, body }: &Loop<'a>) {
        let [head, end] = [(); 2].map(|()| self.func.new_block());
        self.func.blocks[head].hints.unroll = unroll;
        self.loc = condition.loc;
        self.enter(head);
        if tests_first && condition.constant().is_some() {
            self.mark_line();
        }
        if tests_first {
            let inside = self.func.new_block();
            self.branch_on(condition, [inside, end], inside);
            self.statements(body);
            self.jump(head, Some(end));
        } else {
            self.statements(body);
            self.branch_on(condition, [head, end], end);
        }
    }

    fn switch(&mut self, switch: &Switch<'a>) {
        let value = self.value(switch.value);
        let (ty, mut cases) = (self.func.ty(value), Vec::new());
        self.loc = switch.value.loc;
        for &(low, high, label) in switch.cases {
            let (block, extent) = (self.block_of(label), high.wrapping_sub(low));
            if extent < MAX_LISTED_RANGE {
                cases.extend((0..=extent).map(|step| (low.wrapping_add(step) & ty.mask(), block)));
                continue;
            }
            let operands = [self.op_with(Op::ISub, value, low), self.func.bits(ty, extent)];
            let (is_within, next) = (self.op(Op::ULe, Type::I1, &operands), self.func.new_block());
            self.end_block(Terminator::branch(is_within, block, next, self.loc), Some(next));
        }
        let default = self.block_of(switch.default);
        self.branch_by_value(value, &cases, default);
        self.statements(switch.body);
    }

    fn branch_by_value(&mut self, value: Value, cases: &[(u64, Block)], default: Block) {
        if let Some(bits) = self.func.as_bits(value).or(cases.is_empty().then_some(0)) {
            return self.jump(
                cases.iter().find(|case| case.0 == bits).map_or(default, |case| case.1),
                None,
            );
        }
        let edges = cases.iter().map(|case| case.1).chain([default]).map(Edge::from).collect();
        self.terminate(Terminator {
            kind: Exit::Switch(value, cases.iter().map(|case| case.0).collect()),
            edges,
            loc: self.loc,
        });
    }

    /// Sharing one switch keeps the edges few, however many labels and computed `goto`s there are.
    pub fn finish_dispatch(&mut self) {
        let Some(dispatch) = self.dispatch else { return };
        let (target, nowhere) =
            (self.func.add_param(dispatch, self.func.pointer, self.loc), self.func.new_block());
        // A label in an operand that is never evaluated has no block.
        let placed =
            |(address, label): (u64, &&Label)| Some((address, *self.labels.get(&label.id)?));
        let cases: Vec<_> = (1..).zip(self.body.addressed_labels).filter_map(placed).collect();
        self.end_block(Terminator::default(), Some(nowhere));
        self.end_block(Terminator::leave(Exit::Trap, self.loc), Some(dispatch));
        self.branch_by_value(target, &cases, nowhere);
    }
}
