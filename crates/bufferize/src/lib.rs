//! `one-shot-bufferize`: gives each tensor a buffer, in place where no later read can tell, and as a copy elsewhere.
//!
//! Internal to Tilery. The memory of a program is planned in `stream`; only the tensors of a kernel that vectorisation
//! leaves come through here.

mod conflicts;
mod identity;
mod layouts;
mod liveness;
mod lower;
mod plan;
mod prepare;
mod program;
mod rewrite;
mod roles;
mod settings;

use program::Program;
use settings::Settings;
use tilery_dialects::function;
use tilery_ir::{Ir, Op, Result, builtin};
use tilery_passes::Pass;

pub static ONE_SHOT_BUFFERIZE: Pass = Pass::new(
    "one-shot-bufferize",
    "Turns tensors and tensor globals into memrefs, with copies only where a read would see a later write",
    |ir, root, options| {
        let settings = Settings::read(options)?;
        let modules = std::iter::once(root).chain(ir.find_all(root, &builtin::MODULE));
        modules.collect::<Vec<_>>().into_iter().try_for_each(|module| bufferize(ir, module, &settings))
    },
)
.options(settings::NAMES);

/// Every pass of this crate.
pub static PASSES: &[&Pass] = &[&ONE_SHOT_BUFFERIZE];

/// Bufferizes one function of a module. Nothing may write the buffer of a `load_from_buffer` while its tensor is needed.
pub fn bufferize_kernel(ir: &mut Ir, function: Op) -> Result<()> {
    let (settings, module) = (Settings::read(&Default::default())?, ir.parent(function).expect("it is in a module"));
    tilery_passes::remove_unreachable_blocks(ir, function);
    prepare::respell_steps(ir, function, &settings);
    let mut program = Program::new(ir, module, &settings);
    program.narrow_to(ir, function);
    roles::verify(ir, &program)?;
    let plan = plan::make(ir, &program, function);
    rewrite::module(ir, module, &program, &[plan])
}

fn bufferize(ir: &mut Ir, module: Op, settings: &Settings) -> Result<()> {
    prepare::prepare(ir, module, settings)?;
    let mut program = Program::new(ir, module, settings);
    roles::verify(ir, &program)?;
    let mut plans = Vec::new();
    for function in program.callees_first.clone() {
        if function::has_body(ir, function) {
            let plan = plan::make(ir, &program, function);
            if !program.is_recursive(function) {
                program.summaries.insert(function, plan.summary.clone());
            }
            plans.push(plan);
        }
    }
    if settings.only_analyzes {
        plans.iter().for_each(|plan| plan.annotate(ir));
        return Ok(());
    }
    rewrite::module(ir, module, &program, &plans)
}
