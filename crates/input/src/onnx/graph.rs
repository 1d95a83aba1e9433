//! Lowers a graph's nodes in order, and keeps the tensors by name.

use super::element::Element;
use super::emit::{Emitter, Tensor};
use super::node::{Node, bail, ensure};
use super::ops::{self, Lowering};
use super::proto::{self, Attribute, Graph, Storage, TensorProto};
use tilery_dialects::symbolic::Size;
use tilery_ir::{Error, HashMap, Location, Result};

enum Binding<'a> {
    /// Loaded when it is first used, which keeps it near its user and lets unused ones be of any type.
    Weight(&'a TensorProto<'a>),
    Tensor(Tensor),
    /// A reduction of 16-bit floats, or arithmetic on such alone. It is small, and rounding it loses the most.
    Statistic {
        rounded: Tensor,
        unrounded: Tensor,
    },
}

pub struct Walk<'a> {
    storage: Storage<'a>,
    opset: i64,
    /// The innermost graph's names come last.
    scopes: Vec<HashMap<&'a str, Binding<'a>>>,
}

impl<'a> Walk<'a> {
    pub fn new(storage: Storage<'a>, opset: i64) -> Self {
        Self { storage, opset, scopes: Vec::new() }
    }

    /// The graph's outputs.
    pub fn graph(
        &mut self,
        e: &mut Emitter,
        graph: &'a Graph<'a>,
        inputs: Vec<(&'a str, Tensor)>,
    ) -> Result<Vec<Tensor>> {
        ensure!(!graph.has_sparse_initializers, "sparse weights are not supported");
        ensure!(!graph.outputs.is_empty(), "the graph has no outputs");
        let weights = graph.initializers.iter().map(|tensor| (tensor.name, Binding::Weight(tensor)));
        self.scopes
            .push(weights.chain(inputs.into_iter().map(|(name, input)| (name, Binding::Tensor(input)))).collect());
        for node in &graph.nodes {
            let location = Location::named(node.label());
            e.b.loc = location.clone();
            self.node(e, node).map_err(|mut error| {
                for diagnostic in error.diagnostics.iter_mut().filter(|found| found.location == Location::UNKNOWN) {
                    diagnostic.location = location.clone();
                    // The label of a node without a name already starts with its op.
                    if !node.name.is_empty() {
                        diagnostic.message = format!("{}: {}", node.op_type, diagnostic.message);
                    }
                }
                error
            })?;
        }
        let outputs = graph.outputs.iter().map(|output| self.lookup(e, output.name)).collect();
        self.scopes.pop();
        outputs
    }

    fn lookup(&mut self, e: &mut Emitter, name: &str) -> Result<Tensor> {
        let binding = self.scopes.iter_mut().rev().find_map(|scope| scope.get_mut(name));
        let binding = binding.ok_or_else(|| Error::new(format!("'{name}' is used, but nothing before defines it")))?;
        let tensor = match binding {
            Binding::Tensor(tensor) | Binding::Statistic { rounded: tensor, .. } => return Ok(e.refreshed(tensor)),
            Binding::Weight(weight) => {
                let (element, dense) = self.storage.load(weight)?;
                e.constant(element, dense)
            }
        };
        *binding = Binding::Tensor(tensor.clone());
        Ok(tensor)
    }

    /// The inputs in float32, if they are statistics and single constants only.
    fn statistics(&self, e: &mut Emitter, node: &Node) -> Result<Option<Vec<Option<Tensor>>>> {
        let unrounded = |name| match self.scopes.iter().rev().find_map(|scope| scope.get(name))? {
            Binding::Statistic { unrounded, .. } => Some(unrounded),
            _ => None,
        };
        let inputs: Vec<_> = node.inputs.iter().zip(node.proto.inputs.iter().map(unrounded)).collect();
        let is_number = |input: &Tensor| input.count().is(1) && e.dense(input).is_some();
        if inputs.iter().all(|(_, unrounded)| unrounded.is_none())
            || inputs.iter().any(|(input, unrounded)| unrounded.is_none() && !input.iter().all(is_number))
        {
            return Ok(None);
        }
        let widen = |(input, unrounded): (&Option<Tensor>, Option<&Tensor>)| match unrounded {
            Some(unrounded) => Ok(Some(e.refreshed(unrounded))),
            None => input.as_ref().map(|number| e.cast(number, number.element.widened())).transpose(),
        };
        inputs.into_iter().map(widen).collect::<Result<_>>().map(Some)
    }

    fn node(&mut self, e: &mut Emitter, proto: &'a proto::Node<'a>) -> Result<()> {
        let input = |name: &&str| (!name.is_empty()).then(|| self.lookup(e, name)).transpose();
        let inputs = proto.inputs.iter().map(input).collect::<Result<_>>()?;
        let mut tensors = Vec::new();
        for (name, attribute) in &proto.attributes {
            if let Attribute::Tensor(tensor) = attribute {
                let (element, dense) = self.storage.load(tensor)?;
                tensors.push((*name, e.constant(element, dense)));
            }
        }
        let mut node = Node { proto, opset: self.opset, inputs, tensors };
        let op = ops::find(proto.domain, proto.op_type).expect("support was checked");
        let stated = node.optional(0).map(|first| first.element).filter(|_| op.handles_statistics);
        if stated.is_some()
            && let Some(inputs) = self.statistics(e, &node)?
        {
            node.inputs = inputs;
        }
        let outputs = match op.lowering {
            Lowering::One(lower) => vec![lower(e, &node)?],
            Lowering::Many(lower) => lower(e, &node)?,
            Lowering::Branch => self.branch(e, &node)?,
        };
        for (index, name) in proto.outputs.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            let Some(output) = outputs.get(index) else { bail!("its output '{name}' is not supported") };
            check_size(output)?;
            let binding = match stated.filter(|&stated| stated != output.element) {
                Some(stated) => Binding::Statistic { rounded: e.cast(output, stated)?, unrounded: output.clone() },
                None => Binding::Tensor(output.clone()),
            };
            self.scopes.last_mut().expect("a graph is open").insert(name, binding);
        }
        Ok(())
    }

    /// Exporters guard on ranks and sizes with `If`, and those conditions are mostly known.
    fn branch(&mut self, e: &mut Emitter, node: &Node<'a>) -> Result<Vec<Tensor>> {
        let condition = node.input(0)?;
        ensure!(condition.element == Element::Bool, "the condition is {}, not bool", condition.element);
        let Some(&[taken]) = e.numbers(condition).as_deref() else {
            return Err(Error::new("a condition that is known only at run time is not supported")
                .help("if it depends on the sizes of inputs, fix those with --shape or --dim"));
        };
        self.graph(e, node.graph(if taken == 0.0 { "else_branch" } else { "then_branch" })?, Vec::new())
    }
}

fn check_size(tensor: &Tensor) -> Result<()> {
    let mut sizes = tensor.dims.iter().filter_map(Size::as_constant);
    let bytes =
        sizes.try_fold(tensor.element.bytes() as i64, |bytes, size| bytes.checked_mul(size).filter(|_| size >= 0));
    ensure!(bytes.is_some(), "its result has an impossible shape");
    Ok(())
}
