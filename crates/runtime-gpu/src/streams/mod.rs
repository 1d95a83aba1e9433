//! What the drivers for HIP and CUDA share: memory, loaded programs, and streams that run commands in order.

#![allow(unsafe_code)]

mod memory;
pub mod plan;
pub mod program;
mod queue;
pub mod table;

pub use memory::Allocation;
pub use queue::Stream;

use plan::Step;
use std::ops::Deref;
use std::sync::{Arc, Mutex, PoisonError};
use table::{Api, Handle};
use tilery_runtime::Result;
use tilery_runtime::driver::{Description, Portable};

const NON_BLOCKING: u32 = 1;

/// What one library does in its own way, for one GPU.
pub trait Maker: Portable {
    /// Makes the GPU the calling thread's.
    fn enter(&self) -> Result<()>;
    /// Follows each `enter` that succeeded.
    fn leave(&self) {}
    /// Of the address of a binding.
    fn alignment(&self) -> u64 {
        1
    }
    /// The steps as one launch, if the library has such. The GPU is the thread's.
    fn graph(self: Arc<Self>, _steps: &[&Step]) -> Option<Box<dyn Graph>> {
        None
    }
}

pub trait Graph: Send {
    /// # Safety
    ///
    /// The GPU must be the thread's, and the functions and memory of the steps must last until the stream has run them.
    unsafe fn enqueue(&self, stream: Handle) -> Result<()>;
}

pub struct Device {
    api: Api,
    maker: Arc<dyn Maker>,
    pub description: Description,
    /// For copies between the host and the device. It is made at the first, since that sets the device up.
    transfers: Mutex<Option<Handle>>,
}

/// The functions, while the GPU is the thread's.
pub struct Current<'a>(&'a Device);

impl Deref for Current<'_> {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.0.api
    }
}

impl Drop for Current<'_> {
    fn drop(&mut self) {
        self.0.maker.leave();
    }
}

impl Current<'_> {
    fn new_stream(&self) -> Result<Handle> {
        let mut stream = 0;
        // SAFETY: the pointer is to a local.
        unsafe { self.create_stream(&mut stream, NON_BLOCKING) }.map(|()| stream)
    }
}

impl Device {
    pub fn new(api: Api, maker: Arc<dyn Maker>, description: Description) -> Arc<Self> {
        Arc::new(Self { api, maker, description, transfers: Mutex::new(None) })
    }

    pub fn current(&self) -> Result<Current<'_>> {
        self.maker.enter().map(|()| Current(self))
    }

    /// Waits for the copy that `enqueue` gives to a stream.
    fn transfer(&self, enqueue: impl FnOnce(&Api, Handle) -> Result<()>) -> Result<()> {
        let api = self.current()?;
        let stream = {
            let mut known = self.transfers.lock().unwrap_or_else(PoisonError::into_inner);
            let stream = known.map_or_else(|| api.new_stream(), Ok)?;
            *known.insert(stream)
        };
        // SAFETY: the stream is never destroyed.
        enqueue(&api, stream).and(unsafe { api.wait(stream) })
    }
}
