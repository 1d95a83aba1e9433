//! Recognises the products that a matrix instruction computes as they are written.

use tilery_codegen::cooperative;
use tilery_dialects::arith;
use tilery_dialects::iree_codegen::{InnerTileDesc, OUTER_LOOPS_ATTR};
use tilery_dialects::iree_gpu::TiledMma;
use tilery_dialects::linalg::{self, Contraction, Generic};
use tilery_ir::{Attr, Ir, Op, Type, Value};

const NAMED: [&str; 5] = ["matmul", "matmul_transpose_a", "matmul_transpose_b", "batch_matmul", "contract"];

/// The loops, and the element types of the operands, if the factors are only widened, with their sign, to the sum's type.
pub(crate) fn plain(ir: &Ir, op: Op) -> Option<(Generic, [Type; 3])> {
    let generic = if ir.name(op).strip_prefix("linalg.").is_some_and(|name| NAMED.contains(&name)) {
        linalg::as_generic(ir, op)
            .filter(|_| ir.attr(op, "cast").is_none_or(|cast| !cast.to_string().contains("unsigned")))?
    } else {
        let generic = Contraction::of(ir, op)?.generic;
        let multiply = ir.producer(linalg::combiners(ir, op)?[0].1)?;
        let is_widened = |&factor: &Value| {
            let widens = |cast| [&arith::EXTF, &arith::EXTSI].contains(&ir.def(cast));
            ir.producer(factor).is_none_or(|cast| widens(cast) && ir.producer(ir.operand(cast, 0)).is_none())
        };
        ir.operands(multiply).iter().all(is_widened).then_some(generic)?
    };
    Some((generic, [0, 1, 2].map(|number| ir.ty(ir.operand(op, number)).element().clone())))
}

/// Of M, N and K, those along the rows and the columns of each operand of a data-tiled product.
pub(crate) const AXES: [[usize; 2]; 3] = [[0, 2], [1, 2], [0, 1]];

/// Whether an op that was an `inner_tiled` has the outer axes [`AXES`], and then just the tiles of `layout`.
pub(crate) fn is_data_tiled(ir: &Ir, op: Op, layout: &Attr) -> bool {
    let Some(kind) = TiledMma::of(layout).filter(|_| cooperative::has_loops(ir, op)) else { return false };
    let generic = Generic::of(ir, op);
    let fits = generic.operands().zip(kind.tiles()).zip(AXES).map(|(((value, map), tile), axes)| {
        map.results.iter().take(2).map(|axis| axis.as_dim()).eq(axes.map(Some))
            && ir.ty(value).shape().iter().skip(2).eq(tile.axes.iter().map(|(size, _)| size))
            && *ir.ty(value).element() == tile.element
    });
    ir.int_attr(op, OUTER_LOOPS_ATTR) == Some(3) && fits.filter(|&fits| fits).count() == 3
}
