//! An executable that HIP has loaded.

use super::Device;
use super::api::Handle;
use crate::amd::{self, Aligned, Executable};
use crate::frame::unusable;
use std::ffi::CString;
use std::sync::Arc;
use tilery_runtime::Result;
use tilery_runtime::driver::{Kernel, Program};

pub struct Loaded {
    device: Arc<Device>,
    /// Each with its image, which HIP may read again until it is unloaded.
    modules: Vec<(Handle, Aligned)>,
    kernels: Vec<Kernel>,
    /// For each kernel, its function and the size of its workgroups.
    pub functions: Vec<(Handle, [u32; 3])>,
}

impl Loaded {
    pub fn new(device: Arc<Device>, code: &[u8]) -> Result<Self> {
        let Executable { images, exports, .. } = Executable::read(code).map_err(unusable)?;
        let (present, is_simulated) = (&*device.description.architecture, device.description.is_simulated);
        let mut targets = images.iter().filter_map(|image| Some(&image.object.as_ref()?.target));
        if let Some(other) = targets.find(|target| !amd::fits(target, present)) {
            return Err(amd::mismatch(other, &[present], is_simulated));
        }
        let mut loaded =
            Self { device: device.clone(), modules: Vec::new(), kernels: Vec::new(), functions: Vec::new() };
        let api = device.current()?;
        for image in images {
            let (mut module, image) = (0, Aligned::new(image.bytes));
            // SAFETY: all that the image's headers name lies within it.
            unsafe { api.hipModuleLoadData(&mut module, image.bytes().as_ptr()) }?;
            loaded.modules.push((module, image));
        }
        for export in exports {
            let name =
                CString::new(&*export.kernel.name).map_err(|_| unusable("a kernel's name holds a zero".into()))?;
            let mut function = 0;
            // SAFETY: the module is loaded, and the name ends in a zero.
            unsafe { api.hipModuleGetFunction(&mut function, loaded.modules[export.image].0, name.as_ptr()) }?;
            loaded.functions.push((function, export.workgroup_size));
            loaded.kernels.push(export.kernel);
        }
        Ok(loaded)
    }
}

impl Program for Loaded {
    fn kernels(&self) -> &[Kernel] {
        &self.kernels
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        for &(module, _) in &self.modules {
            // SAFETY: none of its kernels is running. There is no one to tell of a failure.
            _ = self.device.current().and_then(|api| unsafe { api.hipModuleUnload(module) });
        }
    }
}
