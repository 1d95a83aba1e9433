//! The other way on from lowered kernels: a model as C and an object file, in place of the phase `hal`.

use crate::compile::{run_phase, run_steps};
use crate::{Options, Phase, Progress, Target};
use std::io::{self, Write};
use tilery_dialects::hal;
use tilery_ir::{Error, Module, Result};
use tilery_passes::{CANONICALIZE, CSE, Step};
use tilery_standalone::{Symbols, Weights};

pub struct CModel {
    pub header: String,
    pub source: String,
    object_head: Vec<u8>,
    weights: Weights,
}

/// Whether the program has tensors that the phase `hal` has yet to lower.
pub fn has_tensors(Module { ir, root }: &Module) -> bool {
    let has_view = |op| ir.operands(op).iter().any(|&value| *ir.ty(value) == hal::buffer_view());
    ir.descendants(*root).into_iter().any(|op| ir.def(op).dialect() == "stream" || has_view(op))
}

/// Refuses a model that `phase` has tied to a runtime.
pub(crate) fn check_resumable(Module { ir, root }: &Module, phase: Phase) -> Result<()> {
    let is_hal = |op| ir.def(op).dialect() == "hal" || ir.symbol_name(op).is_some_and(|name| name.starts_with("hal."));
    if phase >= Phase::Hal && ir.descendants(*root).into_iter().any(is_hal) {
        let error = Error::new(format!("a model that has been through the phase '{phase}' cannot become C"));
        return Err(error.help("compile the original model, or the output of an earlier phase"));
    }
    Ok(())
}

impl CModel {
    /// `module` is what [`crate::compile`] gave for [`Options::for_c`], and [`has_tensors`]. The files will be `name.*`.
    pub fn new(mut module: Module, name: &str, options: &Options, progress: &mut dyn Progress) -> Result<Self> {
        if let Some(option) = options.vm.first() {
            return Err(
                Error::new(format!("the option {option} is for bytecode, not for a model in C")).help("leave it out")
            );
        }
        if tilery_dialects::variants::targets(&module.ir, module.root).len() > 1 {
            let error = Error::new("a model in C has kernels for one target only");
            return Err(error.help("compile it once for each, under different names"));
        }
        let target = Target::of(&module.ir, module.root);
        let model = tilery_standalone::convert(&mut module.ir, module.root)?;
        let prefix = tilery_standalone::symbol_prefix(name);
        let object = tilery_llvm::build_object(&module.ir, &model.kernels, &target, &prefix, model.weights.size())?;
        let steps = [&CANONICALIZE, &CSE].map(|pass| Step::Pass(pass, Default::default()));
        module = run_steps(Phase::Hal, &steps, module, options, progress)?;
        progress.begin(Phase::Vm);
        module = run_phase(Phase::Vm, module, options, progress)?;
        let (kernels, weights) = (&object.kernel_symbols, &object.weights_symbol);
        let symbols = Symbols { kernels, weights, local_memory: object.local_memory };
        let [header, source] = model.to_c(&mut module.ir, module.root, name, &target, &symbols)?;
        Ok(Self { header, source, object_head: object.head, weights: model.weights })
    }

    /// Weights go straight to `out`.
    pub fn write_object(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&self.object_head)?;
        self.weights.write(out)
    }
}
