//! Moves reshapes through generics, so that producers and consumers come to lie next to each other.

use super::merge::measure_outputs;
use super::pinned::Pinned;
use super::regroup::{Regrouping, Run, reshaped_by, unshaped};
use super::{host_ops, later_ops, reads};
use tilery_dialects::access::{self, reshape_groups};
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::symbolic::{self, Size, Symbol};
use tilery_ir::{Builder, Ir, Op, Value};
use tilery_passes::{Pass, remove_dead_ops, rewrite_greedily};

const ACROSS_REDUCTIONS: &str = "enable-reshape-movement-across-reductions";
/// Also what ends the splitting, which only ever adds loops.
const MOST_LOOPS: usize = 8;

pub(crate) static BUBBLE_UP_EXPAND_SHAPES: Pass = Pass::new(
    "iree-dispatch-creation-bubble-up-expand-shapes",
    "Moves reshapes that split axes up through generics, and those that join axes down",
    |ir, root, options| {
        let (crosses_reductions, ops) = (options.get(ACROSS_REDUCTIONS, false)?, host_ops(ir, root));
        let (pinned, blocks) = (Pinned::new(ir, &ops), crate::regions::host_blocks(ir, root));
        measure_outputs(ir, &ops);
        let may_split = |ir: &Ir, op: Op| {
            pinned.allows(ir, op)
                && ir.block_of(op).is_some_and(|block| blocks.contains(&block))
                && Generic::of(ir, op).is_regular()
                && (!access::is_reduction(ir, op) || (crosses_reductions && !access::is_anchor(ir, op)))
        };
        rewrite_greedily(ir, root, |b, op| match reshaped_by(b, op).and_then(|source| b.producer(source)) {
            Some(producer) => may_split(b, producer) && split_producer(b, producer, op).is_some(),
            None => may_split(b, op) && follow_an_input(b, op, Direction::Split, |_, _| true),
        });
        Ok(())
    },
)
.options(&[ACROSS_REDUCTIONS])
.optional(false);

pub(crate) static SINK_RESHAPES: Pass = Pass::new(
    "iree-dispatch-creation-sink-reshapes",
    "Moves a reshape between a computed tensor and an elementwise op to after that op",
    |ir, root, _| {
        let ops = host_ops(ir, root);
        let pinned = Pinned::new(ir, &ops);
        // One visit each, since two inputs may each want the op in a shape of their own.
        for op in ops {
            let is_computed = |ir: &Ir, source: Value| {
                let computes = |producer: Op| ir.def(producer).dialect() == "linalg" || access::is_anchor(ir, producer);
                ir.producer(source).is_some_and(|producer| computes(producer) && !ir.is(producer, &linalg::FILL))
            };
            if pinned.allows(ir, op)
                && Generic::of(ir, op).is_elementwise()
                && !linalg::inputs(ir, op).iter().any(|&input| is_computed(ir, input) && ir.uses(input).len() == 1)
            {
                follow_an_input(&mut Builder::before(ir, op), op, Direction::Any, is_computed);
            }
        }
        remove_dead_ops(ir, root);
        Ok(())
    },
)
.optional(false);

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    /// Loops are only split.
    Split,
    Any,
}

/// Builds at the reshape, since only there are its sizes known. No other reader may come before that.
fn split_producer(b: &mut Builder, producer: Op, reshape: Op) -> Option<()> {
    let is_reader = |&op: &Op| reads(b, op).iter().any(|read| b.results(producer).contains(read));
    (later_ops(b, producer).find(is_reader) == Some(reshape)).then_some(())?;
    let operand = linalg::inputs(b, producer).len() + b.position(b.operand(reshape, 0));
    let (result, target) = (b.result(reshape), symbolic::dims(b, b.result(reshape)));
    let measures_itself =
        target.iter().flat_map(Size::symbols).any(|symbol| matches!(symbol, Symbol::Dim(of, _) if of == result));
    (!measures_itself).then_some(())?;
    in_shape(b, producer, operand, &target, Direction::Split)?.apply(b, producer)
}

/// Gives `op` the shape that one of its inputs had before a reshape, if `is_wanted` holds for what was reshaped.
fn follow_an_input(b: &mut Builder, op: Op, direction: Direction, is_wanted: impl Fn(&Ir, Value) -> bool) -> bool {
    (0..linalg::inputs(b, op).len()).any(|input| {
        let source = unshaped(b, b.operand(op, input));
        source != b.operand(op, input)
            && is_wanted(b, source)
            && in_shape(b, op, input, &symbolic::dims(b, source), direction)
                .and_then(|plan| plan.apply(b, op))
                .is_some()
    })
}

/// The loops in which `op` has its operand in the shape `target`, or as near to that as it can.
fn in_shape(ir: &Ir, op: Op, operand: usize, target: &[Size], direction: Direction) -> Option<Regrouping> {
    Regrouping::new(ir, op, |generic, sizes| {
        let (indices, own) = (&generic.maps[operand].results, symbolic::dims(ir, ir.operand(op, operand)));
        let [from, to] =
            [&own[..], target].map(|sizes| (0..sizes.len()).filter(|&axis| !sizes[axis].is(1)).collect::<Vec<_>>());
        let pick = |sizes: &[Size], axes: &[usize]| axes.iter().map(|&axis| sizes[axis].clone()).collect::<Vec<_>>();
        let groups = reshape_groups(&pick(&own, &from), &pick(target, &to));
        let is_never_empty = |size: &Size| size.as_constant().is_some_and(|size| size > 0);
        let (mut runs, mut moves): (Vec<Run>, bool) = (Vec::new(), false);
        for (old, new) in groups.into_iter().filter(|(old, new)| !old.is_empty() && !new.is_empty()) {
            // Axes of one element go with the next longer one, or else with the last.
            let start = if new.start == 0 { 0 } else { to[new.start - 1] + 1 };
            let end = if new.end == to.len() { target.len() } else { to[new.end - 1] + 1 };
            // The totals are equal, which says nothing about these axes if others may be empty.
            let mut others = from[..old.start].iter().chain(&from[old.end..]);
            let is_exact = Size::product(&pick(&own, &from[old.clone()])) == Size::product(&target[start..end])
                || others.all(|&axis| is_never_empty(&own[axis]));
            let loops: Option<Vec<usize>> = from[old.clone()].iter().map(|&axis| indices[axis].as_dim()).collect();
            let is_once = |&dim: &usize| indices.iter().filter(|index| index.uses_dim(dim)).count() == 1;
            let is_allowed = is_exact && (direction == Direction::Any || old.len() == 1);
            if let Some(loops) = loops.filter(|loops| is_allowed && loops.iter().all(is_once)) {
                moves |= old.len() > 1 || new.len() > 1;
                runs.push(Run { loops, sizes: target[start..end].to_vec() });
            }
        }
        let units = (0..own.len()).filter(|&axis| own[axis].is(1)).filter_map(|axis| indices[axis].as_dim());
        let units: Vec<usize> = units.filter(|&dim| sizes[dim].is(1)).collect();
        moves |= direction == Direction::Any && (!units.is_empty() || to.len() < target.len());
        for dim in 0..sizes.len() {
            if !runs.iter().any(|run| run.loops.contains(&dim)) {
                runs.push(if units.contains(&dim) { Run::dropped(dim) } else { Run::kept(dim, sizes) });
            }
        }
        runs.sort_by_key(|run| run.loops[0]);
        (moves && runs.iter().map(|run| run.sizes.len()).sum::<usize>() <= MOST_LOOPS).then_some(runs)
    })
}
