//! The wrappers in which runtimes expect code for an AMD GPU.

use crate::container::{self, Export};
use tilery_dialects::iree_gpu::{Container, Gpu};
use tilery_ir::{Error, Result};

const BUNDLE_MAGIC: &str = "__CLANG_OFFLOAD_BUNDLE__";
const BUNDLE_TARGET: &str = "hip-spirv64-amd-amdhsa--amdgcnspirv";

pub fn write(gpu: &Gpu, exports: &[Export], mut images: Vec<Vec<u8>>) -> Result<Vec<u8>> {
    let refuse = |what: String| Error::new(what).help("use the container 'hip'");
    let is_hip = matches!(gpu.container(), Container::Hip);
    let is_ambiguous =
        |one: &&Export| exports.iter().any(|other| other.symbol == one.symbol && other.image != one.image);
    if let Some(export) = exports.iter().find(|export| !is_hip && export.shared_bytes > 0) {
        return Err(refuse(format!("this container cannot state the workgroup_local_memory of @{}", export.name)));
    } else if matches!(gpu.container(), Container::Hsaco) {
        return match images.pop().filter(|_| images.is_empty()) {
            Some(only) => Ok(only),
            None => Err(refuse("a raw HSACO cannot hold kernels from several files".into())),
        };
    } else if let Some(export) = exports.iter().filter(|_| !is_hip).find(is_ambiguous) {
        return Err(refuse(format!("two code objects define a kernel '{}'", export.symbol)));
    }
    Ok(match is_hip {
        true => container::write("HIP1", None, exports, &images),
        false => container::write("AMD1", Some(&gpu.target_id()), exports, &images),
    })
}

/// Clang's offload bundle of one entry, which is how HIP takes SPIR-V.
pub fn offload_bundle(spirv: &[u8]) -> Vec<u8> {
    let start = BUNDLE_MAGIC.len() + 4 * size_of::<u64>() + BUNDLE_TARGET.len();
    let numbers = [1, start, spirv.len(), BUNDLE_TARGET.len()].map(|number| (number as u64).to_le_bytes());
    [BUNDLE_MAGIC.as_bytes(), numbers.as_flattened(), BUNDLE_TARGET.as_bytes(), spirv].concat()
}
