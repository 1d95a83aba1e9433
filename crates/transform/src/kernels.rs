//! Runs the sequences that the configurations of kernels name.

use crate::apply;
use tilery_dialects::iree_codegen::{self, LoweringConfigAttr, Recipe, SCRIPTS_ATTR};
use tilery_dialects::transform::NAMED_SEQUENCE;
use tilery_ir::parse::{ParseOptions, parse_module};
use tilery_ir::{Attr, Ir, Module, Op, Result, Traits};
use tilery_passes::Pass;

pub static LOWERING_CONFIG_INTERPRETER: Pass = Pass::new(
    "iree-codegen-lowering-config-interpreter",
    "Applies to each op the sequence that its lowering_config names as its lowering_strategy",
    |ir, root, _| {
        let strategy =
            |op: Op| Some((op, iree_codegen::stated(ir, op, "lowering_config")?.lowering_strategy()?.into()));
        let targets: Vec<(Op, String)> = ir.descendants(root).into_iter().filter_map(strategy).collect();
        targets.iter().for_each(|&(op, _)| iree_codegen::remove_strategy(ir, op));
        run_each(ir, root, &targets)
    },
);

pub static LOWER_USING_TRANSFORM_DIALECT: Pass = Pass::new(
    "iree-codegen-lower-executable-using-transform-dialect",
    "Applies to each kernel the sequence that its translation_info names as its codegen_spec",
    |ir, root, _| {
        let spec = |function: Op| {
            let name = iree_codegen::translation(ir, function)?.get("codegen_spec").and_then(Attr::as_symbol_path);
            Some((function, name.and_then(<[String]>::last).cloned().unwrap_or(DEFAULT_SPEC.into())))
        };
        let has_script =
            |&op: &Op| ir.has(op, Traits::FUNCTION) && iree_codegen::recipe(ir, op) == Some(Recipe::Script);
        let targets: Vec<(Op, String)> = ir.descendants(root).into_iter().filter(has_script).filter_map(spec).collect();
        targets.iter().for_each(|&(function, _)| tilery_codegen::recipe::take_over(ir, function));
        run_each(ir, root, &targets)?;
        // No later pass runs a script.
        ir.remove_attr(root, SCRIPTS_ATTR);
        ir.find_all(root, &NAMED_SEQUENCE).into_iter().for_each(|sequence| ir.erase(sequence));
        Ok(())
    },
);

const DEFAULT_SPEC: &str = "__transform_main";

/// The sequences in the program come before those that were set aside, and the source's before a tuning spec's.
fn run_each(ir: &mut Ir, root: Op, targets: &[(Op, String)]) -> Result<()> {
    if targets.is_empty() {
        return Ok(());
    }
    let mut libraries = vec![Module::extract(ir, root)];
    let texts = ir.attr(root, SCRIPTS_ATTR).and_then(Attr::as_array).unwrap_or_default();
    for text in texts.iter().filter_map(Attr::as_str) {
        let library = parse_module(tilery_dialects::registry(), text, SCRIPTS_ATTR, ParseOptions::default())?;
        tilery_ir::verify(&library.ir, library.root)?;
        libraries.push(library);
    }
    for (target, name) in targets {
        // An earlier sequence may have lowered the whole kernel.
        if !ir.is_live(*target) {
            continue;
        }
        let found = libraries.iter().find_map(|Module { ir: script, root }| {
            let mut sequences = script.find_all(*root, &NAMED_SEQUENCE).into_iter();
            Some((script, sequences.find(|&op| script.symbol_name(op) == Some(name))?))
        });
        let (script, sequence) = found.ok_or_else(|| {
            let error = ir
                .error(*target, format!("there is no transform.named_sequence @{name}, which its configuration names"));
            error.help("define it in the program or in the tuning spec")
        })?;
        apply(script, sequence, ir, vec![vec![*target]])?;
    }
    tilery_ir::verify(ir, root).map_err(|error| error.help("a sequence that a configuration names left this"))
}
