//! What the command line does differently as one rank of an MPI job.

use super::{Failure, report};
use clap_lex::OsStrExt;
use std::ffi::{OsStr, OsString};
use tilery_runtime::{abandon_ranks, launched_rank};

const PLACEHOLDER: &str = "{rank}";

/// Puts this process's rank into the arguments of the commands that run a module.
pub fn fill_in(words: Vec<OsString>) -> Vec<OsString> {
    if !runs_a_module(&words) {
        return words;
    }
    let rank = launched_rank().unwrap_or(0).to_string();
    let filled = |word: OsString| word.split(PLACEHOLDER).collect::<Vec<_>>().join(OsStr::new(&rank));
    words.into_iter().map(filled).collect()
}

/// Says which rank it is, since the messages of all go to one terminal, and leaves no other waiting.
pub fn report(failure: Failure, runs_a_module: bool) -> u8 {
    let is_rank = runs_a_module && !matches!(failure, Failure::ClosedPipe);
    let Some(rank) = launched_rank().filter(|_| is_rank) else { return failure.report() };
    report::note(&format!("rank {rank} stops"));
    let status = failure.report();
    abandon_ranks();
    status
}

pub fn runs_a_module(words: &[OsString]) -> bool {
    words.get(1).is_some_and(|command| ["run", "bench", "check"].iter().any(|name| command == *name))
}
