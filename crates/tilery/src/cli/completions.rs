//! `tilery completions`: a script with which a shell completes commands and flags.

use super::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use std::io::{self, Write};

#[derive(clap::Args)]
#[command(after_help = "Put one of these lines into the file that your shell reads at its start:
  source <(tilery completions bash)
  source <(tilery completions zsh)
  tilery completions fish | source")]
pub struct Arguments {
    shell: Shell,
}

pub fn execute(arguments: &Arguments) -> Result<()> {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut super::Arguments::command(), "tilery", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
