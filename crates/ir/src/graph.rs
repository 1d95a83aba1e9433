//! The order in which the ops of a graph region can run.

use crate::{Block, HashMap, Ir, Op, Traits};

/// The ops of one block, and which of them need which.
pub struct Graph {
    /// Each op comes after those that it needs, and otherwise keeps its place. The terminator is last.
    pub order: Vec<Op>,
    needs: HashMap<Op, Vec<Op>>,
}

impl Graph {
    /// `Err` is a cycle: each op needs the next, and the last needs the first.
    pub fn new(ir: &Ir, block: Block) -> Result<Self, Vec<Op>> {
        let needed_by = |op: Op| -> Vec<Op> {
            let used = std::iter::once(op).chain(ir.descendants(op)).flat_map(|user| ir.operands(user));
            used.filter_map(|&value| ir.producer(value)).filter(|&other| ir.block_of(other) == Some(block)).collect()
        };
        let needs: HashMap<Op, Vec<Op>> = ir.iter_ops(block).map(|op| (op, needed_by(op))).collect();
        let (mut order, mut is_placed) = (Vec::new(), HashMap::<Op, bool>::default());
        // The ops being placed, each with how many of its needs were looked at.
        let mut path: Vec<(Op, usize)> = Vec::new();
        for start in ir.iter_ops(block) {
            if !*is_placed.entry(start).or_insert(false) {
                path.push((start, 0));
            }
            while let Some((op, seen)) = path.pop() {
                let Some(&next) = needs[&op].get(seen) else {
                    is_placed.insert(op, true);
                    order.push(op);
                    continue;
                };
                path.push((op, seen + 1));
                match is_placed.get(&next) {
                    Some(true) => {}
                    Some(false) => return Err(path.iter().map(|&(op, _)| op).skip_while(|&op| op != next).collect()),
                    None => {
                        is_placed.insert(next, false);
                        path.push((next, 0));
                    }
                }
            }
        }
        order.sort_by_key(|&op| ir.has(op, Traits::TERMINATOR));
        Ok(Self { order, needs })
    }

    /// The ops whose results `op` or its regions use.
    pub fn needs(&self, op: Op) -> &[Op] {
        &self.needs[&op]
    }
}
