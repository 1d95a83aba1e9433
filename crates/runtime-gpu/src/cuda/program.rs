//! Checks an executable against a GPU, and has CUDA compile its PTX.

use super::Card;
use crate::frame::unusable;
use crate::mismatch;
use crate::nvidia::{self, Executable, Export, Ptx};
use crate::streams::program::Loaded;
use crate::streams::table::Handle;
use std::ffi::{CStr, CString};
use tilery_runtime::driver::error;
use tilery_runtime::{Error, Result};

const LOG_BYTES: usize = 8192;

/// Values of `CUjit_option`.
const ERROR_LOG: i32 = 5;
const ERROR_LOG_BYTES: i32 = 6;

/// Values of `CUfunction_attribute`.
const MOST_THREADS: i32 = 0;
const MOST_DYNAMIC_BYTES: i32 = 8;

impl Card {
    fn refuse(&self, export: &Export, why: String) -> Error {
        let (name, gpu) = (&export.kernel.name, &self.device.description);
        error(format!(
            "{} cannot run the kernel {name:?}: it {why}; compile it with --target={}",
            gpu.name, gpu.architecture
        ))
    }

    /// Refuses what needs more than the GPU has.
    pub(super) fn admit(&self, executable: &Executable) -> Result<()> {
        let gpu = &self.device.description;
        if let Some(other) = executable.images.iter().find(|image| !nvidia::fits(image.target, &gpu.architecture)) {
            return Err(mismatch(other.target, &[&gpu.architecture], gpu.is_simulated));
        }
        for (export, entry) in &executable.exports {
            let (size, most) = (export.workgroup_size, self.most_shared_bytes);
            let bytes = entry.static_shared_bytes.saturating_add(export.dynamic_bytes.into());
            if bytes > most.into() {
                return Err(
                    self.refuse(export, format!("needs {bytes} bytes of shared memory, and the GPU has {most}"))
                );
            }
            if export.threads() > self.most_threads.into() || (0..3).any(|axis| size[axis] > self.most_block[axis]) {
                let (threads, block) = (self.most_threads, self.most_block);
                let why = format!("has workgroups of {size:?}, and the GPU has {threads} threads within {block:?}");
                return Err(self.refuse(export, why));
            }
        }
        Ok(())
    }

    pub(super) fn load(&self, code: &[u8]) -> Result<Loaded> {
        let executable = Executable::read(code).map_err(unusable)?;
        self.admit(&executable)?;
        let (_current, mut loaded) = (self.device.current()?, Loaded::new(&self.device));
        let modules =
            executable.images.iter().map(|image| self.compile(image, &mut loaded)).collect::<Result<Vec<_>>>()?;
        for (place, image) in executable.images.iter().enumerate() {
            if let Some(name) = image.status_variable {
                self.set_variable(modules[place], name, loaded.status_address(place)?)?;
            }
        }
        for (export, entry) in &executable.exports {
            let (api, function, mut most) = (&self.context.api, loaded.add_kernel(export, entry.symbol)?, 0);
            // SAFETY: the function is loaded, and the pointer is to a local.
            unsafe { api.function_attribute(&mut most, MOST_THREADS, function) }?;
            // Its registers and its directives set that limit.
            if export.threads() > most as u64 {
                return Err(
                    self.refuse(export, format!("has {} threads, and its code allows {most}", export.threads()))
                );
            }
            // Exports may share a function.
            let of_function =
                executable.exports.iter().filter(|(one, its)| (one.image, its.symbol) == (export.image, entry.symbol));
            if export.dynamic_bytes > 0 {
                let bytes = of_function.fold(0, |bytes, (one, _)| one.dynamic_bytes.max(bytes));
                // SAFETY: the function is loaded.
                unsafe { api.set_function_attribute(function, MOST_DYNAMIC_BYTES, bytes as i32) }?;
            }
        }
        Ok(loaded)
    }

    fn compile(&self, image: &Ptx, loaded: &mut Loaded) -> Result<Handle> {
        let (text, mut module) = (CString::new(image.text).expect("it holds no zero"), 0);
        // The last byte stays zero.
        let mut log = vec![0u8; LOG_BYTES + 1];
        let (mut options, mut values) =
            ([ERROR_LOG, ERROR_LOG_BYTES], [log.as_mut_ptr().expose_provenance(), LOG_BYTES]);
        // SAFETY: the text ends in a zero, and the log has the room that the options state.
        let outcome =
            unsafe { self.context.api.load(&mut module, text.as_ptr(), 2, options.as_mut_ptr(), values.as_mut_ptr()) };
        outcome.map_err(|why| {
            let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
            let Ptx { version, target, .. } = image;
            error(format!("CUDA cannot load the module's PTX {version} for {target}: {why}\n{log}").trim_end())
        })?;
        // With lazy loading, CUDA may come back to the text.
        loaded.add_module(module, text);
        Ok(module)
    }

    fn set_variable(&self, module: Handle, name: &CStr, value: u64) -> Result<()> {
        let (mut address, mut bytes) = (0, 0);
        // SAFETY: the module is loaded, and the pointers are to locals.
        unsafe { self.context.api.find_variable(&mut address, &mut bytes, module, name.as_ptr()) }?;
        if bytes != size_of_val(&value) {
            return Err(unusable(format!("its variable {name:?} has {bytes} bytes")));
        }
        // SAFETY: the variable has that many bytes.
        unsafe { self.device.write(address, &value.to_le_bytes()) }
    }
}
