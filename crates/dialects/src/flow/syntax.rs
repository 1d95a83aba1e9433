//! Syntax and checks for values that come with their run-time sizes, shared by `flow` and `stream`.

use crate::{iree_tensor_ext, stream};
use tilery_ir::definition::{Directive, Verdict};
use tilery_ir::parse::{OpState, Operand, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{Attr, Ir, Op, Region, Result, Type, Value, ensure};

/// How many `index` values go with a value of this type: a tensor's dynamic sizes, or a resource's bytes.
pub fn size_count(ty: &Type) -> usize {
    match iree_tensor_ext::tensor_of(ty) {
        Some(tensor) => tensor.dynamic_dim_count(),
        None if stream::is_resource(ty) => 1,
        None => ty.dynamic_dim_count(),
    }
}

/// Splits `dims` among `values`, as a verified op lists them.
pub fn dims_of<'a>(ir: &Ir, values: &[Value], mut dims: &'a [Value]) -> Vec<&'a [Value]> {
    let take = |&value: &Value| {
        let (own, rest) = dims.split_at(size_count(ir.ty(value)).min(dims.len()));
        dims = rest;
        own
    };
    values.iter().map(take).collect()
}

/// The position in the port `arguments` of the operand whose storage the result takes over.
pub fn tied_operand(ir: &Ir, op: Op, result: usize) -> Option<usize> {
    usize::try_from(ir.attr(op, "tied_operands")?.as_array()?.get(result)?.as_int()?).ok()
}

/// Checks that the port `dims` has all the sizes that go with the port `values`.
pub fn verify_dims(ir: &Ir, op: Op, values: &str, dims: &str) -> Verdict {
    let wanted: usize = ir.port(op, values).iter().map(|&value| size_count(ir.ty(value))).sum();
    let found = ir.port(op, dims).len();
    ensure!(wanted == found, "needs {wanted} sizes for '{values}', but has {found}");
    Ok(())
}

/// Checks `tied_operands`, in which each result must have an argument of its own.
pub(crate) fn verify_ties(ir: &Ir, op: Op) -> Verdict {
    verify_shared_ties(ir, op)?;
    let ties: Vec<usize> = (0..ir.results(op).len()).filter_map(|result| tied_operand(ir, op, result)).collect();
    for (position, tie) in ties.iter().enumerate() {
        ensure!(!ties[..position].contains(tie), "ties two results to argument {tie}");
    }
    Ok(())
}

/// Checks `tied_operands`, in which several results may name one argument, and are then the same bytes.
pub(crate) fn verify_shared_ties(ir: &Ir, op: Op) -> Verdict {
    let Some(ties) = ir.attr(op, "tied_operands") else { return Ok(()) };
    let ties = ties.to_ints().filter(|ties| ties.len() == ir.results(op).len());
    let ties = ties.ok_or("needs one integer in 'tied_operands' for each result")?;
    for (result, &tie) in ties.iter().enumerate().filter(|&(_, &tie)| tie >= 0) {
        let operand = ir.port(op, "arguments").get(tie as usize);
        ensure!(operand.is_some_and(|&operand| !ir.ty(operand).is_scalar()), "ties result {result} to no tensor");
    }
    Ok(())
}

fn parse_dims(parser: &mut Parser, state: &mut OpState, ty: &Type, port: &str) -> Result<()> {
    let wanted = size_count(ty);
    if wanted > 0 {
        let start = parser.offset();
        let dims = parser.delimited("{", "}", Parser::operand)?;
        if dims.len() != wanted {
            return Err(parser.error_at(start, format!("{ty} needs {wanted} sizes, but has {}", dims.len())));
        }
        state.add_operands(port, dims);
    }
    Ok(())
}

fn print_dims(printer: &mut Printer, dims: &[Value]) {
    if !dims.is_empty() {
        printer.delimited("{", "}", dims.iter().copied(), Printer::value);
    }
}

/// `(tensor<?xf32>{%d}, index)`.
pub(crate) fn parse_sized_types(parser: &mut Parser, state: &mut OpState, values: &str, dims: &str) -> Result<()> {
    let types = parser.delimited("(", ")", |parser| {
        let ty = parser.ty()?;
        parse_dims(parser, state, &ty, dims)?;
        Ok(ty)
    })?;
    state.add_types(values, types);
    Ok(())
}

pub(crate) fn print_sized_types(printer: &mut Printer, op: Op, values: &str, dims: &str) {
    let ir = printer.ir;
    let values = ir.port(op, values);
    printer.space();
    printer.delimited(
        "(",
        ")",
        values.iter().zip(dims_of(ir, values, ir.port(op, dims))),
        |printer, (&value, dims)| {
            printer.ty(ir.ty(value));
            print_dims(printer, dims);
        },
    );
}

/// `(-> (types))?`, given the results and their sizes.
pub(crate) const SIZED_RESULTS: Directive = Directive {
    name: "SizedResults",
    parse: |parser, state, names| match parser.eat("->") {
        true => parse_sized_types(parser, state, names[0], names[1]),
        false => Ok(()),
    },
    print: |printer, op, names| {
        if !printer.ir.results(op).is_empty() {
            printer.literal("->");
            print_sized_types(printer, op, names[0], names[1]);
        }
    },
};

/// `(types) -> results`, where a result may be `%argument` or `%argument as type` to tie it. Of arguments that
/// are one value, that means the first which is not yet tied; `%argument at 2` names another by its position.
/// Takes the arguments, their sizes, the results, their sizes, and `$tied_operands`.
pub(crate) const SHAPED_FUNCTION_TYPE: Directive =
    Directive { name: "ShapedFunctionType", parse: parse_function_type, print: print_function_type };

fn parse_function_type(parser: &mut Parser, state: &mut OpState, names: &[&'static str]) -> Result<()> {
    parse_sized_types(parser, state, names[0], names[1])?;
    parser.expect("->")?;
    let mut earlier = Vec::new();
    let mut result = |parser: &mut Parser| {
        let (ty, tie) = if parser.at("%") { parse_tie(parser, state, names[0], &earlier)? } else { (parser.ty()?, -1) };
        parse_dims(parser, state, &ty, names[3])?;
        state.add_types(names[2], [ty]);
        earlier.push(tie);
        Ok(tie)
    };
    let ties = if parser.at("(") { parser.delimited("(", ")", result)? } else { vec![result(parser)?] };
    if !ties.is_empty() {
        state.attrs.set(names[4], Attr::array(ties.into_iter().map(Attr::index)));
    }
    Ok(())
}

fn parse_tie(parser: &mut Parser, state: &OpState, arguments: &str, earlier: &[i64]) -> Result<(Type, i64)> {
    let (start, name) = (parser.offset(), parser.operand()?);
    let position = if parser.eat("at") { Some(parser.integer()? as usize) } else { None };
    let is_it = |&(index, (argument, _)): &(usize, (&Operand, &Type))| {
        parser.same_operand(*argument, name) && position.is_none_or(|position| position == index)
    };
    let alike = state.operands(arguments).iter().zip(state.types(arguments)).enumerate().filter(is_it);
    let found = alike.min_by_key(|&(index, _)| earlier.contains(&(index as i64)));
    let (index, (_, ty)) = found.ok_or_else(|| parser.error_at(start, "a result can only be tied to an argument"))?;
    Ok((if parser.eat("as") { parser.ty()? } else { ty.clone() }, index as i64))
}

fn print_function_type(printer: &mut Printer, op: Op, names: &[&'static str]) {
    let ir = printer.ir;
    print_sized_types(printer, op, names[0], names[1]);
    printer.raw(" -> ");
    let results = ir.results(op);
    let (open, close) = if results.len() == 1 { ("", "") } else { ("(", ")") };
    let dims = dims_of(ir, results, ir.port(op, names[3]));
    printer.delimited(open, close, results.iter().enumerate(), |printer, (index, &result)| {
        let arguments = ir.port(op, names[0]);
        match tied_operand(ir, op, index).and_then(|tie| Some((tie, *arguments.get(tie)?))) {
            Some((tie, tied)) => {
                printer.value(tied);
                let is_free = |other| (0..index).all(|earlier| tied_operand(ir, op, earlier) != Some(other));
                let alike = (0..arguments.len()).filter(|&other| arguments[other] == tied);
                if alike.min_by_key(|&other| !is_free(other)) != Some(tie) {
                    printer.raw(format_args!(" at {tie}"));
                }
                if ir.ty(tied) != ir.ty(result) {
                    printer.raw(format_args!(" as {}", ir.ty(result)));
                }
            }
            None => printer.ty(ir.ty(result)),
        }
        print_dims(printer, dims[index]);
    });
}

/// `(%a: type, ..) { .. }`.
pub(crate) const BODY: Directive = Directive {
    name: "Body",
    parse: |parser, state, names| {
        let args = parser.delimited("(", ")", Parser::argument)?;
        state.add_region(names[0], parser.region(state.def, Some(&args))?);
        Ok(())
    },
    print: |printer, op, _| {
        let region = printer.ir.regions(op)[0];
        printer.newline();
        printer.raw("    ");
        print_arguments(printer, region);
        printer.region(region, false);
    },
};

fn print_arguments(printer: &mut Printer, region: Region) {
    let ir = printer.ir;
    let args = ir.blocks(region).first().map_or(&[][..], |&block| ir.args(block));
    printer.delimited("(", ")", args.iter().copied(), Printer::argument);
}

/// An optional last region, as `count(%workload: index) -> (index, index, index) { .. }`.
pub(crate) const COUNT: Directive = Directive {
    name: "Count",
    parse: |parser, state, names| parse_count(parser, state, "count", names[0]),
    print: |printer, op, _| print_count(printer, op, "count"),
};

/// As [`COUNT`], with the keyword `workgroups`.
pub(crate) const WORKGROUPS: Directive = Directive {
    name: "Workgroups",
    parse: |parser, state, names| parse_count(parser, state, "workgroups", names[0]),
    print: |printer, op, _| print_count(printer, op, "workgroups"),
};

fn parse_count(parser: &mut Parser, state: &mut OpState, keyword: &str, region: &str) -> Result<()> {
    if parser.eat(keyword) {
        let args = parser.delimited("(", ")", Parser::argument)?;
        parser.expect("->")?;
        let start = parser.offset();
        if parser.result_types()? != [Type::Index, Type::Index, Type::Index] {
            return Err(parser.error_at(start, "a workgroup count is (index, index, index)"));
        }
        state.add_region(region, parser.region(state.def, Some(&args))?);
    }
    Ok(())
}

fn print_count(printer: &mut Printer, op: Op, keyword: &str) {
    let ir = printer.ir;
    if let Some(&region) = ir.regions(op).last().filter(|&&region| !ir.blocks(region).is_empty()) {
        printer.literal(keyword);
        print_arguments(printer, region);
        printer.raw(" -> (index, index, index)");
        printer.region(region, false);
    }
}

/// Checks the op's last region, if it has a block, against the workload where that is known.
pub(crate) fn verify_count(ir: &Ir, op: Op, workload: Option<&[Value]>) -> Verdict {
    let Some(&block) = ir.regions(op).last().and_then(|&region| ir.blocks(region).first()) else { return Ok(()) };
    let all_indices = |values: &[Value]| values.iter().all(|&value| ir.ty(value).is_index());
    let (args, counts) = (ir.args(block), ir.operands(ir.terminator(block)));
    ensure!(
        all_indices(args) && workload.is_none_or(|workload| workload.len() == args.len()),
        "needs its count region to take the workload"
    );
    ensure!(counts.len() == 3 && all_indices(counts), "needs its count region to return three indices");
    Ok(())
}

/// `@function` or `@function as("name")`, given the name and the reference.
pub(crate) const SYMBOL_ALIAS: Directive = Directive {
    name: "SymbolAlias",
    parse: |parser, state, names| {
        let mut name = parser.symbol_name()?;
        state.attrs.set(names[1], Attr::symbol(&name));
        if parser.eat("as") {
            parser.expect("(")?;
            name = parser.string()?;
            parser.expect(")")?;
        }
        state.attrs.set(names[0], name);
        Ok(())
    },
    print: |printer, op, names| {
        let ir = printer.ir;
        let name = ir.str_attr(op, names[0]).unwrap_or_default();
        let function = ir.attr(op, names[1]).and_then(Attr::as_symbol).unwrap_or_default();
        printer.space();
        printer.symbol_name(function);
        if name != function {
            printer.delimited(" as(", ")", [name], Printer::string);
        }
    },
};

/// `@executable::@export`, or several between braces, stored as an array.
pub(crate) const ENTRY_POINTS: Directive = Directive {
    name: "EntryPoints",
    parse: |parser, state, names| {
        let entry = |parser: &mut Parser| parser.attr_of_kind(tilery_ir::definition::AttrKind::Symbol);
        let entries = if parser.at("{") { parser.delimited("{", "}", entry)? } else { vec![entry(parser)?] };
        state.attrs.set(names[0], Attr::array(entries));
        Ok(())
    },
    print: |printer, op, names| {
        printer.space();
        let entries = printer.ir.attr(op, names[0]).and_then(Attr::as_array).unwrap_or_default();
        let (open, close) = if entries.len() == 1 { ("", "") } else { ("{", "}") };
        printer.delimited(open, close, entries, Printer::attribute);
    },
};
