//! Kernels that are bytecode: verified when they are loaded, and interpreted on all threads.

mod executable;
mod launch;
#[cfg(feature = "microkernels")]
mod microkernels;

pub use executable::Executable;
pub use launch::Launcher;
#[cfg(feature = "microkernels")]
pub use microkernels::call;

/// Without the module, no executable that imports from it is loaded.
#[cfg(not(feature = "microkernels"))]
pub fn call(
    microkernel: tilery_abi::vmvx::Microkernel,
    _: crate::vm::Arguments,
    _: &mut Vec<crate::vm::Item>,
    _: &mut crate::limits::Budget,
) -> crate::Result<()> {
    Err(executable::lacks_microkernels(microkernel.name()))
}
