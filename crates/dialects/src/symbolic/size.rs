//! Polynomials over run-time integers.

use crate::arith::{self, ArithBuilder};
use crate::tensor;
use std::ops::{Add, Mul, Neg, Sub};
use tilery_ir::{Builder, DYNAMIC, Value};

/// A run-time integer that is not known to be a polynomial in others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Symbol {
    /// A value of type `index`.
    Value(Value),
    /// The size of a tensor along an axis.
    Dim(Value, usize),
}

/// A sum of products of symbols, in a normal form: sizes that are equal as polynomials compare equal.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Size {
    /// Sorted products, each sorted too, with factors that are not zero.
    terms: Vec<(Vec<Symbol>, i64)>,
}

impl Size {
    pub fn constant(value: i64) -> Self {
        Self::from_terms([(Vec::new(), value)])
    }

    /// A symbol for an `index` value, without looking at how that is computed.
    pub fn symbol(value: Value) -> Self {
        Symbol::Value(value).into()
    }

    pub fn from_terms(terms: impl IntoIterator<Item = (Vec<Symbol>, i64)>) -> Self {
        let mut terms: Vec<_> = terms.into_iter().collect();
        terms.iter_mut().for_each(|(product, _)| product.sort());
        terms.sort();
        terms.dedup_by(|next, kept| {
            let same = next.0 == kept.0;
            if same {
                kept.1 = kept.1.wrapping_add(next.1);
            }
            same
        });
        terms.retain(|(_, factor)| *factor != 0);
        Self { terms }
    }

    pub fn product<'a>(sizes: impl IntoIterator<Item = &'a Size>) -> Self {
        sizes.into_iter().fold(Self::constant(1), |product, size| &product * size)
    }

    pub fn terms(&self) -> &[(Vec<Symbol>, i64)] {
        &self.terms
    }

    pub fn as_constant(&self) -> Option<i64> {
        match &self.terms[..] {
            [] => Some(0),
            [(product, value)] if product.is_empty() => Some(*value),
            _ => None,
        }
    }

    pub fn as_symbol(&self) -> Option<Symbol> {
        match &self.terms[..] {
            [(product, 1)] if product.len() == 1 => Some(product[0]),
            _ => None,
        }
    }

    pub fn is(&self, value: i64) -> bool {
        self.as_constant() == Some(value)
    }

    /// The entry that this size has in a tensor type.
    pub fn static_or_dynamic(&self) -> i64 {
        self.as_constant().unwrap_or(DYNAMIC)
    }

    pub fn symbols(&self) -> impl Iterator<Item = Symbol> + '_ {
        self.terms.iter().flat_map(|(product, _)| product).copied()
    }

    /// Replaces each symbol.
    pub fn substitute(&self, mut replace: impl FnMut(Symbol) -> Size) -> Self {
        self.terms.iter().fold(Self::default(), |sum, (product, factor)| {
            sum + product.iter().fold(Self::constant(*factor), |term, &symbol| term * replace(symbol))
        })
    }

    /// The polynomial that gives this one when multiplied by `divisor`, if there is one.
    pub fn exact_div(&self, divisor: &Size) -> Option<Self> {
        let leading = |size: &Size| size.terms.iter().max_by_key(|(product, _)| (product.len(), product)).cloned();
        let (by_product, by_factor) = leading(divisor)?;
        let (mut rest, mut quotient) = (self.clone(), Self::default());
        while let Some((mut product, factor)) = leading(&rest) {
            for symbol in &by_product {
                product.remove(product.iter().position(|known| known == symbol)?);
            }
            let step =
                Self::from_terms([(product, factor.checked_div(by_factor).filter(|_| factor % by_factor == 0)?)]);
            rest = rest - &step * divisor;
            quotient = quotient + step;
        }
        Some(quotient)
    }

    /// Builds the arithmetic that computes this size as an `index`. Equal sizes give equal ops.
    pub fn materialize(&self, b: &mut Builder) -> Value {
        let mut sum = None;
        // The constant sorts first, and reads best last.
        let (constant, varying): (Vec<_>, Vec<_>) = self.terms.iter().partition(|(product, _)| product.is_empty());
        for (product, factor) in varying.into_iter().chain(constant) {
            let mut factors: Vec<Value> = product
                .iter()
                .map(|symbol| match *symbol {
                    Symbol::Value(value) => value,
                    Symbol::Dim(source, axis) => tensor::dim(b, source, axis),
                })
                .collect();
            if *factor != 1 || factors.is_empty() {
                factors.push(b.index(*factor));
            }
            let term = factors.into_iter().reduce(|lhs, rhs| b.binary(&arith::MULI, lhs, rhs)).expect("never empty");
            sum = Some(sum.map_or(term, |sum| b.binary(&arith::ADDI, sum, term)));
        }
        sum.unwrap_or_else(|| b.index(0))
    }
}

impl From<Symbol> for Size {
    fn from(symbol: Symbol) -> Self {
        Self { terms: vec![(vec![symbol], 1)] }
    }
}

impl From<i64> for Size {
    fn from(value: i64) -> Self {
        Self::constant(value)
    }
}

impl Add for &Size {
    type Output = Size;

    fn add(self, other: Self) -> Size {
        Size::from_terms(self.terms.iter().chain(&other.terms).cloned())
    }
}

impl Mul for &Size {
    type Output = Size;

    fn mul(self, other: Self) -> Size {
        let pairs = self.terms.iter().flat_map(|left| other.terms.iter().map(move |right| (left, right)));
        Size::from_terms(pairs.map(|(left, right)| ([&left.0[..], &right.0].concat(), left.1.wrapping_mul(right.1))))
    }
}

impl Sub for &Size {
    type Output = Size;

    fn sub(self, other: Self) -> Size {
        self + &-other.clone()
    }
}

impl Neg for Size {
    type Output = Size;

    fn neg(self) -> Size {
        self * -1
    }
}

macro_rules! by_value {
    ($($operator:ident $method:ident),*) => {$(
        impl<T: Into<Size>> $operator<T> for Size {
            type Output = Size;

            fn $method(self, other: T) -> Size {
                (&self).$method(&other.into())
            }
        }
    )*};
}

by_value!(Add add, Sub sub, Mul mul);

impl From<&Size> for Size {
    fn from(size: &Size) -> Self {
        size.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::Size;
    use tilery_ir::{Ir, Type};

    #[test]
    fn division_is_exact_or_fails() {
        let mut ir = Ir::default();
        let block = ir.new_block(&[Type::Index, Type::Index]);
        let [n, m] = [0, 1].map(|index| Size::symbol(ir.args(block)[index]));
        let sum = &n + &m;
        assert_eq!((sum.clone() * &n * 384).exact_div(&(sum.clone() * 12)), Some(n.clone() * 32));
        assert_eq!((n.clone() * 6 + 1).exact_div(&2.into()), None);
        assert_eq!(sum.exact_div(&n), None);
        assert_eq!(n.exact_div(&0.into()), None);
    }
}
