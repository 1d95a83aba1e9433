//! `tilery run`.

use super::{Failure, Result, call, counters, files};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    call: call::Arguments,
    /// Afterwards, save the module's state to this safetensors file
    #[arg(long, value_name = "FILE")]
    save_state: Option<PathBuf>,
    #[command(flatten)]
    counters: counters::Arguments,
}

pub fn execute(arguments: &Arguments) -> Result<()> {
    let (mut call, repeat) = (arguments.call.prepare(arguments.save_state.as_deref())?, arguments.call.repeat.get());
    let others = arguments.call.files().into_iter().chain(arguments.save_state.as_deref());
    arguments.counters.start(&call, &others.collect::<Vec<_>>())?;
    let progress = call::progress("running", repeat as u64);
    for _ in 1..repeat {
        call.once()?;
        progress.inc(1);
    }
    let results = call.once()?;
    drop(progress);
    arguments.counters.report()?;
    let stage = |path: &PathBuf| {
        let snapshot = call.context.snapshot()?;
        files::stage(path, |out| snapshot.write(out))
    };
    let commit = arguments.save_state.as_ref().map(stage).transpose()?;
    let commit_parameters = call.saves.stage(&call.context)?;
    let delivered = call.outputs.deliver(&results);
    // A run that fails leaves the earlier state and parameters, so that it can be made again.
    let has_failed = delivered.as_ref().is_err_and(|failure| !matches!(failure, Failure::ClosedPipe));
    if !has_failed {
        files::commit_all(commit.into_iter().chain(commit_parameters))?;
    }
    delivered
}
