//! The files that a context's state comes from and goes to.

use super::Call;
use crate::cli::{Failure, Result, files};
use std::path::Path;
use tilery_runtime::{Context, Snapshot};

pub fn load(context: &mut Context, path: &Path) -> Result<()> {
    let bytes = files::read(path)?;
    let restored = Snapshot::from_bytes(&bytes).and_then(|snapshot| context.restore(&snapshot));
    restored.map_err(|error| Failure::new(format!("{}: {error}", files::input_name(path))))
}

/// Refuses, before any call, what would keep the state from being saved or would lose another file.
pub fn check_destination(call: &Call, path: &Path, others: &[&Path]) -> Result<()> {
    if files::is_standard_stream(path) {
        return Err(Failure::usage("standard output is for results").help("give --save-state a file"));
    }
    others.iter().try_for_each(|other| files::check_output(path, other))?;
    if call.outputs.check_files(path).is_err() {
        let message = format!("a result and the state would both be written to {}", path.display());
        return Err(Failure::usage(message).help("give each its own file"));
    }
    Ok(call.context.modules_with_state().map(drop)?)
}
