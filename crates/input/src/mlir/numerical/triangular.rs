//! Triangular factors and systems, by elimination: a loop on the host with one step for each column.

use super::matrices::Matrix;
use crate::formula::Term;
use tilery_dialects::arith;
use tilery_ir::Type;

/// The Cholesky factor in the triangle that was given, with zeros in the other; and the number, from 1, of the first
/// pivot that is not positive, or 0.
pub fn cholesky<'s>(a: &Matrix<'s>, is_lower: bool) -> [Matrix<'s>; 2] {
    // The steps work on the upper triangle, whose rows lie in order in memory.
    let (batch, flip) = (a.batch, |m: &Matrix<'s>| if is_lower { m.transposed() } else { m.clone() });
    let [u] = batch.repeat(&a.rows, [flip(a)], |k, [u]| {
        let row = batch.vector(&a.rows, |j| {
            let root = u.at(k, k).re().sqrt();
            (u.at(k, j) / root).unless(j.equals(k), root)
        });
        [u.map(|i, j| {
            let rest = u.at(i, j) - row.get(i).conj() * row.get(j);
            u.at(i, j).unless(i.equals(k), row.get(j)).unless(i.above(k), rest)
        })]
    });
    let failure = batch.first(&a.rows, |k| !u.at(k, k).re().above(0.0));
    [flip(&u.map(|i, j| u.at(i, j).unless(i.above(j), 0.0))), failure]
}

/// Which system to solve.
#[derive(Clone, Copy)]
pub struct System {
    /// Whether it is `A X = B`, and not `X A = B`.
    pub is_left: bool,
    pub is_lower: bool,
    pub has_unit_diagonal: bool,
    pub transposes: bool,
    pub conjugates: bool,
}

pub fn solve<'s>(a: &Matrix<'s>, b: &Matrix<'s>, system: System) -> Matrix<'s> {
    // The transpose of a system on the right is one on the left.
    let (batch, flip) = (a.batch, |m: &Matrix<'s>| if system.is_left { m.clone() } else { m.transposed() });
    let transposes = system.transposes == system.is_left;
    let goes_down = system.is_lower != transposes;
    let coefficient = |i: Term<'s>, j: Term<'s>| {
        let stored = if transposes { a.at(j, i) } else { a.at(i, j) };
        if system.conjugates { stored.conj() } else { stored }
    };
    let [x] = batch.repeat(&a.rows, [flip(b)], |step, [x]| {
        let k = if goes_down { step } else { batch.index(&a.rows) - step - 1 };
        [x.map(|i, j| {
            let solved = if system.has_unit_diagonal { x.at(k, j) } else { x.at(k, j) / coefficient(k, k) };
            let is_ahead = if goes_down { i.above(k) } else { i.below(k) };
            x.at(i, j).unless(i.equals(k), solved).unless(is_ahead, x.at(i, j) - coefficient(i, k) * solved)
        })]
    });
    flip(&x)
}

/// Both factors of an LU decomposition in one matrix; the row, from 1, that each was exchanged with; and the number of
/// the first pivot that is zero, or 0.
pub fn lu<'s>(a: &Matrix<'s>) -> [Matrix<'s>; 3] {
    let (batch, steps) = (a.batch, a.batch.smaller(&a.rows, &a.columns));
    let no_pivots = batch.vector(&steps, |_| batch.site.number(0.0, &Type::I32));
    let [lu, pivots] = batch.repeat(&steps, [a.clone(), no_pivots], |k, [a, pivots]| {
        let sizes = batch.vector(&a.rows, |i| {
            let (re, im) = (a.at(i, k).re().abs(), a.at(i, k).im().abs());
            (re + im).unless(i.below(k) | (re + im).is_nan(), 0.0)
        });
        let largest = batch.greatest(&1.into(), &a.rows, |_, i| sizes.get(i));
        let chosen = batch.first(&a.rows, |i| i.at_least(k) & sizes.get(i).equals(largest.only()));
        let pivot_row = || chosen.only().cast(&arith::INDEX_CAST, &Type::Index) - 1;
        let factors = batch.vector(&a.rows, |i| {
            let below = a.at(i, k).unless(i.equals(pivot_row()), a.at(k, k));
            (below / a.at(pivot_row(), k)).unless(largest.only().equals(0.0), below)
        });
        let next = a.map(|i, j| {
            let top = a.at(pivot_row(), j);
            let exchanged = a.at(i, j).unless(i.equals(pivot_row()), a.at(k, j)).unless(i.equals(k), top);
            let eliminated = (exchanged - factors.get(i) * top).unless(j.equals(k), factors.get(i));
            exchanged.unless(i.above(k) & j.at_least(k), eliminated)
        });
        [next, batch.vector(&steps, |i| pivots.get(i).unless(i.equals(k), chosen.only()))]
    });
    let failure = batch.first(&steps, |k| lu.at(k, k).abs().equals(0.0));
    [lu, pivots, failure]
}

/// Solves a system from its three diagonals, whose elements are numbered by their rows. Gives what elimination with
/// row exchanges makes of them (the second and first diagonals above, and the main one between), the solution, and the
/// number of the first pivot that is zero, or 0.
pub fn solve_tridiagonal<'s>([below, main, above]: [&Matrix<'s>; 3], b: &Matrix<'s>) -> [Matrix<'s>; 5] {
    let (batch, count) = (b.batch, &b.rows);
    let (last, zero) = (|| batch.index(count) - 1, batch.index(&0.into()));
    let near = above.map(|_, i| above.get(i).unless(i.equals(last()), 0.0));
    let starts = [near.map(|_, i| near.get(i).like(0.0)), main.clone(), near, b.clone()];
    let [far, main, near, b] = batch.repeat(&(count.clone() - 1), starts, |k, [far, main, near, b]| {
        // Rows k and k + 1 in one column, as the pivot's row and as what elimination leaves of the other.
        let eliminated = |upper: Term<'s>, lower: Term<'s>| {
            let exchanges = below.get(k + 1).abs().above(main.get(k).abs());
            let order =
                |upper: Term<'s>, lower: Term<'s>| (upper.unless(exchanges, lower), lower.unless(exchanges, upper));
            let ((pivot, under), (kept, other)) = (order(main.get(k), below.get(k + 1)), order(upper, lower));
            (kept, other - kept * (under / pivot).unless(pivot.abs().equals(0.0), 0.0))
        };
        let column = |offset: i32| match offset {
            0 => eliminated(main.get(k), below.get(k + 1)),
            1 => eliminated(near.get(k), main.get(k + 1)),
            _ => eliminated(far.get(k), near.get(k + 1)),
        };
        // A step changes two rows. All is read before anything is written, so that it can be written in place.
        let in_rows = |next: bool| {
            batch.vector(&b.columns, |j| {
                let (own, other) = eliminated(b.at(k, j), b.at(k + 1, j));
                if next { other } else { own }
            })
        };
        let own = [0, 1, 2].map(|offset| batch.number(|| column(offset).0));
        let (next, rows) = ([1, 2].map(|offset| batch.number(|| column(offset).1)), [false, true].map(in_rows));
        [
            far.with_part([zero, k], &own[2]),
            main.with_part([zero, k], &own[0]).with_part([zero, k + 1], &next[0]),
            near.with_part([zero, k], &own[1]).with_part([zero, k + 1], &next[1]),
            b.with_part([k, zero], &rows[0]).with_part([k + 1, zero], &rows[1]),
        ]
    });
    let [x] = batch.repeat(count, [b], |step, [x]| {
        let k = last() - step;
        let row = batch.vector(&x.columns, |j| {
            let known =
                |band: &Matrix<'s>, offset: i32| (band.get(k) * x.at(k + offset, j)).unless(step.below(offset), 0.0);
            (x.at(k, j) - known(&near, 1) - known(&far, 2)) / main.get(k)
        });
        [x.with_part([k, zero], &row)]
    });
    let failure = batch.first(count, |k| main.get(k).abs().equals(0.0));
    [far, main, near, x, failure]
}
