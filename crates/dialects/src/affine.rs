//! The part of the `affine` dialect that models have. Input conversion turns it into `arith`, `scf` and `memref`.

use crate::arith::{self, ArithBuilder};
use crate::scf::syntax::{parse_assignments, parse_results, print_assignments, print_results, typed_arguments};
use crate::scf::verify_yields;
use crate::tensor::{DYNAMIC_INDEX_TUPLE, verify_index_list};
use tilery_ir::definition::{ANY, AttrKind, AttrSpec, Directive, INDEX, MEMREF, Port, Verdict};
use tilery_ir::definition::{attr, element_of, many, one, optional_attr, same_as};
use tilery_ir::parse::{Argument, OpState, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{AffineAtom, AffineExpr, AffineMap, AffineOperator, Attr, Attrs, Builder, DYNAMIC, Dialect, Ir, Op};
use tilery_ir::{OpDef, Result, Traits, Type, Value, ensure};

const MAP: AttrKind = AttrKind::Such("an affine map", |attr| attr.as_map().is_some());
const BASIS: AttrSpec = attr("static_basis", AttrKind::I64Array);
const SUBSCRIPTS: Directive = Directive { name: "Subscripts", parse: parse_subscripts, print: print_subscripts };
/// The word before several results, the map and its operands.
const BOUNDS: [(&str, &str, &str); 2] =
    [("max", "lowerBoundMap", "lowerBoundOperands"), ("min", "upperBoundMap", "upperBoundOperands")];

const fn of_a_map(name: &'static str, summary: &'static str) -> OpDef {
    const OPERANDS: &[Port] = &[many("operands", INDEX)];
    const ATTRS: &[AttrSpec] = &[attr("map", MAP)];
    const RESULT: &[Port] = &[one("result", INDEX)];
    const APPLIED: &[Directive] = &[Directive { name: "Applied", parse: parse_applied, print: print_applied }];
    let def = OpDef::new(name, summary).pure().operands(OPERANDS).attrs(ATTRS).results(RESULT).directives(APPLIED);
    def.format("custom<Applied>($map, $operands) attr-dict").verify(|ir, op| {
        ensure!(!ir.is(op, &APPLY) || map(ir, op, "map").results.len() == 1, "needs a map with one result");
        verify_applied(ir, op, "map", "operands")
    })
}

crate::define_ops! { OPS:
    APPLY = of_a_map("affine.apply", "The result of an affine map");
    MAX = of_a_map("affine.max", "The largest result of an affine map");
    MIN = of_a_map("affine.min", "The smallest result of an affine map");
    DELINEARIZE_INDEX = OpDef::new("affine.delinearize_index", "The digits of an index, in a basis of sizes")
        .pure()
        .operands(&[one("linear_index", INDEX), many("basis", INDEX)])
        .attrs(&[BASIS])
        .results(&[many("multi_index", INDEX)])
        .format("$linear_index `into` ` ` custom<DynamicIndexTuple>($basis, $static_basis) attr-dict `:` type($multi_index)")
        .directives(&[DYNAMIC_INDEX_TUPLE])
        .verify(verify_basis);
    LINEARIZE_INDEX = OpDef::new("affine.linearize_index", "The index with these digits, in a basis of sizes")
        .pure()
        .operands(&[many("multi_index", INDEX), many("basis", INDEX)])
        .attrs(&[BASIS, optional_attr("disjoint", AttrKind::Unit)])
        .results(&[one("linear_index", INDEX)])
        .format("(`disjoint` $disjoint^)? ` ` `[` $multi_index `]` `by` ` ` \
                 custom<DynamicIndexTuple>($basis, $static_basis) attr-dict `:` type($linear_index)")
        .directives(&[DYNAMIC_INDEX_TUPLE])
        .verify(verify_basis);
    FOR = OpDef::new("affine.for", "A counted loop whose bounds are affine maps")
        .with(Traits::RECURSIVE_EFFECTS.and(Traits::SINGLE_BLOCK).and(Traits::LOOP))
        .operands(&[many("lowerBoundOperands", INDEX), many("upperBoundOperands", INDEX), many("inits", same_as("results"))])
        .attrs(&[attr("lowerBoundMap", MAP), attr("upperBoundMap", MAP), attr("step", AttrKind::Index)])
        .results(&[many("results", ANY)])
        .regions(&["region"])
        .implicit_terminator(&YIELD)
        .format("custom<For>($lowerBoundMap, $upperBoundMap, $step) attr-dict")
        .directives(&[Directive { name: "For", parse: parse_for, print: print_for }])
        .verify(verify_for);
    LOAD = OpDef::new("affine.load", "Reads the element of a buffer that an affine map gives")
        .with(Traits::ERASABLE)
        .operands(&[one("memref", MEMREF), many("indices", INDEX)])
        .attrs(&[attr("map", MAP)])
        .results(&[one("result", element_of("memref"))])
        .format("$memref custom<Subscripts>($map, $indices) attr-dict `:` type($memref)")
        .directives(&[SUBSCRIPTS])
        .verify(verify_subscripts);
    STORE = OpDef::new("affine.store", "Writes the element of a buffer that an affine map gives")
        .operands(&[one("value", element_of("memref")), one("memref", MEMREF), many("indices", INDEX)])
        .attrs(&[attr("map", MAP)])
        .format("$value `,` $memref custom<Subscripts>($map, $indices) attr-dict `:` type($memref)")
        .directives(&[SUBSCRIPTS])
        .verify(verify_subscripts);
    YIELD = OpDef::new("affine.yield", "Gives a loop's values to its next trip")
        .terminator()
        .parents(&["affine.for"])
        .operands(&[many("operands", ANY)])
        .format("attr-dict ($operands^ `:` type($operands))?");
}

pub(crate) fn dialect() -> Dialect {
    Dialect { ops: OPS.to_vec(), ..Dialect::default() }
}

pub fn map<'a>(ir: &'a Ir, op: Op, name: &str) -> &'a AffineMap {
    ir.attr(op, name).and_then(Attr::as_map).expect("the op has this map")
}

/// Builds `expr` as arithmetic on indices. `variable` gives each dimension and symbol.
pub fn expand(b: &mut Builder, expr: &AffineExpr, variable: &impl Fn(&mut Builder, &AffineAtom) -> Value) -> Value {
    let constant = b.index(expr.constant_term());
    expr.terms().iter().fold(constant, |sum, (atom, factor)| {
        let value = match atom {
            AffineAtom::Dim(_) | AffineAtom::Symbol(_) => variable(b, atom),
            AffineAtom::Binary(operator, sides) => {
                let (lhs, rhs) = (expand(b, &sides[0], variable), expand(b, &sides[1], variable));
                match operator {
                    AffineOperator::Mul => b.binary(&arith::MULI, lhs, rhs),
                    AffineOperator::FloorDiv => b.binary(&arith::FLOORDIVSI, lhs, rhs),
                    AffineOperator::CeilDiv => b.binary(&arith::CEILDIVSI, lhs, rhs),
                    AffineOperator::Mod => floor_div_mod(b, lhs, rhs).1,
                }
            }
        };
        let factor = b.index(*factor);
        let term = b.binary(&arith::MULI, value, factor);
        b.binary(&arith::ADDI, term, sum)
    })
}

/// The quotient rounded down, and what remains.
pub fn floor_div_mod(b: &mut Builder, lhs: Value, rhs: Value) -> (Value, Value) {
    let quotient = b.binary(&arith::FLOORDIVSI, lhs, rhs);
    let whole = b.binary(&arith::MULI, quotient, rhs);
    (quotient, b.binary(&arith::SUBI, lhs, whole))
}

/// `map(%dims)[%symbols]`, for the attribute and the port in `args`.
fn parse_applied(parser: &mut Parser, state: &mut OpState, args: &[&'static str]) -> Result<()> {
    state.attrs.set(args[0], parser.attribute()?);
    state.add_operands(args[1], parser.delimited("(", ")", Parser::operand)?);
    if parser.at("[") {
        state.add_operands(args[1], parser.delimited("[", "]", Parser::operand)?);
    }
    Ok(())
}

fn print_applied(printer: &mut Printer, op: Op, args: &[&'static str]) {
    let map = map(printer.ir, op, args[0]);
    let (dims, symbols) = printer.ir.port(op, args[1]).split_at(map.dims);
    printer.attr_of_kind(MAP, &map.clone().into());
    printer.delimited("(", ")", dims.iter().copied(), Printer::value);
    if !symbols.is_empty() {
        printer.delimited("[", "]", symbols.iter().copied(), Printer::value);
    }
}

fn parse_subscripts(parser: &mut Parser, state: &mut OpState, args: &[&'static str]) -> Result<()> {
    let (map, operands) = parser.affine_subscripts()?;
    state.attrs.set(args[0], map);
    state.add_operands(args[1], operands);
    Ok(())
}

/// The map's results, with its operands in place of `d0` and `s0`.
fn print_subscripts(printer: &mut Printer, op: Op, args: &[&'static str]) {
    let (map, operands) = (map(printer.ir, op, args[0]), printer.ir.port(op, args[1]));
    printer.delimited("[", "]", &map.results, |printer, expr| {
        let text = expr.to_string();
        for word in text.as_bytes().chunk_by(|a, b| a.is_ascii_alphanumeric() == b.is_ascii_alphanumeric()) {
            let word = String::from_utf8_lossy(word);
            match (&word[..1], word[1..].parse::<usize>()) {
                ("d", Ok(dim)) => printer.value(operands[dim]),
                ("s", Ok(symbol)) => printer.delimited("symbol(", ")", [operands[map.dims + symbol]], Printer::value),
                _ => printer.raw(word),
            }
        }
    });
}

fn verify_subscripts(ir: &Ir, op: Op) -> Verdict {
    let (map, found, rank) = (map(ir, op, "map"), ir.port(op, "indices").len(), ir.ty(ir.get(op, "memref")).rank());
    ensure!(map.dims + map.symbols == found, "needs {} operands for 'map', but has {found}", map.dims + map.symbols);
    ensure!(map.results.len() == rank, "needs {rank} indices, but has {}", map.results.len());
    Ok(())
}

fn parse_for(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    let counter = Argument { name: parser.operand()?, ty: Type::Index, attrs: Attrs::default() };
    for (opening, (word, name, port)) in ["=", "to"].into_iter().zip(BOUNDS) {
        parser.expect(opening)?;
        parser.eat(word);
        if parser.at("%") {
            state.add_operands(port, [parser.operand()?]);
            state.attrs.set(name, AffineMap { symbols: 1, ..AffineMap::new(0, [AffineExpr::symbol(0)]) });
        } else if parser.at_number() {
            state.attrs.set(name, AffineMap::new(0, [AffineExpr::constant(parser.integer()?)]));
        } else {
            parse_applied(parser, state, &[name, port])?;
        }
    }
    state.attrs.set("step", Attr::index(if parser.eat("step") { parser.integer()? } else { 1 }));
    let names = if parser.eat("iter_args") { parse_assignments(parser, state, "inits")? } else { Vec::new() };
    parse_results(parser, state, &[])?;
    let mut args = typed_arguments(parser, names, state.types("results"))?;
    args.insert(0, counter);
    state.add_region("region", parser.region(state.def, Some(&args))?);
    Ok(())
}

fn print_for(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let ir = printer.ir;
    let args = ir.args(ir.body(op));
    printer.space();
    printer.value(args[0]);
    for (opening, (word, name, port)) in ["=", "to"].into_iter().zip(BOUNDS) {
        printer.literal(opening);
        if map(ir, op, name).results.len() > 1 {
            printer.literal(word);
        }
        print_applied(printer, op, &[name, port]);
    }
    printer.raw(format_args!(" step {}", ir.int_attr(op, "step").unwrap_or(1)));
    if args.len() > 1 {
        printer.raw(" iter_args");
        print_assignments(printer, &args[1..], ir.port(op, "inits"));
        print_results(printer, op, &[]);
    }
    printer.region(ir.regions(op)[0], false);
}

fn verify_applied(ir: &Ir, op: Op, name: &str, port: &str) -> Verdict {
    let (map, found) = (map(ir, op, name), ir.port(op, port).len());
    ensure!(map.dims + map.symbols == found, "needs {} operands for '{name}', but has {found}", map.dims + map.symbols);
    ensure!(!map.results.is_empty(), "needs '{name}' to have a result");
    Ok(())
}

fn verify_basis(ir: &Ir, op: Op) -> Verdict {
    let (digits, sizes) = (ir.port(op, "multi_index").len(), ir.array_attr(op, "static_basis").len());
    ensure!(
        digits == sizes || digits == sizes + 1,
        "needs a size for each of its {digits} digits, but perhaps the first"
    );
    let sizes = verify_index_list(ir, op, "basis", sizes)?;
    ensure!(sizes.iter().all(|&size| size > 0 || size == DYNAMIC), "needs the sizes of its basis to be positive");
    Ok(())
}

fn verify_for(ir: &Ir, op: Op) -> Verdict {
    BOUNDS.iter().try_for_each(|(_, name, port)| verify_applied(ir, op, name, port))?;
    ensure!(ir.int_attr(op, "step") > Some(0), "needs a positive step");
    let results = ir.types(ir.results(op));
    ensure!(ir.port(op, "inits").len() == results.len(), "needs a first value for each result");
    verify_yields(ir, ir.regions(op)[0], &[&[Type::Index], &results[..]].concat(), &YIELD, &results)
}
