//! Barriers and transfers, from the conversion of tensors until work is placed on devices.

use super::BYTES;
use tilery_ir::definition::{AttrKind, INDEX, attr, one};
use tilery_ir::{OpDef, Traits};

crate::define_ops! { PLACEMENT_OPS:
    ASYNC_BARRIER = OpDef::new("stream.async.barrier", "A value that is finished on a device before later work starts")
        .with(Traits::ERASABLE)
        .operands(&[one("source", BYTES), one("size", INDEX)])
        .results(&[one("result", BYTES)])
        .attrs(&[attr("target", AttrKind::Any)])
        .format("$source `:` type($result) `{` $size `}` `on` $target attr-dict-with-keyword");
    ASYNC_TRANSFER = OpDef::new("stream.async.transfer", "A value on a device")
        .with(Traits::ERASABLE)
        .operands(&[one("source", BYTES), one("size", INDEX)])
        .results(&[one("result", BYTES)])
        .attrs(&[attr("target", AttrKind::Any)])
        .format("$source `:` type($result) `{` $size `}` `to` $target attr-dict-with-keyword");
}
