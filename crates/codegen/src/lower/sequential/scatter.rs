//! Each workgroup goes through the whole batch in order, and combines its part of each window.

use super::Share;
use crate::emit::{Buffer, Emitter};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::linalg_ext::Scatter;
use tilery_dialects::symbolic::Size;
use tilery_ir::{Op, Result, Type, Value};

pub(super) fn lower(e: &mut Emitter, op: Op, share: &Share, results: &[Buffer]) -> Result<()> {
    let scatter = Scatter::of(&e.b, op);
    if !scatter.originals.iter().zip(results).all(|(&original, result)| e.is_held_in(original, result)) {
        return Err(e.b.error(op, "works in place, so each result must be stored where its output was loaded from"));
    }
    let (whole, sizes) = (e.dims(scatter.originals[0]), e.dims(scatter.updates[0]));
    let (window, left_out) = (scatter.window(&e.b, &sizes), whole.len() + scatter.batch_rank - sizes.len());
    e.for_nest(&sizes[..scatter.batch_rank], &[], &mut |e, batch, _| {
        let (mut start, mut fits) = (vec![Size::default(); whole.len()], e.b.constant(true));
        for (number, &axis) in scatter.dimension_map.iter().enumerate() {
            let depth = Vec::from_iter(scatter.has_depth_axis.then(|| Size::from(number as i64)));
            let coordinate = e.element(scatter.indices, &[batch, &depth].concat());
            let coordinate = e.b.cast(&arith::INDEX_CAST, coordinate, &Type::Index);
            start[axis] = e.unbounded_symbol(coordinate);
        }
        for axis in 0..whole.len() {
            let [zero, start, last] = [&0.into(), &start[axis], &(&whole[axis] - &window[axis])].map(|at| e.index(at));
            for (low, high) in [(zero, start), (start, last)] {
                let is_ordered = e.b.cmpi(IntPredicate::Sle, low, high);
                fits = e.b.binary(&arith::ANDI, fits, is_ordered);
            }
        }
        let mut combine = |e: &mut Emitter, point: &[Size]| {
            let place: Vec<Size> = start.iter().zip(point).map(|(start, offset)| start + offset).collect();
            let source = [batch, &point[left_out..]].concat();
            let mut args: Vec<Value> = scatter.updates.iter().map(|&update| e.element(update, &source)).collect();
            args.extend(results.iter().map(|result| e.load(result, &place)));
            let combined = e.call_region(op, &args);
            combined.into_iter().zip(results).for_each(|(value, result)| e.store(value, result, &place));
        };
        e.when(fits, &mut |e| share.for_points(e, &mut combine));
        Vec::new()
    });
    Ok(())
}
