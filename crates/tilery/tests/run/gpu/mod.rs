//! GPU devices, as the simulator and lavapipe give them.

mod choice;
mod command_line;
mod cuda;
mod library;
mod vulkan;
mod vulkan_driver;

use crate::Workspace;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::sync::LazyLock;
use tempfile::TempDir;

const ADD: &str = "--parameters=step.irpa --function=add --input=4xf32=2";
const ONCE: &str = "output0: 4xf32=21 42 63 84\n";

/// Has a driver load its stand-in, which Cargo builds beside the tests.
fn stand_in(variable: &str, library: &str) -> String {
    let path = std::env::current_exe().unwrap().with_file_name(format!("{DLL_PREFIX}{library}{DLL_SUFFIX}"));
    format!("{variable}={}", shlex::try_quote(path.to_str().unwrap()).unwrap())
}

/// With the model as `model.mlir`, its parameter as `step.irpa`, and the module for gfx942 as `gpu.vmfb`.
fn workspace() -> Workspace {
    static FILES: LazyLock<[(&str, Vec<u8>); 3]> = LazyLock::new(|| {
        let workspace = Workspace(TempDir::new().unwrap());
        fs::write(workspace.path("model.mlir"), include_str!("model.mlir")).unwrap();
        workspace.succeed("params create -o step.irpa 'step=4xf32=10 20 30 40'");
        workspace.succeed("compile model.mlir --target=gfx942 -o gpu.vmfb");
        ["model.mlir", "step.irpa", "gpu.vmfb"].map(|name| (name, fs::read(workspace.path(name)).unwrap()))
    });
    let workspace = Workspace(TempDir::new().unwrap());
    FILES.iter().for_each(|(name, bytes)| fs::write(workspace.path(name), bytes).unwrap());
    workspace
}
