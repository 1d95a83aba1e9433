//! Elementwise ops and reductions: a workgroup's share of each axis, and vectors along one axis and in each reduction.

use super::search::Choices;
use super::term::Term;
use super::{Given, LARGEST_TILE, Space, WIDEST_VECTOR};
use crate::select::ASSUMED_SIZE;
use tilery_dialects::access::{self, Access};
use tilery_dialects::linalg::{self, Generic, IteratorKind};
use tilery_dialects::linalg_ext;
use tilery_dialects::symbolic::Size;
use tilery_ir::Op;

const LAYOUT: &str = "a workgroup's share of each loop, and the vector sizes";
/// A workgroup with fewer steps than this costs more to take than to run.
const FEWEST_STEPS: i64 = 256;

pub(super) fn describe(space: &mut Space, Given { ir, shapes, target, kernel }: Given) -> Option<()> {
    let has_own_loops = |&op: &Op| ir.def(op).dialect() == "tilery" || linalg_ext::is_structured(ir, op);
    (!kernel.ops.iter().any(has_own_loops)).then_some(())?;
    let (root, result) = (kernel.root(ir), kernel.result(ir));
    let (dims, loops) = match ir.is(root, &linalg::GENERIC).then(|| Generic::of(ir, root)) {
        Some(generic) => (generic.output_maps()[0].as_projection()?, generic.loop_sizes(ir, shapes)),
        None => ((0..ir.ty(result).rank()).collect(), shapes.dims(ir, result)),
    };
    let lanes = kernel.can_vectorize(ir).then_some((target.vector_bytes / 4) as i64);
    let reductions: Vec<Op> = kernel.ops.iter().copied().filter(|&op| access::is_reduction(ir, op)).collect();

    // Tiles along an axis that a reduction does not depend on would each repeat it.
    let accesses = kernel.accesses(ir, shapes);
    let rows = |op: &Op| accesses.get(op).into_iter().flatten().fold(0, |rows, (_, access)| rows | access.loops());
    let shared = reductions.iter().fold(Access::of_result(ir.ty(result).shape()).enclosing, |all, op| all & rows(op));

    space.open(root, &loops, 2, LAYOUT);
    let (inner, mut widths, mut steps) = (access::vector_axis(ir.ty(result).shape()), Vec::new(), Term::from(1));
    let assumed = |dim: usize| loops[dim].as_constant().unwrap_or(ASSUMED_SIZE).max(1);
    for (axis, &dim) in dims.iter().enumerate() {
        let width = lanes.map(|lanes| {
            let choices = if inner == Some(axis) { widths_for(&loops[dim], lanes) } else { Choices::of([0]) };
            space.knob(&format!("vector_{dim}"), [1, dim], [0, WIDEST_VECTOR], choices)
        });
        let choices = match shared >> axis.min(63) & 1 {
            1 => Choices::tiles(&loops[dim], [1, 1 << 16], width.clone().unwrap_or(1.into())),
            _ => Choices::of([0]),
        };
        let tile = space.knob(&format!("workgroup_{dim}"), [0, dim], [0, LARGEST_TILE], choices);
        steps = steps * tile.within(assumed(dim));
        widths.extend(width);
    }
    at_most_one_vector(space, &widths, "parallel");
    if reductions.is_empty() {
        let all = dims.iter().fold(1i64, |all, &dim| all.saturating_mul(assumed(dim)));
        space.advice.push(steps.at_least(FEWEST_STEPS.min(all)));
    }

    let others = reductions.iter().copied().filter(|&op| op != root);
    for (number, op) in std::iter::once(root).chain(others).enumerate().filter(|(_, op)| reductions.contains(op)) {
        let generic = Generic::of(ir, op);
        let loops = generic.loop_sizes(ir, shapes);
        if op != root {
            space.open(op, &loops, 2, LAYOUT);
        }
        let Some(lanes) = lanes.filter(|_| linalg::combiners(ir, op).is_some()) else { continue };
        let width = |dim: usize| {
            let name = if op == root { format!("vector_{dim}") } else { format!("reduction{number}_vector_{dim}") };
            space.knob(&name, [1, dim], [0, WIDEST_VECTOR], widths_for(&loops[dim], lanes))
        };
        let widths: Vec<Term> = generic.loops_of(IteratorKind::Reduction).into_iter().map(width).collect();
        at_most_one_vector(space, &widths, "reduction");
    }
    Some(())
}

/// Scalars, and whole registers up to the length of the loop.
pub(super) fn widths_for(length: &Size, lanes: i64) -> Choices {
    let most = length.as_constant().map_or(i64::MAX, |length| if length > 1 { length.max(lanes) } else { 1 });
    Choices::of([1, lanes / 2, lanes, 2 * lanes, 4 * lanes, 8 * lanes].into_iter().filter(|&width| width <= most))
}

fn at_most_one_vector(space: &mut Space, widths: &[Term], kind: &str) {
    if widths.len() > 1 {
        let count = widths.iter().fold(Term::from(0), |count, width| count + width.at_most(1).choose(0, 1));
        space.require(count.at_most(1), format!("{{}} {kind} loops are on vectors, but only one may be"), &[&count]);
    }
}
