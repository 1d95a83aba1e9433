//! Scalar ops that have no opcode. Each folds to ops that have one.

use super::{compute, constant};
use tilery_abi::isa::Field::{self, Read, Write};
use tilery_abi::isa::Kind::{F32, F64, I32, I64};
use tilery_ir::{Attr, Builder, Op, Value};

/// Each mnemonic, with the fields that it would have.
pub(super) fn ops() -> Vec<(String, Vec<Field>)> {
    let mut ops = Vec::new();
    for kind in [I32, I64, F32, F64] {
        let float = matches!(kind, F32 | F64);
        for flavor in if float { ["o", "u"] } else { ["s", "u"] } {
            for relation in ["gt", "gte", if float { "nz" } else { "lte" }] {
                let mut fields = vec![Read(kind); if relation == "nz" { 1 } else { 2 }];
                fields.push(Write(I32));
                ops.push((format!("cmp.{relation}.{}.{flavor}", kind.name()), fields));
            }
        }
    }
    ops.extend(
        [F32, F64].map(|kind| (format!("cmp.eq.{}.near", kind.name()), vec![Read(kind), Read(kind), Write(I32)])),
    );
    for narrow in ["i8", "i16"] {
        ops.extend(["s", "u"].map(|sign| (format!("ext.{narrow}.i64.{sign}"), vec![Read(I32), Write(I64)])));
        ops.push((format!("trunc.i64.{narrow}"), vec![Read(I64), Write(I32)]));
    }
    ops.push(("trunc.i16.i8".into(), vec![Read(I32), Write(I32)]));
    ops
}

pub(super) fn expand(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let words: Vec<&str> = b.name(op).split('.').skip(1).collect();
    let (x, y) = (b.operand(op, 0), *b.operands(op).last()?);
    let chain = |b: &mut Builder, names: &[&str]| names.iter().fold(x, |value, name| compute(b, name, &[value]));
    Some(vec![match words[..] {
        ["cmp", "eq", kind, _] => near(b, kind, x, y),
        ["cmp", "gt", kind, flavor] => compute(b, &format!("cmp.lt.{kind}.{flavor}"), &[y, x]),
        ["cmp", "gte", kind @ ("f32" | "f64"), flavor] => compute(b, &format!("cmp.lte.{kind}.{flavor}"), &[y, x]),
        ["cmp", "nz", kind, flavor] => {
            let zero = Attr::number(0.0, b.ty(x));
            let zero = constant(b, zero);
            compute(b, &format!("cmp.ne.{kind}.{flavor}"), &[x, zero])
        }
        ["cmp", relation, kind, flavor] => {
            let opposite = if relation == "gte" { [x, y] } else { [y, x] };
            let operands = [compute(b, &format!("cmp.lt.{kind}.{flavor}"), &opposite), constant(b, Attr::i32(1))];
            compute(b, "xor.i32", &operands)
        }
        ["ext", from, _, sign] => chain(b, &[&format!("ext.{from}.i32.{sign}"), &format!("ext.i32.i64.{sign}")]),
        ["trunc", "i64", to] => chain(b, &["trunc.i64.i32", &format!("trunc.i32.{to}")]),
        _ => chain(b, &["trunc.i32.i8"]),
    }])
}

/// Whether two floats are equal, or have one sign and few others between them.
fn near(b: &mut Builder, float: &str, x: Value, y: Value) -> Value {
    let (int, steps) = if float == "f32" { ("i32", Attr::i32(100)) } else { ("i64", 50_000_000_000i64.into()) };
    let bits = [x, y].map(|value| compute(b, &format!("bitcast.{float}.{int}"), &[value]));
    // With different signs this is negative, and so large as an unsigned number.
    let signs = compute(b, &format!("xor.{int}"), &bits);
    let sign_bit = constant(b, if float == "f32" { Attr::i32(i32::MIN) } else { i64::MIN.into() });
    let same_sign = compute(b, &format!("cmp.lt.{int}.u"), &[signs, sign_bit]);
    let difference = compute(b, &format!("sub.{int}"), &bits);
    let distance = [compute(b, &format!("abs.{int}"), &[difference]), constant(b, steps)];
    let close = compute(b, &format!("cmp.lt.{int}.u"), &distance);
    let either = [compute(b, "and.i32", &[same_sign, close]), compute(b, &format!("cmp.eq.{float}.o"), &[x, y])];
    compute(b, "or.i32", &either)
}
