//! A hand-written `flow.dispatch.region` that counts its workgroups is one kernel, which runs on just that grid.

use crate::{host, workgroups};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::flow::{self, grid};
use tilery_dialects::symbolic::{Shapes, Size, Symbol};
use tilery_dialects::{iree_tensor_ext as ext, util};
use tilery_ir::{Attr, Builder, InsertPoint, Ir, Mapping, Op, Region, Traits, Type, Value};
use tilery_passes::Pass;

pub static ISOLATE_COUNTED_REGIONS: Pass = Pass::new(
    "tilery-isolate-counted-regions",
    "Turns each flow.dispatch.region with a count into a flow.dispatch.workgroups that runs on that grid",
    |ir, root, _| {
        for region in host::ops(ir, root) {
            if ir.is(region, &flow::DISPATCH_REGION) && is_stated(ir, ir.regions(region)[1]) && is_kernel(ir, region) {
                place_constants_and_globals(ir, region);
                workgroups::region_to_workgroups(ir, region)?;
            }
        }
        Ok(())
    },
);

const KERNEL_DIALECTS: &[&str] =
    &["affine", "arith", "chlo", "iree_linalg_ext", "linalg", "math", "scf", "stablehlo", "tensor", "tosa"];

const KERNEL_OPS: &[&str] = &[
    "cf.assert",
    "flow.return",
    "flow.tensor.clone",
    "flow.tensor.empty",
    "flow.tensor.load",
    "flow.tensor.reshape",
    "flow.tensor.slice",
    "flow.tensor.splat",
    "flow.tensor.store",
    "flow.tensor.update",
    "iree_codegen.inner_tiled",
    "iree_codegen.null_pointer",
    "iree_codegen.ukernel.generic",
];

/// Parts of the names of ops that are lowered to state, to tables or to calls of the runtime.
const NEEDS_HOST: &[&str] = &[
    ".all_",
    ".collective_",
    ".custom_call",
    ".reduce_scatter",
    ".rng",
    ".variable",
    "_barrier",
    "_id",
    "fft",
    "winograd",
];

/// The largest constant that a kernel holds itself.
const MOST_INLINE_ELEMENTS: usize = 256;

/// Whether a count region works the counts out itself, and does not leave them to the compiler.
fn is_stated(ir: &Ir, count: Region) -> bool {
    let leaves_it_open = |op: Op| ir.def(op).dialect() == ext::WORKGROUP_COUNT_FROM_SLICE.dialect();
    ir.blocks(count).first().is_some_and(|&block| !ir.iter_ops(block).any(leaves_it_open))
}

fn is_kernel(ir: &Ir, region: Op) -> bool {
    let runs_in_kernel = |op: Op| {
        let name = ir.name(op);
        (KERNEL_DIALECTS.contains(&ir.def(op).dialect()) || KERNEL_OPS.contains(&name))
            && !NEEDS_HOST.iter().any(|part| name.contains(part))
            && ir.symbol_references(op).is_empty()
            && ir.regions(op).iter().all(|&inner| ir.blocks(inner).len() <= 1)
    };
    let (outside, inside): (Vec<Op>, Vec<Op>) = ir.descendants(region).into_iter().partition(|&op| is_passed(ir, op));
    let passed = outside.into_iter().chain([region]).flat_map(|op| ir.results(op).iter().copied());
    let can_pass = |ty: &Type| ty.is_scalar() || (ty.is_tensor() && ty.element().element().is_scalar());
    inside.into_iter().all(runs_in_kernel)
        && passed.chain(ir.captures(region)).all(|value| can_pass(ir.ty(value)) || is_small_constant(ir, value))
}

fn is_small_constant(ir: &Ir, value: Value) -> bool {
    ir.producer(value).is_some_and(|op| ir.has(op, Traits::CONSTANT) && !is_passed(ir, op))
}

/// Whether the op gives a value that the host has to hand to a kernel.
fn is_passed(ir: &Ir, op: Op) -> bool {
    let is_large = |dense: &tilery_ir::Dense| !dense.is_splat() && dense.len() > MOST_INLINE_ELEMENTS;
    ir.is(op, &util::GLOBAL_LOAD)
        || (ir.has(op, Traits::CONSTANT)
            && ir.constant_of(ir.result(op)).and_then(Attr::as_dense).is_some_and(is_large))
}

/// Small constants go inside, since some ops are lowered by their values.
fn place_constants_and_globals(ir: &mut Ir, region: Op) {
    for op in ir.descendants(region) {
        if is_passed(ir, op) {
            ir.move_op(op, InsertPoint::Before(region));
        }
    }
    for value in ir.captures(region) {
        if let Some(constant) = ir.producer(value).filter(|_| is_small_constant(ir, value)) {
            let (body, mut b) = (ir.body(region), Builder::before(ir, constant));
            b.point = InsertPoint::start(&b, body);
            let copy = b.clone_op(constant, &mut Mapping::default());
            let copy = b.result(copy);
            let is_in_body = |ir: &Ir, op: Op| ir.ancestors(op).chain([op]).any(|op| ir.block_of(op) == Some(body));
            b.replace_uses_if(value, copy, |ir, used| is_in_body(ir, used.op));
        }
    }
}

/// Holds the dispatch to a stated `count`, and asserts that it gives a workgroup unless all of `written` are empty.
pub(crate) fn bind_count(b: &mut Builder, shapes: &mut Shapes, region: Op, count: Region, written: &[Value]) {
    if !is_stated(b, count) {
        return;
    }
    let (block, mut copies) = (b.blocks(count)[0], Mapping::default());
    let end = b.terminator(block);
    grid::keep_count(b, end);
    b.args(block).iter().zip(b.port(region, "workload")).for_each(|(&arg, &value)| {
        copies.insert(arg, value);
    });
    for op in b.ops(block).into_iter().filter(|&op| op != end) {
        b.clone_op(op, &mut copies);
    }
    let elements = written.iter().fold(Size::from(0), |sum, &tensor| sum + &Size::product(&shapes.dims(b, tensor)));
    // A size that only the kernel learns is taken not to be zero.
    let is_known = elements.symbols().all(|symbol| {
        let (Symbol::Value(value) | Symbol::Dim(value, _)) = symbol;
        !b.is_defined_inside(value, region) && !b.results(region).contains(&value)
    });
    let (zero, elements) = (b.index(0), if is_known { elements.materialize(b) } else { b.index(1) });
    let is_idle = b.cmpi(IntPredicate::Eq, elements, zero);
    for (count, axis) in copies.get_all(b.operands(end)).into_iter().zip(["x", "y", "z"]) {
        if b.constant_int(count).is_none_or(|count| count < 1) {
            let runs = b.cmpi(IntPredicate::Sgt, count, zero);
            let holds = b.binary(&arith::ORI, runs, is_idle);
            flow::require(b, holds, &format!("the dispatch region has work to do, but no workgroup along {axis}"));
        }
    }
}
