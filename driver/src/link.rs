//! The command that links: gcc for ARM, because it knows the C library's files, and lld for a GPU.
//!
//! A Linux program is static, and so runs on any system, unless it is asked to be dynamic or needs a
//! shared library.

use crate::error::Result;
use crate::gnu::{self, Gnu};
use crate::product::Product;
use crate::session::{Input, Language, Session};
use crate::{library, tools};
use minicc_backend::Target;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

/// glibc has these as archives, so there is no need to look.
const IN_THE_C_LIBRARY: &[&str] = &["c", "dl", "gcc", "m", "pthread", "rt"];

/// Where the object goes that is made of file number `index`. The linker's messages name it, so it
/// resembles the source.
pub fn object_path(scratch: &Path, index: usize, source: &Path) -> PathBuf {
    let mut name = OsString::from(format!("{index}-"));
    name.push(Product::Object.default_output(source));
    scratch.join(name)
}

/// Links the inputs, whose objects are in `scratch`.
pub fn run(session: &Session, scratch: &Path, output: &Path) -> Result {
    let mut command = command(session, scratch, output)?;
    if needs_runtime(session) {
        library::archive(session.target, session.cli.verbose)?;
    }
    tools::run(&mut command, session.cli.verbose)
}

pub fn command(session: &Session, scratch: &Path, output: &Path) -> Result<Command> {
    let (options, gnu) = (&session.cli.link, gnu::toolchain(session.target));
    let mut command = match gnu {
        Some(gnu) => gcc(session, gnu)?,
        None => lld(session)?,
    };
    let mut files = 0..;
    for input in &session.inputs {
        match input {
            Input::File(path, language) => {
                let object = object_path(scratch, files.next().unwrap_or_default(), path);
                command.arg(if *language == Language::Object { path } else { &object })
            }
            Input::Library(name) => command.arg("-l").arg(name),
            Input::LinkerWord(word) => command.args(gnu.map(|_| "-Xlinker")).arg(word),
        };
    }
    if needs_runtime(session) {
        // gcc adds libgcc and the C library last, so our routines are found first. They call each
        // other by conventions of their own, so no other library may stand in for one.
        command.arg(library::path(session.target)?);
        command.arg(format!("-Wl,--exclude-libs={}", library::ARCHIVE_NAME));
    }
    command.args(options.library_dirs.iter().flat_map(|dir| [Path::new("-L"), dir]));
    command.args(options.script.iter().flat_map(|script| [Path::new("-T"), script]));
    command.arg("-o").arg(output);
    Ok(command)
}

fn needs_runtime(session: &Session) -> bool {
    !session.target.is_gpu() && !session.cli.link.relocatable
}

fn lld(session: &Session) -> Result<Command> {
    if session.target.is_nvptx() {
        return Err(
            "PTX is not linked: use -S for the text that CUDA loads, or -c for a cubin".into()
        );
    }
    let mut command = tools::command("ld.lld", "lld-22")?;
    match session.cli.link.relocatable {
        true => command.arg("-r"),
        false => command.args(["-shared", "--no-undefined"]),
    };
    Ok(command)
}

fn gcc(session: &Session, gnu: &Gnu) -> Result<Command> {
    let (options, sysroot) = (&session.cli.link, &session.cli.source.sysroot);
    let mut command = gcc_with_libraries(session, gnu)?;
    let wants_library = !options.nostdlib && !options.nodefaultlibs && !options.relocatable;
    if wants_library && sysroot.is_none() && gnu.library_root().is_none() {
        return Err(gnu.missing_library().into());
    }
    let is_linux = session.target == Target::ArmLinux;
    command.arg(match is_dynamic(session) {
        true if !is_linux => return Err("bare metal has no dynamic linking".into()),
        true if options.shared => "-shared",
        true if options.pie => "-pie",
        true => "-no-pie",
        false if options.relocatable => "-r",
        false => "-static",
    });
    let switches = [
        (options.nostdlib, "-nostdlib"),
        (options.nostartfiles, "-nostartfiles"),
        (options.nodefaultlibs, "-nodefaultlibs"),
        (options.rdynamic && is_linux, "-rdynamic"),
        (options.pthread, "-pthread"),
        (options.static_libgcc, "-static-libgcc"),
        // CMake learns the libraries' folders from the linker's command line.
        (session.cli.verbose, "-v"),
    ];
    command.args(switches.into_iter().filter_map(|(is_on, switch)| is_on.then_some(switch)));
    command.args(session.features.linker.iter().map(|name| format!("-fuse-ld={name}")));
    Ok(command)
}

/// gcc, told which C library is meant.
pub fn gcc_with_libraries(session: &Session, gnu: &Gnu) -> Result<Command> {
    let mut command = gnu.gcc()?;
    command.args([gnu.machine, "-mthumb", "-mfloat-abi=soft"]);
    command.args(session.cli.link.specs.iter().map(|specs| format!("--specs={specs}")));
    if let Some(root) = &session.cli.source.sysroot {
        command.arg("--sysroot").arg(root);
        // Debian's gcc looks in its own directories before the sysroot's, unless told otherwise.
        command.arg("-B").arg(root.join("usr/lib")).arg("-B").arg(root.join("lib"));
    }
    Ok(command)
}

pub fn is_dynamic(session: &Session) -> bool {
    let (options, is_linux) = (&session.cli.link, session.target == Target::ArmLinux);
    let is_needed = || {
        session.inputs.iter().any(|input| match input {
            Input::File(path, Language::Object) => is_shared_library(path),
            Input::Library(name) => is_only_shared(session, name),
            _ => false,
        })
    };
    let may_choose = is_linux && !options.statically && !options.relocatable;
    options.shared
        || options.pie
        || options.dynamic
        || may_choose && (options.rdynamic || is_needed())
}

/// `libz.so`, or `libz.so.1.2`.
fn is_shared_library(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.trim_end_matches(|it: char| it == '.' || it.is_ascii_digit()).ends_with(".so")
}

/// Whether `-lNAME` finds a shared library, and no archive.
fn is_only_shared(session: &Session, name: &OsStr) -> bool {
    let found = in_library_dirs(session, name);
    if !found.is_empty() || IN_THE_C_LIBRARY.iter().any(|known| name == *known) {
        return !found.is_empty() && found.iter().all(|path| is_shared_library(path));
    }
    // gcc answers with the bare name if it has no such file.
    let is_installed = |file: &OsString| {
        let gcc = gnu::toolchain(session.target).map(|gnu| gcc_with_libraries(session, gnu));
        let question = [OsStr::new("-print-file-name="), file].join(OsStr::new(""));
        let answer = gcc.and_then(|gcc| tools::ask(gcc.ok()?.arg(question)));
        answer.is_some_and(|path| *file != *path)
    };
    file_names(name)
        .iter()
        .find(|file| is_installed(file))
        .is_some_and(|it| is_shared_library(it.as_ref()))
}

/// The files that `-lNAME` can mean, the archive first.
fn file_names(name: &OsStr) -> Vec<OsString> {
    match name.to_str().and_then(|name| name.strip_prefix(':')) {
        Some(exact) => vec![exact.into()],
        None => [".a", ".so"].map(|end| ["lib".as_ref(), end.as_ref()].join(name)).into(),
    }
}

fn in_library_dirs(session: &Session, name: &OsStr) -> Vec<PathBuf> {
    let dirs = session.cli.link.library_dirs.iter();
    let paths = dirs.flat_map(|dir| file_names(name).into_iter().map(|file| dir.join(file)));
    paths.filter(|path| path.exists()).collect()
}

/// The user's own files that `-l` options name.
pub fn named_libraries(session: &Session) -> Vec<PathBuf> {
    session.cli.link.libraries.iter().flat_map(|name| in_library_dirs(session, name)).collect()
}
