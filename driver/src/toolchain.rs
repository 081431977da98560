//! The outside toolchains: binutils, gcc and its C library for ARM, and LLVM's assembler for a GPU.

use crate::error::{Result, cannot};
use crate::session::{Language, Session};
use crate::tools;
use minicc_backend::Target;
use minicc_frontend::DebugLevel;
use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A GNU cross toolchain, named as its programs and Debian's packages are.
pub struct Gnu {
    pub triple: &'static str,
    library_package: &'static str,
    /// Selects the instructions in the assembler, and the libraries in gcc.
    pub machine: &'static str,
    /// Libraries that serve every architecture keep their headers here.
    shared_headers: Option<&'static str>,
}

pub fn gnu(target: Target) -> Option<&'static Gnu> {
    match target {
        Target::ArmLinux => Some(&Gnu {
            triple: "arm-linux-gnueabi",
            library_package: "libc6-dev-armel-cross",
            machine: "-march=armv7ve",
            shared_headers: Some("/usr/include"),
        }),
        Target::ArmBareMetal => Some(&Gnu {
            triple: "arm-none-eabi",
            library_package: "libnewlib-arm-none-eabi",
            machine: "-mcpu=cortex-m3",
            shared_headers: None,
        }),
        _ => None,
    }
}

impl Gnu {
    pub fn binutil(&self, name: &str) -> Result<Command> {
        tools::command(&format!("{}-{name}", self.triple), &format!("binutils-{}", self.triple))
    }

    pub fn gcc(&self) -> Result<Command> {
        tools::command(&format!("{}-gcc", self.triple), &format!("gcc-{}", self.triple))
    }

    /// The directory that holds the C library's `lib` and `include`.
    pub fn library_root(&self) -> Option<PathBuf> {
        self.usual_library_root().or_else(|| self.library_root_by_asking())
    }

    /// Starting gcc takes as long as compiling a small file, so its usual places are tried first.
    fn usual_library_root(&self) -> Option<PathBuf> {
        let gcc = Path::new(self.gcc().ok()?.get_program()).canonicalize().ok()?;
        // A wrapper such as ccache says nothing of where the real one is.
        gcc.file_name()?.to_str().filter(|name| name.starts_with(self.triple))?;
        let prefix = gcc.parent()?.parent()?;
        let roots = [prefix.join(self.triple), prefix.join("lib").join(self.triple)];
        roots.into_iter().find(|root| root.join("lib/libc.a").is_file())
    }

    fn library_root_by_asking(&self) -> Option<PathBuf> {
        // gcc answers with the bare name if it has no such file, and that has no grandparent.
        let archive = tools::ask(self.gcc().ok()?.arg("-print-file-name=libc.a"))?;
        Path::new(&archive).parent()?.parent()?.canonicalize().ok()
    }

    pub fn header_dirs(&self) -> Vec<PathBuf> {
        let Some(root) = self.library_root() else { return Vec::new() };
        [root.join("include")].into_iter().chain(self.shared_headers.map(PathBuf::from)).collect()
    }

    pub fn missing_library(&self) -> String {
        tools::missing(
            "the C library",
            &format!("{} with gcc-{}", self.library_package, self.triple),
        )
    }
}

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
    } else if let Some(gnu) = gnu(target) {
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
        let root =
            session.cli.source.sysroot.clone().or_else(|| gnu(session.target)?.library_root());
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
