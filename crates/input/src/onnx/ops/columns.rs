//! `Col2Im`: each element of the image sums the blocks that cover it.

use super::{OnnxOp, op, window};
use crate::onnx::emit::scalar::EQUAL;
use crate::onnx::emit::{Emitter, Reduction, Tensor};
use crate::onnx::node::{Node, ensure};
use tilery_dialects::symbolic::Size;
use tilery_ir::Result;

pub const OPS: &[OnnxOp] = &[op("Col2Im", 18, fold_blocks).with("dilations pads strides")];

fn fold_blocks(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, image, block) = (n.input(0)?, e.sizes(n.input(1)?)?, e.sizes(n.input(2)?)?);
    ensure!(x.rank() == 3, "its input has {} dimensions, not 3", x.rank());
    ensure!(image.len() == block.len(), "its image has {} axes, but its block has {}", image.len(), block.len());
    e.require_sizes(&image)?;
    let (rank, one) = (image.len(), Size::from(1));
    let (slides, mut steps) = (window::stated(n, &vec![1; rank])?, Vec::new());
    for ((slide, size), taps) in slides.iter().zip(&image).zip(&block) {
        e.require_at_most(&one, taps, "a block must not be empty")?;
        let room = size + &slide.low + &slide.high - (taps - &one) * slide.dilation - 1;
        e.require_at_most(&0.into(), &room, "its block does not fit into the image")?;
        steps.push(e.floor_div(&room, slide.stride) + 1);
    }
    let taps = Size::product(&block);
    let channels = e.divide(&x.dims[1], &taps);
    e.require_equal(&x.dims[1], &(&channels * &taps), "the rows of its input and those of whole blocks")?;
    e.require_equal(&x.dims[2], &Size::product(&steps), "the columns of its input and the blocks in the image")?;
    let dims = [&x.dims[..1], &[channels], &image].concat();
    let sums = e.fold_points([&dims, &block], x.element, Reduction::SUM, |p| {
        let (position, tap) = p.at[2..].split_at(rank);
        let (mut step, mut covers) = (Vec::new(), Vec::new());
        for (axis, slide) in slides.iter().enumerate() {
            let start = position[axis] + p.size(&slide.low) - tap[axis] * slide.dilation;
            step.push(start / slide.stride);
            covers.push(start.is(EQUAL, step[axis] * slide.stride) & step[axis].is_within(p.size(&steps[axis])));
        }
        let row = p.at[1] * p.size(&taps) + p.flat(tap, &block);
        p.all(covers).or_zero(p.element(x, &[p.at[0], row, p.flat(&step, &steps)]))
    });
    e.cast(&sums, x.element)
}
