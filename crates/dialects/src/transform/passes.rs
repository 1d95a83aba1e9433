//! The ops by which a script runs passes.

use super::HANDLE;
use tilery_ir::definition::{AttrKind, attr, one, optional_attr};
use tilery_ir::{OpDef, Traits, ensure};

const fn patterns(name: &'static str) -> OpDef {
    OpDef::new(name, "Rewrites that are among the canonicalizer's, or that vectorisation makes needless")
        .parents(&["transform.apply_patterns"])
        .format("attr-dict")
}

crate::define_ops! { OPS:
    APPLY_PATTERNS = OpDef::new("transform.apply_patterns", "Simplifies the ops within each op behind a handle")
        .with(Traits::SINGLE_BLOCK.and(Traits::NO_TERMINATOR))
        .operands(&[one("target", HANDLE)])
        .attrs(&[optional_attr("apply_cse", AttrKind::Unit)])
        .regions(&["patterns"])
        .format("`to` $target $patterns attr-dict `:` type($target)")
        .verify(|ir, op| {
            let is_pattern = |inner| ir.name(inner).starts_with("transform.apply_patterns.");
            ensure!(ir.descendants(op).into_iter().all(is_pattern), "may hold only patterns");
            Ok(())
        });
    CANONICALIZATION = patterns("transform.apply_patterns.canonicalization");
    TILING_CANONICALIZATION = patterns("transform.apply_patterns.linalg.tiling_canonicalization");
    LOOP_CANONICALIZATION = patterns("transform.apply_patterns.scf.for_loop_canonicalization");
    FOLD_FILL_INTO_PAD = patterns("transform.apply_patterns.iree.fold_fill_into_pad");
    FOLD_RESHAPES = patterns("transform.apply_patterns.tensor.reassociative_reshape_folding");
    FOLD_RESHAPES_INTO_BINDINGS = patterns("transform.apply_patterns.iree.fold_reshape_into_tensor_hal_interface");
    FOLD_UNIT_DIMS = patterns("transform.apply_patterns.linalg.fold_unit_extent_dims_via_slices");
    DROP_UNIT_VECTOR_DIMS = patterns("transform.apply_patterns.vector.cast_away_vector_leading_one_dim");
    ERASE_UNUSED_INPUTS = patterns("transform.apply_patterns.linalg.erase_unnecessary_inputs");
    APPLY_LICM = OpDef::new("transform.apply_licm", "Moves what does not depend on a loop out of it")
        .operands(&[one("target", HANDLE)])
        .format("`to` $target attr-dict `:` type($target)");
    IREE_APPLY_LICM = OpDef::new("transform.iree.apply_licm", "Moves what does not depend on them out of a function's loops")
        .operands(&[one("target", HANDLE)])
        .format("$target attr-dict `:` type($target)");
    APPLY_REGISTERED_PASS = OpDef::new("transform.apply_registered_pass", "Runs a pass on each op behind a handle")
        .attrs(&[attr("pass_name", AttrKind::Str), optional_attr("options", AttrKind::Dict)])
        .operands(&[one("target", HANDLE)])
        .results(&[one("result", HANDLE)])
        .format("$pass_name (`with` `options` `=` $options^)? `to` $target attr-dict `:` functional-type($target, $result)");
    APPLY_CSE = OpDef::new("transform.apply_cse", "Merges equal ops within each op behind a handle")
        .operands(&[one("target", HANDLE)])
        .format("`to` $target attr-dict `:` type($target)");
    APPLY_DCE = OpDef::new("transform.apply_dce", "Removes unused ops within each op behind a handle")
        .operands(&[one("target", HANDLE)])
        .format("`to` $target attr-dict `:` type($target)");
}
