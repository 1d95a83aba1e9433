//! Finds assignments that satisfy a space's rules, with no solver.

use super::term::Term;
use super::{Assignment, Space};
use crate::select::{ASSUMED_SIZE, balanced};
use tilery_dialects::symbolic::Size;

/// Draws that break a rule are thrown away, so many times at most.
const ATTEMPTS: usize = 400;
/// How many of a knob's choices on each side of its value are neighbours.
const REACH: usize = 2;

/// The values of a knob that are worth timing.
#[derive(Clone)]
pub(super) enum Choices {
    Listed(Vec<i64>),
    /// Tiles of about `least` to `most` that cover a loop evenly, in multiples of a unit from earlier knobs.
    Tiles {
        length: Option<i64>,
        least: i64,
        most: i64,
        unit: Term,
    },
}

impl Choices {
    pub fn of(values: impl IntoIterator<Item = i64>) -> Self {
        Self::Listed(values.into_iter().collect())
    }

    pub fn tiles(length: &Size, [least, most]: [i64; 2], unit: impl Into<Term>) -> Self {
        Self::Tiles { length: length.as_constant(), least, most, unit: unit.into() }
    }

    /// In rising order.
    fn values(&self, assignment: &[i64]) -> Vec<i64> {
        let mut values = match self {
            Self::Listed(values) => values.clone(),
            Self::Tiles { length, least, most, unit } => {
                let unit = unit.value(assignment).clamp(1, super::WIDEST_VECTOR);
                let ladder = (0..24).flat_map(|power| [1 << power, 3 << power]);
                let tile = |about: i64| match length {
                    Some(length) => balanced(*length, about + unit / 2, unit),
                    None => ((about + unit / 2) / unit).max(1) * unit,
                };
                ladder.filter(|about| (*least..=*most).contains(about)).map(tile).collect()
            }
        };
        values.sort_unstable();
        values.dedup();
        values
    }

    /// The size that a value amounts to: a tile of 0 is the whole loop.
    fn extent(&self, value: i64) -> i64 {
        match self {
            Self::Tiles { length, most, .. } if value == 0 => length.unwrap_or(*most),
            _ => value.max(1),
        }
    }
}

/// A stream of choices that depend on nothing but a seed.
#[derive(Clone)]
pub struct Draws(pub u64);

impl Draws {
    /// SplitMix64.
    pub fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % count as u64) as usize
    }

    fn pick(&mut self, values: &[i64]) -> i64 {
        values[self.below(values.len())]
    }
}

impl Space {
    /// An assignment that satisfies the rules and is worth timing: its tiles are even and fit the registers.
    pub fn draw(&self, draws: &mut Draws) -> Option<Assignment> {
        let mut attempts = (0..ATTEMPTS).map(|_| self.fill(|knob, so_far| draws.pick(&self.choices(knob, so_far))));
        attempts.find(|drawn| self.allows(drawn) && self.is_advised(drawn))
    }

    /// An assignment that satisfies the rules, however odd or slow: for tests of the lowering.
    pub fn draw_any(&self, draws: &mut Draws) -> Option<Assignment> {
        let mut any = |number: usize, so_far: &[i64]| {
            let knob = &self.knobs[number];
            let length = self.parts[knob.part].loops[knob.dim].as_constant().unwrap_or(ASSUMED_SIZE);
            let value = match draws.below(16) {
                0..5 => draws.pick(&self.choices(number, so_far)),
                5..7 => draws.pick(&[0, 1]),
                7..13 => draws.below(10) as i64,
                13 => draws.below(34) as i64,
                14 => length.saturating_add(draws.pick(&[-1, 0, 1])).min(67),
                _ if matches!(knob.choices, Choices::Tiles { .. }) => draws.pick(&[255, 1000, 4099, knob.most]),
                _ => draws.pick(&[12, 16, 24, 32]),
            };
            value.clamp(knob.least, knob.most)
        };
        let found = (0..ATTEMPTS).map(|_| self.fill(&mut any)).find(|drawn| self.allows(drawn));
        // With many loops, nearly every draw puts two of them on vectors.
        found.or_else(|| self.draw(draws))
    }

    /// The satisfying assignments that move one knob to a choice near its value, the nearest first. Tiles that are
    /// multiples of that knob move with it.
    pub fn neighbours(&self, assignment: &[i64]) -> Vec<Assignment> {
        let (mut found, is_advised) = (Vec::new(), self.is_advised(assignment));
        for distance in 0..REACH {
            for (number, knob) in self.knobs.iter().enumerate() {
                let (choices, here) = (self.choices(number, assignment), knob.choices.extent(assignment[number]));
                let below = choices.iter().rev().filter(|&&value| knob.choices.extent(value) < here).nth(distance);
                let above = choices.iter().filter(|&&value| knob.choices.extent(value) > here).nth(distance);
                for &value in below.into_iter().chain(above) {
                    let moved = self.moved(assignment, number, value);
                    if self.allows(&moved) && (!is_advised || self.is_advised(&moved)) && !found.contains(&moved) {
                        found.push(moved);
                    }
                }
            }
        }
        found
    }

    /// The values that are worth timing for one knob, given those of the knobs before it.
    pub fn choices(&self, knob: usize, assignment: &[i64]) -> Vec<i64> {
        self.knobs[knob].choices.values(assignment)
    }

    fn moved(&self, from: &[i64], moving: usize, to: i64) -> Assignment {
        self.fill(|number, so_far| match &self.knobs[number].choices {
            _ if number == moving => to,
            Choices::Tiles { unit, .. } if from[number] != 0 && unit.value(so_far) != unit.value(from) => {
                let nearest = self.choices(number, so_far).into_iter().min_by_key(|value| value.abs_diff(from[number]));
                nearest.unwrap_or(from[number])
            }
            _ => from[number],
        })
    }

    fn fill(&self, mut value: impl FnMut(usize, &[i64]) -> i64) -> Assignment {
        let mut assignment = Vec::new();
        (0..self.knobs.len()).for_each(|number| assignment.push(value(number, &assignment)));
        assignment
    }

    fn is_advised(&self, assignment: &[i64]) -> bool {
        self.advice.iter().all(|advice| advice.holds(assignment))
    }
}
