use crate::harness::{POISON, block, expect, launch, module};
use tilery_ptx_sim::Launch;

#[test]
fn lanes_part_and_meet_again() {
    let sum = "mov.u32 %r0, 0; mov.u32 %r1, 0;
        again: add.u32 %r0, %r0, %r1; add.u32 %r1, %r1, 1; setp.le.u32 %p0, %r1, %t; @%p0 bra again;";
    expect(40, sum, |t| t * (t + 1) / 2);
    let odd_lanes_come_late = "mov.u32 %r1, %t; and.b32 %r2, %t, 1; setp.eq.u32 %p0, %r2, 0; @!%p0 bra cold;
        join: shfl.sync.bfly.b32 %r0, %r1, 1, 31, -1; bar.sync 0; bra done;
        cold: add.u32 %r1, %r1, 100; bra join; done:";
    expect(64, odd_lanes_come_late, |t| if t % 2 == 0 { t + 101 } else { t - 1 });
    let switch = "and.b32 %r1, %t, 1; list: .branchtargets even, odd; brx.idx %r1, list;
        even: mov.u32 %r0, 7; bra done; odd: mov.u32 %r0, 9; done:";
    expect(32, switch, |t| 7 + t % 2 * 2);
}

#[test]
fn lanes_exchange_values() {
    expect(32, "shfl.sync.up.b32 %r0, %t, 3, 0x1800, -1;", |t| if t % 8 >= 3 { t - 3 } else { t });
    expect(32, "shfl.sync.down.b32 %r1|%p0, %t, 3, 31, -1; selp.b32 %r0, %r1, 0, %p0;", |t| {
        (t + 3) * u32::from(t < 29)
    });
    expect(64, "shfl.sync.idx.b32 %r0, %t, 18, 0x101f, -1;", |t| t / 16 * 16 + 2);
    expect(20, "shfl.sync.bfly.b32 %r0, %t, 16, 31, -1;", |t| if t ^ 16 < 20 { t ^ 16 } else { POISON });
    expect(32, "setp.lt.u32 %p0, %t, 5; vote.sync.ballot.b32 %r0, !%p0, -1;", |_| !31);
    expect(64, "setp.lt.u32 %p0, %t, 40; vote.sync.all.pred %p1, %p0, -1; selp.b32 %r0, 1, 0, %p1;", |t| 1 - t / 32);
    expect(32, "sub.s32 %r1, %t, 4; redux.sync.min.s32 %r0, %r1, -1;", |_| -4i32 as u32);
    expect(32, "setp.lt.u32 %p0, %t, 4; selp.b32 %r1, 15, -16, %p0; redux.sync.add.u32 %r0, %t, %r1;", |t| {
        if t < 4 { 6 } else { 490 }
    });
    expect(32, "setp.lt.u32 %p0, %t, 3; @%p0 activemask.b32 %r0;", |t| if t < 3 { 7 } else { POISON });
}

#[test]
fn threads_know_where_they_are() {
    let body = "mov.u32 %r0, %ctaid.z; mov.u32 %r1, %nctaid.y; mov.u32 %r2, %ctaid.y; mad.lo.u32 %r0, %r0, %r1, %r2;
        mov.u32 %r1, %ntid.z; mov.u32 %r2, %tid.z; mad.lo.u32 %r0, %r0, %r1, %r2;
        mov.u32 %r2, %tid.y; mad.lo.u32 %r0, %r0, 3, %r2; mad.lo.u32 %r0, %r0, 5, %t;
        mad.wide.u32 %d0, %r0, 4, %out; mov.u32 %r1, %laneid; st.global.b32 [%d0], %r1;";
    let (lanes, counters) = launch(&module("", body), Launch::new([1, 2, 3], [5, 3, 4], &[]), &[], 360).unwrap();
    assert_eq!(lanes, (0..360).map(|thread| thread % 60 % 32).collect::<Vec<_>>());
    assert_eq!((counters.workgroups, counters.warps, counters.instructions), (6, 12, 12 * 21));
}

#[test]
fn functions_are_called() {
    let function = ".func (.param .b32 result) at_least_9(.param .b32 value) {
        .reg .b32 %r<1>; .reg .pred %p<1>;
        ld.param.b32 %r0, [value]; st.param.b32 [result], %r0; setp.gt.u32 %p0, %r0, 9; @%p0 ret;
        st.param.b32 [result+0], 9; ret; }";
    let call = "{ .param .b32 x; .param .b32 y; st.param.b32 [x], %r0; call.uni (y), at_least_9, (x);
        ld.param.b32 %r0, [y]; }";
    let body = format!("mov.u32 %r0, %t; {call} sub.u32 %r0, 20, %r0; {call} st.global.b32 [%my_out], %r0;");
    let (results, _) = launch(&module(function, &body), block(16), &[], 16).unwrap();
    assert_eq!(results, (0..16).map(|t| (20 - t.max(9)).max(9)).collect::<Vec<u32>>());
}
