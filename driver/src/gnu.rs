//! The GNU cross toolchains for ARM: their programs, and where their C libraries are.

use crate::error::Result;
use crate::tools;
use minicc_backend::Target;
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

pub fn toolchain(target: Target) -> Option<&'static Gnu> {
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
