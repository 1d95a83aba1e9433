//! The passes on `ml_program`: its import, and the removal of needless loads and stores.

mod globals;
mod tokens;

use super::functions::rebuild_as;
use tilery_dialects::globals::{order_subgraphs, redundant_accesses};
use tilery_dialects::{func, ml_program};
use tilery_ir::{Ir, Op};
use tilery_passes::Pass;

pub static IMPORT_ML_PROGRAM: Pass = Pass::new(
    "iree-import-ml-program",
    "Puts subgraphs in order, drops tokens, and turns ml_program's functions and globals into func's and util's",
    |ir, root, _| {
        order_subgraphs(ir, root)?;
        import_functions(ir, root);
        globals::import(ir, root)?;
        tokens::remove(ir, root);
        Ok(())
    },
);

pub static PIPELINE_GLOBALS: Pass = Pass::new(
    "mlprogram-pipeline-globals",
    "Removes the loads of globals whose values are known, and the stores that change nothing or are never seen",
    |ir, root, _| {
        while let found @ [_, ..] = &redundant_accesses(ir, root)[..] {
            found.iter().for_each(|redundant| ir.replace_op(redundant.access, &redundant.replacement));
        }
        Ok(())
    },
);

fn import_functions(ir: &mut Ir, root: Op) {
    for op in ir.descendants(root) {
        if ir.is(op, &ml_program::FUNC) || ir.is(op, &ml_program::SUBGRAPH) {
            // Only what lies around a module can see its nested symbols, and nothing lies around a program.
            if ir.str_attr(op, "sym_visibility") == Some("nested") && ir.parent(op) == Some(root) {
                ir.set_attr(op, "sym_visibility", "private");
            }
            rebuild_as(ir, op, &func::FUNC);
        } else if ir.is(op, &ml_program::RETURN) || ir.is(op, &ml_program::OUTPUT) {
            rebuild_as(ir, op, &func::RETURN);
        }
    }
}
