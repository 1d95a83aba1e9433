//! What the phase `executable-configurations` chose for each kernel.

use crate::Report;
use serde_json::{Value as Json, json};
use tilery_dialects::linalg::{self, Generic, IteratorKind};
use tilery_dialects::symbolic::Shapes;
use tilery_dialects::{func, iree_codegen, iree_gpu};
use tilery_ir::{Attr, Attrs, Ir, Module, Op};

pub fn add(report: &mut Report, module: &Module) {
    let ir = &module.ir;
    for function in ir.find_all(module.root, &func::FUNC) {
        let chosen = iree_codegen::cpu_pipeline(ir, function).or_else(|| gpu_pipeline(ir, function));
        let Some(((pipeline, settings), name)) = chosen.zip(ir.symbol_name(function)) else { continue };
        let settings = Json::from_iter(settings.iter().map(|(name, value)| format!("{name} = {value}")));
        let tiled = Json::from_iter(ir.descendants(function).into_iter().filter_map(|op| tiling(ir, op)));
        report.kernels.insert(name.into(), json!({"pipeline": pipeline, "settings": settings, "tiled": tiled}));
    }
}

/// With the sizes of its workgroups and subgroups as its settings.
fn gpu_pipeline(ir: &Ir, function: Op) -> Option<(&str, Attrs)> {
    let (info, mut sizes) = (iree_codegen::translation(ir, function)?, Attrs::default());
    for name in ["workgroup_size", "subgroup_size"] {
        let numbers = info.get(name).and_then(|size| size.to_ints().or(size.as_int().map(|size| vec![size])));
        numbers.into_iter().for_each(|numbers| sizes.set(name, Attr::array(numbers)));
    }
    Some((iree_gpu::pipeline_of(ir, function)?, sizes))
}

fn tiling(ir: &Ir, op: Op) -> Option<Json> {
    let tiles = iree_codegen::tile_sizes(ir, op)?;
    let loops = ir.is(op, &linalg::GENERIC).then(|| {
        let generic = Generic::of(ir, op);
        let (sizes, reductions) =
            (generic.loop_sizes(ir, &mut Shapes::default()), generic.loops_of(IteratorKind::Reduction));
        let sizes = sizes.iter().map(|size| size.as_constant()).enumerate();
        Json::from_iter(sizes.map(|(axis, size)| json!({"size": size, "reduces": reductions.contains(&axis)})))
    });
    Some(json!({"op": ir.name(op), "loops": loops, "tiles": tiles}))
}
