//! `batch_norm_inference`, `batch_norm_training` and `batch_norm_grad`. Narrow floats are computed as f32.

use super::{converted, scalar};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::linalg::{self, Generic, IteratorKind};
use tilery_dialects::math;
use tilery_dialects::symbolic::{self, Size};
use tilery_ir::{AffineMap, Builder, Op, OpDef, Type, Value};

/// Arithmetic on tensors that have either the input's shape or one element for each feature.
struct Features {
    sizes: Vec<Size>,
    axis: usize,
    element: Type,
}

impl Features {
    fn each(&self, b: &mut Builder, inputs: &[Value], body: impl FnOnce(&mut Builder, &[Value]) -> Value) -> Value {
        let is_whole = |&input: &Value| b.ty(input).rank() > 1;
        let (sizes, axis) =
            if inputs.iter().any(is_whole) { (&self.sizes[..], self.axis) } else { (self.statistic(), 0) };
        let axes = |input| if is_whole(input) { 0..sizes.len() } else { axis..axis + 1 };
        let inputs: Vec<_> =
            inputs.iter().map(|input| (*input, AffineMap::projection(sizes.len(), axes(input)))).collect();
        linalg::elementwise(b, &inputs, sizes, self.element.clone(), body)
    }

    fn statistic(&self) -> &[Size] {
        &self.sizes[self.axis..=self.axis]
    }

    fn apply(&self, b: &mut Builder, def: &'static OpDef, lhs: Value, rhs: Value) -> Value {
        self.each(b, &[lhs, rhs], |b, args| b.apply(def, args))
    }

    /// For each feature, the sum of the products of the factors.
    fn sum(&self, b: &mut Builder, factors: &[Value]) -> Value {
        let (rank, zero) = (self.sizes.len(), b.number(0.0, &self.element));
        let output = linalg::filled(b, zero, self.statistic());
        let mut generic = Generic::with_loops(0, rank).output(output, AffineMap::projection(rank, [self.axis]));
        generic.iterators[self.axis] = IteratorKind::Parallel;
        let generic = factors.iter().fold(generic, |generic, &factor| generic.input(factor, AffineMap::identity(rank)));
        generic.value(b, |b, args| {
            let term =
                args[1..factors.len()].iter().fold(args[0], |term, &factor| b.binary(&arith::MULF, term, factor));
            b.binary(&arith::ADDF, args[factors.len()], term)
        })
    }

    fn mean_of(&self, b: &mut Builder, sum: Value) -> Value {
        let count = Size::product(self.sizes[..self.axis].iter().chain(&self.sizes[self.axis + 1..])).materialize(b);
        self.each(b, &[sum], |b, args| {
            let count = b.cast(&arith::INDEX_CAST, count, &Type::I64);
            let count = scalar::convert(b, count, &self.element);
            b.binary(&arith::DIVF, args[0], count)
        })
    }

    fn deviation(&self, b: &mut Builder, variance: Value, epsilon: f64) -> Value {
        self.each(b, &[variance], |b, args| {
            let epsilon = b.number(epsilon, &self.element);
            let sum = b.binary(&arith::ADDF, args[0], epsilon);
            b.unary(&math::SQRT, sum)
        })
    }

    fn normalize(&self, b: &mut Builder, [centered, deviation, scale, offset]: [Value; 4]) -> Value {
        let normal = self.apply(b, &arith::DIVF, centered, deviation);
        let scaled = self.apply(b, &arith::MULF, normal, scale);
        self.apply(b, &arith::ADDF, scaled, offset)
    }

    fn gradients(&self, b: &mut Builder, [centered, deviation, scale, incoming]: [Value; 4]) -> Vec<Value> {
        let normal = self.apply(b, &arith::DIVF, centered, deviation);
        let (of_scale, of_offset) = (self.sum(b, &[incoming, normal]), self.sum(b, &[incoming]));
        let (slope, shift) = (self.mean_of(b, of_scale), self.mean_of(b, of_offset));
        let (explained, rest) =
            (self.apply(b, &arith::MULF, normal, slope), self.apply(b, &arith::SUBF, incoming, shift));
        let (rest, factor) =
            (self.apply(b, &arith::SUBF, rest, explained), self.apply(b, &arith::DIVF, scale, deviation));
        vec![self.apply(b, &arith::MULF, rest, factor), of_scale, of_offset]
    }
}

pub(super) fn batch_norm(b: &mut Builder, op: Op) -> Vec<Value> {
    let stated = b.ty(b.result(op)).element().clone();
    let element = if stated.bits() < Some(32) { Type::F32 } else { stated.clone() };
    let operands: Vec<Value> = b.operands(op).to_vec().into_iter().map(|value| converted(b, value, &element)).collect();
    let (input, scale, axis) = (operands[0], operands[1], b.int_attr(op, "feature_index").unwrap_or(0) as usize);
    let epsilon = b.attr(op, "epsilon").and_then(|epsilon| epsilon.as_float()).unwrap_or(0.0);
    let features = Features { sizes: symbolic::dims(b, input), axis, element };
    let results = match (b.results(op).len(), &operands[2..]) {
        (1, &[offset, mean, variance]) => {
            let (centered, deviation) =
                (features.apply(b, &arith::SUBF, input, mean), features.deviation(b, variance, epsilon));
            vec![features.normalize(b, [centered, deviation, scale, offset])]
        }
        (_, &[mean, variance, incoming]) => {
            let (centered, deviation) =
                (features.apply(b, &arith::SUBF, input, mean), features.deviation(b, variance, epsilon));
            features.gradients(b, [centered, deviation, scale, incoming])
        }
        _ => {
            let sum = features.sum(b, &[input]);
            let mean = features.mean_of(b, sum);
            let centered = features.apply(b, &arith::SUBF, input, mean);
            let squares = features.sum(b, &[centered, centered]);
            let variance = features.mean_of(b, squares);
            let deviation = features.deviation(b, variance, epsilon);
            vec![features.normalize(b, [centered, deviation, scale, operands[2]]), mean, variance]
        }
    };
    results.into_iter().map(|result| converted(b, result, &stated)).collect()
}
