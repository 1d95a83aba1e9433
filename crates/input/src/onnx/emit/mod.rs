//! The vocabulary of the lowerings: whole-tensor operations that keep every size symbolic.

mod compute;
mod equalities;
mod layout;
pub mod scalar;
mod sizes;
mod small;

pub use compute::Reduction;

use super::element::Element;
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::{flow, linalg};
use tilery_ir::{Builder, Dense, Type, Value};

/// The value's type always has exactly the constants among `dims` as its static sizes.
#[derive(Clone)]
pub struct Tensor {
    pub value: Value,
    pub element: Element,
    pub dims: Vec<Size>,
}

impl Tensor {
    pub fn rank(&self) -> usize {
        self.dims.len()
    }

    pub fn count(&self) -> Size {
        Size::product(&self.dims)
    }
}

/// Appends to the one block of the model's function.
pub struct Emitter<'m> {
    pub b: Builder<'m>,
    facts: sizes::Facts,
    equalities: equalities::Equalities,
    /// The source and result of each broadcast that is decided at run time.
    stretches: Vec<(Value, Value)>,
}

impl<'m> Emitter<'m> {
    pub fn new(b: Builder<'m>) -> Self {
        Self { b, facts: Default::default(), equalities: Default::default(), stretches: Vec::new() }
    }

    /// Takes `value` to have the sizes `dims`.
    pub fn tensor(&mut self, mut value: Value, element: Element, dims: Vec<Size>) -> Tensor {
        if *self.b.ty(value) != symbolic::tensor_type(&dims, element.ty()) {
            value = flow::reshape(&mut self.b, value, &dims);
        }
        Tensor { value, element, dims }
    }

    /// The tensor with all that has been learnt about its sizes since it was made.
    pub fn refreshed(&mut self, tensor: &Tensor) -> Tensor {
        let dims = tensor.dims.iter().map(|size| self.resolve(size)).collect();
        self.tensor(tensor.value, tensor.element, dims)
    }

    pub fn constant(&mut self, element: Element, dense: Dense) -> Tensor {
        let dims = dense.ty().shape().iter().map(|&size| size.into()).collect();
        Tensor { value: self.b.constant(dense), element, dims }
    }

    /// A constant of rank 0.
    pub fn number(&mut self, number: f64, element: Element) -> Tensor {
        Tensor { value: self.b.number(number, &Type::tensor([], element.ty())), element, dims: Vec::new() }
    }

    pub fn filled(&mut self, scalar: Value, element: Element, dims: &[Size]) -> Tensor {
        Tensor { value: linalg::filled(&mut self.b, scalar, dims), element, dims: dims.to_vec() }
    }

    pub fn zeros(&mut self, element: Element, dims: &[Size]) -> Tensor {
        let zero = self.b.number(0.0, &element.ty());
        self.filled(zero, element, dims)
    }

    /// Applies the equalities that were learnt, and removes what turned out not to be needed.
    pub fn finish(mut self) {
        self.apply_equalities();
        let block = self.b.point.block(&self.b);
        let ties = self.b.iter_ops(block).filter(|&op| self.b.is(op, &flow::TENSOR_TIE_SHAPE));
        let ties: Vec<_> = ties.map(|op| (self.b.operand(op, 0), self.b.result(op))).collect();
        // Later ones go first, since they may read the results of earlier ones.
        for (source, result) in ties.into_iter().chain(self.stretches).rev() {
            if self.b.ty(source) == self.b.ty(result)
                && symbolic::dims(&self.b, source) == symbolic::dims(&self.b, result)
            {
                self.b.replace_uses(result, source);
            }
        }
        let function = self.b.block_owner(block).expect("the block is a function's");
        for op in self.b.descendants(function).into_iter().rev().filter(|&op| op != function) {
            self.b.erase_if_dead(op);
        }
    }
}
