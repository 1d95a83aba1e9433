//! Lowers a graph's nodes in order, and keeps their results by name.

use super::branch::Split;
use super::emit::{Emitter, Item, Tensor, factors, is_weight};
use super::node::{Node, bail, ensure};
use super::ops::{self, Lowering};
use super::proto::{self, Attribute, Graph, Storage, TensorProto};
use super::weights::Roles;
use tilery_dialects::symbolic::Size;
use tilery_ir::{Error, HashMap, Location, Result, check_rank};

enum Binding<'a> {
    /// Loaded when it is first used, which keeps it near its user and lets unused ones be of any type.
    Weight(&'a TensorProto<'a>),
    Item(Item),
    /// A reduction of 16-bit floats, or arithmetic on such alone. It is small, and rounding it loses the most.
    Statistic {
        rounded: Tensor,
        unrounded: Tensor,
    },
}

/// Loops are lowered more than once, and branches copy what follows them, so nesting multiplies the work.
const MOST_LOWERED_NODES: usize = 1 << 21;
const MOST_SCOPES: usize = 128;
/// Of one size, multiplied out. Flattening an outer product may square their number.
const MOST_FACTORS: usize = 1024;

pub struct Walk<'a> {
    storage: Storage<'a>,
    /// Present if the values of weights are to be hidden.
    roles: Option<Roles<'a>>,
    /// The innermost graph's names come last.
    scopes: Vec<HashMap<&'a str, Binding<'a>>>,
    /// The labels of the calls that are being lowered, each followed by a slash.
    calls: String,
    lowered: usize,
}

/// Nodes in order, and the names that are read after them.
pub struct Span<'a, 's> {
    pub nodes: &'a [proto::Node<'a>],
    pub needed: &'s [&'a str],
    /// Whether the graph's nodes stand in for a node of another, which can then take over a [`Split`].
    pub is_inlined: bool,
}

/// How far the lowering of a node got.
pub enum Progress {
    /// With this many of the nodes that follow it.
    Took(usize),
    /// To the end of its graph.
    Split(Split),
}

enum Outputs {
    Whole(Vec<Item>),
    Split(Split),
}

impl<'a> Walk<'a> {
    pub fn new(storage: Storage<'a>, roles: Option<Roles<'a>>) -> Self {
        Self { storage, roles, scopes: Vec::new(), calls: String::new(), lowered: 0 }
    }

    /// What `lower` binds is forgotten afterwards.
    pub fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        ensure!(self.scopes.len() < MOST_SCOPES, "nesting more than {MOST_SCOPES} graphs is not supported");
        self.scopes.push(HashMap::default());
        let lowered = lower(self);
        self.scopes.pop();
        lowered
    }

    /// The graph's outputs.
    pub fn graph(&mut self, e: &mut Emitter, graph: &'a Graph<'a>, inputs: Vec<(&'a str, Item)>) -> Result<Vec<Item>> {
        match self.outputs(e, graph, inputs, false)? {
            Outputs::Whole(items) => Ok(items),
            Outputs::Split(_) => unreachable!("only an inlined graph is split"),
        }
    }

    fn outputs(
        &mut self,
        e: &mut Emitter,
        graph: &'a Graph<'a>,
        inputs: Vec<(&'a str, Item)>,
        is_inlined: bool,
    ) -> Result<Outputs> {
        ensure!(!graph.outputs.is_empty(), "the graph has no outputs");
        let (needed, location): (Vec<&str>, _) =
            (graph.outputs.iter().map(|info| info.name).collect(), e.b.loc.clone());
        let outputs = self.scoped(|walk| {
            walk.scope().extend(graph.initializers.iter().map(|tensor| (tensor.name, Binding::Weight(tensor))));
            inputs.into_iter().for_each(|(name, input)| walk.bind(name, input));
            match walk.nodes(e, Span { nodes: &graph.nodes, needed: &needed, is_inlined })? {
                Some(split) => Ok(Outputs::Split(split)),
                None => needed.iter().map(|name| walk.lookup(e, name)).collect::<Result<_>>().map(Outputs::Whole),
            }
        });
        e.b.loc = location;
        outputs
    }

    /// Lowers a function's body, or the branch that is known to be taken, in place of `node`.
    pub fn inline(
        &mut self,
        e: &mut Emitter,
        node: &'a proto::Node<'a>,
        graph: &'a Graph<'a>,
        inputs: Vec<Option<Item>>,
        rest: &Span<'a, '_>,
    ) -> Result<Progress> {
        let inputs = graph.inputs.iter().zip(inputs).filter_map(|(info, input)| Some((info.name, input?)));
        let outer = self.calls.len();
        if node.body.is_some() {
            self.calls += &format!("{}/", node.label());
        }
        let outputs = self.outputs(e, graph, inputs.collect(), true);
        self.calls.truncate(outer);
        match outputs? {
            Outputs::Whole(items) => self.bind_outputs(node, items),
            Outputs::Split(Split { condition, sides }) => {
                self.fork(e, node, condition, rest, &|_, _, holds| Ok(sides[usize::from(!holds)].clone()))
            }
        }
    }

    /// As [`Walk::graph`], with the inputs in order.
    pub fn call(&mut self, e: &mut Emitter, graph: &'a Graph<'a>, inputs: Vec<Item>) -> Result<Vec<Item>> {
        let is_given =
            |index: usize, name| index < inputs.len() || graph.initializers.iter().all(|weight| weight.name != name);
        let names = graph.inputs.iter().enumerate().filter(|(index, info)| is_given(*index, info.name));
        let names: Vec<&str> = names.map(|(_, info)| info.name).collect();
        ensure!(names.len() == inputs.len(), "its body must take {} inputs, not {}", inputs.len(), names.len());
        self.graph(e, graph, names.into_iter().zip(inputs).collect())
    }

    pub fn nodes(&mut self, e: &mut Emitter, mut span: Span<'a, '_>) -> Result<Option<Split>> {
        while let Some((node, rest)) = span.nodes.split_first() {
            let location = Location::named(format!("{}{}", self.calls, node.label()));
            (e.b.loc, span.nodes) = (location.clone(), rest);
            let progress = self.node(e, node, &span).map_err(|mut error| {
                for diagnostic in error.diagnostics.iter_mut().filter(|found| found.location == Location::UNKNOWN) {
                    diagnostic.location = location.clone();
                    // The label of a node without a name already starts with its op.
                    if !node.name.is_empty() {
                        diagnostic.message = format!("{}: {}", node.op_type, diagnostic.message);
                    }
                }
                error
            })?;
            match progress {
                Progress::Took(count) => span.nodes = &rest[count..],
                Progress::Split(split) => return Ok(Some(split)),
            }
        }
        Ok(None)
    }

    fn scope(&mut self) -> &mut HashMap<&'a str, Binding<'a>> {
        self.scopes.last_mut().expect("a graph is open")
    }

    pub fn bind(&mut self, name: &'a str, item: Item) {
        self.scope().insert(name, Binding::Item(item));
    }

    pub fn bind_outputs(&mut self, node: &proto::Node<'a>, items: Vec<Item>) -> Result<Progress> {
        for (index, name) in node.outputs.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            let Some(item) = items.get(index) else { bail!("nothing gives its output '{name}'") };
            item.tensor().map_or(Ok(()), check_size)?;
            self.bind(name, item.clone());
        }
        Ok(Progress::Took(0))
    }

    pub fn lookup(&mut self, e: &mut Emitter, name: &str) -> Result<Item> {
        let binding = self.scopes.iter_mut().rev().find_map(|scope| scope.get_mut(name));
        let binding = binding.ok_or_else(|| Error::new(format!("'{name}' is used, but nothing before defines it")))?;
        let item: Item = match binding {
            Binding::Item(Item::Tensor(tensor)) | Binding::Statistic { rounded: tensor, .. } => {
                return Ok(e.refreshed(tensor).into());
            }
            Binding::Item(item) => return Ok(item.clone()),
            Binding::Weight(weight) => {
                let (element, dense) = self.storage.load(weight)?;
                match self.roles.as_ref().is_some_and(|roles| roles.is_weight(name, element, &dense)) {
                    true => e.weight(name, element, &dense).into(),
                    false => e.constant(element, dense).into(),
                }
            }
        };
        *binding = Binding::Item(item.clone());
        Ok(item)
    }

    /// The inputs in float32, if they are statistics and single constants only.
    fn statistics(&self, e: &mut Emitter, node: &Node) -> Result<Option<Vec<Option<Tensor>>>> {
        let unrounded = |name| match self.scopes.iter().rev().find_map(|scope| scope.get(name))? {
            Binding::Statistic { unrounded, .. } => Some(unrounded),
            _ => None,
        };
        let inputs: Vec<_> = node.inputs.iter().zip(node.proto.inputs.iter().map(unrounded)).collect();
        let is_number =
            |input: &Tensor| input.count().is(1) && (e.dense(input).is_some() || is_weight(&e.b, input.value));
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

    fn node(&mut self, e: &mut Emitter, proto: &'a proto::Node<'a>, rest: &Span<'a, '_>) -> Result<Progress> {
        self.lowered += 1;
        ensure!(self.lowered <= MOST_LOWERED_NODES, "control flow that is nested this deeply is not supported");
        let input = |name: &&str| (!name.is_empty()).then(|| self.lookup(e, name)).transpose();
        let mut items: Vec<Option<Item>> = proto.inputs.iter().map(input).collect::<Result<_>>()?;
        if let Some(body) = &proto.body {
            return self.inline(e, proto, body, items, rest);
        }
        let op = ops::find(proto.domain, proto.op_type).expect("support was checked");
        if !matches!(op.lowering, Lowering::Items(_) | Lowering::Graphs(_)) {
            for item in items.iter_mut().flatten() {
                *item = ops::sequence::content(e, item)?;
                item.tensor()?;
            }
        }
        let inputs = items.iter().map(|item| item.as_ref()?.tensor().ok().cloned()).collect();
        let mut tensors = Vec::new();
        for (name, attribute) in &proto.attributes {
            if let Attribute::Tensor(tensor) = attribute {
                let (element, dense) = self.storage.load(tensor)?;
                // Some exporters put weights into nodes. In a function, such a node has no name of its own.
                let is_weight = |output: &&&str| {
                    let may_be = proto.op_type == "Constant" && self.calls.is_empty() && dense.len() > 1;
                    may_be && self.roles.as_ref().is_some_and(|roles| roles.is_weight(output, element, &dense))
                };
                tensors.push(match proto.outputs.first().filter(is_weight) {
                    Some(output) => (*name, e.weight(output, element, &dense)),
                    None => (*name, e.constant(element, dense)),
                });
            }
        }
        let mut node = Node { proto, opset: proto.opset, inputs, tensors };
        let stated = node.optional(0).map(|first| first.element).filter(|_| op.handles_statistics);
        if stated.is_some()
            && let Some(inputs) = self.statistics(e, &node)?
        {
            node.inputs = inputs;
        }
        let outputs = match op.lowering {
            Lowering::One(lower) => vec![lower(e, &node)?],
            Lowering::Many(lower) => lower(e, &node)?,
            Lowering::Items(lower) => return self.bind_outputs(proto, vec![lower(e, &node, &items)?]),
            Lowering::Graphs(lower) => {
                let outputs = lower(self, e, &node, &items)?;
                return self.bind_outputs(proto, outputs);
            }
            Lowering::Branch => return self.branch(e, &node, rest),
        };
        for (index, name) in proto.outputs.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            let Some(output) = outputs.get(index) else { bail!("its output '{name}' is not supported") };
            check_size(output)?;
            let binding = match stated.filter(|&stated| stated != output.element) {
                Some(stated) => Binding::Statistic { rounded: e.cast(output, stated)?, unrounded: output.clone() },
                None => Binding::Item(output.clone().into()),
            };
            self.scope().insert(name, binding);
        }
        Ok(Progress::Took(0))
    }
}

fn check_size(tensor: &Tensor) -> Result<()> {
    check_rank(tensor.dims.len()).map_err(Error::new)?;
    if tensor.dims.iter().any(|size| factors(size) > MOST_FACTORS) {
        let error = Error::new(format!("a size of its result has more than {MOST_FACTORS} dynamic factors"));
        return Err(error.help("fix the sizes of inputs with --shape or --dim"));
    }
    let mut sizes = tensor.dims.iter().filter_map(Size::as_constant);
    let bytes =
        sizes.try_fold(tensor.element.bytes() as i64, |bytes, size| bytes.checked_mul(size).filter(|_| size >= 0));
    ensure!(bytes.is_some(), "its result has an impossible shape");
    Ok(())
}
