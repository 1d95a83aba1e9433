//! Chooses where the bytes of each allocation lie.

use crate::interface::{Export, static_bytes};
use crate::liveness::Liveness;
use crate::sources::{Holder, Sources};
use std::collections::BTreeMap;
use tilery_dialects::{function, stream, util};
use tilery_ir::{Block, HashMap, HashSet, Ir, Op, SymbolTable, Traits, Value};

/// A larger allocation is left to the heap, where it fails with a status.
const MOST_PLANNED_BYTES: i64 = 1 << 40;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Place {
    /// The caller's array for this result.
    Result(usize),
    /// This offset in the bytes that all blocks use for what does not outlive them.
    Scratch(i64),
    /// Any free slot of this capacity.
    Slot(i64),
    Heap,
}

pub(crate) struct Plan {
    pub places: HashMap<Op, Place>,
    pub scratch_bytes: i64,
    /// By capacity, the most slots that can be in use at once.
    pub slots: BTreeMap<i64, usize>,
    /// The values that may refer to a slot or to the heap.
    pub counted: HashSet<Value>,
}

/// The host code of a module.
pub(crate) struct Host {
    pub symbols: SymbolTable,
    pub globals: Vec<Op>,
    pub functions: Vec<Op>,
    pub blocks: Vec<Block>,
    /// Without the commands in them.
    pub ops: Vec<Op>,
}

impl Host {
    pub fn new(ir: &Ir, module: Op) -> Self {
        let members = || ir.iter_ops(ir.body(module));
        let functions: Vec<Op> = members().filter(|&op| ir.has(op, Traits::FUNCTION)).collect();
        let blocks: Vec<Block> = functions.iter().flat_map(|&function| ir.child_blocks(function)).collect();
        let ops = blocks.iter().flat_map(|&block| ir.iter_ops(block)).collect();
        let globals = members().filter(|&op| ir.is(op, &util::GLOBAL)).collect();
        Self { symbols: SymbolTable::new(ir, module), globals, functions, blocks, ops }
    }

    pub fn values<'a>(&'a self, ir: &'a Ir) -> impl Iterator<Item = Value> + 'a {
        let args = self.blocks.iter().flat_map(|&block| ir.args(block));
        args.chain(self.ops.iter().flat_map(|&op| ir.results(op))).copied()
    }

    fn is_recursive(&self, ir: &Ir) -> bool {
        let calls = self.ops.iter().filter(|&&op| ir.has(op, Traits::CALL));
        let edge = |&call: &Op| Some((ir.parent(call)?, self.symbols.get(function::callee(ir, call))?));
        let mut edges: Vec<(Op, Op)> = calls.filter_map(edge).collect();
        loop {
            let (callers, count): (HashSet<Op>, _) = (edges.iter().map(|edge| edge.0).collect(), edges.len());
            edges.retain(|(_, callee)| callers.contains(callee));
            if edges.len() == count {
                return count > 0;
            }
        }
    }
}

impl Plan {
    pub fn new(ir: &Ir, host: &Host, sources: &Sources, exports: &[Export]) -> Self {
        let (places, slots, counted) = Default::default();
        let mut plan = Self { places, scratch_bytes: 0, slots, counted };
        let capacity = |alloc| {
            let bound = sources.bound(alloc).filter(|&bytes| bytes <= MOST_PLANNED_BYTES)?;
            Some((bound.max(1) + stream::ALIGNMENT - 1) & -stream::ALIGNMENT)
        };
        exports.iter().for_each(|export| plan.place_results(ir, export));
        host.blocks.iter().for_each(|&block| plan.place_scratch(ir, block, capacity));
        let is_recursive = host.is_recursive(ir);
        for &alloc in host.ops.iter().filter(|&&op| ir.is(op, &stream::RESOURCE_ALLOC)) {
            plan.places
                .entry(alloc)
                .or_insert(capacity(alloc).filter(|_| !is_recursive).map_or(Place::Heap, Place::Slot));
        }
        let is_counted = |maker| matches!(plan.places.get(&maker), Some(Place::Slot(_) | Place::Heap));
        plan.counted = host.values(ir).filter(|&value| sources.of(Holder::Value(value)).any(is_counted)).collect();
        plan.count_slots(ir, host, sources);
        plan
    }

    fn place_results(&mut self, ir: &Ir, export: &Export) {
        let returns = function::returns(ir, export.function);
        for (index, output) in export.outputs.iter().enumerate().filter(|(_, output)| output.ty.is_tensor()) {
            let fits = |&alloc: &Op| {
                let (bytes, uses) = (static_bytes(&output.ty), ir.uses(ir.result(alloc)));
                let exported = uses.iter().filter(|used| ir.is(used.op, &stream::TENSOR_EXPORT)).count();
                bytes.is_some() && ir.constant_int(ir.operand(alloc, 0)) == bytes && exported == 1 && stays(ir, alloc)
            };
            let source = |&end: &Op| Some(ir.operand(ir.producer(ir.operand(end, index))?, 0));
            let mut allocs = returns.iter().filter_map(|end| ir.produced_by(source(end)?, &stream::RESOURCE_ALLOC));
            self.places.extend(allocs.find(fits).map(|alloc| (alloc, Place::Result(index))));
        }
    }

    /// Takes the lowest offset that is free. A callee has the same bytes, so nothing stays there across a call.
    fn place_scratch(&mut self, ir: &Ir, block: Block, capacity: impl Fn(Op) -> Option<i64>) {
        let ops = ir.ops(block);
        let steps: HashMap<Op, usize> = ops.iter().copied().zip(0..).collect();
        let mut taken: Vec<(i64, i64, usize)> = Vec::new();
        for (step, &alloc) in ops.iter().enumerate() {
            if !ir.is(alloc, &stream::RESOURCE_ALLOC) || self.places.contains_key(&alloc) || !stays(ir, alloc) {
                continue;
            }
            let mut uses = ir.uses(ir.result(alloc)).iter();
            let last = uses.try_fold(step, |last, used| Some(steps[&ir.ancestor_in(used.op, block)?].max(last)));
            let last = last.filter(|&last| !ops[step..last].iter().any(|&op| ir.has(op, Traits::CALL)));
            let (Some(last), Some(bytes)) = (last, capacity(alloc)) else { continue };
            taken.retain(|&(.., until)| until > step);
            taken.sort();
            let offset = taken.iter().fold(0, |at, &(start, end, _)| if at + bytes <= start { at } else { end });
            taken.push((offset, offset + bytes, last));
            self.scratch_bytes = self.scratch_bytes.max(offset + bytes);
            self.places.insert(alloc, Place::Scratch(offset));
        }
    }

    /// A slot in use is held by a global, by a value of this function, or by one of a caller.
    fn count_slots(&mut self, ir: &Ir, host: &Host, sources: &Sources) {
        let holds = |holder, place| sources.of(holder).any(|maker| self.places.get(&maker) == Some(&place));
        let liveness = Liveness::new(ir, &host.blocks, &self.counted);
        let mut lasting: Vec<Holder> = host.globals.iter().map(|&global| Holder::Global(global)).collect();
        for &block in &host.blocks {
            liveness.walk_back(ir, block, &self.counted, |op, live, ending| {
                if let Some(&place @ Place::Slot(capacity)) = self.places.get(&op) {
                    let others = live.iter().filter(|&&value| value != ir.result(op));
                    let most = self.slots.entry(capacity).or_default();
                    *most = (*most).max(1 + others.filter(|&&value| holds(Holder::Value(value), place)).count());
                } else if ir.has(op, Traits::CALL) {
                    let held = live.iter().chain(ending).filter(|value| !ir.results(op).contains(value));
                    lasting.extend(held.map(|&value| Holder::Value(value)));
                }
            });
        }
        for (&capacity, most) in &mut self.slots {
            *most += lasting.iter().filter(|&&holder| holds(holder, Place::Slot(capacity))).count();
        }
    }
}

/// Whether the allocation is only read and written, and never handed on.
fn stays(ir: &Ir, alloc: Op) -> bool {
    ir.uses(ir.result(alloc)).iter().all(|used| ir.def(used.op).dialect() == "stream")
}
