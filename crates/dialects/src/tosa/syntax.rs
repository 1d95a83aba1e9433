//! The syntax of TOSA's operators. Attributes are printed as `axis(1) nan_mode<IGNORE>`; the dictionaries that
//! MLIR printed before are read too.

use super::attrs::enumeration;
use tilery_ir::definition::{Arity, AttrKind, Directive, Port};
use tilery_ir::parse::{OpState, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{Attrs, Op, Result};

pub(super) const OPERATOR: Directive = Directive { name: "Operator", parse, print };

fn parse(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    let (def, start) = (state.def, parser.offset());
    let operands = parser.operand_list()?;
    while let Some(spec) = def.attrs.iter().find(|spec| parser.eat(spec.name)) {
        let value = match enumeration(spec.name) {
            Some(cases) => parser.attr_of_kind(AttrKind::Stripped(cases))?,
            None => {
                parser.expect("(")?;
                let value = parser.attr_of_kind(spec.kind)?;
                parser.expect(")")?;
                value
            }
        };
        state.attrs.set(spec.name, value);
    }
    if parser.at("{") {
        parser.delimited("{", "}", |parser| parse_entry(parser, &mut state.attrs))?;
    }
    parser.expect(":")?;
    let (types, results) = parser.functional_type()?;
    let miscounted = |what: &str, ports: &[Port], found: usize| {
        parser.error_at(start, format!("'{}' op needs {} {what}, but has {found}", def.name, ports.len()))
    };
    let operands =
        by_port(def.operands, &operands).ok_or_else(|| miscounted("operands", def.operands, operands.len()))?;
    let types = by_port(def.operands, &types).ok_or_else(|| miscounted("operand types", def.operands, types.len()))?;
    let results = by_port(def.results, &results).ok_or_else(|| miscounted("results", def.results, results.len()))?;
    operands.into_iter().for_each(|(port, operands)| state.add_operands(port, operands));
    types.into_iter().chain(results).for_each(|(port, types)| state.add_types(port, types));
    Ok(())
}

/// An operator has one port for all, or one for each.
fn by_port<T: Clone>(ports: &[Port], items: &[T]) -> Option<Vec<(&'static str, Vec<T>)>> {
    match ports {
        [port] if port.arity == Arity::Many => Some(vec![(port.name, items.to_vec())]),
        _ if ports.len() != items.len() => None,
        _ => Some(ports.iter().zip(items).map(|(port, item)| (port.name, vec![item.clone()])).collect()),
    }
}

/// An entry of a dictionary, in which the case of an enumeration may be a bare word or a string.
fn parse_entry(parser: &mut Parser, attrs: &mut Attrs) -> Result<()> {
    let name = parser.word_or_string()?;
    let value = match enumeration(&name) {
        _ if !parser.eat("=") => tilery_ir::Attr::Unit,
        Some(cases) if !parser.at("#") => {
            let AttrKind::OneOf(words) = cases.params[0].kind else { unreachable!("an enumeration lists its cases") };
            let (start, word) = (parser.offset(), parser.word_or_string()?);
            if !words.contains(&word.as_str()) {
                return Err(parser.error_at(start, format!("'{name}' must be one of {}", words.join(", "))));
            }
            cases.attr(Attrs::default().with("value", word))
        }
        _ => parser.attribute()?,
    };
    attrs.set(name, value);
    Ok(())
}

fn print(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let (ir, def) = (printer.ir, printer.ir.def(op));
    printer.space();
    printer.values(ir.operands(op));
    for (spec, value) in def.attrs.iter().filter_map(|spec| Some((spec, ir.attr(op, spec.name)?))) {
        printer.literal(spec.name);
        match super::case(ir.attrs(op), spec.name).filter(|_| enumeration(spec.name).is_some()) {
            Some(word) => printer.raw(format_args!("<{word}>")),
            None => {
                printer.raw('(');
                printer.attr_of_kind(spec.kind, value);
                printer.raw(')');
            }
        }
    }
    printer.attr_dict(op, &def.attrs.iter().map(|spec| spec.name).collect::<Vec<_>>(), "");
    printer.literal(":");
    printer.space();
    printer.functional_type(&ir.types(ir.operands(op)), &ir.types(ir.results(op)));
}
