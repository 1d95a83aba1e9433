//! Buffers for the tensors that vectorisation has left. The analysis is that of `one-shot-bufferize`; here are the ops
//! that only kernels have.

use super::{Owner, bufferize_accesses, forward, masks, values_in};
use crate::kernel;
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::iree_codegen::{LOAD_FROM_BUFFER, STORE_TO_BUFFER};
use tilery_dialects::memref::layout::{cast_type, tensor_type};
use tilery_dialects::memref::views;
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::tensor::{self, imported};
use tilery_dialects::{bufferization, linalg, memref, scf};
use tilery_ir::{Attr, Builder, InsertPoint, Ir, Op, Result, Type, Value};
use tilery_passes::{Pass, remove_dead_ops};

pub static COMPREHENSIVE_BUFFERIZE: Pass = Pass::new(
    "iree-codegen-iree-comprehensive-bufferize",
    "Gives each tensor that is left a buffer: the binding that it is stored to if it can, and else local memory",
    |ir, root, _| kernel::for_each_function(ir, root, bufferize),
);

/// A constant in a kernel becomes a store for each element.
const MOST_CONSTANT_ELEMENTS: usize = 1024;

fn bufferize(ir: &mut Ir, function: Op) -> Result<()> {
    if !values_in(ir, function).into_iter().any(|value| ir.ty(value).is_tensor()) {
        return Ok(());
    }
    bufferize_accesses(ir, function)?;
    masks::materialize(ir, function)?;
    remove_dead_ops(ir, function);
    let loads = ir.find_all(function, &LOAD_FROM_BUFFER);
    let overtaken: Vec<Op> = loads.into_iter().filter(|&load| may_be_overtaken(ir, function, load)).collect();
    for op in ir.descendants(function) {
        respell(&mut Builder::before(ir, op), op, overtaken.contains(&op))?;
    }
    tilery_bufferize::bufferize_kernel(ir, function).map_err(|mut error| {
        let help = "between load_from_buffer and store_to_buffer use linalg, tensor and scf; \
                    other ops need dispatch tensors and iree-codegen-generic-vectorization";
        error.diagnostics.iter_mut().for_each(|diagnostic| diagnostic.help = Some(help.into()));
        error
    })?;
    remove_dead_ops(ir, function);
    forward::spare_copies(ir, function);
    Ok(())
}

/// Whether the memory may be written while the tensor that `load` gives, or a slice of it, is still to be read.
fn may_be_overtaken(ir: &Ir, function: Op, load: Op) -> bool {
    let (owner, block) = (Owner::of(ir, ir.operand(load, 0)), ir.block_of(load).expect("it is in a kernel"));
    let writes = |op: Op| {
        let written = if ir.is(op, &memref::COPY) { &ir.operands(op)[1..] } else { ir.operands(op) };
        let is_owned = |&value: &Value| ir.ty(value).is_memref() && owner.may_be(Owner::of(ir, value));
        !ir.is_erasable(op) && written.iter().any(is_owned)
    };
    let leaves_block = ir.operands(ir.terminator(block)).iter().any(|&value| ir.ty(value).is_tensor());
    if leaves_block || ir.child_blocks(function).count() > 1 {
        return ir.descendants(function).into_iter().any(writes);
    }
    let later = std::iter::successors(ir.next(load), |&op| ir.next(op));
    later.flat_map(|op| std::iter::once(op).chain(ir.descendants(op))).any(writes)
}

fn respell(b: &mut Builder, op: Op, is_overtaken: bool) -> Result<()> {
    let value = match b.name(op) {
        "iree_codegen.load_from_buffer" => {
            let (buffer, tensor) = (b.operand(op, 0), b.ty(b.result(op)).clone());
            let ty = cast_type(b.ty(buffer), &tensor);
            let buffer = if ty == *b.ty(buffer) { buffer } else { b.op(&views::CAST).operand(buffer).value(ty) };
            if !is_overtaken {
                b.set_operand(op, 0, buffer);
                return Ok(());
            }
            b.op(&bufferization::TO_TENSOR).operand(buffer).value(tensor_type(&tensor))
        }
        "flow.tensor.tie_shape" => b.operand(op, 0),
        "flow.tensor.reshape" => reshaped(b, op),
        "arith.constant" if b.ty(b.result(op)).is_tensor() => constant(b, op)?,
        _ if b.is(op, &STORE_TO_BUFFER) => {
            bufferization::materialize_in_buffer(b, b.operand(op, 0), b.operand(op, 1));
            b.erase(op);
            return Ok(());
        }
        _ if b.is(op, &scf::FOR) => {
            keep_carried_in_place(b, op);
            return Ok(());
        }
        _ => return Ok(()),
    };
    b.replace_op(op, &[value]);
    Ok(())
}

fn reshaped(b: &mut Builder, op: Op) -> Value {
    let (source, ty) = (b.operand(op, 0), b.ty(b.result(op)).clone());
    let (from, sizes) = (b.ty(source).clone(), symbolic::dims(b, b.result(op)));
    let all = |rank: usize| Attr::array([Attr::array(0..rank as i64)]);
    let none = || Attr::array(Vec::<Attr>::new());
    let expand = |b: &mut Builder, source: Value, groups: Attr, ty: Type, sizes: &[Size]| {
        let dims = symbolic::dynamic_dims(b, &ty, sizes);
        let expanded = b.op(&imported::EXPAND_SHAPE).operand(source).operands(&dims).attr("reassociation", groups);
        expanded.attr("static_output_shape", Attr::i64_array(ty.shape().to_vec())).value(ty)
    };
    let collapse = |b: &mut Builder, source: Value, groups: Attr, ty: Type| {
        b.op(&imported::COLLAPSE_SHAPE).operand(source).attr("reassociation", groups).value(ty)
    };
    let flat_type = |of: &Type| of.with_shape([of.element_count().unwrap_or(tilery_ir::DYNAMIC)]);
    let mut flat = match from.rank() {
        0 => expand(b, source, none(), flat_type(&from), &[1.into()]),
        1 => source,
        rank => collapse(b, source, all(rank), flat_type(&from)),
    };
    if *b.ty(flat) != flat_type(&ty) {
        flat = b.op(&imported::CAST).operand(flat).value(flat_type(&ty));
    }
    match ty.rank() {
        0 => collapse(b, flat, none(), ty),
        1 => flat,
        rank => expand(b, flat, all(rank), ty, &sizes),
    }
}

/// A kernel has no globals.
fn constant(b: &mut Builder, op: Op) -> Result<Value> {
    let ty = b.ty(b.result(op)).clone();
    // Tables are looked up in the bodies of other ops, which cannot build tensors.
    let step = tilery_dialects::control::step_of(b, op);
    let b = &mut b.at(InsertPoint::Before(step));
    match b.attr(op, "value").and_then(Attr::as_dense).cloned() {
        Some(dense) if dense.is_splat() => {
            let (value, sizes) = (b.constant(dense.element(0)), symbolic::dims(b, b.result(op)));
            Ok(linalg::filled(b, value, &sizes))
        }
        Some(dense) if dense.len() <= MOST_CONSTANT_ELEMENTS => {
            let elements: Vec<Value> = (0..dense.len()).map(|place| b.constant(dense.element(place))).collect();
            Ok(b.op(&tensor::FROM_ELEMENTS).operands(&elements).value(ty))
        }
        _ => Err(b.error(op, "this constant is too large to be built in a kernel").help("pass it in a binding")),
    }
}

/// An allocation is one place in local memory, so the next trip would overwrite what it is handed. Instead each trip
/// leaves its tensors where it found them.
fn keep_carried_in_place(b: &mut Builder, op: Op) {
    let (end, args) = (b.terminator(b.body(op)), b.args(b.body(op))[1..].to_vec());
    let b = &mut b.at(InsertPoint::Before(end));
    for (position, &arg) in args.iter().enumerate() {
        let (next, ty) = (b.operand(end, position), b.ty(arg).clone());
        let is_update = std::iter::successors(Some(next), |&later| updated(b, later)).any(|earlier| earlier == arg);
        if ty.is_tensor() && ty.has_static_shape() && !is_update {
            let kept = b.op(&bufferization::MATERIALIZE_IN_DESTINATION).operands(&[next, arg]).value(ty);
            b.set_operand(end, position, kept);
        }
    }
}

/// The tensor that `tensor` is an update of.
fn updated(ir: &Ir, tensor: Value) -> Option<Value> {
    let (op, position) = (ir.producer(tensor)?, ir.position(tensor));
    match ir.name(op) {
        "tensor.insert" | "tensor.insert_slice" | "vector.transfer_write" => Some(ir.operand(op, 1)),
        "iree_codegen.ukernel.generic" => ir.port(op, "outputs").get(position).copied(),
        "scf.for" => Some(ir.operand(op, 3 + position)),
        _ => linalg::destination::has_destinations(ir, op).then(|| linalg::outputs(ir, op)[position]),
    }
}
