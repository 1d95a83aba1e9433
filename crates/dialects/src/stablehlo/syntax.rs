//! The hand-written parts of StableHLO's syntax.

use super::{CONV_NUMBERS, DOT_NUMBERS, ENUMERATION, RETURN, case_of, elementwise_arity};
use tilery_ir::definition::{AttrKind, Directive};
use tilery_ir::parse::{OpState, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{Attr, Attrs, Builder, Dense, InsertPoint, Location, Op, Result, Type};

pub(super) const DIRECTIVES: &[Directive] = &[
    Directive { name: "Types", parse: parse_types, print: print_types },
    Directive { name: "Pair", parse: parse_pair, print: print_operands },
    Directive { name: "Dot", parse: parse_dot, print: print_dot },
    Directive { name: "Convolution", parse: parse_convolution, print: print_convolution },
    Directive { name: "Reduce", parse: parse_reduce, print: print_reduce },
];

pub(super) const DIRECTIONS: &[&str] = &["EQ", "NE", "GE", "GT", "LE", "LT"];
pub(super) const ORDERS: &[&str] = &["NOTYPE", "FLOAT", "TOTALORDER", "SIGNED", "UNSIGNED"];
pub(super) const PRECISIONS: &[&str] = &["DEFAULT", "HIGH", "HIGHEST"];

pub(super) const DIRECTION: AttrKind =
    AttrKind::Custom(|parser| parse_case(parser, "comparison_direction", DIRECTIONS), print_case);
pub(super) const ORDER: AttrKind = AttrKind::Custom(|parser| parse_case(parser, "comparison_type", ORDERS), print_case);

/// `[b, 0, 1, f]`: a letter or a number for each axis.
pub(super) const LAYOUT: AttrKind = AttrKind::Custom(
    |parser| {
        let role = |parser: &mut Parser| -> Result<Attr> {
            Ok(if parser.at_number() { parser.integer()?.to_string().into() } else { parser.word()?.into() })
        };
        parser.delimited("[", "]", role).map(Attr::array)
    },
    |printer, layout| {
        printer.delimited("[", "]", layout.as_array().unwrap_or_default().iter().filter_map(Attr::as_str), Printer::raw)
    },
);

fn parse_case(parser: &mut Parser, kind: &'static str, cases: &[&'static str]) -> Result<Attr> {
    Ok(ENUMERATION.attr(Attrs::default().with("kind", kind).with("case", cases[parser.one_of(cases)?])))
}

fn print_case(printer: &mut Printer, attr: &Attr) {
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

const DOT_GROUPS: [(&str, [&str; 2]); 2] = [
    ("batching_dims", ["lhs_batching_dimensions", "rhs_batching_dimensions"]),
    ("contracting_dims", ["lhs_contracting_dimensions", "rhs_contracting_dimensions"]),
];

fn parse_dot(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    let mut numbers = Attrs::default();
    while parser.eat(",") {
        let group = parser.one_of(&[DOT_GROUPS[0].0, DOT_GROUPS[1].0, "precision"])?;
        parser.expect("=")?;
        let Some((_, sides)) = DOT_GROUPS.get(group) else {
            let cases = parser.delimited("[", "]", |parser| parse_case(parser, "precision", PRECISIONS))?;
            state.attrs.set("precision_config", Attr::array(cases));
            continue;
        };
        numbers.set(sides[0], parser.attr_of_kind(AttrKind::I64Array)?);
        parser.expect("x")?;
        numbers.set(sides[1], parser.attr_of_kind(AttrKind::I64Array)?);
    }
    state.attrs.set("dot_dimension_numbers", DOT_NUMBERS.attr(numbers));
    Ok(())
}

fn print_dot(printer: &mut Printer, op: Op, _: &[&'static str]) {
    for (word, sides) in DOT_GROUPS {
        let [lhs, rhs] = sides.map(|side| super::verify::numbers(printer.ir, op, "dot_dimension_numbers", side));
        if !lhs.is_empty() || word == "contracting_dims" {
            printer.raw(format_args!(", {word} = {lhs:?} x {rhs:?}"));
        }
    }
    if let Some(cases) = printer.ir.attr(op, "precision_config").and_then(Attr::as_array) {
        printer.delimited(", precision = [", "]", cases, print_case);
    }
}

const WINDOW: [(&str, &str); 5] = [
    ("stride", "window_strides"),
    ("pad", "padding"),
    ("lhs_dilate", "lhs_dilation"),
    ("rhs_dilate", "rhs_dilation"),
    ("reverse", "window_reversal"),
];

fn parse_window_entry(parser: &mut Parser, state: &mut OpState) -> Result<()> {
    let (word, name) = WINDOW[parser.one_of(&WINDOW.map(|(word, _)| word))?];
    parser.expect("=")?;
    let value: Attr = match word {
        "pad" => {
            let pairs = parser.delimited("[", "]", |parser| parser.delimited("[", "]", Parser::integer))?;
            if pairs.iter().any(|pair| pair.len() != 2) {
                return Err(parser.error("expected two amounts of padding for each axis before this"));
            }
            let ty = Type::tensor([pairs.len() as i64, 2], Type::I64);
            Dense::from_bits(ty, pairs.concat().into_iter().map(|amount| amount as u64)).into()
        }
        "reverse" => {
            let flags = parser.delimited("[", "]", |parser| Ok(parser.scalar(&Type::I1)?.as_int().unwrap_or(0)))?;
            Attr::DenseArray((Type::I1, flags).into())
        }
        _ => parser.attr_of_kind(AttrKind::I64Array)?,
    };
    state.attrs.set(name, value);
    Ok(())
}

fn parse_convolution(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    let mut numbers = Attrs::default();
    for (before, name) in [(&["dim_numbers", "="][..], "input"), (&["x"], "kernel"), (&["->"], "output")] {
        expect_all(parser, before)?;
        numbers.set(name, parser.attr_of_kind(LAYOUT)?);
    }
    state.attrs.set("dimension_numbers", CONV_NUMBERS.attr(numbers));
    expect_all(parser, &[",", "window", "="])?;
    parser.delimited("{", "}", |parser| parse_window_entry(parser, state)).map(drop)
}

fn print_convolution(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let ir = printer.ir;
    let [input, kernel, output] =
        ["input", "kernel", "output"].map(|name| super::verify::layout(ir, op, name).join(", "));
    printer.raw(format_args!(" dim_numbers = [{input}]x[{kernel}]->[{output}]"));
    let entries = WINDOW.into_iter().filter_map(|(word, name)| Some((word, ir.attr(op, name)?.to_ints()?)));
    printer.delimited(", window = {", "}", entries, |printer, (word, values)| match word {
        "pad" => printer.raw(format_args!("pad = {:?}", values.chunks(2).collect::<Vec<_>>())),
        "reverse" => printer.delimited("reverse = [", "]", values, |printer, flag| printer.raw(flag != 0)),
        _ => printer.raw(format_args!("{word} = {values:?}")),
    });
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
