//! The `linalg` dialect. `linalg.generic` is the one form in which computation is optimised and compiled.

pub mod aggregate;
mod attention;
mod body;
pub mod destination;
mod generic;
mod named;
mod packed;
mod selection;
mod structure;
mod syntax;
mod verify;
pub mod winograd;

pub use attention::Attention;
pub use body::{index_expr, inline_body};
pub use generic::{Generic, IteratorKind, elementwise, fill, filled, index, inputs, outputs, yield_values};
pub use named::as_generic;
pub use packed::PackedWeights;
pub use selection::{Selection, Tie, slice_within, splat_of};
pub use structure::{
    Contraction, SMALL_WEIGHTS_ATTR, SMALL_WEIGHTS_LIMIT, Tiling, View, WIDEST_PANEL, combiners, is_zero,
    neutral_element, yielded,
};
pub use syntax::{INS_OUTS, RESULT_TYPES};
pub use verify::verify_structured;

use tilery_ir::definition::{ANY, AttrKind, INDEX, Port, attr, many, one, optional_attr};
use tilery_ir::{Attr, Dialect, OpDef, ParametricDef, Traits};

pub static ITERATOR_TYPE: ParametricDef =
    ParametricDef::new("linalg.iterator_type", "Whether a loop is parallel or a reduction")
        .params(&[attr("value", AttrKind::OneOf(&["parallel", "reduction"]))])
        .format("`<` $value `>`");

/// On a reduction, the steps of each reduction loop that one partial result takes in.
pub const SPLIT_ATTR: &str = "iree_linalg_ext.split_reduction";
/// On the reduction of a split's tiles, if they are padded, and on that of their results. Neither the padding nor the
/// second reduction is work that the source asks for, so profiles leave them out.
pub const PADDED_TILES_ATTR: &str = "tilery.padded_tiles";
pub const PARTIAL_RESULTS_ATTR: &str = "tilery.partial_results";

pub const STRUCTURED_OPERANDS: &[Port] = &[many("inputs", ANY), many("outputs", ANY)];
pub const STRUCTURED_RESULTS: &[Port] = &[many("result_tensors", ANY)];

pub const MAPS: AttrKind = AttrKind::Such("an array of affine maps", |maps| {
    maps.as_array().is_some_and(|maps| maps.iter().all(|map| map.as_map().is_some()))
});

pub(crate) const ITERATORS: AttrKind = AttrKind::Such("an array of \"parallel\" and \"reduction\"", |kinds| {
    kinds.as_array().is_some_and(|kinds| kinds.iter().all(|kind: &Attr| kind.as_instance(&ITERATOR_TYPE).is_some()))
});

crate::define_ops! { OPS:
    GENERIC = OpDef::new("linalg.generic", "A nest of loops over tensors, with a scalar body")
        .with(Traits::RECURSIVE_EFFECTS.and(Traits::SINGLE_BLOCK).and(Traits::SELF_CONTAINED))
        .operands(STRUCTURED_OPERANDS)
        .results(STRUCTURED_RESULTS)
        .attrs(&[
            attr("indexing_maps", MAPS),
            attr("iterator_types", ITERATORS),
            optional_attr("doc", AttrKind::Str),
            optional_attr("library_call", AttrKind::Str),
        ])
        .regions(&["region"])
        .format("custom<GenericHead>() $region custom<ResultTypes>(type($result_tensors))")
        .directives(&[syntax::GENERIC_HEAD, RESULT_TYPES])
        .verify(verify::generic);
    FILL = OpDef::new("linalg.fill", "A tensor with one value everywhere")
        .pure()
        .with(Traits::SINGLE_BLOCK)
        .operands(STRUCTURED_OPERANDS)
        .results(STRUCTURED_RESULTS)
        .regions(&["region"])
        .format("attr-dict custom<InsOuts>() custom<FillBody>() custom<ResultTypes>(type($result_tensors))")
        .directives(&[INS_OUTS, syntax::FILL_BODY, RESULT_TYPES])
        .verify(verify::fill);
    INDEX_OP = OpDef::new("linalg.index", "The position in one of the enclosing op's loops")
        .pure()
        .attrs(&[attr("dim", AttrKind::I64)])
        .results(&[one("result", INDEX)])
        .format("$dim attr-dict `:` type($result)")
        .verify(verify::index);
    YIELD = OpDef::new("linalg.yield", "Gives the elements of the enclosing op's results")
        .terminator()
        .operands(&[many("values", ANY)])
        .format("attr-dict ($values^ `:` type($values))?");
}

pub(crate) fn dialect() -> Dialect {
    let ops = OPS.iter().chain(aggregate::AGGREGATE_OPS).chain(winograd::WINOGRAD_OPS);
    let ops = ops.copied().chain(named::definitions()).collect();
    Dialect { ops, attrs: vec![&ITERATOR_TYPE, &named::TYPE_FN, &named::ELEMENTWISE_KIND], ..Dialect::default() }
}
