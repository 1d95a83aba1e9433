//! Code that runs only sometimes. What is learnt about sizes in a region holds only there.

use super::form::{Arrival, Form, Joiner};
use super::{Emitter, Item, Tensor};
use crate::onnx::element::Element;
use tilery_dialects::symbolic::{Shapes, Size, Symbol};
use tilery_dialects::{arith, scf, tensor};
use tilery_ir::{Block, InsertPoint, Region, Result, Value};

/// A branch that belongs to no op yet. It must be merged or discarded.
pub struct Arm {
    block: Block,
    items: Vec<Item>,
}

impl Emitter<'_> {
    pub(super) fn block(&self) -> Block {
        self.b.point.block(&self.b)
    }

    pub(super) fn is_seen_outside(&self, size: &Size, blocks: &[Block]) -> bool {
        size.symbols().all(|(Symbol::Value(value) | Symbol::Dim(value, _))| {
            self.b.defining_block(value).is_none_or(|block| !blocks.contains(&block))
        })
    }

    /// Appends to a block that will be nested in the current one. On failure the block is erased.
    pub(super) fn inside<T>(&mut self, block: Block, build: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (point, location) = (std::mem::replace(&mut self.b.point, InsertPoint::End(block)), self.b.loc.clone());
        let (facts, nested) = (self.facts.clone(), self.equalities.nested());
        let equalities = std::mem::replace(&mut self.equalities, nested);
        let outside = self.outside;
        self.outside = outside.or(Some(point));
        let built = build(self);
        self.outside = outside;
        match built {
            Ok(_) => self.apply_equalities(),
            Err(_) => self.b.erase_block(block),
        }
        (self.b.point, self.b.loc, self.facts, self.equalities) = (point, location, facts, equalities);
        built
    }

    /// Ends the block with a yield, as the whole of a new region.
    pub(super) fn yielding(&mut self, block: Block, values: &[Value]) -> Region {
        scf::yield_values(&mut self.b.at(InsertPoint::End(block)), values);
        let region = self.b.new_region();
        self.b.move_block(block, region, None);
        region
    }

    pub fn arm(&mut self, build: impl FnOnce(&mut Self) -> Result<Vec<Item>>) -> Result<Arm> {
        let block = self.b.new_block(&[]);
        Ok(Arm { block, items: self.inside(block, build)? })
    }

    pub fn discard(&mut self, arm: Arm) {
        self.b.erase_block(arm.block);
    }

    /// The items of the first arm if the `i1` holds, and else those of the second.
    pub fn merge(&mut self, condition: Value, mut arms: [Arm; 2]) -> Result<Vec<Item>> {
        let [then, otherwise] = &mut arms;
        for (lhs, rhs) in then.items.iter_mut().zip(&mut otherwise.items) {
            if let Some(common) = self.common([lhs, rhs], &[then.block, otherwise.block]) {
                (*lhs, *rhs) = (common.clone().into(), common.into());
            }
        }
        let merged = self.try_merge(condition, &arms);
        if merged.is_err() {
            arms.into_iter().for_each(|arm| self.discard(arm));
        }
        merged
    }

    /// As [`Emitter::merge`], but a placeholder in one arm gives an optional.
    pub fn merge_placeholders(&mut self, condition: Value, mut arms: [Arm; 2]) -> Result<Vec<Item>> {
        let [then, otherwise] = &mut arms;
        for (lhs, rhs) in then.items.iter_mut().zip(&mut otherwise.items) {
            self.drop_placeholder(lhs, rhs);
            self.drop_placeholder(rhs, lhs);
        }
        self.merge(condition, arms)
    }

    /// A constant or a shape that both arms make alike is made again here, so that it stays known.
    fn common(&mut self, [lhs, rhs]: [&Item; 2], arms: &[Block]) -> Option<Tensor> {
        let (lhs, rhs) = (lhs.tensor().ok()?, rhs.tensor().ok()?);
        (lhs.value != rhs.value && lhs.element == rhs.element && lhs.dims == rhs.dims).then_some(())?;
        if let Some(dense) = self.dense(lhs).filter(|&dense| self.dense(rhs) == Some(dense)) {
            return Some(self.constant(lhs.element, dense.clone()));
        }
        let sizes = self.listed_sizes(lhs).filter(|sizes| self.listed_sizes(rhs).as_ref() == Some(sizes))?;
        let is_seen = sizes.iter().all(|size| self.is_seen_outside(size, arms));
        is_seen.then(|| self.list_of_sizes(&sizes, lhs.element, &lhs.dims))
    }

    fn listed_sizes(&self, list: &Tensor) -> Option<Vec<Size>> {
        let size = |&scalar: &Value| match self.b.produced_by(scalar, &arith::INDEX_CAST) {
            Some(cast) => Some(Shapes::default().size(&self.b, self.b.operand(cast, 0))),
            None => self.b.constant_int(scalar).map(Size::from),
        };
        let list = self.b.produced_by(list.value, &tensor::FROM_ELEMENTS).filter(|_| list.element == Element::I64)?;
        self.b.operands(list).iter().map(size).collect()
    }

    fn try_merge(&mut self, condition: Value, [then, otherwise]: &[Arm; 2]) -> Result<Vec<Item>> {
        let fixed: Vec<Form> = then.items.iter().cloned().map(Form::Fixed).collect();
        let forms = Joiner::new(self, &[then.block, otherwise.block]).all(&fixed, &otherwise.items)?;
        let mut flatten = |arm: &Arm| self.inside(arm.block, |e| e.flatten(&forms, &arm.items));
        let values = [flatten(then)?, flatten(otherwise)?];
        let (then, otherwise) = (self.yielding(then.block, &values[0]), self.yielding(otherwise.block, &values[1]));
        let types = self.b.types(&values[0]);
        let op = self.b.op(&scf::IF).operand(condition).results(types).region(then).region(otherwise).build();
        let results = self.b.results(op).to_vec();
        Ok(self.rebuild(&forms, &mut Arrival::Results(results.iter())))
    }
}
