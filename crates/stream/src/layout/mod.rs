//! Turns each `stream.resource.pack` into arithmetic.
//!
//! Slices whose sizes are multiples of one run-time quantity form a family, which is packed at compile time in units
//! of that quantity. Families that are never alive together share a lane, and the lanes lie end to end.

mod packing;
#[cfg(test)]
mod tests;

use crate::{alignment, host};
use packing::{Slice, pack};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::stream;
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_ir::{Builder, HashMap, Ir, Op, Value};
use tilery_passes::Pass;

pub static LAYOUT_SLICES: Pass = Pass::new(
    "iree-stream-layout-slices",
    "Gives each slice of an arena an offset, reusing the bytes that were freed last",
    |ir, module, _| {
        let (mut shapes, alignment) = (Shapes::default(), alignment::of_ranges(ir, module));
        for op in host::ops(ir, module) {
            if ir.is(op, &stream::RESOURCE_PACK) {
                let values = lay_out(&mut Builder::before(ir, op), &mut shapes, op, alignment);
                ir.replace_op(op, &values);
            }
        }
        Ok(())
    },
);

#[derive(Default)]
struct Family {
    /// Positions among the op's operands.
    members: Vec<usize>,
    /// Each member, with its size as a multiple of the family's quantity.
    slices: Vec<Slice>,
}

/// The total, and then each offset.
fn lay_out(b: &mut Builder, shapes: &mut Shapes, op: Op, alignment: i64) -> Vec<Value> {
    let (sizes, families) = (b.operands(op).to_vec(), families(b, shapes, op));
    let mut end = b.index(0);
    let mut offsets = vec![end; sizes.len()];
    for lane in lanes(families) {
        let mut longest = None;
        for mut family in lane {
            let unit = family.choose_unit(b, shapes, &sizes, alignment);
            let (starts, total) = pack(&family.slices);
            let mut bytes = |units| {
                let units = b.index(units);
                b.binary(&arith::MULI, unit, units)
            };
            let (starts, length): (Vec<Value>, Value) = (starts.into_iter().map(&mut bytes).collect(), bytes(total));
            for (member, start) in family.members.into_iter().zip(starts) {
                offsets[member] = b.binary(&arith::ADDI, end, start);
            }
            longest = Some(longest.map_or(length, |longest| b.binary(&arith::MAXUI, longest, length)));
        }
        end = b.binary(&arith::ADDI, end, longest.expect("a lane has a family"));
    }
    [vec![end], offsets].concat()
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a.saturating_abs() } else { gcd(b, a.wrapping_rem(b)) }
}

fn families(ir: &Ir, shapes: &mut Shapes, op: Op) -> Vec<Family> {
    let (mut families, mut known) = (Vec::<Family>::new(), HashMap::default());
    for (member, (&size, steps)) in ir.operands(op).iter().zip(ir.array_attr(op, "lifetimes").chunks(2)).enumerate() {
        let size = shapes.size(ir, size);
        let multiple = size.terms().iter().fold(0, |common, &(_, factor)| gcd(common, factor));
        if multiple == 0 {
            continue;
        }
        let quantity =
            Size::from_terms(size.terms().iter().map(|(product, factor)| (product.clone(), factor / multiple)));
        let family = *known.entry(quantity).or_insert_with(|| {
            families.push(Family::default());
            families.len() - 1
        });
        families[family].members.push(member);
        families[family].slices.push(Slice { first: steps[0], last: steps[1], size: multiple });
    }
    families
}

fn lanes(families: Vec<Family>) -> Vec<Vec<Family>> {
    let spans: Vec<Slice> = families.iter().map(Family::span).collect();
    let (chosen, count) = pack(&spans);
    let mut lanes: Vec<Vec<Family>> = (0..count).map(|_| Vec::new()).collect();
    families.into_iter().zip(chosen).for_each(|(family, lane)| lanes[lane as usize].push(family));
    lanes
}

impl Family {
    /// One lane, for as long as any member lives.
    fn span(&self) -> Slice {
        let join = |span: Slice, slice: &Slice| Slice {
            first: span.first.min(slice.first),
            last: span.last.max(slice.last),
            size: 1,
        };
        self.slices.iter().fold(self.slices[0], join)
    }

    /// Returns the bytes of a unit, which are aligned, and states the slices' sizes in units.
    fn choose_unit(&mut self, b: &mut Builder, shapes: &mut Shapes, sizes: &[Value], alignment: i64) -> Value {
        let example = sizes[self.members[0]];
        if shapes.size(b, example).as_constant().is_some() {
            self.slices.iter_mut().for_each(|slice| slice.size = (slice.size - 1) / alignment + 1);
            return b.index(alignment);
        }
        let common = self.slices.iter().fold(0, |common, slice| gcd(common, slice.size));
        self.slices.iter_mut().for_each(|slice| slice.size /= common);
        let units = b.index(self.slices[0].size);
        let unit = b.binary(&arith::DIVUI, example, units);
        if common % alignment == 0 {
            return unit;
        }
        let (padding, mask) = (b.index(alignment - 1), b.index(-alignment));
        let padded = b.binary(&arith::ADDI, unit, padding);
        b.binary(&arith::ANDI, padded, mask)
    }
}
