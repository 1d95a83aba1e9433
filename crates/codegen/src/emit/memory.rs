//! Loads and stores: one element, a contiguous vector or a gather, by how the address varies over the lanes.

use super::Emitter;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::hal::executable as hal;
use tilery_dialects::symbolic::Size;
use tilery_dialects::tensor::{self, Slice};
use tilery_dialects::{iree_tensor_ext as ext, memref, vector};
use tilery_ir::{DYNAMIC, Op, Type, Value};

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

fn row_major_strides(sizes: &[Size]) -> Vec<Size> {
    (0..sizes.len()).map(|axis| Size::product(&sizes[axis + 1..])).collect()
}

impl Emitter<'_> {
    /// Workgroup-local memory of this shape. Its contents are undefined when a workgroup starts.
    pub fn scratch(&mut self, shape: &[i64], element: Type) -> Buffer {
        let memory =
            memref::alloc(&mut self.b.at(self.entry), shape.iter().product::<i64>().max(1), stored_type(&element));
        let sizes: Vec<Size> = shape.iter().map(|&size| size.into()).collect();
        Buffer { memory, element, offset: 0.into(), strides: row_major_strides(&sizes) }
    }

    /// The slice of a binding that a `dispatch.tensor.load` reads or a `dispatch.tensor.store` writes.
    pub fn binding(&mut self, access: Op) -> Buffer {
        let is_load = self.b.is(access, &ext::DISPATCH_TENSOR_LOAD);
        let (port, dims) = if is_load { ("source", "source_dims") } else { ("target", "target_dims") };
        let key = if is_load { self.b.result(access) } else { self.b.get(access, port) };
        if let Some(known) = self.buffers.get(&key).filter(|_| is_load) {
            return known.clone();
        }
        let subspan = self.b.get(access, port);
        let whole = ext::tensor_of(self.b.ty(subspan)).expect("the verifier checks the port").clone();
        let element = whole.element().clone();
        let number = self.b.produced_by(subspan, &hal::BINDING_SUBSPAN).and_then(|op| self.b.int_attr(op, "binding"));
        let local = crate::steps::local_memory(&self.b, subspan);
        if number.is_none() && local.is_none() {
            self.fail(access, "needs a tensor that comes straight from hal.interface.binding.subspan".into(), &element);
        }
        let (ty, sizes) = (
            Type::memref([DYNAMIC], stored_type(&element)),
            self.shapes.mixed(&self.b, whole.shape(), self.b.port(access, dims)),
        );
        let memory = local.unwrap_or_else(|| {
            let count = self.index(&Size::product(&sizes));
            hal::binding_subspan(&mut self.b.at(self.entry), number.unwrap_or(0) as usize, ty, &[count])
        });
        let whole = Buffer { memory, element, offset: 0.into(), strides: row_major_strides(&sizes) };
        let slice = Slice::of(&self.b, &mut self.shapes, access);
        let sliced = self.b.ty(if is_load { key } else { self.b.get(access, "value") }).shape();
        let kept = tensor::kept_axes(self.b.array_attr(access, "static_sizes"), sliced)
            .expect("the verifier checks the slice");
        let strides = kept.into_iter().map(|axis| &whole.strides[axis] * &slice.strides[axis]).collect();
        let buffer = Buffer { offset: whole.address(&slice.offsets), strides, ..whole };
        if is_load {
            self.buffers.insert(key, buffer.clone());
        }
        buffer
    }

    /// Whether the tensor is loaded from exactly this memory.
    pub fn is_held_in(&mut self, tensor: Value, buffer: &Buffer) -> bool {
        let Some(load) = self.b.produced_by(tensor, &ext::DISPATCH_TENSOR_LOAD) else { return false };
        let source = self.binding(load);
        let number = |buffer: &Buffer| self.b.producer(buffer.memory).and_then(|op| self.b.int_attr(op, "binding"));
        let is_same =
            source.memory == buffer.memory || (number(&source).is_some() && number(&source) == number(buffer));
        is_same && source.offset == buffer.offset && source.strides == buffer.strides
    }

    pub fn load(&mut self, buffer: &Buffer, indices: &[Size]) -> Value {
        let (varying, uniform) = self.split_varying(&buffer.address(indices));
        let start = self.index(&uniform);
        let stored = match self.lanes().filter(|_| !varying.is(0)) {
            None => memref::load(&mut self.b, buffer.memory, start),
            Some(lanes) if varying == Size::symbol(lanes.step) && lanes.mask.is_none() => {
                vector::load(&mut self.b, buffer.memory, start, lanes.count)
            }
            Some(lanes) => {
                let zeros = self.zero(&Type::vector([lanes.count as i64], stored_type(&buffer.element)));
                let mask = self.mask_or_all(lanes);
                if varying == Size::symbol(lanes.step) {
                    vector::masked_load(&mut self.b, buffer.memory, start, mask, zeros)
                } else {
                    let offsets = self.index(&varying);
                    vector::gather(&mut self.b, buffer.memory, start, offsets, mask, zeros)
                }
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
        match lanes.mask {
            None if varying == Size::symbol(lanes.step) => vector::store(&mut self.b, stored, buffer.memory, start),
            Some(mask) if varying == Size::symbol(lanes.step) => {
                vector::masked_store(&mut self.b, stored, buffer.memory, start, mask)
            }
            _ => {
                let (offsets, mask) = (self.index(&varying), self.mask_or_all(lanes));
                let offsets = self.spread(offsets, lanes.count);
                vector::scatter(&mut self.b, stored, buffer.memory, start, offsets, mask)
            }
        };
    }

    /// `count` neighbouring elements from `address` on, whatever lanes are open.
    pub fn load_run(&mut self, buffer: &Buffer, address: &Size, count: usize) -> Value {
        let start = self.index(address);
        vector::load(&mut self.b, buffer.memory, start, count)
    }

    pub fn store_run(&mut self, vector: Value, buffer: &Buffer, address: &Size) {
        let start = self.index(address);
        vector::store(&mut self.b, vector, buffer.memory, start);
    }

    fn mask_or_all(&mut self, lanes: super::Lanes) -> Value {
        lanes.mask.unwrap_or_else(|| self.b.int(1, &Type::vector([lanes.count as i64], Type::I1)))
    }
}
