//! `GroupQueryAttention`, whose cache has another length for each sequence, and `RotaryEmbedding`.

use super::attention::{fitted_bias, joined_mix, parts, scaled_scores};
use super::{OnnxOp, op, op_with_outputs, plus, refuse_flags, refuse_inputs};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::ADD;
use crate::onnx::emit::{Emitter, Reduction, Tensor};
use crate::onnx::node::{Node, bail, ensure};
use crate::onnx::ops::attention::{capped, like_input, rotate, split_heads};
use crate::onnx::ops::gather::gather;
use crate::onnx::ops::normalization::{rms_normalize, softmax};
use crate::onnx::ops::rearrange::share;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::symbolic::Size;
use tilery_dialects::tensor;
use tilery_ir::{AffineMap, Builder, Result, Type, Value};

pub const OPS: &[OnnxOp] = &[
    op_with_outputs("GroupQueryAttention", grouped_attention)
        .with(
            "causal do_rotary k_norm_epsilon k_quant_type kv_cache_bit_width kv_num_heads local_window_size num_heads \
             q_norm_epsilon qk_norm_epsilon qk_output rotary_interleaved scale sliding_window_cache smooth_softmax \
             softcap v_quant_type",
        )
        .limited(
            "No quantized or windowed cache, padded chunks or output of scores; with `--state`, no padded sequences",
        ),
    op("RotaryEmbedding", rotary_embedding)
        .with("interleaved is_packed_batching num_heads rotary_embedding_dim scale")
        .limited("No packed batches, and no scale but 1"),
];

fn as_index(b: &mut Builder, integer: Value) -> Value {
    b.cast(&arith::INDEX_CAST, integer, &Type::Index)
}

/// For each of the `starts`, so many positions from it on.
fn counted_from(e: &mut Emitter, starts: &Tensor, count: &Size) -> Result<Tensor> {
    let starts = e.cast(starts, Element::I64)?;
    let starts = e.reshape(&starts, &[starts.count(), 1.into()]);
    let steps = e.generate(&[], std::slice::from_ref(count), Element::I64, |b, at, _| {
        b.cast(&arith::INDEX_CAST, at[0], &Type::I64)
    });
    e.combine(ADD, &starts, &steps)
}

/// The positions that the tensor lists, or those from the one that it holds.
fn given_positions(e: &mut Emitter, given: &Tensor, count: &Size) -> Result<Tensor> {
    ensure!(matches!(given.element, Element::Signed(_)), "its positions must be integers, not {}", given.element);
    match given.rank() {
        _ if given.count().is(1) => counted_from(e, given, count),
        2 => e.require_shape(given, &[given.dims[0].clone(), count.clone()], "the positions"),
        _ => bail!("its positions must be one number, or one for each sequence and token"),
    }
}

/// The rows at `positions` of the tables of cosines and sines, which are the input `first` and the next.
fn angles(e: &mut Emitter, n: &Node, first: usize, positions: &Tensor) -> Result<[Tensor; 2]> {
    let mut rows = |index| {
        let table = n.float_input(index)?;
        ensure!(table.rank() == 2, "its tables of angles need 2 dimensions");
        gather(e, table, positions, 0).map(|rows| e.with_unit_axes(&rows, &[1]))
    };
    Ok([rows(first)?, rows(first + 1)?])
}

fn rotary_embedding(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    refuse_flags(n, &["is_packed_batching"])?;
    ensure!(n.float("scale", 1.0)? == 1.0, "it is supported only with a scale of 1");
    let (x, width) = (n.float_input(0)?, n.int("rotary_embedding_dim", 0)?);
    let pairs = n.input(2)?.dims.last().and_then(Size::as_constant).filter(|&pairs| (1..1 << 30).contains(&pairs));
    let Some(pairs) = pairs else { bail!("its tables of angles need a fixed width") };
    ensure!(width == 0 || width == 2 * pairs, "it rotates {width} features, but has {pairs} angles");
    let heads = match x.rank() {
        4 => x.clone(),
        3 if width == 0 => {
            let heads = share(e, &x.dims[2], 2 * pairs, "the hidden size")?;
            let split = e.regroup(x, 2..3, &[heads, (2 * pairs).into()]);
            e.transpose(&split, &[0, 2, 1, 3])
        }
        _ => split_heads(e, x, n.required_int("num_heads")?)?,
    };
    let positions = given_positions(e, n.input(1)?, &heads.dims[2])?;
    let angles = angles(e, n, 2, &positions)?;
    let rotated = rotate(e, &heads, &angles, n.flag("interleaved", false)?)?;
    like_input(e, n, &rotated)
}

/// The queries and the new keys and values, by head.
fn separate_heads(e: &mut Emitter, n: &Node) -> Result<[Tensor; 3]> {
    let (heads, groups, query) = (n.required_int("num_heads")?, n.required_int("kv_num_heads")?, n.float_input(0)?);
    ensure!(
        [heads, groups].iter().all(|count| (1..1 << 29).contains(count)),
        "it cannot have {heads} and {groups} heads"
    );
    ensure!(query.rank() == 3, "its queries need a batch, positions and features");
    let [queries, keys, values] = match n.optional(1) {
        Some(keys) => [query.clone(), keys.clone(), n.input(2)?.clone()],
        None => {
            let features = share(e, &query.dims[2], heads + 2 * groups, "the hidden size")?;
            parts(e, query, [heads, groups, groups].map(|count| features.clone() * count), "the packed input")?
        }
    };
    let (queries, mut by_group) = (split_heads(e, &queries, heads)?, |x: &Tensor, name| {
        ensure!(x.element == query.element, "its inputs mix {} and {}", query.element, x.element);
        let split = split_heads(e, x, groups)?;
        let dims = [query.dims[0].clone(), groups.into(), query.dims[1].clone(), split.dims[3].clone()];
        e.require_shape(&split, &dims, name)
    });
    Ok([queries, by_group(&keys, "the keys")?, by_group(&values, "the values")?])
}

/// For each sequence, how many tokens its cache holds before this step and after it.
struct Lengths {
    before: Tensor,
    after: Tensor,
    /// The length of the caches that are returned.
    capacity: Size,
    /// Whether this step is the first prompt, on the host.
    is_first: Value,
    /// Whether the new rows of every sequence go after the last row of the cache.
    is_full: bool,
}

impl Lengths {
    fn of(e: &mut Emitter, n: &Node, queries: &Tensor) -> Result<Self> {
        let (lasts, total) = (e.cast(n.input(5)?, Element::I64)?, e.single(n.input(6)?, "the total length")?);
        let batch = e.require_equal(&lasts.count(), &queries.dims[0], "the numbers of lengths and of sequences")?;
        let (lasts, total, steps) = (e.reshape(&lasts, &[batch]), e.sizes(&total)?.remove(0), &queries.dims[2]);
        e.require_at_most(steps, &total, "the total length is less than that of the queries")?;
        let past = n.optional(3).map_or(0.into(), |past| past.dims[2].clone());
        let (capacity, one) = (e.at_least(&total, &past), e.number(1.0, Element::I64));
        let after = e.combine(ADD, &lasts, &one)?;
        let (is_first, steps) = (e.compare(IntPredicate::Eq, steps, &total), e.index(steps));
        // A first prompt starts at zero, however much of it is padding.
        let before = e.generate(&[(&after, AffineMap::identity(1))], &after.dims, Element::I64, |b, _, args| {
            let (zero, length) = (b.index(0), as_index(b, args[0]));
            let earlier = b.binary(&arith::SUBI, length, steps);
            let earlier = b.binary(&arith::MAXSI, earlier, zero);
            let before = b.select(is_first, zero, earlier);
            b.cast(&arith::INDEX_CAST, before, &Type::I64)
        });
        let lengths = Self { before, after, capacity, is_first, is_full: false };
        match (3..5).all(|index| n.optional(index).is_some_and(|past| e.is_kept(past.value))) {
            true => lengths.filling(e, &past, &queries.dims[2]),
            false => Ok(lengths),
        }
    }

    /// State grows in place only by concatenation, so a cache that is state may have no unused rows.
    fn filling(self, e: &mut Emitter, past: &Size, steps: &Size) -> Result<Self> {
        let rows = e.index(past);
        let gaps =
            e.generate(&[(&self.before, AffineMap::identity(1))], &self.before.dims, Element::I64, |b, _, args| {
                let length = as_index(b, args[0]);
                let differs = b.cmpi(IntPredicate::Ne, length, rows);
                b.cast(&arith::EXTUI, differs, &Type::I64)
            });
        let any = e.reduce(&gaps, &[0], Reduction::MAX);
        let any = e.sizes(&any)?.remove(0);
        let has_none = e.compare(IntPredicate::Sle, &any, &0.into());
        e.require(
            has_none,
            "with --state, each sequence's length must be that of the cache plus the new tokens; \
             use no padding, and call reset or truncate to go back",
        )?;
        Ok(Self { capacity: past + steps, is_full: true, ..self })
    }

    /// In a first prompt only the first of the given positions counts, and the others follow it.
    fn positions(&self, e: &mut Emitter, given: &Tensor, count: &Size) -> Result<Tensor> {
        let listed = given_positions(e, given, count)?;
        let listed = e.cast(&listed, Element::I64)?;
        Ok(e.generate(&[(&listed, AffineMap::identity(2))], &listed.dims, Element::I64, |b, at, args| {
            let origin = [b.index(0); 2];
            let (first, step) =
                (tensor::extract(b, listed.value, &origin), b.cast(&arith::INDEX_CAST, at[1], &Type::I64));
            let counted = b.binary(&arith::ADDI, first, step);
            b.select(self.is_first, counted, args[0])
        }))
    }

    /// Each sequence's cached rows, then its new ones, then zeros.
    fn append(&self, e: &mut Emitter, past: Option<&Tensor>, new: &Tensor) -> Result<Tensor> {
        let with_length = |length: &Size| [&new.dims[..2], std::slice::from_ref(length), &new.dims[3..]].concat();
        let past = past.map(|past| {
            ensure!(past.element == new.element, "its inputs mix {} and {}", past.element, new.element);
            e.require_shape(past, &with_length(&past.dims[2]), "the cache")
        });
        let (past, steps) = (past.transpose()?, e.index(&new.dims[2]));
        if let Some(past) = past.as_ref().filter(|_| self.is_full) {
            return e.concat(&[past, new], 2);
        }
        let inputs = [(&self.before, AffineMap::projection(4, [0]))];
        Ok(e.generate(&inputs, &with_length(&self.capacity), new.element, |b, at, args| {
            let (start, zero) = (as_index(b, args[0]), b.number(0.0, &new.element.ty()));
            let step = b.binary(&arith::SUBI, at[2], start);
            let (is_old, is_new) = (b.cmpi(IntPredicate::Slt, at[2], start), b.cmpi(IntPredicate::Slt, step, steps));
            let old = past.map_or(zero, |past| tensor::extract(b, past.value, at));
            let fresh = tensor::extract(b, new.value, &[at[0], at[1], step, at[3]]);
            let later = b.select(is_new, fresh, zero);
            b.select(is_old, old, later)
        }))
    }

    /// Minus infinity for each key that a query may not attend.
    fn bias(&self, e: &mut Emitter, n: &Node, scores: &Tensor) -> Result<Tensor> {
        let (is_causal, window) = (n.flag("causal", true)?, n.int("local_window_size", -1)?);
        let (dims, element) = ([&scores.dims[..1], &[1.into()], &scores.dims[2..]].concat(), scores.element);
        let inputs = [&self.before, &self.after].map(|lengths| (lengths, AffineMap::projection(4, [0])));
        Ok(e.generate(&inputs, &dims, element, |b, at, args| {
            let ([before, after], one) = ([args[0], args[1]].map(|length| as_index(b, length)), b.index(1));
            let mut end = b.binary(&arith::MAXSI, after, one);
            if is_causal {
                let position = b.binary(&arith::ADDI, before, at[2]);
                let next = b.binary(&arith::ADDI, position, one);
                end = b.binary(&arith::MINSI, end, next);
            }
            let mut allowed = b.cmpi(IntPredicate::Slt, at[3], end);
            if window > 0 {
                let (distance, window) = (b.binary(&arith::SUBI, end, at[3]), b.index(window));
                let is_near = b.cmpi(IntPredicate::Sle, distance, window);
                allowed = b.binary(&arith::ANDI, allowed, is_near);
            }
            let [zero, never] = [0.0, f64::NEG_INFINITY].map(|number| b.number(number, &element.ty()));
            b.select(allowed, zero, never)
        }))
    }
}

/// The softmax, in which each head may have one more logit that stands for no key.
fn weights(e: &mut Emitter, n: &Node, logits: &Tensor) -> Result<Tensor> {
    let sinks = match n.optional(11) {
        Some(sinks) => {
            let sinks = e.require_shape(sinks, &logits.dims[1..2], "the sinks")?;
            let sinks = e.cast(&sinks, logits.element)?;
            e.with_unit_axes(&sinks, &[1, 2])
        }
        None if n.int("smooth_softmax", 0)? == 1 => e.number(0.0, logits.element),
        None => return softmax(e, logits, &[3]),
    };
    let sinks = e.expand(&sinks, &[&logits.dims[..3], &[1.into()]].concat());
    let all = e.concat(&[logits, &sinks], 3)?;
    let weights = softmax(e, &all, &[3])?;
    Ok(e.narrow(&weights, 3, 0.into(), logits.dims[3].clone()))
}

fn grouped_attention(e: &mut Emitter, n: &Node) -> Result<Vec<Tensor>> {
    refuse_flags(n, &["qk_output", "sliding_window_cache"])?;
    refuse_inputs(n, &[(12, "k_scale"), (13, "v_scale"), (16, "query_seqlens")])?;
    ["k_quant_type", "v_quant_type"].iter().try_for_each(|name| n.choice(name, &["NONE"]).map(drop))?;
    ensure!((3..5).filter_map(|index| n.optional(index)).all(|past| past.rank() == 4), "its cache needs 4 dimensions");
    let [mut queries, mut keys, values] = separate_heads(e, n)?;
    let lengths = Lengths::of(e, n, &queries)?;
    for (x, index, name) in [(&mut queries, 14, "q_norm_epsilon"), (&mut keys, 15, "k_norm_epsilon")] {
        if let Some(scale) = n.optional(index) {
            let epsilon = n.optional_float(name)?.unwrap_or(n.float("qk_norm_epsilon", 1e-6)?);
            let scale = e.require_shape(scale, &x.dims[3..], "the weights of a norm")?;
            let scale = e.cast(&scale, x.element)?;
            [*x, _] = rms_normalize(e, epsilon, x, &[3], &scale)?;
        }
    }
    if n.flag("do_rotary", false)? {
        let positions = match n.optional(9) {
            Some(given) => lengths.positions(e, given, &queries.dims[2])?,
            None => counted_from(e, &lengths.before, &queries.dims[2])?,
        };
        let (angles, interleaved) = (angles(e, n, 7, &positions)?, n.flag("rotary_interleaved", false)?);
        (queries, keys) = (rotate(e, &queries, &angles, interleaved)?, rotate(e, &keys, &angles, interleaved)?);
    }
    let (keys, values) = (lengths.append(e, n.optional(3), &keys)?, lengths.append(e, n.optional(4), &values)?);

    let logits = scaled_scores(e, n, &queries, &keys)?;
    let logits = capped(e, &logits, n.float("softcap", 0.0)?)?;
    let mut bias = lengths.bias(e, n, &logits)?;
    if let Some(given) = n.optional(10) {
        ensure!(given.rank() == 4, "its attention bias needs 4 dimensions");
        // It covers the tokens, not the whole of the cache.
        let (none, zero) = (vec![Size::default(); 4], e.b.number(0.0, &given.element.ty()));
        let padded = e.pad(given, &none, &[&none[..3], &[&lengths.capacity - &given.dims[3]]].concat(), zero);
        let padded =
            e.require_shape(&padded, &[&padded.dims[..3], &logits.dims[3..]].concat(), "the attention bias")?;
        let fitted = fitted_bias(e, &padded, &logits)?;
        bias = plus(e, bias, Some(&fitted))?;
    }
    let logits = e.combine(ADD, &logits, &bias)?;
    let weights = weights(e, n, &logits)?;
    Ok(vec![joined_mix(e, &weights, &values)?, keys, values])
}
