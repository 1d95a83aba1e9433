//! Operations that compute elements, each as one `linalg.generic`.

use super::scalar::{self, Operator, Real};
use super::small::positions;
use super::{Emitter, Tensor};
use crate::onnx::element::Element;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::linalg::{self, Generic, IteratorKind};
use tilery_dialects::symbolic::Size;
use tilery_ir::{AffineExpr, AffineMap, Attr, Builder, Result, Value};

/// An operator with its neutral element.
#[derive(Clone, Copy)]
pub struct Reduction(pub Operator, pub fn(Element) -> Attr);

impl Reduction {
    pub const SUM: Self = Self(scalar::ADD, |element| Attr::number(0.0, &element.ty()));
    pub const PRODUCT: Self = Self(scalar::MUL, |element| Attr::number(1.0, &element.ty()));
    pub const MAX: Self = Self(scalar::MAX, scalar::lowest);
    pub const MIN: Self = Self(scalar::MIN, scalar::highest);
    /// Cheaper than [`Reduction::MAX`], for where a NaN reaches the result by another way.
    pub const MAX_NUMBER: Self = Self(Operator { float: &arith::MAXNUMF, ..scalar::MAX }, scalar::lowest);
}

impl Emitter<'_> {
    /// A tensor whose elements `body` makes of their indices and of the inputs, which are read through their maps.
    pub fn generate(
        &mut self,
        inputs: &[(&Tensor, AffineMap)],
        dims: &[Size],
        element: Element,
        body: impl FnOnce(&mut Builder, &[Value], &[Value]) -> Value,
    ) -> Tensor {
        let inputs: Vec<_> = inputs.iter().map(|(input, map)| (input.value, map.clone())).collect();
        let value = linalg::elementwise(&mut self.b, &inputs, dims, element.ty(), |b, args| {
            let indices: Vec<Value> = (0..dims.len()).map(|axis| linalg::index(b, axis)).collect();
            body(b, &indices, args)
        });
        Tensor { value, element, dims: dims.to_vec() }
    }

    /// Applies `body` to the inputs, broadcast against each other.
    pub fn map(
        &mut self,
        inputs: &[&Tensor],
        element: Element,
        body: impl Fn(&mut Builder, &[Value]) -> Value,
    ) -> Result<Tensor> {
        // Constants fold, and what is computed from sizes stays on the host, where it is likely to be needed.
        let suits_host =
            |element| matches!(element, Element::Bool | Element::Signed(32 | 64) | Element::F32 | Element::F64);
        let is_constant = inputs.iter().all(|input| self.dense(input).is_some());
        if (is_constant || (suits_host(element) && inputs.iter().all(|input| suits_host(input.element))))
            && let Some(result) = self.map_at_hand(inputs, element, |e, scalars| body(&mut e.b, scalars))?
            && (!is_constant || self.dense(&result).is_some())
        {
            return Ok(result);
        }
        let dims = self.broadcast_shape(inputs.iter().map(|input| &input.dims[..]))?;
        let single = |input: &&Tensor| {
            (input.count().is(1) && self.is_at_hand(input)).then(|| self.element_at(input, &vec![0; input.rank()]))
        };
        let singles: Vec<Option<Value>> = inputs.iter().map(single).collect();
        let mut operands = Vec::new();
        for (input, _) in inputs.iter().zip(&singles).filter(|(_, single)| single.is_none()) {
            let (input, reads) = self.aligned(input, &dims);
            operands.push((input.value, AffineMap::new(dims.len(), reads)));
        }
        let value = linalg::elementwise(&mut self.b, &operands, &dims, element.ty(), |b, args| {
            let mut args = args.iter().copied();
            let scalar = |single: Option<Value>| match single {
                Some(scalar) => Some(b.constant_of(scalar).cloned().map_or(scalar, |constant| b.constant(constant))),
                None => args.next(),
            };
            let scalars: Vec<Value> = singles.into_iter().filter_map(scalar).collect();
            body(b, &scalars)
        });
        Ok(Tensor { value, element, dims })
    }

    /// As [`Emitter::map`] but on the host, if the inputs are at hand and the result is small.
    pub fn map_at_hand(
        &mut self,
        inputs: &[&Tensor],
        element: Element,
        body: impl Fn(&mut Self, &[Value]) -> Value,
    ) -> Result<Option<Tensor>> {
        if !inputs.iter().all(|input| self.is_at_hand(input)) {
            return Ok(None);
        }
        let dims = self.broadcast_shape(inputs.iter().map(|input| &input.dims[..]))?;
        let Some(positions) = positions(&dims) else { return Ok(None) };
        let inputs: Vec<Tensor> = inputs.iter().map(|input| self.expand(input, &dims)).collect();
        let result = |position: &Vec<i64>| {
            let scalars: Vec<Value> = inputs.iter().map(|input| self.element_at(input, position)).collect();
            body(self, &scalars)
        };
        let results: Vec<Value> = positions.iter().map(result).collect();
        Ok(Some(self.list(&results, element, &dims)))
    }

    /// A formula over inputs of any types, computed in floats of at least 32 bits and converted to `element`.
    pub fn formula(
        &mut self,
        inputs: &[&Tensor],
        element: Element,
        formula: impl for<'f> Fn(&[Real<'f>]) -> Real<'f>,
    ) -> Result<Tensor> {
        let working = match inputs.iter().map(|input| input.element).chain([element]).find(|element| element.is_float())
        {
            Some(_) if element == Element::F64 => element,
            Some(float) => float.widened(),
            None => Element::F64,
        };
        self.map(inputs, element, |b, args| {
            let convert = |(&arg, input): (&Value, &&Tensor)| scalar::convert(b, arg, input.element, working);
            let args: Vec<Value> = args.iter().zip(inputs).map(convert).collect();
            let result = scalar::formula(b, &args, &formula);
            scalar::convert(b, result, working, element)
        })
    }

    pub fn combine(&mut self, operator: Operator, lhs: &Tensor, rhs: &Tensor) -> Result<Tensor> {
        self.map(&[lhs, rhs], lhs.element, |b, args| operator.apply(b, lhs.element, args[0], args[1]))
    }

    pub fn cast(&mut self, source: &Tensor, element: Element) -> Result<Tensor> {
        if source.element.ty() == element.ty() {
            return Ok(Tensor { element, ..source.clone() });
        }
        self.map(&[source], element, |b, args| scalar::convert(b, args[0], source.element, element))
    }

    /// Removes `axes` by folding along them, in the source's widened type.
    pub fn reduce(&mut self, source: &Tensor, axes: &[usize], Reduction(operator, neutral): Reduction) -> Tensor {
        let (rank, element) = (source.rank(), source.element.widened());
        let kept: Vec<usize> = (0..rank).filter(|axis| !axes.contains(axis)).collect();
        if let Some(reduced) = self.reduce_at_hand(source, &kept, operator) {
            return reduced;
        }
        let neutral = self.b.constant(neutral(element));
        let start =
            self.filled(neutral, element, &kept.iter().map(|&axis| source.dims[axis].clone()).collect::<Vec<_>>());
        let kind = |axis| if axes.contains(&axis) { IteratorKind::Reduction } else { IteratorKind::Parallel };
        let generic = Generic::new((0..rank).map(kind).collect::<Vec<_>>())
            .input(source.value, AffineMap::identity(rank))
            .output(start.value, AffineMap::projection(rank, kept));
        let value = generic.value(&mut self.b, |b, args| {
            let next = scalar::convert(b, args[0], source.element, element);
            operator.apply(b, element, args[1], next)
        });
        Tensor { value, ..start }
    }

    /// Folds a short list into one number on the host, since that is likely to become a size.
    fn reduce_at_hand(&mut self, source: &Tensor, kept: &[usize], operator: Operator) -> Option<Tensor> {
        let dims: Vec<Size> = kept.iter().map(|&axis| source.dims[axis].clone()).collect();
        let suits_host = matches!(source.element, Element::I64 | Element::F32);
        (suits_host && self.is_at_hand(source) && Size::product(&dims).is(1)).then_some(())?;
        let scalars: Vec<Value> = positions(&source.dims)?.iter().map(|at| self.element_at(source, at)).collect();
        let total =
            scalars.into_iter().reduce(|total, next| operator.apply(&mut self.b, source.element, total, next))?;
        Some(self.list(&[total], source.element, &dims))
    }

    /// Gives the result of a reduction along `axes` those axes back, with size 1.
    pub fn with_unit_axes(&mut self, source: &Tensor, axes: &[usize]) -> Tensor {
        let mut sizes = source.dims.iter().cloned();
        let size = |axis| if axes.contains(&axis) { Some(1.into()) } else { sizes.next() };
        let dims: Vec<Size> = (0..source.rank() + axes.len()).filter_map(size).collect();
        self.reshape(source, &dims)
    }

    /// A sum of products. The loops are the result's axes and then `reductions` more. Narrow factors are widened to
    /// `element`.
    pub fn contract(
        &mut self,
        factors: [(&Tensor, Vec<AffineExpr>); 2],
        dims: &[Size],
        reductions: usize,
        element: Element,
    ) -> Tensor {
        let (start, loops) = (self.zeros(element, dims), dims.len() + reductions);
        let mut generic = Generic::with_loops(dims.len(), reductions);
        for (factor, reads) in &factors {
            generic = generic.input(factor.value, AffineMap::new(loops, reads.clone()));
        }
        let generic = generic.output(start.value, AffineMap::projection(loops, 0..dims.len()));
        let value = generic.value(&mut self.b, |b, args| {
            let [lhs, rhs] = [0, 1].map(|side| scalar::convert(b, args[side], factors[side].0.element, element));
            let product = scalar::MUL.apply(b, element, lhs, rhs);
            scalar::ADD.apply(b, element, args[2], product)
        });
        Tensor { value, ..start }
    }
}
