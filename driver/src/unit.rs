//! One input file on its way through the front end, the back end and the assembler.

use crate::error::{Error, Result};
use crate::files::{self, DATA, STANDARD_STREAM};
use crate::session::{Language, Session};
use crate::{dependencies, explain, toolchain};
use minicc_backend::Settings;
use minicc_frontend::{Compiled, Diagnostic, Listing, Origin, Outcome, SourceMap};
use minicc_mid::ir::{self, Module};
use minicc_mid::text;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

/// What can be made of one input alone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Product {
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
        let (cli, passes) = (&session.cli, &session.cli.passes);
        let requests = [
            (cli.preprocess, Self::Preprocessed),
            (session.features.syntax_only, Self::Diagnostics),
            (passes.stop_after.is_some() || !passes.run_pass.is_empty(), Self::Stage),
            (cli.emit_ir, Self::Ir),
            (cli.assembly, Self::Assembly),
            (cli.object, Self::Object),
        ];
        requests.into_iter().find_map(|(asked, product)| asked.then_some(product))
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

type Passes<T> =
    fn(Module, &Settings, &mut dyn FnMut(&str, &str)) -> std::result::Result<T, ir::Error>;

pub struct Unit<'a> {
    pub session: &'a Session,
    pub path: &'a Path,
    language: Language,
    pub sources: SourceMap,
    /// The input's text, kept only for `--explain`.
    listing: String,
}

impl<'a> Unit<'a> {
    pub fn new(session: &'a Session, path: &'a Path, language: Language) -> Self {
        Self { session, path, language, sources: SourceMap::default(), listing: String::new() }
    }

    pub fn translate(&mut self, product: Product, output: &Path) -> Result {
        let contents = match (product, self.language) {
            (Product::Preprocessed, Language::C) => self.preprocess()?,
            (Product::Diagnostics, Language::C | Language::Ir) => return self.parse().map(drop),
            (Product::Ir, Language::C | Language::Ir) => {
                text::print(&self.optimize()?.module).into()
            }
            (Product::Stage | Product::Assembly, Language::C | Language::Ir) => {
                self.compile()?.into()
            }
            (Product::Object, Language::C | Language::Ir | Language::Assembly) => {
                let scratch = files::scratch_folder()?;
                let object = scratch.path().join("unit.o");
                self.assemble(&object)?;
                files::read(&object)?
            }
            _ => {
                let path = self.path.display();
                return Err(format!(
                    "'{path}' is not an input for that stage; use -x c if it is C"
                )
                .into());
            }
        };
        self.prepare_to_write(output)?;
        files::write(output, &contents, DATA)
    }

    /// Makes sure that `output` is not a file that was read, and writes make's rule for it.
    pub fn prepare_to_write(&self, output: &Path) -> Result {
        self.protect(output)?;
        let options = &self.session.cli.source;
        if !options.dependencies && !options.user_dependencies {
            return Ok(());
        }
        let object = Product::Object.default_output(self.path);
        let target = if output == STANDARD_STREAM { &object } else { output };
        let path = options.rule_file.clone().unwrap_or_else(|| target.with_extension("d"));
        self.protect(&path)?;
        files::write(&path, &dependencies::rule(options, target, &self.sources), DATA)
    }

    pub fn protect(&self, output: &Path) -> Result {
        let read = self.sources.files().filter(|(_, origin)| *origin != Origin::BuiltIn);
        files::protect(
            self.session.files().map(|(path, _)| path).chain(read.map(|(path, _)| path)),
            output,
        )
    }

    /// `object` is in a scratch folder, where the assembly can go too.
    pub fn assemble(&mut self, object: &Path) -> Result {
        if self.language == Language::Assembly {
            return toolchain::assemble(self.session, self.path, object);
        }
        let assembly = object.with_extension("s");
        files::write(&assembly, self.compile()?.as_bytes(), DATA)?;
        toolchain::assemble(self.session, &assembly, object)
    }

    /// Runs `main`, and returns its exit status.
    pub fn interpret(&self, module: &ir::Module) -> Result<i32> {
        let arguments =
            self.session.cli.arguments.iter().map(|argument| argument.to_string_lossy());
        let arguments: Vec<_> =
            [self.path.to_string_lossy()].into_iter().chain(arguments).map(String::from).collect();
        let (stdout, stderr) = (&mut io::stdout(), &mut io::stderr());
        minicc_runner::program::interpret(module, &arguments, stdout, stderr)
            .map_err(|error| self.report(error))
    }

    fn preprocess(&mut self) -> Result<Vec<u8>> {
        let source = &self.session.cli.source;
        let listing = match (source.list_macros, source.no_line_markers) {
            (true, _) => Listing::Macros,
            (false, true) => Listing::Plain,
            (false, false) => Listing::WithLineMarkers,
        };
        let (text, options) = (files::read(self.path)?, &self.session.features.language);
        let outcome =
            minicc_frontend::preprocess(self.name(), text, options, listing, &mut self.sources);
        self.accept(outcome)
    }

    /// The IR before any pass.
    pub fn parse(&mut self) -> Result<Compiled> {
        let bytes = files::read(self.path)?;
        if self.session.cli.passes.explain.is_some() {
            self.listing = String::from_utf8_lossy(&bytes).into();
        }
        if self.language == Language::C {
            let options = &self.session.features.language;
            let outcome = minicc_frontend::compile(self.name(), bytes, options, &mut self.sources);
            return self.accept(outcome);
        }
        let source = String::from_utf8_lossy(&bytes);
        let base = self
            .sources
            .add_file(self.name(), source.as_bytes().into())
            .ok_or("the input is too large")?;
        let module = text::parse(&source, base).map_err(|error| self.report(error))?;
        minicc_mid::verify::verify(&module).map_err(|error| self.report(error))?;
        Ok(Compiled { module, kernels: Vec::new() })
    }

    /// The IR after the optimizer, or after the passes that were asked for.
    pub fn optimize(&mut self) -> Result<Compiled> {
        let Compiled { module, kernels } = self.parse()?;
        Ok(Compiled {
            module: self.run_passes(module, minicc_backend::optimize, text::print)?,
            kernels,
        })
    }

    /// Assembly, or the code as it is after the passes that were asked for.
    pub fn compile(&mut self) -> Result<String> {
        let module = self.parse()?.module;
        self.generate(module)
    }

    pub fn generate(&self, module: Module) -> Result<String> {
        self.run_passes(module, minicc_backend::compile, String::clone)
    }

    fn run_passes<T>(
        &self,
        module: Module,
        passes: Passes<T>,
        print: fn(&T) -> String,
    ) -> Result<T> {
        let settings = &self.session.settings;
        let Some(path) = &self.session.cli.passes.explain else {
            return passes(module, settings, &mut |pass, code| eprint!("; After {pass}\n{code}"))
                .map_err(|error| self.report(error));
        };
        let (first, mut dumps) = (text::print(&module), Vec::new());
        let result =
            passes(module, settings, &mut |pass, code| dumps.push((pass.into(), code.into())))
                .map_err(|error| self.report(error))?;
        let page = explain::page(
            &self.name().to_string_lossy(),
            &self.listing,
            &first,
            &dumps,
            &print(&result),
        );
        self.protect(path)?;
        files::write(path, page.as_bytes(), DATA)?;
        Ok(result)
    }

    fn name(&self) -> &'a Path {
        if self.path == STANDARD_STREAM { "<stdin>".as_ref() } else { self.path }
    }

    fn accept<T>(&self, outcome: Outcome<T>) -> Result<T> {
        outcome.diagnostics.iter().for_each(|diagnostic| self.show(diagnostic));
        outcome.product.ok_or(Error::Reported)
    }

    pub fn report(&self, error: ir::Error) -> Error {
        self.show(&error.into());
        Error::Reported
    }

    fn show(&self, diagnostic: &Diagnostic) {
        let color = self.session.features.color.unwrap_or_else(|| io::stderr().is_terminal());
        eprint!("{}", self.sources.render(diagnostic, color));
    }
}
