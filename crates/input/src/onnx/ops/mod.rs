//! The table of supported ops. Each file lists its own rows, beside their lowerings.

mod activation;
mod arithmetic;
mod attention;
mod axes;
mod classical;
mod columns;
mod control;
pub(crate) mod convolution;
mod creation;
mod cumulative;
mod dequantized;
mod determinant;
mod dilated;
mod einsum;
mod experts;
mod flex_attention;
mod gather;
mod gguf;
mod grams;
mod grid;
mod group_norm;
mod interpolation;
mod linear_attention;
mod logic;
mod loss;
mod matmul;
mod microsoft;
mod narrowing;
mod normalization;
mod optimizer;
mod order;
mod packing;
pub(crate) mod pool;
mod quantization;
mod random;
mod rearrange;
mod recurrent;
mod reduction;
mod regions;
mod resample;
mod reshape;
mod resize;
mod retired;
mod scatter;
mod selection;
pub mod sequence;
mod signal;
mod slice;
mod suppression;
pub(crate) mod transposed_convolution;
pub(crate) mod window;

use super::emit::{Emitter, Item, Tensor};
use super::graph::Walk;
use super::node::{Node, ensure};
use super::proto::{self, Graph, Model};
use std::sync::LazyLock;
use tilery_ir::{Error, HashMap, HashSet, Location, Result};

/// A later opset may give an op another meaning.
pub const NEWEST_OPSET: i64 = 29;

type WithGraphs = for<'a> fn(&mut Walk<'a>, &mut Emitter, &Node<'a>, &[Option<Item>]) -> Result<Vec<Item>>;

#[derive(Clone, Copy)]
pub enum Lowering {
    One(fn(&mut Emitter, &Node) -> Result<Tensor>),
    Many(fn(&mut Emitter, &Node) -> Result<Vec<Tensor>>),
    /// Also takes sequences and optionals, which the node lists as left out.
    Items(fn(&mut Emitter, &Node, &[Option<Item>]) -> Result<Item>),
    Graphs(WithGraphs),
    /// May take the nodes that follow into its graphs.
    Branch,
}

pub struct OnnxOp {
    /// Empty for the default domain.
    pub domain: &'static str,
    pub name: &'static str,
    /// The oldest opset of the default domain whose form of the op is understood. All later ones are.
    pub since: i64,
    /// What is refused or differs from the standard, in the words of `docs/supported.md`.
    pub limits: &'static str,
    /// Separated by spaces. A node with any other is refused, since it might change the result.
    attributes: &'static str,
    pub lowering: Lowering,
    /// Whether it may take or give 16-bit statistics in float32. Its result is then rounded to its first input's type.
    pub handles_statistics: bool,
}

const fn row(name: &'static str, since: i64, lowering: Lowering) -> OnnxOp {
    OnnxOp { domain: "", name, since, limits: "", attributes: "", lowering, handles_statistics: false }
}

const fn op(name: &'static str, since: i64, lower: fn(&mut Emitter, &Node) -> Result<Tensor>) -> OnnxOp {
    row(name, since, Lowering::One(lower))
}

const fn op_with_outputs(
    name: &'static str,
    since: i64,
    lower: fn(&mut Emitter, &Node) -> Result<Vec<Tensor>>,
) -> OnnxOp {
    row(name, since, Lowering::Many(lower))
}

impl OnnxOp {
    const fn with(self, attributes: &'static str) -> Self {
        Self { attributes, ..self }
    }

    const fn in_domain(self, domain: &'static str) -> Self {
        Self { domain, ..self }
    }

    const fn limited(self, limits: &'static str) -> Self {
        Self { limits, ..self }
    }

    const fn statistical(self) -> Self {
        Self { handles_statistics: true, ..self }
    }
}

static TABLES: &[&[OnnxOp]] = &[
    activation::OPS,
    arithmetic::OPS,
    attention::OPS,
    classical::features::OPS,
    classical::linear::OPS,
    classical::trees::OPS,
    columns::OPS,
    control::OPS,
    convolution::OPS,
    creation::OPS,
    cumulative::OPS,
    determinant::OPS,
    einsum::OPS,
    experts::OPS,
    flex_attention::OPS,
    gather::OPS,
    gguf::OPS,
    grams::OPS,
    grid::OPS,
    linear_attention::OPS,
    logic::OPS,
    loss::OPS,
    matmul::OPS,
    microsoft::attention::OPS,
    microsoft::blocks::OPS,
    microsoft::fused::OPS,
    microsoft::grouped_attention::OPS,
    microsoft::norms::OPS,
    microsoft::quantized::OPS,
    normalization::OPS,
    group_norm::OPS,
    optimizer::OPS,
    order::OPS,
    packing::OPS,
    pool::OPS,
    quantization::OPS,
    random::OPS,
    rearrange::OPS,
    recurrent::OPS,
    reduction::OPS,
    regions::OPS,
    reshape::OPS,
    resize::OPS,
    retired::OPS,
    scatter::OPS,
    selection::OPS,
    sequence::OPS,
    signal::OPS,
    slice::OPS,
    suppression::OPS,
    transposed_convolution::OPS,
];

pub fn all() -> impl Iterator<Item = &'static OnnxOp> {
    TABLES.iter().copied().flatten()
}

pub fn find(domain: &str, name: &str) -> Option<&'static OnnxOp> {
    static BY_NAME: LazyLock<HashMap<(&str, &str), &OnnxOp>> =
        LazyLock::new(|| all().map(|op| ((op.domain, op.name), op)).collect());
    BY_NAME.get(&(domain, name)).copied()
}

/// An error for every node that cannot be lowered.
pub fn check_support(model: &Model) -> Result<()> {
    if let Some(opset) = newest_opset(&model.graph).filter(|&opset| opset > NEWEST_OPSET) {
        let error = Error::new(format!("the model uses opset {opset}, but the newest supported is {NEWEST_OPSET}"));
        return Err(error.help("export it with an older opset"));
    }
    let mut errors = Vec::new();
    check_graph(&model.graph, &mut errors);
    // A function's nodes are met once for each call.
    let mut seen = HashSet::default();
    Error::all(errors.into_iter().filter(|error| seen.insert(error.to_string())))
}

fn newest_opset(graph: &Graph) -> Option<i64> {
    graph.nodes.iter().flat_map(|node| node.subgraphs().filter_map(newest_opset).chain([node.opset])).max()
}

fn check_graph(graph: &Graph, errors: &mut Vec<Error>) {
    for node in &graph.nodes {
        if node.body.is_none()
            && let Err(mut error) = check_node(node, node.opset)
        {
            error.diagnostics[0].location = Location::named(node.label());
            errors.push(error);
        }
        node.subgraphs().for_each(|inner| check_graph(inner, errors));
    }
}

fn check_node(node: &proto::Node, opset: i64) -> Result<()> {
    let name = node.op_type;
    let op = find(node.domain, name).ok_or_else(|| match node.domain {
        "" => Error::new(format!("the op {name} is not supported")),
        domain => Error::new(format!("the op {name} of the domain '{domain}' is not supported")),
    })?;
    if opset < op.since {
        let error = Error::new(format!("the op {name} is not supported in opset {opset}"));
        return Err(error.help(format!("convert the model to opset {} or later", op.since)));
    }
    for (attribute, _) in &node.attributes {
        let known = op.attributes.split_whitespace().any(|known| known == *attribute);
        ensure!(known, "the attribute '{attribute}' of {name} is not supported");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_op_has_two_rows() {
        for op in super::all() {
            assert!(super::find(op.domain, op.name).is_some_and(|found| std::ptr::eq(found, op)), "{}", op.name);
        }
    }
}
