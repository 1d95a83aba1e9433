//! A loaded library and the table of its kernels.

use super::elf::Image;
use crate::error::{Result, ensure, error};
use std::collections::HashMap;
use std::{mem, ptr};
use tilery_abi::kernel::{Attributes, Environment, Kernel, LIBRARY_VERSION, QUERY_SYMBOL, Query};

pub struct Executable {
    pub exports: Vec<Export>,
    by_name: HashMap<String, usize>,
    pub environment: Box<Environment>,
    /// What the environment and the kernels point into.
    _memory: (Vec<u32>, Image),
}

// SAFETY: its pointers are into memory that it owns and does not change after loading.
unsafe impl Send for Executable {}
// SAFETY: as above; kernels are made to be called from many threads.
unsafe impl Sync for Executable {}

pub struct Export {
    pub name: String,
    /// In Tilery's modules, the polynomial that counts its operations.
    pub tag: String,
    pub(super) kernel: Kernel,
    pub(super) attributes: Attributes,
}

impl Executable {
    pub fn load(file: &[u8], constants: &[u8]) -> Result<Self> {
        let constants: Vec<u32> = constants.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let environment = Box::new(Environment {
            constants: constants.as_ptr(),
            import_thunk: ptr::null(),
            import_functions: ptr::null(),
            import_contexts: ptr::null(),
            cpu_data: [0; 8],
        });
        let loaded = Image::load(file, QUERY_SYMBOL)
            .and_then(|image| Ok((exports(&image, &environment, constants.len())?, image)));
        let (exports, image) = loaded.map_err(|error| error.within("its machine code cannot be loaded"))?;
        let by_name = exports.iter().enumerate().map(|(index, export)| (export.name.clone(), index)).collect();
        Ok(Self { exports, by_name, environment, _memory: (constants, image) })
    }

    pub fn lookup(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }
}

fn exports(image: &Image, environment: &Environment, constant_count: usize) -> Result<Vec<Export>> {
    // SAFETY: a module's machine code is trusted as a program is, and the ABI gives these functions their types.
    let library = unsafe {
        image.initializers.iter().for_each(|&address| mem::transmute::<*const u8, unsafe extern "C" fn()>(address)());
        mem::transmute::<*const u8, Query>(image.entry)(LIBRARY_VERSION, environment)
    };
    ensure!(!library.is_null(), "it is not of version {LIBRARY_VERSION}; compile the model with this release");
    // SAFETY: these tables hold only numbers and nullable pointers.
    let (library, kernels, attributes, names, tags) = unsafe {
        let library = &image.table(library, 1)?[0];
        let count = library.export_count as usize;
        let tags = image.table(library.tags, if library.tags.is_null() { 0 } else { count })?;
        (
            library,
            image.table(library.kernels, count)?,
            image.table(library.attributes, count)?,
            image.table(library.names, count)?,
            tags,
        )
    };
    ensure!(library.import_count == 0, "it calls functions of a plugin, and this runtime has none");
    ensure!(library.constant_count as usize <= constant_count, "it was given too few constants");
    let export = |index: usize| {
        let kernel = kernels[index].ok_or_else(|| error!("kernel {index} is missing"))?;
        image.check_code(kernel as *const u8)?;
        let tag = image.text(tags.get(index).map_or(ptr::null(), |tag| tag.cast()))?;
        Ok(Export { name: image.text(names[index].cast())?, tag, kernel, attributes: attributes[index] })
    };
    (0..kernels.len()).map(export).collect()
}
