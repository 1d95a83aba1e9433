//! The `cf` dialect: branches between blocks, and assertions.

use tilery_ir::definition::{
    ANY, AttrKind, Directive, I1, Successor, TypeRule, Verdict, attr, many, one, optional_attr, successor,
};
use tilery_ir::parse::{OpState, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{Attr, Block, Builder, Dense, Dialect, Ir, Op, OpDef, Result, Type, Value, ensure};

const CASE_SEGMENTS: &str = "case_operand_segments";

crate::define_ops! { OPS:
    BR = OpDef::new("cf.br", "Goes to a block")
        .terminator()
        .operands(&[many("destOperands", ANY)])
        .successors(&[successor("dest", "destOperands")])
        .format("$dest (`(` $destOperands^ `:` type($destOperands) `)`)? attr-dict");
    COND_BR = OpDef::new("cf.cond_br", "Goes to one of two blocks")
        .terminator()
        .operands(&[one("condition", I1), many("trueDestOperands", ANY), many("falseDestOperands", ANY)])
        .successors(&[successor("trueDest", "trueDestOperands"), successor("falseDest", "falseDestOperands")])
        .format(
            "$condition `,` $trueDest (`(` $trueDestOperands^ `:` type($trueDestOperands) `)`)? `,`
             $falseDest (`(` $falseDestOperands^ `:` type($falseDestOperands) `)`)? attr-dict",
        )
        .fold(|b, op| {
            let taken = b.constant_int(b.operand(op, 0))?;
            branch_to_successor(b, op, usize::from(taken == 0))
        });
    SWITCH = OpDef::new("cf.switch", "Goes to the block that an integer chooses")
        .terminator()
        .operands(&[
            one("flag", TypeRule::Such("an integer", Type::is_int)),
            many("defaultOperands", ANY),
            many("caseOperands", ANY),
        ])
        .attrs(&[optional_attr("case_values", AttrKind::Any), attr(CASE_SEGMENTS, AttrKind::Any)])
        .successors(&[
            successor("defaultDestination", "defaultOperands"),
            Successor { name: "caseDestinations", operands: "caseOperands", segments: Some(CASE_SEGMENTS) },
        ])
        .format("$flag `:` type($flag) `,` custom<Cases>($case_values, $case_operand_segments) attr-dict")
        .directives(&[Directive { name: "Cases", parse: parse_cases, print: print_cases }])
        .verify(verify_switch)
        .fold(|b, op| {
            let flag = b.constant_int(b.operand(op, 0))?;
            let case = case_values(b, op).iter().position(|&value| value == flag);
            branch_to_successor(b, op, case.map_or(0, |case| case + 1))
        });
    ASSERT = OpDef::new("cf.assert", "Stops the program with a message unless a condition holds")
        .operands(&[one("arg", I1)])
        .attrs(&[attr("msg", AttrKind::Str)])
        .format("$arg `,` $msg attr-dict")
        .fold(|b, op| (b.constant_int(b.operand(op, 0))? != 0).then(Vec::new));
}

pub(crate) fn dialect() -> Dialect {
    Dialect { ops: OPS.to_vec(), ..Dialect::default() }
}

pub fn br(b: &mut Builder, target: Block, args: &[Value]) -> Op {
    b.op(&BR).operands(args).successor(target).build()
}

pub fn cond_br(b: &mut Builder, condition: Value, if_true: (Block, &[Value]), if_false: (Block, &[Value])) -> Op {
    let op = b.op(&COND_BR).operand(condition).operands(if_true.1).operands(if_false.1);
    op.successor(if_true.0).successor(if_false.0).build()
}

/// Builds nothing if the condition is the constant `true`.
pub fn assert(b: &mut Builder, condition: Value, message: impl Into<String>) {
    if b.constant_int(condition) != Some(1) {
        b.op(&ASSERT).operand(condition).attr("msg", message.into()).build();
    }
}

/// The values of a switch's cases. Case `n` goes to successor `n + 1`; successor 0 is the default.
pub fn case_values(ir: &Ir, switch: Op) -> Vec<i64> {
    ir.attr(switch, "case_values").and_then(Attr::to_ints).unwrap_or_default()
}

fn branch_to_successor(b: &mut Builder, op: Op, index: usize) -> Option<Vec<Value>> {
    let (target, args) = (b.successors(op)[index], b.successor_operands(op, index).to_vec());
    br(b, target, &args);
    Some(Vec::new())
}

fn verify_switch(ir: &Ir, op: Op) -> Verdict {
    let cases = ir.successors(op).len() - 1;
    let wanted = Type::vector([cases as i64], ir.ty(ir.operand(op, 0)).clone());
    let matches = ir.attr(op, "case_values").map_or(cases == 0, |values| values.ty().as_ref() == Some(&wanted));
    ensure!(matches, "needs 'case_values' to be a {wanted}");
    Ok(())
}

/// `: ^block(%a : T)`. Returns how many values it passes.
fn parse_target(parser: &mut Parser, state: &mut OpState, port: &str) -> Result<i64> {
    parser.expect(":")?;
    state.successors.push(parser.successor()?);
    if !parser.eat("(") {
        return Ok(0);
    }
    let operands = parser.operand_list()?;
    parser.expect(":")?;
    state.add_types(port, parser.type_list()?);
    state.add_operands(port, operands.iter().copied());
    parser.expect(")").map(|()| operands.len() as i64)
}

fn parse_cases(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    let flag = state.types("flag")[0].clone();
    if !flag.is_int() || flag.bits() > Some(64) {
        return Err(parser.error(format!("a switch needs an integer of at most 64 bits, not {flag}")));
    }
    parser.expect("[")?;
    parser.expect("default")?;
    parse_target(parser, state, "defaultOperands")?;
    let (mut values, mut sizes) = (Vec::new(), Vec::new());
    while parser.eat(",") {
        values.push(parser.integer()? as u64);
        sizes.push(parse_target(parser, state, "caseOperands")?);
    }
    if !values.is_empty() {
        state.attrs.set("case_values", Dense::from_bits(Type::vector([values.len() as i64], flag), values));
    }
    state.attrs.set(CASE_SEGMENTS, Attr::i32_array(sizes));
    parser.expect("]")
}

fn print_cases(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let ir = printer.ir;
    let labels = std::iter::once("default".to_string()).chain(case_values(ir, op).into_iter().map(|n| n.to_string()));
    printer.raw(" [");
    for (index, label) in labels.enumerate() {
        printer.raw(if index == 0 { "" } else { "," });
        printer.newline();
        printer.raw(format_args!("  {label}: "));
        printer.successor(ir.successors(op)[index]);
        let args = ir.successor_operands(op, index);
        if !args.is_empty() {
            printer.raw('(');
            printer.values(args);
            printer.raw(" : ");
            printer.value_types(args);
            printer.raw(')');
        }
    }
    printer.newline();
    printer.raw(']');
}
