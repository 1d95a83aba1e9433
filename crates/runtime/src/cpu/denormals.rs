//! The floating-point mode of kernels, in which denormal numbers count as zero and so cost no extra time.

use std::marker::PhantomData;

/// Sets that mode on this thread until it is dropped.
pub struct FlushDenormals {
    saved: u64,
    this_thread: PhantomData<*const ()>,
}

impl FlushDenormals {
    pub fn new() -> Self {
        let saved = control::read();
        control::write(control::KERNEL_MODE);
        Self { saved, this_thread: PhantomData }
    }
}

impl Drop for FlushDenormals {
    fn drop(&mut self) {
        control::write(self.saved);
    }
}

#[cfg(target_arch = "x86_64")]
mod control {
    use std::arch::asm;

    /// MXCSR: flush to zero, denormals are zero, round to nearest, exceptions masked.
    pub const KERNEL_MODE: u64 = 0x9FC0;

    pub fn read() -> u64 {
        let mut mode = 0u32;
        // SAFETY: this writes only `mode`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &mut mode, options(nostack, preserves_flags)) };
        mode.into()
    }

    pub fn write(mode: u64) {
        // SAFETY: the mode is a valid one, and no Rust code computes with denormal numbers while it is set.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &(mode as u32), options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod control {
    use std::arch::asm;

    /// FPCR: flush to zero, round to nearest.
    pub const KERNEL_MODE: u64 = 1 << 24;

    pub fn read() -> u64 {
        let mode;
        // SAFETY: this only reads a register.
        unsafe { asm!("mrs {}, fpcr", out(reg) mode, options(nostack, preserves_flags)) };
        mode
    }

    pub fn write(mode: u64) {
        // SAFETY: the mode is a valid one, and no Rust code computes with denormal numbers while it is set.
        unsafe { asm!("msr fpcr, {}", in(reg) mode, options(nostack, preserves_flags)) };
    }
}

/// RISC-V has no such mode.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod control {
    pub const KERNEL_MODE: u64 = 0;

    pub fn read() -> u64 {
        KERNEL_MODE
    }

    pub fn write(_: u64) {}
}
