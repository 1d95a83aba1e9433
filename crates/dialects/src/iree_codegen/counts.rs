//! The ops that say how many workgroups a kernel needs.

use tilery_ir::definition::{ANY, AttrKind, INDEX, Traits, Verdict, attr, many, optional_attr};
use tilery_ir::{Attr, Dialect, Ir, Op, OpDef, Type, ensure};

crate::define_ops! { OPS:
    WORKGROUP_COUNT_HINT = OpDef::new("iree_codegen.workgroup_count_hint", "How many workgroups the kernel around it needs")
        .operands(&[many("sizes", INDEX)])
        .attrs(&[attr("static_sizes", AttrKind::I64Array)])
        .directives(&[crate::tensor::DYNAMIC_INDEX_TUPLE])
        .format("`` custom<DynamicIndexTuple>($sizes, $static_sizes) attr-dict")
        .verify(|ir, op| {
            let count = ir.array_attr(op, "static_sizes").len();
            ensure!(count <= 3, "takes at most three sizes");
            crate::tensor::verify_index_list(ir, op, "sizes", count).map(drop)
        });
    DISPATCH_CONFIG = OpDef::new("iree_codegen.dispatch_config", "A kernel's count of workgroups and what each needs, beside its function")
        .with(Traits::ISOLATED.and(Traits::SINGLE_BLOCK))
        .attrs(&[
            attr("function_ref", AttrKind::Symbol),
            optional_attr("workgroup_size", AttrKind::I64Array),
            optional_attr("subgroup_size", AttrKind::I64),
            optional_attr("workgroup_local_memory", AttrKind::Index),
        ])
        .regions(&["body"])
        .implicit_terminator(&YIELD)
        .format(
            "$function_ref (`workgroup_size` `=` $workgroup_size^)? (`subgroup_size` `=` $subgroup_size^)? \
             (`workgroup_local_memory` `=` $workgroup_local_memory^)? $body attr-dict",
        )
        .verify(verify_dispatch_config);
    YIELD = OpDef::new("iree_codegen.yield", "Ends a region of this dialect with its values")
        .terminator()
        .operands(&[many("operands", ANY)])
        .format("attr-dict ($operands^ `:` type($operands))?");
}

/// The `dispatch_config` beside a function that names it.
pub fn dispatch_config_of(ir: &Ir, function: Op) -> Option<Op> {
    let name = Attr::symbol(ir.symbol_name(function)?);
    ir.iter_ops(ir.block_of(function)?)
        .find(|&op| ir.is(op, &DISPATCH_CONFIG) && ir.attr(op, "function_ref") == Some(&name))
}

fn verify_dispatch_config(ir: &Ir, op: Op) -> Verdict {
    let path = ir.attr(op, "function_ref").and_then(|name| name.as_symbol_path()).unwrap_or_default();
    ensure!(path.len() == 1, "must name a function of its own module");
    if ir.attr(op, "workgroup_size").is_some() {
        let entries = ir.array_attr(op, "workgroup_size").len();
        ensure!((1..=3).contains(&entries), "has a workgroup_size of {entries} entries, but takes one to three");
    }
    let last = ir.blocks(ir.regions(op)[0]).first().and_then(|&block| ir.iter_ops(block).last());
    let counts = last.filter(|&last| ir.is(last, &YIELD)).map(|last| ir.types(ir.operands(last)));
    let is_grid = counts.is_some_and(|types| types.len() == 3 && types.iter().all(|ty| *ty == Type::Index));
    ensure!(is_grid, "must yield three values of type index: the counts along x, y and z");
    Ok(())
}

pub(super) fn part() -> Dialect {
    Dialect { ops: OPS.to_vec(), ..Dialect::default() }
}
