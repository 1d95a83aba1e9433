//! Work on resources as values: each result is new, but for a tied one, which takes over its operand's bytes.

use super::{BYTES, PATTERN, verify_export};
use crate::flow::syntax::{SHAPED_FUNCTION_TYPE, SIZED_RESULTS, verify_dims, verify_ties};
use tilery_ir::definition::{ANY, AttrKind, INDEX, Verdict, attr, many, one, optional_attr};
use tilery_ir::{Ir, Op, OpDef, Traits, ensure};

// None is pure: merging two equal values would undo the copy that lets one of them be updated.
crate::define_ops! { ASYNC_OPS:
    ASYNC_ALLOCA = OpDef::new("stream.async.alloca", "A value with undefined contents")
        .with(Traits::ERASABLE)
        .operands(&[one("result_sizes", INDEX)])
        .results(&[one("result", BYTES)])
        .format("attr-dict `:` type($result) `{` $result_sizes `}`");
    ASYNC_SPLAT = OpDef::new("stream.async.splat", "A value that repeats four bytes; its size is a multiple of four")
        .with(Traits::ERASABLE)
        .operands(&[one("pattern", PATTERN), one("result_sizes", INDEX)])
        .results(&[one("result", BYTES)])
        .format("$pattern attr-dict `:` type($pattern) `->` type($result) `{` $result_sizes `}`");
    ASYNC_CLONE = OpDef::new("stream.async.clone", "A copy of a value")
        .with(Traits::ERASABLE)
        .operands(&[one("source", BYTES), one("result_sizes", INDEX)])
        .results(&[one("result", BYTES)])
        .format("$source attr-dict `:` type($result) `{` $result_sizes `}`");
    ASYNC_DISPATCH = OpDef::new("stream.async.dispatch", "Runs an export of an executable on values")
        .with(Traits::ERASABLE)
        .operands(&[many("workload", INDEX), many("arguments", ANY), many("argument_sizes", INDEX), many("result_sizes", INDEX)])
        .results(&[many("results", BYTES)])
        .attrs(&[attr("entry_point", AttrKind::Symbol), optional_attr("tied_operands", AttrKind::Array)])
        .format("$entry_point (`[` $workload^ `]`)? `(` $arguments `)` attr-dict `:` \
                 custom<ShapedFunctionType>(type($arguments), $argument_sizes, type($results), $result_sizes, $tied_operands)")
        .directives(&[SHAPED_FUNCTION_TYPE])
        .verify(verify_dispatch)
        .verify_symbol("entry_point", verify_export);
    ASYNC_EXECUTE = OpDef::new("stream.async.execute", "Work that runs without the host, and the values that outlive it")
        .with(Traits::RECURSIVE_EFFECTS.and(Traits::SINGLE_BLOCK))
        .operands(&[many("result_sizes", INDEX)])
        .results(&[many("results", BYTES)])
        .regions(&["body"])
        .format("custom<SizedResults>(type($results), $result_sizes) attr-dict-with-keyword $body")
        .directives(&[SIZED_RESULTS])
        .verify(verify_execute);
    YIELD = OpDef::new("stream.yield", "The values that outlive a stream.async.execute")
        .terminator()
        .parents(&["stream.async.execute"])
        .operands(&[many("operands", BYTES)])
        .format("attr-dict ($operands^ `:` type($operands))?");
}

/// Whether the op belongs in a `stream.async.execute`. Its port `result_sizes` has the size of each result.
pub fn is_async_work(ir: &Ir, op: Op) -> bool {
    [&ASYNC_ALLOCA, &ASYNC_SPLAT, &ASYNC_CLONE, &ASYNC_DISPATCH, &super::ASYNC_COLLECTIVE].contains(&ir.def(op))
}

fn verify_dispatch(ir: &Ir, op: Op) -> Verdict {
    let fits = |&argument: &_| ir.ty(argument).is_scalar() || super::is_resource(ir.ty(argument));
    ensure!(ir.port(op, "arguments").iter().all(fits), "takes only scalars and resources");
    verify_dims(ir, op, "arguments", "argument_sizes")?;
    verify_dims(ir, op, "results", "result_sizes")?;
    verify_ties(ir, op)
}

fn verify_execute(ir: &Ir, op: Op) -> Verdict {
    let body = ir.child_blocks(op).next().ok_or("needs a body")?;
    let end = ir.terminator(body);
    ensure!(ir.is(end, &YIELD) && ir.operands(end).len() == ir.results(op).len(), "must yield each of its results");
    ensure!(ir.args(body).is_empty(), "needs a body without arguments");
    ensure!(ir.iter_ops(body).all(|inner| inner == end || is_async_work(ir, inner)), "can hold only stream.async ops");
    verify_dims(ir, op, "results", "result_sizes")
}
