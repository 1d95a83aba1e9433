//! A model that is being tuned. It is compiled to `executable-sources` once, and from there for each trial.

use super::family::{Choice, Family};
use super::spec::{self, MATERIALIZE_TUNING_SPECS, SPEC_ATTR};
use crate::compile::run_phase;
use crate::{Moved, Options, Phase, Progress, Source, settings};
use tilery_codegen::CONFIGURE_PIPELINE;
use tilery_dialects::hal::executable::{EXECUTABLE, VARIANT};
use tilery_dialects::iree_codegen::CONFIGURATIONS;
use tilery_dialects::{composite, vm};
use tilery_ir::{Attr, Attrs, Error, HashMap, Ir, Module, Op, Result};
use tilery_transform::specs::{self, Entry};

/// Smaller constants are not worth sharing.
const FEWEST_SHARED_BYTES: usize = 1 << 16;

pub struct Subject {
    pub families: Vec<Family>,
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
        let (mut sources, mut moved) = crate::compile_and_move_weights(source, &options, progress)?;
        let Module { ir, root } = &sources;
        if ir.find_all(*root, &EXECUTABLE).into_iter().any(|executable| ir.find_all(executable, &VARIANT).len() > 1) {
            return Err(Error::new("only one target can be tuned at a time").help("name one with --target, or none"));
        }
        let recorded = settings::take_phase(&mut sources)?;
        let options =
            Options { vm: settings::take_vm_options(&mut sources, &Options::default(), recorded)?, ..options };
        let start = sources.ir.remove_attr(sources.root, SPEC_ATTR);
        let mut subject = Self { families: Vec::new(), sources, options, start, constants: Vec::new() };
        subject.families = subject.find_families(&mut moved.warnings)?;
        let first = subject.finish(subject.start.clone())?;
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
        specs::write(&entries.collect::<Vec<Entry>>())
    }

    /// Goes by way of the spec's text, so that what is timed is what a user will get.
    pub fn build(&self, choices: &[Choice]) -> Result<Build> {
        let mut module = self.finish(Some(spec::recorded("the tuner's spec", &self.spec(choices))))?;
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

    fn with_spec(&self, spec: Option<Attr>) -> Module {
        let mut module = Module::extract(&self.sources.ir, self.sources.root);
        spec.into_iter().for_each(|spec| module.ir.set_attr(module.root, SPEC_ATTR, spec));
        module
    }

    fn finish(&self, spec: Option<Attr>) -> Result<Module> {
        let mut module = self.with_spec(spec);
        for phase in Phase::all().filter(|&phase| phase > Phase::ExecutableSources) {
            module = run_phase(phase, module, &self.options, &mut ())?;
            spec::take_warnings(&mut module);
        }
        Ok(module)
    }

    fn find_families(&self, warnings: &mut Vec<String>) -> Result<Vec<Family>> {
        let (plain, mut annotated, mut default) =
            (self.with_spec(None), self.with_spec(self.start.clone()), self.with_spec(None));
        MATERIALIZE_TUNING_SPECS.apply(&mut annotated.ir, annotated.root)?;
        warnings.extend(spec::take_warnings(&mut annotated));
        let mut start = Module::extract(&annotated.ir, annotated.root);
        for op in default.ir.descendants(default.root) {
            CONFIGURATIONS.iter().for_each(|name| _ = default.ir.remove_attr(op, name));
        }
        for module in [&mut start, &mut default] {
            CONFIGURE_PIPELINE.apply(&mut module.ir, module.root)?;
        }
        let (started, defaults, ir) = (by_name(&start), by_name(&default), &plain.ir);
        let mut groups: Vec<(Attrs, Vec<Attr>, Option<Family>)> = Vec::new();
        let mut carries_all = true;
        for (_, function) in spec::kernels(ir, plain.root) {
            let (name, nests) =
                (ir.symbol_name(function).unwrap_or_default(), specs::loop_nests(ir, function).unwrap_or_default());
            // Copies of one module number their ops alike.
            let added = |op: Op| {
                let new = annotated.ir.attrs(op).iter().filter(|(name, value)| ir.attr(op, name) != Some(value));
                new.fold(Attrs::default(), |attrs, (name, value)| attrs.with(name.to_string(), value.clone()))
            };
            let ops = [vec![function], ir.descendants(function)].concat();
            carries_all &= ops.iter().all(|&op| nests.iter().any(|&(nest, _)| nest == op) || added(op).is_empty());
            let (target, descriptions) =
                (specs::target_facts(ir, function), nests.iter().map(|(_, nest)| nest.clone()).collect());
            let annotations = nests.iter().map(|(op, nest)| (nest.clone(), added(*op))).collect();
            let entry = Entry { name: subject_of(name).into(), target: target.clone(), nests: annotations };
            let configured = defaults.get(name).filter(|_| ir.attr(function, "translation_info").is_none());
            let mut family = configured.and_then(|&configured| Family::of(&default.ir, configured, entry));
            if let Some((family, &started)) = family.as_mut().zip(started.get(name)) {
                family.start_as(&start.ir, started);
                family.is_preconfigured =
                    ops.iter().any(|&op| CONFIGURATIONS.iter().any(|name| ir.attr(op, name).is_some()));
            }
            carries_all &= family.is_some() || ops.iter().all(|&op| added(op).is_empty());
            match groups.iter_mut().find(|group| group.0 == target && group.1 == descriptions) {
                Some((.., known)) => *known = known.take().zip(family).and_then(|(known, family)| known.absorb(family)),
                None => groups.push((target, descriptions, family)),
            }
        }
        if !carries_all {
            warnings
                .push("the first spec annotates ops that have no tile sizes to tune; a new spec will lack that".into());
        }
        Ok(groups.into_iter().filter_map(|(.., family)| family).collect())
    }
}

/// A kernel's name without its dispatch's number, such as `contraction_128x384x384_f32`.
fn subject_of(kernel: &str) -> &str {
    let rest = kernel.split_once("_dispatch_").map(|(_, rest)| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
    rest.and_then(|rest| rest.strip_prefix('_')).unwrap_or("kernel")
}

fn by_name(Module { ir, root }: &Module) -> HashMap<&str, Op> {
    spec::kernels(ir, *root)
        .into_iter()
        .filter_map(|(_, function)| Some((ir.symbol_name(function)?, function)))
        .collect()
}

/// The constants of a finished module, in the order of the file.
fn constants(module: &Module) -> impl Iterator<Item = (Op, &Attr)> {
    let ir: &Ir = &module.ir;
    ir.find_all(module.root, &vm::RODATA).into_iter().filter_map(|op| Some((op, ir.attr(op, "value")?)))
}
