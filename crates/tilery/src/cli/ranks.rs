//! What the command line does differently as one rank of an MPI job.

use super::{Failure, report};
use std::ffi::OsString;
use tilery_runtime::launched_rank;

const PLACEHOLDER: &str = "{rank}";

/// Puts this process's rank into the arguments of the commands that run a module.
pub fn fill_in(words: Vec<OsString>) -> Vec<OsString> {
    if !words.get(1).is_some_and(|command| ["run", "bench", "check"].iter().any(|name| command == name)) {
        return words;
    }
    let rank = launched_rank().unwrap_or(0).to_string();
    let filled = |word: OsString| word.to_str().map(|text| text.replace(PLACEHOLDER, &rank)).map_or(word, Into::into);
    words.into_iter().map(filled).collect()
}

/// The messages of all ranks go to one terminal.
pub fn name_the_rank(failure: &Failure) {
    if let Some(rank) = launched_rank().filter(|_| !matches!(failure, Failure::ClosedPipe)) {
        report::note(&format!("rank {rank} stops"));
    }
}
