//! `tilery run`.

use super::Result;
use super::call::{self, Arguments};

pub fn execute(arguments: &Arguments) -> Result<()> {
    let mut call = arguments.prepare()?;
    let progress = call::progress("running", arguments.repeat.get() as u64);
    for _ in 1..arguments.repeat.get() {
        call.once()?;
        progress.inc(1);
    }
    let results = call.once()?;
    drop(progress);
    call.saves.deliver(&call.context)?;
    call.outputs.deliver(&results)
}
