//! Turns a trace of tensors into one of views.

use super::sizes::Sizes;
use tilery_dialects::{complex, flow, hal, stream};
use tilery_ir::{Attr, Builder, Op, Result, Type};

pub(super) fn convert(b: &mut Builder, sizes: &mut Sizes, op: Op) -> Result<Op> {
    let (tensors, all_dims) = (b.port(op, "values").to_vec(), b.port(op, "value_dims").to_vec());
    let (lengths, dims) = (sizes.of_port(b, op, "values", "value_dims")?, flow::dims_of(b, &tensors, &all_dims));
    let mut views = Vec::new();
    for (position, &tensor) in tensors.iter().enumerate() {
        let stated = b.attr(op, flow::SHOWN_AS_ATTR).and_then(Attr::as_array).and_then(|all| all.get(position));
        let shown = shown_type(b.ty(tensor), stated.and_then(Attr::as_type));
        let export = b.op(&stream::TENSOR_EXPORT).operand(tensor).operands(dims[position]).operand(lengths[position]);
        views.push(export.attr("encoding", shown).value(hal::buffer_view()));
    }
    let key = b.str_attr(op, "key").unwrap_or_default().to_string();
    Ok(b.op(&stream::TENSOR_TRACE).attr("key", key).operands(&views).build())
}

/// With the stated element type, if the bytes are those of such a tensor.
fn shown_type(held: &Type, stated: Option<&Type>) -> Type {
    let element = stated.unwrap_or(held.element());
    let whole = Type::tensor(&held.shape()[..held.rank().saturating_sub(1)], element.clone());
    if complex::interleaved(&whole).as_ref() == Some(held) {
        whole
    } else if element.storage_bytes() == held.element().storage_bytes() {
        hal::viewable(&held.with_element(element.clone()))
    } else {
        hal::viewable(held)
    }
}
