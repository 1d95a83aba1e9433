//! Modules of functions that are written in Rust, for bytecode to import.

mod call;
mod declaration;

pub use call::NativeCall;

use crate::Value;
use crate::error::{Result, ensure, error};
use crate::vm::{Arguments, Item};
use declaration::{Declaration, SYNTAX};
use std::any::Any;
use std::error::Error as StdError;
use std::fmt;
use std::marker::PhantomData;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, PoisonError};
use std::task::Poll;

type Outcome<T> = Result<T, Box<dyn StdError + Send + Sync>>;
type State = Box<dyn Any + Send>;
type Body = dyn Fn(&mut State, &NativeCall) -> Outcome<Poll<Vec<Value>>> + Send + Sync;
type CheckedBody = dyn Fn(&mut Option<State>, Arguments, bool) -> Result<Poll<Vec<Item>>> + Send + Sync;

/// Rust functions that bytecode imports as `@name.function`. Clones share them.
///
/// ```
/// use tilery_runtime::{NativeModule, Options, Value};
///
/// let counter = NativeModule::builder("counter", 1, || 0i64)
///     .function("add", "(i64) -> i64", |total, call| {
///         *total += call.i64(0)?;
///         Ok(vec![Value::I64(*total)])
///     })
///     .build()?;
/// let mut options = Options::default();
/// options.native_modules.push(counter);
/// # Ok::<(), tilery_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct NativeModule(Arc<AssertUnwindSafe<Contents>>);

/// A [`NativeModule`] in the making, whose functions have a state of type `S`.
#[must_use]
pub struct NativeModuleBuilder<S>(Result<Contents>, PhantomData<fn() -> S>);

struct Contents {
    name: String,
    version: u32,
    new_state: Box<dyn Fn() -> State + Send + Sync>,
    functions: Vec<Function>,
}

struct Function {
    name: String,
    convention: String,
    /// Holds the checks too, so that a program with no native module links none of them.
    call: Box<CheckedBody>,
}

impl NativeModule {
    /// Starts a module that serves those which need `version` or an earlier one. Each context calls `new_state` once,
    /// hands the result to the functions, and drops it at its own end; `|| ()` is for no state.
    pub fn builder<S: Send + 'static>(
        name: &str,
        version: u32,
        new_state: impl Fn() -> S + Send + Sync + 'static,
    ) -> NativeModuleBuilder<S> {
        let new_state = Box::new(move || Box::new(new_state()) as State);
        let contents = match name.is_empty() || name.contains('.') {
            true => Err(error!("'{name}' cannot name a module; choose a name without a dot")),
            false => Ok(Contents { name: name.into(), version, new_state, functions: Vec::new() }),
        };
        NativeModuleBuilder(contents, PhantomData)
    }

    pub(crate) fn name(&self) -> &str {
        &self.0.name
    }

    pub(crate) fn version(&self) -> u32 {
        self.0.version
    }

    /// The name and the convention of each function.
    pub(crate) fn functions(&self) -> Vec<(&str, &str)> {
        self.0.functions.iter().map(|function| (function.name.as_str(), function.convention.as_str())).collect()
    }
}

impl<S: Send + 'static> NativeModuleBuilder<S> {
    /// Adds a function with a signature such as `(i32, tensor<?x4xf32>, (i64, buffer)...) -> (f32, list)`.
    ///
    /// The types are `i32`, `i64`, `f32`, `f64`, `tensor` with or without a shape, `buffer`, `list`, an object's such
    /// as `!host.file`, and `ref` for any of those references or null. `...` repeats a type or a tuple. Imports are
    /// checked against the signature when a context is made, and arguments and results at each call.
    ///
    /// An error fails the call of the module. So does a panic, after which this context calls no function of this
    /// native module again, since the state may be half changed.
    pub fn function(
        self,
        name: &str,
        signature: &str,
        body: impl Fn(&mut S, &NativeCall) -> Result<Vec<Value>, Box<dyn StdError + Send + Sync>> + Send + Sync + 'static,
    ) -> Self {
        self.yielding_function(name, signature, move |state, call| body(state, call).map(Poll::Ready))
    }

    /// Like [`Self::function`], for one that may not be ready. [`Poll::Pending`] suspends the call of the module, and
    /// [`Context::resume`](crate::Context::resume) calls the function again with the same arguments.
    /// [`Context::call`](crate::Context::call) asks again and again, with pauses of up to a millisecond.
    pub fn yielding_function(
        self,
        name: &str,
        signature: &str,
        body: impl Fn(&mut S, &NativeCall) -> Result<Poll<Vec<Value>>, Box<dyn StdError + Send + Sync>>
        + Send
        + Sync
        + 'static,
    ) -> Self {
        let body: Box<Body> =
            Box::new(move |state, call| body(state.downcast_mut().expect("the module made this state"), call));
        Self(self.0.and_then(|contents| contents.with(name, signature, body)), PhantomData)
    }

    /// Fails at the first name or signature that is wrong.
    pub fn build(self) -> Result<NativeModule> {
        self.0.map(|contents| NativeModule(Arc::new(AssertUnwindSafe(contents))))
    }
}

impl Contents {
    fn with(mut self, name: &str, signature: &str, body: Box<Body>) -> Result<Self> {
        let module = &self.name;
        ensure!(self.functions.iter().all(|known| known.name != name), "{module}.{name} is defined twice");
        let declaration = Declaration::parse(signature)
            .ok_or_else(|| error!("{module}.{name}: \"{signature}\" is not a signature; {SYNTAX}"))?;
        let convention = declaration.convention();
        let call = move |kept: &mut Option<State>, arguments: Arguments, is_retry| {
            let (call, originals) = NativeCall::read(&declaration, arguments, is_retry)?;
            let mut state = kept.take().ok_or_else(|| error!("its module panicked earlier; make a new context"))?;
            let mut outcome = Ok(Poll::Pending);
            catch_panic(&mut || {
                outcome = body(&mut state, &call).map_err(|error| error!("{error}"));
                true
            })?;
            *kept = Some(state);
            let Poll::Ready(results) = outcome? else { return Ok(Poll::Pending) };
            call.finish(&declaration, &originals, &results).map(Poll::Ready)
        };
        self.functions.push(Function { name: name.into(), convention, call: Box::new(call) });
        Ok(self)
    }
}

/// A native module in one context.
pub(crate) struct Instance {
    module: NativeModule,
    /// `None` after a panic. The mutex is never locked: it lets a context be `Sync`.
    state: Mutex<Option<State>>,
}

impl Instance {
    pub fn new(module: &NativeModule) -> Result<Self> {
        let mut state = None;
        let made = catch_panic(&mut || state.replace((module.0.new_state)()).is_none());
        made.map_err(|error| error.within(format_args!("the module {} could not start", module.name())))?;
        Ok(Self { module: module.clone(), state: Mutex::new(state) })
    }

    pub fn call(&mut self, function: usize, arguments: Arguments, is_retry: bool) -> Result<Poll<Vec<Item>>> {
        let function = &self.module.0.functions[function];
        let state = self.state.get_mut().unwrap_or_else(PoisonError::into_inner);
        (function.call)(state, arguments, is_retry)
            .map_err(|error| error.within(format_args!("{}.{}", self.module.name(), function.name)))
    }
}

/// Runs the embedder's code.
pub(crate) fn catch_panic(work: &mut dyn FnMut() -> bool) -> Result<bool> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str).or_else(|| payload.downcast_ref().copied());
        error!("it panicked: {}", text.unwrap_or("no message"))
    })
}

impl fmt::Debug for NativeModule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("NativeModule").field("name", &self.name()).finish_non_exhaustive()
    }
}

impl<S> fmt::Debug for NativeModuleBuilder<S> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("NativeModuleBuilder").finish_non_exhaustive()
    }
}
