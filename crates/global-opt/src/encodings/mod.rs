//! Stores contractions' operands in the order in which kernels read them. The choice is stated as an encoding on the
//! operand's type, moved to where it costs least, and then spelled out as a pad, a reshape and a transpose.

mod choose;
mod materialize;
mod panels;
mod place;
mod propagate;
mod strip;

pub use choose::{ANNOTATE_HINTS, SET_ENCODING};
pub use materialize::MATERIALIZE_ENCODINGS;
pub(crate) use panels::{FEWEST_COLUMNS, panel_width};
pub use place::{CONVERT_TO_FLOW, FUSE_ENCODINGS, HOIST_ENCODINGS};
pub use propagate::PROPAGATE_ENCODINGS;

use tilery_dialects::flow;
use tilery_dialects::iree_codegen::is_steered;
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::symbolic::{self, Size};
use tilery_ir::{AffineMap, Builder, Ir, Op, Traits, Type, Value};
use tilery_passes::Pass;

/// Runs before constants are evaluated, so that their packing is too.
pub static PACK_WEIGHTS: Pass = Pass::pipeline(
    "tilery-pack-weights",
    "Packs constant weights into the panels that register tiles read",
    &[&ANNOTATE_HINTS, &crate::align::ALIGN_CONSTANTS, &SET_ENCODING, &MATERIALIZE_ENCODINGS],
);

/// Runs once dispatch regions are formed, so that no encoding stands in the way of a fusion.
pub static ENCODE_OPERANDS: Pass = Pass::pipeline(
    "tilery-encode-operands-pipeline",
    "Packs the operands of contractions in dispatch regions, where possible as they are computed",
    &[
        &ANNOTATE_HINTS,
        &SET_ENCODING,
        &HOIST_ENCODINGS,
        &PROPAGATE_ENCODINGS,
        &FUSE_ENCODINGS,
        &CONVERT_TO_FLOW,
        &MATERIALIZE_ENCODINGS,
    ],
);

fn region_around(ir: &Ir, op: Op) -> Option<Op> {
    ir.parent(op).filter(|&parent| ir.is(parent, &flow::DISPATCH_REGION))
}

/// The dispatch region that gives `value` and nothing else, if it leaves its workgroups to the compiler.
fn region_giving(ir: &Ir, value: Value) -> Option<Op> {
    let is_plain = |&region: &Op| ir.results(region).len() == 1 && ir.blocks(ir.regions(region)[1]).is_empty();
    ir.produced_by(value, &flow::DISPATCH_REGION).filter(is_plain)
}

/// The result of a new dispatch region around what `build` makes, which must have this type and these sizes.
fn dispatched(b: &mut Builder, ty: Type, sizes: &[Size], build: impl FnOnce(&mut Builder) -> Value) -> Value {
    let dims = symbolic::dynamic_dims(b, &ty, sizes);
    let body = b.region(&[], |b, _| {
        let value = build(b);
        b.op(&flow::RETURN).operand(value).build();
    });
    b.op(&flow::DISPATCH_REGION).operands(&dims).region(body).value(ty)
}

/// A generic that gives the same in any layout, and can do no harm on padding.
fn as_layout_free(ir: &Ir, op: Op) -> Option<Generic> {
    let generic = (ir.is(op, &linalg::GENERIC) && ir.results(op).len() == 1).then(|| Generic::of(ir, op))?;
    let is_harmless = |inner: Op| {
        let divides = ["div", "rem"].iter().any(|word| ir.name(inner).contains(word)) && ir.name(inner).ends_with('i');
        ir.is(inner, &linalg::YIELD)
            || (["arith", "math"].contains(&ir.def(inner).dialect()) && !ir.has(inner, Traits::MAY_TRAP) && !divides)
    };
    let is_free = generic.is_elementwise()
        && !is_steered(ir, op)
        && !generic.inputs.is_empty()
        && generic.inputs.iter().all(|&input| ir.ty(input).is_tensor())
        && generic.maps.iter().all(AffineMap::is_identity)
        && ir.uses(ir.args(ir.body(op))[generic.inputs.len()]).is_empty()
        && ir.iter_ops(ir.body(op)).all(is_harmless);
    is_free.then_some(generic)
}

/// A copy of such a generic that reads `inputs`, and gives a `ty` of their sizes.
fn on_other_inputs(b: &mut Builder, op: Op, inputs: &[Value], ty: Type) -> Value {
    let (sizes, body) = (symbolic::dims(b, inputs[0]), b.regions(op)[0]);
    let (output, map) = (crate::views::empty(b, ty, &sizes), AffineMap::identity(sizes.len()));
    let generic = Generic::with_loops(sizes.len(), 0).output(output, map.clone());
    let generic = inputs.iter().fold(generic, |generic, &input| generic.input(input, map.clone()));
    let body = b.clone_region(body, &mut Default::default());
    let copy = generic.build_with(b, body);
    b.result(copy)
}
