//! The flags that say which module to run, and where.

use super::parameters::{self, ScopedFile};
use crate::cli::{Failure, Result, files, model, report};
use clap::builder::{PathBufValueParser, TypedValueParser};
use std::fs::File;
use std::io::Read;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use tilery_abi::module::looks_like_module;
use tilery_compiler::Source;
use tilery_runtime::{Module, Options};

#[derive(clap::Args)]
#[group(skip)]
pub struct Target {
    /// A .vmfb module, or a model to compile first
    #[arg(value_name = "MODULE_OR_MODEL", required_unless_present = "module", conflicts_with = "module")]
    file: Option<PathBuf>,
    /// The same as MODULE_OR_MODEL
    #[arg(long, value_name = "FILE")]
    module: Option<PathBuf>,
    /// Weights that the module does not hold: .safetensors (or an index of shards), .gguf, .irpa, or a folder of them
    #[arg(long, value_name = "[SCOPE=]FILE", value_parser = PathBufValueParser::new().map(ScopedFile::parse))]
    pub(super) parameters: Vec<ScopedFile>,
    /// For a model: keep these inputs and outputs inside it, such as 'past_key_values.*=present.*'
    #[arg(long, value_name = "INPUTS=OUTPUTS", value_parser = model::parse_state)]
    state: Vec<String>,
    /// Where kernels run
    #[arg(long, value_name = "D", default_value = "local-task")]
    device: Device,
    /// The number of threads [default: the cores that this process may use]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    threads: Option<NonZero<u8>>,
    /// Refuse a module that holds machine code or writes parameters
    #[arg(long)]
    no_native_code: bool,
    #[command(flatten)]
    limits: super::limits::Arguments,
}

fn parse_threads(text: &str) -> Result<NonZero<u8>, &'static str> {
    text.parse().map_err(|_| "it must be a whole number from 1 to 255")
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Device {
    /// The CPU's cores
    #[value(alias = "local")]
    LocalTask,
    /// The calling thread alone
    LocalSync,
}

impl Target {
    pub fn options(&self) -> Result<Options> {
        let mut options = Options::default();
        options.native_code = !self.no_native_code;
        options.limits = self.limits.limits();
        options.threads = match (self.device, self.threads.map(NonZero::from)) {
            (Device::LocalTask, threads) => threads,
            (Device::LocalSync, None | Some(NonZero::<usize>::MIN)) => Some(NonZero::<usize>::MIN),
            (Device::LocalSync, Some(_)) => {
                return Err(Failure::usage("local-sync has one thread").help("leave out --device or --threads"));
            }
        };
        options.parameters = parameters::open(&self.parameters)?;
        Ok(options)
    }

    pub fn path(&self) -> &Path {
        self.file.as_ref().or(self.module.as_ref()).expect("one of them is required")
    }

    pub fn open(&self) -> Result<Module> {
        let module = self.read()?;
        let flags = format!("{} ", module.attribute("tilery.flags").unwrap_or_default());
        match self.state.iter().find(|pair| !flags.contains(&format!("--state={pair} "))) {
            Some(pair) => Err(Failure::usage(format!("--state={pair} cannot change a module that is compiled"))
                .help("give it to `tilery compile`")),
            None => Ok(module),
        }
    }

    fn read(&self) -> Result<Module> {
        let path = self.path();
        let compile =
            |source| Ok(Module::from_bytes(model::compile_to_bytes(&source, &self.state, &self.parameters)?)?);
        // A pipe can be read only once.
        let module = if files::is_standard_stream(path) || !path.is_file() {
            let bytes = files::read(path)?;
            if !looks_like_module(&bytes) {
                return compile(Source::in_memory(&files::input_name(path), bytes));
            }
            Module::from_bytes(bytes)?
        } else {
            let mut start = Vec::new();
            _ = File::open(path).and_then(|file| file.take(12).read_to_end(&mut start));
            if !looks_like_module(&start) && path.extension().is_none_or(|extension| extension != "vmfb") {
                return compile(Source::open(path)?);
            }
            Module::open(path)?
        };
        if !self.parameters.is_empty() && !module.uses_parameters() {
            report::warning(
                "--parameters has no effect, since the module holds all its weights; compile it with \
                 --export-parameters or --import-parameters to give it others",
            );
        }
        Ok(module)
    }
}
