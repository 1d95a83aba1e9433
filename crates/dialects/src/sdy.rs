//! Shardy's annotations, which say how JAX would spread tensors over devices. On one device they mean nothing.

use tilery_ir::definition::{ANY, AttrKind, attr, one, same_as};
use tilery_ir::{Dialect, OpDef, ParametricDef};

static MESH_AXES: ParametricDef = ParametricDef::verbatim("sdy.mesh", "The named axes of a grid of devices");
static SHARDING: ParametricDef = ParametricDef::verbatim("sdy.sharding", "How a tensor is spread over a mesh");
static SHARDINGS: ParametricDef = ParametricDef::verbatim("sdy.sharding_per_value", "A sharding for each result");
static RULE: ParametricDef = ParametricDef::verbatim("sdy.op_sharding_rule", "Which axes of an op can be spread");

const fn annotation(name: &'static str, summary: &'static str) -> OpDef {
    OpDef::new(name, summary)
        .pure()
        .operands(const { &[one("input", ANY)] })
        .attrs(const { &[attr("sharding", AttrKind::Stripped(&SHARDING))] })
        .results(const { &[one("result", same_as("input"))] })
        .format("$input ` ` $sharding attr-dict `:` type($input)")
}

crate::define_ops! { OPS:
    MESH = OpDef::new("sdy.mesh", "Names a grid of devices")
        .attrs(&[attr("sym_name", AttrKind::SymbolName), attr("mesh", AttrKind::Stripped(&MESH_AXES))])
        .format("$sym_name `=` ` ` $mesh attr-dict");
    SHARDING_CONSTRAINT = annotation("sdy.sharding_constraint", "Its operand, with a wish for how it is spread");
    RESHARD = annotation("sdy.reshard", "Its operand, spread in another way");
}

pub(crate) fn dialect() -> Dialect {
    Dialect { ops: OPS.to_vec(), attrs: vec![&MESH_AXES, &RULE, &SHARDING, &SHARDINGS], ..Dialect::default() }
}
