//! Floats of eight bits and fewer become integers that hold their bits. An op on them decodes its operands, computes
//! in a wide float and rounds once, which gives what the format's own arithmetic would.

use super::conversions::{Conversion, convert};
use super::{contractions, small_kind};
use crate::mlir::retype::retype;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::{function, linalg, math};
use tilery_ir::{Builder, FloatKind, InsertPoint, Ir, Op, Result, Traits, Type, Value};
use tilery_passes::{Options, Pass};

pub static EMULATE_SMALL_FLOATS: Pass =
    Pass::new("tilery-emulate-small-floats", "Turns f8, f6 and f4 into integers, and computes with them as f32", run);

fn run(ir: &mut Ir, root: Op, _: &Options) -> Result<()> {
    for op in ir.descendants(root) {
        if ir.is_live(op) && ir.is(op, &linalg::GENERIC) {
            contractions::widen_factors(&mut Builder::before(ir, op), op);
        } else if ir.is_live(op) {
            pass_scalars_as_f32(ir, op);
        }
    }
    for op in ir.descendants(root) {
        if computes_with_small_floats(ir, op) {
            if ir.attr(op, "roundingmode").is_some() {
                let message = format!("'{}' cannot round to a small float in another way", ir.name(op));
                return Err(ir.error(op, message).help("leave out the rounding mode; it rounds to the nearest"));
            }
            let emulated = emulate(&mut Builder::before(ir, op), op);
            ir.replace_op(op, &emulated);
        }
    }
    retype(ir, root, |element| small_kind(element).map(|kind| Type::int(kind.bits())));
    Ok(())
}

fn is_small_scalar(ty: &Type) -> bool {
    ty.is_scalar() && small_kind(ty).is_some()
}

/// Callers pass a scalar by its value, as they do an f16, and not by its bits.
fn pass_scalars_as_f32(ir: &mut Ir, op: Op) {
    let returns = ir.has(op, Traits::TERMINATOR)
        && ir.successors(op).is_empty()
        && ir.parent(op).is_some_and(|parent| ir.has(parent, Traits::FUNCTION));
    if ir.has(op, Traits::FUNCTION) {
        let passed = |ty: &Type| if is_small_scalar(ty) { Type::F32 } else { ty.clone() };
        let signature = function::signature(ir, op);
        let [inputs, results] = [&signature.inputs, &signature.results].map(|types| types.iter().map(passed).collect());
        function::set_signature(ir, op, inputs, results);
        let args = ir.child_blocks(op).next().map_or(Vec::new(), |entry| ir.args(entry).to_vec());
        args.into_iter().for_each(|arg| receive(ir, op, arg));
    } else if returns || ir.has(op, Traits::CALL) {
        for (index, operand) in ir.operands(op).to_vec().into_iter().enumerate() {
            if is_small_scalar(ir.ty(operand)) {
                let wide = Builder::before(ir, op).cast(&arith::EXTF, operand, &Type::F32);
                ir.set_operand(op, index, wide);
            }
        }
        ir.results(op).to_vec().into_iter().for_each(|result| receive(ir, op, result));
    }
}

fn receive(ir: &mut Ir, near: Op, value: Value) {
    let ty = ir.ty(value).clone();
    if is_small_scalar(&ty) {
        ir.set_type(value, Type::F32);
        let (point, location) = (InsertPoint::after_value(ir, value), ir.location(near).clone());
        let small = Builder::new(ir, point, location).op(&arith::TRUNCF).operand(value).value(ty);
        ir.replace_uses_if(value, small, |ir, used| Some(used.op) != ir.producer(small));
    }
}

fn computes_with_small_floats(ir: &Ir, op: Op) -> bool {
    matches!(ir.def(op).dialect(), "arith" | "math")
        && ![&arith::CONSTANT, &arith::SELECT, &arith::BITCAST].contains(&ir.def(op))
        && ir.operands(op).iter().chain(ir.results(op)).any(|&value| is_small_scalar(ir.ty(value)))
}

/// f32 serves unless it would round a second time that matters, or flush the lowest scale to zero.
fn wide_kind(ir: &Ir, op: Op, is_conversion: bool) -> FloatKind {
    let types = || ir.operands(op).iter().chain(ir.results(op)).map(|&value| ir.ty(value));
    let has_scale = types().filter_map(small_kind).any(FloatKind::is_scale);
    let needs_f64 = types().any(|ty| *ty == Type::F64) || ir.is(op, &math::FMA) || (has_scale && !is_conversion);
    if needs_f64 { FloatKind::F64 } else { FloatKind::F32 }
}

fn emulate(b: &mut Builder, op: Op) -> Vec<Value> {
    let (operands, types) = (b.operands(op).to_vec(), b.types(b.results(op)));
    let is_conversion = operands.len() == 1 && b.ty(operands[0]).is_float() && types[0].is_float();
    let is_conversion = is_conversion && *b.ty(operands[0]) != types[0];
    let wide = wide_kind(b, op, is_conversion);
    let decoded = |operand: Value| match small_kind(b.ty(operand)) {
        Some(small) => {
            let bits = b.cast(&arith::BITCAST, operand, &Type::int(small.bits()));
            Conversion { small, wide }.decode(b, bits)
        }
        None => operand,
    };
    let operands: Vec<Value> = operands.into_iter().map(decoded).collect();
    let held = types.iter().map(|ty| if small_kind(ty).is_some() { Type::Float(wide) } else { ty.clone() });
    let held: Vec<Type> = held.collect();
    let computed = if is_conversion {
        vec![convert(b, operands[0], &held[0])]
    } else {
        let (def, attrs) = (b.def(op), b.attrs(op).clone());
        let copy = b.op(def).operands(&operands).attrs(attrs).results(held).build();
        b.results(copy).to_vec()
    };
    let encoded = |(value, ty): (Value, &Type)| match small_kind(ty) {
        Some(small) => {
            let bits = Conversion { small, wide }.encode(b, value);
            b.cast(&arith::BITCAST, bits, ty)
        }
        None => value,
    };
    computed.into_iter().zip(&types).map(encoded).collect()
}
