//! Internal to Tilery, with no stable API: conversion to the vm dialect and its bytecode.

mod annotate;
mod barriers;
mod bytecode;
mod constants;
mod convert;
mod discards;
mod initialization;
mod inline;
mod liveness;
mod ordinals;
mod rodata;
mod rodata_loads;
mod rodata_tables;
mod sharing;
mod sink;
mod translation;
mod unused;
mod vmvx;
mod yieldable;

pub use bytecode::check::CHECK_LOWERED;
pub use bytecode::{STRIP_ATTR, write_bytecode};
pub use convert::target::{flag_for_option, option_for_flag, parse_options};
pub use liveness::Liveness;
pub use translation::TO_BYTECODE_MODULE;
pub use unused::DROP_EXCLUDED_EXPORTS;
pub use vmvx::SERIALIZE_VMVX_EXECUTABLES;

use tilery_dialects::vm;
use tilery_ir::{Ir, Op, SymbolTable, Traits};
use tilery_passes::{CANONICALIZE, Pass};

pub static PIPELINE: Pass = Pass::pipeline(
    "iree-vm-transformation-pipeline",
    "Turns host code into a vm.module that is ready to be written as bytecode",
    &[
        &unused::DROP_DEAD_CODE,
        &convert::CONVERSION,
        &bytecode::check::CHECK_LOWERED,
        &inline::INLINE,
        &CANONICALIZE,
        &rodata_tables::REIFY_RODATA_TABLES,
        &rodata::HOIST_INLINED_RODATA,
        &rodata::DEDUPLICATE_RODATA,
        &rodata_loads::RESOLVE_RODATA_LOADS,
        &unused::DROP_UNUSED_CALLS,
        &unused::DROP_DEAD_CODE,
        &sharing::OUTLINE_SHARED_INITIALIZERS,
        &initialization::GLOBAL_INITIALIZATION,
        &unused::DROP_EMPTY_MODULE_INITIALIZERS,
        &annotate::ANNOTATE_FUNCTIONS,
        &yieldable::CONVERT_TO_YIELDABLE_CALLS,
        &barriers::DROP_OPTIMIZATION_BARRIERS,
        &constants::PLACE_CONSTANTS,
        &sink::SINK_FOR_STACK_SIZE,
        &discards::MATERIALIZE_REF_DISCARDS,
        &ordinals::ORDINAL_ALLOCATION,
    ],
)
.options(convert::target::OPTIONS);

/// Every pass and pipeline of this crate.
pub static PASSES: &[&Pass] = &[
    &PIPELINE,
    &convert::CONVERSION,
    &bytecode::check::CHECK_LOWERED,
    &rodata::HOIST_INLINED_RODATA,
    &rodata::DEDUPLICATE_RODATA,
    &sharing::OUTLINE_SHARED_INITIALIZERS,
    &initialization::GLOBAL_INITIALIZATION,
    &barriers::DROP_OPTIMIZATION_BARRIERS,
    &constants::PLACE_CONSTANTS,
    &discards::MATERIALIZE_REF_DISCARDS,
    &ordinals::ORDINAL_ALLOCATION,
    &rodata_loads::RESOLVE_RODATA_LOADS,
    &unused::DROP_UNUSED_CALLS,
    &unused::DROP_EMPTY_MODULE_INITIALIZERS,
    &unused::DROP_EXCLUDED_EXPORTS,
    &unused::DROP_DEAD_CODE,
    &inline::INLINE,
    &annotate::ANNOTATE_FUNCTIONS,
    &sink::SINK_DEFINING_OPS,
    &rodata_tables::REIFY_RODATA_TABLES,
    &yieldable::CONVERT_TO_YIELDABLE_CALLS,
    &TO_BYTECODE_MODULE,
    &SERIALIZE_VMVX_EXECUTABLES,
];

/// `root` if it is a `vm.module`, or else those directly in it.
fn modules(ir: &Ir, root: Op) -> Vec<Op> {
    let children = ir.child_blocks(root).flat_map(|block| ir.iter_ops(block));
    std::iter::once(root).chain(children).filter(|&op| ir.is(op, &vm::MODULE)).collect()
}

/// The function or import that `op` calls, if it is any kind of call.
fn callee(ir: &Ir, symbols: &SymbolTable, op: Op) -> Option<Op> {
    symbols.resolve(ir, ir.attr(op, "callee")?)
}

/// The functions and initializers of the `vm.module`s.
fn functions(ir: &Ir, root: Op) -> Vec<Op> {
    let members = modules(ir, root).into_iter().flat_map(|module| ir.iter_ops(ir.body(module)));
    members.filter(|&op| ir.has(op, Traits::FUNCTION) && tilery_dialects::function::has_body(ir, op)).collect()
}
