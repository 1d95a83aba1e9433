//! `tilery bench`: times whole calls, from inputs in memory to outputs in memory.

mod profile;
mod rewind;
mod seeing;

use super::call::{self, Call};
use super::params::printable;
use super::{Result, report};
use profile::Profile;
pub use rewind::Rewind;
use serde_json::json;
use std::io::{self, Write};
use std::time::{Duration, Instant};
use tilery_runtime::Gpu;

/// The warm-up lasts this share of the timed part, and at least one call.
const WARM_UP_SHARE: f64 = 0.1;
/// The progress bar is left alone for this long, so that it does not disturb short calls.
const PROGRESS_STEP: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    call: call::Arguments,
    /// How long to time calls for
    #[arg(long, value_name = "S", default_value = "2", value_parser = parse_seconds)]
    seconds: Duration,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Add a table of the dispatches: time, share, GFLOP/s and source
    #[arg(long)]
    profile: bool,
    #[command(flatten)]
    seeing: seeing::Arguments,
}

pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("it must be a number of seconds, such as 0.5")
}

/// Repeats `step` for `time`, and at least `count` times.
fn repeat(activity: &'static str, time: Duration, count: usize, mut step: impl FnMut() -> Result<()>) -> Result<()> {
    let (progress, began, mut shown) =
        (call::progress(activity, time.as_millis() as u64), Instant::now(), Duration::ZERO);
    for done in 1.. {
        step()?;
        let elapsed = began.elapsed();
        // The ranks of a job must all make the same number of calls.
        if tilery_runtime::on_all_ranks(elapsed >= time && done >= count)? {
            break;
        }
        if elapsed > shown + PROGRESS_STEP {
            progress.set_position(elapsed.as_millis() as u64);
            shown = elapsed;
        }
    }
    Ok(())
}

fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

/// Sorts `times`, of which there must be some.
pub fn median(times: &mut [f64]) -> f64 {
    times.sort_unstable_by(f64::total_cmp);
    times[(times.len() - 1) / 2].midpoint(times[times.len() / 2])
}

/// A time in the unit that suits it.
pub fn readable(milliseconds: f64) -> String {
    match milliseconds {
        ..1.0 => format!("{:.2} µs", milliseconds * 1e3),
        1.0..1e4 => format!("{milliseconds:.3} ms"),
        _ => format!("{:.2} s", milliseconds / 1e3),
    }
}

fn time_calls(call: &mut Call, rewind: &Rewind, arguments: &Arguments) -> Result<Vec<f64>> {
    repeat("warming up", arguments.seconds.mul_f64(WARM_UP_SHARE), 1, || {
        rewind.apply(call)?;
        call.once().map(drop)
    })?;
    let mut times = Vec::new();
    repeat("timing", arguments.seconds, arguments.call.repeat.get(), || {
        rewind.apply(call)?;
        let began = Instant::now();
        call.once()?;
        times.push(milliseconds(began.elapsed()));
        Ok(())
    })?;
    Ok(times)
}

pub fn execute(arguments: &Arguments) -> Result<()> {
    arguments.seeing.check(&arguments.call)?;
    let mut page = None;
    let mut call = arguments.call.prepare_and_report(None, arguments.seeing.report.is_some().then_some(&mut page))?;
    if call.gpus.iter().any(Gpu::is_simulated) {
        report::warning(
            "these are the simulator's times, which say nothing about a GPU's; `run --counters` counts its work",
        );
    }
    // The first results are those that `run` gives, also for a module with state.
    let (rewind, results) = Rewind::learn(&mut call)?;
    call.outputs.deliver_as_asked(&results)?;
    super::files::commit_all(call.saves.stage(&call.context)?)?;
    drop(results);
    let mut times = time_calls(&mut call, &rewind, arguments)?;
    // Apart from the timed calls, which reading the clock for each dispatch would slow.
    let mut profile = Profile::default();
    let mut recording = seeing::Recording::new(&arguments.seeing, &arguments.call, &call, page);
    if arguments.profile || arguments.seeing.needs_timings() {
        repeat("profiling", arguments.seconds / 2, 1, || {
            rewind.apply(&mut call)?;
            let began = Instant::now();
            let (_, timings) = call.context.profile(call.function.name(), &call.inputs)?;
            recording.add(began..Instant::now(), &timings);
            profile.add(timings);
            Ok(())
        })?;
    }

    let (median, runs) = (median(&mut times), times.len());
    recording.write(&call, median)?;
    let (min, max, name, threads) = (times[0], times[runs - 1], call.function.name(), call.context.threads());
    let mut out = io::stdout().lock();
    if arguments.json {
        let mean = times.iter().sum::<f64>() / runs as f64;
        let mut report = json!({
            "function": name, "threads": threads, "runs": runs,
            "median_ms": median, "mean_ms": mean, "min_ms": min, "max_ms": max,
        });
        if let Some(gpu) = call.gpus.first() {
            report["gpu"] =
                json!({"name": gpu.name(), "architecture": gpu.architecture(), "simulated": gpu.is_simulated()});
        }
        if let Some(choice) = &call.choice {
            report["choice"] = call::choice_to_json(choice);
        }
        if arguments.profile {
            report["dispatches"] = profile.to_json();
        }
        return Ok(writeln!(out, "{report}")?);
    }
    let ([median, min, max], runs, threads) =
        ([median, min, max].map(readable), call::counted(runs, "run"), call::counted(threads, "thread"));
    let place = call.gpus.first().map_or(threads, |gpu| format!("on {gpu}"));
    writeln!(out, "{name}: median {median}, min {min}, max {max} ({runs}, {place})")?;
    call.choice.iter().flat_map(call::describe_choice).try_for_each(|line| writeln!(out, "  {}", printable(&line)))?;
    if arguments.profile {
        profile.write_tables(&mut out)?;
    }
    Ok(())
}
