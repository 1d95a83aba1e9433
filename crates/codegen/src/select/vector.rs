//! Tiles for elementwise ops and reductions.

use super::{Configs, assumed, balanced};
use crate::emit::gcd;
use crate::kernel::Kernel;
use tilery_dialects::access::{self, Access, Loops};
use tilery_dialects::flow;
use tilery_dialects::linalg::{self, Generic, IteratorKind, View};
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_dialects::target::Target;
use tilery_ir::{DYNAMIC, Ir, Op};

/// Elements read by one workgroup: some microseconds of work, so that taking a workgroup costs little.
const WORKGROUP_ELEMENTS: i64 = 8192;
/// A processor overlaps chains of sums of up to this length by itself.
const LONGEST_HIDDEN_CHAIN: i64 = 16;

pub(super) fn configure(ir: &Ir, shapes: &mut Shapes, target: &Target, kernel: &Kernel) -> Configs {
    let (root, shape) = (kernel.root(ir), ir.ty(kernel.result(ir)).shape());
    let (accesses, all) = (kernel.accesses(ir, shapes), Access::of_result(shape).enclosing);
    let lanes = if kernel.can_vectorize(ir) { (target.vector_bytes / 4) as i64 } else { 1 };
    let inner = access::vector_axis(shape);
    let has_axis = |loops: Loops, axis: usize| loops >> axis.min(63) & 1 == 1;

    let run = run_of_joined_rows(ir, kernel, lanes);
    let within_runs = |width: i64| if width > lanes { gcd(width, run) } else { width };

    let (mut configs, mut distributed, mut work, mut width) = (Configs::new(), all, 1i64, 2 * lanes);
    for &op in kernel.ops.iter().filter(|&&op| access::is_reduction(ir, op)) {
        let generic = Generic::of(ir, op);
        let sizes = generic.loop_sizes(ir, shapes);
        let rows = accesses.get(&op).into_iter().flatten().fold(0, |rows, (_, access)| rows | access.loops());
        distributed &= rows;
        if rows & all == all {
            let reduced = generic.loops_of(IteratorKind::Reduction).into_iter().map(|dim| assumed(ir, &sizes[dim]));
            work = work.saturating_add(reduced.fold(1, i64::saturating_mul));
        }
        let along = contiguous_reduction_loop(ir, &generic, &sizes);
        if inner.is_some_and(|axis| has_axis(rows, axis)) {
            // Several vectors at once hide the latency of the chain of sums.
            width = if along.is_some() || width == 1 { 1 } else { 4 * lanes };
        }
        let mut widths = vec![0; generic.loops()];
        if let Some(dim) = along.filter(|_| lanes > 1 && linalg::combiners(ir, op).is_some()) {
            widths[dim] = within_runs(fitting_width(sizes[dim].static_or_dynamic(), 4 * lanes, lanes));
        }
        configs.push((op, vec![vec![0; generic.loops()], widths]));
    }

    let (mut tiles, mut widths) = (vec![0; shape.len()], vec![0; shape.len()]);
    if let Some(axis) = inner {
        widths[axis] = match shape[axis] {
            _ if lanes == 1 => 1,
            // Lowering finishes such a row with narrower vectors.
            size if width > 2 * lanes && (size >= width || size == DYNAMIC) && work > LONGEST_HIDDEN_CHAIN => width,
            size => within_runs(fitting_width(size, width, lanes)),
        };
    }
    let sizes = shapes.dims(ir, kernel.result(ir));
    let size_of = |axis: usize| assumed(ir, &sizes[axis]).max(1);
    let whole = (0..shape.len()).filter(|&axis| !has_axis(distributed, axis));
    let mut budget = whole.fold(WORKGROUP_ELEMENTS / work, |budget, axis| budget / size_of(axis));
    for axis in (0..shape.len()).rev().filter(|&axis| has_axis(distributed, axis)) {
        let unit = widths[axis].max(1);
        tiles[axis] = match shape[axis] {
            DYNAMIC => (budget / unit).max(1) * unit,
            size => balanced(size, budget, unit),
        };
        budget /= size_of(axis);
    }
    with_root_sizes(ir, root, configs, [tiles, widths])
}

/// At most `widest`, and narrower if that leaves no tail.
fn fitting_width(size: i64, widest: i64, lanes: i64) -> i64 {
    if size == DYNAMIC {
        return widest.min(2 * lanes);
    }
    // LLVM splits other widths into scalars wherever they cross a branch.
    let mut widths = std::iter::successors(Some(widest), |width| Some(width / 2)).take_while(|&width| width >= lanes);
    widths.find(|width| size % width == 0).unwrap_or(if size > 8 * widest { widest } else { widest.min(lanes) })
}

/// Rows that a reshape joins after a transpose, as attention's heads are, lie apart in memory, so a vector across two is
/// a gather. This divides the lengths of all such rows that hold whole vectors, and is 0 if there are none.
fn run_of_joined_rows(ir: &Ir, kernel: &Kernel, lanes: i64) -> i64 {
    let length = |&reshape: &Op| {
        let source = ir.is(reshape, &flow::TENSOR_RESHAPE).then(|| ir.operand(reshape, 0))?;
        let transposes = !View::of(ir, ir.producer(source)?)?.map.is_identity();
        let (row, joined) = (*ir.ty(source).shape().last()?, *ir.ty(ir.result(reshape)).shape().last()?);
        (transposes && row > 0 && row % lanes == 0 && joined != row && (joined == DYNAMIC || joined > row))
            .then_some(row)
    };
    kernel.ops.iter().filter_map(length).fold(0, gcd)
}

/// The reduction loop that runs along the rows of the largest input, if one does.
pub(crate) fn contiguous_reduction_loop(ir: &Ir, generic: &Generic, sizes: &[Size]) -> Option<usize> {
    let loops_used =
        |map: &tilery_ir::AffineMap| (0..sizes.len()).filter(|&dim| map.uses_dim(dim) && !sizes[dim].is(1)).count();
    let inputs = generic.operands().take(generic.inputs.len());
    let (input, map) = inputs.min_by_key(|(_, map)| std::cmp::Reverse(loops_used(map)))?;
    let axis = ir.ty(input).shape().iter().rposition(|&size| size != 1)?;
    map.results[axis].as_dim().filter(|&dim| generic.iterators[dim] == IteratorKind::Reduction)
}

/// Adds sizes by axis of the result to the root's sizes by loop.
fn with_root_sizes(ir: &Ir, root: Op, mut configs: Configs, by_axis: [Vec<i64>; 2]) -> Configs {
    let known = configs.iter().position(|(op, _)| *op == root).map(|position| configs.remove(position).1);
    if !ir.is(root, &linalg::GENERIC) {
        configs.push((root, by_axis.to_vec()));
        return configs;
    }
    let generic = Generic::of(ir, root);
    let mut levels = known.unwrap_or_else(|| vec![vec![0; generic.loops()]; 2]);
    for (axis, dim) in generic.output_maps()[0].as_projection().expect("the root is regular").into_iter().enumerate() {
        (levels[0][dim], levels[1][dim]) = (by_axis[0][axis], by_axis[1][axis]);
    }
    configs.push((root, levels));
    configs
}
