//! An ahead-of-time compiler and small runtime for machine-learning models.
//!
//! [`compile`] turns an ONNX model or MLIR text into the bytes of a `.vmfb` module:
//!
//! ```no_run
//! let options = tilery::CompileOptions::default().target("x86-64-v3").dim("batch", 1);
//! std::fs::write("model.vmfb", tilery::compile("model.onnx", &options)?)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`compile_bytes`] takes a model in memory, and [`build`] is for build scripts. [`runtime`] loads and calls modules.

#![warn(missing_docs)]

mod build_script;
#[doc(hidden)]
pub mod cli;

use std::fmt;
use std::io::{BufWriter, Write};
use std::path::Path;
use tilery_compiler::{Export, Exported, Options, Source};

pub use build_script::build;
/// Loads and runs modules. A program that only does that needs just the crate `tilery-runtime`.
pub use tilery_runtime as runtime;
/// Opens GPUs for the runtime. It is also the crate `tilery-runtime-gpu`.
pub use tilery_runtime_gpu as gpu;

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
    storage: Option<String>,
    options: Options,
}

impl CompileOptions {
    /// The CPU or GPU, named as for `tilery compile --target`, such as `x86-64-v3` or `gfx942`, or a list such as
    /// `x86-64-v3,aarch64`.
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

    /// Applies the tuning spec in this file, such as `tilery tune` writes. Entries that match nothing have no effect.
    pub fn tuning_spec(mut self, path: impl AsRef<Path>) -> Self {
        self.options.tuning_spec = Some(path.as_ref().into());
        self
    }

    /// Leaves the weights out of the module. [`compile`] writes them, under their own names, to this `.safetensors`,
    /// `.gguf` or `.irpa` file, and the module asks for them in `scope` when it is loaded.
    pub fn export_parameters(mut self, scope: Option<&str>, path: impl AsRef<Path>) -> Self {
        let (scope, path) = (scope.unwrap_or_default().into(), path.as_ref().into());
        self.options.export = Some(Export { scope, path, ..Export::default() });
        self
    }

    /// Exports large weights of f32 as `bf16` or `f16` where that is exact. The default is `original`.
    pub fn parameter_storage(self, name: &str) -> Self {
        Self { storage: Some(name.into()), ..self }
    }

    /// Puts the weights of a file into the module, in place of the parameters of `scope` or of the model's own weights.
    pub fn import_parameters(mut self, scope: Option<&str>, path: impl AsRef<Path>) -> Self {
        self.options.import.files.push((scope.unwrap_or_default().into(), path.as_ref().into()));
        self
    }

    #[doc(hidden)]
    pub fn for_compiler(&self) -> tilery_ir::Result<Options> {
        let targets = self.target.as_deref().map_or(Ok(Vec::new()), tilery_compiler::parse_targets)?;
        let storage = self.storage.as_deref().map(str::parse).transpose()?.unwrap_or_default();
        let export = self.options.export.clone().map(|export| Export { storage, ..export });
        Ok(Options { export, ..self.options.clone() }.for_targets(targets))
    }
}

/// Compiles the ONNX model or the MLIR text in a file, and returns the bytes of a `.vmfb` module.
pub fn compile(model: impl AsRef<Path>, options: &CompileOptions) -> Result<Vec<u8>, Error> {
    compile_source(&Source::open(model.as_ref()).map_err(Error)?, options)
}

/// As [`compile`], for a model in memory. One with external data needs its path, and so [`compile`].
pub fn compile_bytes(model: impl Into<Vec<u8>>, options: &CompileOptions) -> Result<Vec<u8>, Error> {
    compile_source(&Source::in_memory("the model", model.into()), options)
}

fn compile_source(source: &Source, options: &CompileOptions) -> Result<Vec<u8>, Error> {
    tilery_compiler::on_compiler_threads(|| compile_on_these_threads(source, options)).flatten().map_err(Error)
}

fn compile_on_these_threads(source: &Source, options: &CompileOptions) -> tilery_ir::Result<Vec<u8>> {
    let options = options.for_compiler()?;
    let (module, moved) = tilery_compiler::compile_and_move_weights(source, &options, &mut ())?;
    let mut bytes = Vec::new();
    tilery_compiler::write_bytecode(&module, &mut bytes)?;
    if let Some((export, exported)) = options.export.as_ref().zip(moved.exported) {
        let cannot = |why| tilery_ir::Error::new(format!("cannot write {}: {why}", export.path.display()));
        write_parameters(&export.path, &exported).map_err(cannot)?;
    }
    Ok(bytes)
}

#[doc(hidden)]
pub fn write_parameters(path: &Path, exported: &Exported) -> std::io::Result<()> {
    let commit = tilery_files::prepare(path, |file| {
        let mut buffered = BufWriter::new(file);
        exported.write(&mut buffered).and_then(|()| buffered.flush())
    })?;
    commit()
}
