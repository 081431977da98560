//! Finding the directives, such as `CHECK-NEXT: text`, in a test.

use super::Options;
use super::pattern::Pattern;
use fancy_regex::{Regex, escape};

pub struct Directive {
    pub kind: Kind,
    pub pattern: Pattern,
    /// In the test, from 1.
    pub line: usize,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A plain directive has a count of one.
    Count(u32),
    Next,
    Same,
    Empty,
    Not,
    Dag,
    Label,
}

impl Directive {
    pub fn forbidding(text: &str) -> Result<Self, String> {
        let pattern = Pattern::parse(text, 0)?;
        Ok(Self { kind: Kind::Not, pattern, line: 1, text: format!("-implicit-check-not={text}") })
    }
}

pub fn parse(test: &str, options: &Options) -> Result<Vec<Directive>, String> {
    let prefixes: Vec<_> = options.check_prefixes.iter().map(|prefix| escape(prefix)).collect();
    let suffix = "-(?:NEXT|SAME|EMPTY|NOT|DAG|LABEL|COUNT-[0-9]*)";
    let start =
        format!("(?:^|[^A-Za-z0-9_-])(?:(?:RUN|COM):|({})((?:{suffix})*):)", prefixes.join("|"));
    let start = Regex::new(&start).expect("the prefixes are escaped");
    let mut unused = options.check_prefixes.clone();
    let mut directives: Vec<Directive> = Vec::new();
    for (text, line) in test.lines().zip(1..) {
        let Some(found) = start.captures(text).map_err(|error| error.to_string())? else {
            continue;
        };
        // What follows `RUN:` or `COM:` is never a directive.
        let (Some(prefix), Some(suffix)) = (found.get(1), found.get(2)) else { continue };
        unused.retain(|other| other != prefix.as_str());
        let located = |message: String| format!("{line}: error: {message}");
        let kind = kind(suffix.as_str())
            .ok_or_else(|| located(format!("`{}` is no kind of check", suffix.as_str())))?;
        let anchored =
            directives.iter().any(|earlier| !matches!(earlier.kind, Kind::Not | Kind::Dag));
        if matches!(kind, Kind::Next | Kind::Same | Kind::Empty) && !anchored {
            return Err(located("there is no earlier match to follow".into()));
        }
        let pattern = pattern(kind, &text[suffix.end() + 1..], line, options).map_err(located)?;
        directives.push(Directive { kind, pattern, line, text: text[prefix.start()..].into() });
    }
    match unused.first() {
        Some(prefix) => Err(format!("1: error: no check has the prefix {prefix}")),
        None => Ok(directives),
    }
}

fn kind(suffix: &str) -> Option<Kind> {
    Some(match suffix {
        "" => Kind::Count(1),
        "-NEXT" => Kind::Next,
        "-SAME" => Kind::Same,
        "-EMPTY" => Kind::Empty,
        "-NOT" => Kind::Not,
        "-DAG" => Kind::Dag,
        "-LABEL" => Kind::Label,
        _ => Kind::Count(suffix.strip_prefix("-COUNT-")?.parse().ok().filter(|&count| count > 0)?),
    })
}

fn pattern(kind: Kind, text: &str, line: usize, options: &Options) -> Result<Pattern, String> {
    let exact = options.match_full_lines && options.strict_whitespace;
    let text = if exact { text } else { text.trim_matches([' ', '\t']) };
    let pattern = match (kind, text.is_empty()) {
        (Kind::Empty, true) => return Pattern::parse(r"{{\n$}}", line),
        (Kind::Empty, false) => return Err("an EMPTY check takes no pattern".into()),
        (_, true) => return Err("the pattern is empty".into()),
        _ if kind == Kind::Not || !options.match_full_lines => Pattern::parse(text, line)?,
        _ if exact => Pattern::parse(&format!("{{{{^}}}}{text}{{{{$}}}}"), line)?,
        _ => Pattern::parse(&format!("{{{{^ *}}}}{text}{{{{ *$}}}}"), line)?,
    };
    if kind == Kind::Label && pattern.has_variables() {
        return Err("a LABEL cannot define or use a variable".into());
    }
    Ok(pattern)
}
