//! The header of a module: its state, its exports, and the imports that it asks for.

use super::build::{Emit, c_type};
use super::plan::{Plan, export_name};
use crate::text::{declaration, string};
use crate::{INCLUDE, SUPPORT_HEADER_NAME};
use tilery_dialects::function::signature;
use tilery_dialects::{emitc, vm};
use tilery_ir::{Builder, Ir, Op};

/// Whether the import is a pointer in the setup.
pub fn is_optional(ir: &Ir, import: Op) -> bool {
    ir.attr(import, "is_optional").is_some() && ir.attr(import, INCLUDE).is_none()
}

fn prototype(ir: &Ir, name: &str, state: &str, function: Op) -> String {
    let (declared, mut parameters) = (signature(ir, function), vec![format!("{state} *state")]);
    for (index, ty) in declared.inputs.iter().enumerate() {
        let (is_list, parts) =
            (ir.is(function, &vm::IMPORT) && vm::is_variadic_parameter(ir, function, index), vm::tuple_parts(ty));
        parameters.extend(is_list.then(|| format!("size_t count{index}")));
        for (place, part) in parts.iter().enumerate() {
            let name = if parts.len() == 1 { format!("arg{index}") } else { format!("arg{index}part{place}") };
            parameters.push(match is_list {
                true => format!("const {}", declaration(&emitc::pointer(c_type(part)), &name)),
                false => declaration(&c_type(part), &name),
            });
        }
    }
    let results = declared.results.iter().map(|ty| emitc::pointer(c_type(ty))).enumerate();
    parameters.extend(results.map(|(index, ty)| declaration(&ty, &format!("result{index}"))));
    format!("tilery_status {name}({});", parameters.join(", "))
}

pub fn build(b: &mut Builder, plan: &Plan) {
    let Plan { state, setup, guard, init, deinit, .. } = plan;
    b.verbatim(&format!("/* Written by Tilery. */\n#ifndef {guard}\n#define {guard}\n"));
    b.op(&emitc::INCLUDE).attr("include", SUPPORT_HEADER_NAME).build();
    b.verbatim("\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n");

    let mut members = String::from("  tilery_options options;\n");
    for provider in &plan.providers {
        b.verbatim(&format!("{};", provider.state));
        members += &format!(
            "  {} *{}; /* What the imports from {} get. */\n",
            provider.state,
            provider.member,
            string(&provider.module)
        );
    }
    for &import in &plan.used {
        let Some(provider) = plan.provider(b, import).filter(|_| b.is(import, &vm::IMPORT)) else { continue };
        let (name, own) = (&plan.names[&import], string(b.symbol_name(import).unwrap_or_default()));
        if is_optional(b, import) {
            let pointer = prototype(b, &format!("(*{name})"), &provider.state, import);
            members += &format!("  /* The optional import {own}, or null. */\n  {pointer}\n");
        } else {
            let declared = prototype(b, name, &provider.state, import);
            b.verbatim(&format!("/* The import {own}, which the program supplies. */\n{declared}\n"));
        }
    }
    b.verbatim(&format!("typedef struct {setup} {{\n{members}}} {setup};\n"));

    // C has no empty arrays.
    let (bytes, refs) = (plan.global_bytes.max(8), plan.global_refs.max(1));
    let members = format!("  {setup} setup;\n  uint8_t numbers[{bytes}];\n  tilery_ref refs[{refs}];\n");
    b.verbatim(&format!(
        "/* One instance of the module, for one thread at a time. */\ntypedef struct {state} {{\n{members}}} {state};\n"
    ));
    b.verbatim("/* Starts a state. `setup` is copied, and may be null. A failure leaves nothing to release. */");
    b.verbatim(&format!("tilery_status {init}({state} *state, const {setup} *setup);"));
    b.verbatim(&format!("/* Releases what the state holds. */\ntilery_status {deinit}({state} *state);\n"));
    for &export in &plan.exports {
        let declared = prototype(b, &plan.names[&export], state, plan.target(b, export, "function_ref"));
        let own = string(export_name(b, export));
        b.verbatim(&format!("/* The export {own}. */\n{declared}\n"));
    }
    b.verbatim("#ifdef __cplusplus\n}\n#endif\n\n#endif");
}
