//! What `run` and `bench` share: their flags, and a function that is ready to be called with its inputs.

mod inputs;
mod outputs;

use super::tensors::Tolerance;
use super::{Failure, Result, files, model};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use outputs::Outputs;
use std::fs::File;
use std::io::Read;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use tilery_abi::module::looks_like_module;
use tilery_compiler::Source;
use tilery_runtime::{Context, Module, Options, Signature, Value};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// A .vmfb module, or a model to compile first
    #[arg(value_name = "MODULE_OR_MODEL", required_unless_present = "module", conflicts_with = "module")]
    file: Option<PathBuf>,
    /// The same as MODULE_OR_MODEL
    #[arg(long, value_name = "FILE")]
    module: Option<PathBuf>,
    /// The function to call [default: main, or else the only one]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// An input, in order or as NAME=VALUE: @file.npy, "2x2xf32=1 2 3 4", 2x2xf32=1 (all ones) or 2x2xf32=@file.bin
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    input: Vec<String>,
    /// Where each result goes, in order: @file.npy, @file.bin (raw bytes), - (printed in full) or "" (nowhere)
    #[arg(long, value_name = "PLACE")]
    output: Vec<String>,
    /// What each result must be, in order, written as an input is; "(ignored)" skips one
    #[arg(long = "expected_output", alias = "expected-output", value_name = "VALUE", allow_negative_numbers = true)]
    expected_output: Vec<String>,
    #[command(flatten)]
    tolerance: Tolerance,
    /// Where kernels run
    #[arg(long, value_name = "D", default_value = "local-task")]
    device: Device,
    /// The number of threads [default: the cores that this process may use]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    threads: Option<NonZero<u8>>,
    /// Refuse a module that holds machine code
    #[arg(long)]
    no_native_code: bool,
    /// Call N times in one context and report the last results; for bench, time at least N calls
    #[arg(long, value_name = "N", default_value = "1", value_parser = parse_repeat)]
    pub repeat: NonZero<usize>,
}

fn parse_threads(text: &str) -> Result<NonZero<u8>, &'static str> {
    text.parse().map_err(|_| "it must be a whole number from 1 to 255")
}

fn parse_repeat(text: &str) -> Result<NonZero<usize>, &'static str> {
    text.parse().map_err(|_| "it must be a whole number, 1 or more")
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Device {
    /// The CPU's cores
    #[value(alias = "local")]
    LocalTask,
    /// The calling thread alone
    LocalSync,
}

pub struct Call {
    pub context: Context,
    pub function: Signature,
    pub inputs: Vec<Value>,
    pub outputs: Outputs,
}

impl Arguments {
    /// Everything that can be wrong with the flags is found here, before any call.
    pub fn prepare(&self) -> Result<Call> {
        let mut options = Options::default();
        options.native_code = !self.no_native_code;
        options.threads = match (self.device, self.threads.map(NonZero::from)) {
            (Device::LocalTask, threads) => threads,
            (Device::LocalSync, None | Some(NonZero::<usize>::MIN)) => Some(NonZero::<usize>::MIN),
            (Device::LocalSync, Some(_)) => {
                return Err(Failure::usage("local-sync has one thread").help("leave out --device or --threads"));
            }
        };
        let path = self.file.as_ref().or(self.module.as_ref()).expect("one of them is required");
        let module = open(path)?;
        let function = choose_function(&module, self.function.as_deref())?.clone();
        let inputs = inputs::read(&function, &self.input)?;
        let outputs = Outputs::new(&function, &self.output, &self.expected_output, self.tolerance)?;
        outputs.check_files(path)?;
        Ok(Call { context: Context::new(&module, &options)?, function, inputs, outputs })
    }
}

impl Call {
    pub fn once(&mut self) -> Result<Vec<Value>> {
        Ok(self.context.call(self.function.name(), &self.inputs)?)
    }
}

fn open(path: &Path) -> Result<Module> {
    // A pipe can be read only once.
    if files::is_standard_stream(path) || !path.is_file() {
        let mut bytes = files::read(path)?;
        if !looks_like_module(&bytes) {
            bytes = model::compile_to_bytes(&Source::in_memory(&files::input_name(path), bytes))?;
        }
        return Ok(Module::from_bytes(bytes)?);
    }
    let mut start = Vec::new();
    _ = File::open(path).and_then(|file| file.take(12).read_to_end(&mut start));
    if looks_like_module(&start) || path.extension().is_some_and(|extension| extension == "vmfb") {
        return Ok(Module::open(path)?);
    }
    Ok(Module::from_bytes(model::compile_to_bytes(&Source::open(path)?)?)?)
}

fn choose_function<'a>(module: &'a Module, name: Option<&str>) -> Result<&'a Signature> {
    if let Some(name) = name {
        return Ok(module.function(name)?);
    }
    let plain: Vec<&Signature> = module.functions().iter().filter(|one| !one.name().ends_with("$async")).collect();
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
