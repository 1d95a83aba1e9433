//! Whether a value is needed after one of its uses.

use super::uses::edge_of;
use crate::host;
use tilery_ir::{Block, HashMap, HashSet, Ir, Op, Use, Value};

pub(super) struct Liveness {
    positions: HashMap<Op, usize>,
    predecessors: HashMap<Block, Vec<Block>>,
    ranges: HashMap<Value, LiveRange>,
}

#[derive(Default)]
struct LiveRange {
    /// The blocks on whose entry the value is still needed.
    entered: HashSet<Block>,
    /// The position of the last user in each block.
    last_users: HashMap<Block, usize>,
}

impl Liveness {
    pub fn new(ir: &Ir, module: Op) -> Self {
        let mut predecessors = HashMap::<Block, Vec<Block>>::default();
        for block in host::blocks(ir, module) {
            for &successor in ir.successors(ir.terminator(block)) {
                predecessors.entry(successor).or_default().push(block);
            }
        }
        Self {
            positions: host::ops(ir, module).into_iter().zip(0..).collect(),
            predecessors,
            ranges: HashMap::default(),
        }
    }

    pub fn is_needed_after(&mut self, ir: &Ir, used: Use) -> bool {
        let (op, operand) = (used.op, used.operand as usize);
        let (value, position) = (ir.operand(op, operand), self.positions[&op]);
        let range = self.range_of(ir, value);
        if let Some(edge) = edge_of(ir, used) {
            let later = &ir.operands(op)[operand + 1..ir.successor_range(op, edge).end];
            return later.contains(&value) || range.entered.contains(&ir.successors(op)[edge]);
        }
        let block = ir.block_of(op).expect("the op is in a block");
        range.last_users[&block] > position
            || ir.uses(value).iter().any(|&other| other.op == op && other != used)
            || ir.successors(ir.terminator(block)).iter().any(|successor| range.entered.contains(successor))
    }

    /// Of two uses of one value. A branch out of a loop, for one, comes before no use in it.
    pub fn may_precede(&mut self, ir: &Ir, first: Use, second: Use) -> bool {
        let Some(edge) = edge_of(ir, first) else { return true };
        let range = self.range_of(ir, ir.operand(first.op, first.operand as usize));
        range.entered.contains(&ir.successors(first.op)[edge])
            || (second.op == first.op && edge_of(ir, second) == Some(edge))
    }

    fn range_of(&mut self, ir: &Ir, value: Value) -> &LiveRange {
        self.ranges.entry(value).or_insert_with(|| {
            let (mut range, mut pending) = (LiveRange::default(), Vec::new());
            for used in ir.uses(value) {
                let block = ir.block_of(used.op).expect("the op is in a block");
                let last = range.last_users.entry(block).or_default();
                *last = self.positions[&used.op].max(*last);
                pending.push(block);
            }
            while let Some(block) = pending.pop() {
                if Some(block) != ir.defining_block(value) && range.entered.insert(block) {
                    pending.extend(self.predecessors.get(&block).into_iter().flatten());
                }
            }
            range
        })
    }
}
