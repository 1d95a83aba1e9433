//! The loops and indexing maps that named ops imply.

use super::table::REMAPPABLE;
use crate::linalg::{Generic, IteratorKind, inputs, outputs};
use tilery_ir::{AffineExpr, AffineMap, Attr, Ir, Op, Type, ensure};

/// Each window's letter, and those of the loops over its positions and over its taps.
const WINDOWS: [(char, char, char); 3] = [('D', 'd', 'z'), ('H', 'h', 'y'), ('W', 'w', 'x')];

#[derive(Clone, Copy)]
pub(super) enum Loops {
    /// As the table spells them.
    Einsum(&'static str),
    /// One for each axis of the result, unless the op has `indexing_maps`.
    Pointwise,
    /// Those of the op's `indexing_maps`.
    Mapped,
    Transpose,
    Broadcast,
    Reduce,
}

impl Loops {
    /// The op as a generic. A loop is a reduction if it does not index the first result.
    pub fn of(self, ir: &Ir, op: Op) -> Result<Generic, String> {
        let (inputs, outputs) = (inputs(ir, op).to_vec(), outputs(ir, op).to_vec());
        ensure!(!outputs.is_empty(), "needs an output");
        ensure!(matches!(self, Self::Reduce) || outputs.len() == 1, "needs one output");
        let rank = ir.ty(outputs[0]).rank();
        let given = ir.def(op).attrs.iter().find(|spec| spec.name == "indexing_maps");
        let given = given.and_then(|spec| ir.attr(op, spec.name)?.as_array());
        let maps: Vec<AffineMap> = match (self, given) {
            (_, Some(maps)) => maps.iter().filter_map(Attr::as_map).cloned().collect(),
            (Self::Einsum(text), _) => einsum(ir, op, text)?,
            (Self::Pointwise | Self::Mapped, _) => pointwise_maps(&ir.types(ir.operands(op))),
            (Self::Transpose, _) => {
                let order = axes(ir, op, "permutation", rank)?;
                let inverse = AffineMap::projection(rank, order).inverse();
                vec![inverse.ok_or("needs every axis in 'permutation'")?, AffineMap::identity(rank)]
            }
            (Self::Broadcast, _) => vec![without_dimensions(ir, op, rank)?, AffineMap::identity(rank)],
            (Self::Reduce, _) => {
                ensure!(inputs.len() == outputs.len(), "needs as many outputs as inputs");
                let rank = ir.ty(inputs[0]).rank();
                let kept = without_dimensions(ir, op, rank)?;
                [vec![AffineMap::identity(rank); inputs.len()], vec![kept; outputs.len()]].concat()
            }
        };
        let count = ir.operands(op).len();
        ensure!(maps.len() == count, "needs {} operands for its indexing maps, but has {count}", maps.len());
        let result = &maps[inputs.len()];
        let kind = |dim| if result.uses_dim(dim) { IteratorKind::Parallel } else { IteratorKind::Reduction };
        let generic = Generic { iterators: (0..result.dims).map(kind).collect(), inputs, outputs, maps };
        ensure!(generic.is_regular(), "needs each axis of its result to be a loop of its own");
        ensure!(!matches!(self, Self::Pointwise) || generic.is_elementwise(), "needs every loop to index its result");
        Ok(generic)
    }
}

/// The identity over the last operand's axes, for each operand that is not a scalar.
pub(super) fn pointwise_maps(operands: &[Type]) -> Vec<AffineMap> {
    let rank = operands.last().map_or(0, Type::rank);
    operands
        .iter()
        .map(|ty| AffineMap::projection(rank, 0..if ty.is_tensor() || ty.is_memref() { rank } else { 0 }))
        .collect()
}

fn axes(ir: &Ir, op: Op, name: &str, rank: usize) -> Result<Vec<usize>, String> {
    let listed = ir.array_attr(op, name);
    for (position, axis) in listed.iter().enumerate() {
        ensure!((0..rank as i64).contains(axis), "has {axis} in '{name}', but there are {rank} axes");
        ensure!(!listed[..position].contains(axis), "has {axis} twice in '{name}'");
    }
    Ok(listed.iter().map(|&axis| axis as usize).collect())
}

fn without_dimensions(ir: &Ir, op: Op, rank: usize) -> Result<AffineMap, String> {
    let left_out = axes(ir, op, "dimensions", rank)?;
    Ok(AffineMap::projection(rank, (0..rank).filter(|axis| !left_out.contains(axis))))
}

/// One positive number for each window; 1 if the op gives none.
fn steps(ir: &Ir, op: Op, name: &str, windows: usize) -> Result<Vec<i64>, String> {
    let Some(given) = ir.attr(op, name) else { return Ok(vec![1; windows]) };
    let steps = given.as_dense().filter(|dense| dense.len() == windows).and_then(|dense| dense.ints());
    steps
        .filter(|steps| steps.iter().all(|&step| step > 0))
        .ok_or_else(|| format!("needs '{name}' to be {windows} positive integers, but it is {given}"))
}

fn einsum(ir: &Ir, op: Op, text: &str) -> Result<Vec<AffineMap>, String> {
    let (sources, result) = text.split_once("->").expect("the table gives a result");
    let operands: Vec<&str> = sources.split(',').chain([result]).collect();
    let fixed = REMAPPABLE.iter().find(|(name, _)| *name == ir.name(op)).map_or("", |(_, order)| order);
    let mut loops = Vec::new();
    for letter in [fixed, result, operands[1]].concat().chars() {
        if !loops.contains(&letter) {
            loops.push(letter);
        }
    }
    let windows: Vec<_> = WINDOWS.into_iter().filter(|(window, ..)| text.contains(*window)).collect();
    let (strides, dilations) = (steps(ir, op, "strides", windows.len())?, steps(ir, op, "dilations", windows.len())?);
    let dim = |letter| AffineExpr::dim(loops.iter().position(|&known| known == letter).expect("each letter is a loop"));
    let expr = |letter| match windows.iter().position(|(window, ..)| *window == letter) {
        Some(at) => dim(windows[at].1) * strides[at] + dim(windows[at].2) * dilations[at],
        None => dim(letter),
    };
    Ok(operands.iter().map(|letters| AffineMap::new(loops.len(), letters.chars().map(expr))).collect())
}
