//! Folding, and the removal of dead ops and unreachable blocks.

use crate::{Pass, fold_op, rewrite_greedily};
use tilery_ir::{HashSet, Ir, Op, reverse_postorder};

pub static CANONICALIZE: Pass = Pass::new("canonicalize", "Folds ops and removes dead code", |ir, root, _| {
    canonicalize(ir, root);
    Ok(())
});

pub fn canonicalize(ir: &mut Ir, root: Op) {
    remove_unreachable_blocks(ir, root);
    while rewrite_greedily(ir, root, fold_op) && remove_unreachable_blocks(ir, root) {}
}

pub fn remove_dead_ops(ir: &mut Ir, root: Op) {
    for op in ir.descendants(root).into_iter().rev() {
        if ir.is_live(op) && ir.is_dead(op) {
            ir.erase(op);
        }
    }
}

/// Says whether there were any.
pub fn remove_unreachable_blocks(ir: &mut Ir, root: Op) -> bool {
    let regions = std::iter::once(root).chain(ir.descendants(root)).flat_map(|op| ir.regions(op)).copied();
    let mut unreachable = Vec::new();
    for region in regions.filter(|&region| ir.blocks(region).len() > 1) {
        let reachable: HashSet<_> = reverse_postorder(ir, region).into_iter().collect();
        unreachable.extend(ir.blocks(region).iter().filter(|block| !reachable.contains(block)));
    }
    unreachable.iter().for_each(|&block| ir.erase_block(block));
    !unreachable.is_empty()
}
