//! Internal to Tilery, with no stable API: conversion to the vm dialect and its bytecode.

mod barriers;
mod bytecode;
mod constants;
mod convert;
mod discards;
mod initialization;
mod liveness;
mod ordinals;
mod rodata;
mod sharing;

pub use bytecode::write_bytecode;

use tilery_dialects::vm;
use tilery_ir::{Ir, Op, Traits};
use tilery_passes::{CANONICALIZE, Pass};

pub static PIPELINE: Pass = Pass::pipeline(
    "iree-vm-transformation-pipeline",
    "Turns host code into a vm.module that is ready to be written as bytecode",
    &[
        &convert::CONVERSION,
        &CANONICALIZE,
        &rodata::HOIST_INLINED_RODATA,
        &rodata::DEDUPLICATE_RODATA,
        &sharing::OUTLINE_SHARED_INITIALIZERS,
        &initialization::GLOBAL_INITIALIZATION,
        &barriers::DROP_OPTIMIZATION_BARRIERS,
        &constants::PLACE_CONSTANTS,
        &discards::MATERIALIZE_REF_DISCARDS,
        &ordinals::ORDINAL_ALLOCATION,
    ],
);

/// Every pass and pipeline of this crate.
pub static PASSES: &[&Pass] = &[
    &PIPELINE,
    &convert::CONVERSION,
    &rodata::HOIST_INLINED_RODATA,
    &rodata::DEDUPLICATE_RODATA,
    &sharing::OUTLINE_SHARED_INITIALIZERS,
    &initialization::GLOBAL_INITIALIZATION,
    &barriers::DROP_OPTIMIZATION_BARRIERS,
    &constants::PLACE_CONSTANTS,
    &discards::MATERIALIZE_REF_DISCARDS,
    &ordinals::ORDINAL_ALLOCATION,
];

/// `root` if it is a `vm.module`, or else those directly in it.
fn modules(ir: &Ir, root: Op) -> Vec<Op> {
    let children = ir.child_blocks(root).flat_map(|block| ir.iter_ops(block));
    std::iter::once(root).chain(children).filter(|&op| ir.is(op, &vm::MODULE)).collect()
}

/// The functions and initializers of the `vm.module`s.
fn functions(ir: &Ir, root: Op) -> Vec<Op> {
    let members = modules(ir, root).into_iter().flat_map(|module| ir.iter_ops(ir.body(module)));
    members.filter(|&op| ir.has(op, Traits::FUNCTION)).collect()
}
