//! Counts a kernel's arithmetic, for `tilery bench --profile`.

use crate::kernel::Kernel;
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::symbolic::{Shapes, Size, Symbol};
use tilery_dialects::{flow, iree_tensor_ext as ext, tensor};
use tilery_ir::{Ir, Op, Value};

/// Gives the export a polynomial of its workload, such as `294912*w0*w1+64`, if the count is one.
pub(crate) fn annotate(ir: &mut Ir, export: Op, kernel: &Kernel) {
    let mut shapes = Shapes::default();
    let total = kernel.ops.iter().fold(Size::default(), |total, &op| total + operations(ir, &mut shapes, op));
    let variable = |symbol: &Symbol| {
        let Symbol::Value(value) = *symbol else { return None };
        Some(format!("*w{}", ir.int_attr(ir.produced_by(value, &ext::WORKLOAD_ORDINAL)?, "ordinal")?))
    };
    let term = |(product, factor): &(Vec<Symbol>, i64)| {
        Some(format!("{factor}{}", product.iter().map(variable).collect::<Option<String>>()?)).filter(|_| *factor > 0)
    };
    if let Some(terms) =
        total.terms().iter().map(term).collect::<Option<Vec<String>>>().filter(|terms| !terms.is_empty())
    {
        ir.set_attr(export, "tilery.flops", terms.join("+").as_str());
    }
}

fn operations(ir: &Ir, shapes: &mut Shapes, op: Op) -> Size {
    if !ir.is(op, &linalg::GENERIC) || ir.attr(op, linalg::PARTIAL_RESULTS_ATTR).is_some() {
        return Size::default();
    }
    let computes = |&inner: &Op| {
        let is_cast = ir.def(inner).dialect() == "arith" && ir.operands(inner).len() == 1;
        ["arith", "math"].contains(&ir.def(inner).dialect()) && !ir.operands(inner).is_empty() && !is_cast
    };
    let count = ir.iter_ops(ir.body(op)).filter(computes).count();
    let sizes = match unpadded_input(ir, op) {
        Some(input) => shapes.dims(ir, input),
        None => Generic::of(ir, op).loop_sizes(ir, shapes),
    };
    Size::product(&sizes) * count as i64
}

/// What a split reduction takes in, before it is padded to whole tiles.
fn unpadded_input(ir: &Ir, op: Op) -> Option<Value> {
    ir.attr(op, linalg::PADDED_TILES_ATTR)?;
    let reshape = ir.produced_by(ir.operand(op, 0), &flow::TENSOR_RESHAPE)?;
    Some(ir.operand(ir.produced_by(ir.operand(reshape, 0), &tensor::PAD)?, 0))
}
