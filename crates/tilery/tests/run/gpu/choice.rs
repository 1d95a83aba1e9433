//! Modules with variants for several kinds of device.

use super::command_line::with_library;
use super::{ADD, ONCE, stand_in, workspace};
use crate::Workspace;
use serde_json::Value;
use tilery::runtime::{Context, Module, Options, Parameters, Tensor};

const NO_DRIVERS: &str = "TILERY_CUDA=./absent.so TILERY_HIP=./absent.so TILERY_VULKAN=./absent.so";

fn compiled_for(targets: &str) -> Workspace {
    let workspace = workspace();
    workspace.succeed(&format!("compile model.mlir --target={targets} -o all.vmfb"));
    workspace
}

/// What a right call says on standard error.
#[track_caller]
fn notes(workspace: &Workspace, variables: &str, flags: &str) -> String {
    let output = workspace.tilery(&format!("{variables} run all.vmfb {ADD} {flags}"));
    let notes = String::from_utf8(output.stderr).unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), ONCE, "{notes}");
    notes
}

#[test]
fn the_best_device_that_is_present_is_taken() {
    let workspace = compiled_for("vmvx,host,vulkan,gfx942,sm_80");
    let (hip, cuda) = (format!("{NO_DRIVERS} {}", with_library()), stand_in("TILERY_CUDA", "cuda_sim"));
    assert_eq!(notes(&workspace, NO_DRIVERS, ""), "");
    for (variables, flags, parts) in [
        (&*format!("{hip} {cuda}"), "", &["chose the variant sm_80 on "][..]),
        (&hip, "", &["chose the variant gfx942 on ", "sm_80 needs an NVIDIA GPU"]),
        (&format!("{hip} TILERY_HIP_SIM_GPUS=gfx90a"), "", &["this machine has gfx90a"]),
        (NO_DRIVERS, "", &[" on the CPU\n", "gfx942 needs an AMD GPU", "vulkan needs a Vulkan device"]),
        (&hip, "--no-native-code", &["chose the variant vmvx on the CPU", "gfx942 is machine code"]),
        (&hip, "--device=local-task", &["runs on the CPU, as --device asks"]),
        (&cuda, "--device=vulkan", &["(vulkan), as --device asks"]),
    ] {
        let notes = notes(&workspace, variables, &format!("-v {flags}"));
        assert!(parts.iter().all(|part| notes.contains(part)), "{variables} {flags}\n{notes}");
    }
    assert!(workspace.succeed(&format!("{hip} inspect all.vmfb")).contains("\n  gfx942 (chosen on "));
    let report = workspace.succeed(&format!("{NO_DRIVERS} bench all.vmfb {ADD} --seconds=0 --json"));
    let choice = &serde_json::from_str::<Value>(&report).unwrap()["choice"];
    assert!(choice["gpu"].is_null() && choice["passed_over"].as_array().unwrap().len() == 3, "{choice}");

    workspace.succeed(&format!("{hip} run all.vmfb {ADD} --repeat=2 --save-state=a.safetensors"));
    workspace
        .succeed(&format!("run all.vmfb {ADD} --device=vulkan --load-state=a.safetensors --save-state=b.safetensors"));
    let peek = "run all.vmfb --parameters=step.irpa --function=peek --load-state=b.safetensors";
    assert_eq!(workspace.succeed(&format!("{NO_DRIVERS} {peek}")), "output0: f32=244\n");
}

#[test]
fn a_vulkan_driver_for_cpus_comes_after_machine_code_and_before_vmvx() {
    let is_software = tilery::gpu::open("vulkan").unwrap().driver().is_software();
    let said = notes(&compiled_for("vulkan,host"), "", "-v");
    assert_eq!(said.contains(" on the CPU\n") && said.contains("a driver for CPUs"), is_software, "{said}");
    let said = notes(&compiled_for("vulkan,vmvx"), "", "-v");
    assert!(said.contains("chose the variant vulkan on "), "{said}");
}

#[test]
fn if_nothing_fits_each_variant_says_what_it_needs() {
    let workspace = compiled_for("gfx942,vulkan,riscv64");
    for (flags, message) in [
        ("", "gfx942 needs an AMD GPU"),
        ("", "vulkan needs a Vulkan device"),
        ("", "riscv64 needs riscv64"),
        ("--no-native-code", "riscv64 is machine code"),
        ("--device=local-task", "riscv64 needs riscv64; those for gfx942,vulkan need a GPU"),
    ] {
        workspace.refuse(&format!("{NO_DRIVERS} run all.vmfb {ADD} {flags}"), 1, message);
    }
    assert!(workspace.succeed(&format!("{NO_DRIVERS} inspect all.vmfb")).contains("no variant of the module fits"));
    let forced = format!("run all.vmfb {ADD} --device=vulkan");
    compiled_for("gfx942,vmvx").refuse(&forced, 1, "no variant of the module fits this device (gfx942, vmvx)");
}

#[test]
fn the_library_runs_it_on_the_cpu_unless_it_is_asked_to_choose() {
    let workspace = compiled_for("vulkan,vmvx");
    let (module, mut options) = (Module::open(workspace.path("all.vmfb")).unwrap(), Options::default());
    options.parameters = Parameters::open(workspace.path("step.irpa")).unwrap();
    let check = |options: &Options| {
        let input = [Tensor::from_slice(&[4], &[2f32; 4]).unwrap().into()];
        let results = Context::new(&module, options).unwrap().call("add", &input).unwrap();
        assert_eq!(results[0].as_tensor().unwrap().as_slice::<f32>().unwrap(), [21.0, 42.0, 63.0, 84.0]);
    };
    check(&options);
    let choice = tilery::gpu::choose(&module, &mut options).unwrap();
    assert_eq!((choice.variant(), options.gpus.len()), (Some("vulkan"), 1));
    check(&options);
}
