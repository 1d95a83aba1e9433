//! Internal to Tilery, with no stable API: the only crate that touches LLVM.
//!
//! Lowered kernels become LLVM IR text (`translate`), then one object each (`toolchain`), and then one ELF
//! library that imports nothing (`serialize`), or a GPU's code (`amd`, `nvidia`).

mod amd;
mod container;
mod convert;
mod external;
mod gpu_sources;
mod library;
mod link;
mod memo;
mod nvidia;
mod object;
mod serialize;
mod toolchain;
mod translate;
mod ukernels;

pub use self::object::{Object, build_object};
pub use amd::{KernelUsage, kernel_usage};
pub use convert::{CONVERT_TO_LLVM, CONVERT_TO_NVVM, CONVERT_TO_ROCDL};
pub use link::LINK_ALL_EXECUTABLES;
pub use memo::remember_objects;
pub use serialize::{SERIALIZE_ALL_EXECUTABLES, dump_kernels};
pub use toolchain::{Tool, Toolchain, describe, linker, llvm, set_bundle};

use tilery_dialects::hal::references;
use tilery_passes::Pass;

pub static PIPELINE: Pass = Pass::pipeline(
    "tilery-llvm-pipeline",
    "Turns all lowered executables into one, which holds an ELF library",
    &[&LINK_ALL_EXECUTABLES, &CONVERT_TO_LLVM, &CONVERT_TO_ROCDL, &CONVERT_TO_NVVM, &SERIALIZE_ALL_EXECUTABLES],
);

/// Every pass and pipeline of this crate.
pub static PASSES: &[&Pass] = &[
    &LINK_ALL_EXECUTABLES,
    &CONVERT_TO_LLVM,
    &CONVERT_TO_ROCDL,
    &CONVERT_TO_NVVM,
    &SERIALIZE_ALL_EXECUTABLES,
    &PIPELINE,
];
