//! What a module may use, and the count of what it does use.

use crate::error::{Error, Help, Result, error};
use crate::memory::Buffer;
use crate::vm::Cycles;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Work on this many bytes counts as one instruction.
const BYTES_PER_INSTRUCTION: usize = 32;

/// The most that a context's module may use. A call that would pass a limit fails, and the context stays usable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes for the frames of the functions that are running. 64 MiB by default.
    pub stack: usize,
    /// Bytes for all that the module has allocated and that is still in use, results included.
    /// Inputs and the weights in files do not count. No limit by default.
    pub memory: Option<usize>,
    /// Instructions in each call, and in the initializer. One that fills, copies or reads many bytes counts once more
    /// for every 32 of them. The work inside kernels counts only if they are VMVX. No limit by default.
    pub instructions: Option<u64>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { stack: 64 << 20, memory: None, instructions: None }
    }
}

#[cold]
fn exceeded(error: Error, limit: &str) -> Error {
    let library = format!("to allow more, raise Options::limits.{limit}");
    error.help(Help { library, command_line: format!("to allow more, raise --max-{limit}") })
}

/// What is left to a context.
pub struct Budget {
    limits: Limits,
    /// The instructions that this call may still run. Negative once it has run out.
    pub fuel: i64,
    /// Present if memory is limited.
    used_bytes: Option<Arc<AtomicUsize>>,
    pub cycles: Cycles,
}

/// Bytes that count as used until this is dropped.
#[derive(Default)]
pub struct Charge {
    used_bytes: Option<Arc<AtomicUsize>>,
    bytes: usize,
}

impl Drop for Charge {
    fn drop(&mut self) {
        if let Some(used) = &self.used_bytes {
            used.fetch_sub(self.bytes, Relaxed);
        }
    }
}

impl Budget {
    pub fn new(limits: Limits) -> Self {
        Self { limits, fuel: 0, used_bytes: limits.memory.map(|_| Arc::default()), cycles: Cycles::default() }
    }

    /// One with the same limits and the same count of memory, and with instructions of its own.
    pub fn for_another_thread(&self) -> Self {
        Self { used_bytes: self.used_bytes.clone(), ..Self::new(self.limits) }
    }

    pub fn begin_call(&mut self) {
        self.fuel = self.fuel_of_a_call();
    }

    fn fuel_of_a_call(&self) -> i64 {
        self.limits.instructions.and_then(|count| count.try_into().ok()).unwrap_or(i64::MAX)
    }

    /// The instructions of this call so far.
    pub fn spent(&self) -> u64 {
        self.fuel_of_a_call().abs_diff(self.fuel)
    }

    /// Counts the work on some bytes, before it is done.
    pub fn work_on(&mut self, bytes: usize) -> Result<()> {
        self.spend(bytes / BYTES_PER_INSTRUCTION)
    }

    pub fn spend(&mut self, instructions: usize) -> Result<()> {
        self.fuel = self.fuel.saturating_sub_unsigned(instructions as u64);
        if self.fuel < 0 { Err(self.out_of_fuel()) } else { Ok(()) }
    }

    #[cold]
    pub fn out_of_fuel(&self) -> Error {
        let limit = self.limits.instructions.unwrap_or(i64::MAX as u64);
        exceeded(error!("it needs more than its limit of {limit} instructions"), "instructions")
    }

    #[inline]
    pub fn check_stack(&self, bytes: usize) -> Result<()> {
        #[cold]
        fn too_deep(limit: usize) -> Error {
            exceeded(error!("its calls nest too deeply for a stack of {limit} bytes"), "stack")
        }
        if bytes > self.limits.stack { Err(too_deep(self.limits.stack)) } else { Ok(()) }
    }

    pub fn limits_memory(&self) -> bool {
        self.used_bytes.is_some()
    }

    /// Counts memory, before it is allocated.
    #[inline]
    pub fn charge(&self, bytes: usize) -> Result<Charge> {
        let mut charge = Charge::default();
        self.add(&mut charge, bytes).map(|()| charge)
    }

    /// Counts more memory for an object that grows.
    pub fn add(&self, charge: &mut Charge, bytes: usize) -> Result<()> {
        let (Some(used_bytes), Some(limit)) = (&self.used_bytes, self.limits.memory) else { return Ok(()) };
        let with_more = |used: usize| used.checked_add(bytes).filter(|&sum| sum <= limit);
        if let Err(used) = used_bytes.try_update(Relaxed, Relaxed, with_more) {
            let error = error!("it needs {bytes} more bytes of memory, and has {used} in use of its limit of {limit}");
            return Err(exceeded(error, "memory"));
        }
        charge.used_bytes.get_or_insert_with(|| used_bytes.clone());
        charge.bytes += bytes;
        Ok(())
    }

    /// A new buffer of `length` bytes from `allocate`, which count as used for as long as it lives.
    #[inline]
    pub fn buffer(&self, length: usize, allocate: impl FnOnce(usize) -> Result<Buffer>) -> Result<Buffer> {
        if !self.limits_memory() {
            return allocate(length);
        }
        let charge = self.charge(length.saturating_add(Buffer::OVERHEAD))?;
        Ok(allocate(length)?.charged(charge))
    }
}
