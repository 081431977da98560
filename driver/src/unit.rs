//! One input file on its way through the front end, the back end and the assembler.

use crate::error::{Error, Result};
use crate::files::{self, BYTE_ORDER_MARK, DATA, STANDARD_INPUT_NAME, STANDARD_STREAM};
use crate::product::Product;
use crate::schedule::Goal;
use crate::session::{Language, Session};
use crate::{dependencies, study, toolchain, tools};
use minicc_backend::study::Code;
use minicc_frontend::{Compiled, Listing, Options, Origin, Outcome, SourceMap};
use minicc_mid::ir::{self, Module};
use minicc_mid::text;
use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};

pub struct Unit<'a> {
    pub session: &'a Session,
    pub path: &'a Path,
    language: Language,
    pub sources: SourceMap,
    /// An input that is machine IR, from when it is parsed until it is compiled.
    resumed: Option<Code>,
}

impl<'a> Unit<'a> {
    pub fn new(session: &'a Session, path: &'a Path, language: Language) -> Self {
        Self { session, path, language, sources: SourceMap::default(), resumed: None }
    }

    pub fn translate(&mut self, product: Product, output: &Path) -> Result {
        let language = self.language;
        let contents = match product {
            Product::Rule if language.has_macros() => {
                self.preprocess()?;
                let path = self.session.cli.rule.rule_file.as_deref().unwrap_or(output);
                return self.write_rule(path, &Product::Object.default_output(self.path));
            }
            Product::Preprocessed if language.has_macros() => self.preprocess()?,
            Product::Assembly if language == Language::AssemblyWithMacros => self.preprocess()?,
            Product::Diagnostics if language.is_compiled() => return self.parse().map(drop),
            Product::Ir if language.is_compiled() => text::print(&self.optimize()?.module).into(),
            Product::Stage | Product::Assembly if language.is_compiled() => self.compile()?.into(),
            Product::Object if language != Language::Object => {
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
        let options = &self.session.cli.rule;
        // As in gcc, a file that no preprocessor reads gets no rule.
        if !options.is_by_product() || matches!(self.language, Language::Assembly) {
            return Ok(());
        }
        let object = Product::Object.default_output(self.path);
        let target = if output == STANDARD_STREAM { &object } else { output };
        self.write_rule(options.rule_file.as_ref().unwrap_or(&target.with_extension("d")), target)
    }

    fn write_rule(&self, path: &Path, target: &Path) -> Result {
        self.protect(path)?;
        files::write(path, &dependencies::rule(&self.session.cli.rule, target, &self.sources), DATA)
    }

    pub fn protect(&self, output: &Path) -> Result {
        let read = self.sources.files().filter(|(_, origin)| *origin != Origin::BuiltIn);
        files::protect(self.session.named_files().chain(read.map(|(path, _)| path)), output)
    }

    /// `object` is in a scratch folder, where the assembly can go too.
    pub fn assemble(&mut self, object: &Path) -> Result {
        let mut assembly = self.assembly_path(object);
        match self.language {
            Language::Assembly if self.path.is_file() => {
                // Assemblers take a byte-order mark for part of the first word.
                if let Some(text) = files::read(self.path)?.strip_prefix(BYTE_ORDER_MARK) {
                    assembly = object.with_extension("s");
                    let marker = format!("# 1 {:?}\n", self.path);
                    files::write(&assembly, &[marker.as_bytes(), text].concat(), DATA)?;
                }
            }
            Language::Assembly => {}
            Language::AssemblyWithMacros => files::write(&assembly, &self.preprocess()?, DATA)?,
            _ => files::write(&assembly, self.compile()?.as_bytes(), DATA)?,
        }
        let mut assembler = toolchain::assembler(self.session, self.language, &assembly, object)?;
        tools::run(&mut assembler, self.session.cli.verbose)
    }

    /// What the assembler reads to make `object`.
    pub fn assembly_path(&self, object: &Path) -> PathBuf {
        if self.language == Language::Assembly {
            self.path.into()
        } else {
            object.with_extension("s")
        }
    }

    /// The front end's options, as they apply to this kind of input.
    fn options(&self) -> Cow<'a, Options> {
        let mut options = Cow::Borrowed(&self.session.features.language);
        match self.language {
            Language::AssemblyWithMacros => options.to_mut().is_assembly = true,
            // They have had their effect, and a second one could differ.
            Language::Preprocessed => {
                options.to_mut().macros.clear();
                options.to_mut().forced_includes.clear();
            }
            _ => {}
        }
        options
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
        let (text, options) = (files::read(self.path)?, &self.options());
        let outcome =
            minicc_frontend::preprocess(self.name(), text, options, listing, &mut self.sources);
        self.accept(outcome)
    }

    /// The IR before any pass.
    pub fn parse(&mut self) -> Result<Compiled> {
        let bytes = files::read(self.path)?;
        if self.language != Language::Ir {
            let options = &self.options();
            let outcome = minicc_frontend::compile(self.name(), bytes, options, &mut self.sources);
            return self.accept(outcome);
        }
        let source = String::from_utf8_lossy(&bytes);
        let base = self
            .sources
            .add_file(self.name(), source.as_bytes().into())
            .ok_or("the input is too large")?;
        let code = Code::parse(&source, base, &self.session.settings)
            .map_err(|error| self.report(error))?;
        let mut module = match code.machine_step() {
            Some(_) => self.resumed.insert(code).module.clone(),
            None => code.module,
        };
        minicc_frontend::describe_lines(&mut module, self.name(), &self.options(), &self.sources);
        Ok(Compiled { module, kernels: Vec::new() })
    }

    /// The IR after the optimizer, or after the passes that were asked for.
    pub fn optimize(&mut self) -> Result<Compiled> {
        let Compiled { module, kernels } = self.parse()?;
        let module = match self.is_studied() {
            true => self.study(module, Goal::Ir)?.code.module,
            false => minicc_backend::optimize(module, &self.session.settings)
                .map_err(|error| self.report(error))?,
        };
        Ok(Compiled { module, kernels })
    }

    /// Assembly, or the code as it is after the passes that were asked for.
    pub fn compile(&mut self) -> Result<String> {
        let module = self.parse()?.module;
        self.generate(module)
    }

    pub fn generate(&mut self, module: Module) -> Result<String> {
        let settings = &self.session.settings;
        if !self.is_studied() {
            return minicc_backend::compile(module, settings).map_err(|error| self.report(error));
        }
        let study::Outcome { code, assembly, .. } = self.study(module, Goal::Assembly)?;
        Ok(assembly.unwrap_or_else(|| code.text(settings)))
    }

    fn is_studied(&self) -> bool {
        self.resumed.is_some() || self.session.cli.study.are_given()
    }

    fn study(&mut self, module: Module, goal: Goal) -> Result<study::Outcome<'a>> {
        let code = self.resumed.take().unwrap_or_else(|| module.into());
        let outcome = study::run(self.session, self.name(), &mut self.sources, code, goal)?;
        outcome.files.iter().try_for_each(|(path, _)| self.protect(path))?;
        outcome
            .files
            .iter()
            .try_for_each(|(path, text)| files::write(path, text.as_bytes(), DATA))?;
        Ok(outcome)
    }

    pub fn name(&self) -> &'a Path {
        if self.path == STANDARD_STREAM { STANDARD_INPUT_NAME.as_ref() } else { self.path }
    }

    fn accept<T>(&self, outcome: Outcome<T>) -> Result<T> {
        outcome
            .diagnostics
            .iter()
            .for_each(|diagnostic| self.session.show(&self.sources, diagnostic));
        outcome.product.ok_or(Error::Reported)
    }

    pub fn report(&self, error: ir::Error) -> Error {
        self.session.report(&self.sources, error)
    }
}
