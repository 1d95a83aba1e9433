//! Loads and runs Tilery modules, with no compiler and no LLVM. It also runs IREE's CPU modules.
//!
//! ```no_run
//! use tilery_runtime::{Context, Input, Module, Options};
//!
//! let module = Module::open("digits.vmfb")?;
//! let mut context = Context::new(&module, &Options::default())?;
//! let pixels = [0.0f32; 64];
//! let results = context.run("main", &[Input::new(&[1, 8, 8], &pixels)?])?;
//! println!("{:?}", results[0].as_tensor().unwrap().as_slice::<f32>()?);
//! # Ok::<(), tilery_runtime::Error>(())
//! ```
//!
//! [`Context::run_into`] writes to your own buffers, and [`include_module!`] puts a module into the program. With the
//! feature `ndarray`, that crate's arrays are inputs and outputs too. Threads share a [`Module`], and have a [`Context`] each.
//!
//! A context keeps the module's state from call to call, and a [`Snapshot`] is a copy of that. [`Options`] can give
//! the module others to import from, written in Rust ([`NativeModule`]) or compiled.
//!
//! A module's bytecode is verified, but its kernels are machine code: run only modules that you would run as programs,
//! or turn [`Options::native_code`] off. Those compiled for the target `vmvx` hold none, and run either way; they need
//! the default feature `microkernels` unless they were compiled without those.

#![warn(missing_docs)]

#[cfg(feature = "ndarray")]
mod arrays;
mod backtrace;
mod borrowing;
mod context;
mod cpu;
#[doc(hidden)]
pub mod driver;
mod element;
mod error;
mod hal;
mod hooks;
#[doc(hidden)]
pub mod inspection;
mod invocation;
mod limits;
mod memory;
mod module;
mod native;
mod numbers;
mod object;
mod packing;
mod parameters;
mod profile;
mod ranks;
mod sharing;
mod signature;
mod state;
mod tensor;
mod value;
mod versions;
mod vm;
mod vmvx;

pub use backtrace::Frame;
pub use borrowing::{Input, Output};
pub use context::{Context, Options};
pub use element::{Element, ElementType};
pub use error::{Error, Result};
pub use hal::{DeviceKind, Gpu};
pub use hooks::{DebugEvent, Hooks};
pub use limits::Limits;
pub use module::Module;
pub use native::{NativeCall, NativeModule, NativeModuleBuilder};
#[cfg(feature = "ndarray")]
pub use ndarray;
#[doc(hidden)]
pub use numbers::Number;
pub use object::Object;
pub use parameters::Parameters;
pub use profile::Timing;
#[doc(hidden)]
pub use ranks::{abandon_ranks, launched_rank, on_all_ranks};
pub use signature::{Parameter, Signature};
pub use state::Snapshot;
pub use tensor::Tensor;
pub use value::Value;

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingExamples;

#[cfg(all(doctest, feature = "ndarray"))]
#[doc = include_str!("../docs/rust.md")]
struct Examples;
