//! The operators on `!tosa.shape`, which become arithmetic on sizes.

use super::operator::Operator;
use crate::onnx::emit::Emitter;
use crate::onnx::node::{bail, ensure};
use tilery_dialects::arith::IntPredicate;
use tilery_dialects::symbolic::Size;
use tilery_dialects::tosa;
use tilery_ir::{Attr, Result};

pub(super) fn compute(e: &mut Emitter, o: &Operator) -> Result<Vec<Size>> {
    let rank = tosa::shape_rank(&o.results[0]).expect("the result is a shape");
    let sizes = match o.name {
        "const_shape" => {
            let values = o.attrs.get("values").and_then(Attr::to_ints).unwrap_or_default();
            values.into_iter().take(rank).map(Size::from).collect()
        }
        "dim" => vec![o.tensors[0].dims[o.axis()].clone()],
        "concat_shape" => o.shapes.concat(),
        "slice_shape" => {
            let [start, size] = [0, 1].map(|index| e.single_number(&o.tensors[index]).filter(|&number| number >= 0.0));
            let part =
                start.zip(size).and_then(|(start, size)| o.shapes[0].get(start as usize..(start + size) as usize));
            let Some(part) = part else { bail!("its start and size must be constants that lie within the shape") };
            part.to_vec()
        }
        name => {
            o.shapes[0].iter().zip(&o.shapes[1]).map(|(lhs, rhs)| binary(e, name, lhs, rhs)).collect::<Result<_>>()?
        }
    };
    ensure!(sizes.len() == rank, "its result has {} sizes, not {rank}", sizes.len());
    Ok(sizes)
}

fn binary(e: &mut Emitter, name: &str, lhs: &Size, rhs: &Size) -> Result<Size> {
    if matches!(name, "div_ceil_shape" | "div_floor_shape" | "mod_shape") {
        e.require_at_most(&0.into(), lhs, "it divides a negative size")?;
        e.require_at_most(&1.into(), rhs, "its divisor is not positive")?;
    }
    Ok(match name {
        "add_shape" => lhs + rhs,
        "sub_shape" => lhs - rhs,
        "mul_shape" => lhs * rhs,
        "div_ceil_shape" => e.ceil_div(lhs, rhs),
        "div_floor_shape" => e.divide(lhs, rhs),
        "mod_shape" => lhs - &(e.divide(lhs, rhs) * rhs),
        "max_shape" => e.choose(lhs, IntPredicate::Sge, rhs, lhs, rhs),
        "min_shape" => e.choose(lhs, IntPredicate::Sle, rhs, lhs, rhs),
        _ => unreachable!("tosa.{name} has no lowering"),
    })
}

pub(super) fn assert_equal(e: &mut Emitter, o: &Operator) -> Result<()> {
    o.shapes[0].iter().zip(&o.shapes[1]).try_for_each(|(lhs, rhs)| match o.flag("allow_broadcast") {
        true => e.broadcast_size(lhs, rhs).map(drop),
        false => e.require_equal(lhs, rhs, "the sizes").map(drop),
    })
}
