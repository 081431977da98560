//! Summing up a launch's results for a person, and comparing them with another run's.

use super::comment::POISON;
use super::{Argument, Direction, Launch};
use minicc_mid::fold;

/// How many of a buffer's first elements its summary shows.
const SHOWN: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tolerance {
    /// The same bits, except that one NaN is as good as another.
    Exact,
    Within {
        absolute: f64,
        relative: f64,
        /// Whether `relative` is of the largest magnitude in the buffer, for sums that cancel.
        of_largest: bool,
        /// The fraction of the elements that may miss.
        outliers: f64,
    },
}

impl Tolerance {
    pub(super) fn parse(words: &[&str]) -> Result<Self, String> {
        let malformed =
            || "a tolerance is 'exact', or 'abs=A rel=R [scale=max] [outliers=F]'".to_owned();
        if words == ["exact"] {
            return Ok(Self::Exact);
        }
        let (mut absolute, mut relative, mut of_largest, mut outliers) = (None, None, false, 0.0);
        for word in words {
            let (name, value) = word.split_once('=').ok_or_else(malformed)?;
            match (name, value.parse::<f64>()) {
                ("abs", Ok(bound)) => absolute = Some(bound),
                ("rel", Ok(bound)) => relative = Some(bound),
                ("outliers", Ok(fraction)) => outliers = fraction,
                ("scale", _) if value == "max" => of_largest = true,
                _ => return Err(malformed()),
            }
        }
        let (absolute, relative) = absolute.zip(relative).ok_or_else(malformed)?;
        Ok(Self::Within { absolute, relative, of_largest, outliers })
    }

    /// Compares the bytes `got` with the buffer `want`.
    pub fn check(self, got: &[u8], want: &Argument) -> Result<(), String> {
        let Argument { name, element, .. } = want;
        if got.len() != want.bytes.len() {
            return Err(format!("{name} has {} bytes, not {}", got.len(), want.bytes.len()));
        }
        let got = Argument { bytes: got.to_vec(), ..want.clone() };
        let is_nan = |bits| element.ty.is_float() && fold::is_nan(element.ty, bits);
        let largest = want.elements().map(|bits| element.value(bits).abs()).fold(0.0, f64::max);
        let is_close = |got: f64, want: f64| match self {
            Self::Exact => false,
            Self::Within { absolute, relative, of_largest, .. } => {
                (got - want).abs()
                    <= absolute + relative * if of_largest { largest } else { want.abs() }
            }
        };
        let misses = |&(_, (got, want)): &(usize, (u64, u64))| {
            got != want
                && !(is_nan(got) && is_nan(want))
                && !is_close(element.value(got), element.value(want))
        };
        let wrong: Vec<_> =
            got.elements().zip(want.elements()).enumerate().filter(misses).collect();
        let length = want.elements().len();
        let allowed = match self {
            Self::Exact => 0,
            Self::Within { outliers, .. } => (outliers * length as f64).ceil() as usize,
        };
        if wrong.len() <= allowed {
            return Ok(());
        }
        let (index, (got, want)) = wrong[0];
        let (got, want) = (element.show(got), element.show(want));
        Err(format!("{name}[{index}] is {got}, not {want}; {} of {length} differ", wrong.len()))
    }
}

impl Launch {
    /// A line for each buffer that the kernel may write.
    pub fn summary(&self) -> String {
        let outputs = self.buffers().filter(|buffer| buffer.direction != Some(Direction::In));
        outputs.map(|buffer| buffer.summary() + "\n").collect()
    }
}

impl Argument {
    fn summary(&self) -> String {
        let (element, length) = (self.element, self.elements().len());
        let mut text = format!("{}: {element}[{length}] =", self.name);
        self.elements().take(SHOWN).for_each(|bits| text.extend([" ", &element.show(bits)]));
        let (numbers, nans): (Vec<u64>, Vec<u64>) =
            self.elements().partition(|&bits| !element.value(bits).is_nan());
        let order = |a: &&u64, b: &&u64| match element.ty.is_int() {
            true => element.integer(**a).cmp(&element.integer(**b)),
            false => element.value(**a).total_cmp(&element.value(**b)),
        };
        if length > SHOWN {
            text += " ...";
            if let Some((&min, &max)) =
                numbers.iter().min_by(order).zip(numbers.iter().max_by(order))
            {
                let sum = match element.ty.is_int() {
                    true => {
                        numbers.iter().map(|&bits| element.integer(bits)).sum::<i128>().to_string()
                    }
                    false => format!(
                        "{:?}",
                        numbers.iter().map(|&bits| element.value(bits)).sum::<f64>()
                    ),
                };
                text +=
                    &format!("; min {}, max {}, sum {sum}", element.show(min), element.show(max));
            }
            if !nans.is_empty() {
                text += &format!("; {} NaN", nans.len());
            }
        }
        // One element in 256 of a byte buffer would look unwritten by chance.
        let poison = u64::from_le_bytes([POISON; 8]) & element.ty.mask();
        let unwritten = self.elements().filter(|&bits| bits == poison).count();
        if self.direction == Some(Direction::Out) && element.bytes() >= 4 && unwritten > 0 {
            text += &format!("; {unwritten} not written");
        }
        text
    }
}
