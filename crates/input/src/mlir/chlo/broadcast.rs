//! Spells out the broadcasts of `chlo.broadcast_*`, which are NumPy's unless the op lists axes.

use crate::formula::Site;
use crate::mlir::checked;
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::{cf, chlo, linalg, registry, stablehlo, tensor};
use tilery_ir::{AffineExpr, AffineMap, Attrs, Builder, Op, Value};

/// Replaces `op` by the op called `name` on operands of one shape.
pub(super) fn make_explicit(b: &mut Builder, op: Op, name: &str) {
    let (operands, axes) = (b.operands(op).to_vec(), chlo::broadcast_axes(b, op).expect("the op is verified"));
    let mut sizes = vec![Size::constant(1); b.ty(b.result(op)).rank()];
    for (&operand, axes) in operands.iter().zip(&axes) {
        for (size, &axis) in symbolic::dims(b, operand).iter().zip(axes) {
            sizes[axis] = common_size(b, &sizes[axis], size);
        }
    }
    let operands: Vec<Value> =
        operands.into_iter().zip(&axes).map(|(value, axes)| stretch(b, value, axes, &sizes)).collect();
    let mut attrs = Attrs::default();
    for (name, kind) in [("comparison_direction", "comparison_direction"), ("compare_type", "comparison_type")] {
        if let Some(case) = b.attr(op, name).and_then(chlo::case_of) {
            attrs.set(name, stablehlo::case(kind, case));
        }
    }
    let def = chlo::function(name, 2).unwrap_or_else(|| registry().ops[format!("stablehlo.{name}").as_str()]);
    let ty = symbolic::tensor_type(&sizes, b.ty(b.result(op)).element().clone());
    let result = b.op(def).operands(&operands).attrs(attrs).value(ty);
    checked::replace(b, op, result);
}

fn common_size(b: &mut Builder, first: &Size, second: &Size) -> Size {
    if first == second || first.is(1) || second.is(1) {
        return if first.is(1) { second } else { first }.clone();
    }
    let site = Site::new(b);
    let [lhs, rhs] = [first, second].map(|size| site.build(|b| size.materialize(b)));
    let fits = lhs.equals(rhs) | lhs.equals(1) | rhs.equals(1);
    site.with(|b| cf::assert(b, fits.value, "the operands cannot be stretched to one shape"));
    let known = [first, second].into_iter().find(|size| size.as_constant().is_some());
    known.cloned().unwrap_or_else(|| Size::symbol(lhs.unless(lhs.equals(1), rhs).value))
}

/// `axes` are those of the result that the source's become.
pub(super) fn stretch(b: &mut Builder, source: Value, axes: &[usize], sizes: &[Size]) -> Value {
    let (own, element) = (symbolic::dims(b, source), b.ty(source).element().clone());
    if own == sizes && axes.is_sorted() {
        return checked::cast(b, source, symbolic::tensor_type(sizes, element));
    }
    let read = |(size, &axis): (&Size, &usize)| match *size == sizes[axis] {
        true => Some(AffineExpr::dim(axis)),
        false => size.is(1).then(|| AffineExpr::constant(0)),
    };
    if let Some(reads) = own.iter().zip(axes).map(read).collect::<Option<Vec<_>>>() {
        return linalg::elementwise(b, &[(source, AffineMap::new(sizes.len(), reads))], sizes, element, |_, args| {
            args[0]
        });
    }
    // Whether an axis is stretched shows only at run time.
    let lasts: Vec<Value> = own.into_iter().map(|size| (size - 1).materialize(b)).collect();
    linalg::elementwise(b, &[], sizes, element, |b, _| {
        let site = Site::new(b);
        let within = |(&axis, last)| site.build(|b| linalg::index(b, axis)).min(site.term(last)).value;
        let position: Vec<Value> = axes.iter().zip(lasts).map(within).collect();
        site.with(|b| tensor::extract(b, source, &position))
    })
}
