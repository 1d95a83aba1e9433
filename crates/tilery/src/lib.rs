//! An ahead-of-time compiler and small runtime for machine-learning models.
//!
//! [`compile`] turns an ONNX model or MLIR text into the bytes of a `.vmfb` module:
//!
//! ```no_run
//! let options = tilery::CompileOptions::default().target("x86-64-v3").dim("batch", 1);
//! std::fs::write("model.vmfb", tilery::compile("model.onnx", &options)?)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

use std::fmt;
use std::path::Path;
use tilery_compiler::{CpuTarget, Options, Source};

/// Loads and runs modules. A program that only does that needs just the crate `tilery-runtime`.
pub use tilery_runtime as runtime;

/// Why a model could not be compiled. It displays as what is wrong, where, and how to mend it.
#[derive(Clone, Debug)]
pub struct Error(tilery_ir::Error);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Error {}

/// How to compile. The default is for this machine, and leaves dynamic dimensions dynamic.
#[derive(Clone, Debug, Default)]
pub struct CompileOptions {
    target: Option<String>,
    options: Options,
}

impl CompileOptions {
    /// The CPU, named as for `tilery compile --target`, such as `x86-64-v3` or `aarch64`.
    pub fn target(self, name: &str) -> Self {
        Self { target: Some(name.into()), ..self }
    }

    /// Fixes the shape of an input. A negative size leaves its dimension as it is.
    pub fn shape(mut self, input: &str, sizes: &[i64]) -> Self {
        self.options.shapes.push((input.into(), sizes.into()));
        self
    }

    /// Fixes every dimension of this name.
    pub fn dim(mut self, name: &str, size: u32) -> Self {
        self.options.dims.push((name.into(), size.into()));
        self
    }

    /// Keeps these inputs inside the module, where each call replaces them by these outputs. A `*` stands for the same
    /// text in both, as in `state("past_key_values.*", "present.*")`. The module also exports `reset`.
    pub fn state(mut self, inputs: &str, outputs: &str) -> Self {
        self.options.state.push(format!("{inputs}={outputs}"));
        self
    }
}

/// Compiles the ONNX model or the MLIR text in a file, and returns the bytes of a `.vmfb` module.
pub fn compile(model: impl AsRef<Path>, options: &CompileOptions) -> Result<Vec<u8>, Error> {
    let target = options.target.as_deref().map(CpuTarget::named).transpose().map_err(Error)?;
    let source = Source::open(model.as_ref()).map_err(Error)?;
    tilery_compiler::compile_to_bytes(&source, &Options { target, ..options.options.clone() }, &mut ()).map_err(Error)
}
