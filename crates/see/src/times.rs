//! Gives each dispatch of a report the time that it took.

use crate::report::{Node, Report};
use serde_json::json;
use std::collections::HashMap;
use tilery_runtime::{Signature, Timing, Value};

/// Enough calls for a steady median, and a bound on memory.
const MOST_CALLS: usize = 1001;

#[derive(Default)]
struct Samples {
    /// Milliseconds in each call.
    times: Vec<f64>,
    /// These two are of all calls together.
    count: usize,
    flops: Option<f64>,
    /// Of its last run.
    workgroups: [u32; 3],
}

/// The nodes that the runtime cannot tell apart, in the order in which they run, and how often they have in this call.
#[derive(Default)]
struct Alike {
    nodes: Vec<usize>,
    runs: usize,
}

pub struct Times {
    report: Report,
    function: Option<usize>,
    /// By kernel and source.
    alike: HashMap<(String, String), Alike>,
    samples: HashMap<usize, Samples>,
    calls: usize,
}

impl Times {
    /// For calls of `function`.
    pub fn new(report: Report, function: &str) -> Self {
        let function = report.functions.iter().position(|name| name == function);
        let mut nodes: Vec<(usize, &Node)> = report.nodes.iter().enumerate().collect();
        nodes.retain(|(_, node)| node.order.is_some());
        // Another function's dispatch can run only through a call, so the called one's own come first.
        nodes.sort_by_key(|(_, node)| (node.function != function, node.order));
        let mut alike = HashMap::<_, Alike>::new();
        for (index, node) in nodes {
            let nodes = &mut alike.entry((node.name.clone(), node.label.clone())).or_default().nodes;
            if nodes.first().is_none_or(|&first| report.nodes[first].function == node.function) {
                nodes.push(index);
            }
        }
        Self { report, function, alike, samples: HashMap::new(), calls: 0 }
    }

    /// Adds one call.
    pub fn add(&mut self, timings: &[Timing]) {
        if self.calls == MOST_CALLS {
            return;
        }
        self.calls += 1;
        self.alike.values_mut().for_each(|alike| alike.runs = 0);
        for timing in timings {
            let alike = self.alike.entry((timing.kernel.clone(), timing.source.clone())).or_insert_with(|| {
                let kind = if timing.workgroups == [0; 3] { "transfer" } else { "dispatch" };
                let sources = Vec::from_iter((!timing.source.is_empty()).then(|| timing.source.clone()));
                let (function, name) = (self.function, timing.kernel.clone());
                self.report.nodes.push(Node { function, kind, name, sources, ..Node::default() });
                Alike { nodes: vec![self.report.nodes.len() - 1], runs: 0 }
            });
            let samples = self.samples.entry(alike.nodes[alike.runs % alike.nodes.len()]).or_default();
            alike.runs += 1;
            samples.times.resize(self.calls, 0.0);
            samples.times[self.calls - 1] += timing.time.as_secs_f64() * 1e3;
            samples.count += 1;
            samples.flops = timing.flops.map(|flops| flops + samples.flops.unwrap_or_default());
            samples.workgroups = timing.workgroups;
        }
    }

    /// `median` is that of whole calls, in milliseconds.
    pub fn finish(mut self, function: &Signature, inputs: &[Value], threads: usize, median: f64) -> Report {
        let calls = self.calls as f64;
        for (node, Samples { mut times, count, flops, workgroups }) in self.samples {
            times.resize(self.calls, 0.0);
            times.sort_unstable_by(f64::total_cmp);
            self.report.nodes[node].time = json!({
                "ms": times[(times.len() - 1) / 2].midpoint(times[times.len() / 2]), "min": times[0],
                "count": count as f64 / calls, "flops": flops.map(|flops| flops / calls), "workgroups": workgroups,
            });
        }
        let inputs = function.inputs().iter().zip(inputs);
        let shapes = inputs.filter_map(|(input, value)| Some(json!([input.name(), value.as_tensor()?.shape()])));
        self.report.measurement = json!({
            "function": self.function, "name": function.name(), "threads": threads, "calls": self.calls,
            "median": median, "shapes": Vec::from_iter(shapes),
        });
        self.report
    }
}
