//! Buffers that last as long as the module.

use super::layout::tensor_type;
use crate::util;
use tilery_ir::definition::{AttrKind, Directive, MEMREF, Verdict, attr, one, optional_attr};
use tilery_ir::parse::{OpState, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{Attr, Builder, Ir, Op, OpDef, Result, Type, Value, ensure};

crate::define_ops! { GLOBAL_OPS:
    /// Its `initial_value` is dense, or a unit for `uninitialized`. Without one it is defined outside the module.
    GLOBAL = OpDef::new("memref.global", "A buffer that lasts from one call to the next")
        .attrs(&[
            optional_attr("sym_visibility", AttrKind::Str),
            attr("sym_name", AttrKind::SymbolName),
            attr("type", AttrKind::Type),
            optional_attr("constant", AttrKind::Unit),
            optional_attr("initial_value", AttrKind::Any),
            optional_attr("alignment", AttrKind::I64),
        ])
        .format("custom<Visibility>($sym_visibility) (`constant` $constant^)? $sym_name `:` $type \
                 custom<Contents>($initial_value) attr-dict")
        .directives(&[
            Directive { name: "Visibility", parse: parse_visibility, print: print_visibility },
            Directive { name: "Contents", parse: parse_contents, print: print_contents },
        ])
        .verify(verify_global);
    GET_GLOBAL = OpDef::new("memref.get_global", "The buffer of a memref.global")
        .pure()
        .attrs(&[attr("name", AttrKind::Such("a symbol of this module", |name| matches!(name.as_symbol_path(), Some([_]))))])
        .results(&[one("result", MEMREF)])
        .format("$name `:` type($result) attr-dict")
        .verify_symbol("name", |ir, op, global| {
            let name = global_name(ir, op);
            ensure!(ir.is(global, &GLOBAL), "refers to @{name}, which is not a memref.global");
            let (held, used) = (util::global_type(ir, global), ir.ty(ir.result(op)));
            ensure!(held == used, "uses @{name} as {used}, but it is {held}");
            Ok(())
        });
}

pub fn get_global(b: &mut Builder, name: &str, ty: Type) -> Value {
    b.op(&GET_GLOBAL).attr("name", Attr::symbol(name)).value(ty)
}

/// The name that a `memref.get_global` refers to.
pub fn global_name(ir: &Ir, op: Op) -> &str {
    ir.attr(op, "name").and_then(Attr::as_symbol).expect("the op names a global")
}

pub fn is_constant(ir: &Ir, global: Op) -> bool {
    ir.attr(global, "constant").is_some()
}

fn verify_global(ir: &Ir, op: Op) -> Verdict {
    let ty = util::global_type(ir, op);
    ensure!(ty.is_memref() && ty.has_static_shape(), "needs a memref of a static shape, but has {ty}");
    let visibility = ir.str_attr(op, "sym_visibility").unwrap_or("public");
    ensure!(["public", "private", "nested"].contains(&visibility), "must be public, private or nested");
    if let Some(value) = ir.attr(op, "initial_value").filter(|&value| *value != Attr::Unit) {
        let wanted = tensor_type(ty);
        ensure!(value.as_dense().is_some_and(|dense| *dense.ty() == wanted), "needs dense elements of {wanted}");
    }
    super::verify_alignment(ir, op)
}

fn parse_visibility(parser: &mut Parser, state: &mut OpState, names: &[&'static str]) -> Result<()> {
    if parser.at("\"") {
        state.attrs.set(names[0], parser.string()?);
    }
    Ok(())
}

fn print_visibility(printer: &mut Printer, op: Op, names: &[&'static str]) {
    if let Some(visibility) = printer.ir.attr(op, names[0]) {
        printer.space();
        printer.attribute(visibility);
    }
}

/// `= uninitialized`, or elements without their type.
fn parse_contents(parser: &mut Parser, state: &mut OpState, names: &[&'static str]) -> Result<()> {
    if parser.eat("=") {
        let ty = tensor_type(state.attrs.get("type").and_then(Attr::as_type).expect("the type comes first"));
        let value = if parser.eat("uninitialized") { Attr::Unit } else { parser.elements_of(&ty)?.into() };
        state.attrs.set(names[0], value);
    }
    Ok(())
}

fn print_contents(printer: &mut Printer, op: Op, names: &[&'static str]) {
    let Some(value) = printer.ir.attr(op, names[0]) else { return };
    printer.raw(" = ");
    match value.as_dense() {
        Some(dense) => printer.elements(dense),
        None => printer.raw("uninitialized"),
    }
}
