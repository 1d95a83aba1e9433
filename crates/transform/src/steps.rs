//! What each op of a script does.

use crate::interpreter::{Failure, Handle, Interpreter, Outcome};
use tilery_dialects::{flow, scf, transform};
use tilery_ir::{Attr, Ir, Op, OpDef, Result};

/// Gets the script's op and the handles of its operands.
type Step = fn(&mut Interpreter, Op, Vec<Handle>) -> Outcome;

static STEPS: &[(&OpDef, Step)] = &[
    (&transform::INCLUDE, include),
    (&transform::MATCH, find),
    (&transform::FORALL_TO_FLOW, |run, op, handles| {
        replace_each(run, op, &handles[0], &scf::parallel::FORALL, tilery_flow::forall_to_workgroups)
    }),
    (&transform::REGION_TO_WORKGROUPS, |run, op, handles| {
        replace_each(run, op, &handles[0], &flow::DISPATCH_REGION, tilery_flow::region_to_workgroups)
    }),
];

pub(crate) fn of(def: &OpDef) -> Option<Step> {
    STEPS.iter().find(|(known, _)| *known == def).map(|&(_, step)| step)
}

fn include(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let script = run.script;
    let name = script.attr(op, "target").and_then(Attr::as_symbol).unwrap_or_default();
    let sequence = script.enclosing_symbol_table(op).and_then(|table| script.find_symbol(table, name));
    let sequence = sequence.ok_or_else(|| script.error(op, format!("@{name} is no transform.named_sequence")))?;
    run.run(sequence, handles, script.int_attr(op, "failure_propagation_mode") == Some(transform::SUPPRESS))
}

/// Lists inner ops before those around them, as MLIR does.
fn find(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    fn visit(ir: &Ir, op: Op, found: &mut Handle) {
        ir.child_blocks(op).flat_map(|block| ir.iter_ops(block)).for_each(|inner| visit(ir, inner, found));
        found.push(op);
    }
    let (script, payload, mut found) = (run.script, &*run.payload, Handle::new());
    let [root] = handles[0][..] else {
        let message = format!("this op searches exactly one op, but its handle holds {}", handles[0].len());
        return Err(script.error(op, message).into());
    };
    let names = script.attr(op, "ops").and_then(Attr::as_array);
    let attrs = script.attr(op, "op_attrs").and_then(Attr::as_dict);
    let ty = script.attr(op, "filter_result_type").and_then(Attr::as_type);
    visit(payload, root, &mut found);
    found.retain(|&target| {
        names.is_none_or(|names| names.iter().any(|name| name.as_str() == Some(payload.name(target))))
            && attrs.is_none_or(|attrs| attrs.iter().all(|(name, value)| payload.attr(target, name) == Some(value)))
            && ty.is_none_or(|ty| matches!(payload.results(target), [only] if payload.ty(*only) == ty))
    });
    Ok(vec![found])
}

fn replace_each(
    run: &mut Interpreter,
    op: Op,
    targets: &[Op],
    wanted: &OpDef,
    replace: fn(&mut Ir, Op) -> Result<Op>,
) -> Outcome {
    let (script, payload) = (run.script, &mut *run.payload);
    let mismatch = |why: String| Err(Failure::Mismatch(script.error(op, format!("'{}' {why}", script.name(op)))));
    if let Some(&other) = targets.iter().find(|&&target| !payload.is(target, wanted)) {
        return mismatch(format!("applies to '{}', but its handle holds a '{}'", wanted.name, payload.name(other)));
    } else if targets.iter().any(|&target| payload.ancestors(target).any(|outer| targets.contains(&outer))) {
        return mismatch("cannot make a dispatch inside a dispatch, but its handle holds nested ops".into());
    }
    Ok(vec![targets.iter().map(|&target| replace(payload, target)).collect::<Result<_>>()?])
}
