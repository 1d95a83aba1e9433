//! `tilery run` and `tilery bench`, as their users see them.

mod altered;
mod bench;
mod cache;
mod check;
mod completions;
mod contexts;
mod embedding;
mod gpu;
mod inspect;
mod iree_flags;
mod kernels;
mod limits;
mod npy;
mod parameters;
mod random;
mod saved;
mod seeing;
mod state;
mod switches;
mod tracing;
mod tuning;
mod values;
#[cfg(target_os = "linux")]
mod whole_files;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};
use tempfile::TempDir;

/// A folder with a program as `model.mlir`, and compiled as `model.vmfb`.
struct Workspace(TempDir);

impl Workspace {
    fn of(program: &str) -> Self {
        let workspace = Self(TempDir::new().unwrap());
        fs::write(workspace.path("model.mlir"), program).unwrap();
        workspace.succeed("compile model.mlir -o model.vmfb");
        workspace
    }

    fn new() -> Self {
        Self::of(include_str!("functions.mlir"))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// As in a shell, variables may come first.
    fn tilery(&self, line: &str) -> Output {
        let words = shlex::split(line).unwrap();
        let variables: Vec<_> =
            words.iter().map_while(|word| word.split_once('=').filter(|_| !word.starts_with('-'))).collect();
        let mut command = Command::new(env!("CARGO_BIN_EXE_tilery"));
        command.args(&words[variables.len()..]).envs(variables).current_dir(&self.0).output().unwrap()
    }

    /// Returns standard output.
    #[track_caller]
    fn succeed(&self, line: &str) -> String {
        let output = self.tilery(line);
        assert!(output.status.success(), "{line}\n{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn refuse(&self, line: &str, status: i32, message: &str) {
        let output = self.tilery(line);
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(status) && errors.contains(message),
            "{line}\n{}\n{errors}",
            output.status
        );
        assert!(output.stdout.is_empty());
    }
}

#[test]
fn a_model_is_compiled_first_and_calls_share_a_context() {
    let workspace = Workspace::new();
    assert_eq!(workspace.succeed("run model.mlir --function=add --input -2"), "output0: i32=-2\n");
    assert_eq!(
        workspace.succeed("run --module=model.vmfb --function=add --input=i32=2 --repeat=5"),
        "output0: i32=10\n"
    );
}

#[test]
fn a_wrong_module_function_or_flag_is_explained() {
    let workspace = Workspace::new();
    let whole = fs::read(workspace.path("model.vmfb")).unwrap();
    fs::write(workspace.path("cut"), &whole[..whole.len() / 2]).unwrap();
    fs::write(workspace.path("empty.vmfb"), "").unwrap();
    fs::write(workspace.path("text.vmfb"), "this is not a module").unwrap();
    for (line, status, message) in [
        ("run cut", 1, "cut: the module is truncated"),
        ("run empty.vmfb", 1, "truncated"),
        ("run text.vmfb", 1, "this is not a .vmfb module"),
        ("run absent.vmfb", 1, "cannot read absent.vmfb"),
        ("run model.vmfb", 1, "no function 'main'; it exports swap, cube, others, add"),
        ("run model.vmfb --function=sub", 1, "no function 'sub'; it exports swap, cube, others, add"),
        ("run", 2, "MODULE_OR_MODEL"),
        ("run model.vmfb --threads=0", 2, "from 1 to 255"),
        ("run model.vmfb --function=add --input=1 --output=@./model.vmfb", 2, "would replace the input"),
        ("run model.vmfb --function=add --input=1 --output=@absent/", 1, "it is a folder"),
        ("run model.vmfb --device=abacus", 2, "local-task, local-sync"),
        ("run model.vmfb --device=local-sync --threads=2", 2, "local-sync has one thread"),
        ("bench model.vmfb --seconds=-1", 2, "a number of seconds"),
    ] {
        workspace.refuse(line, status, message);
    }
}

#[test]
fn two_results_cannot_share_a_file() {
    let workspace = Workspace::of("func.func @main(%x: i32) -> (i32, i32) { return %x, %x : i32, i32 }");
    workspace.refuse("run model.vmfb --input=1 --output=@x.npy --output=@./x.npy", 2, "two results");
    workspace.succeed("run model.vmfb --input=1 --output=@/dev/null --output=@/dev/null");
}

#[test]
fn a_module_or_model_may_come_through_a_pipe() {
    let workspace = Workspace::new();
    for name in ["model.vmfb", "model.mlir"] {
        let script = format!("cat {name} | \"$0\" run /dev/stdin --function=add --input=3");
        let mut shell = Command::new("sh");
        let output = shell.args(["-c", &script, env!("CARGO_BIN_EXE_tilery")]).current_dir(&workspace.0).output();
        assert_eq!(output.unwrap().stdout, b"output0: i32=3\n");
    }
}
