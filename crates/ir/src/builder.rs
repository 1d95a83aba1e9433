//! Creates ops at an insertion point.

use crate::ports::SEGMENTS;
use crate::{Attr, Attrs, Block, Ir, Location, Op, OpDef, Region, Type, Value, ValueOrigin};
use std::ops::{Deref, DerefMut};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InsertPoint {
    Before(Op),
    End(Block),
}

impl InsertPoint {
    pub fn start(ir: &Ir, block: Block) -> Self {
        ir.first_op(block).map_or(Self::End(block), Self::Before)
    }

    pub fn after(ir: &Ir, op: Op) -> Self {
        ir.next(op).map_or_else(|| Self::End(ir.block_of(op).expect("the op is in a block")), Self::Before)
    }

    /// The first place where `value` can be used.
    pub fn after_value(ir: &Ir, value: Value) -> Self {
        match ir.origin(value) {
            ValueOrigin::Result(op, _) => Self::after(ir, op),
            ValueOrigin::Argument(block, _) => Self::start(ir, block),
            ValueOrigin::Pending => panic!("a pending value has no place"),
        }
    }

    pub fn block(self, ir: &Ir) -> Block {
        match self {
            Self::Before(op) => ir.block_of(op).expect("the op is in a block"),
            Self::End(block) => block,
        }
    }
}

/// The IR, a place in it, and the location that new ops get.
pub struct Builder<'a> {
    pub ir: &'a mut Ir,
    pub point: InsertPoint,
    pub loc: Location,
}

impl Deref for Builder<'_> {
    type Target = Ir;

    fn deref(&self) -> &Ir {
        self.ir
    }
}

impl DerefMut for Builder<'_> {
    fn deref_mut(&mut self) -> &mut Ir {
        self.ir
    }
}

impl<'a> Builder<'a> {
    pub fn new(ir: &'a mut Ir, point: InsertPoint, loc: Location) -> Self {
        Self { ir, point, loc }
    }

    /// Builds before `op`, with its location.
    pub fn before(ir: &'a mut Ir, op: Op) -> Self {
        let loc = ir.location(op).clone();
        Self::new(ir, InsertPoint::Before(op), loc)
    }

    /// A builder with the same location at another place.
    pub fn at(&mut self, point: InsertPoint) -> Builder<'_> {
        Builder::new(self.ir, point, self.loc.clone())
    }

    pub fn op(&mut self, def: &'static OpDef) -> NewOp<'_, 'a> {
        NewOp {
            builder: self,
            def,
            operands: Vec::new(),
            segments: Vec::new(),
            results: Vec::new(),
            attrs: Attrs::default(),
            regions: Vec::new(),
            successors: Vec::new(),
        }
    }

    /// A region of one block, which `fill` fills given the block's arguments.
    pub fn region(&mut self, args: &[Type], fill: impl FnOnce(&mut Builder, &[Value])) -> Region {
        let region = self.new_region();
        let block = self.append_block(region, args);
        let args = self.args(block).to_vec();
        fill(&mut self.at(InsertPoint::End(block)), &args);
        region
    }
}

/// An op under construction. Each call of `operand` or `operands` fills the next port; ports left over stay empty.
#[must_use]
pub struct NewOp<'b, 'a> {
    builder: &'b mut Builder<'a>,
    def: &'static OpDef,
    operands: Vec<Value>,
    segments: Vec<i64>,
    results: Vec<Type>,
    attrs: Attrs,
    regions: Vec<Region>,
    successors: Vec<Block>,
}

impl NewOp<'_, '_> {
    pub fn operand(self, value: Value) -> Self {
        self.operands(&[value])
    }

    pub fn operands(mut self, values: &[Value]) -> Self {
        self.operands.extend(values);
        self.segments.push(values.len() as i64);
        self
    }

    pub fn results(mut self, types: impl IntoIterator<Item = Type>) -> Self {
        self.results.extend(types);
        self
    }

    pub fn attr(mut self, name: &'static str, attr: impl Into<Attr>) -> Self {
        self.attrs.set(name, attr);
        self
    }

    /// If these hold `operandSegmentSizes`, pass all the operands in one call.
    pub fn attrs(mut self, attrs: Attrs) -> Self {
        self.attrs.extend(attrs);
        self
    }

    pub fn region(mut self, region: Region) -> Self {
        self.regions.push(region);
        self
    }

    pub fn successor(mut self, block: Block) -> Self {
        self.successors.push(block);
        self
    }

    /// Inserts the op. Regions that were not given are made empty.
    pub fn build(mut self) -> Op {
        self.insert()
    }

    /// Inserts the op with one result of type `ty`, and returns that.
    pub fn value(mut self, ty: Type) -> Value {
        self.results.push(ty);
        let op = self.insert();
        self.builder.result(op)
    }

    /// As [`NewOp::value`], but if the op folds, returns what it folds to.
    pub fn folded(mut self, ty: Type) -> Value {
        self.results.push(ty);
        let op = self.insert();
        match self.def.fold.and_then(|fold| fold(&mut self.builder.at(InsertPoint::Before(op)), op)) {
            Some(values) => {
                self.builder.erase(op);
                values[0]
            }
            None => self.builder.result(op),
        }
    }

    fn insert(&mut self) -> Op {
        let (def, builder) = (self.def, &mut *self.builder);
        if def.has_operand_segments() && self.attrs.get(SEGMENTS).is_none() {
            self.segments.resize(def.operands.len(), 0);
            self.attrs.set(SEGMENTS, Attr::i32_array(self.segments.drain(..)));
        }
        let (results, attrs) = (std::mem::take(&mut self.results), std::mem::take(&mut self.attrs));
        let op = builder.ir.new_op(def, results, attrs, builder.loc.clone());
        builder.set_operands(op, &self.operands);
        builder.set_successors(op, &self.successors);
        while self.regions.len() + usize::from(def.variadic_regions) < def.regions.len() {
            self.regions.push(builder.new_region());
        }
        self.regions.iter().for_each(|&region| builder.attach_region(op, region));
        builder.ir.move_op(op, builder.point);
        op
    }
}
