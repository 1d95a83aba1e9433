//! A bitonic network, with a dispatch for each of its layers. It only ever swaps two positions, so no element is lost
//! whatever the comparator says, as of NaNs.

use super::{SHORT_ROW, bits_in, call_region, elements_of, read, read_position, replace_if_long, spliced, tabulate};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::{linalg, linalg_ext, scf};
use tilery_ir::{Builder, Op, Type, Value};

pub(super) fn spread(b: &mut Builder, op: Op) -> Option<()> {
    (linalg::inputs(b, op).is_empty() && b.attr(op, "has_spares").is_none()).then_some(())?;
    let (tensors, axis) = (linalg::outputs(b, op).to_vec(), linalg_ext::axis(b, op));
    let (sizes, elements) = (symbolic::dims(b, tensors[0]), elements_of(b, &tensors));
    replace_if_long(b, op, (&sizes[axis], SHORT_ROW), |b| {
        let order = stable_order(b, &tensors, axis, |b, lhs, rhs| {
            let args = Vec::from_iter(lhs.iter().zip(rhs).flat_map(|(&lhs, &rhs)| [lhs, rhs]));
            call_region(b, op, &args)[0]
        });
        tabulate(b, &sizes, &elements, |b, at| {
            let position = read_position(b, order, at);
            read(b, &tensors, &spliced(at, axis, &[position]))
        })
    })
}

/// The positions along `axis`, as `i32`, from which a stable sort takes its elements. `before` says whether the
/// elements on its left go before those on its right.
pub(super) fn stable_order(
    b: &mut Builder,
    tensors: &[Value],
    axis: usize,
    before: impl FnOnce(&mut Builder, &[Value], &[Value]) -> Value,
) -> Value {
    let sizes: Vec<Size> = symbolic::dims(b, tensors[0]);
    let (zero, one, length) = (b.index(0), b.index(1), sizes[axis].materialize(b));
    let layer = |b: &mut Builder, order: Value, mask: Value| {
        tabulate(b, &sizes, &[Type::I32], |b, at| {
            let partner = b.binary(&arith::XORI, at[axis], mask);
            let pair = [at[axis], partner].map(|place| read_position(b, order, &spliced(at, axis, &[place])));
            let [earlier, later] = [&arith::MINUI, &arith::MAXUI].map(|def| b.binary(def, pair[0], pair[1]));
            let [lhs, rhs] = [later, earlier].map(|position| read(b, tensors, &spliced(at, axis, &[position])));
            let (overtakes, is_low) = (before(b, &lhs, &rhs), b.cmpi(IntPredicate::Ult, at[axis], partner));
            let takes_earlier = b.binary(&arith::XORI, overtakes, is_low);
            let (taken, exists) = (b.select(takes_earlier, earlier, later), b.cmpi(IntPredicate::Ult, partner, length));
            let position = b.select(exists, taken, pair[0]);
            vec![b.cast(&arith::INDEX_CAST, position, &Type::I32)]
        })
    };
    let unsorted = tabulate(b, &sizes, &[Type::I32], |b, at| vec![b.cast(&arith::INDEX_CAST, at[axis], &Type::I32)]);
    let levels = bits_in(b, &(sizes[axis].clone() - 1));
    // Each level merges runs of twice the length. Its first layer compares mirrored places, so that all layers put the
    // lesser element first and a row needs no padding.
    let sorted = scf::for_loop(b, zero, levels, one, &unsorted, |b, level, order| {
        let (run, layers) = (b.binary(&arith::SHLI, one, level), b.binary(&arith::ADDI, level, one));
        scf::for_loop(b, zero, layers, one, order, |b, number, order| {
            let (below, is_first) = (b.binary(&arith::SUBI, run, one), b.cmpi(IntPredicate::Eq, number, zero));
            let (mirror, distance) = (b.binary(&arith::ORI, run, below), b.binary(&arith::SHRUI, run, number));
            let mask = b.select(is_first, mirror, distance);
            layer(b, order[0], mask)
        })
    });
    sorted[0]
}
