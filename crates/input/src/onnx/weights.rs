//! Tells a model's weights, which training may change, from the constants that are part of its structure.

use super::element::Element;
use super::proto::{Attribute, Graph, Node};
use tilery_ir::{Dense, HashSet};

/// More floats than this are no list of sizes or settings.
const MOST_SETTINGS: usize = 64;

/// What the nodes of a model do with each name.
#[derive(Default)]
pub struct Roles<'a> {
    /// Decides a shape, an index or a setting, with no help from the model's inputs.
    structural: HashSet<&'a str>,
    /// Is chosen by a mask.
    selected: HashSet<&'a str>,
    /// Is an operand of arithmetic, or a table.
    computed_with: HashSet<&'a str>,
    /// Is an operand of an op on quantised numbers.
    quantized: HashSet<&'a str>,
}

/// Whether this input of an op is a shape, an index or a setting.
fn is_structural(op_type: &str, input: usize) -> bool {
    match op_type {
        "Range" | "ConstantOfShape" | "If" | "MelWeightMatrix" | "HannWindow" | "HammingWindow" | "BlackmanWindow" => {
            true
        }
        "Reshape" | "Expand" | "Slice" | "Squeeze" | "Unsqueeze" | "Tile" | "Split" | "SplitToSequence" | "Pad"
        | "CenterCropPad" | "Resize" | "Upsample" | "TopK" | "Pow" | "Clip" | "Dropout" | "OneHot" | "CumSum"
        | "Trilu" | "DFT" | "Col2Im" | "AffineGrid" | "Compress" | "Gather" | "GatherElements" | "GatherND" => {
            input >= 1
        }
        "Scatter" | "ScatterElements" | "ScatterND" | "SequenceAt" => input == 1,
        "STFT" => input % 2 == 1,
        "NonMaxSuppression" | "MaxUnpool" => input >= 2,
        "Loop" => input < 2,
        _ => op_type.starts_with("Reduce") && input >= 1,
    }
}

/// The nodes of a graph and of those within it, each after what it reads.
fn flatten<'a>(graph: &'a Graph<'a>, nodes: &mut Vec<&'a Node<'a>>, fixed: &mut HashSet<&'a str>) {
    fixed.extend(graph.initializers.iter().map(|tensor| tensor.name));
    for node in &graph.nodes {
        for (_, attribute) in &node.attributes {
            if let Attribute::Graph(inner) = attribute {
                flatten(inner, nodes, fixed);
            }
        }
        nodes.push(node);
    }
}

impl<'a> Roles<'a> {
    pub fn of(graph: &'a Graph<'a>) -> Self {
        let (mut roles, mut nodes, mut fixed) = (Self::default(), Vec::new(), HashSet::from_iter([""]));
        flatten(graph, &mut nodes, &mut fixed);
        let reads_only_sizes = |node: &Node| ["Shape", "Size"].contains(&node.op_type);
        for node in &nodes {
            if reads_only_sizes(node) || node.inputs.iter().all(|name| fixed.contains(name)) {
                fixed.extend(&node.outputs);
            }
        }
        for node in nodes.into_iter().rev().filter(|node| !reads_only_sizes(node)) {
            let gives_structure = node.outputs.iter().any(|name| roles.structural.contains(name));
            for (input, &name) in node.inputs.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
                if fixed.contains(name) && (gives_structure || is_structural(node.op_type, input)) {
                    roles.structural.insert(name);
                } else if node.op_type == "Where" {
                    roles.selected.insert(name);
                } else if node.op_type.starts_with("Q") || node.op_type == "DequantizeLinear" {
                    roles.quantized.insert(name);
                } else if ["Add", "Sub", "Mul", "Div", "Gather", "Gemm"].contains(&node.op_type)
                    || node.op_type.starts_with("MatMul")
                {
                    roles.computed_with.insert(name);
                }
            }
        }
        roles
    }

    /// Whether the initializer of this name is a weight.
    pub fn is_weight(&self, name: &str, element: Element, dense: &Dense) -> bool {
        // The one number that a mask puts in, such as the zero after a softmax, is part of the formula.
        let is_structural = self.structural.contains(name) || (self.selected.contains(name) && dense.len() == 1);
        match element {
            _ if dense.is_empty() => false,
            Element::Bool => false,
            Element::Signed(32..) | Element::Unsigned(32..) => {
                let is_data = self.quantized.contains(name) || (self.computed_with.contains(name) && dense.len() > 1);
                is_data && !is_structural
            }
            _ => !is_structural || dense.len() > MOST_SETTINGS,
        }
    }
}
