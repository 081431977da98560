//! What can be made of one input alone, and the names that it gets.

use crate::files::STANDARD_STREAM;
use crate::session::Session;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Product {
    /// For make.
    Rule,
    Preprocessed,
    Diagnostics,
    /// The code after the passes that were named.
    Stage,
    Ir,
    Assembly,
    Object,
}

impl Product {
    /// The earliest stage that an option asks to stop at.
    pub fn requested(session: &Session) -> Option<Self> {
        let cli = &session.cli;
        let requests = [
            (cli.rule.is_product(), Self::Rule),
            (cli.preprocess, Self::Preprocessed),
            (session.features.syntax_only, Self::Diagnostics),
            (cli.study.stops_early(), Self::Stage),
            (cli.emit_ir, Self::Ir),
            (cli.assembly, Self::Assembly),
            (cli.object, Self::Object),
        ];
        requests.into_iter().find_map(|(asked, product)| asked.then_some(product))
    }

    /// Like `default_output`, but with the suffixes that CUDA's tools expect of PTX and its code.
    pub fn default_output_for(self, session: &Session, input: &Path) -> PathBuf {
        let usual = self.default_output(input);
        if !session.target.is_nvptx() || usual == Path::new(STANDARD_STREAM) {
            return usual;
        }
        usual.with_extension(if self == Self::Object { "cubin" } else { "ptx" })
    }

    pub fn default_output(self, input: &Path) -> PathBuf {
        let name = Path::new(input.file_name().unwrap_or_default());
        match self {
            Self::Assembly if input != STANDARD_STREAM => name.with_extension("s"),
            Self::Object => name.with_extension("o"),
            _ => STANDARD_STREAM.into(),
        }
    }
}
