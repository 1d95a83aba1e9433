//! The syntax of loops, barriers and tuples.

use crate::scf::syntax::{parse_assignments, print_assignments, typed_arguments};
use tilery_ir::parse::{OpState, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{Op, Result, Type};

/// `(%name = %start, ..) : types cond {..} do {..}`. Both regions know their arguments by the same names.
pub(super) fn parse_while(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    let names = parse_assignments(parser, state, "operands")?;
    let types = if parser.eat(":") { parser.type_list()? } else { Vec::new() };
    let args = typed_arguments(parser, names, &types)?;
    if parser.eat("attributes") {
        state.attrs.extend(parser.attr_dict()?);
    }
    for (word, name) in [("cond", "cond"), ("do", "body")] {
        parser.expect(word)?;
        state.add_region(name, parser.region(state.def, Some(&args))?);
    }
    state.add_types("operands", types.clone());
    state.add_types("results", types);
    Ok(())
}

pub(super) fn print_while(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let ir = printer.ir;
    let (args, body) = (ir.args(ir.body(op)), ir.regions(op)[1]);
    printer.share_names(args, ir.args(ir.blocks(body)[0]));
    print_assignments(printer, args, ir.operands(op));
    if !args.is_empty() {
        printer.raw(" : ");
        printer.value_types(args);
    }
    printer.attr_dict(op, &[], "attributes ");
    printer.raw(" cond");
    printer.region(ir.regions(op)[0], false);
    printer.raw(" do");
    printer.region(body, false);
}

/// `%a, %b : types`, which the results have too; or `()`.
pub(super) fn parse_passed(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    if parser.eat("(") {
        return parser.expect(")");
    }
    state.add_operands("operands", parser.operand_list()?);
    parser.expect(":")?;
    let types = parser.type_list()?;
    state.add_types("operands", types.clone());
    state.add_types("results", types);
    Ok(())
}

pub(super) fn print_passed(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let operands = printer.ir.operands(op);
    if operands.is_empty() {
        return printer.raw("()");
    }
    printer.space();
    printer.values(operands);
    printer.raw(" : ");
    printer.value_types(operands);
}

/// A tuple's type, which gives those of the operands too.
pub(super) fn parse_tuple(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    let ty = parser.ty()?;
    let Type::Tuple(members) = &ty else { return Err(parser.error("expected a tuple type before this")) };
    state.add_types("operands", members.to_vec());
    state.add_types("result", [ty]);
    Ok(())
}

pub(super) fn print_tuple(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let ir = printer.ir;
    printer.space();
    printer.ty(ir.ty(ir.result(op)));
}
