//! A model's own functions. Each call gets a copy of the body, with the call's attributes put in.

use super::wire::Fields;
use super::{Attribute, Graph, MAX_NESTING, Node, ValueInfo, canonical_domain, default_opset, read_opset};
use crate::onnx::node::{bail, ensure};
use tilery_ir::{Error, HashMap, Result};

/// Functions that each call the next twice would otherwise fill the memory.
const MOST_COPIED_NODES: usize = 1 << 20;

/// The domain, the name and the overload.
type Key<'a> = [&'a str; 3];

#[derive(Default)]
pub struct Function<'a> {
    key: Key<'a>,
    defaults: Vec<(&'a str, Attribute<'a>)>,
    opsets: Vec<(&'a str, i64)>,
    body: Graph<'a>,
}

impl<'a> Function<'a> {
    pub fn read(mut fields: Fields<'a>) -> Result<Self> {
        let mut function = Self::default();
        let named = |name| ValueInfo { name, ..ValueInfo::default() };
        while let Some((number, field)) = fields.next()? {
            match number {
                1 => function.key[1] = field.text()?,
                4 => function.body.inputs.push(named(field.text()?)),
                5 => function.body.outputs.push(named(field.text()?)),
                7 => function.body.nodes.push(Node::read(field.message()?, 0)?),
                9 => function.opsets.push(read_opset(field.message()?)?),
                10 => function.key[0] = canonical_domain(field.text()?),
                11 => function.defaults.push(Attribute::read(field.message()?, 0)?),
                13 => function.key[2] = field.text()?,
                _ => {}
            }
        }
        Ok(function)
    }
}

/// Gives every node its opset, and every call its body.
pub fn expand<'a>(graph: &mut Graph<'a>, functions: &[Function<'a>], opset: i64) -> Result<()> {
    let functions = functions.iter().map(|function| (function.key, function)).collect();
    let mut expander = Expander { functions, open: Vec::new(), copied: 0 };
    expander.graph(graph, &Call { opset, attributes: &[], defaults: &[], omitted: Vec::new() }, 0)
}

struct Expander<'f, 'a> {
    functions: HashMap<Key<'a>, &'f Function<'a>>,
    /// The functions that are being expanded, outermost first.
    open: Vec<Key<'a>>,
    copied: usize,
}

/// What the nodes of one body take from their surroundings.
struct Call<'c, 'a> {
    opset: i64,
    attributes: &'c [(&'a str, Attribute<'a>)],
    defaults: &'c [(&'a str, Attribute<'a>)],
    /// The inputs that the caller leaves out.
    omitted: Vec<&'a str>,
}

impl<'a> Expander<'_, 'a> {
    fn graph(&mut self, graph: &mut Graph<'a>, call: &Call<'_, 'a>, depth: usize) -> Result<()> {
        ensure!(depth <= 2 * MAX_NESTING, "the model nests functions and graphs more than {} deep", 2 * MAX_NESTING);
        if !self.open.is_empty() {
            self.copied += graph.nodes.len();
            ensure!(self.copied <= MOST_COPIED_NODES, "its functions expand to more than {MOST_COPIED_NODES} nodes");
        }
        graph.nodes.iter_mut().try_for_each(|node| self.node(node, call, depth))
    }

    fn node(&mut self, node: &mut Node<'a>, call: &Call<'_, 'a>, depth: usize) -> Result<()> {
        // A graph that a caller passed in has been expanded where it was written.
        if node.opset == 0 {
            node.opset = call.opset;
            node.inputs.iter_mut().filter(|name| call.omitted.contains(name)).for_each(|name| *name = "");
        }
        let given = |wanted| call.attributes.iter().chain(call.defaults).find(|(name, _)| *name == wanted);
        node.attributes.retain_mut(|(_, attribute)| match *attribute {
            Attribute::Reference(name) => given(name).map(|(_, value)| *attribute = value.clone()).is_some(),
            _ => true,
        });
        for (_, attribute) in &mut node.attributes {
            if let Attribute::Graph(graph) = attribute {
                self.graph(graph, call, depth + 1)?;
            }
        }
        if let Some(body) = &mut node.body {
            return self.graph(body, call, depth + 1);
        }
        let Some(&function) = self.functions.get(&[node.domain, node.op_type, node.overload]) else { return Ok(()) };
        let (name, mut body) = (node.op_type, function.body.clone());
        if let Some(first) = self.open.iter().position(|&key| key == function.key) {
            let cycle: Vec<&str> = self.open[first..].iter().map(|key| key[1]).chain([name]).collect();
            let error = Error::new(format!("the function {name} calls itself: {}", cycle.join(" -> ")));
            return Err(error.help("ONNX allows no recursion; write it as a Loop"));
        }
        if node.inputs.len() > body.inputs.len() || node.outputs.len() > body.outputs.len() {
            let (inputs, outputs) = (body.inputs.len(), body.outputs.len());
            bail!("{}: the function {name} has only {inputs} inputs and {outputs} outputs", node.label());
        }
        let is_omitted = |index: usize| node.inputs.get(index).is_none_or(|name| name.is_empty());
        let omitted = body.inputs.iter().enumerate().filter(|&(index, _)| is_omitted(index));
        let inner = Call {
            opset: default_opset(&function.opsets).unwrap_or(call.opset),
            attributes: &node.attributes,
            defaults: &function.defaults,
            omitted: omitted.map(|(_, input)| input.name).collect(),
        };
        self.open.push(function.key);
        self.graph(&mut body, &inner, depth + 1)?;
        self.open.pop();
        (node.body, node.attributes) = (Some(Box::new(body)), Vec::new());
        Ok(())
    }
}
