//! Bad input ends with status 1 and bad usage with 2, in words that say what to mend.

use crate::Folder;

#[test]
fn a_syntax_error_shows_its_line_with_a_caret() {
    let folder = Folder::new();
    folder.write("bad.mlir", "func.func @f(%x: f32) -> f32 {\n  %y = arith.addf %x %x : f32\n  return %y : f32\n}\n");
    let excerpt = "2 |   %y = arith.addf %x %x : f32\n  |                      ^";
    folder.ends_with(1, "compile bad.mlir", &["expected ','", "bad.mlir:2:22", excerpt]);
}

#[test]
fn a_truncated_file_is_called_so() {
    let folder = Folder::new();
    folder.succeeds("compile digits.onnx");
    for (command, name) in [("compile", "digits.onnx"), ("run", "digits.vmfb")] {
        let whole = folder.read(name);
        for length in [100, whole.len() / 2] {
            folder.write("cut", &whole[..length]);
            folder.ends_with(1, &format!("{command} cut"), &["truncated"]);
        }
    }
}

#[test]
fn other_kinds_of_file_are_named() {
    let folder = Folder::new();
    folder.write("empty.mlir", "\n");
    folder.write("pointer.onnx", "version https://git-lfs.github.com/spec/v1\n");
    folder.write("page", "<!DOCTYPE html><html></html>");
    folder.write("refused.onnx", "Entry not found");
    folder.write("weights", b"\x08\x01\0\0\0\0\0\0{\"a\":{}}");
    folder.write("exported", b"ML\xefR\x0dStableHLO_v1.9\0");
    folder.succeeds("compile layer.mlir");
    folder.ends_with(1, "compile exported", &["MLIR bytecode", "mlir_module()"]);
    folder.ends_with(1, "compile page", &["a web page"]);
    folder.ends_with(1, "compile refused.onnx", &["refused.onnx holds text", "download it again"]);
    folder.ends_with(1, "compile weights", &["safetensors"]);
    folder.ends_with(1, "compile absent.onnx", &["cannot read absent.onnx"]);
    folder.ends_with(1, "compile empty.mlir", &["empty.mlir is empty"]);
    folder.ends_with(1, "compile pointer.onnx", &["git lfs pull"]);
    folder.ends_with(1, "compile seven.npy", &["a NumPy array"]);
    folder.ends_with(1, "compile layer.vmfb -o again.vmfb", &["compiled module"]);
}

#[test]
fn a_wrong_input_or_function_says_what_is_expected() {
    let folder = Folder::new();
    folder.succeeds("compile digits.onnx");
    folder.ends_with(1, "run digits.vmfb --input=1x8x9xf32=0", &["image", "8x8xf32"]);
    folder.ends_with(1, "run digits.vmfb --input=1x8x8xi32=0", &["image", "8x8xf32"]);
    folder.ends_with(1, "run digits.vmfb --function=predict", &["predict", "main"]);
}

#[test]
fn sizes_that_do_not_fit_are_given() {
    let folder = Folder::new();
    folder.write("encoder.onnx", include_bytes!("../../../../tests/cases/onnx/encoder/model.onnx"));
    folder.succeeds("compile encoder.onnx");
    folder.ends_with(1, "run encoder.vmfb --input=1x4xi64 --input=1x5xf32", &["(n is 4 in 'ids', n is 5 in 'mask')"]);
    folder.ends_with(1, "run encoder.vmfb --input=1x17xi64 --input=1x17xf32", &["16", "(n is 17 in 'ids')"]);
}

#[test]
fn a_missing_llvm_stops_only_machine_code() {
    let folder = Folder::new();
    let advice = ["TILERY_LLVM is", "19 or newer"];
    folder.ends_with(1, "TILERY_LLVM=nowhere compile digits.onnx", &advice);
    folder.ends_with(1, "TILERY_LLVM=nowhere doctor", &advice);
    folder.ends_with(1, "TILERY_LLD=nowhere compile digits.onnx", &["TILERY_LLD is", "ld.lld"]);
    folder.succeeds("TILERY_LLVM=nowhere compile digits.onnx --compile-to=executable-targets -o lowered.mlir");
    folder.succeeds("compile lowered.mlir");
    folder.succeeds("TILERY_LLVM=nowhere run lowered.vmfb --input=@seven.npy --expected_output=@expected.npy");
    assert!(folder.succeeds("doctor").contains("can compile models and run them"));
}

#[test]
fn bad_usage_ends_with_status_2() {
    let folder = Folder::new();
    for (flags, message) in [
        ("--target=z80", "x86-64-v3"),
        ("--compile-to=link", "dispatch-creation"),
        ("--shape=image", "image=1x3x224x224"),
        ("--dim=batch=-1", "not a size"),
        ("--iree-llvmcpu-target-cpu-features=avx2", "+avx2"),
        ("--target=aarch64 --iree-llvmcpu-target-cpu=znver3", "two targets"),
        ("-o digits.onnx", "would replace the input"),
    ] {
        folder.ends_with(2, &format!("compile digits.onnx {flags}"), &[message]);
    }
}

#[test]
fn a_failure_leaves_the_folder_as_it_was() {
    let folder = Folder::new();
    folder.write("layer.vmfb", "earlier");
    folder.write("unfinished.mlir", "module attributes {tilery.phase = \"vm\"} {}");
    let before = folder.names();
    folder.ends_with(1, "TILERY_LLVM=nowhere compile layer.mlir", &["LLVM"]);
    // This one fails only as the module is written.
    folder.ends_with(1, "compile unfinished.mlir -o layer.vmfb", &["not a finished vm.module"]);
    folder.ends_with(1, "compile layer.mlir -o absent/layer.vmfb", &["its folder does not exist"]);
    assert_eq!((folder.names(), folder.read("layer.vmfb")), (before, b"earlier".into()));
}
