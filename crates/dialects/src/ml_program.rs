//! MLIR's `ml_program` dialect: the functions, state and weights around a model's computation.

use crate::{function, util};
use tilery_ir::definition::{
    ANY, AttrKind, AttrSpec, Directive, Port, SELF_TYPE, TypeRule, Verdict, attr, many, one, optional_attr,
};
use tilery_ir::parse::{OpState, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{Attr, Attrs, Dialect, Graph, Ir, Op, OpDef, ParametricDef, Result, Traits, Type, Value, ensure};

pub static TOKEN_TYPE: ParametricDef = ParametricDef::new("ml_program.token", "Orders effects in a subgraph");

/// Programs give the value's type both as `<type>` and as `: type`.
pub static EXTERN: ParametricDef =
    ParametricDef::new("ml_program.extern", "A global's value that a parameter file holds under the global's name")
        .params(&[optional_attr("type", AttrKind::Type), optional_attr(SELF_TYPE, AttrKind::Type)])
        .format("(`<` $type^ `>`)? (`:` $self_type^)?");

const NAMES_A_GLOBAL: &[AttrSpec] =
    &[attr("global", AttrKind::Such("a symbol reference", |name| name.as_symbol_path().is_some()))];
const CONSUMED_TOKENS: Port = many("consumeTokens", TypeRule::Exactly(token));
const PRODUCED_TOKEN: Port = one("produceToken", TypeRule::Exactly(token));
const ORDERING: Directive = Directive { name: "Ordering", parse: parse_ordering, print: print_ordering };

crate::define_ops! { OPS:
    FUNC = function::define("ml_program.func", "A function whose ops run in order").verify(verify_function);
    RETURN = function::define_return("ml_program.return", "Leaves an ml_program.func").parents(&["ml_program.func"]);
    SUBGRAPH = function::define("ml_program.subgraph", "A function whose ops are ordered only by values and tokens")
        .with(Traits::GRAPH.and(Traits::SINGLE_BLOCK))
        .verify(verify_subgraph);
    OUTPUT = function::define_return("ml_program.output", "Gives a subgraph its results")
        .parents(&["ml_program.subgraph"]);
    TOKEN = OpDef::new("ml_program.token", "A token that waits for nothing")
        .pure()
        .results(&[one("token", TypeRule::Exactly(token))])
        .format("attr-dict");
    GLOBAL = OpDef::new("ml_program.global", "A weight, or state that lasts from one call to the next")
        .attrs(&[
            function::VISIBILITY,
            attr("sym_name", AttrKind::SymbolName),
            attr("type", AttrKind::Type),
            optional_attr("is_mutable", AttrKind::Unit),
            optional_attr("value", AttrKind::Any),
        ])
        .format("custom<Visibility>($sym_visibility) (`mutable` $is_mutable^)? $sym_name (`(` $value^ `)`)? \
                 `:` $type attr-dict")
        .directives(&[Directive { name: "Visibility", parse: parse_visibility, print: print_visibility }])
        .verify(verify_global);
    GLOBAL_LOAD = OpDef::new("ml_program.global_load", "Reads a global")
        .with(Traits::ERASABLE)
        .attrs(NAMES_A_GLOBAL)
        .results(&[one("result", ANY)])
        .format("$global `:` type($result) attr-dict")
        .verify_symbol("global", verify_access);
    GLOBAL_LOAD_CONST = OpDef::new("ml_program.global_load_const", "Reads an immutable global")
        .pure()
        .attrs(NAMES_A_GLOBAL)
        .results(&[one("result", ANY)])
        .format("$global `:` type($result) attr-dict")
        .verify_symbol("global", verify_access);
    GLOBAL_STORE = OpDef::new("ml_program.global_store", "Writes a mutable global")
        .attrs(NAMES_A_GLOBAL)
        .operands(&[one("value", ANY)])
        .format("$global `=` $value `:` type($value) attr-dict")
        .verify_symbol("global", verify_access);
    GLOBAL_LOAD_GRAPH = OpDef::new("ml_program.global_load_graph", "Reads a global once some tokens are ready")
        .with(Traits::ERASABLE)
        .attrs(NAMES_A_GLOBAL)
        .operands(&[CONSUMED_TOKENS])
        .results(&[one("result", ANY), PRODUCED_TOKEN])
        .format("$global custom<Ordering>($consumeTokens) `:` type($result) attr-dict")
        .directives(&[ORDERING])
        .verify_symbol("global", verify_access);
    GLOBAL_STORE_GRAPH = OpDef::new("ml_program.global_store_graph", "Writes a mutable global once some tokens are ready")
        .attrs(NAMES_A_GLOBAL)
        .operands(&[one("value", ANY), CONSUMED_TOKENS])
        .results(&[PRODUCED_TOKEN])
        .format("$global `=` $value custom<Ordering>($consumeTokens) `:` type($value) attr-dict")
        .directives(&[ORDERING])
        .verify_symbol("global", verify_access);
}

pub(crate) fn dialect() -> Dialect {
    Dialect { ops: OPS.to_vec(), attrs: vec![&EXTERN], types: vec![&TOKEN_TYPE] }
}

pub fn token() -> Type {
    TOKEN_TYPE.ty(Attrs::default())
}

pub fn is_token(ty: &Type) -> bool {
    ty.as_instance(&TOKEN_TYPE).is_some()
}

pub fn is_load(ir: &Ir, op: Op) -> bool {
    [&GLOBAL_LOAD, &GLOBAL_LOAD_CONST, &GLOBAL_LOAD_GRAPH].contains(&ir.def(op))
}

pub fn is_store(ir: &Ir, op: Op) -> bool {
    [&GLOBAL_STORE, &GLOBAL_STORE_GRAPH].contains(&ir.def(op))
}

/// The type of a global's initial value, if that states one.
pub fn value_type(value: &Attr) -> Option<Type> {
    value.ty().or_else(|| value.as_instance(&EXTERN)?.get("type")?.as_type().cloned())
}

fn verify_function(ir: &Ir, op: Op) -> Verdict {
    let is_public = ir.str_attr(op, "sym_visibility").is_none_or(|visibility| visibility == "public");
    ensure!(function::has_body(ir, op) || !is_public, "has no body, so it cannot be public: mark it private");
    for last in ir.child_blocks(op).filter_map(|block| ir.last_op(block)).filter(|&last| ir.def(last).registered) {
        let wanted = if ir.is(op, &SUBGRAPH) { &OUTPUT } else { &RETURN };
        let leaves = ir.successors(last).is_empty();
        ensure!(!leaves || ir.is(last, wanted), "must end in {}, but ends in {}", wanted.name, ir.name(last));
    }
    function::verify(ir, op)
}

fn verify_subgraph(ir: &Ir, op: Op) -> Verdict {
    verify_function(ir, op)?;
    let Some(Err(cycle)) = ir.child_blocks(op).next().map(|body| Graph::new(ir, body)) else { return Ok(()) };
    let named = |&op: &Op| match ir.location(op).label() {
        Some(label) => format!("'{}' at {label}", ir.name(op)),
        None => format!("'{}'", ir.name(op)),
    };
    let ops: Vec<String> = cycle.iter().map(named).collect();
    let end = if ops.len() == 1 { "itself" } else { "the first" };
    let chain = ops.into_iter().chain([end.into()]).collect::<Vec<_>>();
    Err(format!("has a cycle, so none of these can run: {} needs {}", chain[0], chain[1..].join(", which needs ")))
}

fn verify_global(ir: &Ir, op: Op) -> Verdict {
    let (ty, value) = (util::global_type(ir, op), ir.attr(op, "value"));
    ensure!(value.is_some() || util::is_mutable(ir, op), "is immutable, and so needs an initial value");
    if let Some(given) = value.and_then(value_type) {
        let fits = given == *ty || (given.is_tensor() && crate::tensor::imported::may_be_equal(&given, ty));
        ensure!(fits, "has the type {ty}, but its initial value is {given}");
    }
    Ok(())
}

fn verify_access(ir: &Ir, op: Op, global: Op) -> Verdict {
    let name = ir.attr(op, "global").expect("it names a global");
    ensure!(ir.is(global, &GLOBAL), "refers to {name}, which is not an ml_program.global");
    let (stores, mutable) = (is_store(ir, op), util::is_mutable(ir, global));
    let value: Value = if stores { ir.operand(op, 0) } else { ir.result(op) };
    let (held, used) = (util::global_type(ir, global), ir.ty(value));
    ensure!(held == used, "uses {name} as {used}, but it is {held}");
    ensure!(mutable || !stores, "writes {name}, which is not mutable: it is immutable unless declared `mutable`");
    ensure!(
        !(mutable && ir.is(op, &GLOBAL_LOAD_CONST)),
        "reads {name} as a constant, but it is mutable: use ml_program.global_load"
    );
    let has_no_tokens = ir.is(op, &GLOBAL_LOAD) || ir.is(op, &GLOBAL_STORE);
    ensure!(
        !(mutable && has_no_tokens && ir.parent(op).is_some_and(|parent| ir.is(parent, &SUBGRAPH))),
        "has no place in the order of a subgraph, whose effects are ordered by tokens: use {}_graph",
        ir.name(op)
    );
    Ok(())
}

fn parse_visibility(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    if ["public", "private", "nested"].iter().any(|word| parser.at(word)) {
        state.attrs.set("sym_visibility", parser.attr_of_kind(function::VISIBILITY.kind)?);
    }
    Ok(())
}

/// MLIR's parser insists on the word.
fn print_visibility(printer: &mut Printer, op: Op, _: &[&'static str]) {
    printer.literal(printer.ir.str_attr(op, "sym_visibility").unwrap_or("public"));
}

/// `ordering(%a, %b -> !ml_program.token)`, with `()` for no tokens.
fn parse_ordering(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    parser.expect("ordering")?;
    parser.expect("(")?;
    if parser.eat("(") {
        parser.expect(")")?;
    } else {
        state.add_operands(CONSUMED_TOKENS.name, parser.operand_list()?);
    }
    parser.expect("->")?;
    state.add_types(PRODUCED_TOKEN.name, [parser.ty()?]);
    parser.expect(")")
}

fn print_ordering(printer: &mut Printer, op: Op, _: &[&'static str]) {
    printer.raw(" ordering(");
    match printer.ir.port(op, CONSUMED_TOKENS.name) {
        [] => printer.raw("()"),
        tokens => printer.values(tokens),
    }
    printer.raw(" -> ");
    printer.value_types(printer.ir.port(op, PRODUCED_TOKEN.name));
    printer.raw(")");
}
