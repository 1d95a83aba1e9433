//! The phases of compilation, and the pipelines that each runs.

use std::fmt;
use std::str::FromStr;
use tilery_ir::Error;
use tilery_passes::Pass;

/// After each of these the program is MLIR that prints, parses back and resumes to the same module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Input,
    GlobalOptimization,
    DispatchCreation,
    Flow,
    Stream,
    ExecutableSources,
    ExecutableConfigurations,
    ExecutableTargets,
    Hal,
    Vm,
}

struct Row {
    phase: Phase,
    name: &'static str,
    pipelines: &'static [&'static Pass],
}

const fn row(phase: Phase, name: &'static str, pipelines: &'static [&'static Pass]) -> Row {
    Row { phase, name, pipelines }
}

/// In the order of the variants.
static PHASES: [Row; 10] = [
    row(
        Phase::Input,
        "input",
        &[
            &tilery_codegen::VERIFY_SMT_CONSTRAINTS,
            &tilery_global_opt::MATERIALIZE_ENCODINGS,
            &tilery_flow::ISOLATE_COUNTED_REGIONS,
            &tilery_rocm::KEEP_DATA_LAYOUTS,
            &tilery_input::PIPELINE,
            &tilery_rocm::SELECT_UKERNELS,
            &tilery_flow::ISOLATE_UKERNEL_OPS,
            &tilery_input::KEEP_STATE,
            &tilery_input::ADD_STATE_ACCESSORS,
            &tilery_flow::WRAP_ENTRY_POINTS,
            &tilery_input::PACK_SUB_BYTE_VIEWS,
        ],
    ),
    row(Phase::GlobalOptimization, "global-optimization", &[&tilery_global_opt::PIPELINE]),
    row(
        Phase::DispatchCreation,
        "dispatch-creation",
        &[&tilery_flow::REGIONS_PIPELINE, &tilery_global_opt::ENCODE_OPERANDS, &tilery_flow::WORKGROUPS_PIPELINE],
    ),
    row(Phase::Flow, "flow", &[&tilery_flow::PIPELINE]),
    row(Phase::Stream, "stream", &[&tilery_global_opt::MATERIALIZE_ENCODINGS, &tilery_stream::PIPELINE]),
    row(Phase::ExecutableSources, "executable-sources", &[&tilery_hal::SOURCES_PIPELINE]),
    row(
        Phase::ExecutableConfigurations,
        "executable-configurations",
        &[
            &tilery_rocm::COMPLETE_TARGETS,
            &crate::tuning::spec::MATERIALIZE_TUNING_SPECS,
            &tilery_transform::LOWERING_CONFIG_INTERPRETER,
            &tilery_rocm::CONFIGURE_PIPELINE,
            &tilery_codegen::CONFIGURE_PIPELINE,
            &crate::tuning::spec::APPLY_TUNED_SIZES,
        ],
    ),
    row(
        Phase::ExecutableTargets,
        "executable-targets",
        &[&tilery_transform::LOWER_USING_TRANSFORM_DIALECT, &tilery_codegen::LOWER_PIPELINE],
    ),
    row(
        Phase::Hal,
        "hal",
        &[
            &tilery_hal::PASS_LOOP_SCALARS_IN_MEMORY,
            &tilery_llvm::LINK_ALL_EXECUTABLES,
            &tilery_vm::SERIALIZE_VMVX_EXECUTABLES,
            &tilery_llvm::CONVERT_TO_LLVM,
            &tilery_llvm::CONVERT_TO_ROCDL,
            &tilery_llvm::CONVERT_TO_NVVM,
            &tilery_spirv::CONVERT_TO_SPIRV,
            &tilery_llvm::SERIALIZE_ALL_EXECUTABLES,
            &tilery_hal::PIPELINE,
        ],
    ),
    row(Phase::Vm, "vm", &[&tilery_vm::PIPELINE]),
];

impl Phase {
    /// From first to last.
    pub fn all() -> impl ExactSizeIterator<Item = Self> {
        PHASES.iter().map(|row| row.phase)
    }

    /// As `--compile-to` spells it.
    pub fn name(self) -> &'static str {
        PHASES[self as usize].name
    }

    pub(crate) fn pipelines(self) -> &'static [&'static Pass] {
        PHASES[self as usize].pipelines
    }
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Phase {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::all().find(|phase| phase.name() == name).ok_or_else(|| {
            let known: Vec<&str> = Self::all().map(Self::name).collect();
            Error::new(format!("there is no phase named '{name}'")).help(format!("the phases: {}", known.join(", ")))
        })
    }
}
