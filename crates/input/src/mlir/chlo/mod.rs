//! Lowers CHLO. Functions of complex numbers are left to the pass that splits those.

mod broadcast;
mod ragged;
mod special;

use super::checked;
use super::each_element::each_element;
use crate::formula::Term;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::{chlo, complex, linalg, math, stablehlo, symbolic};
use tilery_ir::{Attr, Builder, Error, HashSet, Ir, Op, OpDef, Signedness, Type, Value};
use tilery_passes::Pass;

pub static UNWRAP_CHLO: Pass = Pass::new(
    "tilery-unwrap-chlo",
    "Turns the composites and custom calls that stand for CHLO ops back into them",
    |ir, root, _| {
        for op in ir.descendants(root) {
            unwrap(ir, op);
        }
        Ok(())
    },
);

pub static LEGALIZE_CHLO: Pass =
    Pass::new("chlo-legalize-to-linalg", "Turns CHLO into linalg and StableHLO", |ir, root, _| {
        for op in ir.descendants(root) {
            if let Some(name) = ir.name(op).strip_prefix("chlo.broadcast_").filter(|_| ir.def(op).registered) {
                broadcast::make_explicit(&mut Builder::before(ir, op), op, name);
            }
        }
        let (mut seen, mut errors) = (HashSet::default(), Vec::new());
        for op in ir.descendants(root) {
            if let Err(why) = lower(&mut Builder::before(ir, op), op) {
                let message = format!("'{}' cannot be compiled: {why}", ir.name(op));
                errors.extend(seen.insert(message.clone()).then(|| ir.error(op, message)));
            }
        }
        Error::all(errors)
    });

/// The op is faster than its decomposition, and at least as accurate.
fn unwrap(ir: &mut Ir, op: Op) -> Option<()> {
    let (name, attrs) = match ir.name(op) {
        "stablehlo.composite" => (ir.str_attr(op, "name")?.strip_prefix("chlo.")?, "composite_attributes"),
        "stablehlo.custom_call" => (ir.str_attr(op, "call_target_name")?.strip_prefix("mhlo.")?, "mhlo.attributes"),
        _ => return None,
    };
    let attrs = ir.attr(op, attrs).and_then(Attr::as_dict).cloned().unwrap_or_default();
    let (operands, types) = (ir.operands(op).to_vec(), ir.types(ir.results(op)));
    let (def, k) = match name {
        "top_k" | "topk" if attrs.int("largest") != Some(0) => (&chlo::TOP_K, Some(attrs.int("k")?)),
        _ => (chlo::function(name, operands.len())?, None),
    };
    let tensors = ir.types(&operands).iter().chain(&types).all(Type::is_tensor);
    (tensors && (operands.len(), types.len()) == (def.operands.len(), def.results.len())).then_some(())?;
    let new = Builder::before(ir, op).op(def).operands(&operands).results(types).build();
    k.into_iter().for_each(|k| ir.set_attr(new, "k", k));
    if def.verify.is_some_and(|verify| verify(ir, new).is_err()) {
        ir.erase(new);
        return None;
    }
    let results = ir.results(new).to_vec();
    ir.replace_op(op, &results);
    Some(())
}

fn lower(b: &mut Builder, op: Op) -> Result<(), String> {
    if b.is(op, &chlo::TOP_K) {
        top_k(b, op);
        return Ok(());
    }
    let Some(name) = b.name(op).strip_prefix("chlo.").filter(|_| b.def(op).registered) else { return Ok(()) };
    let (operands, ty) = (b.operands(op).to_vec(), b.ty(b.result(op)).clone());
    let lowered = match (name, b.attr(op, "value").cloned()) {
        ("constant", Some(value)) => b.op(&stablehlo::CONSTANT).attr("value", value).value(ty),
        ("constant_like", Some(value)) => constant_like(b, operands[0], value),
        ("ragged_dot", _) if ty.element().is_scalar() => ragged::dot(b, op)?,
        _ if name == "conj" || complex::part_type(b.ty(operands[0])).is_some() => return Ok(()),
        _ => {
            let element = b.ty(operands[0]).element();
            let known = if element.is_float() {
                of_floats(name)
            } else {
                of_integers(name).filter(|_| element.bits() <= Some(64))
            };
            let formula = known.ok_or_else(|| format!("it is not defined on {element}"))?;
            each_element(b, &operands, &ty, formula)
        }
    };
    checked::replace(b, op, lowered);
    Ok(())
}

/// StableHLO has a custom call for this, whose `k` is an operand.
fn top_k(b: &mut Builder, op: Op) {
    let (source, types, ty) = (b.operand(op, 0), b.types(b.results(op)), Type::tensor([], Type::I64));
    let k = b.attr(op, "k").cloned().expect("the op is verified").splat_to(&ty);
    let k = b.op(&stablehlo::CONSTANT).attr("value", k).value(ty);
    let call = b.op(&stablehlo::CUSTOM_CALL).operands(&[source, k]).results(types);
    let call = call.attr("call_target_name", "stablehlo.dynamic_top_k").build();
    let results = b.results(call).to_vec();
    b.replace_op(op, &results);
}

fn constant_like(b: &mut Builder, model: Value, number: Attr) -> Value {
    let ty = b.ty(model).with_element(number.ty().expect("a number has a type"));
    if ty.has_static_shape() {
        return b.op(&stablehlo::CONSTANT).attr("value", number.splat_to(&ty)).value(ty);
    }
    let (number, sizes) = (b.constant(number), symbolic::dims(b, model));
    linalg::filled(b, number, &sizes)
}

type Formula = for<'s> fn(&[Term<'s>]) -> Term<'s>;

fn by_op<'s>(def: &'static OpDef, x: &[Term<'s>]) -> Term<'s> {
    x[0].widened().apply(def).rounded_to(&x[0].ty())
}

/// These functions cancel too much to be computed in their own type.
fn in_f64<'s>(x: &[Term<'s>], compute: Formula) -> Term<'s> {
    compute(&x.iter().map(|x| x.rounded_to(&Type::F64)).collect::<Vec<_>>()).rounded_to(&x[0].ty())
}

fn of_floats(name: &str) -> Option<Formula> {
    Some(match name {
        "acos" => |x| by_op(&math::ACOS, x),
        "acosh" => |x| by_op(&math::ACOSH, x),
        "asin" => |x| by_op(&math::ASIN, x),
        "asinh" => |x| by_op(&math::ASINH, x),
        "atan" => |x| by_op(&math::ATAN, x),
        "atanh" => |x| by_op(&math::ATANH, x),
        "bessel_i1e" => |x| in_f64(x, |x| special::bessel_i1e(x[0])),
        "cosh" => |x| by_op(&math::COSH, x),
        "digamma" => |x| in_f64(x, |x| special::digamma(x[0])),
        "erf" => |x| by_op(&math::ERF, x),
        "erf_inv" => |x| special::erf_inv(x[0].widened()).rounded_to(&x[0].ty()),
        "erfc" => |x| by_op(&math::ERFC, x),
        "is_inf" => |x| x[0].widened().is_infinite(),
        "is_neg_inf" => |x| x[0].widened().equals(f64::NEG_INFINITY),
        "is_pos_inf" => |x| x[0].widened().equals(f64::INFINITY),
        "lgamma" => |x| in_f64(x, |x| special::lgamma(x[0])),
        "next_after" => |x| special::next_after(x[0], x[1]),
        "polygamma" => |x| in_f64(x, |x| special::polygamma(x[0], x[1])),
        "sinh" => |x| by_op(&math::SINH, x),
        "square" => |x| (x[0].widened() * x[0].widened()).rounded_to(&x[0].ty()),
        "tan" => |x| by_op(&math::TAN, x),
        "zeta" => |x| in_f64(x, |x| special::zeta(x[0], x[1])),
        _ => return None,
    })
}

fn of_integers(name: &str) -> Option<Formula> {
    Some(match name {
        "mulhi" => |x| high_half_of_product(x[0], x[1]),
        "square" => |x| x[0] * x[0],
        _ => return None,
    })
}

fn high_half_of_product<'s>(lhs: Term<'s>, rhs: Term<'s>) -> Term<'s> {
    let ty = lhs.ty();
    let (width, is_signed) = (ty.bits().unwrap_or(64) as i32, !matches!(ty, Type::Int(_, Signedness::Unsigned)));
    if width <= 32 {
        let [lhs, rhs] = [lhs, rhs].map(|x| x.cast(if is_signed { &arith::EXTSI } else { &arith::EXTUI }, &Type::I64));
        return (lhs * rhs).with(&arith::SHRUI, width).cast(&arith::TRUNCI, &ty);
    }
    // Long multiplication in half words.
    let low = |x: Term<'s>| x & x.like(-1.0).with(&arith::SHRUI, width / 2);
    let high = |x: Term<'s>| x.with(&arith::SHRUI, width / 2);
    let first = high(lhs) * low(rhs) + high(low(lhs) * low(rhs));
    let second = low(lhs) * high(rhs) + low(first);
    let unsigned = high(lhs) * high(rhs) + high(first) + high(second);
    let excess = |negative: Term<'s>, other: Term<'s>| other & negative.with(&arith::SHRSI, width - 1);
    if is_signed { unsigned - excess(lhs, rhs) - excess(rhs, lhs) } else { unsigned }
}
