//! Attention as two contractions and a softmax, all in the type of its scores.

use super::apply_region;
use std::f64::consts::LOG2_E;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::linalg::{self, Generic, IteratorKind};
use tilery_dialects::linalg_ext::imported::{self, LOOP_INDEX};
use tilery_dialects::math;
use tilery_dialects::symbolic::{self, Size};
use tilery_ir::{AffineMap, Attr, Builder, InsertPoint, Op, Type, Value};

/// A tensor, and the op's loop for each of its axes.
type Placed = (Value, Vec<usize>);

struct Loops {
    sizes: Vec<Size>,
    score: Type,
}

impl Loops {
    fn filled(&self, b: &mut Builder, number: f64, loops: &[usize]) -> Placed {
        let (value, sizes) = (b.number(number, &self.score), loops.iter().map(|&dim| self.sizes[dim].clone()));
        (linalg::filled(b, value, &sizes.collect::<Vec<_>>()), loops.to_vec())
    }

    /// A generic whose first loops are the output's, and which reduces those that only inputs have.
    fn update(
        b: &mut Builder,
        inputs: &[&Placed],
        (output, kept): &Placed,
        body: impl FnOnce(&mut Builder, &[Value]) -> Value,
    ) -> Placed {
        let mut loops = kept.clone();
        for dim in inputs.iter().flat_map(|(_, dims)| dims) {
            loops.extend(Some(dim).filter(|dim| !loops.contains(dim)));
        }
        let map = |dims: &[usize]| {
            AffineMap::projection(loops.len(), dims.iter().filter_map(|dim| loops.iter().position(|it| it == dim)))
        };
        let mut generic = Generic::with_loops(loops.len(), 0).output(*output, map(kept));
        generic.iterators[kept.len()..].fill(IteratorKind::Reduction);
        let generic = inputs.iter().fold(generic, |generic, (value, dims)| generic.input(*value, map(dims)));
        (generic.value(b, body), kept.clone())
    }

    /// A new tensor with these loops. `body` also gets an element of it, which it must ignore.
    fn each(
        &self,
        b: &mut Builder,
        inputs: &[&Placed],
        (loops, element): (&[usize], &Type),
        body: impl FnOnce(&mut Builder, &[Value]) -> Value,
    ) -> Placed {
        let sizes: Vec<Size> = loops.iter().map(|&dim| self.sizes[dim].clone()).collect();
        let output = tilery_dialects::tensor::empty(b, &sizes, element.clone());
        Self::update(b, inputs, &(output, loops.to_vec()), body)
    }

    fn converted(&self, b: &mut Builder, tensor: &Placed, element: &Type) -> Placed {
        if b.ty(tensor.0).element() == element {
            return tensor.clone();
        }
        self.each(b, &[tensor], (&tensor.1, element), |b, args| convert(b, args[0], element))
    }

    fn add_product(&self, b: &mut Builder, factors: [&Placed; 2], sum: &Placed) -> Placed {
        Self::update(b, &factors, sum, |b, args| {
            let factors = [args[0], args[1]].map(|factor| convert(b, factor, &self.score));
            let product = b.apply(&arith::MULF, &factors);
            b.binary(&arith::ADDF, args[2], product)
        })
    }
}

fn convert(b: &mut Builder, value: Value, to: &Type) -> Value {
    match b.ty(value).bits().cmp(&to.bits()) {
        _ if b.ty(value) == to => value,
        std::cmp::Ordering::Less => b.cast(&arith::EXTF, value, to),
        std::cmp::Ordering::Greater => b.cast(&arith::TRUNCF, value, to),
        std::cmp::Ordering::Equal => {
            let wide = b.cast(&arith::EXTF, value, &Type::F32);
            b.cast(&arith::TRUNCF, wide, to)
        }
    }
}

pub(super) fn attention(b: &mut Builder, op: Op) -> Vec<Value> {
    let maps = imported::maps(b, op);
    let dims = maps.iter().map(|map| map.as_projection().unwrap_or_default());
    let operands: Vec<Placed> = b.operands(op).iter().copied().zip(dims).collect();
    let (inputs, outputs) = operands.split_at(linalg::inputs(b, op).len());
    let mut loops = Loops { sizes: vec![0.into(); maps[0].dims], score: b.ty(b.args(b.body(op))[0]).clone() };
    for (tensor, dims) in &inputs[..3] {
        dims.iter().zip(symbolic::dims(b, *tensor)).for_each(|(&dim, size)| loops.sizes[dim] = size);
    }
    // IREE keeps the largest scores in units for powers of 2, unless it is told otherwise.
    let choice = b.attr(op, "decomposition_config").and_then(|config| config.as_dict()?.get("use_exp2"));
    let in_bits = outputs.len() > 1 && choice.and_then(Attr::bits) != Some(0);
    let scores = scores(b, op, &loops, inputs, &outputs[0].1, in_bits);
    let power = |b: &mut Builder, value, largest| {
        let shifted = b.binary(&arith::SUBF, value, largest);
        b.unary(if in_bits { &math::EXP2 } else { &math::EXP }, shifted)
    };

    let (score, rows) = (&loops.score, scores.1.iter().copied().filter(|dim| outputs[0].1.contains(dim)));
    let [total, old_largest, sum] = match outputs {
        [total, largest, sum] => [total, largest, sum].map(|output| loops.converted(b, output, score)),
        _ => {
            // A finite start gives a row that is wholly masked the weights 0.
            let (rows, lowest) = (rows.collect::<Vec<_>>(), lowest_finite(score));
            [loops.filled(b, 0.0, &outputs[0].1), loops.filled(b, lowest, &rows), loops.filled(b, 0.0, &rows)]
        }
    };
    let largest = Loops::update(b, &[&scores], &old_largest, |b, args| b.binary(&arith::MAXIMUMF, args[1], args[0]));
    let weights = loops.each(b, &[&scores, &largest], (&scores.1, score), |b, args| power(b, args[0], args[1]));
    let [total, sum] = [total, sum].map(|carried| match outputs.len() {
        1 => carried,
        _ => loops.each(b, &[&carried, &old_largest, &largest], (&carried.1, score), |b, args| {
            let factor = power(b, args[1], args[2]);
            b.binary(&arith::MULF, args[0], factor)
        }),
    });
    let sum = Loops::update(b, &[&weights], &sum, |b, args| b.binary(&arith::ADDF, args[1], args[0]));
    // Where nothing can mask a whole row, this is a softmax, which runs with both products as one kernel.
    if outputs.len() == 1 && inputs.len() == 4 && keeps_scores(b, op) {
        let shares =
            loops.each(b, &[&weights, &sum], (&weights.1, score), |b, args| b.binary(&arith::DIVF, args[0], args[1]));
        let (total, element) =
            (loops.add_product(b, [&shares, &inputs[2]], &total), b.ty(b.result(op)).element().clone());
        return vec![loops.converted(b, &total, &element).0];
    }
    let total = loops.add_product(b, [&weights, &inputs[2]], &total);
    let results = match outputs.len() {
        1 => vec![loops.each(b, &[&total, &sum], (&total.1, score), |b, args| {
            // The largest weight is 1, so only a row without any sums to less.
            let one = b.number(1.0, score);
            let sum = b.binary(&arith::MAXIMUMF, args[1], one);
            b.binary(&arith::DIVF, args[0], sum)
        })],
        _ => vec![total, largest, sum],
    };
    let types = b.types(b.results(op));
    results.iter().zip(types).map(|(result, ty)| loops.converted(b, result, ty.element()).0).collect()
}

/// Whether the op's region gives back the score that it gets, which has 32 bits.
fn keeps_scores(b: &Builder, op: Op) -> bool {
    let (body, score) = (b.body(op), b.args(b.body(op))[0]);
    *b.ty(score) == Type::F32 && b.operands(b.terminator(body)) == [score]
}

fn lowest_finite(ty: &Type) -> f64 {
    // A float's bits count up to infinity.
    Attr::number(f64::NEG_INFINITY, ty)
        .bits()
        .and_then(|bits| Attr::from_bits(bits - 1, ty).as_float())
        .unwrap_or(f64::MIN)
}

/// The scaled products of queries and keys, after the region and the mask.
fn scores(b: &mut Builder, op: Op, loops: &Loops, inputs: &[Placed], result: &[usize], in_bits: bool) -> Placed {
    let [queries, keys, values, (scale, _), mask @ ..] = inputs else { unreachable!("an attention has four inputs") };
    let is_kept = |dim: &usize| {
        (queries.1.contains(dim) || keys.1.contains(dim)) && (result.contains(dim) || values.1.contains(dim))
    };
    let (rows, columns): (Vec<usize>, Vec<usize>) =
        (0..loops.sizes.len()).filter(is_kept).partition(|dim| result.contains(dim));
    let (dims, score) = ([rows, columns].concat(), &loops.score);
    let zeros = loops.filled(b, 0.0, &dims);
    let products = loops.add_product(b, [queries, keys], &zeros);
    let scale = convert(b, *scale, score);
    let scores =
        loops.each(b, &[&[&products][..], &mask.iter().collect::<Vec<_>>()].concat(), (&dims, score), |b, args| {
            let scaled = b.binary(&arith::MULF, args[0], scale);
            let mut value = apply_region(b, op, &[scaled]);
            if !mask.is_empty() {
                value = masked(b, value, args[1]);
            }
            let factor = in_bits.then(|| b.number(LOG2_E, score));
            factor.map_or(value, |factor| b.binary(&arith::MULF, value, factor))
        });
    let generic = b.producer(scores.0).expect("a generic gives the scores");
    for index in b.find_all(generic, &LOOP_INDEX) {
        let b = &mut b.at(InsertPoint::Before(index));
        let position = match dims.iter().position(|&dim| Some(dim as i64) == b.int_attr(index, "dim")) {
            Some(axis) => linalg::index(b, axis),
            None => b.index(0),
        };
        b.replace_op(index, &[position]);
    }
    scores
}

fn masked(b: &mut Builder, score: Value, mask: Value) -> Value {
    let (ty, mask_type) = (b.ty(score).clone(), b.ty(mask).clone());
    if mask_type.is_float() {
        let bias = convert(b, mask, &ty);
        return b.binary(&arith::ADDF, score, bias);
    }
    let (zero, nothing) = (b.int(0, &mask_type), b.number(f64::NEG_INFINITY, &ty));
    let is_seen = b.cmpi(IntPredicate::Ne, mask, zero);
    b.select(is_seen, score, nothing)
}
