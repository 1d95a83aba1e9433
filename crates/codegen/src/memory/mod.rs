//! From a kernel's tensors to flat memory: buffers for tensors, plain accesses for copies and transfers, and addresses for
//! views.

mod access;
mod aliases;
mod bindings;
mod bufferize;
mod carried;
mod copies;
mod flatten;
mod floats;
mod forward;
mod loops;
mod masks;
mod raise;
mod transfers;

pub(crate) use aliases::FOLD_MEMREF_ALIAS_OPS;
pub(crate) use bindings::{
    BUFFERIZE_COPY_ONLY_DISPATCHES, BUFFERIZE_DISPATCH_TENSOR_LOAD_STORE, accessed_buffer, bufferize_accesses,
};
pub(crate) use bufferize::COMPREHENSIVE_BUFFERIZE;
pub(crate) use copies::VECTORIZE_MEMREF_COPY;
pub(crate) use flatten::EXPAND_STRIDED_METADATA;
pub(crate) use floats::CONVERT_UNSUPPORTED_FLOAT_TO_INT_BUFFERS;
pub(crate) use loops::{LINALG_TO_LOOPS, loops_of};
pub(crate) use masks::{MATERIALIZE_VECTOR_MASKING, reduce_only};
pub(crate) use raise::{RAISE_BUFFER_KERNELS, with_body_of};
pub(crate) use transfers::VECTOR_TRANSFER_LOWERING;

use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::hal::executable as hal;
use tilery_dialects::memref::layout::{Layout, memory_space, with_memory_space};
use tilery_dialects::memref::view::{View, root_of};
use tilery_dialects::memref::{self, strided, views};
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_dialects::tensor::Slice;
use tilery_dialects::{function, iree_codegen, scf};
use tilery_ir::builtin::UNREALIZED_CONVERSION_CAST;
use tilery_ir::{Builder, DYNAMIC, Ir, Op, Traits, Type, Value};

/// What a buffer is a part of.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Owner {
    Binding(Option<i64>),
    Allocation(Op),
    /// It was passed in or chosen at run time, so it may be any.
    Unknown,
}

impl Owner {
    pub fn of(ir: &Ir, buffer: Value) -> Self {
        match ir.producer(root_of(ir, buffer)) {
            Some(op) if ir.is(op, &hal::BINDING_SUBSPAN) => Self::Binding(ir.int_attr(op, "binding")),
            Some(op) if ir.is(op, &memref::ALLOC) || ir.is(op, &memref::ALLOCA) => Self::Allocation(op),
            _ => Self::Unknown,
        }
    }

    fn may_be(self, other: Self) -> bool {
        self == other || self == Self::Unknown || other == Self::Unknown
    }
}

/// Whether the two are sure to have the same elements at the same indices.
fn is_same_buffer(ir: &Ir, a: Value, b: Value) -> bool {
    let (owner, shapes) = (Owner::of(ir, a), &mut Shapes::default());
    let views = View::of(ir, shapes, a).zip(View::of(ir, shapes, b));
    let is_shared = owner != Owner::Unknown && owner == Owner::of(ir, b) && ir.ty(a).element() == ir.ty(b).element();
    a == b || (is_shared && views.is_some_and(|(a, b)| View { root: b.root, ..a } == b))
}

/// Where the buffer lies: as the program states it, or else as it is found at run time.
fn view_at_run_time(b: &mut Builder, buffer: Value) -> View {
    View::of(b, &mut Shapes::default(), buffer).unwrap_or_else(|| {
        let ty = b.ty(buffer).clone();
        let found = iree_codegen::extract_strided_metadata(b, buffer);
        let layout = Layout::of(&ty).unwrap_or(Layout { strides: vec![DYNAMIC; ty.rank()], offset: DYNAMIC });
        let known =
            |(&typed, &value): (&i64, &Value)| if typed == DYNAMIC { Size::symbol(value) } else { typed.into() };
        View {
            root: found.base,
            offset: known((&layout.offset, &found.offset)),
            sizes: ty.shape().iter().zip(&found.sizes).map(known).collect(),
            strides: layout.strides.iter().zip(&found.strides).map(known).collect(),
        }
    })
}

/// The buffer of `element`s that `view` describes, in the most exact type.
fn reinterpret(b: &mut Builder, view: &View, element: &Type) -> Value {
    let typed = |list: &[Size]| list.iter().map(Size::static_or_dynamic).collect::<Vec<_>>();
    let dense = with_memory_space(Type::memref(typed(&view.sizes), element.clone()), memory_space(b.ty(view.root)));
    // Local memory holds narrow integers as wider ones.
    let root = match b.ty(view.root).element() == element {
        true => view.root,
        false => b.op(&UNREALIZED_CONVERSION_CAST).operand(view.root).value(dense.with_shape([DYNAMIC])),
    };
    let is_dense = view.offset.is(0) && view.strides == memref::view::row_major_strides(&view.sizes);
    let layout = Layout { strides: typed(&view.strides), offset: view.offset.static_or_dynamic() };
    let ty = if is_dense { dense } else { layout.given_to(&dense) };
    let slice = Slice { offsets: vec![view.offset.clone()], sizes: view.sizes.clone(), strides: view.strides.clone() };
    let operands = slice.materialize(b);
    operands.add_to(b.op(&strided::REINTERPRET_CAST).operand(root)).value(ty)
}

/// The window of `buffer` that the op `like` states with its offsets, sizes and strides, of which `shape` is left.
pub(crate) fn subview_like(b: &mut Builder, buffer: Value, like: Op, shape: &[i64]) -> Value {
    let ty = subview_type(b, like, buffer, shape);
    let window = tilery_dialects::tensor::SliceOperands::of(b, like);
    window.add_to(b.op(&views::SUBVIEW).operand(buffer)).value(ty)
}

fn subview_type(ir: &Ir, window: Op, buffer: Value, shape: &[i64]) -> Type {
    let whole = ir.ty(buffer);
    let layout = views::subview_layout(ir, window, whole, shape).expect("the verifier checks the window");
    layout.given_to(&whole.with_shape(shape))
}

/// One loop for each of `counts`, the first outermost.
fn loop_nest(b: &mut Builder, counts: &[Size], outer: &[Value], body: &mut dyn FnMut(&mut Builder, &[Value])) {
    let Some((count, inner)) = counts.split_first() else { return body(b, outer) };
    let zero = b.index(0);
    if count.is(1) {
        return loop_nest(b, inner, &[outer, &[zero]].concat(), body);
    }
    let (end, one) = (count.materialize(b), b.index(1));
    scf::for_loop(b, zero, end, one, &[], |b, position, _| {
        loop_nest(b, inner, &[outer, &[position]].concat(), body);
        Vec::new()
    });
}

fn load(b: &mut Builder, buffer: Value, indices: &[Value]) -> Value {
    let element = b.ty(buffer).element().clone();
    b.op(&memref::LOAD).operand(buffer).operands(indices).value(element)
}

fn store(b: &mut Builder, value: Value, buffer: Value, indices: &[Value]) {
    b.op(&memref::STORE).operands(&[value, buffer]).operands(indices).build();
}

/// The results of the ops in `function`, and the arguments of its blocks and theirs.
pub(crate) fn values_in(ir: &Ir, function: Op) -> Vec<Value> {
    let ops = std::iter::once(function).chain(ir.descendants(function));
    let of_op = |op: Op| ir.results(op).iter().chain(ir.child_blocks(op).flat_map(|block| ir.args(block)));
    ops.flat_map(of_op).copied().collect()
}

/// The function that `op` calls, if that is only declared, as a microkernel is.
fn declared_callee(ir: &Ir, op: Op) -> Option<Op> {
    let table = ir.has(op, Traits::CALL).then(|| ir.enclosing_symbol_table(op))??;
    ir.find_symbol(table, function::callee(ir, op)).filter(|&callee| !function::has_body(ir, callee))
}

/// The type that a declared function's parameter has once its callers' memory is flat and holds no narrow floats.
pub(crate) fn lowered_parameter(ty: &Type) -> Type {
    match floats::holder(ty) {
        Some(integer) => flatten::flat_type(&ty.with_element(integer)),
        None if ty.is_memref() => flatten::flat_type(ty),
        None => ty.clone(),
    }
}

/// Gives the declarations of the kernel's callees the types that it now calls them with.
pub(crate) fn redeclare_callees(ir: &mut Ir, kernel: Op) {
    for call in ir.descendants(kernel) {
        if let Some(callee) = declared_callee(ir, call) {
            function::set_signature(ir, callee, ir.types(ir.operands(call)), ir.types(ir.results(call)));
        }
    }
}

/// An index as it is, without the arithmetic that made it, which would then be built again.
fn index_as_size(ir: &Ir, index: Value) -> Size {
    ir.constant_int(index).map_or_else(|| Size::symbol(index), Size::from)
}
