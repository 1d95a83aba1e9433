//! Other CPUs, and several in one module. Older x86-64 CPUs are qemu's.

use crate::Folder;
use crate::phases::check_resumption;

const DIGITS: &str = "--input=@seven.npy --expected_output=@expected.npy";

fn with_narrow_products() -> (Folder, String) {
    let (folder, case) = (Folder::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/cases/narrow-products"));
    folder.shell(&format!("cp '{case}'/* ."));
    let inputs = (0..2).map(|index| format!("--input=@input_{index}.npy"));
    let flags = inputs.chain((0..6).map(|index| format!("--expected_output=@output_{index}.npy")));
    (folder, flags.collect::<Vec<_>>().join(" "))
}

#[test]
#[cfg(target_arch = "x86_64")]
fn each_cpu_runs_the_best_variant_that_it_can() {
    let folder = crate::external::with_kernels();
    let program = String::from_utf8(folder.read("kernels.mlir")).unwrap().replace(
        "{#x86 = [#ones],",
        r#"{#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx2"}> = [#tens], #x86 = [#ones],"#,
    );
    folder.write("kernels.mlir", program);
    folder.succeeds("compile kernels.mlir --target=x86-64-v2,x86-64-v4 --target=x86-64-v3");
    let call = "tilery run kernels.vmfb --function=run --input=1xf32=1 --input=2";
    for (cpu, variant, sum) in [("Nehalem", "x86-64-v2", 3), ("Haswell", "x86-64-v3", 21)] {
        let on_cpu =
            |line: &str| folder.shell(&line.replace("tilery", &format!("qemu-x86_64 -cpu {cpu} $(which tilery)")));
        assert!(on_cpu(call).starts_with(&format!("output0: 1xf32={sum}\n")), "{cpu}");
        assert!(
            on_cpu("tilery inspect kernels.vmfb").contains(&format!("  {variant} (chosen on this CPU)\n")),
            "{cpu}"
        );
    }
    let refusal =
        folder.shell(&format!("! {} 2>&1", call.replace("tilery", "qemu-x86_64 -cpu core2duo $(which tilery)")));
    assert!(refusal.contains("no variant of the module fits this x86_64 CPU"), "{refusal}");
    assert!(refusal.contains("x86-64-v2 needs popcnt, sse4.1, sse4.2)"), "{refusal}");
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_variant_reads_panels_that_were_laid_out_for_another() {
    let (folder, flags) = with_narrow_products();
    for targets in ["x86-64-v4+avx512vnni,x86-64-v2", "aarch64+dotprod,x86-64-v2"] {
        folder.succeeds(&format!("compile model.mlir --target={targets}"));
        folder.shell(&format!("qemu-x86_64 -cpu Nehalem $(which tilery) run model.vmfb {flags}"));
    }
}

#[test]
fn bytes_are_multiplied_by_the_dot_product_where_there_is_one() {
    let (folder, _) = with_narrow_products();
    folder.succeeds("compile model.mlir --target=aarch64+dotprod,aarch64 --dump-kernels=kernels");
    let [with, without] = ["aarch64+dotprod", "aarch64"].map(|name| folder.shell(&format!("cat kernels/*.{name}.s")));
    assert!(with.contains("\tsdot\t") && with.contains("\tudot\t") && !with.contains("uzp1"), "{with}");
    assert!(!without.contains("dot\t"), "{without}");
}

#[test]
fn variants_share_the_weights_and_resume_from_each_phase() {
    let folder = Folder::new();
    let facts = |targets: &str| {
        folder.succeeds(&format!("compile digits.onnx --target={targets}"));
        serde_json::from_str::<serde_json::Value>(&folder.succeeds("inspect digits.vmfb --json")).unwrap()
    };
    let (one, several) = (facts("x86-64-v3"), facts("riscv64,x86-64,aarch64,x86-64-v3"));
    let names: Vec<_> = several["variants"].as_array().unwrap().iter().map(|variant| &variant["name"]).collect();
    assert_eq!(names, ["x86-64-v3", "x86-64", "aarch64", "riscv64"]);
    assert_eq!(several["executables"].as_array().unwrap().len(), 4);
    assert_eq!(several["sizes"]["weights"], one["sizes"]["weights"]);
    folder.succeeds(&format!("run digits.vmfb {DIGITS}"));

    folder.succeeds("compile layer.mlir --target=x86-64-v3,riscv64 --compile-to=input -o input.mlir");
    check_resumption(&folder, "input.mlir");
    folder.ends_with(1, "compile input.mlir --target=riscv64", &["another target cannot change"]);
}

#[test]
fn vmvx_is_the_last_resort() {
    let folder = Folder::new();
    folder.succeeds("compile digits.onnx --target=vmvx,host");
    assert!(folder.succeeds("inspect digits.vmfb").contains(" (chosen on this CPU)\n  vmvx\n"));
    folder.succeeds(&format!("run digits.vmfb {DIGITS} --no-native-code"));
}

#[test]
fn features_that_contradict_each_other_are_refused() {
    let folder = Folder::new();
    for (flags, message) in [
        ("riscv64+nov+zvl256b", "lacks the feature v, without which it cannot have zvl256b"),
        ("host,riscv64+zvl512b+nov", "lacks the feature v, without which it cannot have zvl512b"),
        ("generic-rv64 --iree-llvmcpu-target-cpu-features=+zvl128b", "cannot have zvl128b"),
        ("x86-64-v3+noavx", "lacks the feature avx, without which it cannot have avx2, f16c, fma"),
        ("x86-64+avx512vnni+nosse3", "cannot have avx512vnni"),
        ("x86-64-v4 --iree-llvmcpu-target-cpu-features=-fma", "lacks the feature fma"),
        ("aarch64+noneon+dotprod", "cannot have dotprod"),
    ] {
        folder.ends_with(2, &format!("compile layer.mlir --target={flags}"), &[message]);
    }
    folder.succeeds("compile layer.mlir --target=riscv64+nov+zvl256b+v,x86-64-v3+noavx2 --compile-to=input");
}

#[test]
fn a_model_runs_on_vmvx_if_native_code_is_forbidden() {
    let folder = Folder::new();
    folder.succeeds(&format!("run digits.onnx {DIGITS} --no-native-code"));
    folder.succeeds("compile digits.onnx --target=vmvx+nomicrokernels --compile-to=flow -o flow.mlir");
    folder.succeeds(&format!("run flow.mlir {DIGITS} --no-native-code"));
}

#[test]
fn what_variants_cannot_do_is_refused() {
    let folder = Folder::new();
    let compile = "compile layer.mlir --target=aarch64,riscv64";
    folder.ends_with(1, &format!("{compile} --emit=c"), &["one target only"]);
    folder.ends_with(2, &format!("{compile} --iree-llvmcpu-target-cpu-features=+v"), &["its own features"]);
    folder.ends_with(2, &format!("{compile},"), &["unknown CPU ''"]);
    folder.ends_with(2, &format!("{compile}+dotprod"), &["'dotprod' is not a feature of riscv64", "zvl256b"]);
    folder.succeeds("compile digits.onnx --target=aarch64,riscv64+nov");
    folder.ends_with(1, &format!("run digits.vmfb {DIGITS} --no-native-code"), &["add vmvx to --target"]);
}
