//! IREE's flags that write the graph of dispatches. They leave no trace in the module.

use crate::cli::{Failure, Result, files, report};
use std::path::{Path, PathBuf};

const FLAG: &str = "iree-flow-dump-dispatch-graph";
pub const FILE_FLAG: &str = "iree-flow-dump-dispatch-graph-output-file";

#[derive(Default)]
pub struct Request {
    is_on: bool,
    file: Option<PathBuf>,
}

impl Request {
    /// Returns whether it is such a flag.
    pub fn apply(&mut self, name: &str, value: &str) -> Result<bool> {
        match (name, value) {
            (FLAG, "" | "true" | "1") => self.is_on = true,
            (FLAG, "false" | "0") => self.is_on = false,
            (FLAG, _) => return Err(Failure::usage(format!("--{name} takes true or false"))),
            (FILE_FLAG, "") => return Err(Failure::usage(format!("--{name} needs a file, or - for standard output"))),
            (FILE_FLAG, _) => self.file = Some(value.into()),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Where the graph goes, if one is asked for.
    pub fn path(&self, model: &Path, output: &Path) -> Result<Option<PathBuf>> {
        if !self.is_on {
            self.file.iter().for_each(|_| report::warning(&format!("--{FILE_FLAG} has no effect without --{FLAG}")));
            return Ok(None);
        }
        let path = self.file.clone().unwrap_or_else(|| "dispatch.dot".into());
        files::check_output(&path, model)?;
        if files::are_one_file(&path, output) || [&path, output].into_iter().all(files::is_standard_stream) {
            let failure = Failure::usage(format!("the graph and the output would both go to {}", path.display()));
            return Err(failure.help(format!("choose another file with --{FILE_FLAG}")));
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
