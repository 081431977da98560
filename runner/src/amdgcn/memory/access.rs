//! Running a vector load, store or atomic, one lane at a time.

use super::atomic::Combine;
use super::spaces::{Global, Lds, Scratch, Storage, Use, byte_mask};
use super::{LDS_APERTURE, SCRATCH_APERTURE};
use crate::amdgcn::registers::Span;
use crate::amdgcn::text::Operand;
use crate::amdgcn::wave::{LANES, Noisy, Origin, Wave, lanes_of};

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
    /// Into a whole register, or into the half that starts at this bit.
    Load {
        signed: bool,
        half: Option<u32>,
    },
    /// From this bit of the register.
    Store {
        shift: u32,
    },
    Atomic(Atomic),
}

pub(super) struct Atomic {
    pub combine: Combine,
    pub operand: Span,
    /// Of a compare-and-swap.
    pub expected: Option<Span>,
    /// Empty unless it returns the old contents.
    pub result: Span,
}

/// The memories that one wave can reach.
pub struct Memories<'a> {
    pub global: &'a mut Global,
    pub lds: &'a mut Lds,
    pub scratch: &'a mut Scratch,
    /// Its number in the block.
    pub wave: usize,
    /// Which of them some lane has used.
    pub used_lds: bool,
    pub used_global: bool,
}

/// The lanes of one piece that go to one memory.
struct Transfer<'a> {
    wave: &'a mut Wave,
    lanes: u64,
    addresses: [u64; LANES],
    registers: Span,
}

/// An error comes with the lane that made it.
type LaneResult = Result<(), (usize, String)>;

impl Access {
    /// The registers that it sends to memory.
    pub fn data(&self) -> Option<Span> {
        (!matches!(self.effect, Effect::Load { .. })).then(|| self.pieces[0].registers)
    }

    pub fn has_result(&self) -> bool {
        match self.effect {
            Effect::Load { .. } => true,
            Effect::Store { .. } => false,
            Effect::Atomic(Atomic { result, .. }) => result.count > 0,
        }
    }

    pub fn execute(&self, wave: &mut Wave, memories: &mut Memories) -> Result<(), String> {
        let exec = wave.exec();
        if exec == 0 {
            return Ok(());
        }
        if let Effect::Atomic(Atomic { operand, expected, .. }) = self.effect {
            wave.require_defined(operand, exec, "memory")?;
            wave.require_defined(expected.unwrap_or_default(), exec, "memory")?;
        }
        // A load may overwrite its own address, so all of them are read first.
        let bases = self.bases(wave, exec)?;
        for (space, lanes) in self.routes(&bases, exec).into_iter().filter(|route| route.1 != 0) {
            let wraps = space == Space::Lds || (space, self.space) == (Space::Scratch, Space::Flat);
            let reach = if wraps { u32::MAX.into() } else { u64::MAX };
            memories.used_lds |= space == Space::Lds;
            memories.used_global |= space == Space::Global;
            for &Piece { offset, registers } in &self.pieces {
                let addresses = bases.map(|base| base.wrapping_add_signed(offset) & reach);
                let transfer = &mut Transfer { wave, lanes, addresses, registers };
                let done = match space {
                    Space::Lds => self.run(transfer, &mut memories.lds.view(memories.wave)),
                    Space::Scratch => self.run(transfer, memories.scratch),
                    _ => self.run(transfer, memories.global),
                };
                done.map_err(|(lane, message)| format!("{message}, in lane {lane}"))?;
            }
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

    /// Which lanes go to which memory. Hardware looks at a flat address before adding the offset.
    fn routes(&self, bases: &[u64; LANES], exec: u64) -> [(Space, u64); 3] {
        if self.space != Space::Flat {
            return [exec, 0, 0].map(|lanes| (self.space, lanes));
        }
        let [lds, scratch] = [LDS_APERTURE, SCRATCH_APERTURE].map(|aperture| {
            let inside = lanes_of(exec).filter(|&lane| bases[lane] >> 32 == aperture >> 32);
            inside.fold(0, |mask, lane| mask | 1 << lane)
        });
        [(Space::Lds, lds), (Space::Scratch, scratch), (Space::Global, exec & !lds & !scratch)]
    }

    /// The common sizes are spelled out, so that each gets a loop compiled for it.
    fn run(&self, transfer: &mut Transfer, storage: &mut impl Storage) -> LaneResult {
        match (&self.effect, self.size) {
            (Effect::Load { .. }, 4) => transfer.load(storage, 4, false, None),
            (Effect::Load { .. }, 8) => transfer.load(storage, 8, false, None),
            (Effect::Load { .. }, 16) => transfer.load(storage, 16, false, None),
            (&Effect::Load { signed, half }, size) => transfer.load(storage, size, signed, half),
            (Effect::Store { shift: 0 }, 4) => transfer.store(storage, 4, 0),
            (Effect::Store { shift: 0 }, 8) => transfer.store(storage, 8, 0),
            (Effect::Store { shift: 0 }, 16) => transfer.store(storage, 16, 0),
            (&Effect::Store { shift }, size) => transfer.store(storage, size, shift),
            (Effect::Atomic(atomic), 4) => transfer.update(storage, 4, atomic),
            (Effect::Atomic(atomic), size) => transfer.update(storage, size, atomic),
        }
    }
}

impl Transfer<'_> {
    #[inline(always)]
    fn load<S: Storage>(
        &mut self,
        storage: &mut S,
        size: usize,
        signed: bool,
        half: Option<u32>,
    ) -> LaneResult {
        let (mut words, mut noises) = ([[0; LANES]; 4], Vec::new());
        let (mut previous, mut value) = (None, Noisy::default());
        for lane in lanes_of(self.lanes) {
            let address = self.addresses[lane];
            // Neighbouring lanes often read one address.
            if previous.replace(address) != Some(address) || S::IS_PRIVATE {
                value = storage.load(lane, address, size, Use::Read).map_err(|why| (lane, why))?;
                if signed {
                    let unused = 128 - 8 * size;
                    let extend = |bits: u128| ((bits << unused) as i128 >> unused) as u128;
                    value = Noisy { bits: extend(value.bits), noise: extend(value.noise) };
                }
                if let Some(shift) = half {
                    let place = |bits: u128| (bits & 0xffff) << shift;
                    value = Noisy { bits: place(value.bits), noise: place(value.noise) };
                }
            }
            for (word, lanes) in words[..size.div_ceil(4)].iter_mut().enumerate() {
                lanes[lane] = (value.bits >> (32 * word)) as u32;
            }
            if value.noise != 0 {
                noises.push((lane, value.noise));
            }
        }
        for (word, register) in self.registers.registers().enumerate() {
            let vector = self.wave.vector_mut(register);
            vector.write(self.lanes, &words[word], half.map_or(0, |shift| !(0xffff << shift)));
            for &(lane, noise) in &noises {
                vector.add_noise(lane, (noise >> (32 * word)) as u32);
            }
        }
        if !noises.is_empty() {
            self.wave.blame(self.registers, Origin::Loaded { line: self.wave.line });
        }
        Ok(())
    }

    #[inline(always)]
    fn store<S: Storage>(&mut self, storage: &mut S, size: usize, shift: u32) -> LaneResult {
        let (from, mask) = (Span::new(self.registers.first, size.div_ceil(4)), byte_mask(size));
        for lane in lanes_of(self.lanes) {
            let Noisy { bits, noise } = gather(self.wave, from, lane);
            let value = Noisy { bits: bits >> shift & mask, noise: noise >> shift & mask };
            if value.noise != 0 && !S::IS_PRIVATE {
                let register = from.first + value.noise.trailing_zeros() as usize / 32;
                return Err((lane, self.wave.undefined(register, "memory")));
            }
            storage.store(lane, self.addresses[lane], size, value).map_err(|why| (lane, why))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn update<S: Storage>(&mut self, storage: &mut S, size: usize, atomic: &Atomic) -> LaneResult {
        for lane in lanes_of(self.lanes) {
            self.update_lane(storage, size, atomic, lane).map_err(|why| (lane, why))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn update_lane<S: Storage>(
        &mut self,
        storage: &mut S,
        size: usize,
        atomic: &Atomic,
        lane: usize,
    ) -> Result<(), String> {
        let &Atomic { combine, operand, expected, result } = atomic;
        let (wave, address) = (&mut *self.wave, self.addresses[lane]);
        if S::IS_PRIVATE {
            return Err("an atomic cannot reach scratch".to_owned());
        } else if !address.is_multiple_of(size as u64) {
            return Err(format!("an atomic's address {address:#x} is misaligned"));
        }
        let how = if expected.is_some() { Use::CompareSwap } else { Use::Atomic };
        let old = storage.load(lane, address, size, how)?;
        if old.noise != 0 {
            return Err("an atomic works on LDS that has not been written".to_owned());
        }
        let new =
            combine(old.bits as u64, gather(wave, operand, lane).bits as u64, size as u32 * 8);
        if expected.is_none_or(|expected| gather(wave, expected, lane).bits == old.bits) {
            storage.finish_atomic(address, size, new.into())?;
        }
        for (word, register) in result.registers().enumerate() {
            let bits = (old.bits >> (32 * word)) as u32;
            wave.vector_mut(register).set_lane(lane, Noisy { bits, noise: 0 });
        }
        Ok(())
    }
}

#[inline(always)]
fn gather(wave: &Wave, span: Span, lane: usize) -> Noisy<u128> {
    (0..span.count).rfold(Noisy::default(), |high, word| {
        let Noisy { bits, noise } = wave.vector(span.first + word).lane(lane);
        Noisy {
            bits: high.bits << 32 | u128::from(bits),
            noise: high.noise << 32 | u128::from(noise),
        }
    })
}
