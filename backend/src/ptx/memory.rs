//! Writes loads, stores and atomics.
//!
//! An access must be aligned to its size. One that is not known to be tests its address, and if that
//! fails goes in smaller pieces.

use super::function::{Operand, Writer, bits_type, put};
use crate::gpu::accesses::{Place, WIDEST, alignment_from_root};
use minicc_mid::ir::*;
use rustc_hash::FxHashMap;
use std::fmt::{Display, from_fn};

/// A register or a variable's name, and an offset from it.
struct Address {
    base: String,
    offset: i64,
}

impl Address {
    fn plus(&self, more: u32) -> impl Display {
        from_fn(move |f| match self.offset + i64::from(more) {
            0 => write!(f, "[{}]", self.base),
            offset => write!(f, "[{}+{offset}]", self.base),
        })
    }
}

fn space_name(space: Space) -> &'static str {
    match space {
        Space::Any => "",
        Space::Global | Space::Constant => ".global",
        Space::Shared => ".shared",
        Space::Private => ".local",
    }
}

fn list(operands: &[Operand]) -> String {
    match operands {
        [only] => only.to_string(),
        _ => format!(
            "{{{}}}",
            operands.iter().map(Operand::to_string).collect::<Vec<_>>().join(", ")
        ),
    }
}

impl Writer<'_> {
    /// Finds the pairs of 8-byte accesses that one instruction does. That stands for the first of
    /// two loads, or the second of two stores; the other has nothing left to do.
    pub fn fused_accesses(&self, insts: &[Value]) -> FxHashMap<Value, Option<[Value; 2]>> {
        let func = self.func;
        let (mut fused, mut previous) = (FxHashMap::default(), None);
        for &value in insts.iter().filter(|&&value| func.as_pure(value).is_none()) {
            let next = Place::of(func, value).filter(|place| place.bytes == 8);
            previous = match previous.zip(next) {
                Some(((first, place), next)) if self.is_one_access(first, place, next) => {
                    let [there, gone] = if next.writes { [value, first] } else { [first, value] };
                    fused.extend([(there, Some([first, value])), (gone, None)]);
                    None
                }
                _ => next.map(|place| (value, place)),
            };
        }
        fused
    }

    fn is_one_access(&self, first: Value, place: Place, next: Place) -> bool {
        let may_be_aligned = || {
            matches!(place.access.space, Space::Global | Space::Constant)
                && alignment_from_root(self.func, self.func[first].operands()[0]).bytes()
                    == WIDEST.into()
        };
        place.is_continued_by(next)
            && (place.access.align.bytes() >= WIDEST.into() || may_be_aligned())
    }

    fn address(&mut self, space: Space, address: Value) -> Address {
        let split = Some(self.func.base_and_offset(address));
        let (base, offset) =
            split.filter(|it| it.1.unsigned_abs() < 1 << 30).unwrap_or((address, 0));
        if self.func.ty(address) == Type::I64 {
            return Address { base: self.register(base).to_string(), offset };
        }
        let (start, index) =
            self.func.as_op(base, Op::PtrAdd).map_or((base, None), |args| (args[0], Some(args[1])));
        let variable = self.func.as_op(start, Op::Trunc).and_then(|args| self.variable(args[0]));
        let base = if let Some((_, name)) = variable {
            let start = self.temporary(Type::I32);
            put!(self, "mov.u32 {start}, {name}");
            let index = index.map(|index| self.source(index));
            index.map_or(start, |index| self.compute(Type::I32, "add.s32", &[start, index]))
        } else {
            // The IR has the low half of a generic address, and the instruction counts from the
            // start of its memory's window.
            let zero = self.compute(Type::I64, "mov.b64", &[Operand::Bits(Type::I64, 0)]);
            let window =
                self.compute(Type::I64, format_args!("cvta{}.u64", space_name(space)), &[zero]);
            let sources = [self.source(base), self.compute(Type::I32, "cvt.u32.u64", &[window])];
            self.compute(Type::I32, "sub.s32", &sources)
        };
        Address { base: base.to_string(), offset }
    }

    /// Writes one load or store, or two that are side by side.
    pub fn access(&mut self, parts: &[Value]) {
        let func = self.func;
        let (access, address, is_store) = match func[parts[0]] {
            Inst::Store { access, args } => (access, args[0], true),
            Inst::Load { access, address } => (access, address, false),
            _ => unreachable!("only loads and stores come here"),
        };
        let data = |writer: &mut Self, part: Value| match func[part] {
            Inst::Store { args, .. } => writer.register(args[1]),
            _ => writer.result(part),
        };
        let data: Vec<_> = parts.iter().map(|&part| data(self, part)).collect();
        let ty = func.ty(if is_store { func[parts[0]].operands()[1] } else { parts[0] });
        let bytes = ty.bytes() * parts.len() as u32;
        let is_aligned = access.align.bytes() >= bytes.into();
        let vector = if parts.len() == 2 { ".v2" } else { "" };
        let (opcode, address) =
            match self.argument_field(address).filter(|_| is_aligned && !is_store) {
                Some((base, offset)) => ("ld.param".to_owned(), Address { base, offset }),
                None => (opcode(access, is_store), self.address(access.space, address)),
            };
        let whole = format!("{opcode}{vector}.b{}", ty.bits());
        let whole = match is_store {
            true => format!("{whole} {}, {}", address.plus(0), list(&data)),
            false => format!("{whole} {}, {}", list(&data), address.plus(0)),
        };
        if is_aligned {
            return put!(self, "{whole}");
        }
        let number = self.new_number();
        self.branch_if_misaligned(access.space, &address, bytes, number);
        put!(self, "{whole}");
        self.code += &format!("$done{number}:\n");

        let usual = std::mem::replace(&mut self.code, format!("$apart{number}:\n"));
        for (&data, start) in data.iter().zip([0, 8]) {
            let pieces = Pieces {
                opcode: &opcode,
                address: &address,
                start,
                size: access.align.bytes().min(4) as u32,
            };
            if is_store { pieces.store(self, data, ty) } else { pieces.load(self, data, ty) }
        }
        put!(self, "bra $done{number}");
        self.rare_code += &std::mem::replace(&mut self.code, usual);
    }

    fn branch_if_misaligned(&mut self, space: Space, address: &Address, bytes: u32, number: usize) {
        let (low, is_off) = (self.temporary(Type::I32), self.temporary(Type::I1));
        let narrowing =
            if space.address_type(Type::I64) == Type::I64 { "cvt.u32.u64" } else { "mov.b32" };
        put!(self, "{narrowing} {low}, {}", address.base);
        put!(self, "and.b32 {low}, {low}, {}", bytes - 1);
        put!(self, "setp.ne.s32 {is_off}, {low}, {}", (-address.offset).rem_euclid(bytes.into()));
        put!(self, "@{is_off} bra $apart{number}");
    }

    /// With no `op`, a compare-and-swap.
    pub fn atomic(
        &mut self,
        value: Value,
        op: Option<AtomicOp>,
        access: Access,
        args: &[Value],
    ) -> Result<(), Error> {
        let ty = self.func.ty(value);
        if ty.bytes() < 4 || access.space == Space::Private {
            return self
                .unsupported("an atomic operation on a local variable, or on fewer than 4 bytes,");
        }
        let operation = match op {
            Some(AtomicOp::Add) if ty.is_float() => "add.f",
            Some(AtomicOp::Add) => "add.u",
            Some(AtomicOp::And) => "and.b",
            Some(AtomicOp::Or) => "or.b",
            Some(AtomicOp::Xor) => "xor.b",
            Some(AtomicOp::Exchange) => "exch.b",
            None => "cas.b",
        };
        let data: Vec<_> = args[1..].iter().map(|&arg| self.register(arg)).collect();
        let address = self.address(access.space, args[0]);
        let opcode = format!("{}.{operation}{}", space_name(access.space), ty.bits());
        if self.wanted.contains(value) || matches!(op, None | Some(AtomicOp::Exchange)) {
            self.emit(format_args!("atom{opcode} {},", self.result(value)), address.plus(0), &data);
        } else {
            self.emit(format_args!("red{opcode}"), address.plus(0), &data);
        }
        Ok(())
    }
}

fn opcode(Access { space, volatile, .. }: Access, is_store: bool) -> String {
    let volatile = if volatile && space != Space::Private { ".volatile" } else { "" };
    // What nothing writes may go through the cache that is not kept coherent.
    let cache =
        if space == Space::Constant && !is_store && volatile.is_empty() { ".nc" } else { "" };
    format!("{}{volatile}{}{cache}", if is_store { "st" } else { "ld" }, space_name(space))
}

/// The way for a misaligned value: `size` bytes at a time, from `start` bytes past the address.
struct Pieces<'a> {
    opcode: &'a str,
    address: &'a Address,
    start: u32,
    size: u32,
}

impl Pieces<'_> {
    fn load(&self, writer: &mut Writer, result: Operand, ty: Type) {
        let Self { opcode, address, start, size } = *self;
        let [whole, piece] = [(); 2].map(|()| writer.temporary(Type::I64));
        put!(writer, "mov.b64 {whole}, 0");
        for at in (0..ty.bytes()).step_by(size as usize) {
            put!(writer, "{opcode}.u{} {piece}, {}", 8 * size, address.plus(start + at));
            put!(writer, "shl.b64 {piece}, {piece}, {}", 8 * at);
            put!(writer, "or.b64 {whole}, {whole}, {piece}");
        }
        put!(writer, "cvt.u{}.u64 {result}, {whole}", &bits_type(ty)[1..]);
    }

    fn store(&self, writer: &mut Writer, data: Operand, ty: Type) {
        let Self { opcode, address, start, size } = *self;
        let rest =
            writer.compute(Type::I64, format_args!("cvt.u64.u{}", &bits_type(ty)[1..]), &[data]);
        for at in (0..ty.bytes()).step_by(size as usize) {
            put!(writer, "{opcode}.u{} {}, {rest}", 8 * size, address.plus(start + at));
            put!(writer, "shr.u64 {rest}, {rest}, {}", 8 * size);
        }
    }
}
