//! Sorts the updates by their places. A thread for each element then takes in those for its own, still in their order.

use super::sort::stable_order;
use super::{bits_in, call_region, elements_of, linear, read, read_position, replace_if_long, tabulate};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::linalg_ext::Scatter;
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::{flow, globals, scf, tensor};
use tilery_ir::{AffineMap, Builder, Op, Type, Value};

/// The most updates that a thread goes through in one dispatch.
const MOST_UPDATES: i64 = 1 << 14;

pub(super) fn spread(b: &mut Builder, op: Op) -> Option<()> {
    let scatter = Scatter::of(b, op);
    let given = symbolic::dims(b, scatter.updates[0]);
    let (count, window) = (Size::product(&given[..scatter.batch_rank]), scatter.window(b, &given));
    // Windows that overlap in part have no one place.
    scatter.dimension_map.iter().all(|&axis| window[axis].is(1)).then_some(())?;
    // A few rows for a cache are likelier than many, and must be written in place.
    let updates_state = scatter.originals.iter().any(|&original| globals::is_state(b, original));
    (count.as_constant().is_some() || !updates_state).then_some(())?;
    replace_if_long(b, op, (&count, MOST_UPDATES), |b| {
        let flat = [std::slice::from_ref(&count), &window[..]].concat();
        let updates = Vec::from_iter(scatter.updates.iter().map(|&updates| flow::reshape(b, updates, &flat)));
        gather(b, op, &scatter, &updates, &flat)
    })
}

/// `updates` are `[count, window...]`, with a window of the originals' rank. `flat` has those sizes.
fn gather(b: &mut Builder, op: Op, scatter: &Scatter, updates: &[Value], flat: &[Size]) -> Vec<Value> {
    let (axes, whole) = (&scatter.dimension_map, symbolic::dims(b, scatter.originals[0]));
    let places = Size::product(axes.iter().map(|&axis| &whole[axis]));
    let [limits, window] =
        [&whole[..], &flat[1..]].map(|sizes| Vec::from_iter(sizes.iter().map(|it| it.materialize(b))));
    let [zero, one, share, nowhere] =
        [0.into(), 1.into(), MOST_UPDATES.into(), places.clone()].map(|size: Size| size.materialize(b));

    let indices = flow::reshape(b, scatter.indices, &[flat[0].clone(), (axes.len() as i64).into()]);
    let keys = tabulate(b, &flat[..1], &[Type::I64], |b, at| {
        let (mut place, mut fits) = (zero, b.constant(true));
        for (&axis, depth) in axes.iter().zip(0..) {
            let depth = b.index(depth);
            let coordinate = tensor::extract(b, indices, &[at[0], depth]);
            let coordinate = b.cast(&arith::INDEX_CAST, coordinate, &Type::Index);
            let is_within = b.cmpi(IntPredicate::Ult, coordinate, limits[axis]);
            (place, fits) = (linear(b, place, limits[axis], coordinate), b.binary(&arith::ANDI, fits, is_within));
        }
        let key = b.select(fits, place, nowhere);
        vec![b.cast(&arith::INDEX_CAST, key, &Type::I64)]
    })[0];
    let order = stable_order(b, &[keys], 0, |b, lhs, rhs| b.cmpi(IntPredicate::Ult, lhs[0], rhs[0]));
    let starts = counts_below(b, keys, order, &flat[0], &(places.clone() + 1));
    let longest = longest_run(b, starts, &places);

    let (elements, originals) = (elements_of(b, &scatter.originals), &scatter.originals);
    scf::for_loop(b, zero, longest, share, originals, |b, done, so_far| {
        let next = tabulate(b, &whole, &elements, |b, at| {
            let place = axes.iter().fold(zero, |place, &axis| linear(b, place, limits[axis], at[axis]));
            let [start, mut end] = run_of(b, starts, place);
            let mut source = at.to_vec();
            for axis in 0..at.len() {
                if axes.contains(&axis) {
                    source[axis] = zero;
                } else if flat[1 + axis] != whole[axis] {
                    let is_covered = b.cmpi(IntPredicate::Ult, at[axis], window[axis]);
                    let fits = b.cmpi(IntPredicate::Ule, window[axis], limits[axis]);
                    let counts = b.binary(&arith::ANDI, is_covered, fits);
                    end = b.select(counts, end, zero);
                }
            }
            let first = b.binary(&arith::ADDI, start, done);
            let furthest = b.binary(&arith::ADDI, first, share);
            let (end, old) = (b.binary(&arith::MINUI, end, furthest), read(b, so_far, at));
            scf::for_loop(b, first, end, one, &old, |b, rank, old| {
                let update = read_position(b, order, &[rank]);
                let new = read(b, updates, &[&[update], &source[..]].concat());
                call_region(b, op, &[&new[..], old].concat())
            })
        });
        let types = b.types(originals);
        next.into_iter().zip(types).map(|(next, ty)| flow::reshape_to(b, next, ty, &whole)).collect()
    })
    .into_iter()
    .map(|result| flow::tie_shape(b, result, &whole))
    .collect()
}

/// For each number below `end`, how many of the `count` keys are less. `order` sorts them.
fn counts_below(b: &mut Builder, keys: Value, order: Value, count: &Size, end: &Size) -> Value {
    let (zero, one, bits, count) = (b.index(0), b.index(1), bits_in(b, count), count.materialize(b));
    let all_bits = b.binary(&arith::SHLI, one, bits);
    let highest = b.binary(&arith::SHRUI, all_bits, one);
    tabulate(b, std::slice::from_ref(end), &[Type::I32], |b, at| {
        let number = b.cast(&arith::INDEX_CAST, at[0], &Type::I64);
        let found = scf::for_loop(b, zero, bits, one, &[zero], |b, done, known| {
            let bit = b.binary(&arith::SHRUI, highest, done);
            let tried = b.binary(&arith::ORI, known[0], bit);
            let last = b.binary(&arith::SUBI, tried, one);
            let position = read_position(b, order, &[last]);
            let key = tensor::extract(b, keys, &[position]);
            let (exists, is_less) = (b.cmpi(IntPredicate::Ult, last, count), b.cmpi(IntPredicate::Ult, key, number));
            let holds = b.binary(&arith::ANDI, exists, is_less);
            vec![b.select(holds, tried, known[0])]
        });
        vec![b.cast(&arith::INDEX_CAST, found[0], &Type::I32)]
    })[0]
}

/// Where the updates for a place start and end in the sorted order.
fn run_of(b: &mut Builder, starts: Value, place: Value) -> [Value; 2] {
    let one = b.index(1);
    [place, b.binary(&arith::ADDI, place, one)].map(|place| read_position(b, starts, &[place]))
}

/// The most updates that one place gets, on the host.
fn longest_run(b: &mut Builder, starts: Value, places: &Size) -> Value {
    let [begins, ends] = [0, 1].map(|offset| {
        let slice =
            tensor::Slice { offsets: vec![offset.into()], ..tensor::Slice::whole(std::slice::from_ref(places)) };
        tensor::extract_slice(b, starts, &slice)
    });
    let none = b.int(0, &Type::I32);
    let longest = Generic::with_loops(0, 1)
        .input(begins, AffineMap::identity(1))
        .input(ends, AffineMap::identity(1))
        .output(linalg::filled(b, none, &[]), AffineMap::projection(1, []))
        .value(b, |b, args| {
            let length = b.binary(&arith::SUBI, args[1], args[0]);
            b.binary(&arith::MAXSI, args[2], length)
        });
    read_position(b, longest, &[])
}
