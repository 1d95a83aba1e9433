//! Hand-written kernels that share out their work with an `scf.forall` that is mapped to workgroups.
//!
//! Workgroups cannot wait for each other. So such loops keep their mapping only if each trip can store its own slices,
//! and nothing outside a loop touches what it writes. Otherwise one workgroup runs all the trips in order.

use super::order::{memory_of, place_of};
use super::{run_once_along_unread_axes, statements};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::hal::executable as hal;
use tilery_dialects::iree_codegen::{self, Workers};
use tilery_dialects::iree_tensor_ext::{DISPATCH_TENSOR_LOAD as LOAD, DISPATCH_TENSOR_STORE as STORE};
use tilery_dialects::lowering::lower_parallel_loops_except;
use tilery_dialects::scf::parallel::{FORALL, FORALL_BOUNDS};
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_dialects::tensor::{self, Slice};
use tilery_dialects::{cf, memref};
use tilery_ir::{Builder, HashSet, InsertPoint, Ir, Op, Result, Traits, Value};
use tilery_passes::remove_dead_ops;

pub(super) fn grids(ir: &Ir, function: Op) -> Vec<Op> {
    let is_grid = |&op: &Op| iree_codegen::workers_of(ir, op) == Some(Workers::Workgroups);
    ir.find_all(function, &FORALL).into_iter().filter(is_grid).collect()
}

/// Leaves only those mapped loops that workgroups can run at once.
pub(super) fn prepare(ir: &mut Ir, export: Op, function: Op) -> Result<()> {
    let all = grids(ir, function);
    if let Some(&inner) = all.iter().find(|&&grid| ir.ancestors(grid).any(|outer| all.contains(&outer))) {
        let error = ir.error(inner, "is mapped to workgroups, and so is a loop around it");
        return Err(error.help("give the inner loop an #iree_codegen.local_mapping"));
    }
    super::resolve_dims(ir, function);
    all.into_iter().for_each(|grid| store_in_trips(ir, grid));
    remove_dead_ops(ir, function);
    let all = grids(ir, function);
    let are_shared = are_independent(ir, function, &all);
    if !are_shared && !ir.find_all(function, &hal::WORKGROUP_ID).is_empty() {
        let error = ir.error(all[0], "cannot be shared among workgroups, in a kernel that reads its place in the grid");
        return Err(error.help("store only within the loop, and load what it writes only there"));
    }
    all.iter().for_each(|&grid| clamp_counts(ir, grid));
    lower_parallel_loops_except(ir, function, |_, op| are_shared && all.contains(&op));
    if !are_shared {
        run_once_along_unread_axes(ir, export, function);
    }
    Ok(())
}

/// Two negative counts must not multiply to a number of workgroups.
fn clamp_counts(ir: &mut Ir, grid: Op) {
    let (lower, b) = (ir.array_attr(grid, "staticLowerBound").to_vec(), &mut Builder::before(ir, grid));
    let entries = b.array_attr(grid, "staticUpperBound").to_vec();
    let starts = entries.into_iter().zip(lower).filter(|&(upper, _)| upper == tilery_ir::DYNAMIC);
    for (operand, (_, lower)) in b.operand_range(grid, "dynamicUpperBound").zip(starts) {
        if lower == 0 {
            let (count, zero) = (b.operand(grid, operand), b.index(0));
            let count = b.binary(&arith::MAXSI, count, zero);
            b.set_operand(grid, operand, count);
        }
    }
}

/// The bindings that a value is, or is a view of.
fn bindings(ir: &Ir, value: Value) -> Vec<i64> {
    let ty = ir.ty(value);
    match ir.producer(value).filter(|_| !ty.is_tensor() && !ty.is_vector() && !ty.is_scalar()) {
        Some(op) if ir.is(op, &hal::BINDING_SUBSPAN) => Vec::from_iter(ir.int_attr(op, "binding")),
        Some(op) => ir.operands(op).iter().flat_map(|&operand| bindings(ir, operand)).collect(),
        None => Vec::new(),
    }
}

/// The bindings that an op without regions reads or writes, and whether it may write them.
fn accesses(ir: &Ir, op: Op) -> (Vec<i64>, bool) {
    let is_view = ir.is_pure(op) && ir.results(op).iter().any(|&result| ir.ty(result).is_memref());
    if is_view || ir.is(op, &memref::DIM) || ir.is(op, &cf::ASSERT) || ir.has(op, Traits::RECURSIVE_EFFECTS) {
        return (Vec::new(), false);
    }
    let writes = !ir.is_erasable(op);
    let only_read = if writes && ir.is(op, &memref::COPY) { 1 } else { 0 };
    (ir.operands(op)[only_read..].iter().flat_map(|&operand| bindings(ir, operand)).collect(), writes)
}

fn are_independent(ir: &Ir, function: Op, grids: &[Op]) -> bool {
    let ops = ir.descendants(function);
    let touched = |op: Op| ir.operands(op).iter().flat_map(|&operand| bindings(ir, operand)).collect::<Vec<_>>();
    let stands_alone = |&grid: &Op| {
        let inside = ir.descendants(grid).into_iter().map(|op| accesses(ir, op));
        let written: HashSet<i64> = inside.filter(|(_, writes)| *writes).flat_map(|(bindings, _)| bindings).collect();
        let mut outside = ops.iter().filter(|&&op| !ir.is_within(op, grid) && !accesses(ir, op).0.is_empty());
        ir.parent(grid) == Some(function)
            && ir.results(grid).is_empty()
            && outside.all(|&op| touched(op).iter().all(|binding| !written.contains(binding)))
    };
    let writes_outside = |&op: &Op| {
        matches!(accesses(ir, op), (bindings, true) if !bindings.is_empty())
            && !grids.iter().any(|&grid| ir.is_within(op, grid))
    };
    grids.iter().all(stands_alone) && !ops.iter().any(writes_outside)
}

/// Where all the loop's results are only stored, has each trip store its slices instead.
fn store_in_trips(ir: &mut Ir, grid: Op) {
    let (body, counters) = (ir.body(grid), ir.array_attr(grid, "staticStep").len());
    let (shared, firsts) = (ir.args(body)[counters..].to_vec(), ir.port(grid, "outputs").to_vec());
    let inserts: Vec<Op> = ir.child_blocks(ir.terminator(body)).flat_map(|block| ir.iter_ops(block)).collect();
    let inserts_of =
        |ir: &Ir, arg: Value| Vec::from_iter(inserts.iter().copied().filter(|&op| ir.get(op, "dest") == arg));
    let store_of = |number: usize| {
        let store = early_store(ir, grid, number)?;
        let needs_no_first = ir.produced_by(firsts[number], &tensor::EMPTY).is_some()
            || is_loaded_from(ir, firsts[number], store)
            || inserts_of(ir, shared[number]).into_iter().any(|insert| covers_all(ir, grid, insert));
        needs_no_first.then_some(store)
    };
    let Some(stores) = (0..shared.len()).map(store_of).collect::<Option<Vec<Op>>>().filter(|all| !all.is_empty())
    else {
        return;
    };
    for ((store, arg), first) in stores.into_iter().zip(shared).zip(firsts) {
        let place = ir.operands(store)[1..].to_vec();
        place.into_iter().for_each(|operand| move_before(ir, operand, grid));
        let (own, is_in_place) = (inserts_of(ir, arg), is_loaded_from(ir, first, store));
        let (target, dims) = (ir.get(store, "target"), ir.port(store, "target_dims").to_vec());
        ir.replace_uses(arg, first);
        let slice_of = |ir: &Ir, op: Op| Slice::of(ir, &mut Shapes::default(), op);
        for user in ir.users(first).into_iter().filter(|_| is_in_place) {
            // No other trip writes this slice, so it can be read as late as this.
            let is_own = |&insert: &Op| slice_of(ir, insert) == slice_of(ir, user);
            if ir.is(user, &tensor::EXTRACT_SLICE) && ir.parent(user) == Some(grid) && own.iter().any(is_own) {
                let b = &mut Builder::before(ir, user);
                let (slice, ty) = (within(b, store, user).materialize(b), b.ty(b.result(user)).clone());
                let loaded = slice.add_to(b.op(&LOAD).operand(target).operands(&dims)).value(ty);
                b.replace_op(user, &[loaded]);
            }
        }
        for insert in own {
            let b = &mut Builder::before(ir, insert);
            b.point = InsertPoint::Before(b.terminator(body));
            let (slice, value) = (within(b, store, insert).materialize(b), b.get(insert, "source"));
            slice.add_to(b.op(&STORE).operand(value).operand(target).operands(&dims)).build();
        }
        ir.erase(store);
    }
    inserts.into_iter().for_each(|insert| ir.erase(insert));
    (counters..ir.args(body).len()).rev().for_each(|position| ir.remove_arg(body, position));
    ir.set_port(grid, "outputs", &[]);
    let (operands, attrs, region) =
        (ir.operands(grid).to_vec(), ir.attrs(grid).clone(), ir.take_region(ir.regions(grid)[0]));
    Builder::before(ir, grid).op(&FORALL).operands(&operands).attrs(attrs).region(region).build();
    ir.erase(grid);
}

/// The one user of a result, if that is a store that could as well come while the loop runs.
fn early_store(ir: &Ir, grid: Op, number: usize) -> Option<Op> {
    let result = ir.results(grid)[number];
    let [store] = ir.users(result)[..] else { return None };
    let is_plain = ir.is(store, &STORE)
        && ir.block_of(store) == ir.block_of(grid)
        && ir.ty(result).rank() == ir.array_attr(store, "static_sizes").len()
        && ir.operands(store)[1..].iter().all(|&operand| can_precede(ir, operand, grid));
    let memory = is_plain.then(|| bindings(ir, ir.get(store, "target")))?;
    let meanwhile = std::iter::successors(Some(grid), |&op| ir.next(op)).take_while(|&op| op != store);
    let mut others = meanwhile.flat_map(|op| std::iter::once(op).chain(ir.descendants(op)));
    let touches = |op: Op| {
        !ir.is_pure(op)
            && ir.operands(op).iter().any(|&operand| bindings(ir, operand).iter().any(|found| memory.contains(found)))
    };
    (!memory.is_empty() && !others.any(touches)).then_some(store)
}

/// Whether the tensor is what the memory that `store` writes holds until then.
fn is_loaded_from(ir: &Ir, tensor: Value, store: Op) -> bool {
    let Some(load) = ir.produced_by(tensor, &LOAD) else { return false };
    let is_rival = |&op: &Op| op != store && ir.is(op, &STORE) && memory_of(ir, op) == memory_of(ir, store);
    memory_of(ir, load) == memory_of(ir, store)
        && place_of(ir, &mut Shapes::default(), load) == place_of(ir, &mut Shapes::default(), store)
        && ir.parent(load).is_some_and(|holder| !statements(ir, holder).iter().any(is_rival))
}

/// Whether the trips' slices are whole tiles that leave out no element.
fn covers_all(ir: &Ir, grid: Op, insert: Op) -> bool {
    let mut shapes = Shapes::default();
    let [lower, upper, step] =
        FORALL_BOUNDS.map(|(_, port, name)| shapes.mixed(ir, ir.array_attr(grid, name), ir.port(grid, port)));
    let first = ir.port(grid, "outputs")[ir.position(ir.get(insert, "dest")) - step.len()];
    let (slice, whole) = (Slice::of(ir, &mut shapes, insert), shapes.dims(ir, first));
    let mut unused: Vec<usize> = (0..step.len()).collect();
    let is_covered = |axis: usize| {
        let (offset, size) = (&slice.offsets[axis], &slice.sizes[axis]);
        let steps_along = |&counter: &usize| {
            let factor = offset
                .exact_div(&Size::symbol(ir.args(ir.body(grid))[counter]))
                .and_then(|factor| factor.as_constant());
            factor.is_some_and(|factor| {
                lower[counter].is(0)
                    && upper[counter].exact_div(&step[counter]).is_some()
                    && *size == step[counter].clone() * factor
                    && whole[axis] == upper[counter].clone() * factor
            })
        };
        slice.strides[axis].is(1)
            && ((offset.is(0) && *size == whole[axis])
                || unused.iter().position(steps_along).map(|at| unused.remove(at)).is_some())
    };
    (0..whole.len()).all(is_covered) && unused.is_empty()
}

/// The slice of `inner`, which counts within that of `outer`, as one of all the memory.
fn within(ir: &Ir, outer: Op, inner: Op) -> Slice {
    let [outer, mut inner] = [outer, inner].map(|op| Slice::of(ir, &mut Shapes::default(), op));
    for axis in 0..inner.sizes.len() {
        inner.offsets[axis] = &inner.offsets[axis] * &outer.strides[axis] + &outer.offsets[axis];
        inner.strides[axis] = &inner.strides[axis] * &outer.strides[axis];
    }
    inner
}

fn follows(ir: &Ir, op: Op, grid: Op) -> bool {
    std::iter::successors(Some(grid), |&earlier| ir.next(earlier)).any(|later| later == op)
}

fn can_precede(ir: &Ir, value: Value, grid: Op) -> bool {
    ir.producer(value).filter(|&op| follows(ir, op, grid)).is_none_or(|op| {
        ir.is_pure(op)
            && ir.regions(op).is_empty()
            && ir.operands(op).iter().all(|&operand| can_precede(ir, operand, grid))
    })
}

fn move_before(ir: &mut Ir, value: Value, grid: Op) {
    if let Some(op) = ir.producer(value).filter(|&op| follows(ir, op, grid)) {
        ir.operands(op).to_vec().into_iter().for_each(|operand| move_before(ir, operand, grid));
        ir.move_op(op, InsertPoint::Before(grid));
    }
}
