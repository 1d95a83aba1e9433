//! Compiles hand-written kernels, reads their machine code, and runs them where this CPU or the simulator can.
#![cfg(target_os = "linux")]

mod cases;
mod gpu;
mod harness;
mod lanes;
mod libraries;
mod machine_code;
mod operations;
mod programs;
mod samples;
