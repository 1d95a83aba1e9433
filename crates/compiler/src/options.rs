//! What a user can ask of a compilation.

use crate::{Export, Import, PassChoice, Phase, Target};
use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `None` for the target that the program states, or else this machine.
    pub target: Option<Target>,
    /// More targets, each of which gets a variant of every kernel. Their order does not matter.
    pub other_targets: Vec<Target>,
    /// A partly compiled program keeps the targets that it has, where other ones would be refused.
    pub keeps_settled_targets: bool,
    /// Whole shapes, by the name of an input. A negative size leaves its dimension as it is.
    pub shapes: Vec<(String, Vec<i64>)>,
    /// Sizes, by the name of a dimension.
    pub dims: Vec<(String, i64)>,
    /// Inputs and outputs to keep inside the module, each entry as `INPUTS=OUTPUTS`.
    pub state: Vec<String>,
    /// Files whose weights go into the module.
    pub import: Import,
    /// The file that weights go to, out of the module.
    pub export: Option<Export>,
    /// Where to look for the object files of external kernels, before the program's folder and the current one.
    pub object_paths: Vec<PathBuf>,
    /// The last phase that the program has been through, if it does not say so itself.
    pub from: Option<Phase>,
    /// The last phase to run. `None` for all.
    pub to: Option<Phase>,
    /// Stop before the phase `hal` if there are tensors, for [`crate::CModel`] to go on.
    pub for_c: bool,
    /// Optional passes that are switched on or off.
    pub passes: Vec<PassChoice>,
    /// The file of a tuning spec.
    pub tuning_spec: Option<PathBuf>,
    /// Options of `iree-vm-conversion`, each as `NAME=VALUE`.
    pub vm: Vec<String>,
    /// Leave the debug database out of the module.
    pub strip_debug_info: bool,
    /// Verify after every pass, and not only after every phase.
    pub verify_each: bool,
    /// A folder for the kernels' LLVM IR and assembly.
    pub dump_kernels: Option<PathBuf>,
}

impl Options {
    /// With these targets in place of its own.
    pub fn for_targets(self, targets: Vec<Target>) -> Self {
        let mut targets = targets.into_iter();
        Self { target: targets.next(), other_targets: targets.collect(), ..self }
    }

    /// The targets that are asked for, in the order in which a module tries them.
    pub(crate) fn targets(&self) -> Vec<Target> {
        tilery_dialects::variants::best_first(self.target.iter().chain(&self.other_targets).cloned().collect())
    }

    /// The shapes, sizes and state, as the command line spells them.
    pub(crate) fn shape_flags(&self) -> Vec<String> {
        let size = |size: &i64| if *size < 0 { "?".into() } else { size.to_string() };
        let shape = |sizes: &[i64]| sizes.iter().map(size).collect::<Vec<String>>().join("x");
        let shapes = self.shapes.iter().map(|(name, sizes)| format!("--shape={name}={}", shape(sizes)));
        let dims = self.dims.iter().map(|(name, size)| format!("--dim={name}={size}"));
        shapes.chain(dims).chain(self.state.iter().map(|pair| format!("--state={pair}"))).collect()
    }
}
