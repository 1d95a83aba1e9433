//! The `tensor` dialect. These are the core ops, which every phase up to code generation understands.

mod build;
mod fold;
pub mod imported;
pub mod indexed;
mod syntax;
mod verify;

pub use build::{
    Slice, SliceOperands, concat, dim, empty, empty_like, extract, extract_slice, from_elements, insert_slice, pad,
    padding_value,
};
pub use syntax::{DYNAMIC_INDEX_LIST, DYNAMIC_INDEX_TUPLE};
pub use verify::{kept_axes, verify_index_list, verify_slice};

use tilery_ir::definition::{ANY, AttrKind, AttrSpec, INDEX, Port, TENSOR, TypeRule};
use tilery_ir::definition::{attr, element_of, many, one, optional_attr, same_as};
use tilery_ir::{Dialect, OpDef, Traits, Type};

pub const SLICE_ATTRS: &[AttrSpec] = &[
    attr("static_offsets", AttrKind::I64Array),
    attr("static_sizes", AttrKind::I64Array),
    attr("static_strides", AttrKind::I64Array),
];

const INSERTED: &[Port] =
    &[one("source", TENSOR), one("dest", TENSOR), many("offsets", INDEX), many("sizes", INDEX), many("strides", INDEX)];
const INSERTION_FORMAT: &str = "$source `into` $dest custom<DynamicIndexList>($offsets, $static_offsets) ` ` \
    custom<DynamicIndexList>($sizes, $static_sizes) ` ` custom<DynamicIndexList>($strides, $static_strides) \
    attr-dict `:` type($source) `into` type($dest)";

const ANY_TENSOR: TypeRule = TypeRule::Such("a tensor", |ty| ty.is_tensor() || matches!(ty, Type::UnrankedTensor(_)));

crate::define_ops! { OPS:
    EMPTY = OpDef::new("tensor.empty", "A tensor with a shape and undefined contents")
        .pure()
        .operands(&[many("dynamicSizes", INDEX)])
        .results(&[one("result", TENSOR)])
        .format("`(` $dynamicSizes `)` attr-dict `:` type($result)")
        .verify(|ir, op| verify::dynamic_sizes(ir, op, "dynamicSizes"));
    DIM = OpDef::new("tensor.dim", "A tensor's size along an axis")
        .pure()
        .operands(&[one("source", ANY_TENSOR), one("index", INDEX)])
        .results(&[one("result", INDEX)])
        .format("attr-dict $source `,` $index `:` type($source)")
        .fold(fold::dim);
    EXTRACT = OpDef::new("tensor.extract", "One element of a tensor")
        .pure()
        .with(Traits::MAY_TRAP)
        .operands(&[one("tensor", TENSOR), many("indices", INDEX)])
        .results(&[one("result", element_of("tensor"))])
        .format("$tensor `[` $indices `]` attr-dict `:` type($tensor)")
        .verify(|ir, op| verify::indices(ir, op, "tensor"))
        .fold(fold::extract);
    FROM_ELEMENTS = OpDef::new("tensor.from_elements", "A tensor made of scalars, in row-major order")
        .pure()
        .operands(&[many("elements", element_of("result"))])
        .results(&[one("result", TENSOR)])
        .format("$elements attr-dict `:` type($result)")
        .verify(verify::from_elements)
        .fold(fold::from_elements);
    EXTRACT_SLICE = OpDef::new("tensor.extract_slice", "A strided window of a tensor, perhaps without its unit axes")
        .pure()
        .with(Traits::MAY_TRAP)
        .operands(&[one("source", TENSOR), many("offsets", INDEX), many("sizes", INDEX), many("strides", INDEX)])
        .attrs(SLICE_ATTRS)
        .results(&[one("result", TENSOR)])
        .format("$source custom<DynamicIndexList>($offsets, $static_offsets) ` ` \
                 custom<DynamicIndexList>($sizes, $static_sizes) ` ` custom<DynamicIndexList>($strides, $static_strides) \
                 attr-dict `:` type($source) `to` type($result)")
        .directives(&[DYNAMIC_INDEX_LIST])
        .verify(|ir, op| verify_slice(ir, op, ir.ty(ir.get(op, "source")), ir.ty(ir.result(op))))
        .fold(fold::extract_slice);
    INSERT_SLICE = OpDef::new("tensor.insert_slice", "A tensor with a strided window replaced")
        .pure()
        .with(Traits::MAY_TRAP)
        .operands(INSERTED)
        .attrs(SLICE_ATTRS)
        .results(&[one("result", same_as("dest"))])
        .format(INSERTION_FORMAT)
        .directives(&[DYNAMIC_INDEX_LIST])
        .verify(|ir, op| verify_slice(ir, op, ir.ty(ir.get(op, "dest")), ir.ty(ir.get(op, "source"))))
        .fold(fold::insert_slice);
    PAD = OpDef::new("tensor.pad", "A tensor with a border")
        .pure()
        .with(Traits::SINGLE_BLOCK)
        .operands(&[one("source", TENSOR), many("low", INDEX), many("high", INDEX)])
        .attrs(&[
            attr("static_low", AttrKind::I64Array),
            attr("static_high", AttrKind::I64Array),
            optional_attr("nofold", AttrKind::Unit),
        ])
        .results(&[one("result", TENSOR)])
        .regions(&["region"])
        .format("$source (`nofold` $nofold^)? `low` custom<DynamicIndexList>($low, $static_low) \
                 `high` custom<DynamicIndexList>($high, $static_high) $region attr-dict `:` type($source) `to` type($result)")
        .directives(&[DYNAMIC_INDEX_LIST])
        .verify(verify::pad)
        .fold(fold::pad);
    CONCAT = OpDef::new("tensor.concat", "Tensors joined along an axis")
        .pure()
        .operands(&[many("inputs", TENSOR)])
        .attrs(&[attr("dim", AttrKind::I64)])
        .results(&[one("result", TENSOR)])
        .format("`dim` `(` $dim `)` $inputs attr-dict `:` functional-type($inputs, $result)")
        .verify(verify::concat)
        .fold(fold::concat);
    YIELD = OpDef::new("tensor.yield", "Gives an element's value")
        .terminator()
        .operands(&[one("value", ANY)])
        .parents(&["tensor.pad", "tensor.generate"])
        .format("$value attr-dict `:` type($value)");
}

pub(crate) fn dialect() -> Dialect {
    Dialect { ops: [OPS, imported::IMPORTED_OPS, indexed::INDEXED_OPS].concat(), ..Dialect::default() }
}
