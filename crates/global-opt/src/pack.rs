//! Stores constant operands in the order in which kernels read them. The packing itself is ordinary IR, which is
//! evaluated when compiling.

use crate::constants::ConstantExprs;
use crate::views::{self, reordered, transpose};
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::linalg::{self, Contraction, Generic, Tiling};
use tilery_dialects::symbolic::Size;
use tilery_dialects::target::CpuTarget;
use tilery_dialects::{access, flow, tensor};
use tilery_ir::{AffineExpr, AffineMap, Builder, Op, Type};
use tilery_passes::Pass;

pub static PACK_WEIGHTS: Pass = Pass::new(
    "tilery-pack-weights",
    "Packs constant weights into the panels that register tiles read",
    |ir, root, _| {
        let (constants, target) = (ConstantExprs::new(ir, root), CpuTarget::of(ir, root));
        for op in ir.find_all(root, &linalg::GENERIC) {
            if !ir.results(op).is_empty() && !constants.is_constant(ir.results(op)[0]) {
                let mut b = Builder::before(ir, op);
                if pack_panels(&mut b, &constants, &target, op).is_none() {
                    align_with_data(&mut b, &constants, op);
                }
            }
        }
        Ok(())
    },
);

/// Narrower panels than this would be mostly padding.
pub(crate) const FEWEST_COLUMNS: i64 = 3;

/// What each row of a register tile costs besides its products, in products of vectors.
const ROW_COST: f64 = 0.4;

pub(crate) fn panel_width(target: &CpuTarget, sum: &Type, columns: i64) -> Option<i64> {
    let (_, widest) =
        target.register_tile(if sum.is_float() { sum.storage_bytes()?.max(4) } else { sum.storage_bytes()? });
    Some(widest.min((columns as u64).next_power_of_two() as i64))
}

/// A panel of fewer vectors, if that saves more padding than it costs in loads for each product.
fn least_padded_width(target: &CpuTarget, widest: i64, columns: i64) -> i64 {
    let lanes = (target.vector_bytes / 4).max(1) as i64;
    let cost = |width: i64| {
        let padded = (columns as f64 / width as f64).ceil() * width as f64;
        padded * (1.0 + ROW_COST * lanes as f64 / width as f64)
    };
    let narrower = (2..widest / lanes).rev().map(|vectors| vectors * lanes);
    narrower.fold(widest, |best, width| if cost(width) < cost(best) { width } else { best })
}

/// Gives the right-hand side the axes `[batch…, panel, reduction…, column]`. For the integer instructions that
/// take several steps of the reduction at once, those lie side by side in each column.
fn pack_panels(b: &mut Builder, constants: &ConstantExprs, target: &CpuTarget, op: Op) -> Option<()> {
    let Contraction { mut generic, k } = Contraction::of(b, op)?;
    let Tiling { lhs, rhs, n, .. } = Contraction::of(b, op)?.tiling()?;
    let (weights, map) = (generic.inputs[rhs], generic.maps[rhs].clone());
    let ty = Some(b.ty(weights).clone()).filter(|ty| ty.has_static_shape() && constants.is_constant(weights))?;
    let is_plain = |expr: &AffineExpr| expr.as_dim().is_some() || expr.as_constant().is_some();
    let axis = map.position_of(n).filter(|_| map.results.iter().all(is_plain))?;
    let columns = Some(ty.shape()[axis]).filter(|&columns| columns >= FEWEST_COLUMNS)?;
    (map.results.iter().filter(|expr| expr.uses_dim(n)).count() == 1).then_some(())?;
    let sum = b.ty(b.result(op)).element();
    let widest = panel_width(target, sum, columns)?;
    let width = if *sum == Type::F32 { least_padded_width(target, widest, columns) } else { widest };
    let last = *k.last()?;
    let steps =
        Contraction::of(b, op)?.steps_per_lane(b, op, target).filter(|_| generic.maps[lhs].position_of(last).is_some());
    let grouped = map.position_of(last).zip(steps).filter(|&(other, steps)| ty.shape()[other] % steps == 0);

    // Each new axis: its place in the packed order, its size and its index.
    let mut axes: Vec<(usize, i64, AffineExpr)> = Vec::new();
    for (position, (expr, &size)) in map.results.iter().zip(ty.shape()).enumerate() {
        let place = k.iter().position(|&dim| expr.as_dim() == Some(dim)).map_or(0, |order| 2 + order);
        let mut split = |outer_place: usize, inner_place: usize, inner: i64| {
            axes.push((outer_place, (size + inner - 1) / inner, expr.clone().floor_div(inner)));
            axes.push((inner_place, inner, expr.clone().modulo(inner)));
        };
        match grouped {
            _ if position == axis => split(1, usize::MAX - 1, width),
            Some((other, steps)) if position == other => split(place, usize::MAX, steps),
            _ => axes.push((place, size, expr.clone())),
        }
    }
    let (none, zero) = (vec![Size::default(); ty.rank()], b.number(0.0, ty.element()));
    let mut padding = none.clone();
    padding[axis] = (-columns).rem_euclid(width).into();
    let padded = tensor::pad(b, weights, &none, &padding, zero);
    let split = flow::reshape(b, padded, &axes.iter().map(|&(_, size, _)| size.into()).collect::<Vec<_>>());
    let mut order: Vec<usize> = (0..axes.len()).collect();
    order.sort_by_key(|&position| axes[position].0);
    generic.inputs[rhs] = transpose(b, split, &order);
    generic.maps[rhs] = AffineMap::new(generic.loops(), order.iter().map(|&position| axes[position].2.clone()));
    views::update(b, op, &generic);
    Some(())
}

/// Transposes constant inputs so that they are contiguous along the loop that vectors will follow, as a depthwise
/// filter must be: the result's rows, or for a reduction the rows of its data.
fn align_with_data(b: &mut Builder, constants: &ConstantExprs, op: Op) {
    let mut generic = Generic::of(b, op);
    let leader = match generic.is_elementwise() {
        true => generic.operands().last(),
        false => generic.operands().take(generic.inputs.len()).find(|&(input, _)| !constants.is_constant(input)),
    };
    let along_rows = |(value, map): (_, &AffineMap)| map.results[access::vector_axis(b.ty(value).shape())?].as_dim();
    let Some(vector_loop) = leader.and_then(along_rows) else { return };
    for input in 0..generic.inputs.len() {
        let (value, map) = (generic.inputs[input], generic.maps[input].clone());
        let Some(axis) = map.position_of(vector_loop).filter(|_| constants.is_constant(value)) else { continue };
        if b.ty(value).shape()[axis + 1..].iter().any(|&size| size != 1) {
            let order: Vec<usize> = (0..map.results.len()).filter(|&other| other != axis).chain([axis]).collect();
            generic.inputs[input] = transpose(b, value, &order);
            generic.maps[input] = AffineMap::new(generic.loops(), reordered(&map.results, &order));
            views::update(b, op, &generic);
        }
    }
}
