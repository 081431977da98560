//! Running a vector load, store or atomic, one lane at a time.

use super::atomic::Combine;
use super::spaces::{Global, Lds, Scratch, Use, byte_mask};
use super::{LDS_APERTURE, SCRATCH_APERTURE};
use crate::amdgcn::registers::Span;
use crate::amdgcn::text::Operand;
use crate::amdgcn::wave::LANES;
use crate::amdgcn::wave::{Noisy, Origin, Wave, lanes_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Global,
    Lds,
    Scratch,
    /// Each lane's address says which of the others.
    Flat,
}

pub struct Access {
    pub space: Space,
    /// The address is the sum of these two and a piece's offset.
    pub(super) vector_base: Span,
    pub(super) scalar_base: Operand,
    /// In bytes, of each piece.
    pub(super) size: usize,
    pub(super) effect: Effect,
    /// `ds_read2` and `ds_write2` have two.
    pub(super) pieces: Vec<Piece>,
}

pub(super) struct Piece {
    pub offset: i64,
    /// What is loaded or stored. For an atomic, all the registers that it reads as one operand.
    pub registers: Span,
}

pub(super) enum Effect {
    Load {
        signed: bool,
    },
    /// From this bit of the register.
    Store {
        shift: u32,
    },
    Atomic {
        combine: Combine,
        operand: Span,
        expected: Option<Span>,
        result: Span,
    },
}

/// The memories that one wave can reach.
pub struct Memories<'a> {
    pub global: &'a mut Global,
    pub lds: &'a mut Lds,
    pub scratch: &'a mut Scratch,
    /// Its number in the block.
    pub wave: usize,
    pub used_lds: bool,
}

/// Where one lane's access goes.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Place {
    space: Space,
    address: u64,
}

impl Access {
    /// The registers that it sends to memory.
    pub fn data(&self) -> Option<Span> {
        (!matches!(self.effect, Effect::Load { .. })).then(|| self.pieces[0].registers)
    }

    pub fn execute(&self, wave: &mut Wave, memories: &mut Memories) -> Result<(), String> {
        let exec = wave.exec();
        if exec == 0 {
            return Ok(());
        }
        // A load may overwrite its own address, so all of them are read first.
        let bases = self.bases(wave, exec)?;
        for piece in &self.pieces {
            let places = lanes_of(exec).map(|lane| (lane, self.place(bases[lane], piece.offset)));
            let done = match self.effect {
                Effect::Load { signed } => {
                    self.load(wave, memories, piece.registers, signed, places)
                }
                Effect::Store { shift } => {
                    self.store(wave, memories, piece.registers, shift, places)
                }
                Effect::Atomic { .. } => self.update(wave, memories, places),
            };
            done.map_err(|(lane, message)| format!("{message}, in lane {lane}"))?;
        }
        Ok(())
    }

    fn bases(&self, wave: &Wave, exec: u64) -> Result<[u64; LANES], String> {
        wave.require_defined(self.vector_base, exec, "an address")?;
        let mut bases = [self.scalar_base.defined(wave, "an address")?; LANES];
        for (word, register) in self.vector_base.registers().enumerate() {
            for (base, &bits) in bases.iter_mut().zip(&wave.vector(register).bits) {
                *base = base.wrapping_add(u64::from(bits) << (32 * word));
            }
        }
        Ok(bases)
    }

    /// The hardware looks at a flat address before it adds the offset.
    #[inline]
    fn place(&self, base: u64, offset: i64) -> Place {
        let space = match (self.space, base >> 32 << 32) {
            (Space::Flat, LDS_APERTURE) => Space::Lds,
            (Space::Flat, SCRATCH_APERTURE) => Space::Scratch,
            (Space::Flat, _) => Space::Global,
            (space, _) => space,
        };
        let address = base.wrapping_add_signed(offset);
        let wraps = space == Space::Lds || (space == Space::Scratch && self.space == Space::Flat);
        Place { space, address: if wraps { address & u64::from(u32::MAX) } else { address } }
    }

    fn load(
        &self,
        wave: &mut Wave,
        memories: &mut Memories,
        to: Span,
        signed: bool,
        places: impl Iterator<Item = (usize, Place)>,
    ) -> LaneResult {
        let (mut words, mut noises) = ([[0; LANES]; 4], Vec::new());
        let (mut previous, mut value) = (None, Noisy::default());
        for (lane, place) in places {
            // Neighbouring lanes often read one address.
            if previous != Some(place) || place.space == Space::Scratch {
                value = memories.load(lane, place, self.size, Use::Read).map_err(|m| (lane, m))?;
                if signed {
                    let unused = 128 - 8 * self.size;
                    let extend = |bits: u128| ((bits << unused) as i128 >> unused) as u128;
                    value = Noisy { bits: extend(value.bits), noise: extend(value.noise) };
                }
                previous = Some(place);
            }
            for (word, lanes) in words.iter_mut().enumerate() {
                lanes[lane] = (value.bits >> (32 * word)) as u32;
            }
            if value.noise != 0 {
                noises.push((lane, value.noise));
            }
        }
        let exec = wave.exec();
        for (word, register) in to.registers().enumerate() {
            let vector = wave.vector_mut(register);
            vector.write(exec, &words[word], 0);
            noises
                .iter()
                .for_each(|&(lane, noise)| vector.add_noise(lane, (noise >> (32 * word)) as u32));
        }
        if !noises.is_empty() {
            wave.blame(to, Origin::Loaded { line: wave.line });
        }
        Ok(())
    }

    fn store(
        &self,
        wave: &Wave,
        memories: &mut Memories,
        from: Span,
        shift: u32,
        places: impl Iterator<Item = (usize, Place)>,
    ) -> LaneResult {
        let mask = byte_mask(self.size);
        for (lane, place) in places {
            let Noisy { bits, noise } = gather(wave, from, lane);
            let value = Noisy { bits: bits >> shift & mask, noise: noise >> shift & mask };
            if value.noise != 0 && place.space != Space::Scratch {
                let register = from.first + value.noise.trailing_zeros() as usize / 32;
                return Err((lane, wave.undefined(register, "memory")));
            }
            memories.store(lane, place, self.size, value).map_err(|message| (lane, message))?;
        }
        Ok(())
    }

    fn update(
        &self,
        wave: &mut Wave,
        memories: &mut Memories,
        places: impl Iterator<Item = (usize, Place)>,
    ) -> LaneResult {
        for (lane, place) in places {
            self.update_lane(wave, memories, lane, place).map_err(|message| (lane, message))?;
        }
        Ok(())
    }

    fn update_lane(
        &self,
        wave: &mut Wave,
        memories: &mut Memories,
        lane: usize,
        place: Place,
    ) -> Result<(), String> {
        let Effect::Atomic { combine, operand, expected, result } = self.effect else {
            unreachable!("only an atomic updates memory")
        };
        if place.space == Space::Scratch {
            return Err("an atomic cannot reach scratch".to_owned());
        } else if !place.address.is_multiple_of(self.size as u64) {
            return Err(format!("an atomic's address {:#x} is misaligned", place.address));
        }
        let read = |span: Span| {
            wave.require_defined(span, 1 << lane, "memory").map(|()| gather(wave, span, lane).bits)
        };
        let how = if expected.is_some() { Use::CompareSwap } else { Use::Atomic };
        let (operand, expected) = (read(operand)?, expected.map(read).transpose()?);
        let old = memories.load(lane, place, self.size, how)?;
        if old.noise != 0 {
            return Err("an atomic works on LDS that has not been written".to_owned());
        }
        let new = match expected {
            Some(expected) if expected != old.bits => old.bits,
            _ => combine(old.bits as u64, operand as u64, self.size as u32 * 8).into(),
        };
        match place.space {
            Space::Lds => memories.lds.update(place.address, self.size, new),
            _ => memories.global.store(place.address, self.size, new)?,
        }
        for (word, register) in result.registers().enumerate() {
            let bits = (old.bits >> (32 * word)) as u32;
            wave.vector_mut(register).set_lane(lane, Noisy { bits, noise: 0 });
        }
        Ok(())
    }
}

/// An error comes with the lane that made it.
type LaneResult = Result<(), (usize, String)>;

#[inline]
fn gather(wave: &Wave, span: Span, lane: usize) -> Noisy<u128> {
    span.registers().rfold(Noisy::default(), |high, register| {
        let Noisy { bits, noise } = wave.vector(register).lane(lane);
        Noisy {
            bits: high.bits << 32 | u128::from(bits),
            noise: high.noise << 32 | u128::from(noise),
        }
    })
}

impl Memories<'_> {
    #[inline(always)]
    fn load(
        &mut self,
        lane: usize,
        place: Place,
        size: usize,
        how: Use,
    ) -> Result<Noisy<u128>, String> {
        self.used_lds |= place.space == Space::Lds;
        match place.space {
            Space::Lds => self.lds.load(self.wave, place.address, size, how),
            Space::Scratch => self.scratch.load(lane, place.address, size),
            _ => Ok(Noisy { bits: self.global.load(place.address, size)?, noise: 0 }),
        }
    }

    #[inline(always)]
    fn store(
        &mut self,
        lane: usize,
        place: Place,
        size: usize,
        value: Noisy<u128>,
    ) -> Result<(), String> {
        self.used_lds |= place.space == Space::Lds;
        match place.space {
            Space::Lds => self.lds.store(self.wave, place.address, size, value.bits),
            Space::Scratch => self.scratch.store(lane, place.address, size, value),
            _ => self.global.store(place.address, size, value.bits),
        }
    }
}
