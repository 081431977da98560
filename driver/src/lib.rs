//! The driver: reads the command line, takes each input as far as was asked, and links.
//!
//! This is the only crate that starts processes.

mod check_rules;
mod cli;
mod dependencies;
mod error;
mod explain;
mod features;
mod files;
mod launch;
mod library;
mod session;
mod spelling;
mod toolchain;
pub mod tools;
mod unit;

use error::{Error, Result, cannot};
use files::{DATA, EXECUTABLE, STANDARD_STREAM};
use minicc_backend::Target;
use minicc_mid::meter;
use session::{Input, Language, Session};
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use unit::{Product, Unit};

/// Runs minicc with these arguments, and returns its exit status.
pub fn main(arguments: impl Iterator<Item = OsString>) -> i32 {
    let outcome = Session::parse(arguments).and_then(|session| run(&session));
    let status = outcome.unwrap_or_else(|error| {
        error.report();
        1
    });
    eprint!("{}", meter::report().unwrap_or_default());
    status
}

fn run(session: &Session) -> Result<i32> {
    let cli = &session.cli;
    if session.features.time_report {
        meter::start();
    }
    if cli.verbose {
        eprintln!("minicc {}\nTarget: {}", env!("CARGO_PKG_VERSION"), session.target.triple());
    }
    if let Some(answer) = answer_question(session)? {
        files::write(STANDARD_STREAM.as_ref(), &[answer.as_bytes(), b"\n"].concat(), DATA)?;
    } else if cli.passes.check_rules {
        check_rules::run(session.files().map(|(path, _)| path))?;
    } else if cli.inputs.is_empty() {
        return if cli.verbose { Ok(0) } else { Err("no input files".into()) };
    } else if cli.interpret || cli.run {
        return execute(session);
    } else if let Some(product) = Product::requested(session) {
        translate_each(session, product)?;
    } else {
        let scratch = files::scratch_folder()?;
        link(session, scratch.path(), Some(cli.output.as_deref().unwrap_or("a.out".as_ref())))?;
    }
    Ok(0)
}

/// For an option that only prints something.
fn answer_question(session: &Session) -> Result<Option<OsString>> {
    let cli = &session.cli;
    Ok(if cli.print_libgcc_file_name {
        Some(library::archive(session.target, cli.verbose)?.into())
    } else if cli.passes.print_passes {
        Some(minicc_backend::pass_names(&session.settings).join("\n").into())
    } else {
        cli.dumpmachine.then(|| session.target.triple().into())
    })
}

fn translate_each(session: &Session, product: Product) -> Result {
    if session.cli.inputs.len() > 1 && session.cli.output.is_some() {
        return Err("-o names one file, but each input has its own output".into());
    }
    for_each(session.files(), |(path, language)| {
        let output = session.cli.output.clone().unwrap_or_else(|| product.default_output(path));
        Unit::new(session, path, language).translate(product, &output)
    })
}

/// Goes on after a failure, so that one run reports the errors of every file.
fn for_each<T>(items: impl Iterator<Item = T>, action: impl FnMut(T) -> Result) -> Result {
    let failures = items.map(action).filter_map(Result::err).map(|error| error.report()).count();
    if failures == 0 { Ok(()) } else { Err(Error::Reported) }
}

/// Links the program in `scratch`, copies it to `output`, and returns its path in `scratch`.
fn link(session: &Session, scratch: &Path, output: Option<&Path>) -> Result<PathBuf> {
    let mut words: Vec<OsString> = Vec::new();
    for_each(session.inputs.iter().enumerate(), |(index, input)| {
        match input {
            Input::LinkerOption(option) => words.extend_from_slice(option),
            Input::File(path, Language::Object) => {
                path.metadata().map_err(cannot("read", path))?;
                output.map_or(Ok(()), |output| files::protect([path.as_path()], output))?;
                words.push(path.into());
            }
            Input::File(path, language) => {
                // The linker's messages name the object, so it resembles the source.
                let mut name = OsString::from(format!("{index}-"));
                name.push(Product::Object.default_output(path));
                let mut unit = Unit::new(session, path, *language);
                unit.assemble(&scratch.join(&name))?;
                output.map_or(Ok(()), |output| unit.prepare_to_write(output))?;
                words.push(scratch.join(name).into());
            }
        }
        Ok(())
    })?;
    let program = scratch.join("a.out");
    toolchain::link(session, &words, &program)?;
    if let Some(output) = output {
        files::write(output, &files::read(&program)?, EXECUTABLE)?;
    }
    Ok(program)
}

/// `--run` and `--interpret`.
fn execute(session: &Session) -> Result<i32> {
    let cli = &session.cli;
    if cli.interpret || session.target.is_gpu() {
        let [(path, language @ (Language::C | Language::Ir))] =
            session.files().collect::<Vec<_>>()[..]
        else {
            return Err("running IR or a kernel takes one C or IR file".into());
        };
        let unit = &mut Unit::new(session, path, language);
        if session.target.is_gpu() {
            return launch::run(unit);
        }
        let module = unit.optimize()?.module;
        return unit.interpret(&module);
    }
    if session.target != Target::ArmLinux {
        return Err("--run needs an operating system: use -target arm, or --interpret".into());
    }
    let scratch = files::scratch_folder()?;
    toolchain::emulate(&link(session, scratch.path(), cli.output.as_deref())?, &cli.arguments)
}
