//! The ops of `linalg` on buffers, as the loops that they stand for.

use super::{load, loop_nest, store};
use crate::kernel;
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::symbolic::Size;
use tilery_dialects::{affine, memref};
use tilery_ir::{AffineAtom, AffineMap, Builder, Ir, Mapping, Op, Result, Value};
use tilery_passes::{Pass, remove_dead_ops};

pub static LINALG_TO_LOOPS: Pass = Pass::new(
    "convert-linalg-to-loops",
    "Turns each linalg op on a kernel's buffers into scalar loops, or into a memref.copy if it is one",
    |ir, root, _| kernel::for_each_function(ir, root, lower_all),
);

pub(super) fn lower_all(ir: &mut Ir, function: Op) -> Result<()> {
    let is_on_buffers = |&op: &Op| linalg::destination::has_destinations(ir, op) && ir.results(op).is_empty();
    let ops: Vec<Op> = ir.descendants(function).into_iter().filter(is_on_buffers).collect();
    // Inner ones first, since a body is copied.
    for &op in ops.iter().rev() {
        let Some(generic) = loops_of(ir, op) else {
            let error = ir.error(op, format!("'{}' cannot be compiled on a kernel's buffers", ir.name(op)));
            return Err(error.help("write it as linalg.generic"));
        };
        lower(&mut Builder::before(ir, op), op, &generic);
        ir.erase(op);
    }
    if !ops.is_empty() {
        remove_dead_ops(ir, function);
    }
    Ok(())
}

pub(crate) fn loops_of(ir: &Ir, op: Op) -> Option<Generic> {
    if ir.is(op, &linalg::FILL) {
        let (value, buffer, rank) = (ir.operand(op, 0), ir.operand(op, 1), ir.ty(ir.operand(op, 1)).rank());
        let generic = Generic::with_loops(rank, 0).input(value, AffineMap::new(rank, []));
        return Some(generic.output(buffer, AffineMap::identity(rank)));
    }
    if ir.is(op, &linalg::GENERIC) { Some(Generic::of(ir, op)) } else { linalg::as_generic(ir, op) }
}

pub(super) fn only_copies(ir: &Ir, op: Op, generic: &Generic) -> bool {
    let (body, end) = (ir.body(op), ir.terminator(ir.body(op)));
    let yields_input =
        ir.first_op(body) == Some(end) && ir.args(body).len() == 2 && ir.operands(end) == &ir.args(body)[..1];
    yields_input && ir.ty(ir.operand(op, 0)).is_memref() && generic.maps.iter().all(AffineMap::is_identity)
}

fn lower(b: &mut Builder, op: Op, generic: &Generic) {
    let (body, operands) = (b.body(op), b.operands(op).to_vec());
    let (args, end) = (b.args(body).to_vec(), b.terminator(body));
    if only_copies(b, op, generic) {
        b.op(&memref::COPY).operands(&operands).build();
        return;
    }
    let mut counts: Vec<Option<Size>> = vec![None; generic.loops()];
    for (operand, map) in generic.operands() {
        for (along, size) in map.results.iter().zip(memref::sizes_of(b, operand)) {
            if let Some(dim) = along.as_dim().filter(|&dim| counts[dim].as_ref().and_then(Size::as_constant).is_none())
            {
                counts[dim] = Some(size);
            }
        }
    }
    let counts: Vec<Size> =
        counts.into_iter().map(|count| count.expect("some operand gives each loop's size")).collect();
    loop_nest(b, &counts, &[], &mut |b, point| {
        let mut copies = Mapping::default();
        for ((operand, map), &arg) in generic.operands().zip(&args) {
            if !b.ty(operand).is_memref() {
                copies.insert(arg, operand);
            } else if !b.uses(arg).is_empty() {
                let indices = apply(b, map, point);
                copies.insert(arg, load(b, operand, &indices));
            }
        }
        for inner in b.ops(body).into_iter().filter(|&inner| inner != end) {
            let position = |ir: &Ir, index: Op| point[ir.int_attr(index, "dim").unwrap_or(0) as usize];
            if b.is(inner, &linalg::INDEX_OP) {
                copies.insert(b.result(inner), position(b, inner));
                continue;
            }
            let copy = b.clone_op(inner, &mut copies);
            b.find_all(copy, &linalg::INDEX_OP)
                .into_iter()
                .for_each(|index| b.ir.replace_op(index, &[position(b.ir, index)]));
        }
        let yielded = copies.get_all(b.operands(end));
        for ((value, &buffer), map) in yielded.into_iter().zip(&generic.outputs).zip(generic.output_maps()) {
            let indices = apply(b, map, point);
            store(b, value, buffer, &indices);
        }
    });
}

fn apply(b: &mut Builder, map: &AffineMap, point: &[Value]) -> Vec<Value> {
    let position = |_: &mut Builder, atom: &AffineAtom| match atom {
        AffineAtom::Dim(dim) => point[*dim],
        _ => unreachable!("indexing maps have no symbols"),
    };
    map.results.iter().map(|along| affine::expand(b, along, &position)).collect()
}
