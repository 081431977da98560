//! `-###`: shows the commands that would be started, and makes nothing.

use crate::error::Result;
use crate::product::Product;
use crate::session::{Language, Session};
use crate::unit::Unit;
use crate::{link, toolchain, tools};
use std::path::Path;

/// Compiling starts no program, so the commands begin with the assembler. A real run makes each
/// output in a scratch folder first, and moves it into place.
pub fn show(session: &Session) -> Result {
    let (output, product) = (session.cli.output.as_deref(), Product::requested(session));
    if session.cli.interpret || product.is_some_and(|product| product != Product::Object) {
        return Ok(());
    }
    let scratch = std::env::temp_dir().join("minicc");
    for (index, (path, language)) in session.files().enumerate() {
        if language == Language::Object {
            continue;
        }
        let temporary = link::object_path(&scratch, index, path);
        let assembly = Unit::new(session, path, language).assembly_path(&temporary);
        let object = match product {
            Some(product) => {
                output.map_or_else(|| product.default_output_for(session, path), Path::to_owned)
            }
            None => temporary,
        };
        tools::show(&toolchain::assembler(session, language, &assembly, &object)?);
    }
    if product.is_none() {
        tools::show(&link::command(session, &scratch, output.unwrap_or("a.out".as_ref()))?);
    }
    Ok(())
}
