//! The driver for AMD's HIP library, and for the simulator that stands in for it.

#![allow(unsafe_code)]

mod api;
mod library;

use crate::amd::{self, Aligned, Executable};
use crate::frame::unusable;
use crate::streams::program::Loaded;
use crate::streams::table::Api;
use crate::streams::{Allocation, Device, Maker, Stream};
use crate::{Opened, mismatch, open_once, or_simulator};
use api::{OwnApi, Properties};
use std::sync::{Arc, Mutex};
use tilery_runtime::driver::{Description, Driver, Memory, Program, Queue, error};
use tilery_runtime::{Gpu, Result};

pub fn installed() -> Result<Vec<Gpu>> {
    static OPENED: Opened = Mutex::new(None);
    open_once(&OPENED, || open_all(library::load()?, false)).map_err(|error| or_simulator(error, "hip-sim"))
}

#[cfg(feature = "simulator")]
pub fn simulated() -> Result<Vec<Gpu>> {
    static OPENED: Opened = Mutex::new(None);
    // SAFETY: these functions have the types of HIP's, and are part of this program.
    open_once(&OPENED, || open_all(unsafe { api::bind(&tilery_hip_sim::symbol) }?, true))
}

#[cfg(not(feature = "simulator"))]
pub fn simulated() -> Result<Vec<Gpu>> {
    Err(error("hip-sim needs the feature `simulator` of the crate tilery-runtime-gpu"))
}

/// The simulator, driven as hardware is.
#[cfg(all(test, feature = "simulator"))]
pub fn as_hardware() -> Arc<Device> {
    // SAFETY: these functions have the types of HIP's.
    let (api, own) = unsafe { api::bind(&tilery_hip_sim::symbol) }.unwrap();
    Hip::open(&api, &own, 0, false).unwrap().device
}

fn open_all((api, own): (Api, OwnApi), is_simulated: bool) -> Result<Vec<Gpu>> {
    let advice = if is_simulated { "" } else { "; check that /dev/kfd exists and that you may use it" };
    let count = api.devices().map_err(|why| error(format!("HIP finds no AMD GPU{why}{advice}")))?;
    let open = |ordinal| Ok(Gpu::new(Box::new(Hip::open(&api, &own, ordinal, is_simulated)?)));
    (0..count).map(open).collect()
}

struct Selector {
    own: OwnApi,
    ordinal: i32,
}

impl Maker for Selector {
    fn enter(&self) -> Result<()> {
        // SAFETY: it takes no pointer.
        unsafe { self.own.set_device(self.ordinal) }
    }
}

struct Hip {
    device: Arc<Device>,
    own: OwnApi,
    compute_units: i32,
}

impl Hip {
    fn open(api: &Api, own: &OwnApi, ordinal: i32, is_simulated: bool) -> Result<Self> {
        let mut properties = Properties::default();
        // SAFETY: the structure has the room that the function needs.
        unsafe { own.properties(&mut properties, ordinal) }?;
        let description = Description {
            ids: &["hip", "amdgpu"],
            name: properties.name(),
            architecture: properties.target_id(),
            most_bytes: properties.memory_bytes(),
            most_workgroups: properties.most_workgroups(),
            is_simulated,
        };
        let device = Device::new(api.clone(), Arc::new(Selector { own: own.clone(), ordinal }), description);
        Ok(Self { device, own: own.clone(), compute_units: properties.compute_units() })
    }
}

impl Driver for Hip {
    fn description(&self) -> &Description {
        &self.device.description
    }

    fn query(&self, category: &str, key: &str) -> Option<i64> {
        let fits = amd::fits(key, &self.device.description.architecture);
        Some(match category {
            "hal.executable.format" => (fits || matches!(key, "rocm-hsaco-fb" | "rocm-spirv-fb")).into(),
            "hal.device.architecture" => fits.into(),
            "hal.dispatch" if key == "concurrency" => self.compute_units.into(),
            _ => return None,
        })
    }

    fn allocate(&self, bytes: u64) -> Result<Box<dyn Memory>> {
        Ok(Box::new(Allocation::new(&self.device, bytes)?))
    }

    fn load(&self, _format: &str, code: &[u8], constants: &[u8]) -> Result<Box<dyn Program>> {
        if !constants.is_empty() {
            return Err(error("an executable for HIP cannot be given constants when it is loaded"));
        }
        let Executable { images, exports, .. } = Executable::read(code).map_err(unusable)?;
        let Description { architecture, is_simulated, .. } = &self.device.description;
        let mut targets = images.iter().filter_map(|image| Some(&image.object.as_ref()?.target));
        if let Some(other) = targets.find(|target| !amd::fits(target, architecture)) {
            return Err(mismatch(other, &[architecture], *is_simulated));
        }
        let (_current, mut loaded) = (self.device.current()?, Loaded::new(&self.device));
        for image in images {
            let (mut module, image) = (0, Aligned::new(image.bytes));
            // SAFETY: all that the image's headers name lies within it.
            unsafe { self.own.load(&mut module, image.bytes().as_ptr()) }?;
            loaded.add_module(module, image);
        }
        exports.iter().try_for_each(|export| loaded.add_kernel(export, &export.kernel.name).map(drop))?;
        Ok(Box::new(loaded))
    }

    fn queue(&self) -> Result<Box<dyn Queue>> {
        Ok(Box::new(Stream::new(&self.device)?))
    }
}
