//! Whole kernels on the simulator, built from our own assembly and LLVM IR.

mod checks;
mod compiled;
mod counters;
mod decoding;
mod harness;
mod instructions;
mod launches;
mod malformed;
mod vector;
