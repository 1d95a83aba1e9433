//! Builds the model with some choices, and runs it only if its results are right.

use super::Arguments;
use crate::cli::bench::Rewind;
use crate::cli::call::{self, Call};
use crate::cli::tensors::{self, Tolerance};
use crate::cli::{Failure, Result, files, report};
use std::collections::HashMap;
use std::io;
use std::num::NonZero;
use std::time::{Duration, Instant};
use tilery_compiler::tuning::{Choice, Subject};
use tilery_compiler::{Export, Exported};
use tilery_files::temporary::Temporary;
use tilery_runtime::{Module, Number, Options, Signature, Tensor, Value};

pub struct Lab<'a> {
    pub subject: &'a Subject,
    /// The model as it was at the start. All other builds use its weights.
    pub first: Module,
    options: Options,
    function: Signature,
    inputs: Vec<Value>,
    expected: Vec<Tensor>,
    tolerance: Tolerance,
    /// Each step of a kernel may have its own.
    families_of_kernel: HashMap<&'a str, Vec<usize>>,
}

/// A context that has made its first call.
pub struct Runner {
    call: Call,
    rewind: Rewind,
}

/// The milliseconds of one call.
#[derive(Default)]
pub struct Times {
    pub whole: f64,
    /// By family. Empty unless the call was profiled.
    pub own: Vec<f64>,
    /// The same, with the dispatches that come next, which find the caches as the family leaves them.
    pub with_next: Vec<f64>,
}

fn is_nan(number: &Number) -> bool {
    matches!(number, Number::F32(value) if value.is_nan()) || matches!(number, Number::F64(value) if value.is_nan())
}

impl<'a> Lab<'a> {
    pub fn new(
        subject: &'a Subject,
        first: tilery_ir::Module,
        exported: Option<(&Export, Exported)>,
        arguments: &Arguments,
    ) -> Result<Self> {
        // Weights are mapped from files, as they will be in use. The mappings outlast the folder.
        let folder =
            Temporary::folder().map_err(|why| Failure::new(format!("cannot make a temporary folder: {why}")))?;
        let (path, mut options) = (folder.path().join("first.vmfb"), Options::default());
        files::write_atomically(&path, |out| tilery_compiler::write_bytecode(&first, out).map_err(io::Error::other))?;
        let first = Module::open(&path)?;
        if let Some((export, exported)) = exported {
            let path = folder.path().join("weights").with_extension(export.path.extension().unwrap_or_default());
            files::write_atomically(&path, |out| exported.write(out))?;
            options.parameters.add_file(Some(&export.scope), &path)?;
        }
        options.threads = arguments.threads.map(NonZero::from);
        let function = call::choose_function(&first, arguments.function.as_deref())?.clone();
        let inputs = call::read_or_make_up_inputs(&function, &arguments.input)?;
        let (mut families_of_kernel, tolerance) = (HashMap::<&str, Vec<usize>>::new(), arguments.tolerance);
        for (number, family) in subject.families.iter().enumerate() {
            family.kernels.iter().for_each(|name| families_of_kernel.entry(name).or_default().push(number));
        }
        let mut lab =
            Self { subject, first, options, function, inputs, expected: Vec::new(), tolerance, families_of_kernel };
        lab.expected = lab.first_call(&lab.first)?.1;
        if lab.expected.iter().flat_map(Tensor::numbers).any(|number| is_nan(&number)) {
            report::warning("some results are NaN, which checks a candidate poorly; give other values with --input");
        }
        Ok(lab)
    }

    pub fn build(&self, choices: &[Choice]) -> Result<Module> {
        let build = tilery_compiler::on_compiler_threads(|| self.subject.build(choices))??;
        Ok(Module::with_constants_of(build.bytes, &self.first, &build.shared)?)
    }

    fn first_call(&self, module: &Module) -> Result<(Runner, Vec<Tensor>)> {
        let mut call = Call::plain(module, &self.options, &self.function, self.inputs.clone(), self.tolerance)?;
        let (rewind, results) = Rewind::learn(&mut call)?;
        Ok((Runner { call, rewind }, results.iter().map(tensors::from_value).collect::<Result<_>>()?))
    }

    /// Fails unless the results agree with those at the start.
    pub fn start(&self, module: &Module) -> Result<Runner> {
        let (runner, results) = self.first_call(module)?;
        for ((result, expected), output) in results.iter().zip(&self.expected).zip(self.function.outputs()) {
            if result.shape() == expected.shape() && result.bytes() == expected.bytes() {
                continue;
            } else if let Some(difference) = self.tolerance.difference(result, expected) {
                return Err(Failure::new(format!("the result '{}' {difference}", output.name())));
            }
        }
        Ok(runner)
    }

    pub fn time(&self, Runner { call, rewind }: &mut Runner, profiles: bool) -> Result<Times> {
        let milliseconds = |time: Duration| time.as_secs_f64() * 1e3;
        rewind.apply(call)?;
        let began = Instant::now();
        if !profiles {
            call.once()?;
            return Ok(Times { whole: milliseconds(began.elapsed()), ..Times::default() });
        }
        let (_, timings) = call.context.profile(call.function.name(), &call.inputs)?;
        let (whole, none) = (milliseconds(began.elapsed()), vec![0.0; self.subject.families.len()]);
        let (mut times, mut previous) = (Times { whole, own: none.clone(), with_next: none }, &[][..]);
        for timing in timings {
            let families = self.families_of_kernel.get(timing.kernel.as_str()).map_or(&[][..], Vec::as_slice);
            let time = milliseconds(timing.time);
            families.iter().for_each(|&family| times.own[family] += time);
            let charged = families.iter().chain(previous.iter().filter(|family| !families.contains(family)));
            charged.for_each(|&family| times.with_next[family] += time);
            previous = families;
        }
        Ok(times)
    }
}
