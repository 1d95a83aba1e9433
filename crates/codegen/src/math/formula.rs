//! Lets a formula be written with operators, which build `arith` ops on scalars or vectors.

use std::cell::RefCell;
use tilery_dialects::arith::{self, ArithBuilder, FloatPredicate, IntPredicate};
use tilery_dialects::vector::{self, CombiningKind};
use tilery_dialects::{math, scf};
use tilery_ir::{Builder, InsertPoint, Ir, Location, Op, OpDef, Region, Type, Value};

/// Where ops are built.
pub struct Site<'a> {
    place: RefCell<(&'a mut Ir, InsertPoint)>,
    location: Location,
    /// Whether the target rounds `math.fma` once. Only [`super::pair`] depends on that.
    fuses: bool,
}

impl<'a> Site<'a> {
    pub fn before(ir: &'a mut Ir, op: Op, fuses: bool) -> Self {
        Self { location: ir.location(op).clone(), place: RefCell::new((ir, InsertPoint::Before(op))), fuses }
    }

    pub fn term(&self, value: Value) -> Term<'_> {
        Term { site: self, value }
    }
}

/// Hides the lifetime of the IR, so that a term needs only one.
trait Place {
    fn lend(&self, action: &mut dyn FnMut(&mut Builder));
    fn move_to(&self, point: InsertPoint) -> InsertPoint;
    fn fuses(&self) -> bool;
}

impl Place for Site<'_> {
    fn lend(&self, action: &mut dyn FnMut(&mut Builder)) {
        let (ir, point) = &mut *self.place.borrow_mut();
        action(&mut Builder::new(ir, *point, self.location.clone()));
    }

    fn move_to(&self, point: InsertPoint) -> InsertPoint {
        std::mem::replace(&mut self.place.borrow_mut().1, point)
    }

    fn fuses(&self) -> bool {
        self.fuses
    }
}

/// A float, an integer or a condition, in each lane.
#[derive(Clone, Copy)]
pub struct Term<'a> {
    site: &'a dyn Place,
    pub value: Value,
}

/// A term, or a number that takes the type of the term beside it.
pub trait Operand<'a>: Copy {
    fn beside(self, other: Term<'a>) -> Term<'a>;
}

impl<'a> Operand<'a> for Term<'a> {
    fn beside(self, _: Term<'a>) -> Term<'a> {
        self
    }
}

impl<'a> Operand<'a> for f64 {
    fn beside(self, other: Term<'a>) -> Term<'a> {
        other.build(|b| b.number(self, &b.ty(other.value).clone()))
    }
}

impl<'a> Operand<'a> for i64 {
    fn beside(self, other: Term<'a>) -> Term<'a> {
        other.build(|b| b.int(self, &b.ty(other.value).clone()))
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident: $float:ident $int:ident;)*) => {$(
        impl<'a, R: Operand<'a>> std::ops::$trait<R> for Term<'a> {
            type Output = Self;

            fn $method(self, rhs: R) -> Self {
                self.binary(if self.element().is_float() { &arith::$float } else { &arith::$int }, rhs)
            }
        }

        impl<'a> std::ops::$trait<Term<'a>> for f64 {
            type Output = Term<'a>;

            fn $method(self, rhs: Term<'a>) -> Term<'a> {
                rhs.like(self).$method(rhs)
            }
        }
    )*};
}

operators! {
    Add add: ADDF ADDI;
    Sub sub: SUBF SUBI;
    Mul mul: MULF MULI;
    Div div: DIVF DIVSI;
}

macro_rules! bit_operators {
    ($($trait:ident $method:ident: $def:ident;)*) => {$(
        impl<'a, R: Operand<'a>> std::ops::$trait<R> for Term<'a> {
            type Output = Self;

            fn $method(self, rhs: R) -> Self {
                self.binary(&arith::$def, rhs)
            }
        }
    )*};
}

bit_operators! {
    BitAnd bitand: ANDI;
    BitOr bitor: ORI;
    BitXor bitxor: XORI;
    Shl shl: SHLI;
    Shr shr: SHRUI;
}

impl std::ops::Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(&arith::NEGF)
    }
}

/// Arithmetic.
impl<'a> Term<'a> {
    fn with<T>(self, action: impl FnOnce(&mut Builder) -> T) -> T {
        let (mut action, mut result) = (Some(action), None);
        self.site.lend(&mut |b| result = action.take().map(|action| action(b)));
        result.expect("a place runs the action once")
    }

    /// Another term at the same site.
    pub fn build(self, action: impl FnOnce(&mut Builder) -> Value) -> Self {
        Self { value: self.with(action), ..self }
    }

    pub fn element(self) -> Type {
        self.with(|b| b.ty(self.value).element().clone())
    }

    pub fn target_fuses(self) -> bool {
        self.site.fuses()
    }

    /// The number in every lane, if this is such a constant.
    pub fn constant(self) -> Option<f64> {
        let constant = self.with(|b| arith::uniform_constant(b, self.value))?;
        constant.as_float().or(constant.as_int().map(|int| int as f64))
    }

    pub fn like(self, operand: impl Operand<'a>) -> Self {
        operand.beside(self)
    }

    pub fn unary(self, def: &'static OpDef) -> Self {
        self.build(|b| b.unary(def, self.value))
    }

    pub fn binary(self, def: &'static OpDef, rhs: impl Operand<'a>) -> Self {
        let rhs = self.like(rhs);
        self.build(|b| b.binary(def, self.value, rhs.value))
    }

    pub fn cast(self, def: &'static OpDef, element: &Type) -> Self {
        self.build(|b| b.cast(def, self.value, element))
    }

    pub fn mul_add(self, factor: impl Operand<'a>, addend: impl Operand<'a>) -> Self {
        let operands = [self, self.like(factor), self.like(addend)].map(|term| term.value);
        self.build(|b| b.apply(&math::FMA, &operands))
    }

    /// The coefficients start with that of the lowest power.
    pub fn polynomial(self, coefficients: &[f64]) -> Self {
        let (&highest, lower) = coefficients.split_last().expect("a polynomial has a coefficient");
        lower.iter().rev().fold(self.like(highest), |sum, &coefficient| sum.mul_add(self, coefficient))
    }

    pub fn abs(self) -> Self {
        self.unary(&math::ABSF)
    }

    pub fn sqrt(self) -> Self {
        self.unary(&math::SQRT)
    }

    pub fn copysign(self, sign: Self) -> Self {
        self.binary(&math::COPYSIGN, sign)
    }

    /// Keeps a NaN.
    pub fn at_most(self, bound: f64) -> Self {
        self.binary(&arith::MINIMUMF, bound)
    }

    /// Keeps a NaN.
    pub fn clamp(self, least: f64, most: f64) -> Self {
        self.binary(&arith::MAXIMUMF, least).at_most(most)
    }
}

/// Conditions.
impl<'a> Term<'a> {
    pub fn compare(self, predicate: FloatPredicate, rhs: impl Operand<'a>) -> Self {
        let rhs = self.like(rhs);
        self.build(|b| b.cmpf(predicate, self.value, rhs.value))
    }

    pub fn compare_int(self, predicate: IntPredicate, rhs: i64) -> Self {
        let rhs = self.like(rhs);
        self.build(|b| b.cmpi(predicate, self.value, rhs.value))
    }

    pub fn below(self, rhs: impl Operand<'a>) -> Self {
        self.compare(FloatPredicate::Olt, rhs)
    }

    pub fn above(self, rhs: impl Operand<'a>) -> Self {
        self.compare(FloatPredicate::Ogt, rhs)
    }

    pub fn equals(self, rhs: impl Operand<'a>) -> Self {
        self.compare(FloatPredicate::Oeq, rhs)
    }

    pub fn has_bits(self, mask: i64) -> Self {
        (self & mask).compare_int(IntPredicate::Ne, 0)
    }

    /// `other` where the condition holds, and else this.
    pub fn unless(self, condition: Self, other: impl Operand<'a>) -> Self {
        let other = self.like(other);
        self.build(|b| b.select(condition.value, other.value, self.value))
    }

    fn in_any_lane(self) -> Value {
        self.with(|b| match b.ty(self.value).is_vector() {
            true => vector::reduction(b, CombiningKind::Or, self.value),
            false => self.value,
        })
    }
}

/// Control flow, for the few cases that no fixed sequence serves well.
impl Term<'_> {
    /// `fill` gets the block's arguments, and returns the operands of `terminator`.
    fn region(self, args: &[Type], terminator: &'static OpDef, fill: impl FnOnce(&[Self]) -> Vec<Value>) -> Region {
        let (region, block) = self.with(|b| {
            let region = b.new_region();
            (region, b.append_block(region, args))
        });
        let resumed = self.site.move_to(InsertPoint::End(block));
        let operands = fill(&self.terms(&self.with(|b| b.args(block).to_vec())));
        self.with(|b| b.op(terminator).operands(&operands).build());
        self.site.move_to(resumed);
        region
    }

    fn terms(self, values: &[Value]) -> Vec<Self> {
        values.iter().map(|&value| Self { value, ..self }).collect()
    }

    /// Applies `step` to all lanes for as long as `condition` holds in any.
    pub fn repeat_while<const N: usize>(
        initial: [Self; N],
        condition: impl FnOnce([Self; N]) -> Self,
        step: impl FnOnce([Self; N]) -> [Self; N],
    ) -> [Self; N] {
        let array = |terms: &[Self]| std::array::from_fn(|index| terms[index]);
        let values = |terms: [Self; N]| terms.map(|term| term.value).to_vec();
        let (first, types) = (initial[0], initial[0].with(|b| b.types(&values(initial))));
        let before = first.region(&types, &scf::CONDITION, |args| {
            [vec![condition(array(args)).in_any_lane()], values(array(args))].concat()
        });
        let after = first.region(&types, &scf::YIELD, |args| values(step(array(args))));
        let results = first.with(|b| {
            let op = b.op(&scf::WHILE).operands(&values(initial)).results(types).region(before).region(after).build();
            b.results(op).to_vec()
        });
        array(&first.terms(&results))
    }

    /// `usual`, but what `rare` computes in the lanes where this condition holds. That is skipped if there are none.
    pub fn rarely<const N: usize>(self, usual: [Self; N], rare: impl FnOnce() -> [Self; N]) -> [Self; N] {
        let (needed, kept) = (self.in_any_lane(), usual.map(|term| term.value));
        let then = self.region(&[], &scf::YIELD, |_| {
            usual.into_iter().zip(rare()).map(|(usual, rare)| usual.unless(self, rare).value).collect()
        });
        let otherwise = self.region(&[], &scf::YIELD, |_| kept.to_vec());
        let op = self.with(|b| {
            let types = b.types(&kept);
            b.op(&scf::IF).operand(needed).results(types).region(then).region(otherwise).build()
        });
        std::array::from_fn(|index| self.build(|b| b.results(op)[index]))
    }

    /// A scalar index.
    pub fn index(self, value: usize) -> Self {
        self.build(|b| b.index(value as i64))
    }

    /// The entry of an f64 table at a scalar index, in as many lanes as this has.
    pub fn look_up(self, table: &[f64], index: Self) -> Self {
        self.build(|b| {
            let ty = Type::vector([table.len() as i64], Type::F64);
            let table = b.constant(tilery_ir::Dense::from_bits(ty, table.iter().map(|entry| entry.to_bits())));
            let position = tilery_ir::Attr::i64_array([tilery_ir::DYNAMIC]);
            let extract = b.op(&vector::EXTRACT).operand(table).operand(index.value);
            let entry = extract.attr("static_position", position).value(Type::F64);
            match *b.ty(self.value).shape() {
                [lanes] => vector::broadcast(b, entry, lanes as usize),
                _ => entry,
            }
        })
    }
}
