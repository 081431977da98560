//! A launch's integer variables, and the rules that fill its buffers with repeatable data.

use super::Element;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Variables<'a>(FxHashMap<&'a str, i128>);

impl<'a> Variables<'a> {
    pub fn define(&mut self, name: &'a str, expression: &str) -> Result<(), String> {
        self.0.insert(name, self.evaluate(expression)?);
        Ok(())
    }

    /// A sum of products of integers and variables.
    pub fn evaluate(&self, expression: &str) -> Result<i128, String> {
        let factor = |text: &str| {
            let value = text.parse().ok().or_else(|| self.0.get(text).copied());
            value.ok_or_else(|| {
                format!("'{text}' is neither an integer nor a variable of the launch")
            })
        };
        let mut sum = 0i128;
        for term in expression.split('+') {
            let product = term.split('*').try_fold(1i128, |product, text| {
                factor(text).map(|value| product.saturating_mul(value))
            });
            sum = sum.saturating_add(product?);
        }
        match sum.unsigned_abs() <= u64::MAX.into() {
            true => Ok(sum),
            false => Err(format!("'{expression}' does not fit in 64 bits")),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Fill {
    Zero,
    Uniform(f64, f64),
    Range(i128, i128),
    Steps(i128),
}

impl Fill {
    pub const FORMS: &str = "zero, uniform(LO,HI), range(LO,HI), steps(SIZE) or FILE.npy";

    pub fn parse(text: &str, variables: &Variables) -> Result<Self, String> {
        let real = |text: &str| text.parse().map_err(|_| format!("'{text}' is not a number"));
        let words: Vec<_> = text.strip_suffix(')').unwrap_or(text).split(['(', ',']).collect();
        let fill = match words[..] {
            ["zero"] => Fill::Zero,
            ["uniform", low, high] => Fill::Uniform(real(low)?, real(high)?),
            ["range", low, high] => {
                Fill::Range(variables.evaluate(low)?, variables.evaluate(high)?)
            }
            ["steps", size] => Fill::Steps(variables.evaluate(size)?),
            _ => return Err(format!("'{text}' is not a fill: {}", Self::FORMS)),
        };
        match fill {
            Fill::Range(low, high) if low >= high => Err(format!("'{text}' is empty")),
            Fill::Steps(..=0) => Err(format!("'{text}' needs a positive size")),
            _ => Ok(fill),
        }
    }

    /// The contents of argument number `argument`.
    pub fn bytes(self, argument: usize, element: Element, length: usize) -> Vec<u8> {
        let bits = (0..length as u64).map(|index| {
            let random = draw(argument as u64, index);
            match self {
                Fill::Zero => 0,
                Fill::Uniform(low, high) => {
                    element.round(low + (high - low) * (f64::from(random) / 4_294_967_296.0))
                }
                Fill::Range(low, high) => element.convert(low + i128::from(random) % (high - low)),
                Fill::Steps(size) => {
                    element.convert(i128::from(index) * size + i128::from(random) % size)
                }
            }
        });
        bits.flat_map(|bits| bits.to_le_bytes().into_iter().take(element.bytes())).collect()
    }
}

/// SplitMix64's output function, so that any tool can compute any element.
fn draw(argument: u64, index: u64) -> u32 {
    let z = (((argument + 1) << 32) + index).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((z ^ z >> 31) >> 32) as u32
}
