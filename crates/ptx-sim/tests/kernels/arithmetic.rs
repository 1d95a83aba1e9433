use crate::harness::{launch, module, random_words};
use half::{bf16, f16};
use tilery_ptx_sim::Launch;

/// Instructions whose last result is in `%h0`, `%r0`, `%d0` or `%p0`, and that result.
const CASES: &str = "
add.s32 %r0, 2147483647, 1 = 80000000
add.sat.s32 %r0, 2147483647, 1 = 7fffffff
add.s16x2 %r0, 0x0001ffff, 0x00010001 = 20000
sub.s16 %h0, 1, 2 = ffff
mul.hi.s32 %r0, -2, 3 = ffffffff
mul.hi.u16 %h0, 65535, 65535 = fffe
mul.hi.u64 %d0, -1, -1 = fffffffffffffffe
mul.hi.s64 %d0, -1, 5 = ffffffffffffffff
mul.wide.s32 %d0, -2, 3 = fffffffffffffffa
mul.wide.u32 %d0, -2, 3 = 2fffffffa
mad.wide.s16 %r0, -2, 3, 10 = 4
mad.hi.u32 %r0, 0x80000000, 6, 1 = 4
div.s32 %r0, -7, 2 = fffffffd
rem.s32 %r0, -7, 2 = ffffffff
div.u16 %h0, -7, 2 = 7ffc
div.u32 %r0, 1, 0 = ffadffad
abs.s64 %d0, -5 = 5
neg.s16 %h0, 5 = fffb
min.s32 %r0, -1, 1 = ffffffff
min.u32 %r0, -1, 1 = 1
max.s16x2 %r0, 0xffff0002, 0x00010001 = 10002
max.relu.s32 %r0, -3, -4 = 0
shl.b32 %r0, 1, 32 = 0
shl.b16 %h0, 0x81, 8 = 8100
shr.s32 %r0, -8, 100 = ffffffff
shr.u64 %d0, -8, 60 = f
shr.b32 %r0, -8, 28 = f
shf.l.wrap.b32 %r0, 0x80000000, 1, 33 = 3
shf.r.clamp.b32 %r0, 5, 7, 40 = 7
popc.b64 %r0, -1 = 40
clz.b32 %r0, 0 = 20
clz.b64 %r0, 1 = 3f
brev.b32 %r0, 3 = c0000000
bfind.s32 %r0, -5 = 2
bfind.u32 %r0, 0 = ffffffff
bfind.shiftamt.u64 %r0, 1 = 3f
bfe.u32 %r0, 0xabcd, 4, 8 = bc
bfe.s32 %r0, 0xabcd, 4, 8 = ffffffbc
bfe.s32 %r0, 0x80000000, 40, 3 = ffffffff
bfe.s32 %r0, -1, 4, 0 = 0
bfi.b32 %r0, 0x1ff, 0xa000, 4, 8 = aff0
bmsk.clamp.b32 %r0, 4, 8 = ff0
szext.wrap.s32 %r0, 0x18, 4 = fffffff8
prmt.b32 %r0, 0x83020100, 0x07060504, 0xb734 = ff078304
lop3.b32 %r0, 0xf0, 0xcc, 0xaa, 0x1a = 1a
dp4a.s32.u32 %r0, 0xff01, 0xff02, 1000 = 2eb
add.cc.u32 %r1, -1, 1; addc.u32 %r0, 1, 1 = 3
sub.cc.u64 %d1, 0, 1; subc.cc.u64 %d1, 0, 0; subc.u64 %d0, 5, 1 = 3
mad.lo.cc.u32 %r1, -1, 2, 2; madc.hi.u32 %r0, -1, 2, 0 = 2
mov.b16 %h1, 1; mov.b16 %h2, 2; mov.b64 %d0, {%h1, %h2, %h2, %h1} = 1000200020001
mov.b64 %d1, 0x0004000300020001; mov.b64 {_, %h1, %h0, _}, %d1 = 3
setp.lt.s32 %p0, -1, 0 = 1
setp.lt.u64 %p0, -1, 0 = 0
setp.ne.f32 %p0, 0f7fc00000, 0f00000000 = 0
setp.neu.f32 %p0, 0f7fc00000, 0f00000000 = 1
setp.nan.f64 %p0, 1.0, 0d7ff8000000000000 = 1
setp.gt.ftz.f32 %p0, 0f00000001, 0f00000000 = 0
mov.pred %p1, 0; setp.eq.and.s32 %p1|%p0, 1, 2, !%p1 = 1
mov.pred %p1, -1; setp.eq.xor.s32 %p0, 1, 1, %p1 = 0
mov.b32 %r1, 0x3c004000; mov.b32 %r2, 0x40003c00; setp.lt.f16x2 %p1|%p0, %r1, %r2 = 1
set.lt.f32.s32 %r0, 1, 2 = 3f800000
set.lt.u32.f64 %r0, 1.0, 2.0 = ffffffff
add.rz.f32 %r0, 0f3f800000, 0fa0000000 = 3f7fffff
add.rp.f32 %r0, 0f3f800000, 0f00000001 = 3f800001
sub.rm.f32 %r0, 1.0, 1.0 = 80000000
add.rm.f32 %r0, 0.0, 0.0 = 0
mul.rz.f32 %r0, 0f7f7fffff, 2.0 = 7f7fffff
mul.rm.f32 %r0, 0f7f7fffff, -2.0 = ff800000
mul.ftz.f32 %r0, 0f80800000, 0.5 = 80000000
add.ftz.f32 %r0, 0f00400000, 0f00400000 = 0
mul.f32 %r0, 0f7f800000, 0.0 = 7fffffff
add.sat.f32 %r0, 0f7fc00000, 0.5 = 0
fma.rn.f32 %r0, 0f3f800001, 0f3f800001, 0fbf800002 = 28800000
fma.rn.f64 %d0, 0d3ff0000000000001, 0d3ff0000000000001, 0dbff0000000000002 = 3970000000000000
add.rz.f64 %d0, 1.0, 0d8000000000000001 = 3fefffffffffffff
add.rm.f64 %d0, -1.0, 0d8000000000000001 = bff0000000000001
add.rz.f64 %d0, 0d7fefffffffffffff, 0d7fefffffffffffff = 7fefffffffffffff
div.rz.f32 %r0, 1.0, 3.0 = 3eaaaaaa
div.approx.f32 %r0, 0f7f000000, 0f7f000000 = 0
sqrt.rn.f32 %r0, -1.0 = 7fffffff
ex2.approx.ftz.f32 %r0, -130.0 = 0
ex2.approx.f32 %r0, -130.0 = 80000
max.f32 %r0, 0f7fc00000, 1.0 = 3f800000
max.NaN.f32 %r0, 1.0, 0f7fc00000 = 7fffffff
min.f32 %r0, 0.0, 0f80000000 = 80000000
max.f64 %d0, 0d8000000000000000, 0.0 = 0
copysign.f32 %r0, -1.0, 2.0 = c0000000
testp.subnormal.f32 %p0, 0f00000001 = 1
mov.b32 %r1, 0x3c00c000; fma.rn.relu.f16x2 %r0, %r1, %r1, %r1 = 40004000
mov.b32 %r1, 0x3f80c000; neg.bf16x2 %r0, %r1 = bf804000
cvt.s64.s8 %d0, 0x180 = ffffffffffffff80
cvt.u64.s16 %d0, -1 = ffffffffffffffff
cvt.s64.u32 %d0, -1 = ffffffff
cvt.s8.u32 %r0, 0x1ff = ffffffff
cvt.sat.u8.s32 %r0, -5 = 0
cvt.rzi.s32.f32 %r0, 0f7f800000 = 7fffffff
cvt.rzi.u16.f32 %h0, -3.0 = 0
cvt.rni.s32.f32 %r0, 2.5 = 2
cvt.rmi.s64.f64 %d0, -0.5 = ffffffffffffffff
cvt.rzi.s32.f32 %r0, 0f7fc00000 = 0
cvt.rzi.s64.f32 %d0, 0f7fc00000 = 8000000000000000
cvt.rzi.s32.f64 %r0, 0d7ff8000000000000 = 80000000
cvt.rn.f32.u64 %r0, 0x8000008000000001 = 5f000001
cvt.rz.f64.u64 %d0, -1 = 43efffffffffffff
cvt.rm.f32.s32 %r0, 0 = 0
cvt.rn.f16.s32 %h0, -65520 = fc00
cvt.rpi.f32.f32 %r0, -0.5 = 80000000
cvt.rn.f16.f64 %h0, 0d3ff0020000000001 = 3c01
cvt.rz.f16.f32 %h0, 100000.0 = 7bff
cvt.rn.bf16.f32 %h0, 0fffc00001 = 7fff
cvt.rn.relu.f16x2.f32 %r0, 1.0, -1.0 = 3c000000
cvt.rna.tf32.f32 %r0, 0f3f801000 = 3f802000
cvt.ftz.f64.f32 %d0, 0f00000001 = 0
cvt.sat.f32.f32 %r0, 7.0 = 3f800000
";

#[test]
fn instructions_give_what_the_manual_says() {
    let mut wrong = Vec::new();
    for (code, expected) in CASES.lines().filter_map(|case| case.split_once(" = ")) {
        let widen = match code {
            _ if code.contains("%h0") => "cvt.u64.u16 %d0, %h0;",
            _ if code.contains("%r0") => "cvt.u64.u32 %d0, %r0;",
            _ if code.contains("%p0") => "selp.b64 %d0, 1, 0, %p0;",
            _ => "",
        };
        let text = module("", &format!("{code}; {widen} st.global.b64 [%out], %d0;"));
        let result = launch(&text, Launch::new([1; 3], [1; 3], &[]), &[], 2);
        let result = result.map(|(words, _)| format!("{:x}", u64::from(words[1]) << 32 | u64::from(words[0])));
        if result.as_deref() != Ok(expected) {
            wrong.push(format!("{code} gives {result:?}, not {expected}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// Runs code on random `%r1`, `%r2` and `%r3`, whose low halves are `%h1`, `%h2` and `%h3`.
fn agrees(code: &str, model: impl Fn([u32; 3]) -> u32) {
    const COUNT: usize = 1 << 13;
    let widen = if code.contains("%h0") { "cvt.u32.u16 %r0, %h0;" } else { "" };
    let body = format!(
        "mov.u32 %r4, %ctaid.x; mad.lo.u32 %r4, %r4, 256, %t; mad.wide.u32 %d1, %r4, 16, %in;
        ld.global.v4.b32 {{%r1, %r2, %r3, %r5}}, [%d1]; cvt.u16.u32 %h1, %r1; cvt.u16.u32 %h2, %r2;
        {code}; {widen} mad.wide.u32 %d1, %r4, 4, %out; st.global.b32 [%d1], %r0;"
    );
    let (input, shape) = (random_words(4 * COUNT), Launch::new([COUNT as u32 / 256, 1, 1], [256, 1, 1], &[]));
    let (results, _) = launch(&module("", &body), shape, &input, COUNT).unwrap();
    for (result, &[a, b, c, _]) in results.into_iter().zip(input.as_chunks().0) {
        assert_eq!(result, model([a, b, c]), "{code} of {:x?}", [a, b, c]);
    }
}

#[test]
fn rounding_agrees_with_other_implementations() {
    let float = f32::from_bits;
    let single = |value: f32| if value.is_nan() { 0x7fff_ffff } else { value.to_bits() };
    let half = |value: f32| if value.is_nan() { 0x7fff } else { f16::from_f32(value).to_bits().into() };
    let brain = |value: f32| if value.is_nan() { 0x7fff } else { bf16::from_f32(value).to_bits().into() };
    let of_half = |bits: u32| f16::from_bits(bits as u16).to_f32();
    agrees("fma.rn.f32 %r0, %r1, %r2, %r3", |[a, b, c]| single(float(a).mul_add(float(b), float(c))));
    agrees("mad.rn.f32 %r0, %r1, %r2, %r3", |[a, b, c]| single(float(a).mul_add(float(b), float(c))));
    agrees("div.full.f32 %r0, %r1, %r2", |[a, b, _]| single(float(a) / float(b)));
    agrees("cvt.rn.f16.f32 %h0, %r1", |[a, ..]| half(float(a)));
    agrees("cvt.rn.bf16.f32 %h0, %r1", |[a, ..]| brain(float(a)));
    agrees("cvt.rz.bf16.f32 %h0, %r1", |[a, ..]| if float(a).is_nan() { 0x7fff } else { a >> 16 });
    agrees("cvt.f32.f16 %r0, %h1", |[a, ..]| single(of_half(a)));
    agrees("add.f16 %h0, %h1, %h2", |[a, b, _]| half(of_half(a) + of_half(b)));
    agrees("mul.f16 %h0, %h1, %h2", |[a, b, _]| half(of_half(a) * of_half(b)));
    agrees("cvt.rzi.s32.f32 %r0, %r1", |[a, ..]| float(a) as i32 as u32);
    agrees("mov.b64 %d2, {%r1, %r2}; cvt.rn.f32.s64 %r0, %d2", |[a, b, _]| {
        single((i64::from(b) << 32 | i64::from(a)) as f32)
    });
    agrees("mov.b64 %d2, {%r1, %r2}; cvt.rn.f32.f64 %r0, %d2", |[a, b, _]| {
        single(f64::from_bits(u64::from(b) << 32 | u64::from(a)) as f32)
    });
}
