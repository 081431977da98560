//! What the command line means: the target, the front end's options, and each input's kind.

use crate::cli::{Cli, in_order, placed};
use crate::error::Result;
use crate::features::Features;
use crate::files::STANDARD_STREAM;
use crate::{spelling, toolchain};
use clap::{ArgMatches, CommandFactory, FromArgMatches};
use minicc_backend::{Level, Settings, Target};
use minicc_frontend::{Headers, MacroOption, Platform, Standard};
use minicc_runtime::headers::{GPU_HEADERS, HEADERS};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Session {
    pub cli: Cli,
    pub target: Target,
    pub features: Features,
    pub settings: Settings,
    /// Files and linker options, whose order matters to the linker.
    pub inputs: Vec<Input>,
}

pub enum Input {
    File(PathBuf, Language),
    LinkerOption(Vec<OsString>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    Ir,
    Assembly,
    /// Anything else goes to the linker.
    Object,
}

impl Session {
    pub fn parse(words: impl Iterator<Item = OsString>) -> Result<Self> {
        let mut command = Cli::command();
        command.build();
        let words = spelling::regularize(words, &command)?;
        let matches = command.try_get_matches_from(words).map_err(|error| {
            if !error.use_stderr() {
                error.exit();
            }
            // Keep the complaint, without clap's heading and usage line.
            let text = error.to_string();
            text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default().to_owned()
        })?;
        let cli = Cli::from_arg_matches(&matches)?;
        let target = Target::parse(&cli.code.target, cli.code.mcpu.as_deref())?;
        let level = match cli.code.level.as_deref() {
            None => Level::default_for(target),
            Some("0") => Level::O0,
            Some("1" | "g") => Level::O1,
            Some("s" | "z") => Level::Os,
            Some(_) => Level::O2,
        };
        let (inputs, settings) = (inputs(&cli, &matches)?, Settings::new(target, level));
        let mut session = Self { cli, target, features: Features::default(), settings, inputs };
        session.configure_front_end(&matches)?;
        session.configure_back_end()?;
        Ok(session)
    }

    pub fn files(&self) -> impl Iterator<Item = (&Path, Language)> {
        self.inputs.iter().filter_map(|input| match input {
            Input::File(path, language) => Some((path.as_path(), *language)),
            Input::LinkerOption(_) => None,
        })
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
        options.warnings.silent = source.no_warnings;
        for switch in &source.warnings {
            // As in gcc, switching off a warning that does not exist is harmless.
            if !options.warnings.apply(switch) && !switch.starts_with("no-") && !source.no_warnings
            {
                eprintln!("minicc: warning: unknown warning option '-W{switch}'");
            }
        }
        Ok(())
    }

    fn configure_back_end(&mut self) -> Result {
        let (passes, settings) = (&self.cli.passes, &mut self.settings);
        settings.function_sections = self.features.function_sections;
        settings.data_sections = self.features.data_sections;
        settings.promote_half = self.cli.code.mhalf.is_some();
        settings.note_locations = self.cli.run;
        settings.verify_each = passes.verify_each;
        settings.threads = self.features.threads;
        settings.print_after_all = passes.print_after_all || passes.explain.is_some();
        check_pass_names(&passes.run_pass, || minicc_backend::runnable_passes(self.target))?;
        settings.run_passes = passes.run_pass.clone();
        check_pass_names(passes.stop_after.as_slice(), || minicc_backend::pass_names(settings))?;
        if self.cli.interpret {
            check_pass_names(passes.stop_after.as_slice(), || {
                minicc_backend::runnable_passes(self.target)
            })?;
        }
        settings.stop_after = passes.stop_after.clone();
        check_pass_names(&passes.print_after, || minicc_backend::pass_names(settings))?;
        settings.print_after = passes.print_after.clone();
        Ok(())
    }

    fn macros(&self, matches: &ArgMatches) -> Vec<MacroOption> {
        let mut own = Vec::new();
        if self.target.is_gpu() {
            own.extend([
                "__AMDGCN__".into(),
                "__AMDGPU__".into(),
                format!("__{}__", self.target.cpu()),
            ]);
        }
        if self.settings.level == Level::Os {
            own.push("__OPTIMIZE_SIZE__".into());
        }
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
        if source.nostdinc {
            return headers;
        }
        headers.embedded = if self.target.is_gpu() { GPU_HEADERS } else { HEADERS };
        if let Some(root) = source.sysroot.clone() {
            headers.library_dirs =
                Some(Arc::new(move || vec![root.join("usr/include"), root.join("include")]));
        } else if let Some(toolchain) = toolchain::gnu(self.target) {
            headers.library_dirs = Some(Arc::new(|| toolchain.header_dirs()));
            headers.missing_library_hint = Some(toolchain.missing_library());
        }
        headers
    }
}

fn check_pass_names(names: &[String], known: impl Fn() -> Vec<&'static str>) -> Result {
    match names.iter().find(|name| !known().contains(&name.as_str())) {
        Some(name) => {
            Err(format!("the pass '{name}' is not one of these: {}", known().join(", ")).into())
        }
        None => Ok(()),
    }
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
    for (id, option, values) in [
        ("libraries", "-l", &cli.link.libraries),
        ("linker_words", "-Xlinker", &cli.link.linker_words),
    ] {
        let words = |value: &OsString| Input::LinkerOption(vec![option.into(), value.clone()]);
        inputs.extend(placed(matches, id, values).map(|(at, value)| (at, words(value))));
    }
    Ok(in_order(inputs.into_iter()))
}

/// `named` is the value of the last `-x` before the file.
fn language(path: &Path, named: Option<&str>) -> Result<Language> {
    let extension = path.extension().and_then(|extension| extension.to_str());
    let refuse = |what: &str| {
        Err(format!("'{}' is {what}, which minicc does not compile", path.display()).into())
    };
    match named.filter(|&name| name != "none").or(extension) {
        Some("c" | "cpp-output" | "i" | "h" | "cu" | "hip") => Ok(Language::C),
        Some("ir") => Ok(Language::Ir),
        Some("assembler" | "s") => Ok(Language::Assembly),
        Some("C" | "c++" | "cc" | "cpp" | "cxx" | "hpp") => refuse("C++"),
        Some("S" | "sx") => refuse("assembly for the preprocessor"),
        None if path == STANDARD_STREAM => Ok(Language::C),
        _ => Ok(Language::Object),
    }
}
