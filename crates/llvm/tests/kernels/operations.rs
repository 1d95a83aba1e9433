//! Every case as a kernel of its own, which runs with denormal numbers kept.

use crate::cases::{Case, cases, scalar, width};
use crate::gpu::{self, Simulated};
use crate::harness::{Loaded, packed, runs_here, target, unpacked};
use crate::samples::{decode, encode};
use tilery_dialects::target::Target;

/// Applies the op to `%n` elements, on a GPU if it has several threads. One lane means scalars.
fn kernel(case: &Case, lanes: usize, threads: usize) -> String {
    let shaped = |ty: &str| if lanes == 1 { ty.to_string() } else { format!("vector<{lanes}x{ty}>") };
    let stored = |ty: &'static str| if ty == "i1" { "i8" } else { ty };
    let access = |binding: usize, ty: &'static str| match lanes {
        1 => format!("%b{binding}[%i] : memref<?x{}>", stored(ty)),
        _ => format!("%b{binding}[%i] : memref<?x{}>, {}", stored(ty), shaped(stored(ty))),
    };
    let (dialect, count) = (if lanes == 1 { "memref" } else { "vector" }, case.operands.len());
    let mut lines = Vec::new();
    for (n, &ty) in case.operands.iter().chain([&case.result]).enumerate() {
        lines.push(format!("%b{n} = hal.interface.binding.subspan binding({n}) : memref<?x{}>{{%n}}", stored(ty)));
    }
    lines.push(format!("%thread = {}", if threads > 1 { "gpu.thread_id x" } else { "arith.constant 0 : index" }));
    lines.push(format!("%lanes = arith.constant {lanes} : index\n%step = arith.constant {} : index", lanes * threads));
    lines.push("%first = arith.muli %thread, %lanes : index\nscf.for %i = %first to %n step %step {".into());
    for (n, &ty) in case.operands.iter().enumerate() {
        lines.push(match case.constant.filter(|_| n + 1 == count) {
            Some(bits) if lanes == 1 => format!("%x{n} = arith.constant {bits:#X} : {ty}"),
            Some(bits) => format!("%x{n} = arith.constant dense<{bits:#X}> : {}", shaped(ty)),
            None if ty == "i1" => format!(
                "%byte{n} = {dialect}.load {}\n%x{n} = arith.trunci %byte{n} : {} to {}",
                access(n, ty),
                shaped("i8"),
                shaped(ty)
            ),
            None => format!("%x{n} = {dialect}.load {}", access(n, ty)),
        });
    }
    lines.push(case.text(shaped));
    if case.result == "i1" {
        lines.push(format!("%byte = arith.extui %y : {} to {}", shaped("i1"), shaped("i8")));
    }
    let result = if case.result == "i1" { "%byte" } else { "%y" };
    lines.push(format!("{dialect}.store {result}, {}\n}}", access(count, case.result)));
    lines.join("\n")
}

/// Where this CPU cannot run the target's code, linking shows at least that no op became a library call.
fn check_all(name: &str, lanes: usize) {
    let (target, cases) = (target(name), cases());
    let kernels: Vec<String> = cases.iter().map(|case| kernel(case, lanes, 1)).collect();
    let Some(library) = Loaded::new(&target, &kernels) else { return assert!(!runs_here(&target)) };
    check_cases(&target, &cases, lanes, |ordinal, n, bindings| assert_eq!(library.call(ordinal, n, bindings), 0));
}

/// LLVM takes long over a GPU's kernel, so only every `stride`th case runs, unless `TILERY_SAMPLES` asks for more.
fn cases_for_a_gpu(lanes: usize, stride: usize) -> (Vec<Case>, Vec<String>) {
    let stride = if std::env::var_os("TILERY_SAMPLES").is_some() { 1 } else { stride };
    let cases: Vec<Case> = cases().into_iter().step_by(stride).collect();
    let kernels: Vec<String> = cases.iter().map(|case| kernel(case, lanes, 64)).collect();
    (cases, kernels)
}

fn check_simulated(name: &str, lanes: usize, stride: usize) {
    let Some(target) = gpu::chip(name) else { return };
    let (cases, kernels) = cases_for_a_gpu(lanes, stride);
    let executable = gpu::code_object(&target, &kernels, 64).unwrap();
    if target.is_cuda() && std::env::var_os("TILERY_SAMPLES").is_some() {
        gpu::assemble(&executable, name);
    }
    let simulated = Simulated::load(&executable);
    check_cases(&target, &cases, lanes, |ordinal, n, bindings| simulated.call(ordinal, n, bindings));
}

fn check_cases(target: &Target, cases: &[Case], lanes: usize, call: impl Fn(usize, i32, &mut [Vec<u8>])) {
    let check = |(ordinal, case): (usize, &Case)| {
        let columns = case.samples(lanes);
        let mut bindings: Vec<_> = columns.iter().zip(&case.operands).map(|(xs, ty)| packed(xs, width(ty))).collect();
        bindings.push(vec![0; columns[0].len() * width(case.result)]);
        call(ordinal, columns[0].len() as i32, &mut bindings);
        case.complaint(&columns, &unpacked(&bindings[columns.len()], width(case.result)), target, false)
    };
    let complaints: Vec<String> = cases.iter().enumerate().filter_map(check).collect();
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

#[test]
fn host_scalars() {
    check_all("host", 1);
}

#[test]
fn host_vectors() {
    check_all("host", 8);
}

#[test]
fn x86_64_odd_vectors() {
    check_all("x86-64", 3);
}

#[test]
fn x86_64_v2_vectors() {
    check_all("x86-64-v2", 4);
}

#[test]
fn x86_64_v4_vectors() {
    check_all("x86-64-v4", 16);
}

#[test]
fn aarch64_vectors() {
    check_all("aarch64", 4);
}

#[test]
fn riscv64_vectors() {
    check_all("riscv64", 4);
}

#[test]
fn gfx942_scalars() {
    check_simulated("gfx942", 1, 3);
}

#[test]
fn gfx950_vectors() {
    check_simulated("gfx950", 4, 7);
}

#[test]
fn gfx90a_odd_vectors() {
    check_simulated("gfx90a", 3, 11);
}

#[test]
fn sm_80_scalars() {
    check_simulated("sm_80", 1, 23);
}

#[test]
fn sm_80_odd_vectors() {
    check_simulated("sm_80", 3, 59);
}

#[test]
fn sm_90_vectors() {
    check_simulated("sm_90", 4, 47);
}

/// Nothing runs this chip's code.
#[test]
fn gfx1100_vectors_disassemble() {
    let (_, kernels) = cases_for_a_gpu(2, 13);
    let text = gpu::disassembly(&gpu::code_object(&gpu::chip("gfx1100").unwrap(), &kernels, 64).unwrap());
    assert_eq!(text.matches(">:\n").count(), kernels.len());
}

/// Programs round such results to integers or compare them, so an error within the bound would show.
#[test]
fn whole_results_are_exact() {
    let powers = (2..=12).flat_map(|x: i32| (0..=6).map(move |n| (vec![x.into(), n.into()], x.pow(n).into())));
    let of = |pairs: &mut dyn Iterator<Item = (f64, f64)>| pairs.map(|(x, y)| (vec![x], y)).collect();
    let limits = [(0.0, 0.0), (10.0, 1.0), (-1e30, -1.0), (f64::INFINITY, 1.0)];
    let functions = [
        ("math.powf", powers.collect::<Vec<(Vec<f64>, f64)>>()),
        ("math.log10", of(&mut (0..=10).map(|n| (10f64.powi(n), n.into())))),
        ("math.log2", of(&mut (-126..=127).map(|n| (2f64.powi(n), n.into())))),
        ("math.exp2", of(&mut (-126..=127).map(|n| (n.into(), 2f64.powi(n))))),
        ("math.cbrt", of(&mut (-200..=200).map(|n: i32| (n.pow(3).into(), n.into())))),
        ("math.exp", of(&mut [(0.0, 1.0), (-1e4, 0.0)].into_iter())),
        ("math.cos", of(&mut [(0.0, 1.0)].into_iter())),
        ("math.erf", of(&mut limits.into_iter())),
        ("math.tanh", of(&mut limits.into_iter().map(|(x, y)| (2.0 * x, y)))),
    ];
    for (name, rows) in functions {
        for (cpu, ty) in [("host", "f32"), ("host", "f64"), ("x86-64-v2", "f32"), ("x86-64-v2", "f64")] {
            let operands = vec![ty; rows[0].0.len()];
            let case = Case { name, predicate: None, operands, result: ty, constant: None };
            let Some(library) = Loaded::new(&target(cpu), &[kernel(&case, 1, 1)]) else { continue };
            for (inputs, expected) in &rows {
                let slots = inputs.iter().chain(&[f64::NAN]);
                let mut bindings: Vec<_> = slots.map(|&x| packed(&[encode(scalar(ty), x)], width(ty))).collect();
                library.call(0, 1, &mut bindings);
                let actual = decode(scalar(ty), unpacked(&bindings[inputs.len()], width(ty))[0]);
                assert_eq!(actual, *expected, "{name} of {inputs:?} in {ty} on {cpu}");
            }
        }
    }
}
