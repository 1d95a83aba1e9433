//! The hand-written parts of the dialect's syntax.

use super::calls::{FIXED, segments, tuple_width};
use std::sync::Arc;
use tilery_ir::definition::{AttrKind, Directive};
use tilery_ir::parse::{OpState, Operand, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{Attr, Attrs, Dense, Op, OpDef, Result, Type};

/// `<alignment = 16, mime_type = "text/plain">`, for whichever of the named attributes are present.
pub(super) const PROPERTIES: Directive = Directive {
    name: "Properties",
    parse: |parser, state, names| {
        if parser.at("<") {
            parser.delimited("<", ">", |parser| {
                let name = names[parser.one_of(names)?];
                parser.expect("=")?;
                state.attrs.set(name, parser.attr_of_kind(kind_of(state.def, name))?);
                Ok(())
            })?;
        }
        Ok(())
    },
    print: |printer, op, names| {
        let ir = printer.ir;
        let given: Vec<_> = names.iter().filter_map(|name| Some((name, ir.attr(op, name)?))).collect();
        if !given.is_empty() {
            printer.space();
            printer.delimited("<", ">", given, |printer, (name, value)| {
                printer.raw(format_args!("{name} = "));
                printer.attr_of_kind(kind_of(ir.def(op), name), value);
            });
        }
    },
};

fn kind_of(def: &OpDef, name: &str) -> AttrKind {
    def.attrs.iter().find(|spec| spec.name == name).expect("a property is a declared attribute").kind
}

/// The `(i32, i64)` after the block in which a yieldable call resumes.
pub(super) const RESULT_TYPES: Directive = Directive {
    name: "ResultTypes",
    parse: |parser, state, _| {
        let types = if parser.at("(") { parser.delimited("(", ")", Parser::ty)? } else { Vec::new() };
        state.attrs.set("result_types", Attr::array(types));
        Ok(())
    },
    print: |printer, op, _| {
        let types = printer.ir.attr(op, "result_types").and_then(Attr::as_array).unwrap_or_default();
        printer.delimited(" (", ")", types, Printer::attribute);
    },
};

/// `@function` or `@function as("name")`.
pub(super) const EXPORTED: Directive = Directive {
    name: "Exported",
    parse: |parser, state, _| {
        let mut name = parser.symbol_name()?;
        state.attrs.set("function_ref", Attr::symbol(&name));
        if parser.eat("as") {
            parser.expect("(")?;
            name = parser.string()?;
            parser.expect(")")?;
        }
        state.attrs.set("export_name", name);
        Ok(())
    },
    print: |printer, op, _| {
        let function = printer.ir.attr(op, "function_ref").and_then(Attr::as_symbol).unwrap_or_default();
        printer.space();
        printer.symbol_name(function);
        if let Some(name) = printer.ir.str_attr(op, "export_name").filter(|&name| name != function) {
            printer.delimited(" as(", ")", [name], Printer::string);
        }
    },
};

/// An import's `(%a : i32, %b : i64 ...) -> i32`.
pub(super) const IMPORT_SIGNATURE: Directive =
    Directive { name: "ImportSignature", parse: parse_import_signature, print: print_import_signature };

fn parse_import_signature(parser: &mut Parser, state: &mut OpState, _: &[&str]) -> Result<()> {
    let parameters = parser.delimited("(", ")", |parser| {
        let mut attrs = Attrs::default();
        if parser.at("%") {
            let name = parser.operand()?;
            attrs.set("vm.name", parser.operand_name(name).trim_start_matches('%'));
            parser.expect(":")?;
        }
        let ty = parser.ty()?;
        if parser.eat("...") {
            attrs.set("vm.variadic", Attr::Unit);
        }
        Ok((ty, attrs))
    })?;
    let (inputs, attrs): (Vec<Type>, Vec<Attrs>) = parameters.into_iter().unzip();
    let results = if parser.eat("->") { parser.result_types()? } else { Vec::new() };
    state.attrs.set("function_type", Type::function(inputs, results));
    if attrs.iter().any(|attrs| !attrs.is_empty()) {
        state.attrs.set("arg_attrs", Attr::array(attrs));
    }
    Ok(())
}

fn print_import_signature(printer: &mut Printer, op: Op, _: &[&str]) {
    let ir = printer.ir;
    let signature = crate::function::signature(ir, op);
    printer.delimited("(", ")", signature.inputs.iter().enumerate(), |printer, (index, ty)| {
        if let Some(name) = super::calls::parameter_attr(ir, op, index, "vm.name").and_then(Attr::as_str) {
            printer.raw(format_args!("%{name} : "));
        }
        printer.ty(ty);
        if super::is_variadic_parameter(ir, op, index) {
            printer.raw(" ...");
        }
    });
    if !signature.results.is_empty() {
        printer.raw(" -> ");
        printer.result_types(&signature.results);
    }
}

/// `(%a, [%b, %c], [(%d, %e)]) {attributes} : (i32, i64 ..., tuple<i32, i32> ...) -> i32`.
pub(super) const SEGMENTED_CALL: Directive =
    Directive { name: "SegmentedCall", parse: parse_segmented_call, print: print_segmented_call };

fn parse_tuple(parser: &mut Parser) -> Result<Vec<Operand>> {
    if parser.at("(") { parser.delimited("(", ")", Parser::operand) } else { Ok(vec![parser.operand()?]) }
}

fn parse_segmented_call(parser: &mut Parser, state: &mut OpState, _: &[&str]) -> Result<()> {
    let groups = parser.delimited("(", ")", |parser| {
        if !parser.at("[") {
            return Ok((FIXED, parse_tuple(parser)?));
        }
        let tuples = parser.delimited("[", "]", parse_tuple)?;
        Ok((tuples.len() as i64, tuples.concat()))
    })?;
    state.attrs.extend(parser.optional_attr_dict()?);
    parser.expect(":")?;
    let start = parser.offset();
    let types = parser.delimited("(", ")", |parser| Ok((parser.ty()?, parser.eat("..."))))?;
    if !groups.iter().map(|(size, _)| *size != FIXED).eq(types.iter().map(|(_, variadic)| *variadic)) {
        return Err(parser.error_at(start, "each argument needs one type, with '...' where the argument is a list"));
    }
    for ((size, operands), (ty, _)) in groups.iter().zip(&types) {
        let tuple = if let Type::Tuple(parts) = ty { parts.to_vec() } else { vec![ty.clone()] };
        state.add_operands("operands", operands.iter().copied());
        (0..size.abs()).for_each(|_| state.add_types("operands", tuple.clone()));
    }
    state.attrs.extend(segment_attrs(groups.iter().zip(types).map(|((size, _), (ty, _))| (*size, ty))));
    state.add_types("results", if parser.eat("->") { parser.result_types()? } else { Vec::new() });
    Ok(())
}

/// The attributes of a variadic call, from each parameter's number of tuples (or [`FIXED`]) and type.
pub fn segment_attrs(segments: impl IntoIterator<Item = (i64, Type)>) -> Attrs {
    let (sizes, types): (Vec<i64>, Vec<Type>) = segments.into_iter().unzip();
    let ty = Type::vector([sizes.len() as i64], Type::I16);
    let sizes = Attr::Dense(Arc::new(Dense::from_bits(ty, sizes.into_iter().map(|size| size as u64))));
    Attrs::default().with("segment_sizes", sizes).with("segment_types", Attr::array(types))
}

fn print_segmented_call(printer: &mut Printer, op: Op, names: &[&str]) {
    let ir = printer.ir;
    let segments = segments(ir, op).unwrap_or_default();
    let mut rest = ir.operands(op);
    printer.delimited("(", ")", &segments, |printer, &(size, ty)| {
        let tuple = |printer: &mut Printer, _| {
            let values = rest.split_off(..tuple_width(ty)).unwrap_or_default();
            let (open, close) = if matches!(ty, Type::Tuple(_)) { ("(", ")") } else { ("", "") };
            printer.delimited(open, close, values.iter().copied(), Printer::value);
        };
        let (open, close) = if size == FIXED { ("", "") } else { ("[", "]") };
        printer.delimited(open, close, 0..size.abs(), tuple);
    });
    printer.attr_dict(op, names, "");
    printer.delimited(" : (", ")", &segments, |printer, &(size, ty)| {
        printer.ty(ty);
        printer.raw(if size == FIXED { "" } else { " ..." });
    });
    if !ir.results(op).is_empty() {
        printer.raw(" -> ");
        printer.result_types(&ir.types(ir.results(op)));
    }
}

/// `{ default: ^a, 0: ^b(%x : i32) }`.
pub(super) const BRANCH_CASES: Directive =
    Directive { name: "BranchCases", parse: parse_branch_cases, print: print_branch_cases };

fn parse_branch_cases(parser: &mut Parser, state: &mut OpState, _: &[&str]) -> Result<()> {
    let mut destination = |parser: &mut Parser, port: &str| {
        parser.expect(":")?;
        state.successors.push(parser.successor()?);
        if !parser.eat("(") {
            return Ok(0);
        }
        let operands = parser.operand_list()?;
        let count = operands.len() as i64;
        state.add_operands(port, operands);
        parser.expect(":")?;
        state.add_types(port, parser.type_list()?);
        parser.expect(")").map(|()| count)
    };
    parser.expect("{")?;
    parser.expect("default")?;
    destination(parser, "defaultOperands")?;
    let mut sizes = Vec::new();
    while parser.eat(",") && !parser.at("}") {
        let start = parser.offset();
        if parser.integer()? != sizes.len() as i64 {
            return Err(parser.error_at(start, format!("cases count up from 0, so this must be {}", sizes.len())));
        }
        sizes.push(destination(parser, "caseOperands")?);
    }
    state.attrs.set("case_operand_segments", Attr::i32_array(sizes));
    parser.expect("}")
}

fn print_branch_cases(printer: &mut Printer, op: Op, _: &[&str]) {
    let ir = printer.ir;
    printer.raw(" {");
    for (index, &block) in ir.successors(op).iter().enumerate() {
        printer.raw(if index == 0 { "" } else { "," });
        printer.newline();
        match index.checked_sub(1) {
            Some(case) => printer.raw(format_args!("  {case}: ")),
            None => printer.raw("  default: "),
        }
        printer.successor(block);
        let operands = ir.successor_operands(op, index);
        if !operands.is_empty() {
            printer.delimited("(", " : ", operands.iter().copied(), Printer::value);
            printer.value_types(operands);
            printer.raw(")");
        }
    }
    printer.newline();
    printer.raw("}");
}

/// `%condition, %status, "message"`, where a lone value is both and the message may be left out.
pub(super) const FAILURE: Directive = Directive {
    name: "Failure",
    parse: |parser, state, _| {
        let condition = parser.operand()?;
        let (mut status, mut more) = (condition, parser.eat(","));
        if more && parser.at("%") {
            status = parser.operand()?;
            more = parser.eat(",");
        }
        if more {
            state.attrs.set("message", parser.string()?);
        }
        state.add_operands("condition", [condition]);
        state.add_operands("status", [status]);
        Ok(())
    },
    print: |printer, op, _| {
        let operands = printer.ir.operands(op);
        printer.space();
        printer.values(&operands[usize::from(operands[0] == operands[1])..]);
        if let Some(message) = printer.ir.str_attr(op, "message") {
            printer.raw(", ");
            printer.string(message);
        }
    },
};
