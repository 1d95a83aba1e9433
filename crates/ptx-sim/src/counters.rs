//! What a launch did. The counts are the same on every run and for any number of threads.

tilery_sim_core::counters! {
    workgroups,
    warps,
    instructions,
    /// `mma.sync`.
    matrix_instructions,
    /// `cp.async`, without its commits and waits.
    async_copies,
    barriers,
    /// Bytes that active lanes read from device memory.
    global_bytes_read,
    global_bytes_written,
    /// The 32-byte sectors of device memory that each instruction touches, summed.
    global_sectors,
    local_bytes,
    shared_bytes,
    /// Cycles that accesses to shared memory take beyond those of accesses without conflicts.
    shared_bank_conflicts,
}
