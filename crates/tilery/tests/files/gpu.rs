//! Which of the programs and cases also run on a simulated GPU, or on Vulkan.

use crate::{Outcome, succeed};
use std::fs;
use std::path::Path;
use std::process::Command;
use tilery_compiler::Gpu;

/// Each chip, with the starts of the paths that every test run gives it.
const USUAL: &[(&str, &[&str])] = &[
    (
        "gfx942",
        &[
            "cases/kernels/",
            "cases/narrow-products/",
            "cases/onnx/encoder/",
            "execute/counted-while.mlir",
            "execute/degenerate-tensors.mlir",
            "execute/host-control-flow.mlir",
            "execute/masked-attention.mlir",
            "execute/reduction_ranges.mlir",
            "execute/small-loops.mlir",
            "execute/structured.mlir",
            "execute/tensor-globals.mlir",
        ],
    ),
    ("gfx950", &["cases/kernels/matmul-f16/", "cases/kernels/matmul-i8/", "cases/kernels/softmax/"]),
    ("gfx90a", &["cases/kernels/matmul-bf16/", "cases/kernels/matmul-i8/", "cases/kernels/layernorm/"]),
    (
        "sm_80",
        &[
            "cases/kernels/argmax-ties/",
            "cases/kernels/conv-3x3-stride2/",
            "cases/kernels/gather-rows/",
            "cases/kernels/layernorm/",
            "cases/kernels/matmul-batched-dynamic/",
            "cases/kernels/matmul-f16/",
            "cases/kernels/transpose-sum/",
            "execute/counted-while.mlir",
        ],
    ),
    ("sm_90", &["cases/kernels/matmul-bf16/", "cases/kernels/matmul-i8/", "cases/kernels/softmax/"]),
    (
        "vulkan",
        &[
            "cases/kernels/argmax-ties/",
            "cases/kernels/conv-3x3-stride2/",
            "cases/kernels/layernorm/",
            "cases/kernels/matmul-batched-dynamic/",
            "cases/kernels/matmul-f16/",
            "cases/kernels/matmul-i8/",
            "cases/kernels/softmax/",
            "execute/counted-while.mlir",
        ],
    ),
    // Beside a CPU, a GPU gets Winograd transforms and the panels of quantized weights.
    ("vulkan,x86-64-v3", &["cases/onnx/image-layers/", "cases/onnx/packed-weights/"]),
];

pub fn chips_for(relative: &Path) -> impl Iterator<Item = &'static str> {
    let is_listed = |starts: &[&str]| starts.iter().any(|start| relative.starts_with(start));
    USUAL.iter().filter(move |(_, starts)| is_listed(starts)).map(|(chip, _)| *chip)
}

/// The first GPU that these arguments of `tilery compile` name.
pub fn named_in(arguments: &[String]) -> Option<Gpu> {
    let lists = arguments.iter().filter_map(|word| Some(word.split_once("target=")?.1));
    lists.flat_map(|list| list.split(',')).find_map(Gpu::named)
}

pub fn is_lavapipe_first(folder: &Path) -> Outcome<bool> {
    Ok(succeed(folder, &["doctor".into()], "")?.contains("vulkan://0 is llvmpipe"))
}

/// Holds each `.spv` file of a folder to Vulkan's rules. A program without kernels leaves no folder.
pub fn validate_shaders(folder: &Path) -> Outcome {
    for entry in fs::read_dir(folder).into_iter().flatten() {
        let shader = entry?.path();
        if shader.extension().is_some_and(|extension| extension == "spv") {
            let output = Command::new("spirv-val").args(["--target-env", "vulkan1.2"]).arg(&shader).output();
            let output = output.map_err(|why| format!("spirv-val cannot be run ({why}); install spirv-tools"))?;
            if !output.status.success() || !output.stderr.is_empty() {
                return Err(format!("{}: {}", shader.display(), String::from_utf8_lossy(&output.stderr)).into());
            }
        }
    }
    Ok(())
}

/// The simulator of its maker, or Vulkan's first device.
pub fn device_for(gpu: &Gpu) -> &'static str {
    match gpu {
        _ if gpu.is_vulkan() => "vulkan",
        _ if gpu.is_cuda() => "cuda-sim",
        _ => "hip-sim",
    }
}

/// Whether the chip is newer than the LLVM in use.
pub fn is_too_new(gpu: &Gpu, folder: &Path) -> Outcome<bool> {
    let is_oldest = |line: &str| line.strip_prefix("LLVM").is_some_and(|rest| rest.trim_start().starts_with("19."));
    Ok(gpu.arch() == "gfx950" && succeed(folder, &["doctor".into()], "")?.lines().any(is_oldest))
}
