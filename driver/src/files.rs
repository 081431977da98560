//! Reading inputs, and writing outputs so that a failure loses no file and leaves no partial one.

use crate::error::{Result, cannot};
use std::fs::{self, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

/// The path that stands for standard input or output.
pub const STANDARD_STREAM: &str = "-";

/// What messages call standard input.
pub const STANDARD_INPUT_NAME: &str = "<stdin>";

/// Windows editors put it at the start of UTF-8.
pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Permissions, before the umask.
pub const DATA: u32 = 0o666;
pub const EXECUTABLE: u32 = 0o777;

pub fn read(path: &Path) -> Result<Vec<u8>> {
    if path != STANDARD_STREAM {
        return fs::read(path).map_err(cannot("read", path));
    }
    let mut text = Vec::new();
    io::stdin().read_to_end(&mut text).map_err(cannot("read", path))?;
    Ok(text)
}

pub fn write(path: &Path, contents: &[u8], mode: u32) -> Result {
    let written = if path == STANDARD_STREAM {
        io::stdout().write_all(contents).and_then(|()| io::stdout().flush())
    } else if path.symlink_metadata().is_ok_and(|existing| !existing.is_file()) {
        // A device such as /dev/null, a pipe or a link must stay what it is.
        fs::OpenOptions::new()
            .write(true)
            .create(true)
            .truncate(true)
            .mode(mode)
            .open(path)
            .and_then(|mut file| file.write_all(contents))
    } else {
        replace(path, contents, mode)
    };
    written.map_err(cannot("write", path))
}

fn replace(path: &Path, contents: &[u8], mode: u32) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidFilename)?;
    let temporary =
        tempfile::Builder::new().permissions(Permissions::from_mode(mode)).tempfile_in(folder);
    // The full error would name the temporary file, which means nothing to the user.
    let mut temporary = temporary.map_err(|error| error.kind())?;
    temporary.as_file_mut().write_all(contents)?;
    temporary.persist(path)?;
    Ok(())
}

/// Fails if `output` is one of the inputs, under any name.
pub fn protect<'a>(inputs: impl IntoIterator<Item = &'a Path>, output: &Path) -> Result {
    let identity = |path: &Path| {
        let file = path.metadata().ok().filter(|file| file.is_file() && path != STANDARD_STREAM)?;
        Some((file.dev(), file.ino()))
    };
    let Some(written) = identity(output) else { return Ok(()) };
    match inputs.into_iter().find(|input| identity(input) == Some(written)) {
        Some(input) => Err(format!(
            "the output '{}' would overwrite the input '{}'",
            output.display(),
            input.display()
        )
        .into()),
        None => Ok(()),
    }
}

pub fn scratch_folder() -> Result<tempfile::TempDir> {
    tempfile::tempdir().map_err(cannot("make a directory in", &std::env::temp_dir()))
}
