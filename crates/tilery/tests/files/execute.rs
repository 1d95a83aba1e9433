//! Tests that compile a program once and run it. Comment lines say how:
//!
//! ```text
//! // CALL: function --input="2xf32=1 2" --expected_output="2xf32=2 4"
//! // FAILS: "part of the message" function --input=0xf32=
//! // LAUNCHES: _general function --input=3xf32=1 --expected_output=3xf32=2
//! // COMPILE: --disable-pass=iree-dispatch-creation-annotate-data-tiling-hints
//! // HOLDS: part of the text
//! // PREPARE: --transform-interpreter
//! // PARAMETERS: "w=2xf32=1 2" b=@b.npy
//! // PARAMETERS(scope): w=2xf32=3
//! ```
//!
//! Each `PARAMETERS` line holds arguments of `tilery params create`, and makes a file that every call is given.
//! A `PREPARE` line holds flags of `tilery opt`, whose output is compiled instead of the file.
//! Each `COMPILE` line holds flags, perhaps none, with which the program is compiled and all calls are made.
//! Each `HOLDS` line right below it is a part of what those flags leave after the phase `executable-targets`.
//! A `LAUNCHES` line is a call on a GPU that must also run a kernel with this in its name.
//! `TILERY_TARGET=vmvx` compiles for that target each program and case that names none. What is compiled for an AMD GPU
//! runs on `hip-sim`, for NVIDIA's on `cuda-sim`, and for Vulkan on its first device. Each shader must pass `spirv-val`.
//! A call that ends in `# on a CPU`, `# on a GPU` or `# on lavapipe` is made only there.

use crate::{Outcome, folder_of, gpu, succeed, tilery, words};
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use tempfile::TempDir;

struct Compiled<'a> {
    source: &'a Path,
    folder: TempDir,
    /// The flags that choose the device and supply parameters.
    run_flags: Vec<String>,
}

impl<'a> Compiled<'a> {
    /// `None` if LLVM is too old for the target, which the compiler must then say.
    fn new(source: &'a Path, flags: &str) -> Outcome<Option<Self>> {
        let mut compiled = Self { source, folder: TempDir::new()?, run_flags: Vec::new() };
        let mut program = source.display().to_string();
        let bytes = fs::read(source)?;
        if let Some(passes) = String::from_utf8_lossy(&bytes).lines().find_map(|line| line.strip_prefix("// PREPARE:"))
        {
            let text = succeed(folder_of(source), &[vec!["opt".into(), program], words(passes)?].concat(), "")?;
            program = compiled.folder.path().join("prepared.mlir").display().to_string();
            fs::write(&program, text)?;
        }
        let mut command = vec!["compile".into(), program, "-o".into(), compiled.module()];
        let target = std::env::var("TILERY_TARGET").ok().filter(|_| !flags.contains("target"));
        command.extend(target.map(|target| format!("--target={target}")));
        command.extend(words(flags)?);
        let kernels = compiled.folder.path().join("kernels");
        let is_for_vulkan = gpu::named_in(&command).is_some_and(|gpu| gpu.is_vulkan());
        command.extend(is_for_vulkan.then(|| format!("--dump-kernels={}", kernels.display())));
        let outcome = succeed(folder_of(source), &command, "");
        if is_for_vulkan && outcome.is_ok() {
            gpu::validate_shaders(&kernels)?;
        }
        if let Some(gpu) = gpu::named_in(&command) {
            compiled.run_flags.push(format!("--device={}", gpu::device_for(&gpu)));
            let is_refusal = |why: &str| why.contains("exit status: 1\n") && why.contains("LLVM 19");
            let is_refused = outcome.as_ref().is_err_and(|why| why.message().is_some_and(is_refusal));
            if is_refused && gpu::is_too_new(&gpu, folder_of(source))? {
                return Ok(None);
            }
        }
        outcome.map(|_| Some(compiled))
    }

    fn module(&self) -> String {
        self.folder.path().join("module.vmfb").display().to_string()
    }

    /// Does nothing unless it is a `PARAMETERS` line.
    fn supply(&mut self, line: &str) -> Outcome {
        let Some(rest) = line.trim_start().strip_prefix("// PARAMETERS") else { return Ok(()) };
        let (scope, values) = rest.split_once(':').ok_or("the line has no colon")?;
        let file = self.folder.path().join(format!("{}.irpa", self.run_flags.len())).display().to_string();
        let command = [vec!["params".into(), "create".into(), "-o".into(), file.clone()], words(values)?].concat();
        self.run_flags.push(format!("--parameters={}={file}", scope.trim_matches(['(', ')'])));
        succeed(folder_of(self.source), &command, "").map(drop)
    }

    /// `call` is a function's name and flags of `tilery run`.
    fn command(&self, call: &[String]) -> Outcome<Vec<String>> {
        let (function, flags) = call.split_first().ok_or("the line names no function")?;
        Ok([&["run".into(), self.module(), format!("--function={function}")], &self.run_flags[..], flags].concat())
    }

    fn expect_results(&self, line: &str) -> Outcome {
        succeed(folder_of(self.source), &self.command(&words(line)?)?, "").map(drop)
    }

    fn expect_launch(&self, line: &str) -> Outcome {
        let words = words(line)?;
        let (kernel, call) = words.split_first().ok_or("the line names no kernel")?;
        let output = tilery(folder_of(self.source), &[self.command(call)?, vec!["--counters".into()]].concat(), "")?;
        let counters = String::from_utf8_lossy(&output.stderr);
        if output.status.success() && counters.contains(kernel) {
            return Ok(());
        }
        Err(format!("this should succeed with that kernel:{line}\nbut it ended with {}\n{counters}", output.status)
            .into())
    }

    fn expect_failure(&self, line: &str) -> Outcome {
        let words = words(line)?;
        let (message, call) = words.split_first().ok_or("the line has no message")?;
        let output = tilery(folder_of(self.source), &self.command(call)?, "")?;
        let errors = String::from_utf8_lossy(&output.stderr);
        if output.status.code() == Some(1) && errors.contains(message) {
            return Ok(());
        }
        Err(format!("this should fail:{line}\nbut it ended with {}\n{errors}", output.status).into())
    }
}

pub fn calls(path: &Path) -> Outcome {
    let text = fs::read_to_string(path)?;
    let listed: Vec<&str> = text.lines().filter_map(|line| line.trim_start().strip_prefix("// COMPILE:")).collect();
    let all_flags = if listed.is_empty() { vec![""] } else { listed };
    all_flags.into_iter().try_for_each(|flags| {
        check_kernels(path, &text, flags)
            .and_then(|()| calls_with(path, &text, flags))
            .map_err(|why| format!("compiled with [{flags}]: {}", why.message().unwrap_or_default()).into())
    })
}

fn check_kernels(path: &Path, text: &str, flags: &str) -> Outcome {
    let below = text.lines().skip_while(|line| line.strip_prefix("// COMPILE:") != Some(flags)).skip(1);
    let wanted: Vec<&str> = below.map_while(|line| line.strip_prefix("// HOLDS: ")).collect();
    if wanted.is_empty() {
        return Ok(());
    }
    let command =
        ["compile", &path.display().to_string(), "--compile-to=executable-targets", "-o", "-"].map(String::from);
    let printed = succeed(folder_of(path), &[command.to_vec(), words(flags)?].concat(), "")?;
    let missing = wanted.into_iter().find(|part| !printed.contains(part));
    missing.map_or(Ok(()), |part| Err(format!("its kernels do not hold: {part}").into()))
}

fn calls_with(path: &Path, text: &str, flags: &str) -> Outcome {
    let Some(mut compiled) = Compiled::new(path, flags)? else { return Ok(()) };
    text.lines().try_for_each(|line| compiled.supply(line))?;
    let is_on_gpu = compiled.run_flags.iter().any(|flag| flag.starts_with("--device="));
    let is_on_lavapipe = text.contains("# on lavapipe")
        && compiled.run_flags.iter().any(|flag| flag == "--device=vulkan")
        && gpu::is_lavapipe_first(folder_of(path))?;
    let run = |line: &str| match line.trim_start().split_once(':')? {
        _ if line.ends_with(if is_on_gpu { "# on a CPU" } else { "# on a GPU" }) => None,
        _ if line.ends_with("# on lavapipe") && !is_on_lavapipe => None,
        ("// CALL", call) => Some(compiled.expect_results(call)),
        ("// LAUNCHES", call) => Some(compiled.expect_launch(call)),
        ("// FAILS", call) => Some(compiled.expect_failure(call)),
        _ => None,
    };
    let outcomes: Vec<Outcome> = text.lines().filter_map(run).collect();
    if outcomes.is_empty() {
        return Err("the file has no `// CALL:` or `// FAILS:` line".into());
    }
    let failures: Vec<&str> = outcomes.iter().filter_map(|outcome| outcome.as_ref().err()?.message()).collect();
    if failures.is_empty() { Ok(()) } else { Err(failures.join("\n").into()) }
}

/// Calls `model` with the `input_N.npy` beside it, and expects the `output_N.npy`.
pub fn case(model: &Path) -> Outcome {
    case_with(model, "")
}

/// A case, or a program's calls, with no flag but the target.
pub fn on_target(path: &Path, target: &str) -> Outcome {
    let flag = format!("--target={target}");
    if path.file_stem().is_some_and(|stem| stem == "model") {
        return case_with(path, &flag);
    }
    calls_with(path, &fs::read_to_string(path)?, &flag)
}

/// As [`case`], and again on VMVX, and with each optional pass before the phase `flow` the other way from its default.
pub fn case_both_ways(model: &Path) -> Outcome {
    let listed = succeed(folder_of(model), &["opt".into(), "--list-optional".into()], "")?;
    let flip = |line: &str| match line.split('\t').collect::<Vec<_>>()[..] {
        [_, _, "flow", _] => None,
        [name, "on", ..] => Some(format!("--disable-pass={name}")),
        [name, ..] => Some(format!("--enable-pass={name}")),
        [] => None,
    };
    let flags = listed.lines().filter_map(flip).collect::<Vec<_>>().join(" ");
    ["", "--target=vmvx", &flags].into_iter().try_for_each(|flags| case_with(model, flags))
}

fn case_with(model: &Path, switches: &str) -> Outcome {
    let folder = folder_of(model);
    let flags = |flag: &str, stem: &str| -> Vec<String> {
        let files = (0..).map(|index| format!("{stem}_{index}.npy")).take_while(|file| folder.join(file).exists());
        files.map(|file| format!("--{flag}=@{file}")).collect()
    };
    let outputs = flags("expected_output", "output");
    if outputs.is_empty() {
        return Err("the case has no output_0.npy".into());
    }
    let Some(compiled) = Compiled::new(model, switches)? else { return Ok(()) };
    let command = [
        vec!["run".into(), compiled.module()],
        compiled.run_flags.clone(),
        flags("input", "input"),
        outputs,
        tolerances(folder)?,
    ];
    succeed(folder, &command.concat(), "").map(drop)
}

/// The flags for a `case.json` such as `{"rtol": 1e-11, "atol": 0}`, if there is one.
fn tolerances(folder: &Path) -> Outcome<Vec<String>> {
    let Ok(text) = fs::read_to_string(folder.join("case.json")) else { return Ok(Vec::new()) };
    let entries: BTreeMap<String, f64> = serde_json::from_str(&text)?;
    Ok(entries.iter().map(|(name, value)| format!("--{name}={value}")).collect())
}
