//! A transformer block whose heads and hidden units are shared out among the ranks.

use crate::{Job, succeeded};

const HEADS: usize = 4;
/// Of each weight, the elements that belong to one head or to its quarter of the hidden units.
const WEIGHTS: [(&str, usize); 6] = [("q", 8), ("k", 8), ("v", 8), ("o", 8), ("up", 16), ("down", 16)];
const WIDTH: usize = 32;

fn numbers(seed: usize, count: usize) -> Vec<u8> {
    let number = |at: usize| ((seed * 4096 + at) as f32).powf(1.3).sin() * 0.3;
    (0..count).flat_map(|at| number(at).to_le_bytes()).collect()
}

/// Gives each rank the weights of its heads, and returns the flags that name them.
fn prepare(ranks: usize) -> (Job, String) {
    let mut program = include_str!("transformer.mlir").replace("HEADS", &(HEADS / ranks).to_string());
    if ranks == 1 {
        program = program.replace("call @sum_over_ranks", "call @as_it_is");
    }
    let (job, mut flags) = (Job::of(&program), format!("--input=6x{WIDTH}xf32=@x.bin"));
    job.write("x.bin", &numbers(9, 6 * WIDTH));
    for (seed, (name, rows)) in WEIGHTS.into_iter().enumerate() {
        let whole = numbers(seed, HEADS * rows * WIDTH);
        let shards = whole.chunks(whole.len() / ranks).enumerate();
        shards.for_each(|(rank, shard)| job.write(&format!("{name}{rank}.bin"), shard));
        flags += &format!(" --input={}x{rows}x{WIDTH}xf32=@{name}{{rank}}.bin", HEADS / ranks);
    }
    (job, flags)
}

#[test]
fn a_tensor_parallel_block_equals_the_block_in_one_process() {
    let (alone, flags) = prepare(1);
    succeeded(alone.alone(&format!("run model.vmfb {flags} --output=@y.bin")).output().unwrap());
    let floats = |bytes: Vec<u8>| bytes.as_chunks().0.iter().map(|&bits| f32::from_le_bytes(bits)).collect::<Vec<_>>();
    let wanted = floats(alone.read("y.bin"));
    assert_ne!(wanted, floats(alone.read("x.bin")));
    for ranks in [2, 4] {
        let (job, flags) = prepare(ranks);
        job.succeed(ranks, &format!("{flags} --output=@y{{rank}}.bin"));
        (1..ranks).for_each(|rank| assert_eq!(job.read(&format!("y{rank}.bin")), job.read("y0.bin")));
        let found = floats(job.read("y0.bin"));
        assert_eq!(found.len(), wanted.len());
        found
            .iter()
            .zip(&wanted)
            .for_each(|(found, wanted)| assert!((found - wanted).abs() < 1e-4, "{found} {wanted}"));
    }
}
