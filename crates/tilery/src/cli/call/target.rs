//! The flags that say which module to run, and where.

use super::devices::{self, Device};
use super::parameters::{self, ScopedFile};
use crate::cli::{Failure, Result, compile, files, model, report, switches};
use clap::builder::{PathBufValueParser, TypedValueParser};
use std::fs::File;
use std::io::{self, Read, Write};
use std::num::NonZero;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use tilery_abi::module::looks_like_module;
use tilery_compiler::Source;
use tilery_compiler::cache::Cache;
use tilery_runtime::{DebugEvent, Module, Options};
use tilery_runtime_gpu::Choice;
use tilery_see::Report;

#[derive(clap::Args)]
#[group(skip)]
pub struct Target {
    /// A .vmfb module, or a model to compile first
    #[arg(value_name = "MODULE_OR_MODEL", required_unless_present = "module", conflicts_with = "module")]
    file: Option<PathBuf>,
    /// The same as MODULE_OR_MODEL. Of several, each may import from earlier ones, and the last is called
    #[arg(long, value_name = "FILE")]
    module: Vec<PathBuf>,
    /// Weights that the module does not hold: .safetensors (or an index of shards), .gguf, .irpa, or a folder of them
    #[arg(long, value_name = "[SCOPE=]FILE", value_parser = PathBufValueParser::new().map(ScopedFile::parse))]
    pub(super) parameters: Vec<ScopedFile>,
    /// For a model: keep these inputs and outputs inside it, such as 'past_key_values.*=present.*'
    #[arg(long, value_name = "INPUTS=OUTPUTS", value_parser = model::parse_state)]
    state: Vec<String>,
    #[command(flatten)]
    switches: switches::Arguments,
    /// For a model: apply this tuning spec
    #[arg(long, value_name = "FILE")]
    tuning_spec: Option<PathBuf>,
    /// For a model: compile it for this CPU or GPU [default: the one of --device]
    #[arg(long, value_name = "T", value_delimiter = ',')]
    target: Vec<String>,
    /// Where kernels run: local-task, local-sync, cuda, cuda-sim, hip (or amdgpu), hip-sim or vulkan, or one GPU as in
    /// cuda://1. For a module with several devices, one for each; the last stands for the rest [default: the best
    /// that the module was compiled for]
    #[arg(long, value_name = "D", value_parser = devices::parse)]
    device: Vec<Device>,
    /// For a model: compile it anew, and keep nothing in the cache
    #[arg(long)]
    no_cache: bool,
    /// Say which device is taken and why, and whether the module comes from the cache
    #[arg(short, long)]
    verbose: bool,
    /// For a model: look in this folder for the object files of external kernels
    #[arg(long, value_name = "FOLDER")]
    object_path: Vec<PathBuf>,
    /// The number of threads [default: the cores that this process may use]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    threads: Option<NonZero<u8>>,
    /// Refuse a module that holds machine code or writes parameters. A model is compiled for VMVX
    #[arg(long)]
    no_native_code: bool,
    #[command(flatten)]
    limits: super::limits::Arguments,
}

pub fn parse_threads(text: &str) -> Result<NonZero<u8>, &'static str> {
    text.parse().map_err(|_| "it must be a whole number from 1 to 255")
}

impl Target {
    fn options(&self) -> Result<Options> {
        let mut options = Options::default();
        options.native_code = !self.no_native_code;
        options.limits = self.limits.limits();
        options.threads = self.threads.map(NonZero::from);
        devices::check(&self.device, options.threads, options.native_code)?;
        options.parameters = parameters::open(&self.parameters)?;
        options.hooks.on_trace(|event| tell("trace", event)).on_print(|event| tell("print", event)).on_break(|event| {
            tell("break", event);
            ControlFlow::Continue(())
        });
        Ok(options)
    }

    /// What a model is compiled for. Empty for this machine's CPU.
    fn targets(&self) -> Result<Vec<tilery_compiler::Target>> {
        let names = match &self.target[..] {
            [] if self.no_native_code => return Ok(vec![tilery_compiler::Target::vmvx(true)]),
            [] => devices::gpu_target(&self.device)?.into_iter().collect(),
            given => given.to_vec(),
        };
        names.iter().map(|name| compile::target::named(name.trim())).collect()
    }

    /// Those of all modules, in order.
    pub fn paths(&self) -> Vec<&Path> {
        self.module.iter().chain(&self.file).map(PathBuf::as_path).collect()
    }

    /// The module to call, and options that hold the others.
    pub fn open(&self) -> Result<(Options, Module)> {
        self.open_and_report(None).map(|(options, module, _)| (options, module))
    }

    /// If the module to call is compiled here, `page` gets the report on that.
    pub fn open_and_report(&self, page: Option<&mut Option<Report>>) -> Result<(Options, Module, Option<Choice>)> {
        let (mut options, mut paths) = (self.options()?, self.paths());
        let last = paths.pop().expect("one of them is required");
        let mut was_compiled = false;
        let plain = tilery_compiler::Options {
            keeps_settled_targets: true,
            object_paths: self.object_path.clone(),
            ..Default::default()
        };
        let chosen = tilery_compiler::Options {
            state: self.state.clone(),
            passes: self.switches.choices()?,
            tuning_spec: self.tuning_spec.clone(),
            ..plain.clone()
        };
        options.modules =
            paths.into_iter().map(|path| self.read(path, &plain, &mut was_compiled, None)).collect::<Result<_>>()?;
        let mut is_model = false;
        let module = self.read(last, &chosen, &mut is_model, page)?;
        was_compiled |= is_model;
        let uses_parameters = was_compiled || options.modules.iter().chain([&module]).any(Module::uses_parameters);
        if !self.parameters.is_empty() && !uses_parameters {
            report::warning(
                "--parameters has no effect, since the module holds all its weights; compile it with \
                 --export-parameters or --import-parameters to give it others",
            );
        }
        let flags = format!("{} ", module.attribute("tilery.flags").unwrap_or_default());
        let state = self.state.iter().map(|pair| format!("--state={pair}"));
        match state
            .chain(chosen.passes.iter().map(ToString::to_string))
            .find(|flag| !flags.contains(&format!("{flag} ")))
            .or_else(|| self.tuning_spec.as_ref().filter(|_| !is_model).map(|_| "--tuning-spec".into()))
            .or_else(|| (!self.target.is_empty() && !was_compiled).then(|| "--target".into()))
        {
            Some(flag) => Err(Failure::usage(format!("{flag} cannot change a module that is compiled"))
                .help("give it to `tilery compile`")),
            None => {
                let choice = devices::choose(&self.device, &module, &mut options)?;
                if self.verbose {
                    devices::explain(&self.device, choice.as_ref(), &options);
                }
                Ok((options, module, choice))
            }
        }
    }

    fn read(
        &self,
        path: &Path,
        options: &tilery_compiler::Options,
        was_compiled: &mut bool,
        page: Option<&mut Option<Report>>,
    ) -> Result<Module> {
        let compile = |source| {
            *was_compiled = true;
            let title = page.is_some().then(|| model::title(path));
            let options = options.clone().for_targets(self.targets()?);
            let cache = if self.no_cache { Cache::off() } else { Cache::from_environment() };
            let compiled = model::compile(&source, &options, &self.parameters, &cache, title.as_deref())?;
            if let Some(status) = compiled.cache_status.filter(|_| self.verbose) {
                report::note(&status.to_string());
            }
            if let Some(page) = page {
                *page = compiled.page;
            }
            Ok(compiled.module)
        };
        // A pipe can be read only once.
        Ok(if files::is_standard_stream(path) || !path.is_file() {
            let bytes = files::read(path)?;
            if !looks_like_module(&bytes) {
                return compile(Source::piped(&files::input_name(path), bytes));
            }
            Module::from_bytes(bytes)?
        } else {
            let mut start = Vec::new();
            _ = File::open(path).and_then(|file| file.take(12).read_to_end(&mut start));
            if !looks_like_module(&start) && path.extension().is_none_or(|extension| extension != "vmfb") {
                return compile(Source::open(path)?);
            }
            Module::open(path)?
        })
    }
}

/// Writes a line such as `print in model.main: sizes 2, 3` to standard error.
fn tell(kind: &str, event: &DebugEvent) {
    let operands: Vec<String> = event.operands.iter().map(ToString::to_string).collect();
    let said = format!("{} {}", event.text, operands.join(", "));
    let separator = if said.trim().is_empty() { "" } else { ": " };
    _ = writeln!(io::stderr(), "{kind} in {}.{}{separator}{}", event.module, event.function, said.trim());
}
