//! A kernel's attributes as a scheme, and the tiles that subgroups and threads get of a workgroup's.

use super::config::{Kind, MOST_LANES, Nest, Tiles};
use super::{Launch, Pipeline, contraction, rows, transpose};
use crate::emit::Emitter;
use crate::kernel::Kernel;
use crate::lower::{Scheme, plain, sequential, vector, winograd};
use tilery_dialects::iree_codegen::Workers;
use tilery_dialects::symbolic::Shapes;
use tilery_ir::Result;

pub(crate) struct Plan {
    pub scheme: Box<dyn Scheme>,
    /// From the outermost. Where the last is not that of threads, the scheme has them work together on its tiles.
    pub(super) levels: Vec<(Workers, Vec<i64>)>,
}

impl Plan {
    /// Also tells the emitter how many threads share each reduction.
    pub fn of(e: &mut Emitter, kernel: &Kernel) -> Result<Self> {
        let launch = Launch::of(&e.b, kernel.function)?;
        let pipeline = Pipeline::of(&e.b, kernel.function)?.unwrap_or(Pipeline::Default);
        if matches!(pipeline, Pipeline::Default | Pipeline::BaseLowering) {
            return Ok(Self { scheme: Box::new(plain::Plan), levels: vec![(Workers::Threads, Vec::new())] });
        }
        let Some(nest) = Nest::of(&e.b, &mut Shapes::default(), kernel) else {
            let error = e.b.error(kernel.function, "stores tensors that no one nest of loops can compute");
            return Err(error.help("use the pipeline Default"));
        };
        if pipeline == Pipeline::TileAndFuse
            && let Some(scheme) = contraction::scheme(e, kernel, &launch)?
        {
            return Ok(Self { scheme, levels: Vec::new() });
        }
        let Tiles { workgroup, subgroup, thread, read_along } = Tiles::of(&e.b, kernel, &nest, pipeline)?;
        if subgroup.is_some() {
            launch.require_subgroups(&e.b, nest.op)?;
        }
        let grid = |e: &mut Emitter| vector::Plan::new(e, kernel, workgroup.clone(), vec![1; thread.len()]);
        if let Some(axes) = read_along.zip(nest.innermost()) {
            let scheme = transpose::Plan { grid: grid(e), launch, axes: axes.into() };
            return Ok(Self { scheme: Box::new(scheme), levels: Vec::new() });
        }
        let team = if subgroup.is_some() { launch.subgroup_size } else { launch.threads() };
        let mut levels = Vec::from_iter(subgroup.map(|sizes| (Workers::Subgroups, sizes)));
        if pipeline == Pipeline::VectorDistribute {
            e.team = Some(team);
            return Ok(Self { scheme: Box::new(rows::Plan { grid: grid(e), team, lanes: thread }), levels });
        }
        let has_vectors = pipeline == Pipeline::TileAndFuse && kernel.can_vectorize(&e.b);
        e.team = has_vectors.then_some(1);
        let mut widths = vec![1; thread.len()];
        if let Some(axis) = (0..thread.len()).rfind(|&axis| has_vectors && nest.takes_vectors[axis] && thread[axis] > 1)
        {
            widths[axis] = thread[axis].min(MOST_LANES);
        }
        let scheme: Box<dyn Scheme> = match nest.kind {
            Kind::Elements => Box::new(vector::Plan::new(e, kernel, workgroup, widths)),
            Kind::Sequential => Box::new(sequential::Plan::new(e, nest.op, workgroup, widths)),
            Kind::Winograd => Box::new(winograd::Plan::new(e, nest.op, workgroup, widths[3])),
        };
        levels.push((Workers::Threads, thread));
        Ok(Self { scheme, levels })
    }
}
