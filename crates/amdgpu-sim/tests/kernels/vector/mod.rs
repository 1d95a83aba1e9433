//! Vector arithmetic, checked against LLVM's tools and against Rust's own arithmetic.

mod compiled;
mod decoder;
mod instructions;
mod llvm;
mod matrix;

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

/// The same numbers on every run.
fn random_numbers() -> impl FnMut() -> u64 {
    let mut generator = TestRng::deterministic_rng(RngAlgorithm::XorShift);
    move || generator.random()
}
