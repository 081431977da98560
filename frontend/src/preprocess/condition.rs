//! Evaluates the expression of an `#if` (C17 6.10.1), by precedence climbing on 64-bit integers.

use super::Preprocessor;
use super::directive::Line;
use crate::ast::{BinaryOp, LogicalOp};
use crate::literal::{self, Number};
use crate::options::Standard;
use crate::token::{Kind, Token};
use minicc_mid::fold;
use minicc_mid::ir::{Loc, Type};

const MAX_DEPTH: u32 = 4096;

#[derive(Clone, Copy)]
struct Integer {
    bits: u64,
    is_unsigned: bool,
}

impl From<bool> for Integer {
    fn from(truth: bool) -> Self {
        Self { bits: truth.into(), is_unsigned: false }
    }
}

type Evaluated = Result<Integer, (Loc, String)>;

struct Evaluator<'p, 'a> {
    preprocessor: &'p mut Preprocessor<'a>,
    next: Token<'a>,
    depth: u32,
}

impl<'a> Preprocessor<'a> {
    pub(super) fn evaluate_condition(&mut self, line: &Line<'a>) -> bool {
        self.push_sequence(&line.operands, line.end);
        let mut evaluator = Evaluator { next: self.next(), preprocessor: self, depth: 0 };
        let result = evaluator
            .expression(0, true)
            .and_then(|value| evaluator.expect(Kind::End, "an operator").map(|()| value.bits != 0));
        while evaluator.next.kind != Kind::End {
            evaluator.advance();
        }
        result.unwrap_or_else(|(loc, message)| {
            self.report.error(loc, message);
            false
        })
    }
}

impl<'a> Evaluator<'_, 'a> {
    fn advance(&mut self) {
        if self.next.kind != Kind::End {
            self.next = self.preprocessor.next();
        }
    }

    fn expect(&mut self, kind: Kind, what: &str) -> Result<(), (Loc, String)> {
        if self.next.kind != kind {
            return Err((self.next.loc, format!("expected {what} in preprocessor expression")));
        }
        self.advance();
        Ok(())
    }

    /// Reads operators of at least this precedence. Only a `live` division can be by zero.
    fn expression(&mut self, lowest: u8, live: bool) -> Evaluated {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err((
                self.next.loc,
                format!("expression is nested more than {MAX_DEPTH} deep"),
            ));
        }
        let mut left = self.operand(live)?;
        while let Some(level) = precedence(self.next.kind).filter(|&level| level >= lowest) {
            let (operator, holds) = (self.next, left.bits != 0);
            self.advance();
            left = match operator.kind {
                Kind::AndAnd => {
                    (self.expression(level + 1, live && holds)?.bits != 0 && holds).into()
                }
                Kind::OrOr => {
                    (self.expression(level + 1, live && !holds)?.bits != 0 || holds).into()
                }
                Kind::Question => {
                    let then = self.expression(0, live && holds)?;
                    self.expect(Kind::Colon, "':'")?;
                    let other = self.expression(level, live && !holds)?;
                    let bits = if holds { then.bits } else { other.bits };
                    Integer { bits, is_unsigned: then.is_unsigned || other.is_unsigned }
                }
                Kind::Operator(op) => {
                    let right = self.expression(level + 1, live)?;
                    if live && right.bits == 0 && matches!(op, BinaryOp::Div | BinaryOp::Rem) {
                        return Err((
                            operator.loc,
                            "division by zero in preprocessor expression".into(),
                        ));
                    }
                    arithmetic(op, left, right)
                }
                _ => self.expression(level + 1, live)?,
            };
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operand(&mut self, live: bool) -> Evaluated {
        let token = self.next;
        let value = match token.kind {
            Kind::Identifier if token.name.is("defined") => self.defined(token)?,
            Kind::Identifier => (token.name.is("true")
                && self.preprocessor.options.standard >= Standard::C23)
                .into(),
            Kind::Number => match literal::number(token.name.text()) {
                Ok(Number::Integer { value, is_unsigned, is_imaginary: false, .. }) => {
                    Integer { bits: value, is_unsigned: is_unsigned || value > i64::MAX as u64 }
                }
                Ok(_) => {
                    return Err((
                        token.loc,
                        "a preprocessor expression can only have integers".into(),
                    ));
                }
                Err(message) => return Err((token.loc, message)),
            },
            Kind::Character => {
                let Preprocessor { options, report, .. } = *self.preprocessor;
                let (value, encoding) = literal::character(token, options.char_is_signed(), report);
                Integer { bits: value as u64, is_unsigned: encoding != literal::Encoding::Plain }
            }
            Kind::OpenParen => {
                self.advance();
                let inner = self.expression(0, live)?;
                return self.expect(Kind::CloseParen, "')'").map(|()| inner);
            }
            Kind::Bang | Kind::Tilde | Kind::Operator(BinaryOp::Add | BinaryOp::Sub) => {
                self.advance();
                let operand = self.expression(u8::MAX, live)?;
                return Ok(match token.kind {
                    Kind::Operator(op) => arithmetic(op, false.into(), operand),
                    Kind::Tilde => Integer { bits: !operand.bits, ..operand },
                    _ => (operand.bits == 0).into(),
                });
            }
            _ => return Err((token.loc, "expected a value in preprocessor expression".into())),
        };
        self.advance();
        Ok(value)
    }

    fn defined(&mut self, keyword: Token<'a>) -> Evaluated {
        let preprocessor = &mut *self.preprocessor;
        let open = preprocessor.take(Kind::OpenParen);
        let name = preprocessor.take(Kind::Identifier);
        match name.filter(|_| open.is_none() || preprocessor.take(Kind::CloseParen).is_some()) {
            Some(name) => Ok(preprocessor.macros.get(name.name).is_some().into()),
            None => Err((keyword.loc, "expected 'defined NAME' or 'defined(NAME)'".into())),
        }
    }
}

fn precedence(kind: Kind) -> Option<u8> {
    Some(match kind {
        Kind::Comma => 0,
        Kind::Question => 1,
        Kind::OrOr => LogicalOp::Or.precedence(),
        Kind::AndAnd => LogicalOp::And.precedence(),
        Kind::Operator(op) => op.precedence(),
        _ => return None,
    })
}

fn arithmetic(op: BinaryOp, left: Integer, right: Integer) -> Integer {
    let is_unsigned = left.is_unsigned || right.is_unsigned && !op.is_shift();
    let operands = op.in_ir_order([left.bits, right.bits]);
    let bits = fold::evaluate(op.on_integers(!is_unsigned), Type::I64, Type::I64, &operands);
    Integer { bits: bits.unwrap_or(0), is_unsigned: is_unsigned && !op.is_comparison() }
}
