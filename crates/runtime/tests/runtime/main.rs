//! The runtime through its public API, on modules that are assembled here.

mod assemble;
mod backtraces;
mod device;
mod gpu;
mod interface;
mod interpreter;
mod limits;
mod parameters;
mod verifier;
mod versions;
