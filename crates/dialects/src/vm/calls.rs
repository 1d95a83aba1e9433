//! Control flow: branches, calls, returns and failures.

use super::syntax::{BRANCH_CASES, FAILURE, PROPERTIES, RESULT_TYPES, SEGMENTED_CALL};
use super::types::ANY_VALUE;
use super::{FUNC, IMPORT, folding, is_ref, object_type};
use crate::function::signature;
use tilery_ir::definition::{
    AttrKind, AttrSpec, I32, Port, Successor, Verdict, attr, many, one, optional_attr, resumption, successor,
};
use tilery_ir::{Attr, Ir, Op, OpDef, Traits, Type, Value, ensure};

/// The segment size of a parameter that is not a list.
pub const FIXED: i64 = -1;

const OPERANDS: &[Port] = &[many("operands", ANY_VALUE)];
const RESULTS: &[Port] = &[many("results", ANY_VALUE)];
const BRANCH: &str = "$dest (`(` $destOperands^ `:` type($destOperands) `)`)? attr-dict";
const PASSED: Port = many("destOperands", ANY_VALUE);
const DESTINATION: &[Successor] = &[successor("dest", "destOperands")];
const CALLEE: AttrSpec = attr("callee", AttrKind::Symbol);
const SEGMENT_SIZES: AttrSpec = attr("segment_sizes", AttrKind::Any);
const SEGMENT_TYPES: AttrSpec = attr("segment_types", AttrKind::Array);
const RESUMED_WITH: AttrSpec = attr("result_types", AttrKind::Array);
pub(super) const MESSAGE: &[AttrSpec] = &[optional_attr("message", AttrKind::Str)];

crate::define_ops! { OPS:
    BR = OpDef::new("vm.br", "Continues in another block")
        .terminator()
        .operands(&[PASSED])
        .successors(DESTINATION)
        .format(BRANCH);
    YIELD = OpDef::new("vm.yield", "Lets the host run, and then continues in another block")
        .with(Traits::TERMINATOR)
        .operands(&[PASSED])
        .successors(DESTINATION)
        .format(BRANCH);
    BREAK = OpDef::new("vm.break", "Stops for a debugger, and then continues in another block")
        .with(Traits::TERMINATOR)
        .operands(&[PASSED])
        .successors(DESTINATION)
        .format(BRANCH);
    COND_BREAK = OpDef::new("vm.cond_break", "Stops for a debugger if the condition is not zero, and continues in any case")
        .with(Traits::TERMINATOR)
        .operands(&[one("condition", I32), PASSED])
        .successors(DESTINATION)
        .format("$condition `,` $dest (`(` $destOperands^ `:` type($destOperands) `)`)? attr-dict");
    COND_BR = OpDef::new("vm.cond_br", "Continues in the first block if the condition is not zero, else in the second")
        .terminator()
        .operands(&[one("condition", I32), many("trueDestOperands", ANY_VALUE), many("falseDestOperands", ANY_VALUE)])
        .successors(&[successor("trueDest", "trueDestOperands"), successor("falseDest", "falseDestOperands")])
        .format("$condition `,` $trueDest (`(` $trueDestOperands^ `:` type($trueDestOperands) `)`)? `,` \
            $falseDest (`(` $falseDestOperands^ `:` type($falseDestOperands) `)`)? attr-dict")
        .fold(folding::branch);
    BR_TABLE = OpDef::new("vm.br_table", "Continues in the block with the given number, or in a default one")
        .terminator()
        .operands(&[one("index", I32), many("defaultOperands", ANY_VALUE), many("caseOperands", ANY_VALUE)])
        .successors(&[
            successor("defaultDestination", "defaultOperands"),
            Successor { name: "caseDestinations", operands: "caseOperands", segments: Some("case_operand_segments") },
        ])
        .format("$index custom<BranchCases>($case_operand_segments) attr-dict")
        .directives(&[BRANCH_CASES])
        .fold(folding::branch);
    CALL = OpDef::new("vm.call", "Calls a function or an import")
        .with(Traits::CALL)
        .attrs(&[CALLEE])
        .operands(OPERANDS)
        .results(RESULTS)
        .format("$callee `(` $operands `)` attr-dict `:` functional-type($operands, $results)")
        .verify_symbol("callee", verify_call);
    CALL_VARIADIC = OpDef::new("vm.call.variadic", "Calls an import that takes lists")
        .attrs(&[CALLEE, SEGMENT_SIZES, SEGMENT_TYPES])
        .operands(OPERANDS)
        .results(RESULTS)
        .format("$callee custom<SegmentedCall>($callee, $segment_sizes, $segment_types)")
        .directives(&[SEGMENTED_CALL])
        .verify(verify_segments)
        .verify_symbol("callee", verify_variadic_callee);
    CALL_YIELDABLE = OpDef::new("vm.call.yieldable", "Calls a function that may yield, and passes its results to a block")
        .with(Traits::TERMINATOR)
        .attrs(&[CALLEE, RESUMED_WITH])
        .operands(OPERANDS)
        .successors(&[resumption("dest")])
        .format("$callee `(` $operands `)` attr-dict `:` `(` type($operands) `)` `->` $dest custom<ResultTypes>($result_types)")
        .directives(&[RESULT_TYPES])
        .verify(verify_resumption)
        .verify_symbol("callee", verify_call);
    CALL_VARIADIC_YIELDABLE = OpDef::new("vm.call.variadic.yieldable", "Calls an import that takes lists and may yield")
        .with(Traits::TERMINATOR)
        .attrs(&[CALLEE, SEGMENT_SIZES, SEGMENT_TYPES, RESUMED_WITH])
        .operands(OPERANDS)
        .successors(&[resumption("dest")])
        .format("$callee `(` $operands `)` custom<Properties>($segment_sizes, $segment_types) attr-dict \
            `:` `(` type($operands) `)` `->` $dest custom<ResultTypes>($result_types)")
        .directives(&[PROPERTIES, RESULT_TYPES])
        .verify(|ir, op| verify_resumption(ir, op).and_then(|()| verify_segments(ir, op)))
        .verify_symbol("callee", verify_variadic_callee);
    IMPORT_RESOLVED = OpDef::new("vm.import.resolved", "Gives 1 if an optional import is there, else 0")
        .pure()
        .attrs(&[attr("import", AttrKind::Symbol)])
        .results(&[one("result", I32)])
        .format("$import attr-dict `:` type($result)")
        .verify_symbol("import", |ir, _, import| {
            ensure!(ir.is(import, &IMPORT), "can only ask about a vm.import");
            Ok(())
        });
    RETURN = OpDef::new("vm.return", "Leaves a function")
        .terminator()
        .with(Traits::RETURN)
        .parents(&["vm.func", "vm.initializer"])
        .operands(OPERANDS)
        .format("attr-dict ($operands^ `:` type($operands))?");
    FAIL = OpDef::new("vm.fail", "Ends the whole call with a status code")
        .with(Traits::TERMINATOR)
        .operands(&[one("status", I32)])
        .attrs(MESSAGE)
        .format("$status (`,` $message^)? attr-dict");
    COND_FAIL = OpDef::new("vm.cond_fail", "Ends the whole call with a status code if the condition is not zero")
        .operands(&[one("condition", I32), one("status", I32)])
        .attrs(MESSAGE)
        .format("custom<Failure>($condition, $status, $message) attr-dict")
        .directives(&[FAILURE])
        .fold(folding::conditional_failure);
}

pub(super) fn parameter_attr<'a>(ir: &'a Ir, callee: Op, index: usize, name: &str) -> Option<&'a Attr> {
    ir.attr(callee, "arg_attrs")?.as_array()?.get(index)?.as_dict()?.get(name)
}

pub fn is_variadic_parameter(ir: &Ir, callee: Op, index: usize) -> bool {
    parameter_attr(ir, callee, index, "vm.variadic").is_some()
}

/// The types of the operands that one occurrence of a parameter takes.
pub fn tuple_parts(ty: &Type) -> &[Type] {
    if let Type::Tuple(parts) = ty { parts } else { std::slice::from_ref(ty) }
}

pub(super) fn tuple_width(ty: &Type) -> usize {
    tuple_parts(ty).len()
}

/// For each parameter of a variadic call, its number of tuples (or [`FIXED`]) and its type.
pub fn segments(ir: &Ir, call: Op) -> Option<Vec<(i64, &Type)>> {
    let (sizes, types) = (ir.attr(call, "segment_sizes")?.to_ints()?, ir.attr(call, "segment_types")?.as_array()?);
    if sizes.len() != types.len() || sizes.iter().any(|size| !(FIXED..=i64::from(i16::MAX)).contains(size)) {
        return None;
    }
    sizes.into_iter().zip(types).map(|(size, ty)| Some((size, ty.as_type()?))).collect()
}

/// The op's results, or for a yieldable call the arguments of the block in which it resumes.
pub fn call_results(ir: &Ir, call: Op) -> &[Value] {
    ir.successors(call).first().map_or(ir.results(call), |&block| ir.args(block))
}

fn verify_resumption(ir: &Ir, op: Op) -> Verdict {
    let taken = ir.types(call_results(ir, op));
    let agree = ir.attr(op, "result_types") == Some(&Attr::array(taken.clone()));
    ensure!(agree, "lists other results than the {taken:?} that its block takes");
    Ok(())
}

/// Whether values of the `given` types can stand for the `wanted` ones: any reference can for a `!vm.ref<?>`.
pub fn fit(given: &[Type], wanted: &[Type]) -> bool {
    let fits = |(given, wanted): (&Type, &Type)| given == wanted || (is_ref(given) && object_type(wanted).is_none());
    given.len() == wanted.len() && given.iter().zip(wanted).all(fits)
}

fn verify_types(ir: &Ir, call: Op, callee: Op, inputs: &[Type]) -> Verdict {
    let (passed, taken) = (ir.types(ir.operands(call)), ir.types(call_results(ir, call)));
    ensure!(fit(&passed, inputs), "passes {passed:?} to a function that takes {inputs:?}");
    let results = &signature(ir, callee).results;
    ensure!(fit(results, &taken), "expects {taken:?} from a function that returns {results:?}");
    Ok(())
}

fn verify_call(ir: &Ir, op: Op, callee: Op) -> Verdict {
    ensure!(ir.is(callee, &FUNC) || ir.is(callee, &IMPORT), "can only call a vm.func or a vm.import");
    let inputs = &signature(ir, callee).inputs;
    let takes_lists = (0..inputs.len()).any(|index| is_variadic_parameter(ir, callee, index));
    ensure!(!takes_lists, "calls an import that takes lists, which needs vm.call.variadic");
    verify_types(ir, op, callee, &inputs.iter().flat_map(tuple_parts).cloned().collect::<Vec<_>>())
}

fn segment_operands(segments: &[(i64, &Type)]) -> Vec<Type> {
    segments.iter().flat_map(|&(size, ty)| (0..size.abs()).flat_map(|_| tuple_parts(ty))).cloned().collect()
}

fn verify_segments(ir: &Ir, op: Op) -> Verdict {
    let segments = segments(ir, op).ok_or("needs one segment size and one segment type for each parameter")?;
    let (passed, described) = (ir.types(ir.operands(op)), segment_operands(&segments));
    ensure!(passed == described, "passes {passed:?}, but its segments stand for {described:?}");
    Ok(())
}

fn verify_variadic_callee(ir: &Ir, _: Op, callee: Op) -> Verdict {
    ensure!(ir.is(callee, &IMPORT), "can only call a vm.import");
    Ok(())
}

/// A variadic call's segment sizes as bytecode has them. Text may disagree with the import, but bytecode may not.
pub fn encoded_segments(ir: &Ir, call: Op, import: Op) -> Result<Vec<i64>, String> {
    let (segments, declared) = (segments(ir, call).unwrap_or_default(), &signature(ir, import).inputs);
    ensure!(declared.iter().eq(segments.iter().map(|&(_, ty)| ty)), "does not match its import");
    verify_types(ir, call, import, &segment_operands(&segments))?;
    let sizes = segments.iter().enumerate().map(|(index, &(size, _))| match is_variadic_parameter(ir, import, index) {
        true if size != FIXED => Ok(size),
        false if size.abs() == 1 => Ok(FIXED),
        _ => Err("does not match its import".to_string()),
    });
    sizes.collect()
}
