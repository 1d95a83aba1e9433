//! Ranges of sizes for which a kernel has a variant, and how the host chooses among the variants.

use crate::affine;
use crate::arith::{self, ArithBuilder, IntPredicate};
use crate::hal::executable::EXPORT;
use crate::hints::INT_ASSUMPTION;
use tilery_ir::definition::{AttrKind, Verdict, attr};
use tilery_ir::parse::Parser;
use tilery_ir::print::Printer;
use tilery_ir::{AffineAtom, AffineMap, Attr, Attrs, Builder, Dialect, Ir, Op, ParametricDef, Result, Value, ensure};

/// On an op, a [`RANGE_LISTS`]: for each variant, a range for each of the op's loops.
pub const SPECIALIZATION_RANGES: &str = "iree_codegen.specialization_ranges";
/// On an export, a [`WORKLOAD_CONDITION`]. Where that fails, a dispatch falls back on the next export.
pub const CONDITION_ATTR: &str = "tilery.condition";

pub static RANGE_LISTS: ParametricDef =
    ParametricDef::new("util.int.assumption.multi_array", "Lists of bounds and divisors of unsigned integers")
        .enclosed()
        .params(&[attr(
            "lists",
            AttrKind::Custom(
                |parser| parser.delimited("[", "]", parse_ranges).map(Attr::array),
                |printer, lists| printer.delimited("[", "]", lists.as_array().unwrap_or_default(), print_ranges),
            ),
        )])
        .format("`` $lists");

pub static WORKLOAD_CONDITION: ParametricDef =
    ParametricDef::new("tilery.workload_condition", "Sizes that follow from a workload, and a range for each")
        .params(&[
            attr("sizes", AttrKind::Such("an affine map", |sizes| sizes.as_map().is_some())),
            attr("ranges", AttrKind::Custom(parse_ranges, print_ranges)),
        ])
        .format("`<` $sizes `in` ` ` $ranges `>`");

fn parse_ranges(parser: &mut Parser) -> Result<Attr> {
    parser.delimited("[", "]", |parser| parser.attr_of_kind(AttrKind::Stripped(&INT_ASSUMPTION))).map(Attr::array)
}

fn print_ranges(printer: &mut Printer, ranges: &Attr) {
    let print = |printer: &mut Printer, range| printer.attr_of_kind(AttrKind::Stripped(&INT_ASSUMPTION), range);
    printer.delimited("[", "]", ranges.as_array().unwrap_or_default(), print);
}

/// The multiples of `divisor` from `least` to `most`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SizeRange {
    pub least: i64,
    pub most: i64,
    pub divisor: i64,
}

impl SizeRange {
    pub const ANY: Self = Self { least: 0, most: i64::MAX, divisor: 1 };

    /// Unsigned bounds beyond any size are cut to the largest.
    fn read(attr: &Attr) -> Option<Self> {
        let range = attr.as_instance(&INT_ASSUMPTION)?;
        let bound = |name: &str| range.get(name)?.as_int().map(|value| if value < 0 { i64::MAX } else { value });
        let (least, most) = (bound("umin").unwrap_or(0), bound("umax").unwrap_or(i64::MAX));
        Some(Self { least, most, divisor: bound("udiv").unwrap_or(1).max(1) })
    }

    fn to_attr(self) -> Attr {
        let unsigned = tilery_ir::Type::Int(64, tilery_ir::Signedness::Unsigned);
        let mut params = Attrs::default();
        for (name, value, usual) in [("umin", self.least, 0), ("umax", self.most, i64::MAX), ("udiv", self.divisor, 1)]
        {
            if value != usual {
                params.set(name, Attr::int(value, unsigned.clone()));
            }
        }
        INT_ASSUMPTION.attr(params)
    }

    pub fn contains(self, size: i64) -> bool {
        (self.least..=self.most).contains(&size) && size % self.divisor == 0
    }

    /// The least and the greatest quotient by the divisor. The range is empty if they cross.
    pub fn quotients(self) -> (i64, i64) {
        (self.least / self.divisor + i64::from(self.least % self.divisor != 0), self.most / self.divisor)
    }
}

/// The lists in a [`RANGE_LISTS`].
pub fn range_lists(attr: &Attr) -> Option<Vec<Vec<SizeRange>>> {
    let lists = attr.as_instance(&RANGE_LISTS)?.get("lists")?.as_array()?;
    lists.iter().map(|list| list.as_array()?.iter().map(SizeRange::read).collect()).collect()
}

/// The symbols of `sizes` are the workload.
pub fn workload_condition(sizes: AffineMap, ranges: impl IntoIterator<Item = SizeRange>) -> Attr {
    let ranges = Attr::array(ranges.into_iter().map(SizeRange::to_attr));
    WORKLOAD_CONDITION.attr(Attrs::default().with("sizes", sizes).with("ranges", ranges))
}

fn condition_of(ir: &Ir, export: Op) -> Option<(AffineMap, Vec<SizeRange>)> {
    let condition = ir.attr(export, CONDITION_ATTR)?.as_instance(&WORKLOAD_CONDITION)?;
    let ranges = condition.get("ranges")?.as_array()?.iter().map(SizeRange::read).collect::<Option<_>>()?;
    Some((condition.get("sizes")?.as_map()?.clone(), ranges))
}

pub(crate) fn verify_condition(ir: &Ir, export: Op) -> Verdict {
    if ir.attr(export, CONDITION_ATTR).is_none() {
        return Ok(());
    }
    let workload = |export: Op| ir.child_blocks(export).next().map(|count| ir.args(count).len());
    let fits = |(sizes, ranges): (AffineMap, Vec<SizeRange>)| {
        sizes.dims == 0 && Some(sizes.symbols) == workload(export) && sizes.results.len() == ranges.len()
    };
    ensure!(
        condition_of(ir, export).is_some_and(fits),
        "needs a condition with a symbol for each value of its workload, and a range for each size"
    );
    let interface = |export: Op| (workload(export), ir.int_attr(export, "constants"), ir.int_attr(export, "bindings"));
    ensure!(
        ir.next(export).is_some_and(|next| ir.is(next, &EXPORT) && interface(next) == interface(export)),
        "has a condition, so an export with the same workload, constants and bindings must follow it"
    );
    Ok(())
}

/// The exports that a dispatch of `export` may run, the last of which has no condition.
pub fn specializations(ir: &Ir, export: Op) -> Vec<Op> {
    std::iter::successors(Some(export), |&export| ir.attr(export, CONDITION_ATTR).and(ir.next(export))).collect()
}

/// Of the values given for each of [`specializations`], builds those of the first whose condition holds.
pub fn select_specialization(b: &mut Builder, workload: &[Value], mut offers: Vec<(Op, Vec<Value>)>) -> Vec<Value> {
    let (_, general) = offers.pop().expect("there is an export");
    offers.into_iter().rfold(general, |later, (export, values)| {
        let applies = condition_holds(b, export, workload);
        values.into_iter().zip(later).map(|(this, other)| b.select(applies, this, other)).collect()
    })
}

fn condition_holds(b: &mut Builder, export: Op, workload: &[Value]) -> Value {
    let (sizes, ranges) = condition_of(b, export).expect("the verifier checks it");
    let variable = |_: &mut Builder, atom: &AffineAtom| match *atom {
        AffineAtom::Symbol(symbol) => workload[symbol],
        _ => unreachable!("the map has only symbols"),
    };
    let mut holds = b.constant(true);
    for (expr, range) in sizes.results.iter().zip(ranges) {
        let size = affine::expand(b, expr, &variable);
        let [least, most, divisor, zero] = [range.least, range.most, range.divisor, 0].map(|number| b.index(number));
        let rest = b.binary(&arith::REMUI, size, divisor);
        for (low, high) in [(least, size), (size, most), (rest, zero)] {
            let is_ordered = b.cmpi(IntPredicate::Ule, low, high);
            holds = b.binary(&arith::ANDI, holds, is_ordered);
        }
    }
    holds
}

pub(super) fn part() -> Dialect {
    Dialect { attrs: vec![&RANGE_LISTS, &WORKLOAD_CONDITION], ..Dialect::default() }
}
