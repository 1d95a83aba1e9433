//! Code objects and launches.

use crate::{MACHINE, SIMULATOR, device};
use std::ffi::{c_char, c_int};
use std::ops::Range;
use std::slice;
use std::sync::Arc;
use tilery_amdgpu_sim::{Kernel, Module};
use tilery_stand_in::launches::{self, Counts, Launch, Request};
use tilery_stand_in::objects::{Handle, Table};
use tilery_stand_in::status::{Code, Outcome, take, take_text};

/// Each with the handles of its kernels.
static MODULES: Table<(Module, Vec<Handle>)> = Table::new("module");
static KERNELS: Table<Arc<Loaded>> = Table::new("function");

struct Loaded {
    kernel: Arc<Kernel>,
    device: c_int,
}

impl launches::Kernel for Loaded {
    fn name(&self) -> &str {
        &self.kernel.name
    }

    fn device(&self) -> c_int {
        self.device
    }

    fn arguments(&self) -> Vec<Range<usize>> {
        self.kernel.arguments.iter().map(|one| one.offset as usize..one.offset as usize + one.size as usize).collect()
    }

    fn held(&self) -> Counts {
        let Kernel { vgprs, sgprs, spilled_registers, lds_bytes, scratch_bytes, .. } = *self.kernel;
        let held = [
            ("vgprs", vgprs),
            ("sgprs", sgprs),
            ("spilled_registers", spilled_registers),
            ("lds_size", lds_bytes),
            ("scratch_size", scratch_bytes),
        ];
        held.map(|(name, count)| (name, count.into())).into()
    }

    fn run(&self, launch: &tilery_amdgpu_sim::Launch) -> Outcome<Counts> {
        Ok(SIMULATOR.launch(&self.kernel, launch)?.entries())
    }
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
    let device = device::CONTEXTS.device();
    let kernels =
        module.kernels.iter().map(|kernel| KERNELS.add(Arc::new(Loaded { kernel: kernel.clone(), device }))).collect();
    Ok(MODULES.add((module, kernels)))
}

pub fn unload(module: Handle) -> Outcome {
    let (module, kernels) = MODULES.remove(module)?;
    kernels.into_iter().try_for_each(|kernel| KERNELS.remove(kernel).map(drop))?;
    Ok(SIMULATOR.unload(&module)?)
}

pub unsafe fn find(module: Handle, name: *const c_char) -> Outcome<Handle> {
    // SAFETY: the caller's promise.
    let name = unsafe { take_text(name) }?.to_string_lossy();
    let found = MODULES.with(module, |(module, handles)| {
        Some(handles[module.kernels.iter().position(|kernel| kernel.name == name)?])
    })?;
    found.ok_or_else(|| Code::NotFound.because(format!("the code object has no kernel '{name}'")))
}

/// By the numbers of `hipFunction_attribute`.
pub fn attribute(attribute: c_int, kernel: Handle) -> Outcome<c_int> {
    let kernel = KERNELS.with(kernel, |loaded| loaded.kernel.clone())?;
    let all = [kernel.max_threads, kernel.lds_bytes, 0, kernel.scratch_bytes, kernel.vgprs];
    Ok(all.get(attribute as usize).map_or(0, |&value| value as c_int))
}

pub unsafe fn launch(request: Request) -> Outcome<Launch> {
    let (kernel, Request { grid, block, .. }) = (KERNELS.with(request.kernel, |loaded| loaded.clone())?, request);
    let fits = |axis: usize| {
        grid[axis] <= device::MOST_WORKGROUPS[axis] as u32
            && grid[axis].checked_mul(block[axis]).is_some_and(|threads| threads > 0)
    };
    if !(0..3).all(fits) {
        let message = format!("a grid cannot have {grid:?} workgroups of {block:?} threads");
        return Err(Code::InvalidConfiguration.because(message));
    }
    // SAFETY: the caller's promise.
    unsafe { Launch::new(&MACHINE, kernel, request) }
}
