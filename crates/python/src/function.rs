//! Calls of one function: all that happens between Python and the runtime in each.

use crate::arrays::NumPy;
use crate::contexts::Contexts;
use crate::errors::{InputError, RunError, detached, raise};
use crate::values::{self, Argument};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyDict, PyMapping, PyString, PyTuple};
use tilery_runtime::{Parameter, Signature, Value};

/// A function of a loaded model.
#[pyclass(frozen, module = "tilery")]
pub struct Function {
    contexts: Py<Contexts>,
    signature: Signature,
    input_names: Vec<Py<PyString>>,
    output_names: Vec<Py<PyString>>,
}

impl Function {
    pub fn new(contexts: &Bound<'_, Contexts>, signature: &Signature) -> Self {
        let name = |parameter: &Parameter| PyString::new(contexts.py(), parameter.name()).unbind();
        Self {
            contexts: contexts.clone().unbind(),
            signature: signature.clone(),
            input_names: signature.inputs().iter().map(name).collect(),
            output_names: signature.outputs().iter().map(name).collect(),
        }
    }

    fn refuse(&self, why: String) -> PyErr {
        InputError::new_err(format!("{why}; the function is {}", self.signature))
    }

    /// The objects in the order of the inputs.
    fn arrange<'py>(
        &self,
        by_position: Option<&Bound<'py, PyTuple>>,
        by_name: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let mut objects = Vec::with_capacity(self.input_names.len());
        objects.extend(by_position.into_iter().flatten());
        let first_named = objects.len();
        let Some(names) = self.input_names.get(first_named..) else {
            return Err(self.refuse(format!("{first_named} inputs are too many")));
        };
        let mut missing = None;
        for name in names {
            match by_name.map(|given| given.get_item(name)).transpose()?.flatten() {
                Some(object) => objects.push(object),
                None => missing = missing.or(Some(name)),
            }
        }
        if let Some(given) = by_name.filter(|given| first_named + given.len() != objects.len()) {
            for key in given.keys() {
                let is_key = |name: &Py<PyString>| key.eq(name).unwrap_or(false);
                match self.input_names.iter().position(is_key) {
                    None => return Err(self.refuse(format!("there is no input {key:?}"))),
                    Some(place) if place < first_named => {
                        return Err(self.refuse(format!("the input {key:?} is given twice")));
                    }
                    Some(_) => {}
                }
            }
        }
        missing.map_or(Ok(objects), |name| Err(self.refuse(format!("the input '{name}' is missing"))))
    }

    /// Returns the results at the `kept` places, or else all.
    fn call<'py>(
        &self,
        py: Python<'py>,
        objects: &[Bound<'py, PyAny>],
        kept: Option<&[usize]>,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let (numpy, parameters, name) = (NumPy::get(py)?, self.signature.inputs(), self.signature.name());
        let arguments = objects.iter().zip(parameters).map(|(object, wanted)| Argument::new(numpy, object, wanted));
        let arguments = arguments.collect::<PyResult<Vec<_>>>()?;
        let inputs = arguments.iter().map(Argument::to_input).collect::<PyResult<Vec<_>>>()?;
        let contexts = self.contexts.get();
        let outcome = detached(py, || {
            let mut outcome = contexts.with_any(|context| context.run(name, &inputs))?;
            if let Ok(results) = &mut outcome {
                if let Some(kept) = kept {
                    *results = kept.iter().map(|&place| results[place].clone()).collect::<Vec<Value>>();
                }
                results.iter_mut().try_for_each(values::prepare)?;
            }
            Ok(outcome)
        })?;
        let all_fit = || arguments.iter().zip(parameters).all(|(argument, parameter)| argument.fits(parameter));
        let failure = |error| if all_fit() { raise::<RunError>(error) } else { raise::<InputError>(error) };
        values::to_objects(py, numpy, outcome.map_err(failure)?)
    }

    fn call_by_name<'py>(
        &self,
        inputs: &Bound<'py, PyAny>,
        kept: Option<&[usize]>,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let given = match inputs.cast::<PyDict>() {
            Ok(given) => given.clone(),
            Err(_) => {
                let not_mapping = |_| self.refuse("the inputs must be a mapping from names to arrays".into());
                let copy = PyDict::new(inputs.py());
                copy.update(inputs.cast::<PyMapping>().map_err(not_mapping)?).map(|()| copy)?
            }
        };
        self.call(inputs.py(), &self.arrange(None, Some(&given))?, kept)
    }
}

fn describe<'py>(py: Python<'py>, parameters: &[Parameter]) -> PyResult<Bound<'py, PyTuple>> {
    let (numpy, class) = (NumPy::get(py)?, py.import("tilery._spec")?.getattr("Spec")?);
    let spec = |parameter: &Parameter| {
        let size = |(axis, size): (usize, &Option<usize>)| match size {
            Some(size) => size.into_bound_py_any(py),
            None => {
                let name = parameter.dim_names().get(axis).filter(|name| !name.is_empty());
                name.into_bound_py_any(py)
            }
        };
        let sizes = parameter.shape().map(|shape| shape.iter().enumerate().map(size).collect::<PyResult<Vec<_>>>());
        let shape = sizes.transpose()?.map(|sizes| PyTuple::new(py, sizes)).transpose()?;
        let dtype = parameter.element_type().map(|element_type| numpy.dtype(py, element_type)).transpose()?;
        class.call1((parameter.name(), dtype, shape))
    };
    PyTuple::new(py, parameters.iter().map(spec).collect::<PyResult<Vec<_>>>()?)
}

#[pymethods]
impl Function {
    #[getter]
    fn name(&self) -> &str {
        self.signature.name()
    }

    /// A `Spec` for each input, in order.
    #[getter]
    fn inputs<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        describe(py, self.signature.inputs())
    }

    /// A `Spec` for each output, in order.
    #[getter]
    fn outputs<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        describe(py, self.signature.outputs())
    }

    #[pyo3(signature = (*args, **kwargs))]
    fn __call__<'py>(
        &self,
        args: &Bound<'py, PyTuple>,
        kwargs: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        let mut results = self.call(args.py(), &self.arrange(Some(args), kwargs)?, None)?;
        Ok(if results.len() > 1 { Some(PyTuple::new(args.py(), results)?.into_any()) } else { results.pop() })
    }

    /// Takes a mapping from names to inputs, and returns one from names to results.
    fn run<'py>(&self, inputs: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyDict>> {
        let named = PyDict::new(inputs.py());
        for (name, result) in self.output_names.iter().zip(self.call_by_name(inputs, None)?) {
            named.set_item(name, result)?;
        }
        Ok(named)
    }

    /// As `run`, and returns a list of the results with these names. With no names, it has all.
    #[pyo3(signature = (inputs, outputs = None))]
    fn fetch<'py>(
        &self,
        inputs: &Bound<'py, PyAny>,
        outputs: Option<Vec<PyBackedStr>>,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let places = outputs.iter().flatten().map(|name| self.signature.output_index(name));
        let places = places.collect::<Result<Vec<_>, _>>().map_err(raise::<InputError>)?;
        self.call_by_name(inputs, (!places.is_empty()).then_some(&places))
    }

    fn __repr__(&self) -> String {
        self.signature.to_string()
    }
}
