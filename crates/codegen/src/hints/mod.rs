//! The passes that use and remove `swizzle_hint` and `index_hint`.
//!
//! The passes over memory do not see through a hint, so while they run a swizzle is an attribute of its allocation.

mod allocations;
mod multiples;
mod resolve;

pub(crate) use allocations::{ABSORB_SWIZZLE_HINTS, FLATTEN_SWIZZLED_ALLOCS, REINSERT_SWIZZLE_HINTS, SWIZZLE};
pub(crate) use resolve::RESOLVE_SWIZZLE_HINTS;

use tilery_dialects::iree_codegen::INDEX_HINT;
use tilery_ir::{Ir, Op};
use tilery_passes::Pass;

pub(crate) static REMOVE_INDEX_HINTS: Pass =
    Pass::new("iree-codegen-remove-index-hints", "Replaces each index_hint by its index", |ir, root, _| {
        ir.find_all(root, &INDEX_HINT).into_iter().for_each(|hint| drop_hint(ir, hint));
        Ok(())
    });

fn drop_hint(ir: &mut Ir, hint: Op) {
    ir.replace_op(hint, &[ir.operand(hint, 0)]);
}
