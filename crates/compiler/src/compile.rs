//! Takes a program through the phases.

use crate::{Moved, Options, Phase, Source, c_model, outside, parameters, settings, shapes, switches, tuning};
use std::io::{self, Write};
use tilery_ir::print::{PrintOptions, write_op};
use tilery_ir::{Attr, Error, Module, Result};
use tilery_passes::{Observer, PassManager, Step};

/// Hears of each phase, and of its passes.
pub trait Progress: Observer {
    fn begin(&mut self, _phase: Phase) {}
    /// Sees the program before the first phase that runs, with the last one that it has been through.
    fn start(&mut self, _done: Option<Phase>, _module: &Module) {}
    fn end(&mut self, _phase: Phase, _module: &Module) {}
}

impl Progress for () {}

/// The program after the last phase asked for. Call it within [`crate::on_compiler_threads`].
pub fn compile(source: &Source, options: &Options, progress: &mut dyn Progress) -> Result<Module> {
    compile_and_move_weights(source, options, progress).map(|(module, _)| module)
}

/// As [`compile`], with the weights that the options take out of the program.
pub fn compile_and_move_weights(
    source: &Source,
    options: &Options,
    progress: &mut dyn Progress,
) -> Result<(Module, Moved)> {
    compile_up_to(source, options, progress, |name, done, last| {
        Error::new(format!("cannot stop at the phase '{last}': {name} has been through '{done}', a later one"))
    })
}

/// `too_late` words the refusal of a source, by its name and phase, that is past the last phase asked for.
pub(crate) fn compile_up_to(
    source: &Source,
    options: &Options,
    progress: &mut dyn Progress,
    too_late: fn(&str, Phase, Phase) -> Error,
) -> Result<(Module, Moved)> {
    let mut module = source.read(options)?;
    let recorded = settings::take_phase(&mut module)?;
    let strips = module.ir.remove_attr(module.root, tilery_vm::STRIP_ATTR).is_some() || options.strip_debug_info;
    let mut done = phase_reached(source, &module, recorded, options)?;
    if let Some((done, last)) = done.zip(options.to).filter(|(done, last)| last < done) {
        return Err(too_late(source.name(), done, last));
    }
    let may_reopen = recorded.is_none() && done <= Some(Phase::Flow);
    if may_reopen && tilery_input::is_from_iree(&module.ir, module.root, done.is_some()) {
        let steps = [Step::Pass(&tilery_input::REOPEN_PIPELINE, Default::default())];
        (module, done) = (run_steps(Phase::Input, &steps, module, options, progress)?, None);
    } else if may_reopen && done.is_some() && tilery_input::is_written_by_hand(&module.ir, module.root) {
        done = None;
    }
    recorded.filter(|_| options.for_c).map_or(Ok(()), |phase| c_model::check_resumable(&module, phase))?;
    let mut moved = parameters::move_weights(&mut module, options, done.is_some())?;
    let vm = settings::take_vm_options(&mut module, options, recorded)?;
    let options = &Options { vm, ..options.clone() };
    match done {
        Some(phase) => {
            settings::resume(&mut module, options, phase)?;
            // Passes order symbols by id, and the parser hands ids out in an order of its own.
            module = Module::extract(&module.ir, module.root);
        }
        None => settings::record(&mut module, options)?,
    }
    switches::record(&mut module, &options.passes, done)?;
    tuning::spec::record(&mut module, options, done)?;
    if done.is_none() && !source.is_onnx() {
        shapes::fix(&mut module, options)?;
        tilery_input::CHECK_TIED_SHAPES.apply(&mut module.ir, module.root)?;
    }
    if done.is_none() && !options.state.is_empty() {
        module.ir.set_attr(
            module.root,
            tilery_input::STATE_ATTR,
            Attr::array(options.state.iter().map(String::as_str)),
        );
    }
    if !source.is_onnx() && done < Some(Phase::Hal) {
        module = outside::prepare(module, done, source, options, progress)?;
    }
    settings::check_output(&module, options)?;
    let last = options.to.unwrap_or(Phase::Vm);
    // A vm.module from elsewhere has yet to be made ready for encoding.
    let finished = if recorded.is_none() { done.min(Some(Phase::Hal)) } else { done };
    progress.start(finished, &module);
    for phase in Phase::all().filter(|&phase| finished < Some(phase) && phase <= last) {
        progress.begin(phase);
        if let Some(folder) = options.dump_kernels.as_ref().filter(|_| phase == Phase::Hal) {
            tilery_llvm::dump_kernels(&module.ir, module.root, folder)?;
        }
        if phase == Phase::Vm {
            settings::record_vm_flags(&mut module, options);
        }
        if phase == Phase::Hal && options.for_c && c_model::has_tensors(&module) {
            break;
        }
        let aside = if phase == Phase::Input { outside::set_microkernels_aside(&mut module)? } else { None };
        module = run_phase(phase, module, options, progress)?;
        moved.warnings.extend(tuning::spec::take_warnings(&mut module));
        if let Some(aside) = aside {
            tilery_flow::restore_ukernels(&mut module.ir, module.root, &aside);
            module = Module::extract(&module.ir, module.root);
        }
        progress.end(phase, &module);
    }
    if strips {
        module.ir.set_attr(module.root, tilery_vm::STRIP_ATTR, Attr::Unit);
    }
    if let Some(phase) = options.to {
        settings::record_phase(&mut module, phase);
        settings::record_vm_options(&mut module, options);
    }
    Ok((module, moved))
}

/// Writes text from which compilation resumes to the same bytes.
pub fn write_text(module: &Module, out: &mut dyn Write) -> io::Result<()> {
    write_op(&module.ir, module.root, PrintOptions { locations: true, ..PrintOptions::default() }, out)
}

/// The whole way to the bytes of a `.vmfb` file, on the compiler's threads.
pub fn compile_to_bytes(source: &Source, options: &Options, progress: &mut (impl Progress + Send)) -> Result<Vec<u8>> {
    crate::on_compiler_threads(|| {
        let mut bytes = Vec::new();
        write_bytecode(&compile(source, options, progress)?, &mut bytes)?;
        Ok(bytes)
    })?
}

/// The last phase that the program has been through.
fn phase_reached(
    source: &Source,
    module: &Module,
    recorded: Option<Phase>,
    options: &Options,
) -> Result<Option<Phase>> {
    let holds_vm_module = module.ir.iter_ops(module.ir.body(module.root)).any(|op| module.ir.name(op) == "vm.module");
    let (name, evident) = (source.name(), recorded.or(holds_vm_module.then_some(Phase::Vm)));
    if let Some(stated) = options.from.filter(|&stated| source.is_onnx() || evident.is_some_and(|own| own != stated)) {
        let what = evident.map_or("an ONNX model".into(), |phase| format!("the output of the phase '{phase}'"));
        let error = Error::new(format!("cannot resume from the phase '{stated}': {name} is {what}"));
        return Err(error.help("leave out --compile-from"));
    }
    Ok(evident.or(options.from))
}

pub(crate) fn run_phase(
    phase: Phase,
    module: Module,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Module> {
    let given = if phase == Phase::Vm { tilery_vm::parse_options(&options.vm)? } else { Default::default() };
    let steps: Vec<Step> = phase.pipelines().iter().map(|&pipeline| Step::Pass(pipeline, given.clone())).collect();
    run_steps(phase, &steps, module, options, observer)
}

pub(crate) fn run_steps(
    phase: Phase,
    steps: &[Step],
    mut module: Module,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Module> {
    PassManager { verify_each: options.verify_each, observer }.run(steps, &mut module.ir, module.root)?;
    tilery_ir::verify(&module.ir, module.root)
        .map_err(|error| error.help(format!("the phase '{phase}' left this; --verify-each finds the pass")))
        .map_err(Error::into_internal)?;
    // A fresh arena has ids and use lists that depend on the text alone, and lets go of erased constants.
    Ok(Module::extract(&module.ir, module.root))
}

/// Writes the `.vmfb` file of a program that has been through every phase. Weights go straight to `out`.
pub fn write_bytecode(module: &Module, out: &mut dyn Write) -> Result<()> {
    tilery_vm::write_bytecode(&module.ir, module.root, out)
}
