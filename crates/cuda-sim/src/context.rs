//! What CUDA asks of most calls: that it was initialized, that a context is current, and that no failure has spoiled
//! it.

use crate::{MACHINE, device};
use std::collections::BTreeMap;
use std::ffi::c_int;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex};
use tilery_stand_in::contexts::{Contexts, Stack};
use tilery_stand_in::objects::Handle;
use tilery_stand_in::status::{Code, Failure, Outcome};
use tilery_stand_in::streams::Stream;
use tilery_stand_in::{lock, number_in};

const TRACE_VARIABLE: &str = "TILERY_CUDA_SIM_TRACE";
const LOSS_VARIABLE: &str = "TILERY_CUDA_SIM_LOST_AFTER";

thread_local!(static STACK: Stack = const { Stack::new(Vec::new()) });

pub const CONTEXTS: Contexts = Contexts(&STACK);

#[derive(Default)]
struct Primary {
    holders: usize,
    launches: u64,
    /// Every later call gives it.
    failure: Option<Failure>,
}

static PRIMARIES: Mutex<BTreeMap<c_int, Primary>> = Mutex::new(BTreeMap::new());
static IS_INITIALIZED: AtomicBool = AtomicBool::new(false);
static FORGIVES: AtomicBool = AtomicBool::new(false);

/// From now on, a kernel's mistake does not spoil its context, which all users in the process share.
pub fn forgive_kernels() {
    FORGIVES.store(true, Relaxed);
}

/// Comes before each function's body.
pub fn enter(function: &str) -> Outcome {
    static TRACES: LazyLock<bool> = LazyLock::new(|| std::env::var_os(TRACE_VARIABLE).is_some_and(|on| on == "1"));
    if *TRACES {
        _ = writeln!(io::stderr(), "{function}");
    }
    let may_be_first = matches!(function, "cuInit" | "cuDriverGetVersion" | "cuGetProcAddress");
    if may_be_first || IS_INITIALIZED.load(Relaxed) {
        return Ok(());
    }
    Err(Code::NotInitialized.because(format!("{function} was called before cuInit")))
}

pub fn initialize(flags: u32) -> Outcome {
    if flags != 0 {
        return Err(Code::InvalidValue.because("the flags must be 0"));
    }
    device::count().map(|_| IS_INITIALIZED.store(true, Relaxed))
}

pub fn retain(device: c_int) -> Outcome<Handle> {
    device::chip(device)?;
    lock(&PRIMARIES).entry(device).or_default().holders += 1;
    Ok(device as Handle + 1)
}

pub fn release(device: c_int) -> Outcome {
    with_primary(device as Handle + 1, |primary| primary.holders -= 1)
}

fn with_primary<T>(context: Handle, work: impl FnOnce(&mut Primary) -> T) -> Outcome<T> {
    let mut all = lock(&PRIMARIES);
    let primary = c_int::try_from(context).ok().and_then(|context| all.get_mut(&(context - 1)));
    let why = if context == 0 { "no context is current on this thread" } else { "the context is not retained" };
    primary.filter(|primary| primary.holders > 0).map(work).ok_or_else(|| Code::InvalidContext.because(why))
}

pub fn usable(context: Handle) -> Outcome {
    with_primary(context, |primary| primary.failure.clone())?.map_or(Ok(()), Err)
}

/// The device of the thread's context, if that can be used.
pub fn current() -> Outcome<c_int> {
    usable(CONTEXTS.current()).map(|()| CONTEXTS.device())
}

pub fn push(context: Handle) -> Outcome {
    with_primary(context, |_| CONTEXTS.push(context))
}

pub fn pop() -> Outcome<Handle> {
    let context = Some(CONTEXTS.pop()).filter(|&context| context != 0);
    context.ok_or_else(|| Code::InvalidContext.because("no context is current on this thread"))
}

/// Null takes the current one away.
pub fn set(context: Handle) -> Outcome {
    if context == 0 { pop().map(drop).or(Ok(())) } else { with_primary(context, |_| CONTEXTS.set(context)) }
}

/// One that work may be given to.
pub fn stream(handle: Handle) -> Outcome<Arc<Stream>> {
    let (current, stream) = (current()?, MACHINE.stream(handle)?);
    if stream.device() != current {
        return Err(Code::InvalidHandle.because("the stream is not one of the current context"));
    }
    Ok(stream)
}

/// Runs a kernel, unless the device is lost before it.
pub(crate) fn run_on<T>(device: c_int, kernel: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    let (context, last) = (device as Handle + 1, number_in(LOSS_VARIABLE)?);
    with_primary(context, |primary| {
        if last == Some(primary.launches) {
            primary.failure = Some(Code::Uncorrectable.because(format!("{LOSS_VARIABLE} has ended the device")));
        }
        primary.launches += 1;
    })?;
    usable(context)?;
    kernel().inspect_err(|failure| {
        if !FORGIVES.load(Relaxed) {
            _ = with_primary(context, |primary| primary.failure = Some(failure.clone()));
        }
    })
}
