//! Matches whole kernels and their targets, as the specs that the tuner writes do.

use super::accept_if;
use crate::interpreter::{Handle, Interpreter, Outcome};
use tilery_dialects::linalg::{self, Generic, IteratorKind};
use tilery_dialects::target::Target;
use tilery_dialects::{access, iree_codegen, iree_tensor_ext as ext};
use tilery_ir::{Attr, Attrs, Ir, Op, OpDef, Traits, Value};

static STORES: [&OpDef; 2] = [&ext::DISPATCH_TENSOR_STORE, &iree_codegen::STORE_TO_BUFFER];

/// The ops of a kernel or step that have loops of their own, in order: reductions, anchors, and last the op whose result is
/// stored. Each comes with what a spec knows it by. Saved specs hold these descriptions, so they must not change.
pub fn loop_nests(ir: &Ir, function: Op) -> Option<Vec<(Op, Attr)>> {
    let body = ir.child_blocks(function).next()?;
    let store = STORES.iter().find_map(|kind| ir.iter_ops(body).find(|&op| ir.is(op, kind)))?;
    let root = ir.producer(ir.get(store, "value"))?;
    let inner = ir.iter_ops(body).filter(|&op| op != root && has_own_loops(ir, op));
    Some(inner.chain([root]).map(|op| (op, describe(ir, op))).collect())
}

fn has_own_loops(ir: &Ir, op: Op) -> bool {
    access::is_reduction(ir, op) || access::is_anchor(ir, op)
}

/// Of an elementwise root only the results count, so that a spec outlasts changes to what is fused into it.
fn describe(ir: &Ir, op: Op) -> Attr {
    let tensors = |values: &[Value]| Attr::array(ir.types(values).into_iter().filter(|ty| ty.is_tensor()));
    let mut description = Attrs::default().with("op", ir.name(op)).with("results", tensors(ir.results(op)));
    if ir.is(op, &linalg::GENERIC) {
        let generic = Generic::of(ir, op);
        let letter = |&kind: &IteratorKind| if kind == IteratorKind::Parallel { 'p' } else { 'r' };
        description.set("loops", generic.iterators.iter().map(letter).collect::<String>());
        let maps = if has_own_loops(ir, op) { &generic.maps[..] } else { generic.output_maps() };
        description.set("maps", Attr::array(maps.iter().cloned()));
        if has_own_loops(ir, op) {
            description.set("inputs", tensors(&generic.inputs));
        }
    } else if has_own_loops(ir, op) {
        description.set("inputs", tensors(ir.operands(op)));
    }
    description.into()
}

pub(crate) fn kernel(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let (ir, root) = (&*run.payload, run.only(op, &handles[0].ops)?);
    let wanted = run.script.attr(op, "nests").and_then(Attr::as_array).unwrap_or_default();
    let mut uses = ir.results(root).iter().flat_map(|&result| ir.uses(result));
    let function = ir.parent(root).filter(|_| uses.any(|used| STORES.iter().any(|kind| ir.is(used.op, kind))));
    let nests = function.and_then(|function| loop_nests(ir, function)).filter(|nests| {
        nests.last().is_some_and(|&(last, _)| last == root) && nests.iter().map(|(_, nest)| nest).eq(wanted)
    });
    let nests = nests.ok_or_else(|| run.mismatch(op, "does not match"))?;
    Ok(nests.into_iter().map(|(nest, _)| Handle::of_ops([nest])).collect())
}

/// What `transform.tilery.match.target` knows the target around `op` by: all that tile sizes depend on most.
pub fn target_facts(ir: &Ir, op: Op) -> Attrs {
    let target = Target::of(ir, op);
    Attrs::default()
        .with("architecture", target.architecture.name())
        .with("vector_bytes", target.vector_bytes as i64)
        .with("vector_registers", target.vector_registers as i64)
}

/// Those facts, and what tells a kernel or step that selection has configured from others with its loop nests.
pub fn selected_facts(ir: &Ir, holder: Op) -> Attrs {
    let pipeline = iree_codegen::cpu_pipeline(ir, holder).map_or("", |(name, _)| name);
    let export = tilery_codegen::constraints::export_around(ir, holder);
    let condition = export.and_then(|export| ir.attr(export, iree_codegen::CONDITION_ATTR)).cloned();
    target_facts(ir, holder)
        .with("pipeline", pipeline)
        .with("part", if ir.has(holder, Traits::FUNCTION) { "kernel" } else { "step" })
        .with("variant", condition.unwrap_or_else(|| "general".into()))
}

pub(crate) fn target(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let subject = run.only(op, &handles[0].ops)?;
    let facts = selected_facts(run.payload, run.payload.parent(subject).unwrap_or(subject));
    accept_if(run, op, facts.iter().all(|(name, fact)| run.script.attr(op, name).is_none_or(|stated| stated == fact)))
}
