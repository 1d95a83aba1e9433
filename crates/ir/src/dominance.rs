//! Orders on a region's control-flow graph.

use crate::{Block, HashMap, HashSet, Ir, Region};

fn block_successors(ir: &Ir, block: Block) -> &[Block] {
    ir.last_op(block).map_or(&[], |op| ir.successors(op))
}

/// The reachable blocks, each after all that dominate it.
pub fn reverse_postorder(ir: &Ir, region: Region) -> Vec<Block> {
    let mut stack: Vec<(Block, usize)> = ir.blocks(region).first().map(|&entry| (entry, 0)).into_iter().collect();
    let mut seen: HashSet<Block> = stack.iter().map(|&(block, _)| block).collect();
    let mut order = Vec::new();
    while let Some((block, visited)) = stack.pop() {
        match block_successors(ir, block).iter().rev().nth(visited) {
            Some(&next) => {
                stack.push((block, visited + 1));
                if seen.insert(next) {
                    stack.push((next, 0));
                }
            }
            None => order.push(block),
        }
    }
    order.reverse();
    order
}

pub struct Dominators {
    rank: HashMap<Block, usize>,
    /// By rank in reverse postorder.
    immediate: Vec<usize>,
}

impl Dominators {
    /// The iteration of Cooper, Harvey and Kennedy.
    pub fn new(ir: &Ir, region: Region) -> Self {
        let order = reverse_postorder(ir, region);
        let rank: HashMap<Block, usize> = order.iter().enumerate().map(|(rank, &block)| (block, rank)).collect();
        let mut immediate: Vec<usize> = (0..order.len()).map(|rank| if rank == 0 { 0 } else { usize::MAX }).collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (from, &block) in order.iter().enumerate() {
                for to in block_successors(ir, block).iter().map(|next| rank[next]).filter(|&to| to != 0) {
                    let (mut a, mut b) = (from, if immediate[to] == usize::MAX { from } else { immediate[to] });
                    while a != b {
                        if a > b { a = immediate[a] } else { b = immediate[b] }
                    }
                    changed |= std::mem::replace(&mut immediate[to], a) != a;
                }
            }
        }
        Self { rank, immediate }
    }

    /// Every block dominates itself and the unreachable blocks.
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        let Some(mut b) = self.rank.get(&b).copied() else { return true };
        let Some(&a) = self.rank.get(&a) else { return false };
        while b > a {
            b = self.immediate[b];
        }
        a == b
    }
}
