//! `-draw`: control-flow graphs and DAGs as files, in Graphviz's dot language or as SVG.

use crate::error::Result;
use crate::schedule::Drawing;
use layout::backends::svg::SVGWriter;
use layout::core::base::Orientation;
use layout::core::geometry::Point;
use layout::core::style::StyleAttr;
use layout::std_shapes::render::get_shape_size;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;
use minicc_backend::Settings;
use minicc_backend::study::Code;
use minicc_mid::text::Listing;
use rustc_hash::FxHashMap;
use std::path::Path;

/// The layout takes quadratic time, and a larger picture is of no use to a reader.
const MAX_SVG_NODES: usize = 500;

/// Each node is its lines of text.
#[derive(Default)]
struct Graph {
    nodes: Vec<Vec<String>>,
    edges: Vec<(usize, usize)>,
}

/// The path and the contents.
pub fn file<'a>(
    request: &'a Drawing,
    code: &Code,
    settings: &Settings,
) -> Result<(&'a Path, String)> {
    let mut graph = Graph::default();
    for view in code
        .views(settings)
        .filter(|view| request.function.as_ref().is_none_or(|it| it == view.name))
    {
        if request.is_dag {
            graph.add_dags(view.name, &view.listing)
        } else {
            graph.add_control_flow(view.name, &view.listing)
        }
    }
    let is_svg = request.path.extension().is_some_and(|suffix| suffix == "svg");
    let refuse =
        |why: String| Err(format!("cannot draw '{}': {why}", request.path.display()).into());
    match graph.nodes.len() {
        0 => refuse(format!(
            "there is no function{}",
            request.function.as_ref().map(|it| format!(" '{it}'")).unwrap_or_default()
        )),
        count if is_svg && count > MAX_SVG_NODES => refuse(format!(
            "{count} nodes are more than {MAX_SVG_NODES}; name one function with @, or write a .dot file"
        )),
        _ => Ok((&request.path, if is_svg { graph.svg() } else { graph.dot() })),
    }
}

impl Graph {
    fn add_node(&mut self, lines: impl IntoIterator<Item = String>) -> usize {
        self.nodes.push(lines.into_iter().collect());
        self.nodes.len() - 1
    }

    fn add_control_flow(&mut self, function: &str, listing: &Listing) {
        let start = self.add_node([format!("@{}", function.escape_debug())]);
        self.edges.push((start, start + 1));
        let nodes: FxHashMap<_, _> =
            listing.blocks.iter().map(|it| it.block).zip(start + 1..).collect();
        for block in &listing.blocks {
            let from = self.add_node(block.lines.iter().map(|line| line.text.trim().to_owned()));
            self.edges.extend(block.successors.iter().map(|to| (from, nodes[to])));
        }
    }

    /// A value from outside a block is a leaf of its DAG. The last node says which block it ends.
    fn add_dags(&mut self, function: &str, listing: &Listing) {
        for block in &listing.blocks {
            let mut definers = FxHashMap::default();
            for line in &block.lines[1..] {
                let mut definer = |name| {
                    *definers.entry(name).or_insert_with(|| self.add_node([String::clone(name)]))
                };
                let operands: Vec<_> = line.uses.iter().map(&mut definer).collect();
                let node = self.add_node(line.text.trim().splitn(2, " = ").map(String::from));
                self.edges.extend(operands.into_iter().map(|operand| (operand, node)));
                definers.extend(line.defines.iter().map(|name| (name, node)));
            }
            if block.lines.len() > 1 {
                let end = self.add_node([format!(
                    "end of {} in @{}",
                    block.block,
                    function.escape_debug()
                )]);
                self.edges.push((end - 1, end));
            }
        }
    }

    fn dot(&self) -> String {
        let label = |line: &String| {
            line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;") + "\\l"
        };
        let nodes = self.nodes.iter().enumerate().map(|(node, lines)| {
            format!("    n{node} [label=\"{}\"];\n", lines.iter().map(label).collect::<String>())
        });
        let edges = self.edges.iter().map(|(from, to)| format!("    n{from} -> n{to};\n"));
        format!(
            "digraph {{\n    node [shape=box, fontname=monospace];\n{}}}\n",
            nodes.chain(edges).collect::<String>()
        )
    }

    fn svg(&self) -> String {
        let mut graph = VisualGraph::new(Orientation::TopToBottom);
        let look = StyleAttr { line_width: 1, rounded: 6, font_size: 13, ..StyleAttr::simple() };
        let add = |lines: &Vec<String>| {
            let shape = ShapeKind::new_box(&lines.join("\n"));
            let Point { x, y } =
                get_shape_size(Orientation::LeftToRight, &shape, look.font_size, false);
            // The library allows each character a square, and a monospaced one is narrower.
            graph.add_node(Element::create(
                shape,
                look.clone(),
                Orientation::LeftToRight,
                Point::new(0.61 * x + 16.0, y + 6.0),
            ))
        };
        let handles: Vec<_> = self.nodes.iter().map(add).collect();
        for &(from, to) in &self.edges {
            graph.add_edge(
                Arrow { look: look.clone(), ..Arrow::default() },
                handles[from],
                handles[to],
            );
        }
        let mut writer = SVGWriter::new();
        graph.do_it(false, false, false, &mut writer);
        // The library's own heading has no background, and leaves a tall margin below long labels.
        let corners = || graph.iter_nodes().map(|node| graph.pos(node).bbox(true).1);
        let (width, height) = (
            corners().fold(0.0, |most, it| it.x.max(most)),
            corners().fold(0.0, |most, it| it.y.max(most)),
        );
        let drawing = writer.finalize().replacen("Times, serif", "monospace", 1);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.0}\" height=\"{height:.0}\" style=\"background: white\">\n{}",
            drawing.split_once('\n').unwrap_or_default().1
        )
    }
}
