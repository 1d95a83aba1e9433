//! Finds the loads whose value is already at hand, and the stores that change nothing or that nothing can see.

use super::{Effects, Touched};
use crate::{ml_program, scf, util};
use tilery_ir::{Block, Dominators, HashMap, HashSet, Ir, Mapping, Op, Region, Traits, Value, reverse_postorder};

/// An access that can go, and what replaces its results.
pub struct Redundant {
    pub access: Op,
    pub replacement: Vec<Value>,
}

/// All of them can be removed together. That may make others redundant.
pub fn redundant_accesses(ir: &Ir, root: Op) -> Vec<Redundant> {
    let mut finder = Finder { ir, effects: Effects::new(ir, root), forwarded: Mapping::default(), found: Vec::new() };
    ir.regions(root).iter().for_each(|&region| finder.region(region, Held::default()));
    finder.found
}

/// The value that each global is known to hold.
type Held = HashMap<Op, Value>;

struct Finder<'a> {
    ir: &'a Ir,
    effects: Effects,
    forwarded: Mapping,
    found: Vec<Redundant>,
}

impl Finder<'_> {
    fn region(&mut self, region: Region, on_entry: Held) {
        let ir = self.ir;
        let owner = ir.region_owner(region).expect("the region is an op's");
        if ir.has(owner, Traits::GRAPH) || !ir.def(owner).registered {
            // Its ops may run in any order, but not those within them.
            let ops = ir.blocks(region).iter().flat_map(|&block| ir.iter_ops(block));
            return ops.flat_map(|op| ir.regions(op)).for_each(|&inner| self.region(inner, Held::default()));
        }
        let blocks = reverse_postorder(ir, region);
        let mut entering: HashMap<Block, Held> = blocks.first().map(|&entry| (entry, on_entry)).into_iter().collect();
        let heads = loop_heads(ir, &blocks);
        let in_any_loop = if heads.is_empty() { Touched::default() } else { self.effects.of(ir, owner) };
        let dominators = (!heads.is_empty()).then(|| Dominators::new(ir, region));
        for block in blocks {
            let mut held = entering.remove(&block).unwrap_or_default();
            if let Some(dominators) = dominators.as_ref().filter(|_| heads.contains(&block)) {
                // A loop with a second entrance can be reached without passing the blocks seen so far.
                let is_visible = |value| {
                    let home = ir.defining_block(value).filter(|&home| ir.region_of(home) == Some(region));
                    home.is_none_or(|home| dominators.dominates(home, block))
                };
                held.retain(|&global, &mut value| !in_any_loop.may_write(global) && is_visible(value));
            }
            self.block(block, &mut held);
            for &next in successors(ir, block) {
                let agreed = entering.entry(next).or_insert_with(|| held.clone());
                agreed.retain(|global, value| held.get(global) == Some(value));
            }
        }
    }

    fn block(&mut self, block: Block, held: &mut Held) {
        let ir = self.ir;
        let mut unseen_stores = HashMap::<Op, Op>::default();
        for op in ir.iter_ops(block) {
            let is = |defs: [_; 2]| self.effects.target(op).filter(|_| defs.contains(&ir.def(op)));
            if let Some(global) = is([&util::GLOBAL_LOAD, &ml_program::GLOBAL_LOAD]) {
                let value = *held.entry(global).or_insert(ir.result(op));
                if value == ir.result(op) {
                    unseen_stores.remove(&global);
                } else {
                    self.forwarded.insert(ir.result(op), value);
                    self.found.push(Redundant { access: op, replacement: vec![value] });
                }
            } else if let Some(global) = is([&util::GLOBAL_STORE, &ml_program::GLOBAL_STORE]) {
                let value = self.forwarded.get(ir.operand(op, 0));
                let changes_nothing = held.insert(global, value) == Some(value);
                let needless = if changes_nothing { Some(op) } else { unseen_stores.insert(global, op) };
                self.found.extend(needless.map(|access| Redundant { access, replacement: Vec::new() }));
            } else if !(held.is_empty() && unseen_stores.is_empty() && ir.regions(op).is_empty()) {
                let touched = self.effects.of(ir, op);
                let before = runs_one_region_once(ir, op).then(|| held.clone());
                if touched.unknown || !touched.writes.is_empty() || !touched.reads.is_empty() {
                    held.retain(|&global, _| !touched.may_write(global));
                    unseen_stores.retain(|&global, _| !touched.may_read(global));
                    let inherited = before
                        .unwrap_or_else(|| if sees_outer_values(ir, op) { held.clone() } else { Held::default() });
                    ir.regions(op).iter().for_each(|&region| self.region(region, inherited.clone()));
                }
            }
        }
    }
}

fn runs_one_region_once(ir: &Ir, op: Op) -> bool {
    [&scf::IF, &scf::INDEX_SWITCH, &scf::EXECUTE_REGION].contains(&ir.def(op))
}

fn sees_outer_values(ir: &Ir, op: Op) -> bool {
    !ir.has(op, Traits::ISOLATED) && !ir.has(op, Traits::SELF_CONTAINED)
}

fn successors(ir: &Ir, block: Block) -> &[Block] {
    ir.last_op(block).map_or(&[], |last| ir.successors(last))
}

/// The blocks that a branch leads back to, in an order of the blocks.
fn loop_heads(ir: &Ir, order: &[Block]) -> HashSet<Block> {
    let rank: HashMap<Block, usize> = order.iter().copied().zip(0..).collect();
    let back =
        |&from: &Block| successors(ir, from).iter().copied().filter(|to| rank[to] <= rank[&from]).collect::<Vec<_>>();
    order.iter().flat_map(back).collect()
}
