//! IREE's `util` dialect: globals, their initializers, and a barrier to optimization.

use crate::{composite, function};
use tilery_ir::definition::{ANY, AttrKind, Directive, TypeRule, Verdict, attr, many, one, optional_attr, same_as};
use tilery_ir::parse::{OpState, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{Attr, Attrs, Builder, Dialect, Ir, Op, OpDef, ParametricDef, Result, Traits, Type, Value, ensure};

crate::define_ops! { OPS:
    GLOBAL = OpDef::new("util.global", "A value that lasts from one call to the next")
        .attrs(&[
            function::VISIBILITY,
            attr("sym_name", AttrKind::SymbolName),
            attr("type", AttrKind::Type),
            optional_attr("is_mutable", AttrKind::Unit),
            optional_attr("initial_value", AttrKind::Any),
        ])
        .format("($sym_visibility^)? (`mutable` $is_mutable^)? $sym_name attr-dict custom<Value>($type, $initial_value)")
        .directives(&[Directive { name: "Value", parse: parse_type_or_value, print: print_type_or_value }])
        .verify(verify_global);
    GLOBAL_LOAD = OpDef::new("util.global.load", "Reads a global")
        .with(Traits::ERASABLE)
        .attrs(&[attr("global", AttrKind::Symbol), optional_attr("is_immutable", AttrKind::Unit)])
        .results(&[one("result", ANY)])
        .format("(`immutable` $is_immutable^)? $global attr-dict `:` type($result)")
        .verify_symbol("global", verify_load);
    GLOBAL_STORE = OpDef::new("util.global.store", "Writes a global")
        .attrs(&[attr("global", AttrKind::Symbol)])
        .operands(&[one("value", ANY)])
        .format("$value `,` $global attr-dict `:` type($value)")
        .verify_symbol("global", verify_store);
    INITIALIZER = OpDef::new("util.initializer", "Runs once, when the module is loaded")
        .with(Traits::FUNCTION.and(Traits::ISOLATED))
        .attrs(&[function::FUNCTION_TYPE])
        .regions(&["body"])
        .format("custom<NoSignature>($function_type) attr-dict-with-keyword $body")
        .directives(&[Directive { name: "NoSignature", parse: imply_signature, print: |_, _, _| {} }])
        .verify(verify_initializer);
    FUNC = function::define("util.func", "A function; input conversion makes it a func.func");
    CALL = function::define_call("util.call", "Calls a function; input conversion makes it a func.call");
    RETURN = function::define_return("util.return", "Leaves an initializer or a util.func")
        .parents(&["util.initializer", "util.func"]);
    BUFFER_CONSTANT = OpDef::new("util.buffer.constant", "A reference to constant bytes")
        .pure()
        .attrs(&[attr("value", composite::BYTES)])
        .results(&[one("result", TypeRule::Exactly(buffer))])
        .format("attr-dict `:` type($result) `=` $value");
    UNFOLDABLE_CONSTANT = OpDef::new("util.unfoldable_constant", "A constant that the compiler treats as unknown")
        .attrs(&[attr("value", AttrKind::Such("a number, dense elements or a parameter", is_constant))])
        .results(&[one("result", TypeRule::OfAttr("value"))])
        .format("attr-dict $value");
    OPTIMIZATION_BARRIER = OpDef::new("util.optimization_barrier", "Passes values on, and hides them from the compiler")
        .operands(&[many("operands", ANY)])
        .results(&[many("results", same_as("operands"))])
        .format("attr-dict ($operands^ `:` type($operands))?")
        .verify(|ir, op| {
            ensure!(ir.operands(op).len() == ir.results(op).len(), "needs one result for each operand");
            Ok(())
        });
}

pub(crate) fn dialect() -> Dialect {
    Dialect {
        ops: [OPS, crate::string::OPS, crate::hints::OPS].concat(),
        attrs: vec![&composite::COMPOSITE, &INLINE_NEVER, &crate::hints::INT_ASSUMPTION],
        types: vec![&BUFFER, &PTR],
    }
}

pub static INLINE_NEVER: ParametricDef = ParametricDef::new("util.inline.never", "The policy that forbids inlining");
pub static PTR: ParametricDef = ParametricDef::new("util.ptr", "The address of a global")
    .params(&[attr("target", AttrKind::Type)])
    .format("`<` $target `>`");

static BUFFER: ParametricDef = ParametricDef::new("util.buffer", "A reference to bytes in host memory");

/// On a store, the promise that its value differs from the global's only in spare bytes, which are no part of the state.
pub const ONLY_APPENDED_ATTR: &str = "tilery.only_appended";

pub fn buffer() -> Type {
    BUFFER.ty(Attrs::default())
}

/// A private, immutable global.
pub fn global(b: &mut Builder, name: &str, ty: Type, initial_value: Option<Attr>) -> Op {
    let op = b.op(&GLOBAL).attr("sym_name", name).attr("sym_visibility", "private").attr("type", ty).build();
    if let Some(value) = initial_value {
        b.set_attr(op, "initial_value", value);
    }
    op
}

pub fn load_global(b: &mut Builder, name: &str, ty: Type) -> Value {
    b.op(&GLOBAL_LOAD).attr("global", Attr::symbol(name)).value(ty)
}

pub fn store_global(b: &mut Builder, name: &str, value: Value) -> Op {
    b.op(&GLOBAL_STORE).attr("global", Attr::symbol(name)).operand(value).build()
}

/// An initializer whose body, but for its `util.return`, is what `fill` builds.
pub fn initializer(b: &mut Builder, fill: impl FnOnce(&mut Builder)) -> Op {
    let body = b.region(&[], |b, _| {
        fill(b);
        b.op(&RETURN).build();
    });
    b.op(&INITIALIZER).attr("function_type", Type::function(Vec::new(), Vec::new())).region(body).build()
}

pub fn global_type(ir: &Ir, global: Op) -> &Type {
    ir.attr(global, "type").and_then(Attr::as_type).expect("a global has a type")
}

pub fn is_mutable(ir: &Ir, global: Op) -> bool {
    ir.attr(global, "is_mutable").is_some()
}

/// The name of the global that a load or store refers to.
pub fn global_name(ir: &Ir, access: Op) -> &str {
    ir.attr(access, "global").and_then(Attr::as_symbol).expect("a load or store names a global")
}

/// A number, dense elements, or a named parameter with a type.
pub(crate) fn is_constant(value: &Attr) -> bool {
    value.bits().is_some()
        || value.as_dense().is_some()
        || tilery_ir::builtin::is_elided(value)
        || crate::parameter::Named::of(value).and(value.ty()).is_some()
}

fn verify_global(ir: &Ir, op: Op) -> Verdict {
    let ty = global_type(ir, op);
    if let Some(given) = ir.attr(op, "initial_value").and_then(Attr::ty) {
        ensure!(given == *ty, "has the type {ty}, but its initial value is {given}");
    }
    Ok(())
}

fn verify_access(ir: &Ir, op: Op, global: Op, value: Value) -> Verdict {
    let name = global_name(ir, op);
    ensure!(ir.is(global, &GLOBAL), "refers to @{name}, which is not a global");
    let (held, used) = (global_type(ir, global), ir.ty(value));
    ensure!(held == used, "uses @{name} as {used}, but it is {held}");
    Ok(())
}

fn verify_load(ir: &Ir, op: Op, global: Op) -> Verdict {
    verify_access(ir, op, global, ir.result(op))?;
    let immutable = ir.attr(op, "is_immutable").is_some();
    ensure!(!(immutable && is_mutable(ir, global)), "is marked immutable, but its global is mutable");
    Ok(())
}

fn verify_store(ir: &Ir, op: Op, global: Op) -> Verdict {
    verify_access(ir, op, global, ir.operand(op, 0))?;
    let allowed = is_mutable(ir, global) || ir.ancestors(op).any(|outer| ir.is(outer, &INITIALIZER));
    ensure!(allowed, "writes @{} outside an initializer, but it is not mutable", global_name(ir, op));
    Ok(())
}

pub(crate) fn verify_initializer(ir: &Ir, op: Op) -> Verdict {
    let signature = function::signature(ir, op);
    ensure!(signature.inputs.is_empty() && signature.results.is_empty(), "can have no arguments and no results");
    ensure!(function::has_body(ir, op), "needs a body");
    function::verify(ir, op)
}

pub(crate) fn imply_signature(_: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    state.attrs.set("function_type", Type::function(Vec::new(), Vec::new()));
    Ok(())
}

/// `: type`, `= value` or `: type = value`.
pub(crate) fn parse_type_or_value(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    let mut ty = if parser.eat(":") { Some(parser.ty()?) } else { None };
    if parser.eat("=") {
        let value = parser.attribute()?;
        ty = ty.or_else(|| value.ty());
        state.attrs.set("initial_value", value);
    }
    state.attrs.set("type", ty.ok_or_else(|| parser.expected("': type', or '= value' with a type"))?);
    Ok(())
}

pub(crate) fn print_type_or_value(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let (ty, value) = (global_type(printer.ir, op), printer.ir.attr(op, "initial_value"));
    if value.and_then(Attr::ty).as_ref() != Some(ty) {
        printer.raw(" : ");
        printer.ty(ty);
    }
    if let Some(value) = value {
        printer.raw(" = ");
        printer.attribute(value);
    }
}
