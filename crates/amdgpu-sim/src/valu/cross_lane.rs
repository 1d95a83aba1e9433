//! The instructions that move values between lanes, or between a lane and a scalar register.

use super::operand::{Source, merge};
use crate::wave::{LANES, Registers, Wave, lanes_of};

pub enum CrossLane {
    /// From the given lane, or else from the first active one.
    Read {
        scalar: u16,
        vector: u16,
        lane: Option<Source>,
    },
    Write {
        vector: u16,
        value: Source,
        lane: Source,
    },
    /// The lanes of the first register that have the bit `distance` trade with those of the second that lack it.
    /// With no distance, each lane trades with itself.
    Swap {
        registers: [u16; 2],
        distance: usize,
    },
}

fn one(register: u16) -> Registers {
    register..register + 1
}

impl CrossLane {
    pub fn reads(&self) -> Vec<Registers> {
        match self {
            CrossLane::Read { vector, lane, .. } => {
                lane.iter().filter_map(Source::registers).chain([one(*vector)]).collect()
            }
            CrossLane::Write { value, lane, .. } => [value, lane].into_iter().filter_map(Source::registers).collect(),
            CrossLane::Swap { .. } => self.writes(),
        }
    }

    pub fn writes(&self) -> Vec<Registers> {
        match *self {
            CrossLane::Read { scalar: register, .. } | CrossLane::Write { vector: register, .. } => vec![one(register)],
            CrossLane::Swap { registers, .. } => registers.map(one).to_vec(),
        }
    }

    pub fn execute(&self, wave: &mut Wave) {
        let exec = wave.exec();
        match *self {
            CrossLane::Read { scalar, vector, lane } => {
                let lane = lane.map_or(lanes_of(exec).next().unwrap_or(0), |lane| lane.scalar(wave) as usize);
                wave.sgprs[usize::from(scalar)] = wave.vector(vector)[lane % LANES];
            }
            CrossLane::Write { vector, value, lane } => {
                let (value, lane) = (value.scalar(wave) as u32, lane.scalar(wave) as usize);
                wave.vector_mut(vector)[lane % LANES] = value;
            }
            CrossLane::Swap { registers, distance } => {
                let old = registers.map(|register| *wave.vector(register));
                for (side, traders) in [distance, 0].into_iter().enumerate() {
                    let mut new = *wave.vector(registers[side]);
                    for lane in (0..LANES).filter(|lane| lane & distance == traders) {
                        new[lane] = old[1 - side][lane ^ distance];
                    }
                    merge(wave.vector_mut(registers[side]), &new, exec);
                }
            }
        }
    }
}
