//! Puts each addition of a constant where an access can do it, or where it needs no other register.

use cranelift_entity::SecondaryMap;
use minicc_mid::ir::*;
use smallvec::SmallVec;

/// Moves a pointer's increment up to its loop's header, if all its accesses are there. One of those
/// can then do it.
pub fn advance_increments(func: &mut Function, uses: &SecondaryMap<Value, u32>) {
    let mut headers: SecondaryMap<Value, Option<Block>> = SecondaryMap::new();
    for (block, data) in func.blocks.iter().skip(1).filter(|it| !it.1.params.is_empty()) {
        let mut accesses: SmallVec<[Value; 8]> = SmallVec::new();
        for &value in &data.insts {
            if let Inst::Load { address, .. } | Inst::Store { args: [address, _], .. } = func[value]
                && let base = func.base_and_offset(address).0
                && (base == address || uses[address] == 1)
                && accesses.len() < accesses.inline_size()
            {
                accesses.push(base);
            }
        }
        for &param in &data.params {
            let count = accesses.iter().filter(|&&base| base == param).count() as u32;
            if count > 0 && uses[param] == count + 1 {
                headers[param] = Some(block);
            }
        }
    }
    for block in func.blocks.keys().filter(|_| !headers.is_empty()) {
        for value in func.take_instructions(block) {
            let home = headers[func.base_and_offset(value).0].unwrap_or(block);
            func.blocks[home].insts.push(value);
        }
    }
}

/// `(array + i) + 8` becomes `(array + 8) + i`, whose first part is a constant.
pub fn offset_symbols(func: &mut Function, block: Block, uses: &SecondaryMap<Value, u32>) {
    for index in 0..func.blocks[block].insts.len() {
        let value = func.blocks[block].insts[index];
        if let Some([inner, offset, _]) = func.as_op(value, Op::PtrAdd)
            && let Some([symbol, variable, _]) = func.as_op(inner, Op::PtrAdd)
            && uses[inner] == 1
            && func[symbol].is_constant()
            && func.as_bits(offset).is_some()
        {
            func[inner].operands_mut()[1] = offset;
            func[value].operands_mut()[1] = variable;
        }
    }
}

/// An access to `p + 4` gets a sum of its own if that is `p`'s next value too, which can then wait.
pub fn own_addresses(func: &mut Function, block: Block, uses: &SecondaryMap<Value, u32>) {
    for value in func.take_instructions(block) {
        if let Inst::Load { address, .. } | Inst::Store { args: [address, _], .. } = func[value]
            && let (base, -255..=-1 | 1..=255) = func.base_and_offset(address)
            && uses[address] > 1
            && func.blocks[block].params.contains(&base)
            && func.blocks[block]
                .terminator
                .edges
                .iter()
                .any(|edge| edge.to == block && edge.args.contains(&address))
        {
            func[value].operands_mut()[0] =
                func.append(block, func[address].clone(), func.pointer, func.loc(address));
        }
        func.blocks[block].insts.push(value);
    }
}

/// Likewise where `p + 4` was made in an earlier block, and this one still needs `p`.
pub fn own_increments(func: &mut Function, block: Block) {
    /// A block's instructions are searched for each argument, so both must be few.
    const MAX_SEARCHED: usize = 32;
    let BlockData { insts, terminator, .. } = &func.blocks[block];
    if insts.len() > MAX_SEARCHED || terminator.edges.len() > 2 {
        return;
    }
    let mut stale: SmallVec<[_; 2]> = SmallVec::new();
    for (index, edge) in terminator.edges.iter().enumerate() {
        for (at, (&next, &param)) in
            edge.args.iter().zip(&func.blocks[edge.to].params).enumerate().take(MAX_SEARCHED)
        {
            let uses =
                |wanted: Value| insts.iter().any(|&it| func[it].operands().contains(&wanted));
            let is_tested =
                || terminator.kind.operand().is_some_and(|it| func[it].operands().contains(&next));
            if next != param
                && func.base_and_offset(next).0 == param
                && !insts.contains(&next)
                && uses(param)
                && !is_tested()
            {
                stale.push((index, at, next));
            }
        }
    }
    for (index, at, next) in stale {
        func.blocks[block].terminator.edges[index].args[at] =
            func.append(block, func[next].clone(), func.pointer, func.loc(next));
    }
}

/// Moves `i + 1` down to its first use, so that `i` is dead by then and the two can share a register.
pub fn delay_increments(func: &mut Function, block: Block, uses: &SecondaryMap<Value, u32>) {
    /// More waiting at once would keep too many old values alive.
    const MAX_WAITING: usize = 6;
    let mut waiting: Vec<Value> = Vec::new();
    // What the branch tests goes last, where it can set the flags.
    let mut test = None;
    for value in func.take_instructions(block) {
        let inst = &func[value];
        let is_increment = matches!(*inst, Inst::Pure { op: Op::IAdd | Op::PtrAdd, args: [old, step, _], .. }
            if func[old] == Inst::Param && func.as_bits(step).is_some());
        if func.blocks[block].terminator.kind == Exit::Branch(value)
            && uses[value] <= 1
            && func.as_pure(value).is_some()
        {
            test = Some(value);
            continue;
        }
        // What it was part of may be dead, and still be there.
        let tested = test.take_if(|it| inst.operands().contains(it));
        let is_operand = |it: &mut Value| inst.operands().contains(it) || tested.is_some();
        let needed: Vec<_> = waiting.extract_if(.., is_operand).chain(tested).collect();
        func.blocks[block].insts.extend(needed);
        if is_increment && waiting.len() < MAX_WAITING {
            waiting.push(value)
        } else {
            func.blocks[block].insts.push(value)
        }
    }
    waiting.sort_by_key(|it| test.is_some_and(|test| func[test].operands().contains(it)));
    func.blocks[block].insts.extend(waiting.into_iter().chain(test));
}
