//! A GPU's primary context, which the CUDA runtime, and so PyTorch, uses too.

use super::api::OwnApi;
use super::graph::Instance;
use crate::streams::plan::Step;
use crate::streams::table::Handle;
use crate::streams::{Graph, Maker};
use std::sync::{Arc, Mutex, PoisonError};
use tilery_runtime::Result;

pub struct Context {
    pub api: OwnApi,
    device: i32,
    /// It takes time and memory, so it is retained at its first use, and then for as long as the program runs.
    handle: Mutex<Option<Handle>>,
}

impl Context {
    pub fn new(api: OwnApi, device: i32) -> Self {
        Self { api, device, handle: Mutex::new(None) }
    }

    pub fn handle(&self) -> Result<Handle> {
        let (mut known, mut fresh) = (self.handle.lock().unwrap_or_else(PoisonError::into_inner), 0);
        if known.is_none() {
            // SAFETY: the pointer is to a local.
            unsafe { self.api.retain_context(&mut fresh, self.device) }?;
        }
        Ok(*known.get_or_insert(fresh))
    }
}

/// The context is pushed and popped, so that the thread's other users of CUDA keep their device.
impl Maker for Context {
    fn enter(&self) -> Result<()> {
        // SAFETY: the context is never released.
        unsafe { self.api.push_context(self.handle()?) }
    }

    fn leave(&self) {
        // SAFETY: the pointer is to a temporary.
        _ = unsafe { self.api.pop_context(&mut 0) };
    }

    /// Both compilers' kernels count on it, and a wide access that is not aligned would spoil the context.
    fn alignment(&self) -> u64 {
        16
    }

    /// The steps run one by one if CUDA will not have them as a graph, such as when it lacks the memory.
    fn graph(self: Arc<Self>, steps: &[&Step]) -> Option<Box<dyn Graph>> {
        Some(Box::new(Instance::new(self, steps).ok()?))
    }
}
