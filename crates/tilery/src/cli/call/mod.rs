//! What `run` and `bench` share: their flags, and a function that is ready to be called with its inputs.

mod assign;
pub(super) mod devices;
mod inputs;
mod limits;
mod outputs;
mod parameters;
mod state;
mod target;

pub use devices::{describe as describe_choice, to_json as choice_to_json};
pub use inputs::read_or_make_up as read_or_make_up_inputs;
pub use parameters::ScopedFile;
pub use target::{Target, parse_threads};

use super::tensors::{Tolerance, Written};
use super::{Failure, Result, files};
use clap::builder::{PathBufValueParser, TypedValueParser};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use outputs::Outputs;
use parameters::Saves;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use tilery_abi::state::{LENGTH_KEY, RESET_KEY, TRUNCATE_KEY};
use tilery_runtime::{Context, Gpu, Module, Options, Signature, Value};
use tilery_runtime_gpu::Choice;
use tilery_see::Report;

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// The function to call [default: main, or else the only one]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// An input, in order or as NAME=VALUE: @file.npy, @file.pb, "2x2xf32=1 2 3 4", 2x2xf32=1 (all ones) or
    /// 2x2xf32=@file.bin. @file.npz gives several, and @file.npz:ARRAY one
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    input: Vec<Written>,
    /// Where each result goes, in order: @file.npy, @file.pb, @file.bin (raw bytes), - (printed in full) or ""
    /// (nowhere). One @file.npz takes them all
    #[arg(long, value_name = "PLACE")]
    output: Vec<Written>,
    /// What each result must be, in order, written as an input is; "(ignored)" skips one
    #[arg(long = "expected_output", alias = "expected-output", value_name = "VALUE", allow_negative_numbers = true)]
    expected_output: Vec<Written>,
    #[command(flatten)]
    tolerance: Tolerance,
    /// Afterwards, save all parameters of a scope, with what the module wrote to them
    #[arg(long, value_name = "[SCOPE=]FILE", value_parser = PathBufValueParser::new().map(ScopedFile::parse))]
    save_parameters: Vec<ScopedFile>,
    /// Start from the state that --save-state wrote to this file
    #[arg(long, value_name = "FILE")]
    load_state: Option<PathBuf>,
    /// Call N times in one context and report the last results; for bench, time at least N calls
    #[arg(long, value_name = "N", default_value = "1", value_parser = parse_repeat)]
    pub repeat: NonZero<usize>,
}

fn parse_repeat(text: &str) -> Result<NonZero<usize>, &'static str> {
    text.parse().map_err(|_| "it must be a whole number, 1 or more")
}

pub struct Call {
    pub module: Module,
    pub context: Context,
    pub gpus: Vec<Gpu>,
    /// Present if the device was chosen among several kinds.
    pub choice: Option<Choice>,
    pub function: Signature,
    pub inputs: Vec<Value>,
    pub outputs: Outputs,
    pub saves: Saves,
}

impl Arguments {
    /// Everything that can be wrong with the flags is found here, before any call.
    pub fn prepare(&self, save_state: Option<&Path>) -> Result<Call> {
        self.prepare_and_report(save_state, None)
    }

    /// The module or model that is called.
    pub fn called_path(&self) -> &Path {
        self.target.paths().pop().expect("one of them is required")
    }

    /// Every file that the flags name.
    pub fn files(&self) -> Vec<&Path> {
        let values = self.input.iter().chain(&self.output).chain(&self.expected_output);
        let tensors = values.filter_map(|value| Some(&*value.file.as_ref()?.path));
        let parameters = self.target.parameters.iter().chain(&self.save_parameters).map(|file| &*file.path);
        self.target.paths().into_iter().chain(tensors).chain(parameters).chain(self.load_state.as_deref()).collect()
    }

    /// If the model is compiled here, `page` gets the report on that.
    pub fn prepare_and_report(&self, save_state: Option<&Path>, page: Option<&mut Option<Report>>) -> Result<Call> {
        let (options, module, choice) = self.target.open_and_report(page)?;
        let modules = self.target.paths();
        let function = choose_function(&module, self.function.as_deref())?.clone();
        let inputs = inputs::read(&function, &self.input)?;
        let outputs = Outputs::new(&function, &self.output, &self.expected_output, self.tolerance)?;
        modules.iter().try_for_each(|path| outputs.check_files(path))?;
        let mut parameter_files = self.target.parameters.iter().chain(&self.save_parameters);
        parameter_files.try_for_each(|file| outputs.check_files(&file.path))?;
        let saves = Saves::new(&self.save_parameters, &self.target.parameters, &options.parameters, &modules)?;
        if let Some(path) = &self.load_state {
            outputs.check_files(path)?;
            self.save_parameters.iter().try_for_each(|file| files::check_output(&file.path, path))?;
        }
        let context = Context::new(&module, &options)?;
        let mut call = Call { context, gpus: options.gpus, choice, module, function, inputs, outputs, saves };
        if let Some(path) = save_state {
            let parameter_files = self.target.parameters.iter().chain(&self.save_parameters).map(|file| &*file.path);
            state::check_destination(&call, path, &parameter_files.chain(modules).collect::<Vec<_>>())?;
        }
        if let Some(path) = &self.load_state {
            call.context.modules_with_state()?;
            state::load(&mut call.context, path)?;
        }
        Ok(call)
    }
}

impl Call {
    /// One whose results and parameters go nowhere.
    pub fn plain(
        module: &Module,
        options: &Options,
        function: &Signature,
        inputs: Vec<Value>,
        tolerance: Tolerance,
    ) -> Result<Self> {
        let (outputs, saves) =
            (Outputs::new(function, &[], &[], tolerance)?, Saves::new(&[], &[], &options.parameters, &[])?);
        let context = Context::new(module, options)?;
        Ok(Self {
            module: module.clone(),
            context,
            gpus: options.gpus.clone(),
            choice: None,
            function: function.clone(),
            inputs,
            outputs,
            saves,
        })
    }

    pub fn once(&mut self) -> Result<Vec<Value>> {
        Ok(self.context.call(self.function.name(), &self.inputs)?)
    }
}

/// The exports, without those that `--state` added.
pub fn own_functions(module: &Module) -> impl Iterator<Item = &Signature> {
    let added = [RESET_KEY, LENGTH_KEY, TRUNCATE_KEY].map(|key| module.attribute(key));
    module.functions().iter().filter(move |function| !added.contains(&Some(function.name())))
}

pub fn choose_function<'a>(module: &'a Module, name: Option<&str>) -> Result<&'a Signature> {
    if let Some(name) = name {
        return Ok(module.function(name)?);
    }
    let plain: Vec<&Signature> = own_functions(module).filter(|one| !one.name().ends_with("$async")).collect();
    match (module.function("main"), plain.as_slice()) {
        (Ok(function), _) | (_, &[function]) => Ok(function),
        (_, []) => Err(Failure::new("the module exports no function")),
        _ => {
            let names = plain.iter().map(|function| function.name()).collect::<Vec<_>>().join(", ");
            Err(Failure::new(format!("the module has no function 'main'; it exports {names}"))
                .help("choose one with --function"))
        }
    }
}

/// A bar on standard error, if that is a terminal. It shows from its first change until it is dropped.
pub fn progress(activity: &'static str, steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {bar:30} {percent}%").expect("the template is valid");
    ProgressBar::new(steps).with_style(style).with_message(activity).with_finish(ProgressFinish::AndClear)
}

/// Such as `1 result` or `2 results`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
