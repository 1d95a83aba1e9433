//! The search. Each build tries a candidate for every costly family at once. Those that look faster are timed again by
//! themselves, and at the end the whole model must be faster, or nothing changes.

use super::candidates::Record;
use super::clock::Clock;
use super::lab::{Lab, Runner, Times};
use super::race::{self, Comparison, Race};
use super::summary;
use crate::cli::bench::{median, readable};
use crate::cli::call::counted;
use crate::cli::{Failure, Result};
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};
use tilery_compiler::tuning::{Choice, Family};
use tilery_runtime::Module;

/// A family with less of a call's time is not worth compiling again.
const SMALLEST_SHARE: f64 = 0.005;
/// A candidate must take at most this share of the incumbent's time, and win this share of the rounds.
const MARGIN: f64 = 0.97;
const FEWEST_WINS: f64 = 0.75;
/// The same for the whole model.
const WHOLE_MARGIN: f64 = 0.995;
const FEWEST_WHOLE_WINS: f64 = 0.6;
const SCREENS_PER_CONFIRMATION: usize = 3;
/// The share of the budget, and the least number of calls, that is kept for the last comparison.
const RESERVE: f64 = 0.1;
const RESERVED_CALLS: f64 = 30.0;

/// Families, by number, and what to try for each.
type Changes = Vec<(usize, Choice)>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kept {
    Start,
    Default,
    Tuned,
}

pub struct Outcome {
    pub spec: String,
    pub kept: Kept,
    pub records: Vec<Record>,
    /// The time of a call at the start, and that of what was kept as a share of it, unless an interrupt came first.
    pub start_ms: f64,
    pub ratio: Option<f64>,
    pub seconds: f64,
}

pub struct Search<'a> {
    lab: &'a Lab<'a>,
    clock: &'a Clock,
    records: Vec<Record>,
    /// The build with the best choices.
    incumbent: Module,
    start_ms: f64,
}

impl<'a> Search<'a> {
    pub fn new(lab: &'a Lab<'a>, clock: &'a Clock) -> Result<Self> {
        let unsteady = "these are two runs of one module: give a larger --rtol if its results vary";
        let mut runner = lab.start(&lab.first).map_err(|failure| failure.help(unsteady))?;
        let mut calls = race::turn(lab, &mut runner, true)?;
        calls.extend(race::turn(lab, &mut runner, true)?);
        let typical = |measure: &dyn Fn(&Times) -> f64| median(&mut calls.iter().map(measure).collect::<Vec<f64>>());
        let record = |family: usize| Record::new(typical(&|times| times.own[family]), family as u64);
        let records = (0..lab.subject.families.len()).map(record).collect();
        Ok(Self { lab, clock, records, incumbent: lab.first.clone(), start_ms: typical(&|times| times.whole) })
    }

    pub fn run(mut self) -> Result<Outcome> {
        let (kinds, call) = (counted(self.costly().len(), "kind"), readable(self.start_ms));
        self.clock.tell(&format!("tuning {kinds} of kernel; a call takes {call}"));
        let judged =
            self.search().and_then(|()| if self.clock.is_interrupted() { Ok(None) } else { self.judge().map(Some) });
        // An interrupt from a terminal also reaches the linker, so a failure may be its doing.
        let judged = if self.clock.is_interrupted() { None } else { judged? };
        let has_changed = self.records.iter().any(|record| record.best != Choice::Start);
        let kept = judged.map_or(if has_changed { Kept::Tuned } else { Kept::Start }, |(kept, _)| kept);
        let (subject, all) = (self.lab.subject, |choice| vec![choice; self.records.len()]);
        let spec = match kept {
            Kept::Start => subject.first_spec().map_or_else(|| subject.spec(&all(Choice::Start)), String::from),
            Kept::Default => subject.spec(&self.fallbacks()),
            Kept::Tuned => subject.spec(&self.choices(&[])),
        };
        let (ratio, seconds) = (judged.map(|(_, ratio)| ratio), self.clock.elapsed().as_secs_f64());
        Ok(Outcome { spec, kept, records: self.records, start_ms: self.start_ms, ratio, seconds })
    }

    fn search(&mut self) -> Result<()> {
        for screens in 1usize.. {
            let began = Instant::now();
            let goes_on = self.screen()?;
            // Another screen may also need a confirmation, which takes about two.
            let is_last = !goes_on || self.clock.left() < self.reserve() + 3 * began.elapsed();
            let tried_defaults = self.records.iter().any(|record| matches!(record.hopeful, Some((Choice::Default, _))));
            if !self.clock.is_interrupted()
                && (is_last || tried_defaults || screens.is_multiple_of(SCREENS_PER_CONFIRMATION))
            {
                self.confirm()?;
            }
            if is_last || self.clock.is_interrupted() || self.clock.left() < self.reserve() {
                break;
            }
        }
        Ok(())
    }

    fn reserve(&self) -> Duration {
        self.clock.budget.mul_f64(RESERVE).max(Duration::from_secs_f64(RESERVED_CALLS * self.start_ms / 1e3))
    }

    fn costly(&self) -> Vec<usize> {
        let total: f64 = self.records.iter().map(Record::milliseconds).sum();
        let is_wanted = |&family: &usize| {
            let record = &self.records[family];
            record.milliseconds() > SMALLEST_SHARE * total
                || record.owes_the_default(&self.lab.subject.families[family])
        };
        (0..self.records.len()).filter(is_wanted).collect()
    }

    fn fallbacks(&self) -> Vec<Choice> {
        self.records.iter().map(Record::fallback).collect()
    }

    /// The best choices, but for `changes`.
    fn choices(&self, changes: &[(usize, Choice)]) -> Vec<Choice> {
        let mut choices: Vec<Choice> = self.records.iter().map(|record| record.best.clone()).collect();
        changes.iter().for_each(|(family, choice)| choices[*family] = choice.clone());
        choices
    }

    /// Builds with as many of the changes as compile and give right results, found by halving, and rejects the others.
    fn admit(&mut self, changes: Changes) -> Option<(Changes, Module, Runner)> {
        let (mut admitted, mut built, mut waiting) = (Changes::new(), None, vec![changes]);
        while let Some(mut some) = waiting.pop().filter(|some| !some.is_empty() && !self.clock.is_interrupted()) {
            let module = self.lab.build(&self.choices(&[&admitted[..], &some].concat()));
            match module.and_then(|module| Ok((self.lab.start(&module)?, module))) {
                Ok(good) => {
                    admitted.append(&mut some);
                    built = Some(good);
                }
                Err(_) if some.len() > 1 || self.clock.is_interrupted() => {
                    waiting.extend([some.split_off(some.len() / 2), some])
                }
                Err(failure) => self.reject(some.swap_remove(0), &failure),
            }
        }
        built.map(|(runner, module)| (admitted, module, runner))
    }

    fn reject(&mut self, (number, choice): (usize, Choice), failure: &Failure) {
        let (family, record) = (&self.lab.subject.families[number], &mut self.records[number]);
        if let (0, Failure::Error(error) | Failure::Run(error, _)) = (record.rejections(), failure) {
            let reason = error.diagnostics.first().map_or("", |first| &first.message);
            self.clock.tell(&format!("{}: rejected {}: {reason}", family.name(), summary::sizes(family, &choice)));
        }
        record.trials.retain(|(tried, _)| *tried != choice);
        record.trials.push((choice, None));
    }

    /// Both get new contexts, so that no lucky place in memory favours the incumbent every time.
    fn race(
        &self,
        incumbent: &Module,
        challenger: Runner,
        rounds: RangeInclusive<usize>,
        time: Duration,
    ) -> Result<Race> {
        Race::run(self.lab, self.clock, [self.lab.start(incumbent)?, challenger], true, rounds, time)
    }

    /// What `pick` gives for these families, but for only one of those that share a kernel, and so its time.
    fn separable(&mut self, families: Vec<usize>, pick: fn(&mut Record, &Family) -> Option<Choice>) -> Changes {
        let (all, mut changes) = (&self.lab.subject.families, Changes::new());
        for number in families {
            if !changes.iter().any(|&(other, _)| all[number].shares_a_kernel(&all[other])) {
                changes.extend(pick(&mut self.records[number], &all[number]).map(|choice| (number, choice)));
            }
        }
        changes
    }

    /// Times one new candidate for each costly family. Returns whether there was any.
    fn screen(&mut self) -> Result<bool> {
        let began = Instant::now();
        let mut costly = self.costly();
        costly.sort_by_key(|&family| self.records[family].trials.len());
        let changes = self.separable(costly, Record::next);
        if changes.is_empty() {
            return Ok(false);
        }
        let timed: usize = self.records.iter().map(|record| record.trials.len()).sum();
        self.clock.show(format!("{} timed; trying {} more", counted(timed, "candidate"), changes.len()));
        let Some((changes, _, runner)) = self.admit(changes) else { return Ok(true) };
        let race = self.race(&self.incumbent, runner, 2..=7, began.elapsed())?;
        for (family, choice) in changes {
            let (record, ratio) = (&mut self.records[family], race.compare(|times| times.own[family]).ratio);
            if choice == Choice::Default || ratio < record.hopeful.as_ref().map_or(MARGIN, |(_, best)| *best) {
                record.hopeful = Some((choice.clone(), ratio));
            }
            record.trials.push((choice, Some(ratio)));
        }
        Ok(true)
    }

    fn confirm(&mut self) -> Result<()> {
        while !self.clock.is_interrupted() && self.records.iter().any(|record| record.hopeful.is_some()) {
            let all = (0..self.records.len()).collect();
            let changes = self.separable(all, |record, _| Some(record.hopeful.take()?.0));
            self.confirm_together(changes)?;
        }
        Ok(())
    }

    fn confirm_together(&mut self, changes: Changes) -> Result<()> {
        let began = Instant::now();
        self.clock.show(format!("confirming {}", counted(changes.len(), "candidate")));
        let Some((changes, module, runner)) = self.admit(changes) else { return Ok(()) };
        let race = self.race(&self.incumbent, runner, 7..=21, 4 * began.elapsed())?;
        let own = |family: usize| race.compare(|times| times.own[family]);
        let is_winner = |(family, choice): &(usize, Choice)| {
            let Comparison { ratio, wins, .. } = own(*family);
            let is_faster =
                ratio <= MARGIN && wins >= FEWEST_WINS && race.compare(|times| times.with_next[*family]).ratio < 1.0;
            // In a tie the default is better: it needs no entry, and improves with the compiler.
            is_faster || (*choice == Choice::Default && ratio <= 1.0 / MARGIN)
        };
        let winners: Changes = changes.iter().filter(|change| is_winner(change)).cloned().collect();
        let admitted = match winners.len() == changes.len() {
            true => Some((winners, module)),
            false => self.admit(winners).map(|(winners, module, _)| (winners, module)),
        };
        let Some((winners, module)) = admitted.filter(|_| !self.clock.is_interrupted()) else { return Ok(()) };
        self.incumbent = module;
        for (number, choice) in winners {
            let (family, record, ratio) =
                (&self.lab.subject.families[number], &mut self.records[number], own(number).ratio);
            self.clock.tell(&format!(
                "{}: {ratio:.2} of the time with {}",
                family.name(),
                summary::sizes(family, &choice)
            ));
            (record.best, record.ratio) = (choice, record.ratio * ratio);
        }
        Ok(())
    }

    /// Compares whole calls: the start with the default, and the faster of those with the best choices.
    fn judge(&mut self) -> Result<(Kept, f64)> {
        let (lab, mut challengers) = (self.lab, Vec::new());
        self.clock.show("comparing whole calls".into());
        let reached = || lab.subject.families.iter().zip(&self.records).filter(|(_, record)| record.start_ms > 0.0);
        if reached().any(|(family, _)| !family.starts_as_default()) {
            // The program's own constraints may exclude the default sizes.
            challengers.extend(lab.build(&self.fallbacks()).ok().map(|module| (Kept::Default, module)));
        }
        let bests = || reached().map(|(family, record)| (family, &record.best));
        let is_default = bests()
            .all(|(family, best)| *best == Choice::Default || (*best == Choice::Start && family.starts_as_default()));
        if !is_default && bests().any(|(_, best)| *best != Choice::Start) {
            challengers.push((Kept::Tuned, self.incumbent.clone()));
            self.measure_gains()?;
        }
        let time = self.clock.left() / challengers.len().max(1) as u32;
        let (mut kept, mut champion, mut total) = (Kept::Start, lab.first.clone(), 1.0);
        for (name, module) in challengers {
            let Ok(challenger) = lab.start(&module) else { continue };
            let race = Race::run(lab, self.clock, [lab.start(&champion)?, challenger], false, 7..=101, time)?;
            let Comparison { ratio, wins, .. } = race.compare(|times| times.whole);
            if ratio <= WHOLE_MARGIN && wins >= FEWEST_WHOLE_WINS {
                (kept, champion, total) = (name, module, total * ratio);
            }
        }
        Ok((kept, total))
    }

    /// The ratios that chose the winners flatter them, so those for the report are taken anew.
    fn measure_gains(&mut self) -> Result<()> {
        let race = self.race(&self.lab.first, self.lab.start(&self.incumbent)?, 3..=15, self.clock.left() / 4)?;
        self.start_ms = race.compare(|times| times.whole).incumbent_ms;
        for (family, record) in self.records.iter_mut().enumerate() {
            let Comparison { incumbent_ms, ratio, .. } = race.compare(|times| times.own[family]);
            (record.start_ms, record.ratio) = (incumbent_ms, ratio);
        }
        Ok(())
    }
}
