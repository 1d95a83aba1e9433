//! The rules once more, for sizes that selection has not seen: edited text, and `vector_tile_sizes`.

use super::{Describe, Given, Space, attention, contraction, sequential};
use crate::kernel::Kernel;
use crate::pipeline::Pipeline;
use tilery_dialects::symbolic::Shapes;
use tilery_dialects::target::Target;
use tilery_ir::{Ir, Result};

/// Refuses the `levels` of the one op that has knobs in this pipeline, if they break a rule.
pub(crate) fn check_levels(ir: &Ir, kernel: &Kernel, pipeline: Pipeline, levels: &[Vec<i64>]) -> Result<()> {
    let describe: Describe = match pipeline {
        Pipeline::Contraction => contraction::describe,
        Pipeline::Attention => attention::describe,
        Pipeline::Sequential => sequential::describe,
        Pipeline::Plain | Pipeline::Vector | Pipeline::Winograd => return Ok(()),
    };
    let (mut space, target) = (Space::default(), &Target::of(ir, kernel.function));
    describe(&mut space, Given { ir, shapes: &mut Shapes::default(), target, kernel });
    let assignment: Vec<i64> = space.knobs.iter().map(|knob| levels[knob.level][knob.dim]).collect();
    let reasons: Vec<String> = space.check(&assignment).into_iter().map(|violation| violation.message).collect();
    if reasons.is_empty() { Ok(()) } else { Err(space.refusal(ir, space.root(), reasons.join("; "))) }
}
