//! The `-f` switches. They are applied in order, so the last one wins.

use crate::error::{Result, unknown_option};
use minicc_backend::Placement;
use minicc_frontend::Options;
use minicc_mid::ir::FastMath;
use std::num::NonZero;

#[derive(Default)]
pub struct Features {
    pub language: Options,
    pub function_sections: bool,
    pub data_sections: bool,
    /// Unless given, it suits what is being linked.
    pub placement: Option<Placement>,
    /// Unless given, enumerations are short on bare metal.
    pub short_enums: Option<bool>,
    /// `-fuse-ld=`.
    pub linker: Option<String>,
    pub syntax_only: bool,
    pub time_report: bool,
    pub threads: Option<NonZero<usize>>,
    /// Unless given, diagnostics are coloured on a terminal.
    pub color: Option<bool>,
}

/// Switches that ask, either way, for something that minicc is free to do or does anyway.
const WITHOUT_EFFECT: &[&str] = &[
    "asynchronous-unwind-tables",
    "delete-null-pointer-checks",
    "diagnostics-show-option",
    "ident",
    "merge-constants",
    "omit-frame-pointer",
    "plt",
    "signaling-nans",
    "strict-overflow",
    "trapping-math",
    "wrapv",
];

/// What minicc never does, so that only the `-fno-` form is accepted.
const ONLY_OFF: &[&str] = &[
    "common",
    "exceptions",
    "lto",
    "rounding-math",
    "semantic-interposition",
    "stack-protector",
    "unwind-tables",
];

/// Those worth offering in place of a mistyped option. A test checks that each exists.
#[rustfmt::skip]
const OFFERED: &[&str] = &[
    "PIC", "PIE", "approx-func", "associative-math", "builtin", "data-sections", "diagnostics-color",
    "fast-math", "finite-math-only", "freestanding", "function-sections", "honor-infinities",
    "honor-nans", "hosted", "math-errno", "reciprocal-math", "short-enums", "signed-char",
    "signed-zeros", "strict-aliasing", "syntax-only", "unsafe-math-optimizations", "unsigned-char",
];
const OFFERED_WITH_VALUE: &[&str] =
    &["debug-prefix-map", "file-prefix-map", "fp-contract", "use-ld", "visibility"];

/// The switches as they are typed, without their values.
pub fn spellings() -> impl Iterator<Item = String> {
    let toggles = OFFERED.iter().chain(WITHOUT_EFFECT);
    let on = toggles.clone().chain(OFFERED_WITH_VALUE).map(|name| format!("-f{name}"));
    on.chain(toggles.chain(ONLY_OFF).map(|name| format!("-fno-{name}")))
}

impl Features {
    /// `switch` is what follows `-f`.
    pub fn apply(&mut self, switch: &str) -> Result {
        let (on, name) = switch.strip_prefix("no-").map_or((true, switch), |name| (false, name));
        let known = match switch.split_once('=') {
            Some((name, value)) => self.choose(name, value),
            None if on && ONLY_OFF.contains(&name) => {
                return Err(format!("-f{name} is not supported").into());
            }
            None => self.toggle_math(name, on) || self.toggle(name, on),
        };
        if known { Ok(()) } else { Err(unknown_option(&format!("-f{switch}"), spellings())) }
    }

    fn toggle_math(&mut self, name: &str, on: bool) -> bool {
        let finite = FastMath::NNAN | FastMath::NINF;
        let (flags, allowed) = match name {
            "fast-math" => {
                self.language.no_math_errno = on;
                self.language.contract_expressions = false;
                (FastMath::all(), on)
            }
            "unsafe-math-optimizations" => (!finite, on),
            "finite-math-only" => (finite, on),
            "honor-nans" => (FastMath::NNAN, !on),
            "honor-infinities" => (FastMath::NINF, !on),
            "signed-zeros" => (FastMath::NSZ, !on),
            "reciprocal-math" => (FastMath::ARCP, on),
            "approx-func" => (FastMath::AFN, on),
            "associative-math" => (FastMath::REASSOC, on),
            _ => return false,
        };
        self.language.fast_math.set(flags, allowed);
        true
    }

    fn toggle(&mut self, name: &str, on: bool) -> bool {
        match name {
            "builtin" => self.language.no_builtin = !on,
            "color-diagnostics" | "diagnostics-color" => self.color = Some(on),
            "data-sections" => self.data_sections = on,
            "freestanding" => self.language.freestanding = on,
            "function-sections" => self.function_sections = on,
            "hosted" => self.language.freestanding = !on,
            "math-errno" => self.language.no_math_errno = !on,
            "PIC" | "pic" | "PIE" | "pie" if !on => self.placement = Some(Placement::Fixed),
            "PIC" | "pic" => self.placement = Some(Placement::SharedLibrary),
            "PIE" | "pie" => self.placement = Some(Placement::MovableProgram),
            "short-enums" => self.short_enums = Some(on),
            "signed-char" => self.language.signed_char = Some(on),
            "strict-aliasing" => self.language.strict_aliasing = Some(on),
            "syntax-only" => self.syntax_only = on,
            "time-report" => self.time_report = on,
            "unsigned-char" => self.language.signed_char = Some(!on),
            // Forgetting every builtin forgets the named one too.
            _ if !on && name.starts_with("builtin-") => self.language.no_builtin = true,
            _ => return WITHOUT_EFFECT.contains(&name) || ONLY_OFF.contains(&name),
        }
        true
    }

    fn choose(&mut self, name: &str, value: &str) -> bool {
        match (name, value) {
            ("fp-contract", "off" | "on" | "fast" | "fast-honor-pragmas") => {
                self.language.contract_expressions = value == "on";
                self.language.fast_math.set(FastMath::CONTRACT, value.starts_with("fast"));
            }
            ("threads", _) if let Ok(count) = value.parse() => self.threads = Some(count),
            ("visibility", "default" | "hidden" | "internal") => {
                self.language.hidden_by_default = value != "default"
            }
            ("use-ld", "bfd" | "gold" | "lld") => self.linker = Some(value.into()),
            ("debug-prefix-map" | "macro-prefix-map" | "file-prefix-map", _)
                if let Some((old, new)) = value.split_once('=') =>
            {
                if name != "macro-prefix-map" {
                    self.language.debug_paths.add(old, new);
                }
                if name != "debug-prefix-map" {
                    self.language.macro_paths.add(old, new);
                }
            }
            ("message-length", "0") => {}
            ("diagnostics-color", "auto") => self.color = None,
            ("diagnostics-color", "always" | "never") => self.color = Some(value == "always"),
            // Flushing subnormals is allowed by the last two, and never done.
            ("denormal-fp-math", "ieee" | "preserve-sign" | "positive-zero")
            | ("excess-precision", _) => {}
            _ => return false,
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flags(switches: &str) -> String {
        let mut features = Features::default();
        switches.split(' ').for_each(|switch| features.apply(switch).unwrap());
        let names = features.language.fast_math.iter_names().map(|(name, _)| name.to_lowercase());
        let on = features.language.contract_expressions.then(|| "fmuladd".into());
        names.chain(on).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn each_switch_gives_only_the_flags_that_it_names() {
        assert_eq!(flags("fast-math"), "nnan ninf nsz arcp contract reassoc afn");
        assert_eq!(flags("unsafe-math-optimizations"), "nsz arcp contract reassoc afn");
        assert_eq!(flags("finite-math-only"), "nnan ninf");
        assert_eq!(flags("no-honor-nans no-signed-zeros"), "nnan nsz");
        assert_eq!(flags("no-honor-infinities reciprocal-math approx-func"), "ninf arcp afn");
        assert_eq!(flags("associative-math"), "reassoc");
        assert_eq!(flags("fp-contract=fast-honor-pragmas"), "contract");
        assert_eq!(
            flags("no-trapping-math excess-precision=16 denormal-fp-math=preserve-sign"),
            ""
        );
    }

    #[test]
    fn every_switch_that_is_offered_exists() {
        let values = ["", "=a=b", "=on", "=bfd", "=hidden"];
        for option in spellings() {
            let exists = |value| Features::default().apply(&format!("{}{value}", &option[2..]));
            assert!(values.into_iter().any(|value| exists(value).is_ok()), "{option}");
        }
    }

    #[test]
    fn the_last_switch_wins() {
        assert_eq!(flags("fast-math no-fast-math"), "");
        assert_eq!(
            flags("fast-math signed-zeros no-finite-math-only fp-contract=off"),
            "arcp reassoc afn"
        );
        assert_eq!(flags("fp-contract=fast fp-contract=on"), "fmuladd");
        assert_eq!(flags("fp-contract=on fp-contract=fast"), "contract");
    }
}
