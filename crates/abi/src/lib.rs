//! Internal to Tilery, with no stable API: what the compiler and the runtime agree on.

pub mod collective;
pub mod cpu;
pub mod hal;
pub mod isa;
pub mod kernel;
pub mod module;
pub mod parameters;
pub mod scalar;
pub mod small_float;
pub mod state;
pub mod variants;
pub mod vm_scalar;
pub mod vmvx;
