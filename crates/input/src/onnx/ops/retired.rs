//! Experimental ops that left the standard after opset 9, and that models of those years still have.

use super::convolution::per_channel;
use super::{OnnxOp, op, window};
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{Node, ensure};
use tilery_dialects::math;
use tilery_dialects::symbolic::Size;
use tilery_dialects::tensor::Slice;
use tilery_ir::Result;

pub const OPS: &[OnnxOp] = &[
    op("Affine", 1, |e, n| {
        let (x, alpha, beta) = (n.float_input(0)?, n.float("alpha", 1.0)?, n.float("beta", 0.0)?);
        e.formula(&[x], x.element, |x| x[0] * alpha + beta)
    })
    .with("alpha beta"),
    op("ScaledTanh", 1, |e, n| {
        let (x, alpha, beta) = (n.float_input(0)?, n.float("alpha", 1.0)?, n.float("beta", 1.0)?);
        e.formula(&[x], x.element, |x| (x[0] * beta).apply(&math::TANH) * alpha)
    })
    .with("alpha beta"),
    op("ImageScaler", 1, scale_image).with("bias scale"),
    op("Crop", 1, crop).with("border scale"),
];

fn image<'n>(n: &'n Node) -> Result<&'n Tensor> {
    let x = n.float_input(0)?;
    ensure!(x.rank() == 4, "its input has {} dimensions, not 4", x.rank());
    Ok(x)
}

fn scale_image(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, scale) = (image(n)?, n.float("scale", 1.0)?);
    let bias = match n.floats("bias")? {
        Some(bias) => {
            let bias = e.float_table(&bias, &[bias.len() as i64], x.element);
            per_channel(e, &bias, x, 1, "the bias")?
        }
        None => e.number(0.0, x.element),
    };
    e.formula(&[x, &bias], x.element, |x| x[0] * scale + x[1])
}

/// The border runs left, top, right and bottom. A `scale` is the height and width that are kept.
fn crop(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, border) = (image(n)?, window::entries(n, "border", 4, 0)?);
    let kept = n.ints("scale")?.map(|_| window::entries(n, "scale", 2, 0)).transpose()?;
    let mut window = Slice::whole(&x.dims);
    for (axis, [before, after]) in [(2, [border[1], border[3]]), (3, [border[0], border[2]])] {
        let size = kept.as_ref().map_or(x.dims[axis].clone() - (before + after), |kept| Size::from(kept[axis - 2]));
        e.require_at_most(&(size.clone() + before), &x.dims[axis], "its window does not fit into the image")?;
        (window.offsets[axis], window.sizes[axis]) = (before.into(), size);
    }
    e.require_sizes(&window.sizes)?;
    Ok(e.slice(x, &window))
}
