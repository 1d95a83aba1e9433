//! The driver for AMD's HIP library, and for the simulator that stands in for it.

#![allow(unsafe_code)]

mod api;
mod library;
mod program;
mod queue;

use crate::{Opened, amd, open_once};
use api::{Api, Handle, Properties};
use std::sync::{Arc, Mutex, PoisonError};
use tilery_runtime::driver::{self, Description, Driver, Memory, Program, Queue, error};
use tilery_runtime::{Gpu, Result};

pub fn installed() -> Result<Vec<Gpu>> {
    static OPENED: Opened = Mutex::new(None);
    open_once(&OPENED, || open_all(library::load()?, false)).map_err(|error| {
        let help = |choice: &str| format!("to run on the simulator instead, {choice}");
        driver::with_help(error, &help("open the device hip-sim"), &help("use --device=hip-sim"))
    })
}

#[cfg(feature = "simulator")]
pub fn simulated() -> Result<Vec<Gpu>> {
    static OPENED: Opened = Mutex::new(None);
    // SAFETY: these functions have the types of HIP's, and are part of this program.
    open_once(&OPENED, || open_all(unsafe { Api::new(&tilery_hip_sim::symbol) }?, true))
}

#[cfg(not(feature = "simulator"))]
pub fn simulated() -> Result<Vec<Gpu>> {
    Err(error("hip-sim needs the feature `simulator` of the crate tilery-runtime-gpu"))
}

fn open_all(api: Api, is_simulated: bool) -> Result<Vec<Gpu>> {
    let mut count = 0;
    // SAFETY: the pointer is to a local.
    let counted = unsafe { api.hipInit(0).and_then(|()| api.hipGetDeviceCount(&mut count)) };
    if counted.is_err() || count <= 0 {
        let why = counted.err().map_or(String::new(), |why| format!(": {why}"));
        let advice = if is_simulated { "" } else { "; check that /dev/kfd exists and that you may use it" };
        return Err(error(format!("HIP finds no AMD GPU{why}{advice}")));
    }
    let open = |ordinal| Ok(Gpu::new(Box::new(Hip(Arc::new(Device::open(api, ordinal, is_simulated)?)))));
    (0..count).map(open).collect()
}

struct Device {
    api: Api,
    ordinal: i32,
    description: Description,
    compute_units: i32,
    /// For copies between the host and the device. It is made at the first, since that sets the device up.
    transfers: Mutex<Option<Handle>>,
}

impl Device {
    fn open(api: Api, ordinal: i32, is_simulated: bool) -> Result<Self> {
        let mut properties = Properties::default();
        // SAFETY: the structure has the room that the function needs.
        unsafe { api.hipGetDeviceProperties(&mut properties, ordinal) }?;
        let description = Description {
            ids: &["hip", "amdgpu"],
            name: properties.name(),
            architecture: properties.target_id(),
            most_bytes: properties.memory_bytes(),
            most_workgroups: properties.most_workgroups(),
            is_simulated,
        };
        Ok(Self { api, ordinal, description, compute_units: properties.compute_units(), transfers: Mutex::new(None) })
    }

    /// The functions, with this as the thread's device.
    fn current(&self) -> Result<&Api> {
        // SAFETY: it takes no pointer.
        unsafe { self.api.hipSetDevice(self.ordinal) }.map(|()| &self.api)
    }

    fn stream(&self) -> Result<Handle> {
        let mut stream = 0;
        // SAFETY: the pointer is to a local.
        unsafe { self.current()?.hipStreamCreateWithFlags(&mut stream, api::NON_BLOCKING) }.map(|()| stream)
    }

    /// # Safety
    ///
    /// Both ranges must be valid, each in the memory that `kind` says.
    unsafe fn transfer(&self, target: u64, source: u64, bytes: usize, kind: i32) -> Result<()> {
        if bytes == 0 {
            return Ok(());
        }
        let stream = {
            let mut known = self.transfers.lock().unwrap_or_else(PoisonError::into_inner);
            let stream = known.map_or_else(|| self.stream(), Ok)?;
            *known.insert(stream)
        };
        let api = self.current()?;
        // SAFETY: the caller's promise, and the copy has ended when this returns.
        unsafe { api.hipMemcpyAsync(target, source, bytes, kind, stream).and(api.hipStreamSynchronize(stream)) }
    }
}

struct Hip(Arc<Device>);

impl Driver for Hip {
    fn description(&self) -> &Description {
        &self.0.description
    }

    fn query(&self, category: &str, key: &str) -> Option<i64> {
        let fits = amd::fits(key, &self.0.description.architecture);
        Some(match category {
            "hal.executable.format" => (fits || matches!(key, "rocm-hsaco-fb" | "rocm-spirv-fb")).into(),
            "hal.device.architecture" => fits.into(),
            "hal.dispatch" if key == "concurrency" => self.0.compute_units.into(),
            _ => return None,
        })
    }

    fn allocate(&self, bytes: u64) -> Result<Box<dyn Memory>> {
        let mut address = 0;
        // SAFETY: the pointer is to a local.
        let outcome = unsafe { self.0.current()?.hipMalloc(&mut address, bytes as usize) };
        outcome.map_err(|why| error(format!("the GPU has no memory for a buffer of {bytes} bytes: {why}")))?;
        Ok(Box::new(Allocation { device: self.0.clone(), address }))
    }

    fn load(&self, _format: &str, code: &[u8], constants: &[u8]) -> Result<Box<dyn Program>> {
        if !constants.is_empty() {
            return Err(error("an executable for HIP cannot be given constants when it is loaded"));
        }
        Ok(Box::new(program::Loaded::new(self.0.clone(), code)?))
    }

    fn queue(&self) -> Result<Box<dyn Queue>> {
        Ok(Box::new(queue::Stream::new(self.0.clone())?))
    }
}

struct Allocation {
    device: Arc<Device>,
    address: u64,
}

impl Memory for Allocation {
    fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        let target = bytes.as_mut_ptr().expose_provenance() as u64;
        // SAFETY: the runtime has checked the device's range.
        unsafe { self.device.transfer(target, self.address + offset, bytes.len(), api::TO_HOST) }
    }

    fn write(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        let source = bytes.as_ptr().expose_provenance() as u64;
        // SAFETY: the runtime has checked the device's range.
        unsafe { self.device.transfer(self.address + offset, source, bytes.len(), api::TO_DEVICE) }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: no submission is running on it. There is no one to tell of a failure.
        _ = self.device.current().and_then(|api| unsafe { api.hipFree(self.address) });
    }
}
