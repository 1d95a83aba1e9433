//! Leaves flat memory: each access gets one index into all of its binding or allocation, and no view is left.

use super::access::Access;
use super::{
    Owner, carried, copies, index_as_size, loops, masks, redeclare_callees, reinterpret, transfers, values_in,
};
use crate::emit::stored_type;
use crate::kernel;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::hal::executable as hal;
use tilery_dialects::lowering::lower_affine;
use tilery_dialects::memref::layout::{memory_space, with_memory_space};
use tilery_dialects::memref::view::{View, root_of, viewed};
use tilery_dialects::memref::{self, strided, views};
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_dialects::target::Target;
use tilery_dialects::{gpu, iree_codegen};
use tilery_ir::{Builder, DYNAMIC, HashMap, InsertPoint, Ir, Op, Result, Traits, Type, Value};
use tilery_passes::{Pass, cse, remove_dead_ops};

pub static EXPAND_STRIDED_METADATA: Pass = Pass::new(
    "iree-codegen-expand-strided-metadata",
    "Computes the offsets, sizes and strides of views, and makes each access one of flat memory",
    |ir, root, _| kernel::for_each_function(ir, root, expand),
);

fn expand(ir: &mut Ir, function: Op) -> Result<()> {
    if !values_in(ir, function).into_iter().any(|value| ir.ty(value).is_memref()) {
        return Ok(());
    }
    // Only loads and stores can follow an allocation to its flat memory.
    loops::lower_all(ir, function)?;
    copies::lower_all(ir, function)?;
    masks::materialize(ir, function)?;
    transfers::lower_all(ir, function)?;
    lower_affine(ir, function);
    carried::take_apart(ir, function)?;
    for op in ir.descendants(function) {
        answer(&mut Builder::before(ir, op), op);
    }
    let mut flattening = Flattening { function, shapes: Shapes::default(), flat: HashMap::default() };
    for op in ir.descendants(function) {
        let b = &mut Builder::before(ir, op);
        let accesses = Access::all_of(b, op);
        accesses.iter().try_for_each(|&access| flattening.access(b, access))?;
        if accesses.is_empty() && viewed(b, op).is_none() {
            flattening.memory_operands(b, op)?;
        }
    }
    flatten_chosen_memory(ir, function);
    // A view that is no longer used must not take the place of an equal one that is.
    remove_dead_ops(ir, function);
    flattening.refuse_stragglers(ir)?;
    cse(ir, function);
    Ok(())
}

/// What control flow hands on is now flat.
fn flatten_chosen_memory(ir: &mut Ir, function: Op) {
    for value in values_in(ir, function).into_iter().filter(|&value| is_chosen(ir, function, value)).collect::<Vec<_>>()
    {
        ir.set_type(value, stored_in(ir, function, ir.ty(value), &[DYNAMIC]));
    }
    redeclare_callees(ir, function);
}

/// Replaces an op that asks about a buffer, where the program states the answer.
fn answer(b: &mut Builder, op: Op) {
    let asks_all = b.is(op, &iree_codegen::EXTRACT_STRIDED_METADATA) || b.is(op, &strided::EXTRACT_STRIDED_METADATA);
    if !asks_all && ![&memref::DIM, &memref::RANK, &memref::DEALLOC].contains(&b.def(op)) {
        return;
    }
    let Some(view) = View::of(b, &mut Shapes::default(), b.operand(op, 0)) else { return };
    let values = match b.name(op) {
        // Local memory lasts as long as its workgroup.
        "memref.dealloc" => Vec::new(),
        "memref.rank" => vec![b.index(view.sizes.len() as i64)],
        "memref.dim" => {
            let (axis, none) = (b.operand(op, 1), b.index(0));
            let choose = |others: Value, (number, size): (usize, &Size)| {
                let (number, size) = (b.index(number as i64), size.materialize(b));
                let is_asked = b.cmpi(arith::IntPredicate::Eq, axis, number);
                b.select(is_asked, size, others)
            };
            vec![view.sizes.iter().enumerate().fold(none, choose)]
        }
        _ => {
            let ty = b.ty(b.results(op)[0]).clone();
            let start = View { root: view.root, offset: 0.into(), sizes: Vec::new(), strides: Vec::new() };
            let base = reinterpret(b, &start, ty.element());
            let base = if *b.ty(base) == ty { base } else { b.op(&views::CAST).operand(base).value(ty) };
            let indices = std::iter::once(&view.offset).chain(&view.sizes).chain(&view.strides);
            std::iter::once(base).chain(indices.map(|index| index.materialize(b))).collect()
        }
    };
    b.replace_op(op, &values);
}

struct Flattening {
    function: Op,
    shapes: Shapes,
    /// All the memory of each root.
    flat: HashMap<Value, Value>,
}

pub(super) fn flat_type(buffer: &Type) -> Type {
    stored_like(buffer, &[DYNAMIC])
}

/// Dense memory for the buffer's elements. Of all memory spaces, only that of a GPU's workgroup has addresses of its own.
fn stored_like(buffer: &Type, shape: &[i64]) -> Type {
    let space = memory_space(buffer).filter(|_| gpu::is_workgroup_memory(buffer));
    with_memory_space(Type::memref(shape, stored_type(buffer.element())), space)
}

/// As [`stored_like`], where a GPU's workgroup memory may also go by its other names.
fn stored_in(ir: &Ir, function: Op, buffer: &Type, shape: &[i64]) -> Type {
    match is_local(ir, function, buffer) && Target::of(ir, function).is_gpu() {
        true => gpu::workgroup_memref(shape, stored_type(buffer.element())),
        false => stored_like(buffer, shape),
    }
}

fn is_local(ir: &Ir, function: Op, buffer: &Type) -> bool {
    memory_space(buffer).is_some_and(|space| {
        space.as_instance(&iree_codegen::WORKGROUP_LOCAL).is_some()
            || (space.as_int() == Some(gpu::WORKGROUP_SPACE_NUMBER) && Target::of(ir, function).is_gpu())
    })
}

fn is_flat(ty: &Type) -> bool {
    ty.rank() == 1 && *ty == stored_like(ty, ty.shape())
}

/// Whether it is memory that a loop, a branch or a select hands on.
fn is_chosen(ir: &Ir, function: Op, value: Value) -> bool {
    let holder = ir.producer(value).or_else(|| ir.block_owner(ir.defining_block(value)?));
    let chooses = |op: Op| op != function && (ir.is(op, &arith::SELECT) || ir.def(op).dialect() == "scf");
    ir.ty(value).is_memref() && ir.ty(value).rank() == 0 && holder.is_some_and(chooses)
}

impl Flattening {
    /// An op that still uses an allocation which has been replaced would see other memory than the loads and stores.
    fn refuse_stragglers(&self, ir: &Ir) -> Result<()> {
        let is_replaced = |buffer: Value| {
            let root = root_of(ir, buffer);
            matches!(Owner::of(ir, root), Owner::Allocation(_)) && self.flat.get(&root).is_some_and(|&new| new != root)
        };
        let lags = |&op: &Op| {
            viewed(ir, op).is_none() && ir.operands(op).iter().any(|&it| ir.ty(it).is_memref() && is_replaced(it))
        };
        let Some(op) = ir.descendants(self.function).into_iter().find(lags) else { return Ok(()) };
        let error = ir.error(op, format!("'{}' cannot use local memory once that is flat", ir.name(op)));
        Err(error.help("lower it to loads and stores before iree-codegen-expand-strided-metadata runs"))
    }

    /// `None` for memory from elsewhere, which stays as it is.
    fn view(&mut self, ir: &Ir, buffer: Value) -> Option<View> {
        let is_known =
            |view: &View| Owner::of(ir, view.root) != Owner::Unknown || is_chosen(ir, self.function, view.root);
        View::of(ir, &mut self.shapes, buffer).filter(is_known)
    }

    fn access(&mut self, b: &mut Builder, access: Access) -> Result<()> {
        let buffer = access.buffer(b);
        let Some(view) = self.view(b, buffer) else { return Ok(()) };
        let is_single = view.sizes.last().is_none_or(|size| size.is(1));
        if access.needs_dense_rows(b) && !is_single && !view.strides.last().is_some_and(|stride| stride.is(1)) {
            let error = b.error(access.op, "needs a buffer whose last axis has the stride 1");
            return Err(error.help("use vector.transfer_read or vector.transfer_write"));
        }
        let indices: Vec<Size> = access.indices(b).iter().map(|&index| index_as_size(b, index)).collect();
        let index = match access.indices(b) {
            &[only] if view.offset.is(0) && view.strides[0].is(1) => only,
            _ => view.address(&indices).materialize(b),
        };
        let (memory, element) = (self.memory(b, buffer, view.root)?, b.ty(buffer).element().clone());
        access.redirect(b, memory, &[index]);
        if stored_type(&element) != element {
            access.convert(b, &stored_type(&element), &arith::EXTUI, &arith::TRUNCI);
        }
        Ok(())
    }

    /// A call, a loop or a select that is given the start of some memory gets all of it.
    fn memory_operands(&mut self, b: &mut Builder, op: Op) -> Result<()> {
        let is_call = b.has(op, Traits::CALL);
        if !is_call && !b.is(op, &arith::SELECT) && b.def(op).dialect() != "scf" {
            return Ok(());
        }
        for (position, buffer) in b.operands(op).to_vec().into_iter().enumerate() {
            let is_start = |view: &View| view.offset.is(0) && (is_call || view.sizes.is_empty());
            if let Some(view) =
                Some(buffer).filter(|&it| b.ty(it).is_memref()).and_then(|it| self.view(b, it)).filter(is_start)
            {
                let memory = self.whole_memory(b, buffer, view.root)?;
                b.set_operand(op, position, memory);
            }
        }
        Ok(())
    }

    /// As [`Flattening::memory`], in the one type that all memory of its element has.
    fn whole_memory(&mut self, b: &mut Builder, buffer: Value, root: Value) -> Result<Value> {
        let memory = self.memory(b, buffer, root)?;
        let ty = flat_type(b.ty(memory));
        Ok(if *b.ty(memory) == ty || is_chosen(b, self.function, memory) {
            memory
        } else {
            b.op(&views::CAST).operand(memory).value(ty)
        })
    }

    fn memory(&mut self, b: &mut Builder, buffer: Value, root: Value) -> Result<Value> {
        let binding = b.produced_by(root, &hal::BINDING_SUBSPAN).and_then(|op| b.int_attr(op, "binding"));
        let is_whole = |&op: &Op| binding.is_some() && viewed(b, op) == Some(root) && is_flat(b.ty(buffer));
        // Vectorisation has placed its flat view of a binding well, so the binding is read there.
        let place = b.producer(buffer).filter(is_whole).map_or(root, |_| buffer);
        if let Some(&memory) = self.flat.get(&place) {
            return Ok(memory);
        }
        let whole = self.view(b, root).expect("a view of it is known");
        let (point, ty) = (InsertPoint::after_value(b, place), flat_type(b.ty(root)));
        let b = &mut b.at(point);
        let memory = match (binding, b.producer(root).filter(|&op| b.def(op).dialect() == "memref")) {
            (Some(_), _) if is_flat(b.ty(root)) && place == root => root,
            (Some(number), _) => {
                let stated = b
                    .produced_by(place, &strided::REINTERPRET_CAST)
                    .and_then(|op| b.port(op, "sizes").first().copied());
                let count = stated.unwrap_or_else(|| whole.extent().materialize(b));
                hal::binding_subspan(b, number as usize, ty, &[count])
            }
            (_, Some(allocation)) => allocate(b, self.function, allocation, &whole)?,
            _ => root,
        };
        self.flat.insert(place, memory);
        Ok(memory)
    }
}

/// Flat memory of a fixed size, to stand for what `op` allocates.
fn allocate(b: &mut Builder, function: Op, op: Op, whole: &View) -> Result<Value> {
    let ty = b.ty(b.result(op)).clone();
    if is_flat(&ty) && ty.has_static_shape() {
        return Ok(b.result(op));
    }
    let is_dense = whole.offset.is(0) && whole.strides == memref::view::row_major_strides(&whole.sizes);
    let sizes = if is_dense { whole.sizes.clone() } else { vec![whole.extent()] };
    if ty.has_static_shape() && ty.element_count().is_none() {
        return Err(b.error(op, format!("{ty} is too large for a workgroup's memory")));
    }
    let capacity = crate::steps::checked_capacity(b, function, &sizes, ty.element());
    let def = if is_local(b, function, &ty) { &memref::ALLOC } else { b.def(op) };
    let flat = stored_in(b, function, &ty, &[capacity]);
    let new = b.op(def).results([flat]).build();
    for name in ["alignment", crate::hints::SWIZZLE] {
        b.attr(op, name).cloned().into_iter().for_each(|kept| b.set_attr(new, name, kept));
    }
    Ok(b.result(new))
}
