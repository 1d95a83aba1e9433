//! Prepares a program whose dispatches were formed by hand, or by a transform script.

use super::checked;
use tilery_dialects::{flow, linalg, tensor, transform, util};
use tilery_ir::{Builder, Ir, Op, Traits, Value, builtin};
use tilery_passes::Pass;

pub static OPEN_DISPATCH_REGIONS: Pass = Pass::new(
    "tilery-open-dispatch-regions",
    "Puts the ops of each flow.dispatch.region between barriers, so that they fuse only with one another",
    |ir, root, _| {
        for region in ir.find_all(root, &flow::DISPATCH_REGION) {
            if ir.is_live(region) {
                open(&mut Builder::before(ir, region), region);
            }
        }
        Ok(())
    },
);

pub static DROP_TRANSFORM_SCRIPTS: Pass = Pass::new(
    "tilery-drop-transform-scripts",
    "Removes named sequences, and the modules that hold nothing else",
    |ir, root, _| {
        for sequence in ir.find_all(root, &transform::NAMED_SEQUENCE) {
            let holder = ir.parent(sequence).filter(|&holder| holder != root && ir.is(holder, &builtin::MODULE));
            ir.erase(sequence);
            if let Some(holder) = holder.filter(|&holder| ir.first_op(ir.body(holder)).is_none()) {
                ir.erase(holder);
            }
        }
        Ok(())
    },
);

/// Whether the tensor takes work that could fuse into its readers. Weights stay in sight, so that they are packed.
pub(super) fn is_computed(ir: &Ir, value: Value) -> bool {
    let is_free = |op: Op| {
        let defs = [&tensor::EMPTY, &linalg::FILL, &util::GLOBAL_LOAD, &util::OPTIMIZATION_BARRIER];
        ir.has(op, Traits::CONSTANT) || defs.contains(&ir.def(op))
    };
    ir.ty(value).is_tensor() && ir.producer(value).is_some_and(|op| !is_free(op))
}

pub(super) fn hide(b: &mut Builder, value: Value) -> Value {
    let ty = b.ty(value).clone();
    b.op(&util::OPTIMIZATION_BARRIER).operand(value).value(ty)
}

fn open(b: &mut Builder, region: Op) {
    for value in b.captures(region) {
        if is_computed(b, value) {
            let hidden = hide(b, value);
            b.replace_uses_if(value, hidden, |ir, used| used.op != region && ir.is_within(used.op, region));
        }
    }
    let mut results = b.ir.inline_block(b.ir.body(region), b.point, &[]);
    let all_dims = b.port(region, "result_dims").to_vec();
    for (&result, dims) in results.iter().zip(flow::dims_of(b, &results, &all_dims)) {
        checked::stated_dims(b, result, dims, "the dispatch region states other sizes than its result has");
    }
    for (position, result) in results.iter_mut().enumerate() {
        if !b.uses(b.results(region)[position]).is_empty() && is_computed(b, *result) {
            *result = hide(b, *result);
        }
    }
    b.replace_op(region, &results);
}
