//! Compiles random tensor programs, and compares their results with those of the evaluator, which optimises nothing.
//!
//! `TILERY_SEEDS=100..2000` chooses the programs of each test. One that fails is saved in the target folder.

mod arithmetic;
mod attention;
mod check;
mod constraints;
mod control;
mod families;
mod fusion;
mod gpu_kernels;
mod gpu_products;
mod limits;
mod moves;
mod products;
mod program;
mod random;
mod small_floats;
mod structured;
mod switches;
mod variants;

use families::Family;
use program::{Program, list};
use random::Random;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use tilery_compiler::{Phase, Target};

fn seeds(usual: u64) -> Range<u64> {
    let Ok(text) = std::env::var("TILERY_SEEDS") else { return 0..usual };
    let ends = text.split_once("..").and_then(|(first, end)| Some(first.parse().ok()?..end.parse().ok()?));
    ends.expect("TILERY_SEEDS is a range, such as 100..2000")
}

/// This machine, the narrowest vectors without fused multiplication, or the tiles of AVX-512 on this machine.
/// `TILERY_TARGET` names another for all seeds.
fn target(seed: u64) -> Target {
    if let Ok(name) = std::env::var("TILERY_TARGET") {
        return Target::named(&name).unwrap();
    }
    match seed % 3 {
        1 if cfg!(target_arch = "x86_64") => Target::named("x86-64-v2").unwrap(),
        2 => Target { vector_bytes: 64, vector_registers: 32, ..Target::host() },
        _ => Target::host(),
    }
}

fn generate(name: &str, seed: u64, family: Family) -> Program {
    let mut program = Program::new(name.bytes().fold(seed, |seed, byte| Random(seed ^ u64::from(byte)).bits()));
    family(&mut program);
    program
}

fn for_programs(name: &str, usual: u64, family: Family, check: impl Fn(&mut Program, &Target)) {
    let fails = |&seed: &u64| {
        println!("{name} {seed}, for vectors of {} bytes", target(seed).vector_bytes);
        let mut program = generate(name, seed, family);
        let failed = catch_unwind(AssertUnwindSafe(|| check(&mut program, &target(seed)))).is_err();
        if failed {
            std::fs::write(format!("{}/{name}-{seed}.mlir", env!("CARGO_TARGET_TMPDIR")), program.text()).unwrap();
        }
        failed
    };
    let failed: Vec<u64> = seeds(usual).filter(fails).collect();
    assert!(failed.is_empty(), "the seeds {failed:?} fail: see {}/{name}-SEED.mlir", env!("CARGO_TARGET_TMPDIR"));
}

fn as_selected(program: &mut Program, target: &Target) {
    let module = check::compile_module(&program.text(), target).unwrap_or_else(|error| panic!("{error}"));
    check::expect_same(program, module);
}

fn with_other_tiles(program: &mut Program, target: &Target) {
    const START: &str = "tile_sizes = [[";
    let configured = check::compile_to(&program.text(), Phase::ExecutableConfigurations, target);
    let mut parts = configured.split(START);
    let mut edited = parts.next().unwrap().to_string();
    for (levels, rest) in parts.map(|part| part.split_once("]]").unwrap()) {
        let mut edit = |size: &str| match program.random.percent(if size == "0" { 10 } else { 50 }) {
            true => program.random.pick(&[0, 1, 2, 3, 4, 5, 7, 8, 12, 16]).to_string(),
            false => size.to_string(),
        };
        let level = |level: &str| list(level.split_terminator(", ").map(&mut edit));
        edited += &format!("{START}{}]]{rest}", levels.split("], [").map(level).collect::<Vec<_>>().join("], ["));
    }
    match check::compile_module(&edited, target) {
        Ok(module) => check::expect_same(program, module),
        Err(error) => assert!(!error.internal && error.to_string().contains("lowering_config"), "{error}"),
    }
}

#[test]
fn chains() {
    for_programs("chains", 80, families::chain, as_selected);
}

#[test]
fn odd_element_types() {
    for_programs("types", 40, families::odd_types, as_selected);
}

#[test]
fn scalars_and_empty_tensors() {
    for_programs("degenerate", 40, families::degenerate, as_selected);
}

#[test]
fn loops_and_branches() {
    for_programs("control", 20, families::control, as_selected);
}

#[test]
fn scatters_sorts_and_scans() {
    for_programs("structured", 24, families::structured, as_selected);
}

/// A step that does not apply is skipped, so a change could leave one out unseen.
#[test]
fn the_first_programs_have_what_their_families_are_for() {
    for (name, family, wanted) in [
        ("types", families::odd_types as Family, &["flow.tensor.bitcast", "xi4>", "xi1>", "xf8E"][..]),
        ("degenerate", families::degenerate, &["tensor<0x", "x0x", "tensor<f32>", "tensor<?x"]),
        ("control", families::control, &["iter_args", "} else {", "tensor.insert_slice"]),
        ("structured", families::structured, &["ext.sort", "ext.scan", "ext.scatter", "iter_args"]),
    ] {
        let text: String = (0..20).map(|seed| generate(name, seed, family).text()).collect();
        wanted.iter().for_each(|wanted| assert!(text.contains(wanted), "no program of {name} has {wanted}"));
    }
}

#[test]
fn layouts() {
    for_programs("layouts", 40, families::layouts, as_selected);
}

#[test]
fn products() {
    for_programs("products", 50, families::product, as_selected);
}

#[test]
fn quantised_products() {
    for_programs("quantised", 16, families::quantised, as_selected);
}

#[test]
fn projections() {
    for_programs("projections", 10, families::projections, as_selected);
}

#[test]
fn convolutions() {
    for_programs("convolutions", 24, families::convolutions, as_selected);
}

#[test]
fn on_vmvx() {
    for_programs("vmvx", 12, families::any, |program, _| as_selected(program, &Target::vmvx(true)));
}

#[test]
fn winograd() {
    for_programs("winograd", 8, families::winograd, as_selected);
}

#[test]
fn attention() {
    for_programs("attention", 24, families::attention, as_selected);
}

#[test]
fn edited_tiles_give_the_same_results_or_are_refused() {
    for_programs("edited", 30, families::any, with_other_tiles);
}
