//! The runtime library's archive, which is built on first use and kept in the user's cache.

use crate::error::{Result, cannot};
use crate::session::Session;
use crate::unit::Unit;
use crate::{files, toolchain, tools};
use minicc_backend::Target;
use minicc_runtime::library::SOURCES;
use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

pub fn archive(target: Target, verbose: bool) -> Result<PathBuf> {
    let gnu = toolchain::gnu(target).ok_or("GPU code links no runtime library")?;
    let cache = dirs::cache_dir().ok_or("there is no cache directory; set XDG_CACHE_HOME")?;
    let folder =
        cache.join("minicc").join(format!("{}-{:016x}", target.triple(), compiler_identity()?));
    let archive = folder.join("libminicc.a");
    if !archive.exists() {
        let scratch = files::scratch_folder()?;
        let built = scratch.path().join("libminicc.a");
        let objects = compile(target, verbose, scratch.path())?;
        tools::run(gnu.binutil("ar")?.arg("rcsD").arg(&built).args(objects), verbose)?;
        fs::create_dir_all(&folder)
            .map_err(cannot("create the cache (set XDG_CACHE_HOME to move it)", &folder))?;
        // Compilers that race here write the same bytes, each in one step.
        files::write(&archive, &files::read(&built)?, files::DATA)?;
    }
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
    words.extend(verbose.then(|| "-v".into()));
    words.extend(
        SOURCES
            .iter()
            .filter(|(name, _)| name.ends_with(".c") || name.ends_with(".s"))
            .map(|(name, _)| folder.join(name).into()),
    );
    let session = Session::parse(words.into_iter())?;
    let objects = session.files().map(|(source, language)| {
        let object = source.with_extension("o");
        Unit::new(&session, source, language).assemble(&object).map(|()| object)
    });
    objects.collect()
}
