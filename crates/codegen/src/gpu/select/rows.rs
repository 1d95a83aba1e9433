//! Sizes for kernels in which a subgroup or a workgroup goes along each row.

use super::Request;
use super::reads::{Reads, fitting_lanes};
use super::stated::{Lanes, Stated};
use super::threads::trips;
use crate::emit::can_reorder;
use crate::gpu::config::{Kind, Nest, Tiles};
use crate::kernel::Kernel;
use crate::select::{assumed, ceil_div};
use tilery_dialects::symbolic::Size;
use tilery_ir::{Ir, Result};

/// One thread does a shorter row by itself.
const SHORTEST_ROW: i64 = 32;
/// Fewer rows than this leave most of a GPU idle if a thread takes each, and so does a subgroup for each of [`MANY_ROWS`].
const FEW_ROWS: i64 = 256;
const MANY_ROWS: i64 = 1024;
/// The most vectors of a row that a subgroup takes, where there are few rows and where there are many.
const MOST_ROUNDS: [i64; 2] = [2, 8];

/// The axes of the result that lie along the rows. Without a reduction, that is the last.
fn axes_within_rows(nest: &Nest, reads: &Reads) -> Vec<usize> {
    match reads.reductions.is_empty() {
        true => Vec::from_iter(nest.innermost()),
        false => (0..nest.sizes.len()).filter(|&axis| !reads.is_row[axis]).collect(),
    }
}

fn elements(ir: &Ir, nest: &Nest, axes: impl Iterator<Item = usize>) -> i64 {
    axes.map(|axis| assumed(ir, &nest.sizes[axis])).fold(1, i64::saturating_mul)
}

pub(super) fn suits(ir: &Ir, kernel: &Kernel, nest: &Nest, reads: &Reads, stated: &Stated) -> bool {
    let tiles_rows = stated.thread.iter().flatten().zip(&reads.is_row).any(|(&size, &is_row)| is_row && size > 0);
    let is_possible = nest.kind == Kind::Elements && kernel.can_vectorize(ir) && !reads.reductions.is_empty();
    if !is_possible || stated.is_for_teams || tiles_rows || stated.read_along.is_some() {
        return is_possible && stated.is_for_teams;
    }
    let within = axes_within_rows(nest, reads);
    let rows = elements(ir, nest, (0..nest.sizes.len()).filter(|axis| !within.contains(axis)));
    let has_long_results = nest.innermost().is_some_and(|last| within.contains(&last))
        && elements(ir, nest, within.iter().copied()) >= SHORTEST_ROW;
    has_long_results
        || reads.reductions.iter().any(|it| {
            let least = if it.is_contiguous {
                SHORTEST_ROW
            } else if rows < FEW_ROWS {
                FEW_ROWS
            } else {
                i64::MAX
            };
            it.steps >= least && can_reorder(ir, it.op)
        })
}

/// Returns the tiles, the lanes of the reductions, and the threads of a workgroup.
pub(super) fn choose(
    ir: &Ir,
    nest: &Nest,
    reads: &Reads,
    stated: &Stated,
    request: &Request,
) -> Result<(Tiles, Lanes, i64)> {
    let (within, axes) = (axes_within_rows(nest, reads), 0..nest.sizes.len());
    let one_row = Vec::from_iter(axes.clone().map(|axis| i64::from(!within.contains(&axis))));
    let rows = elements(ir, nest, axes.clone().filter(|&axis| one_row[axis] == 1));
    let lengths = reads.reductions.iter().map(|reduction| reduction.steps);
    let longest = lengths.fold(elements(ir, nest, within.iter().copied()), i64::max);
    let is_known =
        nest.sizes.iter().chain(reads.reductions.iter().flat_map(|it| &it.sizes)).all(|it| it.as_constant().is_some());
    let is_short = longest <= request.subgroup_size * reads.lanes * MOST_ROUNDS[usize::from(rows >= MANY_ROWS)];
    // Rows of unknown length are taken to be long if they are few.
    let is_short = is_short && (is_known || rows >= FEW_ROWS);
    let last_row_axis = axes.clone().rfind(|&axis| one_row[axis] == 1 && !nest.sizes[axis].is(1));
    let is_open = stated.workgroup.is_none() && stated.subgroup.is_none() && !stated.is_for_teams;
    let (mut workgroup, mut subgroup) = (stated.workgroup.clone().or(stated.subgroup.clone()), stated.subgroup.clone());
    if let Some(axis) = last_row_axis.filter(|_| is_open && is_short && request.has_subgroups()) {
        let mut several = one_row.clone();
        several[axis] = assumed(ir, &nest.sizes[axis]).min(request.most_threads() / request.subgroup_size);
        (workgroup, subgroup) = (Some(several), Some(one_row.clone()));
    }
    let workgroup = workgroup.unwrap_or(one_row);
    let threads = match &subgroup {
        Some(subgroup) => {
            request.threads_for(trips(ir, nest, &workgroup, subgroup).saturating_mul(request.subgroup_size))
        }
        // Each halving of the threads saves a barrier.
        None if is_open && is_short && !request.gpu.has_subgroup_arithmetic() => request.threads_for(1),
        None if is_known || is_short => request.threads_for(ceil_div(longest, reads.lanes)),
        None => request.most_threads(),
    };
    let team = if subgroup.is_some() { request.subgroup_size } else { threads };

    let mut thread = stated.thread.clone().unwrap_or_else(|| lanes_along(ir, &nest.sizes, &within, team, reads.lanes));
    // IREE's users write 1 for a thread's share of a row.
    axes.filter(|axis| !within.contains(axis)).for_each(|axis| thread[axis] *= i64::from(thread[axis] > 1));
    let mut lanes = stated.lanes_in_team(ir, team)?;
    for it in reads.reductions.iter().filter(|it| can_reorder(ir, it.op)) {
        if lanes.iter().all(|(op, _)| *op != it.op) {
            let widest = if it.is_contiguous { reads.lanes } else { 1 };
            lanes.push((it.op, lanes_along(ir, &it.sizes, &it.dims, team, widest)));
        }
    }
    Ok((Tiles { workgroup, subgroup, thread, read_along: stated.read_along }, lanes, threads))
}

/// A thread's lanes by loop: some along the last of `dims`, and one along as many before it as the team needs to be busy.
fn lanes_along(ir: &Ir, sizes: &[Size], dims: &[usize], team: i64, widest: i64) -> Vec<i64> {
    let (mut lanes, mut joined) = (vec![0; sizes.len()], Size::from(1));
    for &dim in dims.iter().rev() {
        if joined.as_constant().is_some_and(|steps| steps < team * widest) {
            (lanes[dim], joined) = (1, joined * &sizes[dim]);
        }
    }
    if let Some(&last) = dims.last() {
        let busy = if joined.as_constant().is_some() { ceil_div(assumed(ir, &joined), team) } else { widest };
        lanes[last] = fitting_lanes(&joined, widest.min((busy as u64).next_power_of_two() as i64));
    }
    lanes
}
