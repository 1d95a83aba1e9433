//! Files that start with `// RUN: opt --some-pass` and end with what that prints, below `// EXPECTED:`.
//!
//! `TILERY_BLESS=1` rewrites the expected text. The file reaches the command on its standard input.

use crate::{Outcome, folder_of, succeed, words};
use std::fs;
use std::path::Path;

const MARKER: &str = "// EXPECTED:\n";

pub fn check(path: &Path) -> Outcome {
    run(path).map(drop)
}

/// Also requires that the custom and the generic form, with locations or without, parse back to the same text.
pub fn check_with_round_trip(path: &Path) -> Outcome {
    let (command, printed) = run(path)?;
    round_trip(path, &command, &printed)
}

/// The same for a program that has no command of its own.
pub fn check_program_round_trip(path: &Path) -> Outcome {
    let command = ["opt", "-"].map(String::from);
    round_trip(path, &command, &succeed(folder_of(path), &command, &fs::read_to_string(path)?)?)
}

fn round_trip(path: &Path, command: &[String], printed: &str) -> Outcome {
    let kept = ["--split-input-file", "--allow-unregistered-dialect"];
    let reprint = |input: &str, flags: &[&str]| {
        let kept = command.iter().map(String::as_str).filter(|word| kept.contains(word));
        let arguments: Vec<String> =
            ["opt", "-"].into_iter().chain(kept).chain(flags.iter().copied()).map(String::from).collect();
        succeed(folder_of(path), &arguments, input)
    };
    if printed.is_empty() {
        return Ok(());
    }
    let custom = reprint(printed, &[])?;
    if !command.iter().any(|word| word.starts_with("--mlir-print")) {
        compare("the custom form does not parse back", printed, &custom)?;
    }
    let generic = reprint(printed, &["--mlir-print-op-generic"])?;
    compare("the generic form does not parse back", &custom, &reprint(&generic, &[])?)?;
    let located = reprint(printed, &["--mlir-print-debuginfo"])?;
    compare("locations do not parse back", &located, &reprint(&located, &["--mlir-print-debuginfo"])?)
}

/// The command, and what it printed.
fn run(path: &Path) -> Outcome<(Vec<String>, String)> {
    let text = fs::read_to_string(path)?;
    let (input, expected) = text.split_once(MARKER).unwrap_or((&text, ""));
    let line = input.lines().next().and_then(|line| line.strip_prefix("// RUN:"));
    let mut command = words(line.ok_or("the first line must be `// RUN: opt ...`")?)?;
    command.push("-".into());
    let printed = succeed(folder_of(path), &command, input)?;
    let actual: String = printed.lines().map(|line| format!("// {line}").trim_end().to_string() + "\n").collect();
    if actual != expected && std::env::var_os("TILERY_BLESS").is_some() {
        fs::write(path, format!("{}\n\n{MARKER}{actual}", input.trim_end()))?;
    } else {
        compare("the output changed; if that is right, run again with TILERY_BLESS=1", expected, &actual)?;
    }
    Ok((command, printed))
}

/// Shows the lines between the common start and the common end.
fn compare(problem: &str, expected: &str, actual: &str) -> Outcome {
    if expected == actual {
        return Ok(());
    }
    let (expected, actual): (Vec<&str>, Vec<&str>) = (expected.lines().collect(), actual.lines().collect());
    let start = expected.iter().zip(&actual).take_while(|(old, new)| old == new).count();
    let (expected, actual) = (&expected[start..], &actual[start..]);
    let end = expected.iter().rev().zip(actual.iter().rev()).take_while(|(old, new)| old == new).count();
    let marked = |sign: char, lines: &[&str]| -> String {
        lines[..lines.len() - end].iter().map(|line| format!("{sign} {line}\n")).collect()
    };
    Err(format!("{problem}\nfrom line {} of it:\n{}{}", start + 1, marked('-', expected), marked('+', actual)).into())
}
