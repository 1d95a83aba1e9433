//! Kernels for GPUs of any vendor: what selection chooses for them, and the stages that make them the code of one thread.

mod config;
mod contraction;
mod distribute;
mod ids;
mod lanes;
mod launch;
mod memory;
mod plan;
mod reduce;
mod rows;
mod select;
mod tile;
mod transpose;

pub(crate) use distribute::{DISTRIBUTE, GUARD_SERIAL_KERNELS, distribute_all, separate_trips};
pub(crate) use ids::{BROADCAST_UNIFORM_INDICES, RESOLVE_IDS};
pub(crate) use lanes::VECTOR_DISTRIBUTE;
pub(crate) use launch::{Launch, most_workgroups};
pub(crate) use memory::PLACE_MEMORY;
pub(crate) use plan::Plan;
pub(crate) use select::{Choice, Request, SELECT_LOWERING_STRATEGY, configure, take_as_stated};
pub(crate) use tile::{TILE, tile_all};

use tilery_dialects::iree_codegen::{self, Recipe, TRANSLATION_INFO};
use tilery_dialects::iree_gpu;
use tilery_ir::{Attr, Attrs, Ir, Op, Parametric, Result};

/// The ways to lower a kernel or a step, by IREE's names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pipeline {
    /// The function is not cut up for threads. All of them run it if it tells them apart, and else the first.
    BaseLowering,
    /// Scalar loops on one thread. Right for any kernel.
    Default,
    /// A tile for each thread, in scalars.
    Distribute,
    /// A tile for each thread, on vectors.
    TileAndFuse,
    /// A subgroup or a workgroup goes along each row on wide vectors, of which each thread has some lanes.
    VectorDistribute,
}

const NAMES: [(&str, Pipeline); 7] = [
    ("BaseLowering", Pipeline::BaseLowering),
    ("Default", Pipeline::Default),
    ("Distribute", Pipeline::Distribute),
    ("TileAndFuse", Pipeline::TileAndFuse),
    ("VectorDistribute", Pipeline::VectorDistribute),
    ("Vectorize", Pipeline::TileAndFuse),
    ("WinogradVectorize", Pipeline::TileAndFuse),
];

impl Pipeline {
    fn name(self) -> &'static str {
        NAMES.iter().find(|(_, pipeline)| *pipeline == self).expect("each has a name").0
    }

    /// The one that a function or a step names.
    fn of(ir: &Ir, holder: Op) -> Result<Option<Self>> {
        let Some(name) = iree_gpu::pipeline_of(ir, holder) else { return Ok(None) };
        NAMES.iter().find(|(known, _)| *known == name).map(|&(_, pipeline)| Some(pipeline)).ok_or_else(|| {
            let error = ir.error(holder, format!("there is no #iree_gpu.pipeline<{name}>"));
            error.help(format!("the pipelines: {}", NAMES.map(|(name, _)| name).join(", ")))
        })
    }

    fn is_named_by(self, ir: &Ir, holder: Op) -> bool {
        iree_gpu::pipeline_of(ir, holder) == Some(self.name())
    }

    /// Names it in the holder's `translation_info`, which keeps all else that it has, a pipeline of its own included.
    fn write(self, ir: &mut Ir, holder: Op, sizes: Attrs) {
        let mut params = match iree_codegen::translation(ir, holder) {
            Some(Parametric::Registered { params, .. }) => params.clone(),
            _ => Attrs::default(),
        };
        params.extend(sizes);
        if matches!(iree_codegen::recipe(ir, holder), Some(Recipe::Passes(_) | Recipe::Script)) {
            let settings = params.get("configuration").and_then(Attr::as_dict).cloned().unwrap_or_default();
            params.set("configuration", settings.with(iree_gpu::CHOSEN_PIPELINE, iree_gpu::pipeline(self.name())));
        } else {
            params.set("pipeline", iree_gpu::pipeline(self.name()));
        }
        ir.set_attr(holder, "translation_info", TRANSLATION_INFO.attr(params));
    }
}

/// Whether a function or a step names a pipeline for GPUs.
pub(crate) fn is_configured(ir: &Ir, holder: Op) -> bool {
    iree_gpu::pipeline_of(ir, holder).is_some()
}

/// Whether that pipeline tiles its stores.
pub(crate) fn is_tiled(ir: &Ir, holder: Op) -> bool {
    is_configured(ir, holder) && !Pipeline::BaseLowering.is_named_by(ir, holder)
}
