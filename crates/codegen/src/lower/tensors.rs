//! Functions on plain tensors. Each configured op becomes a step between buffers, which is tiled as a kernel is.

use crate::kernel::{self, Kernel};
use crate::{gpu, memory, select, steps, user};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::iree_codegen::{STORE_TO_BUFFER, load_from_buffer, store_to_buffer};
use tilery_dialects::linalg::{self, Attention, Generic};
use tilery_dialects::memref::{self, layout::identity_type};
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_dialects::target::Target;
use tilery_dialects::{bufferization, flow, iree_gpu, iree_tensor_ext as ext, scf, symbolic, tensor};
use tilery_ir::{AffineAtom, AffineExpr, Attr, Builder, Ir, Mapping, Op, Result, Signedness, Type, Value};
use tilery_passes::remove_dead_ops;

/// Does nothing to a kernel, which has stores of its own.
pub(super) fn make_steps(ir: &mut Ir, function: Op) -> Result<()> {
    if kernel::export_of(ir, function).is_some() {
        return Ok(());
    }
    let is_store = |op: Op| ir.is(op, &ext::DISPATCH_TENSOR_STORE) || ir.is(op, &STORE_TO_BUFFER);
    let ops = own_ops(ir, function);
    let configured: Vec<Op> = ops.iter().copied().filter(|&op| is_configured(ir, op)).collect();
    if configured.is_empty() || ops.into_iter().any(is_store) {
        return Ok(());
    }
    configured.iter().try_for_each(|&op| check(ir, function, op))?;
    configured.into_iter().for_each(|op| generalize(ir, op));
    for op in own_ops(ir, function).into_iter().filter(|&op| is_configured(ir, op)).collect::<Vec<_>>() {
        let kernel = make_step(&mut Builder::before(ir, op), op);
        if let Some(info) = ir.attr(function, "translation_info").cloned() {
            ir.set_attr(kernel.function, "translation_info", info);
        }
        user::materialize(ir, kernel.function)?;
        match kernel.ops.iter().any(|&op| iree_gpu::config_of(ir, op).is_some()) && !Target::of(ir, function).is_gpu() {
            true => gpu::take_as_stated(ir, kernel.function),
            false => select::complete_stated(ir, &kernel)?,
        }
    }
    ir.remove_attr(function, "translation_info");
    remove_dead_ops(ir, function);
    Ok(())
}

/// A hand-written dispatch is tiled when it has become a kernel.
fn own_ops(ir: &Ir, function: Op) -> Vec<Op> {
    let is_dispatched = |op: Op| ir.ancestors(op).any(|outer| ir.is(outer, &flow::DISPATCH_WORKGROUPS));
    ir.descendants(function).into_iter().filter(|&op| !is_dispatched(op)).collect()
}

fn is_configured(ir: &Ir, op: Op) -> bool {
    ["lowering_config", "compilation_info"].iter().any(|name| ir.attr(op, name).is_some())
        && ir.results(op).iter().any(|&result| ir.ty(result).is_tensor())
}

fn check(ir: &Ir, function: Op, op: Op) -> Result<()> {
    let mut around = ir.ancestors(op).take_while(|&outer| outer != function).filter(|&outer| outer != op);
    if let Some(outer) = around.find(|&outer| ir.def(outer).dialect() != "scf") {
        let error = ir.error(op, format!("cannot be tiled within a '{}'", ir.name(outer)));
        return Err(error.help("run the pass on what `tilery compile --compile-to=executable-configurations` prints"));
    }
    let is_plain = |&value: &Value| {
        let ty = ir.ty(value);
        let has_sign = matches!(ty.element(), Type::Int(_, Signedness::Signed | Signedness::Unsigned));
        !has_sign
            && ty.element().is_scalar()
            && (!ty.is_tensor() || memref::layout::tensor_type(&identity_type(ty)) == *ty)
    };
    let reason = if memory::loops_of(ir, op).is_none() {
        "has no loops of its own to tile, as linalg's generic and named ops have"
    } else if !ir.operands(op).iter().all(is_plain) {
        "can be tiled only on tensors of floats or signless integers, without an encoding"
    } else {
        return Ok(());
    };
    Err(ir.error(op, reason).help("run --iree-input-transformation-pipeline first, which spells it out"))
}

fn generalize(ir: &mut Ir, op: Op) {
    let Some(generic) = memory::loops_of(ir, op).filter(|_| !ir.is(op, &linalg::GENERIC)) else { return };
    let new = memory::with_body_of(&mut Builder::before(ir, op), &generic, op);
    let results = ir.results(new).to_vec();
    ir.replace_op(op, &results);
}

/// The ops that are computed on the way to `root`, in order, and then `root`.
fn fused_into(ir: &Ir, root: Op) -> Vec<Op> {
    let interior = Attention::of(ir, root).map_or(Vec::new(), |attention| attention.interior);
    let mut fused = vec![root];
    let earlier = ir.ops(ir.block_of(root).expect("it is in a function")).into_iter().take_while(|&op| op != root);
    for op in earlier.collect::<Vec<_>>().into_iter().rev() {
        let users: Vec<Op> = ir.results(op).iter().flat_map(|&result| ir.users(result)).collect();
        let is_free = ir.is(op, &linalg::FILL) || ir.is(op, &tensor::EMPTY);
        let is_elementwise = || ir.is(op, &linalg::GENERIC) && Generic::of(ir, op).is_elementwise();
        let is_cheap = is_free || (users.iter().all(|user| fused.contains(user)) && is_elementwise());
        if !is_configured(ir, op)
            && users.iter().any(|user| fused.contains(user))
            && (is_cheap || interior.contains(&op))
        {
            fused.push(op);
        }
    }
    fused.reverse();
    fused
}

fn buffer_like(b: &mut Builder, tensor: Value) -> Value {
    let (ty, sizes) = (identity_type(b.ty(tensor)), symbolic::dims(b, tensor));
    let dims = symbolic::dynamic_dims(b, &ty, &sizes);
    b.op(&memref::ALLOC).operands(&dims).operands(&[]).value(ty)
}

/// Loops on buffers trust their sizes, and the input phase will find no op to check.
fn require_fitting_sizes(b: &mut Builder, op: Op) {
    let generic = Generic::of(b, op);
    let loops = generic.loop_sizes(b, &mut Shapes::default());
    for (number, (operand, map)) in generic.operands().enumerate().filter(|(_, (_, map))| !map.results.is_empty()) {
        for (axis, (expr, size)) in map.results.iter().zip(symbolic::dims(b, operand)).enumerate() {
            let complaint = format!("the size of axis {axis} of operand {number} does not fit the other operands");
            if let Some(dim) = expr.as_dim() {
                flow::require_equal(b, &size, &loops[dim], &complaint);
                continue;
            }
            let margins = ends(expr, &loops).map(|[lowest, highest]| [lowest, &size - &highest - 1]);
            for margin in margins.into_iter().flatten().filter(|it| it.as_constant().is_none_or(|known| known < 0)) {
                let [margin, points, zero] = [margin, Size::product(&loops), 0.into()].map(|it| it.materialize(b));
                let (fits, is_empty) =
                    (b.cmpi(IntPredicate::Sge, margin, zero), b.cmpi(IntPredicate::Eq, points, zero));
                let either = b.binary(&arith::ORI, fits, is_empty);
                flow::require(b, either, &complaint);
            }
        }
    }
}

/// The lowest and the highest value of a linear expression, over loops of these sizes.
fn ends(expr: &AffineExpr, loops: &[Size]) -> Option<[Size; 2]> {
    let mut ends = [expr.constant_term(); 2].map(Size::constant);
    for (atom, factor) in expr.terms() {
        let AffineAtom::Dim(dim) = atom else { return None };
        let end = &mut ends[usize::from(*factor > 0)];
        *end = (loops[*dim].clone() - 1) * *factor + &*end;
    }
    Some(ends)
}

fn make_step(b: &mut Builder, root: Op) -> Kernel {
    let (fused, mut inputs) = (fused_into(b, root), Vec::<(Value, Value)>::new());
    for &op in &fused {
        if b.is(op, &linalg::GENERIC) {
            require_fitting_sizes(b, op);
        }
    }
    for read in fused.iter().flat_map(|&op| steps::tensors_read_by(b, op)).collect::<Vec<_>>() {
        let is_inside = b.producer(read).is_some_and(|op| fused.contains(&op));
        if !is_inside && inputs.iter().all(|&(known, _)| known != read) {
            let buffer = buffer_like(b, read);
            bufferization::materialize_in_buffer(b, read, buffer);
            inputs.push((read, buffer));
        }
    }
    let outputs: Vec<Value> = linalg::outputs(b, root).to_vec().into_iter().map(|it| buffer_like(b, it)).collect();
    let mut stores = Vec::new();
    let body = b.region(&[], |b, _| {
        let mut copies = Mapping::default();
        for &(tensor, buffer) in &inputs {
            let ty = b.ty(tensor).clone();
            copies.insert(tensor, load_from_buffer(b, buffer, ty));
        }
        let copy = fused.iter().fold(root, |_, &op| b.clone_op(op, &mut copies));
        for (result, &buffer) in b.results(copy).to_vec().into_iter().zip(&outputs) {
            stores.push(store_to_buffer(b, result, buffer));
        }
        scf::yield_values(b, &[]);
    });
    let step = b.op(&scf::EXECUTE_REGION).attr(steps::STEP, Attr::Unit).attr(steps::SHARED, Attr::Unit);
    let step = step.region(body).build();
    let results: Vec<Value> = outputs.iter().map(|&buffer| bufferization::to_tensor(b, buffer)).collect();
    b.replace_op(root, &results);
    Kernel::with_stores(b, step, stores)
}
