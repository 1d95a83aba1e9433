//! Makes code that was written as data visible to every core's fetching of instructions.

#[cfg(all(target_arch = "aarch64", not(target_vendor = "apple")))]
pub fn synchronize(code: &[u8]) -> std::io::Result<()> {
    use std::arch::asm;
    let geometry: usize;
    // SAFETY: this only reads the sizes of cache lines.
    unsafe { asm!("mrs {}, ctr_el0", out(reg) geometry, options(nomem, nostack, preserves_flags)) };
    let (start, end) = (code.as_ptr().addr(), code.as_ptr().addr() + code.len());
    let lines = |field: usize| {
        let bytes = 4 << ((geometry >> field) & 15);
        (start / bytes * bytes..end).step_by(bytes)
    };
    // SAFETY: each line holds a part of `code`, and these instructions change no memory.
    unsafe {
        lines(16).for_each(|line| asm!("dc cvau, {}", in(reg) line, options(nostack, preserves_flags)));
        asm!("dsb ish", options(nostack, preserves_flags));
        lines(0).for_each(|line| asm!("ic ivau, {}", in(reg) line, options(nostack, preserves_flags)));
        asm!("dsb ish", "isb", options(nostack, preserves_flags));
    }
    Ok(())
}

#[cfg(all(target_arch = "aarch64", target_vendor = "apple"))]
pub fn synchronize(code: &[u8]) -> std::io::Result<()> {
    unsafe extern "C" {
        fn sys_icache_invalidate(start: *const u8, length: usize);
    }
    // SAFETY: the range is mapped, and is not changed.
    unsafe { sys_icache_invalidate(code.as_ptr(), code.len()) };
    Ok(())
}

/// `fence.i` reaches only the core that runs it, so Linux is asked to reach them all.
#[cfg(all(target_arch = "riscv64", target_os = "linux"))]
pub fn synchronize(code: &[u8]) -> std::io::Result<()> {
    const RISCV_FLUSH_ICACHE: libc::c_long = 259;
    const ALL_THREADS: usize = 0;
    let range = code.as_ptr_range();
    // SAFETY: the call changes no memory.
    let status = unsafe { libc::syscall(RISCV_FLUSH_ICACHE, range.start, range.end, ALL_THREADS) };
    if status == 0 { Ok(()) } else { Err(std::io::Error::last_os_error()) }
}

/// x86-64 keeps its caches coherent.
#[cfg(not(any(target_arch = "aarch64", all(target_arch = "riscv64", target_os = "linux"))))]
pub fn synchronize(_: &[u8]) -> std::io::Result<()> {
    Ok(())
}
