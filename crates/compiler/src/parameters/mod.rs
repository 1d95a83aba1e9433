//! Moves weights between a program and parameter files, before its first phase.

mod export;
mod import;
mod layout;
mod weights;

pub use export::{Export, Exported, Storage};
pub use import::Import;

use crate::Options;
use tilery_ir::{Error, Module, Result};

/// What moving the weights of a program came to.
#[derive(Default)]
pub struct Moved {
    /// What the caller has yet to write.
    pub exported: Option<Exported>,
    pub warnings: Vec<String>,
}

pub(crate) fn are_moved(options: &Options) -> bool {
    options.export.is_some() || !options.import.files.is_empty()
}

/// Imports first, so that the weights of one file can be exported to another.
pub(crate) fn move_weights(module: &mut Module, options: &Options, is_resumed: bool) -> Result<Moved> {
    if is_resumed && options.import.is_also_supplied {
        return Ok(Moved::default());
    }
    if is_resumed && are_moved(options) {
        let error = Error::new("parameters cannot be imported or exported once a program has been through a phase");
        return Err(error.help("ask for that when you compile the original model"));
    }
    let warnings = options.import.apply(&mut module.ir, module.root)?;
    let exported = options.export.as_ref().map(|export| export.apply(&mut module.ir, module.root)).transpose()?;
    Ok(Moved { exported, warnings })
}
