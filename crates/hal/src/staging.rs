//! Bytes on their way between the host and a GPU, whose memory the host cannot map.

use crate::commands::wait_for;
use crate::objects::Objects;
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::hal::host;
use tilery_ir::{Attr, Builder, Value};

/// Room for any scalar.
pub(crate) const BYTES: i64 = 64;

/// A buffer, and an offset in it.
type Place = [Value; 2];

pub(crate) fn allocate(b: &mut Builder, allocator: Value, size: Value) -> Value {
    let allocate = b.op(&host::ALLOCATOR_ALLOCATE).operands(&[allocator, size]);
    allocate.attr(host::STAGING_ATTR, Attr::Unit).value(host::buffer())
}

/// A place from which the host can read what these bytes hold now.
pub(crate) fn readable(b: &mut Builder, objects: &mut Objects, source: Place, bytes: usize) -> Place {
    let Some(staging) = objects.staging(b) else { return source };
    let staged = [staging, b.index(0)];
    let length = b.index(bytes as i64);
    copy(b, objects, source, staged, length);
    staged
}

/// A new buffer that the host can map, with the first bytes of `buffer`.
pub(crate) fn mappable_copy(b: &mut Builder, objects: &mut Objects, buffer: Value, length: Value) -> Value {
    let (allocator, start) = (objects.allocator(b), b.index(0));
    let staged = allocate(b, allocator, length);
    copy(b, objects, [buffer, start], [staged, start], length);
    staged
}

pub(crate) fn store_word(b: &mut Builder, objects: &mut Objects, word: Value, target: Place) {
    let staged = objects.staging(b).map(|staging| [staging, b.index(0)]);
    b.op(&host::BUFFER_STORE).operand(word).operands(&staged.unwrap_or(target)).build();
    if let Some(staged) = staged {
        let length = b.index(4);
        copy(b, objects, staged, target, length);
    }
}

fn copy(b: &mut Builder, objects: &mut Objects, source: Place, target: Place, length: Value) {
    let device = objects.device(b);
    wait_for(b, device, |b, signal| {
        b.op(&host::QUEUE_COPY).operands(&[&[device, signal][..], &source, &target, &[length]].concat()).build();
    });
}
