//! Internal to Tilery, with no stable API: the fuzz targets, which libFuzzer and the seeded tests share.

mod files;
mod mangle;
pub mod targets;

pub use files::findings;

use fastrand::Rng;

/// One parser, with what must hold for any input.
pub struct Target {
    pub name: &'static str,
    /// Says whether the input was accepted, and panics at a fault. It runs none of the input's code.
    pub check: fn(&[u8]) -> bool,
    /// Made from the project's test files.
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// One small edit, which suits the format.
    pub mangle: fn(&mut Vec<u8>, &mut Rng),
}
