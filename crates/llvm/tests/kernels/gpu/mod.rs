//! Kernels for AMD's and NVIDIA's GPUs, which run on the simulators.

mod code_objects;
mod linking;
mod matrices;
mod ptx;
mod tensor_cores;
mod threads;

pub use code_objects::disassembly;
pub use ptx::assemble;

use crate::harness::{binary, lowered_with, target};
use tilery_amdgpu_sim::{self as amd, DeviceMemory, Error, Launch};
use tilery_dialects::iree_gpu::{Container, GpuOptions};
use tilery_dialects::target::Target;
use tilery_ir::Result;
use tilery_ptx_sim as nvidia;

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

pub fn sm_80() -> Target {
    target("sm_80")
}

/// One of each maker.
pub fn both() -> [Target; 2] {
    [gfx942(), sm_80()]
}

/// `None` if the loaded LLVM is too old for the chip, which it must then say.
pub fn chip(name: &str) -> Option<Target> {
    let target = if target(name).is_cuda() { target(name) } else { with_options(name, raw()) };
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

pub enum Simulated {
    Amd(amd::Device, amd::Module),
    /// Each kernel is a module, and is launched with this much dynamic workgroup memory.
    Nvidia(nvidia::Device, Vec<nvidia::Module>, u32),
}

impl Simulated {
    pub fn new(target: &Target, bodies: &[String], threads: u32) -> Self {
        Self::load(&code_object(target, bodies, threads).unwrap())
    }

    /// A code object, or CUDA's container.
    pub fn load(executable: &[u8]) -> Self {
        if executable.starts_with(b"CDA1") {
            return Self::with_dynamic_memory(executable, 0);
        }
        let device = amd::Device::new();
        let module = device.load(executable).unwrap();
        Self::Amd(device, module)
    }

    pub fn with_dynamic_memory(executable: &[u8], bytes: u32) -> Self {
        let device = nvidia::Device::new();
        let load = |text: &str| device.load(text.as_bytes()).unwrap_or_else(|error| panic!("{error} in\n{text}"));
        let modules = ptx::texts(executable).into_iter().map(load).collect();
        Self::Nvidia(device, modules, bytes)
    }

    /// Runs one workgroup.
    pub fn call(&self, ordinal: usize, constant: i32, bindings: &mut [Vec<u8>]) {
        self.launch(ordinal, [1; 3], constant, bindings).unwrap();
    }

    pub fn launch(&self, ordinal: usize, grid: [u32; 3], constant: i32, bindings: &mut [Vec<u8>]) -> Result<(), Error> {
        let device: &DeviceMemory = match self {
            Self::Amd(device, _) => device,
            Self::Nvidia(device, ..) => device,
        };
        let mut addresses = [0; 4];
        for (address, bytes) in addresses.iter_mut().zip(&*bindings) {
            *address = device.allocate(bytes.len().next_multiple_of(4) as u64)?;
            device.write(*address, bytes)?;
        }
        let arguments = [addresses.map(u64::to_le_bytes).as_flattened(), &constant.to_le_bytes()].concat();
        let name = format!("f{ordinal}");
        let launch = |block: Option<[u32; 3]>| Launch { threads: 1, ..Launch::new(grid, block.unwrap(), &arguments) };
        match self {
            Self::Amd(device, module) => {
                let kernel = module.kernel(&name).unwrap();
                device.launch(&kernel, &launch(kernel.required_block))?;
            }
            &Self::Nvidia(ref device, ref modules, dynamic_lds_bytes) => {
                let kernel = modules.iter().find_map(|module| module.kernel(&name)).unwrap();
                device.launch(&kernel, &Launch { dynamic_lds_bytes, ..launch(kernel.required_block) })?;
            }
        }
        for (&address, bytes) in addresses.iter().zip(bindings) {
            device.read(address, bytes).and_then(|()| device.free(address))?;
        }
        Ok(())
    }
}
