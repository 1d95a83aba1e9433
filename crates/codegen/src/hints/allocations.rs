//! Moves a swizzle between its hint and its allocation.

use super::drop_hint;
use tilery_dialects::iree_codegen::{SWIZZLE_HINT, Swizzle};
use tilery_dialects::memref::layout::is_identity;
use tilery_dialects::memref::{self, views};
use tilery_ir::{Attr, Builder, InsertPoint, Ir, Op, Type, Value};
use tilery_passes::Pass;

/// The attribute that holds an allocation's swizzle.
pub(crate) const SWIZZLE: &str = "iree_codegen.swizzle";

pub(crate) static FLATTEN_SWIZZLED_ALLOCS: Pass = Pass::new(
    "iree-codegen-flatten-swizzle-hint-allocs",
    "Gives an allocation with a swizzle_hint one axis, and its users a view in the old shape",
    |ir, root, _| {
        ir.find_all(root, &SWIZZLE_HINT).into_iter().for_each(|hint| flatten(ir, hint));
        Ok(())
    },
);

pub(crate) static ABSORB_SWIZZLE_HINTS: Pass = Pass::new(
    "iree-codegen-absorb-swizzle-hint-to-alloc",
    "Makes each swizzle_hint an attribute of its allocation, and drops the hints on other memory",
    |ir, root, _| {
        for hint in ir.find_all(root, &SWIZZLE_HINT) {
            if let Some(alloc) = ir.produced_by(ir.operand(hint, 0), &memref::ALLOC) {
                ir.set_attr(alloc, SWIZZLE, swizzle_of(ir, hint));
            }
            drop_hint(ir, hint);
        }
        Ok(())
    },
);

pub(crate) static REINSERT_SWIZZLE_HINTS: Pass = Pass::new(
    "iree-codegen-reinsert-swizzle-hints",
    "Makes each allocation's swizzle a swizzle_hint that all of its accesses go through",
    |ir, root, _| {
        for alloc in ir.find_all(root, &memref::ALLOC) {
            let Some(swizzle) = ir.attr(alloc, SWIZZLE).cloned() else { continue };
            if swizzle.access_elements().is_none() {
                let error = ir.error(alloc, format!("has an {SWIZZLE} that is no swizzle"));
                return Err(error.help("use #iree_codegen.xor_shuffle or #iree_codegen.rotate_rows"));
            }
            ir.remove_attr(alloc, SWIZZLE);
            reinsert(ir, alloc, swizzle);
        }
        Ok(())
    },
);

pub(super) fn swizzle_of(ir: &Ir, hint: Op) -> Attr {
    ir.attr(hint, "swizzle").cloned().expect("the verifier checks the attribute")
}

/// The users of the memory, but for those that free it.
pub(super) fn accessors(ir: &Ir, memory: Value) -> Vec<Op> {
    ir.users(memory).into_iter().filter(|&op| !ir.is(op, &memref::DEALLOC)).collect()
}

/// The same elements along one axis, if the type has several and fixes their places.
fn with_one_axis(ty: &Type) -> Option<Type> {
    let count = ty.element_count().filter(|_| ty.rank() > 1 && is_identity(ty))?;
    Some(ty.with_shape([count]))
}

fn flatten(ir: &mut Ir, hint: Op) {
    let (memory, hinted) = (ir.operand(hint, 0), ir.result(hint));
    let shaped = ir.ty(memory).clone();
    let is_sole_user = ir.produced_by(memory, &memref::ALLOC).is_some() && accessors(ir, memory) == [hint];
    let Some(flat) = with_one_axis(&shaped).filter(|_| is_sole_user) else { return };
    ir.set_type(memory, flat.clone());
    ir.set_type(hinted, flat);
    let point = InsertPoint::after(ir, hint);
    let b = &mut Builder::before(ir, hint);
    let view = expand(&mut b.at(point), hinted, &shaped);
    let expansion = ir.producer(view);
    ir.replace_uses_if(hinted, view, |_, used| Some(used.op) != expansion);
}

fn reinsert(ir: &mut Ir, alloc: Op, swizzle: Attr) {
    let memory = ir.result(alloc);
    let (ty, users, point) = (ir.ty(memory).clone(), accessors(ir, memory), InsertPoint::after(ir, alloc));
    let b = &mut Builder::before(ir, alloc);
    let b = &mut b.at(point);
    let hint = |b: &mut Builder, flat: Value| {
        let ty = b.ty(flat).clone();
        b.op(&SWIZZLE_HINT).operand(flat).attr("swizzle", swizzle).value(ty)
    };
    let view = match with_one_axis(&ty) {
        Some(flat) => {
            let flat = b.op(&views::COLLAPSE_SHAPE).operand(memory).attr("reassociation", one_group(&ty)).value(flat);
            let hinted = hint(b, flat);
            expand(b, hinted, &ty)
        }
        None if ty.rank() == 1 => hint(b, memory),
        None => return,
    };
    ir.replace_uses_if(memory, view, |_, used| users.contains(&used.op));
}

fn expand(b: &mut Builder, flat: Value, ty: &Type) -> Value {
    let expansion = b.op(&views::EXPAND_SHAPE).operand(flat).attr("reassociation", one_group(ty));
    expansion.attr("static_output_shape", Attr::i64_array(ty.shape().to_vec())).value(ty.clone())
}

fn one_group(ty: &Type) -> Attr {
    Attr::array([Attr::array(0..ty.rank() as i64)])
}
