//! Ends a kernel's translation. Its mapped loops become workgroup ids and a hint of their count, its steps become plain
//! code, and the sizes in its `translation_info` go to its export.

use super::tile;
use crate::emit::Emitter;
use crate::kernel::{self, Kernel};
use crate::steps;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::hal::executable as hal;
use tilery_dialects::iree_codegen::{self, WORKGROUP_COUNT_HINT, Workers};
use tilery_dialects::iree_gpu::LLVM_FUNC_ATTRS;
use tilery_dialects::lowering::lower_parallel_loops_except;
use tilery_dialects::scf;
use tilery_dialects::scf::parallel::{FORALL, FORALL_BOUNDS};
use tilery_dialects::symbolic::{Shapes, Size, Symbol};
use tilery_ir::{Attr, Builder, DYNAMIC, HashSet, InsertPoint, Ir, Op, Result, Value};
use tilery_passes::{Pass, remove_dead_ops};

pub static RECONCILE_TRANSLATION_INFO: Pass = Pass::new(
    "iree-codegen-reconcile-translation-info",
    "Turns mapped scf.forall loops into workgroup ids and counts, and moves workgroup sizes to the export",
    |ir, root, _| kernel::for_each_function(ir, root, reconcile),
);

fn reconcile(ir: &mut Ir, function: Op) -> Result<()> {
    let export = kernel::export_of(ir, function);
    agree_on_sizes(ir, function, export)?;
    crate::gpu::distribute_all(ir, function)?;
    resolve_mapped_loops(ir, function, export)?;
    for holder in tile::holders(ir, function) {
        if let Some(attrs) = setting(ir, holder, LLVM_FUNC_ATTRS).filter(|_| crate::gpu::is_configured(ir, holder)) {
            ir.set_attr(function, LLVM_FUNC_ATTRS, attrs);
        }
        // Later passes still need the attributes of what has not been lowered.
        if Kernel::of(ir, holder).is_some() || !ir.find_all(holder, &iree_codegen::TILE).is_empty() {
            continue;
        } else if holder == function {
            ir.remove_attr(function, "translation_info");
        } else {
            ir.inline_block(ir.body(holder), InsertPoint::Before(holder), &[]);
            ir.erase(holder);
        }
    }
    remove_dead_ops(ir, function);
    Ok(())
}

/// The function, its steps and the functions beside it that no export names run in the same workgroups.
fn agree_on_sizes(ir: &mut Ir, function: Op, export: Option<Op>) -> Result<()> {
    let module = ir.parent(function).filter(|_| export.is_some());
    let beside = module.into_iter().flat_map(|module| ir.iter_ops(ir.body(module)));
    let mut parts = tile::holders(ir, function);
    parts.extend(beside.filter(|&other| kernel::export_of(ir, other).is_none()));
    for name in ["workgroup_size", "subgroup_size"] {
        let stated = |&part: &Op| Some((part, iree_codegen::translation(ir, part)?.get(name)?.clone()));
        let sizes: Vec<(Op, Attr)> = parts.iter().filter_map(stated).collect();
        let Some((_, first)) = sizes.first() else { continue };
        if let Some((other, size)) = sizes.iter().find(|(_, size)| size != first) {
            let error = ir.error(*other, format!("has the {name} {size}, but another part of its kernel has {first}"));
            return Err(error.help("state it once, or the same everywhere"));
        }
        let size = match first.as_int() {
            Some(size) => Attr::index(size),
            None => {
                let given = first.to_ints().unwrap_or_default();
                Attr::array((0..3).map(|axis| Attr::index(given.get(axis).copied().unwrap_or(1))))
            }
        };
        export.into_iter().for_each(|export| ir.set_attr(export, name, size.clone()));
    }
    Ok(())
}

/// What an op around `op`, its `translation_info` or its target says under `name`; the nearest counts.
fn setting(ir: &Ir, op: Op, name: &str) -> Option<Attr> {
    std::iter::once(op).chain(ir.ancestors(op)).find_map(|holder| {
        let target = ir.attr(holder, "target").and_then(|target| target.as_instance(&hal::TARGET));
        let settings = iree_codegen::translation(ir, holder).or(target).and_then(|info| info.get("configuration"));
        ir.attr(holder, name).or_else(|| settings?.as_dict()?.get(name)).cloned()
    })
}

fn resolve_mapped_loops(ir: &mut Ir, function: Op, export: Option<Op>) -> Result<()> {
    let is_grid = |ir: &Ir, op: Op| iree_codegen::workers_of(ir, op) == Some(Workers::Workgroups);
    let grids: Vec<Op> = ir.find_all(function, &FORALL).into_iter().filter(|&op| is_grid(ir, op)).collect();
    for &grid in &grids {
        if ir.ancestors(grid).any(|outer| is_grid(ir, outer)) {
            let error = ir.error(grid, "is mapped to workgroups, and so is a loop around it");
            return Err(error.help("give the inner loop an #iree_codegen.local_mapping"));
        } else if !ir.results(grid).is_empty() {
            let error = ir.error(grid, "is mapped to workgroups, so it must store its slices and give no tensor");
            return Err(error.help("run tilery-split-kernels-into-steps first"));
        }
    }
    let origin = match grids.len() {
        _ if export.is_some_and(|export| steps::states_its_count(ir, export, function)) => CountedBy::Program,
        1 => CountedBy::ThisLoop,
        _ => CountedBy::LongestLoop,
    };
    if let Some(&grid) = grids.first().filter(|_| crate::counts::is_hinted(ir, function)) {
        // Whatever the kernel's own hints come to, some workgroup must take the trips.
        let b = &mut Builder::before(ir, grid);
        let one = b.index(1);
        hint(b, vec![(one, None)]);
    }
    grids.into_iter().for_each(|grid| resolve(ir, function, grid, origin));
    for local in ir.find_all(function, &FORALL) {
        crate::gpu::separate_trips(ir, local);
    }
    lower_parallel_loops_except(ir, function, |ir, op| !ir.results(op).is_empty());
    Ok(())
}

/// Where the number of workgroups comes from.
#[derive(Clone, Copy, PartialEq)]
enum CountedBy {
    ThisLoop,
    LongestLoop,
    Program,
}

/// One counter of a mapped loop.
pub(crate) struct Counter {
    pub position: usize,
    pub lower: Size,
    pub step: Size,
    pub trips: Size,
}

/// From the one that varies most slowly.
pub(crate) fn counters(b: &mut Builder, grid: Op) -> Vec<Counter> {
    let [lower, upper, step] =
        FORALL_BOUNDS.map(|(_, port, name)| Shapes::default().mixed(b, b.array_attr(grid, name), b.port(grid, port)));
    let order = iree_codegen::counters_by_rank(b, grid);
    let counter = |position: usize| {
        let (lower, upper, step) = (lower[position].clone(), &upper[position], step[position].clone());
        let trips = if lower.is(0) && step.is(1) && upper.as_constant().is_none() {
            upper.clone()
        } else {
            let [span, step, zero] = [&(upper - &lower), &step, &0.into()].map(|size| size.materialize(b));
            let span = b.binary(&arith::MAXSI, span, zero);
            let trips = b.binary(&arith::CEILDIVUI, span, step);
            Shapes::default().size(b, trips)
        };
        Counter { position, lower, step, trips }
    };
    order.into_iter().map(counter).collect()
}

fn resolve(ir: &mut Ir, function: Op, grid: Op, origin: CountedBy) {
    let scope = setting(ir, grid, iree_codegen::SCOPE_ATTR).and_then(|scope| iree_codegen::is_linearized(&scope));
    let target = setting(ir, grid, iree_codegen::TARGET_INFO_ATTR).and_then(|info| iree_codegen::target_info(&info));
    let limits = target.map_or([None; 3], |target| target.maximum_workgroup_count());
    let most = crate::gpu::most_workgroups(ir, function);
    let limits = [0, 1, 2].map(|axis| limits[axis].into_iter().chain(most.map(|most| most[axis])).min());
    let always_runs = ir.ancestors(grid).take_while(|&outer| outer != function).all(|outer| steps::is_step(ir, outer));
    let b = &mut Builder::before(ir, grid);
    let counters = counters(b, grid);
    let is_known = |symbol| matches!(symbol, Symbol::Value(value) if steps::follows_from_workload(b, value, &mut HashSet::default()));
    let is_hinted =
        origin != CountedBy::Program && always_runs && counters.iter().all(|each| each.trips.symbols().all(is_known));

    // The counters along x, y and z. One number serves a CPU best, whose threads take runs of workgroups.
    let mut axes: Vec<&[Counter]> = vec![&counters];
    if scope == Some(false) && origin == CountedBy::ThisLoop {
        let (along_z, others) = counters.split_at(counters.len().saturating_sub(2));
        axes = others.rchunks(1).chain(Some(along_z).filter(|rest| !rest.is_empty())).collect();
    }
    let totals: Vec<Size> = axes.iter().map(|axis| Size::product(axis.iter().map(|each| &each.trips))).collect();
    let binding_limit =
        |axis: usize| limits[axis].filter(|&limit| totals[axis].as_constant().is_none_or(|all| all > limit));
    let values: Vec<Value> = totals.iter().map(|total| total.materialize(b)).collect();
    if is_hinted {
        hint(b, (0..axes.len()).map(|axis| (values[axis], binding_limit(axis))).collect());
    } else if origin == CountedBy::LongestLoop {
        // The other loops may have no trips.
        let one = b.index(1);
        hint(b, vec![(one, None)]);
    }

    let (body, mut numbers) = (b.body(grid), Vec::new());
    for axis in (0..axes.len()).rev() {
        let has_one_axis = origin != CountedBy::Program;
        let (first, stride) =
            if has_one_axis { (hal::workgroup_id(b, axis), hal::workgroup_count(b, axis)) } else { place_in_grid(b) };
        let has_enough = is_hinted && binding_limit(axis).is_none();
        let number = match has_enough {
            true if origin == CountedBy::ThisLoop => first,
            true => {
                let has_work = b.cmpi(IntPredicate::Slt, first, values[axis]);
                let branch = scf::if_then(b, has_work, |_| {});
                b.point = InsertPoint::Before(b.terminator(b.body(branch)));
                first
            }
            false => {
                crate::gpu::separate_trips(b, grid);
                let mut inside = None;
                scf::for_loop(b, first, values[axis], stride, &[], |b, number, _| {
                    inside = Some((number, b.point.block(b)));
                    Vec::new()
                });
                let (number, block) = inside.expect("the loop has a body");
                b.point = InsertPoint::Before(b.terminator(block));
                number
            }
        };
        numbers.insert(0, number);
    }
    let InsertPoint::Before(here) = b.point else { unreachable!("the builder stands before an op") };
    let (mut e, mut args) = (Emitter::new(ir, function), vec![None; counters.len()]);
    e.start_before(here);
    for ((axis, number), total) in axes.into_iter().zip(numbers).zip(&totals) {
        let number = if total.is(1) { 0.into() } else { e.natural(number) };
        let trips: Vec<Size> = axis.iter().map(|each| each.trips.clone()).collect();
        for (each, trip) in axis.iter().zip(e.delinearize(&number, &trips)) {
            args[each.position] = Some(e.index(&(trip * &each.step + &each.lower)));
        }
    }
    ir.inline_block(body, InsertPoint::Before(here), &args.into_iter().flatten().collect::<Vec<_>>());
    ir.erase(grid);
}

/// Asks for so many workgroups along each axis, but for no more than its limit.
fn hint(b: &mut Builder, axes: Vec<(Value, Option<i64>)>) {
    let limited = |(count, limit): (Value, Option<i64>)| {
        let limit = limit.map(|limit| b.index(limit));
        limit.map_or(count, |limit| b.binary(&arith::MINSI, count, limit))
    };
    let counts: Vec<Value> = axes.into_iter().map(limited).collect();
    let entries = Attr::i64_array(counts.iter().map(|&count| b.constant_int(count).unwrap_or(DYNAMIC)));
    let dynamic: Vec<Value> = counts.into_iter().filter(|&count| b.constant_int(count).is_none()).collect();
    b.op(&WORKGROUP_COUNT_HINT).operands(&dynamic).attr("static_sizes", entries).build();
}

/// This workgroup's number among all, and how many there are.
fn place_in_grid(b: &mut Builder) -> (Value, Value) {
    let start = (hal::workgroup_id(b, 0), hal::workgroup_count(b, 0));
    (1..3).fold(start, |(number, total), axis| {
        let (id, count) = (hal::workgroup_id(b, axis), hal::workgroup_count(b, axis));
        let before = b.binary(&arith::MULI, id, total);
        (b.binary(&arith::ADDI, before, number), b.binary(&arith::MULI, total, count))
    })
}
