//! `tilery doctor`: what this machine has for compiling and running, and how to get the rest.

use super::Result;
use std::io::{self, Write};
use tilery_compiler::{Target, Tool};
use tilery_ir::Error;

pub fn execute() -> Result<()> {
    let (toolchain, host) = (tilery_compiler::toolchain(), Target::host());
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let mut out = io::stdout().lock();
    for (what, found) in [
        ("Tilery", env!("CARGO_PKG_VERSION").into()),
        ("LLVM", describe(&toolchain.llvm)),
        ("Linker", describe(&toolchain.linker)),
        ("CPU", format!("{} {}", host.architecture.name(), host.features.join(" "))),
        ("VMVX", "built in, with microkernels: --target=vmvx needs neither LLVM nor a linker".into()),
        ("Devices", format!("local-task (threads: {threads}), local-sync")),
        ("cuda", gpus("cuda")),
        ("cuda-sim", gpus("cuda-sim")),
        ("hip", gpus("hip")),
        ("hip-sim", gpus("hip-sim")),
        ("vulkan", gpus("vulkan")),
    ] {
        writeln!(out, "{what:8} {found}")?;
    }
    if toolchain.llvm.is_ok() && toolchain.linker.is_ok() {
        writeln!(out, "\nThis machine can compile models and run them.")?;
    } else {
        writeln!(out, "\nThis machine can run compiled modules, but compile models only with --target=vmvx.")?;
    }
    Ok(Error::all([toolchain.llvm.err(), toolchain.linker.err()].into_iter().flatten())?)
}

/// A machine without GPUs lacks nothing, so this is never an error.
fn gpus(device: &str) -> String {
    match tilery_runtime_gpu::list(device) {
        Ok(gpus) => {
            let lines = gpus.iter().enumerate().map(|(place, gpu)| format!("{device}://{place} is {gpu}"));
            lines.collect::<Vec<_>>().join("\n         ")
        }
        Err(error) => format!("none: {}", error.for_command_line().0),
    }
}

fn describe(tool: &Result<Tool, Error>) -> String {
    let Ok(Tool { path, version, origin }) = tool else { return "not found".into() };
    format!("{version} {} (found: {origin})", path.display()).trim_start().into()
}
