//! Where a range of a pool or an arena may start.

use tilery_dialects::iree_gpu::VULKAN_BINDING_ALIGNMENT;
use tilery_dialects::stream::ALIGNMENT;
use tilery_dialects::target::Target;
use tilery_ir::{Ir, Op};

/// In bytes, on any device of the module's target.
pub(crate) fn of_ranges(ir: &Ir, module: Op) -> i64 {
    if Target::of(ir, module).is_vulkan() { VULKAN_BINDING_ALIGNMENT as i64 } else { ALIGNMENT }
}
