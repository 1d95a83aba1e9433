//! The part of MLIR's `emitc` dialect that C output uses: C's declarations and statements as ops.

use crate::function;
use tilery_ir::definition::{ANY, AttrKind, Directive, TypeRule, Verdict, attr, many, one, optional, optional_attr};
use tilery_ir::parse::{OpState, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{Attr, Attrs, Dialect, Ir, Op, OpDef, ParametricDef, Result, Traits, Type, ensure};

pub static OPAQUE_TYPE: ParametricDef = ParametricDef::new("emitc.opaque", "A C type, as text")
    .params(&[attr("value", AttrKind::Str)])
    .format("`<` $value `>`")
    .verify(|params| {
        let text = params.str("value").unwrap_or_default();
        ensure!(!text.is_empty() && !text.ends_with('*'), "needs the name of a type; a pointer is an !emitc.ptr");
        Ok(())
    });
pub static POINTER: ParametricDef =
    ParametricDef::new("emitc.ptr", "A C pointer").params(INNER).format("`<` $inner `>`").verify(verify_inner);
pub static LVALUE: ParametricDef = ParametricDef::new("emitc.lvalue", "A place that can be assigned to")
    .params(INNER)
    .format("`<` $inner `>`")
    .verify(verify_inner);
pub static ARRAY: ParametricDef = ParametricDef::new("emitc.array", "A C array of one dimension")
    .params(&[attr("shape", SHAPE)])
    .format("`<` $shape `>`");
pub static OPAQUE_ATTR: ParametricDef = ParametricDef::new("emitc.opaque", "A C initializer, as text")
    .params(&[attr("value", AttrKind::Str)])
    .format("`<` $value `>`");

const INNER: &[tilery_ir::definition::AttrSpec] = &[attr("inner", AttrKind::Type)];
/// `4xi32`, kept as a tensor type.
const SHAPE: AttrKind = AttrKind::Custom(parse_shape, |printer, shape| {
    if let Some(shape) = shape.as_type() {
        printer.raw(format_args!("{}x", shape.shape()[0]));
        printer.ty(shape.element());
    }
});
const VALUE: TypeRule = TypeRule::Such("a C value", is_value);
const ARGUMENT: TypeRule = TypeRule::Such("a C value or array", |ty| is_value(ty) || array_shape(ty).is_some());
const PLACE: TypeRule = TypeRule::Such("an !emitc.lvalue", |ty| inner(ty, &LVALUE).is_some());
const STORAGE: TypeRule = TypeRule::Such("an !emitc.lvalue or an !emitc.array", |ty| {
    inner(ty, &LVALUE).is_some() || array_shape(ty).is_some()
});
const PLACE_TYPE: Directive = Directive { name: "PlaceType", parse: parse_place_type, print: print_place_type };

crate::define_ops! { OPS:
    FILE = OpDef::new("emitc.file", "One file of C")
        .with(Traits::ISOLATED.and(Traits::SYMBOL_TABLE).and(Traits::NO_TERMINATOR).and(Traits::SINGLE_BLOCK))
        .attrs(&[attr("id", AttrKind::Str)])
        .regions(&["bodyRegion"])
        .default_dialect("emitc")
        .format("$id attr-dict-with-keyword $bodyRegion");
    INCLUDE = OpDef::new("emitc.include", "An #include")
        .attrs(&[attr("include", AttrKind::Str), optional_attr("is_standard_include", AttrKind::Unit)])
        .format("custom<Header>($include, $is_standard_include) attr-dict")
        .directives(&[Directive { name: "Header", parse: parse_header, print: print_header }]);
    VERBATIM = OpDef::new("emitc.verbatim", "C text, as it is")
        .attrs(&[attr("value", AttrKind::Str)])
        .format("$value attr-dict");
    GLOBAL = OpDef::new("emitc.global", "A variable outside any function")
        .attrs(&[
            attr("sym_name", AttrKind::SymbolName),
            attr("type", AttrKind::Type),
            optional_attr("initial_value", AttrKind::Any),
            optional_attr("extern_specifier", AttrKind::Unit),
            optional_attr("static_specifier", AttrKind::Unit),
            optional_attr("const_specifier", AttrKind::Unit),
        ])
        .format("(`extern` $extern_specifier^)? (`static` $static_specifier^)? (`const` $const_specifier^)? \
            $sym_name `:` $type custom<Initial>($initial_value) attr-dict")
        .directives(&[Directive { name: "Initial", parse: parse_initial, print: print_initial }])
        .verify(verify_global);
    GET_GLOBAL = OpDef::new("emitc.get_global", "Names a global")
        .pure()
        .attrs(&[attr("name", AttrKind::Symbol)])
        .results(&[one("result", STORAGE)])
        .format("$name `:` type($result) attr-dict")
        .verify_symbol("name", |ir, op, global| {
            let ty = ir.ty(ir.result(op));
            let agree = ir.attr(global, "type").and_then(Attr::as_type) == Some(inner(ty, &LVALUE).unwrap_or(ty));
            ensure!(ir.is(global, &GLOBAL) && agree, "does not name an emitc.global for {ty}");
            Ok(())
        });
    FUNC = function::define("emitc.func", "A C function").default_dialect("emitc").verify(verify_function);
    DECLARE_FUNC = OpDef::new("emitc.declare_func", "The prototype of a function")
        .attrs(&[attr("sym_name", AttrKind::Symbol)])
        .format("$sym_name attr-dict")
        .verify_symbol("sym_name", |ir, _, function| {
            ensure!(ir.is(function, &FUNC), "can only declare an emitc.func");
            Ok(())
        });
    CALL = function::define_call("emitc.call", "Calls an emitc.func");
    RETURN = OpDef::new("emitc.return", "Leaves a function")
        .terminator()
        .with(Traits::RETURN)
        .parents(&["emitc.func"])
        .operands(&[optional("operand", ANY)])
        .format("attr-dict ($operand^ `:` type($operand))?")
        .verify(function::verify_return);
    CALL_OPAQUE = OpDef::new("emitc.call_opaque", "Calls a C function or macro by its name")
        .attrs(&[attr("callee", AttrKind::Str)])
        .operands(&[many("operands", ARGUMENT)])
        .results(&[many("results", VALUE)])
        .format("$callee `(` $operands `)` attr-dict `:` functional-type($operands, $results)")
        .verify(|ir, op| verify_text(ir, op, "callee"));
    LITERAL = OpDef::new("emitc.literal", "A C expression, as text")
        .pure()
        .attrs(&[attr("value", AttrKind::Str)])
        .results(&[one("result", VALUE)])
        .format("$value attr-dict `:` type($result)")
        .verify(|ir, op| verify_text(ir, op, "value"));
    VARIABLE = OpDef::new("emitc.variable", "A local variable")
        .with(Traits::ERASABLE)
        .attrs(&[attr("value", AttrKind::Such("an #emitc.opaque", |value| opaque_text(value).is_some()))])
        .results(&[one("result", STORAGE)]);
    APPLY = OpDef::new("emitc.apply", "The address of a place")
        .pure()
        .attrs(&[attr("applicableOperator", AttrKind::Str)])
        .operands(&[one("operand", PLACE)])
        .results(&[one("result", VALUE)])
        .format("$applicableOperator `(` $operand `)` attr-dict `:` functional-type($operand, $result)")
        .verify(|ir, op| {
            ensure!(ir.str_attr(op, "applicableOperator") == Some("&"), "can only apply \"&\"");
            let agree = inner(ir.ty(ir.result(op)), &POINTER) == inner(ir.ty(ir.operand(op, 0)), &LVALUE);
            ensure!(agree, "must give a pointer to what its operand holds");
            Ok(())
        });
    SUBSCRIPT = OpDef::new("emitc.subscript", "An element of an array, or one behind a pointer")
        .pure()
        .operands(&[one("value", ARGUMENT), one("indices", TypeRule::Such("an integer", Type::is_int))])
        .results(&[one("result", PLACE)])
        .format("$value `[` $indices `]` attr-dict `:` `(` type($value) `,` type($indices) `)` `->` type($result)")
        .verify(|ir, op| {
            let (whole, element) = (ir.ty(ir.operand(op, 0)), inner(ir.ty(ir.result(op)), &LVALUE));
            let held = array_shape(whole).map(|(_, element)| element).or(inner(whole, &POINTER));
            ensure!(held == element, "cannot give {} from {whole}", ir.ty(ir.result(op)));
            Ok(())
        });
    LOAD = OpDef::new("emitc.load", "What a place holds now")
        .with(Traits::ERASABLE)
        .operands(&[one("operand", PLACE)])
        .results(&[one("result", TypeRule::From("operand", held_by))])
        .format("$operand attr-dict `:` custom<PlaceType>(type($operand))")
        .directives(&[PLACE_TYPE]);
    ASSIGN = OpDef::new("emitc.assign", "Puts a value in a place")
        .operands(&[one("var", PLACE), one("value", TypeRule::From("var", held_by))])
        .format("$value `:` type($value) `to` $var `:` custom<PlaceType>(type($var)) attr-dict")
        .directives(&[PLACE_TYPE]);
}

pub(crate) fn dialect() -> Dialect {
    Dialect { ops: OPS.to_vec(), attrs: vec![&OPAQUE_ATTR], types: vec![&OPAQUE_TYPE, &POINTER, &LVALUE, &ARRAY] }
}

pub fn opaque(name: &str) -> Type {
    OPAQUE_TYPE.ty(Attrs::default().with("value", name))
}

pub fn pointer(to: Type) -> Type {
    POINTER.ty(Attrs::default().with("inner", to))
}

pub fn lvalue(of: Type) -> Type {
    LVALUE.ty(Attrs::default().with("inner", of))
}

pub fn array(length: usize, element: Type) -> Type {
    ARRAY.ty(Attrs::default().with("shape", Type::tensor([length as i64], element)))
}

pub fn opaque_attr(text: &str) -> Attr {
    OPAQUE_ATTR.attr(Attrs::default().with("value", text))
}

pub fn opaque_text(value: &Attr) -> Option<&str> {
    value.as_instance(&OPAQUE_ATTR)?.get("value")?.as_str()
}

/// What a [`POINTER`] points to, or an [`LVALUE`] holds.
pub fn inner<'a>(ty: &'a Type, def: &ParametricDef) -> Option<&'a Type> {
    ty.as_instance(def)?.get("inner")?.as_type()
}

/// An array's length and the type of its elements.
pub fn array_shape(ty: &Type) -> Option<(i64, &Type)> {
    let shape = ty.as_instance(&ARRAY)?.get("shape")?.as_type()?;
    Some((shape.shape()[0], shape.element()))
}

fn is_value(ty: &Type) -> bool {
    matches!(*ty, Type::Int(1 | 8 | 16 | 32 | 64, _) | Type::F32 | Type::F64)
        || [&OPAQUE_TYPE, &POINTER].into_iter().any(|def| ty.as_instance(def).is_some())
}

fn held_by(place: &Type) -> Type {
    inner(place, &LVALUE).unwrap_or(place).clone()
}

fn verify_inner(params: &Attrs) -> Verdict {
    ensure!(params.get("inner").and_then(Attr::as_type).is_some_and(is_value), "needs the type of a C value");
    Ok(())
}

fn verify_text(ir: &Ir, op: Op, name: &str) -> Verdict {
    ensure!(ir.str_attr(op, name) != Some(""), "needs a '{name}' that is not empty");
    Ok(())
}

fn verify_function(ir: &Ir, op: Op) -> Verdict {
    let declared = function::signature(ir, op);
    ensure!(declared.results.len() <= 1, "can have at most one result");
    ensure!(declared.inputs.iter().chain(&declared.results).all(is_value), "can only take and give C values");
    function::verify(ir, op)
}

fn verify_global(ir: &Ir, op: Op) -> Verdict {
    let ty = crate::util::global_type(ir, op);
    ensure!(is_value(ty) || array_shape(ty).is_some(), "cannot hold {ty}");
    let both = ir.attr(op, "extern_specifier").and(ir.attr(op, "static_specifier"));
    ensure!(both.is_none(), "cannot be both extern and static");
    let fits =
        |value: &Attr| opaque_text(value).is_some() || value.ty().is_some_and(|own| elements_type(ty) == Some(own));
    ensure!(ir.attr(op, "initial_value").is_none_or(fits), "needs an #emitc.opaque, or the elements of its array");
    Ok(())
}

fn elements_type(array: &Type) -> Option<Type> {
    let (length, element) = array_shape(array).filter(|(_, element)| element.is_int())?;
    Some(Type::tensor([length], element.clone()))
}

fn parse_shape(parser: &mut Parser) -> Result<Attr> {
    let (start, length) = (parser.offset(), parser.integer()?);
    if !parser.peek_word().is_some_and(|word| word.starts_with('x')) {
        return Err(parser.expected("'x'"));
    }
    parser.rewind(parser.offset() + 1);
    match parser.ty()? {
        element if length > 0 && is_value(&element) => Ok(Type::tensor([length], element).into()),
        _ => Err(parser.error_at(start, "an array needs a length above zero, and C values as its elements")),
    }
}

/// MLIR leaves out the name of a type that can be no other.
fn parse_place_type(parser: &mut Parser, state: &mut OpState, ports: &[&'static str]) -> Result<()> {
    let ty = if parser.eat("<") {
        let held = parser.ty()?;
        parser.expect(">").map(|()| lvalue(held))?
    } else {
        parser.ty()?
    };
    state.add_types(ports[0], [ty]);
    Ok(())
}

fn print_place_type(printer: &mut Printer, op: Op, _: &[&'static str]) {
    printer.raw(" <");
    printer.ty(&held_by(printer.ir.ty(printer.ir.operand(op, 0))));
    printer.raw('>');
}

fn parse_header(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    let is_standard = parser.eat("<");
    state.attrs.set("include", parser.string()?);
    if is_standard {
        state.attrs.set("is_standard_include", Attr::Unit);
        parser.expect(">")?;
    }
    Ok(())
}

fn print_header(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let is_standard = printer.ir.attr(op, "is_standard_include").is_some();
    printer.raw(if is_standard { " <" } else { " " });
    printer.string(printer.ir.str_attr(op, "include").unwrap_or_default());
    printer.raw(if is_standard { ">" } else { "" });
}

fn parse_initial(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    if parser.eat("=") {
        let value = match state.attrs.get("type").and_then(Attr::as_type).and_then(elements_type) {
            Some(ty) if !parser.at("#") => parser.elements_of(&ty)?.into(),
            _ => parser.attribute()?,
        };
        state.attrs.set("initial_value", value);
    }
    Ok(())
}

fn print_initial(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let Some(value) = printer.ir.attr(op, "initial_value") else { return };
    printer.raw(" = ");
    match value.as_dense() {
        Some(dense) => printer.elements(dense),
        None => printer.attribute(value),
    }
}
