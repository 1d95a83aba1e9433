//! The ops that give another view of a buffer's memory.

use super::layout::{Layout, is_identity};
use crate::tensor::imported::{REASSOCIATION, reassociation, verify_expand, verify_groups};
use crate::tensor::{DYNAMIC_INDEX_LIST, SLICE_ATTRS, kept_axes, verify_slice};
use tilery_ir::definition::{AttrKind, Directive, INDEX, MEMREF, Port, Verdict, attr, many, one};
use tilery_ir::{AffineMap, Attr, Ir, Op, OpDef, Type, ensure};

const RESULT: &[Port] = &[one("result", MEMREF)];

crate::define_ops! { VIEW_OPS:
    SUBVIEW = OpDef::new("memref.subview", "A strided window of a buffer, perhaps without its unit axes")
        .pure()
        .operands(&[one("source", MEMREF), many("offsets", INDEX), many("sizes", INDEX), many("strides", INDEX)])
        .attrs(SLICE_ATTRS)
        .results(RESULT)
        .format("$source custom<DynamicIndexList>($offsets, $static_offsets) ` ` \
                 custom<DynamicIndexList>($sizes, $static_sizes) ` ` custom<DynamicIndexList>($strides, $static_strides) \
                 attr-dict `:` type($source) `to` type($result)")
        .directives(&[DYNAMIC_INDEX_LIST])
        .verify(|ir, op| {
            let (whole, part) = source_and_result(ir, op);
            verify_slice(ir, op, whole, part)?;
            verify_layout(part, subview_layout(ir, op, whole, part.shape()))
        });
    CAST = OpDef::new("memref.cast", "The same buffer, in a type that knows more or less of its shape and layout")
        .pure()
        .operands(&[one("source", MEMREF)])
        .results(&[one("dest", MEMREF)])
        .format("$source attr-dict `:` type($source) `to` type($dest)")
        .verify(|ir, op| {
            let (from, to) = source_and_result(ir, op);
            super::verify_same_shape(from, to)?;
            let layouts = Layout::of(from).zip(Layout::of(to));
            ensure!(layouts.is_none_or(|(a, b)| a.may_equal(&b, to.shape())), "cannot turn {from} into {to}");
            Ok(())
        });
    COLLAPSE_SHAPE = OpDef::new("memref.collapse_shape", "Merges neighbouring axes of a buffer")
        .pure()
        .operands(&[one("src", MEMREF)])
        .attrs(&[REASSOCIATION])
        .results(RESULT)
        .format("$src $reassociation attr-dict `:` type($src) `into` type($result)")
        .verify(|ir, op| {
            let (from, to) = source_and_result(ir, op);
            verify_groups(ir, op, from, to)?;
            let Some(layout) = Layout::of(from) else { return Ok(()) };
            let merged = layout.collapsed(&reassociation(ir, op), from.shape(), false);
            ensure!(merged.is_some(), "merges axes of {from} that have gaps between them");
            verify_layout(to, merged)
        });
    EXPAND_SHAPE = OpDef::new("memref.expand_shape", "Splits axes of a buffer")
        .pure()
        .operands(&[one("src", MEMREF), many("output_shape", INDEX)])
        .attrs(&[REASSOCIATION, attr("static_output_shape", AttrKind::I64Array)])
        .results(RESULT)
        .format("$src $reassociation `output_shape` ` ` custom<DynamicIndexList>($output_shape, $static_output_shape) \
                 attr-dict `:` type($src) `into` type($result)")
        .directives(&[DYNAMIC_INDEX_LIST])
        .verify(|ir, op| {
            let (from, to) = source_and_result(ir, op);
            verify_expand(ir, op)?;
            verify_layout(to, Layout::of(from).map(|layout| layout.expanded(&reassociation(ir, op), to.shape())))
        });
    RESHAPE = OpDef::new("memref.reshape", "A dense buffer in the shape that another buffer holds")
        .with(tilery_ir::Traits::ERASABLE)
        .operands(&[one("source", MEMREF), one("shape", MEMREF)])
        .results(RESULT)
        .format("$source `(` $shape `)` attr-dict `:` `(` type($source) `,` type($shape) `)` `->` type($result)")
        .verify(verify_reshape);
    TRANSPOSE = OpDef::new("memref.transpose", "A buffer with its axes in another order")
        .pure()
        .operands(&[one("in", MEMREF)])
        .attrs(&[attr("permutation", AttrKind::Such("an affine map", |map| map.as_map().is_some()))])
        .results(RESULT)
        .format("$in custom<BareMap>($permutation) attr-dict `:` type($in) `to` type($result)")
        .directives(&[BARE_MAP])
        .verify(verify_transpose);
}

/// `(i, j) -> (j, i)`.
const BARE_MAP: Directive = Directive {
    name: "BareMap",
    parse: |parser, state, args| {
        state.attrs.set(args[0], parser.affine_map()?);
        Ok(())
    },
    print: |printer, op, args| {
        printer
            .ir
            .attr(op, args[0])
            .and_then(Attr::as_map)
            .into_iter()
            .for_each(|map| printer.raw(format_args!(" {map}")));
    },
};

/// Whether the op's result is a view of the memory of its first operand.
pub fn is_view(ir: &Ir, op: Op) -> bool {
    VIEW_OPS.contains(&ir.def(op))
}

/// For each axis of a transpose's result, the axis of its source.
pub fn permutation(ir: &Ir, transpose: Op) -> Vec<usize> {
    ir.attr(transpose, "permutation").and_then(Attr::as_map).and_then(AffineMap::as_projection).unwrap_or_default()
}

/// The layout of the window, of the shape `part`, that any op with offsets, sizes and strides has in `whole`.
pub fn subview_layout(ir: &Ir, op: Op, whole: &Type, part: &[i64]) -> Option<Layout> {
    let [offsets, sizes, steps] =
        ["static_offsets", "static_sizes", "static_strides"].map(|name| ir.array_attr(op, name));
    Some(Layout::of(whole)?.sliced(offsets, steps, &kept_axes(sizes, part)?))
}

fn source_and_result(ir: &Ir, op: Op) -> (&Type, &Type) {
    (ir.ty(ir.operand(op, 0)), ir.ty(ir.result(op)))
}

fn verify_layout(result: &Type, wanted: Option<Layout>) -> Verdict {
    let Some((found, wanted)) = Layout::of(result).zip(wanted) else { return Ok(()) };
    ensure!(found.may_equal(&wanted, result.shape()), "gives {}, not {result}", wanted.given_to(result));
    Ok(())
}

fn verify_reshape(ir: &Ir, op: Op) -> Verdict {
    let ((source, result), shape) = (source_and_result(ir, op), ir.ty(ir.operand(op, 1)));
    ensure!(source.element() == result.element(), "changes the element type");
    ensure!(is_identity(source) && is_identity(result), "needs buffers with the identity layout");
    let has_sizes = shape.shape() == [result.rank() as i64] && shape.element().is_int_or_index();
    ensure!(has_sizes, "needs {} sizes, but has {shape}", result.rank());
    let counts = source.element_count().zip(result.element_count());
    ensure!(counts.is_none_or(|(from, to)| from == to), "cannot turn {source} into {result}");
    Ok(())
}

fn verify_transpose(ir: &Ir, op: Op) -> Verdict {
    let (source, result) = source_and_result(ir, op);
    let map = ir.attr(op, "permutation").and_then(Attr::as_map);
    let reorders = map.is_some_and(|map| map.is_permutation() && map.dims == source.rank());
    ensure!(reorders, "needs a map that reorders the axes of {source}");
    let reordered = |entries: &[i64]| permutation(ir, op).iter().map(|&axis| entries[axis]).collect::<Vec<_>>();
    let fits = result.shape() == reordered(source.shape()) && result.element() == source.element();
    ensure!(fits, "cannot turn {source} into {result}");
    verify_layout(result, Layout::of(source).map(|layout| Layout { strides: reordered(&layout.strides), ..layout }))
}
