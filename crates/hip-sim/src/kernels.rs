//! Code objects and launches.

use crate::counting::Tally;
use crate::memory::Registered;
use crate::objects::{Handle, Table};
use crate::status::{Code, Outcome, take};
use crate::streams::Stream;
use crate::{SIMULATOR, device};
use std::ffi::{CStr, c_char, c_int};
use std::slice;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use tilery_amdgpu_sim::{Kernel, Module};

/// Each with the handles of its kernels.
static MODULES: Table<(Module, Vec<Handle>)> = Table::new("module");
/// Each with the device that it was loaded on.
static KERNELS: Table<(Arc<Kernel>, c_int)> = Table::new("function");
static THREADS: AtomicUsize = AtomicUsize::new(0);

/// Sets the host's threads that run each launch; 0 is one for each core.
pub fn set_threads(threads: usize) {
    THREADS.store(threads, Relaxed);
}

/// HIP is not told the length of an ELF file, so its headers have to.
unsafe fn elf_file<'a>(start: *const u8) -> Outcome<&'a [u8]> {
    const HEADER_BYTES: u64 = 64;
    const SEGMENT_BYTES: u64 = 56;
    let at = |offset: u64| start.wrapping_add(offset as usize);
    // SAFETY: the caller gives a whole file, and this reads only what its headers say that it has.
    unsafe {
        if take(start.cast::<[u8; 5]>())? != *b"\x7fELF\x02" {
            return Err(
                Code::InvalidImage.because("the simulator runs only HSACO files, and neither SPIR-V nor other bundles")
            );
        }
        let (word, count) =
            (|offset| take(at(offset).cast::<u64>()), |offset| take(at(offset).cast::<u16>()).map(u64::from));
        let (segments, segment_count, sections, section_count) = (word(32)?, count(56)?, word(40)?, count(60)?);
        let mut end = HEADER_BYTES.max(sections.saturating_add(section_count * HEADER_BYTES));
        for header in (0..segment_count).map(|index| segments + index * SEGMENT_BYTES) {
            end = end.max(header + SEGMENT_BYTES).max(word(header + 8)?.saturating_add(word(header + 32)?));
        }
        Ok(slice::from_raw_parts(start, end as usize))
    }
}

pub unsafe fn load(image: *const u8) -> Outcome<Handle> {
    // SAFETY: the caller's promise.
    let module = SIMULATOR.load(unsafe { elf_file(image) }?)?;
    let kernels = module.kernels.iter().map(|kernel| KERNELS.add((kernel.clone(), device::current()))).collect();
    Ok(MODULES.add((module, kernels)))
}

pub fn unload(module: Handle) -> Outcome {
    let (module, kernels) = MODULES.remove(module)?;
    kernels.into_iter().try_for_each(|kernel| KERNELS.remove(kernel).map(drop))?;
    Ok(SIMULATOR.unload(&module)?)
}

pub unsafe fn find(module: Handle, name: *const c_char) -> Outcome<Handle> {
    // SAFETY: the caller gives a text that ends in a zero, or null, which `take` refuses.
    let name = unsafe { take(name).map(|_| CStr::from_ptr(name)) }?.to_string_lossy();
    let found = MODULES.with(module, |(module, handles)| {
        Some(handles[module.kernels.iter().position(|kernel| kernel.name == name)?])
    })?;
    found.ok_or_else(|| Code::NotFound.because(format!("the code object has no kernel '{name}'")))
}

/// By the numbers of `hipFunction_attribute`.
pub fn attribute(attribute: c_int, kernel: Handle) -> Outcome<c_int> {
    let all = KERNELS
        .with(kernel, |(kernel, _)| [kernel.max_threads, kernel.lds_bytes, 0, kernel.scratch_bytes, kernel.vgprs])?;
    Ok(all.get(attribute as usize).map_or(0, |&value| value as c_int))
}

/// A launch with its own copy of the arguments.
#[derive(Clone)]
pub struct Launch {
    kernel: Arc<Kernel>,
    device: c_int,
    sizes: [[u32; 3]; 2],
    dynamic_lds_bytes: u32,
    arguments: Vec<u8>,
}

/// The arguments as one block, which `extra` names in a list of keys and values.
unsafe fn packed_arguments(mut extra: *const usize) -> Outcome<Vec<u8>> {
    const POINTER: usize = 1;
    const SIZE: usize = 2;
    const END: usize = 3;
    let (mut start, mut length) = (std::ptr::null::<u8>(), 0);
    // SAFETY: the list has an end, and its values are what their keys say.
    unsafe {
        loop {
            match take(extra)? {
                POINTER => start = take(extra.add(1).cast())?,
                SIZE => length = take(take(extra.add(1).cast::<*const usize>())?)?,
                END => return (0..length).map(|offset| take(start.wrapping_add(offset))).collect(),
                key => return Err(Code::InvalidValue.because(format!("{key:#x} is no key of a launch"))),
            }
            extra = extra.add(2);
        }
    }
}

impl Launch {
    /// `sizes` are those of the grid and of a workgroup.
    pub unsafe fn new(
        kernel: Handle,
        sizes: [[u32; 3]; 2],
        dynamic_lds_bytes: u32,
        pointers: *const *const u8,
        extra: *const usize,
    ) -> Outcome<Self> {
        let ((kernel, device), mut arguments) = (KERNELS.with(kernel, |loaded| loaded.clone())?, Vec::new());
        let fits = |axis: usize| {
            sizes[0][axis] <= device::MOST_WORKGROUPS[axis] as u32
                && sizes[0][axis].checked_mul(sizes[1][axis]).is_some_and(|threads| threads > 0)
        };
        if !(0..3).all(fits) {
            let message = format!("a grid cannot have {:?} workgroups of {:?} threads", sizes[0], sizes[1]);
            return Err(Code::InvalidConfiguration.because(message));
        }
        if !extra.is_null() {
            // SAFETY: the caller's promise.
            arguments = unsafe { packed_arguments(extra) }?;
        }
        for (index, argument) in kernel.arguments.iter().enumerate().filter(|_| extra.is_null()) {
            let (offset, size) = (argument.offset as usize, argument.size as usize);
            arguments.resize(arguments.len().max(offset + size), 0);
            // SAFETY: the caller gives a pointer to each argument that the kernel has.
            let start = unsafe { take(pointers.wrapping_add(index)) }?;
            for (step, byte) in arguments[offset..][..size].iter_mut().enumerate() {
                // SAFETY: as above.
                *byte = unsafe { take(start.wrapping_add(step)) }?;
            }
        }
        Ok(Self { kernel, device, sizes, dynamic_lds_bytes, arguments })
    }

    pub fn enqueue(self, stream: &Stream) -> Outcome {
        let [own, of_stream, current] = [self.device, stream.device(), device::current()];
        if own != current || of_stream != current {
            let message =
                format!("the kernel is on device {own} and the stream on {of_stream}, but {current} is current");
            return Err(Code::InvalidHandle.because(message));
        }
        let tally = Tally::of_thread();
        stream.enqueue(move || self.run(tally))
    }

    fn run(&self, tally: Option<Tally>) -> Outcome {
        let addresses = self.kernel.arguments.iter().filter(|argument| argument.size == 8).filter_map(|argument| {
            self.arguments.get(argument.offset as usize..)?.first_chunk().copied().map(u64::from_le_bytes)
        });
        let registered = addresses.filter_map(Registered::around).map(|memory| Ok((memory, memory.refresh()?)));
        let registered = registered.collect::<Outcome<Vec<_>>>()?;
        let mut launch = tilery_amdgpu_sim::Launch::new(self.sizes[0], self.sizes[1], &self.arguments);
        (launch.dynamic_lds_bytes, launch.threads) = (self.dynamic_lds_bytes, THREADS.load(Relaxed));
        let counters = SIMULATOR.launch(&self.kernel, &launch)?;
        if let Some(tally) = tally {
            tally.add(&self.kernel, counters);
        }
        registered.iter().try_for_each(|(memory, before)| memory.publish(before))
    }
}
