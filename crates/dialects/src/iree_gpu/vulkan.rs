//! Any device with a Vulkan driver, as a target.

use super::{GPU_TARGET, Gpu, TARGET_INFO, TARGET_WGP};
use tilery_ir::{Attr, Attrs};

/// As `--target` spells it.
pub const VULKAN: &str = "vulkan";
pub(super) const VULKAN_BACKEND: &str = "vulkan-spirv";
pub const VULKAN_FORMAT: &str = "vulkan-spirv-fb";

/// The most that a device may ask of the offset of a storage buffer.
pub const VULKAN_BINDING_ALIGNMENT: usize = 256;
/// The 32-bit push constants that every device has room for.
pub const VULKAN_PUSH_CONSTANTS: usize = 32;

impl Gpu {
    /// Its subgroup sizes only round the number of a workgroup's threads: no kernel may count on them.
    pub fn vulkan() -> Self {
        let limits = Attrs::default()
            .with("compute", "fp64|fp32|fp16|int64|int32|int16|int8")
            .with("storage", "b64|b32|b16|b8")
            .with("subgroup", "none")
            .with("subgroup_size_choices", Attr::i64_array([32, 64]))
            .with("max_workgroup_sizes", Attr::i64_array([256, 256, 64]))
            .with("max_thread_count_per_workgroup", 256)
            .with("max_workgroup_memory_bytes", 32 << 10)
            .with("max_workgroup_counts", Attr::i64_array([u16::MAX.into(); 3]));
        let info = Attrs::default().with("arch", VULKAN).with("features", "").with("wgp", TARGET_WGP.attr(limits));
        Self { format: VULKAN_FORMAT.into(), configuration: Attrs::default().with(TARGET_INFO, GPU_TARGET.attr(info)) }
    }

    pub fn is_vulkan(&self) -> bool {
        self.format == VULKAN_FORMAT
    }
}
