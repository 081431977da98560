//! What minicc says about itself, in the words that build systems expect from gcc.

use crate::error::Result;
use crate::session::Session;
use crate::{gnu, library, link, tools};
use std::ffi::OsString;
use std::path::PathBuf;

/// The same as `__GNUC__` and its like say.
const GCC_VERSION: &str = "12.2.0";

/// For an option that only prints something.
pub fn answer(session: &Session) -> Result<Option<OsString>> {
    let (cli, asked) = (&session.cli, &session.cli.questions);
    Ok(Some(if asked.print_libgcc_file_name {
        library::archive(session.target, cli.verbose)?.into()
    } else if cli.passes.print_passes {
        session.schedule()?.names().join("\n").into()
    } else if asked.dumpmachine {
        session.target.triple().into()
    } else if asked.dumpversion {
        GCC_VERSION.into()
    } else if asked.print_sysroot {
        cli.source.sysroot.clone().unwrap_or_default().into()
    } else if asked.print_search_dirs {
        ask_gcc(session, "-print-search-dirs")?
    } else if let Some(name) = &asked.print_file_name {
        ask_gcc(session, &format!("-print-file-name={name}"))?
    } else if let Some(name) = &asked.print_prog_name {
        ask_gcc(session, &format!("-print-prog-name={name}"))?
    } else {
        return Ok(None);
    }))
}

/// gcc does the linking, so it knows where everything for that is.
fn ask_gcc(session: &Session, question: &str) -> Result<OsString> {
    let gnu = gnu::toolchain(session.target).ok_or("a GPU target has no libraries to find")?;
    let answer = tools::ask(link::gcc_with_libraries(session, gnu)?.arg(question));
    Ok(answer.ok_or_else(|| format!("{}-gcc cannot answer {question}", gnu.triple))?.into())
}

/// What `-v` starts with. If there are inputs, that includes the search for headers.
pub fn introduction(session: &Session) -> String {
    let (version, triple) = (env!("CARGO_PKG_VERSION"), session.target.triple());
    let mut text = format!("minicc {version}\nTarget: {triple}\n");
    if session.cli.verbose && session.files().any(|(_, language)| language.has_macros()) {
        let headers = &session.features.language.headers;
        let library = headers.library_dirs.as_ref().map_or_else(Vec::new, |find| find());
        let lines = |dirs: &[PathBuf]| -> String {
            dirs.iter().map(|dir| format!(" {}\n", dir.display())).collect()
        };
        text += "#include \"...\" search starts here:\n";
        text += &lines(&headers.quote_dirs);
        text += "#include <...> search starts here:\n";
        text.extend([&headers.user_dirs, &headers.system_dirs, &library].map(|dirs| lines(dirs)));
        text += "End of search list.\n";
    }
    text
}
