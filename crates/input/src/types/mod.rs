//! Lowers the element types that machines lack, and the casts of tensors between widths.

mod bitcast;
mod contractions;
mod conversions;
mod dispatches;
mod emulate;
mod parameters;
mod scaling;
mod views;
mod weights;

pub use bitcast::LOWER_BITCASTS;
pub use dispatches::BITCAST_UNSUPPORTED_ELEMENT_TYPES;
pub use emulate::EMULATE_SMALL_FLOATS;
pub use parameters::UNPACK_SUB_BYTE_PARAMETERS;
pub use scaling::EXPAND_SCALING;
pub use views::PACK_SUB_BYTE_VIEWS;
pub use weights::PACK_NARROW_CONSTANTS;

use tilery_dialects::bits::{self, width};
use tilery_ir::{FloatKind, Type};

/// The kind of a float of eight bits or fewer, or of a tensor's elements.
fn small_kind(ty: &Type) -> Option<FloatKind> {
    match *ty.element() {
        Type::Float(kind) if kind.is_small() => Some(kind),
        _ => None,
    }
}
