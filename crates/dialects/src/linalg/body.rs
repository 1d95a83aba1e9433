//! Copies a generic's body into another loop nest.

use super::{INDEX_OP, index};
use crate::affine;
use tilery_ir::{AffineAtom, AffineExpr, AffineMap, Builder, InsertPoint, Mapping, Op, Value};

/// Builds `expr` of the enclosing generic's loop positions.
pub fn index_expr(b: &mut Builder, expr: &AffineExpr) -> Value {
    affine::expand(b, expr, &|b, atom| match atom {
        AffineAtom::Dim(dim) => index(b, *dim),
        _ => unreachable!("indexing maps have no symbols"),
    })
}

/// Copies the body of `op` to the builder's place and returns what it yields. `args` stand for its arguments,
/// where `None` must be unused; `loops` maps the loops at that place to those of `op`.
pub fn inline_body(b: &mut Builder, op: Op, args: &[Option<Value>], loops: &AffineMap) -> Vec<Value> {
    let (body, mut mapping) = (b.body(op), Mapping::default());
    for (&old, new) in b.args(body).iter().zip(args) {
        new.iter().for_each(|&new| mapping.insert(old, new));
    }
    let terminator = b.terminator(body);
    for inner in b.ops(body).into_iter().filter(|&inner| inner != terminator) {
        if b.is(inner, &INDEX_OP) {
            let position = loop_position(b, inner, loops);
            mapping.insert(b.result(inner), position);
            continue;
        }
        let copy = b.clone_op(inner, &mut mapping);
        for nested in b.find_all(copy, &INDEX_OP) {
            let position = loop_position(&mut b.at(InsertPoint::Before(nested)), nested, loops);
            b.replace_op(nested, &[position]);
        }
    }
    mapping.get_all(b.operands(terminator))
}

fn loop_position(b: &mut Builder, index_op: Op, loops: &AffineMap) -> Value {
    let dim = b.int_attr(index_op, "dim").expect("linalg.index has a dim");
    index_expr(b, &loops.results[dim as usize])
}
