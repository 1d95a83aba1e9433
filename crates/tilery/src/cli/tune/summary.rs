//! What tuning found, as a table or as JSON.

use super::candidates::Record;
use super::search::{Kept, Outcome};
use crate::cli::bench::readable;
use crate::cli::call::counted;
use serde_json::{Map, Value, json};
use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;
use tilery_compiler::tuning::{Choice, Family, LeftOut, Subject};

/// Such as `tile_rows=6 unroll=4`.
pub fn sizes(family: &Family, choice: &Choice) -> String {
    let named = family
        .sizes(choice)
        .map(|sizes| family.knobs().into_iter().zip(sizes).map(|(knob, size)| format!("{knob}={size}")));
    match named.filter(|_| *choice != Choice::Default) {
        Some(named) => named.collect::<Vec<_>>().join(" "),
        None if *choice == Choice::Default => "the default sizes".into(),
        None => "another pipeline".into(),
    }
}

/// Such as `tile_rows=6->8 unroll=4`.
fn change(family: &Family, best: &Choice) -> String {
    let Some((old, new)) = family.sizes(&Choice::Start).zip(family.sizes(best)) else {
        return format!(
            "another pipeline{}",
            if *best == Choice::Start { String::new() } else { format!(" -> {}", sizes(family, best)) }
        );
    };
    let knob = |(knob, (old, new))| if old == new { format!("{knob}={old}") } else { format!("{knob}={old}->{new}") };
    family.knobs().into_iter().zip(old.iter().zip(new)).map(knob).collect::<Vec<_>>().join(" ")
}

/// The costliest first.
fn rows<'a>(subject: &'a Subject, outcome: &'a Outcome) -> Vec<(&'a Family, &'a Record)> {
    let mut rows: Vec<_> = subject.families.iter().zip(&outcome.records).collect();
    rows.sort_by(|(_, left), (_, right)| right.start_ms.total_cmp(&left.start_ms));
    rows
}

pub fn write(out: &mut dyn Write, subject: &Subject, outcome: &Outcome, path: &Path) -> io::Result<()> {
    let mut rows = rows(subject, outcome);
    rows.retain(|(_, record)| !record.trials.is_empty());
    let width = rows.iter().map(|(family, _)| family.name().len()).fold("kernel".len(), usize::max);
    if !rows.is_empty() {
        writeln!(out, "    old ms     new ms  tried  {:width$}  sizes", "kernel")?;
    }
    for (family, record) in &rows {
        let (old, new, tried) = (record.start_ms, record.milliseconds(), record.trials.len());
        writeln!(out, "{old:10.4} {new:10.4} {tried:6}  {:width$}  {}", family.name(), change(family, &record.best))?;
    }
    for LeftOut { kernel, reason } in &subject.left_out {
        writeln!(out, "Left out {kernel}: {reason}.")?;
    }
    let tried = counted(rows.iter().map(|(_, record)| record.trials.len()).sum(), "candidate");
    let (before, path) = (readable(outcome.start_ms), path.display());
    let gain = |ratio: f64| {
        format!("A call went from {before} to {} ({:.2}x)", readable(outcome.start_ms * ratio), 1.0 / ratio)
    };
    let verdict = match (outcome.ratio, outcome.kept) {
        (None, _) => format!("Interrupted: {path} has the best sizes so far, but whole calls were not compared"),
        (_, Kept::Start) => format!("Whole calls got no faster than {before}, so {path} keeps the sizes of the start"),
        (Some(ratio), Kept::Default) => format!("{} with the default sizes, which {path} keeps", gain(ratio)),
        (Some(ratio), Kept::Tuned) => format!("{}; compile with --tuning-spec={path}", gain(ratio)),
    };
    writeln!(out, "Tried {tried} in {:.0} s. {verdict}.", outcome.seconds)
}

/// How many kernels the spec that was written gives other sizes than they had at the start.
fn changed_kernels(subject: &Subject, outcome: &Outcome) -> usize {
    let is_changed = |(family, record): &(&Family, &Record)| {
        let kept = match outcome.kept {
            Kept::Start => &Choice::Start,
            Kept::Default => &record.fallback(),
            Kept::Tuned => &record.best,
        };
        family.sizes(kept) != family.sizes(&Choice::Start)
    };
    let changed = subject.families.iter().zip(&outcome.records).filter(is_changed);
    changed.flat_map(|(family, _)| &family.kernels).collect::<HashSet<_>>().len()
}

pub fn to_json(subject: &Subject, outcome: &Outcome, path: &Path) -> Value {
    let row = |(family, record): (&Family, &Record)| {
        let knobs = |choice: &Choice| {
            let named =
                family.knobs().into_iter().zip(family.sizes(choice)?).map(|(knob, &size)| (knob.into(), size.into()));
            Some(named.collect::<Map<String, Value>>())
        };
        let state = |choice: &Choice| json!({ "knobs": knobs(choice), "tile_sizes": family.sizes(choice).map(|sizes| family.tile_sizes(sizes)) });
        let trial = |(choice, ratio): &(Choice, Option<f64>)| json!({ "knobs": knobs(choice), "ratio": ratio });
        json!({
            "name": family.name(), "kernels": family.kernels, "loop_nests": family.loop_nests(),
            "old_ms": record.start_ms, "new_ms": record.milliseconds(),
            "old": state(&Choice::Start), "new": state(&record.best), "default": state(&Choice::Default),
            "trials": record.trials.iter().map(trial).collect::<Value>(),
        })
    };
    let kept = match outcome.kept {
        Kept::Start => "start",
        Kept::Default => "default",
        Kept::Tuned => "tuned",
    };
    let left_out = |LeftOut { kernel, reason }: &LeftOut| json!({ "kernel": kernel, "reason": reason });
    json!({
        "changed_kernels": changed_kernels(subject, outcome), "left_out": subject.left_out.iter().map(left_out).collect::<Value>(),
        "spec": path.display().to_string(), "kept": kept, "interrupted": outcome.ratio.is_none(), "seconds": outcome.seconds,
        "old_ms": outcome.start_ms, "new_ms": outcome.ratio.map(|ratio| outcome.start_ms * ratio),
        "dispatches": rows(subject, outcome).into_iter().map(row).collect::<Value>(),
    })
}
