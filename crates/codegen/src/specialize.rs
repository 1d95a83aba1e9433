//! Gives a kernel a variant for each list in its `iree_codegen.specialization_ranges`.
//!
//! The variants stand before the general kernel, each with a condition on the workload. Within a variant, a size passes
//! through arithmetic that changes nothing in its range, and from which later passes read that range.

use crate::emit::gcd;
use crate::kernel::{self, Kernel};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::iree_codegen::{self, CONDITION_ATTR, SPECIALIZATION_RANGES, SizeRange};
use tilery_dialects::iree_tensor_ext as ext;
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::symbolic::{Shapes, Size, Symbol};
use tilery_ir::{AffineExpr, AffineMap, AffineOperator, Builder, InsertPoint, Ir, Mapping, Op, Result};
use tilery_passes::Pass;

pub static SPECIALIZE_EXPORTS: Pass = Pass::new(
    "iree-codegen-specialize-exports",
    "Gives a kernel a variant for each of its specialization_ranges, among which the host chooses by the workload",
    |ir, root, _| {
        kernel::exported_functions(ir, root)
            .into_iter()
            .try_for_each(|(export, function)| specialize(ir, export, function))
    },
);

/// Sizes as functions of the workload, each with its range. With none, it always holds.
type Condition = Vec<(AffineExpr, SizeRange)>;

fn specialize(ir: &mut Ir, export: Op, function: Op) -> Result<()> {
    let marked: Vec<Op> =
        ir.descendants(function).into_iter().filter(|&op| ir.attr(op, SPECIALIZATION_RANGES).is_some()).collect();
    let Some(workload) = ir.child_blocks(export).next().map(|count| ir.args(count).len()) else { return Ok(()) };
    let mut conditions: Vec<Condition> = Vec::new();
    for &op in &marked {
        for condition in conditions_of(ir, op, workload)? {
            if !conditions.contains(&condition) {
                conditions.push(condition);
            }
        }
        ir.remove_attr(op, SPECIALIZATION_RANGES);
    }
    // The general kernel is the variant for a list that always holds.
    conditions.truncate(conditions.iter().position(Vec::is_empty).unwrap_or(conditions.len()));
    if let Some(kernel) = Kernel::of(ir, function).filter(|_| !conditions.is_empty()) {
        // A variant's sizes no longer show how they follow from the workload.
        crate::flops::annotate(ir, export, &kernel);
    }
    let (name, mut export, mut function) = (ir.symbol_name(export).unwrap_or_default().to_string(), export, function);
    let last = conditions.len();
    for (number, condition) in conditions.into_iter().enumerate() {
        // Dispatches name the first, so each copy becomes the fallback of its original.
        let stem = if number + 1 == last { format!("{name}_general") } else { format!("{name}_range{}", number + 1) };
        let copies = copy(ir, [export, function], &stem);
        condition.iter().for_each(|(size, range)| confine(ir, function, size, *range));
        let (sizes, ranges): (Vec<_>, Vec<_>) = condition.into_iter().unzip();
        let sizes = AffineMap { symbols: workload, ..AffineMap::new(0, sizes) };
        ir.set_attr(export, CONDITION_ATTR, iree_codegen::workload_condition(sizes, ranges));
        [export, function] = copies;
    }
    Ok(())
}

/// Whether some loop of the op has a dynamic size, and the host can compute each such from its kernel's workload.
/// Outside an executable, nothing speaks against that.
pub fn can_specialize(ir: &Ir, op: Op) -> bool {
    let generic =
        crate::ukernels::has_loops(ir, op).then(|| Generic::of(ir, op)).or_else(|| linalg::as_generic(ir, op));
    let sizes = generic.map_or(Vec::new(), |generic| generic.loop_sizes(ir, &mut Shapes::default()));
    let export = ir.ancestors(op).find_map(|function| kernel::export_of(ir, function));
    let workload = |export: Op| ir.child_blocks(export).next().map_or(0, |count| ir.args(count).len());
    sizes.iter().any(|size| size.as_constant().is_none())
        && export.is_none_or(|export| sizes.iter().all(|size| in_workload(ir, size, workload(export)).is_some()))
}

/// One for each of the op's lists that can hold.
fn conditions_of(ir: &Ir, op: Op, workload: usize) -> Result<Vec<Condition>> {
    let mut shapes = Shapes::default();
    let loops = match ir.results(op).first() {
        _ if crate::ukernels::has_loops(ir, op) => Generic::of(ir, op).loop_sizes(ir, &mut shapes),
        Some(&result) if ir.ty(result).is_tensor() => shapes.dims(ir, result),
        _ => Vec::new(),
    };
    let lists = ir.attr(op, SPECIALIZATION_RANGES).and_then(iree_codegen::range_lists);
    let Some(lists) = lists.filter(|lists| lists.iter().all(|list| list.len() == loops.len())) else {
        let message =
            format!("needs specialization_ranges whose lists have a range for each of its {} loops", loops.len());
        let help = "write them as #util<int.assumption.multi_array[[<umin = 1, umax = 4>, <udiv = 16>, <>]]>";
        return Err(ir.error(op, message).help(help));
    };
    let mut conditions = Vec::new();
    'lists: for list in lists {
        let mut condition = Condition::new();
        for (dim, (size, range)) in
            loops.iter().zip(list).enumerate().filter(|(_, (_, range))| *range != SizeRange::ANY)
        {
            match size.as_constant() {
                Some(size) if range.contains(size) => continue,
                Some(_) => continue 'lists,
                None => {}
            }
            let Some(size) = in_workload(ir, size, workload) else {
                let error = ir.error(op, format!("has a range for loop {dim}, whose size the host cannot know"));
                return Err(error.help("make the size part of the dispatch's workload, or write <> for that loop"));
            };
            let earlier = condition.iter().position(|(known, _)| *known == size).map(|place| condition.remove(place).1);
            let Some(range) = intersection(earlier.unwrap_or(SizeRange::ANY), range) else { continue 'lists };
            condition.push((size, range));
        }
        conditions.push(condition);
    }
    Ok(conditions)
}

/// `None` if it is empty.
fn intersection(a: SizeRange, b: SizeRange) -> Option<SizeRange> {
    let divisor = (a.divisor / gcd(a.divisor, b.divisor)).saturating_mul(b.divisor);
    let both = SizeRange { least: a.least.max(b.least), most: a.most.min(b.most), divisor };
    let (least, most) = both.quotients();
    (least <= most).then_some(both)
}

fn in_workload(ir: &Ir, size: &Size, workload: usize) -> Option<AffineExpr> {
    let ordinal = |symbol: &Symbol| {
        let Symbol::Value(value) = *symbol else { return None };
        let ordinal = usize::try_from(ir.int_attr(ir.produced_by(value, &ext::WORKLOAD_ORDINAL)?, "ordinal")?).ok()?;
        (ordinal < workload).then(|| AffineExpr::symbol(ordinal))
    };
    size.terms().iter().try_fold(AffineExpr::constant(0), |sum, (product, factor)| {
        let times = |term: AffineExpr, symbol| Some(AffineExpr::binary(AffineOperator::Mul, term, ordinal(symbol)?));
        Some(sum + product.iter().try_fold(AffineExpr::constant(*factor), times)?)
    })
}

/// Puts a copy after an export and after its function, under a name that neither's neighbours have.
fn copy(ir: &mut Ir, originals: [Op; 2], stem: &str) -> [Op; 2] {
    let is_free = |name: &String| {
        originals.iter().all(|&op| ir.parent(op).and_then(|table| ir.find_symbol(table, name)).is_none())
    };
    let name = (0..).map(|tries| stem.to_string() + &"_".repeat(tries)).find(is_free).expect("names are unlimited");
    originals.map(|original| {
        let (point, location) = (InsertPoint::after(ir, original), ir.location(original).clone());
        let copy = Builder::new(ir, point, location).clone_op(original, &mut Mapping::default());
        ir.set_attr(copy, "sym_name", name.as_str());
        ir.remove_attr(copy, "ordinal");
        copy
    })
}

/// Makes the range evident, if `size` is one value of the workload.
fn confine(ir: &mut Ir, function: Op, size: &AffineExpr, range: SizeRange) {
    let is_it =
        |ir: &Ir, marker: Op| ir.int_attr(marker, "ordinal").is_some_and(|n| *size == AffineExpr::symbol(n as usize));
    for marker in ir.find_all(function, &ext::WORKLOAD_ORDINAL) {
        if !is_it(ir, marker) {
            continue;
        }
        let (given, (least, most)) = (ir.result(marker), range.quotients());
        let (users, point, location) = (ir.users(given), InsertPoint::after(ir, marker), ir.location(marker).clone());
        let b = &mut Builder::new(ir, point, location);
        let steps = [
            (&arith::DIVUI, range.divisor, 1),
            (&arith::MAXSI, least, -1),
            (&arith::MINSI, most, i64::MAX / range.divisor),
            (&arith::MULI, range.divisor, 1),
        ];
        let confined = match least == most {
            true => b.index(least * range.divisor),
            false => {
                steps.into_iter().filter(|(_, number, idle)| number != idle).fold(given, |value, (def, number, _)| {
                    let number = b.index(number);
                    b.binary(def, value, number)
                })
            }
        };
        ir.replace_uses_if(given, confined, |_, used| users.contains(&used.op));
    }
}
