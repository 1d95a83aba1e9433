//! Turns the `affine` dialect into `arith`, `scf` and `memref`.

use crate::arith::{self, ArithBuilder};
use crate::symbolic::Shapes;
use crate::{affine, memref, scf};
use tilery_ir::{AffineAtom, Builder, Ir, Op, OpDef, Value};

pub fn lower_affine(ir: &mut Ir, root: Op) {
    for op in ir.descendants(root) {
        if ir.is_live(op) && ir.def(op).dialect() == "affine" {
            lower_affine_op(&mut Builder::before(ir, op), op);
        }
    }
}

pub fn lower_affine_op(b: &mut Builder, op: Op) {
    let results = match b.name(op) {
        "affine.apply" | "affine.min" => vec![extreme(b, op, "map", "operands", &arith::MINSI)],
        "affine.max" => vec![extreme(b, op, "map", "operands", &arith::MAXSI)],
        "affine.delinearize_index" => delinearize(b, op),
        "affine.linearize_index" => vec![linearize(b, op)],
        "affine.for" => for_loop(b, op),
        "affine.load" => access(b, op, &memref::LOAD),
        "affine.store" => access(b, op, &memref::STORE),
        _ => return,
    };
    b.replace_op(op, &results);
}

fn access(b: &mut Builder, op: Op, def: &'static OpDef) -> Vec<Value> {
    let (leading, types) = (b.operands(op)[..b.operand_range(op, "indices").start].to_vec(), b.types(b.results(op)));
    let indices = applied(b, op, "map", "indices");
    let access = b.op(def).operands(&leading).operands(&indices).results(types).build();
    b.results(access).to_vec()
}

/// The results of the map `name`, folded by `choose`.
fn extreme(b: &mut Builder, op: Op, name: &str, port: &str, choose: &'static OpDef) -> Value {
    let values = applied(b, op, name, port);
    values.into_iter().reduce(|best, next| b.binary(choose, best, next)).expect("the map has a result")
}

fn applied(b: &mut Builder, op: Op, name: &str, port: &str) -> Vec<Value> {
    let (map, operands) = (affine::map(b, op, name).clone(), b.port(op, port).to_vec());
    let variable = |_: &mut Builder, atom: &AffineAtom| match *atom {
        AffineAtom::Dim(dim) => operands[dim],
        AffineAtom::Symbol(symbol) => operands[map.dims + symbol],
        AffineAtom::Binary(..) => unreachable!("only variables are asked for"),
    };
    map.results.iter().map(|expr| affine::expand(b, expr, &variable)).collect()
}

/// The size of each digit but the first, whose size changes nothing.
fn inner_basis(b: &mut Builder, op: Op) -> Vec<Value> {
    let sizes = Shapes::default().mixed_port(b, op, "basis");
    let outer = usize::from(sizes.len() == b.port(op, "multi_index").len());
    sizes.iter().skip(outer).map(|size| size.materialize(b)).collect()
}

fn delinearize(b: &mut Builder, op: Op) -> Vec<Value> {
    let mut digits = vec![b.operand(op, 0)];
    for size in inner_basis(b, op).into_iter().rev() {
        let (rest, digit) = affine::floor_div_mod(b, digits[0], size);
        digits.splice(..1, [rest, digit]);
    }
    digits.truncate(b.results(op).len());
    digits
}

fn linearize(b: &mut Builder, op: Op) -> Value {
    let (digits, sizes) = (b.port(op, "multi_index").to_vec(), inner_basis(b, op));
    let Some((&first, rest)) = digits.split_first() else { return b.index(0) };
    rest.iter().zip(sizes).fold(first, |sum, (&digit, size)| {
        let shifted = b.binary(&arith::MULI, sum, size);
        b.binary(&arith::ADDI, shifted, digit)
    })
}

fn for_loop(b: &mut Builder, op: Op) -> Vec<Value> {
    let lower = extreme(b, op, "lowerBoundMap", "lowerBoundOperands", &arith::MAXSI);
    let upper = extreme(b, op, "upperBoundMap", "upperBoundOperands", &arith::MINSI);
    let (step, inits, body) = (b.int_attr(op, "step").unwrap_or(1), b.port(op, "inits").to_vec(), b.body(op));
    let step = b.index(step);
    scf::for_loop(b, lower, upper, step, &inits, |b, counter, carried| {
        b.ir.inline_block(body, b.point, &[&[counter], carried].concat())
    })
}
