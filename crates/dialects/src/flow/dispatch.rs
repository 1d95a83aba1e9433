//! A dispatch in its three forms: a region that captures, an isolated region, and a call of an executable.

use super::dispatch_folds::{fold_dispatch, fold_region, fold_tie_shape, fold_workgroups};
use super::syntax::{
    BODY, COUNT, ENTRY_POINTS, SHAPED_FUNCTION_TYPE, SIZED_RESULTS, tied_operand, verify_count, verify_dims,
    verify_shared_ties,
};
use crate::hal::executable::grid_query;
use crate::iree_tensor_ext::{DISPATCH_TENSOR_RULE, tensor_of};
use tilery_ir::definition::{ANY, AttrKind, INDEX, Port, Verdict, attr, many, one, optional_attr, same_as};
use tilery_ir::{Attr, Ir, Op, OpDef, Traits, ensure};

const CALL_PORTS: &[Port] =
    &[many("workload", INDEX), many("arguments", ANY), many("argument_dims", INDEX), many("result_dims", INDEX)];

crate::define_ops! { DISPATCH_OPS:
    DISPATCH_REGION = OpDef::new("flow.dispatch.region", "Ops that will become one dispatch")
        .with(Traits::SELF_CONTAINED.and(Traits::RECURSIVE_EFFECTS).and(Traits::SINGLE_BLOCK))
        .operands(&[many("result_dims", INDEX), many("workload", INDEX)])
        .results(&[many("result", ANY)])
        .regions(&["body", "workgroup_count"])
        .format("(`[` $workload^ `]`)? custom<SizedResults>(type($result), $result_dims) attr-dict-with-keyword \
                 $body custom<Count>($workgroup_count)")
        .directives(&[SIZED_RESULTS, COUNT])
        .verify(verify_region)
        .fold(fold_region);
    /// The body takes the arguments and then the untied results, tensors as dispatch tensors.
    DISPATCH_WORKGROUPS = OpDef::new("flow.dispatch.workgroups", "An isolated body that runs on a grid of workgroups")
        .pure()
        .with(Traits::ISOLATED.and(Traits::SINGLE_BLOCK))
        .operands(CALL_PORTS)
        .results(&[many("results", ANY)])
        .attrs(&[optional_attr("tied_operands", AttrKind::Array)])
        .regions(&["workgroup_body", "workgroup_count"])
        .format("(`[` $workload^ `]`)? `(` $arguments `)` `:` \
                 custom<ShapedFunctionType>(type($arguments), $argument_dims, type($results), $result_dims, $tied_operands) \
                 attr-dict-with-keyword `=` custom<Body>($workgroup_body) custom<Count>($workgroup_count)")
        .directives(&[SHAPED_FUNCTION_TYPE, BODY, COUNT])
        .verify(verify_workgroups)
        .fold(fold_workgroups);
    DISPATCH = OpDef::new("flow.dispatch", "Runs an export of an executable")
        .pure()
        .operands(CALL_PORTS)
        .results(&[many("results", ANY)])
        .attrs(&[
            attr("entry_points", AttrKind::Such("an array of references to exports", are_entry_points)),
            optional_attr("tied_operands", AttrKind::Array),
        ])
        .format("custom<EntryPoints>($entry_points) (`[` $workload^ `]`)? `(` $arguments `)` attr-dict `:` \
                 custom<ShapedFunctionType>(type($arguments), $argument_dims, type($results), $result_dims, $tied_operands)")
        .directives(&[ENTRY_POINTS, SHAPED_FUNCTION_TYPE])
        .verify(verify_call_ports)
        .verify_symbol("entry_points", verify_workload)
        .fold(fold_dispatch);
    WORKGROUP_ID = grid_query("flow.dispatch.workgroup.id", "This workgroup's place along x, y or z");
    WORKGROUP_COUNT = grid_query("flow.dispatch.workgroup.count", "The number of workgroups along x, y or z");
    WORKGROUP_SIZE = grid_query("flow.dispatch.workgroup.size", "A workgroup's invocations along x, y or z");
    DISPATCH_TIE_SHAPE = OpDef::new("flow.dispatch.tie_shape", "Gives a dispatch tensor its dynamic sizes")
        .pure()
        .operands(&[one("operand", same_as("result")), many("dynamic_dims", INDEX)])
        .results(&[one("result", DISPATCH_TENSOR_RULE)])
        .format("$operand attr-dict `:` type($result) (`{` $dynamic_dims^ `}`)?")
        .verify(|ir, op| verify_dims(ir, op, "result", "dynamic_dims"))
        .fold(fold_tie_shape);
    RETURN = OpDef::new("flow.return", "Ends a region of a dispatch")
        .terminator()
        .operands(&[many("operands", ANY)])
        .format("attr-dict ($operands^ `:` type($operands))?");
}

fn are_entry_points(entries: &Attr) -> bool {
    entries.as_array().is_some_and(|all| !all.is_empty() && all.iter().all(|entry| entry.as_symbol_path().is_some()))
}

fn verify_workload(ir: &Ir, op: Op, export: Op) -> Verdict {
    let count = ir.child_blocks(export).next().filter(|_| ir.is(export, &super::EXECUTABLE_EXPORT));
    let (wanted, found) = (count.map(|block| ir.args(block).len()), ir.port(op, "workload").len());
    let name = ir.symbol_name(export).unwrap_or_default();
    match wanted.filter(|&wanted| wanted != found) {
        Some(wanted) => Err(format!("has a workload of {found} values, but @{name} takes {wanted}")),
        None => Ok(()),
    }
}

/// The `@executable::@export` that a verified `flow.dispatch` runs. Any others in its list do the same.
pub fn entry_point(ir: &Ir, dispatch: Op) -> &Attr {
    &ir.attr(dispatch, "entry_points").and_then(Attr::as_array).expect("a dispatch has an entry point")[0]
}

fn verify_region(ir: &Ir, op: Op) -> Verdict {
    verify_dims(ir, op, "result", "result_dims")?;
    let &body = ir.blocks(ir.regions(op)[0]).first().ok_or("needs a body")?;
    ensure!(ir.args(body).is_empty(), "needs a body without arguments");
    ensure!(ir.results(op).iter().all(|&result| ir.ty(result).is_tensor()), "can return only tensors");
    let end = ir.terminator(body);
    ensure!(
        ir.is(end, &RETURN) && ir.types(ir.operands(end)) == ir.types(ir.results(op)),
        "needs its body to end in a flow.return of its result types"
    );
    verify_count(ir, op, Some(ir.port(op, "workload")))
}

fn verify_call_ports(ir: &Ir, op: Op) -> Verdict {
    ensure!(ir.results(op).iter().all(|&result| ir.ty(result).is_tensor()), "can return only tensors");
    verify_dims(ir, op, "arguments", "argument_dims")?;
    verify_dims(ir, op, "results", "result_dims")?;
    verify_shared_ties(ir, op)
}

fn verify_workgroups(ir: &Ir, op: Op) -> Verdict {
    verify_call_ports(ir, op)?;
    let &body = ir.blocks(ir.regions(op)[0]).first().ok_or("needs a body")?;
    let end = ir.terminator(body);
    ensure!(ir.is(end, &RETURN) && ir.operands(end).is_empty(), "needs its body to end in a flow.return of nothing");
    let untied = ir.results(op).iter().enumerate().filter(|&(index, _)| tied_operand(ir, op, index).is_none());
    let outer: Vec<_> = ir.port(op, "arguments").iter().chain(untied.map(|(_, result)| result)).collect();
    let args = ir.args(body);
    ensure!(args.len() == outer.len(), "needs its body to take {} arguments, but it takes {}", outer.len(), args.len());
    for (index, (&arg, &outer)) in args.iter().zip(outer).enumerate() {
        let (inner, outer) = (ir.ty(arg), ir.ty(outer));
        let fits = if outer.is_tensor() { tensor_of(inner) == Some(outer) } else { inner == outer };
        ensure!(fits, "passes {outer} as argument {index} of its body, which is {inner}");
    }
    verify_count(ir, op, Some(ir.port(op, "workload")))
}

/// Whether `op` is code of a kernel: in the body of a `flow.dispatch.workgroups`, or in an executable's module.
pub fn is_in_kernel(ir: &Ir, op: Op) -> bool {
    let mut inner = op;
    ir.ancestors(op).any(|outer| {
        let child = std::mem::replace(&mut inner, outer);
        (ir.is(outer, &DISPATCH_WORKGROUPS) && ir.block_of(child) == Some(ir.body(outer)))
            || (ir.is(outer, &super::EXECUTABLE) && ir.is(child, &tilery_ir::builtin::MODULE))
    })
}
