//! Brings each `linalg.generic` into the form that later passes expect: it reads real data, through its maps.

use crate::views::{self, as_view};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::iree_codegen::{copy_steering, is_steered};
use tilery_dialects::linalg::{self, Generic, View};
use tilery_dialects::symbolic;
use tilery_dialects::{flow, math, tensor};
use tilery_ir::{AffineExpr, AffineMap, Builder, InsertPoint, Mapping, Op};
use tilery_passes::{Pass, fold_op, rewrite_greedily};

pub static FUSION_PREPROCESSING: Pass = Pass::new(
    "iree-dispatch-creation-fusion-preprocessing",
    "Absorbs transposes, broadcasts and splats into the generics that read them",
    |ir, root, _| {
        rewrite_greedily(ir, root, simplify);
        Ok(())
    },
)
.optional(true);

pub static SIMPLIFY_GENERICS: Pass =
    Pass::pipeline("tilery-simplify-generics", "Prepares generics for fusion", &[&FUSION_PREPROCESSING]);

pub(crate) fn simplify(b: &mut Builder, op: Op) -> bool {
    if fold_op(b, op) || square(b, op) || reshape_fill(b, op) {
        return true;
    }
    if !b.is(op, &linalg::GENERIC) || b.operands(op).iter().any(|&operand| b.ty(operand).is_memref()) {
        return false;
    }
    let mut changed = false;
    while simplify_an_operand(b, op) {
        changed = true;
    }
    (!is_steered(b, op) && replace_trivial(b, op)) || drop_unit_result_axes(b, op) || changed
}

fn square(b: &mut Builder, op: Op) -> bool {
    let is_power = b.is(op, &math::POWF) || b.is(op, &math::FPOWI);
    let exponent = is_power.then(|| b.constant_of(b.operand(op, 1))).flatten();
    if !exponent.is_some_and(|exponent| exponent.as_float() == Some(2.0) || exponent.as_int() == Some(2)) {
        return false;
    }
    let base = b.operand(op, 0);
    let product = b.binary(&arith::MULF, base, base);
    b.replace_op(op, &[product]);
    true
}

/// A reshape would hide the value that a reduction starts from.
fn reshape_fill(b: &mut Builder, op: Op) -> bool {
    let fill = b.is(op, &flow::TENSOR_RESHAPE).then(|| b.produced_by(b.operand(op, 0), &linalg::FILL));
    let Some(value) = fill.flatten().map(|fill| b.operand(fill, 0)) else { return false };
    let (ty, sizes) = (b.ty(b.result(op)).clone(), symbolic::dims(b, b.result(op)));
    let output = views::empty(b, ty, &sizes);
    let filled = linalg::fill(b, value, output);
    b.replace_op(op, &[filled]);
    true
}

fn simplify_an_operand(b: &mut Builder, op: Op) -> bool {
    let generic = Generic::of(b, op);
    (0..generic.inputs.len()).any(|input| drop_input(b, op, &generic, input) || absorb_view(b, op, &generic, input))
        || (0..generic.outputs.len()).any(|output| forget_output(b, op, &generic, output))
}

/// Drops an input that is unused, the same everywhere, or there twice.
fn drop_input(b: &mut Builder, op: Op, generic: &Generic, input: usize) -> bool {
    let (body, value) = (b.body(op), generic.inputs[input]);
    let (arg, mut smaller) = (b.args(body)[input], generic.clone());
    smaller.inputs.remove(input);
    smaller.maps.remove(input);
    if !smaller.has_loop_sizes() {
        return false;
    }
    let twin = (0..input).find(|&other| generic.inputs[other] == value && generic.maps[other] == generic.maps[input]);
    let start = InsertPoint::start(b, body);
    let replacement = match (views::splat_of(b, value), b.produced_by(value, &linalg::FILL), twin) {
        _ if b.uses(arg).is_empty() => arg,
        _ if !b.ty(value).is_tensor() => value,
        (Some(constant), ..) => b.at(start).constant(constant),
        (_, Some(fill), _) => b.operand(fill, 0),
        (.., Some(twin)) => b.args(body)[twin],
        _ => return false,
    };
    if replacement != arg {
        b.replace_uses(arg, replacement);
    }
    b.remove_arg(body, input);
    views::update(b, op, &smaller);
    true
}

fn absorb_view(b: &mut Builder, op: Op, generic: &Generic, input: usize) -> bool {
    // A division in an index is too slow for the inner loop of a reduction.
    let is_cheap = |view: &View| generic.is_elementwise() || view.map.results.iter().all(AffineExpr::is_linear);
    let view = as_view(b, generic.inputs[input]).filter(is_cheap);
    let Some(direct) = view.and_then(|view| views::read_through(b, generic, input, &view)) else { return false };
    views::update(b, op, &direct);
    true
}

/// An output that is overwritten unread needs only its shape.
fn forget_output(b: &mut Builder, op: Op, generic: &Generic, output: usize) -> bool {
    let (value, arg) = (generic.outputs[output], b.args(b.body(op))[generic.inputs.len() + output]);
    if !generic.is_elementwise() || !b.uses(arg).is_empty() || b.produced_by(value, &tensor::EMPTY).is_some() {
        return false;
    }
    let (ty, sizes) = (b.ty(value).clone(), symbolic::dims(b, value));
    let fresh = views::empty(b, ty, &sizes);
    b.set_operand(op, generic.inputs.len() + output, fresh);
    true
}

/// Replaces a generic that yields one scalar by a fill, and one that keeps the order of its input by a reshape.
fn replace_trivial(b: &mut Builder, op: Op) -> bool {
    let (&[result], &[yielded]) = (b.results(op), linalg::yielded(b, op)) else { return false };
    let generic = Generic::of(b, op);
    let constant = b.constant_of(yielded).cloned();
    if generic.is_elementwise() && (constant.is_some() || !b.is_defined_inside(yielded, op)) {
        let value = constant.map_or(yielded, |constant| b.constant(constant));
        let filled = linalg::fill(b, value, generic.outputs[0]);
        b.replace_op(op, &[filled]);
        return true;
    }
    let Some(View { source, map }) = View::of(b, op) else { return false };
    let (from, ty) = (b.ty(source).shape(), b.ty(result).clone());
    let read = map.results.iter().zip(from).filter(|(_, size)| **size != 1).map(|(expr, _)| expr.as_dim());
    if !read.eq((0..ty.rank()).filter(|&axis| ty.shape()[axis] != 1).map(Some)) {
        return false;
    }
    let sizes = symbolic::dims(b, result);
    let same = if *b.ty(source) == ty && map.is_identity() { source } else { flow::reshape_to(b, source, ty, &sizes) };
    b.replace_op(op, &[same]);
    true
}

/// A result whose map has a constant 0, as a reduction that keeps its axes may, gets that axis from a reshape.
fn drop_unit_result_axes(b: &mut Builder, op: Op) -> bool {
    let generic = Generic::of(b, op);
    let is_unit = |b: &Builder, output: usize, axis: usize| {
        generic.output_maps()[output].results[axis].as_constant() == Some(0)
            && b.ty(generic.outputs[output]).shape()[axis] == 1
    };
    let rank = |output: usize| generic.output_maps()[output].results.len();
    if !(0..generic.outputs.len()).any(|output| (0..rank(output)).any(|axis| is_unit(b, output, axis))) {
        return false;
    }
    let mut plain = generic.clone();
    for (output, &value) in generic.outputs.iter().enumerate() {
        let kept: Vec<usize> = (0..rank(output)).filter(|&axis| !is_unit(b, output, axis)).collect();
        let (ty, sizes) =
            (b.ty(value).with_shape(views::reordered(b.ty(value).shape(), &kept)), symbolic::dims(b, value));
        plain.outputs[output] = flow::reshape_to(b, value, ty, &views::reordered(&sizes, &kept));
        let indices = views::reordered(&generic.output_maps()[output].results, &kept);
        plain.maps[generic.inputs.len() + output] = AffineMap::new(generic.loops(), indices);
    }
    let body = b.regions(op)[0];
    let body = b.clone_region(body, &mut Mapping::default());
    let new = plain.build_with(b, body);
    copy_steering(b, op, new);
    let values: Vec<_> = (0..generic.outputs.len())
        .map(|output| {
            let (old, result) = (generic.outputs[output], b.results(new)[output]);
            let (ty, sizes) = (b.ty(old).clone(), symbolic::dims(b, old));
            flow::reshape_to(b, result, ty, &sizes)
        })
        .collect();
    b.replace_op(op, &values);
    true
}
