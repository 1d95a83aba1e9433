//! Tensors whose elements are written as expressions of their position, for ops that read wherever they compute.

use super::scalar::{self, Comparison, Real};
use super::{Emitter, Reduction, Tensor};
use crate::formula::{Operand, Site};
use crate::onnx::element::Element;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Rem, Sub};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::symbolic::Size;
use tilery_dialects::{math, tensor};
use tilery_ir::{Builder, InsertPoint, OpDef, Result, Type, Value};

/// The element that is being computed.
pub struct Point<'f> {
    pub at: Vec<Int<'f>>,
    site: &'f Site<'f>,
    /// Where sizes are computed: on the host, ahead of the kernel.
    host: InsertPoint,
    working: Element,
}

/// An `index` in an expression. Its operators build ops.
#[derive(Clone, Copy)]
pub struct Int<'f> {
    pub value: Value,
    site: &'f Site<'f>,
}

/// The outcome of a comparison.
#[derive(Clone, Copy)]
pub struct Flag<'f> {
    pub value: Value,
    site: &'f Site<'f>,
}

impl Emitter<'_> {
    /// A tensor with `body` at each point. Its reals are float64 if `element` is, and else float32.
    pub fn tabulate(&mut self, dims: &[Size], element: Element, body: impl for<'f> Fn(&Point<'f>) -> Value) -> Tensor {
        let working = if element == Element::F64 { element } else { Element::F32 };
        let host = self.b.point;
        self.generate(&[], dims, element, |b, at, _| {
            let site = Site::new(b);
            body(&Point {
                at: at.iter().map(|&value| Int { value, site: &site }).collect(),
                site: &site,
                host,
                working,
            })
        })
    }

    /// Folds `body` over the `inner` axes, which follow `dims` in each point.
    pub fn fold_points(
        &mut self,
        [dims, inner]: [&[Size]; 2],
        element: Element,
        reduction: Reduction,
        body: impl for<'f> Fn(&Point<'f>) -> Value,
    ) -> Tensor {
        let terms = self.tabulate(&[dims, inner].concat(), element, body);
        self.reduce(&terms, &(dims.len()..terms.rank()).collect::<Vec<_>>(), reduction)
    }

    /// Stops the call unless `holds` at every point. The host waits for the answer.
    pub fn require_everywhere(
        &mut self,
        dims: &[Size],
        message: &str,
        holds: impl for<'f> Fn(&Point<'f>) -> Flag<'f>,
    ) -> Result<()> {
        let all = self.fold_points([&[], dims], Element::Bool, Reduction::MIN, |p| holds(p).value);
        let all = self.element_at(&all, &[]);
        self.require(all, message)
    }
}

impl<'f> Point<'f> {
    pub fn size(&self, size: &Size) -> Int<'f> {
        match size.as_constant() {
            Some(constant) => self.int(constant),
            None => Int { value: size.materialize(&mut self.site.builder().at(self.host)), site: self.site },
        }
    }

    pub fn int(&self, constant: i64) -> Int<'f> {
        Int { value: self.site.builder().index(constant), site: self.site }
    }

    pub fn number(&self, number: f64) -> Real<'f> {
        Real { value: self.site.builder().number(number, &self.working.ty()), site: self.site }
    }

    /// A scalar of any type, from the host or from a tensor.
    pub fn converted(&self, value: Value, element: Element) -> Real<'f> {
        Real { value: scalar::convert(&mut self.site.builder(), value, element, self.working), site: self.site }
    }

    pub fn real(&self, int: Int) -> Real<'f> {
        self.converted(int.to(Element::I64), Element::I64)
    }

    pub fn length(&self, size: &Size) -> Real<'f> {
        self.real(self.size(size))
    }

    /// In the tensor's own type. The position is clamped, so a read that is then dropped may lie anywhere.
    pub fn element(&self, source: &Tensor, at: &[Int]) -> Value {
        let at: Vec<Value> = at.iter().map(|index| index.value).collect();
        tensor::extract(&mut self.site.builder(), source.value, &at)
    }

    pub fn read(&self, source: &Tensor, at: &[Int]) -> Real<'f> {
        self.converted(self.element(source, at), source.element)
    }

    pub fn read_int(&self, source: &Tensor, at: &[Int]) -> Int<'f> {
        let (value, mut b) = (self.element(source, at), self.site.builder());
        let wide = scalar::convert(&mut b, value, source.element, Element::I64);
        Int { value: b.cast(&arith::INDEX_CAST, wide, &Type::Index), site: self.site }
    }

    /// The place of `at` in row-major order.
    pub fn flat(&self, at: &[Int<'f>], dims: &[Size]) -> Int<'f> {
        at.iter().zip(dims).fold(self.int(0), |outer, (&index, size)| outer * self.size(size) + index)
    }

    pub fn all(&self, flags: impl IntoIterator<Item = Flag<'f>>) -> Flag<'f> {
        flags.into_iter().reduce(BitAnd::bitand).unwrap_or_else(|| self.flag(|b| b.constant(true)))
    }

    /// A condition that is built from ops.
    pub fn flag(&self, build: impl FnOnce(&mut Builder) -> Value) -> Flag<'f> {
        Flag { value: build(&mut self.site.builder()), site: self.site }
    }
}

/// An [`Int`], or a number that becomes one.
pub trait Whole: Copy {
    fn beside(self, site: &Site) -> Value;
}

impl Whole for Int<'_> {
    fn beside(self, _: &Site) -> Value {
        self.value
    }
}

impl Whole for i64 {
    fn beside(self, site: &Site) -> Value {
        site.builder().index(self)
    }
}

impl<'f> Int<'f> {
    pub fn with(self, def: &'static OpDef, other: impl Whole) -> Self {
        let other = other.beside(self.site);
        Self { value: self.site.builder().binary(def, self.value, other), ..self }
    }

    pub fn is(self, comparison: Comparison, other: impl Whole) -> Flag<'f> {
        let other = other.beside(self.site);
        Flag { value: self.site.builder().cmpi(comparison.1, self.value, other), site: self.site }
    }

    /// Whether it is a position along an axis of `size`.
    pub fn is_within(self, size: impl Whole) -> Flag<'f> {
        self.is(scalar::AT_LEAST, 0) & self.is(scalar::LESS, size)
    }

    pub fn to(self, element: Element) -> Value {
        let mut b = self.site.builder();
        let wide = b.cast(&arith::INDEX_CAST, self.value, &Type::I64);
        scalar::convert(&mut b, wide, Element::I64, element)
    }
}

impl<'f> Real<'f> {
    pub fn is(self, comparison: Comparison, other: impl Operand<'f>) -> Flag<'f> {
        let other = other.beside(self).value;
        Flag { value: self.site.builder().cmpf(comparison.0, self.value, other), site: self.site }
    }

    pub fn ceil(self) -> Self {
        self.apply(&math::CEIL)
    }

    /// A whole number as an index. What is beyond 30 bits, or NaN, becomes a position far outside any axis.
    pub fn index(self) -> Int<'f> {
        const FAR: f64 = (1 << 30) as f64;
        let bounded = self.with(&arith::MAXNUMF, -FAR).with(&arith::MINNUMF, FAR);
        let mut b = self.site.builder();
        let int = b.cast(&arith::FPTOSI, bounded.value, &Type::I32);
        Int { value: b.cast(&arith::INDEX_CAST, int, &Type::Index), site: self.site }
    }

    pub fn to(self, element: Element) -> Value {
        let mut b = self.site.builder();
        let own = if *b.ty(self.value) == Type::F64 { Element::F64 } else { Element::F32 };
        scalar::convert(&mut b, self.value, own, element)
    }
}

impl<'f> Flag<'f> {
    pub fn real(self, then: Real<'f>, otherwise: impl Operand<'f>) -> Real<'f> {
        let otherwise = otherwise.beside(then).value;
        Real { value: self.site.builder().select(self.value, then.value, otherwise), ..then }
    }

    pub fn int(self, then: impl Whole, otherwise: impl Whole) -> Int<'f> {
        let (then, otherwise) = (then.beside(self.site), otherwise.beside(self.site));
        Int { value: self.site.builder().select(self.value, then, otherwise), site: self.site }
    }

    /// `then`, a scalar of any type, or else zero.
    pub fn or_zero(self, then: Value) -> Value {
        let mut b = self.site.builder();
        let ty = b.ty(then).clone();
        let zero = b.number(0.0, &ty);
        b.select(self.value, then, zero)
    }
}

macro_rules! int_operators {
    ($($operator:ident $method:ident $def:ident),*) => {$(
        impl<T: Whole> $operator<T> for Int<'_> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.with(&arith::$def, other)
            }
        }
    )*};
}

int_operators!(Add add ADDI, Sub sub SUBI, Mul mul MULI, Div div DIVSI, Rem rem REMSI);

impl BitAnd for Flag<'_> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self { value: self.site.builder().binary(&arith::ANDI, self.value, other.value), ..self }
    }
}

impl BitOr for Flag<'_> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { value: self.site.builder().binary(&arith::ORI, self.value, other.value), ..self }
    }
}
