//! Tokens, and the patterns from which logos builds the automaton that recognises them (C17 6.4).

use crate::ast::{Basic, BinaryOp, Storage};
use crate::name::Name;
use crate::types::Qualifiers;
use logos::{Filter, Logos};
use minicc_mid::ir::Loc;

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub flags: Flags,
    pub loc: Loc,
    pub name: Name<'a>,
}

const _: () = assert!(size_of::<Token>() == 16);

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Flags: u8 {
        const AFTER_SPACE = 1;
        const STARTS_LINE = 1 << 1;
        /// Named a macro during that macro's own expansion, and so never expands (C17 6.10.3.4p2).
        const PAINTED = 1 << 2;
        /// Made up by the parser, to get past a syntax error.
        const REPAIR = 1 << 3;
    }
}

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(utf8 = false)]
#[logos(skip br"[ \t\x0b\x0c\x00]+")]
#[logos(skip(br"//[^\r\n]*", allow_greedy = true))]
#[logos(subpattern extended = br"[\x80-\xff]|\\u[0-9a-fA-F]{4}|\\U[0-9a-fA-F]{8}")]
#[rustfmt::skip]
pub enum Kind {
    #[regex(br"[a-zA-Z_$][a-zA-Z_$0-9]*", priority = 3)]
    Identifier,
    /// Has more than ASCII in it. The lexer checks it, and makes it an `Identifier` or a `Stray`.
    #[regex(br"([a-zA-Z_$]|(?&extended))([a-zA-Z_$0-9]|(?&extended))*", priority = 2)]
    ExtendedIdentifier,
    /// Anything that starts as a number does (C17 6.4.8).
    #[regex(br"\.?[0-9]([a-zA-Z_0-9.]|[eEpP][+-]|'[a-zA-Z_0-9])*")]
    Number,
    #[regex(br"(u8|[uUL])?'([^'\\\r\n]|\\[^\r\n])*'")]
    Character,
    #[regex(br#"(u8|[uUL])?"([^"\\\r\n]|\\[^\r\n])*""#)]
    String,
    #[regex(br"\r\n|\r|\n")]
    Newline,
    #[token(b"/*", skip_comment)]
    UnterminatedComment,

    #[token(b"(")] OpenParen,
    #[token(b")")] CloseParen,
    #[token(b"[")] #[token(b"<:")] OpenBracket,
    #[token(b"]")] #[token(b":>")] CloseBracket,
    #[token(b"{")] #[token(b"<%")] OpenBrace,
    #[token(b"}")] #[token(b"%>")] CloseBrace,
    #[token(b"#")] #[token(b"%:")] Hash,
    #[token(b"##")] #[token(b"%:%:")] HashHash,
    #[token(b".")] Dot,
    #[token(b"->")] Arrow,
    #[token(b"++")] Increment,
    #[token(b"--")] Decrement,
    #[token(b"~")] Tilde,
    #[token(b"!")] Bang,
    #[token(b"?")] Question,
    #[token(b":")] Colon,
    #[token(b";")] Semicolon,
    #[token(b",")] Comma,
    #[token(b"...")] Ellipsis,
    #[token(b"=")] Assign,
    #[token(b"&&")] AndAnd,
    #[token(b"||")] OrOr,

    #[token(b"*", |_| BinaryOp::Mul)] #[token(b"/", |_| BinaryOp::Div)]
    #[token(b"%", |_| BinaryOp::Rem)]
    #[token(b"+", |_| BinaryOp::Add)] #[token(b"-", |_| BinaryOp::Sub)]
    #[token(b"<<", |_| BinaryOp::Shl)] #[token(b">>", |_| BinaryOp::Shr)]
    #[token(b"<", |_| BinaryOp::Lt)] #[token(b">", |_| BinaryOp::Gt)]
    #[token(b"<=", |_| BinaryOp::Le)] #[token(b">=", |_| BinaryOp::Ge)]
    #[token(b"==", |_| BinaryOp::Eq)] #[token(b"!=", |_| BinaryOp::Ne)]
    #[token(b"&", |_| BinaryOp::And)] #[token(b"^", |_| BinaryOp::Xor)]
    #[token(b"|", |_| BinaryOp::Or)]
    Operator(BinaryOp),

    #[token(b"*=", |_| BinaryOp::Mul)] #[token(b"/=", |_| BinaryOp::Div)]
    #[token(b"%=", |_| BinaryOp::Rem)]
    #[token(b"+=", |_| BinaryOp::Add)] #[token(b"-=", |_| BinaryOp::Sub)]
    #[token(b"<<=", |_| BinaryOp::Shl)] #[token(b">>=", |_| BinaryOp::Shr)]
    #[token(b"&=", |_| BinaryOp::And)] #[token(b"^=", |_| BinaryOp::Xor)]
    #[token(b"|=", |_| BinaryOp::Or)]
    CompoundAssign(BinaryOp),

    /// Starts no token. It is an error only if it reaches the parser.
    #[regex(br#"['"\\]"#)]
    Stray,
    /// Of a file, a directive or a macro's argument.
    End,

    // Made by the preprocessor.
    /// Its spelling is the text after `#pragma`.
    Pragma,
    /// Follows the expansion of the macro that it names.
    EndOfMacro,

    // Made for the parser, out of the above.
    Keyword(Keyword),
    Storage(Storage),
    Qualifier(Qualifiers),
    Basic(Basic),
    /// `[[`.
    OpenAttributes,
    /// One of these two follows each `Identifier`, and says what it names.
    IsType,
    IsVariable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Keyword {
    Break, Case, Continue, Default, Do, Else, For, Goto, If, Return, Switch, While,
    Struct, Union, Enum, Inline, Noreturn, Alignas, Typeof, TypeofUnqual,
    /// `_Atomic` before a parenthesis.
    AtomicOf,
    Sizeof, Alignof, Generic, StaticAssert,
    Asm, Attribute, Extension, Label, Real, Imag, Offsetof,
}

fn skip_comment(lexer: &mut logos::Lexer<Kind>) -> Filter<()> {
    let rest = lexer.remainder();
    let end = memchr::memchr_iter(b'/', rest).find(|&at| rest[..at].ends_with(b"*"));
    lexer.bump(end.map_or(rest.len(), |at| at + 1));
    if end.is_some() { Filter::Skip } else { Filter::Emit(()) }
}
