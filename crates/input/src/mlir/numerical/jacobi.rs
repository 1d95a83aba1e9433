//! Eigenvalues of Hermitian matrices and singular values, by Jacobi's plane rotations.
//!
//! A sweep has a step for each column. Step s pairs the columns whose numbers add up to s, modulo their count, so that
//! all its rotations can be made at once.

use super::householder::{self, squared_magnitude};
use super::matrices::Matrix;
use crate::formula::Term;
use tilery_dialects::arith;
use tilery_dialects::symbolic::Size;
use tilery_ir::Type;

/// Convergence is quadratic, and takes about ten.
const MOST_SWEEPS: i32 = 60;

fn epsilon(x: Term) -> f64 {
    if x.re().ty() == Type::F64 { f64::EPSILON } else { f32::EPSILON.into() }
}

#[derive(Clone, Copy)]
struct Pairing<'s> {
    step: Term<'s>,
    count: Term<'s>,
}

impl<'s> Pairing<'s> {
    fn partner(self, column: Term<'s>) -> Term<'s> {
        (self.step - column).unless(column.above(self.step), self.step + self.count - column)
    }
}

/// Each column becomes `own` times itself plus `other` times its partner.
struct Rotations<'s> {
    pairing: Pairing<'s>,
    own: Matrix<'s>,
    other: Matrix<'s>,
}

impl<'s> Rotations<'s> {
    /// The rotations that make a Hermitian matrix zero between partners. `between` gets a column and its later partner.
    fn clearing(
        model: &Matrix<'s>,
        pairing: Pairing<'s>,
        diagonal: impl Fn(Term<'s>) -> Term<'s>,
        between: impl Fn(Term<'s>, Term<'s>) -> Term<'s>,
    ) -> Self {
        let tangents = model.batch.vector(&model.columns, |j| {
            let (p, q) = (j.min(pairing.partner(j)), j.max(pairing.partner(j)));
            let (gap, coupling) = ((diagonal(q) - diagonal(p)) * 0.5, between(p, q));
            let tangent = coupling / (gap + gap.hypot(coupling.abs()).copysign(gap));
            tangent.unless(j.equals(p), -tangent.conj()).unless(p.equals(q) | coupling.abs().equals(0.0), 0.0)
        });
        let own = tangents.map(|_, j| 1.0 / (squared_magnitude(tangents.get(j)) + 1.0).sqrt());
        Self { pairing, other: tangents.map(|_, j| tangents.get(j) * own.get(j)), own }
    }

    fn of_columns(&self, m: &Matrix<'s>, i: Term<'s>, j: Term<'s>) -> Term<'s> {
        m.at(i, j) * self.own.get(j) + m.at(i, self.pairing.partner(j)) * self.other.get(j)
    }

    fn apply(&self, m: &Matrix<'s>) -> Matrix<'s> {
        m.map(|i, j| self.of_columns(m, i, j))
    }
}

/// The place of each element of a vector in its sorted order, turned round: where each place's element is.
fn sorting<'s>(values: &Matrix<'s>, is_rising: bool) -> impl Fn(Term<'s>) -> Term<'s> + use<'s> {
    let (batch, count) = (values.batch, &values.columns);
    let int = |index: Term<'s>| index.cast(&arith::INDEX_CAST, &Type::I32);
    let ranks = batch.sum(count, count, |j, k| {
        let (own, other) = (values.get(j), values.get(k));
        let is_before = if is_rising { other.below(own) } else { other.above(own) };
        (is_before | (other.equals(own) & k.below(j))).cast(&arith::EXTUI, &Type::I32)
    });
    let sources = batch.greatest(count, count, |place, j| int(j).unless(!ranks.get(j).equals(int(place)), 0));
    move |place| sources.get(place).cast(&arith::INDEX_CAST, &Type::Index)
}

/// The matrix over its greatest magnitude, so that no square overflows; that magnitude; and 1 if it is not finite.
fn normalized<'s>(a: &Matrix<'s>) -> [Matrix<'s>; 3] {
    let peak = a.peak(|i, j| a.at(i, j));
    let scale = a.batch.number(|| peak.only().unless(peak.only().equals(0.0), 1.0));
    let failure = a.batch.number(|| (!peak.only().below(f64::INFINITY)).cast(&arith::EXTUI, &Type::I32));
    [a.map(|i, j| a.at(i, j) / scale.only()), scale, failure]
}

/// The eigenvectors as columns, the eigenvalues in rising order, and whether the matrix was not finite.
pub fn eigh<'s>(given: &Matrix<'s>, is_lower: bool) -> [Matrix<'s>; 3] {
    let (batch, count) = (given.batch, &given.rows);
    let [a, scale, failure] = normalized(&given.map(|i, j| {
        let is_mirrored = if is_lower { i.below(j) } else { i.above(j) };
        given.at(i, j).unless(is_mirrored, given.at(j, i).conj()).unless(i.equals(j), given.at(i, j).re())
    }));
    let is_unfinished = |[a, _]: &[Matrix<'s>; 2]| {
        let rest = a.peak(|i, j| a.at(i, j).unless(i.at_least(j), 0.0));
        batch.number(|| rest.only().above(epsilon(rest.only()) / 8.0))
    };
    let rotate = |step, [a, vectors]: [Matrix<'s>; 2]| {
        let pairing = Pairing { step, count: batch.index(count) };
        let rotations = Rotations::clearing(&a, pairing, |k| a.at(k, k).re(), |p, q| a.at(p, q));
        let next = a.map(|i, j| {
            let partner = pairing.partner(i);
            let [own, other] = [i, partner].map(|row| rotations.of_columns(&a, row, j));
            let both_sides = own * rotations.own.get(i) + other * rotations.other.get(i).conj();
            both_sides.unless(j.equals(partner) & !j.equals(i), 0.0)
        });
        [next, rotations.apply(&vectors)]
    };
    let starts = [a, batch.identity(count, count, &given.element_type())];
    let [a, vectors] =
        batch.repeat_while(MOST_SWEEPS, starts, is_unfinished, |state| batch.repeat(count, state, rotate));
    // Rounding leaves the rotations' product slightly too long or short, and the values with it.
    let squares = batch.sum(count, count, |j, i| squared_magnitude(vectors.at(i, j)));
    let values = batch.vector(count, |k| a.at(k, k).re() / squares.get(k) * scale.only());
    let source = sorting(&values, true);
    let sorted = vectors.map(|i, j| vectors.at(i, source(j)) / squares.get(source(j)).sqrt());
    [sorted, batch.vector(count, |j| values.get(source(j))), failure]
}

/// Of a matrix with no more columns than rows: the singular values in falling order, the first `width` left singular
/// vectors, the right ones, and whether the matrix was not finite.
pub fn svd<'s>(given: &Matrix<'s>, width: &Size) -> [Matrix<'s>; 4] {
    let (batch, rows, count) = (given.batch, &given.rows, &given.columns);
    let [a, scale, failure] = normalized(given);
    let squares_of = |m: &Matrix<'s>| batch.sum(count, &m.rows, |j, i| squared_magnitude(m.at(i, j)));
    let is_unfinished = |[a, _]: &[Matrix<'s>; 2]| {
        let gram = batch.sums([count, count, rows], |p, q, i| a.at(i, p).conj() * a.at(i, q));
        let cosine = gram.peak(|p, q| {
            let (first, second) = (gram.at(p, p).re(), gram.at(q, q).re());
            // Columns of nothing but rounding errors need not become orthogonal.
            let is_noise = first.min(second).below(epsilon(first).powi(3));
            (gram.at(p, q) / (first.sqrt() * second.sqrt())).unless(p.at_least(q) | is_noise, 0.0)
        });
        batch.number(|| cosine.only().above(epsilon(cosine.only()) * 4.0))
    };
    let rotate = |step, [a, right]: [Matrix<'s>; 2]| {
        let pairing = Pairing { step, count: batch.index(count) };
        let (squares, products) =
            (squares_of(&a), batch.sum(count, rows, |j, i| a.at(i, j).conj() * a.at(i, pairing.partner(j))));
        let rotations = Rotations::clearing(&a, pairing, |k| squares.get(k), |p, _| products.get(p));
        [rotations.apply(&a), rotations.apply(&right)]
    };
    let starts = [a, batch.identity(count, count, &given.element_type())];
    let [a, right] = batch.repeat_while(MOST_SWEEPS, starts, is_unfinished, |state| batch.repeat(count, state, rotate));
    let (squares, drift) = (squares_of(&a), squares_of(&right));
    let values = batch.vector(count, |j| (squares.get(j) / drift.get(j)).sqrt() * scale.only());
    let source = sorting(&values, false);
    // The columns are orthogonal but may be zero or too few, and reflections complete them to a basis.
    let [stored, taus] = householder::qr(&a.map(|i, j| a.at(i, source(j))));
    let left = householder::orthogonal_factor(&stored, &taus, width);
    let right = right.map(|i, j| {
        let unit = right.at(i, source(j)) / drift.get(source(j)).sqrt();
        unit.unless(stored.at(j, j).re().below(0.0), -unit)
    });
    [batch.vector(count, |j| values.get(source(j))), left, right, failure]
}
