//! The time of each dispatch, as the median over profiled calls.

use super::{median, milliseconds};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::io::{self, Write};
use tilery_runtime::Timing;

/// Enough calls for a steady median, and a bound on memory.
const MAX_CALLS: usize = 1001;
/// Longer sources are cut in the table, and whole in JSON.
const SOURCE_WIDTH: usize = 90;

/// A kernel, its source and its workgroups. Dispatches that are alike in these, as in a loop, share a row.
type Key = (String, String, [u32; 3]);

#[derive(Default)]
pub struct Profile {
    /// In the order in which they first ran.
    samples: Vec<Samples>,
    by_key: HashMap<Key, usize>,
    calls: usize,
}

struct Samples {
    key: Key,
    /// In all calls together.
    count: usize,
    flops: Option<f64>,
    /// In each call.
    times: Vec<f64>,
}

/// All is per call.
#[derive(Clone)]
struct Row<'a> {
    key: &'a Key,
    position: usize,
    count: f64,
    flops: Option<f64>,
    milliseconds: f64,
    /// On a busy machine this says more than the median.
    fastest: f64,
}

impl Row<'_> {
    fn gflops(&self) -> Option<f64> {
        self.flops.filter(|_| self.milliseconds > 0.0).map(|flops| flops / self.milliseconds / 1e6)
    }

    fn absorb(&mut self, other: &Row) {
        self.count += other.count;
        self.milliseconds += other.milliseconds;
        self.fastest += other.fastest;
        self.flops = sum(self.flops, other.flops);
    }
}

fn sum(left: Option<f64>, right: Option<f64>) -> Option<f64> {
    left.into_iter().chain(right).reduce(|left, right| left + right)
}

impl Profile {
    /// Adds one call.
    pub fn add(&mut self, timings: Vec<Timing>) {
        if self.calls == MAX_CALLS {
            return;
        }
        self.calls += 1;
        for timing in timings {
            let index =
                *self.by_key.entry((timing.kernel, timing.source, timing.workgroups)).or_insert_with_key(|key| {
                    self.samples.push(Samples { key: key.clone(), count: 0, flops: None, times: Vec::new() });
                    self.samples.len() - 1
                });
            let samples = &mut self.samples[index];
            samples.count += 1;
            samples.flops = sum(samples.flops, timing.flops);
            samples.times.resize(self.calls, 0.0);
            samples.times[self.calls - 1] += milliseconds(timing.time);
        }
    }

    fn rows(&self) -> Vec<Row<'_>> {
        let calls = self.calls as f64;
        let rows = self.samples.iter().enumerate().map(|(position, Samples { key, count, flops, times })| {
            let mut times = times.clone();
            times.resize(self.calls, 0.0);
            let (count, flops) = (*count as f64 / calls, flops.map(|flops| flops / calls));
            Row { key, position, count, flops, milliseconds: median(&mut times), fastest: times[0] }
        });
        rows.collect()
    }

    pub fn to_json(&self) -> Value {
        let rows = self.rows();
        let total = total_time(&rows);
        let object = |row: &Row| {
            let (kernel, source, workgroups) = row.key;
            json!({
                "kernel": kernel, "source": source, "workgroups": workgroups, "count": row.count,
                "median_ms": row.milliseconds, "min_ms": row.fastest, "share": row.milliseconds / total,
                "flops": row.flops, "gflops": row.gflops(),
            })
        };
        rows.iter().map(object).collect()
    }

    /// A table by dispatch and, if some share a kernel, one by kernel.
    pub fn write_tables(&self, out: &mut dyn Write) -> io::Result<()> {
        let rows = self.rows();
        let Some(mut all) = rows.first().cloned() else { return writeln!(out, "\nThe function makes no dispatch.") };
        rows[1..].iter().for_each(|row| all.absorb(row));
        let (mut kernels, mut index_of) = (Vec::<Row>::new(), HashMap::new());
        for row in &rows {
            match *index_of.entry(&row.key.0).or_insert(kernels.len()) {
                index if index == kernels.len() => kernels.push(row.clone()),
                index => kernels[index].absorb(row),
            }
        }
        let shared = kernels.len() < rows.len();
        write_table(out, "By dispatch, slowest first; # is the order in which they run", rows)?;
        if shared {
            write_table(out, "By kernel, with the #, workgroups and source of its first dispatch", kernels)?;
        }
        let speed = all
            .flops
            .zip(all.gflops())
            .map(|(flops, speed)| format!(", {:.3} GFLOP at {speed:.1} GFLOP/s", flops / 1e9));
        writeln!(out, "\nIn all: {:.0} dispatches, {:.3} ms{}", all.count, all.milliseconds, speed.unwrap_or_default())
    }
}

/// Never zero, as it is divided by.
fn total_time(rows: &[Row]) -> f64 {
    rows.iter().map(|row| row.milliseconds).sum::<f64>().max(f64::MIN_POSITIVE)
}

/// One line of at most [`SOURCE_WIDTH`] characters, since a model's names can be anything.
fn fitted(source: &str) -> String {
    let mut characters = source.chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = characters.by_ref().take(SOURCE_WIDTH).collect();
    if characters.next().is_some() { start + "..." } else { start }
}

fn write_table(out: &mut dyn Write, title: &str, mut rows: Vec<Row>) -> io::Result<()> {
    rows.sort_by(|left, right| right.milliseconds.total_cmp(&left.milliseconds));
    let total = total_time(&rows);
    let width = rows.iter().map(|row| row.key.0.len()).fold("kernel".len(), usize::max).min(SOURCE_WIDTH);
    writeln!(out, "\n{title}")?;
    writeln!(out, "    #         ms     min ms   share  GFLOP/s  count  workgroups  {:width$}  source", "kernel")?;
    for row in rows {
        let (Row { position, milliseconds, fastest, count, .. }, (kernel, source, workgroups)) = (&row, row.key);
        let share = 100.0 * milliseconds / total;
        let speed = row.gflops().map_or_else(|| "-".to_string(), |speed| format!("{speed:.1}"));
        let workgroups = match workgroups {
            [0, 0, 0] => "-".to_string(),
            [x, 1, 1] => x.to_string(),
            [x, y, 1] => format!("{x}x{y}"),
            [x, y, z] => format!("{x}x{y}x{z}"),
        };
        let numbers = format!(
            "{position:5} {milliseconds:10.4} {fastest:10.4} {share:6.1}% {speed:>8} {count:6.0} {workgroups:>11}"
        );
        writeln!(out, "{}", format!("{numbers}  {:width$}  {}", fitted(kernel), fitted(source)).trim_end())?;
    }
    Ok(())
}
