//! Reads each of a launch's coordinates once, on entry, so that what is computed from them can be
//! shared and moved out of loops.

use minicc_mid::ir::*;

pub fn run(func: &mut Function) {
    let reads: Vec<_> =
        func.instructions().filter(|&value| matches!(func[value], Inst::Grid { .. })).collect();
    if reads.is_empty() {
        return;
    }
    let mut kept: Vec<Value> = Vec::new();
    for read in reads {
        match kept.iter().find(|&&earlier| func[earlier] == func[read]) {
            Some(&earlier) => func.replace(read, earlier),
            None => kept.push(read),
        }
    }
    func.retain_instructions(|func, value| !matches!(func[value], Inst::Grid { .. }));
    func.blocks[Block::ENTRY].insts.splice(..0, kept);
    func.resolve_aliases();
}
