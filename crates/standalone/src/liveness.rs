//! Where each of some values is still needed.

use tilery_ir::{Block, HashMap, HashSet, Ir, Op, Value};

/// Lists are in an order that depends on the text alone.
pub(crate) struct Liveness {
    live_in: HashMap<Block, Vec<Value>>,
}

impl Liveness {
    pub fn new(ir: &Ir, blocks: &[Block], tracked: &HashSet<Value>) -> Self {
        let mut predecessors = HashMap::<Block, Vec<Block>>::default();
        for &block in blocks {
            ir.successors(ir.terminator(block)).iter().for_each(|&to| predecessors.entry(to).or_default().push(block));
        }
        let (mut live_in, mut seen) = (HashMap::<Block, Vec<Value>>::default(), HashSet::default());
        for &user in blocks {
            for value in ir.iter_ops(user).flat_map(|op| read_by(ir, op, tracked)) {
                let mut pending = vec![user];
                while let Some(block) = pending.pop() {
                    if Some(block) != ir.defining_block(value) && seen.insert((block, value)) {
                        live_in.entry(block).or_default().push(value);
                        pending.extend(predecessors.get(&block).into_iter().flatten());
                    }
                }
            }
        }
        Self { live_in }
    }

    /// Without the block's own arguments.
    pub fn live_in(&self, block: Block) -> &[Value] {
        self.live_in.get(&block).map_or(&[], Vec::as_slice)
    }

    /// Visits the ops from last to first, each with the values that are needed after it and those that it reads or
    /// makes in vain or for the last time. Returns what is needed before the first.
    pub fn walk_back(
        &self,
        ir: &Ir,
        block: Block,
        tracked: &HashSet<Value>,
        mut visit: impl FnMut(Op, &[Value], &[Value]),
    ) -> Vec<Value> {
        let (mut live, mut seen) = (Vec::new(), HashSet::default());
        let after = ir.successors(ir.terminator(block)).iter().flat_map(|&to| self.live_in(to));
        live.extend(after.filter(|&&value| seen.insert(value)));
        for op in ir.ops(block).into_iter().rev() {
            let made = ir.results(op).iter().copied().filter(|value| tracked.contains(value));
            let ending: Vec<Value> = read_by(ir, op, tracked).chain(made).filter(|&value| seen.insert(value)).collect();
            visit(op, &live, &ending);
            live.extend(ending);
            if ir.results(op).iter().any(|value| tracked.contains(value)) {
                live.retain(|value| !ir.results(op).contains(value));
            }
        }
        live
    }
}

/// Commands read for the op that holds them.
fn read_by<'a>(ir: &'a Ir, op: Op, tracked: &'a HashSet<Value>) -> impl Iterator<Item = Value> + 'a {
    let readers = std::iter::once(op).chain(ir.child_blocks(op).flat_map(|block| ir.iter_ops(block)));
    readers.flat_map(|reader| ir.operands(reader)).copied().filter(|value| tracked.contains(value))
}
