//! A kernel's pipeline, tile sizes and count of workgroups.

use tilery_ir::definition::{AttrKind, INDEX, attr, many, optional_attr};
use tilery_ir::parse::Parser;
use tilery_ir::print::Printer;
use tilery_ir::{Attr, Attrs, Dialect, Ir, Op, OpDef, ParametricDef, Result, ensure};

pub static CPU_PIPELINE: ParametricDef = ParametricDef::new("iree_cpu.pipeline", "A way to lower a dispatch for a CPU")
    .params(&[attr("value", AttrKind::Keyword)])
    .format("`<` $value `>`");

pub static TRANSLATION_INFO: ParametricDef =
    ParametricDef::new("iree_codegen.translation_info", "The pipeline that lowers a dispatch, and its settings")
        .params(&[
            attr("pipeline", AttrKind::Any),
            optional_attr("workgroup_size", AttrKind::I64Array),
            optional_attr("subgroup_size", AttrKind::I64),
            optional_attr("configuration", AttrKind::Dict),
        ])
        .format(
            "`<` `pipeline` `=` $pipeline (`workgroup_size` `=` $workgroup_size^)? \
             (`subgroup_size` `=` $subgroup_size^)? (`,` $configuration^)? `>`",
        );

pub static LOWERING_CONFIG: ParametricDef =
    ParametricDef::new("iree_codegen.lowering_config", "An op's tile sizes, by level")
        .params(&[attr("tile_sizes", AttrKind::Custom(parse_levels, print_levels))])
        .format("`<` `tile_sizes` `=` $tile_sizes `>`");

fn parse_levels(parser: &mut Parser) -> Result<Attr> {
    parser.delimited("[", "]", |parser| parser.attr_of_kind(AttrKind::I64Array)).map(Attr::array)
}

fn print_levels(printer: &mut Printer, levels: &Attr) {
    let levels = levels.as_array().unwrap_or_default();
    printer.delimited("[", "]", levels, |printer, level| printer.attr_of_kind(AttrKind::I64Array, level));
}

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
}

pub fn lowering_config(levels: &[Vec<i64>]) -> Attr {
    let levels = Attr::array(levels.iter().map(|level| Attr::i64_array(level.iter().copied())));
    LOWERING_CONFIG.attr(Attrs::default().with("tile_sizes", levels))
}

/// The levels of the op's `lowering_config`.
pub fn tile_sizes(ir: &Ir, op: Op) -> Option<Vec<Vec<i64>>> {
    let levels = ir.attr(op, "lowering_config")?.as_instance(&LOWERING_CONFIG)?.get("tile_sizes")?;
    levels.as_array()?.iter().map(Attr::to_ints).collect()
}

pub fn translation_info(pipeline: &str, configuration: Attrs) -> Attr {
    let mut params = Attrs::default().with("pipeline", CPU_PIPELINE.attr(Attrs::default().with("value", pipeline)));
    if !configuration.is_empty() {
        params.set("configuration", configuration);
    }
    TRANSLATION_INFO.attr(params)
}

/// The CPU pipeline and the settings in the function's `translation_info`.
pub fn cpu_pipeline(ir: &Ir, function: Op) -> Option<(&str, Attrs)> {
    let info = ir.attr(function, "translation_info")?.as_instance(&TRANSLATION_INFO)?;
    let pipeline = info.get("pipeline")?.as_instance(&CPU_PIPELINE)?.get("value")?.as_str()?;
    Some((pipeline, info.get("configuration").and_then(Attr::as_dict).cloned().unwrap_or_default()))
}

pub(super) fn part() -> Dialect {
    Dialect { ops: OPS.to_vec(), attrs: vec![&CPU_PIPELINE, &TRANSLATION_INFO, &LOWERING_CONFIG], ..Dialect::default() }
}
