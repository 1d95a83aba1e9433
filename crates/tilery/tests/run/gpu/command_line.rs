use super::{ADD, ONCE, stand_in, workspace};
use serde_json::Value;
use std::fs;

pub fn with_library() -> String {
    stand_in("TILERY_HIP", "amdhip64_sim")
}

#[test]
fn the_stand_in_library_serves_as_hip() {
    let (workspace, library) = (workspace(), with_library());
    for device in ["", "--device=hip", "--device=amdgpu", "--device=hip://0"] {
        assert_eq!(workspace.succeed(&format!("{library} run gpu.vmfb {ADD} {device}")), ONCE);
    }
    // Hardware names its features too.
    let older = format!("{library} TILERY_HIP_SIM_GPUS=gfx90a:sramecc+:xnack-");
    assert_eq!(workspace.succeed(&format!("{older} run model.mlir {ADD} --device=hip")), ONCE);
    workspace.refuse(&format!("{older} run gpu.vmfb {ADD}"), 1, "are for gfx942, and this machine has gfx90a");
    assert!(
        workspace
            .succeed(&format!("{older} doctor"))
            .contains("hip://0 is Tilery's simulator (gfx90a:sramecc+:xnack-)")
    );
    let second = format!("{library} TILERY_HIP_SIM_GPUS=gfx90a,gfx942:sramecc+:xnack-");
    assert_eq!(workspace.succeed(&format!("{second} run gpu.vmfb {ADD}")), ONCE);
    workspace.succeed(&format!("{second} bench gpu.vmfb {ADD} --seconds=0 --profile"));
}

#[test]
fn rocm_path_is_searched() {
    let (workspace, library) = (workspace(), shlex::split(&with_library()).unwrap().remove(0));
    fs::create_dir_all(workspace.path("rocm/lib")).unwrap();
    fs::copy(library.split_once('=').unwrap().1, workspace.path("rocm/lib/libamdhip64.so")).unwrap();
    assert_eq!(workspace.succeed(&format!("TILERY_HIP= ROCM_PATH=rocm run gpu.vmfb {ADD}")), ONCE);
}

#[test]
fn every_container_runs_and_the_simulated_chip_follows_the_module() {
    let workspace = workspace();
    assert_eq!(workspace.succeed(&format!("run model.mlir {ADD} --device=hip-sim")), ONCE);
    for (container, target) in [("amdgpu", "gfx90a:xnack-"), ("hsaco", "gfx942")] {
        workspace.succeed(&format!("compile model.mlir --target={target} --gpu-container={container} -o other.vmfb"));
        assert_eq!(workspace.succeed(&format!("run other.vmfb {ADD} --device=hip-sim")), ONCE);
        let facts: Value = serde_json::from_str(&workspace.succeed("inspect other.vmfb --json")).unwrap();
        let gpu = &facts["executables"][0]["gpu"];
        assert!(gpu["container"] == container && gpu["target"] == target, "{gpu}");
        assert!(gpu["kernels"][0]["vgprs"].as_u64() > Some(0), "{gpu}");
    }
    let summary = workspace.succeed("inspect gpu.vmfb");
    assert!(
        summary.contains("Target        gfx942\n") && summary.contains(" VGPRs, ") && !summary.contains("CPU"),
        "{summary}"
    );
}

#[test]
fn what_cannot_run_is_refused_in_words() {
    let workspace = workspace();
    workspace.succeed("compile model.mlir -o cpu.vmfb");
    for (line, status, message) in [
        ("TILERY_HIP=./absent.so run gpu.vmfb", 1, "TILERY_HIP names ./absent.so, which is no HIP library"),
        ("TILERY_HIP=./absent.so run gpu.vmfb", 1, "use --device=hip-sim"),
        (&format!("{} TILERY_HIP_SIM_GPUS=none run gpu.vmfb", with_library()), 1, "HIP finds no AMD GPU"),
        ("TILERY_HIP_SIM_MEMORY=64 run gpu.vmfb --device=hip-sim", 1, "the GPU has no memory for a buffer"),
        ("TILERY_HIP_SIM_MEMORY=8 run gpu.vmfb --device=hip-sim", 1, "there is not enough memory on"),
        ("run gpu.vmfb --device=hip-sim://3", 1, "numbered from 0 to 2"),
        ("run gpu.vmfb --device=hip-sim://2", 1, "are for gfx942, and the simulator runs only gfx90a"),
        ("run model.mlir --device=hip-sim --target=gfx1100", 1, "are for gfx1100, and the simulator runs only gfx942"),
        ("run gpu.vmfb --device=local-task", 1, "it was compiled for a GPU"),
        ("run gpu.vmfb --device=local-task --device=hip-sim", 1, "and device 0 is the CPU"),
        ("run cpu.vmfb --device=hip-sim", 1, "it was compiled for the CPU"),
        ("run gpu.vmfb --no-native-code", 1, "a GPU runs only machine code"),
        ("run model.mlir --no-native-code --device=hip-sim", 1, "a GPU runs only machine code"),
        ("run gpu.vmfb --device=hip-sim --target=gfx942", 2, "--target cannot change a module that is compiled"),
        ("run cpu.vmfb --counters", 2, "only the simulator has counters"),
        ("run gpu.vmfb --device=hip-sim --counters-json=gpu.vmfb", 2, "gpu.vmfb"),
    ] {
        workspace.refuse(&format!("{line} {ADD}"), status, message);
    }
}

#[test]
fn the_simulators_report_of_a_wrong_kernel_reaches_the_user() {
    const S_WAITCNT: [u8; 2] = [0x8c, 0xbf];
    const S_NOP: [u8; 4] = [0, 0, 0x80, 0xbf];
    let workspace = workspace();
    let mut bytes = fs::read(workspace.path("gpu.vmfb")).unwrap();
    let start = bytes.windows(4).position(|magic| magic == b"\x7fELF").unwrap();
    bytes[start..].as_chunks_mut().0.iter_mut().filter(|word| word[2..] == S_WAITCNT).for_each(|word| *word = S_NOP);
    fs::write(workspace.path("hasty.vmfb"), bytes).unwrap();
    workspace.refuse(&format!("run hasty.vmfb {ADD} --device=hip-sim"), 1, "may be in flight; add s_waitcnt");
    workspace.refuse(&format!("{} run hasty.vmfb {ADD}", with_library()), 1, "may be in flight; add s_waitcnt");
    // As on hardware, the library tells of it only when the driver waits.
    for (blocking, teller) in [(0, "on the GPU: hipStreamSynchronize gave"), (1, ": hipModuleLaunchKernel gave")] {
        workspace.refuse(&format!("HIP_LAUNCH_BLOCKING={blocking} {} run hasty.vmfb {ADD}", with_library()), 1, teller);
    }
}

#[test]
fn state_moves_between_a_gpu_and_the_cpu() {
    let workspace = workspace();
    workspace.succeed(&format!("run gpu.vmfb {ADD} --device=hip-sim --repeat=2 --save-state=a.safetensors"));
    workspace.succeed(&format!("run model.mlir {ADD} --load-state=a.safetensors --save-state=b.safetensors"));
    let peek = workspace
        .tilery("run gpu.vmfb --parameters=step.irpa --function=peek --device=hip-sim --load-state=b.safetensors");
    assert_eq!(String::from_utf8_lossy(&peek.stderr), "=== total ===\n4xf32=61 122 183 244\n");
    assert_eq!(String::from_utf8_lossy(&peek.stdout), "output0: f32=244\n");
}

#[test]
fn counters_and_profiles_name_each_kernel() {
    let workspace = workspace();
    let output =
        workspace.tilery(&format!("run gpu.vmfb {ADD} --device=hip-sim --repeat=3 --counters --counters-json=c.json"));
    let kernels: Value = serde_json::from_slice(&fs::read(workspace.path("c.json")).unwrap()).unwrap();
    let (kernel, name) = (&kernels[0], kernels[0]["kernel"].as_str().unwrap());
    assert!(kernel["launches"] == 3 && kernel["global_bytes_written"] == 3 * 16, "{kernel}");
    assert!(String::from_utf8_lossy(&output.stderr).starts_with(&format!("{name} (simulated)\n  launches ")));

    let output = workspace.tilery(&format!("bench gpu.vmfb {ADD} --device=hip-sim --seconds=0 --profile --json"));
    assert!(String::from_utf8_lossy(&output.stderr).contains("the simulator's times"));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(report["gpu"]["simulated"] == true && report["dispatches"].to_string().contains(name), "{report}");
}
