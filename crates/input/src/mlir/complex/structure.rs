//! Splits the ops that hold or move complex numbers without computing on them.

use super::{Parts, flat_types, flatten, join, parts, replace};
use tilery_dialects::complex::part_type;
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::tensor;
use tilery_ir::{Attr, Blob, Builder, Dense, Mapping, Op, Traits, Value};

/// Ops that do to complex numbers what they do to each part, beside those of the `tensor` dialect.
const PART_BY_PART: &[&str] = &[
    "arith.constant",
    "arith.select",
    "flow.tensor.reshape",
    "flow.tensor.tie_shape",
    "flow.tensor.barrier",
    "flow.tensor.transfer",
    "iree_tensor_ext.compute_barrier.end",
    "iree_tensor_ext.compute_barrier.start",
    "sdy.reshard",
    "sdy.sharding_constraint",
    "stablehlo.add",
    "stablehlo.broadcast",
    "stablehlo.broadcast_in_dim",
    "stablehlo.collective_broadcast",
    "stablehlo.collective_permute",
    "stablehlo.concatenate",
    "stablehlo.constant",
    "stablehlo.dynamic_broadcast_in_dim",
    "stablehlo.dynamic_gather",
    "stablehlo.dynamic_pad",
    "stablehlo.dynamic_reshape",
    "stablehlo.dynamic_slice",
    "stablehlo.dynamic_update_slice",
    "stablehlo.gather",
    "stablehlo.negate",
    "stablehlo.pad",
    "stablehlo.real_dynamic_slice",
    "stablehlo.reshape",
    "stablehlo.reverse",
    "stablehlo.select",
    "stablehlo.set_dimension_size",
    "stablehlo.slice",
    "stablehlo.subtract",
    "stablehlo.torch_index_select",
    "stablehlo.transpose",
];

/// Ops that take any number of values, and so can take two for one, beside terminators and those of `scf`.
const VARIADIC: &[&str] = &[
    "stablehlo.all_gather",
    "stablehlo.all_reduce",
    "stablehlo.all_to_all",
    "stablehlo.case",
    "stablehlo.custom_call",
    "stablehlo.if",
    "stablehlo.optimization_barrier",
    "stablehlo.reduce",
    "stablehlo.reduce_scatter",
    "stablehlo.reduce_window",
    "stablehlo.scatter",
    "stablehlo.sort",
    "stablehlo.while",
    "util.optimization_barrier",
];

/// Says whether `op` is of a kind that is split here.
pub(super) fn split(b: &mut Builder, op: Op) -> bool {
    match (b.def(op).dialect(), b.name(op)) {
        (_, "tensor.dim" | "tensor.rank" | "stablehlo.get_dimension_size") => {
            let real = flatten(b, &[b.operand(op, 0)])[0];
            b.set_operand(op, 0, real);
        }
        (_, "linalg.fill") => return fill(b, op).map(|parts| replace(b, op, parts)).is_some(),
        (_, "linalg.generic") => generic(b, op),
        _ if !b.successors(op).is_empty() => {
            for index in 0..b.successors(op).len() {
                let passed = b.successor_operands(op, index).to_vec();
                let passed = flatten(b, &passed);
                b.set_successor_operands(op, index, &passed);
            }
        }
        (dialect, name) if b.has(op, Traits::TERMINATOR) || dialect == "scf" || VARIADIC.contains(&name) => {
            with_more_values(b, op)
        }
        (dialect, name) if (dialect == "tensor" && name != "tensor.bitcast") || PART_BY_PART.contains(&name) => {
            let parts = [0, 1].map(|part| on_parts(b, op, |_| part));
            replace(b, op, parts);
        }
        _ => return false,
    }
    true
}

/// A copy of an op of one result, on real values. `part_of` chooses the part of each complex operand by its position.
pub(super) fn on_parts(b: &mut Builder, op: Op, part_of: impl Fn(usize) -> usize) -> Value {
    let operands = b.operands(op).to_vec().into_iter().enumerate();
    let operands: Vec<Value> =
        operands.map(|(at, value)| parts(b, value).map_or(value, |both| both[part_of(at)])).collect();
    let copy = b.clone_op(op, &mut Mapping::default());
    b.set_operands(copy, &operands);
    let result = b.result(copy);
    part_type(b.ty(result)).into_iter().for_each(|ty| b.set_type(result, ty));
    if let Some(value) = b.attr(op, "value").and_then(Attr::as_dense).and_then(|dense| dense_part(dense, part_of(0))) {
        b.set_attr(copy, "value", value);
    }
    for end in b.find_all(copy, &tensor::YIELD) {
        let kept = b.operand(end, part_of(0));
        b.set_operands(end, &[kept]);
    }
    result
}

fn dense_part(dense: &Dense, part: usize) -> Option<Dense> {
    let ty = part_type(dense.ty())?;
    let bytes: Vec<u8> =
        dense.data().chunks(dense.element_bytes() / 2).skip(part).step_by(2).flatten().copied().collect();
    Dense::new(ty, Blob::new(bytes)).ok()
}

fn fill(b: &mut Builder, op: Op) -> Option<Parts> {
    let (value, output) = (parts(b, b.operand(op, 0))?, parts(b, b.operand(op, 1))?);
    (b.ty(value[0]) == b.ty(output[0]).element()).then(|| [0, 1].map(|part| linalg::fill(b, value[part], output[part])))
}

fn generic(b: &mut Builder, op: Op) {
    let old = Generic::of(b, op);
    let mut new = Generic::new(old.iterators.clone());
    for (position, (operand, map)) in old.operands().enumerate() {
        let add = if position < old.inputs.len() { Generic::input } else { Generic::output };
        new = flatten(b, &[operand]).into_iter().fold(new, |new, part| add(new, part, map.clone()));
    }
    let region = b.regions(op)[0];
    let body = b.take_region(region);
    let new = new.build_with(b, body);
    replace_results(b, op, new);
}

fn with_more_values(b: &mut Builder, op: Op) {
    let (def, operands, attrs) = (b.def(op), b.operands(op).to_vec(), b.attrs(op).clone());
    let operands = flatten(b, &operands);
    let types = flat_types(&b.types(b.results(op)));
    let regions: Vec<_> = b.regions(op).to_vec().into_iter().map(|region| b.take_region(region)).collect();
    let new = b.op(def).operands(&operands).results(types).attrs(attrs);
    let new = regions.into_iter().fold(new, |new, region| new.region(region)).build();
    replace_results(b, op, new);
}

/// `new` has two results for each complex one of `old`.
fn replace_results(b: &mut Builder, old: Op, new: Op) {
    let mut given = b.results(new).to_vec().into_iter();
    let mut next = || given.next().expect("there is a result for each part");
    let types = b.types(b.results(old));
    let results: Vec<Value> =
        types.iter().map(|ty| if part_type(ty).is_some() { join(b, [next(), next()]) } else { next() }).collect();
    b.replace_op(old, &results);
}
