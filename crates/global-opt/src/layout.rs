//! Chooses the order of each tensor's axes. A contraction puts the axes of its weights innermost, which makes
//! convolutions channels-last; every other op follows its input and hands the transpose on, so that transposes
//! meet and cancel, or end up as strides.

use crate::constants::ConstantExprs;
use crate::simplify::simplify;
use crate::views::{self, as_transpose, inverse, reordered, transpose};
use std::collections::BTreeSet;
use tilery_dialects::access::reshape_groups;
use tilery_dialects::flow;
use tilery_dialects::iree_codegen::{copy_steering, is_steered};
use tilery_dialects::linalg::{self, Contraction, Generic, View};
use tilery_dialects::symbolic::{self, Shapes};
use tilery_dialects::tensor::{self, Slice};
use tilery_ir::{AffineExpr, AffineMap, Attr, Builder, HashMap, Ir, Mapping, Op, Value};
use tilery_passes::{Pass, rewrite_greedily};

pub static PROPAGATE_LAYOUTS: Pass = Pass::new(
    "tilery-propagate-layouts",
    "Makes convolutions channels-last, and moves transposes down until they cancel",
    |ir, root, _| {
        let constants = ConstantExprs::new(ir, root);
        rewrite_greedily(ir, root, |b, op| {
            let is_constant = b.results(op).first().is_none_or(|&result| constants.is_constant(result));
            !is_constant && (simplify(b, op) || relayout(b, &constants, op).is_some())
        });
        for op in ir.find_all(root, &linalg::GENERIC) {
            copy_to_channels_last(&mut Builder::before(ir, op), &constants, op);
        }
        Ok(())
    },
);

/// With fewer channels than this, as a picture has, a convolution reads any layout well enough.
const FEWEST_CHANNELS_TO_MOVE: i64 = 8;
/// Shorter rows, such as those of a patch, fill no vector.
const SHORTEST_ROW_TO_KEEP: i64 = 8;

/// Transposes a convolution's input if it has not become channels-last by itself.
fn copy_to_channels_last(b: &mut Builder, constants: &ConstantExprs, op: Op) -> Option<()> {
    let mut generic = Contraction::of(b, op)?.generic;
    let side = (0..2).find(|&side| slides(&generic.maps[side]) && !slides(&generic.maps[1 - side]))?;
    let (image, map) = (generic.inputs[side], generic.maps[side].clone());
    let (shape, is_channel) = (b.ty(image).shape(), |axis: usize| {
        map.results[axis].as_dim().is_some_and(|dim| generic.maps[1 - side].uses_dim(dim))
    });
    let mut order: Vec<usize> = (0..shape.len()).collect();
    order.sort_by_key(|&axis| is_channel(axis));
    let channels =
        (0..shape.len()).filter(|&axis| is_channel(axis)).fold(1i64, |count, axis| count.saturating_mul(shape[axis]));
    let moves_data = !order.iter().filter(|&&axis| shape[axis] != 1).is_sorted();
    (moves_data && channels >= FEWEST_CHANNELS_TO_MOVE && !constants.is_constant(image)).then_some(())?;
    generic.inputs[side] = transpose(b, image, &order);
    generic.maps[side] = AffineMap::new(generic.loops(), reordered(&map.results, &order));
    views::update(b, op, &generic);
    Some(())
}

fn slides(map: &AffineMap) -> bool {
    map.results.iter().any(|expr| expr.terms().len() > 1)
}

fn relayout(b: &mut Builder, constants: &ConstantExprs, op: Op) -> Option<()> {
    let (moved, order) = match b.name(op) {
        "linalg.generic" => {
            let extracts = b.find_all(op, &tensor::EXTRACT).into_iter();
            let changed =
                extracts.filter_map(|extract| extract_from_source(&mut Builder::before(b, extract), extract)).count()
                    > 0;
            return reorder_result(b, constants, op).or(changed.then_some(()));
        }
        "tensor.extract" => return extract_from_source(b, op),
        "flow.tensor.reshape" => through_reshape(b, op)?,
        "tensor.pad" => through_pad(b, op)?,
        "tensor.extract_slice" => through_slice(b, op)?,
        "tensor.concat" => through_concat(b, constants, op)?,
        _ => return None,
    };
    let restored = transpose(b, moved, &order);
    let (ty, sizes) = (b.ty(b.result(op)).clone(), symbolic::dims(b, b.result(op)));
    // The builders may know a size that the old type left dynamic.
    let restored = if *b.ty(restored) == ty { restored } else { flow::reshape_to(b, restored, ty, &sizes) };
    b.replace_op(op, &[restored]);
    Some(())
}

fn reorder_result(b: &mut Builder, constants: &ConstantExprs, op: Op) -> Option<()> {
    let mut generic = Some(Generic::of(b, op)).filter(|generic| generic.outputs.len() == 1 && generic.is_regular())?;
    let (loops, shape) = (generic.output_maps()[0].as_projection()?, b.ty(generic.outputs[0]).shape().to_vec());
    let rank_of_loop: Vec<usize> = match Contraction::of(b, op) {
        _ if View::of(b, op).is_some() => return None,
        Some(_) => weights_last(b, constants, &generic)?,
        None => as_main_input(b, constants, op, &generic, &loops, &shape)?,
    };
    let mut order: Vec<usize> = (0..loops.len()).collect();
    order.sort_by_key(|&axis| (shape[axis] != 1, rank_of_loop[loops[axis]]));
    let moves_data = !order.iter().filter(|&&axis| shape[axis] != 1).is_sorted();
    // A contraction's vectors run along its last axis, which must not be one of a single element.
    let hides_columns =
        Contraction::of(b, op).is_some() && shape.last() == Some(&1) && shape.iter().any(|&size| size != 1);
    if !moves_data && !hides_columns {
        return None;
    }
    generic.outputs[0] = transpose(b, generic.outputs[0], &order);
    *generic.maps.last_mut()? = AffineMap::projection(generic.loops(), reordered(&loops, &order));
    let body = b.regions(op)[0];
    let body = b.clone_region(body, &mut Mapping::default());
    let new = generic.build_with(b, body);
    copy_steering(b, op, new);
    let restored = transpose(b, b.ir.result(new), &inverse(&order));
    b.replace_op(op, &[restored]);
    Some(())
}

/// Ranks a contraction's loops: those of the data in the data's order, then those that both inputs have, and
/// last those of the weights alone. `None` if neither input looks like weights.
fn weights_last(ir: &Ir, constants: &ConstantExprs, generic: &Generic) -> Option<Vec<usize>> {
    let slides = |side: usize| slides(&generic.maps[side]);
    let is_constant = |side: usize| constants.is_constant(generic.inputs[side]);
    let weights = (0..2)
        .find(|&side| slides(1 - side) && !slides(side))
        .or_else(|| (0..2).find(|&side| is_constant(side) && !is_constant(1 - side)))?;
    let (data, of_weights) = (&generic.maps[1 - weights], &generic.maps[weights]);
    let rank = ir.ty(generic.inputs[1 - weights]).rank() + 1;
    let rank_of = |dim: usize| match (of_weights.uses_dim(dim), last_axis_with(data, dim)) {
        (false, axis) => axis.unwrap_or(0),
        (true, Some(axis)) => rank + axis,
        (true, None) => 2 * rank,
    };
    Some((0..generic.loops()).map(rank_of).collect())
}

fn last_axis_with(map: &AffineMap, dim: usize) -> Option<usize> {
    map.results.iter().rposition(|expr: &AffineExpr| expr.uses_dim(dim))
}

/// Ranks the loops as an input that has all of them does. A computed one is preferred to an argument.
fn as_main_input(
    ir: &Ir,
    constants: &ConstantExprs,
    op: Op,
    generic: &Generic,
    loops: &[usize],
    shape: &[i64],
) -> Option<Vec<usize>> {
    let covers = |map: &AffineMap| loops.iter().zip(shape).all(|(&dim, &size)| size == 1 || map.uses_dim(dim));
    let inputs = generic.operands().take(generic.inputs.len()).map(|(input, map)| (input, map.clone()));
    let reads = inputs.chain(gathered(ir, op, generic));
    let candidates = reads.filter(|(input, map)| !constants.is_constant(*input) && covers(map));
    let is_computed = |input: Value| {
        ir.producer(input).is_some_and(|op| ["linalg", "tensor", "flow"].contains(&ir.def(op).dialect()))
    };
    let (_, map) = candidates.min_by_key(|&(input, _)| !is_computed(input))?;
    Some((0..generic.loops()).map(|dim| last_axis_with(&map, dim).unwrap_or(0)).collect())
}

/// The tensors that the body reads at indices of its own making, each with a map that has only the right loops.
fn gathered(ir: &Ir, op: Op, generic: &Generic) -> Vec<(Value, AffineMap)> {
    let body = ir.body(op);
    let sum_of =
        |dims: &BTreeSet<usize>| dims.iter().fold(AffineExpr::default(), |sum, &dim| sum + AffineExpr::dim(dim));
    let used_by = |map: &AffineMap| (0..generic.loops()).filter(|&dim| map.uses_dim(dim)).collect();
    let mut loops: HashMap<Value, BTreeSet<usize>> =
        ir.args(body).iter().copied().zip(generic.maps.iter().map(used_by)).collect();
    let mut found = Vec::new();
    for inner in ir.iter_ops(body) {
        let of = |value: &Value| loops.get(value).cloned().unwrap_or_default();
        if ir.is(inner, &tensor::EXTRACT) {
            let mut indices: Vec<BTreeSet<usize>> = ir.port(inner, "indices").iter().map(of).collect();
            // A loop that has an axis to itself, as the batch has, ranks there, whatever other indices it affects.
            let alone: BTreeSet<usize> = indices.iter().filter(|dims| dims.len() == 1).flatten().copied().collect();
            indices.iter_mut().filter(|dims| dims.len() > 1).for_each(|dims| *dims = &*dims - &alone);
            found.push((ir.operand(inner, 0), AffineMap::new(generic.loops(), indices.iter().map(sum_of))));
        }
        let own = ir.int_attr(inner, "dim").filter(|_| ir.is(inner, &linalg::INDEX_OP)).map(|dim| dim as usize);
        let all: BTreeSet<usize> = ir.operands(inner).iter().flat_map(of).chain(own).collect();
        loops.extend(ir.results(inner).iter().map(|&result| (result, all.clone())));
    }
    found
}

fn extract_from_source(b: &mut Builder, op: Op) -> Option<()> {
    let (source, order) = as_transpose(b, b.operand(op, 0))?;
    let indices = reordered(b.port(op, "indices"), &inverse(&order));
    let element = tensor::extract(b, source, &indices);
    b.replace_op(op, &[element]);
    Some(())
}

/// The op applied to a transpose's source, and the order that turns that into the op's own result.
type Moved = Option<(Value, Vec<usize>)>;

/// The reshape's axes are put in the order in which the view's source has them. If the axes that it merges are not
/// neighbours there, a copy remains, but one that keeps the source's rows, if those are worth keeping.
fn through_reshape(b: &mut Builder, op: Op) -> Moved {
    let viewed = b.operand(op, 0);
    let View { source, map } = View::of(b, b.producer(viewed).filter(|&op| !is_steered(b, op))?)?;
    let (from, to) = (symbolic::dims(b, viewed), symbolic::dims(b, b.result(op)));
    let innermost = b.ty(source).shape().iter().rposition(|&size| size != 1);
    // An axis that is not in the source stays after the one before it.
    let (mut groups, mut rank) = (Vec::new(), 0);
    for (old, new) in reshape_groups(&from, &to) {
        let axes: Vec<usize> =
            old.clone().filter(|&axis| !from[axis].is(1)).filter_map(|axis| last_axis_with(&map, axis)).collect();
        rank = innermost.filter(|axis| axes.contains(axis)).or(axes.iter().min().copied()).unwrap_or(rank);
        groups.push((rank, old, new));
    }
    groups.sort_by_key(|(rank, ..)| *rank);
    let old_order: Vec<usize> = groups.iter().flat_map(|(_, old, _)| old.clone()).collect();
    let new_order: Vec<usize> = groups.into_iter().flat_map(|(_, _, new)| new).collect();
    (!old_order.iter().filter(|&&axis| !from[axis].is(1)).is_sorted()).then_some(())?;
    let in_source = old_order.iter().filter(|&&axis| !from[axis].is(1)).filter_map(|&axis| last_axis_with(&map, axis));
    let has_short_rows = innermost.is_some_and(|axis| (0..SHORTEST_ROW_TO_KEEP).contains(&b.ty(source).shape()[axis]));
    (!has_short_rows || in_source.is_sorted()).then_some(())?;
    let ty = b.ty(viewed).with_shape(reordered(b.ty(viewed).shape(), &old_order));
    let (output, rank) = (views::empty(b, ty, &reordered(&from, &old_order)), from.len());
    let view =
        Generic::with_loops(rank, 0).input(source, map.compose(&AffineMap::projection(rank, inverse(&old_order))));
    let view = view.output(output, AffineMap::identity(rank)).value(b, |_, args| args[0]);
    let ty = b.ty(source).with_shape(reordered(b.ty(b.result(op)).shape(), &new_order));
    Some((flow::reshape_to(b, view, ty, &reordered(&to, &new_order)), inverse(&new_order)))
}

fn through_pad(b: &mut Builder, op: Op) -> Moved {
    let (source, order) = as_transpose(b, b.get(op, "source"))?;
    let value = tensor::padding_value(b, op);
    let constant: Option<Attr> = b.constant_of(value).cloned();
    (constant.is_some() || !b.is_defined_inside(value, op)).then_some(())?;
    let value = constant.map_or(value, |constant| tilery_dialects::arith::ArithBuilder::constant(b, constant));
    let [low, high] =
        ["low", "high"].map(|port| reordered(&Shapes::default().mixed_port(b, op, port), &inverse(&order)));
    Some((tensor::pad(b, source, &low, &high, value), order))
}

fn through_slice(b: &mut Builder, op: Op) -> Moved {
    let (source, order) =
        as_transpose(b, b.operand(op, 0)).filter(|(_, order)| order.len() == b.ty(b.result(op)).rank())?;
    let Slice { offsets, sizes, strides } = Slice::of(b, &mut Shapes::default(), op);
    let [offsets, sizes, strides] = [offsets, sizes, strides].map(|list| reordered(&list, &inverse(&order)));
    Some((tensor::extract_slice(b, source, &Slice { offsets, sizes, strides }), order))
}

/// Possible if every input is constant or is transposed in the same way, axes of one element aside.
fn through_concat(b: &mut Builder, constants: &ConstantExprs, op: Op) -> Moved {
    let (inputs, joined) = (b.operands(op).to_vec(), b.int_attr(op, "dim")? as usize);
    let is_thin = |input: Value| b.ty(input).shape()[joined] == 1;
    let model =
        inputs.iter().copied().filter(|&input| !constants.is_constant(input)).min_by_key(|&input| is_thin(input))?;
    let mut axes = inverse(&as_transpose(b, model)?.1);
    // Slices of one element are joined along the outermost axis, which leaves their rows whole.
    axes.sort_by_key(|&axis| axis != joined || !is_thin(model));
    let order = inverse(&axes);
    let agrees = |&input: &Value| {
        let in_memory = |order: &[usize]| {
            inverse(order).into_iter().filter(|&axis| b.ty(input).shape()[axis] != 1).collect::<Vec<_>>()
        };
        constants.is_constant(input)
            || as_transpose(b, input).is_some_and(|(_, other)| in_memory(&other) == in_memory(&order))
    };
    inputs.iter().all(agrees).then_some(())?;
    // A transpose of a transpose would match this rule again, for ever.
    let untransposed = |input: Value| match as_transpose(b, input).filter(|_| !constants.is_constant(input)) {
        Some((source, _)) => {
            let ty = b.ty(input).with_shape(reordered(b.ty(input).shape(), &inverse(&order)));
            let sizes = reordered(&symbolic::dims(b, input), &inverse(&order));
            flow::reshape_to(b, source, ty, &sizes)
        }
        None => transpose(b, input, &inverse(&order)),
    };
    let sources: Vec<Value> = inputs.into_iter().map(untransposed).collect();
    Some((tensor::concat(b, &sources, order[joined]), order))
}
