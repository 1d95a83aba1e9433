//! What a launch counts.

use crate::harness::{assemble, indices, run, run_each};
use tilery_amdgpu_sim::{Arch, Counters};

#[test]
fn every_counter_counts_alike_on_any_number_of_threads() {
    let body = "global_load_dwordx2 v[2:3], v1, s[4:5]; s_waitcnt 0; v_lshlrev_b32 v4, 1, v1; ds_write_b32 v4, v2
        s_barrier; v_mfma_f32_4x4x1_16b_f32 a[0:3], v0, v0, 0; scratch_store_short off, v0, off
        s_mov_b64 exec, 15; global_store_byte v1, v0, s[4:5] offset:2048";
    let hsaco = assemble(Arch::Gfx942, &[body]);
    let waves = 10;
    let expected = Counters {
        workgroups: 5,
        waves,
        instructions: 13 * waves,
        scalar_instructions: 5 * waves,
        scalar_memory_instructions: waves,
        vector_instructions: 2 * waves,
        matrix_instructions: waves,
        vector_memory_instructions: 3 * waves,
        lds_instructions: waves,
        barriers: waves,
        global_bytes_read: 512 * waves,
        global_bytes_written: 4 * waves,
        global_lines: (3 + 1) * waves,
        scratch_bytes: 128 * waves,
        lds_bytes: 256 * waves,
        lds_bank_conflicts: 2 * waves,
    };
    for threads in [1, 3] {
        let outcome = run(&hsaco, "k0", &indices(), |launch| {
            (launch.grid[0], launch.block[0], launch.threads) = (5, 128, threads)
        });
        assert_eq!(outcome.unwrap().1, expected);
    }
}

#[test]
fn scattered_lanes_count_each_line_once() {
    let body = "v_and_b32 v1, 3, v0; v_lshlrev_b32 v1, 9, v1; global_load_dword v2, v1, s[4:5]";
    assert_eq!(run_each(Arch::Gfx942, 64, &[body]).remove(0).unwrap().1.global_lines, 4);
}

#[test]
fn bank_conflicts_follow_the_groups_of_lanes() {
    let strided = |bytes: u32, access: &str| format!("v_mul_u32_u24 v1, {bytes}, v0; {access}");
    // Lane 20 moves into lane 0's banks; only a 128-bit read has these two in one group.
    let moved = |access: &str| {
        format!(
            "v_lshlrev_b32 v1, 4, v0; v_mov_b32 v2, 2048; v_cmp_eq_u32 vcc, 20, v0; v_cndmask_b32 v1, v1, v2, vcc; {access}"
        )
    };
    let cases = [
        (strided(4, "ds_read_b32 v2, v1"), [0, 0]),
        (strided(0, "ds_read_b32 v2, v1"), [0, 0]),
        (strided(1, "ds_read_u8 v2, v1"), [0, 0]),
        (strided(8, "ds_read_b32 v2, v1"), [2, 1]),
        (strided(64, "ds_write_b16 v1, v0"), [30, 15]),
        (strided(60, "ds_write_b32 v1, v0"), [0, 0]),
        (strided(8, "ds_read2_b32 v[2:3], v1 offset1:1"), [4, 2]),
        (strided(8, "ds_read_b64 v[2:3], v1"), [0, 0]),
        (strided(32, "ds_read_b64 v[2:3], v1"), [12, 6]),
        (strided(16, "ds_read_b128 v[4:7], v1"), [0, 0]),
        (strided(16, "ds_write_b128 v1, v[4:7]"), [0, 0]),
        (strided(64, "ds_read_b128 v[4:7], v1"), [24, 12]),
        (moved("ds_read_b128 v[4:7], v1"), [1, 1]),
        (moved("s_mov_b64 exec, 0x100001; ds_read_b128 v[4:7], v1"), [1, 1]),
        (moved("s_mov_b64 exec, 0x100001; ds_write_b128 v1, v[4:7]"), [0, 0]),
    ];
    let bodies: Vec<_> = cases.iter().map(|(code, _)| code).collect();
    for (column, arch) in [Arch::Gfx942, Arch::Gfx950].into_iter().enumerate() {
        for ((code, expected), outcome) in cases.iter().zip(run_each(arch, 64, &bodies)) {
            assert_eq!(outcome.unwrap().1.lds_bank_conflicts, expected[column], "{arch:?}: {code}");
        }
    }
}
