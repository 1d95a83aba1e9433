//! `Einsum`, as a chain of contractions of two operands each.

use super::{OnnxOp, op};
use crate::onnx::emit::{Emitter, Reduction, Tensor};
use crate::onnx::node::{Node, ensure, missing};
use std::collections::BTreeMap;
use tilery_dialects::symbolic::Size;
use tilery_ir::{AffineExpr, Result};

pub const OPS: &[OnnxOp] = &[op("Einsum", 12, einsum).with("equation")];

/// A letter, or for the axes under an ellipsis a negative number that counts from its end.
type Label = i64;

fn labels(term: &str, hidden: impl FnOnce(usize) -> usize) -> Result<Vec<Label>> {
    let (before, after) = term.split_once("...").unwrap_or((term, ""));
    ensure!(
        before.bytes().chain(after.bytes()).all(|byte| byte.is_ascii_alphabetic()),
        "'{term}' is not a list of axes"
    );
    let hidden = if term.contains("...") { hidden(before.len() + after.len()) as i64 } else { 0 };
    Ok(before.bytes().map(Label::from).chain(-hidden..0).chain(after.bytes().map(Label::from)).collect())
}

fn distinct(labels: impl IntoIterator<Item = Label>) -> Vec<Label> {
    labels.into_iter().fold(Vec::new(), |mut seen, label| {
        seen.extend(Some(label).filter(|label| !seen.contains(label)));
        seen
    })
}

fn reads(labels: &[Label], loops: &[Label]) -> Vec<AffineExpr> {
    labels.iter().filter_map(|label| loops.iter().position(|known| known == label)).map(AffineExpr::dim).collect()
}

fn einsum(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (inputs, equation) =
        (n.alike_from(0)?, n.text("equation")?.ok_or_else(|| missing("equation"))?.replace(' ', ""));
    let (left, right) = equation.split_once("->").map_or((&equation[..], None), |(left, right)| (left, Some(right)));
    ensure!(left.split(',').count() == inputs.len(), "'{equation}' is not about {} inputs", inputs.len());
    let (mut terms, mut sizes) = (Vec::new(), BTreeMap::<Label, Size>::new());
    for (term, input) in left.split(',').zip(&inputs) {
        let labels = labels(term, |letters| input.rank().saturating_sub(letters))?;
        ensure!(labels.len() == input.rank(), "'{term}' does not describe {} dimensions", input.rank());
        for (&label, size) in labels.iter().zip(&input.dims) {
            let joint = e.broadcast_size(sizes.get(&label).unwrap_or(size), size)?;
            sizes.insert(label, joint);
        }
        terms.push(labels);
    }
    let is_kept = |label: &Label| *label < 0 || terms.iter().flatten().filter(|other| *other == label).count() == 1;
    let wanted = match right {
        Some(right) => labels(right, |_| sizes.range(..0).count())?,
        None => sizes.keys().copied().filter(is_kept).collect(),
    };
    let is_sound = distinct(wanted.clone()) == wanted && wanted.iter().all(|label| sizes.contains_key(label));
    ensure!(is_sound, "the result of '{equation}' repeats an axis, or has one that no input has");
    let dims_of = |labels: &[Label]| labels.iter().map(|label| sizes[label].clone()).collect::<Vec<_>>();

    // Stretches broadcast axes and takes diagonals.
    let operand = |e: &mut Emitter, index: usize| {
        let (stretched, own) = (e.expand(inputs[index], &dims_of(&terms[index])), distinct(terms[index].clone()));
        (e.view(&stretched, &dims_of(&own), reads(&terms[index], &own)), own)
    };
    let (mut result, mut has) = operand(e, 0);
    for index in 1..inputs.len() {
        let (next, own) = operand(e, index);
        let both = distinct(has.iter().chain(&own).copied());
        let needed = wanted.iter().chain(terms[index + 1..].iter().flatten()).copied();
        let kept = distinct(needed.filter(|label| both.contains(label)));
        let loops = distinct(kept.iter().copied().chain(both));
        let factors = [(&result, reads(&has, &loops)), (&next, reads(&own, &loops))];
        result = e.contract(factors, &dims_of(&kept), loops.len() - kept.len(), next.element.widened());
        has = kept;
    }
    let summed: Vec<usize> = (0..has.len()).filter(|&axis| !wanted.contains(&has[axis])).collect();
    if !summed.is_empty() {
        result = e.reduce(&result, &summed, Reduction::SUM);
        has.retain(|label| wanted.contains(label));
    }
    let result = e.view(&result, &dims_of(&wanted), reads(&has, &wanted));
    e.cast(&result, inputs[0].element)
}
