//! Builds the ops. Each closure builds the scalar code of a region, and gets one element of each tensor per side.

use super::{SCAN, SCATTER, SORT, SUPPRESS, TOP_K, YIELD};
use crate::arith::{self, ArithBuilder};
use crate::symbolic::{self, Size};
use crate::tensor::{self, Slice};
use crate::{flow, linalg};
use tilery_ir::{Attr, Attrs, Builder, OpDef, Region, Type, Value};

/// To take more than one in this many elements, a sort is faster than a heap.
const HEAP_RATIO: i64 = 8;

fn elements(b: &Builder, tensors: &[Value]) -> Vec<Type> {
    tensors.iter().map(|&tensor| b.ty(tensor).element().clone()).collect()
}

fn region(b: &mut Builder, args: &[Type], body: impl FnOnce(&mut Builder, &[Value]) -> Vec<Value>) -> Region {
    b.region(args, |b, args| {
        let yielded = body(b, args);
        b.op(&YIELD).operands(&yielded).build();
    })
}

/// A region that takes an element of each tensor, and then another of each.
fn two_sided_region(
    b: &mut Builder,
    tensors: &[Value],
    body: impl FnOnce(&mut Builder, &[Value], &[Value]) -> Vec<Value>,
) -> Region {
    let args = elements(b, &[tensors, tensors].concat());
    region(b, &args, |b, args| body(b, &args[..tensors.len()], &args[tensors.len()..]))
}

fn build(b: &mut Builder, def: &'static OpDef, [ins, outs]: [&[Value]; 2], attrs: Attrs, body: Region) -> Vec<Value> {
    let types = b.types(outs);
    let op = b.op(def).operands(ins).operands(outs).attrs(attrs).results(types).region(body).build();
    b.results(op).to_vec()
}

fn along(axis: usize) -> Attrs {
    Attrs::default().with("dimension", axis as i64)
}

fn sizes_with(b: &Builder, tensor: Value, axis: usize, size: &Size) -> Vec<Size> {
    let mut sizes = symbolic::dims(b, tensor);
    sizes[axis] = size.clone();
    sizes
}

/// The originals with windows of `updates` combined into them, in place, as [`super::Scatter`] describes.
/// `indices` is `[batch..., depth]`. `combine` gets the old elements and then the new ones.
pub fn scatter(
    b: &mut Builder,
    originals: &[Value],
    mut indices: Value,
    updates: &[Value],
    dimension_map: &[usize],
    combine: impl FnOnce(&mut Builder, &[Value], &[Value]) -> Vec<Value>,
) -> Vec<Value> {
    let (last, depth) = (b.ty(indices).rank() - 1, dimension_map.len() as i64);
    if b.ty(indices).shape()[last] != depth {
        let sizes = sizes_with(b, indices, last, &depth.into());
        indices = flow::reshape(b, indices, &sizes);
    }
    let body = two_sided_region(b, originals, |b, new, old| combine(b, old, new));
    let map = Attr::i64_array(dimension_map.iter().map(|&axis| axis as i64));
    let attrs = Attrs::default().with("dimension_map", map).with("unique_indices", false);
    build(b, &SCATTER, [&[updates, &[indices]].concat(), originals], attrs, body)
}

/// A stable sort. `before` says whether the elements on its left go before those on its right.
pub fn sort(
    b: &mut Builder,
    inputs: &[Value],
    axis: usize,
    before: impl FnOnce(&mut Builder, &[Value], &[Value]) -> Value,
) -> Vec<Value> {
    let args: Vec<Type> = elements(b, inputs).into_iter().flat_map(|ty| [ty.clone(), ty]).collect();
    let body = region(b, &args, |b, args| {
        let (lhs, rhs): (Vec<Value>, Vec<Value>) = args.chunks(2).map(|pair| (pair[0], pair[1])).unzip();
        vec![before(b, &lhs, &rhs)]
    });
    build(b, &SORT, [&[], inputs], along(axis), body)
}

/// The first `k` elements of a stable sort, and their positions as `i64`. The axis must have that many.
pub fn top_k(
    b: &mut Builder,
    values: Value,
    axis: usize,
    k: &Size,
    before: impl FnOnce(&mut Builder, Value, Value) -> Value,
) -> [Value; 2] {
    let (whole, sizes) = (symbolic::dims(b, values), sizes_with(b, values, axis, k));
    let known = k.as_constant().zip(whole[axis].as_constant());
    if *k == whole[axis] || known.is_some_and(|(k, length)| k > HEAP_RATIO && k > length / HEAP_RATIO) {
        let positions = linalg::elementwise(b, &[], &whole, Type::I64, |b, _| {
            let position = linalg::index(b, axis);
            b.cast(&arith::INDEX_CAST, position, &Type::I64)
        });
        let sorted = sort(b, &[values, positions], axis, |b, lhs, rhs| before(b, lhs[0], rhs[0]));
        return [0, 1].map(|number| tensor::extract_slice(b, sorted[number], &Slice::whole(&sizes)));
    }
    let outputs = [b.ty(values).element().clone(), Type::I64].map(|element| tensor::empty(b, &sizes, element));
    let body = two_sided_region(b, &[values], |b, lhs, rhs| vec![before(b, lhs[0], rhs[0])]);
    let results = build(b, &TOP_K, [&[values], &outputs], along(axis).with("is_sorted", Attr::Unit), body);
    [results[0], results[1]]
}

/// Each element combined with all before it, or with all after it if `reverse`. `combine` gets the totals so far
/// and then the next elements.
pub fn scan(
    b: &mut Builder,
    inputs: &[Value],
    axis: usize,
    reverse: bool,
    combine: impl FnOnce(&mut Builder, &[Value], &[Value]) -> Vec<Value>,
) -> Vec<Value> {
    scan_from(b, inputs, None, axis, reverse, combine)
}

/// As [`scan`], but the totals start from the scalars `starts`, and each leaves out its own element.
pub fn exclusive_scan(
    b: &mut Builder,
    inputs: &[Value],
    starts: &[Value],
    axis: usize,
    reverse: bool,
    combine: impl FnOnce(&mut Builder, &[Value], &[Value]) -> Vec<Value>,
) -> Vec<Value> {
    scan_from(b, inputs, Some(starts), axis, reverse, combine)
}

fn scan_from(
    b: &mut Builder,
    inputs: &[Value],
    starts: Option<&[Value]>,
    axis: usize,
    reverse: bool,
    combine: impl FnOnce(&mut Builder, &[Value], &[Value]) -> Vec<Value>,
) -> Vec<Value> {
    let mut outputs: Vec<Value> = inputs.iter().map(|&input| tensor::empty_like(b, input)).collect();
    let mut across = symbolic::dims(b, inputs[0]);
    across.remove(axis);
    for (number, element) in elements(b, inputs).into_iter().enumerate() {
        outputs.push(match starts {
            Some(starts) => linalg::filled(b, starts[number], &across),
            None => tensor::empty(b, &across, element),
        });
    }
    let mut attrs = along(axis).with("inclusive", starts.is_none());
    if reverse {
        attrs.set("reverse", Attr::Unit);
    }
    let body = two_sided_region(b, inputs, combine);
    build(b, &SCAN, [inputs, &outputs], attrs, body)[..inputs.len()].to_vec()
}

/// The positions of at most `most` candidates along `axis`, as [`SUPPRESS`] describes. `rules_out` gets the fields
/// of a kept candidate and then of a later one.
pub fn suppress(
    b: &mut Builder,
    fields: &[Value],
    counts: Value,
    axis: usize,
    most: &Size,
    rules_out: impl FnOnce(&mut Builder, &[Value], &[Value]) -> Value,
) -> Value {
    let sizes = sizes_with(b, fields[0], axis, most);
    let output = tensor::empty(b, &sizes, Type::I64);
    let body = two_sided_region(b, fields, |b, kept, later| vec![rules_out(b, kept, later)]);
    build(b, &SUPPRESS, [&[fields, &[counts]].concat(), &[output]], along(axis), body)[0]
}
