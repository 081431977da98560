//! The options. `spelling` first rewrites a C compiler's command line into one that clap can read.

use crate::schedule::StudyOptions;
use clap::{ArgMatches, Parser};
use std::ffi::OsString;
use std::path::PathBuf;

/// Meson tells which options a compiler takes by whom this text names.
const VERSION: &str = concat!(
    env!("CARGO_PKG_VERSION"),
    "\nIts options follow those of gcc, which is the Free Software Foundation's compiler."
);

/// An optimizing C compiler for FPU-less ARM and for GPUs.
///
/// Options are spelled as for gcc and clang. Every long option also works after one dash.
#[derive(Parser)]
#[command(name = "minicc", args_override_self = true)]
#[command(version = VERSION)]
pub struct Cli {
    /// C (.c, .i), IR (.ir, .mir), assembly (.s, .S), objects and libraries; `-` is standard input
    pub inputs: Vec<PathBuf>,
    /// For the program that --run or --interpret starts
    #[arg(last = true)]
    pub arguments: Vec<OsString>,
    /// Write here; `-` is standard output
    #[arg(short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The language of the inputs that follow
    #[arg(short = 'x', value_parser = ["c", "c-header", "cpp-output", "ir", "assembler", "assembler-with-cpp", "none"])]
    pub language: Vec<String>,
    /// Show the commands that are run
    #[arg(short)]
    pub verbose: bool,
    /// Show them, and run none; also spelled -###
    #[arg(long)]
    pub dry_run: bool,

    /// Only preprocess
    #[arg(short = 'E', help_heading = "What to make")]
    pub preprocess: bool,
    /// Write the optimized IR, to standard output unless -o is given
    #[arg(long, help_heading = "What to make")]
    pub emit_ir: bool,
    /// Write assembly
    #[arg(short = 'S', help_heading = "What to make")]
    pub assembly: bool,
    /// Write object files
    #[arg(short = 'c', help_heading = "What to make")]
    pub object: bool,
    /// Build and run: under qemu-arm, in the AMDGCN simulator, or on an NVIDIA GPU
    #[arg(long, help_heading = "What to make", conflicts_with_all = ["interpret", "preprocess", "emit_ir", "assembly", "object", "stop_after", "run_pass"])]
    pub run: bool,
    /// Run the IR, as it is after -stop-after
    #[arg(long, help_heading = "What to make", conflicts_with_all = ["preprocess", "emit_ir", "assembly", "object", "output"])]
    pub interpret: bool,

    #[command(flatten)]
    pub code: CodeOptions,
    #[command(flatten)]
    pub source: SourceOptions,
    #[command(flatten)]
    pub rule: RuleOptions,
    #[command(flatten)]
    pub link: LinkOptions,
    #[command(flatten)]
    pub questions: Questions,
    #[command(flatten)]
    pub passes: PassOptions,
    #[command(flatten)]
    pub study: StudyOptions,
    #[command(flatten)]
    pub kernel: KernelOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Code")]
pub struct CodeOptions {
    /// arm (the default), thumbv7m-none-eabi, gpu, or a triple
    #[arg(long)]
    pub target: Option<String>,
    /// The chip; cortex-m3 also chooses bare metal
    #[arg(long, value_name = "CPU")]
    pub mcpu: Option<String>,
    /// Optimization level [default: 0 on ARM, 2 on a GPU]
    #[arg(short = 'O', value_parser = ["0", "1", "2", "3", "s", "z", "g", "fast"])]
    pub level: Option<String>,
    /// Debug information: -g for all of it, -g1 for lines and unwinding, -g0 for none
    #[arg(short = 'g', value_name = "LEVEL", value_parser = ["0", "1", "2", "3"])]
    pub debug: Option<String>,
    /// Such as -ffast-math, -ffp-contract=on, -fPIC or -ffunction-sections
    #[arg(short, value_name = "FEATURE")]
    pub features: Vec<String>,
    /// Compute half through float, as every level does
    #[arg(long, value_parser = ["promote"])]
    pub mhalf: Option<String>,

    /// Pass a word to the assembler; -Wa,A,B passes several
    #[arg(long = "Xassembler", value_name = "WORD")]
    pub assembler_words: Vec<OsString>,

    // Build systems send these. Each value describes what minicc does anyway.
    #[arg(long, hide = true, value_parser = ["armv7", "armv7-a", "armv7ve", "armv7-m"])]
    pub march: Option<String>,
    #[arg(long, hide = true, value_parser = ["aapcs", "aapcs-linux"])]
    mabi: Option<String>,
    #[arg(long, hide = true)]
    mtune: Option<String>,
    #[arg(long, hide = true)]
    mlittle_endian: bool,
    #[arg(long, hide = true)]
    mthumb_interwork: bool,
    #[arg(long, hide = true)]
    mno_thumb_interwork: bool,
    #[arg(long, hide = true)]
    munaligned_access: bool,
    #[arg(long, hide = true, value_parser = ["soft"])]
    mfloat_abi: Option<String>,
    #[arg(long, hide = true, value_parser = ["ieee"])]
    mfp16_format: Option<String>,
    #[arg(long, hide = true)]
    mthumb: bool,

    #[arg(long, hide = true)]
    pipe: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Source")]
pub struct SourceOptions {
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=BODY]")]
    pub define: Vec<String>,
    /// Undefine a macro
    #[arg(short = 'U', value_name = "NAME")]
    pub undefine: Vec<String>,
    /// Search here for headers
    #[arg(short = 'I', value_name = "DIR")]
    pub include_dirs: Vec<PathBuf>,
    /// Search here for "quoted" headers
    #[arg(long, value_name = "DIR")]
    pub iquote: Vec<PathBuf>,
    /// Search here for system headers
    #[arg(long, value_name = "DIR")]
    pub isystem: Vec<PathBuf>,
    /// Search here for system headers, after the C library's
    #[arg(long, value_name = "DIR")]
    pub idirafter: Vec<PathBuf>,
    /// Read this file first
    #[arg(long, value_name = "FILE")]
    pub include: Vec<PathBuf>,
    /// Search neither minicc's headers nor the C library's
    #[arg(long)]
    pub nostdinc: bool,
    /// Where the C library's headers and archives are
    #[arg(long, value_name = "DIR")]
    pub sysroot: Option<PathBuf>,
    /// c89, c99, c11, c17, c23, or the same with gnu
    #[arg(long, value_name = "STANDARD", default_value = "gnu17")]
    pub std: String,
    /// Such as -Wall, -Werror or -Wno-format
    #[arg(short = 'W', value_name = "WARNING")]
    pub warnings: Vec<String>,
    /// Give no warnings
    #[arg(short = 'w')]
    pub no_warnings: bool,
    /// With -E, write no line markers
    #[arg(short = 'P')]
    pub no_line_markers: bool,
    /// With -E, list the macros instead
    #[arg(long = "dM")]
    pub list_macros: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Rules for make")]
pub struct RuleOptions {
    /// Write nothing but a rule that lists the files that are read
    #[arg(long = "M")]
    pub only_dependencies: bool,
    /// As -M, without system headers
    #[arg(long = "MM")]
    pub only_user_dependencies: bool,
    /// Write that rule as well as compiling
    #[arg(long = "MD")]
    pub dependencies: bool,
    /// As -MD, without system headers
    #[arg(long = "MMD")]
    pub user_dependencies: bool,
    /// Write that rule here
    #[arg(long = "MF", value_name = "FILE")]
    pub rule_file: Option<PathBuf>,
    /// The rule's target
    #[arg(long = "MT", value_name = "TARGET")]
    pub rule_targets: Vec<PathBuf>,
    /// As -MT, quoted for make
    #[arg(long = "MQ", value_name = "TARGET")]
    pub quoted_rule_targets: Vec<PathBuf>,
    /// Add an empty rule for each header
    #[arg(long = "MP")]
    pub header_rules: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Linking")]
pub struct LinkOptions {
    /// Link libNAME.a or libNAME.so
    #[arg(short = 'l', value_name = "NAME")]
    pub libraries: Vec<OsString>,
    /// Search here for libraries
    #[arg(short = 'L', value_name = "DIR")]
    pub library_dirs: Vec<PathBuf>,
    /// Pass a word to the linker; -Wl,A,B passes several
    #[arg(long = "Xlinker", value_name = "WORD")]
    pub linker_words: Vec<OsString>,
    /// Use this linker script
    #[arg(short = 'T', value_name = "FILE")]
    pub script: Vec<PathBuf>,
    /// Such as nosys.specs, for newlib
    #[arg(long, value_name = "FILE")]
    pub specs: Vec<String>,
    /// Link neither the C library nor its start-up files
    #[arg(long)]
    pub nostdlib: bool,
    /// Link no start-up files
    #[arg(long)]
    pub nostartfiles: bool,
    /// Link no C library
    #[arg(long)]
    pub nodefaultlibs: bool,
    /// Link statically; the default, unless a shared library is needed
    #[arg(long = "static", conflicts_with_all = ["shared", "pie", "dynamic"])]
    pub statically: bool,
    /// Link against shared libraries
    #[arg(long)]
    pub dynamic: bool,
    /// The same, and export every symbol to them
    #[arg(long)]
    pub rdynamic: bool,
    /// Make a shared library
    #[arg(long)]
    pub shared: bool,
    /// Make a position-independent, dynamically linked program
    #[arg(long, overrides_with = "no_pie")]
    pub pie: bool,
    #[arg(long, hide = true)]
    no_pie: bool,
    /// Join objects into one object
    #[arg(short = 'r', conflicts_with_all = ["shared", "pie", "run"])]
    pub relocatable: bool,
    /// Use POSIX threads
    #[arg(long)]
    pub pthread: bool,
    #[arg(long, hide = true)]
    pub static_libgcc: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Questions")]
pub struct Questions {
    /// Print the target's triple
    #[arg(long)]
    pub dumpmachine: bool,
    /// Print the version of gcc whose dialect minicc speaks
    #[arg(long, alias = "dumpfullversion")]
    pub dumpversion: bool,
    /// Print the path of the runtime library, building it if need be
    #[arg(long)]
    pub print_libgcc_file_name: bool,
    /// Print the path of a library or a start-up file
    #[arg(long, value_name = "NAME")]
    pub print_file_name: Option<String>,
    /// Print the path of a program, such as ld
    #[arg(long, value_name = "NAME")]
    pub print_prog_name: Option<String>,
    /// Print where programs and libraries are looked for
    #[arg(long)]
    pub print_search_dirs: bool,
    /// Print the root of the target's files
    #[arg(long)]
    pub print_sysroot: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Studying the compiler")]
pub struct PassOptions {
    /// List the passes that would run
    #[arg(long)]
    pub print_passes: bool,
    /// Check the built-in rewrite rules, or those in the input files
    #[arg(long)]
    pub check_rules: bool,
    /// Verify the IR after every pass
    #[arg(long)]
    pub verify_each: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Running a kernel")]
pub struct KernelOptions {
    /// Which line of the launch comment to use
    #[arg(long, value_name = "NAME", default_value = "check")]
    pub launch: String,
    /// Write the buffers and stats.json here
    #[arg(long, value_name = "DIR")]
    pub dump: Option<PathBuf>,
    /// Run this assembly instead of minicc's
    #[arg(long = "code", value_name = "FILE.s")]
    pub other_code: Option<PathBuf>,
    /// Stop after this many instructions
    #[arg(long, value_name = "N")]
    pub step_limit: Option<u64>,
}

/// Pairs each value of an option with its place on the command line, for options whose order among
/// one another matters.
pub fn placed<'a, T>(
    matches: &'a ArgMatches,
    id: &str,
    values: &'a [T],
) -> impl Iterator<Item = (usize, &'a T)> + use<'a, T> {
    matches.indices_of(id).into_iter().flatten().zip(values)
}

/// Drops the places again, once they have ordered the values.
pub fn in_order<T>(placed: impl Iterator<Item = (usize, T)>) -> Vec<T> {
    let mut placed: Vec<_> = placed.collect();
    placed.sort_by_key(|(place, _)| *place);
    placed.into_iter().map(|(_, value)| value).collect()
}
