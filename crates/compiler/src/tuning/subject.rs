//! A model that is being tuned. It is compiled to `executable-sources` once, and from there for each trial.

use super::family::{Choice, Family};
use super::spec::{self, NOT_APPLIED, SPEC_ATTR};
use super::survey::{LeftOut, Survey};
use crate::compile::run_phase;
use crate::{Moved, Options, Phase, Progress, Source, settings};
use tilery_dialects::hal::executable::{EXECUTABLE, VARIANT};
use tilery_dialects::{composite, vm};
use tilery_ir::{Attr, Error, Ir, Module, Op, Result};
use tilery_transform::specs::{self, Entry};

/// Smaller constants are not worth sharing.
const FEWEST_SHARED_BYTES: usize = 1 << 16;

pub struct Subject {
    pub families: Vec<Family>,
    pub left_out: Vec<LeftOut>,
    /// What the first spec does to kernels that are tuned after selection, or not at all.
    carried: Vec<Entry>,
    sources: Module,
    options: Options,
    /// The spec to start from, as it was recorded.
    start: Option<Attr>,
    /// The constants of the first build, which later ones leave out.
    constants: Vec<Attr>,
}

/// A module that lacks the weights.
pub struct Build {
    pub bytes: Vec<u8>,
    /// The number of each constant that is left out, and that of its equal in the first build.
    pub shared: Vec<(usize, usize)>,
}

impl Subject {
    /// Also gives the module of the start, with all its weights. Call this and [`Self::build`] on the compiler's threads.
    pub fn new(source: &Source, options: &Options, progress: &mut dyn Progress) -> Result<(Self, Module, Moved)> {
        tilery_llvm::remember_objects();
        let options = Options { to: Some(Phase::ExecutableSources), ..options.clone() };
        let (mut sources, mut moved) = crate::compile::compile_up_to(source, &options, progress, too_late)?;
        let Module { ir, root } = &sources;
        if ir.find_all(*root, &EXECUTABLE).into_iter().any(|executable| ir.find_all(executable, &VARIANT).len() > 1) {
            return Err(Error::new("only one target can be tuned at a time").help("name one with --target, or none"));
        }
        let recorded = settings::take_phase(&mut sources)?;
        let options =
            Options { vm: settings::take_vm_options(&mut sources, &Options::default(), recorded)?, ..options };
        let start = sources.ir.remove_attr(sources.root, SPEC_ATTR);
        let Survey { families, left_out, carried } = Survey::of(&sources, start.as_ref(), &mut moved.warnings)?;
        let mut subject = Self { families, left_out, carried, sources, options, start, constants: Vec::new() };
        let (first, warnings) = subject.finish(subject.start.clone())?;
        moved.warnings.extend(warnings);
        subject.constants = constants(&first).map(|(_, value)| value.clone()).collect();
        Ok((subject, first, moved))
    }

    /// The text of the spec that tuning started from.
    pub fn first_spec(&self) -> Option<&str> {
        self.start.as_ref()?.as_dict()?.str("text")
    }

    /// The text of a spec with one choice for each family.
    pub fn spec(&self, choices: &[Choice]) -> String {
        let entries = self.families.iter().zip(choices).filter_map(|(family, choice)| family.entry(choice));
        specs::write(&entries.chain(self.carried.iter().cloned()).collect::<Vec<Entry>>())
    }

    /// Goes by way of the spec's text, so that what is timed is what a user will get.
    pub fn build(&self, choices: &[Choice]) -> Result<Build> {
        let (mut module, warnings) = self.finish(Some(spec::recorded("the tuner's spec", &self.spec(choices))))?;
        if let Some(refusal) = warnings.into_iter().find(|warning| warning.contains(NOT_APPLIED)) {
            return Err(Error::new(refusal.trim_end_matches("; tune the model again")));
        }
        let is_large = |value: &Attr| {
            composite::runs(value).iter().map(|(piece, count)| piece.len() * count).sum::<usize>()
                >= FEWEST_SHARED_BYTES
        };
        let known = |(number, (op, value)): (usize, (Op, &Attr))| {
            Some((op, (number, self.constants.iter().position(|known| known == value).filter(|_| is_large(value))?)))
        };
        let (ops, shared): (Vec<Op>, Vec<(usize, usize)>) = constants(&module).enumerate().filter_map(known).unzip();
        ops.into_iter().for_each(|op| module.ir.set_attr(op, "value", "shared"));
        let mut bytes = Vec::new();
        crate::write_bytecode(&module, &mut bytes)?;
        Ok(Build { bytes, shared })
    }

    /// The module, and the warnings about the spec.
    fn finish(&self, spec: Option<Attr>) -> Result<(Module, Vec<String>)> {
        let (mut module, mut warnings) = (spec::with_spec(&self.sources, spec), Vec::new());
        for phase in Phase::all().filter(|&phase| phase > Phase::ExecutableSources) {
            module = run_phase(phase, module, &self.options, &mut ())?;
            warnings.extend(spec::take_warnings(&mut module));
        }
        Ok((module, warnings))
    }
}

fn too_late(name: &str, done: Phase, _last: Phase) -> Error {
    let error =
        Error::new(format!("{name} cannot be tuned: its tile sizes are settled, as it is the output of '{done}'"));
    error.help("tune the model that it was compiled from, and then compile that with --tuning-spec")
}

/// The constants of a finished module, in the order of the file.
fn constants(module: &Module) -> impl Iterator<Item = (Op, &Attr)> {
    let ir: &Ir = &module.ir;
    ir.find_all(module.root, &vm::RODATA).into_iter().filter_map(|op| Some((op, ir.attr(op, "value")?)))
}
