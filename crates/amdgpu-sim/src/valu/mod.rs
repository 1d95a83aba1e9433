//! Vector arithmetic: the instructions whose first word has bit 31 clear, or starts with the bits 110100.

mod cross_lane;
mod decode;
mod dpp;
mod lanewise;
mod matrix;
mod numerics;
mod op;
mod operand;
mod small;
mod table;

pub use decode::decode;

use crate::wave::{Registers, Wave};
use cross_lane::CrossLane;
use lanewise::Lanewise;
use matrix::Matrix;

/// A decoded instruction. Each is decoded once, when its code object is loaded, and shared between threads.
pub struct Instruction {
    /// Without `v_`.
    name: String,
    words: usize,
    body: Body,
}

enum Body {
    Nothing,
    Lanewise(Box<Lanewise>),
    CrossLane(CrossLane),
    Matrix(Box<Matrix>),
}

impl Instruction {
    /// The length in 32-bit words.
    pub fn words(&self) -> usize {
        self.words
    }

    /// As LLVM spells it, without the suffix of its encoding.
    pub fn mnemonic(&self) -> String {
        format!("v_{}", self.name)
    }

    pub fn is_matrix(&self) -> bool {
        matches!(self.body, Body::Matrix(_))
    }

    /// The registers whose values matter, with an implicit VCC and without an implicit EXEC.
    pub fn reads(&self) -> Vec<Registers> {
        match &self.body {
            Body::Nothing => Vec::new(),
            Body::Lanewise(lanewise) => lanewise.reads(),
            Body::CrossLane(cross_lane) => cross_lane.reads(),
            Body::Matrix(matrix) => matrix.reads(),
        }
    }

    pub fn writes(&self) -> Vec<Registers> {
        match &self.body {
            Body::Nothing => Vec::new(),
            Body::Lanewise(lanewise) => lanewise.writes(),
            Body::CrossLane(cross_lane) => cross_lane.writes(),
            Body::Matrix(matrix) => vec![matrix.writes()],
        }
    }

    pub fn execute(&self, wave: &mut Wave) {
        match &self.body {
            Body::Nothing => {}
            Body::Lanewise(lanewise) => lanewise.execute(wave),
            Body::CrossLane(cross_lane) => cross_lane.execute(wave),
            Body::Matrix(matrix) => matrix.execute(wave),
        }
    }
}

/// The field of `count` bits from bit `first` of a word.
fn bits(word: u32, first: u32, count: u32) -> u16 {
    (word >> first & ((1 << count) - 1)) as u16
}

fn bit(word: u32, index: u32) -> bool {
    word >> index & 1 != 0
}
