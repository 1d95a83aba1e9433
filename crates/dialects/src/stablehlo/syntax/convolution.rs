//! The syntax of a convolution's layouts and window.

use super::expect_all;
use crate::stablehlo::{CONV_NUMBERS, roles};
use tilery_ir::definition::AttrKind;
use tilery_ir::parse::{OpState, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{Attr, Attrs, Dense, Op, Result, Type};

/// `[b, 0, f]x[0, i, o]->[b, 0, f]`: a letter or a number for each axis of a convolution's three tensors.
pub(crate) const LAYOUTS: AttrKind = AttrKind::Custom(parse_layouts, |printer, layouts| {
    for (before, name, _) in SIDES {
        let roles = layouts.as_dict().and_then(|layouts| layouts.get(name)?.as_array()).unwrap_or_default();
        printer.delimited(&format!("{before}["), "]", roles.iter().filter_map(Attr::as_str), Printer::raw);
    }
});

/// Two letters, each with its name in the `raw` spelling.
type Letters = [(&'static str, &'static str); 2];

/// What comes before each layout, its name, and its letters.
const SIDES: [(&str, &str, Letters); 3] = [
    ("", "input", [("b", "batch"), ("f", "feature")]),
    ("x", "kernel", [("i", "input_feature"), ("o", "output_feature")]),
    ("->", "output", [("b", "batch"), ("f", "feature")]),
];

fn parse_layouts(parser: &mut Parser) -> Result<Attr> {
    if parser.eat("raw") {
        return parse_raw_layouts(parser);
    }
    let role = |parser: &mut Parser| -> Result<Attr> {
        Ok(if parser.at_number() { parser.integer()?.to_string().into() } else { parser.word()?.into() })
    };
    let mut layouts = Attrs::default();
    for (before, name, _) in SIDES {
        parser.expect(before)?;
        layouts.set(name, Attr::array(parser.delimited("[", "]", role)?));
    }
    Ok(layouts.into())
}

/// `input_batch_dimension = 0, input_spatial_dimensions = [1, 2], ..`.
fn parse_raw_layouts(parser: &mut Parser) -> Result<Attr> {
    let mut fields = Attrs::default();
    while !parser.at(">") {
        let name = parser.word()?.to_string();
        parser.expect("=")?;
        fields.set(name, parser.attr_of_kind(if parser.at("[") { AttrKind::I64Array } else { AttrKind::I64 })?);
        parser.eat(",");
    }
    let mut layouts = Attrs::default();
    for (_, name, letters) in SIDES {
        let spatial = fields.get(&format!("{name}_spatial_dimensions")).and_then(Attr::to_ints).unwrap_or_default();
        let mut roles: Vec<(i64, String)> = spatial.into_iter().zip((0..).map(|at: u32| at.to_string())).collect();
        let axis = |role| fields.int(&format!("{name}_{role}_dimension")).unwrap_or(0);
        roles.extend(letters.map(|(letter, role)| (axis(role), letter.to_string())));
        roles.sort();
        if roles.iter().zip(0..).any(|((axis, _), at)| *axis != at) {
            return Err(parser.error(format!("expected one role for each axis of the {name} before this")));
        }
        layouts.set(name, Attr::array(roles.into_iter().map(|(_, role)| role)));
    }
    Ok(layouts.into())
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

pub(super) fn parse_convolution(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    expect_all(parser, &["dim_numbers", "="])?;
    state.attrs.set("dimension_numbers", CONV_NUMBERS.attr(Attrs::default().with("layouts", parse_layouts(parser)?)));
    expect_all(parser, &[",", "window", "="])?;
    parser.delimited("{", "}", |parser| parse_window_entry(parser, state)).map(drop)
}

pub(super) fn print_convolution(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let ir = printer.ir;
    let [input, kernel, output] = ["input", "kernel", "output"].map(|name| roles::layout(ir, op, name).join(", "));
    printer.raw(format_args!(" dim_numbers = [{input}]x[{kernel}]->[{output}]"));
    let entries = WINDOW.into_iter().filter_map(|(word, name)| Some((word, ir.attr(op, name)?.to_ints()?)));
    printer.delimited(", window = {", "}", entries, |printer, (word, values)| match word {
        "pad" => printer.raw(format_args!("pad = {:?}", values.chunks(2).collect::<Vec<_>>())),
        "reverse" => printer.delimited("reverse = [", "]", values, |printer, flag| printer.raw(flag != 0)),
        _ => printer.raw(format_args!("{word} = {values:?}")),
    });
}
