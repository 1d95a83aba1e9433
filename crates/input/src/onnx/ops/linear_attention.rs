//! Attention whose past is one matrix for each head, which a loop updates token by token.

use super::rearrange::share;
use super::{OnnxOp, op_with_outputs};
use crate::onnx::element::Element;
use crate::onnx::emit::{Emitter, Tensor, Trip};
use crate::onnx::node::{Node, ensure};
use tilery_dialects::symbolic::Size;
use tilery_ir::{AffineExpr, Result};

pub const OPS: &[OnnxOp] = &[op_with_outputs("LinearAttention", 27, linear_attention)
    .with("chunk_size kv_num_heads q_num_heads scale update_rule v_num_heads")];

/// Each in float32, with the axes `[batch, token, head of the state]` and then those noted.
struct Tokens {
    /// Query of the head, and key element.
    queries: Tensor,
    /// Key element.
    keys: Tensor,
    /// Value element.
    values: Tensor,
    /// Key element or 1, and 1.
    decays: Option<Tensor>,
    /// 1. There may be one for all heads.
    rates: Option<Tensor>,
}

/// Gives the last axis an axis of `heads` before it.
fn by_head(e: &mut Emitter, n: &Node, index: usize, heads: i64) -> Result<Tensor> {
    let (query, packed) = (n.float_input(0)?, n.float_input(index)?);
    ensure!(query.rank() == 3 && packed.rank() == 3, "its input {index} must have 3 dimensions");
    let packed = e.require_shape(packed, &[&query.dims[..2], &packed.dims[2..]].concat(), "an input")?;
    let (width, wide) = (share(e, &packed.dims[2], heads, "the size of all heads")?, e.cast(&packed, Element::F32)?);
    Ok(e.regroup(&wide, 2..3, &[heads.into(), width]))
}

/// Repeats each head `times` times in a row.
fn repeated(e: &mut Emitter, heads: &Tensor, times: i64) -> Tensor {
    let dims = [&heads.dims[..3], &[times.into()], &heads.dims[3..]].concat();
    let copies = e.view(heads, &dims, [0, 1, 2, 4].map(AffineExpr::dim));
    e.regroup(&copies, 2..4, &[heads.dims[2].clone() * times])
}

fn tokens(e: &mut Emitter, n: &Node) -> Result<Tokens> {
    let (query_heads, key_heads) = (n.required_int("q_num_heads")?, n.required_int("kv_num_heads")?);
    let stated = n.int("v_num_heads", 0)?;
    let heads = if stated == 0 { key_heads } else { stated };
    ensure!(
        [query_heads, key_heads, heads]
            .iter()
            .all(|count| (1..1 << 31).contains(count) && count % key_heads.max(1) == 0)
            && (stated == 0 || query_heads == key_heads),
        "it cannot have {query_heads} query heads, {key_heads} key heads and {heads} value heads"
    );
    let rule = n.choice("update_rule", &["gated_delta", "linear", "gated", "delta"])?;
    for (index, name, is_used) in [(4, "decay", rule.starts_with("gated")), (5, "beta", rule.ends_with("delta"))] {
        ensure!(n.optional(index).is_some() == is_used, "its input '{name}' does not suit the rule '{rule}'");
    }
    let (queries, keys) = (by_head(e, n, 0, query_heads)?, by_head(e, n, 1, key_heads)?);
    let width = e.require_equal(&queries.dims[3], &keys.dims[3], "the sizes of a query and a key")?;
    let (queries, keys) = (repeated(e, &queries, heads / key_heads), repeated(e, &keys, heads / key_heads));
    let queries = e.regroup(&queries, 2..4, &[heads.into(), (query_heads / key_heads).into(), width.clone()]);
    let mut decays = n.optional(4).map(|_| by_head(e, n, 4, heads)).transpose()?;
    if let Some(logarithms) = &decays {
        let fitted = e.broadcast_size(&logarithms.dims[3], &width)?;
        e.require_equal(&fitted, &width, "the sizes of a decay and a key")?;
        let factors = e.formula(&[logarithms], Element::F32, |x| x[0].exp())?;
        decays = Some(e.with_unit_axes(&factors, &[4]));
    }
    let rates = n.optional(5).map(|_| by_head(e, n, 5, 1)).transpose()?;
    let rates = rates.map(|rates| e.regroup(&rates, 2..4, &[rates.dims[3].clone(), 1.into()]));
    Ok(Tokens { queries, keys, values: by_head(e, n, 2, heads)?, decays, rates })
}

/// The next state, and what the queries read from it.
fn step(e: &mut Emitter, all: &Tokens, token: &Size, state: &Tensor) -> Result<[Tensor; 2]> {
    let reads = |loops: &[usize]| loops.iter().copied().map(AffineExpr::dim).collect::<Vec<_>>();
    let [query, key, mut update] = [&all.queries, &all.keys, &all.values].map(|all| e.row(all, 1, token));
    let mut state = state.clone();
    if let Some(decays) = &all.decays {
        let decay = e.row(decays, 1, token);
        state = e.formula(&[&state, &decay], Element::F32, |x| x[0] * x[1])?;
    }
    if let Some(rates) = &all.rates {
        let factors = [(&key, reads(&[0, 1, 3])), (&state, reads(&[0, 1, 3, 2]))];
        let (recalled, rate) = (e.contract(factors, &update.dims, 1, Element::F32), e.row(rates, 1, token));
        let corrected = e.formula(&[&rate, &update, &recalled], Element::F32, |x| x[0] * (x[1] - x[2]))?;
        update = e.require_shape(&corrected, &update.dims, "the update")?;
    }
    let (column, row) = (e.with_unit_axes(&key, &[3]), e.with_unit_axes(&update, &[2]));
    let next = e.formula(&[&state, &column, &row], Element::F32, |x| x[0] + x[1] * x[2])?;
    let factors = [(&query, reads(&[0, 1, 2, 4])), (&next, reads(&[0, 1, 4, 3]))];
    let output = e.contract(factors, &[&query.dims[..3], &update.dims[2..]].concat(), 1, Element::F32);
    Ok([next, output])
}

fn linear_attention(e: &mut Emitter, n: &Node) -> Result<Vec<Tensor>> {
    let (all, element) = (tokens(e, n)?, n.input(0)?.element);
    let [batch, length, heads, width] = [0, 1, 2, 3].map(|axis| e.resolve(&all.keys.dims[axis]));
    let dims = [batch, heads, width.clone(), e.resolve(&all.values.dims[3])];
    let (first, kept) = match n.optional(3) {
        Some(past) => {
            (e.require_shape(past, &dims, "the past state").and_then(|past| e.cast(&past, Element::F32))?, past.element)
        }
        None => (e.zeros(Element::F32, &dims), element),
    };
    let (last, stacks) = e.repeat(Some(&length), None, &[first.into()], |e, token, carried| {
        let [next, output] = step(e, &all, token, carried[0].tensor()?)?;
        let snapshot = n.wants_output(2).then(|| e.cast(&next, kept)).transpose()?;
        let rows = [output].into_iter().chain(snapshot).map(|row| (row, false)).collect();
        Ok(Trip { carried: vec![next.into()], rows, goes_on: None })
    })?;
    let stacks: Vec<Tensor> = stacks.iter().map(|stack| e.first_axis_to(stack, 1)).collect();
    let packed = e.regroup(&stacks[0], 2..5, &[Size::product(&stacks[0].dims[2..])]);
    let (scale, width) = (n.float("scale", 0.0)?, e.list_of_sizes(&[width], Element::I64, &[]));
    let output =
        e.formula(&[&packed, &width], element, |x| if scale == 0.0 { x[0] / x[1].sqrt() } else { x[0] * scale })?;
    Ok([&[output, e.cast(last[0].tensor()?, kept)?], &stacks[1..]].concat())
}
