//! The arenas that hold ops, values, blocks and regions, and every way to read them.

use crate::{Attr, Attrs, Error, HashSet, Location, OpDef, Traits, Type};
use smallvec::SmallVec;

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub(crate) u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids!(Op, Value, Block, Region);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    pub op: Op,
    pub operand: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueOrigin {
    Result(Op, usize),
    Argument(Block, usize),
    /// Named by the parser before its definition.
    Pending,
}

pub(crate) struct OpData {
    pub def: &'static OpDef,
    pub operands: SmallVec<[Value; 4]>,
    /// For each operand, its place in that value's use list, which makes unlinking constant-time.
    pub use_slots: SmallVec<[u32; 4]>,
    pub results: SmallVec<[Value; 2]>,
    pub attrs: Attrs,
    pub regions: SmallVec<[Region; 2]>,
    pub successors: SmallVec<[Block; 2]>,
    pub location: Location,
    pub block: Option<Block>,
    pub previous: Option<Op>,
    pub next: Option<Op>,
    pub erased: bool,
}

pub(crate) struct ValueData {
    pub ty: Type,
    pub origin: ValueOrigin,
    pub uses: SmallVec<[Use; 2]>,
}

#[derive(Default)]
pub(crate) struct BlockData {
    pub args: Vec<Value>,
    pub first: Option<Op>,
    pub last: Option<Op>,
    pub region: Option<Region>,
}

#[derive(Default)]
pub(crate) struct RegionData {
    pub blocks: Vec<Block>,
    pub op: Option<Op>,
}

/// Ids are never reused, so the id of an erased op stays safe to ask about with [`Ir::is_live`].
#[derive(Default)]
pub struct Ir {
    pub(crate) ops: Vec<OpData>,
    pub(crate) values: Vec<ValueData>,
    pub(crate) blocks: Vec<BlockData>,
    pub(crate) regions: Vec<RegionData>,
    /// While a rewrite driver listens: the ops that changes may have opened to further rewriting.
    pub(crate) journal: Option<Vec<Op>>,
}

impl Ir {
    pub fn def(&self, op: Op) -> &'static OpDef {
        self.ops[op.index()].def
    }

    pub fn name(&self, op: Op) -> &'static str {
        self.def(op).name
    }

    pub fn is(&self, op: Op, def: &OpDef) -> bool {
        self.def(op) == def
    }

    pub fn has(&self, op: Op, traits: Traits) -> bool {
        self.def(op).has(traits)
    }

    pub fn is_live(&self, op: Op) -> bool {
        !self.ops[op.index()].erased
    }

    pub fn operands(&self, op: Op) -> &[Value] {
        &self.ops[op.index()].operands
    }

    pub fn operand(&self, op: Op, index: usize) -> Value {
        self.operands(op)[index]
    }

    pub fn results(&self, op: Op) -> &[Value] {
        &self.ops[op.index()].results
    }

    /// The first result.
    pub fn result(&self, op: Op) -> Value {
        self.results(op)[0]
    }

    pub fn attrs(&self, op: Op) -> &Attrs {
        &self.ops[op.index()].attrs
    }

    pub fn attr(&self, op: Op, name: &str) -> Option<&Attr> {
        self.attrs(op).get(name)
    }

    pub fn int_attr(&self, op: Op, name: &str) -> Option<i64> {
        self.attrs(op).int(name)
    }

    pub fn str_attr(&self, op: Op, name: &str) -> Option<&str> {
        self.attrs(op).str(name)
    }

    /// The integers of an `array<..>` attribute; none if it is absent.
    pub fn array_attr(&self, op: Op, name: &str) -> &[i64] {
        self.attr(op, name).and_then(Attr::as_dense_array).unwrap_or_default()
    }

    pub fn regions(&self, op: Op) -> &[Region] {
        &self.ops[op.index()].regions
    }

    /// The first block of the first region, which must exist.
    pub fn body(&self, op: Op) -> Block {
        self.blocks(self.regions(op)[0])[0]
    }

    pub fn successors(&self, op: Op) -> &[Block] {
        &self.ops[op.index()].successors
    }

    pub fn location(&self, op: Op) -> &Location {
        &self.ops[op.index()].location
    }

    /// An error at the op's location.
    pub fn error(&self, op: Op, message: impl Into<String>) -> Error {
        Error::at(self.location(op), message)
    }

    pub fn block_of(&self, op: Op) -> Option<Block> {
        self.ops[op.index()].block
    }

    pub fn parent(&self, op: Op) -> Option<Op> {
        self.block_owner(self.block_of(op)?)
    }

    /// From the parent outwards.
    pub fn ancestors(&self, op: Op) -> impl Iterator<Item = Op> + '_ {
        std::iter::successors(self.parent(op), |&op| self.parent(op))
    }

    /// `op` itself or the op around it that lies directly in `block`.
    pub fn ancestor_in(&self, op: Op, block: Block) -> Option<Op> {
        std::iter::once(op).chain(self.ancestors(op)).find(|&op| self.block_of(op) == Some(block))
    }

    /// Whether `op` is `outer` or lies within it.
    pub fn is_within(&self, op: Op, outer: Op) -> bool {
        op == outer || self.ancestors(op).any(|ancestor| ancestor == outer)
    }

    pub fn next(&self, op: Op) -> Option<Op> {
        self.ops[op.index()].next
    }

    pub fn previous(&self, op: Op) -> Option<Op> {
        self.ops[op.index()].previous
    }

    pub fn ty(&self, value: Value) -> &Type {
        &self.values[value.index()].ty
    }

    pub fn types(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|&value| self.ty(value).clone()).collect()
    }

    pub fn origin(&self, value: Value) -> ValueOrigin {
        self.values[value.index()].origin
    }

    pub fn producer(&self, value: Value) -> Option<Op> {
        if let ValueOrigin::Result(op, _) = self.origin(value) { Some(op) } else { None }
    }

    /// The op that defines `value`, if it is a `def`.
    pub fn produced_by(&self, value: Value, def: &OpDef) -> Option<Op> {
        self.producer(value).filter(|&op| self.is(op, def))
    }

    /// The value's place among its op's results or its block's arguments.
    pub fn position(&self, value: Value) -> usize {
        match self.origin(value) {
            ValueOrigin::Result(_, index) | ValueOrigin::Argument(_, index) => index,
            ValueOrigin::Pending => 0,
        }
    }

    pub fn defining_block(&self, value: Value) -> Option<Block> {
        match self.origin(value) {
            ValueOrigin::Result(op, _) => self.block_of(op),
            ValueOrigin::Argument(block, _) => Some(block),
            ValueOrigin::Pending => None,
        }
    }

    /// Whether `value` is defined in one of `op`'s regions, at any depth.
    pub fn is_defined_inside(&self, value: Value, op: Op) -> bool {
        let owner = self.defining_block(value).and_then(|block| self.block_owner(block));
        owner.is_some_and(|owner| self.is_within(owner, op))
    }

    /// The attribute of the constant op that defines `value`.
    pub fn constant_of(&self, value: Value) -> Option<&Attr> {
        self.attr(self.producer(value).filter(|&op| self.has(op, Traits::CONSTANT))?, "value")
    }

    pub fn constant_int(&self, value: Value) -> Option<i64> {
        self.constant_of(value)?.as_int()
    }

    /// In no particular order, but the same in every run.
    pub fn uses(&self, value: Value) -> &[Use] {
        &self.values[value.index()].uses
    }

    /// Each using op once.
    pub fn users(&self, value: Value) -> Vec<Op> {
        let mut seen = HashSet::default();
        self.uses(value).iter().map(|used| used.op).filter(|&op| seen.insert(op)).collect()
    }

    pub fn is_unused(&self, op: Op) -> bool {
        self.results(op).iter().all(|&result| self.uses(result).is_empty())
    }

    pub fn args(&self, block: Block) -> &[Value] {
        &self.blocks[block.index()].args
    }

    pub fn first_op(&self, block: Block) -> Option<Op> {
        self.blocks[block.index()].first
    }

    pub fn last_op(&self, block: Block) -> Option<Op> {
        self.blocks[block.index()].last
    }

    /// The last op of a block that must have one.
    pub fn terminator(&self, block: Block) -> Op {
        self.last_op(block).expect("the block has a terminator")
    }

    pub fn iter_ops(&self, block: Block) -> impl Iterator<Item = Op> + '_ {
        std::iter::successors(self.first_op(block), |&op| self.next(op))
    }

    /// A snapshot, so the block may be changed while it is walked.
    pub fn ops(&self, block: Block) -> Vec<Op> {
        self.iter_ops(block).collect()
    }

    pub fn region_of(&self, block: Block) -> Option<Region> {
        self.blocks[block.index()].region
    }

    pub fn block_owner(&self, block: Block) -> Option<Op> {
        self.region_owner(self.region_of(block)?)
    }

    pub fn blocks(&self, region: Region) -> &[Block] {
        &self.regions[region.index()].blocks
    }

    pub fn region_owner(&self, region: Region) -> Option<Op> {
        self.regions[region.index()].op
    }

    /// The blocks directly in any of the op's regions.
    pub fn child_blocks(&self, op: Op) -> impl Iterator<Item = Block> + '_ {
        self.regions(op).iter().flat_map(|&region| self.blocks(region)).copied()
    }

    /// Every op within `root`, without `root`, in textual order.
    pub fn descendants(&self, root: Op) -> Vec<Op> {
        fn visit(ir: &Ir, op: Op, found: &mut Vec<Op>) {
            for inner in ir.child_blocks(op).flat_map(|block| ir.iter_ops(block)) {
                found.push(inner);
                visit(ir, inner, found);
            }
        }
        let mut found = Vec::new();
        visit(self, root, &mut found);
        found
    }

    /// Every `def` within `root`, in textual order.
    pub fn find_all(&self, root: Op, def: &OpDef) -> Vec<Op> {
        let mut found = self.descendants(root);
        found.retain(|&op| self.is(op, def));
        found
    }

    /// The outer values that the op's regions use, each once, in order of first use.
    pub fn captures(&self, op: Op) -> Vec<Value> {
        let mut seen = HashSet::default();
        let used = self.descendants(op).into_iter().flat_map(|inner| self.operands(inner)).copied();
        used.filter(|&value| seen.insert(value) && !self.is_defined_inside(value, op)).collect()
    }

    /// Whether equal copies of the op may be merged.
    pub fn is_pure(&self, op: Op) -> bool {
        (self.has(op, Traits::PURE) || self.effects_only_inside(op, Self::is_pure)) && !self.writes_buffers(op)
    }

    /// Whether the op may be erased once its results are unused.
    pub fn is_erasable(&self, op: Op) -> bool {
        let has_no_effect = self.has(op, Traits::PURE) || self.has(op, Traits::ERASABLE);
        (has_no_effect || self.effects_only_inside(op, Self::is_erasable)) && !self.writes_buffers(op)
    }

    /// An op that is pure on tensors has no results on memrefs, and writes to an operand instead.
    fn writes_buffers(&self, op: Op) -> bool {
        (self.results(op).is_empty() || self.has(op, Traits::WRITES_MEMREFS))
            && !self.has(op, Traits::TERMINATOR)
            && self.operands(op).iter().any(|&operand| self.ty(operand).is_memref())
    }

    fn effects_only_inside(&self, op: Op, allowed: fn(&Self, Op) -> bool) -> bool {
        self.has(op, Traits::RECURSIVE_EFFECTS)
            && self.child_blocks(op).flat_map(|block| self.iter_ops(block)).all(|inner| allowed(self, inner))
    }

    pub fn is_dead(&self, op: Op) -> bool {
        !self.has(op, Traits::TERMINATOR) && self.is_unused(op) && self.is_erasable(op)
    }
}
