//! Finds the commands that must wait for earlier ones.

use crate::objects::Objects;
use tilery_dialects::iree_tensor_ext::Access;
use tilery_dialects::stream::{self, BoundRange};
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_ir::{Ir, Op, Traits, Value, ValueOrigin};

/// With more ranges in flight than this, a barrier costs less than comparing them all.
const MOST_IN_FLIGHT: usize = 128;

/// The ranges that a command reads and writes.
pub(crate) fn ranges(ir: &Ir, command: Op) -> Vec<BoundRange> {
    if ir.is(command, &stream::CMD_DISPATCH) {
        return stream::bound_ranges(ir, command);
    }
    let range = |access, resource, offset| BoundRange {
        access,
        resource: ir.get(command, resource),
        offset: ir.get(command, offset),
        length: ir.get(command, "length"),
    };
    if ir.is(command, &stream::CMD_COLLECTIVE) {
        let source = range(Access::ReadOnly, "source", "source_offset");
        let source = BoundRange { length: ir.get(command, "source_length"), ..source };
        return vec![source, range(Access::WriteOnly, "target", "target_offset")];
    }
    let source = ir.is(command, &stream::CMD_COPY).then(|| range(Access::ReadOnly, "source", "source_offset"));
    source.into_iter().chain([range(Access::WriteOnly, "target", "target_offset")]).collect()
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
    start: Size,
    length: Size,
    writes: bool,
}

impl Touch {
    fn new(ir: &Ir, objects: &Objects, shapes: &mut Shapes, range: &BoundRange) -> Self {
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
        let start = offsets.iter().fold(Size::default(), |start, &offset| start + shapes.size(ir, offset));
        let length = shapes.size(ir, range.length);
        Self { resource, origin, start, length, writes: range.access != Access::ReadOnly }
    }

    /// The gap between the two is known not to be negative if it is a constant, or in proportion to a length.
    fn ends_before(&self, other: &Self) -> bool {
        let gap = &other.start - &self.start - &self.length;
        let in_proportion = |length: &Size| match (gap.terms().first(), length.terms().first()) {
            (Some(&(_, of_gap)), Some(&(_, of_length))) => {
                let scaled = |size: &Size, by: i64| -> Vec<_> {
                    size.terms().iter().map(|term| (term.0.clone(), i128::from(term.1) * i128::from(by))).collect()
                };
                of_gap.signum() == of_length.signum() && scaled(&gap, of_length) == scaled(length, of_gap)
            }
            _ => false,
        };
        gap.as_constant().map_or_else(|| in_proportion(&self.length) || in_proportion(&other.length), |gap| gap >= 0)
    }

    fn is_apart_from(&self, other: &Self) -> bool {
        if self.resource == other.resource {
            return self.ends_before(other) || other.ends_before(self);
        }
        let origins = [self.origin, other.origin];
        origins.contains(&Origin::Fresh) && !origins.contains(&Origin::Unknown)
    }

    fn conflicts_with(&self, other: &Self) -> bool {
        (self.writes || other.writes) && !self.is_apart_from(other)
    }
}

/// For each command, whether a barrier must come before it.
pub(crate) fn needed(ir: &Ir, objects: &Objects, commands: &[Op]) -> Vec<bool> {
    let (mut in_flight, mut shapes) = (Vec::<Touch>::new(), Shapes::default());
    let waits = |&command: &Op| {
        let touches: Vec<Touch> =
            ranges(ir, command).iter().map(|range| Touch::new(ir, objects, &mut shapes, range)).collect();
        let waits = in_flight.len() > MOST_IN_FLIGHT
            || stream::meets_other_ranks(ir, command)
            || touches.iter().any(|touch| in_flight.iter().any(|earlier| touch.conflicts_with(earlier)));
        if waits {
            in_flight.clear();
        }
        in_flight.extend(touches);
        waits
    };
    commands.iter().map(waits).collect()
}
