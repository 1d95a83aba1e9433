//! The loops whose trips may run in any order. Input conversion makes them `scf.for`s, but for those that a kernel maps
//! to workgroups.

use super::syntax::{parse_assignments, parse_results, print_assignments, print_results, typed_arguments};
use super::{takes, verify_yields};
use crate::tensor::DYNAMIC_INDEX_TUPLE;
use crate::tensor::imported::PARALLEL_INSERT_SLICE;
use tilery_ir::definition::{ANY, AttrKind, Directive, INDEX, TENSOR, Verdict, attr, many, one, same_as};
use tilery_ir::parse::{Argument, OpState, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{Attr, Attrs, Builder, DYNAMIC, InsertPoint, Ir, Location, Op, OpDef, Result, Traits, Type, ensure};

/// The word before each list of a loop's head, its values and its constants.
pub const FORALL_BOUNDS: [(&str, &str, &str); 3] = [
    ("=", "dynamicLowerBound", "staticLowerBound"),
    ("to", "dynamicUpperBound", "staticUpperBound"),
    ("step", "dynamicStep", "staticStep"),
];
pub const PARALLEL_BOUNDS: [(&str, &str); 3] = [("=", "lowerBound"), ("to", "upperBound"), ("step", "step")];

const NESTS: Traits = Traits::RECURSIVE_EFFECTS.and(Traits::SINGLE_BLOCK);
const DIRECTIVES: &[Directive] = &[
    Directive { name: "Forall", parse: parse_forall, print: print_forall },
    Directive { name: "Parallel", parse: parse_parallel, print: print_parallel },
    Directive { name: "Reductions", parse: parse_reductions, print: print_reductions },
];

crate::define_ops! { PARALLEL_OPS:
    FORALL = OpDef::new("scf.forall", "A nest of loops whose trips each write slices of the results")
        .with(NESTS.and(Traits::LOOP))
        .operands(&[
            many("dynamicLowerBound", INDEX),
            many("dynamicUpperBound", INDEX),
            many("dynamicStep", INDEX),
            many("outputs", same_as("results")),
        ])
        .attrs(&[
            attr("staticLowerBound", AttrKind::I64Array),
            attr("staticUpperBound", AttrKind::I64Array),
            attr("staticStep", AttrKind::I64Array),
        ])
        .results(&[many("results", TENSOR)])
        .regions(&["region"])
        .format("custom<Forall>($staticLowerBound, $staticUpperBound, $staticStep) attr-dict")
        .directives(DIRECTIVES)
        .verify(verify_forall);
    IN_PARALLEL = OpDef::new("scf.forall.in_parallel", "Holds the writes that end a trip of an scf.forall")
        .with(NESTS.and(Traits::TERMINATOR).and(Traits::NO_TERMINATOR))
        .parents(&["scf.forall"])
        .regions(&["region"])
        .format("$region attr-dict");
    PARALLEL = OpDef::new("scf.parallel", "A nest of loops whose trips' values are combined")
        .with(NESTS.and(Traits::LOOP))
        .operands(&[
            many("lowerBound", INDEX),
            many("upperBound", INDEX),
            many("step", INDEX),
            many("initVals", same_as("results")),
        ])
        .results(&[many("results", ANY)])
        .regions(&["region"])
        .implicit_terminator(&REDUCE)
        .format("custom<Parallel>() attr-dict")
        .directives(DIRECTIVES)
        .verify(verify_parallel);
    REDUCE = OpDef::new("scf.reduce", "Ends a trip of an scf.parallel, with a region to combine each value")
        .with(NESTS.and(Traits::TERMINATOR))
        .parents(&["scf.parallel"])
        .operands(&[many("operands", ANY)])
        .regions(&["reductions"])
        .variadic_regions()
        .format("(`(` $operands^ `:` type($operands) `)` custom<Reductions>())? attr-dict")
        .directives(DIRECTIVES)
        .verify(verify_reduce);
    REDUCE_RETURN = OpDef::new("scf.reduce.return", "Gives the combination of two values")
        .terminator()
        .parents(&["scf.reduce"])
        .operands(&[one("result", ANY)])
        .format("$result attr-dict `:` type($result)");
}

fn parse_counters(parser: &mut Parser) -> Result<Vec<Argument>> {
    parser.delimited("(", ")", |parser| {
        Ok(Argument { name: parser.operand()?, ty: Type::Index, attrs: Attrs::default() })
    })
}

fn print_counters(printer: &mut Printer, op: Op, count: usize) {
    let ir = printer.ir;
    printer.delimited(" (", ")", ir.args(ir.body(op))[..count].iter().copied(), Printer::value);
}

fn parse_forall(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    let mut args = parse_counters(parser)?;
    let counts_from_zero = parser.eat("in");
    for (word, port, name) in FORALL_BOUNDS {
        if counts_from_zero && word != "to" {
            state.attrs.set(name, Attr::i64_array(vec![i64::from(word == "step"); args.len()]));
            continue;
        } else if !counts_from_zero {
            parser.expect(word)?;
        }
        (DYNAMIC_INDEX_TUPLE.parse)(parser, state, &[port, name])?;
    }
    let names = if parser.eat("shared_outs") { parse_assignments(parser, state, "outputs")? } else { Vec::new() };
    parse_results(parser, state, &[])?;
    args.extend(typed_arguments(parser, names, state.types("results"))?);
    let region = parser.region(state.def, Some(&args))?;
    // A loop that writes nothing may leave its terminator out.
    let ir = &mut parser.ir;
    let is_open = |&block: &_| ir.last_op(block).is_none_or(|last| !ir.has(last, Traits::TERMINATOR));
    if let Some(block) = ir.blocks(region).first().copied().filter(is_open) {
        let b = &mut Builder::new(ir, InsertPoint::End(block), Location::UNKNOWN);
        let writes = b.region(&[], |_, _| {});
        b.op(&IN_PARALLEL).region(writes).build();
    }
    state.add_region("region", region);
    Ok(())
}

fn print_forall(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let (ir, count) = (printer.ir, printer.ir.array_attr(op, "staticStep").len());
    print_counters(printer, op, count);
    for (word, port, name) in FORALL_BOUNDS {
        printer.raw(format_args!(" {word} "));
        (DYNAMIC_INDEX_TUPLE.print)(printer, op, &[port, name]);
    }
    if !ir.results(op).is_empty() {
        printer.raw(" shared_outs");
        print_assignments(printer, &ir.args(ir.body(op))[count..], ir.port(op, "outputs"));
        print_results(printer, op, &[]);
    }
    printer.region(ir.regions(op)[0], false);
}

fn parse_parallel(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    let counters = parse_counters(parser)?;
    for (word, port) in PARALLEL_BOUNDS {
        parser.expect(word)?;
        state.add_operands(port, parser.delimited("(", ")", Parser::operand)?);
    }
    if parser.eat("init") {
        state.add_operands("initVals", parser.delimited("(", ")", Parser::operand)?);
    }
    parse_results(parser, state, &[])?;
    state.add_region("region", parser.region(state.def, Some(&counters))?);
    Ok(())
}

fn print_parallel(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let ir = printer.ir;
    print_counters(printer, op, ir.port(op, "step").len());
    for (word, port) in PARALLEL_BOUNDS.into_iter().chain((!ir.results(op).is_empty()).then_some(("init", "initVals")))
    {
        printer.delimited(&format!(" {word} ("), ")", ir.port(op, port).iter().copied(), Printer::value);
    }
    print_results(printer, op, &[]);
    printer.region(ir.regions(op)[0], false);
}

fn parse_reductions(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    let regions = parser.separated(|parser| parser.region(state.def, None))?;
    regions.into_iter().for_each(|region| state.add_region("reductions", region));
    Ok(())
}

fn print_reductions(printer: &mut Printer, op: Op, _: &[&'static str]) {
    printer.separated(printer.ir.regions(op), |printer, &region| printer.region(region, true));
}

fn verify_forall(ir: &Ir, op: Op) -> Verdict {
    let (steps, results) = (ir.array_attr(op, "staticStep"), ir.types(ir.results(op)));
    for (_, port, name) in FORALL_BOUNDS {
        let (entries, values) = (ir.array_attr(op, name), ir.port(op, port).len());
        let fits = entries.len() == steps.len() && entries.iter().filter(|&&entry| entry == DYNAMIC).count() == values;
        ensure!(fits, "needs two bounds and a step for each counter");
    }
    ensure!(steps.iter().all(|&step| step > 0 || step == DYNAMIC), "needs positive steps");
    ensure!(ir.port(op, "outputs").len() == results.len(), "needs an output for each result");
    takes(ir, ir.regions(op)[0], &[vec![Type::Index; steps.len()], results].concat())?;
    let (shared, last) = (&ir.args(ir.body(op))[steps.len()..], ir.terminator(ir.body(op)));
    ensure!(ir.is(last, &IN_PARALLEL), "needs its region to end in scf.forall.in_parallel, not {}", ir.name(last));
    for write in ir.child_blocks(last).flat_map(|block| ir.iter_ops(block)) {
        let dest = ir.operands(write).get(1).filter(|_| ir.is(write, &PARALLEL_INSERT_SLICE));
        ensure!(
            dest.is_some_and(|dest| shared.contains(dest)),
            "can only end by inserting slices into its shared_outs"
        );
    }
    crate::iree_codegen::verify_mappings(ir, op)
}

fn verify_parallel(ir: &Ir, op: Op) -> Verdict {
    let (count, results) = (ir.port(op, "step").len(), ir.types(ir.results(op)));
    let fits = PARALLEL_BOUNDS.iter().all(|(_, port)| ir.port(op, port).len() == count);
    ensure!(fits, "needs two bounds and a step for each counter");
    ensure!(ir.port(op, "initVals").len() == results.len(), "needs a first value for each result");
    verify_yields(ir, ir.regions(op)[0], &vec![Type::Index; count], &REDUCE, &results)
}

fn verify_reduce(ir: &Ir, op: Op) -> Verdict {
    ensure!(ir.regions(op).len() == ir.operands(op).len(), "needs a region for each operand");
    let mut pairs = ir.regions(op).iter().zip(ir.types(ir.operands(op)));
    pairs.try_for_each(|(&region, ty)| verify_yields(ir, region, &[ty.clone(), ty.clone()], &REDUCE_RETURN, &[ty]))
}
