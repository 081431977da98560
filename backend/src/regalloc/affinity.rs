//! Which registers a value would like, so that copies turn out to be unnecessary.
//!
//! These are only wishes: nothing is wrong if one is not granted.

use super::RegisterFile;
use crate::machine::{COLLECT, MFunction, VReg};
use cranelift_entity::SecondaryMap;
use minicc_mid::analysis::Loops;
use minicc_mid::groups::Groups;
use minicc_mid::table;

/// How many joins to look through for the loop that a value goes round.
const MAX_JOINS: usize = 4;

#[derive(Default)]
pub struct Affinities {
    /// A block parameter and its arguments form a group.
    groups: Groups<VReg>,
    /// For a leader, where a member of its group was last put.
    group_register: SecondaryMap<VReg, Option<u8>>,
    /// The parameter that it is passed to, and where each parameter is on entry to its block.
    receiver: SecondaryMap<VReg, Option<VReg>>,
    entry_register: SecondaryMap<VReg, Option<u8>>,
    /// Where the calling convention first wants it.
    pinned: SecondaryMap<VReg, Option<u8>>,
    /// The wider value that it is collected into, and at which word.
    part_of: SecondaryMap<VReg, Option<(VReg, u8)>>,
}

impl Affinities {
    pub fn new(func: &MFunction, file: &RegisterFile, loops: &Loops) -> Self {
        let mut this = Self { group_register: table(func.classes.len()), ..Self::default() };
        let is_variable = |vreg: &VReg| func.constants[*vreg].is_none();
        // Copies on a rare path cost nothing.
        for (block, data) in func.blocks.iter().filter(|it| !it.1.is_rare) {
            let [edge] = &data.edges[..] else { continue };
            let goes_back = loops.position(edge.to) <= loops.position(block);
            for (arg, &param) in edge.args.iter().zip(&func.blocks[edge.to].params) {
                let is_whole = func.classes[arg.vreg] == arg.class;
                if arg.class.bank != file.bank || !is_whole || !is_variable(&arg.vreg) {
                    continue;
                }
                if goes_back || this.receiver[arg.vreg].is_none() {
                    this.receiver[arg.vreg] = Some(param);
                }
                this.groups.join(arg.vreg, param);
            }
        }
        for inst in func.instructions() {
            let tuple =
                inst.is(&COLLECT).then(|| inst.defs().find_map(|def| file.vreg(def))).flatten();
            let mut word = 0;
            for operand in inst.uses() {
                if let Some(vreg) = file.vreg(operand).filter(is_variable) {
                    if let Some(index) =
                        operand.index.and_then(|index| index.checked_sub(operand.first))
                    {
                        this.pinned[vreg].get_or_insert(index);
                        this.record(vreg, index);
                    }
                    if let Some(tuple) = tuple.filter(|_| func.classes[vreg] == operand.class) {
                        this.part_of[vreg] = Some((tuple, word));
                    }
                }
                word += operand.class.width;
            }
        }
        for inst in func.blocks.values().flat_map(|block| block.insts.iter().rev()) {
            if let Some(kept) = (file.kept_operand)(inst).filter(|it| it.is_last)
                && let Some(kept) = file.vreg(kept).filter(is_variable)
                && let Some(result) = inst.defs().find_map(|def| file.vreg(def))
                && this.receiver[kept].is_none()
            {
                this.receiver[kept] = this.receiver[result];
                this.groups.join(kept, result);
            }
        }
        for inst in func.instructions() {
            let tied = inst.uses().filter(|it| it.is_tied).filter_map(|it| file.vreg(it));
            for (tied, result) in tied.zip(inst.defs().filter_map(|def| file.vreg(def))) {
                this.groups.join(tied, result);
                this.part_of[tied] = this.part_of[result];
            }
        }
        this
    }

    pub fn record(&mut self, vreg: VReg, index: u8) {
        let leader = self.groups.leader(vreg);
        self.group_register[leader] = Some(index);
    }

    pub fn record_entry(&mut self, param: VReg, index: u8) {
        self.entry_register[param] = Some(index);
    }

    /// The register of the parameter that the value is on its way to, if that has one yet.
    pub fn awaiting(&self, vreg: VReg) -> Option<u8> {
        let receivers = std::iter::successors(self.receiver[vreg], |&it| self.receiver[it]);
        receivers.take(MAX_JOINS).find_map(|it| self.entry_register[it])
    }

    /// The better first.
    pub fn wishes(&mut self, vreg: VReg) -> [Option<u8>; 3] {
        let leader = self.groups.leader(vreg);
        [self.pinned[vreg], self.awaiting(vreg), self.group_register[leader]]
    }

    pub fn part_of(&self, vreg: VReg) -> Option<(VReg, u8)> {
        self.part_of[vreg]
    }
}
