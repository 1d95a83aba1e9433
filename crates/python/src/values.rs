//! Arguments and results, between Python's objects and the runtime's values.

use crate::arrays::{Array, NumPy, unshare};
use crate::errors::{InputError, RunError, raise};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList};
use tilery_runtime::{ElementType, Input, Parameter, Value};

pub enum Argument<'py> {
    Array(Array<'py>),
    Other(Value),
}

impl<'py> Argument<'py> {
    pub fn new(numpy: &NumPy, object: &Bound<'py, PyAny>, parameter: &Parameter) -> PyResult<Self> {
        let what = || format!("the input '{}'", parameter.name());
        if let Some(scalar_type) = parameter.element_type().filter(|_| !parameter.is_tensor()) {
            let misfit = |why| InputError::new_err(format!("{} must be a scalar {scalar_type}: {why}", what()));
            return scalar(object, scalar_type).map(Self::Other).map_err(misfit);
        }
        if parameter.shape().is_none() {
            if let Ok(bytes) = object.cast::<PyBytes>() {
                return Ok(Self::Other(Value::Buffer(bytes.as_bytes().into())));
            } else if object.is_none() {
                return Ok(Self::Other(Value::Null));
            }
        }
        numpy.borrow(object, what, parameter.element_type()).map(Self::Array)
    }

    pub fn to_input(&self) -> PyResult<Input<'_>> {
        match self {
            Self::Array(array) => {
                Input::from_bytes(array.element_type, array.shape(), array.bytes()).map_err(raise::<InputError>)
            }
            Self::Other(value) => Ok(value.clone().into()),
        }
    }

    /// Tells a call that was refused from one that failed.
    pub fn fits(&self, parameter: &Parameter) -> bool {
        let (Self::Array(array), Some(sizes)) = (self, parameter.shape()) else { return true };
        parameter.element_type().is_some_and(|wanted| wanted.matches(array.element_type))
            && sizes.len() == array.shape().len()
            && sizes.iter().zip(array.shape()).all(|(wanted, &size)| wanted.is_none_or(|wanted| wanted == size))
    }
}

/// An integer has no sign in a module, so it may be given in either range.
fn scalar(object: &Bound<'_, PyAny>, scalar_type: ElementType) -> PyResult<Value> {
    Ok(match scalar_type {
        ElementType::F32 => Value::F32(object.extract()?),
        ElementType::F64 => Value::F64(object.extract()?),
        _ if scalar_type.size() == 4 => {
            Value::I32(object.extract().or_else(|_| object.extract().map(u32::cast_signed))?)
        }
        _ => Value::I64(object.extract().or_else(|_| object.extract().map(u64::cast_signed))?),
    })
}

/// Does what copying a result needs, which Python need not wait for.
pub fn prepare(result: &mut Value) -> PyResult<()> {
    match result {
        Value::Tensor(tensor) => unshare(tensor),
        Value::List(values) => values.iter_mut().try_for_each(prepare),
        _ => Ok(()),
    }
}

pub fn to_object<'py>(py: Python<'py>, numpy: &NumPy, result: Value) -> PyResult<Bound<'py, PyAny>> {
    match result {
        Value::Tensor(tensor) => numpy.array(py, tensor),
        Value::I32(number) => number.into_bound_py_any(py),
        Value::I64(number) => number.into_bound_py_any(py),
        Value::F32(number) => number.into_bound_py_any(py),
        Value::F64(number) => number.into_bound_py_any(py),
        Value::Buffer(bytes) => Ok(PyBytes::new(py, &bytes).into_any()),
        Value::List(values) => Ok(PyList::new(py, to_objects(py, numpy, values)?)?.into_any()),
        Value::Null => Ok(py.None().into_bound(py)),
        other => Err(RunError::new_err(format!("the result {other} has no form in Python"))),
    }
}

pub fn to_objects<'py>(py: Python<'py>, numpy: &NumPy, results: Vec<Value>) -> PyResult<Vec<Bound<'py, PyAny>>> {
    results.into_iter().map(|result| to_object(py, numpy, result)).collect()
}
