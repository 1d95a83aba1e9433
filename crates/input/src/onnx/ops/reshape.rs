//! Ops that keep the elements and their order.

use super::{OnnxOp, op, op_with_outputs};
use crate::onnx::element::Element;
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{self, Node, ensure};
use tilery_dialects::arith::IntPredicate;
use tilery_dialects::symbolic::Size;
use tilery_ir::{Error, Result};

pub const OPS: &[OnnxOp] = &[
    op_with_outputs("Dropout", 7, dropout).with("ratio seed"),
    op("Reshape", 5, reshape).with("allowzero"),
    op("Flatten", 1, flatten).with("axis"),
    op("Squeeze", 1, squeeze).with("axes"),
    op("Unsqueeze", 1, unsqueeze).with("axes"),
];

fn dropout(e: &mut Emitter, n: &Node) -> Result<Vec<Tensor>> {
    let x = n.input(0)?;
    let is_zero = |index, default| n.optional(index).map_or(default, |input| e.single_number(input) == Some(0.0));
    ensure!(is_zero(2, true) || is_zero(1, false), "training mode is not supported");
    let kept = e.number(1.0, if n.opset < 10 { x.element } else { Element::Bool });
    Ok(vec![x.clone(), e.expand(&kept, &x.dims)])
}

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

fn squeeze(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, one) = (n.input(0)?, Size::from(1));
    let axes = match n.constants(e, "axes", 1)?.filter(|axes| !axes.is_empty()) {
        Some(axes) => node::axes(&axes, x.rank())?,
        None if x.dims.iter().any(|size| e.decide(IntPredicate::Eq, size, &one).is_none()) => {
            let error =
                Error::new(format!("the rank of its result depends on the sizes {}", e.describe_shape(&x.dims)));
            return Err(error.help("name the axes, or fix the sizes with --shape or --dim"));
        }
        None => (0..x.rank()).filter(|&axis| x.dims[axis].is(1)).collect(),
    };
    for &axis in &axes {
        e.require_equal(&x.dims[axis], &one, "the given and the needed size of a squeezed axis")?;
    }
    let dims: Vec<Size> = (0..x.rank()).filter(|axis| !axes.contains(axis)).map(|axis| x.dims[axis].clone()).collect();
    Ok(e.reshape(x, &dims))
}

fn unsqueeze(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, axes) = (n.input(0)?, n.constants(e, "axes", 1)?.ok_or_else(|| node::missing("axes"))?);
    Ok(e.with_unit_axes(x, &node::axes(&axes, x.rank() + axes.len())?))
}
