//! The ops that work on registers and globals alone, generated from the table of instructions.

use super::types::{ANY_REF, BUFFER};
use super::{RODATA, containers, folding, globals, pseudo, suffix};
use std::collections::BTreeMap;
use std::sync::LazyLock;
use tilery_abi::isa::{Field, INSTRUCTIONS, Kind};
use tilery_ir::definition::{AttrKind, AttrSpec, I32, I64, Port, TypeRule, Verdict, attr, many, one, same_as};
use tilery_ir::{Attr, Builder, Ir, Op, OpDef, Traits, Type, Value, ensure};

static DEFINITIONS: LazyLock<BTreeMap<&'static str, &'static OpDef>> = LazyLock::new(|| {
    let encoded = INSTRUCTIONS.iter().filter_map(|row| define(row.mnemonic, row.fields));
    let expanded = pseudo::ops().into_iter().filter_map(|(name, fields)| define(&name, &fields));
    let forgetting = define("cast.ref.any", &[Field::Take, Field::Write(Kind::Ref)]);
    let all = encoded.chain(forgetting).chain(expanded.map(|def| def.fold(pseudo::expand)));
    all.map(|def| (&def.name["vm.".len()..], &*Box::leak(Box::new(def)))).collect()
});

pub(super) fn all() -> impl Iterator<Item = &'static OpDef> {
    DEFINITIONS.values().copied()
}

/// The generated op with this mnemonic, such as `add.i32` or `global.load.ref`, which must exist.
pub fn instruction(mnemonic: &str) -> &'static OpDef {
    DEFINITIONS.get(mnemonic).unwrap_or_else(|| panic!("there is no op vm.{mnemonic}"))
}

/// Builds a generated op that computes one value from its operands.
pub fn compute(b: &mut Builder, mnemonic: &str, operands: &[Value]) -> Value {
    let def = instruction(mnemonic);
    let ty = match def.results[0].rule {
        TypeRule::Exactly(ty) => ty(),
        _ => b.ty(operands[operands.len() - 1]).clone(),
    };
    b.op(def).operands(operands).value(ty)
}

/// Builds a constant of one of the four number types.
pub fn constant(b: &mut Builder, value: Attr) -> Value {
    let ty = value.ty().expect("a constant is a number");
    match value.bits() {
        Some(0) => b.op(instruction(&format!("const.{}.zero", suffix(&ty)))).value(ty),
        _ => b.op(instruction(&format!("const.{}", suffix(&ty)))).attr("value", value).value(ty),
    }
}

pub(super) const fn rule(kind: Kind) -> TypeRule {
    match kind {
        Kind::I32 => I32,
        Kind::I64 => I64,
        Kind::F32 => TypeRule::Exactly(|| Type::F32),
        Kind::F64 => TypeRule::Exactly(|| Type::F64),
        Kind::Ref => ANY_REF,
    }
}

fn ports(fields: &[Field]) -> (Vec<Port>, Vec<Port>) {
    let mut names = ["first", "second", "third", "fourth", "fifth"].into_iter();
    let operands = fields.iter().filter_map(|field| match *field {
        Field::Read(kind) => Some(one(names.next()?, rule(kind))),
        Field::Take => Some(one(names.next()?, ANY_REF)),
        Field::ReadList(Some(kind)) => Some(many("values", rule(kind))),
        _ => None,
    });
    let results = fields.iter().filter_map(|field| match *field {
        Field::Write(kind) => Some(one("result", rule(kind))),
        _ => None,
    });
    (operands.collect(), results.collect())
}

/// `None` for an instruction that has a definition of its own.
fn define(mnemonic: &str, fields: &[Field]) -> Option<OpDef> {
    let words: Vec<&str> = mnemonic.split('.').collect();
    let plain = |field: &Field| matches!(field, Field::Read(kind) | Field::Write(kind) if *kind != Kind::Ref);
    let (mut operands, mut results) = ports(fields);
    let listed = operands.iter().map(|port| format!("${}", port.name)).collect::<Vec<_>>().join(" `,` ");
    let name: &str = format!("vm.{mnemonic}").leak();
    let op = |summary, format: String| OpDef::new(name, summary).format(format.leak());
    let def = match words[..] {
        ["global", .., _] => {
            let value = results.first().or(operands.last())?.rule;
            return Some(globals::define_access(name, &words[1..], value));
        }
        ["buffer", verb, ..] => containers::define_buffer_op(name, verb, &mut operands, &mut results),
        ["list", verb, ..] => containers::define_list_op(name, verb, &mut operands, &mut results),
        // References are not merged: a discard would empty the register for every user.
        ["const", "ref", "zero"] => op("A null reference", "`:` type($result) attr-dict".into()).with(Traits::ERASABLE),
        ["const", "ref", "rodata"] => op("A reference to constant bytes", "$rodata attr-dict `:` type($result)".into())
            .with(Traits::ERASABLE)
            .attrs(RODATA_ATTR)
            .verify_symbol("rodata", verify_rodata_load),
        ["const", _, "zero"] => op("Zero", "attr-dict".into()).pure(),
        ["const", kind] => op("A number", "$value attr-dict".into())
            .pure()
            .with(Traits::CONSTANT)
            .attrs(vec![attr("value", number_kind(kind))].leak())
            .verify(verify_constant),
        ["select" | "switch", _] => {
            operands[1..].iter_mut().for_each(|port| port.rule = same_as("result"));
            let listed = if words[0] == "switch" { "$first `[` $values `]` `else` $second" } else { &listed };
            op("Chooses among values", format!("{listed} attr-dict `:` type($result)")).pure().fold(folding::choice)
        }
        ["cmp", ..] => {
            operands[1..].iter_mut().for_each(|port| port.rule = same_as("first"));
            op("Gives 1 if the comparison holds, else 0", format!("{listed} attr-dict `:` type($first)"))
                .pure()
                .fold(folding::scalar)
        }
        ["discard", "refs"] => op("Releases references", "($values^ `:` type($values))? attr-dict".into()),
        ["assign", "ref"] => op("A second reference to an object", CONVERSION.into()).with(Traits::ERASABLE),
        ["cast", "any", "ref"] => {
            op("A reference with its type, or a failure if it has another", CONVERSION.into()).with(Traits::MAY_TRAP)
        }
        ["cast", "ref", "any"] => op("A reference whose type is forgotten", CONVERSION.into()).with(Traits::ERASABLE),
        // These four opcodes have no op in IREE's dialect.
        ["cast", "si32" | "ui32", "f64"] | ["cast", "f64", "si32" | "ui32"] => return None,
        ["cast" | "bitcast" | "ext" | "trunc", ..] => {
            op("Converts a number", CONVERSION.into()).pure().fold(folding::scalar)
        }
        _ if fields.iter().all(plain) => {
            let def = op("Scalar arithmetic", format!("{listed} attr-dict `:` type($result)"));
            match words[..] {
                ["div" | "rem", _, "s" | "u"] => def.with(Traits::MAY_TRAP).fold(folding::division),
                _ => def.pure().fold(folding::scalar),
            }
        }
        _ => return None,
    };
    Some(def.operands(operands.leak()).results(results.leak()))
}

const CONVERSION: &str = "$first attr-dict `:` type($first) `->` type($result)";
const RODATA_ATTR: &[AttrSpec] = &[attr("rodata", AttrKind::Symbol)];

fn number_kind(suffix: &str) -> AttrKind {
    match suffix {
        "i32" => AttrKind::I32,
        "i64" => AttrKind::I64,
        "f32" => AttrKind::Custom(|parser| parser.scalar(&Type::F32), |printer, value| printer.scalar(value)),
        _ => AttrKind::Custom(|parser| parser.scalar(&Type::F64), |printer, value| printer.scalar(value)),
    }
}

fn verify_constant(ir: &Ir, op: Op) -> Verdict {
    let ty = ir.ty(ir.result(op));
    ensure!(ir.attr(op, "value").and_then(Attr::ty).as_ref() == Some(ty), "needs a value of type {ty}");
    Ok(())
}

fn verify_rodata_load(ir: &Ir, op: Op, rodata: Op) -> Verdict {
    ensure!(ir.is(rodata, &RODATA), "refers to something that is not a vm.rodata");
    let object = super::object_type(ir.ty(ir.result(op)));
    ensure!(object.is_some_and(|object| object.as_instance(&BUFFER).is_some()), "must give a !vm.buffer");
    Ok(())
}
