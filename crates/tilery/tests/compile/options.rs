//! The flags that choose shapes and targets, and those that look inside.

use crate::Folder;

#[test]
fn a_model_runs_with_or_without_a_separate_compilation() {
    let folder = Folder::new();
    let library = tilery::compile(folder.0.path().join("digits.onnx"), &Default::default()).unwrap();
    folder.write("library.vmfb", library);
    folder.succeeds("compile digits.onnx");
    for file in ["digits.onnx", "digits.vmfb", "library.vmfb"] {
        folder.succeeds(&format!("run {file} --input=@seven.npy --expected_output=@expected.npy"));
    }
}

#[test]
fn shapes_and_dimensions_become_static() {
    let folder = Folder::new();
    for flag in ["--shape=image=3x8x8", "--shape=image=3x?x?", "--dim=batch=3"] {
        let text = folder.succeeds(&format!("compile digits.onnx {flag} --compile-to=dispatch-creation"));
        assert!(text.contains("tensor<3x10xf32>") && !text.contains("tensor<?"), "{text}");
    }
    folder.succeeds("compile layer.mlir --shape=arg0=2x24");
    folder.succeeds("run layer.vmfb --input=2x24xf32=2 --input=24x40xf32=3 --expected_output=2x40xf32=144");
    folder.ends_with(1, "run layer.vmfb --input=3x24xf32=2 --input=24x40xf32=3", &["2x24xf32"]);
    folder.ends_with(1, "compile layer.mlir --shape=arg0=2x25", &["is 24, so it cannot be 25"]);
    folder.ends_with(1, "compile layer.mlir --shape=x=2x24", &["arg0, arg1"]);
    folder.ends_with(1, "compile digits.onnx --dim=length=2", &["length", "batch"]);
}

#[test]
fn the_target_chooses_the_instructions() {
    let folder = Folder::new();
    for (target, present, absent) in
        [("x86-64-v2", "xmm", "ymm"), ("x86-64-v3", "ymm", "zmm"), ("aarch64", "fmla", "xmm")]
    {
        folder.succeeds(&format!("compile layer.mlir --target={target} --dump-kernels={target}"));
        let assembly = folder.assembly(target);
        assert!(assembly.contains(present) && !assembly.contains(absent), "{target}\n{assembly}");
    }
}

#[test]
fn irees_flags_are_obeyed_or_warned_of() {
    let folder = Folder::new();
    folder.succeeds("compile layer.mlir --target=x86-64-v3");
    let line = "compile layer.mlir --iree-hal-target-device=local --iree-hal-local-target-device-backends llvm-cpu \
                --iree-llvmcpu-target-cpu=znver3 --iree-opt-level=O3 --iree-opt-strip-assertions -o iree.vmfb";
    folder.ends_with(0, line, &["--iree-opt-level has no effect", "--iree-opt-strip-assertions has no effect"]);
    assert!(folder.read("layer.vmfb") == folder.read("iree.vmfb"));
}

#[test]
fn irees_flags_may_have_one_dash_and_none_is_idle_in_silence() {
    let folder = Folder::new();
    let line = "compile layer.mlir --compile-to=input -iree-hal-target-device=local[0] -iree-llvmcpu-target-cpu znver3 \
                --iree-hal-executable-debug-level 3 --mlir-elide-elementsattrs-if-larger=8 --iree-opt-data-tiling=false \
                --dump-compilation-phases-to=phases --iree-input-demote-f32-to-f16 --iree-parameter-import-keys=w";
    let idle = ["debug-level", "if-larger", "data-tiling=false", "phases-to", "f32-to-f16", "import-keys"];
    let warnings = idle.map(|name| format!("{name} has no effect"));
    folder.ends_with(0, line, &warnings.each_ref().map(String::as_str));
    assert_eq!(folder.succeeds(line), folder.succeeds("compile layer.mlir --compile-to=input --target=x86-64-v3"));
}

#[test]
fn timing_names_the_passes() {
    Folder::new().ends_with(0, "compile layer.mlir --timing", &["%  iree-vm-conversion\n", "100.0%  total\n"]);
}
