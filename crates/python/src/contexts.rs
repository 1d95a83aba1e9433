//! The contexts of one model, which Python's threads take turns at.

use crate::arrays::NumPy;
use crate::errors::{LoadError, RunError, detached, internal, raise};
use crate::function::Function;
use crate::module::Module;
use crate::snapshot::Snapshot;
use pyo3::prelude::*;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{mem, process, thread};
use tilery::cli::bindings;
use tilery_runtime::{Context, Options, Tensor};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Settings<'py> {
    devices: Vec<String>,
    threads: Option<NonZero<usize>>,
    /// Each with its scope.
    parameter_files: Vec<(String, PathBuf)>,
    /// Each with its scope and its key.
    parameter_arrays: Vec<(String, String, Bound<'py, PyAny>)>,
    native_code: bool,
    max_memory: Option<usize>,
    max_instructions: Option<u64>,
}

struct Started {
    context: Context,
    device: String,
}

type Slot = Mutex<Option<Started>>;

/// A slot is locked only while the thread is detached from Python, so that neither waits for the other.
#[pyclass(frozen, module = "tilery._native")]
pub struct Contexts {
    module: tilery_runtime::Module,
    options: Options,
    devices: Vec<String>,
    /// Each is started when it is first needed. A module with state has only one.
    slots: Vec<Slot>,
    turn: AtomicUsize,
    process: u32,
}

impl Contexts {
    fn with_slots(module: tilery_runtime::Module, options: Options, devices: Vec<String>, count: usize) -> Self {
        let slots = (0..count).map(|_| Slot::default()).collect();
        Self { module, options, devices, slots, turn: AtomicUsize::new(0), process: process::id() }
    }

    fn lock(&self, index: usize) -> PyResult<MutexGuard<'_, Option<Started>>> {
        self.slots[index].lock().map_err(|_| internal("an earlier call broke off, so the model must be loaded again"))
    }

    fn started<'a>(&self, slot: &'a mut Option<Started>) -> PyResult<&'a mut Started> {
        if let Some(started) = slot {
            return Ok(started);
        }
        let mut options = self.options.clone();
        bindings::place(&self.devices, &self.module, &mut options).map_err(raise::<LoadError>)?;
        let context = Context::new(&self.module, &options).map_err(raise::<LoadError>)?;
        let device = options.gpus.first().map_or("cpu".into(), ToString::to_string);
        Ok(slot.insert(Started { context, device }))
    }

    /// Takes the first context that is free, or else waits for one.
    pub fn with_any<T>(&self, work: impl FnOnce(&mut Context) -> T) -> PyResult<T> {
        let free = self.slots.iter().find_map(|slot| slot.try_lock().ok());
        let mut slot = free.map_or_else(|| self.lock(self.turn.fetch_add(1, Relaxed) % self.slots.len()), Ok)?;
        Ok(work(&mut self.started(&mut slot)?.context))
    }

    fn with_first<T: Send>(&self, py: Python<'_>, work: impl FnOnce(&mut Started) -> T + Send) -> PyResult<T> {
        detached(py, || Ok(work(self.started(&mut *self.lock(0)?)?)))
    }
}

#[pymethods]
impl Contexts {
    #[new]
    fn new(py: Python<'_>, module: &Module, settings: Settings<'_>) -> PyResult<Self> {
        let mut options = Options::default();
        options.threads = settings.threads;
        options.native_code = settings.native_code;
        options.limits.memory = settings.max_memory;
        options.limits.instructions = settings.max_instructions;
        let (files, parameters) = (&settings.parameter_files, &mut options.parameters);
        detached(py, || {
            files
                .iter()
                .try_for_each(|(scope, path)| parameters.add_file(Some(scope), path))
                .map_err(raise::<LoadError>)
        })?;
        for (scope, key, object) in &settings.parameter_arrays {
            let array = NumPy::get(py)?.borrow(object, || format!("the parameter '{key}'"), None)?;
            let (element_type, shape, bytes) = (array.element_type, array.shape(), array.bytes());
            detached(py, || {
                let copy = Tensor::from_bytes(element_type, shape, bytes);
                copy.and_then(|copy| parameters.insert(Some(scope), key, &copy)).map_err(raise::<LoadError>)
            })?;
        }
        Ok(Self::with_slots(module.0.clone(), options, settings.devices, 1))
    }

    /// New contexts of the same module and parameters. If `side_by_side`, which is only for a module that would
    /// record any state, there are as many as the cores have room for.
    fn again(&self, side_by_side: bool) -> Self {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let may_multiply = side_by_side && self.devices.is_empty() && self.module.check_state().is_err();
        let count = self.options.threads.filter(|_| may_multiply).map_or(1, |threads| (cores / threads).max(1));
        Self::with_slots(self.module.clone(), self.options.clone(), self.devices.clone(), count)
    }

    /// Starts the module if it has not started, and returns its device and its number of threads.
    fn start(&self, py: Python<'_>) -> PyResult<(String, usize)> {
        self.with_first(py, |started| (started.device.clone(), started.context.threads()))
    }

    fn functions(this: &Bound<'_, Self>) -> Vec<Function> {
        this.get().module.functions().iter().map(|signature| Function::new(this, signature)).collect()
    }

    fn snapshot(&self, py: Python<'_>) -> PyResult<Snapshot> {
        self.with_first(py, |started| started.context.snapshot())?.map(Snapshot).map_err(raise::<RunError>)
    }

    fn restore(&self, py: Python<'_>, snapshot: &Snapshot) -> PyResult<()> {
        self.with_first(py, |started| started.context.restore(&snapshot.0))?.map_err(raise::<LoadError>)
    }
}

impl Drop for Contexts {
    fn drop(&mut self) {
        for slot in &mut self.slots {
            // A forked child has none of the threads that a context would wait for.
            if self.process != process::id() || slot.is_poisoned() {
                mem::forget(slot.get_mut().unwrap_or_else(PoisonError::into_inner).take());
            }
        }
    }
}

/// Whether a driver, such as `cuda`, has a GPU here.
#[pyfunction]
pub fn has_gpu(py: Python<'_>, device: &str) -> PyResult<bool> {
    detached(py, || Ok(tilery::gpu::list(device).is_ok()))
}
