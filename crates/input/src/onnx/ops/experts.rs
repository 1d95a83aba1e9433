//! `GroupedMatMul`, the product of a mixture of experts. It reads the chosen weights where they lie.

use super::gather::gather;
use super::{OnnxOp, op};
use crate::onnx::emit::scalar::ADD;
use crate::onnx::emit::{Emitter, Reduction, Tensor};
use crate::onnx::node::{Node, ensure};
use tilery_ir::Result;

pub const OPS: &[OnnxOp] = &[op("GroupedMatMul", 29, grouped_product).with("transB")];

fn grouped_product(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let ([_, weights], x, choices) = (n.pair()?, n.float_input(0)?, n.input(2)?);
    ensure!([x.rank(), weights.rank(), choices.rank()] == [2, 3, 2], "its inputs need 2, 3 and 2 dimensions");
    let (is_turned, wide) = (n.flag("transB", false)?, x.element.widened());
    let (groups, columns) = (&weights.dims[0], &weights.dims[2 - usize::from(is_turned)]);
    let depth = e.require_equal(&x.dims[1], &weights.dims[1 + usize::from(is_turned)], "the inner sizes")?;
    let rows = e.require_equal(&x.dims[0], &choices.dims[0], "the numbers of rows and of their choices")?;
    let message = format!("a group is out of range for {} groups", e.describe(groups));
    e.require_everywhere(&choices.dims, &message, |p| p.read_int(choices, &p.at).is_within(p.size(groups)))?;
    let dims = [rows, choices.dims[1].clone(), columns.clone()];
    let mut sums = e.fold_points([&dims, &[depth]], wide, Reduction::SUM, |p| {
        let (group, column, step) = (p.read_int(choices, &p.at[..2]), p.at[2], p.at[3]);
        let weight = p.read(weights, &if is_turned { [group, column, step] } else { [group, step, column] });
        (p.read(x, &[p.at[0], step]) * weight).to(wide)
    });
    if let Some(bias) = n.optional(3) {
        let bias = e.require_shape(bias, &[groups.clone(), columns.clone()], "the bias")?;
        let chosen = gather(e, &bias, choices, 0)?;
        let chosen = e.cast(&chosen, wide)?;
        sums = e.combine(ADD, &sums, &chosen)?;
    }
    e.cast(&sums, x.element)
}
