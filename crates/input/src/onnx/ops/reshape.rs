//! Ops that keep the elements and their order.

use super::axes::Axes;
use super::{OnnxOp, op};
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{Node, ensure};
use tilery_dialects::arith::IntPredicate;
use tilery_dialects::symbolic::Size;
use tilery_ir::{Error, Result};

pub const OPS: &[OnnxOp] = &[
    op("Reshape", 5, reshape).with("allowzero"),
    op("Flatten", 1, flatten).with("axis"),
    op("Squeeze", 1, squeeze).with("axes").limited("Without axes, no dynamic size may be 1."),
    op("Unsqueeze", 1, unsqueeze).with("axes"),
];

fn reshape(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, allows_zero) = (n.input(0)?, n.flag("allowzero", false)?);
    let (mut dims, count) = (e.sizes(n.input(1)?)?, x.count());
    let (zero, one, minus_one) = (Size::from(0), Size::from(1), Size::from(-1));
    let mismatch = format!("it cannot reshape {} to {}", e.describe_shape(&x.dims), e.describe_shape(&dims));
    for (size, own) in dims.iter_mut().zip(&x.dims).filter(|_| !allows_zero) {
        // An entry that is computed from sizes means that size. If it is zero, the count below is still checked.
        if size.is(0) || !e.proves_natural(size) {
            *size = e.choose(size, IntPredicate::Eq, &zero, own, size);
        }
    }
    ensure!(dims.iter().filter(|size| size.is(-1)).count() <= 1, "{mismatch}");
    // Only one entry can be -1, so where that is stated the others are sizes.
    let is_stated = dims.contains(&minus_one);
    let may_be_free = |e: &Emitter, size: &Size| size.is(-1) || !(is_stated || e.proves_natural(size));
    let free: Vec<usize> = (0..dims.len()).filter(|&axis| may_be_free(e, &dims[axis])).collect();
    if !free.is_empty() {
        let mut given = dims.clone();
        free.iter()
            .for_each(|&axis| given[axis] = e.choose(&dims[axis], IntPredicate::Eq, &minus_one, &one, &dims[axis]));
        let given = Size::product(&given);
        let rest = count.exact_div(&given).unwrap_or_else(|| {
            let divisor = e.at_least(&given, &one);
            e.divide(&count, &divisor)
        });
        free.iter()
            .for_each(|&axis| dims[axis] = e.choose(&dims[axis], IntPredicate::Eq, &minus_one, &rest, &dims[axis]));
    }
    e.require_sizes(&dims)?;
    let new_count = Size::product(&dims);
    ensure!(e.decide(IntPredicate::Eq, &count, &new_count) != Some(false), "{mismatch}");
    e.require_equal(&count, &new_count, "the numbers of elements before and after")?;
    Ok(e.reshape(x, &dims))
}

fn flatten(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let x = n.input(0)?;
    let axis = if n.int("axis", 1)? == x.rank() as i64 { x.rank() } else { n.axis(1, x.rank())? };
    Ok(e.reshape(x, &[Size::product(&x.dims[..axis]), Size::product(&x.dims[axis..])]))
}

/// The axes of size 1. The rank must be fixed, so a dynamic size beside those is required not to be 1.
fn unit_axes(e: &mut Emitter, x: &Tensor) -> Result<Vec<Size>> {
    const HELP: &str = "name the axes, or fix the sizes with --shape or --dim";
    let axes: Vec<Size> = (0..x.rank()).filter(|&axis| x.dims[axis].is(1)).map(|axis| (axis as i64).into()).collect();
    for size in &x.dims {
        if e.decide(IntPredicate::Eq, size, &1.into()).is_some() {
            continue;
        }
        let message = format!("the rank of its result depends on the sizes {}", e.describe_shape(&x.dims));
        if axes.is_empty() {
            return Err(Error::new(message).help(HELP));
        }
        let stays = e.compare(IntPredicate::Ne, size, &1.into());
        e.require(stays, &format!("{message}, so {} must not be 1; {HELP}", e.describe(size)))?;
    }
    Ok(axes)
}

fn squeeze(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, one) = (n.input(0)?, Size::from(1));
    let axes = n.sizes(e, "axes", 1)?.filter(|axes| !axes.is_empty()).map_or_else(|| unit_axes(e, x), Ok)?;
    let axes = Axes::new(e, &axes, x.rank())?;
    for (axis, size) in x.dims.iter().enumerate() {
        let squeezed = axes.if_listed(e, axis, size, &one);
        e.require_equal(&squeezed, &one, "the given and the needed size of a squeezed axis")?;
    }
    let dims = axes.removed_from(e, &x.dims);
    Ok(e.reshape(x, &dims))
}

fn unsqueeze(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, axes) = (n.input(0)?, n.required_sizes(e, "axes", 1)?);
    let dims = Axes::new(e, &axes, x.rank() + axes.len())?.inserted_into(e, &x.dims);
    Ok(e.reshape(x, &dims))
}
