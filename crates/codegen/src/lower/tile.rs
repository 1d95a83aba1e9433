//! Tiles: the parts of a kernel's loops that its stores are restricted to, from distribution until vectorisation.

use crate::emit::{Emitter, LARGEST};
use crate::kernel::Kernel;
use crate::steps;
use tilery_dialects::iree_codegen::{TILE, VECTOR_TILE_SIZES_ATTR};
use tilery_dialects::symbolic::Size;
use tilery_ir::{Attr, InsertPoint, Ir, Mapping, Op, Result, Value};

/// A tile's run of positions along one axis.
#[derive(Clone)]
pub(crate) struct Extent {
    pub start: Size,
    pub length: Size,
    /// The most that the length can be, or [`LARGEST`].
    pub most: i64,
}

impl Extent {
    pub fn new(e: &Emitter, (start, length): (Size, Size)) -> Self {
        Self { most: e.range(&length).1.max(0), start, length }
    }

    /// Tile number `number` along an axis of `size`. A `width` of 0 is all of it.
    pub fn numbered(e: &mut Emitter, size: &Size, width: i64, number: &Size) -> Self {
        let run = e.tile(size, width, number);
        Self::new(e, run)
    }

    /// The tile at `place` in [`super::scheme::Grid::covering`].
    pub fn all_numbered(e: &mut Emitter, sizes: &[Size], widths: &[i64], place: &[Size]) -> Vec<Self> {
        (0..sizes.len()).map(|axis| Self::numbered(e, &sizes[axis], widths[axis], &place[axis])).collect()
    }

    pub fn at_most(self, most: i64) -> Self {
        Self { most: self.most.min(most), ..self }
    }
}

/// The function's steps and then the function: whatever may have stores and a `translation_info` of its own.
pub(crate) fn holders(ir: &Ir, function: Op) -> Vec<Op> {
    steps::of(ir, function).into_iter().chain([function]).collect()
}

/// The tiles of a function or a step, without their parts and the tiles of steps within it.
pub(crate) fn tiles_of(ir: &Ir, holder: Op) -> Vec<Op> {
    let holds_tiles = |outer: Op| outer == holder || steps::is_step(ir, outer) || ir.is(outer, &TILE);
    let holder_of = |tile: Op| ir.ancestors(tile).find(|&outer| outer != tile && holds_tiles(outer));
    ir.find_all(holder, &TILE).into_iter().filter(|&tile| holder_of(tile) == Some(holder)).collect()
}

/// The holder's tensor ops with the tile's stores. Whatever else stands after the tile's parts joins those ops.
pub(crate) fn kernel_of(ir: &mut Ir, holder: Op, tile: Op) -> Result<Kernel> {
    let (stores, outermost) =
        (Kernel::of(ir, tile).map_or(Vec::new(), |inner| inner.stores), ir.ancestor_in(tile, ir.body(holder)));
    let Some(outermost) = outermost.filter(|_| !stores.is_empty()) else {
        let error = ir.error(tile, "needs stores of tensors, and a place in the first block of its kernel");
        return Err(error.help("after tiling, run iree-codegen-generic-vectorization before any pass that bufferizes"));
    };
    for op in ir.ops(ir.body(tile)).into_iter().skip(super::parts::loops_in(ir, tile).len()) {
        if !stores.contains(&op) {
            ir.move_op(op, InsertPoint::Before(outermost));
        }
        if ir.operands(op).iter().any(|&operand| ir.is_defined_inside(operand, outermost)) {
            return Err(ir.error(op, "is in a tile, so it cannot depend on the loops around that"));
        }
    }
    Ok(Kernel::with_stores(ir, holder, stores))
}

/// Builds a tile with copies of the stores.
pub(crate) fn build(e: &mut Emitter, extents: &[Extent], stores: &[Op]) -> Op {
    let (offsets, static_offsets) = index_list(e, extents.iter().map(|extent| &extent.start));
    let (sizes, static_sizes) = index_list(e, extents.iter().map(|extent| &extent.length));
    let bounds = extents.iter().map(|extent| if extent.most >= LARGEST / 2 { -1 } else { extent.most });
    let body = e.b.region(&[], |b, _| stores.iter().for_each(|&store| _ = b.clone_op(store, &mut Mapping::default())));
    let op = e.b.op(&TILE).operands(&offsets).operands(&sizes).attr("static_offsets", Attr::i64_array(static_offsets));
    op.attr("static_sizes", Attr::i64_array(static_sizes)).attr("bounds", Attr::i64_array(bounds)).region(body).build()
}

pub(crate) fn index_list<'s>(e: &mut Emitter, list: impl Iterator<Item = &'s Size> + Clone) -> (Vec<Value>, Vec<i64>) {
    let values = list.clone().filter(|size| size.as_constant().is_none()).map(|size| e.index(size)).collect();
    (values, list.map(Size::static_or_dynamic).collect())
}

/// The extents of a tile, before which the emitter stands.
pub(crate) fn extents(e: &mut Emitter, tile: Op, axes: usize) -> Result<Vec<Extent>> {
    let bounds = e.b.array_attr(tile, "bounds").to_vec();
    if bounds.len() != axes {
        return Err(e.b.error(tile, format!("needs {axes} axes for its kernel's pipeline, but has {}", bounds.len())));
    }
    let [starts, lengths] = [("offsets", "static_offsets"), ("sizes", "static_sizes")].map(|(port, name)| {
        let (entries, values) = (e.b.array_attr(tile, name).to_vec(), e.b.port(tile, port).to_vec());
        e.adopt(&entries, &values)
    });
    let extent = |((start, length), bound): ((Size, Size), i64)| {
        let most = if bound < 0 { LARGEST } else { bound };
        // The length of a whole axis is bounded only where this tile runs, and others see it too.
        let length = if start.is(0) { length } else { e.assume(length, 0, most) };
        Extent { start, length, most }
    };
    Ok(starts.into_iter().zip(lengths).zip(bounds).map(extent).collect())
}

/// The lanes that have been chosen for each of an op's loops, if there is a sensible number for each.
pub(crate) fn vector_sizes(ir: &Ir, op: Op, loops: usize) -> Result<Option<Vec<i64>>> {
    let Some(stated) = ir.attr(op, VECTOR_TILE_SIZES_ATTR) else { return Ok(None) };
    let fit =
        |sizes: &Vec<i64>| sizes.len() == loops && sizes.iter().all(|size| (1..=super::LARGEST_TILE).contains(size));
    let sizes = stated.to_ints().filter(fit);
    sizes.map(Some).ok_or_else(|| ir.error(op, format!("needs {loops} positive sizes in {VECTOR_TILE_SIZES_ATTR}")))
}

/// Runs `body` at each point of a tile, through the axes in `order`, of which those with `lanes` are on vectors.
pub(crate) fn for_points<'a>(
    e: &mut Emitter<'a>,
    (extents, lanes): (&[Extent], &[i64]),
    order: &[usize],
    point: &mut [Size],
    body: &mut dyn FnMut(&mut Emitter<'a>, &[Size]),
) {
    let Some((&axis, inner)) = order.split_first() else { return body(e, point) };
    let Extent { start, length, most } = &extents[axis];
    let mut at = |e: &mut Emitter<'a>, position: Size, _: &[Value]| {
        point[axis] = position + start;
        for_points(e, (extents, lanes), inner, point, body);
        Vec::new()
    };
    if *most < lanes[axis] {
        e.for_tail(length, lanes[axis], &[], &mut at);
    } else {
        e.for_vectors(length, lanes[axis], &[], &mut at);
    }
}
