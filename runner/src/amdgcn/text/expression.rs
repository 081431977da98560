//! The assembler's integer expressions.

/// Deep enough for any compiler's output, and far from overflowing the host's stack.
pub const MAX_DEPTH: usize = 64;

/// From the loosest to the tightest. Unlike in C, the bitwise ones bind more tightly than `+`.
const PRECEDENCE: [&[&str]; 3] = [&["+", "-"], &["|", "&", "^"], &["*", "/", "%", "<<", ">>"]];

type Lookup<'a> = &'a dyn Fn(&str) -> Result<i64, String>;

pub fn evaluate(text: &str, symbol: Lookup) -> Result<i64, String> {
    let mut parser = Parser { rest: text, symbol, depth: 0 };
    let value = parser.binary(0)?;
    if parser.rest.trim().is_empty() { Ok(value) } else { Err(parser.confused()) }
}

/// The name or number with which `text` starts, and the rest.
pub fn split_name(text: &str) -> Option<(&str, &str)> {
    if let Some(quoted) = text.strip_prefix('"') {
        return quoted.split_once('"');
    }
    let end = text.find(|c: char| !c.is_alphanumeric() && !"_.$".contains(c));
    Some(text.split_at(end.unwrap_or(text.len()))).filter(|(name, _)| !name.is_empty())
}

struct Parser<'a> {
    rest: &'a str,
    symbol: Lookup<'a>,
    depth: usize,
}

impl Parser<'_> {
    fn binary(&mut self, level: usize) -> Result<i64, String> {
        let Some(operators) = PRECEDENCE.get(level) else { return self.nested() };
        let mut left = self.binary(level + 1)?;
        while let Some(&operator) = operators.iter().find(|operator| self.eat(operator)) {
            let right = self.binary(level + 1)?;
            left = match operator {
                "+" => left.wrapping_add(right),
                "-" => left.wrapping_sub(right),
                "|" => left | right,
                "&" => left & right,
                "^" => left ^ right,
                "*" => left.wrapping_mul(right),
                "/" => left.checked_div(right).ok_or("division by zero")?,
                "%" => left.checked_rem(right).ok_or("division by zero")?,
                "<<" => left.wrapping_shl(right as u32),
                _ => (left as u64).wrapping_shr(right as u32) as i64,
            };
        }
        Ok(left)
    }

    fn nested(&mut self) -> Result<i64, String> {
        if self.depth == MAX_DEPTH {
            return Err("an expression is nested too deeply".to_owned());
        }
        self.depth += 1;
        let value = self.unary();
        self.depth -= 1;
        value
    }

    fn unary(&mut self) -> Result<i64, String> {
        if self.eat("-") {
            return Ok(self.nested()?.wrapping_neg());
        } else if self.eat("~") {
            return Ok(!self.nested()?);
        } else if self.eat("(") {
            return call("", &self.arguments()?);
        }
        let (name, rest) = split_name(self.rest).ok_or_else(|| self.confused())?;
        self.rest = rest;
        if name.starts_with(|c: char| c.is_ascii_digit()) {
            let (digits, radix) = name.strip_prefix("0x").map_or((name, 10), |hex| (hex, 16));
            let number = u64::from_str_radix(digits, radix);
            number.map(|n| n as i64).map_err(|_| format!("'{name}' is not an integer"))
        } else if self.eat("(") {
            call(name, &self.arguments()?)
        } else {
            (self.symbol)(name)
        }
    }

    fn arguments(&mut self) -> Result<Vec<i64>, String> {
        let mut values = vec![self.binary(0)?];
        while self.eat(",") {
            values.push(self.binary(0)?);
        }
        if self.eat(")") { Ok(values) } else { Err(self.confused()) }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn confused(&self) -> String {
        format!("cannot read the expression at '{}'", self.rest)
    }
}

/// The functions with which LLVM adds up the resources of a kernel and of what it calls.
fn call(function: &str, arguments: &[i64]) -> Result<i64, String> {
    let align = |value: i64, to: i64| value.wrapping_add(to - 1) / to * to;
    Ok(match (function, arguments) {
        ("", &[parenthesized]) => parenthesized,
        ("max", _) => arguments.iter().fold(i64::MIN, |a, &b| a.max(b)),
        ("or", _) => arguments.iter().fold(0, |a, b| a | b),
        ("alignto", &[value, to]) if to > 0 => align(value, to),
        ("totalnumvgprs", &[0, vgprs]) => vgprs,
        ("totalnumvgprs", &[agprs, vgprs]) => align(vgprs, 4).wrapping_add(agprs),
        // A descriptor adds this and takes it away again.
        ("extrasgprs", [_, _, _]) => 6,
        _ => return Err(format!("the simulator does not know the function '{function}'")),
    })
}
