//! The `func` dialect. The accessors for any function are in [`crate::function`].

use crate::function;
use tilery_ir::definition::{ANY, AttrKind, Directive, TypeRule, Verdict, attr, many, one};
use tilery_ir::parse::{OpState, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{Builder, Dialect, InsertPoint, Ir, Op, OpDef, Result, Traits, Type, Value, ensure};

const FUNCTION: TypeRule = TypeRule::Such("a function", |ty| ty.as_function().is_some());

crate::define_ops! { OPS:
    FUNC = function::define("func.func", "A function").default_dialect("func");
    CALL = function::define_call("func.call", "Calls a function");
    CONSTANT = OpDef::new("func.constant", "A function as a value")
        .pure()
        .attrs(&[attr("value", AttrKind::Symbol)])
        .results(&[one("result", FUNCTION)])
        .format("attr-dict $value `:` type($result)")
        .verify_symbol("value", verify_constant);
    CALL_INDIRECT = OpDef::new("func.call_indirect", "Calls a function that is a value")
        .operands(&[one("callee", FUNCTION), many("callee_operands", ANY)])
        .results(&[many("results", ANY)])
        .format("$callee `(` $callee_operands `)` attr-dict `:` custom<CalleeType>(type($callee))")
        .directives(&[Directive { name: "CalleeType", parse: parse_callee_type, print: print_callee_type }])
        .verify(verify_indirect_call)
        .fold(fold_indirect_call);
    RETURN = function::define_return("func.return", "Leaves a function").parents(&["func.func"]);
}

pub(crate) fn dialect() -> Dialect {
    Dialect { ops: OPS.to_vec(), ..Dialect::default() }
}

/// A public function with an empty entry block, which is `ir.body(function)`.
pub fn build(b: &mut Builder, name: &str, inputs: &[Type], results: &[Type]) -> Op {
    function::build(b, &FUNC, name, inputs, results)
}

/// A public function that returns what `body` makes of its arguments.
pub fn build_with(
    b: &mut Builder,
    name: &str,
    inputs: &[Type],
    body: impl FnOnce(&mut Builder, &[Value]) -> Vec<Value>,
) -> Op {
    let op = build(b, name, inputs, &[]);
    let (entry, args) = (b.body(op), b.args(b.body(op)).to_vec());
    let mut inside = b.at(InsertPoint::End(entry));
    let returned = body(&mut inside, &args);
    ret(&mut inside, &returned);
    let results = b.types(&returned);
    function::set_signature(b, op, inputs.to_vec(), results);
    op
}

pub fn ret(b: &mut Builder, values: &[Value]) -> Op {
    b.op(&RETURN).operands(values).build()
}

pub fn call(b: &mut Builder, callee: &str, args: &[Value], results: &[Type]) -> Vec<Value> {
    function::build_call(b, &CALL, callee, args, results)
}

fn verify_constant(ir: &Ir, op: Op, target: Op) -> Verdict {
    let (name, ty) = (ir.symbol_name(target).unwrap_or_default(), ir.ty(ir.result(op)));
    ensure!(ir.has(target, Traits::FUNCTION), "names @{name}, which is not a function");
    ensure!(ty.as_function() == Some(function::signature(ir, target)), "has the type {ty}, which @{name} has not");
    Ok(())
}

fn verify_indirect_call(ir: &Ir, op: Op) -> Verdict {
    let used = Type::function(ir.types(ir.port(op, "callee_operands")), ir.types(ir.results(op)));
    let given = ir.ty(ir.operand(op, 0));
    ensure!(*given == used, "calls a function of the type {given} as {used}");
    Ok(())
}

fn fold_indirect_call(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let name = b.attr(b.produced_by(b.operand(op, 0), &CONSTANT)?, "value")?.as_symbol()?.to_string();
    let (args, results) = (b.port(op, "callee_operands").to_vec(), b.types(b.results(op)));
    Some(call(b, &name, &args, &results))
}

fn parse_callee_type(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    let (inputs, results) = parser.functional_type()?;
    state.add_types("callee", [Type::function(inputs.clone(), results.clone())]);
    state.add_types("callee_operands", inputs);
    state.add_types("results", results);
    Ok(())
}

fn print_callee_type(printer: &mut Printer, op: Op, _: &[&'static str]) {
    printer.space();
    printer.value_types(printer.ir.port(op, "callee"));
}
