//! Loops that are mapped to subgroups and threads become the code of one thread.

use super::launch::{is_shared_loop, tells_threads_apart};
use super::{Launch, lanes};
use crate::emit::gcd;
use crate::lower::{self, tile};
use crate::{kernel, steps};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::iree_codegen::{self, INDEX_HINT, Workers};
use tilery_dialects::scf::parallel::FORALL;
use tilery_dialects::symbolic::Size;
use tilery_dialects::target::Target;
use tilery_dialects::{gpu, iree_gpu, scf};
use tilery_ir::{Attr, Builder, InsertPoint, Ir, Op, Result, Traits, Type, Value};
use tilery_passes::{Pass, remove_dead_ops};

pub static DISTRIBUTE: Pass = Pass::new(
    "iree-codegen-gpu-distribute",
    "Has each thread take its trips of the loops that are mapped to subgroups and threads, by its id",
    |ir, root, _| kernel::for_each_function(ir, root, distribute_all),
);

pub static GUARD_SERIAL_KERNELS: Pass = Pass::new(
    "tilery-gpu-guard-serial-kernels",
    "Leaves a kernel that does not tell threads apart to the first thread of each workgroup",
    |ir, root, _| kernel::for_each_function(ir, root, guard),
);

pub(crate) fn distribute_all(ir: &mut Ir, function: Op) -> Result<()> {
    if !tile::holders(ir, function).into_iter().any(|holder| super::is_configured(ir, holder)) {
        return Ok(());
    }
    // Only the loops say which threads share a vector.
    lanes::distribute_all(ir, function)?;
    let loops = Vec::from_iter(ir.find_all(function, &FORALL).into_iter().filter(|&op| is_shared_loop(ir, op)));
    let teams = loops.iter().map(|&forall| prepare(ir, forall)).collect::<Result<Vec<_>>>()?;
    for (&forall, (launch, team)) in loops.iter().zip(teams) {
        distribute(&mut Builder::before(ir, forall), forall, &launch, team);
    }
    if !loops.is_empty() {
        remove_dead_ops(ir, function);
    }
    Ok(())
}

/// Checks the loop and has all threads wait after it if they must. Returns how many come to it together.
fn prepare(ir: &mut Ir, forall: Op) -> Result<(Launch, i64)> {
    let (launch, workers) = (Launch::of(ir, forall)?, iree_codegen::workers_of(ir, forall));
    let around = Vec::from_iter(ir.ancestors(forall).filter(|&outer| outer != forall && is_shared_loop(ir, outer)));
    let is_of_subgroups = |&outer: &Op| iree_codegen::workers_of(ir, outer) == Some(Workers::Subgroups);
    if !around.is_empty() && (workers != Some(Workers::Threads) || !around.iter().all(is_of_subgroups)) {
        let error = ir.error(forall, "is mapped to threads that a loop around it has shared out already");
        return Err(error.help("only a loop over threads may stand in one over subgroups"));
    } else if !ir.results(forall).is_empty() {
        let error = ir.error(forall, "is mapped to threads, so it must write to memory and give no tensor");
        return Err(error.help("write its body on buffers"));
    } else if let Some(&barrier) = ir.find_all(forall, &gpu::BARRIER).first() {
        let error = ir.error(barrier, "stands in a loop that is mapped to threads, so not all of them come to it");
        return Err(error.help("end the loop before the barrier, and start another after it"));
    } else if let Some(&outer) = around.first().filter(|&&outer| is_followed_by_accesses(ir, forall, Some(outer))) {
        let error = ir.error(outer, "uses memory after its inner loop over threads, for which a subgroup cannot wait");
        return Err(error.help("do that in another loop over subgroups"));
    } else if workers == Some(Workers::Subgroups) {
        launch.require_subgroups(ir, forall)?;
    }
    if around.is_empty() && launch.threads() > 1 && is_followed_by_accesses(ir, forall, None) {
        let after = InsertPoint::after(ir, forall);
        gpu::barrier(&mut Builder::before(ir, forall).at(after));
    }
    let team = launch.team_at(ir, forall);
    Ok((launch, team))
}

/// Whether memory is used again after the loop, before the end of `limit` or of its step, and before a barrier.
fn is_followed_by_accesses(ir: &Ir, forall: Op, limit: Option<Op>) -> bool {
    let is_end = |op: Op| Some(op) == limit || steps::is_step(ir, op) || ir.has(op, Traits::FUNCTION);
    let uses_memory = |op: Op| !ir.is_pure(op) && ir.operands(op).iter().any(|&operand| ir.ty(operand).is_memref());
    for inner in std::iter::successors(Some(forall), |&op| ir.parent(op)).take_while(|&op| !is_end(op)) {
        if ir.is(inner, &scf::FOR) || ir.is(inner, &scf::WHILE) {
            return true;
        }
        for later in std::iter::successors(ir.next(inner), |&op| ir.next(op)) {
            if ir.is(later, &gpu::BARRIER) {
                return false;
            } else if uses_memory(later) || ir.descendants(later).into_iter().any(uses_memory) {
                return true;
            }
        }
    }
    false
}

/// The quotient, with a hint if neighbouring lanes are known to agree on it, as each `run` of them do.
pub(super) fn quotient(b: &mut Builder, number: Value, divisor: Value, run: i64) -> Value {
    let quotient = b.binary(&arith::DIVUI, number, divisor);
    if run <= 1 || b.constant_int(quotient).is_some() {
        return quotient;
    }
    b.op(&INDEX_HINT).operand(quotient).attr("hint", iree_gpu::lane_constant(run)).value(Type::Index)
}

fn distribute(b: &mut Builder, forall: Op, launch: &Launch, team: i64) {
    let counters = lower::counters(b, forall);
    let total = Size::product(counters.iter().map(|counter| &counter.trips));
    let (mut first, mut workers) = (launch.number_in(b, team), team);
    let is_of_threads = iree_codegen::workers_of(b, forall) == Some(Workers::Threads);
    if !is_of_threads {
        let lanes = b.index(launch.subgroup_size);
        (first, workers) = (quotient(b, first, lanes, launch.subgroup_size), team / launch.subgroup_size);
    }
    let (end, stride) = (total.materialize(b), b.index(workers));
    let (mut number, mut block) = (first, None);
    match total.as_constant() {
        Some(total) if total == workers => {}
        Some(total) if total < workers => {
            let has_work = b.cmpi(IntPredicate::Slt, first, end);
            let branch = scf::if_then(b, has_work, |_| {});
            block = Some(b.body(branch));
        }
        _ => drop(scf::for_loop(b, first, end, stride, &[], |b, counter, _| {
            (number, block) = (counter, Some(b.point.block(b)));
            Vec::new()
        })),
    }
    block.into_iter().for_each(|block| b.point = InsertPoint::Before(b.terminator(block)));
    // Only the threads of whole subgroups are known to be neighbouring lanes.
    let aligned = if is_of_threads && launch.has_subgroups { launch.subgroup_size } else { 1 };
    let (mut args, mut inner) = (vec![number; counters.len()], Size::from(1));
    for (rank, counter) in counters.iter().enumerate().rev() {
        let [divisor, trips, step, lower] =
            [&inner, &counter.trips, &counter.step, &counter.lower].map(|it| it.materialize(b));
        let mut trip = quotient(b, number, divisor, gcd(inner.as_constant().unwrap_or(1), aligned));
        if rank > 0 {
            trip = b.binary(&arith::REMUI, trip, trips);
        }
        let distance = b.binary(&arith::MULI, trip, step);
        args[counter.position] = b.binary(&arith::ADDI, distance, lower);
        inner = inner * &counter.trips;
    }
    let (body, point) = (b.body(forall), b.point);
    b.inline_block(body, point, &args);
    b.erase(forall);
}

/// Before a loop's trips are run in turn by one workgroup: the next must not overwrite what threads still read.
pub(crate) fn separate_trips(ir: &mut Ir, forall: Op) {
    let end = ir.terminator(ir.body(forall));
    let has_waited = ir.previous(end).is_some_and(|last| ir.is(last, &gpu::BARRIER));
    if !has_waited && !ir.find_all(forall, &gpu::BARRIER).is_empty() {
        gpu::barrier(&mut Builder::before(ir, end));
    }
}

/// A kernel that calls a microkernel with several threads leaves it to that to tell them apart.
fn guard(ir: &mut Ir, function: Op) -> Result<()> {
    let export = kernel::export_of(ir, function).filter(|&export| Target::of(ir, export).is_gpu());
    let Some(size) = export.and_then(|export| ir.attr(export, "workgroup_size")).and_then(Attr::to_ints) else {
        return Ok(());
    };
    let (launch, body) = (Launch::checked(ir, function, &size, None)?, ir.body(function));
    let calls = ir.descendants(function).into_iter().any(|op| ir.has(op, Traits::CALL));
    let (mut work, end) = (ir.ops(body), ir.terminator(body));
    work.pop();
    if launch.threads() == 1 || work.is_empty() || calls || tells_threads_apart(ir, function) {
        return Ok(());
    } else if ir.child_blocks(function).count() > 1 {
        let error = ir.error(function, "has several blocks and several threads, which would all do the same");
        return Err(error.help("give it a workgroup_size of 1"));
    }
    ir.find_all(function, &gpu::BARRIER).into_iter().for_each(|barrier| ir.erase(barrier));
    work.retain(|&op| ir.is_live(op));
    let b = &mut Builder::before(ir, end);
    let (id, zero) = (launch.thread_id(b), b.index(0));
    let is_first = b.cmpi(IntPredicate::Eq, id, zero);
    scf::if_then(b, is_first, |b| work.into_iter().for_each(|op| b.ir.move_op(op, b.point)));
    Ok(())
}
