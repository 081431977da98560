//! The driver: reads the command line, takes each input as far as was asked, and links.
//!
//! This is the only crate that starts processes.

mod batch;
mod cache;
mod check_rules;
mod cli;
mod dependencies;
mod dry_run;
mod error;
mod explain;
mod features;
mod files;
mod gnu;
mod launch;
mod library;
mod link;
mod messages;
mod product;
mod questions;
mod rule_files;
mod schedule;
mod session;
mod spelling;
mod study;
mod toolchain;
pub mod tools;
mod unit;
mod warnings;

use error::{Result, cannot};
use files::{DATA, EXECUTABLE, STANDARD_STREAM};
use minicc_backend::Target;
use minicc_mid::meter;
use product::Product;
use session::{Language, Session};
use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::num::NonZero;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use unit::Unit;

/// Runs minicc with this command line, which starts with its own name, and returns its exit status.
pub fn main(mut words: impl Iterator<Item = OsString>) -> i32 {
    let arguments = words.next().and_then(|name| target_in_name(&name)).into_iter().chain(words);
    let outcome = Session::parse(arguments).and_then(|session| run(&session));
    let status = outcome.unwrap_or_else(|error| {
        error.report();
        1
    });
    eprint!("{}", meter::report().unwrap_or_default());
    status
}

/// Through a link called `arm-none-eabi-cc`, say, minicc compiles for that target.
fn target_in_name(program: &OsStr) -> Option<OsString> {
    let (triple, _) = Path::new(program).file_name()?.to_str()?.rsplit_once('-')?;
    Target::parse(triple, None).ok().map(|_| format!("--target={triple}").into())
}

fn run(session: &Session) -> Result<i32> {
    let cli = &session.cli;
    if session.features.time_report {
        meter::start();
    }
    if cli.verbose || cli.dry_run {
        eprint!("{}", questions::introduction(session));
    }
    if let Some(answer) = questions::answer(session)? {
        files::write(STANDARD_STREAM.as_ref(), &[answer.as_bytes(), b"\n"].concat(), DATA)?;
    } else if cli.passes.check_rules {
        check_rules::run(session.files().map(|(path, _)| path))?;
    } else if cli.inputs.is_empty() && (session.inputs.is_empty() || !links(session)) {
        return if cli.verbose || cli.dry_run { Ok(0) } else { Err("no input files".into()) };
    } else if cli.dry_run {
        dry_run::show(session)?;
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

fn links(session: &Session) -> bool {
    Product::requested(session).is_none() && !session.cli.interpret
}

fn translate_each(session: &Session, product: Product) -> Result {
    // A makefile's `-c $^` may name objects too, which gcc passes over.
    let (unused, sources): (Vec<_>, Vec<_>) = session.files().partition(|&(path, language)| {
        language == Language::Object
            && path.extension().is_some_and(|it| it == "o" || it == "a" || it == "so")
    });
    for (path, _) in unused {
        eprintln!("minicc: warning: '{}' is not used, because nothing is linked", path.display());
    }
    if sources.len() > 1 && session.cli.output.is_some() {
        return Err("-o names one file, but each input has its own output".into());
    }
    let share_output =
        !matches!(product, Product::Diagnostics | Product::Assembly | Product::Object);
    batch::for_each(
        sources.into_iter(),
        threads_for_files(session, share_output),
        |(path, language)| {
            let output = session
                .cli
                .output
                .clone()
                .unwrap_or_else(|| product.default_output_for(session, path));
            Unit::new(session, path, language).translate(product, &output)
        },
    )
}

/// Inputs that share a stream or an output file must take turns. Outputs are named after inputs.
fn threads_for_files(session: &Session, share_output: bool) -> Option<NonZero<usize>> {
    let (cli, mut names) = (&session.cli, HashSet::new());
    let has_own_name = |(path, _): (&Path, _)| {
        path != STANDARD_STREAM && names.insert(path.file_stem().map(ToOwned::to_owned))
    };
    let name_one_file = cli.study.are_given() || cli.rule.rule_file.is_some();
    if share_output || name_one_file || !session.files().all(has_own_name) {
        NonZero::new(1)
    } else {
        session.settings.threads
    }
}

/// Links the program in `scratch`, copies it to `output`, and returns its path in `scratch`.
fn link(session: &Session, scratch: &Path, output: Option<&Path>) -> Result<PathBuf> {
    if let Some(output) = output {
        let libraries = link::named_libraries(session);
        files::protect(
            session.named_files().chain(libraries.iter().map(PathBuf::as_path)),
            output,
        )?;
    }
    // Each input's rule for make goes to the one file that is named after the program.
    let threads = threads_for_files(session, session.cli.rule.is_by_product());
    batch::for_each(session.files().enumerate(), threads, |(index, (path, language))| {
        if language == Language::Object {
            return path.metadata().map(drop).map_err(cannot("read", path));
        }
        let mut unit = Unit::new(session, path, language);
        unit.assemble(&link::object_path(scratch, index, path))?;
        output.map_or(Ok(()), |output| unit.prepare_to_write(output))
    })?;
    let program = scratch.join("a.out");
    link::run(session, scratch, &program)?;
    // Asked only for its version or its options, the linker makes nothing.
    if let Some(output) = output.filter(|_| program.exists()) {
        let mode = if session.cli.link.relocatable { DATA } else { EXECUTABLE };
        files::write(output, &files::read(&program)?, mode)?;
    }
    Ok(program)
}

/// `--run` and `--interpret`.
fn execute(session: &Session) -> Result<i32> {
    let cli = &session.cli;
    if cli.interpret || session.target.is_gpu() {
        let [(path, language @ (Language::C | Language::Preprocessed | Language::Ir))] =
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
    let program = link(session, scratch.path(), cli.output.as_deref())?;
    toolchain::emulate(session, &program, link::is_dynamic(session))
}
