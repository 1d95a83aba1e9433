//! Channels and collectives between the processes that `mpirun` starts.
//!
//! MPI only carries bytes between pairs of ranks. The collectives are built on that here, so that every element type
//! is reduced in one order, and so that ranks compare what they are about to do before any of them does it.

#![allow(unsafe_code)]

mod channel;
mod collective;
mod launch;
mod mpi;
mod reduce;
mod world;

pub use channel::{Channel, on_all_ranks};
pub use collective::Collective;
pub use launch::{launched_rank, share_of_cores};
pub use world::{abandon_ranks, give_up};
