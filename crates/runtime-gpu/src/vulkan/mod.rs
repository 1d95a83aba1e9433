//! The driver for Vulkan, and the reader of its executables.

#![allow(unsafe_code)]

mod adapter;
mod container;
mod device;
mod encoder;
mod features;
mod instance;
mod loop_limit;
mod memory;
mod program;
mod queue;
mod shader;
mod status;

pub use container::{Executable, Export};
pub use shader::Shader;

use crate::{Opened, open_once};
use adapter::Adapter;
use ash::vk::{self, PhysicalDeviceType as Kind};
use device::Device;
use instance::{Instance, NO_DRIVER, Outcome};
use memory::{Allocation, Buffer, Staging};
use std::sync::{Arc, Mutex, PoisonError};
use tilery_runtime::driver::{Description, Driver, Memory, Program, Queue, error};
use tilery_runtime::{Gpu, Result};

/// Other kinds, such as CPUs, come last.
const PREFERRED: [Kind; 3] = [Kind::DISCRETE_GPU, Kind::INTEGRATED_GPU, Kind::VIRTUAL_GPU];

#[derive(Clone, Copy)]
pub struct Settings {
    /// Whether the validation layers run, so that any message of theirs is an error.
    pub validates: bool,
    /// Whether every device's memory is treated as a discrete GPU's.
    pub always_stages: bool,
}

pub(crate) fn installed() -> Result<Vec<Gpu>> {
    static OPENED: Opened = Mutex::new(None);
    let is_set = |variable: &str| std::env::var_os(variable).is_some_and(|value| !value.is_empty() && value != "0");
    let settings =
        Settings { validates: is_set("TILERY_VULKAN_VALIDATE"), always_stages: is_set("TILERY_VULKAN_STAGING") };
    open_once(&OPENED, || Ok(drivers(settings)?.into_iter().map(Gpu::new).collect()))
}

/// At least one, and the best first.
pub fn drivers(settings: Settings) -> Result<Vec<Box<dyn Driver>>> {
    let instance = Instance::shared(settings.validates)?;
    // SAFETY: the instance exists.
    let handles = match unsafe { instance.api.enumerate_physical_devices() } {
        // So the loader says that none of its drivers has a device.
        Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
        other => other.to("list its devices")?,
    };
    let (mut adapters, mut refusals) = (Vec::new(), Vec::new());
    for handle in handles {
        match Adapter::new(instance, handle, settings.always_stages) {
            Ok(adapter) => adapters.push(Arc::new(adapter)),
            Err(why) => refusals.push(why),
        }
    }
    if adapters.is_empty() {
        return Err(error(if refusals.is_empty() { NO_DRIVER.into() } else { refusals.join(", and ") }));
    }
    adapters.sort_by_key(|adapter| PREFERRED.iter().take_while(|&&kind| kind != adapter.kind).count());
    let driver = |adapter| Vulkan { adapter, device: Mutex::new(None), staging: Arc::default() };
    Ok(adapters.into_iter().map(|adapter| Box::new(driver(adapter)) as Box<dyn Driver>).collect())
}

struct Vulkan {
    adapter: Arc<Adapter>,
    /// It is set up at its first use, so that listing the GPUs wakes none.
    device: Mutex<Option<Arc<Device>>>,
    staging: Arc<Mutex<Option<Staging>>>,
}

impl Vulkan {
    fn device(&self) -> Result<Arc<Device>> {
        let mut known = self.device.lock().unwrap_or_else(PoisonError::into_inner);
        let device = known.clone().map_or_else(|| Device::new(self.adapter.clone()).map(Arc::new), Ok)?;
        Ok(known.insert(device).clone())
    }
}

impl Driver for Vulkan {
    fn description(&self) -> &Description {
        &self.adapter.description
    }

    fn query(&self, category: &str, key: &str) -> Option<i64> {
        match category {
            "hal.executable.format" => Some((key == "vulkan-spirv-fb").into()),
            "hal.device.architecture" => Some((key == self.adapter.description.architecture).into()),
            "hal.dispatch" => self.adapter.support.query(key),
            _ => None,
        }
    }

    fn allocate(&self, bytes: u64) -> Result<Box<dyn Memory>> {
        Ok(Box::new(Allocation { buffer: Buffer::on_device(&self.device()?, bytes)?, staging: self.staging.clone() }))
    }

    fn load(&self, _format: &str, code: &[u8], constants: &[u8]) -> Result<Box<dyn Program>> {
        Ok(Box::new(program::Loaded::new(&self.device()?, code, constants)?))
    }

    fn queue(&self) -> Result<Box<dyn Queue>> {
        Ok(Box::new(queue::SharedQueue(self.device()?)))
    }

    fn admit(&self, code: &[u8]) -> Result<()> {
        let Ok(Executable { shaders, exports }) = Executable::read(code) else { return Ok(()) };
        exports.iter().try_for_each(|export| program::admit(&self.adapter, export, &shaders[export.shader]).map(drop))
    }

    fn is_software(&self) -> bool {
        self.adapter.kind == Kind::CPU
    }
}
