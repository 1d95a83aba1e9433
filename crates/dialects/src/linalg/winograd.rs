//! The three transforms of a Winograd convolution, as programs from MLIR have them.

use super::{INS_OUTS, RESULT_TYPES};
use tilery_ir::definition::{AttrKind, TENSOR, Verdict, attr, one, same_as};
use tilery_ir::{DYNAMIC, Ir, Op, OpDef, ensure};

const fn transform(name: &'static str, summary: &'static str) -> OpDef {
    OpDef::new(name, summary)
        .pure()
        .operands(const { &[one("inputs", TENSOR), one("outputs", TENSOR)] })
        .attrs(const { &[attr("fmr", AttrKind::Enum(&["F_2_3", "F_4_3", "F_2_5"]))] })
        .results(const { &[one("result", same_as("outputs"))] })
        .format("attr-dict `fmr` `(` $fmr `)` custom<InsOuts>() custom<ResultTypes>(type($result))")
        .directives(const { &[INS_OUTS, RESULT_TYPES] })
        .verify(verify)
}

crate::define_ops! { WINOGRAD_OPS:
    FILTER_TRANSFORM = transform("linalg.winograd_filter_transform", "Transforms [F, H, W, C] to [H', W', C, F]");
    INPUT_TRANSFORM = transform(
        "linalg.winograd_input_transform",
        "Transforms overlapping tiles of [N, H, W, C] to [H', W', rows, columns, N, C]",
    );
    OUTPUT_TRANSFORM = transform(
        "linalg.winograd_output_transform",
        "Transforms [H', W', rows, columns, N, F] back, and adds it to [N, H, W, F]",
    );
}

pub fn is_transform(ir: &Ir, op: Op) -> bool {
    WINOGRAD_OPS.contains(&ir.def(op))
}

/// Along the height and along the width: how many results a tile gives, and how many taps the filter has. Both are 1
/// along an axis that is not transformed.
pub fn results_and_taps(ir: &Ir, op: Op) -> [(i64, i64); 2] {
    let stated = [(2, 3), (4, 3), (2, 5)][ir.int_attr(op, "fmr").unwrap_or(0) as usize];
    let (plain, transformed) = plain_and_transformed(ir, op);
    let is_kept = |axis: usize| transformed[axis] == 1 || (ir.is(op, &FILTER_TRANSFORM) && plain[axis + 1] == 1);
    [0, 1].map(|axis| if is_kept(axis) { (1, 1) } else { stated })
}

fn plain_and_transformed(ir: &Ir, op: Op) -> (&[i64], &[i64]) {
    let [input, output] = [0, 1].map(|side| ir.ty(ir.operand(op, side)).shape());
    if ir.is(op, &OUTPUT_TRANSFORM) { (output, input) } else { (input, output) }
}

fn verify(ir: &Ir, op: Op) -> Verdict {
    let [input, output] = [0, 1].map(|side| ir.ty(ir.operand(op, side)));
    ensure!(input.element().is_float() && output.element().is_float(), "needs floats, but has {input} and {output}");
    let ((plain, transformed), is_filter) = (plain_and_transformed(ir, op), ir.is(op, &FILTER_TRANSFORM));
    let fits = |found: i64, wanted: i64| found == DYNAMIC || wanted == DYNAMIC || found == wanted;
    let spatial_axis_fits = |(axis, (results, taps)): (usize, (i64, i64))| {
        let overlap = if ir.is(op, &INPUT_TRANSFORM) { taps - 1 } else { 0 };
        let length = match transformed[2 + axis] {
            _ if is_filter => taps,
            DYNAMIC => DYNAMIC,
            tiles => tiles.saturating_mul(results).saturating_add(overlap),
        };
        let has_rest = ir.is(op, &INPUT_TRANSFORM) && length >= 0 && plain[1 + axis] > length;
        fits(transformed[axis], results + taps - 1) && (has_rest || fits(plain[1 + axis], length))
    };
    let [first, last] = if is_filter { [3, 2] } else { [4, 5] };
    let is_right = plain.len() == 4
        && transformed.len() == if is_filter { 4 } else { 6 }
        && fits(plain[0], transformed[first])
        && fits(plain[3], transformed[last])
        && results_and_taps(ir, op).into_iter().enumerate().all(spatial_axis_fits);
    ensure!(is_right, "cannot turn {input} into {output}");
    Ok(())
}
