//! TOSA's control flow and variables.

use super::operators::{BOOLS, TENSOR};
use crate::function;
use crate::scf::syntax::{parse_assignments, print_assignments, print_while, typed_arguments};
use crate::tensor::imported::may_be_equal;
use tilery_ir::definition::{AttrKind, Directive, Verdict, attr, many, one, optional_attr};
use tilery_ir::parse::{OpState, Parser, parse_attribute};
use tilery_ir::print::Printer;
use tilery_ir::{Attr, DYNAMIC, Dense, Ir, Op, OpDef, Region, Result, Traits, Type, ensure};

const DIRECTIVES: &[Directive] = &[
    Directive { name: "If", parse: parse_if, print: print_if },
    Directive { name: "While", parse: parse_while, print: print_while },
    Directive { name: "Variable", parse: parse_variable, print: print_variable },
];

const SIZES: AttrKind = AttrKind::Such("a list of sizes", |attr| {
    let sizes = attr.as_dense().filter(|dense| dense.len() <= 64).and_then(Dense::ints);
    sizes.is_some_and(|sizes| sizes.iter().all(|&size| size >= -1))
});

crate::define_ops! { OPS:
    COND_IF = OpDef::new("tosa.cond_if", "Runs one of two regions")
        .with(Traits::RECURSIVE_EFFECTS.and(Traits::SINGLE_BLOCK))
        .operands(&[one("condition", BOOLS), many("input_list", TENSOR)])
        .results(&[many("output_list", TENSOR)])
        .regions(&["then_graph", "else_graph"])
        .implicit_terminator(&YIELD)
        .format("$condition custom<If>() $then_graph `else` $else_graph attr-dict")
        .directives(DIRECTIVES)
        .verify(verify_if);
    WHILE_LOOP = OpDef::new("tosa.while_loop", "A loop whose first region decides whether its second runs")
        .with(Traits::RECURSIVE_EFFECTS.and(Traits::SINGLE_BLOCK).and(Traits::LOOP).and(Traits::MAY_TRAP))
        .operands(&[many("input_list", TENSOR)])
        .results(&[many("output_list", TENSOR)])
        .regions(&["cond_graph", "body_graph"])
        .implicit_terminator(&YIELD)
        .format("custom<While>() `do` $body_graph attr-dict-with-keyword")
        .directives(DIRECTIVES)
        .verify(verify_while);
    YIELD = OpDef::new("tosa.yield", "Gives a region's values to the op around it")
        .terminator()
        .parents(&["tosa.cond_if", "tosa.while_loop"])
        .operands(&[many("inputs", TENSOR)])
        .format("$inputs attr-dict `:` type($inputs)");
    VARIABLE = OpDef::new("tosa.variable", "A tensor that lasts from one call to the next")
        .attrs(&[
            function::VISIBILITY,
            attr("sym_name", AttrKind::SymbolName),
            attr("var_shape", SIZES),
            attr("type", AttrKind::Type),
            optional_attr("initial_value", AttrKind::Such("dense elements", |value| value.as_dense().is_some())),
        ])
        .format("($sym_visibility^)? $sym_name attr-dict custom<Variable>($var_shape, $type, $initial_value)")
        .directives(DIRECTIVES)
        .verify(|ir, op| {
            let (ty, given) = (variable_type(ir, op), ir.attr(op, "initial_value").and_then(Attr::ty));
            // The generic form states this type in parts, so the parser has not held it to its rules.
            let is_valid = parse_attribute(crate::registry(), &ty.to_string()).is_ok();
            ensure!(is_valid, "cannot be {ty}, which has too many elements or no valid element type");
            ensure!(given.is_none_or(|given| given == ty), "needs its initial value to be {ty}");
            Ok(())
        });
    VARIABLE_READ = OpDef::new("tosa.variable_read", "Reads a variable")
        .with(Traits::ERASABLE)
        .attrs(&[attr("name", AttrKind::SymbolName)])
        .results(&[one("output", TENSOR)])
        .format("$name attr-dict `:` type($output)");
    VARIABLE_WRITE = OpDef::new("tosa.variable_write", "Writes a variable")
        .attrs(&[attr("name", AttrKind::SymbolName)])
        .operands(&[one("input", TENSOR)])
        .format("$name attr-dict `,` $input `:` type($input)");
}

pub fn variable_type(ir: &Ir, variable: Op) -> Type {
    let sizes = ir.attr(variable, "var_shape").and_then(Attr::to_ints).expect("a variable has a shape");
    let element = ir.attr(variable, "type").and_then(Attr::as_type).expect("a variable has a type");
    Type::tensor(
        sizes.into_iter().map(|size| if size < 0 { DYNAMIC } else { size }).collect::<Vec<_>>(),
        element.clone(),
    )
}

/// `= value` or `: type`.
fn parse_variable(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    let ty = if parser.eat("=") {
        state.attrs.set("initial_value", parser.attribute()?);
        state.attrs.get("initial_value").and_then(Attr::ty)
    } else {
        parser.expect(":")?;
        Some(parser.ty()?)
    };
    let ty = ty.filter(Type::is_tensor).ok_or_else(|| parser.error("a variable must be a ranked tensor"))?;
    let sizes = ty.shape().iter().map(|&size| size.max(-1) as u64);
    state.attrs.set("var_shape", Dense::from_bits(Type::tensor([ty.rank() as i64], Type::Index), sizes));
    state.attrs.set("type", ty.element().clone());
    Ok(())
}

fn print_variable(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let ir = printer.ir;
    match ir.attr(op, "initial_value") {
        Some(value) => {
            printer.raw(" = ");
            printer.attribute(value);
        }
        None => printer.raw(format_args!(" : {}", variable_type(ir, op))),
    }
}

/// `(%name = %value) : condition (inputs) -> results`. The regions name their own arguments.
fn parse_if(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    if parser.at("(") {
        parse_assignments(parser, state, "input_list")?;
    }
    // Older programs leave the condition's type out.
    state.add_types("condition", [if parser.eat(":") { parser.ty()? } else { Type::tensor([], Type::I1) }]);
    if parser.at("(") {
        state.add_types("input_list", parser.delimited("(", ")", Parser::ty)?);
    }
    state.add_types("output_list", if parser.eat("->") { parser.result_types()? } else { Vec::new() });
    Ok(())
}

fn print_if(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let ir = printer.ir;
    let (inputs, results) = (ir.port(op, "input_list"), ir.types(ir.results(op)));
    if !inputs.is_empty() {
        printer.space();
        print_assignments(printer, ir.args(ir.body(op)), inputs);
    }
    printer.raw(format_args!(" : {} ", ir.ty(ir.operand(op, 0))));
    if inputs.is_empty() {
        printer.raw("-> ");
        printer.result_types(&results);
    } else {
        printer.functional_type(&ir.types(inputs), &results);
    }
}

fn parse_while(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    let names = if parser.at("(") { parse_assignments(parser, state, "input_list")? } else { Vec::new() };
    parser.expect(":")?;
    let (inputs, results) = parser.functional_type()?;
    let args = typed_arguments(parser, names, &inputs)?;
    state.add_types("input_list", inputs);
    state.add_types("output_list", results);
    state.add_region("cond_graph", parser.region(state.def, Some(&args))?);
    Ok(())
}

fn all_may_be_equal(found: &[Type], wanted: &[Type]) -> bool {
    found.len() == wanted.len() && found.iter().zip(wanted).all(|(found, wanted)| may_be_equal(found, wanted))
}

/// What a region yields, if it takes `inputs`.
fn yielded(ir: &Ir, region: Region, inputs: &[Type]) -> Result<Vec<Type>, String> {
    let &block = ir.blocks(region).first().ok_or("has an empty region")?;
    let (args, last) = (ir.types(ir.args(block)), ir.terminator(block));
    ensure!(all_may_be_equal(&args, inputs), "needs its regions to take {inputs:?}, but one takes {args:?}");
    ensure!(ir.is(last, &YIELD), "needs its regions to end in tosa.yield, not {}", ir.name(last));
    Ok(ir.types(ir.operands(last)))
}

fn verify_condition(ty: &Type) -> Verdict {
    let is_single = ty.shape().iter().all(|&size| size == 1 || size == DYNAMIC);
    ensure!(is_single && *ty.element() == Type::I1, "needs its condition to be one i1, but it is {ty}");
    Ok(())
}

fn verify_if(ir: &Ir, op: Op) -> Verdict {
    let (inputs, results) = (ir.types(ir.port(op, "input_list")), ir.types(ir.results(op)));
    for &region in ir.regions(op) {
        let found = yielded(ir, region, &inputs)?;
        ensure!(all_may_be_equal(&found, &results), "needs its regions to yield {results:?}, but one yields {found:?}");
    }
    verify_condition(ir.ty(ir.operand(op, 0)))
}

fn verify_while(ir: &Ir, op: Op) -> Verdict {
    let (inputs, results) = (ir.types(ir.operands(op)), ir.types(ir.results(op)));
    ensure!(all_may_be_equal(&inputs, &results), "carries {inputs:?}, but its results are {results:?}");
    let next = yielded(ir, ir.regions(op)[1], &inputs)?;
    ensure!(all_may_be_equal(&next, &results), "needs its body to yield {results:?}, but it yields {next:?}");
    match &yielded(ir, ir.regions(op)[0], &inputs)?[..] {
        [condition] => verify_condition(condition),
        _ => Err("needs its first region to yield one condition".into()),
    }
}
