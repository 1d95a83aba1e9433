//! MLIR's `ml_program` dialect: the state and weights around a model's computation.

use crate::{function, util};
use tilery_ir::definition::{ANY, AttrKind, AttrSpec, Verdict, attr, one, optional_attr};
use tilery_ir::{Attr, Dialect, Ir, Op, OpDef, Traits, ensure};

const NAMES_A_GLOBAL: &[AttrSpec] = &[attr("global", AttrKind::Symbol)];

crate::define_ops! { OPS:
    GLOBAL = OpDef::new("ml_program.global", "A weight, or state that lasts from one call to the next")
        .attrs(&[
            function::VISIBILITY,
            attr("sym_name", AttrKind::SymbolName),
            attr("type", AttrKind::Type),
            optional_attr("is_mutable", AttrKind::Unit),
            optional_attr("value", AttrKind::Any),
        ])
        .format("($sym_visibility^)? (`mutable` $is_mutable^)? $sym_name (`(` $value^ `)`)? `:` $type attr-dict")
        .verify(verify_global);
    GLOBAL_LOAD = OpDef::new("ml_program.global_load", "Reads a global")
        .with(Traits::ERASABLE)
        .attrs(NAMES_A_GLOBAL)
        .results(&[one("result", ANY)])
        .format("$global attr-dict `:` type($result)")
        .verify_symbol("global", verify_access);
    GLOBAL_LOAD_CONST = OpDef::new("ml_program.global_load_const", "Reads an immutable global")
        .pure()
        .attrs(NAMES_A_GLOBAL)
        .results(&[one("result", ANY)])
        .format("$global attr-dict `:` type($result)")
        .verify_symbol("global", verify_access);
    GLOBAL_STORE = OpDef::new("ml_program.global_store", "Writes a mutable global")
        .attrs(NAMES_A_GLOBAL)
        .operands(&[one("value", ANY)])
        .format("$global `=` $value attr-dict `:` type($value)")
        .verify_symbol("global", verify_access);
}

pub(crate) fn dialect() -> Dialect {
    Dialect { ops: OPS.to_vec(), ..Dialect::default() }
}

fn verify_global(ir: &Ir, op: Op) -> Verdict {
    let (ty, value) = (util::global_type(ir, op), ir.attr(op, "value"));
    ensure!(value.is_some() || util::is_mutable(ir, op), "is immutable, and so needs an initial value");
    if let Some(given) = value.and_then(Attr::ty) {
        let fits = given == *ty || (given.is_tensor() && crate::tensor::imported::may_be_equal(&given, ty));
        ensure!(fits, "has the type {ty}, but its initial value is {given}");
    }
    Ok(())
}

fn verify_access(ir: &Ir, op: Op, global: Op) -> Verdict {
    let name = util::global_name(ir, op);
    ensure!(ir.is(global, &GLOBAL), "refers to @{name}, which is not an ml_program.global");
    let (stores, mutable) = (ir.is(op, &GLOBAL_STORE), util::is_mutable(ir, global));
    let (held, used) = (util::global_type(ir, global), ir.ty(if stores { ir.operand(op, 0) } else { ir.result(op) }));
    ensure!(held == used, "uses @{name} as {used}, but it is {held}");
    ensure!(mutable || !stores, "writes @{name}, which is not mutable");
    ensure!(!(mutable && ir.is(op, &GLOBAL_LOAD_CONST)), "reads @{name} as a constant, but it is mutable");
    Ok(())
}
