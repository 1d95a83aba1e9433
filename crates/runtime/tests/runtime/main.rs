//! The runtime through its public API, on modules that are assembled here.

mod assemble;
mod device;
mod interface;
mod interpreter;
mod parameters;
mod verifier;
mod versions;
