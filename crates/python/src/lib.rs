//! The module `tilery._native` of the Python package. `python/tilery/_native.pyi` states its types.

mod arrays;
mod compile;
mod contexts;
mod dlpack;
mod errors;
mod function;
mod module;
mod snapshot;
mod values;

use pyo3::prelude::*;
use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;

/// Runs the `tilery` command, and returns its exit status.
#[pyfunction]
fn command_line(py: Python<'_>, words: Vec<OsString>) -> u8 {
    py.detach(|| {
        let status = tilery::cli::main(words);
        // Only a Rust program does this by itself when it ends.
        _ = std::io::stdout().flush();
        status
    })
}

/// Names the folder in which the wheel brings LLVM and its linker.
#[pyfunction]
fn set_toolchain(folder: PathBuf) {
    tilery_compiler::set_toolchain_bundle(folder);
}

#[pymodule]
fn _native(native: &Bound<'_, PyModule>) -> PyResult<()> {
    native.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    native.add_class::<contexts::Contexts>()?;
    native.add_class::<function::Function>()?;
    native.add_class::<module::Module>()?;
    native.add_class::<snapshot::Snapshot>()?;
    native.add_function(wrap_pyfunction!(command_line, native)?)?;
    native.add_function(wrap_pyfunction!(compile::compile, native)?)?;
    native.add_function(wrap_pyfunction!(compile::onnx_metadata, native)?)?;
    native.add_function(wrap_pyfunction!(contexts::has_gpu, native)?)?;
    native.add_function(wrap_pyfunction!(dlpack::relabel_dlpack, native)?)?;
    native.add_function(wrap_pyfunction!(set_toolchain, native)?)
}
