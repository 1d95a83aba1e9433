//! A logical device with its one queue, and command buffers for it.

use super::adapter::Adapter;
use super::instance::{Outcome, validated};
use ash::vk;
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, Mutex, PoisonError};
use tilery_runtime::Result;

/// All that is made on it keeps it alive.
pub struct Device {
    pub adapter: Arc<Adapter>,
    pub api: ash::Device,
    queue: Mutex<vk::Queue>,
    /// How many there are now.
    pub allocations: AtomicU32,
}

impl Device {
    pub fn new(adapter: Arc<Adapter>) -> Result<Self> {
        let queues =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(adapter.queue_family).queue_priorities(&[1.0])];
        let mut features = adapter.support.enabled;
        let mut info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_features(&features.v10)
            .push_next(&mut features.v11)
            .push_next(&mut features.v12);
        if adapter.has_version_1_3 {
            info = info.push_next(&mut features.v13);
        }
        // SAFETY: the device has these features and this family of queues.
        let api = unsafe { adapter.instance.api.create_device(adapter.handle, &info, None) }.to("set the GPU up")?;
        // SAFETY: it was made with that queue.
        let queue = Mutex::new(unsafe { api.get_device_queue(adapter.queue_family, 0) });
        Ok(Self { adapter, api, queue, allocations: AtomicU32::new(0) })
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: nothing that was made on it is left.
        unsafe { self.api.destroy_device(None) }
    }
}

/// It has a pool of its own, so that any thread may use it.
pub struct CommandBuffer {
    pub device: Arc<Device>,
    pub handle: vk::CommandBuffer,
    pool: vk::CommandPool,
    fence: vk::Fence,
}

impl CommandBuffer {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        const ACTION: &str = "make a command buffer";
        let mut made = Self {
            device: device.clone(),
            handle: vk::CommandBuffer::null(),
            pool: vk::CommandPool::null(),
            fence: vk::Fence::null(),
        };
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(device.adapter.queue_family);
        // SAFETY: the descriptions are valid, and no one else knows the pool.
        unsafe {
            made.pool = device.api.create_command_pool(&info, None).to(ACTION)?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(made.pool).command_buffer_count(1);
            made.handle = device.api.allocate_command_buffers(&info).to(ACTION)?[0];
            made.fence = device.api.create_fence(&vk::FenceCreateInfo::default(), None).to(ACTION)?;
        }
        Ok(made)
    }

    /// Replaces its commands. They see what earlier submissions wrote, and the host sees what they write.
    pub fn record<E: From<tilery_runtime::Error>>(
        &mut self,
        commands: impl FnOnce(Recorder) -> Result<(), E>,
    ) -> Result<(), E> {
        const ACTION: &str = "record commands";
        let recorder = Recorder { device: &self.device, handle: self.handle };
        let api = &self.device.api;
        // SAFETY: it is not running, since `run` waits.
        unsafe {
            api.reset_command_pool(self.pool, vk::CommandPoolResetFlags::empty()).to(ACTION)?;
            api.begin_command_buffer(self.handle, &vk::CommandBufferBeginInfo::default()).to(ACTION)?;
        }
        recorder.barrier();
        commands(recorder)?;
        recorder.barrier_before(vk::PipelineStageFlags::HOST, vk::AccessFlags::HOST_READ | vk::AccessFlags::HOST_WRITE);
        // SAFETY: it is being recorded.
        Ok(unsafe { api.end_command_buffer(self.handle) }.to(ACTION)?)
    }

    /// Submits it and waits.
    ///
    /// # Safety
    ///
    /// It must be recorded, and all that its commands name must still exist.
    pub unsafe fn run(&mut self) -> Result<()> {
        const ACTION: &str = "run commands";
        // What is known to be invalid must not reach the driver.
        validated()?;
        let (api, buffers, fences) = (&self.device.api, [self.handle], [self.fence]);
        let queue = || self.device.queue.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the caller's promise. The queue is locked while it is used, and the fence is this buffer's alone.
        unsafe {
            api.reset_fences(&fences).to(ACTION)?;
            api.queue_submit(*queue(), &[vk::SubmitInfo::default().command_buffers(&buffers)], self.fence)
                .to(ACTION)?;
            api.wait_for_fences(&fences, true, u64::MAX)
                .inspect_err(|_| _ = api.queue_wait_idle(*queue()))
                .to(ACTION)?;
        }
        validated()
    }
}

impl Drop for CommandBuffer {
    fn drop(&mut self) {
        // SAFETY: it is not running, and null handles are ignored.
        unsafe {
            self.device.api.destroy_fence(self.fence, None);
            self.device.api.destroy_command_pool(self.pool, None);
        }
    }
}

/// A byte of a buffer.
#[derive(Clone, Copy)]
pub struct Place {
    pub buffer: vk::Buffer,
    pub offset: u64,
}

impl Place {
    pub fn after(self, bytes: u64) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }
}

/// A command buffer while it is being recorded.
#[derive(Clone, Copy)]
pub struct Recorder<'a> {
    pub device: &'a Arc<Device>,
    pub handle: vk::CommandBuffer,
}

impl Recorder<'_> {
    const STAGES: vk::PipelineStageFlags = vk::PipelineStageFlags::from_raw(
        vk::PipelineStageFlags::COMPUTE_SHADER.as_raw() | vk::PipelineStageFlags::TRANSFER.as_raw(),
    );

    /// Later commands wait for the earlier ones, and see what those wrote.
    pub fn barrier(self) {
        type Access = vk::AccessFlags;
        let all = Access::SHADER_READ | Access::SHADER_WRITE | Access::TRANSFER_READ | Access::TRANSFER_WRITE;
        self.barrier_before(Self::STAGES, all);
    }

    fn barrier_before(self, stages: vk::PipelineStageFlags, accesses: vk::AccessFlags) {
        let writes = vk::AccessFlags::SHADER_WRITE | vk::AccessFlags::TRANSFER_WRITE;
        let barriers = [vk::MemoryBarrier::default().src_access_mask(writes).dst_access_mask(accesses)];
        let flags = vk::DependencyFlags::empty();
        // SAFETY: it is being recorded.
        unsafe { self.device.api.cmd_pipeline_barrier(self.handle, Self::STAGES, stages, flags, &barriers, &[], &[]) }
    }

    /// # Safety
    ///
    /// The ranges must lie in their buffers, and not overlap.
    pub unsafe fn copy(self, source: Place, target: Place, size: u64) {
        if size > 0 {
            let regions = [vk::BufferCopy { src_offset: source.offset, dst_offset: target.offset, size }];
            // SAFETY: the caller's promise.
            unsafe { self.device.api.cmd_copy_buffer(self.handle, source.buffer, target.buffer, &regions) }
        }
    }
}
