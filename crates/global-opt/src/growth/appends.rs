//! Recognises a store of a global's own value, cut short or with rows after it.

use super::axes::{self, Route};
use super::order::Writers;
use tilery_dialects::symbolic::{self, Shapes, Size, Symbol};
use tilery_dialects::tensor::{self, Slice};
use tilery_dialects::{flow, util};
use tilery_ir::{DYNAMIC, Ir, Op, Value};

/// A concatenation, however it is spelt.
pub(super) struct Join {
    pub old: Value,
    pub rows: Vec<Value>,
    pub axis: usize,
}

pub(super) struct Update {
    /// The global's axis that changes.
    pub axis: usize,
    /// In order. Without any, the global is only cut short.
    pub joins: Vec<Op>,
    /// From the joins' layout to the global's.
    pub route: Route,
    /// Whether the value is cut short first, so that new rows take the place of old ones.
    pub overwrites: bool,
}

impl Join {
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        if ir.is(op, &tensor::CONCAT) {
            let (&old, rows) = ir.operands(op).split_first()?;
            return Some(Self { old, rows: rows.to_vec(), axis: ir.int_attr(op, "dim")? as usize });
        }
        ir.is(op, &tensor::INSERT_SLICE).then_some(())?;
        let (last, earlier) = (Part::inserted(ir, op)?, Part::of(ir, ir.producer(ir.get(op, "dest"))?)?);
        let whole = symbolic::dims(ir, ir.result(op));
        [(&earlier, &last), (&last, &earlier)].into_iter().find_map(|(old, new)| {
            let axis = new.offsets.iter().position(|offset| !offset.is(0))?;
            let fits = |other: usize| match other == axis {
                true => new.offsets[axis] == old.sizes[axis] && &old.sizes[axis] + &new.sizes[axis] == whole[axis],
                false => {
                    new.offsets[other].is(0) && old.sizes[other] == whole[other] && new.sizes[other] == whole[other]
                }
            };
            (old.offsets.iter().all(|offset| offset.is(0)) && (0..whole.len()).all(fits)).then(|| Self {
                old: old.source,
                rows: vec![new.source],
                axis,
            })
        })
    }
}

/// A tensor that fills a dense window of a larger one.
struct Part {
    source: Value,
    offsets: Vec<Size>,
    sizes: Vec<Size>,
}

impl Part {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        if !ir.is(op, &tensor::PAD) {
            return Self::inserted(ir, op);
        }
        let source = ir.get(op, "source");
        Some(Self { source, offsets: Shapes::default().mixed_port(ir, op, "low"), sizes: symbolic::dims(ir, source) })
    }

    fn inserted(ir: &Ir, op: Op) -> Option<Self> {
        ir.is(op, &tensor::INSERT_SLICE).then_some(())?;
        let (source, Slice { offsets, sizes, strides }) =
            (ir.get(op, "source"), Slice::of(ir, &mut Shapes::default(), op));
        let is_dense = strides.iter().all(|stride| stride.is(1));
        (is_dense && ir.ty(source).rank() == sizes.len()).then_some(Self { source, offsets, sizes })
    }
}

impl Update {
    pub fn of(ir: &Ir, store: Op, writers: &Writers) -> Option<Self> {
        let stored = ir.operand(store, 0);
        let (load, update) = Self::appending(ir, stored).or_else(|| {
            let (source, axis) = truncated(ir, untied(ir, stored))?;
            Some((untied(ir, source), Self { axis, joins: Vec::new(), route: Route::default(), overwrites: false }))
        })?;
        let load = ir.produced_by(load, &util::GLOBAL_LOAD)?;
        let is_own = util::global_name(ir, load) == util::global_name(ir, store);
        (is_own && writers.none_between(ir, load, store)).then_some(update)
    }

    /// Also returns the value that the rows are appended to.
    fn appending(ir: &Ir, stored: Value) -> Option<(Value, Self)> {
        let mut outward = axes::sources(ir, stored);
        outward.reverse();
        let (mut old, mut joins, mut axis) = (outward[0], Vec::new(), None);
        while let Some((op, join)) = ir.producer(old).and_then(|op| Some((op, Join::of(ir, op)?))) {
            let is_beside = joins.first().is_none_or(|&later| ir.block_of(later) == ir.block_of(op));
            (*axis.get_or_insert(join.axis) == join.axis && ir.ty(join.old) == ir.ty(old) && is_beside).then_some(())?;
            joins.insert(0, op);
            let earlier = axes::sources(ir, join.old);
            let is_unmoved = Route::along(ir, &earlier, join.axis).is_some_and(|route| route.is_empty());
            old = if is_unmoved { earlier[earlier.len() - 1] } else { untied(ir, join.old) };
        }
        let route = Route::along(ir, &outward, axis?)?;
        are_sizes_known_before(ir, outward[0], joins[0]).then_some(())?;
        // The old rows must go back to where they came from. They may be cut short at either end of the way.
        let cut = |value: Value, axis: usize| match truncated(ir, value) {
            Some((source, cut)) if cut == axis && ir.ty(source) == ir.ty(value) => untied(ir, source),
            _ => value,
        };
        let uncut = cut(old, axis?);
        let back = axes::sources(ir, uncut);
        (Route::along(ir, &back, axis?)? == route).then_some(())?;
        let (reached, axis) = (back[back.len() - 1], route.outer_axis());
        let source = cut(reached, axis);
        Some((source, Self { axis, joins, route, overwrites: uncut != old || source != reached }))
    }
}

/// Room for all joins is made before the first, so the rows of a later one must be counted by then.
fn are_sizes_known_before(ir: &Ir, joined: Value, first: Op) -> bool {
    let last = ir.producer(joined);
    let between: Vec<Op> = std::iter::successors(Some(first), |&op| ir.next(op).filter(|_| Some(op) != last)).collect();
    let is_late =
        |(Symbol::Value(value) | Symbol::Dim(value, _))| ir.producer(value).is_some_and(|op| between.contains(&op));
    !symbolic::dims(ir, joined).iter().flat_map(Size::symbols).any(is_late)
}

pub(super) fn untied(ir: &Ir, value: Value) -> Value {
    ir.produced_by(value, &flow::TENSOR_TIE_SHAPE).map_or(value, |tie| untied(ir, ir.operand(tie, 0)))
}

/// The tensor that `value` is the first rows of, and the axis.
fn truncated(ir: &Ir, value: Value) -> Option<(Value, usize)> {
    let op = ir.produced_by(value, &tensor::EXTRACT_SLICE)?;
    let (source, slice) = (ir.operand(op, 0), Slice::of(ir, &mut Shapes::default(), op));
    let mut whole = Slice::whole(&symbolic::dims(ir, source));
    let axis = (0..whole.sizes.len()).find(|&axis| whole.sizes[axis] != slice.sizes[axis])?;
    whole.sizes[axis] = slice.sizes[axis].clone();
    let keeps_axes = ir.ty(value).rank() == whole.sizes.len() && ir.ty(source).shape()[axis] == DYNAMIC;
    (keeps_axes && whole == slice).then_some((source, axis))
}
