//! Turns the `check` dialect into comparisons and assertions, so that a test program needs nothing of the runtime.

use super::checked;
use super::unfoldable::{constant_of_any_sign, hide, without_sign};
use tilery_dialects::arith::{self, ArithBuilder, FloatPredicate, IntPredicate};
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::{cf, check, flow, math, tensor};
use tilery_ir::{AffineMap, Builder, Op, Type, Value};
use tilery_passes::Pass;

pub static LOWER_CHECK_OPS: Pass =
    Pass::new("tilery-lower-check-ops", "Turns check.expect_* into comparisons and cf.assert", |ir, root, _| {
        for op in ir.descendants(root) {
            if ir.def(op).dialect() == "check" {
                lower(&mut Builder::before(ir, op), op);
                ir.erase(op);
            }
        }
        Ok(())
    });

fn lower(b: &mut Builder, op: Op) {
    let name = b.name(op).to_string();
    let (holds, complaint) = match name.as_str() {
        "check.expect_true" => (compare_with_zero(b, IntPredicate::Ne, b.operand(op, 0)), "the value is zero".into()),
        "check.expect_false" => {
            (compare_with_zero(b, IntPredicate::Eq, b.operand(op, 0)), "the value is not zero".into())
        }
        "check.expect_all_true" => {
            let values = without_sign(b, b.get(op, "operand"));
            let holds = all(b, &[values], |b, elements| compare_with_zero(b, IntPredicate::Ne, elements[0]));
            (holds, "an element is zero".into())
        }
        "check.expect_eq" | "check.expect_eq_const" => {
            let pair = compared(b, op);
            (all(b, &pair, |b, pair| are_identical(b, pair[0], pair[1])), "the elements differ".into())
        }
        _ => {
            let (pair, (absolute, relative)) = (compared(b, op), check::tolerances(b, op));
            let holds = all(b, &pair, |b, pair| are_close(b, pair[0], pair[1], absolute, relative));
            (holds, format!("the elements differ by more than atol {}, rtol {}", absolute as f32, relative as f32))
        }
    };
    let place = b.loc.label().map(|label| label + ": ").unwrap_or_default();
    cf::assert(b, holds, format!("{place}{name} failed: {complaint}"));
}

/// The found and the expected tensor, which are asserted to have one shape.
fn compared(b: &mut Builder, op: Op) -> [Value; 2] {
    let expected = match b.attr(op, "value").cloned() {
        Some(value) => constant_of_any_sign(b, value),
        None => b.get(op, "rhs"),
    };
    let pair = [b.get(op, "lhs"), expected].map(|values| match b.ty(values).element() {
        Type::Complex(_) => super::complex::interleave(b, values),
        _ => without_sign(b, values),
    });
    let [found, wanted] = pair.map(|values| symbolic::dims(b, values));
    checked::same_shape(b, &found, &wanted, &format!("{} failed: the shapes differ", b.name(op)));
    pair
}

/// Whether `holds` is true of the tensors' elements at each position.
fn all(b: &mut Builder, tensors: &[Value], holds: impl FnOnce(&mut Builder, &[Value]) -> Value) -> Value {
    let count = [Size::product(&symbolic::dims(b, tensors[0]))];
    let yes = b.int(1, &Type::I1);
    let start = linalg::filled(b, yes, &[]);
    let mut generic = Generic::with_loops(0, 1).output(start, AffineMap::projection(1, []));
    for &values in tensors {
        // What is under test must compile as it would without the comparison.
        let values = hide(b, values);
        generic = generic.input(flow::reshape(b, values, &count), AffineMap::identity(1));
    }
    let verdict = generic.value(b, |b, args| {
        let here = holds(b, args);
        b.binary(&arith::ANDI, here, args[tensors.len()])
    });
    tensor::extract(b, verdict, &[])
}

fn compare_with_zero(b: &mut Builder, predicate: IntPredicate, value: Value) -> Value {
    let value = without_sign(b, value);
    let ty = b.ty(value).clone();
    let zero = b.int(0, &ty);
    b.cmpi(predicate, value, zero)
}

/// Zeros of two signs differ, and NaNs do not.
fn are_identical(b: &mut Builder, found: Value, wanted: Value) -> Value {
    let ty = b.ty(found).clone();
    let Some(bits) = ty.bits().filter(|_| ty.is_float()) else { return b.cmpi(IntPredicate::Eq, found, wanted) };
    let [found_bits, wanted_bits] = [found, wanted].map(|value| b.cast(&arith::BITCAST, value, &Type::int(bits)));
    let (same, unordered) = (b.cmpi(IntPredicate::Eq, found_bits, wanted_bits), are_both_nan(b, found, wanted));
    b.binary(&arith::ORI, same, unordered)
}

fn are_close(b: &mut Builder, found: Value, wanted: Value, absolute: f64, relative: f64) -> Value {
    let ty = if *b.ty(found) == Type::F64 { Type::F64 } else { Type::F32 };
    let [found, wanted] = [found, wanted].map(|value| b.cast(&arith::EXTF, value, &ty));
    let [absolute, relative, infinity] = [absolute, relative, f64::INFINITY].map(|number| b.number(number, &ty));
    let difference = b.binary(&arith::SUBF, found, wanted);
    let [distance, magnitude] = [difference, wanted].map(|value| b.unary(&math::ABSF, value));
    let share = b.binary(&arith::MULF, relative, magnitude);
    let limit = b.binary(&arith::ADDF, absolute, share);
    // An infinity would allow any distance.
    let (within, finite) = (b.cmpf(FloatPredicate::Ole, distance, limit), b.cmpf(FloatPredicate::Olt, limit, infinity));
    let near = b.binary(&arith::ANDI, within, finite);
    let (equal, unordered) = (b.cmpf(FloatPredicate::Oeq, found, wanted), are_both_nan(b, found, wanted));
    let alike = b.binary(&arith::ORI, equal, unordered);
    b.binary(&arith::ORI, near, alike)
}

fn are_both_nan(b: &mut Builder, first: Value, second: Value) -> Value {
    let [first, second] = [first, second].map(|value| b.cmpf(FloatPredicate::Uno, value, value));
    b.binary(&arith::ANDI, first, second)
}
