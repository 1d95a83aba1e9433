//! MLIR's `pdl` dialect: rewrite patterns as IR. Each value is a handle for a part of the program that is matched.

use tilery_ir::definition::{AttrKind, Directive, TypeRule, Verdict, attr, many, one, optional, optional_attr};
use tilery_ir::parse::{OpState, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{Attr, Attrs, Dialect, HashSet, Ir, Op, OpDef, ParametricDef, Result, Traits, Type, Value, ensure};

pub static ATTRIBUTE_TYPE: ParametricDef = ParametricDef::new("pdl.attribute", "A handle for an attribute");
pub static OPERATION_TYPE: ParametricDef = ParametricDef::new("pdl.operation", "A handle for an op");
pub static TYPE_TYPE: ParametricDef = ParametricDef::new("pdl.type", "A handle for a type");
pub static VALUE_TYPE: ParametricDef = ParametricDef::new("pdl.value", "A handle for a value");
pub static RANGE_TYPE: ParametricDef = ParametricDef::new("pdl.range", "A handle for a list")
    .params(&[attr("element", AttrKind::OneOf(&["attribute", "operation", "type", "value"]))])
    .format("`<` $element `>`");

/// `attribute`, `operation`, `type` or `value`: what a handle, or each of a range, stands for.
pub fn kind(handle: &Type) -> Option<&str> {
    let mut singles = [&ATTRIBUTE_TYPE, &OPERATION_TYPE, &TYPE_TYPE, &VALUE_TYPE].into_iter();
    match singles.find(|def| handle.as_instance(def).is_some()) {
        Some(def) => def.name.strip_prefix("pdl."),
        None => handle.as_instance(&RANGE_TYPE)?.get("element")?.as_str(),
    }
}

pub fn is_range(handle: &Type) -> bool {
    handle.as_instance(&RANGE_TYPE).is_some()
}

fn range_of(element: &str) -> Type {
    RANGE_TYPE.ty(Attrs::default().with("element", element))
}

const AN_ATTRIBUTE: TypeRule = TypeRule::Exactly(|| ATTRIBUTE_TYPE.ty(Attrs::default()));
const AN_OPERATION: TypeRule = TypeRule::Exactly(|| OPERATION_TYPE.ty(Attrs::default()));
const A_TYPE: TypeRule = TypeRule::Exactly(|| TYPE_TYPE.ty(Attrs::default()));
const A_VALUE: TypeRule = TypeRule::Exactly(|| VALUE_TYPE.ty(Attrs::default()));
const TYPE_RANGE: TypeRule = TypeRule::Exactly(|| range_of("type"));
const VALUE_RANGE: TypeRule = TypeRule::Exactly(|| range_of("value"));
const HANDLE: TypeRule = TypeRule::Such("a handle of pdl", |ty| kind(ty).is_some());
const FOR_TYPES: TypeRule = TypeRule::Such("a handle for a type or for types", |ty| kind(ty) == Some("type"));
const FOR_VALUES: TypeRule = TypeRule::Such("a handle for a value or for values", |ty| kind(ty) == Some("value"));

const ANYWHERE: &[&str] = &["pdl.pattern", "pdl.rewrite"];
const IN_MATCH: &[&str] = &["pdl.pattern"];
const IN_REWRITE: &[&str] = &["pdl.rewrite"];

const BENEFIT: AttrKind = AttrKind::Custom(|parser| parser.scalar(&Type::I16), |printer, value| printer.scalar(value));
const TYPE_LIST: AttrKind = AttrKind::Such("an array of types", |list| {
    list.as_array().is_some_and(|list| list.iter().all(|entry| entry.as_type().is_some()))
});
const NAME_LIST: AttrKind = AttrKind::Such("an array of strings", |list| {
    list.as_array().is_some_and(|list| list.iter().all(|entry| entry.as_str().is_some()))
});

crate::define_ops! { OPS:
    PATTERN = OpDef::new("pdl.pattern", "What to match, and last how to rewrite it")
        .with(Traits::ISOLATED.and(Traits::SINGLE_BLOCK))
        .attrs(&[attr("benefit", BENEFIT), optional_attr("sym_name", AttrKind::SymbolName)])
        .regions(&["body"])
        .default_dialect("pdl")
        .format("($sym_name^)? `:` `benefit` `(` $benefit `)` attr-dict-with-keyword $body")
        .verify(verify_pattern);
    REWRITE = OpDef::new("pdl.rewrite", "What to do with a match: its body, or a native rewrite")
        .with(Traits::TERMINATOR.and(Traits::NO_TERMINATOR).and(Traits::SINGLE_BLOCK))
        .parents(IN_MATCH)
        .operands(&[optional("root", AN_OPERATION), many("externalArgs", HANDLE)])
        .attrs(&[optional_attr("name", AttrKind::Str)])
        .regions(&["body"])
        .default_dialect("pdl")
        .format(
            "($root^)? (`with` $name^ (`(` $externalArgs^ `:` type($externalArgs) `)`)?) : ($body)? \
             attr-dict-with-keyword",
        )
        .verify(|ir, op| {
            let (is_native, body) = (ir.attr(op, "name").is_some(), ir.child_blocks(op).next());
            let fits = if is_native { body.is_none_or(|body| ir.first_op(body).is_none()) } else { body.is_some() };
            ensure!(fits, "needs either a body or the name of a native rewrite");
            ensure!(is_native || ir.port(op, "externalArgs").is_empty(), "has arguments, but names no native rewrite");
            Ok(())
        });
    TYPE = OpDef::new("pdl.type", "Any type, or a given one")
        .parents(ANYWHERE)
        .attrs(&[optional_attr("constantType", AttrKind::Type)])
        .results(&[one("result", A_TYPE)])
        .format("attr-dict (`:` $constantType^)?")
        .verify(|ir, op| is_bound(ir, op, "constantType"));
    TYPES = OpDef::new("pdl.types", "Any list of types, or a given one")
        .parents(ANYWHERE)
        .attrs(&[optional_attr("constantTypes", TYPE_LIST)])
        .results(&[one("result", TYPE_RANGE)])
        .format("attr-dict (`:` $constantTypes^)?")
        .verify(|ir, op| is_bound(ir, op, "constantTypes"));
    ATTRIBUTE = OpDef::new("pdl.attribute", "Any attribute, any of a type, or a given one")
        .parents(ANYWHERE)
        .operands(&[optional("valueType", A_TYPE)])
        .attrs(&[optional_attr("value", AttrKind::Any)])
        .results(&[one("attr", AN_ATTRIBUTE)])
        .format("(`:` $valueType^)? (`=` $value^)? attr-dict-with-keyword")
        .verify(|ir, op| {
            ensure!(ir.operands(op).is_empty() || ir.attr(op, "value").is_none(), "takes a type or a value, not both");
            is_bound(ir, op, "value")
        });
    OPERAND = OpDef::new("pdl.operand", "Any value, or any of a type")
        .parents(IN_MATCH)
        .operands(&[optional("valueType", A_TYPE)])
        .results(&[one("value", A_VALUE)])
        .format("(`:` $valueType^)? attr-dict")
        .verify(|ir, op| is_bound(ir, op, ""));
    OPERANDS = OpDef::new("pdl.operands", "Any list of values, or any of these types")
        .parents(IN_MATCH)
        .operands(&[optional("valueType", TYPE_RANGE)])
        .results(&[one("value", VALUE_RANGE)])
        .format("(`:` $valueType^)? attr-dict")
        .verify(|ir, op| is_bound(ir, op, ""));
    OPERATION = OpDef::new("pdl.operation", "An op that is matched, or in a rewrite built")
        .parents(ANYWHERE)
        .operands(&[
            many("operandValues", FOR_VALUES),
            many("attributeValues", AN_ATTRIBUTE),
            many("typeValues", FOR_TYPES),
        ])
        .attrs(&[optional_attr("opName", AttrKind::Str), attr("attributeValueNames", NAME_LIST)])
        .results(&[one("op", AN_OPERATION)])
        .directives(&[Directive { name: "Named", parse: parse_named, print: print_named }])
        .format(
            "($opName^)? (`(` $operandValues^ `:` type($operandValues) `)`)? \
             custom<Named>($attributeValues, $attributeValueNames) \
             (`->` ` ` `(` $typeValues^ `:` type($typeValues) `)`)? attr-dict",
        )
        .verify(|ir, op| {
            let names = ir.attr(op, "attributeValueNames").and_then(Attr::as_array).unwrap_or_default();
            ensure!(names.len() == ir.port(op, "attributeValues").len(), "needs a name for each of its attributes");
            ensure!(!is_in_rewrite(ir, op) || ir.attr(op, "opName").is_some(), "needs the name of the op to build");
            Ok(())
        });
    RESULT = OpDef::new("pdl.result", "One result of an op")
        .parents(ANYWHERE)
        .operands(&[one("parent", AN_OPERATION)])
        .attrs(&[attr("index", AttrKind::I32)])
        .results(&[one("val", A_VALUE)])
        .format("$index `of` $parent attr-dict");
    RESULTS = OpDef::new("pdl.results", "All results of an op, or one group of them")
        .parents(ANYWHERE)
        .operands(&[one("parent", AN_OPERATION)])
        .attrs(&[optional_attr("index", AttrKind::I32)])
        .results(&[one("val", FOR_VALUES)])
        .directives(&[GROUP_TYPE])
        .format("($index^)? `of` $parent custom<GroupType>(type($val)) attr-dict")
        .verify(|ir, op| {
            ensure!(ir.attr(op, "index").is_some() || is_range(ir.ty(ir.result(op))), "needs an index to give one value");
            Ok(())
        });
    RANGE = OpDef::new("pdl.range", "The list of these values or types, and of the members of these lists")
        .parents(IN_REWRITE)
        .operands(&[many("arguments", HANDLE)])
        .results(&[one("result", TypeRule::Such("a range of values or of types", |ty| {
            is_range(ty) && matches!(kind(ty), Some("type" | "value"))
        }))])
        .directives(&[LIST_TYPE])
        .format("($arguments^ `:` type($arguments))? custom<ListType>(type($result)) attr-dict")
        .verify(|ir, op| {
            let fits = |&argument: &Value| kind(ir.ty(argument)) == kind(ir.ty(ir.result(op)));
            ensure!(ir.operands(op).iter().all(fits), "needs operands of the kind that its result lists");
            Ok(())
        });
    APPLY_NATIVE_CONSTRAINT = OpDef::new("pdl.apply_native_constraint", "A test that the compiler implements")
        .parents(IN_MATCH)
        .operands(&[many("args", HANDLE)])
        .attrs(&[attr("name", AttrKind::Str), optional_attr("isNegated", AttrKind::Bool)])
        .results(&[many("results", HANDLE)])
        .format("$name `(` $args `:` type($args) `)` (`:` type($results)^)? (`is_negated` `=` $isNegated^)? attr-dict")
        .verify(|ir, op| {
            ensure!(!ir.operands(op).is_empty(), "needs at least one argument");
            ensure!(ir.results(op).iter().all(|&result| kind(ir.ty(result)) != Some("operation")), "cannot give an op");
            Ok(())
        });
    APPLY_NATIVE_REWRITE = OpDef::new("pdl.apply_native_rewrite", "A change that the compiler implements")
        .parents(IN_REWRITE)
        .operands(&[many("args", HANDLE)])
        .attrs(&[attr("name", AttrKind::Str)])
        .results(&[many("results", HANDLE)])
        .format("$name (`(` $args^ `:` type($args) `)`)? (`:` type($results)^)? attr-dict")
        .verify(|ir, op| {
            ensure!(!ir.operands(op).is_empty() || !ir.results(op).is_empty(), "needs an argument or a result");
            Ok(())
        });
    REPLACE = OpDef::new("pdl.replace", "Replaces an op by another, or by values")
        .parents(IN_REWRITE)
        .operands(&[one("opValue", AN_OPERATION), optional("replOperation", AN_OPERATION), many("replValues", FOR_VALUES)])
        .format("$opValue `with` (`(` $replValues^ `:` type($replValues) `)`)? ($replOperation^)? attr-dict")
        .verify(|ir, op| {
            let has_both = ["replOperation", "replValues"].iter().all(|port| !ir.port(op, port).is_empty());
            ensure!(!has_both, "takes an op or values to replace with, not both");
            Ok(())
        });
    ERASE = OpDef::new("pdl.erase", "Erases an op")
        .parents(IN_REWRITE)
        .operands(&[one("opValue", AN_OPERATION)])
        .format("$opValue attr-dict");
}

/// `-> type` where there is an index.
const GROUP_TYPE: Directive = Directive {
    name: "GroupType",
    parse: |parser, state, _| {
        let ty = if parser.eat("->") { parser.ty()? } else { range_of("value") };
        state.add_types("val", [ty]);
        Ok(())
    },
    print: |printer, op, _| {
        if printer.ir.attr(op, "index").is_some() {
            print_result_type(printer, op, "->");
        }
    },
};

/// `: type` where no operand implies it.
const LIST_TYPE: Directive = Directive {
    name: "ListType",
    parse: |parser, state, _| {
        let ty = match state.types("arguments").first().and_then(kind) {
            Some(element) => range_of(element),
            None => parser.expect(":").and_then(|()| parser.ty())?,
        };
        state.add_types("result", [ty]);
        Ok(())
    },
    print: |printer, op, _| {
        if printer.ir.operands(op).is_empty() {
            print_result_type(printer, op, ":");
        }
    },
};

fn print_result_type(printer: &mut Printer, op: Op, separator: &str) {
    let ir = printer.ir;
    printer.literal(separator);
    printer.space();
    printer.ty(ir.ty(ir.result(op)));
}

/// `{"name" = %attribute, ..}`, if there are any.
fn parse_named(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    let entry = |parser: &mut Parser| {
        let name = parser.string()?;
        parser.expect("=")?;
        Ok((name, parser.operand()?))
    };
    let start = parser.offset();
    let has_entries = parser.eat("{") && parser.at("\"");
    parser.rewind(start);
    let entries = if has_entries { parser.delimited("{", "}", entry)? } else { Vec::new() };
    let (names, handles): (Vec<String>, Vec<_>) = entries.into_iter().unzip();
    state.attrs.set("attributeValueNames", Attr::array(names));
    state.add_operands("attributeValues", handles);
    Ok(())
}

fn print_named(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let entries = named_attributes(printer.ir, op);
    if !entries.is_empty() {
        printer.space();
        printer.delimited("{", "}", entries, |printer, (name, handle)| {
            printer.string(name);
            printer.raw(" = ");
            printer.value(handle);
        });
    }
}

/// The attributes of a `pdl.operation`, each with its handle.
pub fn named_attributes(ir: &Ir, operation: Op) -> Vec<(&str, Value)> {
    let names = ir.attr(operation, "attributeValueNames").and_then(Attr::as_array).unwrap_or_default();
    names.iter().filter_map(Attr::as_str).zip(ir.port(operation, "attributeValues").iter().copied()).collect()
}

fn is_in_rewrite(ir: &Ir, op: Op) -> bool {
    ir.parent(op).is_some_and(|parent| ir.is(parent, &REWRITE))
}

/// A handle without the attribute `constant` stands for something only if it is a part of a matched op.
fn is_bound(ir: &Ir, op: Op, constant: &str) -> Verdict {
    if ir.attr(op, constant).is_some() {
        return Ok(());
    }
    ensure!(!is_in_rewrite(ir, op), "needs a constant, since a rewrite matches nothing");
    let binds =
        |&user: &Op| !is_in_rewrite(ir, user) && [&OPERATION, &OPERAND, &OPERANDS, &ATTRIBUTE].contains(&ir.def(user));
    ensure!(ir.users(ir.result(op)).iter().any(binds), "is no part of any op that its pattern matches");
    Ok(())
}

fn verify_pattern(ir: &Ir, pattern: Op) -> Verdict {
    ensure!(ir.int_attr(pattern, "benefit").is_some_and(|benefit| benefit >= 0), "needs a benefit from 0 to 32767");
    let ops = ir.child_blocks(pattern).next().map_or(Vec::new(), |body| ir.ops(body));
    ensure!(ops.last().is_some_and(|&last| ir.is(last, &REWRITE)), "must end with a pdl.rewrite");
    let is_pdl = |&op: &Op| ir.def(op).dialect() == "pdl" && !ir.is(op, &PATTERN);
    ensure!(ir.descendants(pattern).iter().all(is_pdl), "may hold only the ops that make up a pattern");
    let operations: Vec<Op> = ops.iter().copied().filter(|&op| ir.is(op, &OPERATION)).collect();
    let mut pending = vec![*operations.first().ok_or("needs a pdl.operation to match")?];
    let carries_values = |op: &Op| {
        [&OPERATION, &OPERAND, &OPERANDS, &RESULT, &RESULTS].contains(&ir.def(*op)) && ir.parent(*op) == Some(pattern)
    };
    let mut reached = HashSet::default();
    while let Some(op) = pending.pop() {
        if reached.insert(op) {
            let producers = ir.operands(op).iter().filter_map(|&operand| ir.producer(operand));
            pending.extend(producers.chain(ir.users(ir.result(op))).filter(carries_values));
        }
    }
    ensure!(operations.iter().all(|op| reached.contains(op)), "needs values to connect all the ops that it matches");
    Ok(())
}

pub(crate) fn dialect() -> Dialect {
    let types = vec![&ATTRIBUTE_TYPE, &OPERATION_TYPE, &RANGE_TYPE, &TYPE_TYPE, &VALUE_TYPE];
    Dialect { ops: OPS.to_vec(), types, ..Dialect::default() }
}
