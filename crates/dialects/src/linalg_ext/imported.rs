//! The ops of `iree_linalg_ext` that programs bring, and that the input pipeline spells out with others.

use super::verify::{elements, have_rank, holds_integers, region_fits, takes_tensors};
use super::{axis, structured};
use crate::linalg::{INS_OUTS, MAPS, STRUCTURED_OPERANDS, inputs, outputs};
use tilery_ir::definition::{ANY, AttrKind, AttrSpec, INDEX, Port, TENSOR, Verdict, attr, many, one, optional};
use tilery_ir::{AffineMap, Attr, DYNAMIC, Ir, Op, OpDef, ParametricDef, Type, Value, ensure};

pub(super) static SPLIT_MAPPING: ParametricDef =
    ParametricDef::new("iree_linalg_ext.split_reduction_mapping", "Says that a loop's trips are parts of a reduction")
        .params(&[attr("dimension", AttrKind::I64)])
        .format("`<` $dimension `>`");

const RESULTS: &[Port] = &[many("results", TENSOR)];

const fn attention(name: &'static str, summary: &'static str) -> OpDef {
    const ATTRS: &[AttrSpec] = &[attr("indexing_maps", MAPS)];
    structured(name, summary)
        .attrs(ATTRS)
        .format("attr-dict custom<InsOuts>() $region `->` type($results)")
        .verify(verify_attention)
}

crate::define_ops! { OPS:
    /// A second input gives the positions. What the outputs hold takes part, after the input's elements.
    TOP_K = structured("iree_linalg_ext.topk", "The elements that a sort would put first, and their positions")
        .attrs(&[attr("dimension", AttrKind::I64)])
        .format("attr-dict `dimension` `(` $dimension `)` custom<InsOuts>() $region `->` type($results)")
        .verify(|ir, op| verify_selection(ir, op, 0));
    /// A second input gives the positions. The region says whether an element beats the best so far.
    ARG_COMPARE = structured("iree_linalg_ext.arg_compare", "The best element along an axis, and its position")
        .operands(&[many("inputs", ANY), many("outputs", ANY), optional("index_base", INDEX)])
        .attrs(&[attr("dimension", AttrKind::I64)])
        .format("attr-dict `dimension` `(` $dimension `)` custom<InsOuts>() \
                 (`index_base` `(` $index_base^ `:` type($index_base) `)`)? $region `->` type($results)")
        .verify(|ir, op| verify_selection(ir, op, 1));
    /// The inputs are the source and the indices. The output is `[batch..., window...]`, as a scatter's updates are.
    GATHER = OpDef::new("iree_linalg_ext.gather", "Windows of a tensor, at places that a tensor holds")
        .pure()
        .operands(STRUCTURED_OPERANDS)
        .results(RESULTS)
        .attrs(&[attr("dimension_map", AttrKind::I64Array)])
        .format("attr-dict `dimension_map` `=` $dimension_map custom<InsOuts>() `->` type($results)")
        .directives(&[INS_OUTS])
        .verify(verify_gather);
    /// The inputs are the stage, and perhaps the two parts of its roots of unity. The outputs are the two parts.
    FFT = OpDef::new("iree_linalg_ext.fft", "One stage of butterflies of a Fourier transform along the last axis")
        .pure()
        .operands(STRUCTURED_OPERANDS)
        .results(RESULTS)
        .format("attr-dict custom<InsOuts>() `:` type($results)")
        .directives(&[INS_OUTS])
        .verify(verify_fft);
    /// The inputs are queries, keys, values, a scale and perhaps a mask. The region changes each score.
    ATTENTION = attention("iree_linalg_ext.attention", "Values weighted by the softmax of scores");
    /// The outputs are the weighted values, the largest scores and the sums of the weights, which it carries on.
    ONLINE_ATTENTION = attention("iree_linalg_ext.online_attention", "Attention without its final division");
    LOOP_INDEX = OpDef::new("iree_linalg_ext.index", "The position along one of an attention's loops")
        .results(&[one("result", INDEX)])
        .attrs(&[attr("dim", AttrKind::I64)])
        .format("$dim attr-dict `:` type($result)")
        .verify(|ir, op| {
            let is_attention = |&outer: &Op| ir.is(outer, &ATTENTION) || ir.is(outer, &ONLINE_ATTENTION);
            let loops = ir.ancestors(op).find(is_attention).and_then(|outer| Some(maps(ir, outer).first()?.dims));
            let dim = ir.int_attr(op, "dim").unwrap_or(-1);
            ensure!((0..loops.unwrap_or(0) as i64).contains(&dim), "needs to name a loop of an attention around it");
            Ok(())
        });
}

/// An attention's map for each operand.
pub fn maps(ir: &Ir, op: Op) -> Vec<AffineMap> {
    let listed = ir.attr(op, "indexing_maps").and_then(Attr::as_array).unwrap_or_default();
    listed.iter().filter_map(Attr::as_map).cloned().collect()
}

/// How many of the first axes of a gather's indices are its batch. A depth of 1 may have no axis.
pub fn gather_batch_rank(ir: &Ir, op: Op) -> usize {
    let (shape, depth) = (ir.ty(ir.operand(op, 1)).shape(), ir.array_attr(op, "dimension_map").len());
    shape.len() - usize::from(shape.last().is_some_and(|&last| last == 1 || depth != 1))
}

fn agree(first: &[i64], second: &[i64]) -> bool {
    first.len() == second.len() && first.iter().zip(second).all(|(&a, &b)| a == b || a == DYNAMIC || b == DYNAMIC)
}

fn gives_its_outputs(ir: &Ir, op: Op) -> Verdict {
    ensure!(ir.types(ir.results(op)) == ir.types(outputs(ir, op)), "needs a result like each output");
    Ok(())
}

/// The outputs lack `dropped` axes of the input.
fn verify_selection(ir: &Ir, op: Op, dropped: usize) -> Verdict {
    let (&[values, ref given @ ..], &[kept, positions]) = (inputs(ir, op), outputs(ir, op)) else {
        return Err("needs an input, and outputs for the values and for their positions".into());
    };
    ensure!(inputs(ir, op).iter().all(|&input| ir.ty(input).is_tensor()), "takes only ranked tensors");
    gives_its_outputs(ir, op)?;
    let (rank, along) = (ir.ty(values).rank(), axis(ir, op));
    ensure!(along < rank, "needs a dimension that is below its rank, {rank}");
    have_rank(ir, &[kept, positions], rank - dropped, "outputs")?;
    holds_integers(ir, positions, "positions")?;
    let like_input = |&given: &Value| *ir.ty(given) == ir.ty(values).with_element(ir.ty(positions).element().clone());
    ensure!(given.len() < 2 && given.iter().all(like_input), "takes at most one position for each element");
    let across = |tensor: Value| {
        let mut shape = ir.ty(tensor).shape().to_vec();
        shape.drain(along..along + shape.len() + 1 - rank);
        shape
    };
    let fits = agree(&across(values), &across(kept)) && agree(ir.ty(kept).shape(), ir.ty(positions).shape());
    ensure!(fits, "has operands whose sizes do not agree");
    let types = elements(ir, &[values, kept]);
    ensure!(types[0] == types[1], "needs an output with the elements of its input");
    region_fits(ir, op, &types, &[Type::I1])
}

fn verify_gather(ir: &Ir, op: Op) -> Verdict {
    takes_tensors(ir, op)?;
    let (&[source, indices], &[output]) = (inputs(ir, op), outputs(ir, op)) else {
        return Err("needs a source, indices and one output, and takes no mask".into());
    };
    holds_integers(ir, indices, "indices")?;
    let (rank, batch_rank) = (ir.ty(source).rank(), gather_batch_rank(ir, op));
    let map = ir.array_attr(op, "dimension_map");
    let is_new = |(number, axis): (usize, &i64)| (0..rank as i64).contains(axis) && !map[..number].contains(axis);
    ensure!(map.iter().enumerate().all(is_new), "needs a dimension_map of distinct axes of its source");
    let (batch, depth) = ir.ty(indices).shape().split_at(batch_rank);
    ensure!(*depth.first().unwrap_or(&1) == map.len() as i64, "needs a coordinate for each axis of its dimension_map");
    let shape = ir.ty(output).shape();
    ensure!(
        (batch_rank..=batch_rank + rank).contains(&shape.len()) && agree(batch, &shape[..batch_rank]),
        "needs an output with the batch axes of its indices, and then at most {rank} more"
    );
    ensure!(ir.ty(source).element() == ir.ty(output).element(), "needs an output with the elements of its source");
    Ok(())
}

fn verify_fft(ir: &Ir, op: Op) -> Verdict {
    let (&[stage, ref roots @ ..], &[real, imaginary]) = (inputs(ir, op), outputs(ir, op)) else {
        return Err("needs a stage, and outputs for the real and the imaginary parts".into());
    };
    gives_its_outputs(ir, op)?;
    let ty = ir.ty(real);
    ensure!(ty == ir.ty(imaginary) && ty.rank() > 0 && ty.element().is_float(), "needs two like tensors of floats");
    ensure!(ir.ty(stage).is_index(), "needs a stage that is an index");
    let is_row = |&root: &Value| ir.ty(root).rank() == 1 && ir.ty(root).element() == ty.element();
    ensure!(matches!(roots.len(), 0 | 2) && roots.iter().all(is_row), "takes no roots, or a row for each part");
    Ok(())
}

fn verify_attention(ir: &Ir, op: Op) -> Verdict {
    let (ins, outs, maps) = (inputs(ir, op), outputs(ir, op), maps(ir, op));
    let wanted = if ir.is(op, &ATTENTION) { 1 } else { 3 };
    ensure!(matches!(ins.len(), 4 | 5), "needs queries, keys, values, a scale and perhaps a mask");
    ensure!(outs.len() == wanted, "needs {wanted} outputs");
    gives_its_outputs(ir, op)?;
    ensure!(maps.len() == ins.len() + outs.len(), "needs an indexing map for each operand");
    let mut sizes = vec![DYNAMIC; maps[0].dims];
    for (number, (&operand, map)) in ir.operands(op).iter().zip(&maps).enumerate() {
        let (ty, is_mask) = (ir.ty(operand), number == 4 && ins.len() == 5);
        ensure!(ty.is_tensor() == (number != 3), "needs a scale that is a scalar, and else tensors");
        ensure!(ty.element().is_float() || (is_mask && ty.element().is_int()), "needs operands of floats");
        ensure!(map.dims == sizes.len() && map.results.len() == ty.rank(), "needs map {number} to fit its operand");
        for (expr, &size) in map.results.iter().zip(ty.shape()) {
            let known = &mut sizes[expr.as_dim().ok_or("needs maps that only pick loops")?];
            ensure!(agree(&[*known], &[size]), "has operands whose sizes do not agree");
            *known = size.max(*known);
        }
    }
    let has = |map: &AffineMap, dim| map.results.iter().any(|expr| expr.as_dim() == Some(dim));
    let is_known = |dim| maps[..3].iter().any(|map| has(map, dim));
    ensure!((0..sizes.len()).all(is_known), "needs each loop to be an axis of its queries, keys or values");
    let score = ir.child_blocks(op).next().and_then(|body| ir.args(body).first()).map(|&score| ir.ty(score).clone());
    let score = [score.filter(Type::is_float).ok_or("needs its region to take a float")?];
    region_fits(ir, op, &score, &score)
}
