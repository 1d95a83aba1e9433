//! Spreads what a program says about devices to all its tensors, or resources, and the ops that make them.
//!
//! An op follows its first operand that is placed. An input that nothing places is on the default device, and what
//! is made from constants alone goes to its first user.

use super::{AFFINITY_ATTR, Devices};
use crate::{flow, function, hal, stream, util};
use tilery_ir::{HashMap, Ir, Op, SymbolTable, Traits, Use, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Value(Value),
    /// Work, or a global.
    Op(Op),
}

#[derive(Default)]
pub struct Placement {
    devices: HashMap<Node, usize>,
    /// Pairs that are best on one device, in the order of the text.
    links: Vec<(Node, Node)>,
    inputs: Vec<Node>,
    /// Each operand that is linked, and to what.
    receivers: Vec<(Use, Node)>,
    default: usize,
}

fn is_placed(ir: &Ir, value: Value) -> bool {
    ir.ty(value).is_tensor() || stream::is_resource(ir.ty(value))
}

fn is_barrier(ir: &Ir, op: Op) -> bool {
    ir.is(op, &flow::TENSOR_BARRIER) || ir.is(op, &stream::ASYNC_BARRIER)
}

fn is_transfer(ir: &Ir, op: Op) -> bool {
    ir.is(op, &flow::TENSOR_TRANSFER) || ir.is(op, &stream::ASYNC_TRANSFER)
}

impl Placement {
    /// Host code must be made of branches.
    pub fn new(ir: &Ir, module: Op, devices: &Devices) -> Self {
        let (mut placement, symbols) =
            (Self { default: devices.default, ..Self::default() }, SymbolTable::new(ir, module));
        for member in ir.child_blocks(module).flat_map(|block| ir.iter_ops(block)) {
            if !ir.has(member, Traits::FUNCTION) {
                placement.pin(Node::Op(member), ir.attr(member, AFFINITY_ATTR).and_then(|attr| devices.number(attr)));
                continue;
            }
            if function::has_body(ir, member) && !ir.is_private(member) {
                placement.inputs.extend(ir.args(ir.body(member)).iter().map(|&arg| Node::Value(arg)));
            }
            for op in ir.child_blocks(member).flat_map(|block| ir.iter_ops(block)) {
                placement.describe(ir, &symbols, devices, op);
            }
        }
        placement.spread(false);
        std::mem::take(&mut placement.inputs).into_iter().for_each(|input| placement.pin(input, Some(devices.default)));
        placement.spread(false);
        while placement.spread(true) && placement.spread(false) {}
        placement
    }

    fn pin(&mut self, node: Node, device: Option<usize>) {
        if let Some(device) = device {
            self.devices.entry(node).or_insert(device);
        }
    }

    fn pass(&mut self, ir: &Ir, op: Op, operand: usize, receiver: Node) {
        if is_placed(ir, ir.operand(op, operand)) {
            self.links.push((Node::Value(ir.operand(op, operand)), receiver));
            self.receivers.push((Use { op, operand: operand as u32 }, receiver));
        }
    }

    fn describe(&mut self, ir: &Ir, symbols: &SymbolTable, devices: &Devices, op: Op) {
        let stated = |name| ir.attr(op, name).and_then(|affinity| devices.number(affinity));
        let callee = ir.has(op, Traits::CALL).then(|| symbols.get(function::callee(ir, op))).flatten();
        if is_barrier(ir, op) || is_transfer(ir, op) {
            [Node::Op(op), Node::Value(ir.result(op))].into_iter().for_each(|node| self.pin(node, stated("target")));
            if is_barrier(ir, op) {
                let source = ir.operand(op, 0);
                self.pin(ir.producer(source).map_or(Node::Value(source), Node::Op), stated("target"));
                self.links.push((Node::Value(source), Node::Op(op)));
            }
        } else if ir.is(op, &util::GLOBAL_LOAD) || ir.is(op, &util::GLOBAL_STORE) {
            let Some(global) = symbols.get(util::global_name(ir, op)).map(Node::Op) else { return };
            match ir.results(op) {
                [] => self.pass(ir, op, 0, global),
                _ => self.links.push((global, Node::Value(ir.result(op)))),
            }
        } else if let Some(callee) = callee.filter(|&callee| function::has_body(ir, callee)) {
            for (operand, &arg) in ir.args(ir.body(callee)).iter().enumerate() {
                self.pass(ir, op, operand, Node::Value(arg));
            }
            let returned =
                function::returns(ir, callee).into_iter().flat_map(|end| ir.operands(end).iter().zip(ir.results(op)));
            self.links.extend(returned.map(|(&inner, &outer)| (Node::Value(inner), Node::Value(outer))));
        } else if ir.has(op, Traits::TERMINATOR) {
            for (edge, &block) in ir.successors(op).iter().enumerate() {
                for (operand, &arg) in ir.successor_range(op, edge).zip(ir.args(block)) {
                    self.pass(ir, op, operand, Node::Value(arg));
                }
            }
        } else {
            self.pin(Node::Op(op), stated(AFFINITY_ATTR));
            self.describe_work(ir, op);
        }
    }

    fn describe_work(&mut self, ir: &Ir, op: Op) {
        if ir.is(op, &hal::TENSOR_IMPORT) || ir.is(op, &stream::TENSOR_IMPORT) {
            self.inputs.push(Node::Op(op));
        }
        // Weights are the better thing to copy, since that can be done once.
        let mut operands: Vec<usize> = (0..ir.operands(op).len()).collect();
        operands.sort_by_key(|&operand| ir.produced_by(ir.operand(op, operand), &util::GLOBAL_LOAD).is_some());
        operands.into_iter().for_each(|operand| self.pass(ir, op, operand, Node::Op(op)));
        let results = ir.results(op).iter().filter(|&&result| is_placed(ir, result));
        self.links.extend(results.map(|&result| (Node::Op(op), Node::Value(result))));
    }

    /// Follows links as far as they go, and returns whether that placed anything.
    fn spread(&mut self, backwards: bool) -> bool {
        let mut next: HashMap<Node, Vec<Node>> = HashMap::default();
        let before = self.devices.len();
        for &(earlier, later) in &self.links {
            let (from, to) = if backwards { (later, earlier) } else { (earlier, later) };
            next.entry(from).or_default().push(to);
        }
        // One round in order lets earlier operands and users decide; what lies against the order is then caught up.
        let mut placed = Vec::new();
        for &(earlier, later) in &self.links {
            let (from, to) = if backwards { (later, earlier) } else { (earlier, later) };
            if let (Some(&device), false) = (self.devices.get(&from), self.devices.contains_key(&to)) {
                self.devices.insert(to, device);
                placed.push(to);
            }
        }
        while let Some(from) = placed.pop() {
            for &to in next.get(&from).into_iter().flatten() {
                if !self.devices.contains_key(&to) {
                    self.devices.insert(to, self.devices[&from]);
                    placed.push(to);
                }
            }
        }
        self.devices.len() > before
    }

    fn of(&self, node: Node) -> usize {
        self.devices.get(&node).copied().unwrap_or(self.default)
    }

    pub fn of_value(&self, value: Value) -> usize {
        self.of(Node::Value(value))
    }

    /// Where work runs, a global is kept, or a barrier or transfer leaves its result.
    pub fn of_op(&self, op: Op) -> usize {
        self.of(Node::Op(op))
    }

    /// Each operand that has to be on a certain device, with that device. Barriers and transfers take any.
    pub fn needs(&self) -> impl Iterator<Item = (Use, usize)> + '_ {
        self.receivers.iter().map(|&(used, receiver)| (used, self.of(receiver)))
    }
}
