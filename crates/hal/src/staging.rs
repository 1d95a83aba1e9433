//! Single values on their way between the host and a GPU, whose memory the host cannot map.

use crate::commands::wait_for;
use crate::objects::Objects;
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::hal::host;
use tilery_ir::{Builder, Value};

/// Room for any scalar.
pub(crate) const BYTES: i64 = 64;

/// A buffer, and an offset in it.
type Place = [Value; 2];

/// A place from which the host can read what these bytes hold now.
pub(crate) fn readable(b: &mut Builder, objects: &mut Objects, source: Place, bytes: usize) -> Place {
    let Some(staging) = objects.staging(b) else { return source };
    let staged = [staging, b.index(0)];
    copy(b, objects, source, staged, bytes);
    staged
}

pub(crate) fn store_word(b: &mut Builder, objects: &mut Objects, word: Value, target: Place) {
    let staged = objects.staging(b).map(|staging| [staging, b.index(0)]);
    b.op(&host::BUFFER_STORE).operand(word).operands(&staged.unwrap_or(target)).build();
    if let Some(staged) = staged {
        copy(b, objects, staged, target, 4);
    }
}

fn copy(b: &mut Builder, objects: &mut Objects, source: Place, target: Place, bytes: usize) {
    let (device, length) = (objects.device(b), b.index(bytes as i64));
    wait_for(b, device, |b, signal| {
        b.op(&host::QUEUE_COPY).operands(&[&[device, signal][..], &source, &target, &[length]].concat()).build();
    });
}
