//! Choosing a GPU, and what the phases around its kernels do for it.

use crate::Folder;
use crate::phases::check_resumption;

const DIGITS: &str = "--input=@seven.npy --expected_output=@expected.npy";
const SOURCES: &str = "compile layer.mlir --compile-to=executable-sources";

pub fn with_case(name: &str) -> Folder {
    let folder = Folder::new();
    folder.shell(&format!("cp '{}/../../tests/cases/{name}'/* .", env!("CARGO_MANIFEST_DIR")));
    folder
}

#[test]
fn irees_flags_and_ours_state_the_same_target() {
    let folder = Folder::new();
    folder.write("mine.ll", "");
    for (ours, irees, parts) in [
        ("--target=cdna3", "--iree-hal-target-backends=rocm --iree-hip-target gfx942", &["\"rocm-hsaco-fb\""][..]),
        ("--target=vulkan", "--iree-hal-target-device=vulkan", &["<\"vulkan-spirv\", \"vulkan-spirv-fb\""]),
        ("--target=vulkan", "--iree-hal-target-backends=vulkan-spirv", &["subgroup = none"]),
        ("--target=ampere", "--iree-hal-target-backends=cuda", &["<\"cuda\", \"cuda-nvptx-fb\"", "arch = \"sm_80\""]),
        (
            "--target=H100",
            "--iree-hal-target-device=cuda --iree-cuda-target=h100",
            &["wgp_count = 132", "65535, 65535"],
        ),
        ("--target=sm_90a", "--iree-cuda-target=hopper", &["arch = \"sm_90\""]),
        ("--target=sm_110", "--iree-cuda-target=sm_89", &["max_workgroup_memory_bytes = 101376"]),
        (
            "--target=mi300x:xnack-:sramecc+ --gpu-container=amdgpu",
            "--iree-hal-target-device=amdgpu --iree-rocm-target=mi300x --iree-rocm-target-features=+sramecc,-xnack",
            &["<\"rocm\", \"gfx942:sramecc+:xnack-\", {abi = \"amdgpu\"", "wgp_count = 304"],
        ),
        (
            "--target=w7900 --gpu-container=hsaco --waves-per-eu=12",
            "--iree-rocm-target=w7900 --iree-rocm-container-type=hsaco --iree-rocm-waves-per-eu=12",
            &["arch = \"gfx1100\"", "container_type = \"hsaco\"", "waves_per_eu = 12"],
        ),
        (
            "--target=gfx90a --gpu-spirv --link-bitcode=mine.ll --bitcode-dir=.",
            "--iree-hal-target-device=hip --iree-rocm-target=gfx90a --iree-rocm-use-spirv --iree-link-bitcode=mine.ll \
             --iree-rocm-bc-dir=.",
            &["\"rocm-spirv-fb\"", "link_bitcode = [\"mine.ll\"]", "bitcode_dir = \".\""],
        ),
        (
            "--target=gfx950 --gpu-ukernels=argmax --gpu-tensor-ukernels --gpu-specialize --gpu-default-tuning",
            "--iree-rocm-target=gfx950 --iree-rocm-enable-ukernels=argmax --iree-rocm-enable-tensor-ukernels \
             --iree-rocm-specialize-dispatches=true --iree-codegen-enable-default-tuning-specs",
            &["ukernels = \"argmax\"", "tensor_ukernels", "specialize_dispatches", "default_tuning_specs"],
        ),
    ] {
        let text = folder.succeeds(&format!("{SOURCES} {ours}"));
        assert_eq!(text, folder.succeeds(&format!("{SOURCES} {irees}")));
        let variant = text.lines().find(|line| line.contains("hal.executable.variant")).unwrap();
        parts.iter().for_each(|part| assert!(variant.contains(part), "{part} is not in {variant}"));
    }
    let for_cpu = format!("{SOURCES} --iree-hal-target-device=local --iree-rocm-target=gfx942");
    folder.ends_with(0, &for_cpu, &["--iree-rocm-target has no effect"]);
}

#[test]
fn what_no_gpu_can_do_is_refused() {
    let folder = Folder::new();
    for (status, flags, message) in [
        (2, "--target=gfx1201", "does not compile for the GPU 'gfx1201'"),
        (2, "--iree-rocm-target=mi100", "gfx90a (cdna2, mi210, mi250, mi250x)"),
        (2, "--iree-rocm-target=znver3", "does not compile for the GPU 'znver3'"),
        (2, "--target=gfx1100:xnack+", "'xnack+' is not a feature of gfx1100"),
        (2, "--target=gfx942:xnack+ --iree-rocm-target-features=-xnack", "xnack is given twice"),
        (2, "--target=gfx942 --iree-rocm-target-features=xnack", "+sramecc,-xnack"),
        (2, "--target=gfx942 --iree-rocm-target=gfx90a", "two targets"),
        (2, "--target=gfx942 --iree-llvmcpu-target-cpu-features=+avx2", "cannot go with the GPU gfx942"),
        (2, "--target=gfx942 --waves-per-eu=9", "holds 1 to 8 waves"),
        (2, "--target=gfx942 --gpu-ukernels=mmt4d", "argmax, multi_mma"),
        (2, "--target=gfx942 --gpu-spirv --gpu-container=hsaco", "only HIP's container"),
        (2, "--iree-hal-target-device=hip", "but not which"),
        (2, "--target=sm_75", "'sm_75' is too old"),
        (2, "--iree-cuda-target=v100", "need sm_80 (Ampere) or later"),
        (2, "--iree-cuda-target=gfx942", "'gfx942' is not an NVIDIA GPU"),
        (2, "--target=rtx1234", "sm_90 (hopper, h100"),
        (2, "--target=sm_80 --gpu-tensor-ukernels", "cannot go with the target sm_80"),
        (2, "--gpu-spirv", "need one as the target"),
        (2, "--target=vulkan --waves-per-eu=2", "cannot go with the target vulkan"),
        (1, "--target=mi300x,mi325x", "mi300x and mi325x are both gfx942"),
        (1, "--target=gfx942 --emit=c", "C output calls its kernels on the CPU"),
    ] {
        folder.ends_with(status, &format!("compile layer.mlir {flags}"), &[message]);
    }
    folder.ends_with(2, "tune layer.mlir --target=mi300x", &["cannot tune for mi300x"]);
}

#[test]
fn products_reach_their_kernels_in_plain_form() {
    let in_flow = |case: &str, target: &str| {
        with_case(case).shell(&format!("tilery compile model.* --target={target} --compile-to=flow"))
    };
    let is_packed = |text: &str| text.lines().any(|line| line.contains("\"reduction\"") && line.contains(" mod "));
    assert!(is_packed(&in_flow("onnx/encoder", "x86-64-v3")) && !is_packed(&in_flow("onnx/encoder", "gfx942")));
    assert!(is_packed(&in_flow("onnx/encoder", "gfx942,x86-64-v3")), "a CPU needs its panels beside a GPU too");
    let kernels = |target: &str| in_flow("kernels/attention-causal", target).matches("flow.dispatch ").count();
    assert_eq!([kernels("x86-64-v3"), kernels("gfx942")], [1, 3]);
}

#[test]
fn halves_stay_factors_and_are_summed_as_f32() {
    let folder = Folder::new();
    folder.write("halves.mlir", include_str!("layer.mlir").replace("f32", "f16"));
    let text = folder.succeeds("compile halves.mlir --target=gfx942 --compile-to=global-optimization");
    let product = text.lines().find(|line| line.contains("\"reduction\"")).unwrap();
    assert!(product.contains("tensor<?x24xf16>, tensor<24x40xf16>) outs(") && product.contains("40xf32>"), "{product}");
}

#[test]
fn a_model_resumes_from_each_phase_to_the_same_module() {
    let folder = Folder::new();
    folder.succeeds("compile digits.onnx --target=mi300x:xnack- --waves-per-eu=2 --compile-to=input -o input.mlir");
    check_resumption(&folder, "input.mlir");
    folder.succeeds(&format!("run direct.vmfb --device=hip-sim {DIGITS}"));
    folder.ends_with(1, "compile input.mlir --target=gfx90a", &["another target cannot change"]);
    let facts = folder.succeeds("inspect direct.vmfb");
    assert!(facts.contains("--target=mi300x:xnack- --waves-per-eu=2\nTarget        gfx942:xnack-\n"), "{facts}");
}

#[test]
fn each_chip_runs_its_own_variant() {
    let folder = Folder::new();
    folder.succeeds("compile digits.onnx --target=gfx90a,gfx1100,gfx942");
    assert!(folder.succeeds("inspect digits.vmfb").contains("Target        gfx942, gfx90a, gfx1100\n"));
    for chip in ["gfx942", "gfx90a"] {
        folder.succeeds(&format!("TILERY_HIP_SIM_GPUS={chip} run digits.vmfb --device=hip-sim {DIGITS}"));
    }
}

#[test]
fn irees_lists_of_devices_are_lists_of_targets() {
    let folder = Folder::new();
    for (ours, irees) in [
        ("host,vulkan", "--iree-hal-target-backends=vulkan-spirv,llvm-cpu"),
        ("vulkan,host", "--iree-hal-target-device=vulkan --iree-hal-target-device=local"),
        ("vulkan,vmvx", "--iree-hal-target-device=vulkan,local --iree-hal-local-target-device-backends=vmvx"),
        ("vulkan,aarch64", "--iree-hal-target-device=vulkan,local --iree-llvmcpu-target-triple=aarch64-linux"),
        (
            "x86-64-v3,vmvx,gfx942,sm_90,vulkan",
            "--iree-hal-target-backends=cuda,rocm,vulkan-spirv,llvm-cpu,vmvx --iree-rocm-target=gfx942 \
             --iree-cuda-target=sm_90 --iree-llvmcpu-target-cpu=znver3",
        ),
    ] {
        let text = folder.succeeds(&format!("{SOURCES} --target={ours}"));
        assert_eq!(text.matches("hal.executable.variant").count(), ours.split(',').count(), "{text}");
        assert_eq!(text, folder.succeeds(&format!("{SOURCES} {irees}")));
    }
}

#[test]
fn gpus_and_the_cpu_share_one_copy_of_the_weights() {
    let folder = Folder::new();
    folder.succeeds("compile digits.onnx --target=host,gfx942,vulkan,sm_80 -o all.vmfb");
    folder.succeeds("compile digits.onnx --target=host -o one.vmfb");
    let weights = |module: &str| {
        let facts: serde_json::Value =
            serde_json::from_str(&folder.succeeds(&format!("inspect {module} --json"))).unwrap();
        facts["sizes"]["weights"].as_u64().unwrap()
    };
    // Vulkan only adds padding.
    assert!((weights("one.vmfb")..weights("one.vmfb") + 4096).contains(&weights("all.vmfb")));
    for device in ["cuda-sim", "hip-sim", "vulkan", "local-sync"] {
        folder.succeeds(&format!("run all.vmfb --device={device} {DIGITS}"));
    }
}

#[test]
fn a_model_for_a_gpu_and_the_cpu_resumes_from_each_phase() {
    let folder = Folder::new();
    folder.succeeds("compile layer.mlir --target=vmvx,vulkan --compile-to=input -o input.mlir");
    check_resumption(&folder, "input.mlir");
}
