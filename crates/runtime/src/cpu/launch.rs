//! Calls a kernel once for each workgroup of a dispatch.

use super::executable::Export;
use super::workers::{Job, Workers};
use crate::error::{Result, ensure, error};
use crate::memory::{Block, Region};
use std::ops::Range;
use std::ptr;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};
use tilery_abi::hal::MAX_DISPATCH_BINDINGS;
use tilery_abi::kernel::{Dispatch, Environment, Kernel, LOCAL_MEMORY_PAGE, Workgroup};

/// What a compiled kernel returns from a `cf.assert`.
const FAILED_ASSERTION: i32 = 1;

#[derive(Default)]
pub struct Launcher {
    /// An equal part for each thread. It only grows, so a thread's part stays in its cache.
    local_memory: Option<Block>,
}

/// What every workgroup of a dispatch needs. Workers prefetch its start.
#[repr(C, align(64))]
struct Launch<'a> {
    kernel: Kernel,
    environment: &'a Environment,
    dispatch: Dispatch,
    local_memory: *mut u8,
    local_stride: usize,
    local_size: u32,
    /// What a failing workgroup returned.
    status: AtomicI32,
    starts: [*mut u8; MAX_DISPATCH_BINDINGS],
    lengths: [usize; MAX_DISPATCH_BINDINGS],
}

// SAFETY: the pointers are valid for the whole dispatch, and its workgroups write to different bytes.
unsafe impl Sync for Launch<'_> {}

impl Launcher {
    pub fn launch<'a>(
        &mut self,
        workers: &mut Workers,
        (environment, export): (&Environment, &Export),
        [x, y, z]: [u32; 3],
        constants: &[u32],
        bindings: impl ExactSizeIterator<Item = Result<Region<'a>>>,
        brief: &mut bool,
    ) -> Result<()> {
        let (attributes, threads) = (&export.attributes, workers.threads());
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
        let count = count_workgroups([x, y, z])?;
        if count == 0 {
            return Ok(());
        }
        let local_size = usize::from(attributes.local_memory_pages) * LOCAL_MEMORY_PAGE;
        if self.local_memory.as_ref().map_or(0, Block::size) < local_size * threads {
            self.local_memory = Some(Block::new(local_size * threads)?);
        }
        let mut launch = Launch {
            kernel: export.kernel,
            environment,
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
                bindings: ptr::null(),
                binding_lengths: ptr::null(),
            },
            local_memory: self.local_memory.as_ref().map_or(ptr::null_mut(), Block::start),
            local_stride: self.local_memory.as_ref().map_or(0, |block| block.size() / threads),
            local_size: local_size as u32,
            status: AtomicI32::new(0),
            starts: [ptr::null_mut(); MAX_DISPATCH_BINDINGS],
            lengths: [0; MAX_DISPATCH_BINDINGS],
        };
        for (index, binding) in bindings.enumerate() {
            let region = binding.map_err(|error| error.within(format_args!("binding {index}")))?;
            (launch.starts[index], launch.lengths[index]) = (region.start(), region.len());
        }
        (launch.dispatch.bindings, launch.dispatch.binding_lengths) = (launch.starts.as_ptr(), launch.lengths.as_ptr());
        workers.run(count, &launch, brief);
        let status = launch.status.into_inner();
        ensure!(
            status != FAILED_ASSERTION,
            "the kernel failed with status 1: an assertion in it does not hold, such as that sizes agree, \
             that a tile lies inside its tensor, or that a temporary tensor fits in local memory"
        );
        ensure!(status == 0, "the kernel failed with status {status}");
        Ok(())
    }
}

pub fn count_workgroups([x, y, z]: [u32; 3]) -> Result<u32> {
    if x == 0 || y == 0 || z == 0 {
        return Ok(0);
    }
    // A compiled module gives the largest number for a count that does not fit in 32 bits.
    let count = x.checked_mul(y).and_then(|plane| plane.checked_mul(z)).filter(|&count| count < u32::MAX);
    let too_many = |most: u32, place| error!("{x}x{y}x{z} workgroups are too many: the limit is {most} {place}");
    if z > u16::MAX.into() {
        return Err(too_many(u16::MAX.into(), "along z"));
    }
    count.ok_or_else(|| too_many(u32::MAX - 1, "in all"))
}

impl Job for Launch<'_> {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::FlushDenormals;
    use crate::memory::Buffer;
    use std::hint::black_box;
    use tilery_abi::kernel::{ALIGNMENT, Attributes};

    /// Writes, at the workgroup's place in the binding, its coordinates as digits plus the constant.
    /// They go by way of local memory, and a denormal product adds 1 unless it is flushed.
    unsafe extern "C" fn stamp(_: *const Environment, dispatch: *const Dispatch, workgroup: *const Workgroup) -> i32 {
        // SAFETY: the test gives one constant, a word of the binding for each workgroup, and a page of local memory.
        unsafe {
            let (dispatch, workgroup) = (&*dispatch, &*workgroup);
            let (x, y, z) = (workgroup.id_x, workgroup.id_y, u32::from(workgroup.id_z));
            if *dispatch.constants == 0 || !workgroup.local_memory.addr().is_multiple_of(ALIGNMENT) {
                return 7;
            }
            let local = workgroup.local_memory.add(workgroup.local_memory_size as usize - 4).cast::<u32>();
            local.write_volatile(*dispatch.constants + 100 * z + 10 * y + x);
            std::thread::yield_now();
            let denormal = (black_box(f32::MIN_POSITIVE) * black_box(0.5)).to_bits() != 0;
            let place = (z * dispatch.workgroup_count_y + y) * dispatch.workgroup_count_x + x;
            let flushes = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));
            *(*dispatch.bindings).cast::<u32>().add(place as usize) =
                local.read_volatile() + u32::from(denormal && flushes);
            0
        }
    }

    fn launch(counts: [u32; 3], constants: &[u32]) -> Result<Vec<u32>> {
        let attributes =
            Attributes { local_memory_pages: 1, constant_count: 1, binding_count: 1, ..Default::default() };
        let export = Export { name: String::new(), tag: String::new(), kernel: stamp, attributes };
        // SAFETY: it holds only numbers and raw pointers.
        let environment: Environment = unsafe { std::mem::zeroed() };
        let (buffer, mut workers) = (Buffer::zeroed(4 * 60)?, Workers::new(3, 3)?);
        let _mode = FlushDenormals::new();
        Launcher::default().launch(
            &mut workers,
            (&environment, &export),
            counts,
            constants,
            [Ok(buffer.whole())].into_iter(),
            &mut false,
        )?;
        Ok(buffer.bytes().as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
    }

    #[test]
    fn each_workgroup_gets_its_place_its_own_local_memory_and_no_denormals() {
        let expected: Vec<u32> = (0..60).map(|n| 5000 + n / 20 * 100 + n / 5 % 4 * 10 + n % 5).collect();
        assert_eq!(launch([5, 4, 3], &[5000]).unwrap(), expected);
        assert_ne!((black_box(f32::MIN_POSITIVE) * black_box(0.5)).to_bits(), 0, "the caller's mode is restored");
    }

    #[test]
    fn an_empty_grid_runs_nothing() {
        assert_eq!(launch([u32::MAX, u32::MAX, 0], &[1]).unwrap(), [0; 60]);
    }

    #[test]
    fn failures_are_reported() {
        let message = |counts, constants: &[u32]| launch(counts, constants).unwrap_err().to_string();
        assert_eq!(message([5, 4, 3], &[0]), "the kernel failed with status 7");
        assert_eq!(message([1, 1, 1], &[]), "the kernel takes 1 constants and 1 bindings, not 0 and 1");
        assert_eq!(message([1, 1, 1 << 16], &[1]), "1x1x65536 workgroups are too many: the limit is 65535 along z");
        assert_eq!(
            message([u32::MAX, 1, 1], &[1]),
            "4294967295x1x1 workgroups are too many: the limit is 4294967294 in all"
        );
    }
}
