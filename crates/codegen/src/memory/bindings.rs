//! Dispatch tensors as buffers.

use super::{Owner, reinterpret, subview_like};
use crate::kernel;
use tilery_dialects::hal::executable as hal;
use tilery_dialects::iree_codegen::{LOAD_FROM_BUFFER, STORE_TO_BUFFER, load_from_buffer, store_to_buffer};
use tilery_dialects::memref::layout::identity_type;
use tilery_dialects::memref::view::{View, row_major_strides};
use tilery_dialects::symbolic::Shapes;
use tilery_dialects::tensor::{self, Slice};
use tilery_dialects::{iree_tensor_ext as ext, memref};
use tilery_ir::{Builder, Ir, Op, Result, Value};
use tilery_passes::{Pass, remove_dead_ops};

pub static BUFFERIZE_DISPATCH_TENSOR_LOAD_STORE: Pass = Pass::new(
    "iree-codegen-bufferize-dispatch-tensor-load-store",
    "Turns loads and stores of dispatch tensors into load_from_buffer and store_to_buffer on views of the bindings",
    |ir, root, _| kernel::for_each_function(ir, root, bufferize_accesses),
);

pub static BUFFERIZE_COPY_ONLY_DISPATCHES: Pass = Pass::new(
    "iree-codegen-bufferize-copy-only-dispatches",
    "Turns a kernel that only moves slices between bindings, and has no tile sizes, into copies of buffers",
    |ir, root, _| kernel::for_each_function(ir, root, bufferize_copies),
);

pub(crate) fn bufferize_accesses(ir: &mut Ir, holder: Op) -> Result<()> {
    for access in ir.descendants(holder).into_iter().filter(|&op| ext::accessed(ir, op).is_some()).collect::<Vec<_>>() {
        let b = &mut Builder::before(ir, access);
        let (buffer, bound) = (accessed_buffer(b, access)?, ext::accessed(b, access).and_then(|it| b.producer(it.0)));
        let new = if b.is(access, &ext::DISPATCH_TENSOR_LOAD) {
            let ty = b.ty(b.result(access)).clone();
            let loaded = load_from_buffer(b, buffer, ty);
            b.producer(loaded).expect("it was just built")
        } else {
            store_to_buffer(b, b.get(access, "value"), buffer)
        };
        // A kernel that only copies has its tile sizes on the load.
        let (mut attrs, results) = (b.attrs(access).clone(), b.results(new).to_vec());
        tensor::SLICE_ATTRS
            .iter()
            .map(|spec| spec.name)
            .chain(["operandSegmentSizes"])
            .for_each(|name| _ = attrs.remove(name));
        attrs.iter().for_each(|(name, attr)| b.set_attr(new, name.to_string(), attr.clone()));
        b.replace_op(access, &results);
        bound.into_iter().for_each(|op| ir.erase_if_dead(op));
    }
    Ok(())
}

/// The slice that a `dispatch.tensor.load` reads or a `dispatch.tensor.store` writes.
pub(crate) fn accessed_buffer(b: &mut Builder, access: Op) -> Result<Value> {
    let (bound, dims) = ext::accessed(b, access).map(|(bound, dims)| (bound, dims.to_vec())).expect("it is an access");
    let (ty, shapes) =
        (identity_type(ext::tensor_of(b.ty(bound)).expect("the port's rule holds")), &mut Shapes::default());
    let sizes = shapes.mixed(b, ty.shape(), &dims);
    let whole = if let Some(root) = crate::steps::local_memory(b, bound) {
        let view = View { root, offset: 0.into(), sizes: sizes.clone(), strides: row_major_strides(&sizes) };
        reinterpret(b, &view, ty.element())
    } else if let Some(number) = b.produced_by(bound, &hal::BINDING_SUBSPAN).and_then(|op| b.int_attr(op, "binding")) {
        hal::binding_subspan(b, number as usize, ty, &dims)
    } else {
        return Err(b.error(access, "needs a tensor that comes straight from hal.interface.binding.subspan"));
    };
    let part = b.ty(*b.results(access).first().unwrap_or(&b.operand(access, 0))).shape().to_vec();
    let is_whole = part.len() == sizes.len() && Slice::of(b, shapes, access) == Slice::whole(&sizes);
    Ok(if is_whole { whole } else { subview_like(b, whole, access, &part) })
}

fn bufferize_copies(ir: &mut Ir, function: Op) -> Result<()> {
    if !only_copies(ir, function) || reads_what_it_writes(ir, function) {
        return Ok(());
    }
    bufferize_accesses(ir, function)?;
    for store in ir.find_all(function, &STORE_TO_BUFFER) {
        let b = &mut Builder::before(ir, store);
        let buffers = [buffer_of(b, b.get(store, "value")), b.get(store, "buffer")];
        b.op(&memref::COPY).operands(&buffers).build();
        b.erase(store);
    }
    remove_dead_ops(ir, function);
    Ok(())
}

/// Whether all tensors are loads or slices of them, and nothing says how to share them out or to vectorise them.
fn only_copies(ir: &Ir, function: Op) -> bool {
    let moves = [&ext::DISPATCH_TENSOR_LOAD, &LOAD_FROM_BUFFER, &tensor::EXTRACT_SLICE];
    let stores = [&ext::DISPATCH_TENSOR_STORE, &STORE_TO_BUFFER];
    let is_plain = |&op: &Op| {
        let values = || ir.operands(op).iter().chain(ir.results(op)).map(|&value| ir.ty(value));
        if moves.contains(&ir.def(op)) || stores.contains(&ir.def(op)) {
            return ir.attr(op, "lowering_config").is_none();
        }
        !values().any(|ty| ty.is_tensor() || (ty.is_memref() && !ir.is_erasable(op)))
    };
    let ops = ir.descendants(function);
    let takes_tensors = ir.args(ir.body(function)).iter().any(|&arg| ir.ty(arg).is_tensor());
    !takes_tensors && ops.iter().all(is_plain) && ops.iter().any(|&op| stores.contains(&ir.def(op)))
}

fn reads_what_it_writes(ir: &Ir, function: Op) -> bool {
    let with_owner = |op: Op| {
        let is_on_buffer = ir.is(op, &LOAD_FROM_BUFFER) || ir.is(op, &STORE_TO_BUFFER);
        let bound = if is_on_buffer { ir.get(op, "buffer") } else { ext::accessed(ir, op)?.0 };
        Some((op, Owner::of(ir, crate::steps::local_memory(ir, bound).unwrap_or(bound))))
    };
    let accesses = ir.descendants(function).into_iter().filter_map(with_owner);
    let (stores, loads): (Vec<_>, Vec<_>) = accesses.partition(|&(op, _)| ir.results(op).is_empty());
    stores.iter().any(|(_, written)| loads.iter().any(|&(_, read)| written.may_be(read)))
}

fn buffer_of(b: &mut Builder, tensor: Value) -> Value {
    let op = b.producer(tensor).expect("it is a load or a slice");
    if b.is(op, &LOAD_FROM_BUFFER) {
        return b.operand(op, 0);
    }
    let (whole, shape) = (buffer_of(b, b.operand(op, 0)), b.ty(tensor).shape().to_vec());
    subview_like(b, whole, op, &shape)
}
