//! What the functions, calls and returns of every dialect share: syntax, checks and accessors.

use tilery_ir::definition::{ANY, AttrKind, AttrSpec, Directive, Port, Verdict, attr, many, optional_attr};
use tilery_ir::parse::{Argument, OpState, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{Attr, Attrs, Builder, FunctionType, Ir, Op, OpDef, Result, Traits, Type, Value, ensure};

pub const VISIBILITY: AttrSpec = optional_attr("sym_visibility", AttrKind::OneOf(&["public", "private", "nested"]));

pub const FUNCTION_TYPE: AttrSpec =
    attr("function_type", AttrKind::Such("a function type", |ty| ty.as_type().and_then(Type::as_function).is_some()));

pub(crate) const DICTIONARIES: AttrKind = AttrKind::Such("an array of dictionaries", |list| {
    list.as_array().is_some_and(|list| list.iter().all(|entry| entry.as_dict().is_some()))
});

pub const ATTRS: &[AttrSpec] = &[
    attr("sym_name", AttrKind::SymbolName),
    VISIBILITY,
    FUNCTION_TYPE,
    optional_attr("arg_attrs", DICTIONARIES),
    optional_attr("res_attrs", DICTIONARIES),
];

const OPERANDS: &[Port] = &[many("operands", ANY)];

/// `(%a: T {..}) -> (U {..}) attributes {..} { body }`, or the same with bare types and no body.
pub const SIGNATURE: Directive = Directive { name: "Signature", parse: parse_signature, print: print_signature };

/// A function op. Without a block in its region it is a declaration.
pub const fn define(name: &'static str, summary: &'static str) -> OpDef {
    OpDef::new(name, summary)
        .with(Traits::FUNCTION.and(Traits::ISOLATED))
        .attrs(ATTRS)
        .regions(&["body"])
        .format("($sym_visibility^)? $sym_name custom<Signature>($function_type)")
        .directives(&[SIGNATURE])
        .verify(verify)
}

pub const fn define_call(name: &'static str, summary: &'static str) -> OpDef {
    const CALLEE: &[AttrSpec] = &[attr("callee", AttrKind::Symbol)];
    const RESULTS: &[Port] = &[many("results", ANY)];
    OpDef::new(name, summary)
        .with(Traits::CALL)
        .attrs(CALLEE)
        .operands(OPERANDS)
        .results(RESULTS)
        .format("$callee `(` $operands `)` attr-dict `:` functional-type($operands, $results)")
        .verify_symbol("callee", verify_call)
}

pub const fn define_return(name: &'static str, summary: &'static str) -> OpDef {
    OpDef::new(name, summary)
        .terminator()
        .with(Traits::RETURN)
        .operands(OPERANDS)
        .format("attr-dict ($operands^ `:` type($operands))?")
        .verify(verify_return)
}

pub fn signature(ir: &Ir, function: Op) -> &FunctionType {
    let ty = ir.attr(function, "function_type").and_then(Attr::as_type);
    ty.and_then(Type::as_function).expect("a function has a function type")
}

pub fn set_signature(ir: &mut Ir, function: Op, inputs: Vec<Type>, results: Vec<Type>) {
    ir.set_attr(function, "function_type", Type::function(inputs, results));
}

pub fn has_body(ir: &Ir, function: Op) -> bool {
    !ir.blocks(ir.regions(function)[0]).is_empty()
}

/// The name of the function that a call calls.
pub fn callee(ir: &Ir, call: Op) -> &str {
    ir.attr(call, "callee").and_then(Attr::as_symbol).expect("a call has a callee")
}

/// The ops that leave the function.
pub fn returns(ir: &Ir, function: Op) -> Vec<Op> {
    ir.child_blocks(function).filter_map(|block| ir.last_op(block)).filter(|&op| ir.has(op, Traits::RETURN)).collect()
}

pub fn arg_attrs(ir: &Ir, function: Op, index: usize) -> Option<&Attrs> {
    ir.attr(function, "arg_attrs")?.as_array()?.get(index)?.as_dict().filter(|attrs| !attrs.is_empty())
}

pub fn result_attrs(ir: &Ir, function: Op, index: usize) -> Option<&Attrs> {
    ir.attr(function, "res_attrs")?.as_array()?.get(index)?.as_dict().filter(|attrs| !attrs.is_empty())
}

pub fn set_arg_attr(ir: &mut Ir, function: Op, index: usize, name: &'static str, value: impl Into<Attr>) {
    let count = signature(ir, function).inputs.len();
    let mut all: Vec<Attrs> = (0..count).map(|n| arg_attrs(ir, function, n).cloned().unwrap_or_default()).collect();
    all[index].set(name, value);
    ir.set_attr(function, "arg_attrs", Attr::array(all));
}

pub fn set_result_attr(ir: &mut Ir, function: Op, index: usize, name: &'static str, value: impl Into<Attr>) {
    let count = signature(ir, function).results.len();
    let mut all: Vec<Attrs> = (0..count).map(|n| result_attrs(ir, function, n).cloned().unwrap_or_default()).collect();
    all[index].set(name, value);
    ir.set_attr(function, "res_attrs", Attr::array(all));
}

/// A public function with an empty entry block, which is `ir.body(function)`.
pub fn build(b: &mut Builder, def: &'static OpDef, name: &str, inputs: &[Type], results: &[Type]) -> Op {
    let body = b.region(inputs, |_, _| {});
    let ty = Type::function(inputs.to_vec(), results.to_vec());
    b.op(def).attr("sym_name", name).attr("function_type", ty).region(body).build()
}

pub fn build_call(b: &mut Builder, def: &'static OpDef, callee: &str, args: &[Value], results: &[Type]) -> Vec<Value> {
    let call = b.op(def).attr("callee", Attr::symbol(callee)).operands(args).results(results.to_vec()).build();
    b.results(call).to_vec()
}

pub fn verify(ir: &Ir, function: Op) -> Verdict {
    let FunctionType { inputs, results } = signature(ir, function);
    for (name, count) in [("arg_attrs", inputs.len()), ("res_attrs", results.len())] {
        let given = ir.attr(function, name).and_then(Attr::as_array).map_or(count, <[Attr]>::len);
        ensure!(given == count, "needs {count} entries in '{name}', but has {given}");
    }
    if has_body(ir, function) {
        let args = ir.types(ir.args(ir.body(function)));
        ensure!(args == *inputs, "takes {inputs:?}, but its entry block takes {args:?}");
    }
    Ok(())
}

pub fn verify_return(ir: &Ir, op: Op) -> Verdict {
    let Some(function) = ir.parent(op).filter(|&parent| ir.has(parent, Traits::FUNCTION)) else { return Ok(()) };
    let (given, wanted) = (ir.types(ir.operands(op)), &signature(ir, function).results);
    ensure!(given == *wanted, "returns {given:?} from a function whose results are {wanted:?}");
    Ok(())
}

pub fn verify_call(ir: &Ir, call: Op, target: Op) -> Verdict {
    let name = callee(ir, call);
    ensure!(ir.has(target, Traits::FUNCTION), "calls @{name}, which is not a function");
    let FunctionType { inputs, results } = signature(ir, target);
    let (passed, taken) = (ir.types(ir.operands(call)), ir.types(ir.results(call)));
    ensure!(passed == *inputs, "passes {passed:?} to @{name}, which takes {inputs:?}");
    ensure!(taken == *results, "expects {taken:?} from @{name}, which returns {results:?}");
    Ok(())
}

fn parse_typed_entry(parser: &mut Parser) -> Result<(Type, Attrs)> {
    let entry = (parser.ty()?, parser.optional_attr_dict()?);
    parser.skip_location()?;
    Ok(entry)
}

/// For each result of a `util.func`, the argument whose memory it takes over, or -1.
pub const TIED_OPERANDS: &str = "tied_operands";

/// The ties that a signature without any implies, as IREE reads it.
fn untied(def: &OpDef, results: usize) -> Option<Attr> {
    (def == &crate::util::FUNC && results > 0).then(|| Attr::array(vec![Attr::index(-1); results]))
}

fn parse_signature(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    let (start, mut named) = (parser.offset(), Vec::<Argument>::new());
    let inputs = parser.delimited("(", ")", |parser| {
        if !parser.at("%") {
            return parse_typed_entry(parser);
        }
        let argument = parser.argument()?;
        named.push(argument.clone());
        Ok((argument.ty, argument.attrs))
    })?;
    if !named.is_empty() && named.len() != inputs.len() {
        return Err(parser.error_at(start, "either all arguments have names or none has"));
    }
    let results = match parser.eat("->") {
        false => Vec::new(),
        true if parser.at("(") => parser.delimited("(", ")", parse_typed_entry)?,
        true => vec![(parser.ty()?, Attrs::default())],
    };
    let mut types = |name: &'static str, entries: Vec<(Type, Attrs)>| {
        let (types, attrs): (Vec<Type>, Vec<Attrs>) = entries.into_iter().unzip();
        if attrs.iter().any(|attrs| !attrs.is_empty()) {
            state.attrs.set(name, Attr::array(attrs));
        }
        types
    };
    let ties = untied(state.def, results.len());
    let ty = Type::function(types("arg_attrs", inputs), types("res_attrs", results));
    state.attrs.set("function_type", ty);
    ties.into_iter().for_each(|ties| state.attrs.set(TIED_OPERANDS, ties));
    if parser.eat("attributes") {
        state.attrs.extend(parser.attr_dict()?);
    }
    if parser.at("{") && !parser.at("{-#") {
        let (start, body) = (parser.offset(), parser.region(state.def, Some(&named))?);
        if parser.ir.blocks(body).is_empty() {
            return Err(parser.error_at(start, "a function's body cannot be empty"));
        }
        state.add_region(state.def.regions[0], body);
    }
    Ok(())
}

fn print_signature(printer: &mut Printer, function: Op, _: &[&'static str]) {
    fn print_attrs(printer: &mut Printer, attrs: Option<&Attrs>) {
        if let Some(attrs) = attrs {
            printer.space();
            printer.dict(attrs.iter());
        }
    }
    let ir = printer.ir;
    let FunctionType { inputs, results } = signature(ir, function);
    printer.delimited("(", ")", inputs.iter().enumerate(), |printer, (index, ty)| {
        match ir.child_blocks(function).next().and_then(|entry| ir.args(entry).get(index)) {
            Some(&arg) => printer.argument(arg),
            None => printer.ty(ty),
        }
        print_attrs(printer, arg_attrs(ir, function, index));
    });
    if (0..results.len()).any(|index| result_attrs(ir, function, index).is_some()) {
        printer.delimited(" -> (", ")", results.iter().enumerate(), |printer, (index, ty)| {
            printer.ty(ty);
            print_attrs(printer, result_attrs(ir, function, index));
        });
    } else if !results.is_empty() {
        printer.raw(" -> ");
        printer.result_types(results);
    }
    let is_implied = ir.attr(function, TIED_OPERANDS) == untied(ir.def(function), results.len()).as_ref();
    let spelled = ATTRS.iter().map(|spec| spec.name).chain(is_implied.then_some(TIED_OPERANDS));
    printer.attr_dict(function, &spelled.collect::<Vec<_>>(), "attributes ");
    if has_body(ir, function) {
        printer.region(ir.regions(function)[0], false);
    }
}
