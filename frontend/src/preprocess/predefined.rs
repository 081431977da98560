//! The macros that exist before the first line: those that describe the target and the options, and
//! those that the preprocessor computes at each use.

use super::define::{Macro, Special};
use super::{Preprocessor, quoted};
use crate::options::{MacroOption, Options, Platform, Standard};
use crate::source::Origin;
use crate::token::{Kind, Token};
use minicc_mid::ir::FastMath;
use std::fmt::Write;
use std::path::Path;
use std::time::{Duration, SystemTime};

const KERNEL_PRELUDE: &str = "minicc/kernel.h";

const SPECIALS: [(&str, Special); 14] = [
    ("__FILE__", Special::File),
    ("__FILE_NAME__", Special::FileName),
    ("__BASE_FILE__", Special::BaseFile),
    ("__LINE__", Special::Line),
    ("__COUNTER__", Special::Counter),
    ("__INCLUDE_LEVEL__", Special::IncludeLevel),
    ("__DATE__", Special::Date),
    ("__TIME__", Special::Time),
    ("_Pragma", Special::Pragma),
    ("__has_include", Special::HasInclude),
    ("__has_include_next", Special::HasIncludeNext),
    ("__has_attribute", Special::HasAttribute),
    ("__has_c_attribute", Special::HasAttribute),
    ("__has_builtin", Special::HasBuiltin),
];

impl<'a> Preprocessor<'a> {
    pub(super) fn open_prelude(&mut self) {
        for (spelling, special) in SPECIALS {
            let name = self.make(Kind::Identifier, spelling.as_bytes(), self.end.loc);
            let defined = Macro { special: Some(special), ..Macro::named(name) };
            self.macros.set(name.name, Some(self.arena.alloc(defined)));
        }
        let mut text = option_macros(self.options) + include_str!("predefined.h");
        if self.options.platform == Platform::Gpu
            && self.embedded(Path::new(KERNEL_PRELUDE)).is_some()
        {
            _ = writeln!(text, "#include <{KERNEL_PRELUDE}>");
        }
        self.open_text(Path::new("<built-in>"), text.into_bytes(), Origin::BuiltIn);
    }

    pub(super) fn open_command_line(&mut self) {
        for option in self.options.macros.iter().rev() {
            let line = match option {
                MacroOption::Undefine(name) => format!("#undef {name}"),
                MacroOption::Define(definition) => {
                    let (name, body) = definition.split_once('=').unwrap_or((definition, "1"));
                    format!("#define {name} {body}")
                }
            };
            let line = line.replace(['\r', '\n'], " ");
            self.open_text(Path::new("<command line>"), line.into_bytes(), Origin::BuiltIn);
        }
    }

    /// Tells whether this was a use, as `expand` does.
    pub(super) fn expand_special(&mut self, name: Token<'a>, special: Special) -> bool {
        let number = |value: usize| (Kind::Number, value.to_string().into_bytes());
        let string = |text: &std::ffi::OsStr| (Kind::String, quoted(text.as_encoded_bytes()));
        let (kind, spelling) = match special {
            Special::File | Special::FileName | Special::Line => {
                let sources = self.report.sources.borrow();
                let Some(at) = sources.position(name.loc) else { return false };
                match special {
                    Special::File => string(self.options.macro_paths.apply(at.path).as_os_str()),
                    Special::FileName => string(at.path.file_name().unwrap_or_default()),
                    _ => number(at.line as usize),
                }
            }
            Special::BaseFile => {
                string(self.options.macro_paths.apply(self.main_path()).as_os_str())
            }
            Special::Counter => {
                self.counter += 1;
                number(self.counter as usize - 1)
            }
            Special::IncludeLevel => number(self.files.len().saturating_sub(1)),
            Special::Date => string(date_and_time().0.as_ref()),
            Special::Time => string(date_and_time().1.as_ref()),
            // It takes effect where the argument ends up, not while the argument is expanded.
            Special::Pragma if self.argument_depth > 0 => return false,
            Special::Pragma => {
                self.pragma_operator(name);
                return true;
            }
            _ => number(self.answer(name, special).into()),
        };
        let token = self.make(kind, &spelling, name.loc);
        self.pending.push(token);
        true
    }

    /// The unexpanded tokens in the parentheses after `name`.
    fn operand_of(&mut self, name: Token<'a>) -> Vec<Token<'a>> {
        let mut tokens = Vec::new();
        let mut depth = i32::from(self.take(Kind::OpenParen).is_some());
        while depth > 0 && self.take(Kind::End).inspect(|&end| self.pending.push(end)).is_none() {
            let token = self.next_unexpanded();
            depth += i32::from(token.kind == Kind::OpenParen)
                - i32::from(token.kind == Kind::CloseParen);
            if depth == 0 {
                return tokens;
            }
            tokens.push(token);
        }
        self.report.fatal(name.loc, format!("expected '(...)' after '{}'", name.name));
        Vec::new()
    }

    /// The value of a `__has_` operator.
    fn answer(&mut self, name: Token<'a>, question: Special) -> bool {
        let operand = self.operand_of(name);
        let word = operand.last().map_or("", |last| last.name.text());
        match question {
            Special::HasAttribute => (self.vocabulary.has_attribute)(word),
            Special::HasBuiltin => (self.vocabulary.has_builtin)(word),
            _ => match self.header_name(&operand, name.loc) {
                Some(header) if question == Special::HasInclude => self.has_include(&header),
                Some(header) => self.has_include_next(&header),
                None => {
                    self.report.error(name.loc, "expected \"FILE\" or <FILE>");
                    false
                }
            },
        }
    }

    /// C17 6.10.9.
    fn pragma_operator(&mut self, name: Token<'a>) {
        let (written, mut operand) = (self.operand_of(name), Vec::new());
        self.expand_argument(&written, name.loc, &mut operand);
        let [Token { kind: Kind::String, name: string, .. }] = operand[..] else {
            return self.report.error(name.loc, "_Pragma takes a string literal");
        };
        let text = string.to_string().replace("\\\"", "\"").replace("\\\\", "\\");
        let inside = text.split_once('"').and_then(|(_, rest)| rest.strip_suffix('"'));
        self.pragma(inside.unwrap_or_default().as_bytes(), name.loc);
    }
}

/// `__DATE__` and `__TIME__`, in UTC. `SOURCE_DATE_EPOCH` makes them reproducible.
fn date_and_time() -> (String, String) {
    let fixed = std::env::var("SOURCE_DATE_EPOCH").ok().and_then(|it| it.parse::<u32>().ok());
    let at = |seconds: u32| SystemTime::UNIX_EPOCH + Duration::from_secs(seconds.into());
    // As in "Sun, 06 Nov 1994 08:49:37 GMT".
    let stamp = httpdate::fmt_http_date(fixed.map_or_else(SystemTime::now, at));
    let (day, month, year) = (stamp[5..7].trim_start_matches('0'), &stamp[8..11], &stamp[12..16]);
    (format!("{month} {day:>2} {year}"), stamp[17..25].to_owned())
}

/// The macros that depend on the options. `predefined.h` derives the rest from them.
fn option_macros(options: &Options) -> String {
    let Options { platform, standard, fast_math, .. } = *options;
    let version = match standard {
        Standard::C89 => "",
        Standard::C99 => "199901L",
        Standard::C11 => "201112L",
        Standard::C17 => "201710L",
        Standard::C23 => "202311L",
    };
    let digit = |truth: bool| if truth { "1" } else { "0" };
    let macros = [
        (standard > Standard::C89, "__STDC_VERSION__", version),
        (true, "__STDC_HOSTED__", digit(!options.freestanding && platform != Platform::Gpu)),
        (true, "__VERSION__", concat!("\"minicc ", env!("CARGO_PKG_VERSION"), "\"")),
        (options.strict_iso, "__STRICT_ANSI__", "1"),
        (standard == Standard::C89, "__GNUC_GNU_INLINE__", "1"),
        (standard > Standard::C89, "__GNUC_STDC_INLINE__", "1"),
        (options.is_assembly, "__ASSEMBLER__", "1"),
        (options.optimize, "__OPTIMIZE__", "1"),
        (!options.optimize, "__NO_INLINE__", "1"),
        (!options.char_is_signed(), "__CHAR_UNSIGNED__", "1"),
        (fast_math.is_all(), "__FAST_MATH__", "1"),
        (true, "__FINITE_MATH_ONLY__", digit(fast_math.contains(FastMath::NNAN | FastMath::NINF))),
        (options.no_math_errno, "__NO_MATH_ERRNO__", "1"),
        (platform == Platform::Gpu, "__minicc_gpu__", "1"),
        (platform == Platform::ArmLinux, "__linux__", "1"),
        (
            platform != Platform::Gpu,
            "__ARM_SIZEOF_MINIMAL_ENUM",
            if options.short_enums { "1" } else { "4" },
        ),
    ];
    let mut text = String::new();
    for (_, name, body) in macros.into_iter().filter(|(is_defined, ..)| *is_defined) {
        _ = writeln!(text, "#define {name} {body}");
    }
    text
}
