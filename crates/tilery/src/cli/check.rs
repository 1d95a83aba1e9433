//! `tilery check`.

use super::call::{Target, counted, own_functions};
use super::{Failure, Result};
use std::io::{self, Write};
use tilery_runtime::{Context, Signature};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// Call only this function; may be given more than once
    #[arg(long, value_name = "NAME")]
    function: Vec<String>,
}

pub fn execute(arguments: &Arguments) -> Result<()> {
    let (options, module) = arguments.target.open()?;
    let functions: Vec<&Signature> = match arguments.function.as_slice() {
        [] => own_functions(&module).filter(|function| function.inputs().is_empty()).collect(),
        names => names.iter().map(|name| module.function(name)).collect::<Result<_, _>>()?,
    };
    if functions.is_empty() {
        return Err(Failure::new("the module exports no function without arguments")
            .help("`tilery run` calls a function with inputs, and compares its results with --expected_output"));
    }
    let mut failed = 0;
    for function in &functions {
        // Each starts from the initial state, so that none depends on those before it.
        let outcome = Context::new(&module, &options)?.call(function.name(), &[]);
        let line = match &outcome {
            Ok(_) => format!("ok      {}", function.name()),
            Err(error) => {
                let (message, help) = error.for_command_line();
                let frames: String = error.backtrace().iter().map(|frame| format!("\n          {frame}")).collect();
                format!(
                    "FAILED  {}: {message}{}{frames}",
                    function.name(),
                    help.map_or(String::new(), |help| format!("; {help}"))
                )
            }
        };
        failed += usize::from(outcome.is_err());
        // The status must tell of failures even if nothing reads the lines.
        _ = writeln!(io::stdout(), "{line}");
    }
    let total = counted(functions.len(), "function");
    if failed > 0 {
        return Err(Failure::new(format!("{failed} of {total} failed")));
    }
    Ok(writeln!(io::stdout(), "{total} passed")?)
}
