//! What the threads of a workgroup know and share.

use super::{Simulated, both, code_object, gfx942, sized, sm_80};
use crate::harness::{binary, lowered_with, packed, unpacked};
use tilery_amdgpu_sim::ErrorKind;
use tilery_dialects::target::Target;

const THREADS: u32 = 128;

/// A body in which `steps` makes the i64 `%y` of the i64 `%x`, both the thread's own.
fn mapping(steps: &str) -> String {
    format!(
        "%memory = hal.interface.binding.subspan binding(0) : memref<{THREADS}xi64>
         %thread = gpu.thread_id x
         %x = memref.load %memory[%thread] : memref<{THREADS}xi64>
         {steps}
         memref.store %y, %memory[%thread] : memref<{THREADS}xi64>"
    )
}

/// Runs each of `steps` with `%x` given for each thread, and returns the `%y` of each.
fn run_on(target: &Target, steps: &[String], n: i32, given: impl Fn(u64) -> u64) -> Vec<Vec<u64>> {
    let simulated = Simulated::new(target, &Vec::from_iter(steps.iter().map(|steps| mapping(steps))), THREADS);
    let run = |ordinal| {
        let mut bindings = [packed(&Vec::from_iter((0..THREADS.into()).map(&given)), 8)];
        simulated.call(ordinal, n, &mut bindings);
        unpacked(&bindings[0], 8)
    };
    (0..steps.len()).map(run).collect()
}

/// As [`run_on`], on GPUs that must agree.
fn run(steps: &[String], n: i32, given: impl Fn(u64) -> u64) -> Vec<Vec<u64>> {
    let [amd, nvidia] = both().map(|target| run_on(&target, steps, n, &given));
    assert_eq!(amd, nvidia);
    amd
}

fn lanes_of(target: &Target) -> u64 {
    target.gpu.as_ref().unwrap().subgroup_size() as u64
}

fn each_thread(expected: impl Fn(u64) -> u64) -> Vec<u64> {
    (0..THREADS.into()).map(expected).collect()
}

fn refusal(steps: &str, threads: u32) -> String {
    code_object(&gfx942(), &[mapping(steps)], threads).unwrap_err().to_string()
}

#[test]
fn a_barrier_orders_workgroup_memory() {
    let steps = "%shared = memref.alloc() : !s
                 %other = memref.alloc() : !s
                 %last = arith.constant 127 : index
                 %mirror = arith.subi %last, %thread : index
                 %twice = arith.addi %x, %x : i64
                 memref.store %x, %shared[%thread] : !s
                 memref.store %twice, %other[%thread] : !s
                 gpu.barrier
                 %is_first = arith.cmpi eq, %n, %c0 : index
                 %chosen = arith.select %is_first, %shared, %other : !s
                 %y = memref.load %chosen[%mirror] : !s";
    let steps = [steps.replace("!s", "memref<128xi64, #gpu.address_space<workgroup>>")];
    assert_eq!(run(&steps, 0, |thread| thread), [each_thread(|thread| 127 - thread)]);
    assert_eq!(run(&steps, 1, |thread| thread), [each_thread(|thread| 2 * (127 - thread))]);
    for target in both() {
        let unordered = Simulated::new(&target, &[mapping(&steps[0].replace("gpu.barrier", ""))], THREADS);
        assert_eq!(unordered.launch(0, [1; 3], 0, &mut [vec![0; 1024]]).unwrap_err().kind, ErrorKind::LdsRace);
    }
}

#[test]
fn a_barrier_orders_a_binding() {
    let steps = "%c64 = arith.constant 64 : index
                 %partner = arith.xori %thread, %c64 : index
                 %twice = arith.addi %x, %x : i64
                 memref.store %twice, %memory[%thread] : memref<128xi64>
                 gpu.barrier
                 %y = memref.load %memory[%partner] : memref<128xi64>
                 gpu.barrier";
    assert_eq!(run(&[steps.into()], 0, |thread| thread), [each_thread(|thread| 2 * (thread ^ 64))]);
}

#[test]
fn a_branch_may_choose_between_private_memory_and_a_binding() {
    let steps = "%own = memref.alloca() : memref<128xi64>
                 %twice = arith.addi %x, %x : i64
                 memref.store %twice, %own[%thread] : memref<128xi64>
                 %is_early = arith.cmpi slt, %thread, %n : index
                 %chosen = arith.select %is_early, %own, %memory : memref<128xi64>
                 %y = memref.load %chosen[%thread] : memref<128xi64>";
    let expected = each_thread(|thread| if thread < 70 { 2 * thread } else { thread });
    assert_eq!(run(&[steps.into()], 70, |thread| thread), [expected]);
}

#[test]
fn shuffles_read_other_lanes_of_their_run() {
    let shuffle = |mode: &str, width: u64| {
        format!(
            "%width = arith.constant {width} : i32
             %other, %valid = gpu.shuffle {mode} %x, %word, %width : i64
             %none = arith.constant -1 : i64
             %y = arith.select %valid, %other, %none : i64"
        )
    };
    let given = |thread: u64| thread << 32 | (1000 + thread);
    for target in both() {
        let lanes = lanes_of(&target);
        let steps = [shuffle("xor", lanes), shuffle("up", lanes), shuffle("down", 16), shuffle("idx", lanes)];
        let expected = [
            each_thread(|thread| given(thread ^ 5)),
            each_thread(|thread| if thread % lanes < 5 { u64::MAX } else { given(thread - 5) }),
            each_thread(|thread| if thread % 16 > 10 { u64::MAX } else { given(thread + 5) }),
            each_thread(|thread| given(thread / lanes * lanes + 5)),
        ];
        assert_eq!(run_on(&target, &steps, 5, given), expected);
    }
    let within_runs = each_thread(|thread| if thread % 8 < 5 { u64::MAX } else { given(thread - 5) });
    assert_eq!(run_on(&sm_80(), &[shuffle("up", 8)], 5, given), [within_runs]);
}

#[test]
fn some_lanes_may_exchange_values_while_the_rest_wait() {
    let branching = |exchange: &str| {
        format!(
            "%eight = arith.constant 8 : i32
             %c8 = arith.constant 8 : index
             %bit = arith.andi %thread, %c8 : index
             %takes_part = arith.cmpi ne, %bit, %c0 : index
             %y = scf.if %takes_part -> i64 {{
               {exchange}
               scf.yield %other : i64
             }} else {{ scf.yield %x : i64 }}
             gpu.barrier"
        )
    };
    let steps = [
        "%other = gpu.subgroup_reduce maxsi %x cluster(size = 8) : (i64) -> i64",
        "%other, %valid = gpu.shuffle xor %x, %word, %eight : i64",
        "%other = gpu.subgroup_broadcast %x, first_active_lane : i64",
    ];
    let of_some =
        |other: &dyn Fn(u64) -> u64| each_thread(|thread| if thread & 8 == 0 { thread } else { other(thread) });
    for target in both() {
        let first = |thread| thread - thread % lanes_of(&target) + 8;
        let expected = [of_some(&|thread| thread | 7), of_some(&|thread| thread ^ 3), of_some(&first)];
        assert_eq!(run_on(&target, &steps.map(branching), 3, |thread| thread), expected);
    }
}

#[test]
fn every_lane_gets_its_clusters_total() {
    both().iter().for_each(check_totals);
}

fn check_totals(target: &Target) {
    type Combine = fn(i64, i64) -> i64;
    let (add, max, min): (Combine, Combine, Combine) = (|a, b| a + b, i64::max, i64::min);
    let cases: [(&str, &str, usize, Combine); 14] = [
        ("add", "i64", 64, add),
        ("add", "i32", 32, add),
        ("add", "vector<3xi16>", 16, add),
        ("add", "f32", 64, add),
        ("add", "f16", 8, add),
        ("add", "vector<2xf64>", 4, add),
        ("mul", "i32", 2, |a, b| a * b),
        ("add", "i32", 1, add),
        ("maxsi", "i8", 64, max),
        ("minsi", "vector<5xi8>", 32, min),
        ("xor", "i16", 64, |a, b| a ^ b),
        ("maximumf", "bf16", 64, max),
        ("minnumf", "f32", 16, min),
        ("minimumf", "f64", 64, min),
    ];
    let lanes = lanes_of(target);
    let cases = cases.map(|(kind, ty, cluster, combine)| (kind, ty, cluster.min(lanes as usize), combine));
    let reduce = |&(kind, ty, cluster, _): &(&str, &str, usize, Combine)| {
        let element = ty.rsplit('x').next().unwrap().trim_end_matches('>');
        let convert = |result: &str, value: &str, ops: [&str; 2], from: &str, to: &str| match element {
            "i64" => format!("{result} = arith.ori {value}, {value} : i64"),
            _ => format!("{result} = arith.{} {value} : {from} to {to}", ops[usize::from(element.contains('f'))]),
        };
        let (before, after) = (
            convert("%own", "%x", ["trunci", "sitofp"], "i64", element),
            convert("%y", "%total", ["extsi", "fptosi"], element, "i64"),
        );
        let reduce =
            |value: &str| format!("gpu.subgroup_reduce {kind} {value} cluster(size = {cluster}) : ({ty}) -> {ty}");
        match ty == element {
            true => format!("{before}\n%total = {}\n{after}", reduce("%own")),
            false => format!(
                "{before}\n%lanes = vector.broadcast %own : {element} to {ty}\n%totals = {}
                 %total = vector.extract %totals[1] : {element} from {ty}\n{after}",
                reduce("%lanes")
            ),
        }
    };
    let given = |thread: u64| (thread * 37 % 211) as i64 - 100;
    for (case, totals) in
        cases.iter().zip(run_on(target, &cases.each_ref().map(reduce), 0, |thread| given(thread) as u64))
    {
        let &(kind, ty, cluster, combine) = case;
        let total = |thread: u64| (thread / cluster as u64 * cluster as u64..).take(cluster).map(given).reduce(combine);
        assert_eq!(totals, each_thread(|thread| total(thread).unwrap() as u64), "{kind} of {ty}");
    }
    let any = "%truth = arith.trunci %x : i64 to i1
               %any = gpu.subgroup_reduce or %truth : (i1) -> i1
               %y = arith.extui %any : i1 to i64";
    assert_eq!(
        run_on(target, &[any.into()], 0, |thread| (thread == 100).into()),
        [each_thread(|thread| (thread / lanes == 100 / lanes).into())]
    );
}

#[test]
fn indices_beyond_32_bits_keep_their_value() {
    let chain = |factor: i64, name: &str, by: i64| {
        format!(
            "%factor = arith.constant {factor} : index
             %by = arith.constant {by} : index
             %centre = arith.constant 64 : index
             %signed = arith.subi %thread, %centre : index
             %a = arith.muli %{}, %factor : index
             %b = arith.{name} %a, %by : index
             %y = arith.index_cast %b : index to i64",
            if factor < 0 { "signed" } else { "thread" }
        )
    };
    type Apply = fn(i64, i64) -> i64;
    let ops: [(&str, Apply); 7] = [
        ("addi", |a, b| a + b),
        ("muli", |a, b| a * b),
        ("divsi", |a, b| a / b),
        ("floordivsi", i64::div_euclid),
        ("remui", |a, b| (a as u64 % b as u64) as i64),
        ("minui", |a, b| (a as u64).min(b as u64) as i64),
        ("andi", |a, b| a & b),
    ];
    // The second factor is the largest whose products fit a word.
    for factor in [3, i64::from(i32::MAX) / 127, 1 << 26, -(1 << 24)] {
        let results = run(&ops.map(|(name, _)| chain(factor, name, 1001)), 0, |_| 0);
        for ((name, apply), results) in ops.into_iter().zip(results) {
            let expected = |thread| apply((thread as i64 - if factor < 0 { 64 } else { 0 }) * factor, 1001) as u64;
            assert_eq!(results, each_thread(expected), "{name} of multiples of {factor}");
        }
    }
    let last_trip = "%end = arith.constant 2147483647 : index
                     %step = arith.constant 1000000000 : index
                     %last = scf.for %i = %thread to %end step %step iter_args(%old = %c0) -> index { scf.yield %i : index }
                     %y = arith.index_cast %last : index to i64";
    assert_eq!(run(&[last_trip.into()], 0, |_| 0), [each_thread(|thread| 2_000_000_000 + thread)]);
}

#[test]
fn far_offsets_and_starts_before_the_memory_reach_their_elements() {
    let body = "%memory = hal.interface.binding.subspan binding(0) : memref<8192xi32>
                %thread = gpu.thread_id x
                %far = arith.constant 5000 : index
                %there = arith.addi %thread, %far : index
                %before = arith.subi %thread, %c1 : index
                %is_inside = arith.cmpi sge, %before, %c0 : index
                %all = arith.constant dense<true> : vector<2xi1>
                %mask = vector.insert %is_inside, %all[0] : i1 into vector<2xi1>
                %rest = arith.constant dense<9> : vector<2xi32>
                %pair = vector.maskedload %memory[%before], %mask, %rest
                    : memref<8192xi32>, vector<2xi1>, vector<2xi32> into vector<2xi32>
                %sum = vector.reduction <add>, %pair : vector<2xi32> into i32
                memref.store %sum, %memory[%there] : memref<8192xi32>";
    for target in both() {
        let mut bindings = [packed(&Vec::from_iter(0..8192), 4)];
        Simulated::new(&target, &[body.into()], THREADS).call(0, 0, &mut bindings);
        assert_eq!(
            unpacked(&bindings[0], 4)[5000..5128],
            each_thread(|thread| if thread == 0 { 9 } else { 2 * thread - 1 })
        );
    }
}

#[test]
fn a_word_of_ones_in_a_wider_constant_sets_its_bits() {
    let steps = "%halves = vector.broadcast %x : i64 to vector<1xi64>
                 %words = vector.bitcast %halves : vector<1xi64> to vector<2xi32>
                 %kept = arith.constant dense<[-16, 64]> : vector<2xi32>
                 %set = arith.constant dense<[-1, 15]> : vector<2xi32>
                 %some = arith.andi %words, %kept : vector<2xi32>
                 %more = arith.ori %some, %set : vector<2xi32>
                 %whole = vector.bitcast %more : vector<2xi32> to vector<1xi64>
                 %y = vector.extract %whole[0] : i64 from vector<1xi64>";
    let expected = each_thread(|thread| (thread & 64 | 15) << 32 | 0xFFFF_FFFF);
    let computed = "%lanes = vector.step : vector<2xi32>
                    %step = arith.constant dense<16> : vector<2xi32>
                    %one = arith.constant dense<1> : vector<2xi32>
                    %scaled = arith.muli %lanes, %step : vector<2xi32>
                    %set = arith.subi %scaled, %one";
    let both = [steps.into(), steps.replace("%set = arith.constant dense<[-1, 15]>", computed)];
    assert_eq!(run(&both, 0, |thread| thread << 32 | thread), [expected.clone(), expected]);
}

#[test]
fn an_unsigned_division_takes_a_sign_as_a_large_number() {
    let divide = |ty: &str, widen: &str| {
        format!(
            "%byte = arith.trunci %x : i64 to i8
             %small = arith.trunci %word : i32 to i8
             %a = arith.extsi %byte : i8 to {ty}
             %b = arith.extsi %small : i8 to {ty}
             %quotient = arith.divui %a, %b : {ty}
             %y = arith.{widen} %quotient : {ty} to i64"
        )
    };
    for by in [7, -20] {
        let given = |thread: u64| thread.wrapping_sub(64);
        let narrow = each_thread(|thread| (given(thread) as u32 / by as u32).into());
        let results = run(&[divide("i32", "extui"), divide("i64", "bitcast")], by, given);
        assert_eq!(results, [narrow, each_thread(|thread| given(thread) / i64::from(by) as u64)]);
    }
}

#[test]
fn a_shift_sees_the_high_word_of_its_amount() {
    let steps =
        ["shli", "shrui"].map(|name| format!("%ones = arith.constant -1 : i64\n%y = arith.{name} %ones, %x : i64"));
    let amount = |thread: u64| (thread % 2) << 32 | thread;
    let of_short = |shift: fn(u64) -> u64| each_thread(|thread| if amount(thread) < 64 { shift(thread) } else { 0 });
    assert_eq!(run(&steps, 0, amount), [of_short(|by| u64::MAX << by), of_short(|by| u64::MAX >> by)]);
}

#[test]
fn threads_know_their_place_along_three_axes() {
    let body = "%memory = hal.interface.binding.subspan binding(0) : memref<72xi8>
                %c2 = arith.constant 2 : index
                %c3 = arith.constant 3 : index
                %x = gpu.thread_id x
                %y = gpu.thread_id y
                %z = gpu.thread_id z
                %planes = arith.muli %z, %c3 : index
                %row = arith.addi %planes, %y : index
                %rows = arith.muli %row, %c2 : index
                %thread = arith.addi %rows, %x : index
                %place = arith.muli %thread, %c3 : index
                %first = vector.broadcast %x : index to vector<3xindex>
                %second = vector.insert %y, %first[1] : index into vector<3xindex>
                %ids = vector.insert %z, %second[2] : index into vector<3xindex>
                %bytes = arith.index_cast %ids : vector<3xindex> to vector<3xi8>
                vector.store %bytes, %memory[%place] : memref<72xi8>, vector<3xi8>";
    for target in both() {
        let module = lowered_with(&target, &[body.into()], "workgroup_size = [2 : index, 3 : index, 4 : index]", "");
        let mut bindings = [vec![9; 72]];
        Simulated::load(&binary(module).unwrap()).call(0, 0, &mut bindings);
        assert_eq!(bindings[0], Vec::from_iter((0..24).flat_map(|thread| [thread % 2, thread / 2 % 3, thread / 6])));
    }
}

#[test]
fn a_failed_assertion_traps() {
    let body = "%thread = gpu.thread_id x\n%fine = arith.cmpi slt, %thread, %n : index\ncf.assert %fine, \"within\"";
    for target in both() {
        let simulated = Simulated::new(&target, &[body.into()], THREADS);
        simulated.call(0, 128, &mut []);
        assert_eq!(simulated.launch(0, [1; 3], 127, &mut []).unwrap_err().kind, ErrorKind::Trap);
    }
}

#[test]
fn what_the_chip_cannot_do_is_refused() {
    let copy = "%y = arith.ori %x, %x : i64";
    let allocate = |ty: &str| format!("%a = memref.alloc() : memref<{ty}>\n%b = memref.alloc() : memref<{ty}>\n{copy}");
    let reduce = |rest: &str| format!("%y = gpu.subgroup_reduce {rest} : (i64) -> i64");
    for (steps, threads, words) in [
        (
            allocate("8193xf32, #gpu.address_space<workgroup>"),
            64,
            "65568 bytes of workgroup memory, but gfx942 has 65536",
        ),
        (allocate("20000xf32"), 64, "a thread of this kernel needs 160000 bytes"),
        (copy.into(), 2048, "at most 1024 threads"),
        (reduce("add %x"), 96, "96 threads is not whole clusters of 64"),
        (reduce("add %x cluster(size = 128)"), 128, "more than a subgroup of 64"),
        (reduce("maxnumf %x"), 64, "is not for i64"),
        (
            "%y = llvm.call_intrinsic \"llvm.x86.bmi.pext.64\"(%x, %x) : (i64, i64) -> i64".into(),
            64,
            "intrinsic of a CPU",
        ),
        // LLVM calls this one fatal.
        (
            "%y = llvm.call_intrinsic \"llvm.nvvm.mulhi.ll\"(%x, %x) : (i64, i64) -> i64".into(),
            64,
            "cannot compile @f0 for gfx942",
        ),
    ] {
        assert!(refusal(&steps, threads).contains(words), "{}", refusal(&steps, threads));
    }
    let narrow = lowered_with(&gfx942(), &[String::new()], &format!("{}, subgroup_size = 32 : index", sized(64)), "");
    assert!(binary(narrow).unwrap_err().to_string().contains("gfx942 has no subgroups of 32 lanes"));
}
