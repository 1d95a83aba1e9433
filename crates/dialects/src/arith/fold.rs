//! Folds `arith` and `math` ops. Every fold is exact: none changes a NaN, an infinity or the sign of a zero.

use super::{ADDI, ArithBuilder, BITCAST, CMPI, FloatPredicate, IntPredicate, SELECT, SUBI, XORI};
use tilery_abi::scalar::{ScalarOp, ScalarType};
use tilery_abi::small_float::SmallFloat;
use tilery_ir::{Attr, Builder, Dense, FloatKind, Ir, Op, OpDef, Traits, Type, Value};

/// Larger constants are left to the constant evaluator, which makes no copy for each step.
const MOST_FOLDED_ELEMENTS: usize = 256;

pub fn scalar_type(ty: &Type) -> Option<ScalarType> {
    Some(match ty {
        Type::Index => ScalarType::Int(64),
        Type::Int(bits @ 1..=64, _) => ScalarType::Int(*bits),
        Type::Float(FloatKind::F16) => ScalarType::F16,
        Type::Float(FloatKind::BF16) => ScalarType::BF16,
        Type::Float(FloatKind::F32) => ScalarType::F32,
        Type::Float(FloatKind::F64) => ScalarType::F64,
        Type::Float(small) => ScalarType::Small(SmallFloat::named(small.name())?),
        _ => return None,
    })
}

/// What an `arith` or `math` op computes for each element. `None` for a constant and for any other op.
pub fn scalar_op(ir: &Ir, op: Op) -> Option<ScalarOp> {
    let element = |&value: &Value| scalar_type(ir.ty(value).element());
    let operands: Vec<ScalarType> = ir.operands(op).iter().map(element).collect::<Option<_>>()?;
    let find = |name: &str| ScalarOp::find(name, &operands, element(ir.results(op).first()?)?);
    match ir.name(op) {
        name @ "arith.cmpi" => find(&format!("{name} {}", IntPredicate::of(ir, op).word())),
        name @ "arith.cmpf" => find(&format!("{name} {}", FloatPredicate::of(ir, op).word())),
        name => find(name),
    }
}

/// The scalar that a constant is, or that it repeats.
pub fn uniform_constant(ir: &Ir, value: Value) -> Option<Attr> {
    match ir.constant_of(value)? {
        Attr::Dense(dense) => dense.splat_value(),
        scalar => Some(scalar.clone()),
    }
}

pub(super) fn fold(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let folded = match evaluate(b, op) {
        Some(constant) => b.constant(constant),
        None => match *b.operands(op) {
            [operand] => simplify_unary(b, op, operand)?,
            [lhs, rhs] if b.is(op, &CMPI) => simplify_comparison(b, op, lhs, rhs)?,
            [lhs, rhs] if b.ty(lhs).element().is_float() => simplify_float(b, op, lhs, rhs)?,
            [lhs, rhs] => simplify_integer(b, op, lhs, rhs)?,
            [condition, if_true, if_false] if b.is(op, &SELECT) => simplify_select(b, condition, if_true, if_false)?,
            _ => return None,
        },
    };
    // In a graph region an op may be its own operand.
    (folded != b.result(op)).then(|| vec![folded])
}

fn evaluate(ir: &Ir, op: Op) -> Option<Attr> {
    let constants: Vec<&Attr> = ir.operands(op).iter().map(|&value| ir.constant_of(value)).collect::<Option<_>>()?;
    let varying = constants.iter().filter_map(|constant| constant.as_dense()).find(|dense| !dense.is_splat());
    let count = Some(varying.map_or(1, Dense::len)).filter(|&count| count <= MOST_FOLDED_ELEMENTS)?;
    let semantics = scalar_op(ir, op)?;
    let elements = |constant: &&Attr| match constant {
        Attr::Dense(dense) => Some((0..count).map(|index| dense.bits(index)).collect()),
        scalar => Some(vec![scalar.bits()?; count]),
    };
    let operands: Vec<Vec<u64>> = constants.iter().map(elements).collect::<Option<_>>()?;
    // On the host a division by zero stops the program, so it has to stay.
    if ir.has(op, Traits::MAY_TRAP) && operands[1].contains(&0) {
        return None;
    }
    let mut results = vec![0; count];
    semantics.apply_all(&operands.iter().map(Vec::as_slice).collect::<Vec<_>>(), &mut results);
    Some(match ir.ty(ir.result(op)) {
        ty if ty.is_scalar() => Attr::from_bits(results[0], ty),
        ty => Dense::from_bits(ty.clone(), results).into(),
    })
}

/// A constant of the op's result type, if that type can have one.
fn int_result(b: &mut Builder, op: Op, value: i64) -> Option<Value> {
    let ty = b.ty(b.result(op)).clone();
    (ty.element_count().is_some() && ty.element().bits()? <= 64).then(|| b.int(value, &ty))
}

/// A uniform integer, read as signed: `true` is -1.
fn signed_constant(ir: &Ir, value: Value) -> Option<i64> {
    let unused = 64u32.checked_sub(ir.ty(value).element().bits()?).filter(|&unused| unused < 64)?;
    Some(uniform_constant(ir, value)?.as_int()? << unused >> unused)
}

fn operands_of(ir: &Ir, value: Value, def: &OpDef) -> Option<(Value, Value)> {
    ir.produced_by(value, def).map(|op| (ir.operand(op, 0), ir.operand(op, 1)))
}

fn simplify_integer(b: &mut Builder, op: Op, lhs: Value, rhs: Value) -> Option<Value> {
    let name = b.name(op).strip_prefix("arith.")?;
    let commutes = matches!(name, "addi" | "muli" | "andi" | "ori" | "xori" | "maxui" | "minui");
    let (lhs, rhs) = if commutes && b.constant_of(lhs).is_some() { (rhs, lhs) } else { (lhs, rhs) };
    match (name, signed_constant(b, rhs)) {
        ("addi" | "subi" | "ori" | "xori" | "maxui" | "shli" | "shrsi" | "shrui", Some(0))
        | ("muli" | "divsi" | "divui" | "ceildivsi" | "ceildivui" | "floordivsi", Some(1))
        | ("andi" | "minui", Some(-1)) => Some(lhs),
        ("muli" | "andi" | "minui", Some(0)) | ("ori" | "maxui", Some(-1)) => Some(rhs),
        ("remsi" | "remui", Some(1)) => int_result(b, op, 0),
        ("andi" | "ori" | "maxsi" | "maxui" | "minsi" | "minui", _) if lhs == rhs => Some(lhs),
        ("subi" | "xori", _) if lhs == rhs => int_result(b, op, 0),
        ("subi", _) => match operands_of(b, lhs, &ADDI)? {
            (kept, added) | (added, kept) if added == rhs => Some(kept),
            _ => None,
        },
        ("addi", _) => [(lhs, rhs), (rhs, lhs)].into_iter().find_map(|(difference, added)| {
            operands_of(b, difference, &SUBI).filter(|&(_, taken)| taken == added).map(|(kept, _)| kept)
        }),
        ("xori", _) => operands_of(b, lhs, &XORI).filter(|&(_, inner)| inner == rhs).map(|(kept, _)| kept),
        _ => None,
    }
}

fn simplify_float(ir: &Ir, op: Op, lhs: Value, rhs: Value) -> Option<Value> {
    let is = |value: Value, number: f64| {
        uniform_constant(ir, value).and_then(|constant| constant.as_float()).map(f64::to_bits) == Some(number.to_bits())
    };
    let either = |neutral: f64| if is(rhs, neutral) { Some(lhs) } else { is(lhs, neutral).then_some(rhs) };
    match ir.name(op) {
        // Adding +0 is no identity: it turns -0 into +0.
        "arith.addf" => either(-0.0),
        "arith.subf" => is(rhs, 0.0).then_some(lhs),
        "arith.mulf" => either(1.0),
        "arith.divf" | "math.powf" => is(rhs, 1.0).then_some(lhs),
        "arith.maximumf" | "arith.minimumf" | "arith.maxnumf" | "arith.minnumf" if lhs == rhs => Some(lhs),
        "arith.maximumf" => either(f64::NEG_INFINITY),
        "arith.minimumf" => either(f64::INFINITY),
        _ => None,
    }
}

fn simplify_comparison(b: &mut Builder, op: Op, lhs: Value, rhs: Value) -> Option<Value> {
    use IntPredicate::{Eq, Ne, Sge, Sle, Uge, Ule, Ult};
    let predicate = IntPredicate::of(b, op);
    if lhs == rhs {
        return int_result(b, op, matches!(predicate, Eq | Sle | Sge | Ule | Uge).into());
    }
    match (predicate, signed_constant(b, rhs)?) {
        (Uge | Ult, 0) => int_result(b, op, (predicate == Uge).into()),
        (Ne, 0) | (Eq, -1) if *b.ty(lhs).element() == Type::I1 => Some(lhs),
        _ => None,
    }
}

fn simplify_select(ir: &Ir, condition: Value, if_true: Value, if_false: Value) -> Option<Value> {
    if if_true == if_false {
        return Some(if_true);
    }
    if let Some(known) = signed_constant(ir, condition) {
        return Some(if known == 0 { if_false } else { if_true });
    }
    if ir.ty(condition) == ir.ty(if_true)
        && (signed_constant(ir, if_true), signed_constant(ir, if_false)) == (Some(-1), Some(0))
    {
        return Some(condition);
    }
    // Choosing between two integers by whether they are equal always gives the same one.
    let compared = operands_of(ir, condition, &CMPI)?;
    if compared != (if_true, if_false) && compared != (if_false, if_true) {
        return None;
    }
    match IntPredicate::of(ir, ir.producer(condition)?) {
        IntPredicate::Eq => Some(if_false),
        IntPredicate::Ne => Some(if_true),
        _ => None,
    }
}

fn simplify_unary(b: &mut Builder, op: Op, operand: Value) -> Option<Value> {
    let result = b.ty(b.result(op)).clone();
    if b.is(op, &BITCAST) && *b.ty(operand) == result {
        return Some(operand);
    }
    let inner = b.producer(operand).filter(|&inner| inner != op && b.operands(inner).len() == 1)?;
    let source = b.operand(inner, 0);
    let returns = *b.ty(source) == result;
    let widens = b.ty(source).element().bits() <= b.ty(operand).element().bits();
    match (b.name(inner), b.name(op)) {
        ("arith.negf", "arith.negf") => Some(source),
        ("math.absf", "math.absf") | ("math.absi", "math.absi") => Some(operand),
        ("arith.index_cast" | "arith.index_castui", "arith.index_cast" | "arith.index_castui")
        | ("arith.extsi" | "arith.extui", "arith.trunci")
        | ("arith.extf", "arith.truncf")
            if returns && widens =>
        {
            Some(source)
        }
        ("arith.extui", "arith.extsi" | "arith.extui")
        | ("arith.extsi", "arith.extsi")
        | ("arith.trunci", "arith.trunci")
        | ("arith.extf", "arith.extf")
        | ("arith.bitcast", "arith.bitcast") => {
            let def = b.def(inner);
            Some(b.cast(def, source, result.element()))
        }
        _ => None,
    }
}
