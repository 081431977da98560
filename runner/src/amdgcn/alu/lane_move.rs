//! Moves between a scalar register and one lane of a vector register, active or not.

use super::Kind;
use crate::amdgcn::registers::Span;
use crate::amdgcn::text::{Operand, Operands};
use crate::amdgcn::wave::{Noisy, Wave};

pub struct LaneMove {
    to: Span,
    from: Operand,
    /// `None` for the first active lane.
    pub lane: Option<Operand>,
}

impl LaneMove {
    pub fn decode(name: &str, operands: &mut Operands) -> Result<Option<Self>, String> {
        let (to, from) = match name {
            "v_readlane_b32" | "v_readfirstlane_b32" => {
                (operands.scalar_result(1)?, Operand::Registers(operands.vector(&[1])?))
            }
            "v_writelane_b32" => (operands.vector_result(1)?, operands.scalar(Kind::Integer32)?),
            _ => return Ok(None),
        };
        let lane = (name != "v_readfirstlane_b32").then(|| operands.scalar(Kind::Integer32));
        Ok(Some(Self { to, from, lane: lane.transpose()? }))
    }

    pub fn execute(&self, wave: &mut Wave, lanes: usize) -> Result<(), String> {
        let lane = match self.lane {
            Some(lane) => lane.defined(wave, "the choice of a lane")? as usize % lanes,
            None => wave.exec().trailing_zeros() as usize % lanes,
        };
        if let Some(noisy) = self.from.noisy_register(wave, 1 << lane) {
            wave.blame(self.to, wave.origin(noisy));
        }
        match self.from {
            Operand::Registers(from) if from.is_vector() => {
                let Noisy { bits, noise } = wave.vector(from.first).lane(lane);
                wave.set_scalar(self.to, Noisy { bits: bits.into(), noise: noise.into() });
            }
            from => {
                let Noisy { bits, noise } = from.scalar(wave);
                let value = Noisy { bits: bits as u32, noise: noise as u32 };
                wave.vector_mut(self.to.first).set_lane(lane, value);
            }
        }
        Ok(())
    }
}
