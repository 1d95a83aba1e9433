//! The graph in Graphviz's language.

use super::{Graph, Kind, Node};
use std::fmt::{Display, Write as _};
use std::io::{self, Write};
use tilery_dialects::flow;
use tilery_ir::print::{PrintOptions, op_to_string};
use tilery_ir::{Attr, Block, Error, HashMap, Ir, Op, Result, SymbolTable, Traits, Type};
use tilery_passes::{Options, Pass};

pub static DUMP_DISPATCH_GRAPH: Pass = Pass::new(
    "iree-flow-dump-dispatch-graph-pass",
    "Writes the dataflow and control flow between dispatches for Graphviz",
    |ir, root, options| {
        let (text, path) = (to_dot(ir, root, &Style::of(options)?), options.get("output-file", String::new())?);
        write(&path, &text).map_err(|why| Error::new(format!("cannot write the graph to '{path}': {why}")))
    },
)
.options(&[
    "output-file",
    "max-label-len",
    "print-attrs",
    "print-control-flow-edges",
    "print-data-flow-edges",
    "print-result-types",
    "emit-dispatch-body",
    "emit-initializers",
]);

/// Graphviz refuses long strings and very wide nodes.
const LONGEST_LINE: usize = 160;
const MOST_SOURCES: usize = 4;

pub struct Style {
    /// Of a type or an attribute.
    longest_label: usize,
    attributes: bool,
    /// An edge from each op to the next. Branches have edges regardless.
    order: bool,
    dataflow: bool,
    types: bool,
    bodies: bool,
    initializers: bool,
}

impl Default for Style {
    fn default() -> Self {
        let (attributes, dataflow, types) = (true, true, true);
        Self { longest_label: 40, attributes, order: false, dataflow, types, bodies: false, initializers: false }
    }
}

impl Style {
    fn of(options: &Options) -> Result<Self> {
        let plain = Self::default();
        Ok(Self {
            longest_label: options.get("max-label-len", plain.longest_label)?,
            attributes: options.get("print-attrs", plain.attributes)?,
            order: options.get("print-control-flow-edges", plain.order)?,
            dataflow: options.get("print-data-flow-edges", plain.dataflow)?,
            types: options.get("print-result-types", plain.types)?,
            bodies: options.get("emit-dispatch-body", plain.bodies)?,
            initializers: options.get("emit-initializers", plain.initializers)?,
        })
    }

    fn ty(&self, ty: &Type) -> String {
        let text = ty.to_string();
        cut(text.strip_prefix("tensor<").and_then(|rest| rest.strip_suffix('>')).unwrap_or(&text), self.longest_label)
    }
}

/// No path is standard error, and `-` standard output. A file is replaced in one step.
fn write(path: &str, text: &str) -> io::Result<()> {
    tilery_passes::outside::has_output();
    match path {
        "" => io::stderr().write_all(text.as_bytes()),
        "-" => io::stdout().write_all(text.as_bytes()),
        _ => tilery_files::write(path, text.as_bytes()),
    }
}

fn cut(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.into(), |(end, _)| format!("{}...", &text[..end]))
}

/// A string that Graphviz shows as it is: it would read escapes and entities in a label.
pub fn quoted(text: &str) -> String {
    let escape = |letter: char| match letter {
        '"' | '\\' => format!("\\{letter}"),
        '&' => "&amp;".into(),
        // These could not stand in the SVG that it writes.
        _ if letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}') => "\u{fffd}".into(),
        _ => letter.to_string(),
    };
    format!("\"{}\"", cut(text, LONGEST_LINE).chars().map(escape).collect::<String>())
}

pub fn to_dot(ir: &Ir, root: Op, style: &Style) -> String {
    let table = if ir.has(root, Traits::SYMBOL_TABLE) { Some(root) } else { ir.enclosing_symbol_table(root) };
    let symbols = table.filter(|_| style.bodies).map(|table| SymbolTable::new(ir, table));
    let mut writer = Writer { ir, style, symbols, text: String::new() };
    writer.line(0, "digraph dispatches {");
    writer.line(1, "graph [fontname=Helvetica, labeljust=l, color=gray60];");
    writer.line(1, "node [fontname=Helvetica, fontsize=10, shape=box];");
    writer.line(1, "edge [fontname=Helvetica, fontsize=9];");
    let is_shown = |graph: &&Graph| !graph.is_hidden(ir) && (style.initializers || !graph.is_initializer(ir));
    Graph::all(ir, root).iter().filter(is_shown).enumerate().for_each(|(number, graph)| writer.function(number, graph));
    writer.line(0, "}");
    writer.text
}

struct Writer<'a> {
    ir: &'a Ir,
    style: &'a Style,
    symbols: Option<SymbolTable>,
    text: String,
}

impl Writer<'_> {
    fn line(&mut self, depth: usize, line: impl Display) {
        _ = writeln!(self.text, "{}{line}", "  ".repeat(depth));
    }

    fn function(&mut self, number: usize, graph: &Graph) {
        let (ir, id) = (self.ir, |node: usize| format!("f{number}n{node}"));
        self.line(1, format_args!("subgraph cluster_f{number} {{"));
        self.line(2, format_args!("label={};", quoted(graph.name(ir))));
        let (mut blocks, mut positions) = (Vec::<Vec<usize>>::new(), HashMap::<Block, usize>::default());
        for (index, node) in graph.nodes.iter().enumerate() {
            let position = *positions.entry(node.block).or_insert(blocks.len());
            blocks.resize_with(blocks.len().max(position + 1), Vec::new);
            blocks[position].push(index);
        }
        let is_boxed = blocks.len() > 1;
        for (position, nodes) in blocks.iter().enumerate() {
            if is_boxed {
                self.line(2, format_args!("subgraph cluster_f{number}b{position} {{ label=\"\"; style=dashed;"));
            }
            for &index in nodes {
                let attributes = self.attributes(&graph.nodes[index]);
                self.line(2 + usize::from(is_boxed), format_args!("{} [{attributes}];", id(index)));
            }
            if is_boxed {
                self.line(2, "}");
            }
        }
        for pair in blocks.iter().flat_map(|nodes| nodes.windows(2)).filter(|_| self.style.order) {
            self.line(2, format_args!("{} -> {} [style=dotted];", id(pair[0]), id(pair[1])));
        }
        for edge in &graph.edges {
            let attributes = match edge.value.map(|value| ir.ty(value)) {
                None => " [style=dashed, color=firebrick]".into(),
                Some(_) if !self.style.dataflow => continue,
                Some(ty) if self.style.types => format!(" [label={}]", quoted(&self.style.ty(ty))),
                Some(_) => String::new(),
            };
            self.line(2, format_args!("{} -> {}{attributes};", id(edge.from), id(edge.to)));
        }
        self.line(1, "}");
    }

    fn attributes(&self, node: &Node) -> String {
        let (ir, mut lines) = (self.ir, vec![node.title.clone()]);
        let mut line_end = " + \"\\n\" + ";
        if let Some(op) = node.op.filter(|_| node.kind == Kind::Dispatch) {
            let sources: Vec<String> = ir.location(op).parts().iter().filter_map(|part| part.label()).collect();
            lines.extend(sources.iter().take(MOST_SOURCES).cloned());
            lines.extend((sources.len() > MOST_SOURCES).then(|| format!("and {} more", sources.len() - MOST_SOURCES)));
            if self.style.bodies {
                let options = PrintOptions { elide_large_constants: true, ..PrintOptions::default() };
                lines.extend(op_to_string(ir, self.kernel(op).unwrap_or(op), options).lines().map(String::from));
                lines.push(String::new());
                line_end = " + \"\\l\" + ";
            }
        }
        if let Some(op) = node.op.filter(|_| node.kind == Kind::Host && self.style.attributes) {
            let is_told = |(name, value): &(&str, &Attr)| {
                !["callee", "operandSegmentSizes"].contains(name) && value.as_dense().is_none()
            };
            let shown = |(name, value)| format!("{name} = {}", cut(&format!("{value}"), self.style.longest_label));
            lines.extend(ir.attrs(op).iter().filter(is_told).map(shown));
        }
        let look = match node.kind {
            Kind::Dispatch => "style=filled, fillcolor=lightblue",
            Kind::Input | Kind::Output => "shape=ellipse",
            Kind::Constant => "shape=plaintext, fontcolor=gray40",
            Kind::State => "shape=cylinder",
            Kind::Host => "style=rounded",
            Kind::Control => "shape=hexagon, color=firebrick",
        };
        format!("label={}, {look}", lines.iter().map(|line| quoted(line)).collect::<Vec<_>>().join(line_end))
    }

    /// The function that an outlined dispatch runs.
    fn kernel(&self, dispatch: Op) -> Option<Op> {
        let entry_point = self.ir.is(dispatch, &flow::DISPATCH).then(|| flow::entry_point(self.ir, dispatch))?;
        flow::exported_function(self.ir, self.symbols.as_ref()?.resolve(self.ir, entry_point)?)
    }
}
