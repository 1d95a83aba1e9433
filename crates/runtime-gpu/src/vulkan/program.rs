//! An executable whose pipelines have been made.

use super::adapter::Adapter;
use super::container::{Executable, Export};
use super::device::Device;
use super::instance::{Outcome, validated};
use super::loop_limit;
use super::shader::Shader;
use crate::frame::unusable;
use ash::vk;
use std::ffi::CString;
use std::sync::Arc;
use tilery_runtime::Result;
use tilery_runtime::driver::{Kernel, Program, error};

pub struct Loaded {
    kernels: Vec<Kernel>,
    /// One for each kernel.
    pub pipelines: Vec<Pipeline>,
}

impl Loaded {
    /// The constants specialise the shaders, each under its place as its id.
    pub fn new(device: &Arc<Device>, code: &[u8], constants: &[u8]) -> Result<Self> {
        let Executable { shaders, exports } = Executable::read(code).map_err(unusable)?;
        let mut loaded = Self { kernels: Vec::new(), pipelines: Vec::new() };
        for export in exports {
            let shader = &shaders[export.shader];
            let subgroup_size = admit(&device.adapter, &export, shader)?;
            loaded.pipelines.push(Pipeline::new(device, &export.kernel, shader, subgroup_size, constants)?);
            loaded.kernels.push(export.kernel);
        }
        Ok(loaded)
    }
}

/// As [`Adapter::admit`], with the names of the device and the kernel.
pub fn admit(adapter: &Adapter, export: &Export, shader: &Shader) -> Result<Option<u32>> {
    let (name, gpu) = (&export.kernel.name, &adapter.description.name);
    adapter.admit(export, shader).map_err(|why| error(format!("{gpu} cannot run the kernel {name:?}: it {why}")))
}

impl Program for Loaded {
    fn kernels(&self) -> &[Kernel] {
        &self.kernels
    }
}

pub struct Pipeline {
    device: Arc<Device>,
    module: vk::ShaderModule,
    /// That of its bindings, and then that of its status word if it has one.
    pub set_layouts: Vec<vk::DescriptorSetLayout>,
    pub layout: vk::PipelineLayout,
    pub handle: vk::Pipeline,
    pub has_byte_indices: bool,
}

impl Pipeline {
    fn new(
        device: &Arc<Device>,
        kernel: &Kernel,
        shader: &Shader,
        subgroup_size: Option<u32>,
        constants: &[u8],
    ) -> Result<Self> {
        const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;
        let (api, action) = (&device.api, &format!("load the kernel {:?}", kernel.name));
        let mut made = Self {
            device: device.clone(),
            module: vk::ShaderModule::null(),
            set_layouts: Vec::new(),
            layout: vk::PipelineLayout::null(),
            handle: vk::Pipeline::null(),
            has_byte_indices: shader.has_byte_indices(),
        };
        let binding = vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(vk::DescriptorType::STORAGE_BUFFER)
            .descriptor_count(1)
            .stage_flags(COMPUTE);
        let bindings: Vec<_> = (0..kernel.writes.len() as u32).map(|place| binding.binding(place)).collect();
        let has_room = bindings.len() < device.adapter.limits.max_per_stage_descriptor_storage_buffers as usize;
        let watched = if device.adapter.limits_loops { loop_limit::watched(&shader.words) } else { None };
        if watched.is_some() && !has_room {
            return Err(error(format!(
                "Vulkan cannot {action}: its bindings leave none for watching lavapipe's loops"
            )));
        }
        let status = (shader.has_status || watched.is_some()).then_some(std::slice::from_ref(&binding));
        let code = watched.as_ref().unwrap_or(&shader.words);
        let range = vk::PushConstantRange { stage_flags: COMPUTE, offset: 0, size: 4 * kernel.constants as u32 };
        // SAFETY: the layouts are within the device's limits. The shader is trusted as far as any machine code is.
        unsafe {
            for set in [&bindings[..]].into_iter().chain(status) {
                let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(set);
                made.set_layouts.push(api.create_descriptor_set_layout(&info, None).to(action)?);
            }
            let ranges = Some(range).filter(|range| range.size > 0);
            let info = vk::PipelineLayoutCreateInfo::default()
                .set_layouts(&made.set_layouts)
                .push_constant_ranges(ranges.as_slice());
            made.layout = api.create_pipeline_layout(&info, None).to(action)?;
            let module = api.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(code), None);
            made.module = module.to(action)?;
        }
        validated()?;

        let entry = |id| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 };
        let entries: Vec<_> = (0..constants.len() as u32 / 4).map(entry).collect();
        let specialization = vk::SpecializationInfo::default().map_entries(&entries).data(constants);
        let name = CString::new(&*kernel.name).expect("an entry point's name ends at its first zero");
        let mut required = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default();
        let mut stage = vk::PipelineShaderStageCreateInfo::default().stage(COMPUTE).module(made.module).name(&name);
        if !entries.is_empty() {
            stage = stage.specialization_info(&specialization);
        }
        if let Some(size) = subgroup_size {
            required.required_subgroup_size = size;
            stage = stage.push_next(&mut required);
        }
        let infos = [vk::ComputePipelineCreateInfo::default().stage(stage).layout(made.layout)];
        // SAFETY: the shader has this entry point, and declares nothing that the layout lacks.
        let pipelines = unsafe { api.create_compute_pipelines(vk::PipelineCache::null(), &infos, None) };
        made.handle = pipelines.map_err(|(_, code)| code).to(action)?[0];
        validated().map(|()| made)
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        let api = &self.device.api;
        // SAFETY: it is not running, and null handles are ignored.
        unsafe {
            api.destroy_pipeline(self.handle, None);
            api.destroy_pipeline_layout(self.layout, None);
            self.set_layouts.iter().for_each(|&layout| api.destroy_descriptor_set_layout(layout, None));
            api.destroy_shader_module(self.module, None);
        }
    }
}
