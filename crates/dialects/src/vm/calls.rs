//! Control flow: branches, calls, returns and failures.

use super::syntax::{BRANCH_CASES, FAILURE, SEGMENTED_CALL};
use super::types::ANY_VALUE;
use super::{FUNC, IMPORT};
use crate::function::{self, signature};
use tilery_ir::definition::{
    AttrKind, AttrSpec, I32, Port, Successor, Verdict, attr, many, one, optional_attr, successor,
};
use tilery_ir::{Attr, Ir, Op, OpDef, Traits, Type, ensure};

/// The segment size of a parameter that is not a list.
pub const FIXED: i64 = -1;

const OPERANDS: &[Port] = &[many("operands", ANY_VALUE)];
const RESULTS: &[Port] = &[many("results", ANY_VALUE)];
const MESSAGE: &[AttrSpec] = &[optional_attr("message", AttrKind::Str)];

crate::define_ops! { OPS:
    BR = OpDef::new("vm.br", "Continues in another block")
        .terminator()
        .operands(&[many("destOperands", ANY_VALUE)])
        .successors(&[successor("dest", "destOperands")])
        .format("$dest (`(` $destOperands^ `:` type($destOperands) `)`)? attr-dict");
    COND_BR = OpDef::new("vm.cond_br", "Continues in the first block if the condition is not zero, else in the second")
        .terminator()
        .operands(&[one("condition", I32), many("trueDestOperands", ANY_VALUE), many("falseDestOperands", ANY_VALUE)])
        .successors(&[successor("trueDest", "trueDestOperands"), successor("falseDest", "falseDestOperands")])
        .format("$condition `,` $trueDest (`(` $trueDestOperands^ `:` type($trueDestOperands) `)`)? `,` \
            $falseDest (`(` $falseDestOperands^ `:` type($falseDestOperands) `)`)? attr-dict");
    BR_TABLE = OpDef::new("vm.br_table", "Continues in the block with the given number, or in a default one")
        .terminator()
        .operands(&[one("index", I32), many("defaultOperands", ANY_VALUE), many("caseOperands", ANY_VALUE)])
        .successors(&[
            successor("defaultDestination", "defaultOperands"),
            Successor { name: "caseDestinations", operands: "caseOperands", segments: Some("case_operand_segments") },
        ])
        .format("$index custom<BranchCases>($case_operand_segments) attr-dict")
        .directives(&[BRANCH_CASES]);
    CALL = OpDef::new("vm.call", "Calls a function or an import")
        .with(Traits::CALL)
        .attrs(&[attr("callee", AttrKind::Symbol)])
        .operands(OPERANDS)
        .results(RESULTS)
        .format("$callee `(` $operands `)` attr-dict `:` functional-type($operands, $results)")
        .verify_symbol("callee", verify_call);
    CALL_VARIADIC = OpDef::new("vm.call.variadic", "Calls an import that takes lists")
        .attrs(&[
            attr("callee", AttrKind::Symbol),
            attr("segment_sizes", AttrKind::Any),
            attr("segment_types", AttrKind::Array),
        ])
        .operands(OPERANDS)
        .results(RESULTS)
        .format("$callee custom<SegmentedCall>($callee, $segment_sizes, $segment_types)")
        .directives(&[SEGMENTED_CALL])
        .verify_symbol("callee", verify_variadic_call);
    RETURN = OpDef::new("vm.return", "Leaves a function")
        .terminator()
        .with(Traits::RETURN)
        .parents(&["vm.func", "vm.initializer"])
        .operands(OPERANDS)
        .format("attr-dict ($operands^ `:` type($operands))?")
        .verify(function::verify_return);
    FAIL = OpDef::new("vm.fail", "Ends the whole call with a status code")
        .with(Traits::TERMINATOR)
        .operands(&[one("status", I32)])
        .attrs(MESSAGE)
        .format("$status (`,` $message^)? attr-dict");
    COND_FAIL = OpDef::new("vm.cond_fail", "Ends the whole call with a status code if the condition is not zero")
        .operands(&[one("condition", I32), one("status", I32)])
        .attrs(MESSAGE)
        .format("custom<Failure>($condition, $status, $message) attr-dict")
        .directives(&[FAILURE]);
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

fn verify_types(ir: &Ir, call: Op, callee: Op, inputs: &[Type]) -> Verdict {
    let (passed, taken) = (ir.types(ir.operands(call)), ir.types(ir.results(call)));
    ensure!(passed == inputs, "passes {passed:?} to a function that takes {inputs:?}");
    let results = &signature(ir, callee).results;
    ensure!(taken == *results, "expects {taken:?} from a function that returns {results:?}");
    Ok(())
}

fn verify_call(ir: &Ir, op: Op, callee: Op) -> Verdict {
    ensure!(ir.is(callee, &FUNC) || ir.is(callee, &IMPORT), "can only call a vm.func or a vm.import");
    let inputs = &signature(ir, callee).inputs;
    let takes_lists = (0..inputs.len()).any(|index| is_variadic_parameter(ir, callee, index));
    ensure!(!takes_lists, "calls an import that takes lists, which needs vm.call.variadic");
    verify_types(ir, op, callee, &inputs.iter().flat_map(tuple_parts).cloned().collect::<Vec<_>>())
}

fn verify_variadic_call(ir: &Ir, op: Op, callee: Op) -> Verdict {
    ensure!(ir.is(callee, &IMPORT), "can only call a vm.import");
    let segments = segments(ir, op).ok_or("needs one segment size and one segment type for each parameter")?;
    let declared = signature(ir, callee).inputs.iter().enumerate();
    let declared = declared.map(|(index, ty)| (is_variadic_parameter(ir, callee, index), ty));
    ensure!(declared.eq(segments.iter().map(|&(size, ty)| (size != FIXED, ty))), "does not match its import");
    let tuples = segments.iter().flat_map(|&(size, ty)| (0..size.abs()).flat_map(|_| tuple_parts(ty)));
    verify_types(ir, op, callee, &tuples.cloned().collect::<Vec<_>>())
}
