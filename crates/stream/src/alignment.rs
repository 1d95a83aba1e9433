//! Where a range of a pool or an arena may start.

use tilery_dialects::iree_gpu::VULKAN_BINDING_ALIGNMENT;
use tilery_dialects::stream::ALIGNMENT;
use tilery_dialects::variants;
use tilery_ir::{Ir, Op};

/// In bytes, on any device of the module's targets.
pub(crate) fn of_ranges(ir: &Ir, module: Op) -> i64 {
    if variants::include_vulkan(ir, module) { VULKAN_BINDING_ALIGNMENT as i64 } else { ALIGNMENT }
}
