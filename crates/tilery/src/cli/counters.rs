//! `run --counters`: what each kernel did on the simulator.

use super::call::Call;
use super::{Failure, Result, files};
use serde_json::{Map, Value};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tilery_runtime::Gpu;
use tilery_runtime_gpu::simulator::{self, KernelCounts};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// On cuda-sim and hip-sim: print each kernel's instructions, memory traffic and bank conflicts to standard error
    #[arg(long)]
    counters: bool,
    /// On cuda-sim and hip-sim: write those counters to this file, as JSON
    #[arg(long, value_name = "FILE")]
    counters_json: Option<PathBuf>,
}

impl Arguments {
    /// Counts from now on, if that was asked for. `others` are the files that the other flags name.
    pub fn start(&self, call: &Call, others: &[&Path]) -> Result<()> {
        if !self.counters && self.counters_json.is_none() {
            return Ok(());
        }
        if !call.gpus.iter().any(Gpu::is_simulated) {
            return Err(
                Failure::usage("only the simulator has counters").help("add --device=cuda-sim or --device=hip-sim")
            );
        }
        if let Some(path) = &self.counters_json {
            others.iter().try_for_each(|other| files::check_output(path, other))?;
        }
        simulator::start_counting();
        Ok(())
    }

    pub fn report(&self) -> Result<()> {
        let kernels = simulator::stop_counting();
        if self.counters {
            _ = kernels.iter().try_for_each(|kernel| describe(&mut io::stderr().lock(), kernel));
        }
        let Some(path) = &self.counters_json else { return Ok(()) };
        files::write_atomically(path, |out| writeln!(out, "{:#}", Value::from_iter(kernels.iter().map(to_json))))
    }
}

fn describe(out: &mut dyn Write, kernel: &KernelCounts) -> io::Result<()> {
    writeln!(out, "{} (simulated)", kernel.name().escape_debug())?;
    kernel.entries().iter().try_for_each(|(name, count)| writeln!(out, "  {name:28}{count:>14}"))
}

fn to_json(kernel: &KernelCounts) -> Map<String, Value> {
    let counts = kernel.entries().into_iter().map(|(name, count)| (name.into(), count.into()));
    counts.chain([("kernel".into(), kernel.name().into())]).collect()
}
