//! Modules of PTX, and the rules for launching their kernels.

use crate::device::{self, MOST_BLOCK, MOST_GRID, PLAIN_SHARED_BYTES};
use crate::{MACHINE, SIMULATOR, context};
use std::ffi::{c_char, c_int};
use std::ops::Range;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use tilery_ptx_sim::{Kernel, Module, most_shared_bytes};
use tilery_stand_in::launches::{self, Counts, Launch, Request};
use tilery_stand_in::objects::{Handle, Table};
use tilery_stand_in::status::{Code, Failure, Outcome, give_text, take, take_text};

/// Values of `CUfunction_attribute`.
const MAX_THREADS: c_int = 0;
const SHARED_BYTES: c_int = 1;
const LOCAL_BYTES: c_int = 3;
const MAX_DYNAMIC_BYTES: c_int = 8;

/// Each with the handles of its kernels.
static MODULES: Table<(Module, Vec<Handle>)> = Table::new("module");
static KERNELS: Table<Arc<Loaded>> = Table::new("function");

struct Loaded {
    kernel: Arc<Kernel>,
    device: c_int,
    most_dynamic_bytes: AtomicU32,
    /// A stream or a graph may hold it for longer.
    is_unloaded: AtomicBool,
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
        vec![("static_shared_size", self.kernel.shared_bytes.into()), ("local_size", self.kernel.local_bytes.into())]
    }

    fn run(&self, launch: &tilery_ptx_sim::Launch) -> Outcome<Counts> {
        context::run_on(self.device, || {
            if self.is_unloaded.load(Relaxed) {
                return Err(Code::LaunchFailure.because(format!("the module of '{}' is unloaded", self.kernel.name)));
            }
            SIMULATOR.launch(&self.kernel, launch).map(|counters| counters.entries()).map_err(|error| {
                let Failure(code, report) = error.into();
                // CUDA has no such code.
                Failure(if code == Code::InvalidConfiguration { Code::LaunchFailure } else { code }, report)
            })
        })
    }
}

fn compile(ptx: &[u8], chip: u32) -> Outcome<Module> {
    let latest = device::ptx_version()?;
    let module = SIMULATOR.load(ptx).map_err(|error| Code::InvalidPtx.because(error.message))?;
    let failure = if module.version > latest {
        let [wanted, latest] = [module.version, latest].map(|(major, minor)| format!("{major}.{minor}"));
        Code::UnsupportedPtxVersion.because(format!("the PTX has version {wanted}, and this driver reads {latest}"))
    } else if module.sm > chip {
        Code::InvalidPtx.because(format!("the PTX is for sm_{}, and the device is sm_{chip}", module.sm))
    } else if let Some(kernel) = module.kernels.iter().find(|kernel| kernel.shared_bytes > PLAIN_SHARED_BYTES) {
        Code::InvalidPtx.because(format!("'{}' declares more than 48 KiB of shared memory", kernel.name))
    } else {
        return Ok(module);
    };
    _ = SIMULATOR.unload(&module);
    Err(failure)
}

/// As with NVIDIA's compiler, only the log that the options may name says what is wrong with the PTX.
pub unsafe fn load(ptx: *const c_char, count: u32, options: *const c_int, values: *const usize) -> Outcome<Handle> {
    const ERROR_LOG: c_int = 5;
    const ERROR_LOG_BYTES: c_int = 6;
    let (device, mut log, mut room) = (context::current()?, 0, 0);
    for index in 0..count as usize {
        // SAFETY: the caller gives that many of both.
        match unsafe { (take(options.wrapping_add(index))?, take(values.wrapping_add(index))?) } {
            (ERROR_LOG, value) => log = value,
            (ERROR_LOG_BYTES, value) => room = value as u32 as usize,
            _ => {}
        }
    }
    // SAFETY: the caller's promise.
    let module = compile(unsafe { take_text(ptx) }?.to_bytes(), device::chip(device)?).map_err(|failure| {
        // SAFETY: the log has that much room.
        match unsafe { give_text(ptr::with_exposed_provenance_mut(log), room, &failure.1) } {
            Ok(()) if room > 0 => failure.0.because("the PTX cannot be compiled"),
            _ => failure,
        }
    })?;
    let add = |kernel: &Arc<Kernel>| {
        let (most_dynamic_bytes, is_unloaded) = ((PLAIN_SHARED_BYTES - kernel.shared_bytes).into(), false.into());
        KERNELS.add(Arc::new(Loaded { kernel: kernel.clone(), device, most_dynamic_bytes, is_unloaded }))
    };
    let kernels = module.kernels.iter().map(add).collect();
    Ok(MODULES.add((module, kernels)))
}

pub fn unload(module: Handle) -> Outcome {
    let (module, kernels) = MODULES.remove(module)?;
    kernels
        .into_iter()
        .try_for_each(|kernel| KERNELS.remove(kernel).map(|one| one.is_unloaded.store(true, Relaxed)))?;
    Ok(SIMULATOR.unload(&module)?)
}

pub unsafe fn find(module: Handle, name: *const c_char) -> Outcome<Handle> {
    // SAFETY: the caller's promise.
    let name = unsafe { take_text(name) }?.to_string_lossy();
    let found = MODULES.with(module, |(module, handles)| {
        Some(handles[module.kernels.iter().position(|kernel| kernel.name == name)?])
    })?;
    found.ok_or_else(|| Code::NotFound.because(format!("the PTX has no kernel '{name}'")))
}

/// Its address and its bytes.
pub unsafe fn variable(module: Handle, name: *const c_char) -> Outcome<(u64, u64)> {
    // SAFETY: the caller's promise.
    let name = unsafe { take_text(name) }?.to_string_lossy();
    let found = MODULES.with(module, |(module, _)| module.global(&name))?.and_then(|at| SIMULATOR.allocation_of(at));
    found.ok_or_else(|| Code::NotFound.because(format!("the PTX has no variable '{name}'")))
}

pub fn attribute(attribute: c_int, kernel: Handle) -> Outcome<c_int> {
    KERNELS.with(kernel, |loaded| match attribute {
        MAX_THREADS => loaded.kernel.max_threads,
        SHARED_BYTES => loaded.kernel.shared_bytes,
        LOCAL_BYTES => loaded.kernel.local_bytes,
        MAX_DYNAMIC_BYTES => loaded.most_dynamic_bytes.load(Relaxed),
        _ => 0,
    } as c_int)
}

pub fn set_attribute(kernel: Handle, attribute: c_int, value: c_int) -> Outcome {
    let loaded = KERNELS.with(kernel, |loaded| loaded.clone())?;
    let most = most_shared_bytes(device::chip(loaded.device)?) - loaded.kernel.shared_bytes;
    match attribute {
        MAX_DYNAMIC_BYTES if value as u32 <= most => loaded.most_dynamic_bytes.store(value as u32, Relaxed),
        MAX_DYNAMIC_BYTES => {
            return Err(
                Code::InvalidValue.because(format!("the device has {most} bytes of shared memory, not {value}"))
            );
        }
        ..MAX_DYNAMIC_BYTES => return Err(Code::InvalidValue.because(format!("attribute {attribute} cannot be set"))),
        _ => {}
    }
    Ok(())
}

pub unsafe fn launch(request: Request) -> Outcome<Launch> {
    let (loaded, Request { grid, block, .. }) = (KERNELS.with(request.kernel, |loaded| loaded.clone())?, request);
    let (kernel, most_dynamic) = (&loaded.kernel, loaded.most_dynamic_bytes.load(Relaxed));
    let refuse = |why: String| Err(Code::InvalidValue.because(format!("'{}' {why}", kernel.name)));
    let within = |sizes: [u32; 3], most: [u32; 3]| (0..3).all(|axis| (1..=most[axis]).contains(&sizes[axis]));
    if !within(grid, MOST_GRID)
        || !within(block, MOST_BLOCK)
        || block.iter().product::<u32>() > kernel.max_threads
        || kernel.required_block.is_some_and(|required| required != block)
    {
        return refuse(format!("cannot have {grid:?} blocks of {block:?} threads"));
    }
    if request.dynamic_bytes > most_dynamic {
        return refuse(format!(
            "may have {most_dynamic} bytes of dynamic shared memory; cuFuncSetAttribute allows more"
        ));
    }
    if !request.pointers.is_null() && !request.extra.is_null() {
        return refuse("is given its arguments in two ways".into());
    }
    // SAFETY: the caller's promise.
    let launch = unsafe { Launch::new(&MACHINE, loaded.clone(), request) }?;
    let wanted = launches::Kernel::arguments(&*loaded).last().map_or(0, |last| last.end);
    if launch.argument_bytes() < wanted {
        return refuse(format!("takes {wanted} bytes of arguments, and is given {}", launch.argument_bytes()));
    }
    Ok(launch)
}
