//! Tuning specs, and what the tuner needs of the compiler.

pub(crate) mod spec;
