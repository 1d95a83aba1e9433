//! The attributes of tree ensembles, in their two forms.

use super::forest::{ABOVE, BELOW, Forest, Fork, MISSING, SAME};
use super::{
    TRANSFORMS, classified, classifier, examples, finished, ints, numbers, op, optional_numbers, transformed, vector,
};
use crate::onnx::emit::scalar::ADD;
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{Node, bail, ensure, missing};
use crate::onnx::ops::OnnxOp;
use tilery_ir::{Error, HashMap, HashSet, Result};

pub const OPS: &[OnnxOp] = &[
    op("TreeEnsemble", ensemble)
        .with(
            "aggregate_function leaf_targetids leaf_weights membership_values n_targets nodes_falseleafs \
             nodes_falsenodeids nodes_featureids nodes_hitrates nodes_missing_value_tracks_true nodes_modes \
             nodes_splits nodes_trueleafs nodes_truenodeids post_transform tree_roots",
        )
        .limited("No PROBIT."),
    classifier("TreeEnsembleClassifier", classify)
        .with(
            "base_values base_values_as_tensor class_ids class_nodeids class_treeids class_weights \
             class_weights_as_tensor classlabels_int64s nodes_falsenodeids nodes_featureids nodes_hitrates \
             nodes_hitrates_as_tensor nodes_missing_value_tracks_true nodes_modes nodes_nodeids nodes_treeids \
             nodes_truenodeids nodes_values nodes_values_as_tensor post_transform",
        )
        .limited("No strings or PROBIT."),
    op("TreeEnsembleRegressor", regress)
        .with(
            "aggregate_function base_values base_values_as_tensor n_targets nodes_falsenodeids nodes_featureids \
             nodes_hitrates nodes_hitrates_as_tensor nodes_missing_value_tracks_true nodes_modes nodes_nodeids \
             nodes_treeids nodes_truenodeids nodes_values nodes_values_as_tensor post_transform target_ids \
             target_nodeids target_treeids target_weights target_weights_as_tensor",
        )
        .limited("No PROBIT."),
];

/// In the order of their numbers.
const MODES: [(&str, i64); 7] = [
    ("BRANCH_LEQ", BELOW | SAME),
    ("BRANCH_LT", BELOW),
    ("BRANCH_GTE", ABOVE | SAME),
    ("BRANCH_GT", ABOVE),
    ("BRANCH_EQ", SAME),
    ("BRANCH_NEQ", BELOW | ABOVE | MISSING),
    ("BRANCH_MEMBER", SAME),
];
const MEMBER: usize = 6;

/// Lists of `count` entries each.
fn columns<const N: usize>(n: &Node, prefix: &str, names: [&str; N], count: usize) -> Result<[Vec<i64>; N]> {
    let mut lists = names.map(|_| Vec::new());
    for (list, name) in lists.iter_mut().zip(names) {
        *list = ints(n, &format!("{prefix}_{name}"))?;
        ensure!(list.len() == count, "'{prefix}_{name}' must have {count} entries, not {}", list.len());
    }
    Ok(lists)
}

/// For each node, the outcome that a missing feature adds to those that pass.
fn missing_outcomes(n: &Node, count: usize) -> Result<Vec<i64>> {
    let mut flags = n.ints("nodes_missing_value_tracks_true")?.unwrap_or_default();
    flags.resize(count, 0);
    Ok(flags.into_iter().map(|flag| if flag == 0 { 0 } else { MISSING }).collect())
}

fn numbered<T: Copy>(choices: &[T], number: i64, what: &str) -> Result<T> {
    choices.get(number as usize).copied().ok_or_else(|| Error::new(format!("the {what} {number} is not supported")))
}

/// The early form, in which a node is named by its tree and its number there. `prefix` starts the names of the votes.
fn named_forest(e: &Emitter, n: &Node, prefix: &str) -> Result<Forest> {
    let (thresholds, modes) =
        (numbers(e, n, "nodes_values")?, n.texts("nodes_modes")?.ok_or_else(|| missing("nodes_modes"))?);
    ensure!(modes.len() == thresholds.len(), "it has {} modes for {} nodes", modes.len(), thresholds.len());
    let [trees, names, features, firsts, seconds] =
        columns(n, "nodes", ["treeids", "nodeids", "featureids", "truenodeids", "falsenodeids"], modes.len())?;
    let places: HashMap<(i64, i64), usize> = trees.iter().copied().zip(names).zip(0..).collect();
    let place = |tree, name| {
        places.get(&(tree, name)).copied().ok_or_else(|| Error::new(format!("the tree {tree} has no node {name}")))
    };
    let (mut forest, mut seen) = (Forest::default(), HashSet::default());
    for (index, (mode, absent)) in modes.iter().zip(missing_outcomes(n, modes.len())?).enumerate() {
        forest.roots.extend(seen.insert(trees[index]).then_some(index));
        forest.forks.push(match MODES[..MEMBER].iter().find(|known| known.0 == *mode) {
            Some((_, passes)) => {
                let children = Some([place(trees[index], firsts[index])?, place(trees[index], seconds[index])?]);
                Fork { feature: features[index], threshold: thresholds[index], passes: passes | absent, children }
            }
            None if *mode == "LEAF" => Fork::default(),
            None => bail!("the mode '{mode}' is not supported"),
        });
    }
    let weights = numbers(e, n, &format!("{prefix}_weights"))?;
    let [trees, names, targets] = columns(n, prefix, ["treeids", "nodeids", "ids"], weights.len())?;
    for (index, weight) in weights.into_iter().enumerate() {
        forest.votes.push((place(trees[index], names[index])?, targets[index], weight));
    }
    Ok(forest)
}

fn based_scores(e: &mut Emitter, n: &Node, forest: &Forest, targets: i64, aggregate: &str) -> Result<Tensor> {
    let x = examples(e, n.input(0)?)?;
    let scores = forest.scores(e, &x, targets, aggregate)?;
    let Some(bases) = optional_numbers(e, n, "base_values")?.filter(|bases| !bases.is_empty()) else {
        return Ok(scores);
    };
    let bases = vector(e, &bases, x.element);
    let bases = e.require_shape(&bases, &[targets.into()], "the base values")?;
    e.combine(ADD, &scores, &bases)
}

fn regress(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (forest, aggregate) =
        (named_forest(e, n, "target")?, n.choice("aggregate_function", &["SUM", "AVERAGE", "MIN", "MAX"])?);
    let scores = based_scores(e, n, &forest, n.required_int("n_targets")?, aggregate)?;
    finished(e, n, &scores)
}

/// Of two classes, the trees may score only the second: as a chance if no weight is negative, and else as a margin.
fn classify(e: &mut Emitter, n: &Node) -> Result<Vec<Tensor>> {
    let (mut forest, labels) = (named_forest(e, n, "class")?, ints(n, "classlabels_int64s")?);
    if labels.len() != 2 || forest.votes.iter().any(|vote| vote.1 != forest.votes[0].1) {
        let scores = based_scores(e, n, &forest, labels.len() as i64, "SUM")?;
        return classified(e, n, &scores, &labels);
    }
    forest.votes.iter_mut().for_each(|vote| vote.1 = 0);
    let is_chance = forest.votes.iter().all(|vote| vote.2 >= 0.0) && n.choice("post_transform", &TRANSFORMS)? == "NONE";
    let second = based_scores(e, n, &forest, 1, "SUM")?;
    let first = e.formula(&[&second], second.element, |x| if is_chance { 1.0 - x[0] } else { -x[0] })?;
    let scores = e.concat(&[&first, &second], 1)?;
    classified(e, n, &scores, &labels)
}

/// The later form, with the leaves apart from the forks. A test for a set becomes a chain of tests for its members.
fn indexed_forest(e: &Emitter, n: &Node) -> Result<Forest> {
    let (thresholds, modes, weights) =
        (numbers(e, n, "nodes_splits")?, numbers(e, n, "nodes_modes")?, numbers(e, n, "leaf_weights")?);
    let (count, members) = (thresholds.len(), optional_numbers(e, n, "membership_values")?.unwrap_or_default());
    ensure!(modes.len() == count, "it has {} modes for {count} nodes", modes.len());
    let [features, firsts, first_leaves, seconds, second_leaves] =
        columns(n, "nodes", ["featureids", "truenodeids", "trueleafs", "falsenodeids", "falseleafs"], count)?;
    let [targets] = columns(n, "leaf", ["targetids"], weights.len())?;
    let place = |index: i64, is_leaf: i64| {
        let (start, length) = if is_leaf == 0 { (0, count) } else { (count, weights.len()) };
        ensure!((0..length as i64).contains(&index), "a tree names a node that it does not have");
        Ok(start + index as usize)
    };
    let (mut forks, mut sets) = (vec![Fork::default(); count + weights.len()], members.split(|member| member.is_nan()));
    for (index, absent) in missing_outcomes(n, count)?.into_iter().enumerate() {
        let (first, mut second) =
            (place(firsts[index], first_leaves[index])?, place(seconds[index], second_leaves[index])?);
        let (feature, passes) = (features[index], numbered(&MODES, modes[index] as i64, "mode")?.1 | absent);
        let tests =
            if modes[index] as usize == MEMBER { sets.next().unwrap_or_default() } else { &thresholds[index..=index] };
        let Some((&threshold, others)) = tests.split_first() else { bail!("the node {index} has no members") };
        for &threshold in others {
            forks.push(Fork { feature, threshold, passes, children: Some([first, second]) });
            second = forks.len() - 1;
        }
        forks[index] = Fork { feature, threshold, passes, children: Some([first, second]) };
    }
    let roots = ints(n, "tree_roots")?.into_iter().map(|root| place(root, 0)).collect::<Result<_>>()?;
    let votes = (0..weights.len()).map(|leaf| (count + leaf, targets[leaf], weights[leaf])).collect();
    Ok(Forest { forks, roots, votes })
}

fn ensemble(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, forest) = (examples(e, n.float_input(0)?)?, indexed_forest(e, n)?);
    let aggregate = numbered(&["AVERAGE", "SUM", "MIN", "MAX"], n.int("aggregate_function", 1)?, "aggregate function")?;
    let scores = forest.scores(e, &x, n.required_int("n_targets")?, aggregate)?;
    let scores = transformed(e, &scores, numbered(&TRANSFORMS, n.int("post_transform", 0)?, "transform")?)?;
    e.cast(&scores, n.input(0)?.element)
}
