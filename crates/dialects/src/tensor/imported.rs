//! The tensor ops that programs bring, and that the input pipeline replaces by core ops.

use super::{ANY_TENSOR, DYNAMIC_INDEX_LIST, SLICE_ATTRS, verify, verify_index_list};
use tilery_ir::definition::{AttrKind, AttrSpec, INDEX, Port, TENSOR, TypeRule, Verdict};
use tilery_ir::definition::{attr, element_of, many, one, same_as};
use tilery_ir::{Attr, DYNAMIC, Ir, Op, OpDef, Traits, Type, ensure};

pub(crate) const REASSOCIATION: AttrSpec =
    attr("reassociation", AttrKind::Such("lists of axes", |attr| groups(attr).is_some()));
const SIZES: TypeRule = TypeRule::Such("a tensor of integers with one axis", |ty| {
    ty.is_tensor() && ty.rank() == 1 && ty.element().is_int_or_index()
});
const RESULT: &[Port] = &[one("result", TENSOR)];

crate::define_ops! { IMPORTED_OPS:
    CAST = OpDef::new("tensor.cast", "The same tensor, in a type that knows more or less of its shape")
        .pure()
        .operands(&[one("source", ANY_TENSOR)])
        .results(&[one("dest", ANY_TENSOR)])
        .format("$source attr-dict `:` type($source) `to` type($dest)")
        .verify(|ir, op| {
            let (from, to) = (ir.ty(ir.operand(op, 0)), ir.ty(ir.result(op)));
            ensure!(may_be_equal(from, to), "cannot turn {from} into {to}");
            Ok(())
        });
    BITCAST = OpDef::new("tensor.bitcast", "Reads each element's bits as another type of the same width")
        .pure()
        .operands(&[one("source", TENSOR)])
        .results(&[one("dest", TENSOR)])
        .format("$source attr-dict `:` type($source) `to` type($dest)")
        .verify(verify_bitcast);
    COLLAPSE_SHAPE = OpDef::new("tensor.collapse_shape", "Merges neighbouring axes")
        .pure()
        .operands(&[one("src", TENSOR)])
        .attrs(&[REASSOCIATION])
        .results(RESULT)
        .format("$src $reassociation attr-dict `:` type($src) `into` type($result)")
        .verify(|ir, op| verify_groups(ir, op, ir.ty(ir.operand(op, 0)), ir.ty(ir.result(op))));
    EXPAND_SHAPE = OpDef::new("tensor.expand_shape", "Splits axes")
        .pure()
        .operands(&[one("src", TENSOR), many("output_shape", INDEX)])
        .attrs(&[REASSOCIATION, attr("static_output_shape", AttrKind::I64Array)])
        .results(RESULT)
        .format("$src $reassociation `output_shape` ` ` custom<DynamicIndexList>($output_shape, $static_output_shape) \
                 attr-dict `:` type($src) `into` type($result)")
        .directives(&[DYNAMIC_INDEX_LIST])
        .verify(verify_expand);
    RESHAPE = OpDef::new("tensor.reshape", "The same elements in the shape that another tensor holds")
        .pure()
        .operands(&[one("source", ANY_TENSOR), one("shape", SIZES)])
        .results(&[one("result", ANY_TENSOR)])
        .format("$source `(` $shape `)` attr-dict `:` `(` type($source) `,` type($shape) `)` `->` type($result)")
        .verify(verify_reshape);
    SPLAT = OpDef::new("tensor.splat", "A tensor with one value everywhere")
        .pure()
        .operands(&[one("input", element_of("aggregate")), many("dynamicSizes", INDEX)])
        .results(&[one("aggregate", TENSOR)])
        .format("$input (`[` $dynamicSizes^ `]`)? attr-dict `:` type($aggregate)")
        .verify(|ir, op| verify::dynamic_sizes(ir, op, "dynamicSizes"));
    GENERATE = OpDef::new("tensor.generate", "A tensor whose elements a body computes from their positions")
        .with(Traits::RECURSIVE_EFFECTS.and(Traits::SINGLE_BLOCK).and(Traits::SELF_CONTAINED))
        .operands(&[many("dynamicExtents", INDEX)])
        .results(RESULT)
        .regions(&["body"])
        .format("$dynamicExtents $body attr-dict `:` type($result)")
        .verify(|ir, op| verify::dynamic_sizes(ir, op, "dynamicExtents").and_then(|()| verify::element_body(ir, op)));
    INSERT = OpDef::new("tensor.insert", "A tensor with one element replaced")
        .pure()
        .with(Traits::MAY_TRAP)
        .operands(&[one("scalar", element_of("dest")), one("dest", TENSOR), many("indices", INDEX)])
        .results(&[one("result", same_as("dest"))])
        .format("$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)")
        .verify(|ir, op| verify::indices(ir, op, "dest"));
    PARALLEL_INSERT_SLICE = OpDef::new("tensor.parallel_insert_slice", "Writes a window of an scf.forall's result")
        .parents(&["scf.forall.in_parallel"])
        .operands(super::INSERTED)
        .attrs(SLICE_ATTRS)
        .format(super::INSERTION_FORMAT)
        .directives(&[DYNAMIC_INDEX_LIST])
        .verify(|ir, op| verify::verify_slice(ir, op, ir.ty(ir.get(op, "dest")), ir.ty(ir.get(op, "source"))));
    RANK = OpDef::new("tensor.rank", "A tensor's number of axes")
        .pure()
        .operands(&[one("tensor", ANY_TENSOR)])
        .results(&[one("result", INDEX)])
        .format("$tensor attr-dict `:` type($tensor)");
}

/// Whether one tensor could have both types.
pub fn may_be_equal(a: &Type, b: &Type) -> bool {
    let sizes_fit = a.rank() == b.rank() && a.shape().iter().zip(b.shape()).all(|(&a, &b)| verify::compatible(a, b));
    a.element() == b.element() && (sizes_fit || !a.is_tensor() || !b.is_tensor())
}

fn groups(attr: &Attr) -> Option<Vec<Vec<usize>>> {
    let axes = |group: &Attr| group.as_array()?.iter().map(|axis| usize::try_from(axis.as_int()?).ok()).collect();
    attr.as_array()?.iter().map(axes).collect()
}

/// For each axis of the collapsed side of an expansion or collapse, its axes on the expanded side.
pub fn reassociation(ir: &Ir, op: Op) -> Vec<Vec<usize>> {
    ir.attr(op, "reassociation").and_then(groups).unwrap_or_default()
}

pub(crate) fn verify_groups(ir: &Ir, op: Op, expanded: &Type, collapsed: &Type) -> Verdict {
    let groups = reassociation(ir, op);
    ensure!(expanded.element() == collapsed.element(), "changes the element type");
    ensure!(groups.len() == collapsed.rank(), "needs a group of axes for each axis of {collapsed}");
    if groups.is_empty() {
        ensure!(expanded.shape().iter().all(|&size| size == 1), "needs every axis of {expanded} to have size 1");
        return Ok(());
    }
    let in_order = groups.iter().flatten().copied().eq(0..expanded.rank());
    ensure!(in_order && groups.iter().all(|group| !group.is_empty()), "needs to group the axes of {expanded} in order");
    for (axis, (group, &size)) in groups.iter().zip(collapsed.shape()).enumerate() {
        let parts: Vec<i64> = group.iter().map(|&part| expanded.shape()[part]).collect();
        let product = if parts.contains(&DYNAMIC) { DYNAMIC } else { parts.into_iter().fold(1, i64::saturating_mul) };
        ensure!(verify::compatible(product, size), "needs axis {axis} of {collapsed} to have size {product}");
    }
    Ok(())
}

pub(crate) fn verify_expand(ir: &Ir, op: Op) -> Verdict {
    let result = ir.ty(ir.result(op));
    verify_groups(ir, op, result, ir.ty(ir.operand(op, 0)))?;
    let sizes = verify_index_list(ir, op, "output_shape", result.rank())?;
    let fits = |(&size, &wanted): (&i64, &i64)| (size >= 0 || size == DYNAMIC) && verify::compatible(size, wanted);
    ensure!(sizes.iter().zip(result.shape()).all(fits), "has an output_shape that does not give {result}");
    Ok(())
}

fn verify_reshape(ir: &Ir, op: Op) -> Verdict {
    let (source, shape, result) = (ir.ty(ir.operand(op, 0)), ir.ty(ir.operand(op, 1)), ir.ty(ir.result(op)));
    ensure!(source.element() == result.element(), "changes the element type");
    if result.is_tensor() {
        ensure!(shape.shape()[0] == result.rank() as i64, "needs {} sizes, but has {shape}", result.rank());
        let counts = source.element_count().zip(result.element_count()).filter(|_| source.is_tensor());
        ensure!(counts.is_none_or(|(from, to)| from == to), "cannot turn {source} into {result}");
    }
    Ok(())
}

fn verify_bitcast(ir: &Ir, op: Op) -> Verdict {
    let (from, to) = (ir.ty(ir.operand(op, 0)), ir.ty(ir.result(op)));
    let numbers = [from, to].iter().all(|ty| ty.element().is_int() || ty.element().is_float());
    ensure!(numbers && from.element().bits() == to.element().bits(), "needs {from} and {to} to have one width");
    ensure!(may_be_equal(&from.with_element(to.element().clone()), to), "cannot change the shape, from {from} to {to}");
    Ok(())
}
