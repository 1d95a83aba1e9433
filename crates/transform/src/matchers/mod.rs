//! The ops of a script that accept or reject a program's ops, values and sizes.

pub(crate) mod attention;
pub(crate) mod graph;
pub(crate) mod kernel;
pub(crate) mod product;
pub(crate) mod structured;

use crate::interpreter::{Handle, Interpreter, Outcome};
use tilery_dialects::transform::matchers::predicate_name;
use tilery_ir::{Attr, DYNAMIC, Ir, Op, Type, Value};

fn accept_if(run: &Interpreter, op: Op, holds: bool) -> Outcome {
    if holds { Ok(Vec::new()) } else { Err(run.mismatch(op, "does not match")) }
}

pub(crate) fn operation_name(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let (ir, target) = (&*run.payload, run.only(op, &handles[0].ops)?);
    let names = run.script.attr(op, "op_names").and_then(Attr::as_array).unwrap_or_default();
    let fits = |name: &str| name == ir.name(target) || product::does_the_work_of(ir, target, name);
    accept_if(run, op, names.iter().filter_map(Attr::as_str).any(fits))
}

pub(crate) fn has_no_lowering_config(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let attrs = run.payload.attrs(run.only(op, &handles[0].ops)?);
    accept_if(run, op, attrs.get("lowering_config").or(attrs.get("compilation_info")).is_none())
}

pub(crate) fn compare(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let holds = |(left, right): (&Attr, &Attr)| {
        let order = left.as_int()?.cmp(&right.as_int()?);
        Some(match predicate_name(run.script.attr(op, "predicate")?)? {
            "eq" => order.is_eq(),
            "ne" => order.is_ne(),
            "lt" => order.is_lt(),
            "le" => order.is_le(),
            "gt" => order.is_gt(),
            _ => order.is_ge(),
        })
    };
    let (left, right) = (&handles[0].params, &handles[1].params);
    accept_if(run, op, left.len() == right.len() && left.iter().zip(right).all(|pair| holds(pair) == Some(true)))
}

pub(crate) fn dims_equal(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let (sizes, wanted) = (&handles[0].params, run.script.array_attr(op, "expected_values"));
    let fits = |(size, &wanted): (&Attr, &i64)| wanted == -1 || size.as_int() == Some(wanted);
    accept_if(run, op, sizes.len() == wanted.len() && sizes.iter().zip(wanted).all(fits))
}

fn can_cast(from: &Type, to: &Type) -> bool {
    let fits = |(&from, &to): (&i64, &i64)| from == to || from == DYNAMIC || to == DYNAMIC;
    let are_alike = from.is_tensor() && to.is_tensor() && from.element() == to.element() && from.rank() == to.rank();
    from == to || (are_alike && from.shape().iter().zip(to.shape()).all(fits))
}

/// The value's type and, for packed weights, those that it may have had in the source.
fn types_of(ir: &Ir, value: Value) -> Vec<Type> {
    [vec![ir.ty(value).clone()], product::types_before_packing(ir, value)].concat()
}

fn can_cast_value(ir: &Ir, value: Value, to: &Type) -> bool {
    types_of(ir, value).iter().any(|from| can_cast(from, to))
}

pub(crate) fn cast_compatible_type(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let (value, wanted) = (run.only(op, &handles[0].values)?, run.script.attr(op, "target_type"));
    accept_if(run, op, wanted.and_then(Attr::as_type).is_some_and(|wanted| can_cast_value(run.payload, value, wanted)))
}

/// A size that is known only at run time passes no test.
fn accept_size(run: &Interpreter, op: Op, handle: &Handle, test: impl Fn(i64) -> bool) -> Outcome {
    let (value, axis) = (run.only(op, &handle.values)?, run.script.int_attr(op, "dim").unwrap_or_default());
    let fits = |ty: &Type| ty.shape().get(axis as usize).is_some_and(|&size| size != DYNAMIC && test(size));
    let unpacked = product::types_before_packing(run.payload, value);
    accept_if(run, op, if unpacked.is_empty() { fits(run.payload.ty(value)) } else { unpacked.iter().any(fits) })
}

pub(crate) fn dim_bounds(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let [least, most] = ["lower_bound", "upper_bound"].map(|name| run.script.int_attr(op, name));
    accept_size(run, op, &handles[0], |size| (least.unwrap_or(0)..=most.unwrap_or(i64::MAX)).contains(&size))
}

pub(crate) fn dim_is_multiple_of(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let divisor = run.script.int_attr(op, "size").unwrap_or_default();
    accept_size(run, op, &handles[0], |size| size.checked_rem(divisor) == Some(0))
}
