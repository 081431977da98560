//! Random programs on a tiny register file, judged by the checker.

use super::*;
use crate::machine::*;
use minicc_mid::analysis::Dominators;
use minicc_mid::ir::{Block, Function, Loc, Signature, Symbol, Type};
use minicc_mid::samples::Samples;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

static COMPUTE: Opcode = Opcode { name: "COMPUTE", traits: 0 };
static CALL: Opcode = Opcode { name: "CALL", traits: CALLS };

const WORD: Class = Class::word(Bank::Scalar);
const PAIR: Class = Class { bank: Bank::Scalar, width: 2 };

fn file(registers: u8) -> RegisterFile {
    RegisterFile {
        short: (0..2).collect(),
        kept_operand: |inst| inst.uses().next(),
        bank: Bank::Scalar,
        allocatable: (0..registers).into(),
        call_clobbers: (0..3).into(),
        scratch: 20,
    }
}

struct Generator {
    func: MFunction,
    random: Samples,
    /// The values that dominate the current point.
    values: Vec<Part>,
}

impl Generator {
    /// Any graph at all, with each edge of a branch split.
    fn program(seed: u64) -> MFunction {
        let shape = Function::new(Symbol::from_u32(0), Signature::default(), Type::I32, Loc(0));
        let mut this = Self {
            func: MFunction::shaped_like(&shape, Loc(0)),
            random: Samples::new(seed),
            values: Vec::new(),
        };
        let joins: Vec<_> = (0..1 + this.random.below(6))
            .map(|_| this.func.blocks.push(MBlock::default()))
            .collect();
        for &block in &joins {
            this.func.blocks[block].params =
                (0..this.random.below(7)).map(|_| this.fresh().vreg).collect();
        }
        for block in this.func.blocks.keys() {
            for _ in 0..1 + this.random.below(2) {
                let edges = [joins[this.random.below(joins.len() as u64) as usize].into()]
                    .into_iter()
                    .collect();
                let between = this.func.blocks.push(MBlock { edges, ..MBlock::default() });
                this.func.blocks[block].edges.push(between.into());
            }
        }
        let dominators = Dominators::new(&this.func.clear_unreachable_blocks());
        let mut at_end = cranelift_entity::SecondaryMap::<Block, Vec<Part>>::new();
        for &block in dominators.preorder() {
            this.values =
                dominators.parent(block).map_or(Vec::new(), |parent| at_end[parent].clone());
            this.fill(block);
            at_end[block] = this.values.clone();
        }
        this.func
    }

    fn fresh(&mut self) -> Part {
        self.func.new_vreg(if self.random.below(4) == 0 { PAIR } else { WORD })
    }

    fn word(&mut self) -> Part {
        if self.values.is_empty() || self.random.below(8) == 0 {
            let constant = self.func.new_vreg(WORD);
            self.func.constants[constant.vreg] =
                Some(Box::new(MInst::new(&COMPUTE, [constant.write()], Loc(0))));
            return constant;
        }
        let value = self.values[self.random.below(self.values.len() as u64) as usize];
        value.word(self.random.below(value.class.width.into()) as u8)
    }

    fn collect(&mut self, insts: &mut Vec<MInst>) -> Part {
        let pair = self.func.new_vreg(PAIR);
        insts.push(MInst::new(
            &COLLECT,
            [pair.write(), self.word().read(), self.word().read()],
            Loc(0),
        ));
        self.values.push(pair);
        pair
    }

    fn fill(&mut self, block: Block) {
        self.values
            .extend(self.func.blocks[block].params.iter().map(|&param| self.func.whole(param)));
        let mut insts = Vec::new();
        for _ in 0..self.random.below(8) {
            let result = self.fresh();
            let inst = match self.random.below(6) {
                0 => MInst::new(
                    &CALL,
                    [
                        result.write().pinned(0),
                        self.word().read().pinned(1),
                        self.word().read().pinned(0),
                    ],
                    Loc(0),
                ),
                1 => {
                    MInst::new(&COMPUTE, [result.write(), self.collect(&mut insts).read()], Loc(0))
                }
                _ => MInst::new(
                    &COMPUTE,
                    [result.write(), self.word().read(), self.word().read()],
                    Loc(0),
                ),
            };
            insts.push(inst);
            self.values.push(result);
        }
        if let [edge] = &self.func.blocks[block].edges[..] {
            let params = self.func.blocks[edge.to].params.clone();
            let args = params.iter().map(|&it| {
                if self.func.classes[it] == PAIR { self.collect(&mut insts) } else { self.word() }
            });
            self.func.blocks[block].edges[0].args = args.collect::<Vec<_>>();
        }
        self.func.blocks[block].insts = insts;
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_operand_holds_its_value(seed: u64, registers in 4..12u8) {
        prop_assert_eq!(allocate(&mut Generator::program(seed), &file(registers), true), Ok(()));
    }
}

#[test]
fn the_checker_misses_no_kind_of_copy() {
    for opcode in [&MOVE, &SPILL, &RELOAD] {
        let mut func = Generator::program(3);
        allocate(&mut func, &file(4), true).unwrap();
        func.blocks.values_mut().for_each(|block| block.insts.retain(|inst| !inst.is(opcode)));
        assert!(
            checker::check(&func, &file(4)).is_err(),
            "nothing is wrong without {}",
            opcode.name
        );
    }
}
