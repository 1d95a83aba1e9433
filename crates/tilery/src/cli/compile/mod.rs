//! `tilery compile`: a model to a module, or to the MLIR of one phase.

mod c_files;
mod gpu;
mod graph;
mod iree_backends;
mod iree_flags;
mod iree_passes;
mod parameters;
pub mod target;
mod tuning;

pub use tuning::prepare_for_tuning;

use super::observer::{self, Watcher};
use super::{Failure, Result, files, model, report, state_hint, switches};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use tilery_compiler::{CModel, Options, Phase};
use tilery_ir::Module;
use tilery_see::GraphCollector;

#[derive(clap::Args)]
#[command(after_help = "IREE's spellings, such as --iree-llvmcpu-target-cpu=host, are accepted too.")]
pub struct Arguments {
    /// An ONNX model or MLIR text, or - for standard input
    model: PathBuf,
    /// Where to write [default: MODEL.vmfb in the current folder; MLIR goes to standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The CPU: host, x86-64, x86-64-v2, x86-64-v3, x86-64-v4, aarch64 or riscv64, with any +FEATURE, or vmvx. Or a GPU:
    /// vulkan, NVIDIA's from sm_80 on, AMD's gfx90a, gfx942, gfx950 or gfx1100, or a product such as h100 or mi300x. Of
    /// several, the best that is present is taken at load [default: host]
    #[arg(long)]
    target: Vec<String>,
    /// Fix the shape of an input, such as input_ids=1x128; a ? stays dynamic
    #[arg(long, value_name = "NAME=SIZES", value_parser = parse_shape)]
    shape: Vec<(String, Vec<i64>)>,
    /// Fix every dimension of one name, such as batch=1
    #[arg(long, value_name = "NAME=SIZE", value_parser = parse_dim)]
    dim: Vec<(String, i64)>,
    /// Keep these inputs and outputs inside the module, such as 'past_key_values.*=present.*'
    #[arg(long, value_name = "INPUTS=OUTPUTS", value_parser = model::parse_state)]
    state: Vec<String>,
    #[command(flatten)]
    parameters: parameters::Arguments,
    #[command(flatten)]
    switches: switches::Arguments,
    /// Look in this folder for the object files of external kernels
    #[arg(long, value_name = "FOLDER")]
    object_path: Vec<PathBuf>,
    /// Stop after this phase and print MLIR
    #[arg(long, value_name = "PHASE", value_parser = phase_parser())]
    compile_to: Option<Phase>,
    /// Resume after this phase; MLIR from --compile-to says so itself
    #[arg(long, value_name = "PHASE", value_parser = phase_parser(), hide_possible_values = true)]
    compile_from: Option<Phase>,
    /// What to write: a module of bytecode, or NAME.c with its headers and, for a model, NAME.kernels.o [default: vmfb]
    #[arg(long, value_parser = ["vmfb", "c"])]
    emit: Option<String>,
    /// Apply this tuning spec, such as `tilery tune` writes
    #[arg(long, value_name = "FILE")]
    tuning_spec: Option<PathBuf>,
    /// IREE's flags, which `iree::compiler::gather` has spelled so
    #[arg(long = "iree", hide = true)]
    iree_flags: Vec<String>,
    #[arg(skip)]
    vm_options: Vec<String>,
    #[arg(skip)]
    graph: graph::Request,
    #[command(flatten)]
    watch: observer::Arguments,
    /// Leave out the names and source locations that backtraces show
    #[arg(long)]
    strip_debug_info: bool,
    /// Verify the IR after every pass
    #[arg(long)]
    verify_each: bool,
    /// Write the kernels' LLVM IR and assembly into this folder
    #[arg(long, value_name = "FOLDER")]
    dump_kernels: Option<PathBuf>,
    #[command(flatten)]
    gpu: gpu::Arguments,
}

fn phase_parser() -> impl TypedValueParser<Value = Phase> {
    PossibleValuesParser::new(Phase::all().map(Phase::name)).try_map(|name| name.parse::<Phase>())
}

fn parse_size(text: &str) -> Result<i64, String> {
    text.parse().ok().filter(|&size| size >= 0).ok_or_else(|| format!("'{text}' is not a size"))
}

pub fn parse_shape(text: &str) -> Result<(String, Vec<i64>), String> {
    let (name, sizes) =
        text.rsplit_once('=').ok_or("write the input's name and its sizes, such as image=1x3x224x224")?;
    let sizes = sizes.split_terminator('x').map(|size| if size == "?" { Ok(-1) } else { parse_size(size) });
    Ok((name.into(), sizes.collect::<Result<_, _>>()?))
}

pub fn parse_dim(text: &str) -> Result<(String, i64), String> {
    let (name, size) = text.rsplit_once('=').ok_or("write the dimension's name and its size, such as batch=1")?;
    Ok((name.into(), parse_size(size)?))
}

/// For what the command line names but this version cannot do.
fn unavailable(what: &str) -> Failure {
    Failure::usage(format!("{what} is not available in this version of Tilery"))
}

fn options(arguments: &Arguments, request: &target::Request, output: &Path) -> Result<Options> {
    let mut targets = request.resolve()?.into_iter();
    Ok(Options {
        target: targets.next(),
        other_targets: targets.collect(),
        keeps_settled_targets: false,
        import: arguments.parameters.import(output)?,
        export: arguments.parameters.export(&arguments.model, output)?,
        shapes: arguments.shape.clone(),
        dims: arguments.dim.clone(),
        state: arguments.state.clone(),
        object_paths: arguments.object_path.clone(),
        from: arguments.compile_from,
        to: arguments.compile_to,
        for_c: writes_c(arguments),
        passes: arguments.switches.choices()?,
        tuning_spec: arguments.tuning_spec.clone(),
        vm: arguments.vm_options.clone(),
        strip_debug_info: arguments.strip_debug_info,
        verify_each: arguments.verify_each || cfg!(debug_assertions),
        dump_kernels: arguments.dump_kernels.clone(),
    })
}

pub fn execute(mut arguments: Arguments) -> Result<()> {
    let mut request = target::Request::new(&arguments);
    iree_flags::apply(&mut arguments, &mut request)?;
    tilery_compiler::parse_vm_options(&arguments.vm_options).map_err(Failure::Usage)?;
    if arguments.dump_kernels.is_some() && arguments.compile_to.is_some_and(|last| last < Phase::Hal) {
        report::warning("no kernels are dumped: compilation stops before the phase 'hal', which runs LLVM");
    }
    if writes_c(&arguments) && arguments.parameters.export_parameters.is_some() {
        let failure = Failure::usage("C output cannot load exported weights");
        return Err(failure.help("leave out --export-parameters: the weights go into the object file"));
    }
    let source = model::open(&arguments.model)?;
    let output = output_path(&arguments)?;
    arguments.tuning_spec.iter().try_for_each(|spec| files::check_output(&output, spec))?;
    let graph_path = arguments.graph.path(&arguments.model, &output)?;
    let c_name = if writes_c(&arguments) { c_files::name(&output, &arguments.model)? } else { None };
    let options = options(&arguments, &request, &output)?;
    tilery_compiler::on_compiler_threads(|| {
        let mut watcher = Watcher::with_progress(&arguments.watch);
        let (module, moved) = match graph_path {
            Some(path) => {
                // The graph is also written if a later phase fails, which it may help to explain.
                let mut collector = GraphCollector::new(&mut watcher);
                let compiled = tilery_compiler::compile_and_move_weights(&source, &options, &mut collector);
                if compiled.is_ok() || collector.dot.is_some() {
                    graph::write(&path, collector.dot)?;
                }
                compiled?
            }
            None => tilery_compiler::compile_and_move_weights(&source, &options, &mut watcher)?,
        };
        let c_model = (options.for_c && tilery_compiler::has_tensors(&module))
            .then(|| c_files::name_of_model(c_name, &output, &arguments.model))
            .transpose()?;
        let product = match c_model {
            Some(name) => Product::CModel(CModel::new(module, name, &options, &mut watcher)?),
            None => Product::Module(Box::new(module)),
        };
        watcher.stop_progress();
        moved.warnings.iter().for_each(|warning| report::warning(warning));
        // Neither file is replaced until both are whole.
        let exported = options.export.as_ref().zip(moved.exported.as_ref());
        let weights = exported.map(|(export, exported)| files::stage(&export.path, |out| exported.write(out)));
        let weights = weights.transpose()?;
        match product {
            Product::CModel(model) => c_files::write_model(&model, &output)?,
            Product::Module(module) if options.to.is_some() => {
                let text = files::stage(&output, |out| tilery_compiler::write_text(&module, out))?;
                files::commit_all([text].into_iter().chain(weights))?;
            }
            Product::Module(module) if options.for_c => c_files::write(*module, &output, c_name)?,
            Product::Module(module) => {
                let write =
                    |out: &mut dyn Write| tilery_compiler::write_bytecode(&module, out).map_err(io::Error::other);
                files::commit_all([files::stage(&output, write)?].into_iter().chain(weights))?;
                state_hint::suggest_for(&module).inspect(|hint| report::note(hint));
            }
        }
        exported.into_iter().for_each(|(export, exported)| parameters::describe(export, exported));
        watcher.finish();
        Ok(())
    })?
}

enum Product {
    Module(Box<Module>),
    CModel(CModel),
}

fn writes_c(arguments: &Arguments) -> bool {
    arguments.emit.as_deref() == Some("c") && arguments.compile_to.is_none()
}

/// Fails if a module would be written to a terminal.
pub fn refuse_terminal(output: &Path) -> Result<()> {
    if files::is_standard_stream(output) && io::stdout().is_terminal() {
        return Err(Failure::usage("a module is binary, so it is not written to a terminal").help("add -o FILE"));
    }
    Ok(())
}

fn output_path(arguments: &Arguments) -> Result<PathBuf> {
    let is_text = arguments.compile_to.is_some();
    let path = match (&arguments.output, arguments.model.file_name()) {
        (Some(path), _) => path.clone(),
        (None, Some(name)) if !is_text && !files::is_standard_stream(&arguments.model) => {
            Path::new(name).with_extension(if writes_c(arguments) { "c" } else { "vmfb" })
        }
        (None, _) => "-".into(),
    };
    if !is_text && !writes_c(arguments) {
        refuse_terminal(&path)?;
    }
    files::check_output(&path, &arguments.model)?;
    if writes_c(arguments) && arguments.output.is_none() {
        c_files::refuse_foreign(&path)?;
    }
    Ok(path)
}
