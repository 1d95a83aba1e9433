//! HIP's functions on the simulator, under their own names, for programs that load HIP's library at run time.

#![allow(unsafe_code)]

tilery_hip_sim::define_functions!(#[unsafe(no_mangle)]);
