//! What StableHLO's elementwise ops do to one element.

use super::Lowered;
use super::precision::reduce_precision;
use tilery_dialects::arith::{self, ArithBuilder, FloatPredicate, IntPredicate};
use tilery_dialects::{math, stablehlo};
use tilery_ir::{Builder, Op, OpDef, Signedness, Type, Value, builtin};

pub(super) fn is_unsigned(ty: &Type) -> bool {
    matches!(ty, Type::Int(1, _) | Type::Int(_, Signedness::Unsigned))
}

/// Floats of fewer than 16 bits have no arithmetic of their own.
fn is_only_stored(ty: &Type) -> bool {
    ty.is_float() && ty.bits() < Some(16)
}

pub(super) fn widened(b: &mut Builder, value: Value) -> Value {
    if is_only_stored(b.ty(value)) { b.cast(&arith::EXTF, value, &Type::F32) } else { value }
}

pub(super) fn to_index(b: &mut Builder, integer: Value) -> Value {
    let def = if is_unsigned(b.ty(integer)) { &arith::INDEX_CASTUI } else { &arith::INDEX_CAST };
    b.cast(def, integer, &Type::Index)
}

fn on_floats(name: &str) -> Option<&'static OpDef> {
    Some(match name {
        "abs" => &math::ABSF,
        "add" => &arith::ADDF,
        "atan2" => &math::ATAN2,
        "cbrt" => &math::CBRT,
        "ceil" => &math::CEIL,
        "cosine" => &math::COS,
        "divide" => &arith::DIVF,
        "exponential" => &math::EXP,
        "exponential_minus_one" => &math::EXPM1,
        "floor" => &math::FLOOR,
        "log" => &math::LOG,
        "log_plus_one" => &math::LOG1P,
        "maximum" => &arith::MAXIMUMF,
        "minimum" => &arith::MINIMUMF,
        "multiply" => &arith::MULF,
        "negate" => &arith::NEGF,
        "power" => &math::POWF,
        "remainder" => &arith::REMF,
        "round_nearest_afz" => &math::ROUND,
        "round_nearest_even" => &math::ROUNDEVEN,
        "rsqrt" => &math::RSQRT,
        "sine" => &math::SIN,
        "sqrt" => &math::SQRT,
        "subtract" => &arith::SUBF,
        "tan" => &math::TAN,
        "tanh" => &math::TANH,
        _ => return None,
    })
}

fn on_integers(name: &str, ty: &Type) -> Option<&'static OpDef> {
    let by_sign = |signed, unsigned| if is_unsigned(ty) { unsigned } else { signed };
    Some(match name {
        "add" if *ty == Type::I1 => &arith::ORI,
        "multiply" if *ty == Type::I1 => &arith::ANDI,
        "abs" if !is_unsigned(ty) => &math::ABSI,
        "power" if !is_unsigned(ty) => &math::IPOWI,
        "add" => &arith::ADDI,
        "and" => &arith::ANDI,
        "count_leading_zeros" => &math::CTLZ,
        "maximum" => by_sign(&arith::MAXSI, &arith::MAXUI),
        "minimum" => by_sign(&arith::MINSI, &arith::MINUI),
        "multiply" => &arith::MULI,
        "or" => &arith::ORI,
        "popcnt" => &math::CTPOP,
        "shift_left" => &arith::SHLI,
        "shift_right_logical" => &arith::SHRUI,
        "subtract" => &arith::SUBI,
        "xor" => &arith::XORI,
        _ => return None,
    })
}

/// An op whose result has its operands' type, by its name without the dialect.
pub(super) fn apply(b: &mut Builder, name: &str, args: &[Value]) -> Lowered {
    let ty = b.ty(args[0]).clone();
    if is_only_stored(&ty) {
        let wide: Vec<Value> = args.iter().map(|&arg| widened(b, arg)).collect();
        return apply(b, name, &wide).map(|value| convert(b, value, &ty));
    }
    if let Some(def) = if ty.is_float() { on_floats(name) } else { on_integers(name, &ty) } {
        return Ok(b.apply(def, args));
    }
    Ok(match name {
        "abs" => args[0],
        "divide" | "remainder" => divide(b, name == "divide", args[0], args[1]),
        "power" => unsigned_power(b, args[0], args[1]),
        "sign" => sign(b, args[0]),
        "clamp" => {
            let raised = apply(b, "maximum", &[args[1], args[0]])?;
            apply(b, "minimum", &[raised, args[2]])?
        }
        "logistic" if ty.is_float() => {
            let (one, negated) = (b.number(1.0, &ty), b.unary(&arith::NEGF, args[0]));
            let power = b.unary(&math::EXP, negated);
            let sum = b.binary(&arith::ADDF, power, one);
            b.binary(&arith::DIVF, one, sum)
        }
        "negate" if ty.is_int() => {
            let zero = b.int(0, &ty);
            b.binary(&arith::SUBI, zero, args[0])
        }
        "not" if ty.is_int() => {
            let ones = b.int(-1, &ty);
            b.binary(&arith::XORI, args[0], ones)
        }
        // A shift by the whole width or more leaves the sign everywhere.
        "shift_right_arithmetic" if ty.is_int() => {
            let most = b.int(i64::from(ty.bits().unwrap_or(64)) - 1, &ty);
            let amount = b.binary(&arith::MINUI, args[1], most);
            b.binary(&arith::SHRSI, args[0], amount)
        }
        _ => return Err(format!("it is not supported on {ty}")),
    })
}

/// As in XLA, a division by zero gives all ones and leaves the dividend over. Division on the host would stop there.
fn divide(b: &mut Builder, wants_quotient: bool, dividend: Value, divisor: Value) -> Value {
    let ty = b.ty(dividend).clone();
    let (zero, one, ones) = (b.int(0, &ty), b.int(1, &ty), b.int(-1, &ty));
    let (def, otherwise) = match (wants_quotient, is_unsigned(&ty)) {
        (true, true) => (&arith::DIVUI, ones),
        (true, false) => (&arith::DIVSI, ones),
        (false, true) => (&arith::REMUI, dividend),
        (false, false) => (&arith::REMSI, dividend),
    };
    let by_zero = b.cmpi(IntPredicate::Eq, divisor, zero);
    let divisor = b.select(by_zero, one, divisor);
    let value = b.binary(def, dividend, divisor);
    b.select(by_zero, otherwise, value)
}

/// `math.ipowi` would read a large exponent as negative, so its lowest bit is applied apart.
fn unsigned_power(b: &mut Builder, base: Value, exponent: Value) -> Value {
    let ty = b.ty(base).clone();
    let one = b.int(1, &ty);
    let (half, lowest) = (b.binary(&arith::SHRUI, exponent, one), b.binary(&arith::ANDI, exponent, one));
    let (root, is_odd) = (b.binary(&math::IPOWI, base, half), b.cmpi(IntPredicate::Eq, lowest, one));
    let (square, rest) = (b.binary(&arith::MULI, root, root), b.select(is_odd, base, one));
    b.binary(&arith::MULI, square, rest)
}

fn sign(b: &mut Builder, value: Value) -> Value {
    let ty = b.ty(value).clone();
    let one = b.number(1.0, &ty);
    if ty.is_float() {
        let (zero, unit) = (b.number(0.0, &ty), b.binary(&math::COPYSIGN, one, value));
        let has_sign = b.cmpf(FloatPredicate::One, value, zero);
        return b.select(has_sign, unit, value);
    }
    if is_unsigned(&ty) {
        return b.binary(&arith::MINUI, value, one);
    }
    let (lowered, minus_one) = (b.binary(&arith::MINSI, value, one), b.int(-1, &ty));
    b.binary(&arith::MAXSI, lowered, minus_one)
}

/// The same bits as another type of their width.
pub(super) fn reinterpret(b: &mut Builder, value: Value, to: &Type) -> Value {
    if b.ty(value).is_float() || to.is_float() { b.cast(&arith::BITCAST, value, to) } else { convert(b, value, to) }
}

/// The element that `op` makes of these elements.
pub(super) fn compute(b: &mut Builder, op: Op, args: &[Value]) -> Lowered {
    let (from, to) = (b.ty(args[0]).clone(), b.ty(b.result(op)).element().clone());
    Ok(match &b.name(op)["stablehlo.".len()..] {
        "convert" => convert(b, args[0], &to),
        "bitcast_convert" if from.bits() != to.bits() => return Err("it changes the elements' width".into()),
        "bitcast_convert" => reinterpret(b, args[0], &to),
        "compare" => {
            let case = |name| b.attr(op, name).and_then(stablehlo::case_of).unwrap_or_default().to_string();
            let (direction, is_total) = (case("comparison_direction"), case("compare_type") == "TOTALORDER");
            compare(b, &direction, is_total, args[0], args[1])
        }
        "select" => b.select(args[0], args[1], args[2]),
        "is_finite" if from.is_float() => {
            let value = widened(b, args[0]);
            b.op(&math::ISFINITE).operand(value).value(Type::I1)
        }
        "reduce_precision" => {
            let [exponent, mantissa] = ["exponent_bits", "mantissa_bits"].map(|name| b.int_attr(op, name).unwrap_or(0));
            reduce_precision(b, args[0], exponent, mantissa)
        }
        name => apply(b, name, args)?,
    })
}

pub(in crate::mlir) fn convert(b: &mut Builder, value: Value, to: &Type) -> Value {
    let from = b.ty(value).clone();
    if from == *to {
        return value;
    }
    if from.is_index() || to.is_index() {
        let integer = if from.is_index() { value } else { convert(b, value, &Type::I64) };
        let cast = b.cast(&arith::INDEX_CAST, integer, &if from.is_index() { Type::I64 } else { Type::Index });
        return convert(b, cast, to);
    }
    if (is_only_stored(&from) && *to != Type::F32) || (is_only_stored(to) && !from.is_float()) {
        let wide = convert(b, value, &Type::F32);
        return convert(b, wide, to);
    }
    if *to == Type::I1 {
        let zero = b.number(0.0, &from);
        return if from.is_float() {
            b.cmpf(FloatPredicate::Une, value, zero)
        } else {
            b.cmpi(IntPredicate::Ne, value, zero)
        };
    }
    let by_sign = |ty, signed, unsigned| if is_unsigned(ty) { unsigned } else { signed };
    let def = match (from.is_float(), to.is_float(), from.bits().cmp(&to.bits())) {
        (true, true, std::cmp::Ordering::Equal) => {
            let wide = b.cast(&arith::EXTF, value, &Type::F32);
            return b.cast(&arith::TRUNCF, wide, to);
        }
        (true, true, std::cmp::Ordering::Less) => &arith::EXTF,
        (true, true, _) => &arith::TRUNCF,
        (true, false, _) => by_sign(to, &arith::FPTOSI, &arith::FPTOUI),
        (false, true, _) => by_sign(&from, &arith::SITOFP, &arith::UITOFP),
        (.., std::cmp::Ordering::Equal) => &builtin::UNREALIZED_CONVERSION_CAST,
        (.., std::cmp::Ordering::Less) => by_sign(&from, &arith::EXTSI, &arith::EXTUI),
        _ => &arith::TRUNCI,
    };
    b.cast(def, value, to)
}

/// `direction` is such as `LT`. The total order puts NaNs at the ends, and -0 before +0.
pub(super) fn compare(b: &mut Builder, direction: &str, is_total: bool, lhs: Value, rhs: Value) -> Value {
    use {FloatPredicate as F, IntPredicate as I};
    let (float, signed, unsigned) = match direction {
        "EQ" => (F::Oeq, I::Eq, I::Eq),
        "NE" => (F::Une, I::Ne, I::Ne),
        "GE" => (F::Oge, I::Sge, I::Uge),
        "GT" => (F::Ogt, I::Sgt, I::Ugt),
        "LE" => (F::Ole, I::Sle, I::Ule),
        _ => (F::Olt, I::Slt, I::Ult),
    };
    let ty = b.ty(lhs).clone();
    if !ty.is_float() {
        b.cmpi(if is_unsigned(&ty) { unsigned } else { signed }, lhs, rhs)
    } else if is_total {
        let [lhs, rhs] = [lhs, rhs].map(|side| order_key(b, side));
        b.cmpi(signed, lhs, rhs)
    } else {
        let [lhs, rhs] = [lhs, rhs].map(|side| widened(b, side));
        b.cmpf(float, lhs, rhs)
    }
}

/// A signed integer that sorts as the float does: a negative float's other bits are flipped.
fn order_key(b: &mut Builder, value: Value) -> Value {
    let width = b.ty(value).bits().expect("a float has a width");
    let ty = Type::int(width);
    let (bits, top, one) = (b.cast(&arith::BITCAST, value, &ty), b.int(i64::from(width) - 1, &ty), b.int(1, &ty));
    let signs = b.binary(&arith::SHRSI, bits, top);
    let flipped = b.binary(&arith::SHRUI, signs, one);
    b.binary(&arith::XORI, bits, flipped)
}
