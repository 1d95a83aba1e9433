//! Each collective, reduction and element type.

use crate::{ANY_COUNT, Job};

/// The results of `@each` on one rank.
fn expected(inputs: &[Vec<i32>], rank: usize) -> [Vec<i32>; 9] {
    let (ranks, length) = (inputs.len(), inputs[0].len());
    let combined = |combine: fn(i32, i32) -> i32| -> Vec<i32> {
        (0..length).map(|at| inputs.iter().map(|input| input[at]).reduce(combine).unwrap()).collect()
    };
    let share = |whole: &Vec<i32>| whole[rank * length / ranks..][..length / ranks].to_vec();
    [
        inputs.concat(),
        combined(i32::wrapping_add),
        inputs.iter().flat_map(share).collect(),
        share(&combined(i32::max)),
        if rank == 1 { inputs[0].clone() } else { vec![0; length] },
        inputs[(rank + 3 * (ranks - 1)) % ranks].clone(),
        inputs.iter().skip(rank % 2).step_by(2).rev().flatten().copied().collect(),
        if rank == 0 { inputs[0].clone() } else { combined(i32::min) },
        inputs[rank].clone(),
    ]
}

fn bytes(numbers: &[i32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

#[test]
fn each_collective_and_a_split_work_for_any_count_and_size() {
    let job = Job::of(ANY_COUNT);
    // The first is reduced in several steps, the second in shares, the third whole.
    for (ranks, length) in [(2, 270_002), (4, 2_052), (4, 8), (3, 0)] {
        let number = |rank: usize, at: usize| ((at * 4 + rank + 1) as i32).wrapping_mul(0x3779_B1A5);
        let inputs: Vec<Vec<i32>> = (0..ranks).map(|rank| (0..length).map(|at| number(rank, at)).collect()).collect();
        inputs.iter().enumerate().for_each(|(rank, input)| job.write(&format!("in{rank}.bin"), &bytes(input)));
        let outputs: String = (0..9).map(|result| format!(" --output=@out{result}.{{rank}}.bin")).collect();
        job.succeed(ranks, &format!("--function=each --repeat=2 --input={length}xi32=@in{{rank}}.bin{outputs}"));
        for rank in 0..ranks {
            for (result, wanted) in expected(&inputs, rank).iter().enumerate() {
                let found = job.read(&format!("out{result}.{rank}.bin"));
                assert!(found == bytes(wanted), "result {result} of rank {rank} of {ranks}, for {length} elements");
            }
        }
    }
}

/// The reduction, the collective's type and the tensor's, two elements of each of four ranks, and the result.
const REDUCTIONS: &[(&str, &str, &str, &str, &str)] = &[
    ("sum", "si8", "i8", "100 1, 100 -2, 100 3, 0 -4", "44 -2"),
    ("average", "si8", "i8", "100 -1, 100 -2, 100 -2, 101 -2", "100 -1"),
    ("maximum", "ui8", "i8", "1 7, -1 6, 2 5, 3 4", "-1 7"),
    ("minimum", "si16", "i16", "1 7, -300 6, 2 5, 3 4", "-300 4"),
    ("minimum", "ui16", "i16", "1 7, -300 6, 2 5, 3 4", "1 4"),
    ("product", "si32", "i32", "65536 -1, 65536 2, 3 3, 1 4", "0 -24"),
    ("average", "ui32", "i32", "-1 1, -1 2, -1 3, -1 4", "-1 2"),
    ("sum", "si64", "i64", "9007199254740993 -1, 2 -1, 0 -1, 0 -1", "9007199254740995 -4"),
    ("maximum", "ui64", "i64", "-2 1, 5 2, 0 9, 0 4", "-2 9"),
    ("sum", "ui8", "i1", "1 0, 1 0, 0 0, 1 0", "1 0"),
    ("product", "ui8", "i1", "1 1, 1 1, 0 1, 1 1", "0 1"),
    ("sum", "f16", "f16", "2048 0.5, 1 0.25, 1 1, 2 -2", "2052 -0.25"),
    ("average", "f16", "f16", "60000 1, 60000 2, 60000 3, 60000 4", "60000 2.5"),
    ("sum", "bf16", "bf16", "256 1, 1 2, 1 3, 2 4", "260 10"),
    ("maximum", "bf16", "bf16", "1 -1, 2 -inf, 3 -3, nan -4", "nan -1"),
    ("minimum", "f32", "f32", "1 0, nan -0, -inf 0, 4 0", "nan -0"),
    ("maximum", "f32", "f32", "nan -0, 2 0, inf -0, 4 -0", "nan 0"),
    ("product", "f64", "f64", "1e100 0.5, 1e-100 -3, 0 5, 7 7", "0 -52.5"),
];

#[test]
fn every_rank_gets_the_same_bits_of_each_reduction() {
    let (mut args, mut body, mut types, mut names) = (Vec::new(), String::new(), Vec::new(), Vec::new());
    for (at, (reduction, name, element, ..)) in REDUCTIONS.iter().enumerate() {
        let ty = format!("tensor<2x{element}>");
        body += &format!(
            "%r{at} = flow.collective.all_reduce {reduction}, {name}, %x{at}, %x{at}, %all \
             : ({ty}, {ty}, !flow.channel) -> {ty}\n"
        );
        args.push(format!("%x{at}: {ty}"));
        names.push(format!("%r{at}"));
        types.push(ty);
    }
    let [args, types, names] = [args, types, names].map(|list| list.join(", "));
    let job = Job::of(&format!(
        "func.func @main({args}) -> ({types}) {{
           %all = flow.channel.default : !flow.channel
           {body}
           return {names} : {types}
         }}"
    ));
    let flags = |name: &str, values: &dyn Fn(&'static str, &'static str) -> &'static str| -> String {
        let flags = REDUCTIONS.iter().enumerate().map(|(at, &(_, _, element, given, result))| {
            format!(" --input='2x{element}={}' --output=@{name}.{at}.bin", values(given, result))
        });
        flags.collect()
    };
    let rank = |rank: usize| format!("-n 1 RUN{}", flags("{rank}", &|given, _| given.split(", ").nth(rank).unwrap()));
    crate::succeeded(job.mpirun(&[0, 1, 2, 3].map(rank).join(" : ")));
    // One rank gives its inputs back, which turns the right results into bytes.
    crate::succeeded(job.alone(&format!("run model.vmfb{}", flags("right", &|_, result| result))).output().unwrap());
    for (at, row) in REDUCTIONS.iter().enumerate() {
        for rank in 0..4 {
            assert_eq!(job.read(&format!("{rank}.{at}.bin")), job.read(&format!("right.{at}.bin")), "{row:?}");
        }
    }
}

#[test]
fn irees_compiler_and_ours_make_modules_that_work_together() {
    let job = Job::of(include_str!("iree.mlir"));
    job.write("iree.vmfb", include_bytes!("iree.vmfb"));
    let flags = |given: &str, share: &str, passed: &str| {
        let results =
            ["4xf32=3 4 1 2", "2xf32=4 6", share, passed].map(|value| format!(" --expected_output='{value}'"));
        format!("--input='{given}'{}", results.concat())
    };
    let (first, second) = (flags("2xf32=1 2", "1xf32=4", "2xf32=3 4"), flags("2xf32=3 4", "1xf32=6", "2xf32=1 2"));
    let tilery = shlex::try_quote(crate::TILERY).unwrap();
    crate::succeeded(job.mpirun(&format!("-n 1 RUN {first} : -n 1 {tilery} run iree.vmfb {second}")));
}

#[test]
fn ranks_that_are_timed_make_the_same_number_of_calls() {
    let (job, tilery) = (Job::of(ANY_COUNT), shlex::try_quote(crate::TILERY).unwrap());
    let flags = "--function=guarded --input=2xf32=1 --input=9 --input=9 --seconds=0 --repeat={rank}5";
    let output = job.mpirun(&format!("-n 2 {tilery} bench model.vmfb {flags}"));
    assert_eq!(String::from_utf8_lossy(&output.stdout).matches("(15 runs").count(), 2, "{output:?}");
}
