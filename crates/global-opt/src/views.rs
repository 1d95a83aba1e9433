//! Builds and recognises the ops that only move elements, and edits a generic's operands in place.

use tilery_dialects::iree_codegen::is_steered;
use tilery_dialects::linalg::{self, Generic, View};
use tilery_dialects::symbolic::{self, Shapes, Size};
use tilery_dialects::{access, flow, tensor};
use tilery_ir::{AffineExpr, AffineMap, Attr, Builder, HashSet, Ir, Op, Type, Value};

pub(crate) use linalg::{slice_within, splat_of};

/// A list in a new order: entry `n` is `list[order[n]]`.
pub fn reordered<T: Clone>(list: &[T], order: &[usize]) -> Vec<T> {
    order.iter().map(|&place| list[place].clone()).collect()
}

pub fn inverse(order: &[usize]) -> Vec<usize> {
    (0..order.len()).map(|place| order.iter().position(|&known| known == place).expect("it is a permutation")).collect()
}

pub(crate) fn empty(b: &mut Builder, ty: Type, sizes: &[Size]) -> Value {
    let dims = symbolic::dynamic_dims(b, &ty, sizes);
    b.op(&tensor::EMPTY).operands(&dims).value(ty)
}

/// The tensor whose axis `n` is the source's axis `order[n]`.
pub fn transpose(b: &mut Builder, source: Value, order: &[usize]) -> Value {
    if order.is_sorted() {
        return source;
    }
    if let Some((original, earlier)) = as_transpose(b, source) {
        return transpose(b, original, &reordered(&earlier, order));
    }
    let (ty, sizes) = (b.ty(source).with_shape(reordered(b.ty(source).shape(), order)), symbolic::dims(b, source));
    let output = empty(b, ty, &reordered(&sizes, order));
    if b.produced_by(source, &tensor::EMPTY).is_some() {
        return output;
    }
    if let Some(value) = b.produced_by(source, &linalg::FILL).map(|fill| b.operand(fill, 0)) {
        return linalg::fill(b, value, output);
    }
    let rank = order.len();
    let generic = Generic::with_loops(rank, 0).input(source, AffineMap::projection(rank, inverse(order)));
    generic.output(output, AffineMap::identity(rank)).value(b, |_, args| args[0])
}

/// The source and the order of the [`transpose`] that gives `value`, if one does that is no mere reshape.
pub(crate) fn as_transpose(ir: &Ir, value: Value) -> Option<(Value, Vec<usize>)> {
    let view =
        View::of(ir, ir.producer(value).filter(|&op| !is_steered(ir, op))?).filter(|view| view.map.is_permutation())?;
    let order = inverse(&view.map.as_projection()?);
    let moves_data = !order.iter().filter(|&&axis| ir.ty(view.source).shape()[axis] != 1).is_sorted();
    moves_data.then_some((view.source, order))
}

/// A view, or a reshape that only adds and drops axes of one element.
pub(crate) fn as_view(ir: &Ir, value: Value) -> Option<View> {
    let op = ir.producer(value).filter(|&op| !is_steered(ir, op))?;
    if !ir.is(op, &flow::TENSOR_RESHAPE) {
        return View::of(ir, op);
    }
    let source = ir.operand(op, 0);
    let (from, to) = (symbolic::dims(ir, source), symbolic::dims(ir, value));
    let mut axes = (0..to.len()).filter(|&axis| !to[axis].is(1));
    let index = |size: &Size| match size.is(1) {
        true => Some(AffineExpr::constant(0)),
        false => axes.next().filter(|&axis| to[axis] == *size).map(AffineExpr::dim),
    };
    let indices: Vec<AffineExpr> = from.iter().map(index).collect::<Option<_>>()?;
    axes.next().is_none().then(|| View { source, map: AffineMap::new(to.len(), indices) })
}

/// `generic` with one input read straight from the view's source, if its loops then keep their sizes.
pub(crate) fn read_through(ir: &Ir, generic: &Generic, input: usize, view: &View) -> Option<Generic> {
    let mut direct = generic.clone();
    (direct.inputs[input], direct.maps[input]) = (view.source, view.map.compose(&generic.maps[input]));
    // An index that turns into a plain loop claims that the loop covers the whole axis.
    let fits = |(axis, (old, new)): (usize, (&AffineExpr, &AffineExpr))| {
        new.as_dim().filter(|_| old.as_dim().is_none()).is_none_or(|dim| {
            symbolic::dims(ir, view.source)[axis] == generic.loop_sizes(ir, &mut Shapes::default())[dim]
        })
    };
    let keeps_sizes = view.map.results.iter().zip(&direct.maps[input].results).enumerate().all(fits);
    (keeps_sizes && direct.has_loop_sizes()).then_some(direct)
}

/// Gives `op` the operands and maps of `generic`. The caller keeps the body's arguments in step.
pub(crate) fn update(ir: &mut Ir, op: Op, generic: &Generic) {
    ir.set_port(op, "inputs", &generic.inputs);
    ir.set_port(op, "outputs", &generic.outputs);
    ir.set_attr(op, "indexing_maps", Attr::array(generic.maps.iter().cloned()));
}

/// The ops within `root` that are steps of an attention.
pub(crate) fn attention_ops(ir: &Ir, root: Op) -> HashSet<Op> {
    let anchors = ir.find_all(root, &linalg::GENERIC).into_iter().filter(|&op| access::is_anchor(ir, op));
    anchors.filter_map(|op| Some(linalg::Attention::of(ir, op)?.interior.into_iter().chain([op]))).flatten().collect()
}

pub(crate) fn is_in_dispatch(ir: &Ir, op: Op) -> bool {
    let holders = [&flow::DISPATCH_REGION, &flow::DISPATCH_WORKGROUPS, &flow::EXECUTABLE];
    ir.ancestors(op).any(|outer| holders.contains(&ir.def(outer)))
}
