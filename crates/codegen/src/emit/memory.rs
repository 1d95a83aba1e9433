//! Loads and stores: one element, a transfer of neighbours or a gather, by how the address varies over the lanes.

use super::Emitter;
use crate::memory::Owner;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::memref::layout::{is_identity, memory_space, with_memory_space};
use tilery_dialects::memref::view::{View, root_of, row_major_strides};
use tilery_dialects::memref::{self, strided};
use tilery_dialects::symbolic::Size;
use tilery_dialects::vector::{self, Transfer};
use tilery_dialects::{gpu, iree_codegen};
use tilery_ir::builtin::UNREALIZED_CONVERSION_CAST;
use tilery_ir::{Attr, Attrs, DYNAMIC, Op, OpDef, Type, Value};

/// A tensor's elements in flat memory.
#[derive(Clone)]
pub(crate) struct Buffer {
    pub memory: Value,
    pub element: Type,
    pub offset: Size,
    pub strides: Vec<Size>,
}

impl Buffer {
    pub fn address(&self, indices: &[Size]) -> Size {
        indices.iter().zip(&self.strides).fold(self.offset.clone(), |address, (index, stride)| address + index * stride)
    }
}

/// Integers narrower than their place in memory, such as i1, are widened to it.
pub(crate) fn stored_type(element: &Type) -> Type {
    match element.storage_bytes() {
        Some(bytes) if element.is_int() => Type::int(8 * bytes as u32),
        _ => element.clone(),
    }
}

impl Emitter<'_> {
    /// Memory of this shape for one thread, which on a CPU runs a whole workgroup. Its contents start undefined.
    pub fn scratch(&mut self, shape: &[i64], element: Type) -> Buffer {
        if self.target.is_gpu() {
            return self.allocate(&memref::ALLOCA, None, shape, element);
        }
        self.allocate(&memref::ALLOC, Some(&iree_codegen::WORKGROUP_LOCAL.attr(Attrs::default())), shape, element)
    }

    /// Memory that the threads of a GPU's workgroup share.
    pub fn workgroup_memory(&mut self, shape: &[i64], element: Type) -> Buffer {
        self.allocate(&memref::ALLOC, memory_space(&gpu::workgroup_memref([], element.clone())), shape, element)
    }

    fn allocate(&mut self, def: &'static OpDef, space: Option<&Attr>, shape: &[i64], element: Type) -> Buffer {
        let flat = Type::memref([shape.iter().product::<i64>().max(1)], stored_type(&element));
        let memory = self.b.at(self.entry).op(def).value(with_memory_space(flat, space));
        let sizes: Vec<Size> = shape.iter().map(|&size| size.into()).collect();
        Buffer { memory, element, offset: 0.into(), strides: row_major_strides(&sizes) }
    }

    /// The memory that a `load_from_buffer` reads or a `store_to_buffer` writes.
    pub fn binding(&mut self, access: Op) -> Buffer {
        let (buffer, loaded) = (self.b.get(access, "buffer"), self.b.results(access).first().copied());
        if let Some(known) = loaded.and_then(|loaded| self.buffers.get(&loaded)) {
            return known.clone();
        }
        let (ty, element) = (self.b.ty(buffer).clone(), self.b.ty(buffer).element().clone());
        let whole = View::of(&self.b, &mut self.shapes, root_of(&self.b, buffer));
        let Some((whole, view)) = whole.zip(View::of(&self.b, &mut self.shapes, buffer)) else {
            self.fail(access, "needs a view of a binding or of an allocation".into(), &element);
            return self.scratch(&vec![1; ty.rank()], element);
        };
        let buffer = Buffer { memory: self.flat_view(&whole), element, offset: view.offset, strides: view.strides };
        self.buffers.extend(loaded.map(|loaded| (loaded, buffer.clone())));
        buffer
    }

    /// All of a binding or an allocation, along one axis and with its elements as they are stored.
    fn flat_view(&mut self, whole: &View) -> Value {
        let root = self.b.ty(whole.root).clone();
        let flat = Type::memref([DYNAMIC], stored_type(root.element()));
        let ty = with_memory_space(flat, memory_space(&root));
        if ty.element() != root.element() {
            return self.b.at(self.entry).op(&UNREALIZED_CONVERSION_CAST).operand(whole.root).value(ty);
        }
        if root.rank() == 1 && is_identity(&root) && self.b.produced_by(whole.root, &memref::ALLOC).is_some() {
            return whole.root;
        }
        let count = self.index(&whole.extent());
        let list = |entry: i64| Attr::i64_array([entry]);
        let mut b = self.b.at(self.entry);
        let cast = b.op(&strided::REINTERPRET_CAST).operand(whole.root).operands(&[]).operand(count);
        cast.attr("static_offsets", list(0))
            .attr("static_sizes", list(DYNAMIC))
            .attr("static_strides", list(1))
            .value(ty)
    }

    /// Whether the tensor is loaded from exactly this memory.
    pub fn is_held_in(&mut self, tensor: Value, buffer: &Buffer) -> bool {
        let Some(load) = self.b.produced_by(tensor, &iree_codegen::LOAD_FROM_BUFFER) else { return false };
        let source = self.binding(load);
        let owners = [source.memory, buffer.memory].map(|memory| Owner::of(&self.b, memory));
        let is_same = source.memory == buffer.memory || (owners[0] != Owner::Unknown && owners[0] == owners[1]);
        is_same && source.offset == buffer.offset && source.strides == buffer.strides
    }

    pub fn load(&mut self, buffer: &Buffer, indices: &[Size]) -> Value {
        let (varying, uniform) = self.split_varying(&buffer.address(indices));
        let start = self.index(&uniform);
        let stored = match self.lanes().filter(|_| !varying.is(0)) {
            None => memref::load(&mut self.b, buffer.memory, start),
            Some(lanes) if varying == Size::symbol(lanes.step) => self.read(buffer, start, lanes.count, lanes.mask),
            Some(lanes) => {
                let zeros = self.zero(&Type::vector([lanes.count as i64], stored_type(&buffer.element)));
                let (mask, offsets) = (self.mask_or_all(lanes), self.index(&varying));
                vector::gather(&mut self.b, buffer.memory, start, offsets, mask, zeros)
            }
        };
        self.b.cast(&arith::TRUNCI, stored, &buffer.element)
    }

    pub fn store(&mut self, value: Value, buffer: &Buffer, indices: &[Size]) {
        let (varying, uniform) = self.split_varying(&buffer.address(indices));
        let (start, stored) = (self.index(&uniform), self.b.cast(&arith::EXTUI, value, &stored_type(&buffer.element)));
        let Some(lanes) = self.lanes().filter(|_| !varying.is(0) || self.b.ty(value).is_vector()) else {
            memref::store(&mut self.b, stored, buffer.memory, start);
            return;
        };
        let stored = self.spread(stored, lanes.count);
        if varying == Size::symbol(lanes.step) {
            return self.write(stored, buffer, start, lanes.mask);
        }
        let (offsets, mask) = (self.index(&varying), self.mask_or_all(lanes));
        let offsets = self.spread(offsets, lanes.count);
        vector::scatter(&mut self.b, stored, buffer.memory, start, offsets, mask);
    }

    fn read(&mut self, buffer: &Buffer, start: Value, count: usize, mask: Option<Value>) -> Value {
        let padding = self.zero(&stored_type(&buffer.element));
        let read = Transfer::of_run(buffer.memory, start, count).read(&mut self.b, padding);
        let Some((mask, op)) = mask.zip(self.b.producer(read)) else { return read };
        let masked = vector::mask(&mut self.b, mask, op);
        self.b.result(masked)
    }

    fn write(&mut self, vector: Value, buffer: &Buffer, start: Value, mask: Option<Value>) {
        let count = self.b.ty(vector).shape()[0] as usize;
        let write = Transfer::of_run(buffer.memory, start, count).write(&mut self.b, vector);
        if let Some(mask) = mask {
            vector::mask(&mut self.b, mask, write);
        }
    }

    /// `count` neighbouring elements from `address` on, whatever lanes are open.
    pub fn load_run(&mut self, buffer: &Buffer, address: &Size, count: usize) -> Value {
        let start = self.index(address);
        self.read(buffer, start, count, None)
    }

    pub fn store_run(&mut self, vector: Value, buffer: &Buffer, address: &Size) {
        let start = self.index(address);
        self.write(vector, buffer, start, None);
    }

    fn mask_or_all(&mut self, lanes: super::Lanes) -> Value {
        lanes.mask.unwrap_or_else(|| self.b.int(1, &Type::vector([lanes.count as i64], Type::I1)))
    }
}
