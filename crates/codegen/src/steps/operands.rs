//! Gives the tensors of a microkernel's call their memory: where they lie already if that is safe, and else local.

use super::local::Locals;
use super::order::{memory_of, place_of};
use super::statements;
use crate::memory;
use tilery_dialects::iree_codegen::{self, UKERNEL_ATTR, UKERNEL_GENERIC, UkernelLevel};
use tilery_dialects::iree_tensor_ext::{self as ext, DISPATCH_TENSOR_LOAD as LOAD, DISPATCH_TENSOR_STORE as STORE};
use tilery_dialects::memref::layout;
use tilery_dialects::memref::view::{View, row_major_strides};
use tilery_dialects::symbolic::Shapes;
use tilery_dialects::{function, linalg, tensor};
use tilery_ir::{Attrs, Builder, InsertPoint, Ir, Op, Result, Type, Value};

/// Whether the op is a microkernel that reads and writes memory.
pub(super) fn is_call(ir: &Ir, op: Op) -> bool {
    let asks_for_memrefs = matches!(iree_codegen::requested_ukernel(ir, op), Some((_, UkernelLevel::Memref)));
    (ir.is(op, &UKERNEL_GENERIC) || (asks_for_memrefs && ir.is(op, &linalg::GENERIC)))
        && ir.operands(op).iter().any(|&operand| ir.ty(operand).is_tensor())
}

/// The load that a tensor comes from, if only slices lie between.
fn load_of(ir: &Ir, tensor: Value) -> Option<Op> {
    match ir.produced_by(tensor, &tensor::EXTRACT_SLICE) {
        Some(slice) => load_of(ir, ir.operand(slice, 0)),
        None => ir.produced_by(tensor, &LOAD),
    }
}

/// The buffer that such a tensor lies in.
fn buffer_of(b: &mut Builder, tensor: Value) -> Result<Value> {
    let op = b.producer(tensor).expect("it is a load or a slice");
    if b.is(op, &LOAD) {
        return memory::accessed_buffer(b, op);
    }
    let (whole, shape) = (buffer_of(b, b.operand(op, 0))?, b.ty(tensor).shape().to_vec());
    Ok(memory::subview_like(b, whole, op, &shape))
}

/// What a microkernel takes for granted about one operand.
enum Demand {
    /// The axes but these are dense.
    Strides(Vec<usize>),
    Type(Type),
}

impl Demand {
    fn of_each_operand(ir: &Ir, op: Op) -> Result<Vec<Self>> {
        let Some((name, UkernelLevel::Memref)) = iree_codegen::requested_ukernel(ir, op) else {
            return Ok(iree_codegen::strided_axes(ir, op)?.into_iter().map(Self::Strides).collect());
        };
        let wanted = &function::signature(ir, iree_codegen::find_ukernel(ir, op, name)?).inputs;
        // A signature that does not fit is reported when the function is inlined.
        let demand = |(number, &operand): (usize, &Value)| match wanted.get(number).filter(|ty| ty.is_memref()) {
            Some(ty) => Self::Type(ty.clone()),
            None => Self::Strides((0..ir.ty(operand).rank()).collect()),
        };
        Ok(ir.operands(op).iter().enumerate().map(demand).collect())
    }

    fn is_met_by(&self, ir: &Ir, buffer: Value) -> bool {
        match self {
            Self::Type(wanted) => layout::always_fits(ir.ty(buffer), wanted),
            Self::Strides(passed) => View::of(ir, &mut Shapes::default(), buffer).is_some_and(|view| {
                let dense = row_major_strides(&view.sizes);
                (0..dense.len())
                    .all(|axis| passed.contains(&axis) || view.sizes[axis].is(1) || view.strides[axis] == dense[axis])
            }),
        }
    }
}

pub(super) fn give_memory(ir: &mut Ir, locals: &Locals, function: Op) -> Result<()> {
    let calls: Vec<Op> = statements(ir, function).into_iter().filter(|&op| is_call(ir, op)).collect();
    // Judged before any call hides a store.
    let accesses: Vec<Op> = statements(ir, function).into_iter().filter(|&op| memory_of(ir, op).is_some()).collect();
    let is_written =
        |&load: &Op| accesses.iter().any(|&op| ir.is(op, &STORE) && memory_of(ir, op) == memory_of(ir, load));
    let unwritten: Vec<Op> = accesses.iter().copied().filter(|load| !is_written(load)).collect();
    let mut plans = Vec::new();
    for call in calls {
        let demands = Demand::of_each_operand(ir, call)?;
        let (mut stores, first) = (destinations(ir, call, &accesses), ir.operand_range(call, "outputs").start);
        for (&store, demand) in stores.clone().iter().zip(&demands[first..]) {
            let buffer = memory::accessed_buffer(&mut Builder::before(ir, store), store)?;
            stores.retain(|_| demand.is_met_by(ir, buffer));
        }
        plans.push((call, stores, demands));
    }
    for (call, stores, demands) in plans {
        rewrite(ir, locals, call, &stores, &demands, &unwritten)?;
    }
    Ok(())
}

/// The store of each result, if the call can write all of them there itself.
fn destinations(ir: &Ir, call: Op, accesses: &[Op]) -> Vec<Op> {
    let outputs = ir.operand_range(call, "outputs");
    let store_of = |(&result, operand): (&Value, usize)| {
        let [used] = ir.uses(result) else { return None };
        let (store, first) = (used.op, ir.operand(call, operand));
        let is_first_value = |other: Op| {
            ir.is(other, &LOAD)
                && ir.result(other) == first
                && ir.uses(first).len() == 1
                && ir.block_of(other) == ir.block_of(call)
                && place_of(ir, &mut Shapes::default(), other) == place_of(ir, &mut Shapes::default(), store)
        };
        let is_alone = || {
            accesses
                .iter()
                .all(|&other| other == store || memory_of(ir, other) != memory_of(ir, store) || is_first_value(other))
        };
        let is_near = ir.is(store, &STORE) && ir.block_of(store) == ir.block_of(call);
        (is_near && is_alone()).then_some(store)
    };
    let stores: Option<Vec<Op>> = ir.results(call).iter().zip(outputs.clone()).map(store_of).collect();
    let has_only_tensors = ir.operands(call).iter().all(|&operand| !ir.ty(operand).is_memref());
    stores.filter(|_| has_only_tensors && outputs.len() == ir.results(call).len()).unwrap_or_default()
}

fn rewrite(ir: &mut Ir, locals: &Locals, call: Op, stores: &[Op], demands: &[Demand], unwritten: &[Op]) -> Result<()> {
    let (outputs, mut operands) = (ir.operand_range(call, "outputs"), ir.operands(call).to_vec());
    let later = std::iter::successors(Some(call), |&op| ir.next(op));
    let last = later.filter(|op| stores.contains(op)).last().unwrap_or(call);
    let (b, mut written) = (&mut Builder::before(ir, call), Vec::new());
    b.point = InsertPoint::Before(last);
    for (number, operand) in operands.iter_mut().enumerate() {
        let tensor = *operand;
        if !b.ty(tensor).is_tensor() {
            continue;
        }
        let is_undefined = b.produced_by(tensor, &tensor::EMPTY).is_some();
        let is_constant =
            !outputs.contains(&number) && load_of(b, tensor).is_some_and(|load| unwritten.contains(&load));
        let in_place = is_constant.then(|| buffer_of(b, tensor)).transpose()?;
        *operand = if let Some(&store) = outputs.contains(&number).then(|| stores.get(number - outputs.start)).flatten()
        {
            let is_there = b.produced_by(tensor, &LOAD).is_some_and(|load| memory_of(b, load) == memory_of(b, store));
            if !is_undefined && !is_there {
                let (target, dims) = (b.get(store, "target"), b.port(store, "target_dims").to_vec());
                ext::build_with_slice_of(b, &STORE, &[&[tensor], &[target], &dims], Vec::new(), store);
            }
            memory::accessed_buffer(b, store)?
        } else if let Some(buffer) = in_place.filter(|&buffer| demands[number].is_met_by(b, buffer)) {
            buffer
        } else {
            let local = locals.like(b, tensor);
            if !is_undefined {
                local.store(b, tensor);
            }
            let held = local.load(b);
            written.extend(outputs.contains(&number).then_some(local));
            buffer_of(b, held)?
        };
    }
    let scalars: Vec<Type> = b.types(b.results(call)).into_iter().filter(|ty| !ty.is_tensor()).collect();
    let mut attrs = b.attrs(call).clone();
    if let Some((name, _)) = iree_codegen::requested_ukernel(b, call).filter(|_| !b.is(call, &UKERNEL_GENERIC)) {
        let descriptor = attrs.remove(UKERNEL_ATTR).expect("it has one");
        attrs = Attrs::default().with(UKERNEL_ATTR, descriptor).with("u_kernel_fn_name", name);
    }
    let ports = [&operands[..outputs.start], &operands[outputs.clone()], &operands[outputs.end..]];
    let new = ports.into_iter().fold(b.op(&UKERNEL_GENERIC), |new, port| new.operands(port));
    let new = new.attrs(attrs).results(scalars).build();
    if stores.is_empty() {
        let mut results: Vec<Value> = written.iter().map(|local| local.load(b)).collect();
        results.extend(b.results(new));
        b.replace_op(call, &results);
    } else {
        stores.iter().chain([&call]).for_each(|&op| ir.erase(op));
    }
    Ok(())
}
