//! A physical device: what is known of it before it is set up, and whether a kernel fits it.

use super::container::Export;
use super::features::{Features, Support, uses_subgroups};
use super::instance::Instance;
use super::shader::Shader;
use ash::vk;
use std::ops::RangeInclusive;
use tilery_runtime::driver::Description;

pub struct Adapter {
    pub instance: &'static Instance,
    pub handle: vk::PhysicalDevice,
    pub description: Description,
    pub kind: vk::PhysicalDeviceType,
    pub has_version_1_3: bool,
    pub limits: vk::PhysicalDeviceLimits,
    pub support: Support,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    /// Whether the host is to reach buffers only through copies, even where it could map them.
    pub prefers_staging: bool,
    /// Whether it is lavapipe, which cuts long loops short.
    pub limits_loops: bool,
    pub queue_family: u32,
    pub timestamp_bits: u32,
    subgroup_sizes: RangeInclusive<u32>,
    /// How many subgroups a workgroup can have when a pipeline chooses their size, if it can choose.
    most_chosen_subgroups: Option<u32>,
}

impl Adapter {
    /// The error says why it is of no use.
    pub fn new(instance: &'static Instance, handle: vk::PhysicalDevice, always_stages: bool) -> Result<Self, String> {
        let api = &instance.api;
        // SAFETY: the handle is the instance's.
        let (properties, memory, families) = unsafe {
            (
                api.get_physical_device_properties(handle),
                api.get_physical_device_memory_properties(handle),
                api.get_physical_device_queue_family_properties(handle),
            )
        };
        let name = properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned();
        if properties.api_version < vk::API_VERSION_1_2 {
            return Err(format!("{name} lacks Vulkan 1.2"));
        }
        let family = families.iter().position(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE));
        let family = family.ok_or_else(|| format!("{name} has no queue for compute shaders"))?;
        let has_version_1_3 = properties.api_version >= vk::API_VERSION_1_3;

        let mut present = Features::default();
        let mut v11 = vk::PhysicalDeviceVulkan11Properties::default();
        let mut v12 = vk::PhysicalDeviceVulkan12Properties::default();
        let mut v13 = vk::PhysicalDeviceVulkan13Properties::default();
        let mut features =
            vk::PhysicalDeviceFeatures2::default().push_next(&mut present.v11).push_next(&mut present.v12);
        let mut details = vk::PhysicalDeviceProperties2::default().push_next(&mut v11).push_next(&mut v12);
        if has_version_1_3 {
            (features, details) = (features.push_next(&mut present.v13), details.push_next(&mut v13));
        }
        // SAFETY: the device's version has all these structures.
        unsafe {
            api.get_physical_device_features2(handle, &mut features);
            api.get_physical_device_properties2(handle, &mut details);
        }
        present.v10 = features.features;

        let heaps = memory.memory_heaps_as_slice().iter();
        let local = heaps.filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
        let most_bytes = local.map(|heap| heap.size).max().unwrap_or(0).min(v11.max_memory_allocation_size);
        let can_choose = present.v13.subgroup_size_control != 0
            && v13.required_subgroup_size_stages.contains(vk::ShaderStageFlags::COMPUTE);
        let (kind, limits) = (properties.device_type, properties.limits);
        Ok(Self {
            instance,
            handle,
            description: Description {
                ids: &["vulkan"],
                name,
                architecture: "vulkan".into(),
                most_bytes,
                most_workgroups: limits.max_compute_work_group_count,
                is_simulated: false,
            },
            kind,
            has_version_1_3,
            limits,
            support: Support::new(&present, v11.subgroup_supported_operations, &v12),
            memory,
            prefers_staging: kind == vk::PhysicalDeviceType::DISCRETE_GPU || always_stages,
            limits_loops: v12.driver_id == vk::DriverId::MESA_LLVMPIPE,
            queue_family: family as u32,
            timestamp_bits: families[family].timestamp_valid_bits,
            subgroup_sizes: if can_choose {
                v13.min_subgroup_size..=v13.max_subgroup_size
            } else {
                v11.subgroup_size..=v11.subgroup_size
            },
            most_chosen_subgroups: can_choose.then_some(v13.max_compute_workgroup_subgroups),
        })
    }

    /// Returns the size of subgroups that its pipeline must ask for, if any. The error says what the kernel needs.
    pub fn admit(&self, export: &Export, shader: &Shader) -> Result<Option<u32>, String> {
        let ([major, minor], latest) = (shader.version, if self.has_version_1_3 { 6 } else { 5 });
        if major != 1 || minor > latest {
            return Err(format!("needs SPIR-V {major}.{minor}, and the device takes up to 1.{latest}"));
        }
        self.support.check(shader)?;
        let (limits, size) = (&self.limits, export.workgroup_size.map(u64::from));
        let threads = size.into_iter().fold(1, u64::saturating_mul);
        let (bindings, constant_bytes) =
            (export.kernel.writes.len() as u64 + u64::from(shader.has_status), 4 * export.kernel.constants as u64);
        let [most_x, most_y, most_z] = limits.max_compute_work_group_size;
        let (most_threads, most_shared) =
            (limits.max_compute_work_group_invocations, limits.max_compute_shared_memory_size);
        let most_bindings = limits.max_per_stage_descriptor_storage_buffers;
        for (needed, what, limit, most) in [
            (threads, "threads in a workgroup", "maxComputeWorkGroupInvocations", most_threads),
            (size[0], "threads in x", "maxComputeWorkGroupSize[0]", most_x),
            (size[1], "threads in y", "maxComputeWorkGroupSize[1]", most_y),
            (size[2], "threads in z", "maxComputeWorkGroupSize[2]", most_z),
            (shader.workgroup_bytes, "bytes of workgroup memory", "maxComputeSharedMemorySize", most_shared),
            (constant_bytes, "bytes of push constants", "maxPushConstantsSize", limits.max_push_constants_size),
            (bindings, "bindings", "maxPerStageDescriptorStorageBuffers", most_bindings),
            (bindings, "bindings", "maxDescriptorSetStorageBuffers", limits.max_descriptor_set_storage_buffers),
        ] {
            if needed > u64::from(most) {
                return Err(format!("needs {needed} {what}, and the device's {limit} is {most}"));
            }
        }
        let Some(assumed) = export.subgroup_size.filter(|_| uses_subgroups(shader)) else { return Ok(None) };
        let sizes = &self.subgroup_sizes;
        if !assumed.is_power_of_two() || !sizes.contains(&assumed) {
            let (least, most) = (sizes.start(), sizes.end());
            return Err(format!("needs subgroups of {assumed}, and the device's have from {least} to {most} threads"));
        }
        match self.most_chosen_subgroups {
            Some(most) if threads.div_ceil(assumed.into()) > u64::from(most) => {
                Err(format!("needs more subgroups than the device's maxComputeWorkgroupSubgroups, which is {most}"))
            }
            choice => Ok(choice.map(|_| assumed)),
        }
    }
}
