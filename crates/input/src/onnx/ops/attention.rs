//! `Attention` and `RotaryEmbedding`, in the steps that exporters write out in earlier opsets.

use super::gather::gather;
use super::matmul::product;
use super::normalization::softmax;
use super::rearrange::share;
use super::reduction::fold;
use super::{OnnxOp, op, op_with_outputs};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::{ADD, EQUAL};
use crate::onnx::emit::{Emitter, Reduction, Tensor};
use crate::onnx::node::{Node, bail, ensure};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::math;
use tilery_dialects::symbolic::Size;
use tilery_ir::{AffineMap, Result, Type};

pub const OPS: &[OnnxOp] = &[
    op_with_outputs("Attention", 23, attention).with(
        "is_causal kv_num_heads left_window_size q_num_heads qk_matmul_output_mode right_window_size scale softcap \
         softmax_precision",
    ),
    op("RotaryEmbedding", 23, rotary_embedding).with("interleaved num_heads rotary_embedding_dim"),
];

/// By batch, head, position and feature. An input of rank 3 has its heads, which `count` counts, in its last axis.
fn heads(e: &mut Emitter, n: &Node, index: usize, count: &str) -> Result<Tensor> {
    let x = n.float_input(index)?;
    match (x.rank(), n.int(count, 0)?) {
        (4, _) => Ok(x.clone()),
        (3, heads @ 1..) => split_heads(e, x, heads),
        _ => bail!("its input {index} needs 4 dimensions, or 3 and the attribute '{count}'"),
    }
}

/// From batch, position and hidden feature to batch, head, position and feature.
pub fn split_heads(e: &mut Emitter, x: &Tensor, heads: i64) -> Result<Tensor> {
    ensure!(x.rank() == 3, "it needs a batch, positions and features, but is given {} dimensions", x.rank());
    ensure!((1..1 << 31).contains(&heads), "it cannot have {heads} heads");
    let features = share(e, &x.dims[2], heads, "the hidden size")?;
    let split = e.regroup(x, 2..3, &[heads.into(), features]);
    Ok(e.transpose(&split, &[0, 2, 1, 3]))
}

pub fn join_heads(e: &mut Emitter, x: &Tensor) -> Tensor {
    let moved = e.transpose(x, &[0, 2, 1, 3]);
    e.regroup(&moved, 2..4, &[Size::product(&moved.dims[2..])])
}

/// Undoes [`heads`] of the first input.
pub fn like_input(e: &mut Emitter, n: &Node, result: &Tensor) -> Result<Tensor> {
    let result = e.cast(result, n.input(0)?.element)?;
    Ok(if n.input(0)?.rank() == 4 { result } else { join_heads(e, &result) })
}

/// The keys or values, after those of the cache.
fn with_past(e: &mut Emitter, n: &Node, index: usize) -> Result<Tensor> {
    let new = heads(e, n, index, "kv_num_heads")?;
    let Some(past) = n.optional(index + 3) else { return Ok(new) };
    ensure!(past.element == new.element, "its inputs mix {} and {}", past.element, new.element);
    ensure!(past.rank() == 4, "its cache needs 4 dimensions");
    e.concat(&[past, &new], 2)
}

/// Gives each of the query's heads the head of its group.
pub fn shared_by(e: &mut Emitter, x: &Tensor, heads: &Size) -> Result<Tensor> {
    let divisor = e.at_least(&x.dims[1], &1.into());
    let group = e.divide(heads, &divisor);
    e.require_equal(heads, &(&group * &x.dims[1]), "the query's heads and those of all groups")?;
    if group.is(1) {
        return Ok(x.clone());
    }
    let spaced = e.with_unit_axes(x, &[2]);
    let repeated = e.expand(&spaced, &[&x.dims[..2], &[group], &x.dims[2..]].concat());
    Ok(e.regroup(&repeated, 1..3, std::slice::from_ref(heads)))
}

/// The mask as an addend. Keys that it does not reach are not attended.
fn mask_bias(e: &mut Emitter, mask: &Tensor, keys: &Size, element: Element) -> Result<Tensor> {
    ensure!((1..=4).contains(&mask.rank()), "its mask has {} dimensions", mask.rank());
    let bias = match mask.element {
        Element::Bool => e.formula(&[mask], element, |x| x[0].when(EQUAL, 0.0, f64::NEG_INFINITY, 0.0))?,
        _ => e.cast(mask, element)?,
    };
    let (last, none) = (mask.rank() - 1, vec![Size::from(0); mask.rank()]);
    e.require_at_most(&mask.dims[last], keys, "its mask is longer than the keys")?;
    let never = e.b.number(f64::NEG_INFINITY, &element.ty());
    Ok(e.pad(&bias, &none, &[&none[..last], &[keys - &mask.dims[last]]].concat(), never))
}

/// What causality, the window and the keys' padding add to the scores.
fn position_bias(e: &mut Emitter, n: &Node, scores: &Tensor) -> Result<Option<Tensor>> {
    let behind = n.int("left_window_size", -1)?;
    let ahead = if n.flag("is_causal", false)? { 0 } else { n.int("right_window_size", -1)? };
    let lengths =
        n.optional(6).map(|lengths| e.require_shape(lengths, &scores.dims[..1], "the keys' lengths")).transpose()?;
    if behind < 0 && ahead < 0 && lengths.is_none() {
        return Ok(None);
    }
    let lengths = lengths.map(|lengths| e.cast(&lengths, Element::I64)).transpose()?;
    let outer = if lengths.is_some() { vec![scores.dims[0].clone(), 1.into()] } else { Vec::new() };
    let (dims, queries) = ([&outer, &scores.dims[2..]].concat(), e.index(&scores.dims[2]));
    let past = e.index(&n.optional(4).map_or(0.into(), |past| past.dims[2].clone()));
    let inputs: Vec<_> = lengths.iter().map(|lengths| (lengths, AffineMap::projection(4, [0]))).collect();
    Ok(Some(e.generate(&inputs, &dims, scores.element, |b, at, args| {
        let (query, key) = (at[outer.len()], at[outer.len() + 1]);
        let length = args.first().map(|&length| b.cast(&arith::INDEX_CAST, length, &Type::Index));
        let offset = length.map_or(past, |length| b.binary(&arith::SUBI, length, queries));
        let position = b.binary(&arith::ADDI, query, offset);
        let distance = b.binary(&arith::SUBI, key, position);
        let mut allowed = Vec::from_iter(length.map(|length| b.cmpi(IntPredicate::Slt, key, length)));
        for (reach, sign, predicate) in [(ahead, 1, IntPredicate::Sle), (behind, -1, IntPredicate::Sge)] {
            if reach >= 0 {
                let limit = b.index(reach * sign);
                allowed.push(b.cmpi(predicate, distance, limit));
            }
        }
        let allowed = allowed[1..].iter().fold(allowed[0], |all, &next| b.binary(&arith::ANDI, all, next));
        let [zero, never] = [0.0, f64::NEG_INFINITY].map(|number| b.number(number, &scores.element.ty()));
        b.select(allowed, zero, never)
    })))
}

/// The products of queries and keys, scaled by default with the inverse root of their length.
pub fn scores(
    e: &mut Emitter,
    queries: &Tensor,
    keys: &Tensor,
    scale: Option<f64>,
    element: Element,
) -> Result<Tensor> {
    let shared_keys = shared_by(e, keys, &queries.dims[1])?;
    let turned_keys = e.transpose(&shared_keys, &[0, 1, 3, 2]);
    let products = product(e, queries, &turned_keys, element)?;
    let features = e.list_of_sizes(&queries.dims[3..], Element::I64, &[]);
    match scale {
        Some(scale) => e.formula(&[&products], element, |x| x[0] * scale),
        None => e.formula(&[&products, &features], element, |x| x[0] * (1.0 / x[1].sqrt())),
    }
}

/// A cap of zero is none.
pub fn capped(e: &mut Emitter, scores: &Tensor, cap: f64) -> Result<Tensor> {
    if cap == 0.0 {
        return Ok(scores.clone());
    }
    e.formula(&[scores], scores.element, |x| (x[0] / cap).apply(&math::TANH) * cap)
}

/// The weighted sums of the values.
pub fn mix(e: &mut Emitter, weights: &Tensor, values: &Tensor) -> Result<Tensor> {
    let shared_values = shared_by(e, values, &weights.dims[1])?;
    product(e, weights, &shared_values, weights.element)
}

fn attention(e: &mut Emitter, n: &Node) -> Result<Vec<Tensor>> {
    let (queries, keys, values) = (heads(e, n, 0, "q_num_heads")?, with_past(e, n, 1)?, with_past(e, n, 2)?);
    let is_double = n.element("softmax_precision")? == Some(Element::F64);
    let element = if is_double { Element::F64 } else { queries.element.widened() };
    let scores = scores(e, &queries, &keys, n.optional_float("scale")?, element)?;
    let capped = capped(e, &scores, n.float("softcap", 0.0)?)?;

    let mask = n.optional(3).map(|mask| mask_bias(e, mask, &keys.dims[2], element)).transpose()?;
    // Causality alone leaves each query the first key.
    let may_hide_all = mask.is_some() || n.optional(6).is_some() || n.int("left_window_size", -1)? >= 0;
    let bias = match (mask, position_bias(e, n, &scores)?) {
        (Some(mask), Some(positions)) => Some(e.combine(ADD, &mask, &positions)?),
        (mask, positions) => mask.or(positions),
    };
    let biased = bias.as_ref().map_or(Ok(capped.clone()), |bias| e.combine(ADD, &capped, bias))?;
    let mut weights = softmax(e, &biased, &[3])?;
    let mut mixed = mix(e, &weights, &values)?;
    if let Some(bias) = bias.filter(|_| may_hide_all) {
        // A query that may attend nothing gives zeros. They are put in last, so that the steps before stay one kernel.
        let best = fold(e, &bias, &[bias.rank() - 1], Reduction::MAX);
        for rows in [&mut weights, &mut mixed] {
            *rows = e.formula(&[rows, &best], element, |x| x[1].when(EQUAL, f64::NEG_INFINITY, 0.0, x[0]))?;
        }
    }
    let steps = [scores, capped, biased, weights];
    let Some(shown) = steps.get(n.int("qk_matmul_output_mode", 0)? as usize) else {
        bail!("'qk_matmul_output_mode' must be 0 to 3");
    };
    Ok(vec![like_input(e, n, &mixed)?, keys, values, e.cast(shown, queries.element)?])
}

fn rotary_embedding(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let x = heads(e, n, 0, "num_heads")?;
    let width =
        Some(n.int("rotary_embedding_dim", 0)?).filter(|&width| width > 0).map_or(x.dims[3].clone(), Size::from);
    let half = share(e, &width, 2, "the number of rotated features")?;
    let mut angles = |index| -> Result<Tensor> {
        let mut table = n.float_input(index)?.clone();
        if let Some(positions) = n.optional(3) {
            ensure!(table.rank() == 2, "its tables need 2 dimensions");
            table = gather(e, &table, positions, 0)?;
        }
        ensure!(table.rank() == 3, "its angles need a batch, a position and a feature");
        e.require_equal(&table.dims[2], &half, "the numbers of angles and of pairs of features")?;
        Ok(e.with_unit_axes(&table, &[1]))
    };
    let angles = [angles(1)?, angles(2)?];
    let rotated = rotate(e, &x, &angles, n.flag("interleaved", false)?)?;
    like_input(e, n, &rotated)
}

/// Turns pairs of each head's first features. The cosines and sines broadcast against the heads, with one for each pair.
pub fn rotate(e: &mut Emitter, x: &Tensor, [cosines, sines]: &[Tensor; 2], interleaved: bool) -> Result<Tensor> {
    let half = e.require_equal(&cosines.dims[3], &sines.dims[3], "the numbers of cosines and of sines")?;
    let width = half.clone() * 2;
    e.require_at_most(&width, &x.dims[3], "it rotates more features than a head has")?;
    let (axis, parts) = if interleaved { (4, [half, 2.into()]) } else { (3, [2.into(), half]) };
    let rotated = e.narrow(x, 3, 0.into(), width.clone());
    let pairs = e.regroup(&rotated, 3..4, &parts);
    let [first, second] = [0, 1].map(|side| e.narrow(&pairs, axis, side.into(), 1.into()));
    let [cosines, sines] = [cosines, sines].map(|table| e.with_unit_axes(table, &[axis]));
    let inputs = [&first, &second, &cosines, &sines];
    let real = e.formula(&inputs, x.element, |x| x[0] * x[2] - x[1] * x[3])?;
    let imaginary = e.formula(&inputs, x.element, |x| x[0] * x[3] + x[1] * x[2])?;
    let turned = e.concat(&[&real, &imaginary], axis)?;
    let turned = e.regroup(&turned, 3..5, std::slice::from_ref(&width));
    let rest = e.narrow(x, 3, width.clone(), &x.dims[3] - &width);
    e.concat(&[&turned, &rest], 3)
}
