//! Watches a compilation, and takes each fact at the phase that has it.

use crate::dataflow::{self, Origins};
use crate::{Report, kernels, memory};
use tilery_compiler::{Phase, Progress};
use tilery_flow::decisions::DecisionRecord;
use tilery_flow::graph::{Style, quoted, to_dot};
use tilery_ir::{Ir, Module, Op};
use tilery_passes::{Observer, Pass};

/// Make it on the thread that compiles. `inner` still hears of everything.
pub struct Collector<'a> {
    inner: &'a mut dyn Progress,
    record: DecisionRecord,
    origins: Origins,
    phase: Option<Phase>,
    report: Report,
}

impl<'a> Collector<'a> {
    /// The last phase that it needs. None until then runs LLVM.
    pub const LAST_PHASE: Phase = Phase::ExecutableTargets;

    pub fn new(title: &str, inner: &'a mut dyn Progress) -> Self {
        let report = Report { title: title.into(), ..Report::default() };
        Self { inner, record: DecisionRecord::start(), origins: Origins::default(), phase: None, report }
    }

    pub fn finish(self) -> Report {
        self.report
    }

    fn take(&mut self, phase: Phase, module: &Module) {
        match phase {
            Phase::Flow => dataflow::add(&mut self.report, module, &self.record.decisions(), &self.origins),
            Phase::ExecutableConfigurations => kernels::add(&mut self.report, module),
            Self::LAST_PHASE => memory::add(&mut self.report, module),
            _ => {}
        }
    }
}

impl Progress for Collector<'_> {
    fn begin(&mut self, phase: Phase) {
        self.phase = Some(phase);
        self.inner.begin(phase);
    }

    fn start(&mut self, done: Option<Phase>, module: &Module) {
        self.origins.note(&module.ir, module.root, None);
        let Some(done) = done else { return };
        let lost = [
            (Phase::DispatchCreation, "reasons for boundaries"),
            (Phase::Stream, "dataflow or shapes"),
            (Phase::ExecutableTargets, "configurations"),
            (Phase::Hal, "memory plan"),
        ];
        let lost: Vec<&str> = lost.iter().filter(|(phase, _)| *phase <= done).map(|(_, what)| *what).collect();
        if !lost.is_empty() {
            self.report.notes.push(format!(
                "The program has been through the phase '{done}', so it has no {}. Give the model instead to see all.",
                lost.join(", no ")
            ));
        }
        self.take(done, module);
    }

    fn end(&mut self, phase: Phase, module: &Module) {
        self.take(phase, module);
    }
}

impl Observer for Collector<'_> {
    fn before(&mut self, pass: &Pass) {
        self.inner.before(pass);
    }

    fn after(&mut self, pass: &Pass, ir: &Ir, op: Op) {
        self.inner.after(pass, ir, op);
        if matches!(self.phase, Some(Phase::GlobalOptimization | Phase::DispatchCreation | Phase::Flow)) {
            self.origins.note(ir, op, Some(pass.name));
        }
    }
}

/// Takes the graph for Graphviz, if the program is ever at the phase `flow`.
pub struct GraphCollector<'a> {
    inner: &'a mut dyn Progress,
    pub dot: Option<String>,
}

impl<'a> GraphCollector<'a> {
    pub fn new(inner: &'a mut dyn Progress) -> Self {
        Self { inner, dot: None }
    }
}

impl Progress for GraphCollector<'_> {
    fn begin(&mut self, phase: Phase) {
        self.inner.begin(phase);
    }

    fn start(&mut self, done: Option<Phase>, module: &Module) {
        done.into_iter().for_each(|phase| self.end(phase, module));
    }

    fn end(&mut self, phase: Phase, module: &Module) {
        if phase == Phase::Flow {
            self.dot = Some(to_dot(&module.ir, module.root, &Style::default()));
        }
    }
}

impl Observer for GraphCollector<'_> {
    fn before(&mut self, pass: &Pass) {
        self.inner.before(pass);
    }

    fn after(&mut self, pass: &Pass, ir: &Ir, op: Op) {
        self.inner.after(pass, ir, op);
    }
}

/// All that a compiled module has of the graph.
pub fn kernels_as_dot(kernels: &[&str]) -> String {
    let label = quoted("A compiled module keeps the names of its kernels, but not what flows between them.");
    let node = |(number, name): (usize, &&str)| format!("  k{number} [label={}];\n", quoted(name));
    let nodes: String = kernels.iter().enumerate().map(node).collect();
    format!("digraph dispatches {{\n  graph [rankdir=LR, label={label}];\n  node [shape=box];\n{nodes}}}\n")
}
