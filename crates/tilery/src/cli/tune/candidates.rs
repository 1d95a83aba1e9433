//! What is known about one family of kernels, and which of its sizes to time next.

use tilery_compiler::tuning::{Assignment, Choice, Draws, Family};

/// One candidate in so many is drawn at random, to leave a local minimum.
const DRAW_EVERY: usize = 5;
const ATTEMPTS: usize = 20;
/// After so many, the model's results are too sensitive to this family's order of sums.
const MOST_REJECTIONS: usize = 4;

pub struct Record {
    pub best: Choice,
    /// The family's time in one call at the start, and the best choice's as a share of it.
    pub start_ms: f64,
    pub ratio: f64,
    /// The choice that did best since the last confirmation, and its time over the incumbent's.
    pub hopeful: Option<(Choice, f64)>,
    /// Each candidate, with its time over that of the best until then. One that was rejected has none.
    pub trials: Vec<(Choice, Option<f64>)>,
    draws: Draws,
}

impl Record {
    pub fn new(start_ms: f64, seed: u64) -> Self {
        Self { best: Choice::Start, start_ms, ratio: 1.0, hopeful: None, trials: Vec::new(), draws: Draws(seed) }
    }

    pub fn milliseconds(&self) -> f64 {
        self.start_ms * self.ratio
    }

    pub fn rejections(&self) -> usize {
        self.trials.iter().filter(|(_, ratio)| ratio.is_none()).count()
    }

    pub fn owes_the_default(&self, family: &Family) -> bool {
        !family.starts_as_default() && self.fallback() == Choice::Default && self.trials.is_empty()
    }

    /// The default, unless the inputs never reach the family: nothing then speaks against the sizes that it has.
    pub fn fallback(&self) -> Choice {
        if self.start_ms > 0.0 { Choice::Default } else { Choice::Start }
    }

    /// The default first, then the neighbours of the best, and their neighbours once those are used up.
    pub fn next(&mut self, family: &Family) -> Option<Choice> {
        if self.owes_the_default(family) {
            return Some(Choice::Default);
        } else if self.rejections() >= MOST_REJECTIONS {
            return None;
        }
        let timed = self.trials.iter().map(|(choice, _)| choice).chain([&Choice::Start, &Choice::Default]);
        let timed: Vec<&Assignment> = timed.filter_map(|choice| family.sizes(choice)).collect();
        let is_new = |sizes: &Assignment| !timed.contains(&sizes);
        let near = family.neighbours(family.sizes(&self.best).or(family.sizes(&Choice::Default))?);
        let draw = |draws: &mut Draws| (0..ATTEMPTS).filter_map(|_| family.draw(draws)).find(is_new);
        let drawn = ((self.trials.len() + 1).is_multiple_of(DRAW_EVERY)).then(|| draw(&mut self.draws)).flatten();
        let sizes = drawn.or_else(|| near.iter().find(|sizes| is_new(sizes)).cloned()).or_else(|| {
            let farther: Vec<Assignment> =
                near.iter().flat_map(|sizes| family.neighbours(sizes)).filter(is_new).collect();
            (!farther.is_empty()).then(|| farther[self.draws.below(farther.len())].clone())
        });
        sizes.or_else(|| draw(&mut self.draws)).map(Choice::Sizes)
    }
}
