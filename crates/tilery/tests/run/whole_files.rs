//! A full disk or an interrupt leaves every earlier file as it was, and no other.

use crate::Workspace;
use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const SIGNALS: [(&str, i32); 2] = [("INT", 2), ("TERM", 15)];
const SWAP: &str = "model.vmfb --function=swap --input=9x2xf32=1 --input=2xi8";
const PROGRAM: &str = "
    util.global private mutable @count = 0 : i32
    func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
      %y = arith.addf %x, %x : tensor<4xf32>
      return %y : tensor<4xf32>
    }";

fn workspace() -> Workspace {
    let workspace = Workspace::new();
    workspace.save("add.mlir", PROGRAM);
    workspace.save("digits.onnx", include_bytes!("../../../../examples/digits/model.onnx"));
    workspace.succeed("params create a=99xf32=1 b=99xf32=2 -o given.safetensors");
    fs::create_dir(workspace.path("tmp")).unwrap();
    workspace
}

/// Every entry at any depth, with its bytes if it is a plain file.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let mut all = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            all.extend(contents(&path));
        }
        all.insert(path.clone(), path.is_file().then(|| fs::read(path).unwrap()));
    }
    all
}

/// `wrapper` is a program that runs the rest of its arguments.
fn wrapped(workspace: &Workspace, wrapper: &[&str], line: &str) -> Command {
    let mut command = Command::new(wrapper[0]);
    command.args(&wrapper[1..]).arg(env!("CARGO_BIN_EXE_tilery")).args(shlex::split(line).unwrap());
    command.current_dir(&workspace.0).env("TMPDIR", workspace.path("tmp"));
    command
}

#[test]
fn a_full_disk_stops_every_writer_cleanly() {
    let workspace = workspace();
    fs::create_dir(workspace.path("folder")).unwrap();
    workspace.succeed("compile add.mlir --target=gfx942 -o gpu.vmfb");
    let graph = "--iree-flow-dump-dispatch-graph --iree-flow-dump-dispatch-graph-output-file";
    for (line, outputs) in [
        ("compile add.mlir --target=vmvx -o out", "out"),
        ("compile add.mlir -o out", "out"),
        ("compile add.mlir --compile-to=input -o out", "out"),
        ("compile digits.onnx --compile-to=input --export-parameters=out.irpa -o out", "out out.irpa"),
        ("compile add.mlir --emit=c -o out.c", "out.c out.kernels.o"),
        ("compile add.mlir --dump-kernels=folder -o out", "out"),
        (&format!("compile add.mlir {graph}=out.dot -o out"), "out out.dot"),
        ("opt add.mlir -o out", "out"),
        ("opt add.mlir --iree-flow-dump-dispatch-graph-pass=output-file=out.dot", "out.dot"),
        ("inspect add.mlir --graph -o out", "out"),
        ("params create w=99xf32=1 -o out.gguf", "out.gguf"),
        ("params convert given.safetensors -o given.safetensors", ""),
        ("params convert given.safetensors --shard-size=400 -o out.gguf", "out-00001-of-00002.gguf"),
        ("params extract given.safetensors -o folder", "folder/a.npy"),
        ("tune add.mlir --budget=0 -o out", "out"),
        // The first result fits.
        (&format!("run {SWAP} --output=@out.bin --output=@out.npy"), "out.bin out.npy"),
        (&format!("run {SWAP} --output=@out.npz"), "out.npz"),
        (&format!("run {SWAP} --output= --output=@out.pb"), "out.pb"),
        (&format!("run {SWAP} --save-state=out"), "out"),
        (&format!("run {SWAP} --parameters=given.safetensors --save-parameters=given.safetensors"), ""),
        ("run gpu.vmfb --device=hip-sim --input=4xf32 --counters-json=out", "out"),
        (&format!("bench {SWAP} --seconds=0 --trace=out"), "out"),
        (&format!("bench {SWAP} --seconds=0 --report=out"), "out"),
    ] {
        outputs.split_whitespace().for_each(|name| workspace.save(name, "earlier"));
        let before = contents(workspace.0.path());
        let output = wrapped(&workspace, &["prlimit", "--fsize=40"], line).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        let is_explained = errors.contains("cannot write") && errors.matches("File too large").count() == 1;
        assert!(output.status.code() == Some(1) && is_explained, "{line}\n{}\n{errors}", output.status);
        assert!(contents(workspace.0.path()) == before, "{line}");
    }
}

/// Whether it holds a file of the folder that has no lasting name.
fn is_writing(process: u32, folder: &Path) -> bool {
    let open =
        fs::read_dir(format!("/proc/{process}/fd")).unwrap().filter_map(|entry| entry.ok()?.path().read_link().ok());
    let mut own = open.filter(|path| path.starts_with(folder)).map(|path| path.display().to_string());
    own.any(|path| path.ends_with("(deleted)") || path.contains("/.tilery-"))
}

#[test]
fn an_interrupt_between_files_replaces_none() {
    let workspace = workspace();
    let folder = workspace.0.path().canonicalize().unwrap();
    // Nobody reads these pipes, so each command waits there with its earlier files written.
    let pipes = ["pipe", "out.h", "pipe.safetensors.index.json"];
    assert!(Command::new("mkfifo").args(pipes).current_dir(&folder).status().unwrap().success());
    ["out", "out.irpa", "out.c", "out.npy"].iter().for_each(|name| workspace.save(name, "earlier"));
    let before = contents(&folder);
    for line in [
        "compile digits.onnx --compile-to=input --export-parameters=out.irpa -o pipe",
        "compile add.mlir --emit=c -o out.c",
        "params convert given.safetensors --shard-size=400 -o pipe.safetensors.index.json",
        &format!("run {SWAP} --save-state=out --output=@out.npy --output=@pipe"),
        &format!("bench {SWAP} --seconds=0 --report=out --trace=pipe"),
    ] {
        for (name, number) in SIGNALS {
            let mut command = wrapped(&workspace, &["env", "--default-signal"], line);
            let (mut child, began) = (command.stdout(Stdio::null()).spawn().unwrap(), Instant::now());
            while !is_writing(child.id(), &folder) && began.elapsed() < Duration::from_secs(120) {
                assert_eq!(child.try_wait().unwrap(), None, "{line}");
                std::thread::sleep(Duration::from_millis(5));
            }
            Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap();
            assert_eq!(child.wait().unwrap().signal(), Some(number), "{line}");
            assert!(contents(&folder) == before, "{line}");
        }
    }
}

#[test]
fn an_interrupt_removes_the_linkers_files_unless_it_is_ignored() {
    let workspace = workspace();
    // It interrupts its caller, and waits until that has removed its input.
    let linker = r#"#!/bin/sh
        case "$*" in *--version*) echo LLD 19.0.0; exit;; esac
        kill -$SIGNAL $PPID
        for _ in $(seq $WAITS); do [ -e objects ] && sleep 0.01 || break; done
        echo "error: the linker went on" >&2; exit 1"#;
    workspace.save("linker.sh", linker);
    // A copy by another process, since a file that a forked child of this one still holds open could not be run.
    assert!(Command::new("cp").args(["linker.sh", "linker"]).current_dir(&workspace.0).status().unwrap().success());
    fs::set_permissions(workspace.path("linker"), fs::Permissions::from_mode(0o755)).unwrap();
    let before = contents(workspace.0.path());
    let run = |setting: &str, signal: &str, waits: &str| {
        let mut command = wrapped(&workspace, &["env", setting], "compile add.mlir -o model.vmfb");
        let output =
            command.env("TILERY_LLD", workspace.path("linker")).envs([("SIGNAL", signal), ("WAITS", waits)]).output();
        assert!(contents(workspace.0.path()) == before, "{signal}");
        output.unwrap().status.signal()
    };
    for (name, number) in SIGNALS.into_iter().chain([("HUP", 1)]) {
        assert_eq!(run("--default-signal", name, "6000"), Some(number));
    }
    assert_eq!(run("--ignore-signal=HUP", "HUP", "10"), None);
}
