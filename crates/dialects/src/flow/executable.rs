//! Outlined dispatch code.

use super::syntax::{SYMBOL_ALIAS, WORKGROUPS, verify_count};
use crate::function::VISIBILITY;
use tilery_ir::definition::{AttrKind, AttrSpec, Verdict, attr};
use tilery_ir::{Attr, Ir, Op, OpDef, Traits, builtin};

const NAME: AttrSpec = attr("sym_name", AttrKind::SymbolName);

/// An executable of `flow` or `stream`: exports, and a `builtin.module` of their functions.
pub(crate) const fn executable_def(name: &'static str, end: &'static OpDef) -> OpDef {
    const ATTRS: &[AttrSpec] = &[VISIBILITY, NAME];
    OpDef::new(name, "Dispatch code for no target in particular")
        .with(Traits::ISOLATED.and(Traits::SYMBOL_TABLE).and(Traits::SINGLE_BLOCK))
        .attrs(ATTRS)
        .regions(&["body"])
        .implicit_terminator(end)
        .format("($sym_visibility^)? $sym_name attr-dict-with-keyword $body")
}

pub(crate) const fn export_def(name: &'static str, parents: &'static [&'static str]) -> OpDef {
    const ATTRS: &[AttrSpec] = &[VISIBILITY, NAME, attr("function_ref", AttrKind::Symbol)];
    OpDef::new(name, "An entry point of an executable, and how many workgroups it needs")
        .with(Traits::ISOLATED.and(Traits::SINGLE_BLOCK))
        .parents(parents)
        .attrs(ATTRS)
        .regions(&["workgroup_count"])
        .format(
            "($sym_visibility^)? custom<SymbolAlias>($sym_name, $function_ref) custom<Workgroups>($workgroup_count) \
             attr-dict-with-keyword",
        )
        .directives(&[SYMBOL_ALIAS, WORKGROUPS])
        .verify(verify_export)
}

crate::define_ops! { EXECUTABLE_OPS:
    EXECUTABLE = executable_def("flow.executable", &EXECUTABLE_END);
    EXECUTABLE_EXPORT = export_def("flow.executable.export", &["flow.executable"]);
    EXECUTABLE_END = OpDef::new("flow.executable_end", "Ends an executable")
        .terminator()
        .parents(&["flow.executable"])
        .format("attr-dict");
}

/// The `builtin.module` in an executable of `flow` or `stream`.
pub fn inner_module(ir: &Ir, executable: Op) -> Option<Op> {
    ir.child_blocks(executable).flat_map(|block| ir.iter_ops(block)).find(|&op| ir.is(op, &builtin::MODULE))
}

/// The function behind an export of `flow` or `stream`. A verified export has one, unless it only declares
/// an entry point of a `flow.executable` without a module.
pub fn exported_function(ir: &Ir, export: Op) -> Option<Op> {
    let name = ir.attr(export, "function_ref").and_then(Attr::as_symbol)?;
    let function = ir.find_symbol(inner_module(ir, ir.parent(export)?)?, name)?;
    (ir.has(function, Traits::FUNCTION) && ir.child_blocks(function).next().is_some()).then_some(function)
}

fn verify_export(ir: &Ir, op: Op) -> Verdict {
    let is_declaration =
        ir.is(op, &EXECUTABLE_EXPORT) && ir.parent(op).is_some_and(|op| inner_module(ir, op).is_none());
    if !is_declaration {
        exported_function(ir, op).ok_or("names no function with a body in its executable's module")?;
    }
    verify_count(ir, op, None)
}
