//! Removes the barriers that kept values from being folded, once nothing folds any more.

use tilery_dialects::vm;
use tilery_passes::Pass;

pub static DROP_OPTIMIZATION_BARRIERS: Pass =
    Pass::new("iree-vm-drop-optimization-barriers", "Replaces each barrier with its operands", |ir, root, _| {
        for barrier in ir.find_all(root, &vm::OPTIMIZATION_BARRIER) {
            let operands = ir.operands(barrier).to_vec();
            ir.replace_op(barrier, &operands);
        }
        Ok(())
    });
