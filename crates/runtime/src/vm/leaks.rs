//! A check for those who write bytecode: a function must have let go of its refs when it returns.
//!
//! This runtime releases them in any case, but IREE's does so only after a failure.

use super::Ref;
use crate::backtrace::Origin;
use crate::error::{Result, ensure};
use tilery_abi::isa::{MOVE_BIT, REF_BIT};

/// Whether the check is asked for. It applies to modules with a debug database, as compilers write them.
pub fn are_checked(origin: &Origin) -> bool {
    std::env::var_os("TILERY_CHECK_LEAKS").is_some_and(|value| value == "1") && origin.has_locations()
}

/// `refs` are those of a frame that returns the registers `results`.
pub fn check(refs: &[Ref], results: &[u16]) -> Result<()> {
    for (held, index) in refs.iter().zip(0..) {
        let is_released = held.is_null() || results.contains(&(index | REF_BIT | MOVE_BIT));
        ensure!(is_released, "the function leaks the {} in %r{index}", held.type_name());
    }
    Ok(())
}
