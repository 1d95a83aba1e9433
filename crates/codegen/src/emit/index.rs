//! Index arithmetic: polynomials with known bounds, which become ops only when a value is needed.

use super::{Emitter, Request};
use crate::size_bounds;
use tilery_dialects::access::reshape_groups;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::symbolic::{Size, Symbol};
use tilery_ir::{AffineAtom, AffineExpr, AffineMap, AffineOperator, OpDef, Value};

/// Stands for a bound that is not known.
pub(crate) const LARGEST: i64 = 1 << 61;
const UNBOUNDED: (i64, i64) = (-LARGEST, LARGEST);

pub(crate) fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a.wrapping_abs() } else { gcd(b, a.wrapping_rem(b)) }
}

fn common_factor(size: &Size) -> i64 {
    size.terms().iter().fold(0, |common, (_, factor)| gcd(common, *factor))
}

fn partition(size: &Size, mut chosen: impl FnMut(&[Symbol], i64) -> bool) -> (Size, Size) {
    let (yes, no): (Vec<_>, Vec<_>) =
        size.terms().iter().cloned().partition(|(product, factor)| chosen(product, *factor));
    (Size::from_terms(yes), Size::from_terms(no))
}

/// A bound that has left the known range stays unknown.
fn widen((low, high): (i64, i64)) -> (i64, i64) {
    (
        if low.unsigned_abs() >= LARGEST as u64 / 2 { -LARGEST } else { low },
        if high.unsigned_abs() >= LARGEST as u64 / 2 { LARGEST } else { high },
    )
}

/// The outcome of a comparison, as far as it is known when compiling.
#[derive(Clone, Copy)]
pub(crate) enum Truth {
    Known(bool),
    AtRunTime(Value),
}

impl Emitter<'_> {
    /// An index value of the current scope, scalar or vector, as a polynomial.
    pub fn symbol(&mut self, value: Value, range: (i64, i64)) -> Size {
        if let Some(constant) = self.b.constant_int(value).filter(|_| !self.b.ty(value).is_vector()) {
            return constant.into();
        }
        if !self.b.defining_block(value).is_some_and(|block| self.given.contains(&block))
            || self.b.ty(value).is_vector()
        {
            self.depths.entry(value).or_insert(self.scopes.len() - 1);
        }
        self.ranges.entry(value).or_insert(widen(range));
        Size::symbol(value)
    }

    pub fn unbounded_symbol(&mut self, value: Value) -> Size {
        self.symbol(value, UNBOUNDED)
    }

    /// Inclusive bounds, of which [`LARGEST`] and its negative mean that there is none.
    pub fn range(&self, size: &Size) -> (i64, i64) {
        let multiply = |(a, b): (i64, i64), (c, d): (i64, i64)| {
            let corners = [a.saturating_mul(c), a.saturating_mul(d), b.saturating_mul(c), b.saturating_mul(d)];
            widen((corners.into_iter().min().unwrap_or(0), corners.into_iter().max().unwrap_or(0)))
        };
        let of_symbol = |symbol: &Symbol| match symbol {
            Symbol::Value(value) => {
                self.ranges.get(value).copied().unwrap_or_else(|| size_bounds::of_value(&self.b, *value))
            }
            Symbol::Dim(..) => (0, LARGEST),
        };
        size.terms().iter().fold((0, 0), |(low, high), (product, factor)| {
            let (from, to) = product.iter().map(of_symbol).fold(widen((*factor, *factor)), multiply);
            widen((low + from, high + to))
        })
    }

    fn symbol_varies(&self, symbol: Symbol) -> bool {
        matches!(symbol, Symbol::Value(value) if self.b.ty(value).is_vector())
    }

    /// Whether the index differs from lane to lane.
    pub fn varies(&self, size: &Size) -> bool {
        size.symbols().any(|symbol| self.symbol_varies(symbol))
    }

    /// The part that differs from lane to lane, and the part that does not.
    pub fn split_varying(&self, size: &Size) -> (Size, Size) {
        partition(size, |product, _| product.iter().any(|&symbol| self.symbol_varies(symbol)))
    }

    /// Builds the index. Partial sums go into the outermost loops that they can, and a constant comes last,
    /// where it becomes an address's displacement.
    pub fn index(&mut self, size: &Size) -> Value {
        if let Some(Symbol::Value(value)) = size.as_symbol() {
            return value;
        }
        let request = Request::Index(size.clone());
        if let Some(value) = self.recall(&request) {
            return value;
        }
        self.hoisted(self.depth_of(size), |e| {
            let value = e.build_index(size);
            e.remember(request, value)
        })
    }

    fn build_index(&mut self, size: &Size) -> Value {
        let depth = |e: &Self, product: &[Symbol]| product.iter().map(|&symbol| e.symbol_depth(symbol)).max();
        match size.terms() {
            [] => self.b.index(0),
            [(product, factor)] => {
                let Some(last) = (0..product.len()).max_by_key(|&n| self.symbol_depth(product[n])) else {
                    return self.b.index(*factor);
                };
                let mut others = product.clone();
                let symbol = Size::from(others.remove(last));
                let rest = Size::from_terms([(others, *factor)]);
                if rest.is(1) { symbol.materialize(&mut self.b) } else { self.combine(&arith::MULI, &symbol, &rest) }
            }
            terms => {
                let last = terms.iter().max_by_key(|(product, _)| (product.is_empty(), depth(self, product)));
                let last = Size::from_terms(last.cloned());
                self.combine(&arith::ADDI, &(size - &last), &last)
            }
        }
    }

    fn combine(&mut self, def: &'static OpDef, lhs: &Size, rhs: &Size) -> Value {
        let operands = [self.index(lhs), self.index(rhs)];
        let operands = self.unify(&operands);
        self.b.apply(def, &operands)
    }

    /// A new symbol for `def` of two indices, as far out as it can be.
    fn derived(&mut self, def: &'static OpDef, lhs: &Size, rhs: &Size, range: (i64, i64)) -> Size {
        self.hoisted(self.depth_of(lhs).max(self.depth_of(rhs)), |e| {
            let value = e.combine(def, lhs, rhs);
            e.symbol(value, range)
        })
    }

    pub fn min(&mut self, a: &Size, b: &Size) -> Size {
        let (least, most) = self.range(&(a - b));
        if most <= 0 || least >= 0 {
            return if most <= 0 { a.clone() } else { b.clone() };
        }
        // A common factor stays visible, so that vector loops can see that they need no tail.
        let factor = Size::from(gcd(common_factor(a), common_factor(b)).max(1));
        let [a, b] = [a, b].map(|size| size.exact_div(&factor).expect("the factor is common"));
        let (first, second) = (self.range(&a), self.range(&b));
        self.derived(&arith::MINSI, &a, &b, (first.0.min(second.0), first.1.min(second.1))) * factor
    }

    pub fn max(&mut self, a: &Size, b: &Size) -> Size {
        let (least, most) = self.range(&(a - b));
        if most <= 0 || least >= 0 {
            return if most <= 0 { b.clone() } else { a.clone() };
        }
        let (first, second) = (self.range(a), self.range(b));
        self.derived(&arith::MAXSI, a, b, (first.0.max(second.0), first.1.max(second.1)))
    }

    /// The same index, which the caller knows to be between `low` and `high` wherever it is used.
    pub fn assume(&mut self, size: Size, low: i64, high: i64) -> Size {
        if let [(product, factor @ 1..)] = size.terms()
            && let [Symbol::Value(value)] = product[..]
            && let Some(range) = self.ranges.get_mut(&value)
        {
            *range = (range.0.max(low.div_euclid(*factor)), range.1.min(high.div_euclid(*factor)));
        }
        size
    }

    /// The quotient, rounded down. Where the divisor is not positive, nothing may depend on it.
    pub fn div(&mut self, size: &Size, divisor: &Size) -> Size {
        if divisor.is(0) {
            return 0.into();
        }
        if let Some(quotient) = size.exact_div(divisor) {
            return quotient;
        }
        let divides =
            |product: &[Symbol], factor| Size::from_terms([(product.to_vec(), factor)]).exact_div(divisor).is_some();
        let (whole, rest) = partition(size, divides);
        let whole = whole.exact_div(divisor).unwrap_or_default();
        let (low, high) = self.range(&rest);
        let Some(constant) = divisor.as_constant().filter(|&constant| constant > 0) else {
            return whole + self.quotient(&rest, divisor, (low.min(0), high.max(0)));
        };
        let bound = |value: i64| if value.abs() == LARGEST { value } else { value.div_euclid(constant) };
        if bound(low) == bound(high) {
            return whole + bound(low);
        }
        // In `g * u + v` with `v < g`, where `g` divides the divisor, `v` cannot carry.
        let mut factors: Vec<i64> =
            rest.terms().iter().map(|(_, factor)| gcd(*factor, constant)).filter(|&g| g > 1).collect();
        factors.sort_by_key(|&factor| -factor);
        for factor in factors {
            if let Some(coarse) = self.without_low_digits(&rest, factor) {
                return whole + self.div(&coarse, &(constant / factor).into());
            }
        }
        whole + self.quotient(&rest, divisor, (bound(low), bound(high)))
    }

    /// `size` divided by `factor` and rounded down, if that needs no op.
    fn without_low_digits(&self, size: &Size, factor: i64) -> Option<Size> {
        let (coarse, fine) = partition(size, |_, term| term % factor == 0);
        let (low, high) = self.range(&fine);
        let carry = Some(low.div_euclid(factor)).filter(|&carry| carry == high.div_euclid(factor))?;
        Some(coarse.exact_div(&factor.into())? + carry)
    }

    fn quotient(&mut self, size: &Size, divisor: &Size, range: (i64, i64)) -> Size {
        let request = Request::Quotient(size.clone(), divisor.clone());
        if let Some(value) = self.recall(&request) {
            return self.symbol(value, range);
        }
        let def = if self.range(size).0 >= 0 { &arith::DIVUI } else { &arith::FLOORDIVSI };
        self.hoisted(self.depth_of(size).max(self.depth_of(divisor)), |e| {
            let value = e.combine(def, size, divisor);
            e.remember(request, value);
            e.symbol(value, range)
        })
    }

    /// What [`Emitter::div`] leaves. Unlike the difference, it has bounds, but it does not cancel against the quotient.
    pub fn rem(&mut self, size: &Size, divisor: i64) -> Size {
        let reduced = size.terms().iter().map(|(product, factor)| (product.clone(), factor.rem_euclid(divisor)));
        let rest = Size::from_terms(reduced);
        match self.range(&rest) {
            (0.., most) if most < divisor => rest,
            (0.., _) => self.derived(&arith::REMUI, &rest, &divisor.into(), (0, divisor - 1)),
            _ => size - &(self.div(size, &divisor.into()) * divisor),
        }
    }

    pub fn ceil_div(&mut self, size: &Size, divisor: i64) -> Size {
        self.div(&(size.clone() + (divisor - 1)), &divisor.into())
    }

    /// The place of an element in row-major order.
    pub fn linearize(indices: &[Size], sizes: &[Size]) -> Size {
        indices.iter().zip(sizes).fold(Size::default(), |place, (index, size)| place * size + index)
    }

    /// The inverse of [`Emitter::linearize`]. Each index is the place less whole multiples, so that a later
    /// `linearize` cancels the divisions.
    pub fn delinearize(&mut self, place: &Size, sizes: &[Size]) -> Vec<Size> {
        let (mut rest, mut indices) = (place.clone(), vec![Size::default(); sizes.len()]);
        for axis in (0..sizes.len()).rev() {
            if sizes[..axis].iter().all(|size| size.is(1)) {
                indices[axis] = rest;
                break;
            }
            let outer = self.div(&rest, &sizes[axis]);
            indices[axis] = rest - &outer * &sizes[axis];
            rest = outer;
        }
        indices
    }

    /// The indices in a tensor of shape `to` of the element at `indices` in the same tensor shaped as `from`.
    pub fn reshape_indices(&mut self, indices: &[Size], from: &[Size], to: &[Size]) -> Vec<Size> {
        let convert = |(old, new): (std::ops::Range<usize>, std::ops::Range<usize>)| {
            self.delinearize(&Self::linearize(&indices[old.clone()], &from[old]), &to[new])
        };
        reshape_groups(from, to).into_iter().flat_map(convert).collect()
    }

    pub fn apply_map(&mut self, map: &AffineMap, loops: &[Size]) -> Vec<Size> {
        map.results.iter().map(|expr| self.apply_expr(expr, loops)).collect()
    }

    fn apply_expr(&mut self, expr: &AffineExpr, loops: &[Size]) -> Size {
        expr.terms().iter().fold(expr.constant_term().into(), |sum: Size, (atom, factor)| {
            let term = match atom {
                AffineAtom::Dim(dim) => loops[*dim].clone(),
                AffineAtom::Symbol(_) => unreachable!("indexing maps have no symbols"),
                AffineAtom::Binary(operator, sides) => {
                    let (lhs, rhs) = (self.apply_expr(&sides[0], loops), self.apply_expr(&sides[1], loops));
                    match operator {
                        AffineOperator::Mul => lhs * rhs,
                        AffineOperator::FloorDiv => self.div(&lhs, &rhs),
                        AffineOperator::CeilDiv => self.div(&(lhs + &rhs - 1), &rhs),
                        AffineOperator::Mod => &lhs - &(self.div(&lhs, &rhs) * &rhs),
                    }
                }
            };
            sum + term * *factor
        })
    }

    /// Whether `lhs < rhs`: a scalar wherever all the lanes are sure to agree.
    pub fn less(&mut self, lhs: &Size, rhs: &Size) -> Truth {
        let mut difference = lhs - rhs;
        let (low, high) = self.range(&difference);
        if high < 0 || low >= 0 {
            return Truth::Known(high < 0);
        }
        if let Some(lanes) = self.lanes().filter(|_| self.varies(&difference)) {
            difference = self.without_low_digits(&difference, lanes.count as i64).unwrap_or(difference);
        }
        let (varying, uniform) = self.split_varying(&difference);
        let (lhs, rhs) =
            if varying.is(0) { partition(&uniform, |product, _| !product.is_empty()) } else { (varying, uniform) };
        let operands = [self.index(&lhs), self.index(&-rhs)];
        let operands = self.unify(&operands);
        Truth::AtRunTime(self.b.cmpi(IntPredicate::Slt, operands[0], operands[1]))
    }
}
