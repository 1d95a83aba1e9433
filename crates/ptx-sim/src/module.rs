//! Loads PTX: gives its variables their memory, and decodes its kernels.

use crate::decode::decode;
use crate::program::Program;
use crate::syntax::{Space, Text, Variable, at_line, parse};
use crate::{DeviceMemory, Error};
use std::collections::HashMap;
use std::sync::Arc;

pub struct Module {
    /// 80 for `.target sm_80`.
    pub sm: u32,
    /// Of the PTX ISA.
    pub version: (u32, u32),
    pub kernels: Vec<Arc<Kernel>>,
    /// The allocations of its global and constant variables.
    pub(crate) variables: Vec<(String, u64)>,
}

/// Where an argument goes among the bytes of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Argument {
    pub offset: u32,
    pub size: u32,
}

pub struct Kernel {
    pub name: String,
    pub sm: u32,
    pub arguments: Vec<Argument>,
    /// Without what a launch adds.
    pub shared_bytes: u32,
    /// For each thread.
    pub local_bytes: u32,
    pub max_threads: u32,
    /// The workgroup size that the code assumes, if it does.
    pub required_block: Option<[u32; 3]>,
    pub(crate) program: Program,
}

impl Module {
    pub fn kernel(&self, name: &str) -> Option<Arc<Kernel>> {
        self.kernels.iter().find(|kernel| kernel.name == name).cloned()
    }

    /// The address of a global or constant variable, which is an allocation of its own.
    pub fn global(&self, name: &str) -> Option<u64> {
        self.variables.iter().find(|(known, _)| known == name).map(|(_, address)| *address)
    }

    pub(crate) fn load(source: &str, memory: &DeviceMemory) -> Result<Module, Error> {
        let text = parse(source)?;
        let mut module = Module { sm: text.sm, version: text.version, kernels: Vec::new(), variables: Vec::new() };
        match module.fill(&text, memory) {
            Ok(()) => Ok(module),
            Err(error) => module.variables.iter().try_for_each(|(_, address)| memory.free(*address)).and(Err(error)),
        }
    }

    fn fill(&mut self, text: &Text, memory: &DeviceMemory) -> Result<(), Error> {
        let mut addresses = HashMap::new();
        for variable in &text.variables {
            if matches!(variable.space, Space::Global | Space::Const) && !variable.is_extern {
                let bytes = initial_bytes(variable).map_err(|error| at_line(variable.line, error))?;
                let address = memory.allocate(bytes.len() as u64)?;
                self.variables.push((variable.name.to_string(), address));
                memory.write(address, &bytes)?;
                addresses.insert(variable.name, address);
            }
        }
        for function in text.functions.iter().filter(|function| function.is_kernel) {
            self.kernels.push(Arc::new(decode(text, function, &addresses)?));
        }
        Ok(())
    }
}

fn initial_bytes(variable: &Variable) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    for value in &variable.values {
        bytes.extend(&value.number(variable.bits)?.to_le_bytes()[..variable.bits as usize / 8]);
    }
    bytes.resize(variable.bytes as usize, 0);
    Ok(bytes)
}
