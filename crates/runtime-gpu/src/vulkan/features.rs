//! Which of SPIR-V's capabilities a device has.

use super::shader::{FLOAT_MODES, Shader};
use ash::vk;

/// Its number, its name in SPIR-V, what Vulkan calls the feature, and whether the device has that.
type Capability = (u32, &'static str, &'static str, bool);

/// The features that are turned on, which are those of the device that some capability needs.
#[derive(Clone, Copy, Default)]
pub struct Features {
    pub v10: vk::PhysicalDeviceFeatures,
    pub v11: vk::PhysicalDeviceVulkan11Features<'static>,
    pub v12: vk::PhysicalDeviceVulkan12Features<'static>,
    pub v13: vk::PhysicalDeviceVulkan13Features<'static>,
}

pub struct Support {
    pub enabled: Features,
    capabilities: Vec<Capability>,
    /// For each of [`FLOAT_MODES`], its name and whether it holds for floats of 16, 32 and 64 bits.
    float_modes: [(&'static str, [vk::Bool32; 3]); 5],
}

/// Those of subgroup operations, in the order of the bits of `VkSubgroupFeatureFlags`.
const SUBGROUP_CAPABILITIES: [(u32, &str); 8] = [
    (61, "GroupNonUniform"),
    (62, "GroupNonUniformVote"),
    (63, "GroupNonUniformArithmetic"),
    (64, "GroupNonUniformBallot"),
    (65, "GroupNonUniformShuffle"),
    (66, "GroupNonUniformShuffleRelative"),
    (67, "GroupNonUniformClustered"),
    (68, "GroupNonUniformQuad"),
];

pub fn uses_subgroups(shader: &Shader) -> bool {
    SUBGROUP_CAPABILITIES.iter().any(|(number, _)| shader.capabilities.contains(number))
}

impl Support {
    pub fn new(
        present: &Features,
        subgroups: vk::SubgroupFeatureFlags,
        floats: &vk::PhysicalDeviceVulkan12Properties,
    ) -> Self {
        let (mut enabled, mut capabilities) = (Features::default(), Vec::new());
        macro_rules! enable {
            ($($number:literal $name:literal $feature:literal $version:ident.$field:ident,)*) => {$(
                enabled.$version.$field = present.$version.$field;
                capabilities.push(($number, $name, $feature, present.$version.$field != 0));
            )*};
        }
        enable! {
            9 "Float16" "shaderFloat16" v12.shader_float16,
            10 "Float64" "shaderFloat64" v10.shader_float64,
            11 "Int64" "shaderInt64" v10.shader_int64,
            12 "Int64Atomics" "shaderBufferInt64Atomics" v12.shader_buffer_int64_atomics,
            22 "Int16" "shaderInt16" v10.shader_int16,
            39 "Int8" "shaderInt8" v12.shader_int8,
            4433 "StorageBuffer16BitAccess" "storageBuffer16BitAccess" v11.storage_buffer16_bit_access,
            4434 "StorageUniform16" "uniformAndStorageBuffer16BitAccess" v11.uniform_and_storage_buffer16_bit_access,
            4435 "StoragePushConstant16" "storagePushConstant16" v11.storage_push_constant16,
            4441 "VariablePointersStorageBuffer" "variablePointersStorageBuffer" v11.variable_pointers_storage_buffer,
            4442 "VariablePointers" "variablePointers" v11.variable_pointers,
            4448 "StorageBuffer8BitAccess" "storageBuffer8BitAccess" v12.storage_buffer8_bit_access,
            4449 "UniformAndStorageBuffer8BitAccess" "uniformAndStorageBuffer8BitAccess"
                v12.uniform_and_storage_buffer8_bit_access,
            4450 "StoragePushConstant8" "storagePushConstant8" v12.storage_push_constant8,
            5345 "VulkanMemoryModel" "vulkanMemoryModel" v12.vulkan_memory_model,
            5346 "VulkanMemoryModelDeviceScope" "vulkanMemoryModelDeviceScope" v12.vulkan_memory_model_device_scope,
            6016 "DotProductInputAll" "shaderIntegerDotProduct" v13.shader_integer_dot_product,
            6017 "DotProductInput4x8Bit" "shaderIntegerDotProduct" v13.shader_integer_dot_product,
            6018 "DotProductInput4x8BitPacked" "shaderIntegerDotProduct" v13.shader_integer_dot_product,
            6019 "DotProduct" "shaderIntegerDotProduct" v13.shader_integer_dot_product,
        }
        enabled.v12.shader_subgroup_extended_types = present.v12.shader_subgroup_extended_types;
        enabled.v13.subgroup_size_control = present.v13.subgroup_size_control;
        for (bit, (number, name)) in SUBGROUP_CAPABILITIES.into_iter().enumerate() {
            capabilities.push((number, name, "those subgroup operations", (subgroups.as_raw() >> bit) & 1 == 1));
        }
        macro_rules! modes {
            ($($name:literal $($field:ident)*,)*) => { [$(($name, [$(floats.$field),*])),*] };
        }
        let float_modes = modes! {
            "DenormPreserve"
                shader_denorm_preserve_float16 shader_denorm_preserve_float32 shader_denorm_preserve_float64,
            "DenormFlushToZero" shader_denorm_flush_to_zero_float16
                shader_denorm_flush_to_zero_float32 shader_denorm_flush_to_zero_float64,
            "SignedZeroInfNanPreserve" shader_signed_zero_inf_nan_preserve_float16
                shader_signed_zero_inf_nan_preserve_float32 shader_signed_zero_inf_nan_preserve_float64,
            "RoundingModeRTE"
                shader_rounding_mode_rte_float16 shader_rounding_mode_rte_float32 shader_rounding_mode_rte_float64,
            "RoundingModeRTZ"
                shader_rounding_mode_rtz_float16 shader_rounding_mode_rtz_float32 shader_rounding_mode_rtz_float64,
        };
        for (number, (name, widths)) in (4464..).zip(float_modes) {
            capabilities.push((number, name, "that float control", widths != [0; 3]));
        }
        capabilities.extend([(0, "Matrix", "", true), (1, "Shader", "", true)]);
        Self { enabled, capabilities, float_modes }
    }

    /// The error says what the shader needs.
    pub fn check(&self, shader: &Shader) -> Result<(), String> {
        for &number in &shader.capabilities {
            match self.capabilities.iter().find(|known| known.0 == number) {
                Some((.., true)) => {}
                Some((_, name, feature, _)) => return Err(format!("needs {name}, and the device lacks {feature}")),
                None => return Err(format!("needs SPIR-V's capability {number}, which Tilery does not turn on")),
            }
        }
        for &[mode, width] in &shader.float_modes {
            let (name, widths) = self.float_modes[(mode - FLOAT_MODES.start()) as usize];
            if ![16, 32, 64].into_iter().zip(widths).any(|known| known == (width, vk::TRUE)) {
                return Err(format!("needs {name} for floats of {width} bits, and the device lacks that"));
            }
        }
        Ok(())
    }

    /// Answers the questions by which IREE's modules choose among their variants, with a bit for each capability.
    pub fn query(&self, key: &str) -> Option<i64> {
        let names: &[&str] = match key {
            "compute.bitwidths.fp" => &["Float16", "Float64"],
            "compute.bitwidths.int" => &["Int8", "Int16", "Int64"],
            "storage.bitwidths" => &["StorageBuffer8BitAccess", "StorageBuffer16BitAccess"],
            "subgroup.ops" => &["GroupNonUniformShuffle", "GroupNonUniformArithmetic"],
            "dotprod.ops" => &["DotProduct"],
            "coopmatrix.ops" | "address.mode" => &[],
            _ => return None,
        };
        let has = |name: &str| self.capabilities.iter().any(|known| known.1 == name && known.3);
        Some(names.iter().enumerate().map(|(bit, name)| i64::from(has(name)) << bit).sum())
    }
}
