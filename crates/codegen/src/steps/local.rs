//! Tensors in a workgroup's local memory, which steps load and store as they do bindings.

use super::bounds::Bounds;
use crate::emit::stored_type;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::iree_tensor_ext::{self as ext, Access};
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::target::Target;
use tilery_dialects::{cf, memref};
use tilery_ir::builtin::UNREALIZED_CONVERSION_CAST as VIEW;
use tilery_ir::{Builder, InsertPoint, Ir, Op, Type, Value};

/// What a tensor gets whose size has no known bound, and the most that one gets only to save work.
const ROOM_BYTES: i64 = 16 << 20;
const GPU_ROOM_BYTES: i64 = 16 << 10;

/// The flat memory behind a dispatch tensor, if that is local.
pub(crate) fn local_memory(ir: &Ir, tensor: Value) -> Option<Value> {
    ir.operands(ir.produced_by(tensor, &VIEW)?).first().copied().filter(|&memory| ir.ty(memory).is_memref())
}

fn room(ir: &Ir, function: Op, ty: &Type) -> i64 {
    let bytes = if Target::of(ir, function).is_gpu() { GPU_ROOM_BYTES } else { ROOM_BYTES };
    bytes / ty.element().storage_bytes().unwrap_or(1) as i64
}

/// The fixed count of elements that memory of these sizes gets. The kernel fails where they come to more.
pub(crate) fn checked_capacity(b: &mut Builder, function: Op, sizes: &[Size], element: &Type) -> i64 {
    let capacity = match Size::product(sizes).as_constant() {
        Some(count) => count,
        None => Bounds::of(b, function).most_elements(b, sizes).unwrap_or(room(b, function, element)),
    };
    assert_fit(b, sizes, capacity.max(1));
    capacity.max(1)
}

fn assert_fit(b: &mut Builder, sizes: &[Size], capacity: i64) {
    let count = Size::product(sizes);
    if count.as_constant().is_none() {
        let (count, capacity) = (count.materialize(b), b.index(capacity));
        let fits = b.cmpi(IntPredicate::Ule, count, capacity);
        cf::assert(b, fits, "a temporary tensor does not fit in local memory");
    }
}

pub(super) struct Locals {
    function: Op,
    bounds: Bounds,
}

#[derive(Clone)]
pub(super) struct Local {
    view: Value,
    capacity: i64,
    pub ty: Type,
    pub dims: Vec<Value>,
}

impl Locals {
    pub fn new(ir: &Ir, function: Op) -> Self {
        Self { function, bounds: Bounds::of(ir, function) }
    }

    pub fn has_room_for(&self, ir: &Ir, tensor: Value) -> bool {
        self.bounds
            .most_elements(ir, &symbolic::dims(ir, tensor))
            .is_some_and(|most| most <= room(ir, self.function, ir.ty(tensor)))
    }

    /// Memory for any one of `tensors`, which have one type. It is sized for one of them by [`Local::sized_for`].
    pub fn for_any_of(&self, b: &mut Builder, tensors: &[Value]) -> Local {
        let ty = b.ty(tensors[0]).clone();
        let most = |&tensor: &Value| {
            self.bounds.most_elements(b, &symbolic::dims(b, tensor)).unwrap_or(room(b, self.function, &ty))
        };
        let capacity = tensors.iter().map(most).fold(1, i64::max);
        let start = InsertPoint::start(b, b.body(self.function));
        let b = &mut b.at(start);
        let memory = memref::alloc(b, capacity, stored_type(ty.element()));
        let view = b.op(&VIEW).operand(memory).value(ext::dispatch_tensor(Access::ReadWrite, ty.clone()));
        Local { view, capacity, ty, dims: Vec::new() }
    }

    pub fn like(&self, b: &mut Builder, tensor: Value) -> Local {
        self.for_any_of(b, &[tensor]).sized_for(b, tensor)
    }
}

impl Local {
    pub fn sized_for(&self, b: &mut Builder, tensor: Value) -> Self {
        let sizes = symbolic::dims(b, tensor);
        assert_fit(b, &sizes, self.capacity);
        Self { dims: symbolic::dynamic_dims(b, &self.ty, &sizes), ..self.clone() }
    }

    pub fn store(&self, b: &mut Builder, tensor: Value) -> Op {
        let store = b.op(&ext::DISPATCH_TENSOR_STORE).operand(tensor).operand(self.view).operands(&self.dims);
        ext::whole(store, &self.ty, &self.dims).build()
    }

    pub fn load(&self, b: &mut Builder) -> Value {
        let load = b.op(&ext::DISPATCH_TENSOR_LOAD).operand(self.view).operands(&self.dims);
        ext::whole(load, &self.ty, &self.dims).value(self.ty.clone())
    }

    pub fn with_dims(&self, dims: &[Value]) -> Self {
        Self { dims: dims.to_vec(), ..self.clone() }
    }

    pub fn first_element(&self, b: &mut Builder) -> Value {
        let (memory, first) = (local_memory(b, self.view).expect("it is local"), b.index(0));
        let stored = memref::load(b, memory, first);
        b.cast(&arith::TRUNCI, stored, self.ty.element())
    }
}
