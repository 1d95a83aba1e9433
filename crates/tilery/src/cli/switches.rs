//! The flags that switch optional passes.

use super::{Failure, Result};
use tilery_compiler::PassChoice;

#[derive(clap::Args, Default)]
#[group(skip)]
pub struct Arguments {
    /// Run an optional pass on a model; `tilery opt --list-optional` shows them
    #[arg(long, value_name = "NAME[=OPTIONS]")]
    pub enable_pass: Vec<String>,
    /// Leave an optional pass out
    #[arg(long, value_name = "NAME")]
    pub disable_pass: Vec<String>,
}

impl Arguments {
    pub fn choices(&self) -> Result<Vec<PassChoice>> {
        let enabled = self.enable_pass.iter().map(|text| PassChoice::enable(text));
        let disabled = self.disable_pass.iter().map(|name| PassChoice::disable(name));
        enabled.chain(disabled).collect::<Result<_, _>>().map_err(Failure::Usage)
    }
}
