//! The hand-written syntax of `scf`.

use tilery_ir::definition::Directive;
use tilery_ir::parse::{Argument, OpState, Operand, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{Attr, Attrs, Op, Result, Type, Value};

pub(super) const DIRECTIVES: &[Directive] = &[
    Directive { name: "Results", parse: parse_results, print: print_results },
    Directive { name: "For", parse: parse_for, print: print_for },
    Directive { name: "While", parse: parse_while, print: print_while },
    Directive { name: "Cases", parse: parse_cases, print: print_cases },
];

pub(crate) fn parse_results(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    state.add_types("results", if parser.eat("->") { parser.result_types()? } else { Vec::new() });
    Ok(())
}

pub(crate) fn print_results(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let ir = printer.ir;
    if !ir.results(op).is_empty() {
        printer.delimited(" -> (", ")", ir.results(op), |printer, &result| printer.ty(ir.ty(result)));
    }
}

/// `(%name = %value, ..)`. Adds the values to `port` and returns the names.
pub(crate) fn parse_assignments(parser: &mut Parser, state: &mut OpState, port: &str) -> Result<Vec<Operand>> {
    parser.delimited("(", ")", |parser| {
        let name = parser.operand()?;
        parser.expect("=")?;
        state.add_operands(port, [parser.operand()?]);
        Ok(name)
    })
}

pub(crate) fn print_assignments(printer: &mut Printer, names: &[Value], values: &[Value]) {
    printer.delimited("(", ")", names.iter().zip(values), |printer, (&name, &value)| {
        printer.value(name);
        printer.raw(" = ");
        printer.value(value);
    });
}

pub(crate) fn typed_arguments(parser: &Parser, names: Vec<Operand>, types: &[Type]) -> Result<Vec<Argument>> {
    if names.len() != types.len() {
        return Err(parser.error(format!("the loop carries {} values, but has {} types", names.len(), types.len())));
    }
    Ok(names
        .into_iter()
        .zip(types)
        .map(|(name, ty)| Argument { name, ty: ty.clone(), attrs: Attrs::default() })
        .collect())
}

const BOUNDS: [(&str, &str); 3] = [("=", "lowerBound"), ("to", "upperBound"), ("step", "step")];

fn parse_for(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    let counter = parser.operand()?;
    for (keyword, port) in BOUNDS {
        parser.expect(keyword)?;
        state.add_operands(port, [parser.operand()?]);
    }
    let names = if parser.eat("iter_args") { parse_assignments(parser, state, "initArgs")? } else { Vec::new() };
    parse_results(parser, state, &[])?;
    let mut args = typed_arguments(parser, names, state.types("results"))?;
    let ty = if parser.eat(":") { parser.ty()? } else { Type::Index };
    state.add_types("lowerBound", [ty.clone()]);
    args.insert(0, Argument { name: counter, ty, attrs: Attrs::default() });
    state.add_region("region", parser.region(state.def, Some(&args))?);
    Ok(())
}

fn print_for(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let ir = printer.ir;
    let args = ir.args(ir.body(op));
    printer.space();
    printer.value(args[0]);
    for (keyword, port) in BOUNDS {
        printer.raw(format_args!(" {keyword} "));
        printer.value(ir.get(op, port));
    }
    if args.len() > 1 {
        printer.raw(" iter_args");
        print_assignments(printer, &args[1..], ir.port(op, "initArgs"));
        print_results(printer, op, &[]);
    }
    if !ir.ty(args[0]).is_index() {
        printer.raw(format_args!(" : {}", ir.ty(args[0])));
    }
    printer.region(ir.regions(op)[0], false);
}

fn parse_while(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    let names = if parser.at("(") { parse_assignments(parser, state, "inits")? } else { Vec::new() };
    parser.expect(":")?;
    let (inits, results) = parser.functional_type()?;
    let args = typed_arguments(parser, names, &inits)?;
    state.add_types("inits", inits);
    state.add_types("results", results);
    state.add_region("before", parser.region(state.def, Some(&args))?);
    Ok(())
}

pub(crate) fn print_while(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let ir = printer.ir;
    if !ir.operands(op).is_empty() {
        printer.space();
        print_assignments(printer, ir.args(ir.body(op)), ir.operands(op));
    }
    printer.raw(" : ");
    printer.functional_type(&ir.types(ir.operands(op)), &ir.types(ir.results(op)));
    printer.region(ir.regions(op)[0], false);
}

fn parse_cases(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    let mut cases = Vec::new();
    while parser.eat("case") {
        cases.push(parser.integer()?);
        state.add_region("caseRegions", parser.region(state.def, None)?);
    }
    state.attrs.set("cases", Attr::i64_array(cases));
    Ok(())
}

fn print_cases(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let ir = printer.ir;
    for (case, &region) in ir.array_attr(op, "cases").iter().zip(&ir.regions(op)[1..]) {
        printer.newline();
        printer.raw(format_args!("case {case}"));
        printer.region(region, false);
    }
    printer.newline();
}
