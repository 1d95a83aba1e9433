//! The flags of `iree-run-module`, `iree-benchmark-module` and `iree-check-module`, rewritten as Tilery's own.

use super::{Flag, find, flag, idle};
use crate::cli::{Failure, Result, ranks, report};
use std::ffi::OsString;

#[derive(Clone, Copy)]
pub enum Meaning {
    FlagFile,
    Threads,
    MostThreads,
    ListDevices,
    /// Becomes this flag of `run` and `bench`, with its value.
    Comparison(&'static str),
    /// `Tolerance` declares it.
    Threshold,
    EqualityMode,
    LeastTime,
    Format,
    Profile,
}

use Meaning::*;

#[rustfmt::skip]
pub(super) const FLAGS: &[Flag<Meaning>] = &[
    flag("flagfile", "FILE", FlagFile, "The same: a flag on each line, where `#` starts a comment line"),
    flag("task_topology_group_count", "N", Threads, "`--threads`"),
    flag("task_topology_max_group_count", "N", MostThreads, "`--threads`, if there are that many cores"),
    flag("list_devices list_drivers dump_devices", "", ListDevices, "`tilery doctor`"),
    flag("expected_rtol", "X", Comparison("rtol"), "`--rtol`"),
    flag("expected_f16_threshold expected_bf16_threshold expected_f32_threshold expected_f64_threshold", "X", Threshold,
        "`--atol` for results of that type, whose `--rtol` is then 0.00001 unless given"),
    flag("equality_mode", "MODE", EqualityMode, "`exact` is `--rtol=0 --atol=0`, which compares numbers and not bytes"),
    flag("benchmark_min_time", "TIME", LeastTime, "`--seconds=2` for `2s`, and `--repeat=100 --seconds=0` for `100x`"),
    flag("benchmark_format", "FORMAT", Format, "`json` is `--json`, whose fields are Tilery's"),
    flag("dispatch_statistics", "", Profile, "`--profile`"),
    idle("benchmark_repetitions", "N", "`tilery bench` gives the median, least and greatest time of all its calls"),
    idle("batch_size batch_concurrency", "N", "each call is timed by itself"),
    idle("output_max_element_count", "N", "`--output=-` prints a result in full"),
    idle("device_allocator", "NAME", "Tilery manages a device's memory itself"),
    idle("module_mode parameter_mode", "MODE", "files are mapped into memory"),
    idle("print_statistics print_device_statistics", "", "`tilery bench --report=FILE` shows times and memory"),
    idle("trace_execution", "", "`tilery inspect --disassemble` shows the bytecode"),
    idle("executable_plugin", "FILE", "external kernels are linked in when the model is compiled"),
    idle("benchmark_* cuda_* device_* hip_* task_* vulkan_* dump_task_topologies enable_output_processing \
          instrument_file", "", ""),
];

/// The name and the value of a flag. IREE's runners take no value as a word of its own.
fn split(word: &OsString) -> Option<(&str, &str)> {
    let text = word.to_str()?.strip_prefix("--")?;
    Some(text.split_once('=').unwrap_or((text, "")))
}

pub fn respell_runner_flags(mut words: Vec<OsString>) -> Result<Vec<OsString>> {
    if !ranks::runs_a_module(&words) {
        return Ok(words);
    }
    let rest = words.split_off(words.iter().position(|word| word == "--").unwrap_or(words.len()));
    let words = read_flag_files(words, 0)?;
    let (times, compares) = (words[1] == "bench", words[1] != "check");
    let states_threads = words
        .iter()
        .filter_map(split)
        .any(|(name, value)| name == "threads" || (matches!(meaning(name), Some(Threads)) && value != "0"));
    let mut own = Vec::new();
    for word in &words {
        let Some((name, value, flag)) = split(word).and_then(|(name, value)| Some((name, value, find(FLAGS, name)?)))
        else {
            own.push(word.clone());
            continue;
        };
        let takes = |what: &str| Failure::usage(format!("--{name} takes {what}"));
        let count = || value.parse::<usize>().map_err(|_| takes(&format!("a whole number, as in --{name}=4")));
        let without_effect = |why: &str| report::warning(&format!("--{name} has no effect: {why}"));
        let mut add = |flag: String| own.push(flag.into());
        match (flag.meaning, value) {
            (None, _) => flag.warn_of_no_effect(name),
            (Some(FlagFile), _) => unreachable!("it has been read"),
            (Some(ListDevices), _) => return Ok(vec![words[0].clone(), "doctor".into()]),
            (Some(Threads), "0") => {}
            (Some(Threads), _) => add(format!("--threads={}", count()?)),
            (Some(MostThreads), _) if states_threads => without_effect("the number of threads is given"),
            (Some(MostThreads), _) => {
                add(format!("--threads={}", count()?.min(std::thread::available_parallelism().map_or(1, usize::from))))
            }
            (Some(Comparison(_) | Threshold | EqualityMode), _) if !compares => without_effect("no result is compared"),
            (Some(Comparison(ours)), _) => add(format!("--{ours}={value}")),
            (Some(Threshold), _) => add(format!("--{name}={value}")),
            (Some(EqualityMode), "approximate") => {}
            (Some(EqualityMode), "exact") => ["--rtol=0", "--atol=0"].into_iter().for_each(|flag| add(flag.into())),
            (Some(EqualityMode), _) => return Err(takes("approximate or exact")),
            (Some(LeastTime | Format | Profile), _) if !times => without_effect("it is for `tilery bench`"),
            (Some(LeastTime), _) => match value.strip_suffix('x') {
                Some(calls) => [format!("--repeat={calls}"), "--seconds=0".into()].into_iter().for_each(add),
                None => add(format!("--seconds={}", value.strip_suffix('s').unwrap_or(value))),
            },
            (Some(Format), "console") | (Some(Profile), "false") => {}
            (Some(Format), "json") => add("--json".into()),
            (Some(Format), _) => return Err(takes("console or json")),
            (Some(Profile), _) => add("--profile".into()),
        }
    }
    own.extend(rest);
    Ok(own)
}

fn meaning(name: &str) -> Option<Meaning> {
    find(FLAGS, name)?.meaning
}

fn read_flag_files(words: Vec<OsString>, depth: usize) -> Result<Vec<OsString>> {
    const DEEPEST: usize = 8;
    let mut all = Vec::new();
    for word in words {
        let Some((_, path)) = split(&word).filter(|(name, _)| matches!(meaning(name), Some(FlagFile))) else {
            all.push(word);
            continue;
        };
        if path.is_empty() {
            return Err(Failure::usage("--flagfile takes a file, as in --flagfile=flags.txt"));
        } else if depth == DEEPEST {
            return Err(Failure::usage(format!(
                "the flag file {path} includes itself, or lies more than {DEEPEST} deep"
            )));
        }
        let text =
            tilery_files::text::read_program(path).map_err(|why| Failure::new(format!("cannot read {path}: {why}")))?;
        let lines = text.lines().map(str::trim);
        let flags = lines.filter(|line| !line.is_empty() && !line.starts_with('#') && !line.starts_with("//"));
        all.extend(read_flag_files(flags.map(unquote).collect(), depth + 1)?);
    }
    Ok(all)
}

/// No shell has taken the quotes off a value in a file.
fn unquote(line: &str) -> OsString {
    let bare = line.split_once('=').and_then(|(name, value)| {
        let inside = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote))?;
        Some(format!("{name}={inside}"))
    });
    bare.unwrap_or_else(|| line.into()).into()
}
