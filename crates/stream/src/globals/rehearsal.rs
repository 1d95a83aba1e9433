//! A copy of a function that does no work: only its assertions, and the scalars, loops and branches that lead to them.
//!
//! What work computes is unknown to it. It steps over a branch on such a value, to where the ways join again.

use super::branches::{self, Edge};
use tilery_dialects::{cf, stream, util};
use tilery_ir::{Block, Builder, HashMap, HashSet, InsertPoint, Ir, Mapping, Op, Traits, Value, reverse_postorder};

pub(super) struct Rehearsal {
    /// Those that it can check, in order.
    pub assertions: Vec<Op>,
    /// It is to run just before this op of the entry block.
    start: Op,
    /// The ops before `start`, whose results it shares with the function.
    earlier: HashSet<Op>,
    blocks: Vec<Block>,
    incoming: HashMap<Block, Vec<Edge>>,
    joins: HashMap<Block, Block>,
    between: HashMap<Block, HashSet<Block>>,
}

/// What the assertions depend on.
#[derive(Default)]
struct Needed {
    ops: HashSet<Op>,
    arguments: HashSet<Value>,
    blocks: HashSet<Block>,
}

/// The operands that choose a terminator's way.
fn conditions(ir: &Ir, end: Op) -> &[Value] {
    if ir.successors(end).is_empty() { &[] } else { &ir.operands(end)[..ir.successor_range(end, 0).start] }
}

impl Rehearsal {
    pub fn plan(ir: &Ir, function: Op, start: Op) -> Self {
        let (blocks, joins) = (reverse_postorder(ir, ir.regions(function)[0]), branches::joins(ir, function));
        let between = |&block: &Block| (block, branches::between(ir, block, joins.get(&block).copied()));
        let mut rehearsal = Self {
            assertions: Vec::new(),
            start,
            earlier: ir.iter_ops(blocks[0]).take_while(|&op| op != start).collect(),
            between: blocks.iter().map(between).collect(),
            incoming: branches::incoming(ir, function),
            blocks,
            joins,
        };
        let (unknown, skipped) = rehearsal.unknowns(ir, function);
        let ops =
            rehearsal.blocks.iter().filter(|block| !skipped.contains(block)).flat_map(|&block| ir.iter_ops(block));
        let can_check = |&op: &Op| {
            ir.is(op, &cf::ASSERT) && !unknown.contains(&ir.operand(op, 0)) && !rehearsal.earlier.contains(&op)
        };
        rehearsal.assertions = ops.filter(can_check).collect();
        rehearsal
    }

    /// The values that depend on work, and the blocks of which work decides whether they run.
    fn unknowns(&self, ir: &Ir, function: Op) -> (HashSet<Value>, HashSet<Block>) {
        let calls = ir.descendants(function).into_iter().any(|op| ir.has(op, Traits::CALL));
        let stores = ir.find_all(function, &util::GLOBAL_STORE);
        let stored: HashSet<&str> = stores.iter().map(|&store| util::global_name(ir, store)).collect();
        let can_repeat = |op: Op| match ir.is(op, &util::GLOBAL_LOAD) {
            true => !calls && !stored.contains(util::global_name(ir, op)),
            false => ir.is_pure(op) || ir.is(op, &stream::RESOURCE_LOAD) || ir.is(op, &util::OPTIMIZATION_BARRIER),
        };
        let (mut unknown, mut skipped, mut count) = (HashSet::<Value>::default(), HashSet::default(), usize::MAX);
        while std::mem::replace(&mut count, unknown.len() + skipped.len()) != count {
            for &block in &self.blocks {
                let (is_skipped, end) = (skipped.contains(&block), ir.terminator(block));
                for op in ir.iter_ops(block) {
                    let is_known = match self.earlier.contains(&op) {
                        true => !stream::is_async_work(ir, op),
                        false => can_repeat(op) && !ir.operands(op).iter().any(|operand| unknown.contains(operand)),
                    };
                    if is_skipped || !is_known {
                        unknown.extend(ir.results(op));
                    }
                }
                for (edge, &next) in ir.successors(end).iter().enumerate() {
                    for (value, &argument) in ir.successor_operands(end, edge).iter().zip(ir.args(next)) {
                        if unknown.contains(value) {
                            unknown.insert(argument);
                        }
                    }
                }
                if is_skipped || conditions(ir, end).iter().any(|condition| unknown.contains(condition)) {
                    let passed = self.between[&block].iter().chain(self.joins.get(&block));
                    unknown.extend(passed.flat_map(|&block| ir.args(block)));
                    skipped.extend(&self.between[&block]);
                }
            }
        }
        (unknown, skipped)
    }

    fn needed(&self, ir: &Ir) -> Needed {
        let mut needed = Needed::default();
        let (mut ops, mut values) = (self.assertions.clone(), Vec::<Value>::new());
        while !ops.is_empty() {
            for op in ops.drain(..).filter(|op| !self.earlier.contains(op)) {
                if needed.ops.insert(op) {
                    needed.blocks.extend(ir.block_of(op));
                    values.extend(if ir.has(op, Traits::TERMINATOR) { conditions(ir, op) } else { ir.operands(op) });
                }
            }
            while let Some(value) = values.pop() {
                let block = ir.defining_block(value).expect("the value is defined");
                if let Some(producer) = ir.producer(value) {
                    ops.push(producer);
                } else if let Some(edges) = self.incoming.get(&block).filter(|_| needed.arguments.insert(value)) {
                    needed.blocks.insert(block);
                    ops.extend(edges.iter().map(|&(branch, _)| branch));
                    values.extend(
                        edges.iter().map(|&(branch, edge)| ir.successor_operands(branch, edge)[ir.position(value)]),
                    );
                }
            }
            if ops.is_empty() {
                let deciding = self.blocks.iter().filter(|block| !self.between[block].is_disjoint(&needed.blocks));
                ops.extend(deciding.map(|&block| ir.terminator(block)).filter(|end| !needed.ops.contains(end)));
            }
        }
        needed
    }

    /// Builds it, and removes its assertions from the function.
    pub fn build(self, ir: &mut Ir) {
        let (needed, entry) = (self.needed(ir), self.blocks[0]);
        let own_ops = |&block: &Block| ir.iter_ops(block).filter(|op| !self.earlier.contains(op)).collect();
        let own_ops: Vec<Vec<Op>> = self.blocks.iter().map(own_ops).collect();
        let (region, rest) = (ir.region_of(entry).expect("it is a function's"), ir.split_block_before(self.start));
        let (mut copies, mut mapping, mut last) = (HashMap::default(), Mapping::default(), entry);
        copies.insert(entry, entry);
        for &block in self.blocks[1..].iter().filter(|block| needed.blocks.contains(block)) {
            let arguments: Vec<Value> =
                ir.args(block).iter().copied().filter(|arg| needed.arguments.contains(arg)).collect();
            let copy = ir.new_block(&ir.types(&arguments));
            ir.move_block(copy, region, Some(std::mem::replace(&mut last, copy)));
            mapping.insert_all(&arguments, ir.args(copy));
            copies.insert(block, copy);
        }
        let next_copy = |block: Option<Block>| {
            let mut ahead = std::iter::successors(block, |block| self.joins.get(block).copied());
            ahead.find_map(|block| copies.get(&block).copied()).unwrap_or(rest)
        };
        for (block, ops) in self.blocks.iter().zip(own_ops) {
            let Some(&copy) = copies.get(block) else { continue };
            let end = ops[ops.len() - 1];
            let mut b = Builder::before(ir, end);
            b.point = InsertPoint::End(copy);
            for &op in ops.iter().filter(|op| needed.ops.contains(op)) {
                b.clone_op(op, &mut mapping);
            }
            if !needed.ops.contains(&end) {
                cf::br(&mut b, next_copy(self.joins.get(block).copied()), &[]);
                continue;
            }
            let (branch, targets) = (ir.terminator(copy), ir.successors(end).to_vec());
            for (edge, &target) in targets.iter().enumerate() {
                let passed = ir.successor_operands(branch, edge).iter().zip(ir.args(target));
                let kept: Vec<Value> =
                    passed.filter(|(_, arg)| needed.arguments.contains(arg)).map(|(&value, _)| value).collect();
                ir.set_successor_operands(branch, edge, &kept);
            }
            ir.set_successors(branch, &targets.into_iter().map(|target| next_copy(Some(target))).collect::<Vec<_>>());
        }
        self.assertions.into_iter().for_each(|assertion| ir.erase(assertion));
    }
}
