//! Matrix products.

use super::dequantized::{self, Columns};
use super::{OnnxOp, op};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::{ADD, MUL};
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{Node, ensure};
use tilery_ir::{AffineExpr, Result};

pub const OPS: &[OnnxOp] = &[op("MatMul", 1, matmul), op("Gemm", 7, gemm).with("alpha beta transA transB")];

fn matmul(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let [lhs, rhs] = n.pair()?;
    let columns = (rhs.rank() > 1).then(|| Columns { of_weights: rhs.rank() - 1, from_end: 1 });
    let sums = dequantized::sums(e, lhs, rhs, columns, product)?;
    e.cast(&sums, lhs.element)
}

/// As NumPy's `matmul`, with sums of `element`.
pub fn product(e: &mut Emitter, lhs: &Tensor, rhs: &Tensor, element: Element) -> Result<Tensor> {
    ensure!(lhs.rank() > 0 && rhs.rank() > 0, "it cannot multiply scalars");
    // A vector has no row or column axis.
    let (lhs_batch, rhs_batch) = (lhs.rank().saturating_sub(2), rhs.rank().saturating_sub(2));
    let (rows, columns) = (&lhs.dims[lhs_batch..lhs.rank() - 1], &rhs.dims[rhs_batch + 1..]);
    let depth = [e.require_equal(&lhs.dims[lhs.rank() - 1], &rhs.dims[rhs_batch], "the inner sizes")?];
    let batch = e.broadcast_shape([&lhs.dims[..lhs_batch], &rhs.dims[..rhs_batch]])?;
    let dims = [&batch, rows, columns].concat();

    let lhs = e.tensor(lhs.value, lhs.element, [&lhs.dims[..lhs_batch], rows, &depth].concat());
    let rhs = e.tensor(rhs.value, rhs.element, [&rhs.dims[..rhs_batch], &depth, columns].concat());
    let (lhs, mut lhs_reads) = e.aligned(&lhs, &[&batch, rows, &depth].concat());
    let (rhs, mut rhs_reads) = e.aligned(&rhs, &[&batch, &depth[..], columns].concat());
    lhs_reads[lhs.rank() - 1] = AffineExpr::dim(dims.len());
    rhs_reads.truncate(rhs_batch);
    rhs_reads.extend([dims.len()].into_iter().chain(dims.len() - columns.len()..dims.len()).map(AffineExpr::dim));
    Ok(e.contract([(&lhs, lhs_reads), (&rhs, rhs_reads)], &dims, 1, element))
}

/// The product of `Gemm`, whose attributes say which factors are transposed.
pub fn transposed_product(e: &mut Emitter, n: &Node, lhs: &Tensor, rhs: &Tensor, element: Element) -> Result<Tensor> {
    ensure!(
        lhs.rank() > 0 && rhs.rank() == 2,
        "it needs matrices, but has {} and {} dimensions",
        lhs.rank(),
        rhs.rank()
    );
    let rank = lhs.rank();
    let lhs_inner = rank.saturating_sub(1 + usize::from(n.flag("transA", false)?));
    let rhs_inner = usize::from(n.flag("transB", false)?);
    e.require_equal(&lhs.dims[lhs_inner], &rhs.dims[rhs_inner], "the inner sizes")?;
    let dims = [&lhs.dims[..lhs_inner], &lhs.dims[lhs_inner + 1..], &[rhs.dims[1 - rhs_inner].clone()]].concat();
    let lhs_reads = (0..lhs_inner).chain([rank]).chain(lhs_inner..rank - 1).map(AffineExpr::dim).collect();
    let rhs_reads = if rhs_inner == 0 { [rank, rank - 1] } else { [rank - 1, rank] }.map(AffineExpr::dim).into();
    Ok(e.contract([(lhs, lhs_reads), (rhs, rhs_reads)], &dims, 1, element))
}

fn gemm(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let [lhs, rhs] = n.pair()?;
    let (rank, element, alpha, beta) =
        (lhs.rank(), lhs.element.widened(), n.float("alpha", 1.0)?, n.float("beta", 1.0)?);
    let columns = Some(Columns { of_weights: usize::from(!n.flag("transB", false)?), from_end: 1 });
    let mut result =
        dequantized::sums(e, lhs, rhs, columns, |e, lhs, rhs, element| transposed_product(e, n, lhs, rhs, element))?;
    let bias = n.optional(2).filter(|_| beta != 0.0);
    ensure!(
        bias.is_none_or(|bias| bias.rank() <= rank && bias.element == lhs.element),
        "its bias does not fit the product"
    );
    if !element.is_float() && (alpha.fract() != 0.0 || beta.fract() != 0.0) {
        return match bias {
            Some(bias) => e.formula(&[&result, bias], element, |x| x[0] * alpha + x[1] * beta),
            None => e.formula(&[&result], element, |x| x[0] * alpha),
        };
    }
    result = scaled(e, result, alpha)?;
    if let Some(bias) = bias {
        let bias = e.cast(bias, element)?;
        let bias = scaled(e, bias, beta)?;
        result = e.combine(ADD, &result, &bias)?;
    }
    e.cast(&result, lhs.element)
}

fn scaled(e: &mut Emitter, tensor: Tensor, factor: f64) -> Result<Tensor> {
    if factor == 1.0 {
        return Ok(tensor);
    }
    let factor = e.number(factor, tensor.element);
    e.combine(MUL, &tensor, &factor)
}
