//! The work and memory after which an initializer is left to run at load, as compiled code. They are counts, so that
//! the module does not depend on the machine. They grow with the weights that are read, so that a small program
//! cannot keep the compiler busy or fill its memory.

use super::tensor::Tensor;
use tilery_ir::{Error, HashSet, Result};

/// Some seconds' work.
const FREE_STEPS: u64 = 1 << 30;
const STEPS_PER_BYTE_READ: u64 = 1 << 10;
/// About a minute's.
const MOST_STEPS: u64 = 1 << 33;
/// Of one tensor.
const FREE_BYTES: u64 = 1 << 28;
/// Two-bit weights become floats of 16 times the size, and may be padded.
const BYTES_PER_BYTE_READ: u64 = 64;
const BYTES_PER_STEP: u64 = 16;

#[derive(Default)]
pub struct Budget {
    is_unlimited: bool,
    steps: u64,
    bytes_read: u64,
    /// The addresses of the constants that were counted.
    read: HashSet<usize>,
}

impl Budget {
    pub fn unlimited() -> Self {
        Self { is_unlimited: true, ..Self::default() }
    }

    pub fn note_constant(&mut self, constant: &Tensor) {
        if !constant.is_splat() && self.read.insert(constant.data.as_ptr().addr()) {
            self.bytes_read += constant.data.len() as u64;
        }
    }

    pub fn spend(&mut self, steps: u64) -> Result<()> {
        self.steps = self.steps.saturating_add(steps);
        let allowed = (FREE_STEPS + STEPS_PER_BYTE_READ * self.bytes_read).min(MOST_STEPS);
        self.require(self.steps <= allowed, "this takes too long to evaluate")
    }

    /// Comes before the elements of a tensor like this one are written out.
    pub fn make_room(&mut self, tensor: &Tensor) -> Result<()> {
        let bytes = (tensor.count() as u64).saturating_mul(tensor.width() as u64);
        self.require(bytes <= FREE_BYTES + BYTES_PER_BYTE_READ * self.bytes_read, "this is too large to evaluate")?;
        self.spend(bytes / BYTES_PER_STEP)
    }

    fn require(&self, holds: bool, otherwise: &str) -> Result<()> {
        if holds || self.is_unlimited { Ok(()) } else { Err(Error::new(otherwise)) }
    }
}
