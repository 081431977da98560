//! The options that watch a compilation, or change its parts. `docs/studying.md` describes them.

use std::path::{Path, PathBuf};

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Studying the compiler")]
pub struct StudyOptions {
    /// Write the whole compilation as one page
    #[arg(long, value_name = "FILE.html")]
    pub explain: Option<PathBuf>,
    /// -Rpass names each rewrite, -Rpass-missed what stopped one, -Rpass-analysis what each kernel uses
    #[arg(short = 'R', value_name = "pass[-missed|-analysis][=REGEX]")]
    pub remarks: Vec<String>,
    /// Draw the control flow (cfg) or each block's values (dag), as the last pass left them
    #[arg(long, value_name = "cfg|dag[@FUNCTION]:FILE.svg|FILE.dot", value_parser = Drawing::parse)]
    pub draw: Vec<Drawing>,
    /// Print the code to standard error after these passes
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    pub print_after: Vec<String>,
    /// Print the code to standard error after every pass
    #[arg(long)]
    pub print_after_all: bool,
    /// Stop after this pass, and write the code as text
    #[arg(long, value_name = "PASS")]
    pub stop_after: Option<String>,
    /// Take the input as having been through this pass
    #[arg(long, value_name = "PASS", conflicts_with = "run_pass")]
    pub start_after: Option<String>,
    /// Run only these passes, and write the code as text
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    pub run_pass: Vec<String>,
    /// Leave out these passes
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    pub disable_pass: Vec<String>,
    /// Never apply these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    pub disable_rule: Vec<String>,
    /// Take only the first N optional passes and rewrites, and list them all
    #[arg(long, value_name = "N")]
    pub opt_bisect_limit: Option<u64>,
    /// Check these rules, and apply them just before PASS
    #[arg(long, value_name = "[PASS:]FILE")]
    pub rules: Vec<String>,
    /// Pipe the code through a program after PASS
    #[arg(long, value_name = "PASS:COMMAND")]
    pub pipe_after: Vec<String>,
    /// Pipe the code through a program instead of running PASS
    #[arg(long, value_name = "PASS:COMMAND")]
    pub replace_pass: Vec<String>,
}

impl StudyOptions {
    pub fn are_given(&self) -> bool {
        *self != Self::default()
    }

    /// Whether the product is the text of a stage.
    pub fn stops_early(&self) -> bool {
        self.stop_after.is_some() || !self.run_pass.is_empty()
    }

    pub fn needs_journal(&self) -> bool {
        self.explain.is_some()
            || self.opt_bisect_limit.is_some()
            || !self.remarks.is_empty()
            || !self.disable_rule.is_empty()
    }

    /// Whether a pass may meet code that the passes before it would never have left.
    pub fn breaks_assumptions(&self) -> bool {
        self.start_after.is_some() || !self.run_pass.is_empty() || !self.disable_rule.is_empty()
    }
}

#[derive(Clone, PartialEq)]
pub struct Drawing {
    pub is_dag: bool,
    pub function: Option<String>,
    pub path: PathBuf,
}

impl Drawing {
    /// `cfg|dag[@FUNCTION]:FILE`
    pub fn parse(value: &str) -> Result<Self, &'static str> {
        let (what, path) = value.split_once(':').ok_or("expected cfg:FILE or dag:FILE")?;
        let (kind, function) =
            what.split_once('@').map_or((what, None), |it| (it.0, Some(it.1.into())));
        match (kind, Path::new(path).extension()) {
            ("cfg" | "dag", Some(suffix)) if suffix == "svg" || suffix == "dot" => {
                Ok(Self { is_dag: kind == "dag", function, path: path.into() })
            }
            ("cfg" | "dag", _) => Err("the file's name must end in .svg or .dot"),
            _ => Err("expected cfg:FILE or dag:FILE"),
        }
    }
}
