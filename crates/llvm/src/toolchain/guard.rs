//! Outlives LLVM's fatal errors, which a GPU's back end raises for any IR that it cannot select.

use std::cell::OnceCell;
use std::sync::mpsc::{Sender, channel};
use std::thread;

/// LLVM recurses as deeply as expressions nest.
const STACK_BYTES: usize = 64 << 20;

type Outcome = Result<Vec<u8>, String>;

thread_local! {
    static WAITER: OnceCell<Sender<Outcome>> = const { OnceCell::new() };
}

/// Runs `work` on a thread of its own, which a fatal error stops for good.
pub fn guarded(work: impl FnOnce() -> Outcome + Send + 'static) -> Outcome {
    let (sender, receiver) = channel();
    let run = move || {
        WAITER.with(|waiter| _ = waiter.set(sender.clone()));
        _ = sender.send(work());
    };
    thread::Builder::new().stack_size(STACK_BYTES).spawn(run).map_err(|why| format!("cannot start a thread: {why}"))?;
    receiver.recv().unwrap_or_else(|_| Err("its thread has panicked".into()))
}

/// Returns only on a thread that [`guarded`] did not start. LLVM can neither go on nor be unwound.
pub fn abandon_if_guarded(reason: &str) {
    if WAITER.with(|waiter| waiter.get().map(|waiter| waiter.send(Err(reason.trim_end().into())))).is_some() {
        loop {
            thread::park();
        }
    }
}
