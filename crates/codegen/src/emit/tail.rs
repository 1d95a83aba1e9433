//! Carries a finished element of a kernel's anchor through the ops after it, into memory.

use super::{Buffer, Emitter};
use crate::kernel::Kernel;
use tilery_dialects::flow;
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::symbolic::Size;
use tilery_ir::{HashMap, Op, Value};

impl Emitter<'_> {
    /// Where each of the kernel's stores goes.
    pub fn destinations(&mut self, kernel: &Kernel) -> Vec<(Value, Buffer)> {
        let destination = |&store: &Op| (self.b.get(store, "value"), store);
        let stores: Vec<(Value, Op)> = kernel.stores.iter().map(destination).collect();
        stores.into_iter().map(|(tensor, store)| (tensor, self.binding(store))).collect()
    }

    /// Given `value`, the element of `anchor` at `indices`, stores the element of the kernel's result that
    /// depends on it. [`Kernel::anchor`] has checked that there is exactly one.
    pub fn finish_element(&mut self, kernel: &Kernel, anchor: Op, indices: &[Size], value: Value) {
        self.scoped(self.b.point, true, |e| {
            let mut places: HashMap<Value, Vec<Size>> = HashMap::default();
            places.insert(e.b.result(anchor), indices.to_vec());
            e.current.insert(e.b.result(anchor), value);
            for &op in &kernel.ops {
                let Some(operand) = e.b.operands(op).iter().position(|operand| places.contains_key(operand)) else {
                    continue;
                };
                let from = places[&e.b.operand(op, operand)].clone();
                for (number, result) in e.b.results(op).to_vec().into_iter().enumerate() {
                    let place = e.follow(op, operand, number, &from);
                    let element = e.element(result, &place);
                    e.current.insert(result, element);
                    places.insert(result, place);
                }
            }
            for (tensor, buffer) in e.destinations(kernel) {
                e.store(e.current[&tensor], &buffer, &places[&tensor]);
            }
            e.current.clear();
        });
    }

    /// The element of `tensor` at `indices`, given that the one element of `known` which it needs is `value`.
    pub fn element_given(&mut self, tensor: Value, indices: &[Size], known: Value, value: Value) -> Value {
        self.scoped(self.b.point, true, |e| {
            e.current.insert(known, value);
            let element = e.element(tensor, indices);
            e.current.clear();
            element
        })
    }

    /// The indices of the op's operand number `operand` that its result at `indices` reads, one to one.
    pub fn trace_back(&mut self, op: Op, operand: usize, indices: &[Size]) -> Vec<Size> {
        if self.b.is(op, &flow::TENSOR_RESHAPE) {
            let (from, to) = (self.dims(self.b.result(op)), self.reshape_source_dims(op));
            return self.reshape_indices(indices, &from, &to);
        }
        let generic = Generic::of(&self.b, op);
        let inverse = generic.output_maps()[0].inverse().expect("the op is elementwise");
        self.apply_map(&generic.maps[operand].compose(&inverse), indices)
    }

    /// The indices in one of the op's results that read `indices` of one of its operands.
    fn follow(&mut self, op: Op, operand: usize, result: usize, indices: &[Size]) -> Vec<Size> {
        if self.b.is(op, &flow::TENSOR_RESHAPE) {
            let (from, to) = (self.reshape_source_dims(op), self.dims(self.b.result(op)));
            return self.reshape_indices(indices, &from, &to);
        }
        if !self.b.is(op, &linalg::GENERIC) {
            return indices.to_vec();
        }
        let generic = Generic::of(&self.b, op);
        // A loop that the operand lacks has one step.
        let position = |dim: usize| generic.maps[operand].position_of(dim).map(|axis| indices[axis].clone());
        let loops: Vec<Size> = (0..generic.loops()).map(|dim| position(dim).unwrap_or_default()).collect();
        self.apply_map(&generic.output_maps()[result], &loops)
    }
}
