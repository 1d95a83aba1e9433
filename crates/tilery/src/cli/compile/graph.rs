//! IREE's flags that write the graph of dispatches. They leave no trace in the module.

use crate::cli::iree::compiler::{GRAPH, GRAPH_FILE};
use crate::cli::{Failure, Result, files, report};
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Request {
    pub is_on: bool,
    pub file: Option<PathBuf>,
}

impl Request {
    /// Where the graph goes, if one is asked for.
    pub fn path(&self, model: &Path, output: &Path) -> Result<Option<PathBuf>> {
        if !self.is_on {
            self.file.iter().for_each(|_| report::warning(&format!("--{GRAPH_FILE} has no effect without --{GRAPH}")));
            return Ok(None);
        }
        let path = self.file.clone().unwrap_or_else(|| "dispatch.dot".into());
        files::check_output(&path, model)?;
        if files::are_one_file(&path, output) || [&path, output].into_iter().all(files::is_standard_stream) {
            let failure = Failure::usage(format!("the graph and the output would both go to {}", path.display()));
            return Err(failure.help(format!("choose another file with --{GRAPH_FILE}")));
        }
        Ok(Some(path))
    }
}

pub fn write(path: &Path, dot: Option<String>) -> Result<()> {
    let Some(dot) = dot else {
        report::warning("no graph is written: it is that of the phase 'flow', which this compilation does not pass");
        return Ok(());
    };
    files::write_atomically(path, |out| out.write_all(dot.as_bytes()))
}
