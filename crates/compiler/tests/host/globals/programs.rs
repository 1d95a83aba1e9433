//! Makes random programs, in which updates of globals in place are common.

use super::model::{LENGTH, Program, Step, TENSORS};
use crate::random::Random;

/// How many values a scope has.
#[derive(Clone, Copy)]
struct Counts {
    tensors: usize,
    indices: usize,
}

pub fn generate(random: &mut Random) -> Program {
    let arguments = Counts { tensors: 1, indices: 1 };
    let (helper, _) = steps(random, arguments, 1, false);
    let (main, counts) = steps(random, arguments, 2, true);
    Program { helper, main, results: [0, 1].map(|_| random.below(counts.tensors)) }
}

fn steps(random: &mut Random, mut counts: Counts, depth: usize, may_call: bool) -> (Vec<Step>, Counts) {
    let mut made = Vec::new();
    for _ in 0..1 + 2 * depth + random.below(4) {
        let (global, next) = (random.below(TENSORS), counts.tensors);
        let ([tensor, source], index) = ([0, 1].map(|_| random.below(next)), random.below(counts.indices));
        let first_new = made.len();
        match random.below(if depth == 0 { 14 } else { 20 }) {
            0..=3 => made.extend([
                Step::Load { global },
                Step::Update { tensor: next, source, index },
                Step::Store { global, tensor: next + 1 },
            ]),
            4 | 5 => made.push(Step::Load { global }),
            6 => made.push(Step::Store { global, tensor }),
            7 => made.push(Step::Add { tensors: [tensor, source] }),
            8 => made.push(Step::Update { tensor, source, index }),
            9 => made.push(Step::Offset { index, by: random.below(LENGTH / 2) }),
            10 => made.push(Step::Read { tensor, at: random.below(LENGTH) }),
            11 => made.push(Step::Assert { index }),
            13 | 14 if may_call => made.push(Step::Call { tensor, index, recursive: random.percent(30) }),
            12..=14 => made.push(Step::Count),
            15 | 16 => {
                let [then, otherwise] = [0, 1].map(|_| steps(random, counts, depth - 1, may_call).0);
                made.push(Step::If { index, then, otherwise });
            }
            _ => {
                let inner = Counts { indices: counts.indices + 1, ..counts };
                made.push(Step::For { index, body: steps(random, inner, depth - 1, may_call).0 });
            }
        }
        for step in &made[first_new..] {
            counts.tensors += usize::from(matches!(step, Step::Load { .. } | Step::Add { .. } | Step::Update { .. }));
            counts.indices += usize::from(matches!(step, Step::Offset { .. } | Step::Read { .. }));
        }
    }
    (made, counts)
}
