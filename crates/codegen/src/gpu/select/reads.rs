//! What selection needs to know of how a kernel reads memory.

use crate::gpu::config::{Kind, MOST_LANES, Nest};
use crate::kernel::Kernel;
use crate::select::{assumed, contiguous_reduction_loop};
use tilery_dialects::access::{self, Access, Loops};
use tilery_dialects::linalg::{Generic, IteratorKind};
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_dialects::{iree_codegen, iree_tensor_ext as ext};
use tilery_ir::{AffineMap, HashMap, Ir, Op, Value};

/// The most that one instruction moves for a thread.
const ACCESS_BYTES: i64 = 16;

pub(super) struct Reduction {
    pub op: Op,
    /// The size of each of its loops.
    pub sizes: Vec<Size>,
    /// The loops that it reduces. One that runs along memory is the last.
    pub dims: Vec<usize>,
    pub is_contiguous: bool,
    pub steps: i64,
}

pub(super) struct Reads {
    pub accesses: HashMap<Op, Vec<(usize, Access)>>,
    pub reductions: Vec<Reduction>,
    /// By axis: whether all reductions depend on it. Tiles along any other would each repeat one.
    pub is_row: Vec<bool>,
    /// How many of the widest elements one access moves.
    pub lanes: i64,
    /// Whether a vector along the last axis needs neither gathers nor masks.
    pub is_contiguous: bool,
    /// Another axis than the last, if all the large operands lie along that.
    pub lie_along: Option<usize>,
}

pub(super) fn bit(axis: usize) -> Loops {
    1 << axis.min(63)
}

impl Reads {
    pub fn of(ir: &Ir, shapes: &mut Shapes, kernel: &Kernel, nest: &Nest) -> Self {
        let is_load = |&op: &Op| ir.is(op, &ext::DISPATCH_TENSOR_LOAD) || ir.is(op, &iree_codegen::LOAD_FROM_BUFFER);
        let (accesses, result) = (kernel.accesses(ir, shapes), ir.ty(kernel.result(ir)));
        let (all, inner) = (Access::of_result(result.shape()).enclosing, nest.innermost().map_or(0, bit));
        let of_op = |op: Op| accesses.get(&op).into_iter().flatten().map(|(_, access)| access);
        let (mut reductions, mut rows) = (Vec::new(), Loops::MAX);
        for &op in kernel.ops.iter().filter(|&&op| access::is_reduction(ir, op) && nest.kind == Kind::Elements) {
            rows &= of_op(op).fold(!all, |rows, access| rows | access.loops());
            reductions.push(Reduction::of(ir, shapes, op));
        }
        let (mut is_contiguous, mut along, mut widest) = (true, Vec::new(), result.element().storage_bytes());
        for load in kernel.ops.iter().copied().filter(is_load).filter(|_| nest.kind == Kind::Elements) {
            let ty = ir.ty(ir.result(load));
            let last = ty.shape().iter().rposition(|&size| size != 1);
            for access in of_op(load).filter(|access| access.loops() != Loops::MAX) {
                let (before, last) = last.map_or((&[][..], 0), |last| (&access.axes[..last], access.axes[last]));
                let is_strided = last & inner == 0 && before.iter().any(|loops| loops & inner != 0);
                is_contiguous &= !(is_strided || (access.is_guarded && access.repeats && last & inner != 0));
                if access.loops() & all == all {
                    along.push(last);
                    widest = widest.max(ty.element().storage_bytes());
                }
            }
        }
        let common = along.iter().fold(if along.is_empty() { 0 } else { all }, |common, last| common & last);
        let lie_along = (common != 0 && along.iter().all(|last| last & inner == 0)).then(|| common.ilog2() as usize);
        Self {
            is_row: (0..nest.sizes.len()).map(|axis| rows & bit(axis) != 0).collect(),
            lanes: (ACCESS_BYTES / widest.unwrap_or(8).max(1) as i64).clamp(1, MOST_LANES),
            accesses,
            reductions,
            is_contiguous,
            lie_along,
        }
    }
}

impl Reduction {
    fn of(ir: &Ir, shapes: &mut Shapes, op: Op) -> Self {
        let generic = Generic::of(ir, op);
        let (sizes, mut dims) = (generic.loop_sizes(ir, shapes), generic.loops_of(IteratorKind::Reduction));
        let along = contiguous_reduction_loop(ir, &generic, &sizes);
        dims.sort_by_key(|&dim| (!sizes[dim].is(1), Some(dim) == along));
        // The factors of a product may lie in different directions, and then threads do better along the result's rows.
        let lies_across = |(input, map): (Value, &AffineMap)| {
            let last = ir.ty(input).shape().iter().rposition(|&size| size != 1).map(|axis| &map.results[axis]);
            let is_long = |dim: usize| !sizes[dim].is(1);
            dims.iter().any(|&dim| is_long(dim) && map.uses_dim(dim))
                && last.is_some_and(|last| !dims.iter().any(|&dim| last.uses_dim(dim)))
        };
        let is_contiguous = along.is_some() && !generic.operands().take(generic.inputs.len()).any(lies_across);
        let steps = dims.iter().map(|&dim| assumed(ir, &sizes[dim])).fold(1, i64::saturating_mul);
        Self { op, sizes, dims, is_contiguous, steps }
    }
}

/// The most lanes, up to `widest`, that leave no tail in a row of this size, as far as that is known.
pub(super) fn fitting_lanes(size: &Size, widest: i64) -> i64 {
    size.as_constant().map_or(widest, |size| crate::emit::gcd(size, widest))
}
