//! The lowest and highest positions that an indexing map gives.

use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_dialects::tensor;
use tilery_ir::{AffineAtom, AffineExpr, AffineMap, AffineOperator, Builder, Type};

/// The ends of `expr` over loops of these sizes. They are exact, or else known to lie within `0..size`.
pub(super) fn of(b: &mut Builder, expr: &AffineExpr, loops: &[Size], size: &Size) -> [Size; 2] {
    let rough = expr.bounds(&loops.iter().map(Size::static_or_dynamic).collect::<Vec<_>>());
    let inside = rough.filter(|&(low, high)| low >= 0 && size.as_constant().is_some_and(|size| high < size));
    let known = inside.map(|(low, high)| [low.into(), high.into()]).or_else(|| by_terms(b, expr, loops));
    known.unwrap_or_else(|| by_trying(b, expr, loops))
}

/// Runs through all the points of the loops that `expr` uses.
fn by_trying(b: &mut Builder, expr: &AffineExpr, loops: &[Size]) -> [Size; 2] {
    let steps = |(dim, size): (usize, &Size)| if expr.uses_dim(dim) { size.clone() } else { 1.into() };
    let points = tensor::empty(b, &loops.iter().enumerate().map(steps).collect::<Vec<_>>(), Type::I8);
    [(&arith::MINSI, i64::MAX), (&arith::MAXSI, -1)].map(|(choose, start)| {
        let start = b.int(start, &Type::I64);
        let generic = Generic::with_loops(0, loops.len())
            .input(points, AffineMap::identity(loops.len()))
            .output(linalg::filled(b, start, &[]), AffineMap::new(loops.len(), []));
        let end = generic.value(b, |b, args| {
            let position = linalg::index_expr(b, expr);
            let position = b.cast(&arith::INDEX_CAST, position, &Type::I64);
            b.binary(choose, args[1], position)
        });
        let end = tensor::extract(b, end, &[]);
        Size::symbol(b.cast(&arith::INDEX_CAST, end, &Type::Index))
    })
}

/// Adds up the ends of the terms, if that is exact.
fn by_terms(b: &mut Builder, expr: &AffineExpr, loops: &[Size]) -> Option<[Size; 2]> {
    let terms: Vec<AffineExpr> = expr.terms().iter().map(|(atom, _)| atom.clone().into()).collect();
    // Terms that share a loop need not have their extremes at the same point.
    if (0..loops.len()).any(|dim| terms.iter().filter(|term| term.uses_dim(dim)).count() > 1) {
        return None;
    }
    let mut ends = [Size::constant(expr.constant_term()), Size::constant(expr.constant_term())];
    for (atom, factor) in expr.terms() {
        for (side, end) in atom_reach(b, atom, loops)?.into_iter().enumerate() {
            let sum = &mut ends[if *factor > 0 { side } else { 1 - side }];
            *sum = end * *factor + &*sum;
        }
    }
    Some(ends)
}

fn atom_reach(b: &mut Builder, atom: &AffineAtom, loops: &[Size]) -> Option<[Size; 2]> {
    let (operator, sides) = match atom {
        AffineAtom::Dim(dim) => return Some([0.into(), loops[*dim].clone() - 1]),
        AffineAtom::Symbol(_) => return None,
        AffineAtom::Binary(operator, sides) => (operator, sides),
    };
    let divisor = sides[1].as_constant().filter(|&divisor| divisor > 0)?;
    let (def, limit) = match operator {
        AffineOperator::FloorDiv => (&arith::FLOORDIVSI, divisor),
        AffineOperator::CeilDiv => (&arith::CEILDIVSI, divisor),
        AffineOperator::Mod if sides[0].as_dim().is_some() => (&arith::MINSI, divisor - 1),
        _ => return None,
    };
    Some(by_terms(b, &sides[0], loops)?.map(|end| {
        let (end, limit) = (end.materialize(b), b.index(limit));
        let value = b.binary(def, end, limit);
        Shapes::default().size(b, value)
    }))
}
