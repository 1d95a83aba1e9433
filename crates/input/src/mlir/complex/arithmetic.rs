//! Splits the ops of StableHLO, CHLO and the `complex` dialect that compute on complex numbers.

use super::functions::Complex;
use super::structure::on_parts;
use super::{flatten, is_complex, parts, replace};
use crate::formula::Term;
use crate::mlir::checked;
use crate::mlir::each_element::each_element;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::complex::part_type;
use tilery_dialects::{linalg, stablehlo, symbolic};
use tilery_ir::{Attr, Builder, Op, Type, Value};

#[derive(Clone, Copy)]
enum Formula {
    Complex(for<'s> fn(&[Complex<'s>]) -> Complex<'s>),
    /// Gives a float or a truth value.
    Real(for<'s> fn(&[Complex<'s>]) -> Term<'s>),
}

/// By an op's name without its dialect, or by a comparison's direction.
fn formula(name: &str) -> Option<Formula> {
    use Formula::{Complex as Both, Real};
    Some(match name {
        "abs" => Real(|z| z[0].abs()),
        "angle" => Real(|z| z[0].angle()),
        "eq" | "EQ" => Real(|z| z[0].equals(z[1])),
        "neq" | "NE" => Real(|z| !z[0].equals(z[1])),
        "LT" => Real(|z| z[0].below(z[1])),
        "GT" => Real(|z| z[1].below(z[0])),
        "LE" => Real(|z| z[0].below(z[1]) | z[0].equals(z[1])),
        "GE" => Real(|z| z[1].below(z[0]) | z[0].equals(z[1])),
        "acos" => Both(|z| z[0].acos()),
        "acosh" => Both(|z| z[0].acosh()),
        "add" => Both(|z| z[0] + z[1]),
        "asin" => Both(|z| z[0].asin()),
        "asinh" => Both(|z| z[0].asinh()),
        "atan" => Both(|z| z[0].atan()),
        "atan2" => Both(|z| z[0].atan2(z[1])),
        "atanh" => Both(|z| z[0].atanh()),
        "cbrt" => Both(|z| z[0].cbrt()),
        "clamp" => Both(|z| z[1].max(z[0]).min(z[2])),
        "conj" => Both(|z| z[0].conj()),
        "cos" | "cosine" => Both(|z| z[0].cos()),
        "cosh" => Both(|z| z[0].cosh()),
        "div" | "divide" => Both(|z| z[0] / z[1]),
        "exp" | "exponential" => Both(|z| z[0].exp()),
        "expm1" | "exponential_minus_one" => Both(|z| z[0].expm1()),
        "log" => Both(|z| z[0].log()),
        "log1p" | "log_plus_one" => Both(|z| z[0].log1p()),
        "logistic" => Both(|z| z[0].logistic()),
        "maximum" => Both(|z| z[0].max(z[1])),
        "minimum" => Both(|z| z[0].min(z[1])),
        "mul" | "multiply" => Both(|z| z[0] * z[1]),
        "neg" | "negate" => Both(|z| -z[0]),
        "pow" | "power" => Both(|z| z[0].pow(z[1])),
        "rsqrt" => Both(|z| z[0].sqrt().reciprocal()),
        "sign" => Both(|z| z[0].sign()),
        "sin" | "sine" => Both(|z| z[0].sin()),
        "sinh" => Both(|z| z[0].sinh()),
        "sqrt" => Both(|z| z[0].sqrt()),
        "square" => Both(|z| z[0].square()),
        "sub" | "subtract" => Both(|z| z[0] - z[1]),
        "tan" => Both(|z| z[0].tan()),
        "tanh" => Both(|z| z[0].tanh()),
        _ => return None,
    })
}

/// Says whether `op` is of a kind that is split here.
pub(super) fn split(b: &mut Builder, op: Op) -> bool {
    let (Some((dialect @ ("stablehlo" | "chlo" | "complex"), name)), &[result]) =
        (b.name(op).split_once('.'), b.results(op))
    else {
        return false;
    };
    let (operands, ty) = (b.operands(op).to_vec(), b.ty(result).clone());
    let part = part_type(&ty).unwrap_or(ty.clone());
    let is_real = |b: &Builder, at: usize| !is_complex(b.ty(operands[at]));
    let values = match name {
        "constant" if dialect == "complex" => {
            let given = b.attr(op, "value").and_then(Attr::as_array).unwrap_or_default().to_vec();
            given.into_iter().map(|number| b.constant(number)).collect()
        }
        "complex" | "create" => operands.clone(),
        "real" | "re" | "conj" if name != "conj" || is_real(b, 0) => vec![flatten(b, &operands)[0]],
        "imag" | "im" => vec![parts(b, operands[0]).map_or_else(|| zeros_like(b, operands[0]), |both| both[1])],
        "convert" if ty.element() == &Type::I1 => {
            let both = flatten(b, &operands);
            vec![each_element(b, &both, &ty, |z| !(z[0].equals(0) & z[1].equals(0)))]
        }
        "convert" if !is_complex(&ty) => vec![on_parts(b, op, |_| 0)],
        "convert" if !is_real(b, 0) => vec![on_parts(b, op, |_| 0), on_parts(b, op, |_| 1)],
        "convert" | "iota" | "dynamic_iota" => {
            let real = on_parts(b, op, |_| 0);
            vec![real, zeros_like(b, real)]
        }
        "dot" | "dot_general" | "einsum" | "convolution" | "dynamic_conv" if is_complex(&ty) => {
            products(b, op, [is_real(b, 0), is_real(b, 1)])
        }
        _ => {
            let direction =
                b.attr(op, "comparison_direction").and_then(stablehlo::case_of).filter(|_| name == "compare");
            let Some(formula) = formula(direction.unwrap_or(name)) else { return false };
            if (0..operands.len()).any(|at| is_real(b, at)) {
                return false;
            }
            let (operands, count) = (flatten(b, &operands), if is_complex(&ty) { 2 } else { 1 });
            let compute = |which| each_element(b, &operands, &part, |terms| apply(formula, terms, which));
            (0..count).map(compute).collect()
        }
    };
    let values: Vec<Value> = values.into_iter().map(|value| checked::cast(b, value, part.clone())).collect();
    match values[..] {
        [real, imaginary] => replace(b, op, [real, imaginary]),
        _ => b.replace_op(op, &values),
    }
    true
}

/// One part of the result, from the parts of the operands.
fn apply<'s>(formula: Formula, terms: &[Term<'s>], part: usize) -> Term<'s> {
    let numbers: Vec<Complex> = terms.chunks(2).map(|pair| Complex::new(pair[0], pair[1]).map(Term::widened)).collect();
    let wide = match formula {
        Formula::Real(compute) => compute(&numbers),
        Formula::Complex(compute) => {
            let result = compute(&numbers);
            [result.re, result.im][part]
        }
    };
    if wide.ty().is_float() { wide.rounded_to(&terms[0].ty()) } else { wide }
}

fn zeros_like(b: &mut Builder, tensor: Value) -> Value {
    let ty = b.ty(tensor).clone();
    if ty.rank() == 0 {
        return b.op(&stablehlo::CONSTANT).attr("value", Attr::number(0.0, &ty)).value(ty);
    }
    let (zero, sizes) = (b.number(0.0, ty.element()), symbolic::dims(b, tensor));
    linalg::filled(b, zero, &sizes)
}

/// The parts of a sum of products, from real ones. These keep the fast kernels of contractions.
fn products(b: &mut Builder, op: Op, is_real: [bool; 2]) -> Vec<Value> {
    let product = |b: &mut Builder, parts: [usize; 2]| on_parts(b, op, |at| parts[at.min(1)]);
    let real = product(b, [0, 0]);
    let combine = |b: &mut Builder, def, terms: [Value; 2]| {
        let ty = b.ty(real).clone();
        each_element(b, &terms, &ty, |terms| terms[0].with(def, terms[1]))
    };
    match is_real {
        [true, true] => vec![real, zeros_like(b, real)],
        [false, false] => {
            let [squares, first, second] = [[1, 1], [0, 1], [1, 0]].map(|parts| product(b, parts));
            vec![combine(b, &arith::SUBF, [real, squares]), combine(b, &arith::ADDF, [first, second])]
        }
        _ => vec![real, product(b, [1, 1])],
    }
}
