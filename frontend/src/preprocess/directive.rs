//! Reads a line that starts with `#`, and obeys it. Also skips what a false `#if` leaves out.

use super::{Preprocessor, lexer, spell};
use crate::diagnostic::Warning;
use crate::literal;
use crate::name::Name;
use crate::source::path_from_bytes;
use crate::suggestion::suggestion;
use crate::token::{Kind, Token};
use minicc_mid::ir::Loc;
use smallvec::SmallVec;

const DIRECTIVES: [&str; 13] = [
    "define",
    "undef",
    "include",
    "include_next",
    "if",
    "ifdef",
    "ifndef",
    "elif",
    "else",
    "endif",
    "error",
    "warning",
    "pragma",
];

/// An `#if` whose `#endif` has not come yet.
pub struct Conditional<'a> {
    pub loc: Loc,
    has_taken_a_group: bool,
    has_seen_else: bool,
    /// The macro of an `#ifndef` that opens its file, and so may be an include guard.
    guard: Option<Name<'a>>,
}

/// A directive: its name, its operands, and where its line ends.
pub struct Line<'a> {
    pub word: Token<'a>,
    pub operands: SmallVec<[Token<'a>; 16]>,
    pub end: Loc,
}

impl<'a> Preprocessor<'a> {
    pub(super) fn directive(&mut self) {
        let word = self.lex();
        if matches!(word.kind, Kind::Newline | Kind::End) {
            return;
        }
        let line = self.read_line(word);
        match word.name.bytes() {
            b"define" => {
                if let Some(name) = self.macro_name(&line) {
                    self.define(name, &line.operands[1..]);
                }
            }
            b"undef" => {
                if let Some(name) = self.macro_name(&line) {
                    self.macros.set(name.name, None);
                    self.expect_end(&line, 1);
                }
            }
            b"include" | b"include_next" => self.include(&line),
            b"if" | b"ifdef" | b"ifndef" => self.open_conditional(&line),
            b"elif" | b"elifdef" | b"elifndef" | b"else" | b"endif" => {
                if !self.continue_conditional(&line) {
                    self.skip_groups();
                }
            }
            b"error" => self.report.error(word.loc, format!("#error {}", text(&line.operands))),
            b"warning" => self.report.warn(
                Warning::Cpp,
                word.loc,
                format!("#warning {}", text(&line.operands)),
            ),
            b"pragma" => self.pragma(&spell(&line.operands), word.loc),
            b"ident" | b"sccs" => {}
            b"line" => self.renumber(&line.operands, &line),
            // In assembly it starts a comment, unless it is a line marker.
            _ if self.options.is_assembly
                && !matches!(
                    (word.kind, line.operands.first()),
                    (Kind::Number, Some(Token { kind: Kind::String, .. }))
                ) => {}
            _ if word.kind == Kind::Number => {
                self.renumber(&[&[word], &line.operands[..]].concat(), &line)
            }
            _ => {
                let hint = suggestion(word.name.text(), DIRECTIVES.into_iter());
                self.report.error(
                    word.loc,
                    format!("invalid preprocessing directive '#{}'{hint}", word.name),
                );
            }
        }
    }

    fn read_line(&mut self, word: Token<'a>) -> Line<'a> {
        let mut operands = SmallVec::new();
        loop {
            match self.lex() {
                Token { kind: Kind::Newline | Kind::End, loc, .. } => {
                    return Line { word, operands, end: loc };
                }
                token => operands.push(token),
            }
        }
    }

    fn macro_name(&self, line: &Line<'a>) -> Option<Token<'a>> {
        match line.operands.first() {
            Some(name) if name.kind == Kind::Identifier && !name.name.is("defined") => {
                return Some(*name);
            }
            Some(other) => {
                self.report.error(other.loc, format!("'{}' cannot be a macro's name", other.name))
            }
            None => self
                .report
                .error(line.word.loc, format!("expected a macro's name after #{}", line.word.name)),
        }
        None
    }

    fn expect_end(&self, line: &Line<'a>, operands: usize) {
        if let Some(extra) = line.operands.get(operands) {
            let message = format!("extra tokens at the end of #{}", line.word.name);
            self.report.warn(Warning::ExtraTokens, extra.loc, message);
        }
    }

    fn open_conditional(&mut self, line: &Line<'a>) {
        let holds = self.condition_holds(line);
        let Some(file) = self.files.last_mut() else { return };
        let opens_file = file.lexer.count == 3 && line.word.name.is("ifndef");
        let guard = line.operands.first().filter(|_| opens_file).map(|name| name.name);
        let loc = line.word.loc;
        file.conditionals.push(Conditional {
            loc,
            has_taken_a_group: holds,
            has_seen_else: false,
            guard,
        });
        if !holds {
            self.skip_groups();
        }
    }

    /// Obeys `#elif`, `#else` or `#endif`, and tells whether the lines after it count.
    fn continue_conditional(&mut self, line: &Line<'a>) -> bool {
        let word = line.word;
        let Some(file) = self.files.last_mut() else { return true };
        let Some(open) = file.conditionals.pop() else {
            self.report.error(word.loc, format!("#{} without #if", word.name));
            return true;
        };
        if word.name.is("endif") {
            file.guard = open.guard.map(|name| (name, file.lexer.count));
            self.expect_end(line, 0);
            return true;
        }
        if open.has_seen_else {
            self.report.error(word.loc, format!("#{} after #else", word.name));
        }
        let holds = !open.has_taken_a_group && self.condition_holds(line);
        let (has_taken_a_group, has_seen_else) =
            (open.has_taken_a_group || holds, word.name.is("else"));
        if let Some(file) = self.files.last_mut() {
            file.conditionals.push(Conditional {
                has_taken_a_group,
                has_seen_else,
                guard: None,
                ..open
            });
        }
        holds
    }

    fn condition_holds(&mut self, line: &Line<'a>) -> bool {
        match line.word.name.bytes() {
            b"if" | b"elif" => self.evaluate_condition(line),
            b"else" => {
                self.expect_end(line, 0);
                true
            }
            word => {
                self.expect_end(line, 1);
                let is_defined =
                    self.macro_name(line).is_some_and(|it| self.macros.get(it.name).is_some());
                is_defined != word.ends_with(b"ndef")
            }
        }
    }

    /// Skips to the first group of the innermost conditional that counts, or past its `#endif`.
    fn skip_groups(&mut self) {
        let mut depth = 0u32;
        while let Some(file) = self.files.last_mut() {
            file.lexer.skip_to_directive();
            if self.lex().kind == Kind::End {
                return;
            }
            let word = self.lex();
            match word.name.bytes() {
                b"if" | b"ifdef" | b"ifndef" => depth += 1,
                b"endif" if depth > 0 => depth -= 1,
                b"elif" | b"elifdef" | b"elifndef" | b"else" | b"endif" if depth == 0 => {
                    let line = self.read_line(word);
                    if self.continue_conditional(&line) {
                        return;
                    }
                }
                _ => {}
            }
        }
    }

    /// `#line 12 "file"`, and the `# 12 "file"` of preprocessed text.
    fn renumber(&mut self, operands: &[Token<'a>], line: &Line<'a>) {
        let mut expanded = Vec::new();
        self.expand_sequence(operands, line.end, &mut expanded);
        let number = expanded.first().and_then(|number| number.name.text().parse::<u32>().ok());
        let Some(number) = number else {
            return self.report.error(line.word.loc, "#line needs a line number");
        };
        let path = match expanded.get(1) {
            Some(path) if path.kind == Kind::String => {
                Some(path_from_bytes(&literal::bytes(&[*path], self.report)))
            }
            Some(other) => {
                return self.report.error(other.loc, "the file name of #line must be a string");
            }
            None => None,
        };
        self.report.sources.borrow_mut().renumber(line.end, number, path);
    }

    /// Obeys a pragma that concerns the preprocessor, and passes any other on as a token.
    pub(super) fn pragma(&mut self, text: &[u8], loc: Loc) {
        match lexer::words(text)[..] {
            ["once"] => return self.include_only_once(),
            ["GCC", "system_header"] => return self.report.sources.borrow_mut().make_system(loc),
            ["push_macro", "(", name, ")"] => {
                let name = self.names.intern(name.trim_matches('"').as_bytes());
                return self.saved_macros.push((name, self.macros.get(name)));
            }
            ["pop_macro", "(", name, ")"] => {
                let saved =
                    self.saved_macros.iter().rposition(|it| it.0.is(name.trim_matches('"')));
                if let Some((name, saved)) = saved.map(|index| self.saved_macros.remove(index)) {
                    // Its `EndOfMacro` will find the other definition, so this one ends here.
                    self.macros
                        .set(name, saved)
                        .inspect(|replaced| replaced.is_expanding.set(false));
                }
                return;
            }
            ["GCC" | "clang", "diagnostic", ref rest @ ..] => self.diagnostic_pragma(rest, loc),
            ["GCC", "error", message] => self.report.error(loc, message),
            ["GCC", "warning", message] => self.report.warn(Warning::Cpp, loc, message),
            _ => {}
        }
        let token = self.make(Kind::Pragma, text, loc);
        self.pending.push(token);
    }

    fn diagnostic_pragma(&mut self, words: &[&str], loc: Loc) {
        let mut warnings = self.report.warnings_at(loc);
        match *words {
            ["push"] => return self.saved_warnings.push(warnings),
            ["pop"] => warnings = self.saved_warnings.pop().unwrap_or(warnings),
            [action, option] => {
                let name = option.trim_matches('"').trim_start_matches("-W");
                let prefixes: &[&str] = match action {
                    "ignored" => &["no-"],
                    "warning" => &["", "no-error="],
                    _ => &["error="],
                };
                // Code names the warnings of other compilers too.
                prefixes.iter().for_each(|prefix| _ = warnings.apply(&format!("{prefix}{name}")));
            }
            _ => return,
        }
        self.report.change_warnings(loc, warnings);
    }
}

fn text(tokens: &[Token]) -> String {
    String::from_utf8_lossy(&spell(tokens)).into_owned()
}
