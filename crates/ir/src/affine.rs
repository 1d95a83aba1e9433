//! Affine expressions and maps, kept in a normal form so that equal sums compare equal.

use std::fmt;
use std::ops::{Add, Mul, Sub};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum AffineOperator {
    /// Of two non-constant expressions, which MLIR calls semi-affine.
    Mul,
    FloorDiv,
    CeilDiv,
    Mod,
}

impl AffineOperator {
    /// `None` for a divisor that is not positive.
    pub fn apply(self, lhs: i64, rhs: i64) -> Option<i64> {
        Some(match self {
            Self::Mul => lhs.wrapping_mul(rhs),
            _ if rhs <= 0 => return None,
            Self::FloorDiv => lhs.div_euclid(rhs),
            Self::CeilDiv => lhs.div_euclid(rhs) + i64::from(lhs.rem_euclid(rhs) != 0),
            Self::Mod => lhs.rem_euclid(rhs),
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum AffineAtom {
    Dim(usize),
    Symbol(usize),
    Binary(AffineOperator, Arc<[AffineExpr; 2]>),
}

/// A constant plus multiples of atoms. The atoms are sorted and no factor is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AffineExpr {
    terms: Vec<(AffineAtom, i64)>,
    constant: i64,
}

impl AffineExpr {
    pub fn dim(index: usize) -> Self {
        AffineAtom::Dim(index).into()
    }

    pub fn symbol(index: usize) -> Self {
        AffineAtom::Symbol(index).into()
    }

    pub fn constant(constant: i64) -> Self {
        Self { terms: Vec::new(), constant }
    }

    pub fn terms(&self) -> &[(AffineAtom, i64)] {
        &self.terms
    }

    pub fn constant_term(&self) -> i64 {
        self.constant
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn as_dim(&self) -> Option<usize> {
        match self.terms[..] {
            [(AffineAtom::Dim(dim), 1)] if self.constant == 0 => Some(dim),
            _ => None,
        }
    }

    /// Whether this is a constant plus multiples of dimensions.
    pub fn is_linear(&self) -> bool {
        self.terms.iter().all(|(atom, _)| matches!(atom, AffineAtom::Dim(_)))
    }

    pub fn uses_dim(&self, dim: usize) -> bool {
        self.terms.iter().any(|(atom, _)| match atom {
            AffineAtom::Dim(other) => *other == dim,
            AffineAtom::Symbol(_) => false,
            AffineAtom::Binary(_, sides) => sides.iter().any(|side| side.uses_dim(dim)),
        })
    }

    pub fn binary(operator: AffineOperator, lhs: Self, rhs: Self) -> Self {
        let (left, right) = (lhs.as_constant(), rhs.as_constant());
        if let Some(value) = left.zip(right).and_then(|(left, right)| operator.apply(left, right)) {
            return Self::constant(value);
        }
        match (operator, left, right) {
            (AffineOperator::Mul, Some(factor), _) => rhs * factor,
            (AffineOperator::Mul, _, Some(factor)) => lhs * factor,
            (_, _, Some(divisor)) if divisor > 0 && lhs.terms.iter().all(|(_, factor)| factor % divisor == 0) => {
                let constant = operator.apply(lhs.constant, divisor).expect("the divisor is positive");
                if operator == AffineOperator::Mod {
                    return Self::constant(constant);
                }
                Self { terms: lhs.terms.into_iter().map(|(atom, factor)| (atom, factor / divisor)).collect(), constant }
            }
            _ => AffineAtom::Binary(operator, Arc::new([lhs, rhs])).into(),
        }
    }

    pub fn floor_div(self, divisor: i64) -> Self {
        Self::binary(AffineOperator::FloorDiv, self, Self::constant(divisor))
    }

    pub fn modulo(self, divisor: i64) -> Self {
        Self::binary(AffineOperator::Mod, self, Self::constant(divisor))
    }

    /// Replaces each dimension `n` by `dims[n]`.
    pub fn substitute(&self, dims: &[AffineExpr]) -> Self {
        self.terms.iter().fold(Self::constant(self.constant), |sum, (atom, factor)| {
            let term = match atom {
                AffineAtom::Dim(dim) => dims[*dim].clone(),
                AffineAtom::Symbol(_) => atom.clone().into(),
                AffineAtom::Binary(operator, sides) => {
                    Self::binary(*operator, sides[0].substitute(dims), sides[1].substitute(dims))
                }
            };
            sum + term * *factor
        })
    }

    /// `None` if a value is missing or a divisor is not positive.
    pub fn evaluate(&self, dims: &[i64], symbols: &[i64]) -> Option<i64> {
        self.terms.iter().try_fold(self.constant, |sum, (atom, factor)| {
            let value = match atom {
                AffineAtom::Dim(dim) => *dims.get(*dim)?,
                AffineAtom::Symbol(symbol) => *symbols.get(*symbol)?,
                AffineAtom::Binary(operator, sides) => {
                    operator.apply(sides[0].evaluate(dims, symbols)?, sides[1].evaluate(dims, symbols)?)?
                }
            };
            Some(sum.wrapping_add(value.wrapping_mul(*factor)))
        })
    }

    /// Inclusive bounds on the value while each dimension `n` is in `0..sizes[n]`. They may not be reached.
    pub fn bounds(&self, sizes: &[i64]) -> Option<(i64, i64)> {
        self.terms.iter().try_fold((self.constant, self.constant), |(low, high), (atom, factor)| {
            let (from, to) = match atom {
                AffineAtom::Dim(dim) => (0, sizes.get(*dim).filter(|&&size| size > 0)? - 1),
                AffineAtom::Symbol(_) | AffineAtom::Binary(AffineOperator::Mul, _) => return None,
                AffineAtom::Binary(operator, sides) => {
                    let divisor = sides[1].as_constant().filter(|&divisor| divisor > 0)?;
                    match (operator, sides[0].bounds(sizes)) {
                        (AffineOperator::Mod, Some((from, to))) if from >= 0 && to < divisor => (from, to),
                        (AffineOperator::Mod, _) => (0, divisor - 1),
                        (_, bounds) => (operator.apply(bounds?.0, divisor)?, operator.apply(bounds?.1, divisor)?),
                    }
                }
            };
            let (from, to) = (from.checked_mul(*factor)?, to.checked_mul(*factor)?);
            Some((low.checked_add(from.min(to))?, high.checked_add(from.max(to))?))
        })
    }
}

impl From<AffineAtom> for AffineExpr {
    fn from(atom: AffineAtom) -> Self {
        Self { terms: vec![(atom, 1)], constant: 0 }
    }
}

impl Add for AffineExpr {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        for (atom, factor) in other.terms {
            match self.terms.binary_search_by(|(known, _)| known.cmp(&atom)) {
                Ok(index) => self.terms[index].1 = self.terms[index].1.wrapping_add(factor),
                Err(index) => self.terms.insert(index, (atom, factor)),
            }
        }
        self.terms.retain(|(_, factor)| *factor != 0);
        self + other.constant
    }
}

impl Add<i64> for AffineExpr {
    type Output = Self;

    fn add(self, constant: i64) -> Self {
        Self { constant: self.constant.wrapping_add(constant), ..self }
    }
}

impl Sub for AffineExpr {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1
    }
}

impl Mul<i64> for AffineExpr {
    type Output = Self;

    fn mul(mut self, scale: i64) -> Self {
        self.terms.iter_mut().for_each(|(_, factor)| *factor = factor.wrapping_mul(scale));
        self.terms.retain(|(_, factor)| *factor != 0);
        Self { constant: self.constant.wrapping_mul(scale), ..self }
    }
}

impl fmt::Display for AffineExpr {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let sign = |first: bool, value: i64| match (first, value < 0) {
            (true, false) => "",
            (true, true) => "-",
            (false, false) => " + ",
            (false, true) => " - ",
        };
        for (n, (atom, factor)) in self.terms.iter().enumerate() {
            f.write_str(sign(n == 0, *factor))?;
            match atom {
                AffineAtom::Binary(..) if factor.unsigned_abs() != 1 || (n == 0 && *factor < 0) => {
                    write!(f, "({atom})")?
                }
                _ => write!(f, "{atom}")?,
            }
            if factor.unsigned_abs() != 1 {
                write!(f, " * {}", factor.unsigned_abs())?;
            }
        }
        if self.constant != 0 || self.terms.is_empty() {
            write!(f, "{}{}", sign(self.terms.is_empty(), self.constant), self.constant.unsigned_abs())?;
        }
        Ok(())
    }
}

impl fmt::Display for AffineAtom {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let side = |expr: &AffineExpr| match (&expr.terms[..], expr.constant) {
            ([], _) | ([(Self::Dim(_) | Self::Symbol(_), 1)], 0) => expr.to_string(),
            _ => format!("({expr})"),
        };
        match self {
            Self::Dim(dim) => write!(f, "d{dim}"),
            Self::Symbol(symbol) => write!(f, "s{symbol}"),
            Self::Binary(operator, sides) => {
                let word = match operator {
                    AffineOperator::Mul => "*",
                    AffineOperator::FloorDiv => "floordiv",
                    AffineOperator::CeilDiv => "ceildiv",
                    AffineOperator::Mod => "mod",
                };
                write!(f, "{} {word} {}", side(&sides[0]), side(&sides[1]))
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AffineMap {
    pub dims: usize,
    pub symbols: usize,
    pub results: Vec<AffineExpr>,
}

impl AffineMap {
    pub fn new(dims: usize, results: impl IntoIterator<Item = AffineExpr>) -> Self {
        Self { dims, symbols: 0, results: results.into_iter().collect() }
    }

    /// The map that selects `chosen` out of `dims` dimensions.
    pub fn projection(dims: usize, chosen: impl IntoIterator<Item = usize>) -> Self {
        Self::new(dims, chosen.into_iter().map(AffineExpr::dim))
    }

    pub fn identity(dims: usize) -> Self {
        Self::projection(dims, 0..dims)
    }

    /// The dimension of each result, if the results are distinct plain dimensions.
    pub fn as_projection(&self) -> Option<Vec<usize>> {
        let dims: Vec<usize> = self.results.iter().map(AffineExpr::as_dim).collect::<Option<_>>()?;
        dims.iter().enumerate().all(|(n, dim)| !dims[..n].contains(dim)).then_some(dims)
    }

    pub fn is_permutation(&self) -> bool {
        self.results.len() == self.dims && self.as_projection().is_some()
    }

    pub fn is_identity(&self) -> bool {
        self.results.len() == self.dims && self.results.iter().enumerate().all(|(n, expr)| expr.as_dim() == Some(n))
    }

    pub fn uses_dim(&self, dim: usize) -> bool {
        self.results.iter().any(|expr| expr.uses_dim(dim))
    }

    /// The first result that is exactly `dim`.
    pub fn position_of(&self, dim: usize) -> Option<usize> {
        self.results.iter().position(|expr| expr.as_dim() == Some(dim))
    }

    /// The map that applies `inner` and then `self`.
    pub fn compose(&self, inner: &AffineMap) -> Self {
        let results = self.results.iter().map(|expr| expr.substitute(&inner.results)).collect();
        Self { dims: inner.dims, symbols: self.symbols.max(inner.symbols), results }
    }

    /// From results back to dimensions, if every dimension is some result.
    pub fn inverse(&self) -> Option<Self> {
        let positions: Vec<usize> = (0..self.dims).map(|dim| self.position_of(dim)).collect::<Option<_>>()?;
        Some(Self::projection(self.results.len(), positions))
    }
}

impl fmt::Display for AffineMap {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let names =
            |prefix: char, count: usize| (0..count).map(|n| format!("{prefix}{n}")).collect::<Vec<_>>().join(", ");
        write!(f, "({})", names('d', self.dims))?;
        if self.symbols > 0 {
            write!(f, "[{}]", names('s', self.symbols))?;
        }
        write!(f, " -> ({})", self.results.iter().map(AffineExpr::to_string).collect::<Vec<_>>().join(", "))
    }
}
