//! Every change to the IR. Each keeps the use lists right and tells a listening rewrite driver.

use crate::arena::{BlockData, OpData, RegionData, ValueData};
use crate::ports::SEGMENTS;
use crate::{Attr, Attrs, Block, InsertPoint, Ir, Location, Op, OpDef, Region, Type, Use, Value, ValueOrigin};
use smallvec::SmallVec;
use std::borrow::Cow;
use std::ops::Range;

impl Ir {
    /// Starts or stops recording changed ops, and returns whether that was on before.
    pub fn keep_journal(&mut self, keep: bool) -> bool {
        std::mem::replace(&mut self.journal, keep.then(Vec::new)).is_some()
    }

    /// The ops that were created or changed, or that lost a user, since the last call.
    pub fn take_journal(&mut self) -> Vec<Op> {
        self.journal.as_mut().map(std::mem::take).unwrap_or_default()
    }

    fn touch(&mut self, op: Op) {
        if let Some(journal) = &mut self.journal {
            journal.push(op);
        }
    }

    pub(crate) fn new_value(&mut self, ty: Type, origin: ValueOrigin) -> Value {
        self.values.push(ValueData { ty, origin, uses: SmallVec::new() });
        Value(self.values.len() as u32 - 1)
    }

    /// An op in no block, with no operands, regions or successors yet.
    pub(crate) fn new_op(&mut self, def: &'static OpDef, results: Vec<Type>, attrs: Attrs, location: Location) -> Op {
        let op = Op(self.ops.len() as u32);
        let results =
            results.into_iter().enumerate().map(|(n, ty)| self.new_value(ty, ValueOrigin::Result(op, n))).collect();
        self.ops.push(OpData {
            def,
            operands: SmallVec::new(),
            use_slots: SmallVec::new(),
            results,
            attrs,
            regions: SmallVec::new(),
            successors: SmallVec::new(),
            location,
            block: None,
            previous: None,
            next: None,
            erased: false,
        });
        self.touch(op);
        op
    }

    /// A region that belongs to no op yet.
    pub fn new_region(&mut self) -> Region {
        self.regions.push(RegionData::default());
        Region(self.regions.len() as u32 - 1)
    }

    /// A block that belongs to no region yet.
    pub fn new_block(&mut self, args: &[Type]) -> Block {
        self.blocks.push(BlockData::default());
        let block = Block(self.blocks.len() as u32 - 1);
        for ty in args {
            self.add_arg(block, ty.clone());
        }
        block
    }

    /// A new block at the end of `region`.
    pub fn append_block(&mut self, region: Region, args: &[Type]) -> Block {
        let block = self.new_block(args);
        self.move_block(block, region, None);
        block
    }

    /// Moves `block` to just after `after`, or to the end of `region`.
    pub fn move_block(&mut self, block: Block, region: Region, after: Option<Block>) {
        self.detach_block(block);
        let blocks = &mut self.regions[region.index()].blocks;
        let place = after.and_then(|after| blocks.iter().rposition(|&other| other == after));
        blocks.insert(place.map_or(blocks.len(), |index| index + 1), block);
        self.blocks[block.index()].region = Some(region);
    }

    fn detach_block(&mut self, block: Block) {
        if let Some(region) = self.blocks[block.index()].region.take() {
            self.regions[region.index()].blocks.retain(|&other| other != block);
        }
    }

    /// A new region with all the blocks of `region`, which is left empty.
    pub fn take_region(&mut self, region: Region) -> Region {
        let taken = self.new_region();
        let blocks = std::mem::take(&mut self.regions[region.index()].blocks);
        blocks.iter().for_each(|block| self.blocks[block.index()].region = Some(taken));
        self.regions[taken.index()].blocks = blocks;
        taken
    }

    pub(crate) fn attach_region(&mut self, op: Op, region: Region) {
        self.regions[region.index()].op = Some(op);
        self.ops[op.index()].regions.push(region);
    }

    /// Moves `op` and all after it into a new block that follows theirs.
    pub fn split_block_before(&mut self, op: Op) -> Block {
        let old = self.block_of(op).expect("the op is in a block");
        let new = self.new_block(&[]);
        self.move_block(new, self.region_of(old).expect("the block is in a region"), Some(old));
        let moved: Vec<Op> = std::iter::successors(Some(op), |&op| self.next(op)).collect();
        moved.into_iter().for_each(|op| self.move_op(op, InsertPoint::End(new)));
        new
    }

    pub fn add_arg(&mut self, block: Block, ty: Type) -> Value {
        let arg = self.new_value(ty, ValueOrigin::Argument(block, self.args(block).len()));
        self.blocks[block.index()].args.push(arg);
        arg
    }

    /// The argument must be unused.
    pub fn remove_arg(&mut self, block: Block, index: usize) {
        let removed = self.blocks[block.index()].args.remove(index);
        debug_assert!(self.uses(removed).is_empty());
        for (n, arg) in self.blocks[block.index()].args.iter().enumerate().skip(index) {
            self.values[arg.index()].origin = ValueOrigin::Argument(block, n);
        }
    }

    pub fn set_type(&mut self, value: Value, ty: Type) {
        self.values[value.index()].ty = ty;
    }

    pub fn set_location(&mut self, op: Op, location: Location) {
        self.ops[op.index()].location = location;
    }

    pub fn set_attr(&mut self, op: Op, name: impl Into<Cow<'static, str>>, attr: impl Into<Attr>) {
        self.ops[op.index()].attrs.set(name, attr);
        self.touch(op);
    }

    pub fn remove_attr(&mut self, op: Op, name: &str) -> Option<Attr> {
        self.ops[op.index()].attrs.remove(name)
    }

    pub fn set_successors(&mut self, op: Op, successors: &[Block]) {
        self.ops[op.index()].successors = successors.into();
    }

    fn link(&mut self, op: Op, index: usize) {
        let uses = &mut self.values[self.ops[op.index()].operands[index].index()].uses;
        self.ops[op.index()].use_slots[index] = uses.len() as u32;
        uses.push(Use { op, operand: index as u32 });
    }

    fn unlink(&mut self, op: Op, index: usize) {
        let (value, slot) = (self.operand(op, index), self.ops[op.index()].use_slots[index]);
        let uses = &mut self.values[value.index()].uses;
        uses.swap_remove(slot as usize);
        if let Some(moved) = uses.get(slot as usize) {
            self.ops[moved.op.index()].use_slots[moved.operand as usize] = slot;
        }
        // A producer may now be dead, and a last remaining user may now absorb it.
        let last_user = (uses.len() == 1).then(|| uses[0].op);
        self.producer(value).into_iter().chain(last_user).for_each(|op| self.touch(op));
    }

    pub fn set_operand(&mut self, op: Op, index: usize, value: Value) {
        self.unlink(op, index);
        self.ops[op.index()].operands[index] = value;
        self.link(op, index);
        self.touch(op);
    }

    /// Leaves `operandSegmentSizes` alone; [`Ir::set_port`] keeps it right.
    pub fn set_operands(&mut self, op: Op, values: &[Value]) {
        (0..self.operands(op).len()).for_each(|index| self.unlink(op, index));
        let data = &mut self.ops[op.index()];
        data.operands = values.into();
        data.use_slots.resize(values.len(), 0);
        (0..values.len()).for_each(|index| self.link(op, index));
        self.touch(op);
    }

    pub fn set_port(&mut self, op: Op, name: &str, values: &[Value]) {
        self.splice_port(op, name, self.operand_range(op, name), values);
    }

    pub fn set_successor_operands(&mut self, op: Op, index: usize, values: &[Value]) {
        let specs = self.def(op).successors;
        let spec = specs[index.min(specs.len() - 1)];
        self.splice_port(op, spec.operands, self.successor_range(op, index), values);
        if let Some(segments) = spec.segments {
            let mut sizes = self.array_attr(op, segments).to_vec();
            sizes[index + 1 - specs.len()] = values.len() as i64;
            self.set_attr(op, segments, Attr::i32_array(sizes));
        }
    }

    fn splice_port(&mut self, op: Op, name: &str, range: Range<usize>, values: &[Value]) {
        let def = self.def(op);
        if def.has_operand_segments() {
            let mut sizes = self.array_attr(op, SEGMENTS).to_vec();
            let port = def.operands.iter().position(|port| port.name == name).expect("the port exists");
            sizes[port] += values.len() as i64 - range.len() as i64;
            self.set_attr(op, SEGMENTS, Attr::i32_array(sizes));
        }
        let mut operands = self.operands(op).to_vec();
        operands.splice(range, values.iter().copied());
        self.set_operands(op, &operands);
    }

    pub fn replace_uses(&mut self, old: Value, new: Value) {
        self.replace_uses_if(old, new, |_, _| true);
    }

    pub fn replace_uses_if(&mut self, old: Value, new: Value, mut chosen: impl FnMut(&Ir, Use) -> bool) {
        if old == new {
            return;
        }
        let uses: Vec<Use> = self.uses(old).iter().copied().filter(|&used| chosen(self, used)).collect();
        uses.into_iter().for_each(|used| self.set_operand(used.op, used.operand as usize, new));
    }

    /// Gives the uses of the op's results to `values`, and erases it.
    pub fn replace_op(&mut self, op: Op, values: &[Value]) {
        assert_eq!(self.results(op).len(), values.len(), "replacing {}", self.name(op));
        for (index, &new) in values.iter().enumerate() {
            self.replace_uses(self.results(op)[index], new);
        }
        self.erase(op);
    }

    /// Erases the op and everything in it. The verifier reports any use of its results that remains.
    pub fn erase(&mut self, op: Op) {
        self.detach(op);
        for op in self.descendants(op).into_iter().chain([op]) {
            self.set_operands(op, &[]);
            let data = &mut self.ops[op.index()];
            // Dropping the attributes releases any weight that only this op held.
            data.attrs = Attrs::default();
            data.erased = true;
        }
    }

    /// Erases the op if it is dead, and then whatever only it kept alive.
    pub fn erase_if_dead(&mut self, op: Op) {
        let mut pending = vec![op];
        while let Some(op) = pending.pop() {
            if self.is_live(op) && self.is_dead(op) {
                let used = self.operands(op).iter().copied().chain(self.captures(op));
                pending.extend(used.filter_map(|value| self.producer(value)));
                self.erase(op);
            }
        }
    }

    pub fn erase_block(&mut self, block: Block) {
        self.ops(block).into_iter().for_each(|op| self.erase(op));
        self.detach_block(block);
    }

    fn detach(&mut self, op: Op) {
        let data = &mut self.ops[op.index()];
        let Some(block) = data.block.take() else { return };
        let (previous, next) = (data.previous.take(), data.next.take());
        self.join(block, previous, next);
    }

    fn join(&mut self, block: Block, previous: Option<Op>, next: Option<Op>) {
        match previous {
            Some(previous) => self.ops[previous.index()].next = next,
            None => self.blocks[block.index()].first = next,
        }
        match next {
            Some(next) => self.ops[next.index()].previous = previous,
            None => self.blocks[block.index()].last = previous,
        }
    }

    pub fn move_op(&mut self, op: Op, point: InsertPoint) {
        if point == InsertPoint::Before(op) {
            return;
        }
        self.detach(op);
        let (block, previous, next) = match point {
            InsertPoint::Before(next) => {
                (self.block_of(next).expect("the anchor is in a block"), self.previous(next), Some(next))
            }
            InsertPoint::End(block) => (block, self.last_op(block), None),
        };
        self.ops[op.index()].block = Some(block);
        self.join(block, previous, Some(op));
        self.join(block, Some(op), next);
    }

    /// Moves all but the terminator of `block` to `point`, with `args` for the block's arguments, and
    /// returns the terminator's operands.
    pub fn inline_block(&mut self, block: Block, point: InsertPoint, args: &[Value]) -> Vec<Value> {
        for (index, &new) in args.iter().enumerate() {
            self.replace_uses(self.args(block)[index], new);
        }
        let terminator = self.terminator(block);
        self.ops(block).into_iter().filter(|&op| op != terminator).for_each(|op| self.move_op(op, point));
        self.operands(terminator).to_vec()
    }
}
