//! Finds the commands that must wait for earlier ones.

use crate::objects::Objects;
use std::ops::Range;
use tilery_dialects::iree_tensor_ext::Access;
use tilery_dialects::stream::{self, BoundRange};
use tilery_ir::{Ir, Op, Traits, Value, ValueOrigin};

/// With more ranges in flight than this, a barrier costs less than comparing them all.
const MOST_IN_FLIGHT: usize = 128;

/// The ranges that a copy or a dispatch reads and writes.
pub(crate) fn ranges(ir: &Ir, command: Op) -> Vec<BoundRange> {
    if !ir.is(command, &stream::CMD_COPY) {
        return stream::bound_ranges(ir, command);
    }
    let range = |access, resource, offset| BoundRange {
        access,
        resource: ir.get(command, resource),
        offset: ir.get(command, offset),
        length: ir.get(command, "length"),
    };
    vec![range(Access::ReadOnly, "source", "source_offset"), range(Access::WriteOnly, "target", "target_offset")]
}

/// The resource under any subviews, and the offsets that add up to the range's start in it.
pub(crate) fn locate(ir: &Ir, range: &BoundRange) -> (Value, Vec<Value>) {
    let (mut resource, mut offsets) = (range.resource, vec![range.offset]);
    while let Some(subview) = ir.produced_by(resource, &stream::RESOURCE_SUBVIEW) {
        resource = ir.get(subview, "source");
        offsets.push(ir.get(subview, "offset"));
    }
    (resource, offsets)
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// Allocated by this call.
    Fresh,
    /// Older than this call.
    Outside,
    Unknown,
}

struct Touch {
    resource: Value,
    origin: Origin,
    bytes: Option<Range<i64>>,
    writes: bool,
}

impl Touch {
    fn new(ir: &Ir, objects: &Objects, range: &BoundRange) -> Self {
        let (resource, offsets) = locate(ir, range);
        let is_argument = |value| match ir.origin(value) {
            ValueOrigin::Argument(block, _) => {
                ir.block_owner(block).is_some_and(|owner| ir.has(owner, Traits::FUNCTION) && ir.body(owner) == block)
            }
            _ => false,
        };
        let origin = match ir.producer(resource) {
            Some(op) if ir.is(op, &stream::RESOURCE_ALLOC) => Origin::Fresh,
            Some(op) if ir.is(op, &stream::TENSOR_IMPORT) && is_argument(ir.operand(op, 0)) => Origin::Outside,
            Some(op) if objects.loads_constant(ir, op) => Origin::Outside,
            _ => Origin::Unknown,
        };
        let sum = |start: i64, value: &Value| start.checked_add(ir.constant_int(*value)?);
        let bytes = offsets.iter().try_fold(0, sum).and_then(|start| Some(start..sum(start, &range.length)?));
        Self { resource, origin, bytes, writes: range.access != Access::ReadOnly }
    }

    fn conflicts_with(&self, other: &Self) -> bool {
        let apart = match (&self.bytes, &other.bytes) {
            _ if self.resource != other.resource => {
                let origins = [self.origin, other.origin];
                origins.contains(&Origin::Fresh) && !origins.contains(&Origin::Unknown)
            }
            (Some(a), Some(b)) => a.end <= b.start || b.end <= a.start,
            _ => false,
        };
        (self.writes || other.writes) && !apart
    }
}

/// For each command, whether a barrier must come before it.
pub(crate) fn needed(ir: &Ir, objects: &Objects, commands: &[Op]) -> Vec<bool> {
    let mut in_flight: Vec<Touch> = Vec::new();
    let waits = |&command: &Op| {
        let touches: Vec<Touch> = ranges(ir, command).iter().map(|range| Touch::new(ir, objects, range)).collect();
        let waits = in_flight.len() > MOST_IN_FLIGHT
            || touches.iter().any(|touch| in_flight.iter().any(|earlier| touch.conflicts_with(earlier)));
        if waits {
            in_flight.clear();
        }
        in_flight.extend(touches);
        waits
    };
    commands.iter().map(waits).collect()
}
