//! The programs whose sizes `runtime_size.py` takes. Each opens a module of `examples/digits`, and prints the
//! nanoseconds of the quickest of many calls. The one named `parameters` can also read files of those.

use std::process::ExitCode;
use std::time::Instant;
use tilery_runtime::{Context, Input, Module, Options, Result};

fn quickest_call() -> Result<u64> {
    let mut paths = std::env::args_os().skip(1);
    let (module, mut options) = (Module::open(paths.next().unwrap_or_default())?, Options::default());
    if env!("CARGO_BIN_NAME") == "parameters" {
        paths.try_for_each(|path| options.parameters.add_file(None, path).map(drop))?;
    }
    let (mut context, mut quickest) = (Context::new(&module, &options)?, u64::MAX);
    for _ in 0..20_000 {
        let start = Instant::now();
        context.run("main", &[Input::new(&[1, 8, 8], &[1.0f32; 64])?])?;
        quickest = quickest.min(start.elapsed().as_nanos() as u64);
    }
    Ok(quickest)
}

fn main() -> ExitCode {
    let outcome = quickest_call().map(|time| println!("{time}")).inspect_err(|error| eprintln!("error: {error}"));
    if outcome.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
