//! Compiles hand-written kernels, reads their machine code, and runs them where this CPU can.
#![cfg(target_os = "linux")]

mod cases;
mod harness;
mod lanes;
mod libraries;
mod machine_code;
mod operations;
mod programs;
mod samples;
