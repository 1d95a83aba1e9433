//! Batch normalisation, whose statistics have one element for each feature.

use super::verify::{axes, gives};
use super::{OPERANDS, RESULTS};
use tilery_ir::definition::{AttrKind, AttrSpec, Verdict, attr};
use tilery_ir::{Ir, Op, OpDef, ensure};

const ATTRS: &[AttrSpec] = &[
    attr("epsilon", AttrKind::Such("a float", |value| value.as_float().is_some())),
    attr("feature_index", AttrKind::I64),
];

const fn batch_norm(name: &'static str, summary: &'static str) -> OpDef {
    OpDef::new(name, summary).pure().operands(OPERANDS).results(RESULTS).attrs(ATTRS).verify(verify)
}

crate::define_ops! { OPS:
    BATCH_NORM_INFERENCE = batch_norm("stablehlo.batch_norm_inference", "Normalises by a given mean and variance");
    BATCH_NORM_TRAINING = batch_norm("stablehlo.batch_norm_training", "Normalises, and gives the mean and variance");
    BATCH_NORM_GRAD = batch_norm("stablehlo.batch_norm_grad", "The gradients of the input, the scale and the offset");
}

fn verify(ir: &Ir, op: Op) -> Verdict {
    let (operands, results) = (ir.types(ir.operands(op)), ir.types(ir.results(op)));
    let (takes, makes) = match ir.name(op) {
        "stablehlo.batch_norm_inference" => (5, 1),
        "stablehlo.batch_norm_training" => (3, 3),
        _ => (5, 3),
    };
    ensure!((operands.len(), results.len()) == (takes, makes), "needs {takes} operands and {makes} results");
    let input = &operands[0];
    ensure!(input.element().is_float(), "needs floats, but has {input}");
    let axis = axes(ir.int_attr(op, "feature_index").as_slice(), input.rank())?.0[0];
    let statistic = input.with_shape([input.shape()[axis]]);
    for (at, ty) in operands.iter().enumerate().skip(1) {
        let wanted = if at == 4 && ir.is(op, &BATCH_NORM_GRAD) { input } else { &statistic };
        gives(wanted, ty).map_err(|_| format!("needs operand #{at} to be {wanted}, but it is {ty}"))?;
    }
    gives(input, &results[0])?;
    results[1..].iter().try_for_each(|result| gives(&statistic, result))
}
