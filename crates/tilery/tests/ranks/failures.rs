//! No rank waits for ever for one that has failed, and none goes on with a wrong result.

use crate::{ANY_COUNT, Job, failed, succeeded};

/// Its other inputs are the rank that fails and the rank that skips the sum.
const GUARDED: &str = "--function=guarded --input=2xf32=1";

#[test]
fn a_failed_assertion_ends_the_other_ranks() {
    let output = Job::of(ANY_COUNT).mpirun(&format!("-n 4 RUN {GUARDED} --input=2 --input=9"));
    failed(output, &["this rank is unwell", "rank 2 stops", "rank 2 has failed"]);
}

#[test]
fn a_rank_that_ends_early_is_missed() {
    let output = Job::of(ANY_COUNT).mpirun(&format!("-n 2 RUN {GUARDED} --input=9 --input=1"));
    failed(output, &["rank 1 has ended without taking part in the all_reduce of 2 f32 (sum) of rank 0"]);
}

#[test]
fn ranks_that_disagree_in_size_are_told() {
    let output = Job::of(ANY_COUNT).mpirun("-n 2 RUN --function=guarded --input=1{rank}xf32=1 --input=9 --input=9");
    failed(output, &["rank 0 has come to all_reduce of 10 f32 (sum), but rank 1 to all_reduce of 11 f32 (sum)"]);
}

#[test]
fn a_missing_input_ends_the_job() {
    let job = Job::of(ANY_COUNT);
    job.write("in0.bin", &[0; 8]);
    let output = job.mpirun("-n 2 RUN --function=guarded --input=2xf32=@in{rank}.bin --input=9 --input=9");
    failed(output, &["in1.bin", "rank 1 stops"]);
}

#[test]
fn a_killed_rank_ends_the_job() {
    let endless = format!("RUN {GUARDED} --input=9 --input=9 --repeat=1000000000");
    let output = Job::of(ANY_COUNT).mpirun(&format!("-n 1 {endless} : -n 1 timeout --foreground -s KILL 1 {endless}"));
    failed(output, &["137"]);
}

#[test]
fn a_rank_without_a_library_is_not_alone_and_only_channels_need_one() {
    let without_library =
        |program: &str, flags: &str| Job::of(program).mpirun(&format!("-n 2 env TILERY_MPI=./absent.so RUN {flags}"));
    failed(without_library(ANY_COUNT, &format!("{GUARDED} --input=9 --input=9")), &["no MPI library could be loaded"]);
    succeeded(without_library("func.func @main() { return }", ""));
    let alone = format!("run model.vmfb {GUARDED} --input=9 --input=9 --expected_output=2xf32=1");
    succeeded(Job::of(ANY_COUNT).alone(&alone).env("TILERY_MPI", "./absent.so").output().unwrap());
}

#[test]
fn c_output_refuses_channels() {
    let output = Job::of(ANY_COUNT).alone("compile model.mlir --emit=c -o model.c").output().unwrap();
    failed(output, &["a C program has no channels"]);
}
