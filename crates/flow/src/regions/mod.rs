//! Decides which ops run together, and wraps each group in a `flow.dispatch.region`.

pub(crate) mod counted;
pub mod decisions;
pub(crate) mod groups;
pub(crate) mod masks;
pub(crate) mod scalars;

use groups::{Group, MOST_SCALARS};
use tilery_dialects::symbolic::{self, Shapes};
use tilery_dialects::{flow, linalg, linalg_ext, tensor};
use tilery_ir::{Block, Builder, InsertPoint, Ir, Location, Mapping, Op, Traits, Value};
use tilery_passes::{CANONICALIZE, CSE, Pass, remove_dead_ops};

pub static FORM_DISPATCH_REGIONS: Pass = Pass::new(
    "iree-dispatch-creation-form-dispatch-regions",
    "Groups tensor ops into dispatch regions: a result, and the producers that can be computed on its way",
    |ir, root, _| {
        host_blocks(ir, root).into_iter().for_each(|block| form_regions(ir, block));
        Ok(())
    },
);

pub static CLONE_PRODUCERS: Pass = Pass::new(
    "iree-dispatch-creation-clone-producers-into-dispatch-regions",
    "Gives each dispatch region its own copies of the fills and constants that it uses",
    |ir, root, _| {
        ir.find_all(root, &flow::DISPATCH_REGION).into_iter().for_each(|region| clone_free_producers(ir, region));
        remove_dead_ops(ir, root);
        // A fill that is still used is a result of its own.
        let ops = host_blocks(ir, root).into_iter().flat_map(|block| ir.ops(block));
        let fills: Vec<Op> = ops.filter(|&op| ir.is(op, &linalg::FILL)).collect();
        fills.into_iter().for_each(|fill| wrap_alone(ir, fill));
        Ok(())
    },
);

pub static REGIONS_PIPELINE: Pass = Pass::pipeline(
    "tilery-dispatch-regions-pipeline",
    "Puts every op that computes a tensor into a dispatch region",
    &[
        &CANONICALIZE,
        &crate::fusion::PIPELINE,
        &crate::pads::PAD_TO_INSERT_SLICE,
        &crate::tensor_to_flow::CONVERT_TO_FLOW,
        &crate::sorts::GIVE_SORTS_SPARES,
        &scalars::FORM_SCALAR_DISPATCHES,
        &FORM_DISPATCH_REGIONS,
        &CLONE_PRODUCERS,
        &crate::fusion::COLLAPSE_DIMENSIONS,
        &scalars::HOIST_UNIFORM_SCALAR_COMPUTE,
        &CANONICALIZE,
        &CSE,
    ],
);

/// Leaves room under the kernel ABI's 32 bindings.
const MOST_CONCAT_INPUTS: usize = 16;

/// The blocks that run on the host, outer ones first.
pub(crate) fn host_blocks(ir: &Ir, root: Op) -> Vec<Block> {
    let mut blocks: Vec<Block> = ir.child_blocks(root).collect();
    let mut next = 0;
    while let Some(&block) = blocks.get(next) {
        let holds_host_code =
            |&op: &Op| ir.has(op, Traits::FUNCTION) || ["scf", "util", "builtin"].contains(&ir.def(op).dialect());
        blocks.extend(ir.iter_ops(block).filter(holds_host_code).flat_map(|op| ir.child_blocks(op)));
        next += 1;
    }
    blocks
}

fn form_regions(ir: &mut Ir, block: Block) {
    let mut shapes = Shapes::default();
    for op in ir.ops(block) {
        split_wide_concat(ir, &mut shapes, op);
    }
    // Asked from the front, no size is too far from its source to be found.
    for &result in ir.iter_ops(block).flat_map(|op| ir.results(op)).filter(|&&result| ir.ty(result).is_tensor()) {
        shapes.dims(ir, result);
    }
    let groups = groups::find(ir, &mut shapes, block);
    // The ops stay until all regions are built, since the analysis remembers their sizes.
    let regions: Vec<Op> =
        groups.iter().map(|Group { root, members, .. }| wrap(ir, &mut shapes, *root, members)).collect();
    decisions::record(ir, &groups, &regions);
    for (group, region) in groups.iter().zip(regions) {
        let results = ir.results(region).to_vec();
        ir.replace_op(group.root, &results);
    }
    for op in ir.ops(block).into_iter().rev() {
        if ir.is_dead(op) {
            ir.erase(op);
        }
    }
}

fn split_wide_concat(ir: &mut Ir, shapes: &mut Shapes, op: Op) {
    while ir.is(op, &tensor::CONCAT) {
        let has_many_sizes = ir.operands(op).len() > 2 && groups::scalars_of(ir, shapes, op).len() > MOST_SCALARS;
        // Each input, and the result, may have an open size of its own along every axis.
        let most = match has_many_sizes {
            true => (MOST_SCALARS / ir.ty(ir.result(op)).rank()).saturating_sub(1).clamp(2, MOST_CONCAT_INPUTS),
            false => MOST_CONCAT_INPUTS,
        };
        if ir.operands(op).len() <= most {
            return;
        }
        let (inputs, axis) = (ir.operands(op).to_vec(), ir.int_attr(op, "dim").unwrap_or(0) as usize);
        let mut b = Builder::before(ir, op);
        let parts: Vec<Value> = inputs.chunks(most).map(|part| tensor::concat(&mut b, part, axis)).collect();
        ir.set_operands(op, &parts);
    }
}

/// Replaces `op` by a region that holds only it, and what is free.
pub(crate) fn wrap_alone(ir: &mut Ir, op: Op) {
    let region = wrap(ir, &mut Shapes::default(), op, &[op]);
    clone_free_producers(ir, region);
    let results = ir.results(region).to_vec();
    ir.replace_op(op, &results);
}

/// Builds a region before `root` with copies of `members`, which are listed last first.
fn wrap(ir: &mut Ir, shapes: &mut Shapes, root: Op, members: &[Op]) -> Op {
    let is_heavy = |&op: &Op| tilery_dialects::access::is_anchor(ir, op);
    let heavy_first = members.iter().copied().filter(is_heavy).chain(members.iter().copied());
    let location = Location::fused(heavy_first.map(|op| ir.location(op)));
    let mut b = Builder::new(ir, InsertPoint::Before(root), location);
    let results = b.results(root).to_vec();
    let mut dims = Vec::new();
    for &result in &results {
        let (ty, sizes) = (b.ty(result).clone(), shapes.dims(&b, result));
        dims.extend(symbolic::dynamic_dims(&mut b, &ty, &sizes));
    }
    let body = b.region(&[], |b, _| {
        let mut copies = Mapping::default();
        for &member in members.iter().rev() {
            b.clone_op(member, &mut copies);
        }
        b.op(&flow::RETURN).operands(&copies.get_all(&results)).build();
    });
    let types = b.types(&results);
    b.op(&flow::DISPATCH_REGION).operands(&dims).results(types).region(body).build()
}

/// Whether the op's result costs nothing to make again wherever it is needed.
pub(crate) fn is_free(ir: &Ir, op: Op) -> bool {
    let is_uniform = |value: &tilery_ir::Attr| value.as_dense().is_none_or(|dense| dense.is_splat());
    ir.is(op, &linalg::FILL)
        || ir.is(op, &tensor::EMPTY)
        || (ir.has(op, Traits::CONSTANT) && ir.constant_of(ir.result(op)).is_some_and(is_uniform))
}

fn clone_free_producers(ir: &mut Ir, region: Op) {
    // The destination of an update has to exist in memory.
    let inserts = ir.find_all(region, &tensor::INSERT_SLICE);
    let mut updated: Vec<Value> = inserts.into_iter().map(|insert| ir.get(insert, "dest")).collect();
    updated.extend(ir.iter_ops(ir.body(region)).flat_map(|op| linalg_ext::updated_in_place(ir, op)));
    loop {
        let captured = ir.captures(region).into_iter().filter(|value| !updated.contains(value));
        let free: Vec<Op> = captured.filter_map(|value| ir.producer(value)).filter(|&op| is_free(ir, op)).collect();
        if free.is_empty() {
            return;
        }
        let (inside, mut copies) = (ir.descendants(region), Mapping::default());
        let start = InsertPoint::start(ir, ir.body(region));
        for op in free {
            let copy = Builder::new(ir, start, Location::UNKNOWN).clone_op(op, &mut Mapping::default());
            copies.insert(ir.result(op), ir.result(copy));
        }
        for op in inside {
            let operands = copies.get_all(ir.operands(op));
            ir.set_operands(op, &operands);
        }
    }
}
