//! `tosa.resize`. Positions are exact fractions, and integers are interpolated without being divided.

use super::operator::{Operator, clamp};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::{ADD, MUL, SUB, convert};
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{bail, ensure};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::symbolic::Size;
use tilery_dialects::tensor;
use tilery_ir::{Builder, Result, Type, Value};

/// Element `n` of the result lies at `(n * denominator + offset) / numerator` in the input.
struct Axis {
    numerator: i64,
    denominator: i64,
    offset: i64,
    /// The input's last position.
    last: Value,
}

impl Axis {
    /// The positions before and after, and how many parts of `numerator` the first is away.
    fn neighbours(&self, b: &mut Builder, position: Value) -> ([Value; 2], Value) {
        let [numerator, denominator, offset, one] =
            [self.numerator, self.denominator, self.offset, 1].map(|n| b.index(n));
        let scaled = b.binary(&arith::MULI, position, denominator);
        let scaled = b.binary(&arith::ADDI, scaled, offset);
        let before = b.binary(&arith::FLOORDIVSI, scaled, numerator);
        let (after, whole) = (b.binary(&arith::ADDI, before, one), b.binary(&arith::MULI, before, numerator));
        ([before, after].map(|index| clamp(b, index, 0, self.last)), b.binary(&arith::SUBI, scaled, whole))
    }

    fn nearest(&self, b: &mut Builder, position: Value) -> Value {
        let (([before, after], distance), half) = (self.neighbours(b, position), b.index((self.numerator + 1) / 2));
        let is_far = b.cmpi(IntPredicate::Sge, distance, half);
        b.select(is_far, after, before)
    }

    /// The two neighbours, each with its weight. Weights of integers add up to the numerator.
    fn weighted(&self, b: &mut Builder, position: Value, element: Element) -> [(Value, Value); 2] {
        let ([before, after], distance) = self.neighbours(b, position);
        let distance = b.cast(&arith::INDEX_CAST, distance, &Type::I32);
        let mut far = convert(b, distance, Element::Signed(32), element);
        let mut unit = b.number(self.numerator as f64, &element.ty());
        if element.is_float() {
            (far, unit) = (b.binary(&arith::DIVF, far, unit), b.number(1.0, &element.ty()));
        }
        [(before, SUB.apply(b, element, unit, far)), (after, far)]
    }
}

fn axis(e: &mut Emitter, o: &Operator, number: usize) -> Result<(Axis, Size)> {
    const LARGEST: i64 = 1 << 24;
    let entries = [&o.shapes[0][2 * number], &o.shapes[0][2 * number + 1], &o.shapes[1][number], &o.shapes[2][number]];
    let [Some(numerator), Some(denominator), Some(offset), Some(border)] =
        entries.map(|entry| entry.as_constant().filter(|entry| (-LARGEST..=LARGEST).contains(entry)))
    else {
        bail!("its scale, offset and border must be constants of at most {LARGEST}");
    };
    ensure!(numerator > 0 && denominator > 0, "its scale must be positive");
    let last = o.tensors[0].dims[1 + number].clone() - 1;
    e.require_at_most(&0.into(), &last, "its images are empty")?;
    let size = e.floor_div(&(last.clone() * numerator + (border - offset)), denominator) + 1;
    e.require_sizes(std::slice::from_ref(&size))?;
    Ok((Axis { numerator, denominator, offset, last: e.index(&last) }, size))
}

pub(super) fn resize(e: &mut Emitter, o: &Operator) -> Result<Tensor> {
    let (x, element, (rows, height), (columns, width)) = (&o.tensors[0], o.element()?, axis(e, o, 0)?, axis(e, o, 1)?);
    ensure!(x.element.is_float() == element.is_float(), "it cannot make {element} of {}", x.element);
    let (dims, wide) = ([x.dims[0].clone(), height, width, x.dims[3].clone()], element.widened());
    Ok(e.generate(&[], &dims, element, |b, at, _| {
        let read = |b: &mut Builder, row, column| tensor::extract(b, x.value, &[at[0], row, column, at[3]]);
        if !o.has_case("mode", "BILINEAR") {
            let (row, column) = (rows.nearest(b, at[1]), columns.nearest(b, at[2]));
            let value = read(b, row, column);
            return convert(b, value, x.element, element);
        }
        let (across, mut terms) = (columns.weighted(b, at[2], wide), Vec::new());
        for (row, row_weight) in rows.weighted(b, at[1], wide) {
            for (column, column_weight) in across {
                let (value, weight) = (read(b, row, column), MUL.apply(b, wide, row_weight, column_weight));
                let value = convert(b, value, x.element, wide);
                terms.push(MUL.apply(b, wide, value, weight));
            }
        }
        let sum = terms[1..].iter().fold(terms[0], |sum, &term| ADD.apply(b, wide, sum, term));
        convert(b, sum, wide, element)
    }))
}
