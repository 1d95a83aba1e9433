//! A command buffer as a CUDA graph: a chain of its steps.
//!
//! The nodes are added one by one. Capturing a stream would need less code, but would fail whenever another thread of
//! the program waits for the whole device.

use super::context::Context;
use crate::streams::plan::{Step, pointers_to};
use crate::streams::table::Handle;
use crate::streams::{Graph, Maker};
use std::ptr;
use std::sync::Arc;
use tilery_runtime::Result;

/// `CUDA_KERNEL_NODE_PARAMS_v1`.
#[repr(C)]
pub struct KernelNode {
    function: Handle,
    grid: [u32; 3],
    block: [u32; 3],
    dynamic_bytes: u32,
    arguments: *const *const u64,
    extra: *const usize,
}

/// `CUDA_MEMSET_NODE_PARAMS`.
#[repr(C)]
pub struct FillNode {
    address: u64,
    pitch: usize,
    value: u32,
    element_bytes: u32,
    columns: usize,
    rows: usize,
}

/// `CUDA_MEMCPY3D`.
#[repr(C)]
pub struct CopyNode {
    source: CopyEnd,
    target: CopyEnd,
    size: [usize; 3],
}

#[derive(Default)]
#[repr(C)]
struct CopyEnd {
    origin_and_level: [usize; 4],
    memory_type: i32,
    host: usize,
    device: u64,
    array_and_reserved: [usize; 2],
    pitch_and_rows: [usize; 2],
}

#[cfg(target_pointer_width = "64")]
const _: () = assert!(size_of::<KernelNode>() == 56 && size_of::<FillNode>() == 40 && size_of::<CopyNode>() == 200);

/// An instantiated graph.
pub struct Instance {
    context: Arc<Context>,
    handle: Handle,
}

impl Instance {
    /// The context is current.
    pub fn new(context: Arc<Context>, steps: &[&Step]) -> Result<Self> {
        let (api, mut graph, mut handle) = (&context.api, 0, 0);
        // SAFETY: the pointers are to locals, and an instance does not need its graph.
        unsafe {
            api.create_graph(&mut graph, 0)?;
            let added = steps.iter().try_fold(None, |last, step| add(&context, graph, last, step).map(Some));
            let made = added.and_then(|_| api.instantiate(&mut handle, graph, 0));
            _ = api.destroy_graph(graph);
            made?;
        }
        Ok(Self { context, handle })
    }
}

/// # Safety
///
/// The graph must be alive, with `last` among its nodes.
unsafe fn add(context: &Context, graph: Handle, last: Option<Handle>, step: &Step) -> Result<Handle> {
    const DEVICE_MEMORY: i32 = 2;
    let (after, count) = last.as_ref().map_or((ptr::null(), 0), |last| (ptr::from_ref(last), 1));
    let (api, mut node) = (&context.api, 0);
    // SAFETY: the caller's promise. CUDA copies all that the pointers lead to.
    let added = unsafe {
        match *step {
            Step::Launch { function, grid, ref arguments } => {
                let pointers = pointers_to(arguments);
                let kernel = KernelNode {
                    function: function.handle,
                    grid,
                    block: function.threads,
                    dynamic_bytes: function.dynamic_bytes,
                    arguments: pointers.as_ptr(),
                    extra: ptr::null(),
                };
                api.add_kernel(&mut node, graph, after, count, &kernel)
            }
            Step::Fill { address, value, width, count: columns } => {
                let (element_bytes, columns) = (width as u32, columns as usize);
                let fill = FillNode { address, pitch: 0, value, element_bytes, columns, rows: 1 };
                api.add_fill(&mut node, graph, after, count, &fill, context.handle()?)
            }
            Step::Copy { target, source, bytes } => {
                let end = |device| CopyEnd { memory_type: DEVICE_MEMORY, device, ..CopyEnd::default() };
                let copy = CopyNode { source: end(source), target: end(target), size: [bytes as usize, 1, 1] };
                api.add_copy(&mut node, graph, after, count, &copy, context.handle()?)
            }
        }
    };
    added.map(|()| node)
}

impl Graph for Instance {
    unsafe fn enqueue(&self, stream: Handle) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.context.api.launch_instance(self.handle, stream) }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        if self.context.enter().is_ok() {
            // SAFETY: it is not running. There is no one to tell of a failure.
            _ = unsafe { self.context.api.destroy_instance(self.handle) };
            self.context.leave();
        }
    }
}
