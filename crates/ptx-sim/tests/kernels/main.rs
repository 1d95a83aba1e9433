//! Runs hand-written PTX, and holds the results to the PTX manual.

mod arithmetic;
mod checks;
mod harness;
mod loading;
mod matrix;
mod memory;
mod warps;
