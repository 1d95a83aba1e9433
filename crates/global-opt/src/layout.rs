//! Chooses the order of each tensor's axes. A contraction puts the axes of its weights innermost, which makes
//! convolutions channels-last; every other op follows its input and hands the transpose on, so that transposes
//! meet and cancel, or end up as strides.

use crate::constants::ConstantExprs;
use crate::simplify::simplify;
use crate::views::{as_transpose, inverse, reordered, transpose};
use tilery_dialects::access::reshape_groups;
use tilery_dialects::flow;
use tilery_dialects::linalg::{Contraction, Generic, View};
use tilery_dialects::symbolic::{self, Shapes};
use tilery_dialects::tensor::{self, Slice};
use tilery_ir::{AffineExpr, AffineMap, Attr, Builder, Ir, Mapping, Op, Value};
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
        Ok(())
    },
);

fn relayout(b: &mut Builder, constants: &ConstantExprs, op: Op) -> Option<()> {
    let (moved, order) = match b.name(op) {
        "linalg.generic" => return reorder_result(b, constants, op),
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
        None => as_main_input(b, constants, &generic, &loops, &shape)?,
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
    let restored = transpose(b, b.ir.result(new), &inverse(&order));
    b.replace_op(op, &[restored]);
    Some(())
}

/// Ranks a contraction's loops: those of the data in the data's order, then those that both inputs have, and
/// last those of the weights alone. `None` if neither input looks like weights.
fn weights_last(ir: &Ir, constants: &ConstantExprs, generic: &Generic) -> Option<Vec<usize>> {
    let slides = |side: usize| generic.maps[side].results.iter().any(|expr| expr.terms().len() > 1);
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
    generic: &Generic,
    loops: &[usize],
    shape: &[i64],
) -> Option<Vec<usize>> {
    let covers = |map: &AffineMap| loops.iter().zip(shape).all(|(&dim, &size)| size == 1 || map.uses_dim(dim));
    let inputs = generic.operands().take(generic.inputs.len());
    let candidates = inputs.filter(|&(input, map)| !constants.is_constant(input) && covers(map));
    let is_computed = |input: Value| {
        ir.producer(input).is_some_and(|op| ["linalg", "tensor", "flow"].contains(&ir.def(op).dialect()))
    };
    let (_, map) = candidates.min_by_key(|&(input, _)| !is_computed(input))?;
    Some((0..generic.loops()).map(|dim| last_axis_with(map, dim).unwrap_or(0)).collect())
}

/// The op applied to a transpose's source, and the order that turns that into the op's own result.
type Moved = Option<(Value, Vec<usize>)>;

/// Possible if the axes that the reshape merges are neighbours in the transpose's source too.
fn through_reshape(b: &mut Builder, op: Op) -> Moved {
    let (source, order) = as_transpose(b, b.operand(op, 0))?;
    let (from, to, in_source) =
        (symbolic::dims(b, b.operand(op, 0)), symbolic::dims(b, b.result(op)), symbolic::dims(b, source));
    let mut groups = Vec::new();
    for (old, new) in reshape_groups(&from, &to) {
        let axes: Vec<usize> = old.filter(|&axis| !from[axis].is(1)).map(|axis| order[axis]).collect();
        let are_neighbours =
            |pair: &[usize]| pair[0] < pair[1] && in_source[pair[0] + 1..pair[1]].iter().all(|size| size.is(1));
        axes.windows(2).all(are_neighbours).then_some(())?;
        groups.push((axes.first().copied(), new));
    }
    groups.sort_by_key(|(first, _)| *first);
    let new_order: Vec<usize> = groups.into_iter().flat_map(|(_, new)| new).collect();
    let ty = b.ty(source).with_shape(reordered(b.ty(b.result(op)).shape(), &new_order));
    Some((flow::reshape_to(b, source, ty, &reordered(&to, &new_order)), inverse(&new_order)))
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
    let (inputs, shape) = (b.operands(op).to_vec(), b.ty(b.result(op)).shape().to_vec());
    let (_, order) =
        inputs.iter().filter(|&&input| !constants.is_constant(input)).find_map(|&input| as_transpose(b, input))?;
    let in_memory = |order: &[usize]| inverse(order).into_iter().filter(|&axis| shape[axis] != 1).collect::<Vec<_>>();
    let agrees = |&input: &Value| {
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
    let axis = order[b.int_attr(op, "dim")? as usize];
    Some((tensor::concat(b, &sources, axis), order))
}
