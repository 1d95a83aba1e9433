//! Lowers the host's structured control flow to branches.

use crate::host;
use tilery_dialects::lowering::lower_to_branches;
use tilery_passes::Pass;

pub static TOP_LEVEL_SCF_TO_CFG: Pass = Pass::new(
    "iree-top-level-scf-to-cfg",
    "Lowers the loops and conditions outside dispatches to branches",
    |ir, root, _| {
        host::functions(ir, root).into_iter().for_each(|function| lower_to_branches(ir, function));
        Ok(())
    },
);
