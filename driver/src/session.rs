//! What the command line means: the target, the front end's options, and each input's kind.

use crate::cli::{Cli, CodeOptions, in_order, placed};
use crate::error::{Error, Result};
use crate::features::Features;
use crate::files::STANDARD_STREAM;
use crate::schedule::Schedule;
use crate::spelling::{self, CommandLine};
use crate::{gnu, messages, warnings};
use clap::{ArgMatches, CommandFactory, FromArgMatches};
use minicc_backend::{Level, Placement, Settings, Target};
use minicc_frontend::{
    DebugLevel, Diagnostic, Headers, MacroOption, Platform, SourceMap, Standard,
};
use minicc_mid::ir;
use minicc_runtime::headers::{GPU_HEADERS, HEADERS};
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub struct Session {
    pub cli: Cli,
    pub target: Target,
    pub features: Features,
    pub settings: Settings,
    /// Files and linker options, whose order matters to the linker.
    pub inputs: Vec<Input>,
    response_files: Vec<PathBuf>,
    schedule: OnceLock<Schedule>,
}

pub enum Input {
    File(PathBuf, Language),
    /// What follows `-l`.
    Library(OsString),
    LinkerWord(OsString),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    /// C that has been through the preprocessor.
    Preprocessed,
    Ir,
    Assembly,
    /// Assembly that goes through the preprocessor first.
    AssemblyWithMacros,
    /// Anything else goes to the linker.
    Object,
}

impl Language {
    /// Whether it goes through the optimizer and the back end.
    pub fn is_compiled(self) -> bool {
        matches!(self, Self::C | Self::Preprocessed | Self::Ir)
    }

    pub fn has_macros(self) -> bool {
        matches!(self, Self::C | Self::Preprocessed | Self::AssemblyWithMacros)
    }
}

impl Session {
    pub fn parse(words: impl Iterator<Item = OsString>) -> Result<Self> {
        let mut command = Cli::command();
        command.build();
        let CommandLine { words, response_files } = spelling::regularize(words, &command)?;
        let matches = command.try_get_matches_from(words).map_err(|error| {
            if !error.use_stderr() {
                error.exit();
            }
            // Keep the complaint, without clap's heading and usage line.
            let text = error.to_string();
            text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default().to_owned()
        })?;
        let cli = Cli::from_arg_matches(&matches)?;
        let target = target(&cli.code)?;
        let level = match cli.code.level.as_deref() {
            None => Level::default_for(target),
            Some("0") => Level::O0,
            Some("1" | "g") => Level::O1,
            Some("s" | "z") => Level::Os,
            Some(_) => Level::O2,
        };
        let (inputs, settings) = (inputs(&cli, &matches)?, Settings::new(target, level));
        let mut session = Self {
            cli,
            target,
            features: Features::default(),
            settings,
            inputs,
            response_files,
            schedule: OnceLock::new(),
        };
        session.configure_front_end(&matches)?;
        session.configure_back_end()?;
        Ok(session)
    }

    pub fn files(&self) -> impl Iterator<Item = (&Path, Language)> {
        self.inputs.iter().filter_map(|input| match input {
            Input::File(path, language) => Some((path.as_path(), *language)),
            _ => None,
        })
    }

    /// The files that the command line says to read, which no output may replace.
    pub fn named_files(&self) -> impl Iterator<Item = &Path> {
        let Cli { link, source, kernel, .. } = &self.cli;
        let others = [&self.response_files, &link.script, &source.include].into_iter().flatten();
        let own_parts = self.schedule.get().into_iter().flat_map(|it| &it.own_files);
        let others = others.chain(&kernel.other_code).chain(own_parts).map(PathBuf::as_path);
        self.files().map(|(path, _)| path).chain(others).chain(link.specs.iter().map(Path::new))
    }

    pub fn show(&self, sources: &SourceMap, diagnostic: &Diagnostic) {
        let color = self.features.color.unwrap_or_else(|| io::stderr().is_terminal());
        messages::say(sources.render(diagnostic, color));
    }

    pub fn report(&self, sources: &SourceMap, error: ir::Error) -> Error {
        self.show(sources, &error.into());
        Error::Reported
    }

    /// Code for a shared library has to be position-independent, so that need not be said twice.
    fn placement(&self) -> Result<Placement> {
        let link = &self.cli.link;
        let needed = match (link.shared, link.pie) {
            (true, _) => Placement::SharedLibrary,
            (_, true) => Placement::MovableProgram,
            _ => Placement::Fixed,
        };
        match self.features.placement.unwrap_or(needed) {
            // A GPU's code is position-independent anyway.
            _ if self.target.is_gpu() => Ok(Placement::Fixed),
            placement if placement == Placement::Fixed || self.target == Target::ArmLinux => {
                Ok(placement)
            }
            _ => Err("position-independent code needs Linux's loader; bare metal has none".into()),
        }
    }

    fn configure_front_end(&mut self, matches: &ArgMatches) -> Result {
        let implied = matches
            .index_of("level")
            .filter(|_| self.cli.code.level.as_deref() == Some("fast"))
            .map(|at| (at, "fast-math"));
        let given = placed(matches, "features", &self.cli.code.features)
            .map(|(at, switch)| (at, switch.as_str()));
        in_order(given.chain(implied))
            .into_iter()
            .try_for_each(|switch| self.features.apply(switch))?;
        self.settings.placement = self.placement()?;
        let (optimize, macros, headers) =
            (self.settings.level != Level::O0, self.macros(matches), self.headers());
        let (source, options) = (&self.cli.source, &mut self.features.language);
        options.platform = match self.target {
            Target::ArmLinux => Platform::ArmLinux,
            Target::ArmBareMetal => Platform::ArmBareMetal,
            _ => Platform::Gpu,
        };
        options.standard =
            standard(&source.std).ok_or_else(|| format!("unknown standard '{}'", source.std))?;
        options.strict_iso = !source.std.starts_with("gnu");
        options.optimize = optimize;
        options.macros = macros;
        options.forced_includes = source.include.clone();
        options.headers = headers;
        options.short_enums =
            self.features.short_enums.unwrap_or(self.target == Target::ArmBareMetal);
        options.debug = match self.cli.code.debug.as_deref() {
            None | Some("0") => DebugLevel::None,
            Some("1") => DebugLevel::Lines,
            _ if self.target.is_gpu() => DebugLevel::Lines,
            _ => DebugLevel::Full,
        };
        let is_for_debugger =
            options.debug == DebugLevel::Full && !self.cli.interpret && !self.cli.emit_ir;
        options.variables_in_memory = is_for_debugger && !optimize;
        options.warnings.silent = source.no_warnings;
        warnings::apply(&source.warnings, &mut options.warnings)
    }

    fn configure_back_end(&mut self) -> Result {
        let (passes, settings) = (&self.cli.passes, &mut self.settings);
        settings.function_sections = self.features.function_sections;
        settings.data_sections = self.features.data_sections;
        settings.describe_frames = self.features.language.debug != DebugLevel::None;
        settings.short_enums = Some(self.features.language.short_enums);
        settings.promote_half = self.cli.code.mhalf.is_some();
        settings.note_locations = self.cli.run;
        settings.verify_each = passes.verify_each;
        settings.threads = self.features.threads;
        settings.exits_soon = self.cli.inputs.len() == 1;
        settings.disabled_passes = self.cli.study.disable_pass.clone();
        let study = &self.cli.study;
        let names_one_file = study.explain.is_some() || !study.draw.is_empty();
        if names_one_file && self.files().filter(|(_, language)| language.is_compiled()).count() > 1
        {
            return Err(
                "--explain and -draw show one input; compile that one by itself, with -c".into()
            );
        }
        if study.are_given() { self.schedule().map(drop) } else { Ok(()) }
    }

    /// Made only if it is needed, so that an ordinary compilation starts no later.
    pub fn schedule(&self) -> Result<&Schedule> {
        if let Some(schedule) = self.schedule.get() {
            return Ok(schedule);
        }
        let schedule = Schedule::new(&self.cli.study, &self.settings)?;
        Ok(self.schedule.get_or_init(|| schedule))
    }

    fn macros(&self, matches: &ArgMatches) -> Vec<MacroOption> {
        let mut own = Vec::new();
        if let Some(number) = self.target.cpu().strip_prefix("sm_") {
            own.extend(["__NVPTX__".into(), format!("__CUDA_ARCH__={number}0")]);
        } else if self.target.is_gpu() {
            own.extend([
                "__AMDGCN__".into(),
                "__AMDGPU__".into(),
                format!("__{}__", self.target.cpu()),
            ]);
        }
        if self.settings.level == Level::Os {
            own.push("__OPTIMIZE_SIZE__".into());
        }
        let placement = self.settings.placement;
        let others = [
            (placement != Placement::Fixed, &["__PIC__=2", "__pic__=2"][..]),
            (placement == Placement::MovableProgram, &["__PIE__=2", "__pie__=2"]),
            (self.cli.link.pthread, &["_REENTRANT"]),
        ];
        own.extend(others.iter().filter(|it| it.0).flat_map(|it| it.1).map(|&name| name.into()));
        let source = &self.cli.source;
        let defined = placed(matches, "define", &source.define)
            .map(|(at, text)| (at, MacroOption::Define(text.clone())));
        let undefined = placed(matches, "undefine", &source.undefine)
            .map(|(at, name)| (at, MacroOption::Undefine(name.clone())));
        own.into_iter().map(MacroOption::Define).chain(in_order(defined.chain(undefined))).collect()
    }

    fn headers(&self) -> Headers {
        let source = &self.cli.source;
        let mut headers = Headers {
            quote_dirs: source.iquote.clone(),
            user_dirs: source.include_dirs.clone(),
            system_dirs: source.isystem.clone(),
            ..Headers::default()
        };
        let toolchain = gnu::toolchain(self.target).filter(|_| !source.nostdinc);
        let sysroot = source.sysroot.clone().filter(|_| !source.nostdinc);
        if !source.nostdinc {
            headers.embedded = if self.target.is_gpu() { GPU_HEADERS } else { HEADERS };
        }
        if sysroot.is_none() {
            headers.missing_library_hint = toolchain.map(|toolchain| toolchain.missing_library());
        }
        let last = source.idirafter.clone();
        let is_nano = self.cli.link.specs.iter().any(|specs| specs.ends_with("nano.specs"));
        headers.library_dirs = Some(Arc::new(move || {
            let library = match &sysroot {
                Some(root) => vec![root.join("usr/include"), root.join("include")],
                None => toolchain.map_or_else(Vec::new, |toolchain| toolchain.header_dirs()),
            };
            // The small newlib has structures of its own, which one header configures.
            let nano =
                library.iter().flat_map(|dir| ["newlib-nano", "nano"].map(|name| dir.join(name)));
            let nano = nano.filter(|dir| is_nano && dir.is_dir()).collect();
            [nano, library, last.clone()].concat()
        }));
        headers
    }
}

/// Makefiles that were written for `arm-none-eabi-gcc` name the chip, and no target.
fn target(code: &CodeOptions) -> Result<Target> {
    let (cpu, architecture) = (code.mcpu.as_deref(), code.march.as_deref());
    let is_microcontroller = cpu == Some("cortex-m3") || architecture == Some("armv7-m");
    let usual = if is_microcontroller { Target::ArmBareMetal.triple() } else { "arm" };
    Ok(Target::parse(code.target.as_deref().unwrap_or(usual), cpu)?)
}

fn standard(name: &str) -> Option<Standard> {
    Some(match name.strip_prefix("gnu").or(name.strip_prefix('c'))? {
        "89" | "90" => Standard::C89,
        "99" | "9x" => Standard::C99,
        "11" | "1x" => Standard::C11,
        "17" | "18" => Standard::C17,
        "23" | "2x" => Standard::C23,
        _ => return None,
    })
}

fn inputs(cli: &Cli, matches: &ArgMatches) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for (at, path) in placed(matches, "inputs", &cli.inputs) {
        let named =
            placed(matches, "language", &cli.language).take_while(|(from, _)| *from < at).last();
        inputs.push((
            at,
            Input::File(path.clone(), language(path, named.map(|(_, name)| name.as_str()))?),
        ));
    }
    let libraries = placed(matches, "libraries", &cli.link.libraries);
    inputs.extend(libraries.map(|(at, name)| (at, Input::Library(name.clone()))));
    let words = placed(matches, "linker_words", &cli.link.linker_words);
    inputs.extend(words.map(|(at, word)| (at, Input::LinkerWord(word.clone()))));
    Ok(in_order(inputs.into_iter()))
}

/// `named` is the value of the last `-x` before the file.
fn language(path: &Path, named: Option<&str>) -> Result<Language> {
    let extension = path.extension().and_then(|extension| extension.to_str());
    let refuse = |what: &str| {
        Err(format!("'{}' is {what}, which minicc does not compile", path.display()).into())
    };
    match named.filter(|&name| name != "none").or(extension) {
        Some("c" | "c-header" | "h" | "cu" | "hip") => Ok(Language::C),
        Some("cpp-output" | "i") => Ok(Language::Preprocessed),
        Some("ir" | "mir") => Ok(Language::Ir),
        Some("assembler" | "s" | "ptx") => Ok(Language::Assembly),
        Some("C" | "c++" | "cc" | "cpp" | "cxx" | "hpp") => refuse("C++"),
        Some("assembler-with-cpp" | "S" | "sx") => Ok(Language::AssemblyWithMacros),
        None if path == STANDARD_STREAM => Ok(Language::C),
        _ => Ok(Language::Object),
    }
}
