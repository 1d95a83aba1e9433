//! The hand-written parts of StableHLO's syntax.

mod control;
mod convolution;

pub(super) use convolution::LAYOUTS;

use super::{DOT_ALGORITHM, DOT_GENERAL, DOT_NUMBERS, RETURN, case_of, elementwise_arity};
use tilery_ir::definition::{AttrKind, Directive};
use tilery_ir::parse::{OpState, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{Attr, Attrs, Builder, InsertPoint, Location, Op, Result};

pub(super) const DIRECTIVES: &[Directive] = &[
    Directive { name: "Types", parse: parse_types, print: print_types },
    Directive { name: "Pair", parse: parse_pair, print: print_operands },
    Directive { name: "Dot", parse: parse_dot, print: print_dot },
    Directive { name: "Convolution", parse: convolution::parse_convolution, print: convolution::print_convolution },
    Directive { name: "Reduce", parse: parse_reduce, print: print_reduce },
    Directive { name: "Ranges", parse: parse_ranges, print: print_ranges },
    Directive { name: "Format", parse: parse_format, print: print_format },
    Directive { name: "While", parse: control::parse_while, print: control::print_while },
    Directive { name: "Passed", parse: control::parse_passed, print: control::print_passed },
    Directive { name: "Tuple", parse: control::parse_tuple, print: control::print_tuple },
];

pub(super) const DIRECTIONS: &[&str] = &["EQ", "NE", "GE", "GT", "LE", "LT"];
pub(super) const ORDERS: &[&str] = &["NOTYPE", "FLOAT", "TOTALORDER", "SIGNED", "UNSIGNED"];
pub(super) const PRECISIONS: &[&str] = &["DEFAULT", "HIGH", "HIGHEST"];

pub(super) const DIRECTION: AttrKind =
    AttrKind::Custom(|parser| parse_case(parser, "comparison_direction", DIRECTIONS), print_case);
pub(super) const ORDER: AttrKind = AttrKind::Custom(|parser| parse_case(parser, "comparison_type", ORDERS), print_case);

pub(super) fn parse_case(parser: &mut Parser, kind: &'static str, cases: &[&'static str]) -> Result<Attr> {
    Ok(super::case(kind, cases[parser.one_of(cases)?]))
}

pub(super) fn print_case(printer: &mut Printer, attr: &Attr) {
    printer.raw(case_of(attr).unwrap_or_default());
}

fn expect_all(parser: &mut Parser, tokens: &[&str]) -> Result<()> {
    tokens.iter().try_for_each(|token| parser.expect(token))
}

/// A function type; or the one type of everything, after that of a select's condition.
fn parse_types(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    let (operands, results) = if parser.at("(") {
        parser.functional_type()?
    } else {
        let mut types = parser.type_list()?;
        let last = types.last().cloned().ok_or_else(|| parser.expected("a type"))?;
        types.resize(state.operands("operands").len(), last.clone());
        (types, vec![last])
    };
    state.add_types("operands", operands);
    state.add_types("result", results);
    Ok(())
}

fn print_types(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let ir = printer.ir;
    let (operands, result) = (ir.types(ir.operands(op)), ir.ty(ir.result(op)));
    printer.space();
    if operands.iter().all(|ty| ty == result) && ir.name(op) != "stablehlo.select" {
        printer.ty(result);
    } else {
        printer.functional_type(&operands, std::slice::from_ref(result));
    }
}

fn parse_pair(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    state.add_operands("operands", [parser.operand()?]);
    parser.expect(",")?;
    state.add_operands("operands", [parser.operand()?]);
    Ok(())
}

fn print_operands(printer: &mut Printer, op: Op, _: &[&'static str]) {
    printer.space();
    printer.values(printer.ir.operands(op));
}

const RANGE_PARTS: [&str; 3] = ["start_indices", "limit_indices", "strides"];

/// `[start:limit, start:limit:stride]`.
fn parse_ranges(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    let ranges = parser.delimited("[", "]", |parser| {
        let start = parser.integer()?;
        parser.expect(":")?;
        Ok([start, parser.integer()?, if parser.eat(":") { parser.integer()? } else { 1 }])
    })?;
    for (at, name) in RANGE_PARTS.into_iter().enumerate() {
        state.attrs.set(name, Attr::i64_array(ranges.iter().map(|range| range[at])));
    }
    Ok(())
}

fn print_ranges(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let [starts, limits, strides] = RANGE_PARTS.map(|name| printer.ir.array_attr(op, name));
    let ranges = starts.iter().zip(limits).zip(strides);
    printer.delimited(" [", "]", ranges, |printer, ((start, limit), stride)| match stride {
        1 => printer.raw(format_args!("{start}:{limit}")),
        _ => printer.raw(format_args!("{start}:{limit}:{stride}")),
    });
}

/// `e8m7`.
fn parse_format(parser: &mut Parser, state: &mut OpState, names: &[&'static str]) -> Result<()> {
    let widths = parser.word()?.strip_prefix('e').and_then(|rest| rest.split_once('m'));
    let widths = widths.and_then(|(exponent, mantissa)| Some([exponent.parse().ok()?, mantissa.parse().ok()?]));
    let widths = widths.ok_or_else(|| parser.error("expected a format such as e8m7 before this"))?;
    names.iter().zip(widths).for_each(|(&name, bits)| state.attrs.set(name, Attr::i32(bits)));
    Ok(())
}

fn print_format(printer: &mut Printer, op: Op, names: &[&'static str]) {
    let [exponent, mantissa] = [0, 1].map(|at| printer.ir.int_attr(op, names[at]).unwrap_or(0));
    printer.raw(format_args!(" e{exponent}m{mantissa}"));
}

const DOT_GROUPS: [(&str, [&str; 2]); 2] = [
    ("batching_dims", ["lhs_batching_dimensions", "rhs_batching_dimensions"]),
    ("contracting_dims", ["lhs_contracting_dimensions", "rhs_contracting_dimensions"]),
];

fn parse_dot(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    let mut numbers = Attrs::default();
    while parser.eat(",") {
        let group = parser.one_of(&[DOT_GROUPS[0].0, DOT_GROUPS[1].0, "precision", "algorithm"])?;
        parser.expect("=")?;
        if group == 3 {
            state.attrs.set("algorithm", parser.attr_of_kind(AttrKind::Stripped(&DOT_ALGORITHM))?);
            continue;
        }
        let Some((_, sides)) = DOT_GROUPS.get(group) else {
            let cases = parser.delimited("[", "]", |parser| parse_case(parser, "precision", PRECISIONS))?;
            state.attrs.set("precision_config", Attr::array(cases));
            continue;
        };
        numbers.set(sides[0], parser.attr_of_kind(AttrKind::I64Array)?);
        parser.expect("x")?;
        numbers.set(sides[1], parser.attr_of_kind(AttrKind::I64Array)?);
    }
    if *state.def == DOT_GENERAL || !numbers.is_empty() {
        state.attrs.set("dot_dimension_numbers", DOT_NUMBERS.attr(numbers));
    }
    Ok(())
}

fn print_dot(printer: &mut Printer, op: Op, _: &[&'static str]) {
    for (word, sides) in DOT_GROUPS {
        let [lhs, rhs] = sides.map(|side| super::roles::numbers(printer.ir, op, "dot_dimension_numbers", side));
        if !lhs.is_empty() || (word == "contracting_dims" && printer.ir.is(op, &DOT_GENERAL)) {
            printer.raw(format_args!(", {word} = {lhs:?} x {rhs:?}"));
        }
    }
    if let Some(cases) = printer.ir.attr(op, "precision_config").and_then(Attr::as_array) {
        printer.delimited(", precision = [", "]", cases, print_case);
    }
    if let Some(algorithm) = printer.ir.attr(op, "algorithm").filter(|_| printer.ir.is(op, &DOT_GENERAL)) {
        printer.raw(", algorithm = ");
        printer.attr_of_kind(AttrKind::Stripped(&DOT_ALGORITHM), algorithm);
    }
}

/// `(%input init: %start), .. across dimensions = [..] : type`, with `applies op` or a `reducer`.
fn parse_reduce(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    let pairs = parser.separated(|parser| {
        parser.expect("(")?;
        let input = parser.operand()?;
        expect_all(parser, &["init", ":"])?;
        let start = parser.operand()?;
        parser.expect(")").map(|()| (input, start))
    })?;
    state.add_operands("operands", pairs.iter().map(|pair| pair.0).chain(pairs.iter().map(|pair| pair.1)));
    let mut applied = None;
    if parser.eat("applies") {
        let def = crate::registry().ops.get(parser.word()?).filter(|def| elementwise_arity(def) == Some(2));
        applied = Some(*def.ok_or_else(|| parser.error("expected a StableHLO op of two operands before this"))?);
    }
    expect_all(parser, &["across", "dimensions", "="])?;
    state.attrs.set("dimensions", parser.attr_of_kind(AttrKind::I64Array)?);
    state.attrs.extend(parser.optional_attr_dict()?);
    parser.expect(":")?;
    let (operands, results) = parser.functional_type()?;
    let body = if let Some((def, start)) = applied.zip(operands.last()) {
        let nowhere = InsertPoint::End(parser.ir.new_block(&[]));
        Builder::new(&mut parser.ir, nowhere, Location::UNKNOWN).region(&[start.clone(), start.clone()], |b, args| {
            let value = b.op(def).operands(args).value(start.clone());
            b.op(&RETURN).operand(value).build();
        })
    } else {
        parser.expect("reducer")?;
        let (mut args, mut elements) = (Vec::new(), Vec::new());
        while parser.eat("(") {
            args.push(parser.argument()?);
            parser.expect(",")?;
            elements.push(parser.argument()?);
            parser.expect(")")?;
        }
        args.extend(elements);
        parser.region(state.def, Some(&args))?
    };
    state.add_region("body", body);
    state.add_types("operands", operands);
    state.add_types("results", results);
    Ok(())
}

fn print_reduce(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let ir = printer.ir;
    let (operands, args, count) = (ir.operands(op), ir.args(ir.body(op)), ir.results(op).len());
    printer.separated(0..count, |printer, at| {
        printer.raw('(');
        printer.value(operands[at]);
        printer.raw(" init: ");
        printer.value(operands[count + at]);
        printer.raw(')');
    });
    printer.raw(format_args!(" across dimensions = {:?}", ir.array_attr(op, "dimensions")));
    printer.attr_dict(op, &["dimensions"], "");
    printer.raw(" : ");
    printer.functional_type(&ir.types(operands), &ir.types(ir.results(op)));
    printer.raw(" reducer");
    (0..count).for_each(|at| printer.delimited("(", ")", [args[at], args[count + at]], Printer::argument));
    printer.region(ir.regions(op)[0], false);
}
