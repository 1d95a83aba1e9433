//! Multi-head attention in ONNX Runtime's forms, built in the steps that the attention kernel recognizes.

use super::quantized::float_product;
use super::{OnnxOp, op_with_outputs, plus, refuse_flags, refuse_inputs};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::GREATER;
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{Node, bail, ensure};
use crate::onnx::ops::attention::{join_heads, mix, scores, split_heads};
use crate::onnx::ops::matmul::product;
use crate::onnx::ops::normalization::softmax;
use crate::onnx::ops::rearrange::share;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::symbolic::Size;
use tilery_ir::{AffineMap, Result, Type};

const PROJECTING_LIMITS: &str = "No rotary embedding, shared cache buffer or mask of 4 dimensions";

pub const OPS: &[OnnxOp] = &[
    op_with_outputs("Attention", attention)
        .with(
            "do_rotary mask_filter_value num_heads past_present_share_buffer qkv_hidden_sizes rotary_embedding_dim \
             scale unidirectional",
        )
        .limited(PROJECTING_LIMITS),
    op_with_outputs("QAttention", quantized_attention)
        .with("do_rotary mask_filter_value num_heads past_present_share_buffer scale unidirectional")
        .limited(PROJECTING_LIMITS),
    op_with_outputs("MultiHeadAttention", multi_head_attention)
        .with("mask_filter_value num_heads scale unidirectional")
        .limited("No shared cache buffer, beam indirection or output of scores"),
];

/// The inputs that are the same in all three ops.
struct Context<'t> {
    past: Option<[Tensor; 2]>,
    mask: Option<&'t Tensor>,
    bias: Option<&'t Tensor>,
}

/// In the widened type. A `scale` of zero stands for the default.
pub fn scaled_scores(e: &mut Emitter, n: &Node, queries: &Tensor, keys: &Tensor) -> Result<Tensor> {
    scores(e, queries, keys, n.optional_float("scale")?.filter(|&scale| scale != 0.0), queries.element.widened())
}

/// The weighted sums of the values, in their type and with the heads side by side.
pub fn joined_mix(e: &mut Emitter, weights: &Tensor, values: &Tensor) -> Result<Tensor> {
    let mixed = mix(e, weights, values)?;
    let mixed = e.cast(&mixed, values.element)?;
    Ok(join_heads(e, &mixed))
}

/// A bias whose sizes are the scores' or 1. The scores must not be stretched to fit it, or the kernel would miss them.
pub fn fitted_bias(e: &mut Emitter, bias: &Tensor, scores: &Tensor) -> Result<Tensor> {
    const WHAT: &str = "the sizes of the attention bias and of the scores";
    ensure!(bias.rank() == 4, "its attention bias needs 4 dimensions");
    let mut dims = Vec::new();
    for (own, wanted) in bias.dims.iter().zip(&scores.dims) {
        dims.push(match own.as_constant() {
            Some(1) => own.clone(),
            Some(_) => e.require_equal(own, wanted, WHAT)?,
            None => {
                let cases = [wanted, &1.into()].map(|size| e.compare(IntPredicate::Eq, own, size));
                let fits = e.b.apply(&arith::ORI, &cases);
                e.require(fits, &format!("{WHAT} must be equal, or the former 1"))?;
                e.resolve(wanted)
            }
        });
    }
    Ok(e.expand(bias, &dims))
}

/// The result with its heads joined, and the keys and values after those of the cache.
fn attend(
    e: &mut Emitter,
    n: &Node,
    [queries, mut keys, mut values]: [Tensor; 3],
    context: Context,
) -> Result<[Tensor; 3]> {
    let past_length = context.past.as_ref().map_or(0.into(), |[keys, _]| keys.dims[2].clone());
    for (new, past) in [&mut keys, &mut values].into_iter().zip(context.past.iter().flatten()) {
        ensure!(past.element == new.element, "its inputs mix {} and {}", past.element, new.element);
        *new = e.concat(&[past, new], 2)?;
    }
    let mut logits = scaled_scores(e, n, &queries, &keys)?;
    if let Some(mask) = context.mask {
        let penalties = padding_bias(e, mask, &logits, n.float("mask_filter_value", -10000.0)?)?;
        logits = plus(e, logits, penalties.as_ref())?;
    }
    if let Some(bias) = context.bias {
        let bias = fitted_bias(e, bias, &logits)?;
        logits = plus(e, logits, Some(&bias))?;
    }
    if n.flag("unidirectional", false)? && !queries.dims[2].is(1) {
        let (past_length, element) = (e.index(&past_length), logits.element);
        let last = e.index(&(queries.dims[2].clone() - 1));
        let future = e.generate(&[], &logits.dims[2..], element, |b, at, _| {
            let position = b.binary(&arith::ADDI, at[0], past_length);
            let [zero, never] = [0.0, f64::NEG_INFINITY].map(|number| b.number(number, &element.ty()));
            // The last query sees every key, even where there are more keys than queries.
            let reasons = [b.cmpi(IntPredicate::Sle, at[1], position), b.cmpi(IntPredicate::Eq, at[0], last)];
            let is_seen = b.apply(&arith::ORI, &reasons);
            b.select(is_seen, zero, never)
        });
        logits = plus(e, logits, Some(&future))?;
    }
    let weights = softmax(e, &logits, &[3])?;
    Ok([joined_mix(e, &weights, &values)?, keys, values])
}

/// What a mask adds to the scores. It marks the keys that count, or is a list of where they end and perhaps start.
fn padding_bias(e: &mut Emitter, mask: &Tensor, scores: &Tensor, penalty: f64) -> Result<Option<Tensor>> {
    let (batch, keys, element) = (&scores.dims[0], &scores.dims[3], scores.element);
    ensure!(!mask.element.is_float(), "its mask must hold integers, not {}", mask.element);
    let marks = match mask.rank() {
        1 => return bounds_bias(e, mask, [batch.clone(), keys.clone()], element, penalty).map(Some),
        // One mark for all keys shifts all scores alike.
        2 if mask.dims[1].is(1) => return Ok(None),
        2 => {
            let marks = e.require_shape(mask, &[batch.clone(), keys.clone()], "the mask")?;
            e.with_unit_axes(&marks, &[1, 2])
        }
        3 => {
            let marks = e.require_shape(mask, &[batch.clone(), scores.dims[2].clone(), keys.clone()], "the mask")?;
            e.with_unit_axes(&marks, &[1])
        }
        rank => bail!("a mask of {rank} dimensions is not supported"),
    };
    let marks = e.cast(&marks, element)?;
    e.formula(&[&marks], element, |x| x[0].when(GREATER, 0.0, 0.0, penalty)).map(Some)
}

fn bounds_bias(e: &mut Emitter, bounds: &Tensor, dims: [Size; 2], element: Element, penalty: f64) -> Result<Tensor> {
    let (bounds, batch) = (e.cast(bounds, Element::I64)?, &dims[0]);
    let lengths = [batch.clone(), batch.clone() * 2, batch.clone() * 3 + 2];
    let forms = lengths.each_ref().map(|length| e.compare(IntPredicate::Eq, &bounds.dims[0], length));
    let is_known = forms[1..].iter().fold(forms[0], |any, &form| e.b.binary(&arith::ORI, any, form));
    e.require(is_known, "a mask of one dimension needs one or two entries for each sequence")?;
    // Without starts, the ends are read in their place and not used.
    let offset = e.choose(&bounds.dims[0], IntPredicate::Eq, &lengths[1], batch, &0.into());
    let [ends, starts] = [0.into(), offset.clone()].map(|offset| e.narrow(&bounds, 0, offset, batch.clone()));
    let (inputs, offset) = ([&ends, &starts].map(|bounds| (bounds, AffineMap::projection(2, [0]))), e.index(&offset));
    let bias = e.generate(&inputs, &dims, element, |b, at, args| {
        let [end, start] = [args[0], args[1]].map(|bound| b.cast(&arith::INDEX_CAST, bound, &Type::Index));
        let first = b.index(0);
        let has_starts = b.cmpi(IntPredicate::Ne, offset, first);
        let start = b.select(has_starts, start, first);
        let sides = [b.cmpi(IntPredicate::Sge, at[1], start), b.cmpi(IntPredicate::Slt, at[1], end)];
        let (counts, [zero, penalty]) =
            (b.apply(&arith::ANDI, &sides), [0.0, penalty].map(|number| b.number(number, &element.ty())));
        b.select(counts, zero, penalty)
    });
    Ok(e.with_unit_axes(&bias, &[1, 2]))
}

/// Cuts the last axis into parts of these sizes.
pub fn parts(e: &mut Emitter, x: &Tensor, sizes: [Size; 3], what: &str) -> Result<[Tensor; 3]> {
    let Some(last) = x.rank().checked_sub(1) else { bail!("{what} cannot be a scalar") };
    e.require_equal(
        &x.dims[last],
        &(&sizes[0] + &sizes[1] + &sizes[2]),
        &format!("the sizes of {what} and of its parts"),
    )?;
    let mut start = Size::default();
    Ok(sizes.map(|size| {
        let end = &start + &size;
        e.narrow(x, last, std::mem::replace(&mut start, end), size)
    }))
}

/// Attention on queries, keys and values that lie side by side, with a cache that stacks keys and values.
fn attend_projected(
    e: &mut Emitter,
    n: &Node,
    projected: &Tensor,
    [mask, past]: [usize; 2],
    bias: Option<&Tensor>,
) -> Result<Vec<Tensor>> {
    refuse_flags(n, &["do_rotary", "past_present_share_buffer"])?;
    ensure!(projected.rank() == 3, "its input needs a batch, positions and features");
    let sizes = match n.ints("qkv_hidden_sizes")?.as_deref() {
        None | Some([]) => {
            let third = share(e, &projected.dims[2], 3, "the weights' width")?;
            [third.clone(), third.clone(), third]
        }
        Some(&[queries @ 0..0x8000_0000, keys @ 0..0x8000_0000, values @ 0..0x8000_0000]) => {
            [queries, keys, values].map(Size::from)
        }
        Some(sizes) => bail!("'qkv_hidden_sizes' cannot be {sizes:?}"),
    };
    let (heads, [queries, keys, values]) =
        (n.required_int("num_heads")?, parts(e, projected, sizes, "the projection")?);
    let split = [split_heads(e, &queries, heads)?, split_heads(e, &keys, heads)?, split_heads(e, &values, heads)?];
    let past = n.optional(past).map(|past| {
        ensure!(past.rank() == 5, "its cache needs 5 dimensions");
        unstack(e, past, 0)
    });
    let context = Context { past: past.transpose()?, mask: n.optional(mask), bias };
    let [result, keys, values] = attend(e, n, split, context)?;
    if !n.wants_output(1) {
        return Ok(vec![result]);
    }
    let [keys, values] = [keys, values].map(|cache| e.with_unit_axes(&cache, &[0]));
    Ok(vec![result, e.concat(&[&keys, &values], 0)?])
}

/// The `N` tensors that lie along `axis`.
fn unstack<const N: usize>(e: &mut Emitter, x: &Tensor, axis: usize) -> Result<[Tensor; N]> {
    e.require_equal(&x.dims[axis], &(N as i64).into(), "the numbers of stacked and of needed tensors")?;
    Ok(std::array::from_fn(|number| {
        let part = e.narrow(x, axis, (number as i64).into(), 1.into());
        e.regroup(&part, axis..axis + 1, &[])
    }))
}

fn attention(e: &mut Emitter, n: &Node) -> Result<Vec<Tensor>> {
    refuse_inputs(n, &[(6, "past_sequence_length")])?;
    let (x, weights) = (n.float_input(0)?, n.float_input(1)?);
    let projected = product(e, x, weights, x.element.widened())?;
    let projected = plus(e, projected, n.optional(2))?;
    let projected = e.cast(&projected, x.element)?;
    attend_projected(e, n, &projected, [3, 4], n.optional(5))
}

fn quantized_attention(e: &mut Emitter, n: &Node) -> Result<Vec<Tensor>> {
    let (lhs, rhs) = ((n.input(0)?, n.optional(6)), (n.input(1)?, n.optional(7)));
    let projected = float_product(e, lhs, rhs, [n.float_input(3)?, n.float_input(4)?], n.optional(2))?;
    attend_projected(e, n, &projected, [5, 8], None)
}

/// The queries, keys and values by head, from any of the ways in which they may be packed, and with their bias.
fn separate_heads(e: &mut Emitter, n: &Node) -> Result<[Tensor; 3]> {
    let (heads, query) = (n.required_int("num_heads")?, n.float_input(0)?);
    let by_head = |e: &mut Emitter, x: &Tensor| e.transpose(x, &[0, 2, 1, 3]);
    let (mut split, mut biased) = (Vec::new(), 3);
    match (query.rank(), n.optional(1)) {
        (5, None) => split.extend(unstack::<3>(e, query, 3)?.map(|part| by_head(e, &part))),
        (3, Some(packed)) if packed.rank() == 5 => {
            split.push(split_heads(e, query, heads)?);
            split.extend(unstack::<2>(e, packed, 3)?.map(|part| by_head(e, &part)));
        }
        // Keys and values that come by head have their bias already.
        (3, Some(keys)) if keys.rank() == 4 && n.input(2)?.rank() == 4 => {
            (split, biased) = (vec![split_heads(e, query, heads)?, keys.clone(), n.input(2)?.clone()], 1)
        }
        _ => split = (0..3).map(|index| split_heads(e, n.input(index)?, heads)).collect::<Result<_>>()?,
    }
    ensure!(split.iter().all(|part| part.element == query.element), "its queries, keys and values differ in type");
    if let Some(bias) = n.optional(3) {
        ensure!(bias.rank() == 1, "its bias needs one dimension");
        let biases = parts(e, bias, [0, 1, 2].map(|part| &split[part].dims[1] * &split[part].dims[3]), "the bias")?;
        for (part, bias) in split.iter_mut().zip(biases).take(biased) {
            let bias = e.reshape(&bias, &[part.dims[1].clone(), 1.into(), part.dims[3].clone()]);
            *part = plus(e, part.clone(), Some(&bias))?;
        }
    }
    Ok(std::array::from_fn(|part| split[part].clone()))
}

fn multi_head_attention(e: &mut Emitter, n: &Node) -> Result<Vec<Tensor>> {
    refuse_inputs(n, &[(8, "past_sequence_length"), (9, "cache_indirection")])?;
    let past = n.optional(6).map(|keys| n.input(7).map(|values| [keys.clone(), values.clone()])).transpose()?;
    ensure!(past.iter().flatten().all(|cache| cache.rank() == 4), "its cache needs 4 dimensions");
    let split = separate_heads(e, n)?;
    attend(e, n, split, Context { past, mask: n.optional(4), bias: n.optional(5) }).map(Vec::from)
}
