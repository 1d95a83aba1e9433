//! Hands what it can of a kernel that is written on buffers to the pipelines for tensors, which tile and vectorise it.

use super::{Owner, bufferize_accesses, forward, is_same_buffer, loops, values_in};
use crate::{kernel, steps};
use tilery_dialects::hal::executable as hal;
use tilery_dialects::iree_codegen::{LOAD_FROM_BUFFER, STORE_TO_BUFFER, requested_ukernel};
use tilery_dialects::iree_tensor_ext::{self as ext, Access};
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::lowering::lower_affine;
use tilery_dialects::memref::layout::{is_identity, tensor_type};
use tilery_dialects::memref::views::SUBVIEW;
use tilery_dialects::symbolic::Size;
use tilery_dialects::tensor::{self, Slice};
use tilery_ir::builtin::UNREALIZED_CONVERSION_CAST;
use tilery_ir::{Builder, DYNAMIC, Ir, Op, Result, Type, Value};
use tilery_passes::{Pass, remove_dead_ops};

pub static RAISE_BUFFER_KERNELS: Pass = Pass::new(
    "tilery-raise-buffer-kernels",
    "Gives a kernel that only loads and stores its buffers dispatch tensors, and makes each linalg op on buffers a step",
    |ir, root, _| kernel::for_each_function(ir, root, raise),
);

fn raise(ir: &mut Ir, function: Op) -> Result<()> {
    let shows_buffers =
        |&op: &Op| is_border(ir, op) || (ir.is(op, &hal::BINDING_SUBSPAN) && ir.ty(ir.result(op)).is_memref());
    if !ir.descendants(function).iter().any(shows_buffers) || !steps::of(ir, function).is_empty() {
        return Ok(());
    }
    lower_affine(ir, function);
    forward::resolve_dims(ir, function);
    if is_on_tensors_alone(ir, function) {
        ir.descendants(function).into_iter().for_each(|op| raise_op(ir, op));
    } else if ir.attr(function, "translation_info").is_none() {
        // Steps know the order of dispatch tensors' loads and stores, but not that of accesses to buffers.
        bufferize_accesses(ir, function)?;
        for op in ir.descendants(function) {
            if let Some(generic) = ir.is_live(op).then(|| as_step(ir, op)).flatten() {
                make_step(&mut Builder::before(ir, op), op, generic);
            }
        }
    }
    remove_dead_ops(ir, function);
    Ok(())
}

fn is_border(ir: &Ir, op: Op) -> bool {
    ir.is(op, &LOAD_FROM_BUFFER) || ir.is(op, &STORE_TO_BUFFER)
}

/// Whether buffers serve only to load and store slices of bindings, and vectorisation knows all that happens between.
fn is_on_tensors_alone(ir: &Ir, function: Op) -> bool {
    let is_known = |op: Op| {
        let types = || ir.operands(op).iter().chain(ir.results(op)).map(|&value| ir.ty(value));
        if is_border(ir, op) {
            let buffer = ir.get(op, "buffer");
            let is_slice = Window::of(ir, buffer).is_some() && matches!(Owner::of(ir, buffer), Owner::Binding(_));
            return is_slice && types().all(|ty| ty.shape() == ir.ty(buffer).shape());
        }
        match ir.name(op) {
            "hal.interface.binding.subspan" | "memref.subview" => true,
            _ if types().any(Type::is_memref) => false,
            "tensor.empty" | "tensor.dim" | "tensor.extract" | "tensor.extract_slice" | "tensor.insert_slice" => true,
            "tensor.pad" | "tensor.concat" | "scf.for" | "scf.if" | "scf.yield" => true,
            "arith.constant" => {
                ir.constant_of(ir.result(op)).and_then(|it| it.as_dense()).is_none_or(|it| it.is_splat())
            }
            _ => !types().any(Type::is_tensor) || ext::accessed(ir, op).is_some() || loops::loops_of(ir, op).is_some(),
        }
    };
    let has_vectors = values_in(ir, function).into_iter().any(|value| ir.ty(value).is_vector());
    !has_vectors && ir.descendants(function).into_iter().all(is_known)
}

fn raise_op(ir: &mut Ir, op: Op) {
    let b = &mut Builder::before(ir, op);
    let new = if is_border(b, op) {
        let window = Window::of(b, b.get(op, "buffer")).expect("it was checked");
        if b.is(op, &STORE_TO_BUFFER) { window.store(b, b.get(op, "value")) } else { window.load(b) }
    } else if let Some(generic) = linalg::as_generic(b, op) {
        with_body_of(b, &generic, op)
    } else {
        return;
    };
    let results = b.results(new).to_vec();
    b.replace_op(op, &results);
}

/// It keeps what the program says about lowering `op`.
pub(crate) fn with_body_of(b: &mut Builder, generic: &Generic, op: Op) -> Op {
    let body = b.regions(op)[0];
    let body = b.take_region(body);
    let (new, def) = (generic.build_with(b, body), b.def(op));
    for (name, attr) in b.attrs(op).clone().iter() {
        if name != "operandSegmentSizes" && def.attrs.iter().all(|spec| spec.name != name) {
            b.set_attr(new, name.to_string(), attr.clone());
        }
    }
    new
}

/// The loops of a linalg op on buffers, if it gives the same when each element of its one result is computed by itself.
fn as_step(ir: &Ir, op: Op) -> Option<Generic> {
    let generic = loops::loops_of(ir, op).filter(|generic| ir.results(op).is_empty() && generic.is_regular())?;
    let ([output], [written]) = (&generic.outputs[..], generic.output_maps()) else { return None };
    let is_safe = |(operand, map): (Value, _)| {
        let is_apart = || !Owner::of(ir, operand).may_be(Owner::of(ir, *output));
        let is_in_step = || map == written && is_same_buffer(ir, operand, *output);
        ir.ty(operand).is_scalar() || (Window::of(ir, operand).is_some() && (is_apart() || is_in_step()))
    };
    let is_arithmetic =
        |inner: Op| ["arith", "math", "linalg"].contains(&ir.def(inner).dialect()) && ir.regions(inner).is_empty();
    let is_statement = tilery_dialects::control::step_of(ir, op) == op;
    let suits = is_statement && generic.operands().all(is_safe) && ir.descendants(op).into_iter().all(is_arithmetic);
    let only_copies = loops::only_copies(ir, op, &generic);
    (suits && !only_copies && requested_ukernel(ir, op).is_none()).then_some(generic)
}

fn make_step(b: &mut Builder, op: Op, mut generic: Generic) {
    let destination = Window::of(b, generic.outputs[0]).expect("it was checked");
    for operand in generic.inputs.iter_mut().chain(&mut generic.outputs) {
        if let Some(window) = Window::of(b, *operand) {
            let load = window.load(b);
            *operand = b.result(load);
        }
    }
    let computed = with_body_of(b, &generic, op);
    let store = destination.store(b, b.result(computed));
    steps::wrap_in_step(b, &[store]);
    b.erase(op);
}

/// A buffer as a slice of a dense binding or allocation.
struct Window {
    root: Value,
    slice: Slice,
    /// The axis of the root along which each of the buffer's runs.
    axes: Vec<usize>,
    ty: Type,
}

/// Each dynamic entry stays one, as the types say.
fn listed(entries: &[i64], values: &[Value]) -> Vec<Size> {
    let mut values = values.iter().copied().map(Size::symbol);
    entries
        .iter()
        .map(|&entry| if entry == DYNAMIC { values.next().unwrap_or_default() } else { entry.into() })
        .collect()
}

impl Window {
    fn of(ir: &Ir, buffer: Value) -> Option<Self> {
        let (op, ty) = (ir.producer(buffer).filter(|_| ir.ty(buffer).is_memref())?, tensor_type(ir.ty(buffer)));
        if !ir.is(op, &SUBVIEW) {
            let is_root =
                Owner::of(ir, buffer) != Owner::Unknown && tilery_dialects::memref::view::viewed(ir, op).is_none();
            let is_dense = is_identity(ir.ty(buffer)) && ir.operands(op).len() == ty.dynamic_dim_count();
            let slice = Slice::whole(&listed(ty.shape(), ir.operands(op)));
            let is_plain = ty.element().is_scalar() && (!ty.element().is_float() || ty.element().bits() >= Some(16));
            return (is_root && is_dense && is_plain).then(|| Self {
                root: buffer,
                slice,
                axes: (0..ty.rank()).collect(),
                ty,
            });
        }
        let Self { root, mut slice, axes, .. } = Self::of(ir, ir.operand(op, 0))?;
        let [offsets, sizes, strides] = ["offsets", "sizes", "strides"]
            .map(|name| listed(ir.array_attr(op, &format!("static_{name}")), ir.port(op, name)));
        for (own, &axis) in axes.iter().enumerate() {
            slice.offsets[axis] = &slice.offsets[axis] + &(&offsets[own] * &slice.strides[axis]);
            (slice.sizes[axis], slice.strides[axis]) = (sizes[own].clone(), &strides[own] * &slice.strides[axis]);
        }
        let kept = tensor::kept_axes(ir.array_attr(op, "static_sizes"), ty.shape())?;
        Some(Self { root, slice, axes: kept.into_iter().map(|own| axes[own]).collect(), ty })
    }

    /// The root as a dispatch tensor, and its dynamic sizes.
    fn bound(&self, b: &mut Builder) -> (Value, Vec<Value>) {
        let ty = ext::dispatch_tensor(Access::ReadWrite, tensor_type(b.ty(self.root)));
        let dims = b.producer(self.root).map_or(Vec::new(), |op| b.operands(op).to_vec());
        let bound = match Owner::of(b, self.root) {
            Owner::Binding(number) => hal::binding_subspan(b, number.unwrap_or(0) as usize, ty, &dims),
            _ => b.op(&UNREALIZED_CONVERSION_CAST).operand(self.root).value(ty),
        };
        (bound, dims)
    }

    fn load(&self, b: &mut Builder) -> Op {
        let ((bound, dims), slice) = (self.bound(b), self.slice.materialize(b));
        slice.add_to(b.op(&ext::DISPATCH_TENSOR_LOAD).operand(bound).operands(&dims)).results([self.ty.clone()]).build()
    }

    fn store(&self, b: &mut Builder, tensor: Value) -> Op {
        let ((bound, dims), slice) = (self.bound(b), self.slice.materialize(b));
        slice.add_to(b.op(&ext::DISPATCH_TENSOR_STORE).operand(tensor).operand(bound).operands(&dims)).build()
    }
}
