//! Norms over each channel of an image, or over groups of channels.

use super::convolution::per_channel;
use super::normalization::{channel_axis, epsilon, inverse_deviations, standardize};
use super::rearrange::share;
use super::reduction::mean;
use super::{OnnxOp, op};
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{Node, ensure};
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::{arith, flow};
use tilery_ir::Result;

pub const OPS: &[OnnxOp] = &[
    op("InstanceNormalization", 6, instance_norm).with("epsilon"),
    op("GroupNormalization", 18, group_norm).with("epsilon num_groups stash_type"),
];

fn instance_norm(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let x = n.float_input(0)?;
    let scale = per_channel(e, n.input(1)?, x, channel_axis(x)?, "the scale")?;
    let bias = per_channel(e, n.input(2)?, x, 1, "the bias")?;
    if let Some(groups) = Groups::merged_into(e, x) {
        let parameters = [scale, bias].map(|values| groups.spread_parameter(e, &values));
        let result = groups.standardize(e, epsilon(n)?, &parameters)?;
        return Ok(e.reshape(&result, &x.dims));
    }
    let [result, ..] = standardize(e, epsilon(n)?, x, &(2..x.rank()).collect::<Vec<_>>(), &[&scale, &bias])?;
    Ok(result)
}

fn group_norm(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, count) = (n.float_input(0)?, n.required_int("num_groups")?);
    ensure!((1..1 << 31).contains(&count), "it cannot have {count} groups");
    let size = share(e, &x.dims[channel_axis(x)?], count, "the number of channels")?;
    let groups = Groups { image: x.clone(), count, size };
    // Before opset 21 there is one value for each group.
    let mut parameter = |index, name| match n.opset {
        ..21 => e.require_shape(n.input(index)?, &[count.into()], name).map(|all| groups.spread_parameter(e, &all)),
        _ => per_channel(e, n.input(index)?, x, 1, name),
    };
    let parameters = [parameter(1, "the scale")?, parameter(2, "the bias")?];
    groups.standardize(e, epsilon(n)?, &parameters)
}

/// Only the statistics are ever split into groups. The image keeps its axes, so that it can have any layout.
struct Groups {
    image: Tensor,
    count: i64,
    /// The channels in one group.
    size: Size,
}

impl Groups {
    /// Exporters write a group norm as an instance norm of a reshape, whose channels are the groups.
    fn merged_into(e: &mut Emitter, x: &Tensor) -> Option<Self> {
        let source = e.b.operand(e.b.produced_by(x.value, &flow::TENSOR_RESHAPE)?, 0);
        let dims: Vec<Size> = symbolic::dims(&e.b, source).iter().map(|size| e.resolve(size)).collect();
        let (channels, count) = (dims.get(1)?.as_constant()?, x.dims[1].as_constant()?);
        let is_grouped = dims.len() > 2 && dims[0] == e.resolve(&x.dims[0]) && channels > 0;
        (is_grouped && channels.checked_rem(count) == Some(0)).then(|| Self {
            image: e.tensor(source, x.element, dims),
            count,
            size: (channels / count).into(),
        })
    }

    /// `[batch, group]`. The channels have equally many elements, so this is the mean of their means.
    fn means(&self, e: &mut Emitter, values: &Tensor) -> Result<Tensor> {
        let of_channels = mean(e, values, &(2..values.rank()).collect::<Vec<_>>())?;
        let dims = [values.dims[0].clone(), self.count.into(), self.size.clone()];
        let grouped = e.reshape(&of_channels, &dims);
        let of_groups = mean(e, &grouped, &[2])?;
        Ok(e.reshape(&of_groups, &dims[..2]))
    }

    /// From `[batch, group]` to a value for each channel, which broadcasts against the image.
    fn spread(&self, e: &mut Emitter, values: &Tensor) -> Tensor {
        let dims = [values.dims[0].clone(), self.image.dims[1].clone()];
        let spread = e.tabulate(&dims, values.element, |p| {
            p.element(values, &[p.at[0], p.at[1] / p.size(&self.size).with(&arith::MAXSI, 1)])
        });
        e.with_unit_axes(&spread, &(2..self.image.rank()).collect::<Vec<_>>())
    }

    fn spread_parameter(&self, e: &mut Emitter, values: &Tensor) -> Tensor {
        let row = e.reshape(values, &[1.into(), self.count.into()]);
        self.spread(e, &row)
    }

    fn standardize(&self, e: &mut Emitter, epsilon: f64, [scale, bias]: &[Tensor; 2]) -> Result<Tensor> {
        let means = self.means(e, &self.image)?;
        let means = self.spread(e, &means);
        let squares = e.formula(&[&self.image, &means], means.element, |x| (x[0] - x[1]) * (x[0] - x[1]))?;
        let variances = self.means(e, &squares)?;
        let inverses = inverse_deviations(e, epsilon, &variances)?;
        let inverses = self.spread(e, &inverses);
        let inputs = [&self.image, &means, &inverses, scale, bias];
        e.formula(&inputs, self.image.element, |x| (x[0] - x[1]) * x[2] * x[3] + x[4])
    }
}
