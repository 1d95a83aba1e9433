//! An executable that the library has loaded.

use super::table::Handle;
use super::{Allocation, Device};
use crate::exports::Export;
use crate::frame::unusable;
use std::ffi::CString;
use std::sync::Arc;
use tilery_runtime::Result;
use tilery_runtime::driver::{Kernel, Memory, Portable, Program};

const STATUS_BYTES: usize = 4;

#[derive(Clone, Copy)]
pub struct Function {
    pub handle: Handle,
    pub threads: [u32; 3],
    pub dynamic_bytes: u32,
}

pub struct Loaded {
    device: Arc<Device>,
    /// Each with its image, which the library may read again until it is unloaded.
    modules: Vec<(Handle, Box<dyn Portable>)>,
    kernels: Vec<Kernel>,
    /// For each kernel, its function and the place of its module.
    functions: Vec<(Function, usize)>,
    /// For each module, a word that its kernels set when an assertion fails. `None` if none has any.
    statuses: Option<Allocation>,
}

impl Loaded {
    pub fn new(device: &Arc<Device>) -> Self {
        Self { device: device.clone(), modules: Vec::new(), kernels: Vec::new(), functions: Vec::new(), statuses: None }
    }

    pub fn add_module(&mut self, module: Handle, image: impl Portable) {
        self.modules.push((module, Box::new(image)));
    }

    /// Its module has been added.
    pub fn add_kernel(&mut self, export: &Export, symbol: &str) -> Result<Handle> {
        let symbol = CString::new(symbol).map_err(|_| unusable("a kernel's name holds a zero".into()))?;
        let mut handle = 0;
        // SAFETY: the module is loaded, and the name ends in a zero.
        unsafe { self.device.current()?.find_function(&mut handle, self.modules[export.image].0, symbol.as_ptr()) }?;
        let function = Function { handle, threads: export.workgroup_size, dynamic_bytes: export.dynamic_bytes };
        self.functions.push((function, export.image));
        self.kernels.push(export.kernel.clone());
        Ok(handle)
    }

    /// The address of a module's status word. All modules have been added.
    pub fn status_address(&mut self, module: usize) -> Result<u64> {
        let zeros = vec![0; STATUS_BYTES * self.modules.len()];
        let fresh =
            || Allocation::new(&self.device, zeros.len() as u64).and_then(|new| new.write(0, &zeros).map(|()| new));
        let statuses = self.statuses.take().map_or_else(fresh, Ok)?;
        Ok(self.statuses.insert(statuses).address + (STATUS_BYTES * module) as u64)
    }

    pub(super) fn function(&self, kernel: usize) -> Function {
        self.functions[kernel].0
    }

    /// The kernels in whose modules an assertion has failed since this was last called.
    pub(super) fn take_failures(&self) -> Result<Vec<usize>> {
        let Some(statuses) = &self.statuses else { return Ok(Vec::new()) };
        let mut words = vec![[0; STATUS_BYTES]; self.modules.len()];
        statuses.read(0, words.as_flattened_mut())?;
        if words.as_flattened().iter().any(|&byte| byte != 0) {
            statuses.write(0, &vec![0; STATUS_BYTES * words.len()])?;
        }
        Ok((0..self.functions.len()).filter(|&kernel| words[self.functions[kernel].1] != [0; STATUS_BYTES]).collect())
    }

    pub(super) fn has_assertions(&self) -> bool {
        self.statuses.is_some()
    }
}

impl Program for Loaded {
    fn kernels(&self) -> &[Kernel] {
        &self.kernels
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        let Ok(api) = self.device.current() else { return };
        // SAFETY: none of their kernels is running. There is no one to tell of a failure.
        self.modules.iter().for_each(|&(module, _)| _ = unsafe { api.unload(module) });
    }
}
