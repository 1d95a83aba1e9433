//! `tilery inspect --graph`: the dispatches of a model, for Graphviz or as a page.

use super::constants;
use crate::cli::observer::{self, Watcher};
use crate::cli::{Failure, Result, compile, files, model, report, switches};
use std::path::{Path, PathBuf};
use tilery_abi::module::{self as format, looks_like_module};
use tilery_compiler::{Options, Phase, Source};
use tilery_ir::Blob;
use tilery_see::{Collector, GraphCollector, Report};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Dot,
    Html,
}

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "The graph")]
pub struct Arguments {
    /// Show the dispatches of a model instead, for Graphviz or as a page [default: html if -o ends in .html, else dot]
    #[arg(long, value_name = "FORMAT", require_equals = true, conflicts_with_all = ["json", "disassemble"])]
    pub graph: Option<Option<Format>>,
    /// Where to write it [default: standard output]
    #[arg(short, long, value_name = "FILE", requires = "graph")]
    output: Option<PathBuf>,
    /// The CPU, as for `compile`
    #[arg(long, requires = "graph")]
    target: Option<String>,
    /// Fix the shape of an input, such as input_ids=1x128
    #[arg(long, value_name = "NAME=SIZES", value_parser = compile::parse_shape, requires = "graph")]
    shape: Vec<(String, Vec<i64>)>,
    /// Fix every dimension of one name, such as batch=1
    #[arg(long, value_name = "NAME=SIZE", value_parser = compile::parse_dim, requires = "graph")]
    dim: Vec<(String, i64)>,
    /// Keep these inputs and outputs inside the module, such as 'past_key_values.*=present.*'
    #[arg(long, value_name = "INPUTS=OUTPUTS", value_parser = model::parse_state, requires = "graph")]
    state: Vec<String>,
    #[command(flatten)]
    switches: switches::Arguments,
}

impl Arguments {
    pub fn has_switches(&self) -> bool {
        !self.switches.enable_pass.is_empty() || !self.switches.disable_pass.is_empty()
    }

    /// `file` is what `path` holds.
    pub fn execute(&self, path: &Path, file: &Blob) -> Result<()> {
        let (output, name) = (self.output.as_deref().unwrap_or(Path::new("-")), files::input_name(path));
        files::check_output(output, path)?;
        let is_html = |ending: &std::ffi::OsStr| ["html", "htm"].iter().any(|html| ending.eq_ignore_ascii_case(html));
        let is_page = self.graph.flatten().map_or(output.extension().is_some_and(is_html), |it| it == Format::Html);
        let text = if looks_like_module(file) || path.extension().is_some_and(|extension| extension == "vmfb") {
            self.of_module(path, file, is_page)?
        } else {
            let is_on_disk = !files::is_standard_stream(path) && path.is_file();
            let source = if is_on_disk { Source::open(path)? } else { Source::piped(&name, file.to_vec()) };
            self.of_model(&model::title(path), &source, is_page)?
        };
        files::write_atomically(output, |out| out.write_all(text.as_bytes()))
    }

    fn of_module(&self, path: &Path, file: &[u8], is_page: bool) -> Result<String> {
        let name = files::input_name(path);
        if self.has_switches() || self.target.is_some() || self.shape.len() + self.dim.len() + self.state.len() > 0 {
            let failure = Failure::usage(format!("{name} is compiled, so flags for compiling cannot change it"));
            return Err(failure.help("give the model instead"));
        }
        let module = format::Module::read(file).map_err(|why| Failure::new(format!("{name}: {why}")))?;
        report::note("a compiled module keeps only the names of its kernels; give the model to see the graph");
        let kernels = constants::kernel_names(&module);
        Ok(match is_page {
            true => Report::of_module(&model::title(path), kernels).to_html(),
            false => tilery_see::kernels_as_dot(&kernels),
        })
    }

    fn of_model(&self, title: &str, source: &Source, is_page: bool) -> Result<String> {
        let targets = self.target.as_deref().map_or(Ok(Vec::new()), tilery_compiler::parse_targets);
        let options = Options {
            shapes: self.shape.clone(),
            dims: self.dim.clone(),
            state: self.state.clone(),
            passes: self.switches.choices()?,
            to: Some(if is_page { Collector::LAST_PHASE } else { Phase::Flow }),
            ..Options::default().for_targets(targets.map_err(Failure::Usage)?)
        };
        tilery_compiler::on_compiler_threads(|| {
            let quiet = observer::Arguments::default();
            let mut watcher = Watcher::with_progress(&quiet);
            if is_page {
                let mut collector = Collector::new(title, &mut watcher);
                tilery_compiler::compile(source, &options, &mut collector)?;
                return Ok(collector.finish().to_html());
            }
            let mut collector = GraphCollector::new(&mut watcher);
            tilery_compiler::compile(source, &options, &mut collector)?;
            Ok(collector.dot.expect("the program has ended at the phase 'flow'"))
        })?
    }
}
