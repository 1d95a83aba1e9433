//! Spells out the scalar ops that later phases do not know.

use tilery_dialects::arith::{self, ArithBuilder, FloatPredicate, IntPredicate};
use tilery_dialects::math;
use tilery_ir::{Attr, Builder, Op, OpDef, Type, Value};
use tilery_passes::Pass;

pub static EXPAND_SCALAR_OPS: Pass = Pass::new(
    "arith-expand",
    "Spells out extended arithmetic, rounding modes and other composite scalar ops",
    |ir, root, _| {
        for op in ir.descendants(root) {
            let is_number = |&value: &Value| ir.ty(value).is_scalar() && (1..=64).contains(&width(ir.ty(value)));
            if matches!(ir.def(op).dialect(), "arith" | "math")
                && ir.operands(op).iter().all(is_number)
                && let Some(results) = expand(&mut Builder::before(ir, op), op)
            {
                ir.replace_op(op, &results);
            }
        }
        Ok(())
    },
);

fn width(ty: &Type) -> u32 {
    ty.bits().expect("a number has a width")
}

fn expand(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let args = b.operands(op).to_vec();
    Some(match b.name(op) {
        "arith.addui_extended" => {
            let sum = b.apply(&arith::ADDI, &args);
            vec![sum, b.cmpi(IntPredicate::Ult, sum, args[0])]
        }
        "arith.subui_extended" => vec![b.apply(&arith::SUBI, &args), b.cmpi(IntPredicate::Ult, args[0], args[1])],
        name @ ("arith.mulsi_extended" | "arith.mului_extended") => {
            vec![b.apply(&arith::MULI, &args), high_half(b, [args[0], args[1]], name == "arith.mulsi_extended")]
        }
        "arith.maximumnumf" => vec![ignoring_nan(b, &arith::MAXIMUMF, [args[0], args[1]])],
        "arith.minimumnumf" => vec![ignoring_nan(b, &arith::MINIMUMF, [args[0], args[1]])],
        "arith.flush_denormals" => {
            let (is_tiny, zero) = (compare_with_normal(b, FloatPredicate::Olt, args[0]), zero_like(b, args[0]));
            let zero = b.binary(&math::COPYSIGN, zero, args[0]);
            vec![b.select(is_tiny, zero, args[0])]
        }
        "arith.convertf" => {
            let wide = b.cast(&arith::EXTF, args[0], &Type::F32);
            vec![narrow(b, op, wide)]
        }
        "arith.truncf" if arith::rounding_mode(b, op).is_some() => vec![narrow(b, op, args[0])],
        "math.clampf" => {
            let lowered = b.binary(&arith::MINIMUMF, args[0], args[2]);
            vec![b.binary(&arith::MAXIMUMF, lowered, args[1])]
        }
        "math.isnormal" => {
            let is_large = compare_with_normal(b, FloatPredicate::Oge, args[0]);
            let is_finite = b.op(&math::ISFINITE).operands(&args).value(Type::I1);
            vec![b.binary(&arith::ANDI, is_large, is_finite)]
        }
        "math.sincos" => vec![b.apply(&math::SIN, &args), b.apply(&math::COS, &args)],
        _ => return None,
    })
}

fn zero_like(b: &mut Builder, value: Value) -> Value {
    b.number(0.0, &b.ty(value).clone())
}

fn ignoring_nan(b: &mut Builder, def: &'static OpDef, args: [Value; 2]) -> Value {
    let numbers = [0, 1].map(|side| {
        let is_nan = b.cmpf(FloatPredicate::Uno, args[side], args[side]);
        b.select(is_nan, args[1 - side], args[side])
    });
    b.apply(def, &numbers)
}

/// Compares a float's magnitude with the smallest normal number.
fn compare_with_normal(b: &mut Builder, predicate: FloatPredicate, value: Value) -> Value {
    let Type::Float(kind) = *b.ty(value) else { unreachable!("the op takes floats") };
    let bits = if kind.is_scale() { 0 } else { 1 << kind.mantissa_bits() };
    let (magnitude, smallest) = (b.unary(&math::ABSF, value), b.constant(Attr::Float(bits, kind)));
    b.cmpf(predicate, magnitude, smallest)
}

/// The bits of a product that lie beyond its factors' width.
fn high_half(b: &mut Builder, args: [Value; 2], signed: bool) -> Value {
    let ty = b.ty(args[0]).clone();
    let (bits, [widen, shorten]) = match ty.is_index() {
        true => (64, [&arith::INDEX_CAST; 2]),
        false => (width(&ty), [if signed { &arith::EXTSI } else { &arith::EXTUI }, &arith::TRUNCI]),
    };
    let wide = args.map(|arg| b.cast(widen, arg, &Type::I64));
    let (low, shift) = (b.apply(&arith::MULI, &wide), b.int(bits.into(), &Type::I64));
    let high = match bits {
        ..=32 => b.binary(&arith::SHRUI, low, shift),
        64 => high_doubleword(b, wide, signed),
        _ => {
            let (top, rest) = (high_doubleword(b, wide, signed), b.int((64 - bits).into(), &Type::I64));
            let parts = [b.binary(&arith::SHLI, top, rest), b.binary(&arith::SHRUI, low, shift)];
            b.apply(&arith::ORI, &parts)
        }
    };
    b.cast(shorten, high, &ty)
}

/// Long multiplication in 32-bit digits.
fn high_doubleword(b: &mut Builder, args: [Value; 2], signed: bool) -> Value {
    let [mask, half, sign] = [0xffff_ffff, 32, 63].map(|number| b.int(number, &Type::I64));
    let digits = |b: &mut Builder, value| [b.binary(&arith::ANDI, value, mask), b.binary(&arith::SHRUI, value, half)];
    let multiply_add = |b: &mut Builder, lhs, rhs, carry| {
        let product = b.binary(&arith::MULI, lhs, rhs);
        b.binary(&arith::ADDI, product, carry)
    };
    let [lhs, rhs] = args.map(|arg| digits(b, arg));
    let lowest = b.binary(&arith::MULI, lhs[0], rhs[0]);
    let carry = b.binary(&arith::SHRUI, lowest, half);
    let first = multiply_add(b, lhs[1], rhs[0], carry);
    let first = digits(b, first);
    let second = multiply_add(b, lhs[0], rhs[1], first[0]);
    let (top, carry) = (multiply_add(b, lhs[1], rhs[1], first[1]), b.binary(&arith::SHRUI, second, half));
    let unsigned = b.binary(&arith::ADDI, top, carry);
    // A negative factor was read as 2^64 too large.
    (0..if signed { 2 } else { 0 }).fold(unsigned, |high, side| {
        let is_negative = b.binary(&arith::SHRSI, args[side], sign);
        let excess = b.binary(&arith::ANDI, is_negative, args[1 - side]);
        b.binary(&arith::SUBI, high, excess)
    })
}

/// Rounds to the nearest value of the op's result type, and steps to its neighbour where the op's mode says so.
fn narrow(b: &mut Builder, op: Op, value: Value) -> Value {
    let (wide, ty) = (b.ty(value).clone(), b.ty(b.result(op)).clone());
    let mode = arith::rounding_mode(b, op).filter(|&mode| mode != "to_nearest_even");
    if let Some(attr) = mode.and(b.attr(op, "roundingmode")).filter(|_| width(&ty) < 16).cloned() {
        // Small floats do not all have infinities and signs to step through. Their emulation reports this.
        return b.op(&arith::TRUNCF).operand(value).attr("roundingmode", attr).value(ty);
    }
    let nearest = b.cast(&arith::TRUNCF, value, &ty);
    let Some(mode) = mode else { return nearest };
    let word = Type::int(width(&ty));
    let (bits, one) = (b.cast(&arith::BITCAST, nearest, &word), b.int(1, &word));
    let [outer, inner] = [&arith::ADDI, &arith::SUBI].map(|step| {
        let neighbour = b.binary(step, bits, one);
        b.cast(&arith::BITCAST, neighbour, &ty)
    });
    let [exact, rounded, next] = [value, nearest, outer].map(|number| {
        let number = b.cast(&arith::EXTF, number, &wide);
        b.unary(&math::ABSF, number)
    });
    let (grew, shrank) = (b.cmpf(FloatPredicate::Ogt, rounded, exact), b.cmpf(FloatPredicate::Olt, rounded, exact));
    let (towards_zero, from_zero, zero) =
        (b.select(grew, inner, nearest), b.select(shrank, outer, nearest), zero_like(b, value));
    match mode {
        "toward_zero" => towards_zero,
        "to_nearest_away" => {
            let (below, above) = (b.binary(&arith::SUBF, exact, rounded), b.binary(&arith::SUBF, next, exact));
            let is_tie = b.cmpf(FloatPredicate::Oeq, below, above);
            b.select(is_tie, from_zero, nearest)
        }
        _ => {
            let grows = b.cmpf(if mode == "upward" { FloatPredicate::Ogt } else { FloatPredicate::Olt }, value, zero);
            b.select(grows, from_zero, towards_zero)
        }
    }
}
