use crate::harness::{expect, launch, module, run};
use tilery_ptx_sim::ErrorKind::{self, *};
use tilery_ptx_sim::Launch;

#[track_caller]
fn reports(threads: u32, body: &str, kind: ErrorKind, words: &str) {
    let Err(error) = run(threads, body) else { panic!("{body} passes") };
    assert!(error.kind == kind && error.message.contains(words), "{body}: {error:?}");
}

/// Two stages of copies, of which each thread sums the words of another.
const PIPELINE: &str = "xor.b32 %r1, %own, DISTANCE;
    cp.async.ca.shared.global [%own], [%my_in], 4; cp.async.commit_group;
    cp.async.ca.shared.global [%own+256], [%my_in+256], 4; cp.async.commit_group;
    cp.async.wait_group 1; bar.sync 0; ld.shared.b32 %r0, [%r1]; bar.sync 0;
    cp.async.ca.shared.global [%own], [%my_in+512], 4; cp.async.commit_group;
    cp.async.wait_group 1; bar.sync 0; ld.shared.b32 %r2, [%r1+256]; add.u32 %r0, %r0, %r2;
    cp.async.wait_group 0; bar.sync 0; ld.shared.b32 %r2, [%r1]; add.u32 %r0, %r0, %r2;";

#[test]
fn a_pipeline_needs_each_barrier_wait_and_commit() {
    for distance in [1, 32] {
        let whole = PIPELINE.replace("DISTANCE", &(4 * distance).to_string());
        expect(64, &whole, |t| 3 * (1064 + (t ^ distance)));
        let mut removed = 0;
        for statement in ["bar.sync 0;", "cp.async.wait_group 1;", "cp.async.wait_group 0;", "cp.async.commit_group;"] {
            for (at, _) in whole.match_indices(statement) {
                let without = [&whole[..at], &whole[at + statement.len()..]].concat();
                let kind = run(64, &without).map(drop).map_err(|error| error.kind);
                assert!(matches!(kind, Err(LdsRace | MissingWait)), "{without}: {kind:?}");
                removed += 1;
            }
        }
        assert_eq!(removed, 10);
        reports(64, &whole.replacen("wait_group 1", "wait_group 2", 1), MissingWait, "has not waited for");
        reports(64, &whole.replace("wait_group 0; bar.sync 0;", "wait_group 1; bar.sync 0;"), MissingWait, "cp.async");
    }
}

#[test]
fn the_read_only_cache_may_not_serve_what_the_kernel_writes() {
    reports(4, "ld.global.nc.u8 %r0, [%my_out+3];", DeviceRace, "ld.global.nc what it writes, at offset 3 of");
    expect(4, "ld.global.nc.u8 %r0, [%my_in]; st.global.u8 [%my_in+1], %r0;", |t| 232 + t);
}

#[test]
fn a_workgroup_may_not_read_what_another_writes() {
    let copy = "cp.async.ca.shared.global [%own], [%d1], 4; cp.async.wait_all;";
    for read in ["ld.global.b32 %r0, [%d1];", "ld.b32 %r0, [%d1];", copy] {
        for (other, threads) in [("mov.b32 %r2, %r1", 2), ("mov.b32 %r2, 0", 1), ("mov.b32 %r2, 1", 2)] {
            let body = format!(
                "mov.u32 %r1, %ctaid.x; {other}; mad.wide.u32 %d1, %r2, 4, %out; mad.wide.u32 %d2, %r1, 4, %out;
                {read} st.global.b32 [%d2], %r1;"
            );
            let shape = Launch { threads, ..Launch::new([2, 1, 1], [1; 3], &[]) };
            let kind = launch(&module("", &body), shape, &[0], 2).err().map(|error| error.kind);
            assert_eq!(kind, (!other.ends_with("%r1")).then_some(DeviceRace), "{body}");
        }
    }
}

#[test]
fn races_are_found_within_a_warp_and_between_warps() {
    let exchange = |distance: u32, between: &str| {
        format!("st.shared.b32 [%own], %t; {between} xor.b32 %r1, %own, {}; ld.shared.b32 %r0, [%r1];", 4 * distance)
    };
    reports(
        32,
        &exchange(1, ""),
        LdsRace,
        "lane 0: shared memory race: it reads shared memory at offset 4, which thread 1",
    );
    expect(64, &exchange(1, "bar.warp.sync -1;"), |t| t ^ 1);
    reports(64, &exchange(32, "bar.warp.sync -1;"), LdsRace, "no barrier between");
    reports(2, "st.shared.b32 [tile], %t;", LdsRace, "it writes shared memory at offset 0, which thread 0 writes");
    let last_reader_writes = "ld.shared.b32 %r0, [tile]; setp.eq.u32 %p0, %t, 31; @%p0 st.shared.b32 [tile], 1;";
    reports(32, last_reader_writes, LdsRace, "which thread 30 reads");
    reports(
        64,
        "st.shared.b32 [tile], 0; bar.sync 0; red.shared.add.u32 [tile], 1; ld.shared.b32 %r0, [tile];",
        LdsRace,
        "",
    );
    let own_row = "mad.lo.u32 %r1, %t, 12, %own; st.shared.v4.b32 [%r1], {%t, %t, %t, %t};
        ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r0}, [%r1];";
    reports(32, own_row, LdsRace, "ldmatrix");
}

#[test]
fn threads_may_share_a_word_or_repeat_a_store() {
    let bytes = "mov.u32 %r1, tile; add.u32 %r1, %r1, %t; st.shared.u8 [%r1], %t; ld.shared.u8 %r0, [%r1];";
    expect(64, bytes, |t| t);
    expect(64, "st.shared.b32 [tile], 7; ld.shared.b32 %r0, [tile];", |_| 7);
    reports(64, "setp.lt.u32 %p0, %t, 32; @%p0 st.shared.b32 [tile], 7; ld.shared.b32 %r0, [tile];", LdsRace, "");
}

#[test]
fn bad_addresses_are_reported() {
    let place = "kernel 'test', ld.global.b32 at line 11, workgroup (0, 0, 0), warp 0, lane 1: out of bounds";
    reports(2, "ld.global.b32 %r0, [%my_in+4092];", OutOfBounds, place);
    reports(1, "st.global.v2.b32 [%out], {%t, %t};", OutOfBounds, "of an allocation of 4 bytes");
    reports(1, "ld.shared.b32 %r0, [%own+-4];", OutOfBounds, "offset -4 of shared memory");
    reports(1, ".local .b32 x; st.local.b32 [x+4], 0;", OutOfBounds, "local memory");
    reports(1, "ld.param.b32 %r0, [output+8];", OutOfBounds, "arguments");
    reports(1, "cp.async.cg.shared.global [tile], [%out], 16;", OutOfBounds, "16 bytes");
    reports(2, "ld.global.v2.b32 {%r0, %r1}, [%my_in];", Misaligned, "lane 1");
    reports(1, "cp.async.cg.shared.global [tile+8], [%in], 16;", Misaligned, "16 bytes");
    reports(1, "cp.async.cg.shared.global [tile], [%in+8], 16;", Misaligned, "16 bytes");
    reports(32, "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r0}, [%own];", Misaligned, "lane 1");
}

#[test]
fn threads_that_must_meet_do() {
    let some = "setp.lt.u32 %p0, %t, 40;";
    reports(64, &format!("{some} @%p0 bar.sync 0;"), Divergence, "thread 40 has returned");
    reports(64, &format!("{some} @%p0 bar.sync 0; @!%p0 bar.sync 0;"), Divergence, "waits at bar.sync");
    expect(64, &format!("{some} @%p0 barrier.sync 0; @!%p0 barrier.sync 0; mov.u32 %r0, 1;"), |_| 1);
    assert!(run(64, &format!("{some} @!%p0 exit; bar.sync 0;")).is_ok());
    reports(64, &format!("{some} @%p0 shfl.sync.idx.b32 %r0, %t, 0, 31, -1; bar.sync 0;"), Divergence, "0xffffff00");
    reports(32, "shfl.sync.idx.b32 %r0, %t, 0, 31, 1;", Divergence, "not in its own member mask");
    reports(16, "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r0}, [tile];", Divergence, "0xffff0000");
}

#[test]
fn traps_and_endless_loops_end_a_launch() {
    reports(64, "setp.eq.u32 %p0, %t, 35; @%p0 trap;", Trap, "warp 1, lane 3");
    reports(1, "again: bra again;", Endless, "100000 instructions");
}
