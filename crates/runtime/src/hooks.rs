//! What happens at `vm.trace`, `vm.print`, `vm.break` and `vm.cond_break`.

use crate::Value;
use crate::error::{Result, ensure};
use crate::native::catch_panic;
use crate::vm::debugging::{self, Reporter};
use std::fmt;
use std::ops::ControlFlow;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use tilery_abi::isa::Op;

type Hook = dyn Fn(&DebugEvent) -> ControlFlow<()> + Send + Sync;

/// Functions that a context calls at a module's debugging instructions, which do nothing without them.
///
/// They run on the thread that makes the call. A panic in one fails that call.
#[derive(Clone, Default)]
pub struct Hooks {
    trace: Option<Arc<AssertUnwindSafe<Box<Hook>>>>,
    print: Option<Arc<AssertUnwindSafe<Box<Hook>>>>,
    pause: Option<Arc<AssertUnwindSafe<Box<Hook>>>>,
    pub(crate) reporter: Option<Reporter>,
}

/// A debugging instruction that a module has reached.
#[derive(Debug)]
#[non_exhaustive]
pub struct DebugEvent<'a> {
    /// The name of the module.
    pub module: &'a str,
    /// The name of the function, or its number, as in `@3`, if the module records no name.
    pub function: &'a str,
    /// The event's name or the message; empty for a break.
    pub text: &'a str,
    /// None for a break. A fence, or another object of the HAL, is an [`Object`](crate::Object) that holds `()`.
    pub operands: &'a [Value],
}

fn going_on(hook: impl Fn(&DebugEvent) + Send + Sync + 'static) -> Option<Arc<AssertUnwindSafe<Box<Hook>>>> {
    Some(Arc::new(AssertUnwindSafe(Box::new(move |event| {
        hook(event);
        ControlFlow::Continue(())
    }))))
}

impl Hooks {
    /// Sets the hook for `vm.trace`.
    pub fn on_trace(&mut self, hook: impl Fn(&DebugEvent) + Send + Sync + 'static) -> &mut Self {
        self.trace = going_on(hook);
        self.reporting()
    }

    /// Sets the hook for `vm.print`.
    pub fn on_print(&mut self, hook: impl Fn(&DebugEvent) + Send + Sync + 'static) -> &mut Self {
        self.print = going_on(hook);
        self.reporting()
    }

    /// Sets the hook for `vm.break`, and for `vm.cond_break` whose condition holds. [`ControlFlow::Break`] fails the call.
    pub fn on_break(&mut self, hook: impl Fn(&DebugEvent) -> ControlFlow<()> + Send + Sync + 'static) -> &mut Self {
        self.pause = Some(Arc::new(AssertUnwindSafe(Box::new(hook))));
        self.reporting()
    }

    fn reporting(&mut self) -> &mut Self {
        self.reporter = Some(debugging::report);
        self
    }

    fn hook(&self, op: Op) -> Option<&Hook> {
        let hook = match op {
            Op::Trace => &self.trace,
            Op::Print => &self.print,
            _ => &self.pause,
        };
        hook.as_ref().map(|hook| &*hook.0)
    }

    pub(crate) fn watches(&self, op: Op) -> bool {
        self.hook(op).is_some()
    }

    pub(crate) fn report(&self, op: Op, event: &DebugEvent) -> Result<()> {
        let answer = catch_panic(&mut || self.hook(op).is_none_or(|hook| hook(event).is_continue()));
        let goes_on =
            answer.map_err(|error| error.within(format_args!("the hook for {}", op.instruction().mnemonic)))?;
        ensure!(goes_on, "it was stopped at a break in {}.{}", event.module, event.function);
        Ok(())
    }
}

impl fmt::Debug for Hooks {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Hooks").finish_non_exhaustive()
    }
}
