//! Launches of kernels, whichever simulator runs them.

use crate::Machine;
use crate::counting::Tally;
use crate::objects::Handle;
use crate::status::{Code, Outcome, take};
use crate::streams::Stream;
use std::ffi::c_int;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static THREADS: AtomicUsize = AtomicUsize::new(0);

/// Sets the host's threads that run each launch; 0 is one for each core.
pub fn set_threads(threads: usize) {
    THREADS.store(threads, Relaxed);
}

/// Each with its name.
pub type Counts = Vec<(&'static str, u64)>;

/// A kernel that a device has loaded.
pub trait Kernel: Send + Sync {
    fn name(&self) -> &str;
    fn device(&self) -> c_int;
    /// Where each argument lies in their block.
    fn arguments(&self) -> Vec<Range<usize>>;
    /// What it holds while it runs.
    fn held(&self) -> Counts;
    fn run(&self, launch: &tilery_sim_core::Launch) -> Outcome<Counts>;
}

/// What a program asks for. This is laid out as `CUDA_KERNEL_NODE_PARAMS_v1`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Request {
    pub kernel: Handle,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_bytes: u32,
    pub pointers: *const *const u8,
    pub extra: *const usize,
}

/// A launch with its own copy of the arguments.
#[derive(Clone)]
pub struct Launch {
    kernel: Arc<dyn Kernel>,
    sizes: [[u32; 3]; 2],
    dynamic_bytes: u32,
    arguments: Vec<u8>,
}

/// The arguments as one block, which `extra` names in a list of keys and values.
unsafe fn packed_arguments(mut extra: *const usize, last_key: usize) -> Outcome<Vec<u8>> {
    const POINTER: usize = 1;
    const SIZE: usize = 2;
    let (mut start, mut length) = (std::ptr::null::<u8>(), 0);
    // SAFETY: the list has an end, and its values are what their keys say.
    unsafe {
        loop {
            match take(extra)? {
                POINTER => start = take(extra.add(1).cast())?,
                SIZE => length = take(take(extra.add(1).cast::<*const usize>())?)?,
                key if key == last_key => return (0..length).map(|offset| take(start.wrapping_add(offset))).collect(),
                key => return Err(Code::InvalidValue.because(format!("{key:#x} is no key of a launch"))),
            }
            extra = extra.add(2);
        }
    }
}

impl Launch {
    pub unsafe fn new(machine: &Machine, kernel: Arc<dyn Kernel>, request: Request) -> Outcome<Self> {
        let (Request { grid, block, dynamic_bytes, pointers, extra, .. }, mut arguments) = (request, Vec::new());
        if !extra.is_null() {
            // SAFETY: the caller's promise.
            arguments = unsafe { packed_arguments(extra, machine.platform.last_key) }?;
        }
        for (index, range) in kernel.arguments().into_iter().enumerate().filter(|_| extra.is_null()) {
            arguments.resize(arguments.len().max(range.end), 0);
            // SAFETY: the caller gives a pointer to each argument that the kernel has.
            let start = unsafe { take(pointers.wrapping_add(index)) }?;
            for (step, byte) in arguments[range].iter_mut().enumerate() {
                // SAFETY: as above.
                *byte = unsafe { take(start.wrapping_add(step)) }?;
            }
        }
        Ok(Self { kernel, sizes: [grid, block], dynamic_bytes, arguments })
    }

    pub fn argument_bytes(&self) -> usize {
        self.arguments.len()
    }

    pub fn enqueue(self, stream: &Stream) -> Outcome {
        let machine = stream.machine;
        let [own, of_stream, current] = [self.kernel.device(), stream.device(), machine.platform.contexts.device()];
        if own != current || of_stream != current {
            let message =
                format!("the kernel is on device {own} and the stream on {of_stream}, but {current} is current");
            return Err(Code::InvalidHandle.because(message));
        }
        let tally = Tally::of_thread();
        stream.enqueue(move || self.run(machine, tally))
    }

    fn run(&self, machine: &Machine, tally: Option<Tally>) -> Outcome {
        let address = |range| self.arguments.get::<Range<usize>>(range)?.try_into().ok().map(u64::from_le_bytes);
        let addresses = self.kernel.arguments().into_iter().filter_map(address);
        let registered = addresses.filter_map(|address| machine.registered_around(address));
        let registered =
            registered.map(|memory| Ok((memory, machine.refresh(memory)?))).collect::<Outcome<Vec<_>>>()?;
        let mut launch = tilery_sim_core::Launch::new(self.sizes[0], self.sizes[1], &self.arguments);
        (launch.dynamic_lds_bytes, launch.threads) = (self.dynamic_bytes, THREADS.load(Relaxed));
        let counters = self.kernel.run(&launch)?;
        if let Some(tally) = tally {
            tally.add(&self.kernel, counters);
        }
        registered.iter().try_for_each(|(memory, before)| machine.publish(*memory, before))
    }
}
