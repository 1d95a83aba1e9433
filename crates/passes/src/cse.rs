//! Common subexpression elimination, and the structural comparison of ops that it rests on.

use crate::{Pass, remove_dead_ops};
use std::hash::{DefaultHasher, Hash, Hasher};
use tilery_ir::{Block, Dominators, HashMap, Ir, Mapping, Op, Traits};

pub static CSE: Pass = Pass::new("cse", "Merges equal ops that have no effects", |ir, root, _| {
    cse(ir, root);
    Ok(())
});

pub fn cse(ir: &mut Ir, root: Op) {
    visit_regions(ir, root, &mut Vec::new());
    remove_dead_ops(ir, root);
}

/// The ops seen so far in one region, by hash.
struct Scope {
    known: HashMap<u64, Vec<Op>>,
    dominators: Dominators,
    current: Block,
}

fn visit_regions(ir: &mut Ir, op: Op, outer: &mut Vec<Scope>) {
    let mut isolated = Vec::new();
    // A dispatch region is about to be isolated, so it keeps the copies that it was given.
    let keeps_copies = ir.has(op, Traits::ISOLATED) || ir.has(op, Traits::SELF_CONTAINED);
    let scopes = if keeps_copies { &mut isolated } else { outer };
    for region in ir.regions(op).to_vec() {
        let dominators = Dominators::new(ir, region);
        let blocks = dominators.preorder.clone();
        let Some(&current) = blocks.first() else { continue };
        scopes.push(Scope { known: HashMap::default(), dominators, current });
        for block in blocks {
            scopes.last_mut().expect("just pushed").current = block;
            ir.ops(block).into_iter().for_each(|inner| visit_op(ir, inner, scopes));
        }
        scopes.pop();
    }
}

fn visit_op(ir: &mut Ir, op: Op, scopes: &mut Vec<Scope>) {
    visit_regions(ir, op, scopes);
    if ir.results(op).is_empty() || !ir.is_pure(op) {
        return;
    }
    let mut hasher = DefaultHasher::new();
    // Without what their regions capture, the ops of all layers would hash alike and be compared in pairs.
    (structural_hash(ir, op, &[]), ir.operands(op), ir.captures(op)).hash(&mut hasher);
    let hash = hasher.finish();
    let twin = scopes.iter_mut().find_map(|scope| {
        let visible =
            |other: Op| ir.block_of(other).is_some_and(|block| scope.dominators.dominates(block, scope.current));
        // In preorder, an op that is out of sight stays so.
        let known = scope.known.get_mut(&hash)?;
        known.retain(|&other| visible(other));
        known.iter().copied().find(|&other| equivalent(ir, other, op, &[]))
    });
    match twin {
        Some(twin) => {
            let results = ir.results(twin).to_vec();
            ir.replace_op(op, &results);
        }
        None => scopes.last_mut().expect("ops are visited inside a region").known.entry(hash).or_default().push(op),
    }
}

/// Equal for ops that are [`equivalent`] with the same `ignored` attributes.
pub fn structural_hash(ir: &Ir, op: Op, ignored: &[&str]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for op in std::iter::once(op).chain(ir.descendants(op)) {
        ir.name(op).hash(&mut hasher);
        ir.attrs(op).iter().filter(|(name, _)| !ignored.contains(name)).for_each(|entry| entry.hash(&mut hasher));
        ir.results(op).iter().for_each(|&result| ir.ty(result).hash(&mut hasher));
    }
    hasher.finish()
}

/// Whether two ops are the same but for their locations, the `ignored` attributes and the identity of what
/// they define.
pub fn equivalent(ir: &Ir, a: Op, b: Op, ignored: &[&str]) -> bool {
    let with_contents = |op| std::iter::once(op).chain(ir.descendants(op)).collect::<Vec<Op>>();
    let (left, right) = (with_contents(a), with_contents(b));
    let (mut values, mut blocks) = (Mapping::default(), HashMap::default());
    let attrs = |op| ir.attrs(op).iter().filter(|(name, _)| !ignored.contains(name));
    let outline = |op| ir.regions(op).iter().map(|&region| ir.blocks(region).len());
    let same_definitions = |(&a, &b): (&Op, &Op)| {
        values.insert_all(ir.results(a), ir.results(b));
        ir.def(a) == ir.def(b)
            && attrs(a).eq(attrs(b))
            && ir.types(ir.results(a)) == ir.types(ir.results(b))
            && outline(a).eq(outline(b))
            && ir.child_blocks(a).zip(ir.child_blocks(b)).all(|(a, b)| {
                blocks.insert(a, b);
                values.insert_all(ir.args(a), ir.args(b));
                ir.types(ir.args(a)) == ir.types(ir.args(b)) && ir.iter_ops(a).count() == ir.iter_ops(b).count()
            })
    };
    left.len() == right.len()
        && left.iter().zip(&right).all(same_definitions)
        && left.iter().zip(&right).all(|(&a, &b)| {
            let successors = ir.successors(a).iter().map(|block| blocks.get(block).unwrap_or(block));
            values.get_all(ir.operands(a)) == ir.operands(b) && successors.eq(ir.successors(b))
        })
}
