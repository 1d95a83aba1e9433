//! Removes the barriers that kept values from being folded, once nothing folds any more.

use tilery_passes::Pass;

pub static DROP_OPTIMIZATION_BARRIERS: Pass =
    Pass::new("iree-vm-drop-optimization-barriers", "Replaces each barrier with its operands", |ir, root, _| {
        for op in ir.descendants(root) {
            if ir.name(op) == "vm.optimization_barrier" {
                let operands = ir.operands(op).to_vec();
                ir.replace_op(op, &operands);
            }
        }
        Ok(())
    });
