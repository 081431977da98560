//! The programs that take over from assembly: binutils and gcc's linking for ARM, LLVM's for a GPU.

use crate::error::{Result, cannot};
use crate::session::Session;
use crate::{library, tools};
use minicc_backend::Target;
use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A GNU cross toolchain, named as its programs and Debian's packages are.
pub struct Gnu {
    triple: &'static str,
    library_package: &'static str,
    /// Selects the instructions in the assembler, and the libraries in gcc.
    machine: &'static str,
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

    fn gcc(&self) -> Result<Command> {
        tools::command(&format!("{}-gcc", self.triple), &format!("gcc-{}", self.triple))
    }

    /// The directory that holds the C library's `lib` and `include`.
    fn library_root(&self) -> Option<PathBuf> {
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

pub fn assemble(session: &Session, assembly: &Path, object: &Path) -> Result {
    let target = session.target;
    let mut command;
    if let Some(gnu) = gnu(target) {
        command = gnu.binutil("as")?;
        command.args([gnu.machine, "-mthumb", "-mfloat-abi=soft", "-meabi=5"]);
        command.args((target == Target::ArmLinux).then_some("--noexecstack"));
    } else {
        command = tools::command("llvm-mc", "llvm-22")?;
        command.args(["-filetype=obj", "-triple", target.triple(), "-mcpu", target.cpu()]);
    }
    command.args(session.cli.source.include_dirs.iter().flat_map(|dir| [Path::new("-I"), dir]));
    tools::run(command.arg(assembly).arg("-o").arg(object), session.cli.verbose)
}

/// `inputs` are objects, libraries and the options among them.
pub fn link(session: &Session, inputs: &[OsString], output: &Path) -> Result {
    let mut command;
    if let Some(gnu) = gnu(session.target) {
        command = gcc_for_linking(session, gnu)?;
        // gcc adds libgcc and the C library last, so our routines are found first.
        command.args(inputs).arg(library::archive(session.target, session.cli.verbose)?);
    } else {
        command = tools::command("ld.lld", "lld-22")?;
        command
            .args(["-shared", "--no-undefined"])
            .args(inputs.iter().filter(|&word| word != "-Xlinker"));
    }
    let options = &session.cli.link;
    command.args(options.library_dirs.iter().flat_map(|dir| [Path::new("-L"), dir]));
    command.args(options.script.iter().flat_map(|script| [Path::new("-T"), script]));
    tools::run(command.arg("-o").arg(output), session.cli.verbose)
}

fn gcc_for_linking(session: &Session, gnu: &Gnu) -> Result<Command> {
    let (options, sysroot) = (&session.cli.link, &session.cli.source.sysroot);
    let mut command = gnu.gcc()?;
    if !options.nostdlib && sysroot.is_none() && gnu.library_root().is_none() {
        return Err(gnu.missing_library().into());
    }
    command.args([gnu.machine, "-mthumb", "-mfloat-abi=soft", "-static"]);
    command
        .args(options.nostdlib.then_some("-nostdlib"))
        .args(options.nostartfiles.then_some("-nostartfiles"));
    command.args(options.specs.iter().map(|specs| format!("--specs={specs}")));
    if let Some(root) = sysroot {
        // Debian's gcc looks in its own directories before the sysroot's, unless told otherwise.
        command
            .arg("--sysroot")
            .arg(root)
            .arg("-B")
            .arg(root.join("usr/lib"))
            .arg("-B")
            .arg(root.join("lib"));
    }
    Ok(command)
}

/// Runs an ARM Linux program, and returns its exit status as a shell would.
pub fn emulate(program: &Path, arguments: &[OsString]) -> Result<i32> {
    let mut qemu = tools::command("qemu-arm", "qemu-user")?;
    let status =
        qemu.arg(program).args(arguments).status().map_err(cannot("run", Path::new("qemu-arm")))?;
    Ok(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1))
}
