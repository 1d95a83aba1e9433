//! A copy of a model's state.

use crate::arrays::NumPy;
use crate::errors::{LoadError, cannot_write, detached, raise};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use std::path::PathBuf;

/// The state that a model had at one time. No later call changes it.
#[pyclass(frozen, module = "tilery")]
pub struct Snapshot(pub tilery_runtime::Snapshot);

#[pymethods]
impl Snapshot {
    /// Reads a file that `save` or `tilery run --save-state` wrote.
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        py.import("os")?.call_method1("stat", (&path,))?;
        detached(py, || tilery_runtime::Snapshot::open(path).map(Self).map_err(raise::<LoadError>))
    }

    /// Writes a safetensors file, whole or not at all.
    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        detached(py, || {
            let written = tilery_files::prepare(&path, |file| self.0.write(file)).and_then(|commit| commit());
            written.map_err(|error| cannot_write(&path, &error))
        })
    }

    /// A copy of each part of the state, by its name.
    fn arrays<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (numpy, arrays) = (NumPy::get(py)?, PyDict::new(py));
        for (name, tensor) in self.0.tensors() {
            arrays.set_item(name, numpy.array(py, tensor.clone())?)?;
        }
        Ok(arrays)
    }
}
