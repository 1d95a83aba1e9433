//! Times two builds in turn. A machine's speed drifts, so only times of the same round are compared.

use super::clock::Clock;
use super::lab::{Lab, Runner, Times};
use crate::cli::Result;
use crate::cli::bench::median;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

/// Short calls are repeated for this long, since the first finds the caches and the workers of the other build.
const TURN: Duration = Duration::from_millis(30);
const MOST_CALLS_IN_A_TURN: usize = 200;

/// For each round, the calls of the incumbent and those of the challenger.
pub struct Race(Vec<[Vec<Times>; 2]>);

/// One measure of a race.
#[derive(Clone, Copy)]
pub struct Comparison {
    pub incumbent_ms: f64,
    /// The median of the challenger's times over the incumbent's.
    pub ratio: f64,
    /// The share of rounds in which the challenger was faster.
    pub wins: f64,
}

impl Race {
    /// Runs the least of `rounds`, and more while `time` lasts. An interrupt ends it after the first.
    pub fn run(
        lab: &Lab,
        clock: &Clock,
        mut runners: [Runner; 2],
        profiles: bool,
        rounds: RangeInclusive<usize>,
        time: Duration,
    ) -> Result<Self> {
        let (began, mut done) = (Instant::now(), Vec::new());
        for round in 0..*rounds.end() {
            if (round >= *rounds.start() && began.elapsed() >= time) || (round > 0 && clock.is_interrupted()) {
                break;
            }
            let mut turns = [Vec::new(), Vec::new()];
            for side in [round % 2, 1 - round % 2] {
                turns[side] = turn(lab, &mut runners[side], profiles)?;
            }
            done.push(turns);
        }
        Ok(Self(done))
    }

    pub fn compare(&self, measure: impl Fn(&Times) -> f64) -> Comparison {
        let typical = |calls: &Vec<Times>| median(&mut calls.iter().map(&measure).collect::<Vec<f64>>());
        let rounds = self.0.iter().map(|turns| turns.each_ref().map(typical));
        let (mut times, mut ratios): (Vec<f64>, Vec<f64>) =
            rounds.map(|[old, new]| (old, if old > 0.0 { new / old } else { 1.0 })).unzip();
        let wins = ratios.iter().filter(|&&ratio| ratio < 1.0).count() as f64 / ratios.len() as f64;
        Comparison { incumbent_ms: median(&mut times), ratio: median(&mut ratios), wins }
    }
}

pub fn turn(lab: &Lab, runner: &mut Runner, profiles: bool) -> Result<Vec<Times>> {
    let (began, mut calls) = (Instant::now(), Vec::new());
    while calls.is_empty() || (began.elapsed() < TURN && calls.len() < MOST_CALLS_IN_A_TURN) {
        calls.push(lab.time(runner, profiles)?);
    }
    Ok(calls.split_off(usize::from(calls.len() > 1)))
}
