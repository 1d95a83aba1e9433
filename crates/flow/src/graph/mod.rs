//! The host's code as a graph: dispatches and the other ops on tensors, with what flows between them.

mod dot;

pub use dot::{DUMP_DISPATCH_GRAPH, Style, quoted, to_dot};

use crate::host;
use tilery_dialects::{flow, function, util};
use tilery_ir::{Attr, Block, HashMap, HashSet, Ir, Op, Traits, Value, reverse_postorder};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Input,
    Output,
    Dispatch,
    /// A constant, or a global that never changes.
    Constant,
    /// A load or store of a mutable global.
    State,
    Host,
    /// The start of a block, or the op that ends one.
    Control,
}

pub struct Node {
    pub kind: Kind,
    pub title: String,
    /// `None` for the arguments of a block.
    pub op: Option<Op>,
    pub block: Block,
    /// The values that it defines.
    pub results: Vec<Value>,
}

pub struct Edge {
    pub from: usize,
    pub to: usize,
    /// What `to` takes, after any reshapes. `None` for a step of control.
    pub value: Option<Value>,
}

/// One function. Nodes come after those whose values they take.
pub struct Graph {
    pub function: Op,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

pub fn is_dispatch(ir: &Ir, op: Op) -> bool {
    [&flow::DISPATCH, &flow::DISPATCH_WORKGROUPS, &flow::DISPATCH_REGION].contains(&ir.def(op))
}

/// All dispatches within `root`, in any of their forms.
pub fn dispatches(ir: &Ir, root: Op) -> Vec<Op> {
    host::ops(ir, root).into_iter().filter(|&op| is_dispatch(ir, op)).collect()
}

impl Graph {
    /// One for each function and initializer of a module, or that of `root` if it is a function.
    pub fn all(ir: &Ir, root: Op) -> Vec<Self> {
        let module = if ir.has(root, Traits::FUNCTION) { ir.parent(root).unwrap_or(root) } else { root };
        let ops = ir.child_blocks(module).flat_map(|block| ir.iter_ops(block));
        let fixed = ops.filter(|&op| ir.is(op, &util::GLOBAL) && !util::is_mutable(ir, op));
        let fixed: HashSet<&str> = fixed.filter_map(|op| ir.symbol_name(op)).collect();
        let functions = if ir.has(root, Traits::FUNCTION) { vec![root] } else { host::functions(ir, root) };
        let graph = |function| {
            let graph = Self { function, nodes: Vec::new(), edges: Vec::new() };
            let (sources, heads, jumps) = Default::default();
            let mut walker = Walker { ir, fixed: &fixed, graph, sources, heads, jumps };
            walker.regions(function, None);
            let Walker { mut graph, heads, jumps, .. } = walker;
            let jump = |(from, block): (usize, Block)| Some(Edge { from, to: *heads.get(&block)?, value: None });
            graph.edges.extend(jumps.into_iter().filter_map(jump));
            graph.tie_to_blocks(ir, &heads);
            graph
        };
        functions.into_iter().map(graph).collect()
    }

    /// Leads control from the start of each block to what begins in it, and from what ends in it to its branch.
    fn tie_to_blocks(&mut self, ir: &Ir, heads: &HashMap<Block, usize>) {
        let nodes = &self.nodes;
        let is_local = |edge: &&Edge| nodes[edge.from].block == nodes[edge.to].block && edge.from < edge.to;
        let local = self.edges.iter().filter(is_local).filter(|edge| nodes[edge.from].kind != Kind::Constant);
        let (leading, following): (HashSet<usize>, HashSet<usize>) = local.map(|edge| (edge.from, edge.to)).unzip();
        let is_branch = |(_, node): &(usize, &Node)| node.op.is_some_and(|op| !ir.successors(op).is_empty());
        let branches: HashMap<Block, usize> =
            nodes.iter().enumerate().filter(is_branch).map(|(index, node)| (node.block, index)).collect();
        for (index, node) in nodes.iter().enumerate().filter(|(_, it)| it.op.is_some() && it.kind != Kind::Constant) {
            let head = heads.get(&node.block).filter(|_| !following.contains(&index));
            let branch = branches.get(&node.block).filter(|&&branch| branch != index && !leading.contains(&index));
            self.edges.extend(head.map(|&from| Edge { from, to: index, value: None }));
            self.edges.extend(branch.map(|&to| Edge { from: index, to, value: None }));
        }
    }

    pub fn name<'a>(&self, ir: &'a Ir) -> &'a str {
        ir.symbol_name(self.function).unwrap_or("(initializer)")
    }

    pub fn is_initializer(&self, ir: &Ir) -> bool {
        ir.is(self.function, &util::INITIALIZER)
    }

    /// Whether the compiler added it to save or restore state.
    pub fn is_hidden(&self, ir: &Ir) -> bool {
        self.name(ir).starts_with("__") && self.nodes.iter().all(|node| node.kind != Kind::Dispatch)
    }
}

struct Walker<'a> {
    ir: &'a Ir,
    fixed: &'a HashSet<&'a str>,
    graph: Graph,
    /// The nodes that each value comes from: one for a tensor, and any number for a scalar.
    sources: HashMap<Value, Vec<usize>>,
    heads: HashMap<Block, usize>,
    jumps: Vec<(usize, Block)>,
}

impl Walker<'_> {
    fn add(&mut self, kind: Kind, title: String, op: Option<Op>, block: Block, results: &[Value]) -> usize {
        let node = self.graph.nodes.len();
        self.sources.extend(results.iter().map(|&result| (result, vec![node])));
        self.graph.nodes.push(Node { kind, title, op, block, results: results.to_vec() });
        node
    }

    /// `owner` is the node of `op`, unless that is the function.
    fn regions(&mut self, op: Op, owner: Option<usize>) {
        let ir = self.ir;
        for &region in ir.regions(op).iter().filter(|&&region| !ir.blocks(region).is_empty()) {
            let numbers: HashMap<Block, usize> = ir.blocks(region).iter().copied().zip(0..).collect();
            for block in reverse_postorder(ir, region) {
                let tensors: Vec<Value> =
                    ir.args(block).iter().copied().filter(|&arg| ir.ty(arg).is_tensor()).collect();
                if owner.is_none() && numbers[&block] == 0 {
                    for arg in tensors {
                        self.add(Kind::Input, format!("argument {}", ir.position(arg)), None, block, &[arg]);
                    }
                } else {
                    let head = self.add(Kind::Control, format!("^bb{}", numbers[&block]), None, block, &tensors);
                    self.heads.insert(block, head);
                    self.jumps.extend(owner.filter(|_| numbers[&block] == 0).map(|owner| (owner, block)));
                }
                let has_branches = owner.is_some() || numbers.len() > 1;
                ir.iter_ops(block).for_each(|inner| self.visit(inner, block, owner, has_branches));
            }
        }
    }

    fn visit(&mut self, op: Op, block: Block, owner: Option<usize>, has_branches: bool) {
        let ir = self.ir;
        let mut taken = ir.operands(op).to_vec();
        if ir.def(op).dialect() != "scf" {
            taken.extend(ir.captures(op));
        }
        let Some((kind, title)) = self.describe(op, has_branches) else {
            // Another name for a tensor comes from where that does, and a size from nowhere.
            let is_renaming = ir.results(op).iter().any(|&result| ir.ty(result).is_tensor());
            taken.retain(|&value| ir.ty(value).is_tensor() == is_renaming);
            let mut sources: Vec<usize> =
                taken.iter().filter_map(|it| self.sources.get(it)).flatten().copied().collect();
            sources.sort_unstable();
            sources.dedup();
            self.sources.extend(ir.results(op).iter().map(|&result| (result, sources.clone())));
            return;
        };
        let (to, mut seen) = (self.add(kind, title, Some(op), block, ir.results(op)), HashSet::default());
        for value in taken {
            for &from in self.sources.get(&value).into_iter().flatten() {
                if seen.insert((from, ir.ty(value).is_tensor().then_some(value))) {
                    self.graph.edges.push(Edge { from, to, value: Some(value) });
                }
            }
        }
        self.jumps.extend(ir.successors(op).iter().map(|&next| (to, next)));
        if let Some(owner) = owner.filter(|_| ir.has(op, Traits::TERMINATOR) && ir.successors(op).is_empty()) {
            self.graph.edges.push(Edge { from: to, to: owner, value: None });
        }
        if kind == Kind::Control {
            self.regions(op, Some(to));
        }
    }

    /// `None` for scalar code, and for ops that only rename a tensor.
    fn describe(&self, op: Op, has_branches: bool) -> Option<(Kind, String)> {
        let (ir, name) = (self.ir, self.ir.name(op));
        let has_tensors = ir.operands(op).iter().chain(ir.results(op)).any(|&value| ir.ty(value).is_tensor());
        let own_name = || ir.str_attr(op, "name").unwrap_or(name).to_string();
        Some(match name {
            "flow.dispatch" => {
                let export = ir.attr(op, "entry_points").and_then(Attr::as_array).and_then(<[Attr]>::first);
                (Kind::Dispatch, export.and_then(Attr::as_symbol_path)?.last()?.clone())
            }
            _ if is_dispatch(ir, op) => (Kind::Dispatch, name.into()),
            "flow.tensor.reshape" | "flow.tensor.tie_shape" | "flow.tensor.bitcast" | "tensor.dim" => return None,
            _ if ir.has(op, Traits::TERMINATOR) && (has_tensors || has_branches) => (Kind::Control, name.into()),
            _ if ir.def(op).dialect() == "scf" => (Kind::Control, name.into()),
            "func.call" | "util.call" | "flow.call" => (Kind::Host, format!("call @{}", function::callee(ir, op))),
            _ if !has_tensors => return None,
            "hal.tensor.import" => (Kind::Input, own_name()),
            "hal.tensor.export" => (Kind::Output, own_name()),
            "util.global.load" if self.fixed.contains(util::global_name(ir, op)) => {
                (Kind::Constant, format!("@{}", util::global_name(ir, op)))
            }
            "util.global.load" => (Kind::State, format!("load @{}", util::global_name(ir, op))),
            "util.global.store" => (Kind::State, format!("store @{}", util::global_name(ir, op))),
            _ if ir.has(op, Traits::CONSTANT) => (Kind::Constant, "constant".into()),
            _ => (Kind::Host, name.into()),
        })
    }
}
