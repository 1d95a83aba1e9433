//! The ops that test the loops, operands and body of a `linalg` op.

use super::tiling::gives;
use super::{FAILURES, HANDLE, HANDLE_OR_PARAM, NAMES, PARAM, VALUES};
use crate::function;
use tilery_ir::definition::{AttrKind, AttrSpec, Directive, Port, attr, many, one, optional, optional_attr};
use tilery_ir::parse::{OpState, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{Attr, Op, OpDef, Result, Traits, ensure};

const OF_OP: &[Port] = &[one("operand_handle", HANDLE)];
const NUMBER: &[Port] = &[one("result", PARAM)];
const WITHIN: &[&str] = &["transform.match.structured"];
const UNARY: &str = "$operand_handle attr-dict `:` functional-type($operand_handle, $result)";

/// `(operands) -> results`, or the type of the one operand alone. It gets the operands' ports and then the results'.
pub(super) const SIGNATURE: Directive = Directive { name: "Signature", parse: parse_signature, print: print_signature };
/// `[0, -1]`, `[all]` or `[except(0)]`.
const POSITIONS: Directive = Directive { name: "Positions", parse: parse_positions, print: print_positions };

const fn count(name: &'static str, summary: &'static str) -> OpDef {
    OpDef::new(name, summary).parents(WITHIN).operands(OF_OP).results(NUMBER).format(UNARY)
}

const fn operands(name: &'static str, summary: &'static str) -> OpDef {
    const FOUND: &[Port] = &[optional("result", HANDLE_OR_PARAM)];
    const ATTRS: &[AttrSpec] = &[
        attr("raw_position_list", AttrKind::I64Array),
        optional_attr("is_inverted", AttrKind::Unit),
        optional_attr("is_all", AttrKind::Unit),
        optional_attr("permutation", AttrKind::Unit),
        optional_attr("projected_permutation", AttrKind::Unit),
    ];
    OpDef::new(name, summary)
        .parents(WITHIN)
        .operands(OF_OP)
        .results(FOUND)
        .attrs(ATTRS)
        .directives(&[POSITIONS, SIGNATURE])
        .format(
            "$operand_handle custom<Positions>($raw_position_list, $is_inverted, $is_all) attr-dict `:` \
         custom<Signature>(type($operand_handle), type($result))",
        )
}

crate::define_ops! { OPS:
    STRUCTURED = OpDef::new("transform.match.structured", "Accepts a linalg op that passes the tests in its region")
        .with(Traits::SINGLE_BLOCK)
        .operands(&[one("current", HANDLE)])
        .attrs(&[optional_attr("failure_propagation_mode", FAILURES)])
        .results(&[many("outputs", HANDLE_OR_PARAM)])
        .regions(&["body_region"])
        .implicit_terminator(&YIELD)
        .directives(&[SIGNATURE])
        .format("(`failures` `(` $failure_propagation_mode^ `)`)? $current `:` custom<Signature>(type($current), type($outputs)) \
                 attr-dict-with-keyword $body_region")
        .verify(|ir, op| {
            let body = ir.child_blocks(op).next().filter(|&body| ir.args(body).len() == 1);
            let last = body.and_then(|body| ir.last_op(body)).filter(|&last| ir.is(last, &YIELD));
            let Some(last) = last else { return Err("needs a body that takes one handle, and ends in its yield".into()) };
            ensure!(ir.types(ir.operands(last)) == ir.types(ir.results(op)), "needs its body to yield its results' types");
            Ok(())
        });
    YIELD = function::define_return("transform.match.structured.yield", "Ends the tests of a linalg op")
        .verify(|_, _| Ok(()))
        .parents(WITHIN);
    RANK = count("transform.match.structured.rank", "The number of an op's loops");
    NUM_INPUTS = count("transform.match.structured.num_inputs", "The number of an op's inputs");
    NUM_INITS = count("transform.match.structured.num_inits", "The number of an op's outputs");
    ELEMENTAL_BITWIDTH = count("transform.match.structured.elemental_bitwidth", "The bits of a value's elements")
        .operands(&[one("operand_handle", VALUES)]);
    CLASSIFY_CONTRACTION_DIMS = count("transform.match.structured.classify_contraction_dims", "The numbers of a product's loops, by kind")
        .results(&[many("result", PARAM)])
        .verify(|ir, op| gives(ir, op, 4, "the loops over the batch, m, n and k"));
    DIM = OpDef::new("transform.match.structured.dim", "Accepts loops of one kind, and gives their sizes")
        .parents(WITHIN)
        .operands(OF_OP)
        .results(&[optional("result", PARAM)])
        .attrs(&[
            attr("raw_dim_list", AttrKind::I64Array),
            optional_attr("is_inverted", AttrKind::Unit),
            optional_attr("is_all", AttrKind::Unit),
            optional_attr("parallel", AttrKind::Unit),
            optional_attr("reduction", AttrKind::Unit),
        ])
        .directives(&[POSITIONS, SIGNATURE])
        .format("$operand_handle custom<Positions>($raw_dim_list, $is_inverted, $is_all) attr-dict `:` \
                 custom<Signature>(type($operand_handle), type($result))");
    INPUT = operands("transform.match.structured.input", "Accepts inputs by their maps, and gives them");
    INIT = operands("transform.match.structured.init", "Accepts outputs by their maps, and gives them");
    BODY = OpDef::new("transform.match.structured.body", "Accepts an op by the kind of its body")
        .parents(WITHIN)
        .operands(OF_OP)
        .attrs(&[
            optional_attr("reduction_position", AttrKind::I64),
            optional_attr("passthrough", AttrKind::Unit),
            optional_attr("elementwise", AttrKind::Unit),
            optional_attr("contraction", NAMES),
        ])
        .format("$operand_handle attr-dict `:` type($operand_handle)")
        .verify(|ir, op| {
            let tests = BODY.attrs.iter().filter(|spec| ir.attr(op, spec.name).is_some()).count();
            ensure!(tests == 1, "needs one of reduction_position, passthrough, elementwise and contraction");
            let names = ir.attr(op, "contraction").and_then(Attr::as_array);
            ensure!(names.is_none_or(|names| names.len() == 2), "needs two names for a contraction: its product's and its sum's");
            Ok(())
        });
}

fn parse_signature(parser: &mut Parser, state: &mut OpState, ports: &[&'static str]) -> Result<()> {
    let (start, (last, inputs)) = (parser.offset(), ports.split_last().expect("it names the results"));
    let (types, results) = if parser.at("(") { parser.functional_type()? } else { (vec![parser.ty()?], Vec::new()) };
    if types.len() != inputs.len() {
        return Err(parser.error_at(start, format!("expected the types of {} operands", inputs.len())));
    }
    inputs.iter().zip(types).for_each(|(port, ty)| state.add_types(port, [ty]));
    state.add_types(last, results);
    Ok(())
}

fn print_signature(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let ir = printer.ir;
    printer.space();
    match (&ir.types(ir.operands(op))[..], ir.types(ir.results(op))) {
        ([only], results) if results.is_empty() => printer.ty(only),
        (inputs, results) => printer.functional_type(inputs, &results),
    }
}

fn parse_positions(parser: &mut Parser, state: &mut OpState, names: &[&'static str]) -> Result<()> {
    parser.expect("[")?;
    let mut list = Vec::new();
    if parser.eat("all") {
        state.attrs.set("is_all", Attr::Unit);
    } else if parser.eat("except") {
        state.attrs.set("is_inverted", Attr::Unit);
        parser.expect("(")?;
        list = parser.separated(|parser| parser.integer())?;
        parser.expect(")")?;
    } else {
        list = parser.separated(|parser| parser.integer())?;
    }
    state.attrs.set(names[0], Attr::i64_array(list));
    parser.expect("]")
}

fn print_positions(printer: &mut Printer, op: Op, names: &[&'static str]) {
    let ir = printer.ir;
    let list = ir.array_attr(op, names[0]).iter().map(i64::to_string).collect::<Vec<_>>().join(", ");
    match (ir.attr(op, "is_all"), ir.attr(op, "is_inverted")) {
        (Some(_), _) => printer.raw("[all]"),
        (None, Some(_)) => printer.raw(format_args!("[except({list})]")),
        (None, None) => printer.raw(format_args!("[{list}]")),
    }
}
