//! Applies a tuning spec. It rides on the module until its phase, so it also holds when compilation resumes.

use crate::{Options, Phase, settings};
use std::path::{Path, PathBuf};
use tilery_codegen::constraints::{self, PENDING_SIZES_ATTR};
use tilery_dialects::hal::executable as hal;
use tilery_dialects::iree_codegen::{CONFIGURATIONS, SCRIPTS_ATTR, is_steered, names_script};
use tilery_ir::{Attr, Attrs, Error, Ir, Module, Op, Result};
use tilery_passes::Pass;
use tilery_transform::specs::{Spec, Stage};

/// A dictionary of the spec's `file` and `text`.
pub(super) const SPEC_ATTR: &str = "tilery.tuning_spec";
const WARNINGS_ATTR: &str = "tilery.tuning_warnings";
/// In the warning about sizes that cannot work.
pub(super) const NOT_APPLIED: &str = "is not applied to";

pub(crate) static MATERIALIZE_TUNING_SPECS: Pass = Pass::new(
    "iree-codegen-materialize-tuning-specs",
    "Links a tuning spec, from a file or from the module, and has it and then the target's own annotate each kernel",
    |ir, root, options| {
        let path = options.get("tuning-spec-path", PathBuf::new())?;
        let recorded = ir.remove_attr(root, SPEC_ATTR);
        let spec = if path.as_os_str().is_empty() { recorded } else { Some(read(&path)?) };
        spec.map_or(Ok(()), |spec| apply(ir, root, &spec, Stage::Source))?;
        apply_defaults(ir, root)
    },
)
.options(&["tuning-spec-path"]);

pub(crate) static APPLY_TUNED_SIZES: Pass = Pass::new(
    "tilery-apply-tuned-sizes",
    "Has the tuning spec set the sizes of steps, variants and kernels with a stated pipeline, once they are selected",
    |ir, root, _| {
        let Some(spec) = ir.remove_attr(root, PENDING_SIZES_ATTR) else { return Ok(()) };
        apply(ir, root, &spec, Stage::Selected)?;
        tilery_codegen::VERIFY_SMT_CONSTRAINTS.apply(ir, root)
    },
);

fn read(path: &Path) -> Result<Attr> {
    let file = path.display().to_string();
    tilery_passes::outside::depends_on(path);
    let text = tilery_files::text::read_program(path)
        .map_err(|why| Error::new(format!("cannot read the tuning spec {file}: {why}")))?;
    Spec::parse(&text, &file)?;
    Ok(recorded(&file, &text))
}

pub(super) fn recorded(file: &str, text: &str) -> Attr {
    Attrs::default().with("file", file).with("text", text).into()
}

/// A copy of the module, to which the recorded spec will be applied.
pub(super) fn with_spec(sources: &Module, spec: Option<Attr>) -> Module {
    let mut module = Module::extract(&sources.ir, sources.root);
    spec.into_iter().for_each(|spec| module.ir.set_attr(module.root, SPEC_ATTR, spec));
    module
}

/// Puts the options' spec on the module, so that a fault in it shows before the long phases.
pub(crate) fn record(module: &mut Module, options: &Options, done: Option<Phase>) -> Result<()> {
    let Some(path) = &options.tuning_spec else { return Ok(()) };
    if let Some(phase) = done.filter(|&phase| phase >= Phase::ExecutableConfigurations) {
        return Err(settings::too_late("--tuning-spec", phase));
    }
    module.ir.set_attr(module.root, SPEC_ATTR, read(path)?);
    Ok(())
}

pub(crate) fn take_warnings(module: &mut Module) -> Vec<String> {
    let attr = module.ir.remove_attr(module.root, WARNINGS_ATTR);
    attr.iter().filter_map(Attr::as_array).flatten().filter_map(Attr::as_str).map(String::from).collect()
}

/// Each kernel's executable and function.
pub(super) fn kernels(ir: &Ir, root: Op) -> Vec<(Op, Op)> {
    let mut found = Vec::new();
    for executable in ir.find_all(root, &hal::EXECUTABLE) {
        for variant in ir.find_all(executable, &hal::VARIANT) {
            found.extend(functions_of(ir, variant).into_iter().map(|function| (executable, function)));
        }
    }
    found
}

fn functions_of(ir: &Ir, variant: Op) -> Vec<Op> {
    let function = |export: Op| ir.find_symbol(hal::inner_module(ir, variant)?, ir.symbol_name(export)?);
    hal::exports(ir, variant).into_iter().filter_map(function).collect()
}

/// Applies the spec that each variant's target names to the kernels that nothing has configured.
fn apply_defaults(ir: &mut Ir, root: Op) -> Result<()> {
    for variant in ir.find_all(root, &hal::VARIANT) {
        let Some((name, builtin)) = tilery_rocm::default_tuning_spec(ir, variant)? else { continue };
        let mut spec = Spec::new(Module::extract(&builtin.ir, builtin.root), name)?;
        for function in functions_of(ir, variant) {
            if !std::iter::once(function).chain(ir.descendants(function)).any(|op| is_steered(ir, op)) {
                spec.apply(Stage::Source, ir, function)?;
            }
        }
    }
    Ok(())
}

/// Leaves warnings on the module.
fn apply(ir: &mut Ir, root: Op, recorded: &Attr, stage: Stage) -> Result<()> {
    let part = |name| recorded.as_dict().and_then(|parts| parts.str(name)).unwrap_or_default();
    let file = part("file");
    let mut warnings = ir.attr(root, WARNINGS_ATTR).and_then(Attr::as_array).unwrap_or_default().to_vec();
    let mut spec = Spec::parse(part("text"), file)?;
    for (executable, function) in kernels(ir, root) {
        let before: Vec<(Op, Attrs)> =
            ir.descendants(function).into_iter().map(|op| (op, ir.attrs(op).clone())).collect();
        spec.apply(stage, ir, function)?;
        let changed: Vec<(Op, Attrs)> =
            before.into_iter().filter(|(op, old)| ir.is_live(*op) && ir.attrs(*op) != old).collect();
        if changed.is_empty() {
            continue;
        }
        changed.iter().for_each(|(op, old)| drop_overruled(ir, *op, old));
        let name = ir.symbol_name(function).unwrap_or_default().to_string();
        let mut trial = Module::extract(ir, executable);
        tilery_ir::verify(&trial.ir, trial.root)
            .map_err(|error| error.help(format!("the tuning spec {file} left this in @{name}")))?;
        // Sizes that were right for the tuned kernel may be wrong for one of another model or release that looks alike.
        if (spec.is_from_tuner() || stage == Stage::Selected)
            && let Err(error) = check_sizes(ir, function, &mut trial, stage)
        {
            let reason = error.diagnostics.first().map_or("", |first| &first.message);
            warnings.push(format!("{file} {NOT_APPLIED} @{name}: {reason}; tune the model again").into());
            changed.into_iter().for_each(|(op, old)| restore(ir, op, &old));
        }
    }
    if stage == Stage::Source && spec.acts_after_selection() {
        ir.set_attr(root, PENDING_SIZES_ATTR, recorded.clone());
    }
    if stage == Stage::Source && ir.descendants(root).into_iter().any(|op| names_script(ir, op)) {
        let earlier = ir.attr(root, SCRIPTS_ATTR).and_then(Attr::as_array).unwrap_or_default().to_vec();
        ir.set_attr(root, SCRIPTS_ATTR, Attr::array(earlier.into_iter().chain([part("text").into()])));
    }
    let (unmatched, count) = spec.unmatched(stage);
    if !unmatched.is_empty() {
        let (some, names) = (unmatched.len(), unmatched.join(", "));
        warnings.push(format!(
            "{some} of the {count} entries of {file} matched nothing: {names}; a spec is for the target and the shapes that \
             it was made with"
        ).into());
    }
    if !warnings.is_empty() {
        ir.set_attr(root, WARNINGS_ATTR, Attr::array(warnings));
    }
    Ok(())
}

/// `trial` is a copy of the function's executable.
fn check_sizes(ir: &Ir, function: Op, trial: &mut Module, stage: Stage) -> Result<()> {
    if stage == Stage::Source {
        return tilery_codegen::CONFIGURE_PIPELINE.apply(&mut trial.ir, trial.root);
    }
    constraints::kernels(ir, function).into_iter().try_for_each(|holder| constraints::verify(ir, holder))?;
    // Other variants may break the program's own constraints until they get their sizes.
    let mut alone = Module::extract(ir, function);
    tilery_codegen::VERIFY_SMT_CONSTRAINTS.apply(&mut alone.ir, alone.root)
}

/// A spec's configuration of an op replaces the program's, in whichever attributes that stands.
fn drop_overruled(ir: &mut Ir, op: Op, old: &Attrs) {
    let (kept, set): (Vec<&str>, Vec<&str>) =
        CONFIGURATIONS.into_iter().partition(|name| ir.attr(op, name) == old.get(name));
    if !set.is_empty() {
        kept.into_iter().for_each(|name| _ = ir.remove_attr(op, name));
    }
}

fn restore(ir: &mut Ir, op: Op, old: &Attrs) {
    ir.attrs(op).clone().iter().for_each(|(name, _)| _ = ir.remove_attr(op, name));
    old.iter().for_each(|(name, value)| ir.set_attr(op, name.to_string(), value.clone()));
}
