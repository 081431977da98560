//! The pragmas that change what the code after them means: floating-point freedoms and packing.
//! Of those that are only hints, unrolling is obeyed.

use crate::ast::{FloatMode, Visibility};
use crate::diagnostic::{Reporter, Warning};
use crate::name::{Name, Names};
use crate::options::Options;
use crate::preprocess::lexer;
use crate::token::Token;
use minicc_mid::ir::{FastMath, Hints, Loc};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Default)]
pub struct PragmaState {
    pub float_mode: FloatMode,
    pub pack: Option<u8>,
}

pub struct Pragmas<'a> {
    pub state: PragmaState,
    pub weak: Vec<(Name<'a>, Option<Name<'a>>, Loc)>,
    pub visibility: Vec<Visibility>,
    pub unrolled: FxHashMap<Loc, u16>,
    pub may_pun_types: bool,
    command_line: FloatMode,
    /// The mode at each open brace, to which its closing brace returns.
    enclosing: Vec<FloatMode>,
    pushed_modes: Vec<FloatMode>,
    pushed_packs: Vec<Option<u8>>,
}

impl FloatMode {
    fn set_contraction(&mut self, contracts: bool, is_fast: bool) {
        self.contracts = contracts;
        self.flags.set(FastMath::CONTRACT, is_fast);
    }
}

impl<'a> Pragmas<'a> {
    pub fn new(options: &Options) -> Self {
        let command_line =
            FloatMode { flags: options.fast_math, contracts: options.contract_expressions };
        Self {
            state: PragmaState { float_mode: command_line, pack: None },
            weak: Vec::new(),
            visibility: Vec::new(),
            unrolled: FxHashMap::default(),
            may_pun_types: false,
            command_line,
            enclosing: Vec::new(),
            pushed_modes: Vec::new(),
            pushed_packs: Vec::new(),
        }
    }

    pub fn enter_block(&mut self) {
        self.enclosing.push(self.state.float_mode);
    }

    pub fn leave_block(&mut self) {
        self.state.float_mode = self.enclosing.pop().unwrap_or(self.state.float_mode);
    }

    /// `next` is where the token after it starts.
    pub fn obey(&mut self, pragma: Token<'a>, next: Loc, names: &mut Names<'a>, report: &Reporter) {
        let mut words = lexer::words(pragma.name.bytes());
        words.retain(|word| !matches!(*word, "(" | ")" | ","));
        self.unrolled.extend(unroll_count(&words).map(|count| (next, count)));
        self.may_pun_types |= words.starts_with(&["GCC", "optimize"]);
        let understood = match words[..] {
            ["STDC", ref rest @ ..] => self.standard(rest),
            ["clang", "fp", ref rest @ ..] => {
                rest.chunks(2).try_for_each(|option| self.clang_fp(option))
            }
            ["float_control", ref rest @ ..] => self.float_control(rest),
            ["pack", ref rest @ ..] => self.pack(rest),
            ["weak", name] | ["weak", name, "=", _] => {
                let target = words.get(3).map(|target| names.intern(target.as_bytes()));
                self.weak.push((names.intern(name.as_bytes()), target, pragma.loc));
                Some(())
            }
            ["GCC", "visibility", ref rest @ ..] => {
                self.change_visibility(rest, report.sources.borrow().outermost(pragma.loc))
            }
            ["weak" | "redefine_extname" | "scalar_storage_order" | "ms_struct", ..]
            | ["clang", "section" | "attribute", ..] => None,
            // Hints, and what the preprocessor has obeyed already.
            ["unroll" | "nounroll" | "GCC" | "clang" | "message" | "region" | "endregion", ..]
            | [] => Some(()),
            _ => return report.warn(Warning::UnknownPragmas, pragma.loc, "unknown pragma ignored"),
        };
        if understood.is_none() {
            report.error(pragma.loc, format!("'#pragma {}' is not supported", pragma.name));
        }
    }

    fn change_visibility(&mut self, words: &[&str], loc: Loc) -> Option<()> {
        match *words {
            ["push", kind @ ("default" | "protected" | "hidden" | "internal")] => {
                let is_hidden = matches!(kind, "hidden" | "internal");
                self.visibility.push(Visibility { push: loc, pop: None, is_hidden });
            }
            ["pop"] => self.visibility.iter_mut().rfind(|it| it.pop.is_none())?.pop = Some(loc),
            _ => return None,
        }
        Some(())
    }

    fn standard(&mut self, words: &[&str]) -> Option<()> {
        let (mode, default) = (&mut self.state.float_mode, self.command_line);
        match words {
            ["FP_CONTRACT", "ON"] => mode.set_contraction(true, false),
            ["FP_CONTRACT", "OFF"] => mode.set_contraction(false, false),
            ["FP_CONTRACT", "DEFAULT"] => {
                mode.set_contraction(default.contracts, default.flags.contains(FastMath::CONTRACT))
            }
            ["FENV_ACCESS", "OFF" | "DEFAULT"]
            | ["FENV_ROUND", "FE_TONEAREST"]
            | ["CX_LIMITED_RANGE", _] => {}
            _ => return None,
        }
        Some(())
    }

    fn clang_fp(&mut self, option: &[&str]) -> Option<()> {
        let mode = &mut self.state.float_mode;
        match *option {
            ["contract", how @ ("on" | "off" | "fast")] => {
                mode.set_contraction(how == "on", how == "fast")
            }
            ["reassociate", how @ ("on" | "off")] => mode.flags.set(FastMath::REASSOC, how == "on"),
            ["reciprocal", how @ ("on" | "off")] => mode.flags.set(FastMath::ARCP, how == "on"),
            ["exceptions", "ignore"] => {}
            _ => return None,
        }
        Some(())
    }

    fn float_control(&mut self, words: &[&str]) -> Option<()> {
        let mode = &mut self.state.float_mode;
        if words.last() == Some(&"push") {
            self.pushed_modes.push(*mode);
        }
        match words.strip_suffix(&["push"]).unwrap_or(words) {
            ["precise", "on"] | ["precise"] => *mode = FloatMode::default(),
            ["precise", "off"] => *mode = FloatMode { flags: FastMath::all(), contracts: false },
            ["pop"] => *mode = self.pushed_modes.pop()?,
            [] | ["except", "off"] => {}
            _ => return None,
        }
        Some(())
    }

    fn pack(&mut self, words: &[&str]) -> Option<()> {
        let pack = &mut self.state.pack;
        if words.first() == Some(&"push") {
            self.pushed_packs.push(*pack);
        }
        match words {
            ["push"] => {}
            ["pop"] => *pack = self.pushed_packs.pop().flatten(),
            [] | ["0"] => *pack = None,
            [bytes] | ["push", bytes] => {
                *pack = Some(bytes.parse().ok().filter(|&it: &u8| it.is_power_of_two())?)
            }
            _ => return None,
        }
        Some(())
    }
}

fn unroll_count(words: &[&str]) -> Option<u16> {
    match *words {
        ["unroll"] | ["clang", "loop", "unroll", "full" | "enable"] => Some(Hints::UNROLL_FULLY),
        ["nounroll"] | ["clang", "loop", "unroll", "disable"] => Some(1),
        ["unroll", count] | ["GCC", "unroll", count] | ["clang", "loop", "unroll_count", count] => {
            count.parse().ok().map(|count: u16| count.max(1))
        }
        _ => None,
    }
}
