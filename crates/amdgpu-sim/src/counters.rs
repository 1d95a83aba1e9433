//! What a launch did. The counts are the same on every run and for any number of threads.

tilery_sim_core::counters! {
    workgroups,
    waves,
    /// The sum of the six kinds below.
    instructions,
    /// Scalar arithmetic, branches, waits and barriers.
    scalar_instructions,
    scalar_memory_instructions,
    /// Vector arithmetic, without MFMA.
    vector_instructions,
    matrix_instructions,
    /// Flat, global, scratch and buffer instructions.
    vector_memory_instructions,
    lds_instructions,
    barriers,
    /// Bytes that active lanes read from device memory.
    global_bytes_read,
    global_bytes_written,
    /// The 128-byte lines of device memory that each vector memory instruction touches, summed.
    global_lines,
    scratch_bytes,
    lds_bytes,
    /// Cycles that LDS accesses take beyond those of accesses without conflicts.
    lds_bank_conflicts,
}
