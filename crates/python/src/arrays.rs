//! NumPy's arrays as borrowed inputs, and results as arrays that own their memory.
//!
//! Only dense arrays in native byte order are handled here. `tilery._arrays` makes one of anything else.

#![allow(unsafe_code)]

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyTuple};
use pyo3::{ffi, intern};
use std::ffi::{c_int, c_void};
use std::{ptr, slice};
use tilery_runtime::{ElementType, Tensor};

use crate::errors::{InputError, RunError, raise};

#[pyclass(frozen)]
struct KnownType(ElementType);

/// What is needed of NumPy. It is imported at first use, so that the command starts without it.
pub struct NumPy {
    ndarray: Py<PyAny>,
    helpers: Py<PyModule>,
    /// A [`KnownType`] for each dtype that has been seen.
    element_types: Py<PyDict>,
    /// The reverse, by the kind and the width.
    dtypes: Py<PyDict>,
}

impl NumPy {
    pub fn get(py: Python<'_>) -> PyResult<&'static Self> {
        static NUMPY: PyOnceLock<NumPy> = PyOnceLock::new();
        NUMPY.get_or_try_init(py, || {
            Ok(Self {
                ndarray: py.import("numpy")?.getattr("ndarray")?.unbind(),
                helpers: py.import("tilery._arrays")?.unbind(),
                element_types: PyDict::new(py).unbind(),
                dtypes: PyDict::new(py).unbind(),
            })
        })
    }

    pub fn dtype<'py>(&self, py: Python<'py>, element_type: ElementType) -> PyResult<Bound<'py, PyAny>> {
        let (known, key) = (self.dtypes.bind(py), u16::from_le_bytes([element_type.bits(), element_type.kind()]));
        if let Some(dtype) = known.get_item(key)? {
            return Ok(dtype);
        }
        let dtype = self.helpers.bind(py).call_method1("dtype_of", (element_type.to_string(), element_type.size()))?;
        known.set_item(key, &dtype).map(|()| dtype)
    }

    fn element_type(&self, dtype: &Bound<'_, PyAny>) -> PyResult<Option<ElementType>> {
        let known = self.element_types.bind(dtype.py());
        if let Some(found) = known.get_item(dtype)? {
            return Ok(Some(found.cast::<KnownType>()?.get().0));
        }
        let name: Option<String> = self.helpers.bind(dtype.py()).call_method1("element_of", (dtype,))?.extract()?;
        let Some(name) = name else { return Ok(None) };
        let element_type = name.parse().map_err(raise::<InputError>)?;
        known.set_item(dtype, KnownType(element_type)).map(|()| Some(element_type))
    }

    /// `wanted` is the type that Python's numbers and lists of them get.
    pub fn borrow<'py>(
        &self,
        object: &Bound<'py, PyAny>,
        what: impl FnOnce() -> String,
        wanted: Option<ElementType>,
    ) -> PyResult<Array<'py>> {
        if let Some(array) = self.borrow_as_it_is(object)? {
            return Ok(array);
        }
        let (py, what) = (object.py(), what());
        let dtype = wanted.map(|wanted| self.dtype(py, wanted)).transpose()?;
        let dense = self.helpers.bind(py).call_method1(intern!(py, "dense"), (object, &what, dtype))?;
        self.borrow_as_it_is(&dense)?.ok_or_else(|| InputError::new_err(format!("{what} is no dense array")))
    }

    fn borrow_as_it_is<'py>(&self, object: &Bound<'py, PyAny>) -> PyResult<Option<Array<'py>>> {
        let py = object.py();
        if !object.get_type().is(&self.ndarray) {
            return Ok(None);
        }
        let Some(element_type) = self.element_type(&object.getattr(intern!(py, "dtype"))?)? else { return Ok(None) };
        let mut view = Box::new(ffi::Py_buffer::new());
        // No format is asked for, since the buffer protocol has none for bfloat16.
        // SAFETY: the thread is attached, and both pointers are valid.
        if unsafe { ffi::PyObject_GetBuffer(object.as_ptr(), &raw mut *view, ffi::PyBUF_C_CONTIGUOUS) } != 0 {
            drop(PyErr::take(py));
            return Ok(None);
        }
        Ok(Some(Array { element_type, view, _attached: py }))
    }

    /// The tensor should be [unshared](unshare), or it is copied here, while Python waits.
    pub fn array<'py>(&self, py: Python<'py>, mut tensor: Tensor) -> PyResult<Bound<'py, PyAny>> {
        let (shape, dtype) = (PyTuple::new(py, tensor.shape())?, self.dtype(py, tensor.element_type())?);
        let bytes = tensor.bytes_mut().map_err(raise::<RunError>)?;
        let (address, length) = (bytes.as_mut_ptr().expose_provenance(), bytes.len().cast_signed());
        self.ndarray.bind(py).call1((shape, dtype, Memory { address, length, _tensor: tensor }))
    }
}

/// Copies the elements if anything else can see them, since an array may be written.
pub fn unshare(tensor: &mut Tensor) -> PyResult<()> {
    tensor.bytes_mut().map(drop).map_err(raise::<RunError>)
}

/// A dense array, whose memory stays where it is until this is dropped.
pub struct Array<'py> {
    pub element_type: ElementType,
    view: Box<ffi::Py_buffer>,
    _attached: Python<'py>,
}

impl Array<'_> {
    pub fn shape(&self) -> &[usize] {
        match self.view.ndim {
            0 => &[],
            // SAFETY: the view has a size for each dimension, and none is negative.
            rank => unsafe { slice::from_raw_parts(self.view.shape.cast(), rank as usize) },
        }
    }

    pub fn bytes(&self) -> &[u8] {
        match self.view.len {
            0 => &[],
            // SAFETY: the view is contiguous. As with NumPy's own functions, no thread may write it during a call.
            length => unsafe { slice::from_raw_parts(self.view.buf.cast(), length as usize) },
        }
    }
}

impl Drop for Array<'_> {
    fn drop(&mut self) {
        // SAFETY: the view was filled, and the thread is attached.
        unsafe { ffi::PyBuffer_Release(&raw mut *self.view) }
    }
}

/// The elements of a result, which the array that has this as its base may write.
#[pyclass(frozen, module = "tilery._native")]
struct Memory {
    address: usize,
    length: isize,
    _tensor: Tensor,
}

#[pymethods]
impl Memory {
    unsafe fn __getbuffer__(this: Bound<'_, Self>, view: *mut ffi::Py_buffer, flags: c_int) -> PyResult<()> {
        let (start, length) = (ptr::with_exposed_provenance_mut::<c_void>(this.get().address), this.get().length);
        // SAFETY: Python gives a valid view. That keeps this object, and so the tensor, which nothing else uses.
        match unsafe { ffi::PyBuffer_FillInfo(view, this.as_ptr(), start, length, 0, flags) } {
            0 => Ok(()),
            _ => Err(PyErr::fetch(this.py())),
        }
    }
}
