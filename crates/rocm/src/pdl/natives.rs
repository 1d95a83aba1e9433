//! The constraints and the rewrite that patterns may name.

use super::Entity;
use crate::product;
use tilery_codegen::cooperative;
use tilery_dialects::iree_gpu::Mma;
use tilery_dialects::pdl::{self, APPLY_NATIVE_CONSTRAINT, APPLY_NATIVE_REWRITE, REWRITE};
use tilery_dialects::symbolic::{self, Shapes, Size};
use tilery_dialects::tensor::imported::may_be_equal;
use tilery_ir::{Attr, Ir, Op, Result, Value};

const OP: &str = "operation";
const VALUE: &str = "value";
const ATTR: &str = "attribute";

/// Each with the kinds of its arguments.
type Signatures = &'static [(&'static str, &'static [&'static str])];

const CONSTRAINTS: Signatures = &[
    ("hasAttr", &[OP, ATTR]),
    ("matchContraction", &[OP, ATTR, ATTR]),
    ("matchCastCompatibleType", &[VALUE, "type"]),
    ("dimIsMultipleOf", &[VALUE, ATTR, ATTR]),
    ("dimIsBound", &[VALUE, ATTR, ATTR, ATTR]),
    ("dimsMultipliedIsBound", &[VALUE, ATTR, ATTR, ATTR, ATTR]),
    ("targetHasMma", &[OP, ATTR]),
    ("canLeadKernel", &[OP]),
    ("hostKnowsSizes", &[OP]),
];
const REWRITES: Signatures = &[("annotateOperation", &[OP, ATTR, ATTR])];

/// Refuses an op of a pattern that names no native function, or gives it the wrong handles.
pub(super) fn check_use(script: &Ir, op: Op) -> Result<()> {
    let (what, known) = match script.def(op) {
        def if *def == APPLY_NATIVE_CONSTRAINT => ("constraint", CONSTRAINTS),
        def if *def == APPLY_NATIVE_REWRITE || *def == REWRITE => ("rewrite", REWRITES),
        _ => return Ok(()),
    };
    let Some(name) = script.str_attr(op, "name") else { return Ok(()) };
    let Some((_, kinds)) = known.iter().find(|(other, _)| *other == name) else {
        let names: Vec<&str> = known.iter().map(|(name, _)| *name).collect();
        let error = script.error(op, format!("there is no native {what} '{name}'"));
        return Err(error.help(format!("name one of: {}", names.join(", "))));
    };
    let given = script.operands(op).iter().map(|&handle| script.ty(handle));
    if given.map(|ty| pdl::kind(ty).filter(|_| !pdl::is_range(ty))).eq(kinds.iter().copied().map(Some))
        && script.results(op).is_empty()
    {
        return Ok(());
    }
    Err(script.error(op, format!("'{name}' takes ({}) and gives nothing", kinds.join(", "))))
}

pub(super) fn holds(ir: &Ir, name: &str, arguments: &[Entity]) -> bool {
    let attrs: Vec<&Attr> = arguments.iter().filter_map(Entity::attr).collect();
    let outcome = || match (name, &arguments[0], &attrs[..]) {
        ("hasAttr", &Entity::Op(op), [name]) => Some(ir.attr(op, name.as_str()?).is_some()),
        ("matchContraction", &Entity::Op(op), [elements, maps]) => {
            let (generic, types) = product::plain(ir, op)?;
            Some(Attr::array(generic.maps) == **maps && Attr::array(types) == **elements)
        }
        ("matchCastCompatibleType", &Entity::Value(value), []) => {
            let (found, wanted) = (ir.ty(value), arguments[1].types().pop()?);
            let are_alike = found.is_tensor() && wanted.is_tensor() && found.element() == wanted.element();
            Some(*found == wanted || (are_alike && may_be_equal(found, &wanted)))
        }
        ("dimIsMultipleOf", &Entity::Value(value), [axis, divisor]) => {
            let divisor = divisor.as_int().filter(|&divisor| divisor > 0)?;
            Some(size_along(ir, value, axis)?.terms().iter().all(|(_, factor)| factor % divisor == 0))
        }
        ("dimIsBound" | "dimsMultipliedIsBound", &Entity::Value(value), [axes @ .., least, most]) => {
            let (low, high) = axes.iter().try_fold((1_i64, 1_i64), |(low, high), axis| {
                let (least, most) = tilery_codegen::size_bounds::of_size(ir, &size_along(ir, value, axis)?);
                Some((low.saturating_mul(least), high.saturating_mul(most)))
            })?;
            Some(least.as_int().is_none_or(|least| least <= low) && most.as_int().is_none_or(|most| high <= most))
        }
        ("targetHasMma", &Entity::Op(op), [mma]) => {
            let mma = Mma::of(mma)?;
            Some(crate::targets::gpu_of(ir, op).is_none_or(|gpu| gpu.mmas().contains(&mma)))
        }
        ("canLeadKernel", &Entity::Op(op), []) => Some(cooperative::can_lead(ir, op)),
        ("hostKnowsSizes", &Entity::Op(op), []) => Some(tilery_codegen::specialize::can_specialize(ir, op)),
        _ => None,
    };
    outcome() == Some(true)
}

fn size_along(ir: &Ir, value: Value, axis: &Attr) -> Option<Size> {
    let sizes = ir.ty(value).is_tensor().then(|| symbolic::dims(ir, value))?;
    let axis = axis.as_int()?.try_into().ok()?;
    size_of_loop(ir, value, axis).or_else(|| sizes.into_iter().nth(axis))
}

/// The operands of a product agree on their sizes, but a variant states its ranges only for those of the loops.
fn size_of_loop(ir: &Ir, value: Value, axis: usize) -> Option<Size> {
    let users = ir.users(value);
    let &user = users.first().filter(|first| users.iter().all(|other| other == *first))?;
    let (generic, _) = product::plain(ir, user)?;
    let dim = generic.operands().find(|&(operand, _)| operand == value)?.1.results.get(axis)?.as_dim()?;
    Some(generic.loop_sizes(ir, &mut Shapes::default()).swap_remove(dim))
}

pub(super) fn annotate(ir: &mut Ir, arguments: &[Entity]) -> Result<(), String> {
    let [Entity::Op(op), Entity::Attr(Attr::Str(name)), Entity::Attr(value)] = arguments else {
        return Err("needs a string as the name of the attribute".into());
    };
    ir.set_attr(*op, name.to_string(), value.clone());
    Ok(())
}
