//! Microkernels: code, the user's or our own, that computes an op on one workgroup's tile.
//!
//! A kernel with such an op is rewritten as one that shares out its own work, so that what remains around the call is
//! split into steps, configured and lowered as in any hand-written kernel.

mod builtin;
mod calls;
mod descriptors;
mod library;
mod tiles;

pub(crate) use builtin::{CPU_LOWER_TO_UKERNELS, CPU_PREPARE_UKERNELS};
pub(crate) use calls::LOWER_UKERNEL_OPS_TO_CALLS;
pub(crate) use descriptors::{LOWER_BITCODE_UKERNELS, LOWER_MEMREF_UKERNELS, LOWER_TENSOR_UKERNELS, TILE_UKERNEL_OPS};
pub(crate) use tiles::has_loops;

use crate::kernel;
use tilery_dialects::iree_codegen;
use tilery_passes::Pass;

pub(crate) static LOWER_INNER_TILED: Pass = Pass::new(
    "iree-codegen-lower-inner-tiled",
    "Turns each inner_tiled on a kernel's tensors into a linalg.generic",
    |ir, root, _| {
        kernel::for_each_function(ir, root, |ir, function| {
            for op in ir.find_all(function, &iree_codegen::INNER_TILED) {
                if ir.operands(op).iter().all(|&operand| ir.ty(operand).is_tensor()) {
                    iree_codegen::generalize_inner_tiled(ir, op);
                }
            }
            Ok(())
        })
    },
);
