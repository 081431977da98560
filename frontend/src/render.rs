//! Shows a diagnostic to a person: a first line that editors can parse, the source line with the
//! token marked, and the trail of headers and macros that led there.

use crate::diagnostic::{Diagnostic, Severity};
use crate::source::{Origin, SourceMap};
use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use minicc_mid::ir::Loc;
use std::fmt::Write;

/// The innermost macros say what went wrong; a longer trail only buries that.
const MAX_MACRO_NOTES: usize = 6;
const MAX_INCLUDE_LINES: usize = 10;
/// How many bytes of a long line to show on each side of the token.
const CONTEXT: usize = 200;
const MAX_MESSAGE_CHARS: usize = 1000;

impl SourceMap {
    /// The whole text of a diagnostic, ending in a newline. `color` allows ANSI escapes.
    pub fn render(&self, diagnostic: &Diagnostic, color: bool) -> String {
        let mut page = Page { sources: self, color, text: String::new() };
        let trail: Vec<_> = self.include_trail(diagnostic.loc).take(MAX_INCLUDE_LINES).collect();
        for &include in trail.iter().rev().filter(|&&include| self.is_on_disk(include)) {
            if let Some(at) = self.position(include) {
                _ = writeln!(page.text, "In file included from {}:{}:", at.path.display(), at.line);
            }
        }
        let kind = match diagnostic.severity {
            Severity::Error => ("error", Level::ERROR, AnsiColor::BrightRed),
            Severity::Warning => ("warning", Level::WARNING, AnsiColor::Yellow),
            Severity::Remark => ("remark", Level::INFO, AnsiColor::BrightBlue),
        };
        page.entry(kind, diagnostic.loc, &diagnostic.message);
        page.macro_trail(diagnostic.loc);
        for (loc, note) in &diagnostic.notes {
            page.note(*loc, note);
        }
        page.text
    }

    fn is_on_disk(&self, loc: Loc) -> bool {
        self.file(loc).is_some_and(|file| file.origin != Origin::BuiltIn)
    }
}

struct Page<'s> {
    sources: &'s SourceMap,
    color: bool,
    text: String,
}

impl Page<'_> {
    fn macro_trail(&mut self, loc: Loc) {
        let sources = self.sources;
        let steps =
            std::iter::successors(sources.expansion(loc), |&(_, call)| sources.expansion(call));
        let steps: Vec<_> = steps.take(MAX_MACRO_NOTES).collect();
        for &(spelled, call) in steps.iter().rev() {
            let rest = sources.spelled_from(call);
            let name = String::from_utf8_lossy(&rest[..word_length(rest)]);
            self.note(spelled, &format!("expanded from macro '{name}'"));
        }
    }

    fn note(&mut self, loc: Loc, message: &str) {
        self.entry(("note", Level::NOTE, AnsiColor::BrightGreen), loc, message);
    }

    fn entry(&mut self, (word, level, color): (&str, Level, AnsiColor), loc: Loc, message: &str) {
        let style = if self.color { color.on_default().bold() } else { Style::new() };
        // A message quotes the source, whose control characters must not reach the terminal.
        let visible = |c: char| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c };
        let message: String = message.chars().take(MAX_MESSAGE_CHARS).map(visible).collect();
        let Some((at, line)) = self.sources.position(loc).zip(self.sources.line_text(loc)) else {
            _ = writeln!(self.text, "minicc: {style}{word}:{style:#} {message}");
            return;
        };
        let place = format!("{}:{}:{}", at.path.display(), at.line, at.column);
        _ = writeln!(self.text, "{place}: {style}{word}:{style:#} {message}");

        let (before, rest) = line.split_at((at.column as usize - 1).min(line.len()));
        let rest = &rest[..rest.len().min(CONTEXT)];
        let (token, after) = rest.split_at(word_length(rest).max(1).min(rest.len()));
        let before = &before[before.len().saturating_sub(CONTEXT)..];
        let [before, token, after] = [before, token, after].map(String::from_utf8_lossy);
        let snippet = Snippet::source(format!("{before}{token}{after}\n"))
            .line_start(at.line as usize)
            .annotation(AnnotationKind::Primary.span(before.len()..before.len() + token.len()));
        let renderer = if self.color { Renderer::styled() } else { Renderer::plain() };
        _ = writeln!(
            self.text,
            "{}",
            renderer.render(&[Group::with_level(level).element(snippet)])
        );
    }
}

/// The length of the name or number that `text` starts with.
fn word_length(text: &[u8]) -> usize {
    let in_word =
        |byte: &&u8| byte.is_ascii_alphanumeric() || b"_$".contains(byte) || **byte >= 0x80;
    text.iter().take_while(in_word).count()
}
