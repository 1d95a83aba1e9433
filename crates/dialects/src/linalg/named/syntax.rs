//! The syntax of named ops, whose custom form leaves out the body or shortens it.

use super::loops::pointwise_maps;
use super::{ELEMENTWISE_KIND, find};
use crate::linalg::{INS_OUTS, RESULT_TYPES, yield_values};
use tilery_ir::definition::{Arity, AttrKind, Directive};
use tilery_ir::parse::{OpState, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{Attr, Attrs, Builder, InsertPoint, Location, Op, OpDef, Region, Result, Type, Value};

pub(super) const DIRECTIVES: &[Directive] = &[
    INS_OUTS,
    RESULT_TYPES,
    Directive { name: "ImpliedBody", parse: parse_implied_body, print: |_, _, _| {} },
    Directive { name: "ImpliedResults", parse: imply_results, print: |_, _, _| {} },
    Directive { name: "Kind", parse: parse_kind, print: print_kind },
    Directive { name: "WithBody", parse: parse_with_body, print: print_with_body },
];

const KIND: AttrKind = AttrKind::Stripped(&ELEMENTWISE_KIND);

/// `<add>`, or the older `kind=#linalg.elementwise_kind<add>`.
fn parse_kind(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    if parser.eat("kind") {
        parser.expect("=")?;
    }
    state.attrs.set("kind", parser.attr_of_kind(KIND)?);
    Ok(())
}

fn print_kind(printer: &mut Printer, op: Op, _: &[&'static str]) {
    printer.raw(' ');
    printer.ir.attr(op, "kind").into_iter().for_each(|kind| printer.attr_of_kind(KIND, kind));
}

fn elements(types: &[Type]) -> Vec<Type> {
    types.iter().map(|ty| ty.element().clone()).collect()
}

/// A body that yields what `compute` makes of its arguments. Its error is the fault of the op `owner`.
fn build_body(
    parser: &mut Parser,
    owner: &OpDef,
    args: &[Type],
    compute: impl FnOnce(&mut Builder, &[Value]) -> Result<Value, String>,
) -> Result<Region> {
    let nowhere = InsertPoint::End(parser.ir.new_block(&[]));
    let mut verdict = Ok(());
    let region = Builder::new(&mut parser.ir, nowhere, Location::UNKNOWN).region(args, |b, args| {
        verdict = compute(b, args).map(|value| yield_values(b, &[value]));
    });
    verdict.map_err(|why| parser.error(format!("'{}' op {why}", owner.name)))?;
    Ok(region)
}

fn parse_implied_body(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    let body = find(state.def).and_then(|named| named.body).expect("the op implies a body");
    let (args, outputs) = (elements(&[state.types("inputs"), state.types("outputs")].concat()), state.types("outputs"));
    let region = build_body(parser, state.def, &args, |b, args| match args.split_last() {
        Some((&output, inputs)) if outputs.len() == 1 => body.build(b, &state.attrs, inputs, output),
        _ => Err("needs one output".into()),
    })?;
    // MLIR's generic form of `linalg.elementwise` has no default for its maps.
    if state.attrs.get("kind").is_some() && state.attrs.get("indexing_maps").is_none() {
        let maps = pointwise_maps(&[state.types("inputs"), outputs].concat());
        state.attrs.set("indexing_maps", Attr::array(maps));
    }
    state.add_region("region", region);
    Ok(())
}

fn results_for(outputs: &[Type]) -> Vec<Type> {
    outputs.iter().filter(|ty| !ty.is_memref()).cloned().collect()
}

fn imply_results(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    // Without segment sizes, operands would otherwise slip from one port to the other.
    if state.def.operands.iter().any(|port| port.arity == Arity::One && state.operands(port.name).len() != 1) {
        return Err(parser.error(format!("'{}' op has the wrong number of operands", state.def.name)));
    }
    state.add_types("result_tensors", results_for(state.types("outputs")));
    Ok(())
}

/// `{ arith.addf }`: the body is that one op.
fn parse_short_body(parser: &mut Parser) -> Result<Option<(&'static OpDef, Attrs)>> {
    let start = parser.offset();
    let name = if parser.eat("{") { parser.peek_word() } else { None };
    let Some(&def) = name.and_then(|name| crate::registry().ops.get(name)) else {
        parser.rewind(start);
        return Ok(None);
    };
    parser.word()?;
    let attrs = parser.optional_attr_dict()?;
    parser.expect("}").map(|()| Some((def, attrs)))
}

/// All of `linalg.map`; or of `linalg.reduce`, which has one port for all its operands.
fn parse_with_body(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    let (def, reduces) = (state.def, state.def.operands.len() == 1);
    let short = parse_short_body(parser)?;
    state.attrs.extend(parser.optional_attr_dict()?);
    let mut groups = [Vec::new(), Vec::new()];
    for ((keyword, port), types) in [("ins", "inputs"), ("outs", "outputs")].into_iter().zip(&mut groups) {
        let port = if reduces { "operands" } else { port };
        let known = state.types(port).len();
        crate::linalg::syntax::parse_group(parser, state, keyword, port)?;
        *types = state.types(port)[known..].to_vec();
    }
    let [inputs, outputs] = groups;
    if outputs.is_empty() || outputs.len() != if reduces { inputs.len() } else { 1 } {
        let wanted = if reduces { "an output for each input" } else { "one output" };
        return Err(parser.error(format!("'{}' op needs {wanted}", def.name)));
    }
    if reduces {
        parser.expect("dimensions")?;
        parser.expect("=")?;
        state.attrs.set("dimensions", parser.attr_of_kind(AttrKind::I64Array)?);
    }
    state.attrs.extend(parser.optional_attr_dict()?);
    let (count, output) = (inputs.len(), outputs[0].element().clone());
    let region = if let Some((inner, attrs)) = short {
        build_body(parser, def, &elements(&[&inputs[..], &outputs].concat()), |b, args| {
            let operands = if reduces { [&args[count..], &args[..count]].concat() } else { args[..count].to_vec() };
            Ok(b.op(inner).operands(&operands).attrs(attrs).value(output))
        })?
    } else {
        let args = parser.delimited("(", ")", Parser::argument)?;
        let region = parser.region(def, Some(&args))?;
        // Older programs leave out the argument for a map's output.
        if let Some(&block) = parser.ir.blocks(region).first().filter(|_| !reduces && args.len() == count) {
            parser.ir.add_arg(block, output);
        }
        region
    };
    state.add_region("region", region);
    state.add_types("result_tensors", results_for(&outputs));
    Ok(())
}

fn print_with_body(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let ir = printer.ir;
    (INS_OUTS.print)(printer, op, &[]);
    let declared: Vec<&str> = ir.def(op).attrs.iter().map(|spec| spec.name).collect();
    for name in &declared {
        printer.raw(format_args!(" {name} = "));
        printer.delimited("[", "]", ir.array_attr(op, name), Printer::raw);
    }
    printer.attr_dict(op, &declared, "");
    printer.delimited(" (", ")", ir.args(ir.body(op)).iter().copied(), Printer::argument);
    printer.region(ir.regions(op)[0], false);
}
