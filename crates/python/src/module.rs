//! A compiled module, and its file.

use crate::errors::{LoadError, cannot_write, detached, raise};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use std::path::PathBuf;

#[pyclass(frozen, module = "tilery._native")]
pub struct Module(pub tilery_runtime::Module);

#[pymethods]
impl Module {
    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        detached(py, || tilery_runtime::Module::open(path).map(Self).map_err(raise::<LoadError>))
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, data: &[u8]) -> PyResult<Self> {
        detached(py, || tilery_runtime::Module::from_bytes(data.into()).map(Self).map_err(raise::<LoadError>))
    }

    #[getter]
    fn uses_parameters(&self) -> bool {
        self.0.uses_parameters()
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, self.0.as_bytes())
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        detached(py, || tilery_files::write(&path, self.0.as_bytes()).map_err(|error| cannot_write(&path, &error)))
    }
}
