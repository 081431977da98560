//! Generates the parser from `src/parse/grammar.lalrpop`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    lalrpop::Configuration::new().emit_rerun_directives(true).set_in_dir("src/parse").process()
}
