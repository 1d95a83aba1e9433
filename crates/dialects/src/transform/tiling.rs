//! The ops by which a script tiles, vectorises and bufferizes a kernel.

use super::{HANDLE, rewrite};
use tilery_ir::definition::{AttrKind, Port, Verdict, attr, many, one, optional_attr};
use tilery_ir::{Ir, Op, OpDef, ensure};

const TARGET: &[Port] = &[one("target", HANDLE)];
const HANDLES: &[Port] = &[many("results", HANDLE)];

const fn in_place(name: &'static str, summary: &'static str) -> OpDef {
    OpDef::new(name, summary)
        .operands(TARGET)
        .results(HANDLES)
        .format("$target attr-dict `:` functional-type($target, $results)")
        .verify(|ir, op| gives(ir, op, 0, "it works in place"))
}

crate::define_ops! { OPS:
    TILE_USING_FORALL = OpDef::new("transform.structured.tile_using_forall", "Shares out an op's loops among workgroups")
        .operands(TARGET)
        .attrs(&[
            optional_attr("static_num_threads", AttrKind::I64Array),
            optional_attr("static_tile_sizes", AttrKind::I64Array),
            optional_attr("mapping", AttrKind::Array),
        ])
        .results(HANDLES)
        .format("$target (`num_threads` ` ` $static_num_threads^)? (`tile_sizes` ` ` $static_tile_sizes^)? \
                 (` ` `(` `mapping` `=` $mapping^ `)`)? attr-dict `:` functional-type($target, $results)")
        .verify(|ir, op| {
            let [counts, sizes] = ["static_num_threads", "static_tile_sizes"].map(|name| ir.array_attr(op, name));
            ensure!(counts.is_empty() != sizes.is_empty(), "needs either num_threads or tile_sizes");
            ensure!(counts.iter().chain(sizes).all(|&size| size >= 0), "has a negative size");
            gives(ir, op, 2, "the tiled op and the loop")
        });
    TILE_USING_FOR = OpDef::new("transform.structured.tile_using_for", "Tiles an op's loops within a workgroup")
        .operands(TARGET)
        .attrs(&[attr("static_sizes", AttrKind::I64Array), optional_attr("interchange", AttrKind::I64Array)])
        .results(HANDLES)
        .format("$target `tile_sizes` ` ` $static_sizes (`interchange` `=` $interchange^)? attr-dict `:` \
                 functional-type($target, $results)")
        .verify(|ir, op| {
            let sizes = ir.array_attr(op, "static_sizes");
            ensure!(sizes.iter().all(|&size| size >= 0), "has a negative size");
            gives(ir, op, 1 + sizes.iter().filter(|&&size| size != 0).count(), "the tiled op and a loop for each size but 0")
        });
    FUSE_INTO_CONTAINING_OP = OpDef::new("transform.structured.fuse_into_containing_op", "Has a loop compute a producer tile by tile")
        .operands(&[one("producer_op", HANDLE), one("containing_op", HANDLE)])
        .results(HANDLES)
        .directives(&[super::structured::SIGNATURE])
        .format("$producer_op `into` $containing_op attr-dict `:` custom<Signature>(type($producer_op), type($containing_op), type($results))")
        .verify(|ir, op| gives(ir, op, 2, "the fused op and the loop"));
    VECTORIZE = OpDef::new("transform.structured.vectorize", "Makes an op's innermost tile its vectors")
        .operands(TARGET)
        .attrs(&[optional_attr("static_vector_sizes", AttrKind::I64Array)])
        .format("$target (`vector_sizes` ` ` $static_vector_sizes^)? attr-dict `:` type($target)")
        .verify(|ir, op| {
            ensure!(ir.array_attr(op, "static_vector_sizes").iter().all(|&size| size > 0), "needs positive sizes");
            Ok(())
        });
    VECTORIZE_CHILDREN = rewrite("transform.structured.vectorize_children_and_apply_patterns", "Replaces a kernel's tiles by vector code");
    BUFFERIZE = rewrite("transform.iree.bufferize", "Lowers a kernel until it has no tensors")
        .format("attr-dict $target `:` functional-type($target, $transformed)");
    ELIMINATE_EMPTY_TENSORS = in_place("transform.iree.eliminate_empty_tensors", "Removes the empty tensors that nothing needs");
    POPULATE_WORKGROUP_COUNT = in_place(
        "transform.iree.populate_workgroup_count_region_using_num_threads_slice",
        "Requires that a loop's trips be its kernel's workgroups",
    );
    FORALL_TO_WORKGROUP = in_place("transform.iree.forall_to_workgroup", "Lowers a kernel until workgroup ids replace its mapped loops");
}

pub(super) fn gives(ir: &Ir, op: Op, count: usize, what: &str) -> Verdict {
    ensure!(ir.results(op).len() == count, "needs {count} results: {what}");
    Ok(())
}
