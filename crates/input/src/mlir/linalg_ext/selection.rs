//! The ops that order elements.

use super::apply_region;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::linalg::{self, Generic, IteratorKind};
use tilery_dialects::{linalg_ext, symbolic, tensor};
use tilery_ir::{AffineMap, Builder, Op, Type, Value};

/// The region's order, made strict: a comparison such as `<=` must not swap ties.
fn goes_before(b: &mut Builder, op: Op, lhs: &[Value], rhs: &[Value]) -> Value {
    let paired = |lhs: &[Value], rhs: &[Value]| lhs.iter().zip(rhs).flat_map(|(&a, &b)| [a, b]).collect::<Vec<_>>();
    let (forward, backward) = (apply_region(b, op, &paired(lhs, rhs)), apply_region(b, op, &paired(rhs, lhs)));
    let never = b.int(0, &Type::I1);
    b.select(backward, never, forward)
}

pub(super) fn sort(b: &mut Builder, op: Op) -> Vec<Value> {
    let (inputs, axis) = (linalg::inputs(b, op).to_vec(), linalg_ext::axis(b, op));
    linalg_ext::sort(b, &inputs, axis, |b, lhs, rhs| goes_before(b, op, lhs, rhs))
}

fn position(b: &mut Builder, index: Value, element: &Type) -> Value {
    b.cast(&arith::INDEX_CAST, index, element)
}

pub(super) fn top_k(b: &mut Builder, op: Op) -> Vec<Value> {
    let (inputs, outputs) = (linalg::inputs(b, op).to_vec(), linalg::outputs(b, op).to_vec());
    let (axis, element) = (linalg_ext::axis(b, op), b.ty(outputs[1]).element().clone());
    let (whole, kept) = (symbolic::dims(b, inputs[0]), symbolic::dims(b, outputs[0]));
    let positions = inputs.get(1).copied().unwrap_or_else(|| {
        linalg::elementwise(b, &[], &whole, element.clone(), |b, _| {
            let index = linalg::index(b, axis);
            position(b, index, &element)
        })
    });
    let mut candidates = [inputs[0], positions];
    if b.produced_by(outputs[0], &tensor::EMPTY).is_none() {
        candidates = [0, 1].map(|number| tensor::concat(b, &[candidates[number], outputs[number]], axis));
    }
    let [values, places] =
        linalg_ext::top_k(b, candidates[0], axis, &kept[axis], |b, lhs, rhs| goes_before(b, op, &[lhs], &[rhs]));
    let positions = linalg::elementwise(b, &[(places, AffineMap::identity(kept.len()))], &kept, element, |b, args| {
        let mut indices: Vec<Value> = (0..kept.len()).map(|axis| linalg::index(b, axis)).collect();
        indices[axis] = position(b, args[0], &Type::Index);
        tensor::extract(b, candidates[1], &indices)
    });
    vec![values, positions]
}

pub(super) fn arg_compare(b: &mut Builder, op: Op) -> Vec<Value> {
    let (inputs, outputs) = (linalg::inputs(b, op).to_vec(), linalg::outputs(b, op).to_vec());
    let (axis, rank, base) = (linalg_ext::axis(b, op), b.ty(inputs[0]).rank(), b.port(op, "index_base").to_vec());
    let across = AffineMap::projection(rank, (0..rank).filter(|&other| other != axis));
    let mut generic = Generic::with_loops(rank, 0);
    generic.iterators[axis] = IteratorKind::Reduction;
    generic = inputs.iter().fold(generic, |generic, &input| generic.input(input, AffineMap::identity(rank)));
    generic = outputs.iter().fold(generic, |generic, &output| generic.output(output, across.clone()));
    let reduction = generic.build(b, |b, args| {
        let (next, best) = args.split_at(inputs.len());
        let place = next.get(1).copied().unwrap_or_else(|| {
            let (index, element) = (linalg::index(b, axis), b.ty(best[1]).clone());
            let index = base.iter().fold(index, |index, &base| b.binary(&arith::ADDI, index, base));
            position(b, index, &element)
        });
        let wins = apply_region(b, op, &[next[0], best[0]]);
        vec![b.select(wins, next[0], best[0]), b.select(wins, place, best[1])]
    });
    b.results(reduction).to_vec()
}
