//! Contexts with GPUs. All of this is reached through [`Offload`], so a program that makes no [`Gpu`] holds none of it.

mod commands;
mod memory;
mod staging;

use super::executable::{Code, Executable};
use super::{Device, DeviceKind, View};
use crate::driver::{Description, Driver, Portable, Queue};
use crate::error::{Error, Result, ensure, error};
use crate::memory::Buffer;
use crate::vm::{Arguments, Item, Ref};
use memory::{Constants, Stock};
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use tilery_abi::hal::{DEBUG_GROUPS_QUERY, Function};

/// A GPU that is open, for [`Options::gpus`](crate::Options::gpus). The crate `tilery-runtime-gpu` opens them.
///
/// Clones are the same GPU, and contexts on it share their weights.
#[derive(Clone)]
pub struct Gpu(Arc<Opened>);

type Attach = fn(&[DeviceKind], &[Gpu]) -> Result<Box<dyn Offload>>;

struct Opened {
    driver: Box<dyn Driver>,
    id: u64,
    constants: Box<dyn Constants>,
    attach: Attach,
}

fn fresh_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}

impl Gpu {
    #[doc(hidden)]
    pub fn new(driver: Box<dyn Driver>) -> Self {
        Self(Arc::new(Opened { driver, id: fresh_id(), constants: memory::no_constants(), attach: Gpus::attach }))
    }

    /// Its product name.
    pub fn name(&self) -> &str {
        &self.description().name
    }

    /// The target to compile for, such as `gfx942`.
    pub fn architecture(&self) -> &str {
        &self.description().architecture
    }

    /// Whether it is a simulator, whose times say nothing about hardware.
    pub fn is_simulated(&self) -> bool {
        self.description().is_simulated
    }

    #[doc(hidden)]
    pub fn driver(&self) -> &dyn Driver {
        &*self.0.driver
    }

    fn description(&self) -> &Description {
        self.0.driver.description()
    }
}

/// Its name and its architecture.
impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ({})", self.name(), self.architecture())
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Gpu({self})")
    }
}

/// `None` if no device is a GPU.
pub fn attach(kinds: &[DeviceKind], gpus: &[Gpu], native_code: bool) -> Result<Option<Box<dyn Offload>>> {
    if !kinds.contains(&DeviceKind::Gpu) {
        return Ok(None);
    }
    ensure!(native_code, "a GPU runs only machine code, and that is turned off");
    let first = gpus.first().ok_or_else(|| error!("a device is to be a GPU, but Options::gpus has none"))?;
    (first.0.attach)(kinds, gpus).map(Some)
}

/// The GPUs among a context's devices. The [`Device`] that these functions get stands for the CPU alone.
pub trait Offload: Portable {
    fn is_gpu(&self, device: u8) -> bool;
    /// Equal for contexts that have the same GPUs in the same places.
    fn placement(&self) -> u64;
    /// For a module that asked in vain for this device or format.
    fn explain(&self, lacked: &str) -> Error;
    /// Moves the tensors among a call's arguments to where they will be used.
    fn upload(&mut self, arguments: &mut [Item]) -> Result<()>;
    /// The work of a queue operation other than an allocation, whichever device it is for.
    fn queued(&mut self, device: &mut Device, function: Function, args: &mut Arguments) -> Result<()>;
    /// Wherever the two are.
    fn copy(&mut self, device: &mut Device, source: &Buffer, target: &Buffer) -> Result<()>;
    fn end_call(&mut self);
    fn trim(&mut self);

    // These take the place of a device that is a GPU.
    fn query(&self, device: u8, category: &str, key: &str) -> Option<i64>;
    fn load(&self, device: u8, format: &str, code: &[u8], constants: &[u8]) -> Result<Executable>;
    fn allocate(&mut self, device: u8, length: usize, is_weight: bool) -> Result<Buffer>;
    /// The GPU's read-only copy of bytes that never change. All contexts share it.
    fn constant(&mut self, device: u8, bytes: &Buffer) -> Result<Buffer>;
}

/// What a context has on one GPU.
struct Attached {
    queue: Box<dyn Queue>,
    stock: Stock,
}

/// By the places of the devices.
struct Gpus(Vec<Option<Attached>>);

impl Gpus {
    fn attach(kinds: &[DeviceKind], gpus: &[Gpu]) -> Result<Box<dyn Offload>> {
        let mut unused = gpus.iter().chain(gpus.last().into_iter().cycle());
        let chosen = kinds.iter().map(|&kind| if kind == DeviceKind::Gpu { unused.next() } else { None });
        let attach = |gpu: &Gpu| Ok(Attached { queue: gpu.0.driver.queue()?, stock: Stock::new(gpu.clone()) });
        Ok(Box::new(Self(chosen.map(|gpu| gpu.map(attach).transpose()).collect::<Result<_>>()?)))
    }

    fn gpu(&self, device: u8) -> Option<&Gpu> {
        Some(&self.0[usize::from(device)].as_ref()?.stock.gpu)
    }

    fn attached(&mut self, device: u8) -> &mut Attached {
        self.0[usize::from(device)].as_mut().expect("the device is a GPU")
    }
}

impl Offload for Gpus {
    fn is_gpu(&self, device: u8) -> bool {
        self.gpu(device).is_some()
    }

    fn placement(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.0.iter().for_each(|attached| attached.as_ref().map(|attached| attached.stock.gpu.0.id).hash(&mut hasher));
        hasher.finish()
    }

    fn explain(&self, lacked: &str) -> Error {
        let (place, gpu) = (0..=u8::MAX).find_map(|place| Some((place, self.gpu(place)?))).expect("a device is a GPU");
        let has = |category| self.query(place, category, lacked) == Some(1);
        if let Some(cpu) = self.0.iter().position(Option::is_none)
            && (has("hal.executable.format") || has("hal.device.id"))
        {
            return error!(
                "it was compiled for a GPU ({lacked}), and device {cpu} is the CPU; name only GPUs as its devices"
            );
        }
        let is_for_cpu = lacked.starts_with("local") || tilery_abi::hal::is_cpu_format(lacked);
        let (wanted, target) = (if is_for_cpu { "the CPU" } else { lacked }, gpu.architecture());
        error!("it was compiled for {wanted}, and the device is {gpu}; compile it with --target={target}")
    }

    fn upload(&mut self, arguments: &mut [Item]) -> Result<()> {
        // Beside the CPU, only a submission shows where an argument is needed.
        if self.0.iter().any(Option::is_none) {
            return Ok(());
        }
        for argument in arguments {
            let Item::Ref(Ref::View(view)) = argument else { continue };
            let buffer = self.allocate(0, view.buffer.len(), false)?;
            buffer.write(view.buffer.bytes())?;
            *view =
                Arc::new(View { buffer: Arc::new(buffer), element_type: view.element_type, shape: view.shape.clone() });
        }
        Ok(())
    }

    fn queued(&mut self, device: &mut Device, function: Function, args: &mut Arguments) -> Result<()> {
        self.enqueue(device, function, args)
    }

    fn copy(&mut self, device: &mut Device, source: &Buffer, target: &Buffer) -> Result<()> {
        self.transfer(device, source, target)
    }

    fn end_call(&mut self) {
        self.0.iter_mut().flatten().for_each(|attached| attached.stock.end_call());
    }

    fn trim(&mut self) {
        self.0.iter_mut().flatten().for_each(|attached| attached.stock.trim());
    }

    fn query(&self, device: u8, category: &str, key: &str) -> Option<i64> {
        let gpu = self.gpu(device)?;
        match (category, key) {
            ("hal.device.id", _) => Some(gpu.description().ids.iter().any(|id| super::device::matches(key, id)).into()),
            DEBUG_GROUPS_QUERY | ("hal.device", "concurrency") => Some(1),
            _ => gpu.0.driver.query(category, key),
        }
    }

    fn load(&self, device: u8, format: &str, code: &[u8], constants: &[u8]) -> Result<Executable> {
        if self.query(device, "hal.executable.format", format) != Some(1) {
            return Err(self.explain(format));
        }
        let driver = &self.gpu(device).expect("it has answered").0.driver;
        Ok(Executable { device, code: Code::Gpu(driver.load(format, code, constants)?) })
    }

    fn allocate(&mut self, device: u8, length: usize, is_weight: bool) -> Result<Buffer> {
        self.attached(device).stock.allocate(length, is_weight)
    }

    fn constant(&mut self, device: u8, bytes: &Buffer) -> Result<Buffer> {
        self.attached(device).stock.constant(bytes)
    }
}
