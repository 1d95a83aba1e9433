//! Tensors that are read from, and written to, parameter files.

use super::verify_dims;
use crate::parameter::{KEY, OFFSET, REFERENCE, SCOPE};
use tilery_ir::definition::{AttrKind, INDEX, TENSOR, TypeRule, attr, many, one, same_as};
use tilery_ir::{Attr, OpDef, Traits};

crate::define_ops! { PARAMETER_OPS:
    TENSOR_CONSTANT = OpDef::new("flow.tensor.constant", "A constant tensor or a named parameter")
        .pure()
        .attrs(&[attr("value", AttrKind::Such("dense elements or a named parameter", is_tensor))])
        .results(&[one("result", TypeRule::OfAttr("value"))])
        .format("attr-dict $value")
        .fold(super::tensor_folds::constant);
    /// It is not pure, so that it stays on its side of a write.
    PARAMETER_LOAD = OpDef::new("flow.parameter.load", "Reads a tensor from a parameter, at an offset in bytes")
        .with(Traits::ERASABLE.and(Traits::MAY_TRAP))
        .operands(&[SCOPE, KEY, OFFSET, many("result_dims", INDEX)])
        .results(&[one("result", TENSOR)])
        .format("custom<Reference>($scope, $key) `` `[` $offset `]` `:` type($result) (`{` $result_dims^ `}`)? \
                 attr-dict-with-keyword")
        .directives(&[REFERENCE])
        .verify(|ir, op| verify_dims(ir, op, "result", "result_dims"));
    PARAMETER_WRITE = OpDef::new("flow.parameter.write", "Writes a tensor into a parameter, and passes it on")
        .operands(&[one("source", TENSOR), many("source_dims", INDEX), SCOPE, KEY, OFFSET])
        .results(&[one("result", same_as("source"))])
        .format("$source `->` custom<Reference>($scope, $key) `` `[` $offset `]` `:` type($source) \
                 (`{` $source_dims^ `}`)? attr-dict-with-keyword")
        .directives(&[REFERENCE])
        .verify(|ir, op| verify_dims(ir, op, "source", "source_dims"));
}

pub(super) fn is_tensor(value: &Attr) -> bool {
    crate::util::is_constant(value) && value.ty().is_some_and(|ty| ty.is_tensor())
}
