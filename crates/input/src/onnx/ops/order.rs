//! Ops that put elements in order. NaN counts as the largest value.

use super::cumulative::{Direction, running};
use super::scatter::overwrite_list;
use super::selection::{places_not_zero, positions, take};
use super::{OnnxOp, op, op_with_outputs};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::{AT_LEAST, AT_MOST, EQUAL, LESS};
use crate::onnx::emit::{Emitter, Reduction, Tensor};
use crate::onnx::node::{self, Node, ensure};
use tilery_dialects::arith::{self, ArithBuilder, FloatPredicate};
use tilery_dialects::symbolic::Size;
use tilery_dialects::{linalg_ext, scf, tensor};
use tilery_ir::{Builder, Result, Type, Value};

pub const OPS: &[OnnxOp] = &[
    op_with_outputs("TopK", 1, top_k).with("axis k largest sorted"),
    op_with_outputs("Unique", 11, unique).with("axis sorted"),
    op("ReverseSequence", 10, reverse_sequence).with("batch_axis time_axis"),
];

pub fn is_smaller(b: &mut Builder, element: Element, lhs: Value, rhs: Value) -> Value {
    if !element.is_float() {
        return LESS.apply(b, element, lhs, rhs);
    }
    let (may_be_less, is_number) = (b.cmpf(FloatPredicate::Ult, lhs, rhs), b.cmpf(FloatPredicate::Ord, lhs, lhs));
    b.binary(&arith::ANDI, may_be_less, is_number)
}

/// Lists of one length, in the rising order of the first.
fn sorted_by_first<const N: usize>(e: &mut Emitter, lists: [&Tensor; N]) -> [Tensor; N] {
    let before = |b: &mut Builder, lhs: &[Value], rhs: &[Value]| is_smaller(b, lists[0].element, lhs[0], rhs[0]);
    let sorted = linalg_ext::sort(&mut e.b, &lists.map(|list| list.value), 0, before);
    std::array::from_fn(|number| Tensor { value: sorted[number], ..lists[number].clone() })
}

fn top_k(e: &mut Emitter, n: &Node) -> Result<Vec<Tensor>> {
    let x = n.input(0)?;
    let (axis, wants_largest) = (n.axis(-1, x.rank())?, n.flag("largest", true)?);
    let k = match n.optional_int("k")? {
        Some(k) => k.into(),
        None => n.size(e, 1, "k")?,
    };
    e.require_at_most(&0.into(), &k, "k is negative")?;
    e.require_at_most(&k, &x.dims[axis], &format!("k is larger than the axis, of size {}", e.describe(&x.dims[axis])))?;
    let [values, indices] = linalg_ext::top_k(&mut e.b, x.value, axis, &k, |b, lhs, rhs| match wants_largest {
        true => is_smaller(b, x.element, rhs, lhs),
        false => is_smaller(b, x.element, lhs, rhs),
    });
    let mut dims = x.dims.clone();
    dims[axis] = k;
    Ok(vec![e.tensor(values, x.element, dims.clone()), e.tensor(indices, Element::I64, dims)])
}

/// The numbers of a matrix's rows, in the order of a dictionary.
fn order_of_rows(e: &mut Emitter, rows: &Tensor) -> Tensor {
    let numbers = positions(e, &rows.dims[..1], 0);
    if rows.dims[1].is(1) {
        let keys = e.reshape(rows, &rows.dims[..1]);
        let [_, order] = sorted_by_first(e, [&keys, &numbers]);
        return order;
    }
    let width = e.index(&rows.dims[1]);
    let sorted = linalg_ext::sort(&mut e.b, &[numbers.value], 0, |b, lhs, rhs| {
        let pair = [lhs[0], rhs[0]].map(|number| b.cast(&arith::INDEX_CAST, number, &Type::Index));
        let (start, one, no) = (b.index(0), b.index(1), b.constant(false));
        let goes_on = |b: &mut Builder, args: &[Value]| (LESS.apply(b, Element::I64, args[0], width), args.to_vec());
        scf::while_loop(b, &[start, no], goes_on, |b, args| {
            let [lhs, rhs] = pair.map(|row| tensor::extract(b, rows.value, &[row, args[0]]));
            let verdicts = [is_smaller(b, rows.element, lhs, rhs), is_smaller(b, rows.element, rhs, lhs)];
            let (differ, next) = (b.apply(&arith::ORI, &verdicts), b.binary(&arith::ADDI, args[0], one));
            vec![b.select(differ, width, next), verdicts[0]]
        })[1]
    });
    Tensor { value: sorted[0], ..numbers }
}

/// For each of the sorted rows, 1 if it is the first of its kind, and else 0.
fn first_of_kind(e: &mut Emitter, sorted: &Tensor) -> Tensor {
    let differs = e.fold_points([&sorted.dims[..1], &sorted.dims[1..]], Element::Bool, Reduction::MAX, |p| {
        let [previous, own] = [p.at[0] - 1, p.at[0]].map(|row| p.element(sorted, &[row, p.at[1]]));
        p.flag(|b| is_smaller(b, sorted.element, previous, own)).value
    });
    e.tabulate(&differs.dims, Element::I64, |p| {
        p.at[0].is(EQUAL, 0).int(1, p.read_int(&differs, &p.at)).to(Element::I64)
    })
}

fn unique(e: &mut Emitter, n: &Node) -> Result<Vec<Tensor>> {
    let x = n.input(0)?;
    let (x, axis) = match n.optional_int("axis")? {
        Some(axis) => (x.clone(), node::axis(axis, x.rank())?),
        None => (e.reshape(x, &[x.count()]), 0),
    };
    let others = (0..x.rank()).filter(|&other| other != axis);
    let leading = e.transpose(&x, &[axis].into_iter().chain(others).collect::<Vec<_>>());
    let (length, width) = (&x.dims[axis], Size::product(&leading.dims[1..]));
    let rows = e.reshape(&leading, &[length.clone(), width]);
    let order = order_of_rows(e, &rows);
    let sorted = take(e, &rows, &order, 0);
    let is_first = first_of_kind(e, &sorted);
    let starts = places_not_zero(e, &is_first)?;
    let mut firsts = take(e, &order, &starts, 0);
    let mut counts = e.tabulate(&starts.dims, Element::I64, |p| {
        let next = p.at[0] + 1;
        let end = next.is(LESS, p.size(&starts.dims[0])).int(p.read_int(&starts, &[next]), p.size(length));
        (end - p.read_int(&starts, &p.at)).to(Element::I64)
    });
    let seen = running(e, &is_first, 0, Reduction::SUM, Direction::default());
    let mut kinds = e.tabulate(&seen.dims, Element::I64, |p| (p.read_int(&seen, &p.at) - 1).to(Element::I64));
    if !n.flag("sorted", true)? {
        let (numbers, zeros) = (positions(e, &starts.dims, 0), e.zeros(Element::I64, &starts.dims));
        let former;
        [firsts, counts, former] = sorted_by_first(e, [&firsts, &counts, &numbers]);
        let renumbered = overwrite_list(e, &zeros, &former, &numbers);
        kinds = take(e, &renumbered, &kinds, 0);
    }
    let zeros = e.zeros(Element::I64, &order.dims);
    Ok(vec![take(e, &x, &firsts, axis), firsts, overwrite_list(e, &zeros, &order, &kinds), counts])
}

fn reverse_sequence(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, batch, time) = (n.input(0)?, n.int("batch_axis", 1)? as usize, n.int("time_axis", 0)? as usize);
    ensure!(x.rank() >= 2, "its input has {} dimensions, but needs at least 2", x.rank());
    ensure!(matches!((batch, time), (0, 1) | (1, 0)), "its batch and time axes must be the first two");
    let lengths = e.require_shape(n.input(1)?, &x.dims[batch..=batch], "the lengths")?;
    e.require_everywhere(&lengths.dims, "a length is out of range for the time axis", |p| {
        let length = p.read_int(&lengths, &p.at);
        length.is(AT_LEAST, 0) & length.is(AT_MOST, p.size(&x.dims[time]))
    })?;
    let x = e.refreshed(x);
    Ok(e.tabulate(&x.dims, x.element, |p| {
        let (length, mut at) = (p.read_int(&lengths, &p.at[batch..=batch]), p.at.clone());
        at[time] = at[time].is(LESS, length).int(length - at[time] - 1, at[time]);
        p.element(&x, &at)
    }))
}
