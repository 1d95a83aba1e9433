//! What `inspect` says of an executable for a GPU.

use serde_json::{Value, json};
use tilery_runtime_gpu::amd::{Executable, Export};
use tilery_runtime_gpu::{nvidia, vulkan};

/// `None` unless the bytes are one that can be read.
pub fn facts(bytes: &[u8]) -> Option<Value> {
    amd_facts(bytes).or_else(|| vulkan_facts(bytes)).or_else(|| nvidia_facts(bytes))
}

fn nvidia_facts(bytes: &[u8]) -> Option<Value> {
    let executable = nvidia::Executable::read(bytes).ok()?;
    let kernel = |(export, entry): &(Export, nvidia::Entry)| {
        json!({
            "name": export.kernel.name,
            "workgroup_size": export.workgroup_size,
            "bindings": export.kernel.writes.len(),
            "constants": export.kernel.constants,
            "workgroup_memory_size": entry.static_shared_bytes.saturating_add(export.dynamic_bytes.into()),
            "dynamic_shared_size": export.dynamic_bytes,
            "ptx_version": executable.images[export.image].version,
        })
    };
    let kernels = Value::from_iter(executable.exports.iter().map(kernel));
    Some(json!({"container": "cuda", "target": executable.target(), "kernels": kernels}))
}

fn vulkan_facts(bytes: &[u8]) -> Option<Value> {
    let executable = vulkan::Executable::read(bytes).ok()?;
    let kernel = |export: &vulkan::Export| {
        json!({
            "name": export.kernel.name,
            "workgroup_size": export.workgroup_size,
            "bindings": export.kernel.writes.len(),
            "constants": export.kernel.constants,
            "workgroup_memory_size": executable.shaders[export.shader].workgroup_bytes,
        })
    };
    let kernels = Value::from_iter(executable.exports.iter().map(kernel));
    Some(json!({"container": "vulkan", "target": "vulkan", "kernels": kernels}))
}

fn amd_facts(bytes: &[u8]) -> Option<Value> {
    let executable = Executable::read(bytes).ok()?;
    let kernel = |export: &Export| {
        let resources = executable.resources(export);
        json!({
            "name": export.kernel.name,
            "workgroup_size": export.workgroup_size,
            "bindings": export.kernel.writes.len(),
            "constants": export.kernel.constants,
            "vgprs": resources.map(|all| all.vgprs),
            "sgprs": resources.map(|all| all.sgprs),
            "spilled_registers": resources.map(|all| all.spilled_registers),
            "lds_size": resources.map(|all| all.lds_bytes),
            "scratch_size": resources.map(|all| all.scratch_bytes),
        })
    };
    let kernels = Value::from_iter(executable.exports.iter().map(kernel));
    Some(json!({"container": executable.container, "target": executable.target(), "kernels": kernels}))
}

/// One for each kernel of the facts of a module's executables.
pub fn lines(executables: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    for gpu in executables.as_array().into_iter().flatten().map(|executable| &executable["gpu"]) {
        for kernel in gpu["kernels"].as_array().into_iter().flatten() {
            let (name, target) = (kernel["name"].as_str().unwrap_or_default(), gpu["target"].as_str());
            let [x, y, z] = [0, 1, 2].map(|axis| &kernel["workgroup_size"][axis]);
            let [vgprs, sgprs, spilled, lds] =
                ["vgprs", "sgprs", "spilled_registers", "lds_size"].map(|key| &kernel[key]);
            let resources = match kernel.get("workgroup_memory_size") {
                Some(bytes) => Some(format!(", {bytes} B of workgroup memory")),
                None => target.map(|_| format!(", {vgprs} VGPRs, {sgprs} SGPRs, {spilled} spilled, {lds} B of LDS")),
            };
            let target = target.unwrap_or("SPIR-V");
            lines.push(format!("{name}: {target}, {x}x{y}x{z} threads{}", resources.unwrap_or_default()));
        }
    }
    lines
}
