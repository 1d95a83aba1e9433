//! The vocabulary of the lowerings: whole-tensor operations that keep every size symbolic.

mod compute;
mod equalities;
mod form;
mod item;
mod layout;
mod loops;
mod placeholder;
pub mod point;
mod regions;
pub mod scalar;
mod sizes;
mod small;
mod stack;

pub use compute::Reduction;
pub use item::{Item, items, tensors};
pub use loops::Trip;
pub use sizes::factors;
pub use stack::Stack;

use super::element::Element;
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::{flow, linalg};
use tilery_ir::{Block, Builder, Dense, HashMap, InsertPoint, Ir, Signedness, Type, Value, builtin};

/// The value's type always has exactly the constants among `dims` as its static sizes.
#[derive(Clone, PartialEq)]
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

/// Whether [`Emitter::weight`] gave this value, or what it is another shape of.
pub fn is_weight(ir: &Ir, value: Value) -> bool {
    ir.producer(value).is_some_and(|op| {
        let renames = ir.is(op, &builtin::UNREALIZED_CONVERSION_CAST) || ir.is(op, &flow::TENSOR_RESHAPE);
        ir.is(op, &flow::TENSOR_CONSTANT) || (renames && is_weight(ir, ir.operand(op, 0)))
    })
}

/// The inputs of a `DequantizeLinear`. The scale and the zero point have rank 0, or vary along their first axis.
#[derive(Clone)]
pub struct Quantized {
    pub codes: Tensor,
    pub scale: Tensor,
    pub zero: Tensor,
}

/// Appends to the model's function, or to a branch or a loop in it.
pub struct Emitter<'m> {
    pub b: Builder<'m>,
    /// While a region is built, the place before the outermost op that will hold it.
    outside: Option<InsertPoint>,
    /// The module's body, where globals go.
    pub globals: Block,
    facts: sizes::Facts,
    equalities: equalities::Equalities,
    /// The source and result of each broadcast that is decided at run time.
    stretches: Vec<(Value, Value)>,
    /// What floats were made from, for the ops that can work on that instead.
    pub dequantized: HashMap<Value, Quantized>,
    /// The arguments that will become state.
    pub kept: Vec<Value>,
}

impl<'m> Emitter<'m> {
    pub fn new(b: Builder<'m>) -> Self {
        let function = b.block_owner(b.point.block(&b));
        let globals = function.and_then(|function| b.block_of(function)).expect("the function is in a module");
        let (facts, equalities, stretches, dequantized, kept) = Default::default();
        Self { b, globals, outside: None, facts, equalities, stretches, dequantized, kept }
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
        let dims: Vec<Size> = tensor.dims.iter().map(|size| self.resolve(size)).collect();
        // Equalities that hold only in this region reach an outer tensor through a statement of its sizes.
        let is_outer = self.outside.is_some() && self.b.defining_block(tensor.value) != Some(self.block());
        let value = if is_outer { flow::tie_shape(&mut self.b, tensor.value, &dims) } else { tensor.value };
        self.tensor(value, tensor.element, dims)
    }

    /// Whether the value is state, but for statements of its sizes.
    pub fn is_kept(&self, value: Value) -> bool {
        let restated = [&flow::TENSOR_TIE_SHAPE, &flow::TENSOR_RESHAPE].map(|def| self.b.produced_by(value, def));
        self.kept.contains(&value) || restated.into_iter().flatten().any(|op| self.is_kept(self.b.operand(op, 0)))
    }

    /// It lies outside every region, so that all can share it.
    pub fn constant(&mut self, element: Element, dense: Dense) -> Tensor {
        let point = self.outside.unwrap_or(self.b.point);
        let dims = dense.ty().shape().iter().map(|&size| size.into()).collect();
        Tensor { value: self.b.at(point).constant(dense), element, dims }
    }

    /// As [`Emitter::constant`], for one that may get other values. Its integers have the sign that a file gives them.
    pub fn weight(&mut self, name: &str, element: Element, dense: &Dense) -> Tensor {
        let signed = matches!(element, Element::Signed(_)).then(|| Type::Int(element.bits(), Signedness::Signed));
        let ty = dense.ty().with_element(signed.or(element.outside_type()).unwrap_or(element.ty()));
        let named = dense.reinterpreted(ty.clone()).expect("the width is the same").named(name);
        let mut b = self.b.at(self.outside.unwrap_or(self.b.point));
        let mut value = b.op(&flow::TENSOR_CONSTANT).attr("value", named).value(ty.clone());
        if ty != *dense.ty() {
            value = b.op(&builtin::UNREALIZED_CONVERSION_CAST).operand(value).value(dense.ty().clone());
        }
        Tensor { value, element, dims: ty.shape().iter().map(|&size| size.into()).collect() }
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
        let function = self.b.block_owner(self.block()).expect("the block is a function's");
        self.stretches.retain(|&(_, result)| self.b.producer(result).is_some_and(|op| self.b.is_live(op)));
        let ties = self.b.find_all(function, &flow::TENSOR_TIE_SHAPE).into_iter();
        let ties: Vec<_> = ties.map(|op| (self.b.operand(op, 0), self.b.result(op))).collect();
        // Later ones go first, since they may read the results of earlier ones.
        for (source, result) in ties.into_iter().chain(self.stretches).rev() {
            if self.b.ty(source) == self.b.ty(result)
                && symbolic::dims(&self.b, source) == symbolic::dims(&self.b, result)
            {
                self.b.replace_uses(result, source);
            }
        }
        for op in self.b.descendants(function).into_iter().rev().filter(|&op| op != function) {
            self.b.erase_if_dead(op);
        }
    }
}
