//! On tensors an op reads all its inputs before it writes. On buffers that is so only if no output overlaps another
//! operand, which is proved here, or else asserted.

use super::contents::{Contents, kept_axes};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::memref::views::{self, CAST, SUBVIEW, TRANSPOSE};
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_dialects::tensor::Slice;
use tilery_ir::{Builder, Ir, Op, Type, Value};

/// One thing that a buffer may be: the views of a root, if a condition holds.
#[derive(Clone)]
struct Case {
    condition: Value,
    root: Value,
    views: Vec<Op>,
}

fn cases(b: &mut Builder, buffer: Value, condition: Value) -> Vec<Case> {
    match b.producer(buffer) {
        Some(op) if b.is(op, &arith::SELECT) => {
            let (chosen, rejected) = (b.operand(op, 0), not(b, b.operand(op, 0)));
            let sides = [(1, chosen), (2, rejected)].map(|(operand, side)| {
                let both = b.binary(&arith::ANDI, condition, side);
                cases(b, b.operand(op, operand), both)
            });
            sides.concat()
        }
        Some(op) if views::is_view(b, op) => {
            let mut found = cases(b, b.operand(op, 0), condition);
            found.iter_mut().for_each(|case| case.views.extend((!b.is(op, &CAST)).then_some(op)));
            found
        }
        _ => vec![Case { condition, root: buffer, views: Vec::new() }],
    }
}

fn not(b: &mut Builder, condition: Value) -> Value {
    let one = b.int(1, &Type::I1);
    b.binary(&arith::XORI, condition, one)
}

/// Folds what constants decide, whatever the other conditions are.
fn any(b: &mut Builder, conditions: Vec<Value>) -> Value {
    let known = conditions.iter().copied().find(|&condition| b.constant_int(condition) == Some(1));
    known.unwrap_or_else(|| {
        conditions.into_iter().fold(b.int(0, &Type::I1), |so_far, next| b.binary(&arith::ORI, so_far, next))
    })
}

fn compare_with_zero(b: &mut Builder, predicate: IntPredicate, size: &Size) -> Value {
    let (size, zero) = (size.materialize(b), b.index(0));
    b.cmpi(predicate, size, zero)
}

/// A window that holds all that `views` show of a buffer, and whether they show just that, in row-major order.
fn window(ir: &Ir, sizes: &[Size], views: &[Op]) -> (Slice, bool) {
    let (mut window, mut axes) = (Slice::whole(sizes), (0..sizes.len()).collect::<Vec<_>>());
    let subviews = views.iter().take_while(|&&op| ir.is(op, &SUBVIEW)).count();
    for &op in &views[..subviews] {
        let inner = Slice::of(ir, &mut Shapes::default(), op);
        for (at, &axis) in axes.iter().enumerate() {
            window.offsets[axis] = &window.offsets[axis] + &(&inner.offsets[at] * &window.strides[axis]);
            window.strides[axis] = &window.strides[axis] * &inner.strides[at];
            window.sizes[axis] = inner.sizes[at].clone();
        }
        axes = kept_axes(ir, op).into_iter().map(|kept| axes[kept]).collect();
    }
    (window, views[subviews..].iter().all(|&op| !ir.is(op, &SUBVIEW) && !ir.is(op, &TRANSPOSE)))
}

/// Conditions, each of which shows that two windows have no element in common.
fn apart(b: &mut Builder, first: &Slice, second: &Slice) -> Vec<Value> {
    let mut reasons = Vec::new();
    for axis in 0..first.sizes.len() {
        let [ends, other_ends] = [first, second].map(|window| {
            reasons.push(compare_with_zero(b, IntPredicate::Eq, &window.sizes[axis]));
            let offset = &window.offsets[axis];
            [offset.clone(), (window.sizes[axis].clone() - 1) * &window.strides[axis] + offset]
        });
        for (low, high) in [(&ends, &other_ends), (&other_ends, &ends)] {
            let gaps: Vec<Size> = low.iter().flat_map(|low| high.iter().map(move |high| high - low)).collect();
            let touches = gaps.iter().map(|gap| compare_with_zero(b, IntPredicate::Sle, gap)).collect();
            let touches = any(b, touches);
            reasons.push(not(b, touches));
        }
        let stride = first.strides[axis].as_constant().filter(|&stride| stride > 1 && second.strides[axis].is(stride));
        if let Some(stride) = stride {
            let (shift, stride, zero) = ((&ends[0] - &other_ends[0]).materialize(b), b.index(stride), b.index(0));
            let phase = b.binary(&arith::REMSI, shift, stride);
            reasons.push(b.cmpi(IntPredicate::Ne, phase, zero));
        }
    }
    reasons
}

fn equal(b: &mut Builder, first: &Slice, second: &Slice) -> Value {
    let entries = |window: &Slice| [&window.offsets[..], &window.sizes, &window.strides].concat();
    let differences = entries(first).into_iter().zip(entries(second)).map(|(one, other)| one - other);
    let differs = differences.map(|difference| compare_with_zero(b, IntPredicate::Ne, &difference)).collect();
    let differs = any(b, differs);
    not(b, differs)
}

/// Whether the buffers share no element; or, with `may_be_same`, are one buffer. They then have one shape.
pub(super) fn is_safe(b: &mut Builder, contents: &Contents, buffers: [Value; 2], may_be_same: bool) -> Value {
    let always = b.int(1, &Type::I1);
    let [firsts, seconds] = buffers.map(|buffer| cases(b, buffer, always));
    let mut faults = Vec::new();
    for (first, second) in firsts.iter().flat_map(|first| seconds.iter().map(move |second| (first, second))) {
        if first.root != second.root {
            continue;
        }
        let is_common = |&(&one, &other): &(&Op, &Op)| {
            let alike = b.def(one) == b.def(other) && b.attrs(one) == b.attrs(other);
            one == other || (alike && b.is_pure(one) && b.operands(one)[1..] == b.operands(other)[1..])
        };
        let common = first.views.iter().zip(&second.views).take_while(is_common).count();
        let base = first.views[..common].last().map_or(first.root, |&op| b.result(op));
        let [(one, one_is_exact), (other, other_is_exact)] =
            [first, second].map(|case| window(b, &contents.sizes[&base], &case.views[common..]));
        let mut reasons = apart(b, &one, &other);
        reasons.extend([not(b, first.condition), not(b, second.condition)]);
        if may_be_same && one_is_exact && other_is_exact {
            reasons.push(equal(b, &one, &other));
        }
        let is_safe = any(b, reasons);
        faults.push(not(b, is_safe));
    }
    let is_faulty = any(b, faults);
    not(b, is_faulty)
}
