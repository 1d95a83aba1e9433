//! Orders on a region's control-flow graph.

use crate::{Block, HashMap, HashSet, Ir, Region};
use std::ops::Range;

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
    /// The reachable blocks, each directly followed by all that it dominates.
    pub preorder: Vec<Block>,
    /// Where each block and those that it dominates lie in the preorder.
    spans: HashMap<Block, Range<usize>>,
}

impl Dominators {
    /// The iteration of Cooper, Harvey and Kennedy.
    pub fn new(ir: &Ir, region: Region) -> Self {
        let order = reverse_postorder(ir, region);
        let rank: HashMap<Block, usize> = order.iter().enumerate().map(|(rank, &block)| (block, rank)).collect();
        let mut immediate: Vec<usize> = (0..order.len()).map(|rank| if rank == 0 { 0 } else { usize::MAX }).collect();
        let mut predecessors = vec![Vec::new(); order.len()];
        for (from, &block) in order.iter().enumerate() {
            block_successors(ir, block).iter().for_each(|next| predecessors[rank[next]].push(from));
        }
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for to in 1..order.len() {
                // From the last, so that the exits of a long chain climb it once and not once each.
                let reached = predecessors[to].iter().rev().copied().filter(|&from| immediate[from] != usize::MAX);
                let common = reached.reduce(|mut a, mut b| {
                    while a != b {
                        if a > b { a = immediate[a] } else { b = immediate[b] }
                    }
                    a
                });
                let common = common.expect("an earlier block leads here");
                changed |= std::mem::replace(&mut immediate[to], common) != common;
            }
        }
        Self::from_tree(&order, &immediate)
    }

    /// `immediate` holds each block's parent, which comes before it in `order`.
    fn from_tree(order: &[Block], immediate: &[usize]) -> Self {
        let mut sizes = vec![1; order.len()];
        (1..order.len()).rev().for_each(|rank| sizes[immediate[rank]] += sizes[rank]);
        let (mut preorder, mut spans, mut next_child) = (order.to_vec(), HashMap::default(), vec![0; order.len()]);
        for (rank, &block) in order.iter().enumerate() {
            let start = next_child[immediate[rank]];
            next_child[immediate[rank]] += sizes[rank];
            next_child[rank] = start + 1;
            preorder[start] = block;
            spans.insert(block, start..start + sizes[rank]);
        }
        Self { preorder, spans }
    }

    /// Every block dominates itself and the unreachable blocks.
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        let Some(b) = self.spans.get(&b) else { return true };
        self.spans.get(&a).is_some_and(|a| a.contains(&b.start))
    }
}
