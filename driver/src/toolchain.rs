//! Starts the assembler that suits the target, and the emulator that runs ARM programs.

use crate::error::{Result, cannot};
use crate::session::{Language, Session};
use crate::{gnu, tools};
use minicc_backend::Target;
use minicc_frontend::DebugLevel;
use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Command;

/// `source` is the language that the assembly came from.
pub fn assembler(
    session: &Session,
    source: Language,
    assembly: &Path,
    object: &Path,
) -> Result<Command> {
    let target = session.target;
    let mut command;
    if target.is_nvptx() {
        command = tools::command("ptxas", "nvidia-cuda-toolkit")?;
        command.args(["-arch", target.cpu()]).args(&session.cli.code.assembler_words);
        command.arg(assembly).arg("-o").arg(object);
        return Ok(command);
    } else if let Some(gnu) = gnu::toolchain(target) {
        command = gnu.binutil("as")?;
        command.args([gnu.machine, "-mthumb", "-mfloat-abi=soft", "-meabi=5"]);
        command.args((target == Target::ArmLinux).then_some("--noexecstack"));
    } else {
        command = tools::command("llvm-mc", "llvm-22")?;
        command.args(["-filetype=obj", "-triple", target.triple(), "-mcpu", target.cpu()]);
    }
    command.args(session.cli.source.include_dirs.iter().flat_map(|dir| [Path::new("-I"), dir]));
    // Compiled code describes its own lines.
    if session.features.language.debug != DebugLevel::None && !source.is_compiled() {
        command.arg(if target.is_gpu() { "-g" } else { "--gdwarf-4" });
    }
    command.args(&session.cli.code.assembler_words).arg(assembly).arg("-o").arg(object);
    Ok(command)
}

/// Runs an ARM Linux program, and returns its exit status as a shell would.
pub fn emulate(session: &Session, program: &Path, is_dynamic: bool) -> Result<i32> {
    let mut qemu = tools::command("qemu-arm", "qemu-user")?;
    if is_dynamic {
        // The loader and the C library lie under that root, and the user's own libraries where
        // the linker found them.
        let root = session
            .cli
            .source
            .sysroot
            .clone()
            .or_else(|| gnu::toolchain(session.target)?.library_root());
        qemu.args(root.iter().flat_map(|root| [Path::new("-L"), root]));
        let beside = session.files().filter_map(|(path, _)| path.parent());
        let folders = session.cli.link.library_dirs.iter().map(PathBuf::as_path).chain(beside);
        let folders = folders.map(|folder| Path::new(".").join(folder));
        let mut variable = OsString::from("LD_LIBRARY_PATH=");
        variable.push(std::env::join_paths(folders)?);
        qemu.arg("-E").arg(variable);
    }
    let arguments = &session.cli.arguments;
    let status =
        qemu.arg(program).args(arguments).status().map_err(cannot("run", Path::new("qemu-arm")))?;
    Ok(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1))
}
