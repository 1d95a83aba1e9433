//! A module's state and the threads that work for it.

use crate::error::{Result, ensure};
use crate::hal::{Device, Fence};
use crate::parameters::Store;
use crate::vm::{Item, Machine, Ref, SharedGlobals};
use crate::{Module, Parameters, Signature, Tensor, Timing, Value, cpu};
use std::num::NonZero;
use std::sync::Arc;
use std::{fmt, thread};
use tilery_abi::parameters::Function;

/// How a [`Context`] runs its module.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The threads that run kernels, the caller among them; at most 255 are used.
    /// By default there is one for each core that the process may use.
    pub threads: Option<NonZero<usize>>,
    /// Whether the module's machine code may be loaded, and whether it may write parameters. On by default.
    pub native_code: bool,
    /// The weights that the module does not hold itself. None by default.
    pub parameters: Parameters,
}

impl Default for Options {
    fn default() -> Self {
        Self { threads: None, native_code: true, parameters: Parameters::default() }
    }
}

/// A module that is ready to be called: its globals, worker threads and pool of memory.
///
/// It runs one call at a time. For calls side by side, make several contexts of one [`Module`].
pub struct Context {
    module: Module,
    machine: Machine,
    device: Device,
}

impl Context {
    /// Checks that this machine can run the module and that the parameters fit it, and runs its initializer.
    ///
    /// Weights that need packing are packed by the first context of a module and its parameters. Later ones share
    /// them, and wait if the first is still at work.
    pub fn new(module: &Module, options: &Options) -> Result<Self> {
        module.check_versions()?;
        cpu::check_requirements(module.attribute("tilery.cpu.architecture"), module.attribute("tilery.cpu.features"))?;
        let writes = module.program().uses(Function::Scatter);
        ensure!(
            options.native_code || !writes,
            "the module writes parameters, and that is turned off with native code"
        );
        let Some(slot) = module.slot(&options.parameters) else { return Ok(Self::start(module, options, None)?.0) };
        let mut shared = slot.lock();
        if let Some(adopted) = shared.clone() {
            drop(shared);
            return Ok(Self::start(module, options, Some(adopted))?.0);
        }
        let context;
        (context, *shared) = Self::start(module, options, None)?;
        Ok(context)
    }

    /// Also returns what later contexts may adopt.
    fn start(
        module: &Module,
        options: &Options,
        adopted: Option<Arc<SharedGlobals>>,
    ) -> Result<(Self, Option<Arc<SharedGlobals>>)> {
        let mut machine = Machine::new(module.program())?;
        let store = Store::new(&options.parameters, module.manifest(), adopted.is_none())?;
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let workers = cpu::Workers::new(options.threads.map_or(cores, NonZero::get), cores)?;
        let mut device = Device::new(workers, options.native_code, store);
        let run = |initializer| machine.start(module.program(), &mut device, initializer, adopted);
        let outcome = module.initializer().map_or(Ok(None), run);
        device.parameters.take_problems()?;
        let shared = outcome.map_err(|error| device.explain(error).within("the module could not start"))?;
        device.end_start();
        Ok((Self { module: module.clone(), machine, device }, shared))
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
        let buffers = self.machine.global_refs().iter().filter_map(|global| global.buffer().ok());
        buffers.map(|buffer| (buffer.whole().start().addr(), buffer.len())).collect()
    }

    /// The number of threads that run kernels, the caller among them.
    pub fn threads(&self) -> usize {
        self.device.threads()
    }

    /// Calls an exported function, and returns when its results are ready.
    ///
    /// Tensors are not copied in or out. The memory of results is used again once they are dropped.
    pub fn call(&mut self, function: &str, inputs: &[Value]) -> Result<Vec<Value>> {
        let module = self.module.clone();
        let signature = module.function(function)?;
        signature.check(inputs)?;
        self.invoke(signature, inputs).map_err(|error| self.explain_state(error))
    }

    pub(crate) fn module(&self) -> &Module {
        &self.module
    }

    /// The inputs must fit the signature.
    pub(crate) fn invoke(&mut self, signature: &Signature, inputs: &[Value]) -> Result<Vec<Value>> {
        let mut arguments = inputs.iter().map(|input| input.to_item(signature.packing)).collect::<Result<Vec<_>>>()?;
        let done = signature.takes_fences.then(Arc::<Fence>::default);
        if let Some(done) = &done {
            arguments.extend([Item::Ref(Ref::Null), Item::Ref(Ref::Fence(done.clone()))]);
        }
        let outcome = self.machine.call(self.module.program(), &mut self.device, signature.function, arguments);
        self.device.pool.end_call();
        let results = outcome.and_then(|items| {
            done.map_or(Ok(()), |done| done.wait())?;
            items
                .into_iter()
                .zip(signature.outputs())
                .map(|(item, output)| Value::from_item(item, output.kind, signature.packing))
                .collect()
        });
        let failed = |error| signature.explain(error, inputs).within(format_args!("{} failed", signature.name()));
        let mut results: Vec<Value> = results.map_err(failed)?;
        self.detach(&mut results, inputs)?;
        Ok(results)
    }

    /// Like [`Self::call`], and also times each dispatch and transfer, in the order in which they ran.
    pub fn profile(&mut self, function: &str, inputs: &[Value]) -> Result<(Vec<Value>, Vec<Timing>)> {
        self.device.timings = Some(Vec::new());
        let results = self.call(function, inputs);
        let timings = self.device.timings.take().unwrap_or_default();
        Ok((results?, timings))
    }

    /// Copies the results that are also the module's state, since a later call may change that in place.
    fn detach(&self, results: &mut [Value], inputs: &[Value]) -> Result<()> {
        for index in 0..results.len() {
            let Some(buffer) = results[index].as_tensor().map(Tensor::buffer) else { continue };
            let sharers = |values: &[Value]| {
                let tensors = values.iter().filter_map(Value::as_tensor);
                tensors.filter(|tensor| tensor.buffer().allocation() == buffer.allocation()).count()
            };
            if buffer.sharers() > 1
                && buffer.is_writable()
                && buffer.sharers() > sharers(results)
                && sharers(inputs) == 0
            {
                let copy = self.device.pool.allocate(buffer.len())?;
                if let Value::Tensor(tensor) = &mut results[index] {
                    tensor.move_to(copy)?;
                }
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Context")
            .field("module", &self.module)
            .field("threads", &self.threads())
            .finish_non_exhaustive()
    }
}
