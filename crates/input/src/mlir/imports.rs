//! Prepares the functions that a program takes from other modules.

use tilery_dialects::{function, imports};
use tilery_ir::Type;
use tilery_passes::Pass;

pub static EXPAND_IMPORTS: Pass = Pass::new(
    "tilery-expand-imports",
    "Turns the vm.fallback and vm.signature of imported functions into branches and casts",
    |ir, root, _| {
        for import in ir.descendants(root).into_iter().filter(|&op| imports::is_import(ir, op)) {
            let signature = function::signature(ir, import);
            // What the other module wrote to a buffer would be lost.
            if signature.inputs.iter().chain(&signature.results).any(|ty| matches!(ty, Type::MemRef(_))) {
                return Err(ir.error(import, "a function of another module cannot pass memrefs").help("pass tensors"));
            }
        }
        imports::expand(ir, root)
    },
);
