//! Tiles for kernels in which each thread computes its own elements. Neighbouring threads get neighbours in memory.

use super::Request;
use super::reads::{Reads, fitting_lanes};
use super::stated::{Lanes, Stated};
use crate::gpu::config::{Kind, Nest, Tiles};
use crate::select::{assumed, balanced, ceil_div};
use crate::size_bounds;
use tilery_ir::Ir;

/// The side of a tile that is transposed in workgroup memory, and the least that repays it.
const TRANSPOSED_SIDE: i64 = 32;
const SHORTEST_SIDE: i64 = 16;
/// With fewer elements than this, work on each is better spread over more threads than done on vectors.
const FEWEST_FOR_VECTORS: i64 = 1 << 16;
const FEW_THREADS: i64 = 1 << 15;
/// One long row has one tail, which costs less than narrow accesses.
const LONG_ROW: i64 = 1024;

/// Returns the tiles, the lanes of the reductions, and the threads of a workgroup.
pub(super) fn choose(
    ir: &Ir,
    nest: &Nest,
    reads: &Reads,
    stated: &Stated,
    request: &Request,
    has_vectors: bool,
) -> (Tiles, Lanes, i64) {
    let (axes, lanes) = (nest.sizes.len(), stated.lanes_in_threads());
    let is_open = has_vectors && stated.is_empty();
    if let Some(axis) = stated.read_along.or_else(|| transposed_axis(ir, nest, reads).filter(|_| is_open)) {
        let side = |each: usize| if each == axis || Some(each) == nest.innermost() { TRANSPOSED_SIDE } else { 1 };
        let workgroup = stated.workgroup.clone().unwrap_or_else(|| (0..axes).map(side).collect());
        let (subgroup, thread) = (stated.subgroup.clone(), stated.thread.clone().unwrap_or(vec![0; axes]));
        return (Tiles { workgroup, subgroup, thread, read_along: Some(axis) }, lanes, request.most_threads());
    }
    let thread = stated.thread.clone().unwrap_or_else(|| thread_tile(ir, nest, reads, has_vectors));
    let workgroup = stated.workgroup.clone().or(stated.subgroup.clone());
    let workgroup = workgroup.unwrap_or_else(|| {
        // Where threads are few and each has much to do, small workgroups spread them over more processors.
        let is_busy = nest.kind != Kind::Elements || !reads.reductions.is_empty();
        let are_few = trips(ir, nest, &vec![0; axes], &thread) < FEW_THREADS;
        let threads = if is_busy && are_few { request.threads_for(1) } else { request.most_threads() };
        workgroup_tile(ir, nest, &thread, threads, request.subgroup_size)
    });
    let threads = match &stated.subgroup {
        Some(subgroup) => trips(ir, nest, &workgroup, subgroup).saturating_mul(request.subgroup_size),
        None => trips(ir, nest, &workgroup, &thread),
    };
    (
        Tiles { workgroup, subgroup: stated.subgroup.clone(), thread, read_along: None },
        lanes,
        request.threads_for(threads),
    )
}

fn transposed_axis(ir: &Ir, nest: &Nest, reads: &Reads) -> Option<usize> {
    let (axis, last) = (reads.lie_along?, nest.innermost()?);
    let is_long = |axis: usize| assumed(ir, &nest.sizes[axis]) >= SHORTEST_SIDE;
    (reads.reductions.is_empty() && axis < last && is_long(axis) && is_long(last)).then_some(axis)
}

/// How many tiles of the `inner` sizes cover one of the `outer`.
pub(super) fn trips(ir: &Ir, nest: &Nest, outer: &[i64], inner: &[i64]) -> i64 {
    let along = |axis: usize| {
        let length = match outer[axis] {
            0 => assumed(ir, &nest.sizes[axis]),
            size => size.min(size_bounds::of_size(ir, &nest.sizes[axis]).1),
        };
        if inner[axis] == 0 { 1 } else { ceil_div(length, inner[axis]) }
    };
    (0..outer.len()).map(along).fold(1, i64::saturating_mul)
}

fn thread_tile(ir: &Ir, nest: &Nest, reads: &Reads, has_vectors: bool) -> Vec<i64> {
    let mut tile =
        Vec::from_iter((0..nest.sizes.len()).map(|axis| i64::from(nest.is_shared[axis] && reads.is_row[axis])));
    let elements = nest.sizes.iter().map(|size| assumed(ir, size)).fold(1, i64::saturating_mul);
    let is_light = nest.kind == Kind::Elements && reads.reductions.is_empty();
    let suits_vectors = has_vectors
        && reads.is_contiguous
        && (is_light || elements >= FEWEST_FOR_VECTORS)
        && !reads.reductions.iter().any(|reduction| reduction.is_contiguous);
    if let Some(axis) = nest.innermost().filter(|&axis| suits_vectors && tile[axis] == 1 && nest.takes_vectors[axis]) {
        let is_one_long_row = elements >= LONG_ROW && nest.sizes[axis].is(elements);
        tile[axis] = if is_one_long_row { reads.lanes } else { fitting_lanes(&nest.sizes[axis], reads.lanes) };
    }
    tile
}

/// Spends the threads on the axes from the last to the first.
fn workgroup_tile(ir: &Ir, nest: &Nest, thread: &[i64], mut threads: i64, subgroup_size: i64) -> Vec<i64> {
    let mut tile = vec![0; thread.len()];
    let is_split = |axis: usize| thread[axis] != 0 && !nest.sizes[axis].is(1);
    for axis in (0..thread.len()).rev().filter(|&axis| thread[axis] != 0) {
        let most = size_bounds::of_size(ir, &nest.sizes[axis]).1.clamp(1, 1 << 40);
        let (needed, unit) = (ceil_div(most, thread[axis]), subgroup_size.min(threads));
        let taken = match nest.sizes[axis].as_constant() {
            Some(_) if needed > threads => balanced(needed, threads, unit),
            // A row of unknown length may be short.
            None if (0..axis).any(is_split) => needed.min(unit),
            _ => needed.min(threads),
        };
        (tile[axis], threads) = (taken.saturating_mul(thread[axis]), threads / taken);
    }
    tile
}
