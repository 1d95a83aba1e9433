//! Where an element lies in a binding, for tensors that nothing computes: views of one, and zeros around them.

use super::Emitter;
use crate::memory::Owner;
use tilery_dialects::symbolic::Size;
use tilery_dialects::{flow, iree_codegen, iree_tensor_ext, linalg, tensor};
use tilery_ir::{Ir, Op, Value};

pub(crate) struct Source {
    pub memory: Value,
    pub address: Size,
    /// The element is zero, and its address means nothing, unless each pair's first index is less than its second.
    pub inside: Vec<(Size, Size)>,
}

fn pads_with_zeros(ir: &Ir, op: Op) -> bool {
    let has_no_bits = |value: Value| {
        let is_zero = |attr: &tilery_ir::Attr| attr.as_float().map_or(attr.as_int() == Some(0), |it| it.to_bits() == 0);
        ir.constant_of(value).is_some_and(is_zero)
    };
    ir.is(op, &tensor::PAD) && has_no_bits(ir.operand(ir.terminator(ir.body(op)), 0))
}

/// Whether [`Emitter::source_of`] can follow the tensor back to a load.
pub(crate) fn has_source(ir: &Ir, tensor: Value) -> bool {
    let Some(op) = ir.producer(tensor) else { return false };
    let is_view = [&flow::TENSOR_TIE_SHAPE, &flow::TENSOR_RESHAPE, &tensor::EXTRACT_SLICE].contains(&ir.def(op));
    if is_view || pads_with_zeros(ir, op) || linalg::View::of(ir, op).is_some() {
        return has_source(ir, ir.operand(op, 0));
    }
    ir.is(op, &iree_codegen::LOAD_FROM_BUFFER) || ir.is(op, &iree_tensor_ext::DISPATCH_TENSOR_LOAD)
}

impl Emitter<'_> {
    pub fn source_of(&mut self, tensor: Value, indices: &[Size]) -> Option<Source> {
        let op = self.b.producer(tensor)?;
        if self.b.is(op, &iree_codegen::LOAD_FROM_BUFFER) {
            let is_bound = matches!(Owner::of(&self.b, self.b.get(op, "buffer")), Owner::Binding(_));
            let (buffer, address) = self.locate(tensor, indices).filter(|_| is_bound)?;
            return Some(Source { memory: buffer.memory, address, inside: Vec::new() });
        } else if pads_with_zeros(&self.b, op) {
            let (inner, inside) = self.within_padding(op, indices);
            let mut source = self.source_of(self.b.get(op, "source"), &inner)?;
            source.inside.extend(inside);
            return Some(source);
        }
        let (viewed, indices) = self.viewed(tensor, indices)?;
        self.source_of(viewed, &indices)
    }
}
