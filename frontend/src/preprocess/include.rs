//! Finds, opens and closes files (C17 6.10.2).
//!
//! Each path is tried on the disk once. A header that lies wholly inside an `#ifndef` is not even
//! opened again while that macro is defined.

use super::directive::{Conditional, Line};
use super::lexer::Lexer;
use super::{Preprocessor, spell};
use crate::ast::BinaryOp;
use crate::name::Name;
use crate::options::Headers;
use crate::source::{Origin, path_from_bytes};
use crate::text::Text;
use crate::token::{Kind, Token};
use minicc_mid::ir::Loc;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

const MAX_INCLUDE_DEPTH: usize = 200;
/// Headers that each include the next twice would otherwise take time exponential in the depth.
const MAX_INCLUSIONS: u32 = 1 << 18;
/// The directory that the embedded headers seem to lie in.
const EMBEDDED: &str = "<minicc>";

pub struct OpenFile<'a> {
    pub lexer: Lexer,
    pub conditionals: Vec<Conditional<'a>>,
    /// A possible include guard, and how many tokens had been read at its `#endif`.
    pub guard: Option<(Name<'a>, u32)>,
    header: Header,
}

#[derive(Clone)]
struct Header {
    path: PathBuf,
    text: Arc<Text>,
    origin: Origin,
    /// Where on the search path `#include_next` goes on.
    next_directory: usize,
}

pub struct Includes<'a> {
    /// The search path. The C library's directories join it when all the others have failed.
    directories: Vec<(PathBuf, Origin)>,
    has_library: Option<bool>,
    /// By a path's bytes, which are much quicker to hash than its components.
    texts: FxHashMap<OsString, Option<Arc<Text>>>,
    guards: FxHashMap<OsString, Name<'a>>,
    /// The true paths of the files that said `#pragma once`.
    once: FxHashSet<PathBuf>,
    count: u32,
}

/// The operand of `#include`.
pub struct HeaderName {
    path: PathBuf,
    is_angled: bool,
}

impl Includes<'_> {
    pub fn new(headers: &Headers) -> Self {
        let users = headers
            .quote_dirs
            .iter()
            .chain(&headers.user_dirs)
            .map(|it| (it.clone(), Origin::User));
        let system = headers.system_dirs.iter().map(|it| (it.clone(), Origin::System));
        Self {
            directories: users.chain(system).chain([(EMBEDDED.into(), Origin::BuiltIn)]).collect(),
            has_library: None,
            texts: FxHashMap::default(),
            guards: FxHashMap::default(),
            once: FxHashSet::default(),
            count: 0,
        }
    }
}

impl HeaderName {
    pub fn from_tokens(tokens: &[Token]) -> Option<Self> {
        match tokens {
            [string, ..] if string.kind == Kind::String => {
                let inside = string.name.bytes().strip_prefix(b"\"")?.strip_suffix(b"\"")?;
                Some(Self { path: path_from_bytes(inside), is_angled: false })
            }
            [Token { kind: Kind::Operator(BinaryOp::Lt), .. }, rest @ ..] => {
                let close =
                    rest.iter().position(|token| token.kind == Kind::Operator(BinaryOp::Gt))?;
                Some(Self { path: path_from_bytes(&spell(&rest[..close])), is_angled: true })
            }
            _ => None,
        }
    }
}

impl<'a> Preprocessor<'a> {
    /// Starts on the user's file, after the command line's macros and `-include` files.
    pub fn open_main(&mut self, path: &Path, bytes: Vec<u8>) {
        self.open_text(path, bytes, Origin::User);
        for forced in self.options.forced_includes.iter().rev() {
            let name = HeaderName { path: forced.clone(), is_angled: false };
            let found = self.find(&name, Some((PathBuf::new(), Origin::User)), 0);
            self.open_found(found, &name, None);
        }
        self.open_command_line();
    }

    pub(super) fn open_text(&mut self, path: &Path, bytes: Vec<u8>, origin: Origin) {
        let text = Arc::new(Text::spliced(bytes, self.options.has_trigraphs()));
        self.open(Header { path: path.to_owned(), text, origin, next_directory: 0 }, None);
    }

    pub(super) fn include(&mut self, line: &Line<'a>) {
        let loc = line.operands.first().map_or(line.word.loc, |first| first.loc);
        let Some(name) = self.header_name(&line.operands, line.end) else {
            return self.report.fatal(loc, "expected \"FILE\" or <FILE> after #include");
        };
        self.includes.count += 1;
        if self.files.len() > MAX_INCLUDE_DEPTH {
            self.report
                .fatal(loc, format!("#include is nested more than {MAX_INCLUDE_DEPTH} deep"));
        } else if self.includes.count > MAX_INCLUSIONS {
            self.report.fatal(loc, format!("more than {MAX_INCLUSIONS} uses of #include"));
        }
        let found = if line.word.name.is("include") {
            self.find_first(&name)
        } else {
            self.find_next(&name)
        };
        self.open_found(found, &name, Some(loc));
    }

    pub(super) fn header_name(&mut self, tokens: &[Token<'a>], end: Loc) -> Option<HeaderName> {
        HeaderName::from_tokens(tokens).or_else(|| {
            let mut expanded = Vec::new();
            self.expand_argument(tokens, end, &mut expanded);
            HeaderName::from_tokens(&expanded)
        })
    }

    pub(super) fn has_include(&mut self, name: &HeaderName) -> bool {
        matches!(self.find_first(name), Ok(Some(_)))
    }

    pub(super) fn has_include_next(&mut self, name: &HeaderName) -> bool {
        matches!(self.find_next(name), Ok(Some(_)))
    }

    fn find_first(&mut self, name: &HeaderName) -> io::Result<Option<Header>> {
        if name.is_angled {
            return self.find(name, None, self.options.headers.quote_dirs.len());
        }
        let includer = self.files.last().map(|file| &file.header);
        let beside = includer.and_then(|it| Some((it.path.parent()?.to_owned(), it.origin)));
        self.find(name, beside, 0)
    }

    fn find_next(&mut self, name: &HeaderName) -> io::Result<Option<Header>> {
        self.find(name, None, self.files.last().map_or(0, |file| file.header.next_directory))
    }

    fn find(
        &mut self,
        name: &HeaderName,
        beside: Option<(PathBuf, Origin)>,
        first: usize,
    ) -> io::Result<Option<Header>> {
        if let Some((directory, origin)) = beside
            && let Some(header) = self.read(directory.join(&name.path), origin, 0)?
        {
            return Ok(Some(header));
        }
        for index in first.. {
            if index == self.includes.directories.len() && self.includes.has_library.is_none() {
                let library =
                    self.options.headers.library_dirs.as_ref().map_or_else(Vec::new, |find| find());
                self.includes.has_library = Some(!library.is_empty());
                self.includes
                    .directories
                    .extend(library.into_iter().map(|it| (it, Origin::System)));
            }
            let Some((directory, origin)) = self.includes.directories.get(index) else { break };
            if let Some(header) = self.read(directory.join(&name.path), *origin, index + 1)? {
                return Ok(Some(header));
            }
        }
        Ok(None)
    }

    fn read(
        &mut self,
        path: PathBuf,
        origin: Origin,
        next_directory: usize,
    ) -> io::Result<Option<Header>> {
        if !self.includes.texts.contains_key(path.as_os_str()) {
            let bytes = match path.strip_prefix(EMBEDDED) {
                Ok(name) => self.embedded(name).map(Vec::from),
                // A device or a pipe might never end.
                Err(_) => path.is_file().then(|| fs::read(&path)).transpose()?,
            };
            let text =
                bytes.map(|bytes| Arc::new(Text::spliced(bytes, self.options.has_trigraphs())));
            self.includes.texts.insert(path.clone().into(), text);
        }
        let text = self.includes.texts[path.as_os_str()].clone();
        Ok(text.map(|text| Header { path, text, origin, next_directory }))
    }

    pub(super) fn embedded(&self, name: &Path) -> Option<&'static str> {
        let mut headers = self.options.headers.embedded.iter();
        headers.find(|(known, _)| name.as_os_str() == *known).map(|&(_, text)| text)
    }

    fn open_found(
        &mut self,
        found: io::Result<Option<Header>>,
        name: &HeaderName,
        at: Option<Loc>,
    ) {
        let (loc, path) = (at.unwrap_or_default(), name.path.display());
        match found {
            Ok(Some(header)) if self.is_redundant(&header.path) => {}
            Ok(Some(header)) => self.open(header, at),
            Err(error) => self.report.fatal(loc, format!("cannot read '{path}': {error}")),
            Ok(None) => {
                self.report.fatal(loc, format!("'{path}' file not found"));
                let lacks_library = name.is_angled && self.includes.has_library == Some(false);
                if let Some(hint) =
                    self.options.headers.missing_library_hint.as_ref().filter(|_| lacks_library)
                {
                    self.report.note(Loc::default(), hint);
                }
            }
        }
    }

    fn is_redundant(&self, path: &Path) -> bool {
        let Includes { guards, once, .. } = &self.includes;
        guards.get(path.as_os_str()).is_some_and(|&guard| self.macros.get(guard).is_some())
            || !once.is_empty() && once.contains(&true_path(path))
    }

    pub(super) fn include_only_once(&mut self) {
        self.includes.once.extend(self.files.last().map(|file| true_path(&file.header.path)));
    }

    fn open(&mut self, header: Header, included_at: Option<Loc>) {
        let Header { path, text, origin, .. } = &header;
        let start = self.report.sources.borrow_mut().add(path, text.clone(), *origin, included_at);
        let Some(start) = start else {
            return self.report.fatal(included_at.unwrap_or_default(), "the source exceeds 2 GiB");
        };
        if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] = text.logical() {
            self.report.fatal(start, "the file is in UTF-16; save it as UTF-8");
        }
        let lexer = Lexer::new(text.clone(), start);
        self.files.push(OpenFile { lexer, conditionals: Vec::new(), guard: None, header });
    }

    pub(super) fn close_file(&mut self, end: Token<'a>) {
        let Some(file) = self.files.pop() else { return };
        self.end = end;
        if let Some(open) = file.conditionals.last() {
            self.report.error(open.loc, "#if without #endif");
        }
        if let Some((guard, _)) = file.guard.filter(|&(_, count)| count == file.lexer.count) {
            self.includes.guards.insert(file.header.path.into(), guard);
        }
    }

    pub(super) fn main_path(&self) -> &Path {
        self.files.first().map_or(Path::new(""), |file| &file.header.path)
    }
}

fn true_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
