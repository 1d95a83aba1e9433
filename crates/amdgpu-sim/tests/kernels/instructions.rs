//! What single instructions compute, where compiled kernels do not show it.

use crate::harness::run_each;
use tilery_amdgpu_sim::Arch;

#[test]
fn scalar_instructions_give_their_result_and_scc() {
    // Before each, s[8:9] is 0x0000_0005_0000_0007, s[10:11] is 0x8000_0000_ffff_fff0 and SCC is set.
    let low = |value: u32| 5 << 32 | u64::from(value);
    let cases: [(&str, u64, u32); 47] = [
        ("s_add_u32 s8, s10, 16", low(0), 1),
        ("s_sub_u32 s8, s10, 16", low(0xffff_ffe0), 0),
        ("s_add_i32 s8, s10, 16", low(0), 0),
        ("s_sub_i32 s8, s11, 1", low(0x7fff_ffff), 1),
        ("s_addc_u32 s8, s8, s9", low(13), 0),
        ("s_subb_u32 s8, s8, 7", low(u32::MAX), 1),
        ("s_min_i32 s8, s8, s10", low(0xffff_fff0), 0),
        ("s_max_u32 s8, s10, s8", low(0xffff_fff0), 1),
        ("s_orn2_b32 s8, 0, -1", low(0), 0),
        ("s_nand_b64 s[8:9], s[8:9], 3", !3, 1),
        ("s_lshl_b32 s8, s11, 33", low(0), 0),
        ("s_ashr_i64 s[8:9], s[10:11], 60", !7, 1),
        ("s_bfm_b64 s[8:9], 4, 30", 15 << 30, 1),
        ("s_bfe_i32 s8, s10, 0x30002", low(!3), 1),
        ("s_bfe_u32 s8, s10, 0x20001c", low(15), 1),
        ("s_bfe_u32 s8, s10, 4", low(0), 0),
        ("s_bfe_i64 s[8:9], s[10:11], 0x200000", !15, 1),
        ("s_absdiff_i32 s8, s10, s8", low(23), 1),
        ("s_mul_hi_i32 s8, s10, s11", low(8), 1),
        ("s_lshl2_add_u32 s8, s11, 3", low(3), 1),
        ("s_pack_lh_b32_b16 s8, s10, s11", low(0x8000_fff0), 1),
        ("s_pack_hh_b32_b16 s8, s11, s10", low(0xffff_8000), 1),
        ("s_mov_b64 s[8:9], 0x80000000", 0x8000_0000, 1),
        ("s_mov_b64 s[8:9], 1.0", 1f64.to_bits(), 1),
        ("s_cmp_eq_u32 0, 1; s_cmov_b32 s8, 1", low(7), 0),
        ("s_cmovk_i32 s8, 0xfffe", low(!1), 1),
        ("s_wqm_b64 s[8:9], s[8:9]", 0xf_0000_000f, 1),
        ("s_quadmask_b64 s[8:9], s[10:11]", 0x80fe, 1),
        ("s_bcnt0_i32_b32 s8, s10", low(4), 1),
        ("s_ff0_i32_b32 s8, -1", low(u32::MAX), 1),
        ("s_ff1_i32_b64 s8, s[10:11]", low(4), 1),
        ("s_flbit_i32 s8, s10", low(28), 1),
        ("s_flbit_i32_b32 s8, 0", low(u32::MAX), 1),
        ("s_bitset0_b64 s[8:9], 34", 0x1_0000_0007, 1),
        ("s_bitreplicate_b64_b32 s[8:9], s9", 0x33, 1),
        ("s_addk_i32 s8, 0xfff0", low(-9i32 as u32), 0),
        ("s_mulk_i32 s8, 0xffff", low(-7i32 as u32), 1),
        ("s_cmpk_gt_i32 s10, 0xfff8", low(7), 0),
        ("s_cmpk_lt_u32 s10, 0xfff8", low(7), 0),
        ("s_bitcmp0_b64 s[10:11], 63", low(7), 0),
        ("s_andn1_saveexec_b64 s[8:9], -1", u64::MAX, 0),
        ("s_mov_b64 exec, 6; s_andn2_wrexec_b64 s[8:9], s[8:9]", 0x5_0000_0001, 1),
        ("s_mov_b32 m0, 2; s_movrels_b32 s8, s9", low(0x8000_0000), 1),
        ("s_mov_b32 m0, 2; s_movreld_b32 s7, 1", 0x1_0000_0007, 1),
        ("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 1; s_getreg_b32 s8, hwreg(HW_REG_MODE, 4, 4)", low(13), 1),
        ("s_call_b64 s[12:13], 1; s_branch 2; s_mov_b32 s8, 1; s_setpc_b64 s[12:13]", low(1), 1),
        ("s_mov_b32 s6, 8; s_load_dwordx2 s[8:9], s[4:5], s6 offset:16; s_waitcnt 0", 7 << 32 | 6, 1),
    ];
    let bodies = cases.map(|(code, _, _)| {
        format!(
            "s_mov_b32 s8, 7; s_mov_b32 s9, 5; s_mov_b32 s10, -16; s_brev_b32 s11, 1; s_cmp_eq_u32 0, 0; {code}
            s_cselect_b32 s10, 1, 0; s_mov_b64 exec, 1; v_mov_b32 v2, s8; v_mov_b32 v3, s9; v_mov_b32 v4, s10
            global_store_dwordx3 v1, v[2:4], s[4:5]"
        )
    });
    for ((code, result, scc), outcome) in cases.into_iter().zip(run_each(Arch::Gfx942, 64, &bodies)) {
        assert_eq!(outcome.unwrap().0[..3], [result as u32, (result >> 32) as u32, scc], "{code}");
    }
}

/// Code, and what it leaves in v2 for each lane.
type LaneCase<'a> = (&'a str, fn(u32) -> u32);

/// Before each, v2 is -1, s[8:11] is a buffer of 100 bytes, and each word of LDS below 1024 holds 1000 + its index.
fn check_lanes(arch: Arch, cases: &[LaneCase]) {
    let body = |(code, _): &LaneCase| {
        format!(
            "s_mov_b64 s[8:9], s[4:5]; s_mov_b32 s10, 100; s_mov_b32 s11, 0x27000; v_mov_b32 v2, -1
            .irp part, 0, 1, 2, 3; v_add_u32 v3, 1000 + 64 * \\part, v0; ds_write_b32 v1, v3 offset:256 * \\part; .endr
            {code}; s_waitcnt 0; s_mov_b64 exec, -1; global_store_dword v1, v2, s[4:5]"
        )
    };
    for ((code, expected), outcome) in cases.iter().zip(run_each(arch, 64, &cases.iter().map(body).collect::<Vec<_>>()))
    {
        let words = outcome.unwrap_or_else(|error| panic!("{code}: {error}")).0;
        assert_eq!(words[..64], (0..64).map(expected).collect::<Vec<_>>(), "{code}");
    }
}

#[test]
fn buffers_check_their_range_by_the_word() {
    check_lanes(
        Arch::Gfx942,
        &[
            ("buffer_load_dword v2, v1, s[8:11], 0 offen offset:8", |lane| if lane < 23 { lane + 2 } else { 0 }),
            ("buffer_load_dword v2, v1, s[8:11], 40 offen", |lane| if lane < 15 { lane + 10 } else { 0 }),
            ("buffer_load_dwordx4 v[2:5], v1, s[8:11], 0 offen", |lane| if lane < 25 { lane } else { 0 }),
            ("buffer_load_dwordx4 v[4:7], v1, s[8:11], 0 offen; s_waitcnt 0; v_mov_b32 v2, v6", |lane| {
                if lane < 23 { lane + 2 } else { 0 }
            }),
            ("v_add_u32 v3, -8, v1; buffer_load_dword v2, v3, s[8:11], 0 offen offset:4", |lane| {
                if (1..26).contains(&lane) { lane - 1 } else { 0 }
            }),
            ("buffer_store_dword v2, v1, s[8:11], 0 offen; global_load_dword v2, v1, s[4:5]", |lane| {
                if lane < 25 { u32::MAX } else { lane }
            }),
            (
                "v_mov_b32 v3, -1; v_lshlrev_b32 v4, 1, v1; buffer_store_dwordx2 v[2:3], v4, s[8:11], 0 offen
                global_load_dword v2, v1, s[4:5]",
                |lane| if lane < 25 { u32::MAX } else { lane },
            ),
            ("buffer_atomic_add v2, v1, s[8:11], 0 offen sc0", |lane| if lane < 25 { lane } else { 0 }),
            ("s_or_b32 s9, s9, 12 << 16; s_mov_b32 s10, 9; buffer_load_dword v2, v0, s[8:11], 0 idxen", |lane| {
                if lane < 9 { 3 * lane } else { 0 }
            }),
            (
                "s_buffer_load_dwordx2 s[12:13], s[8:11], 96; s_waitcnt 0; s_add_u32 s12, s12, s13; v_mov_b32 v2, s12",
                |_| 24,
            ),
        ],
    );
}

#[test]
fn lanes_exchange_values() {
    check_lanes(
        Arch::Gfx942,
        &[
            ("ds_bpermute_b32 v2, v1, v0 offset:12", |lane| (lane + 3) % 64),
            ("ds_permute_b32 v2, v1, v0 offset:12", |lane| (lane + 61) % 64),
            (
                "s_mov_b64 exec, 3; ds_bpermute_b32 v2, v1, v0 offset:4",
                |lane| if lane < 2 { 1 - lane } else { u32::MAX },
            ),
            ("ds_swizzle_b32 v2, v0 offset:swizzle(SWAP, 4)", |lane| lane ^ 4),
            ("ds_swizzle_b32 v2, v0 offset:swizzle(BROADCAST, 8, 3)", |lane| lane / 8 * 8 + 3),
            ("ds_swizzle_b32 v2, v0 offset:swizzle(QUAD_PERM, 1, 2, 3, 0)", |lane| lane / 4 * 4 + (lane + 1) % 4),
            ("ds_swizzle_b32 v2, v0 offset:0xc020", |lane| lane / 32 * 32 + (lane + 1) % 32),
        ],
    );
}

#[test]
fn lds_has_pairs_halves_and_loads_from_memory() {
    check_lanes(
        Arch::Gfx942,
        &[
            ("ds_read2st64_b32 v[4:5], v1 offset0:1 offset1:3; s_waitcnt 0; v_mov_b32 v2, v5", |lane| 1192 + lane),
            ("ds_write2_b32 v1, v0, v1 offset0:5 offset1:105; ds_read_b32 v2, v1 offset:420", |lane| 4 * lane),
            ("ds_read_u16_d16_hi v2, v1", |lane| (1000 + lane) << 16),
            ("ds_read_i8_d16 v2, v1", |lane| u32::from((1000 + lane) as i8 as u16)),
            ("ds_write_b16_d16_hi v1, v2 offset:2; ds_read_b32 v2, v1", |lane| 0xffff_0000 + 1000 + lane),
            ("ds_read_b32 v2, v1 offset:1", |lane| (1000 + lane) >> 8 | (1001 + lane) << 24),
            ("v_add_u32 v3, -4, v1; ds_read_b32 v2, v3 offset:8", |lane| 1001 + lane),
            ("ds_read_b32 a3, v1; s_waitcnt 0; v_accvgpr_read_b32 v2, a3", |lane| 1000 + lane),
            ("v_mov_b32 v3, 15; v_mov_b32 v4, 2; ds_mskor_b32 v1, v3, v4; ds_read_b32 v2, v1", |lane| {
                (1000 + lane) & !15 | 2
            }),
            ("s_mov_b32 m0, 16; global_load_lds_dword v1, s[4:5] offset:8; s_waitcnt 0; ds_read_b32 v2, v1", |lane| {
                if lane < 6 { 1000 + lane } else { lane - 4 }
            }),
            ("s_mov_b32 m0, 0; buffer_load_dword v1, s[8:11], 0 offen lds; s_waitcnt 0; ds_read_b32 v2, v1", |lane| {
                if lane < 25 { lane } else { 0 }
            }),
        ],
    );
}

#[test]
fn gfx950_transposes_and_loads_wide_to_lds() {
    // Into v[2:3], from the address in v4.
    let read = |opcode: u32| format!("v_lshlrev_b32 v4, 3, v0; .long {}, 0x02000004", 0xd800_0000 | opcode << 17);
    let halves = format!("v_lshlrev_b32 v3, 1, v0; ds_write_b16 v3, v0; {}; s_mov_b64 exec, 0xffff", read(227));
    let bytes = format!("ds_write_b8 v0, v0; {}", read(226));
    let rest_zero = |code: &str| {
        format!("{code}; s_waitcnt 0; s_mov_b64 exec, -1; v_cmp_gt_u32 vcc, 16, v0; v_cndmask_b32 v2, 0, v2, vcc")
    };
    check_lanes(
        Arch::Gfx950,
        &[
            (&rest_zero(&halves), |lane| if lane < 16 { lane | (lane + 16) << 16 } else { 0 }),
            (&rest_zero(&bytes), |lane| if lane < 16 { lane * 0x0101_0101 + 0x3020_1000 } else { 0 }),
            // global_load_lds_dwordx4 v4, s[4:5]
            (
                "s_mov_b32 m0, 0; v_lshlrev_b32 v4, 5, v0; .long 0xddf48000, 0x40004; s_waitcnt 0; ds_read_b32 v2, v1",
                |lane| lane / 4 * 8 + lane % 4,
            ),
        ],
    );
}
