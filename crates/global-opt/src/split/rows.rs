//! Splits a reduction between loops that it already has, so that nothing is padded or reshaped.

use super::{MOST_RESULTS, candidates};
use crate::views;
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::linalg::{self, Generic, IteratorKind};
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_ir::{AffineMap, Builder, Ir, Op};
use tilery_passes::Pass;

pub static SPLIT_ROWS: Pass = Pass::new(
    "iree-dispatch-creation-split-reduction-ops",
    "Splits a large reduction with few results into one for each row and one over the rows",
    |ir, root, _| {
        for op in candidates(ir, root) {
            split(&mut Builder::before(ir, op), op);
        }
        Ok(())
    },
)
.optional(true);

const FEWEST_ELEMENTS: i64 = 1 << 15;
/// Shorter rows would spend their time in sums across lanes.
const SHORTEST_ROW: i64 = 128;

/// Vectors take many channels at once, so up to this number they make few workgroups.
const MOST_CHANNELS: i64 = 512;
const FEWEST_PIXELS: i64 = 1 << 12;

/// The innermost of `loops`, which are in the input's order, stay reductions until they make a long enough row.
fn rows_of_few_results(generic: &Generic, sizes: &[Size], mut loops: Vec<usize>) -> Option<Vec<usize>> {
    Size::product(sizes).as_constant().is_none_or(|elements| elements >= FEWEST_ELEMENTS).then_some(())?;
    let mut length = 1i64;
    while length < SHORTEST_ROW {
        let dim = loops.pop().filter(|&dim| generic.iterators[dim] == IteratorKind::Reduction)?;
        length = length.saturating_mul(sizes[dim].as_constant().unwrap_or(SHORTEST_ROW));
    }
    Some(loops)
}

/// For a statistic of each channel of a channels-last image, all loops but the one along a row of pixels.
fn rows_of_channels(generic: &Generic, sizes: &[Size], mut loops: Vec<usize>) -> Option<Vec<usize>> {
    let &[.., column, channel] = &loops[..] else { return None };
    let reduced = generic.loops_of(IteratorKind::Reduction);
    let pixels = Size::product(reduced.iter().map(|&dim| &sizes[dim]));
    let suits = reduced.contains(&column)
        && !reduced.contains(&channel)
        && (2..=MOST_CHANNELS).contains(&sizes[channel].as_constant()?)
        && sizes[column].as_constant().is_none_or(|length| length >= SHORTEST_ROW / 8)
        && pixels.as_constant().is_none_or(|pixels| pixels >= FEWEST_PIXELS);
    loops.retain(|&dim| dim != column);
    suits.then_some(loops)
}

/// The loops that tell the rows apart, if the op is one to split in this way.
pub(super) fn rows_of(ir: &Ir, op: Op, generic: &Generic, sizes: &[Size]) -> Option<Vec<usize>> {
    (generic.inputs.len() == 1 && linalg::combiners(ir, op)?.len() == 1).then_some(())?;
    let loops = generic.maps[0].as_projection().filter(|dims| dims.len() == sizes.len())?;
    let rows = match ir.ty(ir.result(op)).element_count() {
        Some(..=MOST_RESULTS) => rows_of_few_results(generic, sizes, loops)?,
        _ => rows_of_channels(generic, sizes, loops)?,
    };
    rows.iter().any(|&dim| generic.iterators[dim] == IteratorKind::Reduction && !sizes[dim].is(1)).then_some(rows)
}

fn split(b: &mut Builder, op: Op) -> Option<()> {
    let generic = Generic::of(b, op);
    let sizes = generic.loop_sizes(b, &mut Shapes::default());
    let rows = rows_of(b, op, &generic, &sizes)?;
    let (combiner, result) = (linalg::combiners(b, op)?[0].0, b.ty(b.result(op)).clone());
    let def = b.def(combiner);
    let neutral = b.constant(linalg::neutral_element(def.name, result.element()));
    let mut first = generic.clone();
    rows.iter().for_each(|&dim| first.iterators[dim] = IteratorKind::Parallel);
    first.outputs[0] = linalg::filled(b, neutral, &views::reordered(&sizes, &rows));
    first.maps[1] = AffineMap::projection(sizes.len(), rows.iter().copied());
    let kept = generic.maps[1].as_projection()?.into_iter().map(|dim| rows.iter().position(|&row| row == dim));
    let kept = AffineMap::projection(rows.len(), kept.collect::<Option<Vec<usize>>>()?);
    let body = b.regions(op)[0];
    let body = b.clone_region(body, &mut Default::default());
    let partial = first.build_with(b, body);
    let second = Generic::new(views::reordered(&generic.iterators, &rows))
        .input(b.result(partial), AffineMap::identity(rows.len()));
    let total = second.output(generic.outputs[0], kept).value(b, |b, args| b.binary(def, args[1], args[0]));
    b.replace_op(op, &[total]);
    Some(())
}
