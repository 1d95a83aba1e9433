use crate::harness::{POISON, block, expect, launch, module, run};
use tilery_ptx_sim::Launch;

#[test]
fn every_space_is_reached() {
    expect(4, "ld.global.s8 %d0, [%my_in]; shr.u64 %d0, %d0, 4; cvt.u32.u64 %r0, %d0;", |_| 0xffff_fffe);
    expect(4, "ld.global.nc.v4.u8 {%h0, %h1, %h2, %h3}, [%my_in]; mov.b32 %r0, {%h1, %h0};", |t| (232 + t) << 16 | 3);
    expect(1, "ld.global.v2.b64 {%d0, %d1}, [%in+16]; mov.b64 {_, %r0}, %d1;", |_| 1007);
    expect(4, "st.shared.u8 [%own+1], %t; ld.shared.b32 %r0, [%own];", |t| POISON & !0xff00 | t << 8);
    let generic = ".local .align 4 .b8 stack[8]; cvta.local.u64 %d0, stack; cvta.shared.u64 %d1, tile;
        setp.eq.u32 %p0, %t, 1; @%p0 mov.b64 %d0, %d1; setp.eq.u32 %p0, %t, 2; @%p0 mov.b64 %d0, %in;
        st.b32 [%d0+4], %t; bar.sync 0;
        ld.local.b32 %r0, [stack+4]; ld.shared.b32 %r1, [tile+4]; ld.global.b32 %r2, [%in+4];
        add.u32 %r0, %r0, %r1; add.u32 %r0, %r0, %r2;";
    expect(5, generic, |t| 3 + if t == 1 || t == 2 { POISON } else { t });
}

#[test]
fn variables_have_their_values_and_places() {
    let variables = ".const .align 2 .b8 table[6] = {1, 0, 254, 255}; .global .f32 one = 0f3f800000;
        .extern .shared .align 16 .b8 dynamic[];";
    let body = "ld.const.s16 %r0, [table+2]; ld.const.u16 %r1, [table+4]; ld.global.b32 %r2, [one];
        st.shared.b32 [dynamic+12], 5; mov.u32 %r3, dynamic; sub.u32 %r3, %r3, %own;
        st.global.v4.b32 [%out], {%r0, %r1, %r2, %r3};";
    let with = |dynamic_lds_bytes| launch(&module(variables, body), Launch { dynamic_lds_bytes, ..block(1) }, &[], 4);
    assert_eq!(with(16).unwrap().0, [-2i32 as u32, 0, 0x3f80_0000, 4096]);
    assert!(with(12).unwrap_err().message.contains("offset 4108 of shared memory, which has 4108"));
}

#[test]
fn what_was_never_written_is_poison() {
    for body in
        ["", "ld.shared.b32 %r0, [%own];", "ld.global.b32 %r0, [%my_out];", ".local .b32 x; ld.local.b32 %r0, [x];"]
    {
        expect(2, body, |_| POISON);
    }
}

#[test]
fn atomics_update_one_lane_after_another() {
    expect(32, "atom.global.add.u32 %r0, [%in], 2;", |t| 1000 + 2 * t);
    expect(3, "atom.relaxed.gpu.cas.b32 %r0, [%in], 1000, 7;", |t| if t == 0 { 1000 } else { 7 });
    let total =
        |update: &str| format!("st.shared.b32 [tile], 0; bar.sync 0; {update} bar.sync 0; ld.shared.b32 %r0, [tile];");
    expect(96, &total("red.shared.add.f32 [tile], 0.5;"), |_| 48f32.to_bits());
    expect(96, &total("sub.s32 %r1, %t, 5; red.shared.max.s32 [tile], %r1;"), |_| 90);
    expect(2, &total("mov.b32 %r1, 0x3c004000; red.shared.add.noftz.f16x2 [tile], %r1;"), |_| 0x4000_4400);
    let spin = "ld.shared.b32 %r1, [tile]; again: add.u32 %r2, %r1, 1; atom.shared.cas.b32 %r3, [tile], %r1, %r2;
        setp.ne.u32 %p0, %r3, %r1; mov.b32 %r1, %r3; @%p0 bra again;";
    expect(96, &total(spin), |_| 96);
}

#[test]
fn copies_fill_with_zeros() {
    let copy = |rest: &str| format!("{rest} cp.async.wait_all; bar.sync 0; ld.shared.b32 %r0, [%own];");
    let partly = copy("cp.async.cg.shared.global [tile], [%in], 16, 5;");
    expect(4, &partly, |t| [1000, 1001 & 0xff, 0, 0][t as usize]);
    expect(4, &copy("cp.async.ca.shared.global [%own], [%my_in+4096], 4, 0;"), |_| 0);
    let ignoring = copy("setp.eq.u32 %p0, %t, 1; cp.async.ca.shared.global [%own], [%my_in], 4, %p0;");
    expect(3, &ignoring, |t| if t == 1 { 0 } else { 1000 + t });
}

#[test]
fn traffic_is_counted() {
    let conflicts = |stride: u32, load: &str| {
        let body = format!("mov.u32 %r1, tile; mad.lo.u32 %r1, %t, {stride}, %r1; {load}, [%r1];");
        run(32, &body).unwrap().1.shared_bank_conflicts
    };
    assert_eq!([0, 4, 8, 128, 132].map(|stride| conflicts(stride, "ld.shared.b32 %r0")), [0, 0, 1, 31, 0]);
    let rows = "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%r0, %r2, %r3, %r4}";
    assert_eq!([16, 64, 80, 128].map(|stride| conflicts(stride, rows)), [0, 12, 0, 28]);
    let (_, counters) = run(64, "mad.wide.u32 %d0, %t, 64, %in; ld.global.u16 %r0, [%d0]; bar.sync 0;").unwrap();
    assert_eq!((counters.global_bytes_read, counters.global_bytes_written), (128, 256));
    assert_eq!((counters.global_sectors, counters.barriers), (64 + 8, 2));
}
