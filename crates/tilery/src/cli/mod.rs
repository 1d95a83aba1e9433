//! The command line: its subcommands and its exit statuses.

mod bench;
pub mod bindings;
mod cache;
mod call;
mod check;
mod compile;
mod completions;
mod counters;
mod doctor;
mod failure;
mod files;
mod inspect;
mod interrupt;
mod iree;
mod model;
mod observer;
mod opt;
mod params;
mod ranks;
mod report;
mod run;
mod state_hint;
mod switches;
mod tensors;
mod tune;

use clap::{Parser, Subcommand};
use failure::{Failure, INTERNAL_ERROR, Result};
use std::ffi::OsString;

/// Compiles machine-learning models ahead of time, and runs them.
#[derive(Parser)]
#[command(name = "tilery", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Compile an ONNX model or MLIR text to a module
    Compile(compile::Arguments),
    /// Call a function of a module, or of a model that is compiled first
    Run(run::Arguments),
    /// Time calls of a function
    Bench(bench::Arguments),
    /// Time other tile sizes for a model's costliest kernels, and write the best as a tuning spec
    Tune(Box<tune::Arguments>),
    /// Call each function that has no arguments, and report those whose expectations fail
    Check(check::Arguments),
    /// Show what a module holds and needs, its bytecode, or a model's graph of dispatches, without running it
    Inspect(inspect::Arguments),
    /// Parse MLIR, run passes on it and print it
    Opt(opt::Arguments),
    /// List, convert and create files of weights: safetensors, GGUF and IRPA
    #[command(subcommand)]
    Params(params::Command),
    /// Show which LLVM, linker and devices were found, and how to get what is missing
    Doctor,
    /// Show or empty the cache of the modules that run, bench and check compile
    Cache(cache::Arguments),
    /// Print a script with which a shell completes commands and flags
    Completions(completions::Arguments),
}

fn execute(words: Vec<OsString>) -> Result<()> {
    let words = iree::respell_runner_flags(iree::compiler::gather(opt::spell_out_passes(words)))?;
    match Arguments::parse_from(ranks::fill_in(words)).command {
        Command::Compile(arguments) => compile::execute(arguments),
        Command::Run(arguments) => run::execute(&arguments),
        Command::Bench(arguments) => bench::execute(&arguments),
        Command::Tune(arguments) => tune::execute(*arguments),
        Command::Check(arguments) => check::execute(&arguments),
        Command::Inspect(arguments) => inspect::execute(&arguments),
        Command::Opt(arguments) => opt::execute(&arguments),
        Command::Params(command) => params::execute(&command),
        Command::Doctor => doctor::execute(),
        Command::Cache(arguments) => cache::execute(&arguments),
        Command::Completions(arguments) => completions::execute(&arguments),
    }
}

/// Runs a command line, whose first word is the program, and returns the exit status. It takes over the report of panics.
pub fn main(words: Vec<OsString>) -> u8 {
    const STACK_BYTES: usize = 256 << 20;
    std::panic::set_hook(Box::new(report::panic));
    interrupt::prepare();
    files::remember_names(&words);
    let runs_a_module = ranks::runs_a_module(&words);
    let work = move || execute(words).map_or_else(|failure| ranks::report(failure, runs_a_module), |()| 0);
    match std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work) {
        Ok(worker) => worker.join().unwrap_or(INTERNAL_ERROR),
        Err(error) => Failure::new(format!("cannot start a thread: {error}")).report(),
    }
}
