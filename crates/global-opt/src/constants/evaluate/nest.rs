//! The loops of a `linalg.generic`, and where each operand is at each of their points.

use tilery_ir::{AffineAtom, AffineExpr, AffineOperator};

pub struct Nest {
    /// All positive.
    pub sizes: Vec<i64>,
    /// Whether different steps of the loop never write the same element, so that they may run in any order.
    pub independent: Vec<bool>,
    /// The offset of each operand's element, and then each of the op's own indices.
    pub offsets: Vec<AffineExpr>,
}

impl Nest {
    /// Splits loops where that turns `floordiv` and `mod` into plain strides. The order of the points stays.
    pub fn linearize(&mut self) {
        loop {
            self.offsets = self.offsets.iter().map(|offset| simplify(offset, &self.sizes)).collect();
            match self.offsets.iter().find_map(|offset| find_split(offset, &self.sizes)) {
                Some((dim, inner_size)) => self.split(dim, inner_size),
                None => return,
            }
        }
    }

    fn split(&mut self, dim: usize, inner_size: i64) {
        let mut dims: Vec<AffineExpr> =
            (0..self.sizes.len()).map(|n| AffineExpr::dim(n + usize::from(n > dim))).collect();
        dims[dim] = AffineExpr::dim(dim) * inner_size + AffineExpr::dim(dim + 1);
        self.offsets.iter_mut().for_each(|offset| *offset = offset.substitute(&dims));
        self.sizes[dim] /= inner_size;
        self.sizes.insert(dim + 1, inner_size);
        self.independent.insert(dim, self.independent[dim]);
    }

    /// How far one step of each loop moves this offset, if that is always the same.
    pub fn strides(&self, offset: usize) -> Option<Vec<i64>> {
        let mut strides = vec![0; self.sizes.len()];
        for (atom, factor) in self.offsets[offset].terms() {
            let AffineAtom::Dim(dim) = atom else { return None };
            strides[*dim] = *factor;
        }
        Some(strides)
    }

    /// The loops with more than one step that are independent, or those that are not, from the outermost.
    pub fn loops(&self, independent: bool) -> Vec<usize> {
        (0..self.sizes.len()).filter(|&dim| self.sizes[dim] > 1 && self.independent[dim] == independent).collect()
    }

    /// Whether `index` is in `0..size` at every point.
    pub fn stays_below(&self, index: &AffineExpr, size: i64) -> bool {
        let bounds = index.bounds(&self.sizes);
        if bounds.is_some_and(|(low, high)| low >= 0 && high < size) {
            return true;
        }
        // Bounds of divisions need not be reached, so those are tried at each point.
        let loops: Vec<usize> = (0..self.sizes.len()).filter(|&dim| index.uses_dim(dim)).collect();
        let mut point = vec![0; self.sizes.len()];
        while !index.is_linear() && index.evaluate(&point, &[]).is_some_and(|index| (0..size).contains(&index)) {
            if !self.advance(&mut point, &loops) {
                return true;
            }
        }
        false
    }

    /// Moves `point` to the next step of `loops`. At their end it wraps around and returns false.
    pub fn advance(&self, point: &mut [i64], loops: &[usize]) -> bool {
        loops.iter().rev().any(|&dim| {
            point[dim] = if point[dim] + 1 == self.sizes[dim] { 0 } else { point[dim] + 1 };
            point[dim] != 0
        })
    }
}

pub fn dot(point: &[i64], strides: &[i64]) -> i64 {
    point.iter().zip(strides).map(|(index, stride)| index * stride).sum()
}

/// Drops each division whose remainder the sizes show.
fn simplify(expr: &AffineExpr, sizes: &[i64]) -> AffineExpr {
    expr.terms().iter().fold(AffineExpr::constant(expr.constant_term()), |sum, (atom, factor)| {
        let term = match atom {
            AffineAtom::Dim(dim) if sizes[*dim] == 1 => AffineExpr::constant(0),
            AffineAtom::Binary(operator, sides) => {
                divide(*operator, simplify(&sides[0], sizes), &simplify(&sides[1], sizes), sizes)
            }
            _ => atom.clone().into(),
        };
        sum + term * *factor
    })
}

fn divide(operator: AffineOperator, dividend: AffineExpr, divisor: &AffineExpr, sizes: &[i64]) -> AffineExpr {
    let is_division = matches!(operator, AffineOperator::FloorDiv | AffineOperator::Mod);
    if let Some(divisor) = divisor.as_constant().filter(|&divisor| is_division && divisor > 0) {
        let multiples = dividend.terms().iter().filter(|(_, factor)| factor % divisor == 0);
        let quotient = multiples
            .fold(AffineExpr::constant(dividend.constant_term().div_euclid(divisor)), |sum, term| {
                sum + AffineExpr::from(term.0.clone()) * (term.1 / divisor)
            });
        let remainder = dividend.clone() - quotient.clone() * divisor;
        if remainder.bounds(sizes).is_some_and(|(low, high)| low >= 0 && high < divisor) {
            return if operator == AffineOperator::Mod { remainder } else { quotient };
        }
    }
    AffineExpr::binary(operator, dividend, divisor.clone())
}

/// A loop, and a number of its steps that together move some dividend by exactly its divisor.
fn find_split(expr: &AffineExpr, sizes: &[i64]) -> Option<(usize, i64)> {
    expr.terms().iter().find_map(|(atom, _)| {
        let AffineAtom::Binary(AffineOperator::FloorDiv | AffineOperator::Mod, sides) = atom else { return None };
        let divisor = sides[1].as_constant()?;
        let in_dividend = sides[0].terms().iter().find_map(|(atom, factor)| {
            let AffineAtom::Dim(dim) = *atom else { return None };
            let steps = (divisor.checked_rem(*factor)? == 0).then(|| divisor / factor)?;
            (1 < steps && steps < sizes[dim] && sizes[dim] % steps == 0).then_some((dim, steps))
        });
        in_dividend.or_else(|| find_split(&sides[0], sizes))
    })
}
