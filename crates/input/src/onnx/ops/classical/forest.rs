//! Decision trees as tables. Every example takes as many steps in every tree as the deepest has, and stays at a leaf.

use crate::onnx::element::Element;
use crate::onnx::emit::scalar::{EQUAL, GREATER, LESS, UNEQUAL};
use crate::onnx::emit::{Emitter, Reduction, Tensor};
use crate::onnx::node::ensure;
use tilery_dialects::arith::ANDI;
use tilery_ir::Result;

/// The outcomes of comparing a feature with a threshold, as bits.
pub const BELOW: i64 = 1;
pub const SAME: i64 = 2;
pub const ABOVE: i64 = 4;
pub const MISSING: i64 = 8;

const STEPS_PER_KERNEL: usize = 12;
const MOST_VOTES: usize = 1 << 28;

#[derive(Clone, Default)]
pub struct Fork {
    pub feature: i64,
    pub threshold: f64,
    /// The outcomes that lead to the first child.
    pub passes: i64,
    /// Absent at a leaf.
    pub children: Option<[usize; 2]>,
}

#[derive(Default)]
pub struct Forest {
    pub forks: Vec<Fork>,
    pub roots: Vec<usize>,
    /// A leaf, a target and the weight that the one gives to the other.
    pub votes: Vec<(usize, i64, f64)>,
}

impl Forest {
    fn depth(&self) -> Result<usize> {
        let (mut level, mut depth) = (self.roots.clone(), 0);
        loop {
            ensure!(level.iter().all(|&fork| fork < self.forks.len()), "a tree names a node that it does not have");
            level = level.iter().filter_map(|&fork| self.forks[fork].children).flatten().collect();
            if level.is_empty() {
                return Ok(depth);
            }
            level.sort_unstable();
            level.dedup();
            depth += 1;
            ensure!(depth <= self.forks.len(), "a tree has a cycle");
        }
    }

    /// The leaf that each example reaches in each tree.
    fn leaves(&self, e: &mut Emitter, x: &Tensor) -> Result<Tensor> {
        for feature in
            [self.forks.iter().map(|fork| fork.feature).min(), self.forks.iter().map(|fork| fork.feature).max()]
                .into_iter()
                .flatten()
        {
            ensure!((0..1 << 31).contains(&feature), "a tree cannot read the feature {feature}");
            e.require_at_most(&(feature + 1).into(), &x.dims[1], &format!("its input lacks the feature {feature}"))?;
        }
        let row = |(own, fork): (usize, &Fork)| {
            let [first, second] = fork.children.unwrap_or([own; 2]);
            [fork.feature, fork.passes, first as i64, second as i64]
        };
        let (count, rows) = (self.forks.len() as i64, self.forks.iter().enumerate().flat_map(row).collect::<Vec<_>>());
        let (table, thresholds) =
            (e.int_table(&rows, &[count, 4]), self.forks.iter().map(|fork| fork.threshold).collect::<Vec<_>>());
        let thresholds = e.float_table(&thresholds, &[count], x.element);
        let roots =
            e.int_table(&self.roots.iter().map(|&root| root as i64).collect::<Vec<_>>(), &[self.roots.len() as i64]);
        let (dims, depth) = ([x.dims[0].clone(), roots.dims[0].clone()], self.depth()?);
        let starts = e.expand(&roots, &dims);
        Ok((0..depth).step_by(STEPS_PER_KERNEL).fold(starts, |reached, done| {
            e.tabulate(&dims, Element::I64, |p| {
                let step = |fork, _| {
                    let entry = |column| p.read_int(&table, &[fork, column]);
                    let (value, threshold) =
                        (p.element(x, &[p.at[0], entry(p.int(0))]), p.element(&thresholds, &[fork]));
                    let outcomes = [(LESS, BELOW), (EQUAL, SAME), (GREATER, ABOVE)];
                    let outcome = outcomes.into_iter().fold(p.int(MISSING), |otherwise, (comparison, outcome)| {
                        p.flag(|b| comparison.apply(b, x.element, value, threshold)).int(outcome, otherwise)
                    });
                    entry(outcome.with(&ANDI, entry(p.int(1))).is(UNEQUAL, 0).int(2, 3))
                };
                (done..depth).take(STEPS_PER_KERNEL).fold(p.read_int(&reached, &p.at), step).to(Element::I64)
            })
        }))
    }

    /// The votes for each example and target, as their `SUM`, `AVERAGE`, `MIN` or `MAX`. With no vote it is zero.
    pub fn scores(&self, e: &mut Emitter, x: &Tensor, targets: i64, aggregate: &str) -> Result<Tensor> {
        let (reduction, none, merge): (_, _, fn(f64, f64) -> f64) = match aggregate {
            "MIN" => (Reduction::MIN, f64::INFINITY, f64::min),
            "MAX" => (Reduction::MAX, f64::NEG_INFINITY, f64::max),
            _ => (Reduction::SUM, 0.0, |sum, weight| sum + weight),
        };
        let size = self.forks.len().saturating_mul(targets as usize);
        ensure!((1..=MOST_VOTES).contains(&size), "it cannot have {} nodes and {targets} targets", self.forks.len());
        let mut weights = vec![none; size];
        for &(leaf, target, weight) in &self.votes {
            ensure!((0..targets).contains(&target), "the target {target} is out of range for {targets} targets");
            let entry = &mut weights[leaf * targets as usize + target as usize];
            *entry = merge(*entry, weight);
        }
        let (leaves, weights) =
            (self.leaves(e, x)?, e.float_table(&weights, &[self.forks.len() as i64, targets], x.element));
        let scores =
            e.fold_points([&[x.dims[0].clone(), targets.into()], &leaves.dims[1..]], x.element, reduction, |p| {
                p.element(&weights, &[p.read_int(&leaves, &[p.at[0], p.at[2]]), p.at[1]])
            });
        let divisor = if aggregate == "AVERAGE" { self.roots.len() as f64 } else { 1.0 };
        e.formula(&[&scores], x.element, |x| x[0].when(EQUAL, none, 0.0, x[0] / divisor))
    }
}
