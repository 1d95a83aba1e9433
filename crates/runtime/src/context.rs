//! A module's state and the threads that work for it.

use crate::error::{Result, ensure};
use crate::hal::{self, Device};
use crate::invocation::{self, Suspended};
use crate::limits::Budget;
use crate::memory::Buffer;
use crate::parameters::Store;
use crate::vm::{Entry, Linkage, Machine, SharedGlobals};
use crate::{DeviceKind, Gpu, Hooks, Limits, Module, NativeModule, Parameters, Timing, Value, cpu};
use std::num::NonZero;
use std::sync::Arc;
use std::{fmt, thread};
use tilery_abi::hal::{DEVICE_COUNT_KEY, MAX_DEVICES};
use tilery_abi::parameters::Function;
use tilery_abi::variants::{GPUS_KEY, VARIANTS_KEY};

/// How a [`Context`] runs its module.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The threads that run kernels, the caller among them; at most 255 are used.
    /// By default there is one for each core that the process may use; the ranks of an MPI job share those out.
    pub threads: Option<NonZero<usize>>,
    /// The devices that modules run on, by number. The last stands for any more that a module is placed on, and by
    /// default all are [`DeviceKind::LocalTask`], or GPUs if [`Self::gpus`] has any.
    pub devices: Vec<DeviceKind>,
    /// The GPUs that the devices of the kind [`DeviceKind::Gpu`] are, in order. The last stands for any more.
    pub gpus: Vec<Gpu>,
    /// Whether the module's machine code may be loaded, and whether it may write parameters. On by default.
    pub native_code: bool,
    /// The weights that the module does not hold itself. None by default.
    pub parameters: Parameters,
    /// Compiled modules for it to import from, by their [names](Module::name). They start in this order, before it, and
    /// each may import from earlier ones. Each has its own globals; they share the threads, memory and parameters.
    pub modules: Vec<Module>,
    /// Modules written in Rust, from which all compiled ones may import.
    pub native_modules: Vec<NativeModule>,
    /// What is told of `vm.trace`, `vm.print` and `vm.break`. Nothing by default.
    pub hooks: Hooks,
    /// The most stack, memory and instructions that the modules may use together.
    pub limits: Limits,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            threads: None,
            devices: Vec::new(),
            gpus: Vec::new(),
            native_code: true,
            parameters: Parameters::default(),
            modules: Vec::new(),
            native_modules: Vec::new(),
            hooks: Hooks::default(),
            limits: Limits::default(),
        }
    }
}

/// A module that is ready to be called: its globals, worker threads and pool of memory.
///
/// It runs one call at a time. For calls side by side, make several contexts of one [`Module`].
/// When it is dropped, the `__deinit` of each of its modules runs, last module first.
pub struct Context {
    pub(crate) linkage: Linkage,
    pub(crate) machine: Machine,
    pub(crate) device: Device,
    pub(crate) suspended: Option<Suspended>,
    /// How many of the modules have run their initializer.
    started: usize,
}

impl Context {
    /// Checks that this machine can run the module and that the parameters fit it, and runs its initializer.
    ///
    /// Weights that need packing are packed by the first context of a module and its parameters. Later ones share
    /// them, and wait if the first is still at work.
    pub fn new(module: &Module, options: &Options) -> Result<Self> {
        let modules: Vec<&Module> = options.modules.iter().chain([module]).collect();
        let writes = |module: &Module| module.program().uses(Function::Scatter);
        let about = |module: &Module, error: crate::Error| match modules.len() {
            1 => error,
            _ => error.within(format_args!("in the module {}", module.name())),
        };
        let kinds = device_kinds(&modules, options)?;
        for module in &modules {
            let [architecture, features] =
                ["tilery.cpu.architecture", "tilery.cpu.features"].map(|key| module.attribute(key));
            let runs_here = module.check_versions().and_then(|()| cpu::check_requirements(architecture, features));
            runs_here.map_err(|error| about(module, error))?;
            let [cpus, gpus] = [VARIANTS_KEY, GPUS_KEY].map(|key| module.attribute(key));
            if gpus.is_none() || kinds.iter().any(|&kind| kind != DeviceKind::Gpu) {
                cpu::check_variants(cpus, gpus, options.native_code).map_err(|error| about(module, error))?;
            }
            if let Some(targets) = gpus.filter(|_| cpus.is_none() && !kinds.contains(&DeviceKind::Gpu)) {
                return Err(about(module, hal::other_target(targets)));
            }
            ensure!(
                options.native_code || !writes(module),
                "the module writes parameters, and that is turned off with native code"
            );
        }
        let linkage = Linkage::new(&modules, &options.native_modules, &options.hooks)?;
        let budget = Budget::new(options.limits);
        let machine = Machine::new(&linkage, &options.native_modules, &budget)?;
        let cores = crate::ranks::share_of_cores(thread::available_parallelism().map_or(1, NonZero::get));
        let threads =
            if kinds.contains(&DeviceKind::LocalTask) { options.threads.map_or(cores, NonZero::get) } else { 1 };
        let workers = cpu::Workers::new(threads, cores)?;
        let mut device = Device::new(&kinds, workers, options.native_code, Store::new(&options.parameters), budget)?;
        device.gpus = hal::attach(&kinds, &options.gpus, options.native_code)?;
        let placement = device.gpus.as_ref().map_or(0, |gpus| gpus.placement());
        let mut context = Self { linkage, machine, device, suspended: None, started: 0 };
        for (index, module) in modules.iter().enumerate() {
            // What it computes from parameters that an earlier module has written is no use to other contexts.
            let slot =
                module.slot(&options.parameters, placement).filter(|_| !modules[..index].iter().copied().any(writes));
            let lock = slot.as_ref().map(|slot| slot.lock());
            let adopted = lock.as_deref().cloned().flatten();
            let to_fill = lock.filter(|_| adopted.is_none());
            let shared = context.start(module, adopted).map_err(|error| about(module, error))?;
            if let Some(mut slot) = to_fill {
                *slot = shared;
            }
        }
        context.device.end_start();
        Ok(context)
    }

    /// Runs the initializer of the next module, and returns what later contexts may adopt.
    fn start(&mut self, module: &Module, adopted: Option<Arc<SharedGlobals>>) -> Result<Option<Arc<SharedGlobals>>> {
        let Self { linkage, machine, device, started, .. } = self;
        device.parameters.add_module(module.manifest(), adopted.is_none())?;
        let run = |function| machine.start(linkage, device, Entry { module: *started, function }, adopted);
        let outcome = module.initializer().map_or(Ok(None), run).inspect_err(|_| device.release_ranks());
        device.parameters.take_problems()?;
        // One with variants says itself if none fits, so the formats that it asked for in vain explain nothing.
        let explained = |error| if module.attribute(VARIANTS_KEY).is_some() { error } else { device.explain(error) };
        let shared = outcome.map_err(|error| explained(error).within("the module could not start"))?;
        *started += 1;
        Ok(shared)
    }

    /// The parameters as the module now sees them. What it writes to them changes no file and no other context.
    pub fn parameters(&self) -> Parameters {
        self.device.parameters.current()
    }

    /// The scopes in which the module has written parameters.
    #[doc(hidden)]
    pub fn written_scopes(&self) -> Vec<&str> {
        self.device.parameters.written_scopes().collect()
    }

    /// The address and length of each buffer that a global holds, by which tests see what contexts share.
    #[doc(hidden)]
    pub fn global_buffers(&self) -> Vec<(usize, usize)> {
        let buffers = self.machine.global_refs().filter_map(|global| global.buffer().ok());
        let address = |buffer: &Buffer| {
            buffer
                .device_place()
                .map_or(buffer.position(), |(allocation, offset)| (allocation.id << 40 | offset) as usize)
        };
        buffers.map(|buffer| (address(buffer), buffer.len())).collect()
    }

    /// The number of threads that run kernels, the caller among them.
    pub fn threads(&self) -> usize {
        self.device.threads()
    }

    /// Calls an exported function, and returns when its results are ready. It runs through any `vm.yield`.
    /// A function of one of [`Options::modules`] is named as `module.function`.
    ///
    /// Tensors are copied in and out only for a GPU. The memory of results is used again once they are dropped.
    pub fn call(&mut self, function: &str, inputs: &[Value]) -> Result<Vec<Value>> {
        let (entry, signature) = invocation::find(&self.linkage, function, inputs)?;
        let (arguments, done) = invocation::arguments(&mut self.device, &self.suspended, signature, inputs)?;
        let outcome = self.machine.call(&self.linkage, &mut self.device, entry, arguments);
        invocation::results(&mut self.device, signature, inputs, done, outcome)
            .map_err(|error| self.explain_state(error))
    }

    pub(crate) fn module(&self) -> &Module {
        &self.linkage.main().module
    }

    /// Like [`Self::call`], and also times each dispatch and transfer, in the order in which they ran.
    pub fn profile(&mut self, function: &str, inputs: &[Value]) -> Result<(Vec<Value>, Vec<Timing>)> {
        self.device.timings = Some(Vec::new());
        let results = self.call(function, inputs);
        let timings = self.device.timings.take().unwrap_or_default();
        Ok((results?, timings))
    }
}

fn device_kinds(modules: &[&Module], options: &Options) -> Result<Vec<DeviceKind>> {
    let given = &options.devices;
    let usual = if options.gpus.is_empty() { DeviceKind::LocalTask } else { DeviceKind::Gpu };
    let wanted = modules.iter().filter_map(|module| module.attribute(DEVICE_COUNT_KEY)?.parse().ok());
    let count = wanted.chain([1, given.len()]).max().unwrap_or(1);
    ensure!(count <= MAX_DEVICES, "a context cannot have {count} devices, only {MAX_DEVICES}");
    let rest = std::iter::repeat(given.last().copied().unwrap_or(usual));
    Ok(given.iter().copied().chain(rest).take(count).collect())
}

impl Drop for Context {
    fn drop(&mut self) {
        self.abandon();
        for linked in self.linkage.modules[..self.started].iter().rev() {
            if let Some(function) = linked.module.deinitializer() {
                // There is no one to tell of a failure, and the other modules must still end.
                _ = self.machine.call(
                    &self.linkage,
                    &mut self.device,
                    Entry { module: linked.index, function },
                    Vec::new(),
                );
            }
        }
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Context")
            .field("module", self.module())
            .field("threads", &self.threads())
            .finish_non_exhaustive()
    }
}
