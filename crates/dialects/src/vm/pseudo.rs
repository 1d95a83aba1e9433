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
