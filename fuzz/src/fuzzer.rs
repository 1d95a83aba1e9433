//! libFuzzer on the target that `FUZZ_TARGET` names; `run.sh` builds and starts it.
//!
//! A panic does not end the run, since a build takes longer than most faults take to find. The shortest input for
//! each is kept in the folder `FUZZ_FINDINGS`, beside its message. With `FUZZ_SEEDS`, it only writes the seeds there.

#![cfg_attr(feature = "libfuzzer", no_main)]

use fastrand::Rng;
use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target, fuzzer_mutate};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::panic::{self, PanicHookInfo};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};
use std::{env, fs, process};
use tilery_fuzz::{Target, targets};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("FUZZ_TARGET").unwrap_or_default();
    targets::ALL.iter().find(|target| target.name == name).unwrap_or_else(|| {
        let names: Vec<&str> = targets::ALL.iter().map(|target| target.name).collect();
        eprintln!("error: there is no target '{name}'; there are {}", names.join(", "));
        process::exit(2)
    })
});

/// Without it a panic aborts, as suits a replay.
static FINDINGS: LazyLock<Option<PathBuf>> = LazyLock::new(|| env::var_os("FUZZ_FINDINGS").map(PathBuf::from));

/// The place and the message of the last panic.
static PANIC: Mutex<(String, String)> = Mutex::new((String::new(), String::new()));

fn remember(panic: &PanicHookInfo) {
    let place = panic.location().map(ToString::to_string).unwrap_or_default();
    *PANIC.lock().unwrap() = (place, panic.payload_as_str().unwrap_or_default().into());
}

fn start() {
    let target = *TARGET;
    if let Some(folder) = env::var_os("FUZZ_SEEDS") {
        for (number, seed) in (target.seeds)().iter().enumerate() {
            fs::write(Path::new(&folder).join(format!("seed-{number}")), seed).expect("FUZZ_SEEDS is a folder");
        }
        process::exit(0);
    }
    if FINDINGS.is_some() {
        panic::set_hook(Box::new(remember));
    }
}

fn keep_finding(folder: &Path, input: &[u8]) {
    let (place, message) = &*PANIC.lock().unwrap();
    // The first words tell apart the faults that one assertion finds; numbers and names would split one into many.
    let mut hasher = DefaultHasher::new();
    let is_plain = |word: &&str| word.chars().all(char::is_alphabetic);
    (place, message.split_whitespace().filter(is_plain).take(4).collect::<Vec<_>>()).hash(&mut hasher);
    let path = folder.join(format!("panic-{:08x}", hasher.finish() as u32));
    if !fs::metadata(&path).is_ok_and(|known| known.len() <= input.len() as u64) {
        let report = format!("{place}: {message}\n");
        if let Err(error) = fs::write(&path, input).and_then(|()| fs::write(path.with_extension("txt"), report)) {
            eprintln!("error: cannot write {}: {error}", path.display());
            process::exit(2);
        }
    }
}

fuzz_target!(init: start(), |input: &[u8]| -> Corpus {
    match (panic::catch_unwind(|| (TARGET.check)(input)), &*FINDINGS) {
        (Err(_), Some(folder)) => {
            keep_finding(folder, input);
            Corpus::Reject
        }
        _ => Corpus::Keep,
    }
});

fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
    let mut rng = Rng::with_seed(seed.into());
    if rng.bool() {
        return fuzzer_mutate(buffer, size, most);
    }
    let mut input = buffer[..size].to_vec();
    (TARGET.mangle)(&mut input, &mut rng);
    input.truncate(most);
    buffer[..input.len()].copy_from_slice(&input);
    input.len()
});

#[cfg(not(feature = "libfuzzer"))]
fn main() {
    eprintln!("error: this was built without libFuzzer; use fuzz/run.sh");
    process::exit(2);
}
