//! The functions of CUDA's driver on the simulator, under their own names, for programs that load libcuda at run time.

#![allow(unsafe_code)]

tilery_cuda_sim::define_functions!(#[unsafe(no_mangle)]);
