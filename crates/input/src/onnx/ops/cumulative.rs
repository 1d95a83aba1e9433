//! Running totals along an axis.

use super::axes::Axes;
use super::{OnnxOp, op};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::{self, EQUAL};
use crate::onnx::emit::{Emitter, Reduction, Tensor};
use crate::onnx::node::{Node, ensure};
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::{linalg_ext, math};
use tilery_ir::{Builder, Result, Value};

pub const OPS: &[OnnxOp] = &[
    op("CumSum", 11, |e, n| cumulative(e, n, Reduction::SUM)).with("exclusive reverse"),
    op("CumProd", 26, |e, n| cumulative(e, n, Reduction::PRODUCT)).with("exclusive reverse"),
    op("LogCumSumExp", 29, log_sums).with("axis"),
];

#[derive(Clone, Copy, Default)]
pub struct Direction {
    pub is_exclusive: bool,
    pub is_reverse: bool,
}

pub fn running(e: &mut Emitter, x: &Tensor, axis: usize, reduction: Reduction, direction: Direction) -> Tensor {
    let (Reduction(operator, neutral), b) = (reduction, &mut e.b);
    let combine =
        |b: &mut Builder, total: &[Value], next: &[Value]| vec![operator.apply(b, x.element, total[0], next[0])];
    let totals = if direction.is_exclusive {
        let start = b.constant(neutral(x.element));
        linalg_ext::exclusive_scan(b, &[x.value], &[start], axis, direction.is_reverse, combine)
    } else {
        linalg_ext::scan(b, &[x.value], axis, direction.is_reverse, combine)
    };
    Tensor { value: totals[0], ..x.clone() }
}

fn cumulative(e: &mut Emitter, n: &Node, reduction: Reduction) -> Result<Tensor> {
    let (x, axis) = (n.input(0)?, n.size(e, 1, "the axis")?);
    ensure!(x.element != Element::Bool, "its input must hold numbers, not bool");
    let direction = Direction { is_exclusive: n.flag("exclusive", false)?, is_reverse: n.flag("reverse", false)? };
    let (axis, wide) = (Axes::new(e, &[axis], x.rank())?, e.cast(x, x.element.widened())?);
    let totals = match axis.known() {
        Some(known) => running(e, &wide, known[0], reduction, direction),
        None => {
            let dims = axis.around_first(e, &x.dims);
            let lines = e.reshape(&wide, &dims);
            let totals = running(e, &lines, 1, reduction, direction);
            e.reshape(&totals, &x.dims)
        }
    };
    e.cast(&totals, x.element)
}

fn log_sums(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let x = n.float_input(0)?;
    let (axis, wide) = (n.axis(0, x.rank())?, e.cast(x, x.element.widened())?);
    let totals = linalg_ext::scan(&mut e.b, &[wide.value], axis, false, |b, total, next| {
        vec![scalar::formula(b, &[total[0], next[0]], |x| {
            let (low, high) = (x[0].min(x[1]), x[0].max(x[1]));
            // Equal infinities have no difference.
            high + low.when(EQUAL, high, 0.0, low - high).exp().apply(&math::LOG1P)
        })]
    });
    e.cast(&Tensor { value: totals[0], ..wide }, x.element)
}
