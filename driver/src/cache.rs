//! The user's cache, which any number of compilers may use at once.
//!
//! Each entry is a folder with one file. The file appears whole, in one step, so finding it takes no
//! lock. The folder's time of modification says when it was last wanted.

use crate::error::{Result, cannot};
use crate::files;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// Each build of the compiler has its own entries, so those of replaced ones must expire.
const UNUSED_LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub fn folder() -> Result<PathBuf> {
    Ok(dirs::cache_dir().ok_or("there is no cache directory; set XDG_CACHE_HOME")?.join("minicc"))
}

/// Sees that `file` exists, in an entry of the cache. If it does not, `make` gives its contents.
pub fn provide(file: &Path, make: impl FnOnce() -> Result<Vec<u8>>) -> Result {
    let entry = file.parent().expect("the file is in an entry");
    // A cache that is read-only still serves.
    _ = File::open(entry).and_then(|entry| entry.set_modified(SystemTime::now()));
    if file.exists() {
        return Ok(());
    }
    let lock = fs::create_dir_all(entry).and_then(|()| File::open(entry));
    let lock = lock.map_err(cannot("create the cache (set XDG_CACHE_HOME to move it)", entry))?;
    // Under `make -j` the others wait for the first. Where the file system has no locks, they all
    // write the same bytes.
    _ = lock.lock();
    if !file.exists() {
        files::write(file, &make()?, files::DATA)?;
        prune(&folder()?);
    }
    Ok(())
}

fn prune(cache: &Path) {
    for entry in fs::read_dir(cache).into_iter().flatten().flatten() {
        let age =
            entry.metadata().and_then(|it| it.modified()).ok().and_then(|it| it.elapsed().ok());
        if age > Some(UNUSED_LIFETIME) {
            _ = fs::remove_dir_all(entry.path());
        }
    }
}
