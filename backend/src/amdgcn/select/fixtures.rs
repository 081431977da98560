//! Values that a function sets up once, when it starts: the launch's coordinates, the lane's number
//! and the addresses of symbols. Selection asks for them as it goes, and only those are computed.

use super::super::inputs::{
    HIDDEN_BLOCK_DIM, HIDDEN_GRID_DIM, HIDDEN_PRINTF_BUFFER, Inputs, KernelArguments,
};
use super::super::opcodes::*;
use super::super::{SGPR, SGPR_PAIR, VGPR};
use super::Gpu;
use super::arguments::Fields;
use crate::machine::*;
use minicc_mid::ir::*;

pub const RETURN_ADDRESS: u8 = 30;

const MAX_KEPT_ADDRESSES: usize = 4;

/// A value that is set up once, when the function starts. Each depends only on those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fixture {
    /// The three axes of `threadIdx`, ten bits each.
    ThreadIds,
    BlockId(u8),
    ReturnAddress,
    /// The address of a kernel's arguments, and of the hidden ones.
    Arguments,
    HiddenArguments,
    ThreadId(u8),
    BlockDim(u8),
    GridDim(u8),
    PrintfBuffer(u8),
    LaneNumber,
    /// Four times that, as `ds_bpermute` counts lanes.
    LaneAddress,
    Address(Symbol),
}

/// Those that have been asked for.
#[derive(Default)]
pub struct Launch(pub std::collections::BTreeMap<Fixture, Part>);

impl Fixture {
    pub fn class(self) -> Class {
        match self {
            Fixture::ThreadIds
            | Fixture::ThreadId(_)
            | Fixture::LaneNumber
            | Fixture::LaneAddress => VGPR,
            Fixture::ReturnAddress
            | Fixture::Arguments
            | Fixture::HiddenArguments
            | Fixture::Address(_) => SGPR_PAIR,
            _ => SGPR,
        }
    }

    /// Where it is on entry, unless it has to be computed. A kernel says where its block ids start.
    pub fn register(self, block_ids: Option<u8>) -> Option<u8> {
        match (self, block_ids) {
            (Fixture::ThreadIds | Fixture::Arguments, Some(_)) => Some(0),
            (Fixture::BlockId(axis), _) => Some(block_ids.unwrap_or(12) + axis),
            (Fixture::ThreadIds, None) => Some(31),
            (Fixture::HiddenArguments, None) => Some(8),
            (Fixture::ReturnAddress, None) => Some(RETURN_ADDRESS),
            _ => None,
        }
    }
}

impl Gpu<'_> {
    pub fn fixture(&mut self, fixture: Fixture) -> Part {
        *self.launch.0.entry(fixture).or_insert_with(|| self.out.machine.new_vreg(fixture.class()))
    }

    pub fn coordinate(&mut self, query: GridQuery, axis: u8) -> Part {
        self.fixture(match query {
            GridQuery::ThreadIdx => Fixture::ThreadId(axis),
            GridQuery::BlockIdx => Fixture::BlockId(axis),
            GridQuery::BlockDim => Fixture::BlockDim(axis),
            GridQuery::GridDim => Fixture::GridDim(axis),
            GridQuery::PrintfBuffer => Fixture::PrintfBuffer(axis),
        })
    }

    pub fn lane_number(&mut self) -> Part {
        self.fixture(Fixture::LaneNumber)
    }

    pub fn lane_address(&mut self) -> Part {
        self.lane_number();
        self.fixture(Fixture::LaneAddress)
    }

    /// A kernel computes the first few once. In a device function that may be for nothing.
    pub fn symbol_address(&mut self, symbol: Symbol) -> Part {
        let kept = self.launch.0.keys().filter(|it| matches!(it, Fixture::Address(_))).count();
        let has_room = self.func.kernel.is_some() && kept < MAX_KEPT_ADDRESSES;
        if has_room || self.launch.0.contains_key(&Fixture::Address(symbol)) {
            return self.fixture(Fixture::Address(symbol));
        }
        self.out.compute(SGPR_PAIR, &SYMBOL_ADDRESS, [Operand::Symbol(symbol, 0)])
    }

    pub fn compute_fixture(
        &mut self,
        fixture: Fixture,
        result: Part,
        arguments: &KernelArguments,
        fields: &mut Fields,
    ) {
        let hidden = if self.func.kernel.is_some() { arguments.hidden_start() } else { 0 };
        let mut field = |start: u32, index: u8, bytes: u32| {
            self.field(fields, result, hidden + start + bytes * u32::from(index), bytes)
        };
        match fixture {
            Fixture::GridDim(axis) => field(HIDDEN_GRID_DIM, axis, 4),
            Fixture::PrintfBuffer(half) => field(HIDDEN_PRINTF_BUFFER, half, 4),
            Fixture::BlockDim(axis) => field(HIDDEN_BLOCK_DIM, axis, 2),
            Fixture::HiddenArguments => {
                let base = self.fixture(Fixture::Arguments);
                self.offset_address(result, base, hidden);
            }
            Fixture::Address(symbol) => {
                self.out.emit(&SYMBOL_ADDRESS, [result.write(), Operand::Symbol(symbol, 0)])
            }
            Fixture::LaneAddress => {
                let lane = self.lane_number();
                self.binary(result, Op::Shl, [lane.into(), 2.into()]);
            }
            Fixture::ThreadId(axis) => {
                let ids = self.fixture(Fixture::ThreadIds);
                if self.func.kernel.is_some() && Inputs::of(self.func).thread_axes == 1 {
                    return self.collect_into(result, &[ids]);
                }
                if axis == 0 {
                    return self.binary(result, Op::And, [ids.into(), 0x3ff.into()]);
                }
                self.alu(
                    &V_BFE_U32,
                    result,
                    &[ids.into(), (10 * u32::from(axis)).into(), 10.into()],
                );
            }
            _ if self.chip.lanes == 32 => {
                self.alu(&V_MBCNT_LO_U32_B32, result, &[u32::MAX.into(), 0.into()])
            }
            _ => {
                let below_32 = self.vector_op(&V_MBCNT_LO_U32_B32, &[u32::MAX.into(), 0.into()]);
                self.alu(&V_MBCNT_HI_U32_B32, result, &[u32::MAX.into(), below_32]);
            }
        }
    }
}
