//! Loaded kernels, of any kind.

use crate::driver::Program;
use crate::error::{Result, error};
use crate::{cpu, vmvx};

pub struct Executable {
    /// The one that it was loaded on.
    pub device: u8,
    pub code: Code,
}

pub enum Code {
    Native(cpu::Executable),
    Bytecode(vmvx::Executable),
    Gpu(Box<dyn Program>),
}

impl Executable {
    /// A kernel's name, and in Tilery's modules the polynomial that counts its operations.
    pub fn describe(&self, kernel: usize) -> Option<(&str, &str)> {
        match &self.code {
            Code::Native(code) => code.exports.get(kernel).map(|export| (&*export.name, &*export.tag)),
            Code::Bytecode(code) => code.kernels.get(kernel).map(|kernel| (&*kernel.name, &*kernel.tag)),
            Code::Gpu(code) => code.kernels().get(kernel).map(|kernel| (&*kernel.name, &*kernel.flops)),
        }
    }

    pub fn lookup(&self, name: &str) -> Result<usize> {
        let found = match &self.code {
            Code::Native(code) => code.lookup(name),
            Code::Bytecode(code) => code.kernels.iter().position(|kernel| kernel.name == name),
            Code::Gpu(code) => code.kernels().iter().position(|kernel| kernel.name == name),
        };
        found.ok_or_else(|| error!("the executable has no kernel '{name}'"))
    }
}
