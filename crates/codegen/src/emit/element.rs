//! An element of each kind of tensor op, in terms of elements of its operands.

use super::{Buffer, Emitter, Request};
use tilery_dialects::arith::{ArithBuilder, IntPredicate};
use tilery_dialects::symbolic::Size;
use tilery_dialects::tensor::{self, Slice};
use tilery_dialects::{access, flow};
use tilery_ir::{AffineMap, Op, Value};

/// A constant inside a kernel becomes a chain of selects.
const MOST_INLINE_ELEMENTS: usize = 256;

impl Emitter<'_> {
    /// The element of `tensor` at `indices`: a vector if they vary over the lanes and that matters.
    pub fn element(&mut self, tensor: Value, indices: &[Size]) -> Value {
        if !self.b.ty(tensor).is_tensor() {
            return tensor;
        }
        let request = Request::Element(tensor, indices.to_vec());
        if let Some(value) = self.current.get(&tensor).copied().or_else(|| self.recall(&request)) {
            return value;
        }
        let guard = self.scopes.iter().rposition(|scope| scope.is_guard).unwrap_or(0);
        let depth = indices.iter().map(|index| self.depth_of(index)).fold(guard, usize::max);
        self.hoisted(depth, |e| {
            let value = e.build_element(tensor, indices);
            e.remember(request, value)
        })
    }

    fn build_element(&mut self, tensor: Value, indices: &[Size]) -> Value {
        let op = self.b.producer(tensor).expect("a kernel has no tensor arguments");
        let element = self.b.ty(tensor).element().clone();
        if let Some((source, indices)) = self.viewed(tensor, indices) {
            return self.element(source, &indices);
        }
        match self.b.name(op) {
            "iree_codegen.load_from_buffer" => {
                let buffer = self.binding(op);
                self.load(&buffer, indices)
            }
            "linalg.generic" => self.generic_element(op, self.b.position(tensor), indices),
            "linalg.fill" => self.b.operand(op, 0),
            "tensor.empty" => self.zero(&element),
            "tensor.pad" => self.padded(op, indices),
            "tensor.concat" => self.concatenated(op, 0, indices),
            "tensor.insert_slice" => self.inserted(op, indices),
            "tensor.from_elements" => self.chosen(tensor, self.b.operands(op).to_vec(), indices),
            name => match self.b.constant_of(tensor).and_then(|value| value.as_dense()).cloned() {
                Some(dense) if dense.is_splat() || dense.len() <= MOST_INLINE_ELEMENTS => {
                    let count = if dense.is_splat() { 1 } else { dense.len() };
                    let elements = (0..count).map(|place| self.b.constant(dense.element(place))).collect();
                    self.chosen(tensor, elements, indices)
                }
                _ => self.fail(op, format!("{name} cannot be computed at this place in a dispatch"), &element),
            },
        }
    }

    /// The operand and the indices that an op which only moves elements takes this one from.
    pub(super) fn viewed(&mut self, tensor: Value, indices: &[Size]) -> Option<(Value, Vec<Size>)> {
        let op = self.b.producer(tensor)?;
        let source = *self.b.operands(op).first()?;
        let indices = match self.b.name(op) {
            "flow.tensor.tie_shape" => indices.to_vec(),
            "flow.tensor.reshape" => {
                let (from, to) = (self.dims(tensor), self.reshape_source_dims(op));
                self.reshape_indices(indices, &from, &to)
            }
            "tensor.extract_slice" => {
                let slice = Slice::of(&self.b, &mut self.shapes, op);
                let mut placed = slice.offsets;
                for (axis, index) in self.kept_axes(op, tensor).into_iter().zip(indices) {
                    placed[axis] = &placed[axis] + &(index * &slice.strides[axis]);
                }
                placed
            }
            _ => {
                let view = tilery_dialects::linalg::View::of(&self.b, op)?;
                self.apply_map(&view.map, indices)
            }
        };
        Some((source, indices))
    }

    pub(super) fn reshape_source_dims(&mut self, reshape: Op) -> Vec<Size> {
        self.dims(self.b.operand(reshape, 0))
    }

    fn kept_axes(&self, op: Op, slice: Value) -> Vec<usize> {
        tensor::kept_axes(self.b.array_attr(op, "static_sizes"), self.b.ty(slice).shape())
            .expect("the verifier checks it")
    }

    /// The memory and the address of an element, if the tensor is a view of a binding.
    pub fn locate(&mut self, tensor: Value, indices: &[Size]) -> Option<(Buffer, Size)> {
        if let Some(load) = self.b.produced_by(tensor, &tilery_dialects::iree_codegen::LOAD_FROM_BUFFER) {
            let buffer = self.binding(load);
            let address = buffer.address(indices);
            return Some((buffer, address));
        }
        let (source, indices) = self.viewed(tensor, indices)?;
        self.locate(source, &indices)
    }

    /// The element of `tensor` that `map` selects at a point of some loops.
    pub fn mapped_element(&mut self, tensor: Value, map: &AffineMap, loops: &[Size]) -> Value {
        let indices = self.apply_map(map, loops);
        self.element(tensor, &indices)
    }

    /// The indices in a pad's source, and the pairs whose first is less than their second where those are within it.
    pub(super) fn within_padding(&mut self, op: Op, indices: &[Size]) -> (Vec<Size>, Vec<(Size, Size)>) {
        let source = self.b.get(op, "source");
        let (low, high) = (self.shapes.mixed_port(&self.b, op, "low"), self.shapes.mixed_port(&self.b, op, "high"));
        let inner: Vec<Size> = indices.iter().zip(&low).map(|(index, low)| index - low).collect();
        let mut inside = Vec::new();
        for (axis, size) in self.dims(source).into_iter().enumerate() {
            let pads = |amount: &Size| amount.as_constant().is_none_or(|amount| amount > 0);
            if pads(&low[axis]) {
                inside.push((low[axis].clone() - 1, indices[axis].clone()));
            }
            if pads(&high[axis]) {
                inside.push((inner[axis].clone(), size));
            }
        }
        (inner, inside)
    }

    fn padded(&mut self, op: Op, indices: &[Size]) -> Value {
        let (source, (inner, inside)) = (self.b.get(op, "source"), self.within_padding(op, indices));
        let low = self.shapes.mixed_port(&self.b, op, "low");
        let mut blended = |e: &mut Self| {
            e.where_less(&inside, &mut |e| vec![e.element(source, &inner)], &mut |e| e.pad_body(op, indices))
        };
        let pads_one_end = inside.len() == 1 && low.iter().all(|amount| amount.is(0)) && self.completes_tiles(op);
        match pads_one_end.then(|| self.in_last_lane(&inside[0].0)).flatten() {
            // Masks would cost more than the sums, and only the last tile needs them.
            Some(last) => {
                let is_whole = [(last, inside[0].1.clone())];
                self.where_less(&is_whole, &mut |e| vec![e.element(source, &inner)], &mut blended)[0]
            }
            None => blended(self)[0],
        }
    }

    /// Whether the pad is read only through a reshape, by plain reductions.
    fn completes_tiles(&self, pad: Op) -> bool {
        let ir = &self.b;
        let reduces = |&op: &Op| access::is_reduction(ir, op) && !access::is_anchor(ir, op);
        let is_tiling = |&op: &Op| ir.is(op, &flow::TENSOR_RESHAPE) && ir.users(ir.result(op)).iter().all(reduces);
        ir.users(ir.result(pad)).iter().all(is_tiling)
    }

    /// The last lane's value of an index that rises by one from lane to lane.
    fn in_last_lane(&self, index: &Size) -> Option<Size> {
        let (lanes, (varying, uniform)) = (self.lanes()?, self.split_varying(index));
        (varying == Size::symbol(lanes.step)).then(|| uniform + (lanes.count as i64 - 1))
    }

    /// The element among the inputs from number `first` on, with `indices` counted from that input's start.
    fn concatenated(&mut self, op: Op, first: usize, indices: &[Size]) -> Value {
        let (input, axis) = (self.b.operand(op, first), self.b.int_attr(op, "dim").unwrap_or(0) as usize);
        if first + 1 == self.b.operands(op).len() {
            return self.element(input, indices);
        }
        let (size, mut beyond) = (self.dims(input)[axis].clone(), indices.to_vec());
        beyond[axis] = &indices[axis] - &size;
        let mut later = |e: &mut Self| vec![e.concatenated(op, first + 1, &beyond)];
        self.where_less(&[(indices[axis].clone(), size)], &mut |e| vec![e.element(input, indices)], &mut later)[0]
    }

    fn inserted(&mut self, op: Op, indices: &[Size]) -> Value {
        let (source, dest) = (self.b.get(op, "source"), self.b.get(op, "dest"));
        let slice = Slice::of(&self.b, &mut self.shapes, op);
        let (mut inner, mut inside) = (Vec::new(), Vec::new());
        for (axis, index) in indices.iter().enumerate() {
            let distance = index - &slice.offsets[axis];
            let steps = self.div(&distance, &slice.strides[axis]);
            let past_step = distance - &steps * &slice.strides[axis];
            inside.extend([
                ((-1).into(), steps.clone()),
                (steps.clone(), slice.sizes[axis].clone()),
                (past_step, 1.into()),
            ]);
            inner.push(steps);
        }
        let inner: Vec<Size> = self.kept_axes(op, source).into_iter().map(|axis| inner[axis].clone()).collect();
        self.where_less(&inside, &mut |e| vec![e.element(source, &inner)], &mut |e| vec![e.element(dest, indices)])[0]
    }

    fn chosen(&mut self, tensor: Value, elements: Vec<Value>, indices: &[Size]) -> Value {
        let Some((&last, others)) = elements.split_last() else {
            let element = self.b.ty(tensor).element().clone();
            return self.zero(&element);
        };
        let place = Self::linearize(indices, &self.dims(tensor));
        others.iter().enumerate().fold(last, |chosen, (number, &element)| {
            let sides = [self.index(&place), self.index(&(number as i64).into())];
            let sides = self.unify(&sides);
            let is_here = self.b.cmpi(IntPredicate::Eq, sides[0], sides[1]);
            let operands = self.unify(&[is_here, element, chosen]);
            self.b.select(operands[0], operands[1], operands[2])
        })
    }
}
