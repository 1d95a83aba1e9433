//! Each mistake is reported, and its correct neighbour is not.

use crate::harness::{assemble, indices, run, run_each};
use tilery_amdgpu_sim::Arch;
use tilery_amdgpu_sim::ErrorKind::{self, *};

/// Code for two waves, and the kind and some words of its report.
fn check(cases: &[(&str, Option<(ErrorKind, &str)>)]) {
    let bodies: Vec<_> = cases.iter().map(|(code, _)| code).collect();
    for ((code, expected), outcome) in cases.iter().zip(run_each(Arch::Gfx942, 128, &bodies)) {
        match (outcome.err(), expected) {
            (None, None) => {}
            (Some(error), Some((kind, words))) if error.kind == *kind && error.message.contains(words) => {}
            (found, _) => panic!("{code}\nexpected {expected:?}, found {found:?}"),
        }
    }
}

#[test]
fn accesses_stay_in_bounds() {
    let buffer = "s_mov_b64 s[8:9], s[4:5]; s_mov_b32 s10, -1; s_mov_b32 s11, 0x27000; s_mov_b32 s6, 16000";
    check(&[
        ("v_add_u32 v1, 15872, v1; global_store_dword v1, v0, s[4:5]", None),
        ("v_add_u32 v1, 15876, v1; global_store_dword v1, v0, s[4:5]", Some((OutOfBounds, "wave 1, lane 63"))),
        ("global_load_dword v2, v1, s[4:5] offset:-4", Some((OutOfBounds, "offset -4 of an allocation of 16384"))),
        ("s_mov_b64 exec, -2; global_load_dword v2, v1, s[4:5] offset:-4", None),
        ("v_mov_b32 v1, 16380; global_load_dwordx2 v[2:3], v1, s[4:5]", Some((OutOfBounds, "8 bytes"))),
        ("s_load_dword s8, s[4:5], 16384", Some((OutOfBounds, "s_load_dword at"))),
        ("v_mov_b64 v[2:3], 0; flat_load_dword v2, v[2:3]", Some((OutOfBounds, "in no allocation"))),
        (&format!("{buffer}; buffer_load_dword v2, v1, s[8:11], s6 offen"), Some((OutOfBounds, "wave 1, lane 32"))),
        ("ds_write_b32 v1, v0 offset:3584", None),
        ("ds_write_b32 v1, v0 offset:3585", Some((OutOfBounds, "4 bytes at offset 4093 of LDS, which has 4096"))),
        ("ds_read2st64_b32 v[2:3], v1 offset1:16", Some((OutOfBounds, "wave 0, lane 0"))),
        ("scratch_store_dword off, v0, off offset:60", None),
        ("scratch_store_byte v0, v0, off", Some((OutOfBounds, "offset 64 of the thread's scratch"))),
        ("s_mov_b64 s[8:9], 0; s_setpc_b64 s[8:9]", Some((OutOfBounds, "where there is no code"))),
    ]);
}

#[test]
fn waves_need_barriers_to_share_lds() {
    let other = "v_xor_b32 v2, 256, v1";
    let exchange = |between: &str| format!("{other}; ds_write_b32 v1, v0; {between}; ds_read_b32 v3, v2");
    let overwrite = |between: &str| format!("{other}; ds_read_b32 v3, v2; {between}; ds_write_b32 v1, v0");
    let direct = |between: &str| {
        format!("{other}; v_readfirstlane_b32 s8, v1; s_mov_b32 m0, s8; global_load_lds_dword v1, s[4:5]; {between}")
    };
    check(&[
        (&exchange("s_waitcnt lgkmcnt(0); s_barrier"), None),
        (&exchange("s_waitcnt lgkmcnt(0)"), Some((LdsRace, "offset 256, which wave 0 reads (ds_read_b32 at"))),
        (&exchange("s_barrier"), Some((MissingWait, "no s_waitcnt for that before the barrier"))),
        (&exchange("s_barrier; s_barrier; s_waitcnt 0"), Some((MissingWait, "wave 1 writes (ds_write_b32 at"))),
        (&exchange("s_barrier; s_waitcnt 0; s_barrier"), None),
        (&exchange("ds_write_b32 v1, v0 offset:512; s_waitcnt lgkmcnt(1); s_barrier"), None),
        (&overwrite("s_barrier"), None),
        (&overwrite("s_waitcnt 0"), Some((LdsRace, "wave 0 writes"))),
        ("v_xor_b32 v2, 4, v1; ds_write_b32 v1, v0; ds_read_b32 v3, v2", None),
        (
            "v_and_b32 v1, 255, v1; ds_write_b32 v1, v0",
            Some((LdsRace, "it writes LDS at offset 0, which wave 0 writes")),
        ),
        ("v_and_b32 v1, 255, v1; ds_write_b32 v1, v1; ds_read_b32 v2, v1", None),
        ("v_and_b32 v1, 255, v1; ds_read_b32 v2, v1; ds_write_b32 v1, v1", Some((LdsRace, "it reads"))),
        // The waves have different bytes of the same words.
        (
            "v_lshrrev_b32 v2, 6, v0; v_and_b32 v1, 255, v1; v_add_u32 v1, v1, v2; ds_write_b8 v1, v0; ds_read_u8 v2, v1",
            None,
        ),
        ("v_mov_b32 v1, 0; ds_add_u32 v1, v0", None),
        ("v_mov_b32 v1, 0; ds_add_u32 v1, v0; ds_read_b32 v2, v1", Some((LdsRace, "wave 0 reads"))),
        (&direct("s_waitcnt vmcnt(0); s_barrier; ds_read_b32 v3, v2"), None),
        (&direct("s_waitcnt lgkmcnt(0); s_barrier; ds_read_b32 v3, v2"), Some((MissingWait, "before the barrier"))),
        (&direct("ds_read_b32 v3, v1"), Some((MissingWait, "global_load_lds_dword at"))),
        (&direct("ds_read_b32 v3, v1 offset:512"), None),
        // A barrier does not wait for a wave that has ended.
        ("v_cmp_gt_u32 vcc, 64, v0; s_cbranch_vccz 1; s_barrier", None),
    ]);
}

#[test]
fn results_need_their_wait() {
    let loads = "global_load_dword v2, v1, s[4:5]; global_load_dword v3, v1, s[4:5]";
    let reads = "ds_read_b32 v2, v1; ds_read_b32 v3, v1";
    let scalars = "s_load_dword s8, s[4:5], 0; s_load_dword s9, s[4:5], 4";
    let flat = "s_mov_b64 s[8:9], src_shared_base; v_mov_b32 v4, v1; v_mov_b32 v5, s9; flat_load_dword v2, v[4:5]";
    let many = format!("{loads}; .rept 20; global_store_dword v1, v0, s[4:5]; .endr");
    check(&[
        (&format!("{loads}; s_waitcnt vmcnt(1); v_mov_b32 v4, v2"), None),
        (&format!("{loads}; s_waitcnt vmcnt(1); v_mov_b32 v4, v3"), Some((MissingWait, "add s_waitcnt vmcnt(0)"))),
        (&format!("{loads}; s_waitcnt lgkmcnt(0); v_mov_b32 v2, 0"), Some((MissingWait, "overwrites v2"))),
        (&format!("{loads}; ds_write_b32 v1, v2"), Some((MissingWait, "reads v2 while global_load_dword at"))),
        (&format!("{loads}; global_load_dword v2, v1, s[4:5]"), None),
        (&format!("{loads}; {loads}; s_waitcnt vmcnt(2); v_mov_b32 v4, v2"), Some((MissingWait, "vmcnt(1)"))),
        (&format!("{loads}; ds_read_b32 v2, v1"), Some((MissingWait, "overwrites v2"))),
        (&format!("{many}; s_waitcnt vmcnt(20); v_mov_b32 v4, v3"), None),
        (&format!("{many}; s_waitcnt vmcnt(21); v_mov_b32 v4, v3"), Some((MissingWait, "vmcnt(20)"))),
        (&format!("{reads}; s_waitcnt lgkmcnt(1); v_mov_b32 v4, v2"), None),
        (&format!("{reads}; {scalars}; s_waitcnt lgkmcnt(2); v_mov_b32 v4, v2"), Some((MissingWait, "lgkmcnt(1)"))),
        (&format!("{scalars}; s_waitcnt lgkmcnt(1); s_mov_b32 s10, s8"), Some((MissingWait, "lgkmcnt(0)"))),
        (&format!("{scalars}; {scalars}"), Some((MissingWait, "overwrites s8"))),
        (&format!("{flat}; s_waitcnt vmcnt(0); v_mov_b32 v3, v2"), Some((MissingWait, "lgkmcnt(0)"))),
        (&format!("{flat}; s_waitcnt vmcnt(0) lgkmcnt(0); v_mov_b32 v3, v2"), None),
        ("ds_bpermute_b32 v2, v1, v0; v_mov_b32 v3, v2", Some((MissingWait, "ds_bpermute_b32"))),
        (
            "global_load_dword a1, v1, s[4:5]; v_mfma_f32_4x4x1_16b_f32 a[0:3], v0, v0, a[0:3]",
            Some((MissingWait, "a1")),
        ),
    ]);
}

#[test]
fn traps_and_unknown_instructions_stop_a_kernel() {
    check(&[
        ("s_trap 2", Some((Trap, "s_trap at"))),
        (".long 0xffffffff", Some((UnknownInstruction, "0xffffffff for gfx942"))),
        ("s_branch 1; .long 0xffffffff", None),
        ("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 3", Some((UnknownInstruction, "rounding"))),
    ]);
    let endless =
        run(&assemble(Arch::Gfx942, &["s_branch -1"]), "k0", &indices(), |launch| launch.instruction_limit = 999);
    assert_eq!(endless.unwrap_err().kind, Endless);
}

#[test]
fn the_first_workgroup_to_fail_is_reported_in_full() {
    let hsaco = assemble(Arch::Gfx942, &["v_lshl_add_u32 v1, s2, 8, v1; global_store_dword v1, v0, s[4:5] offset:8"]);
    let address = tilery_amdgpu_sim::Device::new().load(&hsaco).unwrap().kernels[0].instructions()[4].address;
    for threads in [1, 4] {
        let error =
            run(&hsaco, "k0", &indices(), |launch| (launch.grid[0], launch.threads) = (200, threads)).unwrap_err();
        let place = format!("kernel 'k0', global_store_dword at {address:#x}, workgroup (63, 0, 0), wave 0, lane 62: ");
        assert!(error.message.starts_with(&place), "{error}");
        assert!(error.message.ends_with("are at offset 16384 of an allocation of 16384 bytes"), "{error}");
    }
}
