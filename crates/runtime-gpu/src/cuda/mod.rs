//! The driver for NVIDIA's CUDA, and for the simulator that stands in for it.

#![allow(unsafe_code)]

mod api;
mod context;
mod graph;
mod program;

use crate::nvidia::{self, Executable};
use crate::streams::table::Api;
use crate::streams::{Allocation, Device, Stream};
use crate::{Opened, mismatch, open_once, or_simulator};
use api::OwnApi;
use context::Context;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::CStr;
use std::sync::{Arc, Mutex, PoisonError};
use tilery_runtime::driver::{Description, Driver, Memory, Program, Queue, error};
use tilery_runtime::{Gpu, Module, Result};

/// Values of `CUdevice_attribute`. Those for y and z follow that for x.
const MOST_THREADS: i32 = 1;
const MOST_BLOCK_X: i32 = 2;
const MOST_GRID_X: i32 = 5;
const MULTIPROCESSORS: i32 = 16;
const CAPABILITY_MAJOR: i32 = 75;
const CAPABILITY_MINOR: i32 = 76;
const MOST_SHARED_BYTES_ON_REQUEST: i32 = 97;

pub fn installed() -> Result<Vec<Arc<Card>>> {
    static OPENED: Opened<Arc<Card>> = Mutex::new(None);
    open_once(&OPENED, || open_all(api::installed()?, false)).map_err(|error| or_simulator(error, "cuda-sim"))
}

#[cfg(feature = "simulator")]
pub fn simulated() -> Result<Vec<Arc<Card>>> {
    static OPENED: Opened<Arc<Card>> = Mutex::new(None);
    tilery_cuda_sim::forgive_kernels();
    // SAFETY: these functions have the types of CUDA's, and are part of this program.
    open_once(&OPENED, || open_all(unsafe { api::bind(&tilery_cuda_sim::symbol, true) }?, true))
}

#[cfg(not(feature = "simulator"))]
pub fn simulated() -> Result<Vec<Arc<Card>>> {
    Err(error("cuda-sim needs the feature `simulator` of the crate tilery-runtime-gpu"))
}

/// The simulator, driven as hardware is.
#[cfg(all(test, feature = "simulator"))]
pub fn as_hardware() -> Arc<Device> {
    // SAFETY: these functions have the types of CUDA's.
    open_all(unsafe { api::bind(&tilery_cuda_sim::symbol, false) }.unwrap(), false).unwrap()[0].device.clone()
}

fn open_all((api, own): (Api, OwnApi), is_simulated: bool) -> Result<Vec<Arc<Card>>> {
    let count = api.devices().map_err(|why| error(format!("CUDA finds no NVIDIA GPU{why}")))?;
    (0..count).map(|ordinal| Card::open(&api, &own, ordinal, is_simulated).map(Arc::new)).collect()
}

/// The targets of a module that a GPU's chip would run, but whose kernels need more than it has.
type TooLarge = BTreeSet<String>;

/// One GPU.
pub struct Card {
    device: Arc<Device>,
    context: Arc<Context>,
    multiprocessors: u32,
    most_threads: u32,
    most_block: [u32; 3],
    most_shared_bytes: u32,
    /// Each is made once, so that a module's contexts share their weights.
    gpus: Mutex<BTreeMap<TooLarge, Gpu>>,
}

impl Card {
    fn open(api: &Api, own: &OwnApi, ordinal: i32, is_simulated: bool) -> Result<Self> {
        let (mut device, mut name, mut bytes) = (0, [0; 256], 0);
        // SAFETY: the pointers are to locals, and the name has the room that is stated.
        unsafe {
            own.device(&mut device, ordinal)?;
            own.device_name(name.as_mut_ptr(), name.len() as i32 - 1, device)?;
            own.memory_bytes(&mut bytes, device)?;
        }
        let attribute = |attribute| {
            let mut value = 0;
            // SAFETY: the pointer is to a local.
            unsafe { own.device_attribute(&mut value, attribute, device) }.map(|()| value as u32)
        };
        let by_axis = |x| -> Result<_> { Ok([attribute(x)?, attribute(x + 1)?, attribute(x + 2)?]) };
        let description = Description {
            ids: &["cuda"],
            name: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into(),
            architecture: format!("sm_{}{}", attribute(CAPABILITY_MAJOR)?, attribute(CAPABILITY_MINOR)?),
            most_bytes: bytes as u64,
            most_workgroups: by_axis(MOST_GRID_X)?,
            is_simulated,
        };
        let context = Arc::new(Context::new(own.clone(), device));
        Ok(Self {
            device: Device::new(api.clone(), context.clone(), description),
            context,
            multiprocessors: attribute(MULTIPROCESSORS)?,
            most_threads: attribute(MOST_THREADS)?,
            most_block: by_axis(MOST_BLOCK_X)?,
            most_shared_bytes: attribute(MOST_SHARED_BYTES_ON_REQUEST)?,
            gpus: Mutex::default(),
        })
    }

    fn architecture(&self) -> &str {
        &self.device.description.architecture
    }

    pub fn gpu(self: &Arc<Self>, too_large: TooLarge) -> Gpu {
        let mut gpus = self.gpus.lock().unwrap_or_else(PoisonError::into_inner);
        let make = |too_large: &TooLarge| Gpu::new(Box::new(Cuda { card: self.clone(), too_large: too_large.clone() }));
        gpus.entry(too_large).or_insert_with_key(make).clone()
    }
}

/// The first that can run one of the module's variants for CUDA. There is at least one GPU.
pub fn choose(cards: &[Arc<Card>], module: &Module) -> Result<Gpu> {
    let mut variants: BTreeMap<&str, Vec<Executable>> = BTreeMap::new();
    for executable in module.constants().filter_map(|bytes| Executable::read(bytes).ok()) {
        variants.entry(executable.target().unwrap_or_default()).or_default().push(executable);
    }
    variants.remove("");
    let mut refusal = None;
    for card in cards {
        let (mut too_large, mut runs) = (TooLarge::new(), variants.is_empty());
        for (&target, executables) in variants.iter().filter(|(target, _)| nvidia::fits(target, card.architecture())) {
            match executables.iter().try_for_each(|executable| card.admit(executable)) {
                Ok(()) => runs = true,
                Err(why) => {
                    too_large.insert(target.into());
                    refusal.get_or_insert(why);
                }
            }
        }
        if runs {
            return Ok(card.gpu(too_large));
        }
    }
    let mut present: Vec<&str> = cards.iter().map(|card| card.architecture()).collect();
    present.dedup();
    let targets = Vec::from_iter(variants.into_keys()).join(" or ");
    Err(refusal.unwrap_or_else(|| mismatch(&targets, &present, cards[0].device.description.is_simulated)))
}

struct Cuda {
    card: Arc<Card>,
    /// A module asks for its latest chip first, and is told that these do not fit.
    too_large: TooLarge,
}

impl Driver for Cuda {
    fn description(&self) -> &Description {
        &self.card.device.description
    }

    fn query(&self, category: &str, key: &str) -> Option<i64> {
        Some(match category {
            "hal.executable.format" => (key == "cuda-nvptx-fb").into(),
            "hal.device.architecture" => {
                (nvidia::fits(key, self.card.architecture()) && !self.too_large.contains(key)).into()
            }
            "hal.dispatch" if key == "concurrency" => self.card.multiprocessors.into(),
            _ => return None,
        })
    }

    fn allocate(&self, bytes: u64) -> Result<Box<dyn Memory>> {
        Ok(Box::new(Allocation::new(&self.card.device, bytes)?))
    }

    fn load(&self, _format: &str, code: &[u8], constants: &[u8]) -> Result<Box<dyn Program>> {
        if !constants.is_empty() {
            return Err(error("an executable for CUDA cannot be given constants when it is loaded"));
        }
        Ok(Box::new(self.card.load(code)?))
    }

    fn queue(&self) -> Result<Box<dyn Queue>> {
        Ok(Box::new(Stream::new(&self.card.device)?))
    }
}
