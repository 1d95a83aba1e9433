//! Single instructions: modifiers, modes, lanes, and the ops that compiled scalar code seldom has.

use super::llvm;
use tilery_abi::small_float::SmallFloat;
use tilery_amdgpu_sim::wave::{LANES, Lanes, Wave};
use tilery_amdgpu_sim::{Arch, valu};

/// What v0, the destination, holds before.
const OLD: u32 = 0xaaaa_bbbb;
const NAN: u32 = 0x7fc0_0000;

pub fn execute(wave: &mut Wave, mut words: &[u32]) {
    while !words.is_empty() {
        let instruction = valu::decode(words, wave.arch).unwrap_or_else(|| panic!("{words:08x?} is unknown"));
        instruction.execute(wave);
        words = &words[instruction.words()..];
    }
}

fn run(wave: &mut Wave, text: &str) {
    let words = llvm::assemble(wave.arch, text);
    execute(wave, &words);
}

/// Each case has an instruction, the values of v1 and on, and the value of v0 after it.
fn check(arch: Arch, mode: u32, cases: &[(&str, &[u32], u32)]) {
    let mut wrong = Vec::new();
    for (text, sources, expected) in cases {
        let mut wave = Wave::new(arch);
        wave.mode = mode;
        for (register, value) in wave.vgprs.iter_mut().zip([OLD].iter().chain(*sources)) {
            register.fill(*value);
        }
        run(&mut wave, text);
        if wave.vgprs[0] != [*expected; LANES] {
            wrong.push(format!("{text} on {sources:x?} gives {:#x}, not {expected:#x}", wave.vgprs[0][0]));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

const DEFAULT_MODE: u32 = 0x3f0;

fn f(value: f32) -> u32 {
    value.to_bits()
}

fn h(low: f32, high: f32) -> u32 {
    let [low, high] = [low, high].map(|value| u32::from(half::f16::from_f32(value).to_bits()));
    high << 16 | low
}

fn numbered() -> Wave {
    let mut wave = Wave::new(Arch::Gfx950);
    for register in 0..4 {
        wave.vgprs[register] = each_lane(|lane| 100 * register as u32 + lane);
    }
    wave
}

fn each_lane(value: impl Fn(u32) -> u32) -> Lanes {
    std::array::from_fn(|lane| value(lane as u32))
}

#[test]
fn modifiers_and_constants() {
    check(
        Arch::Gfx942,
        DEFAULT_MODE,
        &[
            ("v_add_f32 v0, -|v1|, -v2", &[f(-3.0), f(1.0)], f(-4.0)),
            ("v_add_f32 v0, v1, v2 clamp", &[f(3.0), f(1.0)], f(1.0)),
            ("v_add_f32 v0, v1, v2 clamp", &[NAN, f(1.0)], 0),
            ("v_add_f32 v0, v1, v2 mul:2", &[f(3.0), f(1.0)], f(4.0)),
            ("v_cndmask_b32 v0, -v1, v2, vcc", &[1, 2], 0x8000_0001),
            ("v_add_u32 v0, v1, v2 clamp", &[u32::MAX, 2], u32::MAX),
            ("v_sub_co_u32 v0, s[0:1], v1, v2 clamp", &[1, 2], 0),
            ("v_fmamk_f32 v0, v1, 10.0, v2", &[f(3.0), f(1.0)], f(31.0)),
            ("v_fmaak_f32 v0, v1, v2, 10.0", &[f(3.0), f(2.0)], f(16.0)),
            ("v_add_f16 v0, 0.5, v1", &[h(1.0, 9.0)], h(1.5, 0.0)),
            ("v_cvt_f32_f64 v0, 2.5", &[], f(2.5)),
            ("v_cvt_f32_f64 v0, -|v[2:3]|", &[0, 0, 0x4000_0000], f(-2.0)),
            (
                "v_fma_mix_f32 v0, -v1, |v2|, v3 op_sel:[1,0,0] op_sel_hi:[1,1,0]",
                &[h(9.0, 2.0), h(-3.0, 9.0), f(1.0)],
                f(-5.0),
            ),
        ],
    );
}

#[test]
fn modes_flush_and_scale() {
    check(
        Arch::Gfx942,
        DEFAULT_MODE,
        &[
            ("v_add_f32 v0, v1, v1", &[1], 2),
            ("v_rcp_f32 v0, v1", &[1], f(f32::INFINITY)),
            ("v_exp_f32 v0, v1", &[f(-130.0)], 0),
            ("v_max_f32 v0, v1, v2", &[NAN, f(1.0)], f(1.0)),
            ("v_max_f32 v0, v1, v2", &[0x7f80_0001, f(1.0)], 0x7fc0_0001),
            ("v_max_f32 v0, v1, v2", &[f(-0.0), 0], 0),
            ("v_min_f32 v0, v1, v2", &[0, f(-0.0)], f(-0.0)),
        ],
    );
    check(
        Arch::Gfx942,
        0,
        &[
            ("v_mul_f32 v0, v1, v2", &[0x8000_0001, f(1e30)], f(-0.0)),
            ("v_mul_f32 v0, 0.5, v1", &[f(f32::MIN_POSITIVE)], 0),
            ("v_add_f16 v0, v1, v1", &[0x3ff], 0),
            ("v_mov_b32 v0, v1", &[1], 1),
            ("v_add_f32 v0, v1, v2 div:2", &[f(3.0), f(1.0)], f(2.0)),
            ("v_max_f32 v0, v1, v2", &[0x7f80_0001, f(1.0)], f(1.0)),
        ],
    );
    let near_one = f(1.0 + 1.0 / 4096.0);
    check(
        Arch::Gfx90a,
        DEFAULT_MODE,
        &[
            ("v_mad_f32 v0, v1, v1, -1.0", &[near_one], f(1.0 / 2048.0)),
            ("v_fma_f32 v0, v1, v1, -1.0", &[near_one], f(1.0 / 2048.0 + 1.0 / 16_777_216.0)),
            // The product is a tie, which an addend too small for an f64 sum breaks.
            ("v_fma_f32 v0, v1, v1, v2", &[near_one, f(1e-30)], f(1.0 + 1.0 / 2048.0) + 1),
        ],
    );
}

#[test]
fn narrow_results_clear_or_keep_the_rest() {
    let sources = &[h(2.0, 5.0), h(3.0, 7.0), h(1.0, 9.0)];
    check(
        Arch::Gfx942,
        DEFAULT_MODE,
        &[
            ("v_mul_f16 v0, v1, v2", sources, h(6.0, 0.0)),
            ("v_fma_legacy_f16 v0, v1, v2, v3", sources, h(7.0, 0.0)),
            ("v_fma_f16 v0, v1, v2, v3", sources, 0xaaaa_0000 | h(7.0, 0.0)),
            ("v_fma_f16 v0, v1, v2, v3 op_sel:[1,0,1,1]", sources, 0xbbbb | h(0.0, 24.0)),
            ("v_fma_mixhi_f16 v0, v1, v2, v3 op_sel_hi:[1,1,1]", sources, 0xbbbb | h(0.0, 7.0)),
            ("v_pk_add_f16 v0, v1, v2 op_sel:[1,0] op_sel_hi:[0,1] neg_hi:[0,1]", sources, h(8.0, -5.0)),
            ("v_pk_mul_f16 v0, v1, 2.0 op_sel_hi:[1,0]", sources, h(4.0, 10.0)),
            ("v_pk_add_u16 v0, v1, -1", &[0x0005_0003], 0x0004_0002),
            ("v_sub_u16 v0, v1, v2", &[1, 2], 0xffff),
            (
                "v_add_u32_sdwa v0, sext(v1), v2 dst_unused:UNUSED_PAD src0_sel:BYTE_1 src1_sel:WORD_1",
                &[0xfe00, 0x5_0000],
                3,
            ),
            ("v_mov_b32_sdwa v0, v1 dst_sel:BYTE_1 dst_unused:UNUSED_PAD", &[0x1280], 0x8000),
            ("v_mov_b32_sdwa v0, v1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT", &[0x1280], 0xffff_8000),
            ("v_mov_b32_sdwa v0, v1 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE", &[0x1280], 0xaaaa_80bb),
        ],
    );
}

#[test]
fn rare_ops() {
    check(
        Arch::Gfx942,
        DEFAULT_MODE,
        &[
            ("v_perm_b32 v0, v1, v2, v3", &[0x7766_5544, 0x3322_8100, 0x0c08_0d06], 0x00ff_ff66),
            ("v_alignbyte_b32 v0, v1, v2, 1", &[0x7766_5544, 0x3322_1100], 0x4433_2211),
            ("v_bfe_i32 v0, v1, 4, 4", &[0xa5], -6i32 as u32),
            ("v_bfe_i32 v0, v1, 4, 0", &[0xa5], 0),
            ("v_bfm_b32 v0, 3, 4", &[], 0x70),
            ("v_ffbh_i32 v0, v1", &[0xfff0_0000], 12),
            ("v_ffbh_i32 v0, -1", &[], u32::MAX),
            ("v_mul_hi_i32_i24 v0, v1, v2", &[0x80_0000, 0x7f_ffff], -16384i32 as u32),
            ("v_med3_i32 v0, v1, v2, v3", &[7, u32::MAX, 3], 3),
            ("v_med3_f32 v0, v1, v2, v3", &[f(7.0), NAN, f(3.0)], f(3.0)),
            ("v_lerp_u8 v0, v1, v2, v3", &[0xff01, 0xff02, 1], 0xff02),
            ("v_sad_u8 v0, v1, v2, 10", &[0x0105, 0x0302], 15),
            ("v_dot4_i32_i8 v0, v1, v2, 10", &[0x01ff_0203, 0x0505_fe01], 9),
            ("v_dot8_u32_u4 v0, v1, v2, 1", &[0xf000_0021, 0xf000_0034], 236),
            ("v_dot2_i32_i16 v0, v1, v1, 0 clamp", &[0x8000_8000], 0x7fff_ffff),
            ("v_dot2_f32_f16 v0, v1, v2, 1.0 neg_hi:[1,0,0]", &[h(2.0, 3.0), h(4.0, 5.0)], f(-6.0)),
            ("v_cvt_pkrtz_f16_f32 v0, v1, v2", &[f(1e9), f(-2.999_999)], 0xc1ff_7bff),
            ("v_cvt_pk_i16_i32 v0, v1, v2", &[70000, -5i32 as u32], 0xfffb_7fff),
            ("v_fract_f32 v0, v1", &[f(-1e-20)], f(1.0) - 1),
            ("v_frexp_exp_i32_f32 v0, v1", &[1], -148i32 as u32),
            ("v_sin_f32 v0, v1", &[f(100.75)], f(-1.0)),
            ("v_cos_f32 v0, 0.5", &[], f(-1.0)),
            ("v_cvt_f32_fp8 v0, v1 src0_sel:BYTE_1", &[0x7f00], f(240.0)),
            ("v_cvt_pk_bf8_f32 v0, v1, v2 op_sel:[0,0,1]", &[f(1.0), f(-2.0)], 0xc440_bbbb),
            ("v_accvgpr_write_b32 a7, v1\nv_accvgpr_mov_b32 a0, a7\nv_accvgpr_read_b32 v0, a0", &[5], 5),
            ("v_pk_mov_b32 v[2:3], v[2:3], v[2:3] op_sel:[1,0]\nv_sub_u32 v0, v2, v3", &[0, 1, 8], 7),
        ],
    );
}

#[test]
fn the_segments_of_two_over_pi_join() {
    let mut wave = Wave::new(Arch::Gfx942);
    run(&mut wave, "v_trig_preop_f64 v[0:1], 1.0, 0\nv_trig_preop_f64 v[2:3], 1.0, 1");
    let [first, second] =
        [0, 2].map(|low| f64::from_bits(u64::from(wave.vgprs[low + 1][0]) << 32 | u64::from(wave.vgprs[low][0])));
    assert_eq!(first + second, std::f64::consts::FRAC_2_PI);
    // What the nearest f64 to 2/pi is off by.
    assert!((first - std::f64::consts::FRAC_2_PI + second + 3.935_735_335_036_497e-17).abs() < 1e-31);
}

/// LLVM 19 cannot assemble these. Each has v0, v1, v2 and, if it takes it, v3 as its operands.
#[test]
fn gfx950_has_more_ops() {
    check(
        Arch::Gfx950,
        DEFAULT_MODE,
        &[
            (".long 0xd2340500, 0x4c0e0501 // v_bitop3_b32 bitop3:0x6a", &[0xf0, 0xcc, 0xaa], 0x6a),
            (".long 0xd2680000, 0x00020501 // v_cvt_pk_bf16_f32", &[0x3f80_8000, 0x3f81_8000], 0x3f82_3f80),
            (".long 0xd2670000, 0x00020501 // v_cvt_pk_f16_f32", &[f(1.5), f(-2.0)], h(1.5, -2.0)),
            (".long 0xd2678000, 0x00020501 // v_cvt_pk_f16_f32 clamp", &[f(-2.0), f(1.5)], h(0.0, 1.0)),
            (".long 0xd2a80000, 0x040e0501 // v_minimum3_f32", &[f(1.0), NAN, f(0.0)], NAN),
            (".long 0xd2a90000, 0x040e0501 // v_maximum3_f32", &[f(-1.0), f(-0.0), 0], 0),
            (".long 0xd2650000, 0x040e0501 // v_ashr_pk_i8_i32", &[1000, -20i32 as u32, 2], 0xaaaa_fb7f),
            (".long 0xd2350000, 0x040e0501 // v_cvt_scalef32_pk_fp8_f32", &[f(4.0), f(-1792.0), f(4.0)], 0xaaaa_fe38),
            (
                ".long 0xd2500800, 0x00020501 // v_cvt_scalef32_pk_f16_fp4 op_sel:[1,0,0]",
                &[0xf100, f(2.0)],
                h(1.0, -12.0),
            ),
            (".long 0x7e00b701 // v_cvt_f32_bf16", &[0x1234_4040], f(3.0)),
            ("v_cvt_f32_fp8 v0, v1", &[0x7e], f(448.0)),
        ],
    );
}

#[test]
fn eight_bit_floats_convert_as_the_compiler_has_them() {
    let formats = [
        (Arch::Gfx942, "fp8", "f8E4M3FNUZ"),
        (Arch::Gfx942, "bf8", "f8E5M2FNUZ"),
        (Arch::Gfx950, "fp8", "f8E4M3FN"),
        (Arch::Gfx950, "bf8", "f8E5M2"),
    ];
    for (arch, suffix, name) in formats {
        let (format, mut wave) = (SmallFloat::named(name).unwrap(), Wave::new(arch));
        let words = llvm::assemble(arch, &format!("v_cvt_pk_{suffix}_f32 v1, v0, v0\nv_cvt_f32_{suffix} v2, v1"));
        // Every bf16, which includes each value and each tie.
        for first in (0..0x10000).step_by(LANES) {
            wave.vgprs[0] = each_lane(|lane| (first + lane) << 16);
            execute(&mut wave, &words);
            for lane in 0..LANES {
                let [value, back] = [0, 2].map(|register| f64::from(f32::from_bits(wave.vgprs[register][lane])));
                let code = format.encode(value);
                assert_eq!(u64::from(wave.vgprs[1][lane] as u8), code, "{value} as {name}");
                assert!(
                    back == format.decode(code) || back.is_nan() && format.decode(code).is_nan(),
                    "{code} of {name}"
                );
            }
        }
    }
}

#[test]
fn dpp_reads_other_lanes() {
    type Origin = fn(u32) -> Option<u32>;
    let cases: [(&str, Origin); 12] = [
        ("quad_perm:[1,2,3,0]", |lane| Some(lane / 4 * 4 + (lane + 1) % 4)),
        ("row_shl:3", |lane| (lane % 16 < 13).then_some(lane + 3)),
        ("row_shr:3", |lane| (lane % 16 >= 3).then(|| lane - 3)),
        ("row_ror:3", |lane| Some(if lane % 16 < 3 { lane + 13 } else { lane - 3 })),
        ("wave_shr:1", |lane| lane.checked_sub(1)),
        ("wave_rol:1", |lane| Some((lane + 1) % 64)),
        ("row_mirror", |lane| Some(lane / 16 * 16 + 15 - lane % 16)),
        ("row_half_mirror", |lane| Some(lane / 8 * 8 + 7 - lane % 8)),
        ("row_bcast:15 row_mask:0xa", |lane| (lane / 16 % 2 == 1).then(|| lane / 16 * 16 - 1)),
        ("row_bcast:31 row_mask:0xc", |lane| (lane >= 32).then_some(31)),
        ("row_newbcast:5", |lane| Some(lane / 16 * 16 + 5)),
        ("quad_perm:[0,0,0,0] bank_mask:0x2", |lane| (lane % 16 / 4 == 1).then_some(lane / 4 * 4)),
    ];
    for (control, origin) in cases {
        let mut wave = numbered();
        run(&mut wave, &format!("v_mov_b32 v0, v1 {control}"));
        assert_eq!(wave.vgprs[0], each_lane(|lane| origin(lane).map_or(lane, |origin| 100 + origin)), "{control}");
    }
    let mut wave = numbered();
    wave.set_exec(0b1101);
    run(&mut wave, "v_mov_b32 v0, v1 row_shr:1\nv_mov_b32 v2, v1 row_shr:1 bound_ctrl:1");
    assert_eq!([&wave.vgprs[0][..5], &wave.vgprs[2][..5]], [[0, 1, 2, 102, 4], [0, 201, 0, 102, 204]]);
}

#[test]
fn inactive_lanes_keep_their_values_and_compare_false() {
    let mut wave = numbered();
    wave.set_exec(0xf0);
    run(
        &mut wave,
        "v_mov_b32 v2, 0\nv_sub_co_u32 v3, s[2:3], 4, v0\nv_readfirstlane_b32 s4, v1\nv_cmpx_gt_u32 vcc, 6, v0",
    );
    assert_eq!(wave.vgprs[2], each_lane(|lane| if lane / 4 == 1 { 0 } else { 200 + lane }));
    assert_eq!((wave.pair(2), wave.sgprs[4], wave.vcc(), wave.exec()), (0xe0, 104, 0x30, 0x30));
    run(&mut wave, "v_readlane_b32 s5, v1, 63\nv_writelane_b32 v0, s5, 9");
    assert_eq!(wave.vgprs[0], each_lane(|lane| if lane == 9 { 163 } else { lane }));
}

#[test]
fn lanes_count_themselves_and_swap() {
    let mut wave = numbered();
    run(&mut wave, "v_mbcnt_lo_u32_b32 v4, -1, 0\nv_mbcnt_hi_u32_b32 v4, -1, v4\nv_swap_b32 v4, v5");
    assert_eq!([wave.vgprs[4], wave.vgprs[5]], [[0; LANES], each_lane(|lane| lane)]);
    // v_permlane16_swap_b32 v0, v1 and v_permlane32_swap_b32 v2, v3
    execute(&mut wave, &[0x7e00_b301, 0x7e04_b503]);
    let rows = |register: usize| [0, 16, 32, 48].map(|lane| wave.vgprs[register][lane]);
    assert_eq!([rows(0), rows(1)], [[0, 100, 32, 132], [16, 116, 48, 148]]);
    assert_eq!([rows(2), rows(3)], [[200, 216, 300, 316], [232, 248, 332, 348]]);
}
