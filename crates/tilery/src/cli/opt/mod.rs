//! `tilery opt`: parses, verifies, runs passes and prints.

mod expected;

use super::observer::{self, Watcher};
use super::{Failure, Result, compile, files};
use clap::Args as _;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tilery_compiler::{TO_BYTECODE_MODULE, c};
use tilery_ir::parse::{ParseOptions, parse_module};
use tilery_ir::print::{PrintOptions, write_op};
use tilery_ir::{Error, Module};
use tilery_passes::{Options, Pass, PassManager, Step};

const SPLIT_MARKER: &str = "// -----";

#[derive(clap::Args)]
#[command(after_help = "Any other --NAME or --NAME='option=value other=value' runs the pass of that name, in order.")]
pub struct Arguments {
    /// MLIR text, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Where to write the result
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// List every op, attribute, type and pass
    #[arg(long)]
    list: bool,
    /// List the passes that `compile --enable-pass` and `--disable-pass` switch: name, default, phase and summary
    #[arg(long)]
    list_optional: bool,
    #[arg(long = "pass", hide = true)]
    passes: Vec<String>,
    /// IREE's `--iree-vm-target-…` flags, as options of `iree-vm-conversion`
    #[arg(long = "vm-option", hide = true)]
    vm_options: Vec<String>,
    /// Passes to run, such as 'builtin.module(func.func(cse), canonicalize)'
    #[arg(long, value_name = "PIPELINE", conflicts_with = "passes")]
    pass_pipeline: Option<String>,
    /// Accept ops, attributes and types of unknown dialects
    #[arg(long)]
    allow_unregistered_dialect: bool,
    /// Treat each part between lines of `// -----` as a file of its own
    #[arg(long)]
    split_input_file: bool,
    /// Succeed if the errors are those that `// expected-error {{text}}` comments announce
    #[arg(long)]
    verify_diagnostics: bool,
    /// Print ops in the generic form
    #[arg(long)]
    mlir_print_op_generic: bool,
    /// Print each smt.solver as SMT-LIB, in place of the MLIR
    #[arg(long)]
    export_smtlib: bool,
    /// Print locations
    #[arg(long)]
    mlir_print_debuginfo: bool,
    /// Print attributes in place and not as aliases, as Tilery always does
    #[arg(long, hide = true)]
    mlir_print_local_scope: bool,
    #[command(flatten)]
    watch: observer::Arguments,
}

/// Rewrites `--NAME[=options]` as `--pass=NAME[=options]`, which keeps the order of the passes.
/// As in `mlir-opt`, one dash does as well as two.
pub fn spell_out_passes(mut words: Vec<OsString>) -> Vec<OsString> {
    if words.get(1).is_none_or(|command| command != "opt") {
        return words;
    }
    let command = Arguments::augment_args(clap::Command::new("opt"));
    let flags: Vec<&str> =
        command.get_arguments().filter_map(clap::Arg::get_long_and_visible_aliases).flatten().collect();
    for word in words.iter_mut().take_while(|word| *word != "--") {
        let Some(flag) = word.to_str().filter(|word| word.starts_with('-')) else { continue };
        let flag = flag.trim_start_matches('-');
        let name = flag.split('=').next().unwrap_or(flag);
        if flags.contains(&name) || name == "help" {
            *word = format!("--{flag}").into();
        } else if let Some(option) = tilery_compiler::vm_option_for_flag(flag) {
            *word = format!("--vm-option={option}").into();
        } else if name.len() > 1 {
            *word = format!("--pass={flag}").into();
        }
    }
    words
}

pub fn execute(arguments: &Arguments) -> Result<()> {
    if arguments.list {
        return list(&arguments.output);
    }
    if arguments.list_optional {
        return list_optional(&arguments.output);
    }
    let steps = steps(arguments).map_err(Failure::Usage)?;
    if translates(&steps) {
        if !writes_c(&steps) {
            compile::refuse_terminal(&arguments.output)?;
        }
        files::check_output(&arguments.output, &arguments.file)?;
    }
    let name = files::input_name(&arguments.file);
    let bytes = files::read(&arguments.file)?;
    let text =
        tilery_files::text::decode_program(&bytes).map_err(|why| match tilery_compiler::looks_like_onnx(&bytes) {
            true => Failure::new(format!("{name} is not MLIR text"))
                .help("`tilery compile --compile-to=input` prints a model as MLIR"),
            false => Failure::new(format!("{name} is not MLIR text: {why}")),
        })?;
    tilery_compiler::on_compiler_threads(|| transform_parts(arguments, &steps, &name, &text))?
}

fn transform_parts(arguments: &Arguments, steps: &[Step], name: &str, text: &str) -> Result<()> {
    let mut watcher = Watcher::new(&arguments.watch);
    let (mut modules, mut errors) = (Vec::new(), Vec::new());
    let parts = if arguments.split_input_file { split(text) } else { vec![(0, text)] };
    for (lines_before, part) in parts {
        let options = ParseOptions { allow_unregistered: arguments.allow_unregistered_dialect, lines_before };
        let outcome = parse_module(tilery_compiler::dialects(), part, name, options).and_then(|mut module| {
            tilery_ir::verify(&module.ir, module.root)?;
            PassManager { verify_each: true, observer: &mut watcher }.run(steps, &mut module.ir, module.root)?;
            Ok(module)
        });
        let error = outcome.as_ref().err().cloned();
        errors.extend(if arguments.verify_diagnostics {
            expected::check(name, part, lines_before, error)
        } else {
            error
        });
        modules.push(outcome.ok());
    }
    if translates(steps) {
        for module in modules.iter().flatten().filter(|_| errors.is_empty()) {
            let write = |out: &mut dyn Write| match writes_c(steps) {
                true => c::write_as_one_file(&module.ir, module.root, out),
                false => tilery_compiler::write_bytecode(module, out).map_err(io::Error::other),
            };
            files::write_atomically(&arguments.output, write)?;
        }
    } else if arguments.export_smtlib && errors.is_empty() {
        let scripts = modules.iter().flatten().map(|module| tilery_compiler::to_smtlib(&module.ir, module.root));
        let text = scripts.collect::<Result<String, Error>>()?;
        files::write_atomically(&arguments.output, |out| out.write_all(text.as_bytes()))?;
    } else if errors.is_empty() || files::is_standard_stream(&arguments.output) {
        // On a terminal or in a pipe the parts that worked are still of use.
        print(arguments, &modules)?;
    }
    watcher.finish();
    Ok(Error::all(errors)?)
}

fn steps(arguments: &Arguments) -> Result<Vec<Step>, Error> {
    let known = tilery_compiler::passes();
    let step = |flag: &String| {
        let (name, options) = flag.split_once('=').unwrap_or((flag, ""));
        Step::named(name, options, &known)
    };
    let mut steps = match &arguments.pass_pipeline {
        Some(pipeline) => Step::parse_pipeline(pipeline, &known),
        None => arguments.passes.iter().map(step).collect(),
    }?;
    add_defaults(&mut steps, &tilery_compiler::parse_vm_options(&arguments.vm_options)?);
    if let Some(early) = passes_in(&steps).into_iter().rev().skip(1).find(|pass| is_translation(pass)) {
        return Err(Error::new(format!("{} ends the work, so it must come last", early.name)));
    }
    if translates(&steps) && arguments.split_input_file {
        return Err(Error::new(format!(
            "a file of {} holds one module",
            if writes_c(&steps) { "C" } else { "bytecode" }
        ))
        .help("leave out --split-input-file"));
    }
    Ok(steps)
}

fn add_defaults(steps: &mut [Step], defaults: &Options) {
    for step in steps {
        match step {
            Step::Pass(_, options) => options.add_defaults(defaults),
            Step::Nested(_, inner) => add_defaults(inner, defaults),
        }
    }
}

fn passes_in(steps: &[Step]) -> Vec<&'static Pass> {
    let within = |step: &Step| match step {
        Step::Pass(pass, _) => vec![*pass],
        Step::Nested(_, inner) => passes_in(inner),
    };
    steps.iter().flat_map(within).collect()
}

fn is_translation(pass: &Pass) -> bool {
    [TO_BYTECODE_MODULE.name, c::TO_C_MODULE.name].contains(&pass.name)
}

fn writes_c(steps: &[Step]) -> bool {
    passes_in(steps).into_iter().any(|pass| pass.name == c::TO_C_MODULE.name)
}

/// Whether the result is bytecode or C, and not MLIR.
fn translates(steps: &[Step]) -> bool {
    passes_in(steps).into_iter().any(is_translation)
}

/// The parts between markers, each with the number of lines before it.
fn split(text: &str) -> Vec<(u32, &str)> {
    let mut parts = Vec::new();
    let (mut start, mut lines_before, mut offset) = (0, 0, 0);
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        if line.trim() == SPLIT_MARKER {
            parts.push((lines_before, &text[start..offset]));
            (start, lines_before) = (offset + line.len(), number);
        }
        offset += line.len();
    }
    parts.push((lines_before, &text[start..]));
    parts
}

fn print(arguments: &Arguments, modules: &[Option<Module>]) -> Result<()> {
    let options = PrintOptions {
        generic: arguments.mlir_print_op_generic,
        locations: arguments.mlir_print_debuginfo,
        elide_large_constants: false,
    };
    files::write_atomically(&arguments.output, |out| {
        for (index, module) in modules.iter().flatten().enumerate() {
            if index > 0 {
                writeln!(out, "\n{SPLIT_MARKER}")?;
            }
            write_op(&module.ir, module.root, options, out)?;
        }
        Ok(())
    })
}

fn list_optional(output: &Path) -> Result<()> {
    files::write_atomically(output, |out| {
        tilery_compiler::optional_passes().into_iter().try_for_each(|(phase, pass)| {
            let default = if pass.is_on_by_default == Some(true) { "on" } else { "off" };
            writeln!(out, "{}\t{default}\t{phase}\t{}", pass.name, pass.summary)
        })
    })
}

fn list(output: &Path) -> Result<()> {
    let dialects = tilery_compiler::dialects();
    let mut rows: Vec<(&str, &str, &str)> = (dialects.ops.values().map(|def| ("op", def.name, def.summary)))
        .chain(dialects.attrs.values().map(|def| ("attribute", def.name, def.summary)))
        .chain(dialects.types.values().map(|def| ("type", def.name, def.summary)))
        .chain(tilery_compiler::passes().into_iter().map(|pass| ("pass", pass.name, pass.summary)))
        .collect();
    rows.sort_unstable();
    files::write_atomically(output, |out| {
        rows.iter().try_for_each(|(kind, name, summary)| writeln!(out, "{kind}\t{name}\t{summary}"))
    })
}
