//! Kernels that do more than compute one result and store it, as hand-written ones may: they read their place in the
//! grid, branch and loop, or read what they write.
//!
//! Such a kernel keeps its scalar code and its order. Each store becomes a *step*: an `scf.execute_region` with its own
//! copy of the tensor ops that lead to it, which is configured and lowered as a kernel is. A tensor that cannot be
//! computed again where it is used goes through local memory.

mod barriers;
mod bounds;
mod carried;
mod host;
mod local;
mod mapped;
mod operands;
mod order;
mod simple;

pub use host::OUTLINE_HOST_STEPS;
pub(crate) use local::{checked_capacity, local_memory};
pub(crate) use simple::{follows_from_workload, needs_no_order, states_its_count};

use crate::kernel;
use local::Locals;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::hal::executable as hal;
use tilery_dialects::iree_codegen::{self, Recipe};
use tilery_dialects::iree_tensor_ext as ext;
use tilery_dialects::linalg::{self, Attention, Generic};
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_dialects::{access, linalg_ext, scf, tensor};
use tilery_ir::{Attr, Builder, HashSet, InsertPoint, Ir, Mapping, Op, Result, Value};
use tilery_passes::{Pass, remove_dead_ops};

pub static SPLIT_INTO_STEPS: Pass = Pass::new(
    "tilery-split-kernels-into-steps",
    "Makes each store of a kernel that shares out or orders its own work, or has several nests, a step of its own",
    |ir, root, _| {
        for (export, function) in kernel::exported_functions(ir, root) {
            let is_begun = !of(ir, function).is_empty() || !ir.find_all(function, &iree_codegen::TILE).is_empty();
            if is_begun || iree_codegen::recipe(ir, function) == Some(Recipe::Nothing) {
                continue;
            } else if !mapped::grids(ir, function).is_empty() {
                refuse_branches(ir, function)?;
                mapped::prepare(ir, export, function)?;
                split(ir, function)?;
            } else if !simple::needs_no_order(ir, export, function) {
                refuse_branches(ir, function)?;
                run_once_along_unread_axes(ir, export, function);
                split(ir, function)?;
            } else {
                share_among_workgroups(ir, export, function);
            }
        }
        Ok(())
    },
);

pub(crate) const STEP: &str = "tilery.step";
/// Marks a step that all workgroups of the kernel run together, each taking some of its tiles.
pub(crate) const SHARED: &str = "tilery.shared_step";

pub(crate) fn is_step(ir: &Ir, op: Op) -> bool {
    ir.is(op, &scf::EXECUTE_REGION) && ir.attr(op, STEP).is_some()
}

/// The steps of a kernel, in order.
pub(crate) fn of(ir: &Ir, function: Op) -> Vec<Op> {
    ir.descendants(function).into_iter().filter(|&op| is_step(ir, op)).collect()
}

/// Whether both ops load from or store to one binding.
pub(crate) fn share_memory(ir: &Ir, access: Op, other: Op) -> bool {
    order::memory_of(ir, access).is_some_and(|memory| order::memory_of(ir, other) == Some(memory))
}

/// The ops of a kernel in textual order, without those that run for each element of a tensor.
fn statements(ir: &Ir, holder: Op) -> Vec<Op> {
    let with_contents = |op: Op| {
        let inner = if ir.def(op).dialect() == "scf" { statements(ir, op) } else { Vec::new() };
        std::iter::once(op).chain(inner)
    };
    ir.child_blocks(holder).flat_map(|block| ir.iter_ops(block)).flat_map(with_contents).collect()
}

fn statements_of_kind(ir: &Ir, function: Op, def: &tilery_ir::OpDef) -> Vec<Op> {
    statements(ir, function).into_iter().filter(|&op| ir.is(op, def)).collect()
}

pub(crate) fn tensors_read_by(ir: &Ir, op: Op) -> Vec<Value> {
    ir.operands(op).iter().copied().chain(ir.captures(op)).filter(|&value| ir.ty(value).is_tensor()).collect()
}

/// The tensor ops that `user` needs, back to loads, each after those that it reads.
fn sources(ir: &Ir, user: Op) -> Vec<Op> {
    let (mut found, mut seen, mut pending) = (Vec::new(), HashSet::default(), vec![(user, false)]);
    while let Some((op, is_leaving)) = pending.pop() {
        if is_leaving {
            found.push(op);
        } else if seen.insert(op) {
            pending.push((op, true));
            pending.extend(tensors_read_by(ir, op).into_iter().filter_map(|read| Some((ir.producer(read)?, false))));
        }
    }
    found.pop();
    found
}

/// Whether the op cannot give one element at a time.
fn works_in_memory(ir: &Ir, op: Op) -> bool {
    linalg_ext::is_structured(ir, op)
        || ir.def(op).dialect() == "tilery"
        || (ir.is(op, &linalg::GENERIC) && !Generic::of(ir, op).is_regular())
}

fn refuse_branches(ir: &Ir, function: Op) -> Result<()> {
    let has_branches = |op: Op| ir.regions(op).iter().any(|&region| ir.blocks(region).len() > 1);
    if let Some(op) = statements(ir, function).into_iter().chain([function]).find(|&op| has_branches(op)) {
        return Err(ir.error(op, "a kernel cannot branch between blocks").help("use scf.if, scf.for and scf.while"));
    }
    Ok(())
}

fn split(ir: &mut Ir, function: Op) -> Result<()> {
    let locals = Locals::new(ir, function);
    carried::keep_in_memory(ir, &locals, function)?;
    barriers::pass_through_memory(ir, &locals, function);
    resolve_dims(ir, function);
    remove_dead_ops(ir, function);
    for extract in statements_of_kind(ir, function, &tensor::EXTRACT) {
        read_through_memory(&mut Builder::before(ir, extract), &locals, extract);
    }
    order::store_only_inserted_slices(ir, function);
    operands::give_memory(ir, &locals, function)?;
    remove_dead_ops(ir, function);
    let in_place = store_costly_results(ir, &locals, function);
    order::protect_loads(ir, &locals, function, &in_place);
    for store in statements_of_kind(ir, function, &ext::DISPATCH_TENSOR_STORE) {
        if ir.is_live(store) {
            make_step(ir, store);
        }
    }
    remove_dead_ops(ir, function);
    Ok(())
}

/// Makes each nest of loops a step, whose tiles go to whatever workgroups there are. A lone nest needs none if it may
/// count them itself.
fn share_among_workgroups(ir: &mut Ir, export: Op, function: Op) {
    let nests = simple::nests(ir, function);
    if nests.is_empty() || (nests.len() == 1 && !simple::states_its_count(ir, export, function)) {
        return;
    }
    resolve_dims(ir, function);
    if let Some(whole) = kernel::Kernel::of(ir, function).filter(|_| nests.len() > 1) {
        crate::flops::annotate(ir, export, &whole);
    }
    for stores in nests {
        let step = wrap_in_step(ir, &stores);
        ir.set_attr(step, SHARED, Attr::Unit);
    }
    remove_dead_ops(ir, function);
}

/// Workgroups that differ only along an axis that the kernel does not read would race to do the same work.
fn run_once_along_unread_axes(ir: &mut Ir, export: Op, function: Op) {
    let (body, ids) = (ir.body(function), ir.find_all(function, &hal::WORKGROUP_ID));
    let counts = ir.child_blocks(export).next().map_or(Vec::new(), |count| ir.operands(ir.terminator(count)).to_vec());
    let is_single = |&count: &Value| {
        let is_open = ir.produced_by(count, &ext::WORKGROUP_COUNT_FROM_SLICE).is_some();
        ir.constant_int(count) == Some(1) || (is_open && !crate::counts::is_hinted(ir, function))
    };
    let is_read = |axis: usize| ids.iter().any(|&id| ir.int_attr(id, "dimension") == Some(axis as i64));
    let unread: Vec<usize> =
        (0..3).filter(|&axis| !is_read(axis) && !counts.get(axis).is_some_and(is_single)).collect();
    // Within a step, an id names the step's own workgroup.
    ids.into_iter().rev().for_each(|id| {
        if ir.first_op(body) != Some(id) {
            ir.move_op(id, InsertPoint::start(ir, body));
        }
    });
    if unread.is_empty() {
        return;
    }
    let (mut work, end) = (ir.ops(body), ir.terminator(body));
    work.pop();
    let mut b = Builder::before(ir, end);
    let zero = b.index(0);
    let any = unread.into_iter().fold(zero, |any, axis| {
        let id = hal::workgroup_id(&mut b, axis);
        b.binary(&arith::ORI, id, any)
    });
    let is_first = b.cmpi(IntPredicate::Eq, any, zero);
    scf::if_then(&mut b, is_first, |b| work.into_iter().for_each(|op| b.ir.move_op(op, b.point)));
}

fn resolve_dims(ir: &mut Ir, function: Op) {
    for dim in statements_of_kind(ir, function, &tensor::DIM) {
        let size = Shapes::default().size(ir, ir.result(dim));
        if size != Size::symbol(ir.result(dim)) {
            let value = size.materialize(&mut Builder::before(ir, dim));
            ir.replace_op(dim, &[value]);
        }
    }
}

/// Makes an element that scalar code reads the result of a step.
fn read_through_memory(b: &mut Builder, locals: &Locals, extract: Op) {
    let element = b.ty(b.result(extract)).clone();
    let single = linalg::elementwise(b, &[], &[], element, |b, _| {
        let copy = b.clone_op(extract, &mut Mapping::default());
        b.result(copy)
    });
    let local = locals.like(b, single);
    local.store(b, single);
    let value = local.first_element(b);
    b.replace_op(extract, &[value]);
}

/// Computes once, into local memory, what is dear or impossible to compute on the way to another result. Returns the
/// loads of the tensors that ops update where they lie.
fn store_costly_results(ir: &mut Ir, locals: &Locals, function: Op) -> Vec<Op> {
    let (ops, mut in_place) = (statements(ir, function), Vec::new());
    let attentions = ops.iter().filter(|&&op| access::is_anchor(ir, op)).filter_map(|&op| Attention::of(ir, op));
    let fused: HashSet<Op> = attentions.flat_map(|attention| attention.interior).collect();
    for op in ops {
        let results = ir.results(op).to_vec();
        let is_only_stored = || matches!(&results[..], [only] if matches!(ir.users(*only)[..], [user] if ir.is(user, &ext::DISPATCH_TENSOR_STORE)));
        let is_dear = || access::is_reduction(ir, op) && !fused.contains(&op) && !is_only_stored();
        let is_worth_it = is_dear() && results.iter().all(|&result| locals.has_room_for(ir, result));
        if !is_worth_it && !works_in_memory(ir, op) {
            continue;
        }
        let b = &mut Builder::before(ir, op);
        let memories: Vec<_> = results.iter().map(|&result| locals.like(b, result)).collect();
        for (position, original) in linalg_ext::updated_in_place(b, op).to_vec().into_iter().enumerate() {
            memories[position].store(b, original);
            let (operand, held) = (b.operand_range(op, "outputs").start + position, memories[position].load(b));
            b.set_operand(op, operand, held);
            in_place.extend(b.producer(held));
        }
        b.point = InsertPoint::after(b, op);
        let stores: Vec<Op> = memories.iter().zip(&results).map(|(memory, &result)| memory.store(b, result)).collect();
        for (memory, &result) in memories.iter().zip(&results) {
            let loaded = memory.load(b);
            b.replace_uses_if(result, loaded, |_, used| !stores.contains(&used.op));
        }
    }
    remove_dead_ops(ir, function);
    in_place
}

fn make_step(ir: &mut Ir, store: Op) {
    let root = |op: Op| ir.is(op, &ext::DISPATCH_TENSOR_STORE).then(|| ir.producer(ir.get(op, "value")))?;
    // An op that works in memory writes all its results at once, and its stores follow it.
    let together = root(store).filter(|&op| works_in_memory(ir, op)).map_or(1, |op| ir.results(op).len());
    let stores: Vec<Op> = std::iter::successors(Some(store), |&op| ir.next(op)).take(together).collect();
    wrap_in_step(ir, &stores);
}

pub(crate) fn wrap_in_step(ir: &mut Ir, stores: &[Op]) -> Op {
    let mut seen = HashSet::default();
    let needed: Vec<Op> = stores.iter().flat_map(|&store| sources(ir, store)).filter(|&op| seen.insert(op)).collect();
    let mut b = Builder::before(ir, stores[stores.len() - 1]);
    let body = b.region(&[], |b, _| {
        let mut copies = Mapping::default();
        for &op in needed.iter().chain(stores) {
            b.clone_op(op, &mut copies);
        }
        scf::yield_values(b, &[]);
    });
    let step = b.op(&scf::EXECUTE_REGION).attr(STEP, Attr::Unit).region(body).build();
    stores.iter().for_each(|&store| ir.erase(store));
    step
}
