//! Calls, dispatches and transfers in the Trace Event Format, which Perfetto opens.

use serde_json::{Value as Json, json};
use std::io::{self, Write};
use std::ops::Range;
use std::time::{Duration, Instant};
use tilery_runtime::Timing;

/// A trace ends with the call that reaches either bound.
const MOST_CALLS: usize = 100;
const MOST_TIMINGS: usize = 100_000;

#[derive(Default)]
pub struct Trace {
    calls: Vec<(Range<Instant>, Vec<Timing>)>,
    timings: usize,
}

fn microseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e3
}

impl Trace {
    pub fn add(&mut self, call: Range<Instant>, timings: &[Timing]) {
        if self.calls.len() < MOST_CALLS && self.timings < MOST_TIMINGS {
            self.timings += timings.len();
            self.calls.push((call, timings.to_vec()));
        }
    }

    /// All is on the calling thread's track, since that waits for each dispatch.
    pub fn write(&self, title: &str, function: &str, threads: usize, out: &mut dyn Write) -> io::Result<()> {
        let named =
            |what: &str, name: &str| json!({"ph": "M", "pid": 1, "tid": 1, "name": what, "args": {"name": name}});
        let (process, thread) = (named("process_name", title), named("thread_name", "calls"));
        write!(out, "{{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{process},\n{thread}")?;
        for (number, (call, timings)) in self.calls.iter().enumerate() {
            let mut event = |category: &str, name: &str, began: Instant, time: Duration, args: Json| {
                let (start, time) = (microseconds(began - self.calls[0].0.start), microseconds(time));
                let event = json!({
                    "ph": "X", "pid": 1, "tid": 1, "cat": category, "name": name, "ts": start, "dur": time, "args": args,
                });
                write!(out, ",\n{event}")
            };
            event("call", function, call.start, call.end - call.start, json!({"number": number, "threads": threads}))?;
            for Timing { kernel, source, workgroups, flops, began, time, device, .. } in timings {
                if *workgroups == [0; 3] {
                    event("transfer", kernel, *began, *time, json!({"device": device}))?;
                    continue;
                }
                let mut args = json!({"source": source, "workgroups": workgroups, "device": device});
                flops.iter().for_each(|&flops| args["flops"] = flops.into());
                event("dispatch", kernel, *began, *time, args)?;
            }
        }
        writeln!(out, "\n]}}")
    }
}
