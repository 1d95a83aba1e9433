//! Each target on mangled seeds, the same ones every time, and on the inputs that once showed a fault.

use fastrand::Rng;
use std::panic::catch_unwind;
use std::path::Path;
use tilery_fuzz::{Target, findings, targets};

/// Gives the number of mangled seeds that were accepted.
fn run(target: &Target, cases: u64) -> u64 {
    for (path, input) in findings(target.name) {
        assert!(catch_unwind(|| (target.check)(&input)).is_ok(), "{} shows a fault again", path.display());
    }
    let seeds = (target.seeds)();
    let is_accepted = |case: &u64| {
        let mut rng = Rng::with_seed(*case);
        let mut input = seeds[rng.usize(..seeds.len())].clone();
        (0..rng.u8(1..3)).for_each(|_| (target.mangle)(&mut input, &mut rng));
        catch_unwind(|| (target.check)(&input)).unwrap_or_else(|_| {
            let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{}-{case}", target.name));
            std::fs::write(&path, &input).unwrap();
            panic!("{} shows a fault", path.display())
        })
    };
    (0..cases).filter(is_accepted).count() as u64
}

/// Edits that are always refused, or never, would test little.
fn run_to_both_ends(target: &Target, cases: u64) {
    let accepted = run(target, cases);
    assert!((cases / 20..cases).contains(&accepted), "{accepted} of {cases} were accepted");
}

#[test]
fn mlir() {
    run_to_both_ends(&targets::MLIR, 600);
}

#[test]
fn lowering() {
    run_to_both_ends(&targets::LOWERING, 600);
}

#[test]
fn onnx() {
    run_to_both_ends(&targets::ONNX, 300);
}

#[test]
fn module() {
    run_to_both_ends(&targets::MODULE, 600);
}

#[test]
fn elf() {
    let accepted = run(&targets::ELF, 2000);
    // The seeds are for x86-64.
    assert!(accepted < 2000 && (accepted > 100 || !cfg!(target_arch = "x86_64")), "{accepted} were accepted");
}

#[test]
fn npy() {
    run_to_both_ends(&targets::NPY, 1000);
}

#[test]
fn npz() {
    run_to_both_ends(&targets::NPZ, 300);
}

#[test]
fn gguf() {
    run_to_both_ends(&targets::GGUF, 1000);
}

#[test]
fn irpa() {
    run_to_both_ends(&targets::IRPA, 1000);
}

#[test]
fn safetensors() {
    run_to_both_ends(&targets::SAFETENSORS, 1000);
}
