//! `tilery tune`: times other tile sizes inside the whole model, and writes the best as a tuning spec.

mod candidates;
mod clock;
mod lab;
mod race;
mod search;
mod summary;

use super::observer::{self, Watcher};
use super::tensors::{Tolerance, Written};
use super::{Failure, Result, bench, call, compile, files, report};
use clock::Clock;
use lab::Lab;
use search::Search;
use std::io::{self, Write};
use std::num::NonZero;
use std::time::Duration;
use tilery_compiler::tuning::Subject;

#[derive(clap::Args)]
#[group(skip)]
#[command(
    mut_arg("output", |flag| flag.help("Where to write the spec [default: MODEL.spec.mlir in the current folder]")),
    mut_arg("tuning_spec", |flag| flag.help("Start from this spec")),
    mut_arg("export_parameters", |flag| flag.help("Tune for a module that loads its weights; the file is not written")),
    mut_arg("compile_to", |flag| flag.hide(true)),
    mut_arg("emit", |flag| flag.hide(true)),
    mut_arg("dump_kernels", |flag| flag.hide(true))
)]
pub struct Arguments {
    /// How long to tune for
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = bench::parse_seconds)]
    budget: Duration,
    /// The function to time [default: main, or else the only one]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// An input, as for `run`. One with a fixed shape may be left out, and is then made up
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    input: Vec<Written>,
    /// The number of threads to tune for [default: the cores that this process may use]
    #[arg(long, value_name = "N", value_parser = call::parse_threads)]
    threads: Option<NonZero<u8>>,
    #[command(flatten)]
    tolerance: Tolerance,
    /// Print one JSON object, which also has every candidate
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    compile: compile::Arguments,
}

pub fn execute(mut arguments: Arguments) -> Result<()> {
    let mut clock = Clock::start(arguments.budget);
    let (source, options, output) = compile::prepare_for_tuning(&mut arguments.compile)?;
    if files::is_standard_stream(&output) {
        return Err(Failure::usage("standard output is for the table of results").help("give -o a file"));
    }
    let given = arguments.input.iter().filter_map(|value| Some(&*value.file.as_ref()?.path));
    given.into_iter().try_for_each(|input| files::check_output(&output, input))?;
    let (subject, first, moved) = tilery_compiler::on_compiler_threads(|| {
        Subject::new(&source, &options, &mut Watcher::with_progress(&observer::Arguments::default()))
    })??;
    moved.warnings.iter().for_each(|warning| report::warning(warning));
    let lab = Lab::new(&subject, first, options.export.as_ref().zip(moved.exported), &arguments)?;

    clock.catch_interrupts()?;
    let outcome = Search::new(&lab, &clock)?.run()?;
    clock.stop_progress();
    files::write_atomically(&output, |out| out.write_all(outcome.spec.as_bytes()))?;
    let mut out = io::stdout().lock();
    if arguments.json {
        return Ok(writeln!(out, "{}", summary::to_json(&subject, &outcome, &output))?);
    }
    Ok(summary::write(&mut out, &subject, &outcome, &output)?)
}
