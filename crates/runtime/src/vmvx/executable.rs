//! A module of kernels, checked against the calling convention.

use crate::Module;
use crate::error::{Error, Result, ensure, error};
use crate::vm::{Linkage, Provided};
use tilery_abi::kernel::LOCAL_MEMORY_PAGE;
use tilery_abi::module as format;
use tilery_abi::vmvx::{self, Microkernel};

pub struct Executable {
    pub kernels: Vec<Kernel>,
    pub(super) linkage: Linkage,
}

pub struct Kernel {
    pub name: String,
    /// In Tilery's modules, the polynomial that counts its operations.
    pub tag: String,
    pub(super) function: usize,
    /// In bytes.
    pub(super) local_memory: usize,
}

impl Executable {
    pub fn load(file: &[u8], constants: &[u8]) -> Result<Self> {
        Self::read(file, constants, cfg!(feature = "microkernels"))
            .map_err(|error| error.within("its VMVX kernels cannot be loaded"))
    }

    fn read(file: &[u8], constants: &[u8], has_microkernels: bool) -> Result<Self> {
        let source = format::Module::read(file).map_err(|error| Error::new(error.to_string()))?;
        let module = Module::from_bytes(file.to_vec())?;
        module.check_versions()?;
        // A global could keep a binding beyond its dispatch.
        let has_state = source.global_bytes > 0 || source.global_refs > 0 || !constants.is_empty();
        ensure!(!has_state, "they have globals or constants of the executable, and this runtime allows neither");
        let kernels = source.exports.iter().map(|export| kernel(&source, export)).collect::<Result<_>>()?;
        let imports = source.imports.iter().map(|import| resolve(import, has_microkernels));
        Ok(Self { kernels, linkage: Linkage::alone(module, imports)? })
    }
}

fn kernel(module: &format::Module, export: &format::Export) -> Result<Kernel> {
    let (name, function) = (&export.name, &module.functions[export.function as usize]);
    let (found, wanted) = (&function.signature, vmvx::KERNEL_SIGNATURE);
    ensure!(found == wanted, "{name} has the signature {found}, and a kernel's is {wanted}");
    let stated = |key: &str| function.attributes.iter().find(|pair| pair.0 == key).map(|pair| pair.1.as_str());
    let bytes = stated(vmvx::LOCAL_MEMORY_KEY).unwrap_or("0");
    let local_memory = bytes.parse().ok().filter(|&bytes| bytes <= usize::from(u16::MAX) * LOCAL_MEMORY_PAGE);
    Ok(Kernel {
        name: name.clone(),
        tag: stated(vmvx::FLOPS_KEY).unwrap_or_default().into(),
        function: export.function as usize,
        local_memory: local_memory.ok_or_else(|| error!("{name} cannot have {bytes} bytes of local memory"))?,
    })
}

fn resolve(import: &format::Import, has_microkernels: bool) -> Result<Provided> {
    let format::Import { name, signature, .. } = import;
    let microkernel = Microkernel::named(name).ok_or_else(|| error!("they need {name}, which is no microkernel"))?;
    let known = microkernel.signature();
    ensure!(signature == known, "they import {name} as {signature}, but it is {known}");
    if has_microkernels { Ok(Provided::Microkernel(microkernel)) } else { Err(lacks_microkernels(name)) }
}

pub(super) fn lacks_microkernels(name: &str) -> Error {
    error!(
        "they need {name}, and this runtime was built without microkernels; turn on the feature 'microkernels' of \
         tilery-runtime, or compile the model with --target=vmvx+nomicrokernels"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_runtime_without_microkernels_says_what_to_do() {
        let sample = format::Module::read(include_bytes!("sample.vmfb")).unwrap();
        let mut segments = sample.rodata.iter().map(|segment| segment.parts[0]);
        let kernels = segments.find(|bytes| format::Module::read(bytes).is_ok()).unwrap();
        assert!(Executable::read(kernels, &[], true).is_ok());
        let message = Executable::read(kernels, &[], false).err().unwrap().to_string();
        assert!(message.contains("built without microkernels") && message.contains("vmvx+nomicrokernels"), "{message}");
    }
}
