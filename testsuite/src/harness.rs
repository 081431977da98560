//! What all tests share: the compiler, the outside tools, and skipping a test that lacks one.

use libtest_mimic::{Completion, Failed, Trial};
use std::ffi::OsStr;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::{env, fs};
use tempfile::TempDir;

/// Where a program is installed, in a version that will do.
pub type FindTool = fn(&str) -> Option<PathBuf>;

pub type Outcome<T = ()> = Result<T, Failed>;

/// The programs that a test may require. Tests call them by these names, whatever their versions.
pub const TOOLS: &[&str] = &[
    "arm-linux-gnueabi-gcc",
    "arm-linux-gnueabi-nm",
    "arm-none-eabi-gcc",
    "autoconf",
    "chromium",
    "clang",
    "cmake",
    "csmith",
    "gdb-multiarch",
    "ld.lld",
    "llvm-dwarfdump",
    "llvm-mc",
    "llvm-objdump",
    "llvm-readelf",
    "ptxas",
    "make",
    "meson",
    "ninja",
    "python3",
    "qemu-arm",
    "qemu-system-arm",
    "z3",
];

/// What it takes to build an ARM program and run it.
pub const ARM: &[&str] = &["arm-linux-gnueabi-gcc", "qemu-arm"];

/// A hung program fails its test rather than the whole run. No test should come near this.
const TIMEOUT_SECONDS: u32 = 300;

pub struct Harness {
    /// Holds `bin`, with a link to each tool that was found, and the compiler's cache.
    home: TempDir,
}

impl Harness {
    pub fn new(minicc: &Path, find_tool: FindTool) -> Arc<Self> {
        let harness = Self { home: TempDir::new().expect("a temporary directory") };
        fs::create_dir(harness.bin()).expect("a directory for tools");
        let filecheck = if switch("MINICC_LLVM_FILECHECK") {
            find_tool("FileCheck").expect("LLVM's FileCheck is installed")
        } else {
            env::current_exe().expect("the test runner's path")
        };
        let found = TOOLS.iter().filter_map(|&name| Some((name, find_tool(name)?)));
        for (name, path) in found.chain([("minicc", minicc.into()), ("FileCheck", filecheck)]) {
            symlink(path, harness.bin().join(name)).expect("a link to a tool");
        }
        Arc::new(harness)
    }

    pub fn bin(&self) -> PathBuf {
        self.home.path().join("bin")
    }

    /// A test that gets an empty directory to work in, and is skipped unless `tools` are installed.
    /// The directory is kept if the test fails.
    pub fn trial(
        self: &Arc<Self>,
        name: impl Into<String>,
        tools: &[&str],
        test: impl FnOnce(&Workspace) -> Outcome + Send + 'static,
    ) -> Trial {
        let missing: Vec<_> =
            tools.iter().copied().filter(|tool| !self.bin().join(tool).exists()).collect();
        let skip = (!missing.is_empty()).then(|| format!("needs {}", missing.join(", ")));
        let harness = Arc::clone(self);
        Trial::ignorable_test(name, move || match skip {
            Some(reason) if switch("MINICC_REQUIRE_TOOLS") => Err(reason.into()),
            Some(reason) => Ok(Completion::ignored_with(reason)),
            None => {
                let workspace = Workspace { harness, folder: TempDir::new()? };
                let Err(failure) = test(&workspace) else { return Ok(Completion::Completed) };
                let (message, folder) =
                    (failure.message().unwrap_or_default(), workspace.folder.keep());
                Err(format!("{message}\n(the test's files are in {})", folder.display()).into())
            }
        })
    }
}

/// One test's directory, in which it runs commands.
pub struct Workspace {
    harness: Arc<Harness>,
    folder: TempDir,
}

impl Workspace {
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Outcome {
        let path = self.path(name);
        fs::create_dir_all(path.parent().expect("a path inside the folder"))?;
        Ok(fs::write(path, contents)?)
    }

    /// `minicc` and the tools are on its search path.
    pub fn command(&self, words: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
        self.command_within(TIMEOUT_SECONDS, words)
    }

    /// Past the time limit, the exit status is 124. A limit of zero is none.
    pub fn command_within(
        &self,
        seconds: u32,
        words: impl IntoIterator<Item: AsRef<OsStr>>,
    ) -> Command {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path =
            env::join_paths([self.harness.bin()].into_iter().chain(env::split_paths(&inherited)));
        let mut command = Command::new("timeout");
        command.arg(seconds.to_string()).args(words).current_dir(&self.folder).stdin(Stdio::null());
        command
            .env("PATH", path.expect("a search path"))
            .env("XDG_CACHE_HOME", self.harness.home.path());
        command
    }

    /// Runs a command line whose words contain no spaces, and returns what it printed.
    pub fn run(&self, line: &str) -> Outcome<String> {
        Ok(String::from_utf8_lossy(&output(&mut self.command(line.split_whitespace()))?)
            .into_owned())
    }
}

/// What a command prints, if it succeeds.
pub fn output(command: &mut Command) -> Outcome<Vec<u8>> {
    let output = command.output()?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let words: Vec<_> = command.get_args().skip(1).map(OsStr::to_string_lossy).collect();
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    Err(format!("{}\n{stdout:.4000}{stderr:.8000}{}", words.join(" "), output.status).into())
}

/// Whether an environment variable is set to 1.
pub fn switch(name: &str) -> bool {
    env::var_os(name).is_some_and(|value| value == "1")
}

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}
