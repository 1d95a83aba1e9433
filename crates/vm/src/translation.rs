//! The translation to bytecode, as `tilery opt` offers it. The command writes the bytes in place of the text.

use crate::{PIPELINE, discards, ordinals};
use tilery_passes::{Pass, PassManager, Step};

pub static TO_BYTECODE_MODULE: Pass = Pass::new(
    "iree-vm-ir-to-bytecode-module",
    "Finishes a vm.module and writes it as a .vmfb file, in place of text",
    |ir, root, options| match crate::modules(ir, root)[..] {
        [] => Err(ir.error(root, "there is no vm.module to translate").help("run iree-vm-conversion first")),
        [module] if ordinals::are_allocated(ir, module) => discards::MATERIALIZE_REF_DISCARDS.apply(ir, root),
        _ => PassManager { verify_each: false, observer: &mut () }.run(
            &[Step::Pass(&PIPELINE, options.clone())],
            ir,
            root,
        ),
    },
);
