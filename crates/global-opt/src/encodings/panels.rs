//! The layout in which a contraction's register tiles read its right-hand side.

use tilery_dialects::encoding::{Layout, Part};
use tilery_dialects::iree_codegen::stated_vector_size;
use tilery_dialects::linalg::{Contraction, Tiling, WIDEST_PANEL};
use tilery_dialects::target::Target;
use tilery_ir::{AffineExpr, Ir, Op, Type};

/// Narrower panels than this would be mostly padding.
pub(crate) const FEWEST_COLUMNS: i64 = 3;

/// What each row of a register tile costs besides its products, in products of vectors.
const ROW_COST: f64 = 0.4;

pub(crate) fn panel_width(target: &Target, sum: &Type, columns: i64) -> Option<i64> {
    let (_, widest) =
        target.register_tile(if sum.is_float() { sum.storage_bytes()?.max(4) } else { sum.storage_bytes()? });
    Some(widest.min((columns as u64).next_power_of_two() as i64))
}

/// A panel of fewer vectors, if that saves more padding than it costs in loads for each product.
fn least_padded_width(target: &Target, widest: i64, columns: i64) -> i64 {
    let lanes = (target.vector_bytes / 4).max(1) as i64;
    let cost = |width: i64| {
        let padded = (columns as f64 / width as f64).ceil() * width as f64;
        padded * (1.0 + ROW_COST * lanes as f64 / width as f64)
    };
    let narrower = (2..widest / lanes).rev().map(|vectors| vectors * lanes);
    narrower.fold(widest, |best, width| if cost(width) < cost(best) { width } else { best })
}

/// The number of the right-hand side, and its axes `[batch…, panel, reduction…, column]`. For the integer
/// instructions that take several steps of the reduction at once, those lie side by side in each column.
pub(super) fn panels_of(ir: &Ir, target: &Target, op: Op) -> Option<(usize, Layout)> {
    // A GPU brings tiles into the order that it needs on their way through workgroup memory.
    let contraction = Contraction::of(ir, op).filter(|_| !target.is_gpu())?;
    let (Contraction { generic, k }, Tiling { lhs, rhs, n, .. }) = (&contraction, contraction.tiling()?);
    let (shape, map) = (ir.ty(generic.inputs[rhs]).shape(), &generic.maps[rhs]);
    let is_plain = |expr: &AffineExpr| expr.as_dim().is_some() || expr.as_constant().is_some();
    let column_axis = map.position_of(n).filter(|_| map.results.iter().all(is_plain))?;
    let columns = Some(shape[column_axis]).filter(|&columns| columns >= FEWEST_COLUMNS)?;
    (map.results.iter().filter(|expr| expr.uses_dim(n)).count() == 1).then_some(())?;
    let sum = ir.ty(ir.result(op)).element();
    let widest = panel_width(target, sum, columns).filter(|&width| width > 1)?;
    let width = if *sum == Type::F32 { least_padded_width(target, widest, columns) } else { widest };
    // A register tile that the program states reads panels of its own width.
    let width = stated_vector_size(ir, op, n).filter(|width| (2..=WIDEST_PANEL).contains(width)).unwrap_or(width);
    let last = *k.last()?;
    let steps = contraction.steps_per_lane(ir, op, target).filter(|_| generic.maps[lhs].position_of(last).is_some());
    let grouped =
        map.position_of(last).zip(steps).filter(|&(axis, steps)| shape[axis] >= 0 && shape[axis] % steps == 0);

    // Each stored axis, after its place in the order.
    let mut axes: Vec<(usize, (usize, Part))> = Vec::new();
    for (axis, expr) in map.results.iter().enumerate() {
        let place = k.iter().position(|&dim| expr.as_dim() == Some(dim)).map_or(0, |order| 2 + order);
        let mut split = |outer_place: usize, inner_place: usize, tile: i64| {
            axes.extend([(outer_place, (axis, Part::Tiles(tile))), (inner_place, (axis, Part::Within(tile)))]);
        };
        match grouped {
            _ if axis == column_axis => split(1, usize::MAX - 1, width),
            Some((other, steps)) if axis == other => split(place, usize::MAX, steps),
            _ => axes.push((place, (axis, Part::Whole))),
        }
    }
    axes.sort_by_key(|&(place, _)| place);
    Some((rhs, Layout(axes.into_iter().map(|(_, stored)| stored).collect())))
}
