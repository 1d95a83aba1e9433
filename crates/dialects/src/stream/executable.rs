//! Dispatch code whose tensors are bindings.

use crate::flow::syntax::verify_dims;
use crate::flow::{executable_def, export_def};
use crate::hal::executable::grid_query;
use crate::iree_tensor_ext::tensor_of;
use tilery_ir::OpDef;
use tilery_ir::definition::{ANY, INDEX, TypeRule, many, one};

crate::define_ops! { EXECUTABLE_OPS:
    EXECUTABLE = executable_def("stream.executable", &EXECUTABLE_END);
    /// Its function is found by [`crate::flow::exported_function`].
    EXECUTABLE_EXPORT = export_def("stream.executable.export", &["stream.executable"]);
    EXECUTABLE_END = OpDef::new("stream.executable.end", "Ends an executable")
        .terminator()
        .parents(&["stream.executable"])
        .format("attr-dict");
    RETURN = OpDef::new("stream.return", "Returns the workgroup count of an export")
        .terminator()
        .parents(&["stream.executable.export"])
        .operands(&[many("operands", ANY)])
        .format("attr-dict ($operands^ `:` type($operands))?");
    WORKGROUP_ID = grid_query("stream.dispatch.workgroup.id", "This workgroup's place along x, y or z");
    WORKGROUP_COUNT = grid_query("stream.dispatch.workgroup.count", "The number of workgroups along x, y or z");
    WORKGROUP_SIZE = grid_query("stream.dispatch.workgroup.size", "A workgroup's invocations along x, y or z");
    BINDING_SUBSPAN = OpDef::new("stream.binding.subspan", "A binding's bytes, from the first, as a tensor or a buffer")
        .pure()
        .operands(&[one("binding", TypeRule::Exactly(super::binding)), many("dynamic_dims", INDEX)])
        .results(&[one("result", TypeRule::Such("a dispatch tensor or a memref", |ty| tensor_of(ty).is_some() || ty.is_memref()))])
        .format("$binding attr-dict `:` type($binding) `->` type($result) (`{` $dynamic_dims^ `}`)?")
        .verify(|ir, op| verify_dims(ir, op, "result", "dynamic_dims"));
}
