//! StableHLO's collectives, and `shard_map` as JAX writes it.

use crate::{Job, failed};

/// The results are JAX's own, on four CPU devices.
const SHARD_MAP_CALL: &str = "--input='4x4xf32=0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15' --input='4xf32=3 9 -1 4' \
    --expected_output='4x2xf32=2 4 10 12 19 21 27 29' \
    --expected_output='4x4xf32=2 4 18 20 10 12 26 28 2 5 20 23 14 17 32 35' \
    --expected_output='2x8xf32=0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15' --expected_output=1xf32=9";

#[test]
fn a_shard_map_of_shardy_gives_the_results_of_jax() {
    let job = Job::of(include_str!("shard_map.mlir"));
    job.succeed(4, SHARD_MAP_CALL);
    failed(job.alone(&format!("run model.vmfb {SHARD_MAP_CALL}")).output().unwrap(), &["start it with mpirun -n 4"]);
}

#[test]
fn a_shard_map_of_custom_calls_gives_the_results_of_jax() {
    Job::of(include_str!("shard_map_custom_calls.mlir")).succeed(4, SHARD_MAP_CALL);
}

#[test]
fn shard_maps_nest_and_take_open_sizes() {
    let call = "--input='2x2xf32=1 2 3 4' --expected_output='2x2xf32=4 6 4 6'";
    Job::of(include_str!("nested.mlir")).succeed(4, call);
}

#[test]
fn groups_name_replicas_or_partitions() {
    let rows = ["0 0 22 11 1", "0 1 24 10 1", "1 0 22 13 1", "1 1 24 12 1"].join(" ");
    Job::of(include_str!("grid.mlir"))
        .succeed(4, &format!("--input=1xi32=1{{rank}} --expected_output='20xi32={rows}'"));
}

#[test]
fn a_broadcast_reaches_its_group_and_no_other_rank() {
    let job = Job::of(
        r#"func.func @main(%x: tensor<1xf16>) -> tensor<4xf16> {
          %0 = "stablehlo.collective_broadcast"(%x) <{replica_groups = dense<[[3, 0, 1]]> : tensor<1x3xi64>}>
            : (tensor<1xf16>) -> tensor<1xf16>
          %1 = "stablehlo.all_gather"(%0) <{all_gather_dim = 0, replica_groups = dense<[[3, 2, 1, 0]]> : tensor<1x4xi64>}>
            : (tensor<1xf16>) -> tensor<4xf16>
          return %1 : tensor<4xf16>
        }"#,
    );
    job.succeed(4, "--input=1xf16=1{rank} --expected_output='4xf16=13 0 13 13'");
}
