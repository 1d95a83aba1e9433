//! Scalar code written as formulas: Rust's operators on a [`Term`] build the ops that suit its type.

use std::cell::{RefCell, RefMut};
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};
use tilery_dialects::arith::{self, ArithBuilder, FloatPredicate, IntPredicate};
use tilery_dialects::{complex, math, scf};
use tilery_ir::{Block, Builder, InsertPoint, OpDef, Type, Value};

/// The place where terms build their ops.
pub struct Site<'s>(RefCell<Builder<'s>>);

/// A float, a signed integer, a truth value or a complex number.
#[derive(Clone, Copy)]
pub struct Term<'s> {
    pub value: Value,
    pub site: &'s Site<'s>,
}

impl<'s> Site<'s> {
    pub fn new(b: &'s mut Builder) -> Self {
        Self(RefCell::new(b.at(b.point)))
    }

    /// No term may be built while this is held.
    pub fn builder(&self) -> RefMut<'_, Builder<'s>> {
        self.0.borrow_mut()
    }

    /// Lends the builder to code that uses no terms.
    pub fn with<T>(&self, build: impl FnOnce(&mut Builder) -> T) -> T {
        build(&mut self.builder())
    }

    pub fn term(&'s self, value: Value) -> Term<'s> {
        Term { value, site: self }
    }

    pub fn build(&'s self, build: impl FnOnce(&mut Builder) -> Value) -> Term<'s> {
        self.term(self.with(build))
    }

    pub fn number(&'s self, number: f64, ty: &Type) -> Term<'s> {
        match complex::part_type(ty) {
            Some(part) => self.number(number, &part).complex(0.0),
            None => self.build(|b| b.number(number, ty)),
        }
    }

    /// Lets `build` work at another place.
    pub fn at<T>(&self, point: InsertPoint, build: impl FnOnce() -> T) -> T {
        let outer = self.with(|b| std::mem::replace(&mut b.point, point));
        let built = build();
        self.with(|b| b.point = outer);
        built
    }

    /// Builds before the terminator of `block`, which gets the values returned as its operands.
    fn fill(&self, block: Block, body: impl FnOnce(&[Value]) -> Vec<Value>) {
        let (args, terminator) = self.with(|b| (b.args(block).to_vec(), b.terminator(block)));
        let values = self.at(InsertPoint::Before(terminator), || body(&args));
        self.with(|b| b.set_operands(terminator, &values));
    }

    /// The blocks of the op that has this result.
    fn blocks_of(&self, result: Value) -> Vec<Block> {
        self.with(|b| b.child_blocks(b.producer(result).expect("the value is a result")).collect())
    }

    /// A loop from 0 up to `count`, which carries at least one value.
    pub fn repeat(
        &'s self,
        count: Term<'s>,
        starts: &[Value],
        step: impl FnOnce(Term<'s>, &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        let (zero, one) = (count.like(0.0).value, count.like(1.0).value);
        let ends = self.with(|b| scf::for_loop(b, zero, count.value, one, starts, |_, _, _| Vec::new()));
        self.fill(self.blocks_of(ends[0])[0], |args| step(self.term(args[0]), &args[1..]));
        ends
    }

    pub fn repeat_while(
        &'s self,
        starts: &[Value],
        goes_on: impl FnOnce(&[Value]) -> Term<'s>,
        step: impl FnOnce(&[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        let ends = self.with(|b| scf::while_loop(b, starts, |_, args| (args[0], args.to_vec()), |_, _| Vec::new()));
        let blocks = self.blocks_of(ends[0]);
        self.fill(blocks[0], |args| [&[goes_on(args).value], args].concat());
        self.fill(blocks[1], step);
        ends
    }
}

/// A term, or a number that takes the type of the term beside it. Beside a complex term it is real.
pub trait Operand<'s>: Copy {
    fn beside(self, other: Term<'s>) -> Term<'s>;
}

impl<'s> Operand<'s> for Term<'s> {
    fn beside(self, _: Term<'s>) -> Term<'s> {
        self
    }
}

impl<'s> Operand<'s> for f64 {
    fn beside(self, other: Term<'s>) -> Term<'s> {
        other.site.number(self, &other.real_type())
    }
}

impl<'s> Operand<'s> for i32 {
    fn beside(self, other: Term<'s>) -> Term<'s> {
        f64::from(self).beside(other)
    }
}

macro_rules! methods {
    (unary: $($name:ident $def:ident),*) => {$(
        pub fn $name(self) -> Self {
            self.apply(&math::$def)
        }
    )*};
    (comparisons: $($name:ident $float:ident $int:ident),*) => {$(
        pub fn $name(self, other: impl Operand<'s>) -> Self {
            let (other, is_float) = (other.beside(self).value, self.ty().is_float());
            self.site.build(|b| match is_float {
                true => b.cmpf(FloatPredicate::$float, self.value, other),
                false => b.cmpi(IntPredicate::$int, self.value, other),
            })
        }
    )*};
}

impl<'s> Term<'s> {
    methods!(unary: sqrt SQRT, exp EXP, expm1 EXPM1, log LOG, log1p LOG1P, sin SIN, cos COS, tan TAN, floor FLOOR);
    methods!(comparisons: equals Oeq Eq, below Olt Slt, above Ogt Sgt, at_most Ole Sle, at_least Oge Sge);

    pub fn ty(self) -> Type {
        self.site.with(|b| b.ty(self.value).clone())
    }

    fn real_type(self) -> Type {
        complex::part_type(&self.ty()).unwrap_or_else(|| self.ty())
    }

    pub fn is_complex(self) -> bool {
        matches!(self.ty(), Type::Complex(_))
    }

    /// A number of this term's type.
    pub fn like(self, number: f64) -> Self {
        self.site.number(number, &self.ty())
    }

    pub fn apply(self, def: &'static OpDef) -> Self {
        self.site.build(|b| b.unary(def, self.value))
    }

    pub fn with(self, def: &'static OpDef, other: impl Operand<'s>) -> Self {
        let other = other.beside(self).value;
        self.site.build(|b| b.binary(def, self.value, other))
    }

    pub fn cast(self, def: &'static OpDef, ty: &Type) -> Self {
        self.site.build(|b| b.cast(def, self.value, ty))
    }

    /// This float in another width.
    pub fn rounded_to(self, ty: &Type) -> Self {
        self.cast(if self.ty().bits() < ty.bits() { &arith::EXTF } else { &arith::TRUNCF }, ty)
    }

    /// A narrow float as an f32, and anything else as it is.
    pub fn widened(self) -> Self {
        if self.ty().is_float() && self.ty().bits() < Some(32) { self.rounded_to(&Type::F32) } else { self }
    }

    /// This term, or `other` where the condition holds.
    pub fn unless(self, condition: Self, other: impl Operand<'s>) -> Self {
        let other = other.beside(self);
        let (kept, other) = (self.promoted_like(other).value, other.promoted_like(self).value);
        self.site.build(|b| b.select(condition.value, other, kept))
    }

    /// One of two terms by this truth value. If that is a constant, the other term is not built.
    pub fn chooses(self, then: impl FnOnce() -> Self, otherwise: impl FnOnce() -> Self) -> Self {
        match self.site.with(|b| b.constant_int(self.value)) {
            Some(0) => otherwise(),
            Some(_) => then(),
            None => otherwise().unless(self, then()),
        }
    }

    /// As [`Term::unless`], for another value that is computed only where it is needed.
    pub fn unless_rarely(self, condition: Self, other: impl FnOnce() -> Self) -> Self {
        let ty = self.ty();
        let chosen = self.site.with(|b| scf::if_else(b, condition.value, &[ty], |_| Vec::new(), |_| vec![self.value]));
        self.site.fill(self.site.blocks_of(chosen[0])[0], |_| vec![other().value]);
        self.site.term(chosen[0])
    }

    /// NaN if either is.
    pub fn max(self, other: impl Operand<'s>) -> Self {
        self.with(if self.ty().is_float() { &arith::MAXIMUMF } else { &arith::MAXSI }, other)
    }

    /// NaN if either is.
    pub fn min(self, other: impl Operand<'s>) -> Self {
        self.with(if self.ty().is_float() { &arith::MINIMUMF } else { &arith::MINSI }, other)
    }

    pub fn copysign(self, sign: Self) -> Self {
        self.with(&math::COPYSIGN, sign)
    }

    pub fn atan2(self, x: Self) -> Self {
        self.with(&math::ATAN2, x)
    }

    pub fn is_infinite(self) -> Self {
        self.abs().equals(f64::INFINITY)
    }

    pub fn is_nan(self) -> Self {
        self.site.build(|b| b.cmpf(FloatPredicate::Uno, self.value, self.value))
    }

    /// The root of the sum of two squares, which overflows only if the result does.
    pub fn hypot(self, other: Self) -> Self {
        let (larger, smaller) = (self.abs().max(other.abs()), self.abs().min(other.abs()));
        let ratio = (smaller / larger).unless(larger.equals(0.0), 0.0);
        (larger * (ratio * ratio + 1.0).sqrt()).unless(self.is_infinite() | other.is_infinite(), f64::INFINITY)
    }

    /// Coefficients start with that of the lowest power.
    pub fn polynomial(self, coefficients: &[f64]) -> Self {
        let (&highest, others) = coefficients.split_last().expect("a polynomial has a coefficient");
        others.iter().rev().fold(self.like(highest), |sum, &coefficient| sum * self + coefficient)
    }

    /// The complex number of which this is the real part.
    pub fn complex(self, imaginary: impl Operand<'s>) -> Self {
        let (parts, ty) = ([self.value, imaginary.beside(self).value], complex::of_parts(&self.ty()));
        self.site.build(|b| b.op(&complex::CREATE).operands(&parts).value(ty))
    }

    fn promoted_like(self, other: Self) -> Self {
        if other.is_complex() && !self.is_complex() { self.complex(0.0) } else { self }
    }

    fn measured(self, def: &'static OpDef) -> Self {
        let ty = self.real_type();
        self.site.build(|b| b.op(def).operand(self.value).value(ty))
    }

    pub fn re(self) -> Self {
        if self.is_complex() { self.measured(&complex::RE) } else { self }
    }

    pub fn im(self) -> Self {
        if self.is_complex() { self.measured(&complex::IM) } else { self.like(0.0) }
    }

    pub fn conj(self) -> Self {
        if self.is_complex() { self.apply(&complex::CONJ) } else { self }
    }

    /// Of a float or a complex number.
    pub fn abs(self) -> Self {
        if self.is_complex() { self.measured(&complex::ABS) } else { self.apply(&math::ABSF) }
    }

    /// Applies the op for floats, integers or complex numbers.
    fn arithmetic(self, other: Self, defs: [&'static OpDef; 3]) -> Self {
        let scales = *defs[0] == arith::MULF || *defs[0] == arith::DIVF;
        match (self.is_complex(), other.is_complex()) {
            (false, false) => self.with(defs[usize::from(!self.ty().is_float())], other),
            (true, false) if scales => self.re().with(defs[0], other).complex(self.im().with(defs[0], other)),
            (false, true) if *defs[0] == arith::MULF => other * self,
            _ => self.promoted_like(other).with(defs[2], other.promoted_like(self)),
        }
    }
}

macro_rules! arithmetic {
    ($($operator:ident $method:ident $float:ident $int:ident $complex:ident),*) => {$(
        impl<'s, T: Operand<'s>> $operator<T> for Term<'s> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.arithmetic(other.beside(self), [&arith::$float, &arith::$int, &complex::$complex])
            }
        }

        impl<'s> $operator<Term<'s>> for f64 {
            type Output = Term<'s>;

            fn $method(self, other: Term<'s>) -> Term<'s> {
                self.beside(other).$method(other)
            }
        }
    )*};
}

arithmetic!(Add add ADDF ADDI ADD, Sub sub SUBF SUBI SUB, Mul mul MULF MULI MUL, Div div DIVF DIVSI DIV);

impl Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.apply(if self.is_complex() { &complex::NEG } else { &arith::NEGF })
    }
}

impl<'s, T: Operand<'s>> BitAnd<T> for Term<'s> {
    type Output = Self;

    fn bitand(self, other: T) -> Self {
        self.with(&arith::ANDI, other)
    }
}

impl BitOr for Term<'_> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.with(&arith::ORI, other)
    }
}

impl Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.with(&arith::XORI, -1)
    }
}
