//! The page and the trace that `bench` writes from its profiled calls.

use crate::cli::call::{self, Call};
use crate::cli::{Failure, Result, files, model};
use std::ops::Range;
use std::path::PathBuf;
use std::time::Instant;
use tilery_runtime::Timing;
use tilery_see::{Report, Times, Trace};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// Write an HTML page of the dispatches: graph, times, memory, and why each boundary did not fuse
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Write calls, dispatches and transfers as JSON that Perfetto opens
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
}

impl Arguments {
    pub fn needs_timings(&self) -> bool {
        self.report.is_some() || self.trace.is_some()
    }

    pub fn check(&self, call: &call::Arguments) -> Result<()> {
        for path in self.report.iter().chain(&self.trace) {
            if files::is_standard_stream(path) {
                return Err(Failure::usage("standard output has the times").help("name a file for the page or trace"));
            }
            call.files().iter().try_for_each(|other| files::check_output(path, other))?;
        }
        match self.report.as_ref().zip(self.trace.as_ref()) {
            Some((page, trace)) if files::are_one_file(page, trace) => {
                Err(Failure::usage("the page and the trace cannot share a file").help("choose another file"))
            }
            _ => Ok(()),
        }
    }
}

pub struct Recording<'a> {
    title: String,
    page: Option<(&'a PathBuf, Times)>,
    trace: Option<(&'a PathBuf, Trace)>,
}

impl<'a> Recording<'a> {
    /// `report` is `None` if the module came compiled.
    pub fn new(arguments: &'a Arguments, flags: &call::Arguments, call: &Call, report: Option<Report>) -> Self {
        let title = model::title(flags.called_path());
        let times = || Times::new(report.unwrap_or_else(|| Report::of_module(&title, [])), call.function.name());
        let page = arguments.report.as_ref().map(|path| (path, times()));
        Self { title, page, trace: arguments.trace.as_ref().map(|path| (path, Trace::default())) }
    }

    pub fn add(&mut self, call: Range<Instant>, timings: &[Timing]) {
        if let Some((_, trace)) = &mut self.trace {
            trace.add(call, timings);
        }
        if let Some((_, times)) = &mut self.page {
            times.add(timings);
        }
    }

    /// Neither file is replaced until both are whole. `median` is that of whole calls.
    pub fn write(self, call: &Call, median: f64) -> Result<()> {
        let (mut commits, threads) = (Vec::new(), call.context.threads());
        if let Some((path, times)) = self.page {
            let page = times.finish(&call.function, &call.inputs, threads, median).to_html();
            commits.push(files::stage(path, |out| out.write_all(page.as_bytes()))?);
        }
        if let Some((path, trace)) = self.trace {
            commits.push(files::stage(path, |out| trace.write(&self.title, call.function.name(), threads, out))?);
        }
        files::commit_all(commits)
    }
}
