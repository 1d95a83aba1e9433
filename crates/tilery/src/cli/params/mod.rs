//! `tilery params`: lists, converts and creates parameter files.

mod blocks;
mod convert;
mod create;
mod extract;
mod floats;
mod list;
mod needs;
mod output;
mod pattern;
mod pieces;

pub use output::size_text;

use super::{Failure, Result};
use std::path::{Path, PathBuf};
use tilery_compiler::map_file;
use tilery_ir::Blob;
use tilery_parameters::Item;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show what parameter files hold, or which parameters a module needs
    #[command(visible_alias = "ls")]
    List(list::Arguments),
    /// Write parameters in another format, and merge, select, rename, retype or strip them
    Convert(convert::Arguments),
    /// Write a parameter file from .npy files and literals, or with zeros for all that a module needs
    Create(create::Arguments),
    /// Write parameters as .npy files
    Extract(extract::Arguments),
}

pub fn execute(command: &Command) -> Result<()> {
    match command {
        Command::List(arguments) => list::execute(arguments),
        Command::Convert(arguments) => convert::execute(arguments),
        Command::Create(arguments) => create::execute(arguments),
        Command::Extract(arguments) => extract::execute(arguments),
    }
}

impl From<tilery_parameters::Error> for Failure {
    fn from(error: tilery_parameters::Error) -> Self {
        Self::new(error.to_string())
    }
}

type File = tilery_parameters::File<Blob>;

/// Maps the files that the paths stand for, each once.
fn open(paths: &[PathBuf]) -> Result<Vec<File>> {
    let mut files: Vec<File> = Vec::new();
    for path in paths {
        if needs::is_module(path) {
            let message = format!("{} is a module, not a parameter file", path.display());
            return Err(Failure::new(message).help("`tilery params list MODULE` shows which parameters it needs"));
        }
        for file in tilery_parameters::open(path, |path: &Path| map_file(path))? {
            if files.iter().all(|known| known.path != file.path) {
                files.push(file);
            }
        }
    }
    Ok(files)
}

fn items_of(file: &File) -> impl Iterator<Item = Item<'_>> {
    file.index.entries.iter().map(|entry| entry.to_item(&file.bytes))
}

/// Text from a file, with nothing in it that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() }).collect()
}

/// The first few of many things, for a message.
fn some_of(things: &[String]) -> String {
    const SHOWN: usize = 8;
    let shown = things.iter().take(SHOWN).map(|thing| printable(thing)).collect::<Vec<_>>().join(", ");
    if things.len() > SHOWN { format!("{shown} and {} more", things.len() - SHOWN) } else { shown }
}
