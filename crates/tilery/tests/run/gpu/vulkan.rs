//! `--device=vulkan`, under the validation layers.

use super::ADD;
use super::vulkan_driver::altered;
use crate::Workspace;
use serde_json::Value;
use std::fs;

const VALIDATED: &str = "TILERY_VULKAN_VALIDATE=1";

/// With the module for Vulkan as `vulkan.vmfb`.
fn workspace() -> Workspace {
    let workspace = super::workspace();
    workspace.succeed("compile model.mlir --target=vulkan -o vulkan.vmfb");
    workspace
}

#[test]
fn a_model_or_module_runs_and_is_described() {
    let workspace = workspace();
    for line in [
        "run vulkan.vmfb",
        "run model.mlir --device=vulkan",
        "TILERY_VULKAN_STAGING=1 run vulkan.vmfb --device=vulkan://0",
    ] {
        let output = workspace.succeed(&format!("{VALIDATED} {line} {ADD} --repeat=3"));
        assert_eq!(output, "output0: 4xf32=61 122 183 244\n", "{line}");
    }
    let profile = workspace.succeed(&format!("{VALIDATED} bench vulkan.vmfb {ADD} --seconds=0 --profile"));
    assert!(profile.contains("(vulkan)") && profile.contains("add_dispatch_0"), "{profile}");
    assert!(workspace.succeed("doctor").contains("vulkan://0 is "));
    assert!(workspace.succeed("inspect vulkan.vmfb").contains(" threads, 0 B of workgroup memory"));
    let facts: Value = serde_json::from_str(&workspace.succeed("inspect vulkan.vmfb --json")).unwrap();
    let gpu = &facts["executables"][0]["gpu"];
    assert!(gpu["target"] == "vulkan" && gpu["kernels"][0]["bindings"].as_u64() >= Some(3), "{gpu}");
}

#[test]
fn what_cannot_run_is_refused_in_words() {
    let workspace = workspace();
    // No id can be below this bound, which only the validation layers check.
    let invalid = altered(&fs::read(workspace.path("vulkan.vmfb")).unwrap(), |_| true, 3, &[2]);
    fs::write(workspace.path("invalid.vmfb"), invalid).unwrap();
    for (line, message) in [
        ("TILERY_VULKAN=./absent.so run vulkan.vmfb", "TILERY_VULKAN names ./absent.so, which is no Vulkan loader"),
        ("VK_ICD_FILENAMES=absent.json VK_DRIVER_FILES=absent.json run vulkan.vmfb", "Vulkan finds no device"),
        ("run vulkan.vmfb --device=vulkan://99", "there is no vulkan://99"),
        ("run vulkan.vmfb --device=local-task", "compiled for a GPU"),
        ("run vulkan.vmfb --device=hip-sim", "compile it with --target=gfx942"),
        ("run gpu.vmfb --device=vulkan", "compile it with --target=vulkan"),
        ("run invalid.vmfb", "Vulkan's validation layers report"),
    ] {
        workspace.refuse(&format!("{VALIDATED} {line} {ADD}"), 1, message);
    }
}
