//! Functions that the host supplies, and calls of them that state the sizes of their results.

use super::syntax::{SHAPED_FUNCTION_TYPE, verify_dims, verify_ties};
use super::tied_operand;
use crate::function::{self, TIED_OPERANDS};
use tilery_ir::definition::{ANY, AttrKind, Directive, INDEX, Verdict, attr, many, optional_attr};
use tilery_ir::parse::{Argument, OpState, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{Attr, Attrs, FunctionType, Ir, Op, OpDef, Result, Type, ensure};

crate::define_ops! { CALL_OPS:
    FUNC = function::define("flow.func", "Declares a function of tensors that another module supplies")
        .attrs(&[
            attr("sym_name", AttrKind::SymbolName),
            function::VISIBILITY,
            function::FUNCTION_TYPE,
            optional_attr("arg_attrs", function::DICTIONARIES),
            optional_attr("res_attrs", function::DICTIONARIES),
            optional_attr(TIED_OPERANDS, AttrKind::Array),
        ])
        .directives(&[Directive { name: "Signature", parse: parse_signature, print: print_signature }])
        .verify(verify_declaration);
    CALL = OpDef::new("flow.call", "Calls a flow.func")
        .operands(&[many("arguments", ANY), many("argument_dims", INDEX), many("result_dims", INDEX)])
        .results(&[many("results", ANY)])
        .attrs(&[attr("callee", AttrKind::Symbol), optional_attr(TIED_OPERANDS, AttrKind::Array)])
        .format("$callee `(` $arguments `)` attr-dict `:` \
                 custom<ShapedFunctionType>(type($arguments), $argument_dims, type($results), $result_dims, $tied_operands)")
        .directives(&[SHAPED_FUNCTION_TYPE])
        .verify(|ir, op| {
            verify_dims(ir, op, "arguments", "argument_dims")?;
            verify_dims(ir, op, "results", "result_dims")?;
            verify_ties(ir, op)
        })
        .verify_symbol("callee", verify_callee);
}

fn verify_declaration(ir: &Ir, op: Op) -> Verdict {
    ensure!(!function::has_body(ir, op), "is a declaration, so it can have no body");
    let FunctionType { inputs, results } = function::signature(ir, op);
    if let Some(ties) = ir.attr(op, TIED_OPERANDS) {
        let ties = ties.to_ints().filter(|ties| ties.len() == results.len());
        let ties = ties.ok_or("needs one integer in 'tied_operands' for each result")?;
        for (result, &tie) in ties.iter().enumerate().filter(|&(_, &tie)| tie >= 0) {
            let ties_tensors = inputs.get(tie as usize).is_some_and(Type::is_tensor) && results[result].is_tensor();
            ensure!(ties_tensors, "can tie only a tensor to a tensor, unlike result {result}");
            ensure!(!ties[..result].contains(&tie), "ties two results to argument {tie}");
        }
    }
    function::verify(ir, op)
}

fn verify_callee(ir: &Ir, call: Op, callee: Op) -> Verdict {
    let name = ir.symbol_name(callee).unwrap_or_default();
    ensure!(ir.is(callee, &FUNC), "calls @{name}, which is not a flow.func");
    let FunctionType { inputs, results } = function::signature(ir, callee);
    let (passed, taken) = (ir.types(ir.port(call, "arguments")), ir.types(ir.results(call)));
    ensure!(passed == *inputs, "passes {passed:?} to @{name}, which takes {inputs:?}");
    ensure!(taken == *results, "expects {taken:?} from @{name}, which returns {results:?}");
    let differs = (0..results.len()).find(|&result| tied_operand(ir, call, result) != tied_operand(ir, callee, result));
    differs.map_or(Ok(()), |result| Err(format!("does not tie result {result} as @{name} does")))
}

/// A type, or `%argument` with an optional `as type`; and the position of that argument, or -1.
fn parse_result(parser: &mut Parser, arguments: &[Argument]) -> Result<(Type, i64)> {
    if !parser.at("%") {
        return Ok((parser.ty()?, -1));
    }
    let (start, name) = (parser.offset(), parser.operand()?);
    let tie = arguments.iter().position(|argument| parser.same_operand(argument.name, name));
    let tie = tie.ok_or_else(|| parser.error_at(start, "a result can only be tied to an argument"))?;
    Ok((if parser.eat("as") { parser.ty()? } else { arguments[tie].ty.clone() }, tie as i64))
}

fn parse_signature(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    let arguments = parser.delimited("(", ")", Parser::argument)?;
    let with_attrs = |parser: &mut Parser| Ok((parse_result(parser, &arguments)?, parser.optional_attr_dict()?));
    let results = match parser.eat("->") {
        false => Vec::new(),
        true if parser.at("(") => parser.delimited("(", ")", with_attrs)?,
        true => vec![(parse_result(parser, &arguments)?, Attrs::default())],
    };
    let ((types, ties), result_attrs): ((Vec<Type>, Vec<i64>), Vec<Attrs>) = results.into_iter().unzip();
    let (inputs, argument_attrs): (Vec<Type>, Vec<Attrs>) =
        arguments.into_iter().map(|argument| (argument.ty, argument.attrs)).unzip();
    state.attrs.set("function_type", Type::function(inputs, types));
    for (name, attrs) in [("arg_attrs", argument_attrs), ("res_attrs", result_attrs)] {
        if !attrs.is_empty() {
            state.attrs.set(name, Attr::array(attrs));
        }
    }
    if !ties.is_empty() {
        state.attrs.set(TIED_OPERANDS, Attr::array(ties.into_iter().map(Attr::index)));
    }
    if parser.eat("attributes") {
        state.attrs.extend(parser.attr_dict()?);
    }
    Ok(())
}

fn print_signature(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let ir = printer.ir;
    let FunctionType { inputs, results } = function::signature(ir, op);
    let print_attrs = |printer: &mut Printer, attrs: Option<&Attrs>| {
        if let Some(attrs) = attrs {
            printer.space();
            printer.dict(attrs.iter());
        }
    };
    printer.delimited("(", ")", inputs.iter().enumerate(), |printer, (index, ty)| {
        printer.raw(format_args!("%arg{index}: {ty}"));
        print_attrs(printer, function::arg_attrs(ir, op, index));
    });
    let (open, close) = match results.len() {
        0 => ("", ""),
        1 if function::result_attrs(ir, op, 0).is_none() => (" -> ", ""),
        _ => (" -> (", ")"),
    };
    printer.delimited(open, close, results.iter().enumerate(), |printer, (index, ty)| {
        match tied_operand(ir, op, index) {
            Some(tie) if inputs.get(tie) == Some(ty) => printer.raw(format_args!("%arg{tie}")),
            Some(tie) => printer.raw(format_args!("%arg{tie} as {ty}")),
            None => printer.ty(ty),
        }
        print_attrs(printer, function::result_attrs(ir, op, index));
    });
    let spelled: Vec<&str> = function::ATTRS.iter().map(|spec| spec.name).chain([TIED_OPERANDS]).collect();
    printer.attr_dict(op, &spelled, "attributes ");
}
