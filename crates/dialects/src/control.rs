//! A function's control flow from op to op, alike for branches between blocks and for ops that hold their bodies.

use crate::{affine, scf};
use std::ops::Range;
use tilery_ir::{Block, HashMap, Ir, Op, Traits, Use, Value};

/// A way from one op to the next that runs, on which the first one's `operands` become the `targets`.
pub struct Edge {
    pub to: Op,
    pub operands: Range<usize>,
    pub targets: Vec<Value>,
}

impl Edge {
    /// The number of each operand, with the value that it becomes.
    pub fn passed(&self) -> impl Iterator<Item = (usize, Value)> + '_ {
        self.operands.clone().zip(self.targets.iter().copied())
    }
}

/// Whether control flows through the op's regions in a way that [`edges`] knows.
pub fn is_structured(ir: &Ir, op: Op) -> bool {
    [&scf::FOR, &scf::IF, &scf::WHILE, &scf::INDEX_SWITCH, &scf::EXECUTE_REGION, &affine::FOR].contains(&ir.def(op))
        || (ir.name(op) == "scf.forall" && ir.results(op).is_empty())
}

/// Whether the op does nothing but choose where control goes, and pass values there.
pub fn is_transfer(ir: &Ir, op: Op) -> bool {
    let ends_a_region = || ir.next(op).is_none() && ir.parent(op).is_some_and(|parent| is_structured(ir, parent));
    is_structured(ir, op) || !ir.successors(op).is_empty() || ends_a_region()
}

/// The ops that run as steps of a function, in textual order. Any other region belongs to the step that holds it.
pub fn steps(ir: &Ir, function: Op) -> Vec<Op> {
    fn visit(ir: &Ir, outer: Op, found: &mut Vec<Op>) {
        for op in ir.child_blocks(outer).flat_map(|block| ir.iter_ops(block)) {
            found.push(op);
            if is_structured(ir, op) {
                visit(ir, op, found);
            }
        }
    }
    let mut found = Vec::new();
    visit(ir, function, &mut found);
    found
}

/// The step that `op` is, or lies in.
pub fn step_of(ir: &Ir, op: Op) -> Op {
    let inside_the_function = ir.ancestors(op).take_while(|&outer| !ir.has(outer, Traits::FUNCTION));
    inside_the_function.filter(|&outer| !is_structured(ir, outer)).last().unwrap_or(op)
}

/// Where control may go after the step `op`.
pub fn edges(ir: &Ir, op: Op) -> Vec<Edge> {
    // The passed operands are always the last ones, and they become the last arguments.
    let count = ir.operands(op).len();
    let edge = |to: Option<Op>, values: &[Value], passed: usize| {
        Some(Edge { to: to?, operands: count - passed..count, targets: values[values.len() - passed..].to_vec() })
    };
    let enter = |block: Block, passed: usize| edge(ir.first_op(block), ir.args(block), passed);
    let leave = |outer: Op| edge(ir.next(outer), ir.results(outer), ir.results(outer).len());
    let region = |outer: Op, index: usize| ir.blocks(ir.regions(outer)[index])[0];
    let branch = |(index, &block): (usize, &Block)| {
        let operands = if ir.def(op).registered { ir.successor_range(op, index) } else { 0..0 };
        Some(Edge { to: ir.first_op(block)?, operands, targets: ir.args(block).to_vec() })
    };
    let edges = match ir.parent(op) {
        _ if !ir.successors(op).is_empty() => ir.successors(op).iter().enumerate().map(branch).collect(),
        _ if !is_transfer(ir, op) => vec![edge(ir.next(op), &[], 0)],
        _ if ir.is(op, &scf::WHILE) => vec![enter(ir.body(op), count)],
        _ if is_structured(ir, op) && ir.has(op, Traits::LOOP) => {
            vec![enter(ir.body(op), ir.results(op).len()), leave(op)]
        }
        _ if is_structured(ir, op) => {
            let first = |&region| ir.blocks(region).first().map_or_else(|| leave(op), |&block| enter(block, 0));
            ir.regions(op).iter().map(first).collect()
        }
        Some(outer) if ir.is(op, &scf::CONDITION) => vec![enter(region(outer, 1), count - 1), leave(outer)],
        Some(outer) if ir.is(outer, &scf::WHILE) => vec![enter(ir.body(outer), count)],
        Some(outer) if ir.has(outer, Traits::LOOP) => vec![enter(ir.body(outer), count), leave(outer)],
        Some(outer) => vec![leave(outer)],
        None => Vec::new(),
    };
    edges.into_iter().flatten().collect()
}

/// For each block argument or result that edges define, the operands that become it.
pub fn merges(ir: &Ir, steps: &[Op]) -> HashMap<Value, Vec<Use>> {
    let mut merges: HashMap<Value, Vec<Use>> = HashMap::default();
    for &op in steps.iter().filter(|&&op| is_transfer(ir, op)) {
        for edge in edges(ir, op) {
            for (operand, target) in edge.passed() {
                merges.entry(target).or_default().push(Use { op, operand: operand as u32 });
            }
        }
    }
    merges
}
