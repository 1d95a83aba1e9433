//! Models as C, compiled by the system's `cc`.

mod agree;
mod building;
#[allow(dead_code)]
#[path = "../../../src/cli/tensors/literal.rs"]
mod literal;

use crate::Folder;
use std::path::{Path, PathBuf};
use std::process::Command;
use tilery_npy::{self as npy, Reading};

const SANITIZED: &str = "cc -std=c99 -pedantic -Wall -Wextra -Werror -Wl,--fatal-warnings -fsanitize=address,undefined -fno-sanitize-recover=all";

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

impl Folder {
    /// Returns standard output. The program is on the path.
    #[track_caller]
    pub(crate) fn shell(&self, script: &str) -> String {
        let programs = Path::new(env!("CARGO_BIN_EXE_tilery")).parent().unwrap();
        let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
        let output = Command::new("sh").args(["-ec", script]).env("PATH", path).current_dir(&self.0).output().unwrap();
        assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }
}

macro_rules! agreeing {
    ($($name:ident: $path:literal,)*) => {$(
        #[test]
        fn $name() {
            agree::check(&in_repository($path), "");
        }
    )*};
}

agreeing! {
    attention_agrees: "tests/cases/kernels/attention-causal/model.mlir",
    odd_products_agree: "tests/cases/kernels/matmul-f32-odd/model.mlir",
    onnx_branches_agree: "tests/cases/onnx/branches/model.onnx",
    host_control_flow_agrees: "tests/execute/host-control-flow.mlir",
    updates_in_place_agree: "tests/execute/in-place-updates.mlir",
    globals_agree: "tests/execute/tensor-globals.mlir",
    run_time_sizes_agree: "tests/execute/run-time-sizes.mlir",
    empty_tensors_agree: "tests/execute/degenerate-tensors.mlir",
    odd_widths_agree: "tests/execute/odd-widths.mlir",
}

#[test]
#[ignore = "takes the files that TILERY_C_MODELS lists"]
fn listed_models_agree() {
    let listed = std::env::var("TILERY_C_MODELS").unwrap();
    let fails = |path: &&str| std::panic::catch_unwind(|| agree::check(&in_repository(path), "")).is_err();
    assert_eq!(listed.split_whitespace().filter(fails).inspect(|path| eprintln!("failed: {path}")).count(), 0);
}

#[test]
fn static_shapes_need_no_heap() {
    let folder = agree::check(&in_repository("crates/tilery/tests/compile/c_models/fixed.mlir"), "");
    let needed =
        folder.shell("grep 'USES_HEAP 0' tested.h >&2; cc -c tested.c -o host.o; nm -u host.o tested.kernels.o");
    assert!(needed.contains("tested__weights") && !needed.contains("alloc") && !needed.contains("free"), "{needed}");
}

#[test]
fn a_cache_grows_and_is_reset() {
    agree::check(&in_repository("crates/tilery/tests/compile/c_models/cache.mlir"), "--state=past=present");
}

#[test]
fn two_models_link_into_one_program_and_refuse_misuse() {
    let folder = Folder::new();
    folder.succeeds("compile digits.onnx --emit=c -o any.c");
    folder.succeeds("compile digits.onnx --dim=batch=1 --emit=c -o one.c");
    folder.write("main.c", include_str!("misuse.c"));
    folder.shell(&format!("{SANITIZED} -O1 -pthread main.c any.c any.kernels.o one.c one.kernels.o -lm && ./a.out"));
    folder.shell(
        "cc -shared -fPIC -Wl,--fatal-warnings,-z,text,-z,defs any.c any.kernels.o one.c one.kernels.o -lm -o both.so",
    );
    let stack = folder.shell("readelf -lW both.so | grep GNU_STACK");
    assert!(stack.contains(" RW "), "{stack}");
}

#[test]
fn the_example_runs_as_its_readme_says() {
    let (folder, readme) = (Folder::new(), include_str!("../../../../../examples/c/README.md"));
    let block = |start| readme.split_once(start).unwrap().1.split_once("```").unwrap().0;
    folder.shell(&format!("mkdir examples; cp -r '{0}/c' '{0}/digits' examples", in_repository("examples").display()));
    assert_eq!(folder.shell(block("```sh\n")), block("```text\n"));
}

#[test]
fn output_is_the_same_each_time_and_for_the_target() {
    let folder = Folder::new();
    let files = |line: &str| {
        folder.succeeds(&format!("{line} --emit=c -o m.c"));
        ["m.c", "m.h", "m.kernels.o"].map(|name| folder.read(name))
    };
    let first = files("compile digits.onnx --target=aarch64");
    folder.succeeds("compile digits.onnx --target=aarch64 --compile-to=stream -o stream.mlir");
    assert!(first == files("RAYON_NUM_THREADS=1 compile stream.mlir"));
    let description = folder.shell("readelf -h m.kernels.o");
    assert!(description.contains("AArch64") && description.contains("REL "), "{description}");
}

#[test]
fn any_names_make_valid_c() {
    let folder = Folder::new();
    let argument = |(index, name)| format!("%a{index}: tensor<?xf32> {{iree.abi.name = \"{name}\"}}");
    let arguments: Vec<String> =
        ["int", "model", "NULL", "a*/b??/", "a.b", "7", "int64_t", ""].into_iter().enumerate().map(argument).collect();
    let function = |name| {
        format!("func.func @\"{name}\"({}) -> tensor<?xf32> {{ return %a0 : tensor<?xf32> }}\n", arguments.join(", "))
    };
    folder.write("names.mlir", ["init", "start", "a-b", "a.b", "*/"].map(function).concat());
    folder.succeeds("compile names.mlir --emit=c -o '2 models.c'");
    folder.shell("cc -std=c99 -Wall -Wextra -Werror -fsyntax-only '2 models.c'");
}

#[test]
fn what_needs_a_runtime_is_refused_and_writes_nothing() {
    let folder = Folder::new();
    folder.succeeds("compile digits.onnx --compile-to=hal -o hal.mlir");
    folder.write(
        "outside.mlir",
        r#"
        util.global private @w = #flow.parameter.named<"w"> : tensor<4xf32>
        func.func @main() -> tensor<4xf32> {
          %w = util.global.load @w : tensor<4xf32>
          return %w : tensor<4xf32>
        }"#,
    );
    folder.succeeds("params create -o w.irpa w=4xf32=1");
    let before = folder.names();
    folder.ends_with(1, "compile outside.mlir --emit=c -o m.c", &["external parameters", "--import-parameters"]);
    folder.ends_with(1, "compile hal.mlir --emit=c -o m.c", &["cannot become C", "original model"]);
    folder.ends_with(2, "compile digits.onnx --emit=c -o -", &["several files", "-o NAME.c"]);
    folder.ends_with(2, "compile digits.onnx --emit=c --export-parameters=x.irpa", &["leave out --export-parameters"]);
    assert_eq!(folder.names(), before);
    folder.succeeds("compile outside.mlir --import-parameters=w.irpa --emit=c -o m.c");
}
