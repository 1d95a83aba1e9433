//! Drops the sign from integer types. Ops say how they read their operands, so nothing computes differently.

use super::retype::{changed, changed_attr, retype};
use tilery_ir::{Attr, Signedness, Type};
use tilery_passes::Pass;

pub static CONVERT_TO_SIGNLESS: Pass = Pass::new(
    "tilery-convert-to-signless",
    "Makes integer types signless, and records the signs that callers see",
    |ir, root, _| {
        retype(ir, root, without_sign);
        Ok(())
    },
);

fn without_sign(element: &Type) -> Option<Type> {
    match element {
        Type::Int(bits, Signedness::Signed | Signedness::Unsigned) => Some(Type::int(*bits)),
        _ => None,
    }
}

/// `None` if the type has no sign.
pub(super) fn signless(ty: &Type) -> Option<Type> {
    changed(ty, without_sign)
}

pub(super) fn signless_attr(attr: &Attr) -> Option<Attr> {
    changed_attr(attr, without_sign)
}
