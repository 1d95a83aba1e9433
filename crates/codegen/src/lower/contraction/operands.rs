//! Reads a contraction's factors, converted to the type of its sums.

use super::plan::Plan;
use super::{Block, Depth};
use crate::emit::{Buffer, Emitter};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::linalg::Contraction;
use tilery_dialects::symbolic::Size;
use tilery_ir::Value;

/// The element of input number `side` at `loops`, after the conversions that the op's body applies to it.
pub(super) fn factor(e: &mut Emitter, plan: &Plan, side: usize, loops: &[Size]) -> Value {
    let generic = &plan.contraction.generic;
    let element = e.mapped_element(generic.inputs[side], &generic.maps[side], loops);
    let converted = Contraction::conversions(&e.b, plan.op, side).into_iter().fold(element, |value, cast| {
        let (def, ty) = (e.b.def(cast), e.b.ty(e.b.result(cast)).clone());
        e.b.cast(def, value, &ty)
    });
    e.b.cast(&arith::EXTF, converted, &plan.accumulator)
}

/// Local memory for the block's part of the right-hand side: `[panel, reduction…, column]`.
pub(super) fn panel_memory(e: &mut Emitter, plan: &Plan) -> Buffer {
    let width = plan.tile_columns;
    e.scratch(&[&[plan.columns / width], &plan.deepest[..], &[width]].concat(), plan.accumulator.clone())
}

/// Fills that memory, with zeros past the last column.
pub(super) fn pack_rhs(e: &mut Emitter, plan: &Plan, block: &Block, depth: &Depth, packed: &Buffer) {
    let width = plan.tile_columns;
    let mut counts: Vec<Size> = depth.spans.iter().map(|span| span.length.clone()).collect();
    // The source is read in the order in which it lies.
    let panel_loop = if plan.reads_panels { 0 } else { counts.len() };
    counts.insert(panel_loop, e.ceil_div(&block.columns.length, width));
    let is_ragged = !plan.reads_panels && block.columns.length.exact_div(&width.into()).is_none();
    e.for_nest(&counts, &[], &mut |e, positions, _| {
        let mut within = positions.to_vec();
        let panel = within.remove(panel_loop);
        let steps: Vec<Size> = depth.spans.iter().zip(&within).map(|(span, step)| &span.start + step).collect();
        let active = is_ragged.then(|| block.columns.length.clone() - panel.clone() * width);
        let values = e.with_lanes(width as usize, active.as_ref(), |e, lane| {
            let column = panel.clone() * width + &block.columns.start + lane;
            let loops = plan.loops(e, &block.batch, &0.into(), &column, &steps);
            factor(e, plan, plan.tiling.rhs, &loops)
        });
        let values = e.spread(values, width as usize);
        e.store_run(values, packed, &packed.address(&[&[panel], &within[..]].concat()));
        Vec::new()
    });
}
