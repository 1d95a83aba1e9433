//! QR decompositions by Householder reflections, stored as LAPACK stores them: reflection k is `I - tau v vᴴ`, where v
//! is 0 above row k, 1 in it, and column k of the matrix below it.

use super::matrices::Matrix;
use crate::formula::Term;
use tilery_dialects::arith;
use tilery_dialects::symbolic::Size;
use tilery_ir::Type;

pub fn squared_magnitude(z: Term) -> Term {
    if z.is_complex() { z.re() * z.re() + z.im() * z.im() } else { z * z }
}

/// The lengths of `count` vectors as long as the columns of `a`, without overflow. `element` gets the row first.
fn lengths<'s>(a: &Matrix<'s>, count: &Size, element: impl Fn(Term<'s>, Term<'s>) -> Term<'s>) -> Matrix<'s> {
    let peaks = a.batch.greatest(count, &a.rows, |j, i| element(i, j).abs());
    let scale = |j| peaks.get(j).unless(peaks.get(j).equals(0.0), 1.0);
    let squares = a.batch.sum(count, &a.rows, |j, i| squared_magnitude(element(i, j) / scale(j)));
    a.batch.vector(count, |j| squares.get(j).sqrt() * scale(j))
}

/// `(I - tau v vᴴ) m`.
fn reflect<'s>(m: &Matrix<'s>, v: &Matrix<'s>, tau: impl FnOnce() -> Term<'s>) -> Matrix<'s> {
    let products = m.batch.sum(&m.columns, &m.rows, |j, i| v.get(i).conj() * m.at(i, j));
    m.map(|i, j| m.at(i, j) - tau() * v.get(i) * products.get(j))
}

/// Clears column k below the diagonal, and stores there the reflection that does it.
fn step<'s>(k: Term<'s>, a: &Matrix<'s>, taus: &Matrix<'s>) -> [Matrix<'s>; 2] {
    let batch = a.batch;
    let column = batch.vector(&a.rows, |i| a.at(i, k).unless(i.at_most(k), 0.0));
    let tail = lengths(a, &1.into(), |i, _| column.get(i));
    let is_clear = || tail.only().equals(0.0) & a.at(k, k).im().equals(0.0);
    let beta = batch.number(|| {
        let head = a.at(k, k);
        (-head.abs().hypot(tail.only()).copysign(head.re())).unless(is_clear(), head.re())
    });
    let tau = batch.number(|| ((beta.only() - a.at(k, k)) / beta.only()).unless(is_clear(), 0.0));
    let v = batch.vector(&a.rows, |i| {
        (column.get(i) / (a.at(k, k) - beta.only())).unless(is_clear(), 0.0).unless(i.equals(k), 1.0)
    });
    let reflected = reflect(a, &v, || tau.only().conj());
    let next = a.map(|i, j| {
        let stored = v.get(i).unless(i.equals(k), beta.only());
        a.at(i, j).unless(i.at_least(k) & j.at_least(k), reflected.at(i, j).unless(j.equals(k), stored))
    });
    [next, taus.map(|_, j| taus.get(j).unless(j.equals(k), tau.only()))]
}

fn no_taus<'s>(a: &Matrix<'s>) -> Matrix<'s> {
    a.batch.vector(&a.batch.smaller(&a.rows, &a.columns), |_| a.batch.site.number(0.0, &a.element_type()))
}

/// R and the reflections in one matrix, and the reflections' taus.
pub fn qr<'s>(a: &Matrix<'s>) -> [Matrix<'s>; 2] {
    let taus = no_taus(a);
    a.batch.repeat(&taus.columns.clone(), [a.clone(), taus], |k, [a, taus]| step(k, &a, &taus))
}

/// As [`qr`], taking the longest column that is left at each step, but first those whose entry in `leading` is not
/// zero. The second result says which, from 1.
pub fn pivoted_qr<'s>(a: &Matrix<'s>, leading: &Matrix<'s>) -> [Matrix<'s>; 3] {
    let (batch, taus) = (a.batch, no_taus(a));
    let order = batch.vector(&a.columns, |j| j.cast(&arith::INDEX_CAST, &Type::I32) + 1);
    let place = |number: Term<'s>| number.cast(&arith::INDEX_CAST, &Type::Index) - 1;
    batch.repeat(&taus.columns.clone(), [a.clone(), order, taus], |k, [a, order, taus]| {
        let left = lengths(&a, &a.columns, |i, j| a.at(i, j).unless(i.below(k), 0.0));
        let claims = batch.vector(&a.columns, |j| {
            let is_free = leading.get(place(order.get(j))).equals(0);
            left.get(j).unless(!is_free, f64::INFINITY).unless(j.below(k) | left.get(j).is_nan(), 0.0)
        });
        let strongest = batch.greatest(&1.into(), &a.columns, |_, j| claims.get(j));
        let chosen = batch.first(&a.columns, |j| j.at_least(k) & claims.get(j).equals(strongest.only()));
        let exchanged = |m: &Matrix<'s>| {
            m.map(|i, j| {
                let other = place(chosen.only());
                m.at(i, j).unless(j.equals(other), m.at(i, k)).unless(j.equals(k), m.at(i, other))
            })
        };
        let [next, taus] = step(k, &exchanged(&a), &taus);
        [next, exchanged(&order), taus]
    })
}

/// `Q m`, or `Qᴴ m`, where Q is the product of the stored reflections.
pub fn apply<'s>(stored: &Matrix<'s>, taus: &Matrix<'s>, m: Matrix<'s>, is_adjoint: bool) -> Matrix<'s> {
    let batch = m.batch;
    let [product] = batch.repeat(&taus.columns, [m], |step, [m]| {
        let k = if is_adjoint { step } else { batch.index(&taus.columns) - step - 1 };
        let v = batch.vector(&m.rows, |i| stored.at(i, k).unless(i.below(k), 0.0).unless(i.equals(k), 1.0));
        [reflect(&m, &v, || if is_adjoint { taus.get(k).conj() } else { taus.get(k) })]
    });
    product
}

/// The first columns of Q.
pub fn orthogonal_factor<'s>(stored: &Matrix<'s>, taus: &Matrix<'s>, columns: &Size) -> Matrix<'s> {
    apply(stored, taus, stored.batch.identity(&stored.rows, columns, &stored.element_type()), false)
}
