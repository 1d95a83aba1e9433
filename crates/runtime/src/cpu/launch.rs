//! Calls a kernel once for each workgroup of a dispatch.

use super::{Executable, Workers};
use crate::error::{Result, ensure, error};
use crate::memory::{Block, Region};
use std::ops::Range;
use std::ptr;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};
use tilery_abi::hal::MAX_DISPATCH_BINDINGS;
use tilery_abi::kernel::{Dispatch, Environment, Kernel, LOCAL_MEMORY_PAGE, Workgroup};

#[derive(Default)]
pub struct Launcher {
    /// An equal part for each thread. It only grows, so a thread's part stays in its cache.
    local_memory: Option<Block>,
}

/// What every workgroup of a dispatch needs.
struct Launch<'a> {
    kernel: Kernel,
    environment: &'a Environment,
    dispatch: Dispatch,
    local_memory: *mut u8,
    local_stride: usize,
    local_size: u32,
    /// What a failing workgroup returned.
    status: AtomicI32,
}

// SAFETY: the pointers are valid for the whole dispatch, and its workgroups write to different bytes.
unsafe impl Sync for Launch<'_> {}

impl Launcher {
    pub fn launch<'a>(
        &mut self,
        workers: &mut Workers,
        (executable, export): (&Executable, usize),
        [x, y, z]: [u32; 3],
        constants: &[u32],
        bindings: impl ExactSizeIterator<Item = Result<Region<'a>>>,
    ) -> Result<()> {
        let (export, threads) = (&executable.exports[export], workers.threads());
        let attributes = &export.attributes;
        let (wanted, given) =
            ([attributes.constant_count, attributes.binding_count].map(usize::from), [constants.len(), bindings.len()]);
        ensure!(
            wanted == given && given[1] <= MAX_DISPATCH_BINDINGS,
            "the kernel takes {} constants and {} bindings, not {} and {}",
            wanted[0],
            wanted[1],
            given[0],
            given[1]
        );
        if x == 0 || y == 0 || z == 0 {
            return Ok(());
        }
        let count = x.checked_mul(y).and_then(|plane| plane.checked_mul(z)).filter(|_| z <= u16::MAX.into());
        let count = count.ok_or_else(|| error!("{x}x{y}x{z} workgroups are too many"))?;
        let (mut starts, mut lengths) = ([ptr::null_mut(); MAX_DISPATCH_BINDINGS], [0; MAX_DISPATCH_BINDINGS]);
        for (index, binding) in bindings.enumerate() {
            let region = binding.map_err(|error| error.within(format_args!("binding {index}")))?;
            (starts[index], lengths[index]) = (region.start(), region.len());
        }
        let local_size = usize::from(attributes.local_memory_pages) * LOCAL_MEMORY_PAGE;
        if self.local_memory.as_ref().map_or(0, Block::size) < local_size * threads {
            self.local_memory = Some(Block::new(local_size * threads)?);
        }
        let launch = Launch {
            kernel: export.kernel,
            environment: &executable.environment,
            dispatch: Dispatch {
                workgroup_size_x: attributes.workgroup_size_x.max(1),
                workgroup_size_y: attributes.workgroup_size_y.max(1),
                workgroup_size_z: attributes.workgroup_size_z.max(1),
                constant_count: attributes.constant_count.into(),
                workgroup_count_x: x,
                workgroup_count_y: y,
                workgroup_count_z: z as u16,
                concurrency: threads as u8,
                binding_count: attributes.binding_count,
                constants: constants.as_ptr(),
                bindings: starts.as_ptr(),
                binding_lengths: lengths.as_ptr(),
            },
            local_memory: self.local_memory.as_ref().map_or(ptr::null_mut(), Block::start),
            local_stride: self.local_memory.as_ref().map_or(0, |block| block.size() / threads),
            local_size: local_size as u32,
            status: AtomicI32::new(0),
        };
        workers.run(count, &|thread, workgroups| launch.run(thread, workgroups));
        let status = launch.status.into_inner();
        ensure!(status == 0, "the kernel failed with status {status}");
        Ok(())
    }
}

impl Launch<'_> {
    /// Workgroups are numbered with x varying fastest.
    fn run(&self, thread: usize, workgroups: Range<u32>) {
        let (width, height) = (self.dispatch.workgroup_count_x, self.dispatch.workgroup_count_y);
        for index in workgroups {
            let workgroup = Workgroup {
                id_x: index % width,
                id_y: index / width % height,
                id_z: (index / width / height) as u16,
                reserved: 0,
                processor: thread as u32,
                local_memory: self.local_memory.wrapping_add(thread * self.local_stride),
                local_memory_size: self.local_size,
            };
            // SAFETY: the kernel is trusted as a program is, and it has the constants, bindings and memory that it declares.
            let status = unsafe { (self.kernel)(self.environment, &self.dispatch, &workgroup) };
            if status != 0 {
                self.status.store(status, Relaxed);
                return;
            }
        }
    }
}
