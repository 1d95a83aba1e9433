//! Reading and writing globals, by name or through an address.

use super::types::{ADDRESS, pointee};
use super::{INIT_FUNCTION, INITIALIZER, instruction, is_global, suffix};
use crate::util::{global_type, is_mutable};
use tilery_ir::definition::{AttrKind, AttrSpec, Port, TypeRule, Verdict, attr, one, optional_attr};
use tilery_ir::{Builder, Ir, Op, OpDef, Traits, Value, ensure};

const GLOBAL: AttrSpec = attr("global", AttrKind::Symbol);
const IMMUTABLE: AttrSpec = optional_attr("is_immutable", AttrKind::Unit);
const BY_NAME: &str = "(`immutable` $is_immutable^)? $global attr-dict `:` type($result)";
const POINTER: Port = one("global", ADDRESS);

crate::define_ops! { OPS:
    GLOBAL_ADDRESS = OpDef::new("vm.global.address", "The address of a global")
        .pure()
        .attrs(&[GLOBAL, IMMUTABLE])
        .results(&[one("result", ADDRESS)])
        .format(BY_NAME)
        .verify_symbol("global", verify_address);
}

/// `words` follow `vm.global.` in the name of an op that loads or stores a value with the rule `value`.
pub(super) fn define_access(name: &'static str, words: &[&str], value: TypeRule) -> OpDef {
    const LOAD_ATTRS: &[AttrSpec] = &[GLOBAL, IMMUTABLE];
    let (loaded, stored) = (vec![one("result", value)], one("value", value));
    match words {
        ["load", _] => OpDef::new(name, "Reads a global")
            .with(Traits::ERASABLE)
            .attrs(LOAD_ATTRS)
            .results(loaded.leak())
            .format(BY_NAME)
            .verify_symbol("global", verify_access),
        ["store", _] => OpDef::new(name, "Writes a global")
            .attrs(&[GLOBAL])
            .operands(vec![stored].leak())
            .format("$value `,` $global attr-dict `:` type($value)")
            .verify_symbol("global", verify_access),
        ["load", ..] => OpDef::new(name, "Reads a global through its address")
            .with(Traits::MAY_TRAP)
            .attrs(&[IMMUTABLE])
            .operands(&[POINTER])
            .results(loaded.leak())
            .format("(`immutable` $is_immutable^)? $global attr-dict `:` type($global) `->` type($result)")
            .verify(verify_indirect_access)
            .fold(access_by_name),
        _ => OpDef::new(name, "Writes a global through its address")
            .operands(vec![stored, POINTER].leak())
            .format("$value `,` $global attr-dict `:` type($value) `->` type($global)")
            .verify(verify_indirect_access)
            .fold(access_by_name),
    }
}

/// The value that is loaded or stored.
fn accessed(ir: &Ir, op: Op) -> Value {
    ir.results(op).first().copied().unwrap_or_else(|| ir.operand(op, 0))
}

fn verify_access(ir: &Ir, op: Op, global: Op) -> Verdict {
    ensure!(is_global(ir, global), "refers to something that is not a vm.global");
    let (accessed, declared) = (ir.ty(accessed(ir, op)), global_type(ir, global));
    ensure!(accessed == declared, "takes the global for {accessed}, but it is {declared}");
    if ir.results(op).is_empty() && !is_mutable(ir, global) {
        let initializing = ir
            .parent(op)
            .is_some_and(|function| ir.is(function, &INITIALIZER) || ir.symbol_name(function) == Some(INIT_FUNCTION));
        ensure!(initializing, "writes a global that is not mutable, outside an initializer");
    }
    Ok(())
}

fn verify_address(ir: &Ir, op: Op, global: Op) -> Verdict {
    ensure!(is_global(ir, global), "refers to something that is not a vm.global");
    let (pointer, declared) = (ir.ty(ir.result(op)), global_type(ir, global));
    ensure!(pointee(pointer).is_none_or(|ty| ty == declared), "gives {pointer}, but the global is {declared}");
    Ok(())
}

fn verify_indirect_access(ir: &Ir, op: Op) -> Verdict {
    let (pointer, accessed) = (ir.ty(ir.get(op, "global")), ir.ty(accessed(ir, op)));
    ensure!(pointee(pointer).is_none_or(|ty| ty == accessed), "cannot reach {accessed} through {pointer}");
    Ok(())
}

fn access_by_name(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let address = b.producer(b.get(op, "global")).filter(|&address| b.is(address, &GLOBAL_ADDRESS))?;
    let (name, value) = (b.attr(address, "global")?.clone(), accessed(b, op));
    let (global, ty) = (b.find_symbol(b.enclosing_symbol_table(op)?, name.as_symbol()?)?, b.ty(value).clone());
    let stores = b.results(op).is_empty();
    if *global_type(b, global) != ty || (stores && !is_mutable(b, global)) {
        return None;
    }
    let def = instruction(&format!("global.{}.{}", if stores { "store" } else { "load" }, suffix(&ty)));
    let attrs = b.attrs(op).clone().with("global", name);
    let direct = b.op(def).attrs(attrs);
    let direct = if stores { direct.operand(value) } else { direct.results([ty]) }.build();
    Some(b.results(direct).to_vec())
}
