//! The branches between a function's blocks.

use tilery_ir::{Block, HashMap, HashSet, Ir, Op, Value};

/// A branch, and the position of one of its successors.
pub(super) type Edge = (Op, usize);

pub(super) fn successors(ir: &Ir, block: Block) -> &[Block] {
    ir.successors(ir.terminator(block))
}

/// The ways into each block.
pub(super) fn incoming(ir: &Ir, function: Op) -> HashMap<Block, Vec<Edge>> {
    let mut incoming = HashMap::<Block, Vec<Edge>>::default();
    for block in ir.child_blocks(function) {
        for (edge, &target) in successors(ir, block).iter().enumerate() {
            incoming.entry(target).or_default().push((ir.terminator(block), edge));
        }
    }
    incoming
}

/// The blocks after which one of `targets` may run.
pub(crate) fn leading_to(ir: &Ir, function: Op, targets: &[Block]) -> HashSet<Block> {
    let (mut found, mut pending) = (HashSet::default(), targets.to_vec());
    let incoming = if targets.is_empty() { HashMap::default() } else { incoming(ir, function) };
    while let Some(block) = pending.pop() {
        let earlier = incoming.get(&block).into_iter().flatten().filter_map(|&(branch, _)| ir.block_of(branch));
        pending.extend(earlier.filter(|&earlier| found.insert(earlier)));
    }
    found
}

/// Replaces each block argument that only ever gets one value by that value.
pub(super) fn remove_trivial_arguments(ir: &mut Ir, function: Op) {
    let (incoming, blocks) = (incoming(ir, function), ir.child_blocks(function).collect::<Vec<_>>());
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (&block, edges) in blocks.iter().filter_map(|block| Some((block, incoming.get(block)?))) {
            for (position, argument) in ir.args(block).to_vec().into_iter().enumerate().rev() {
                let passed = edges.iter().map(|&(branch, edge)| ir.successor_operands(branch, edge)[position]);
                let others: HashSet<Value> = passed.filter(|&value| value != argument).collect();
                let Some(&only) = others.iter().next().filter(|_| others.len() == 1) else { continue };
                ir.replace_uses(argument, only);
                ir.remove_arg(block, position);
                for &(branch, edge) in edges {
                    let mut values = ir.successor_operands(branch, edge).to_vec();
                    values.remove(position);
                    ir.set_successor_operands(branch, edge, &values);
                }
                changed = true;
            }
        }
    }
}

/// For each block, the nearest one that every way from it to a return goes through, if there is one.
pub(super) fn joins(ir: &Ir, function: Op) -> HashMap<Block, Block> {
    // Number 0 stands for the return. Each block is numbered after one of its successors, depth first.
    let (incoming, mut order, mut numbers) = (incoming(ir, function), vec![None], HashMap::default());
    let mut pending: Vec<Block> = ir.child_blocks(function).filter(|&block| successors(ir, block).is_empty()).collect();
    while let Some(block) = pending.pop() {
        if *numbers.entry(block).or_insert(order.len()) == order.len() {
            order.push(Some(block));
            pending.extend(incoming.get(&block).into_iter().flatten().filter_map(|&(branch, _)| ir.block_of(branch)));
        }
    }
    let (mut nearest, mut changed) = (vec![usize::MAX; order.len()], true);
    nearest[0] = 0;
    while std::mem::take(&mut changed) {
        for (number, &block) in order.iter().enumerate().filter_map(|(number, block)| Some((number, block.as_ref()?))) {
            let next = successors(ir, block).iter().filter_map(|next| numbers.get(next).copied());
            let common = |mut a: usize, mut b: usize| {
                while a != b {
                    if a > b { a = nearest[a] } else { b = nearest[b] }
                }
                a
            };
            let join = next.filter(|&next| nearest[next] != usize::MAX).reduce(common).unwrap_or(0);
            changed |= std::mem::replace(&mut nearest[number], join) != join;
        }
    }
    order.iter().zip(nearest).filter_map(|(&block, join)| block.zip(order[join])).collect()
}

/// The blocks that may run after `from` and before `join`.
pub(super) fn between(ir: &Ir, from: Block, join: Option<Block>) -> HashSet<Block> {
    let (mut found, mut pending) = (HashSet::default(), successors(ir, from).to_vec());
    while let Some(block) = pending.pop() {
        if Some(block) != join && found.insert(block) {
            pending.extend(successors(ir, block));
        }
    }
    found
}
