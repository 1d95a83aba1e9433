//! The parameters that a module says it needs.

use super::{printable, some_of};
use crate::cli::{Failure, Result};
use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use tilery_abi::module::looks_like_module;
use tilery_abi::parameters::MANIFEST_PREFIX;
use tilery_parameters::Need;
use tilery_runtime::Module;

pub fn is_module(path: &Path) -> bool {
    let mut start = Vec::new();
    _ = path.is_file().then(|| std::fs::File::open(path).and_then(|file| file.take(12).read_to_end(&mut start)));
    // A ZIP archive may hold a module, but is more often a PyTorch checkpoint.
    path.extension().is_some_and(|extension| extension == "vmfb")
        || looks_like_module(&start) && !start.starts_with(b"PK")
}

pub fn read(path: &Path) -> Result<Vec<Need>> {
    let module = Module::open(path)?;
    if module.attribute("tilery.version").or(module.attribute(&format!("{MANIFEST_PREFIX}0"))).is_none() {
        let message = format!("{} was not compiled by Tilery, so it does not list its parameters", path.display());
        return Err(Failure::new(message));
    }
    let damaged = || Failure::new(format!("{}: its list of parameters is damaged", path.display()));
    let need = |text: &str| Need::parse(text).ok_or_else(damaged);
    (0..).map_while(|number| module.attribute(&format!("{MANIFEST_PREFIX}{number}"))).map(need).collect()
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Consumer {
    /// Write the parameters that this module needs, in the types that it needs
    #[arg(long = "for", value_name = "MODULE")]
    pub module: Option<PathBuf>,
    /// Which of the module's scopes the file is for, if it has several
    #[arg(long, value_name = "SCOPE", requires = "module")]
    scope: Option<String>,
}

impl Consumer {
    /// Those of one scope. A key may come more than once.
    pub fn needs(&self) -> Result<Option<Vec<Need>>> {
        let Some(path) = &self.module else { return Ok(None) };
        let (mut needs, place) = (read(path)?, path.display());
        let scopes: BTreeSet<String> = needs.iter().map(|need| format!("--scope='{}'", need.scope)).collect();
        let (count, choices) = (scopes.len(), format!("choose among {}", some_of(&Vec::from_iter(scopes))));
        needs.retain(|need| self.scope.as_ref().is_none_or(|scope| *scope == need.scope));
        match &self.scope {
            _ if count == 0 => Err(Failure::new(format!("{place} lists no parameters"))),
            None if count > 1 => Err(Failure::new(format!("{place} has several scopes")).help(choices)),
            Some(scope) if needs.is_empty() => {
                Err(Failure::new(format!("{place} has no scope '{}'", printable(scope))).help(choices))
            }
            _ => Ok(Some(needs)),
        }
    }
}
