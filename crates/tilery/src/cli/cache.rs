//! `tilery cache`: shows and empties the cache of compiled modules.

use super::call::counted;
use super::params::size_text;
use super::{Failure, Result, report};
use std::io::{self, Write};
use tilery_compiler::cache::{Store, Usage};

#[derive(clap::Args)]
#[command(after_help = "TILERY_CACHE_DIR moves the cache, and TILERY_CACHE_SIZE bounds it, as in 2G; 0 turns it off.")]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show its folder, what it holds and its limit (the default)
    Info,
    /// Print its folder
    Dir,
    /// Remove all modules
    #[command(alias = "clean")]
    Clear,
}

fn describe(usage: &Usage) -> String {
    format!("{}, {}", counted(usage.modules, "module"), size_text(usage.bytes.into()))
}

pub fn execute(arguments: &Arguments) -> Result<()> {
    let homeless = || Failure::new("there is no home folder for a cache").help("set TILERY_CACHE_DIR");
    let store = Store::from_environment().map_err(Failure::usage)?.ok_or_else(homeless)?;
    let (folder, held, mut out) = (store.folder().display(), describe(&store.usage()), io::stdout().lock());
    match arguments.action.as_ref().unwrap_or(&Action::Info) {
        Action::Info => {
            let limit = if store.limit() == 0 { "0: the cache is off".into() } else { size_text(store.limit().into()) };
            writeln!(out, "Folder  {folder}\nHolds   {held}\nLimit   {limit}")?;
            store.check_privacy().unwrap_or_else(|why| report::warning(&format!("the cache is not used: {why}")));
        }
        Action::Dir => writeln!(out, "{folder}")?,
        Action::Clear => {
            store.shrink_to(0).map_err(|why| Failure::new(format!("cannot empty {folder}: {why}")))?;
            writeln!(out, "removed {held}")?;
        }
    }
    Ok(())
}
