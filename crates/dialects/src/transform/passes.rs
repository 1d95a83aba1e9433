//! The ops by which a script runs passes.

use super::HANDLE;
use tilery_ir::OpDef;
use tilery_ir::definition::{AttrKind, attr, one, optional_attr};

crate::define_ops! { OPS:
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
