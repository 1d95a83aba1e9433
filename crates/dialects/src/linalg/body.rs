//! Copies a generic's body into another loop nest.

use super::{INDEX_OP, index};
use crate::arith::{self, ArithBuilder};
use tilery_ir::{AffineAtom, AffineExpr, AffineMap, AffineOperator, Builder, InsertPoint, Mapping, Op, Value};

/// Builds `expr` of the enclosing generic's loop positions.
pub fn index_expr(b: &mut Builder, expr: &AffineExpr) -> Value {
    let constant = b.index(expr.constant_term());
    expr.terms().iter().fold(constant, |sum, (atom, factor)| {
        let value = match atom {
            AffineAtom::Dim(dim) => index(b, *dim),
            AffineAtom::Symbol(_) => unreachable!("indexing maps have no symbols"),
            AffineAtom::Binary(operator, sides) => {
                let (lhs, rhs) = (index_expr(b, &sides[0]), index_expr(b, &sides[1]));
                match operator {
                    AffineOperator::Mul => b.binary(&arith::MULI, lhs, rhs),
                    AffineOperator::FloorDiv => b.binary(&arith::FLOORDIVSI, lhs, rhs),
                    AffineOperator::CeilDiv => b.binary(&arith::CEILDIVSI, lhs, rhs),
                    AffineOperator::Mod => {
                        let quotient = b.binary(&arith::FLOORDIVSI, lhs, rhs);
                        let whole = b.binary(&arith::MULI, quotient, rhs);
                        b.binary(&arith::SUBI, lhs, whole)
                    }
                }
            }
        };
        let factor = b.index(*factor);
        let term = b.binary(&arith::MULI, value, factor);
        b.binary(&arith::ADDI, term, sum)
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
