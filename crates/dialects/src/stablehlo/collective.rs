//! The ops with which devices exchange tensors. Each waits for the others, and so is an effect.

use super::syntax::DIRECTIVES;
use super::{OPERANDS, RESULTS};
use tilery_ir::definition::{AttrKind, AttrSpec, Port, TypeRule, Verdict, attr, one};
use tilery_ir::{Ir, Op, OpDef, ParametricDef, Signedness, Traits, Type, ensure};

pub(super) static CHANNEL: ParametricDef =
    ParametricDef::verbatim("stablehlo.channel_handle", "Names an exchange between devices");

const DEVICES: AttrKind = AttrKind::Such("a matrix of device numbers", |value| {
    value.as_dense().is_some_and(|dense| dense.ty().rank() == 2 && *dense.ty().element() == Type::I64)
});
const GROUPS: &[AttrSpec] = &[attr("replica_groups", DEVICES)];
const NUMBER: &[Port] = &[one("result", TypeRule::Exactly(|| Type::tensor([], Type::Int(32, Signedness::Unsigned))))];

const fn exchange(name: &'static str, summary: &'static str) -> OpDef {
    OpDef::new(name, summary).operands(OPERANDS).results(RESULTS).attrs(GROUPS).verify(verify)
}

const fn reduction(name: &'static str, summary: &'static str) -> OpDef {
    exchange(name, summary).with(Traits::SINGLE_BLOCK).regions(&["body"]).directives(DIRECTIVES)
}

crate::define_ops! { OPS:
    ALL_GATHER = exchange("stablehlo.all_gather", "The tensors of a group of devices, joined");
    ALL_TO_ALL = exchange("stablehlo.all_to_all", "Deals parts of each device's tensors out among its group");
    ALL_REDUCE = reduction("stablehlo.all_reduce", "A body folded over a group of devices");
    REDUCE_SCATTER = reduction("stablehlo.reduce_scatter", "Each device's part of a body folded over its group");
    COLLECTIVE_BROADCAST = exchange("stablehlo.collective_broadcast", "The tensor of the first device in a group");
    COLLECTIVE_PERMUTE = exchange("stablehlo.collective_permute", "Sends tensors between pairs of devices")
        .attrs(&[attr("source_target_pairs", DEVICES)]);
    PARTITION_ID = OpDef::new("stablehlo.partition_id", "The number of this device's partition")
        .pure()
        .results(NUMBER)
        .format("attr-dict `:` type($result)");
    REPLICA_ID = OpDef::new("stablehlo.replica_id", "The number of this device's replica")
        .pure()
        .results(NUMBER)
        .format("attr-dict `:` type($result)");
}

fn verify(ir: &Ir, op: Op) -> Verdict {
    let ranks = |values| ir.types(values).iter().map(Type::rank).collect::<Vec<_>>();
    ensure!(ranks(ir.operands(op)) == ranks(ir.results(op)), "needs a result of the same rank for each operand");
    Ok(())
}
