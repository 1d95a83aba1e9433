//! The package's exceptions, and the guard that keeps panics out of Python.

use pyo3::prelude::*;
use pyo3::{PyTypeInfo, import_exception};
use std::fmt::Display;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

import_exception!(tilery._errors, CompileError);
import_exception!(tilery._errors, InputError);
import_exception!(tilery._errors, InternalError);
import_exception!(tilery._errors, LoadError);
import_exception!(tilery._errors, RunError);

/// With the module's backtrace, if the error has one.
pub fn raise<Class: PyTypeInfo>(error: impl Display) -> PyErr {
    PyErr::new::<Class, _>(format!("{error:#}"))
}

pub fn internal(what: impl Display) -> PyErr {
    InternalError::new_err(format!("{what}\nthis is a bug in Tilery, not in your input; please report it"))
}

/// An `OSError` of the subclass that Python's own writes would raise.
pub fn cannot_write(path: &Path, error: &io::Error) -> PyErr {
    let message = format!("cannot write {}: {error}", path.display());
    match error.raw_os_error() {
        Some(number) => pyo3::exceptions::PyOSError::new_err((number, message)),
        None => io::Error::new(error.kind(), message).into(),
    }
}

/// Runs `work` while other Python threads go on.
pub fn detached<T: Send>(py: Python<'_>, work: impl FnOnce() -> PyResult<T> + Send) -> PyResult<T> {
    py.detach(|| {
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            Err(internal(text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic")))
        })
    })
}
