//! Kernels for AMD's GPUs, which run on the simulator.

mod code_objects;
mod linking;
mod matrices;
mod threads;

pub use code_objects::disassembly;

use crate::harness::{binary, lowered_with, target};
use tilery_amdgpu_sim::{Device, Error, Launch, Module};
use tilery_dialects::iree_gpu::{Container, GpuOptions};
use tilery_dialects::target::Target;
use tilery_ir::Result;

pub fn with_options(name: &str, options: GpuOptions) -> Target {
    target(name).gpu.unwrap().with_options(&options).unwrap().into()
}

/// Options for an executable that is its code object.
pub fn raw() -> GpuOptions {
    GpuOptions { container: Some(Container::Hsaco), ..GpuOptions::default() }
}

pub fn gfx942() -> Target {
    with_options("gfx942", raw())
}

/// `None` if the loaded LLVM is too old for the chip, which it must then say.
pub fn chip(name: &str) -> Option<Target> {
    let target = with_options(name, raw());
    if name == "gfx950" && tilery_llvm::describe().llvm.unwrap().version.starts_with("19.") {
        let refusal = code_object(&target, &[String::new()], 1).unwrap_err().to_string();
        assert!(refusal.contains("LLVM 19") && refusal.contains("does not know gfx950"), "{refusal}");
        return None;
    }
    Some(target)
}

pub fn sized(threads: u32) -> String {
    format!("workgroup_size = [{threads} : index, 1 : index, 1 : index]")
}

pub fn code_object(target: &Target, bodies: &[String], threads: u32) -> Result<Vec<u8>> {
    binary(lowered_with(target, bodies, &sized(threads), ""))
}

pub struct Simulated {
    device: Device,
    module: Module,
}

impl Simulated {
    pub fn new(target: &Target, bodies: &[String], threads: u32) -> Self {
        Self::load(&code_object(target, bodies, threads).unwrap())
    }

    pub fn load(code_object: &[u8]) -> Self {
        let device = Device::new();
        Self { module: device.load(code_object).unwrap(), device }
    }

    /// Runs one workgroup.
    pub fn call(&self, ordinal: usize, constant: i32, bindings: &mut [Vec<u8>]) {
        self.launch(ordinal, [1; 3], constant, bindings).unwrap();
    }

    pub fn launch(&self, ordinal: usize, grid: [u32; 3], constant: i32, bindings: &mut [Vec<u8>]) -> Result<(), Error> {
        let (device, kernel) = (&self.device, self.module.kernel(&format!("f{ordinal}")).unwrap());
        let mut addresses = [0; 4];
        for (address, bytes) in addresses.iter_mut().zip(&*bindings) {
            *address = device.allocate(bytes.len().next_multiple_of(4) as u64)?;
            device.write(*address, bytes)?;
        }
        let arguments = [addresses.map(u64::to_le_bytes).as_flattened(), &constant.to_le_bytes()].concat();
        device
            .launch(&kernel, &Launch { threads: 1, ..Launch::new(grid, kernel.required_block.unwrap(), &arguments) })?;
        for (&address, bytes) in addresses.iter().zip(bindings) {
            device.read(address, bytes).and_then(|()| device.free(address))?;
        }
        Ok(())
    }
}
