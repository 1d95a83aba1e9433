//! The `transform` dialect: scripts whose values are handles to ops of the program that they rewrite.

pub mod matchers;
pub mod passes;
pub mod structured;
pub mod tiling;

use crate::function;
use tilery_ir::definition::{AttrKind, Port, TypeRule, Verdict, attr, many, one, optional_attr, same_as};
use tilery_ir::{Attr, Dialect, Ir, Op, OpDef, ParametricDef, Type, ensure};

pub static ANY_OP: ParametricDef = ParametricDef::new("transform.any_op", "A handle to ops of any kind");
pub static NAMED_OP: ParametricDef = ParametricDef::new("transform.op", "A handle to ops of one name")
    .params(&[attr("name", AttrKind::Str)])
    .format("`<` $name `>`");
pub static ANY_VALUE: ParametricDef = ParametricDef::new("transform.any_value", "A handle to values");
pub static ANY_PARAM: ParametricDef = ParametricDef::new("transform.any_param", "A list of attributes");
pub static TYPED_PARAM: ParametricDef = ParametricDef::new("transform.param", "A list of integers of one type")
    .params(&[attr("type", AttrKind::Type)])
    .format("`<` $type `>`");

/// Marks a sequence that a tuning spec runs on each kernel.
pub const ENTRYPOINT_ATTR: &str = "iree_codegen.tuning_spec_entrypoint";

fn is_among(ty: &Type, defs: &[&ParametricDef]) -> bool {
    defs.iter().any(|def| ty.as_instance(def).is_some())
}

/// Whether both types stand for ops, both for values or both for attributes.
fn are_of_one_kind(first: &Type, second: &Type) -> bool {
    let kinds: [&[&ParametricDef]; 3] = [&[&ANY_OP, &NAMED_OP], &[&ANY_VALUE], &[&ANY_PARAM, &TYPED_PARAM]];
    kinds.iter().any(|kind| is_among(first, kind) && is_among(second, kind))
}

pub fn is_param(ty: &Type) -> bool {
    is_among(ty, &[&ANY_PARAM, &TYPED_PARAM])
}

const HANDLE: TypeRule = TypeRule::Such("a handle to ops", |ty| is_among(ty, &[&ANY_OP, &NAMED_OP]));
const VALUES: TypeRule = TypeRule::Such("a handle to values", |ty| is_among(ty, &[&ANY_VALUE]));
const PARAM: TypeRule = TypeRule::Such("a parameter", is_param);
const HANDLE_OR_PARAM: TypeRule = TypeRule::Such("a handle or a parameter", |ty| {
    is_among(ty, &[&ANY_OP, &NAMED_OP, &ANY_VALUE, &ANY_PARAM, &TYPED_PARAM])
});

const NAMES: AttrKind = AttrKind::Such("an array of names", |names| {
    names.as_array().is_some_and(|names| names.iter().all(|name| name.as_str().is_some()))
});

/// The name that every op behind a handle of this type has, if the type says.
pub fn required_name(handle: &Type) -> Option<&str> {
    handle.as_instance(&NAMED_OP)?.get("name")?.as_str()
}

/// An op that replaces each op behind its handle, and gives a handle to the replacements.
const fn rewrite(name: &'static str, summary: &'static str) -> OpDef {
    const TARGET: &[Port] = &[one("target", HANDLE)];
    const TRANSFORMED: &[Port] = &[one("transformed", HANDLE)];
    OpDef::new(name, summary)
        .operands(TARGET)
        .results(TRANSFORMED)
        .format("$target attr-dict `:` functional-type($target, $transformed)")
}

crate::define_ops! { OPS:
    NAMED_SEQUENCE = function::define("transform.named_sequence", "A script that can be run or included by name")
        .verify(verify_sequence);
    YIELD = function::define_return("transform.yield", "Ends a script")
        .parents(&["transform.named_sequence", "transform.iree.match.cast_compatible_dag_from_root", "transform.iree.match.regions"]);
    SPLIT_HANDLE = OpDef::new("transform.split_handle", "Gives a handle for each entry of one")
        .operands(&[one("handle", HANDLE_OR_PARAM)])
        .attrs(&[
            optional_attr("pass_through_empty_handle", AttrKind::Bool),
            optional_attr("fail_on_payload_too_small", AttrKind::Bool),
            optional_attr("overflow_result", AttrKind::I64),
        ])
        .results(&[many("results", HANDLE_OR_PARAM)])
        .format("$handle attr-dict `:` functional-type($handle, $results)")
        .verify(|ir, op| {
            let is_result = |at: i64| (0..ir.results(op).len() as i64).contains(&at);
            ensure!(ir.int_attr(op, "overflow_result").is_none_or(is_result), "has an overflow_result that is no result");
            Ok(())
        });
    MERGE_HANDLES = OpDef::new("transform.merge_handles", "Joins handles")
        .operands(&[one("first", same_as("result")), many("others", same_as("result"))])
        .attrs(&[optional_attr("deduplicate", AttrKind::Unit)])
        .results(&[one("result", HANDLE_OR_PARAM)])
        .format("(`deduplicate` $deduplicate^)? $first (`,` $others^)? attr-dict `:` type($result)");
    CAST = OpDef::new("transform.cast", "Gives a handle another type")
        .operands(&[one("input", HANDLE)])
        .results(&[one("output", HANDLE)])
        .format("$input attr-dict `:` type($input) `to` type($output)");
    INCLUDE = OpDef::new("transform.include", "Runs a named sequence")
        .attrs(&[attr("target", AttrKind::Symbol), attr("failure_propagation_mode", FAILURES)])
        .operands(&[many("operands", HANDLE_OR_PARAM)])
        .results(&[many("results", HANDLE_OR_PARAM)])
        .format("$target `failures` `(` $failure_propagation_mode `)` ` ` `(` $operands `)` attr-dict `:` \
                 functional-type($operands, $results)")
        .verify_symbol("target", verify_include);
    MATCH = OpDef::new("transform.structured.match", "Finds ops by name, attributes and result type")
        .attrs(&[
            optional_attr("ops", NAMES),
            optional_attr("interface", AttrKind::OneOf(&["LinalgOp", "TilingInterface", "LoopLikeInterface"])),
            optional_attr("op_attrs", AttrKind::Dict),
            optional_attr("filter_result_type", AttrKind::Type),
        ])
        .operands(&[one("target", HANDLE)])
        .results(&[one("results", HANDLE)])
        .format("(`ops` `` `{` $ops^ `}`)? (`interface` `` `{` `` $interface^ `` `}`)? \
                 (`attributes` $op_attrs^)? (`filter_result_type` `=` $filter_result_type^)? \
                 `in` $target attr-dict `:` functional-type($target, $results)");
    FORALL_TO_FLOW = rewrite("transform.iree.forall_to_flow", "Makes an scf.forall a dispatch with a workgroup for each trip");
    REGION_TO_WORKGROUPS = rewrite("transform.iree.region_to_workgroups", "Isolates a flow.dispatch.region");
}

fn verify_sequence(ir: &Ir, op: Op) -> Verdict {
    function::verify(ir, op)?;
    let Some(mark) = ir.attr(op, ENTRYPOINT_ATTR) else { return Ok(()) };
    ensure!(*mark == Attr::Unit, "needs '{ENTRYPOINT_ATTR}' to have no value");
    let (ty, is_one_handle) =
        (function::signature(ir, op), |types: &[Type]| matches!(types, [ty] if is_among(ty, &[&ANY_OP])));
    let fits = is_one_handle(&ty.inputs) && is_one_handle(&ty.results);
    ensure!(fits, "is the entry point of a tuning spec, so it must take one !transform.any_op and return one");
    Ok(())
}

fn verify_include(ir: &Ir, op: Op, sequence: Op) -> Verdict {
    ensure!(ir.is(sequence, &NAMED_SEQUENCE), "can include only a transform.named_sequence");
    let wanted = function::signature(ir, sequence);
    let fits = ir.types(ir.operands(op)) == wanted.inputs && ir.types(ir.results(op)) == wanted.results;
    ensure!(fits, "needs the types of its sequence, which takes {:?} and gives {:?}", wanted.inputs, wanted.results);
    Ok(())
}

/// As MLIR stores it: 1 passes a failure on, and 2 goes on after it.
const FAILURES: AttrKind = AttrKind::Custom(
    |parser| Ok(Attr::i32(parser.one_of(&["propagate", "suppress"])? as i32 + 1)),
    |printer, mode| printer.raw(if mode.as_int() == Some(SUPPRESS) { "suppress" } else { "propagate" }),
);
pub const SUPPRESS: i64 = 2;

pub(crate) fn dialect() -> Dialect {
    let types = vec![&ANY_OP, &NAMED_OP, &ANY_VALUE, &ANY_PARAM, &TYPED_PARAM];
    Dialect {
        ops: [OPS, matchers::OPS, passes::OPS, structured::OPS, tiling::OPS].concat(),
        types,
        ..Dialect::default()
    }
}
