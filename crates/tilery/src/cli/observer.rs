//! Shows what the passes do while they run.

use std::io::{self, Write};
use std::time::{Duration, Instant};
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
}

impl<'a> Watcher<'a> {
    pub fn new(arguments: &'a Arguments) -> Self {
        Self { arguments, began: Instant::now(), pass_began: Instant::now(), times: Vec::new() }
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
