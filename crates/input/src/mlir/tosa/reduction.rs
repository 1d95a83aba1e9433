//! Reductions along an axis and over windows.

use super::elementwise::extreme;
use super::operator::Operator;
use super::products::{centred, channels_first, channels_last, slides};
use super::quantized::{saturate, scale};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::{self, DIV, EQUAL, UNEQUAL, convert};
use crate::onnx::emit::{Emitter, Reduction, Tensor};
use crate::onnx::ops::pool::pool;
use crate::onnx::ops::window::Slide;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::math;
use tilery_ir::{AffineMap, Attr, Builder, Result, Type, Value};

/// Where NaNs are ignored, one is the neutral element, and the result if there is nothing else.
fn extreme_of(o: &Operator, element: Element, is_maximum: bool) -> Reduction {
    let neutral: fn(Element) -> Attr = match is_maximum {
        _ if o.ignores_nan() && element.is_float() => |element| Attr::number(f64::NAN, &element.ty()),
        true => scalar::lowest,
        false => scalar::highest,
    };
    Reduction(extreme(o, is_maximum), neutral)
}

pub(super) fn reduce(e: &mut Emitter, o: &Operator) -> Result<Tensor> {
    let x = &o.tensors[0];
    if x.rank() == 0 {
        return Ok(x.clone());
    }
    let reduction = match o.name {
        "reduce_sum" => Reduction::SUM,
        "reduce_product" => Reduction::PRODUCT,
        name => extreme_of(o, x.element, matches!(name, "reduce_max" | "reduce_any")),
    };
    let reduced = e.reduce(x, &[o.axis()], reduction);
    let reduced = e.with_unit_axes(&reduced, &[o.axis()]);
    e.cast(&reduced, x.element)
}

pub(super) fn position_of_extreme(e: &mut Emitter, o: &Operator) -> Result<Tensor> {
    let (x, axis, rank) = (&o.tensors[0], o.axis(), o.tensors[0].rank());
    e.require_at_most(&1.into(), &x.dims[axis], "it cannot pick from an empty axis")?;
    let best = e.reduce(x, &[axis], extreme_of(o, x.element, o.name == "argmax"));
    let others = AffineMap::projection(rank, (0..rank).filter(|&other| other != axis));
    let candidates =
        e.generate(&[(x, AffineMap::identity(rank)), (&best, others)], &x.dims, Element::I64, |b, at, args| {
            let value = convert(b, args[0], x.element, best.element);
            let nans = [value, args[1]].map(|side| UNEQUAL.apply(b, best.element, side, side));
            let (equal, both_nan) = (EQUAL.apply(b, best.element, value, args[1]), b.apply(&arith::ANDI, &nans));
            let (found, none) = (b.binary(&arith::ORI, equal, both_nan), b.int(i64::MAX, &Type::I64));
            let position = b.cast(&arith::INDEX_CAST, at[axis], &Type::I64);
            b.select(found, position, none)
        });
    let first = e.reduce(&candidates, &[axis], Reduction::MIN);
    e.cast(&first, o.element()?)
}

pub(super) fn max_pool(e: &mut Emitter, o: &Operator) -> Result<Tensor> {
    let x = channels_first(e, &o.tensors[0]);
    let slides = slides(e, o, &x, o.list("kernel"))?;
    let greatest = pool(e, &x, &slides, extreme_of(o, x.element, true));
    let greatest = e.cast(&greatest, x.element)?;
    Ok(channels_last(e, &greatest))
}

/// How many elements of each window are not padding.
fn counts(e: &mut Emitter, x: &Tensor, slides: &[Slide], element: Element) -> Tensor {
    if slides.iter().all(|slide| slide.low.is(0) && slide.high.is(0)) {
        return e.number(slides.iter().map(|slide| slide.taps as f64).product(), element);
    }
    let one = e.b.number(1.0, &element.ty());
    let ones = e.filled(one, element, &x.dims[2..]);
    pool(e, &ones, slides, Reduction::SUM)
}

/// The multiplier and the shift that divide by `count`.
fn reciprocal(b: &mut Builder, count: Value) -> [Value; 2] {
    let [one, width, numerator, fraction_bits] = [1, 64, (1 << 30) + 1, 30].map(|number| b.int(number, &Type::I64));
    let below = b.binary(&arith::SUBI, count, one);
    let zeros = b.unary(&math::CTLZ, below);
    let bits = b.binary(&arith::SUBI, width, zeros);
    let numerator = b.binary(&arith::SHLI, numerator, bits);
    [b.binary(&arith::DIVSI, numerator, count), b.binary(&arith::ADDI, bits, fraction_bits)]
}

pub(super) fn average_pool(e: &mut Emitter, o: &Operator) -> Result<Tensor> {
    let (element, zeros) = (o.tensors[0].element, [o.zero_point(e, 1)?, o.zero_point(e, 2)?]);
    let x = centred(e, &o.tensors[0], &zeros[0])?;
    let x = if element.is_float() || x.element.bits() >= 32 { x } else { e.cast(&x, Element::Signed(32))? };
    let x = channels_first(e, &x);
    let slides = slides(e, o, &x, o.list("kernel"))?;
    let sums = pool(e, &x, &slides, Reduction::SUM);
    let means = if element.is_float() {
        let counts = counts(e, &x, &slides, sums.element);
        let means = e.combine(DIV, &sums, &counts)?;
        e.cast(&means, element)?
    } else {
        let counts = counts(e, &x, &slides, Element::I64);
        let multipliers = e.map(&[&counts], Element::I64, |b, args| reciprocal(b, args[0])[0])?;
        let shifts = e.map(&[&counts], Element::I64, |b, args| reciprocal(b, args[0])[1])?;
        e.map(&[&sums, &multipliers, &shifts, &zeros[1]], element, |b, args| {
            let sum = convert(b, args[0], sums.element, Element::I64);
            let (mean, zero) =
                (scale(b, [sum, args[1], args[2]], false), convert(b, args[3], zeros[1].element, Element::I64));
            let moved = b.binary(&arith::ADDI, mean, zero);
            saturate(b, moved, element)
        })?
    };
    Ok(channels_last(e, &means))
}
