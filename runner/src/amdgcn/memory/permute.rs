//! The instructions that move values between lanes: two of the LDS that touch no memory, and one of
//! the vector unit.

use crate::amdgcn::alu::Kind;
use crate::amdgcn::registers::{Register, Span};
use crate::amdgcn::text::{Operand, Operands};
use crate::amdgcn::wave::{LANES, Noisy, Wave, lanes_of};

pub struct Permute {
    result: Span,
    data: Span,
    route: Route,
}

enum Route {
    /// `ds_bpermute_b32`: each lane names the one that it reads, times four.
    Addressed { address: Register, offset: u32, lanes: usize },
    /// `ds_swizzle_b32`: within each 32 lanes, the source is `lane & and | or ^ xor`.
    Masked { and: usize, or: usize, xor: usize },
    /// `ds_swizzle_b32`: two bits for each lane of a group of four.
    Quad(usize),
    /// `v_permlanex16_b32`: four bits for each lane of a row of 16 pick one in the other row.
    AcrossRows([Operand; 2]),
}

impl Permute {
    pub fn decode(name: &str, operands: &mut Operands) -> Result<Option<Self>, String> {
        if name == "v_permlanex16_b32" {
            let (result, data) = (operands.vector_result(1)?, operands.vector(&[1])?);
            let choices = [operands.scalar(Kind::Integer32)?, operands.scalar(Kind::Integer32)?];
            return Ok(Some(Self { result, data, route: Route::AcrossRows(choices) }));
        }
        if !matches!(name, "ds_bpermute_b32" | "ds_swizzle_b32") {
            return Ok(None);
        }
        let result = operands.vector_result(1)?;
        let route = if name == "ds_bpermute_b32" {
            let offset = operands.number("offset")?.unwrap_or(0) as u32;
            Route::Addressed {
                address: operands.vector(&[1])?.first,
                offset,
                lanes: operands.chip.lanes,
            }
        } else {
            match operands.number("offset")?.unwrap_or(0) as usize {
                bits @ 0..0x8000 => {
                    Route::Masked { and: bits % 32, or: bits >> 5 & 31, xor: bits >> 10 }
                }
                bits @ 0x8000..0x8100 => Route::Quad(bits),
                _ => return Err("the simulator does not know this kind of swizzle".to_owned()),
            }
        };
        Ok(Some(Self { result, data: operands.vector(&[1])?, route }))
    }

    pub fn uses_lds(&self) -> bool {
        !matches!(self.route, Route::AcrossRows(_))
    }

    /// To the LDS an inactive lane offers zero.
    pub fn execute(&self, wave: &mut Wave) {
        let (exec, data) = (wave.exec(), wave.vector(self.data.first));
        let values: [Noisy<u32>; LANES] =
            std::array::from_fn(|lane| match self.source(wave, lane) {
                Some(source) if exec >> source & 1 == 1 => data.lane(source),
                Some(_) if self.uses_lds() => Noisy::default(),
                _ => Noisy { bits: 0, noise: u32::MAX },
            });
        let noisy = wave.noisy_register(self.data, exec).or(match self.route {
            Route::Addressed { address, .. } => wave.noisy_register(Span::new(address, 1), exec),
            _ => None,
        });
        if let Some(register) = noisy {
            wave.blame(self.result, wave.origin(register));
        }
        let result = wave.vector_mut(self.result.first);
        lanes_of(exec).for_each(|lane| result.set_lane(lane, values[lane]));
    }

    /// `None` if the choice is undefined.
    #[inline]
    fn source(&self, wave: &Wave, lane: usize) -> Option<usize> {
        match self.route {
            Route::Addressed { address, offset, lanes } => {
                let Noisy { bits, noise } = wave.vector(address).lane(lane);
                (noise as u8 == 0).then_some(bits.wrapping_add(offset) as usize / 4 % lanes)
            }
            Route::Masked { and, or, xor } => Some(lane & 32 | (lane & and | or) ^ xor),
            Route::AcrossRows(choices) => {
                let Noisy { bits, noise } = choices[lane / 8 % 2].scalar(wave);
                (noise == 0).then_some((lane & !15) ^ 16 | (bits >> (lane % 8 * 4)) as usize & 15)
            }
            Route::Quad(choices) => Some(lane & !3 | choices >> (lane % 4 * 2) & 3),
        }
    }
}
