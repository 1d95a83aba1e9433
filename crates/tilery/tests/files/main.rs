//! Runs the data files under the repository's `tests/` folder through the `tilery` program.
//!
//! - `execute/**/*.mlir` is compiled and its functions are called: see [`execute`]. It must also print and parse back.
//! - A folder under `cases/` holds a model with its inputs and outputs: see [`execute::case`].
//! - Any other `.mlir` file names a command and holds what that prints: see [`snapshot`].
//! - Some programs and cases run again on simulated GPUs, with the chip before their names: see [`gpu`].

mod execute;
mod gpu;
mod snapshot;

use libtest_mimic::{Arguments, Failed, Trial};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

type Outcome<T = ()> = Result<T, Failed>;

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests");
    let trials = files_under(&root).into_iter().filter_map(|path| {
        let relative = path.strip_prefix(&root).ok()?;
        let is_mlir = path.extension()? == "mlir";
        let is_model = path.file_stem()? == "model" && (is_mlir || path.extension()? == "onnx");
        let test: fn(&Path) -> Outcome = match relative.iter().next()?.to_str()? {
            "cases" if is_model && relative.starts_with("cases/kernels") => execute::case_both_ways,
            "cases" if is_model => execute::case,
            "execute" if is_mlir => |path| execute::calls(path).and_then(|()| snapshot::check_program_round_trip(path)),
            "syntax" if is_mlir => snapshot::check_with_round_trip,
            _ if is_mlir => snapshot::check,
            _ => return None,
        };
        let on_chip = |chip: &'static str| {
            let path = path.clone();
            Trial::test(format!("{chip}/{}", relative.display()), move || execute::on_target(&path, chip))
        };
        let mut trials: Vec<Trial> = gpu::chips_for(relative).map(on_chip).collect();
        let name = relative.display().to_string();
        trials.push(Trial::test(name, move || test(&path)));
        Some(trials)
    });
    libtest_mimic::run(&Arguments::from_args(), trials.flatten().collect()).exit();
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().expect("the folder of tests can be read");
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.expect("its entries can be read").path()).collect();
    paths.sort();
    paths.into_iter().flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// Splits as a shell does.
fn words(line: &str) -> Outcome<Vec<String>> {
    shlex::split(line).ok_or_else(|| format!("unbalanced quotes in: {line}").into())
}

/// Runs the program in `folder`, with `input` on its standard input.
fn tilery(folder: &Path, arguments: &[String], input: &str) -> Outcome<Output> {
    let mut child = Command::new(env!("CARGO_BIN_EXE_tilery"))
        .args(arguments)
        .current_dir(folder)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    // It reads all its input before it writes, or else fails without reading, which its status then shows.
    _ = child.stdin.take().expect("it was piped").write_all(input.as_bytes());
    Ok(child.wait_with_output()?)
}

/// What the program prints, if it succeeds.
fn succeed(folder: &Path, arguments: &[String], input: &str) -> Outcome<String> {
    let output = tilery(folder, arguments, input)?;
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    if output.status.success() {
        return Ok(printed);
    }
    let errors = String::from_utf8_lossy(&output.stderr);
    Err(format!("tilery {} ended with {}\n{errors}{printed}", arguments.join(" "), output.status).into())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().expect("a test file is in a folder")
}
