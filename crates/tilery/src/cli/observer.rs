//! Shows what the passes do while they run.

use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};
use std::fmt;
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};
use tilery_compiler::{Phase, Progress};
use tilery_ir::print::{PrintOptions, op_to_string};
use tilery_ir::{Ir, Op};
use tilery_passes::{Observer, Pass};

/// Flags for those who work on passes.
#[derive(clap::Args, Default)]
#[group(skip)]
#[command(next_help_heading = "Looking inside")]
pub struct Arguments {
    /// Print the IR after each pass, to standard error
    #[arg(long)]
    mlir_print_ir_after_all: bool,
    /// Print the time that each pass took, to standard error
    #[arg(long, alias = "mlir-timing")]
    timing: bool,
}

pub struct Watcher<'a> {
    arguments: &'a Arguments,
    began: Instant,
    pass_began: Instant,
    times: Vec<(&'static str, Duration)>,
    /// Clears itself when dropped.
    bar: ProgressBar,
}

impl<'a> Watcher<'a> {
    pub fn new(arguments: &'a Arguments) -> Self {
        let now = Instant::now();
        Self { arguments, began: now, pass_began: now, times: Vec::new(), bar: ProgressBar::hidden() }
    }

    /// On a terminal, also says how far a compilation is once it has taken long.
    pub fn with_progress(arguments: &'a Arguments) -> Self {
        let is_shown = io::stderr().is_terminal() && !arguments.mlir_print_ir_after_all;
        Self { bar: if is_shown { progress_bar() } else { ProgressBar::hidden() }, ..Self::new(arguments) }
    }

    /// Clears the progress, before anything else is written to the terminal.
    pub fn stop_progress(&self) {
        self.bar.finish_and_clear();
    }

    pub fn finish(self) {
        if !self.arguments.timing {
            return;
        }
        let total = self.began.elapsed();
        let rest = total.saturating_sub(self.times.iter().map(|(_, time)| *time).sum());
        for (name, time) in self.times.into_iter().chain([("(reading, verifying, writing)", rest), ("total", total)]) {
            let share = 100.0 * time.div_duration_f64(total);
            _ = writeln!(io::stderr(), "{:10.1} ms {share:5.1}%  {name}", time.as_secs_f64() * 1e3);
        }
    }
}

fn progress_bar() -> ProgressBar {
    const QUIET: Duration = Duration::from_millis(700);
    let status = |state: &ProgressState, out: &mut dyn fmt::Write| {
        let (number, seconds) = (state.pos() as usize, state.elapsed().as_secs());
        let doing = number.checked_sub(1).and_then(|index| Phase::all().nth(index)).map_or("reading", Phase::name);
        if state.elapsed() > QUIET {
            _ = write!(out, "Compiling [{number}/{}] {doing}, {seconds} s", Phase::all().len());
        }
    };
    let style = ProgressStyle::with_template("{status}").expect("the template is valid").with_key("status", status);
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(200));
    bar
}

impl Progress for Watcher<'_> {
    fn begin(&mut self, phase: Phase) {
        self.bar.set_position(phase as u64 + 1);
    }
}

impl Observer for Watcher<'_> {
    fn before(&mut self, _pass: &Pass) {
        self.pass_began = Instant::now();
    }

    fn after(&mut self, pass: &Pass, ir: &Ir, op: Op) {
        self.times.push((pass.name, self.pass_began.elapsed()));
        if self.arguments.mlir_print_ir_after_all {
            let text = op_to_string(ir, op, PrintOptions { elide_large_constants: true, ..PrintOptions::default() });
            _ = writeln!(io::stderr(), "// -----// IR Dump After {} //----- //\n{text}", pass.name);
        }
    }
}
