//! Integer and boolean terms over knobs, with the meaning that SMT-LIB gives them.

use std::ops::{Add, Div, Mul, Rem, Sub};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Equal,
    AtMost,
    And,
    Or,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Term {
    Number(i64),
    /// The knob with this number.
    Knob(usize),
    /// The size of one of the op's loops.
    Length {
        dim: usize,
        steps: i64,
    },
    Binary(Operator, Arc<[Term; 2]>),
    /// A condition, and the values if it holds and if not.
    Choice(Arc<[Term; 3]>),
}

impl Term {
    /// Truth is 1. Products saturate, far beyond any limit that they are held to.
    pub fn value(&self, knobs: &[i64]) -> i64 {
        match self {
            Self::Number(number) | Self::Length { steps: number, .. } => *number,
            Self::Knob(number) => knobs[*number],
            Self::Choice(parts) => parts[if parts[0].holds(knobs) { 1 } else { 2 }].value(knobs),
            Self::Binary(operator, sides) => {
                let (left, right) = (sides[0].value(knobs), sides[1].value(knobs));
                match operator {
                    Operator::Add => left.saturating_add(right),
                    Operator::Sub => left.saturating_sub(right),
                    Operator::Mul => left.saturating_mul(right),
                    Operator::Div => left.checked_div_euclid(right).unwrap_or(0),
                    Operator::Mod => left.checked_rem_euclid(right).unwrap_or(0),
                    Operator::Equal => (left == right).into(),
                    Operator::AtMost => (left <= right).into(),
                    Operator::And => left & right,
                    Operator::Or => left | right,
                }
            }
        }
    }

    pub fn holds(&self, knobs: &[i64]) -> bool {
        self.value(knobs) != 0
    }

    fn with(&self, operator: Operator, other: impl Into<Term>) -> Self {
        Self::Binary(operator, Arc::new([self.clone(), other.into()]))
    }

    pub fn is(&self, other: impl Into<Term>) -> Self {
        self.with(Operator::Equal, other)
    }

    pub fn at_most(&self, other: impl Into<Term>) -> Self {
        self.with(Operator::AtMost, other)
    }

    pub fn at_least(&self, other: impl Into<Term>) -> Self {
        other.into().at_most(self)
    }

    pub fn divides(&self, other: impl Into<Term>) -> Self {
        (other.into() % self).is(0)
    }

    pub fn and(&self, other: Term) -> Self {
        self.with(Operator::And, other)
    }

    pub fn or(&self, other: Term) -> Self {
        self.with(Operator::Or, other)
    }

    pub fn choose(&self, then: impl Into<Term>, otherwise: impl Into<Term>) -> Self {
        Self::Choice(Arc::new([self.clone(), then.into(), otherwise.into()]))
    }

    /// Where there is nothing to cover, as in a register tile, a size of 0 means 1.
    pub fn or_one(&self) -> Self {
        if let Self::Number(number) = self { Self::Number(*number.max(&1)) } else { self.is(0).choose(1, self) }
    }

    /// The most that a tile of this size holds of a loop of at most `length` steps. A size of 0 is the whole loop.
    pub fn within(&self, length: impl Into<Term>) -> Self {
        let length = length.into();
        self.is(0).or(self.at_least(&length)).choose(length, self)
    }

    pub fn rounded_up_to(&self, unit: &Term) -> Self {
        (self.clone() + unit - 1) / unit * unit
    }
}

impl From<i64> for Term {
    fn from(number: i64) -> Self {
        Self::Number(number)
    }
}

impl From<&Term> for Term {
    fn from(term: &Term) -> Self {
        term.clone()
    }
}

macro_rules! arithmetic {
    ($($name:ident $method:ident $operator:ident),*) => {$(
        impl<T: Into<Term>> $name<T> for Term {
            type Output = Term;

            fn $method(self, other: T) -> Term {
                self.with(Operator::$operator, other)
            }
        }
    )*};
}

arithmetic!(Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, Rem rem Mod);
