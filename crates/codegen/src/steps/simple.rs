//! Tells the kernels that nests of loops, shared among workgroups in any way, compute rightly.

use super::order::{memory_of, reads_in_step};
use super::{sources, statements, statements_of_kind, works_in_memory};
use tilery_dialects::hal::executable as hal;
use tilery_dialects::iree_codegen::FUSION_BARRIER;
use tilery_dialects::linalg::Attention;
use tilery_dialects::symbolic::{self, Symbol};
use tilery_dialects::{access, iree_tensor_ext as ext, linalg_ext, tensor};
use tilery_ir::{HashSet, Ir, Op, Value};

pub(crate) fn needs_no_order(ir: &Ir, export: Op, function: Op) -> bool {
    let ops = statements(ir, function);
    let stores: Vec<Op> = ops.iter().copied().filter(|&op| ir.is(op, &ext::DISPATCH_TENSOR_STORE)).collect();
    let needs_order =
        |&op: &Op| ir.def(op).dialect() == "scf" || ir.is(op, &tensor::EXTRACT) || ir.is(op, &FUSION_BARRIER);
    if ops.iter().any(|&op| super::operands::is_call(ir, op)) {
        return false;
    } else if stores.is_empty() {
        return !ops.iter().any(|&op| ir.is(op, &tensor::EXTRACT));
    }
    let reads_grid = |op: Op| ir.is(op, &hal::WORKGROUP_ID) || ir.is(op, &hal::WORKGROUP_COUNT);
    let is_counted = |&store: &Op| {
        let (sizes, mut seen) = (symbolic::dims(ir, ir.get(store, "value")), HashSet::default());
        let mut symbols = sizes.iter().flat_map(|size| size.symbols());
        symbols.all(|symbol| matches!(symbol, Symbol::Value(value) if follows_from_workload(ir, value, &mut seen)))
    };
    ir.child_blocks(function).count() == 1
        && !ir.descendants(function).into_iter().any(reads_grid)
        && !ops.iter().any(needs_order)
        && (states_its_count(ir, export, function) || stores.iter().all(is_counted))
        && ops.iter().all(|&op| !works_in_memory(ir, op) || fills_the_results(ir, op, &stores))
        && !has_chained_anchors(ir, &ops)
        && !(states_its_count(ir, export, function) && branches_beside_an_anchor(ir, function, &ops))
        && stores.iter().all(|&store| has_memory_to_itself(ir, store, &ops, &stores))
}

/// The stores of such a kernel, by the op that gives their values.
pub(super) fn nests(ir: &Ir, function: Op) -> Vec<Vec<Op>> {
    // Only scalar loops can run these, and those take any stores together.
    let is_scalar = branches_beside_an_anchor(ir, function, &statements(ir, function));
    let root = |store: Op| ir.producer(ir.get(store, "value"));
    let mut nests: Vec<Vec<Op>> = Vec::new();
    for store in statements_of_kind(ir, function, &ext::DISPATCH_TENSOR_STORE) {
        match nests.iter_mut().find(|nest| is_scalar || root(nest[0]) == root(store)) {
            Some(nest) => nest.push(store),
            None => nests.push(vec![store]),
        }
    }
    nests
}

pub(crate) fn states_its_count(ir: &Ir, export: Op, function: Op) -> bool {
    ir.find_all(export, &ext::WORKGROUP_COUNT_FROM_SLICE).is_empty() || crate::counts::is_hinted(ir, function)
}

pub(crate) fn follows_from_workload(ir: &Ir, value: Value, seen: &mut HashSet<Value>) -> bool {
    !seen.insert(value)
        || ir.producer(value).is_some_and(|op| {
            ir.is(op, &ext::WORKLOAD_ORDINAL)
                || (ir.def(op).dialect() == "arith"
                    && ir.operands(op).iter().all(|&operand| follows_from_workload(ir, operand, seen)))
        })
}

/// Whether the stores are one for each of the op's results, over the tensors that it updates.
fn fills_the_results(ir: &Ir, op: Op, stores: &[Op]) -> bool {
    if ir.def(op).dialect() == "tilery" && !linalg_ext::is_structured(ir, op) {
        // A Winograd transform leads the loops of any kernel that it is in.
        return true;
    }
    let store_of = |result: Value| stores.iter().copied().find(|&store| ir.get(store, "value") == result);
    let is_in_place = |(&original, &result): (&Value, &Value)| {
        let load = ir.produced_by(original, &ext::DISPATCH_TENSOR_LOAD);
        load.zip(store_of(result)).is_some_and(|(load, store)| memory_of(ir, load) == memory_of(ir, store))
    };
    stores.len() == ir.results(op).len()
        && ir.results(op).iter().all(|&result| store_of(result).is_some())
        && linalg_ext::updated_in_place(ir, op).iter().zip(ir.results(op)).all(is_in_place)
}

/// An anchor hands on whole vectors, which control flow cannot take.
fn branches_beside_an_anchor(ir: &Ir, function: Op, ops: &[Op]) -> bool {
    ops.iter().any(|&op| access::is_anchor(ir, op))
        && ir.descendants(function).into_iter().any(|op| ir.def(op).dialect() == "scf")
}

/// Whether one contraction reads another, which it would compute again for each of its own elements.
fn has_chained_anchors(ir: &Ir, ops: &[Op]) -> bool {
    let anchors: Vec<Op> = ops.iter().copied().filter(|&op| access::is_anchor(ir, op)).collect();
    let reads_another = |&anchor: &Op| {
        let fused = Attention::of(ir, anchor).map_or(Vec::new(), |attention| attention.interior);
        sources(ir, anchor).iter().any(|source| anchors.contains(source) && !fused.contains(source))
    };
    anchors.len() > 1 && anchors.iter().any(reads_another)
}

/// Whether nothing else touches what the store writes, but to read each element on the way to replacing it.
fn has_memory_to_itself(ir: &Ir, store: Op, ops: &[Op], stores: &[Op]) -> bool {
    let (memory, value) = (memory_of(ir, store), ir.get(store, "value"));
    let shares_nest = |&other: &Op| {
        let root = ir.producer(value).filter(|&root| linalg_ext::is_structured(ir, root));
        other == store || (root.is_some() && ir.producer(ir.get(other, "value")) == root)
    };
    let comes_first = |load: Op| ops.iter().find(|&&op| op == load || op == store) == Some(&load);
    ops.iter().copied().filter(|&op| op != store && memory_of(ir, op) == memory).all(|other| {
        ir.is(other, &ext::DISPATCH_TENSOR_LOAD)
            && comes_first(other)
            && stores.iter().all(shares_nest)
            && reads_in_step(ir, store, other)
    })
}
