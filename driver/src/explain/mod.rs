//! `--explain`: a compilation as one page, which needs nothing but a browser.
//!
//! `record` keeps what each pass did, and `places` finds it in the source. The page is those records
//! as JSON, with the scripts in `page/` that show them. The user's text is only ever in the JSON.

mod places;
mod record;

pub use record::Recorder;

use minicc_backend::Settings;
use minicc_frontend::SourceMap;
use serde::Serialize;
use serde_json::json;

/// Each uses only those before it, except that the panes call back into the last.
const SCRIPT: &str = concat!(
    include_str!("page/model.js"),
    include_str!("page/list.js"),
    include_str!("page/rows.js"),
    include_str!("page/layout.js"),
    include_str!("page/graphs.js"),
    include_str!("page/panes.js"),
    include_str!("page/main.js"),
);

pub fn page(
    title: &str,
    settings: &Settings,
    mut recorder: Recorder,
    sources: &SourceMap,
) -> String {
    let places = recorder.find_places(sources);
    let functions = &recorder.functions;
    let index =
        functions.iter().map(|it| json!({"name": it.name, "hasAssembly": it.assembly.is_some()}));
    let unit = json!({
        "title": title,
        "target": format!("{} {} -{:?}", settings.target.triple(), settings.target.cpu(), settings.level),
        "hasAssembly": functions.iter().any(|it| it.assembly.is_some()),
        "functions": index.collect::<Vec<_>>(),
        "files": places.files,
        "places": places.places,
    });
    let mut page = format!(
        "{}<style>\n{}</style>\n",
        include_str!("page/page.html"),
        include_str!("page/page.css")
    );
    page += &data("unit", &unit);
    page.extend(
        functions.iter().enumerate().map(|(index, it)| data(&format!("function-{index}"), it)),
    );
    page + "<script type=\"module\">\n" + SCRIPT + "</script>\n</html>\n"
}

/// With no `<` in it, nothing can end the element early.
fn data(id: &str, value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).expect("every key is a string").replace('<', "\\u003c");
    format!("<script type=\"application/json\" id=\"{id}\">{json}</script>\n")
}
