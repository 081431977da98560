//! The runtime library's archive, which is built on first use and kept in the user's cache.

use crate::error::{Result, cannot};
use crate::session::Session;
use crate::unit::Unit;
use crate::{batch, cache, files, gnu, tools};
use minicc_backend::Target;
use minicc_runtime::library::SOURCES;
use std::env;
use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

pub const ARCHIVE_NAME: &str = "libminicc.a";

/// Where the archive is, or will be.
pub fn path(target: Target) -> Result<PathBuf> {
    let key = format!("{}-{:016x}", target.triple(), compiler_identity()?);
    Ok(cache::folder()?.join(key).join(ARCHIVE_NAME))
}

pub fn archive(target: Target, verbose: bool) -> Result<PathBuf> {
    let gnu = gnu::toolchain(target).ok_or("GPU code links no runtime library")?;
    let archive = path(target)?;
    cache::provide(&archive, || {
        let scratch = files::scratch_folder()?;
        let built = scratch.path().join(ARCHIVE_NAME);
        let objects = compile(target, verbose, scratch.path())?;
        // Left to guess the format, ar loads every linker plugin, which takes longer than all the rest.
        let options = ["--target=elf32-littlearm", "rcsD"];
        tools::run(gnu.binutil("ar")?.args(options).arg(&built).args(objects), verbose)?;
        files::read(&built)
    })?;
    Ok(archive)
}

/// Changes whenever the compiler does, and costs less than reading it.
fn compiler_identity() -> Result<u64> {
    let path = env::current_exe()?;
    let file = path.metadata().map_err(cannot("examine", &path))?;
    let mut hasher = DefaultHasher::new();
    (&path, file.len(), file.modified()?, SOURCES).hash(&mut hasher);
    Ok(hasher.finish())
}

/// The user's options must not reach the library, so it has a command line of its own.
fn compile(target: Target, verbose: bool, folder: &Path) -> Result<Vec<PathBuf>> {
    for (name, text) in SOURCES {
        files::write(&folder.join(name), text.as_bytes(), files::DATA)?;
    }
    let options =
        ["-target", target.triple(), "-O2", "-ffreestanding", "-ffunction-sections", "-I"];
    let mut words: Vec<OsString> = options.map(Into::into).into();
    words.push(folder.into());
    // Shared libraries link it too.
    words.extend((target == Target::ArmLinux).then(|| "-fPIC".into()));
    words.extend(verbose.then(|| "-v".into()));
    words.extend(
        SOURCES
            .iter()
            .filter(|(name, _)| name.ends_with(".c") || name.ends_with(".s"))
            .map(|(name, _)| folder.join(name).into()),
    );
    let mut session = Session::parse(words.into_iter())?;
    // It passes no enumerations, so it suits programs with either size of them.
    session.settings.short_enums = None;
    // A debugger needs this to step over a call, and would step into it if it had lines.
    session.settings.describe_frames = true;
    let object = |source: &Path| source.with_extension("o");
    batch::for_each(session.files(), None, |(source, language)| {
        Unit::new(&session, source, language).assemble(&object(source))
    })?;
    Ok(session.files().map(|(source, _)| object(source)).collect())
}
