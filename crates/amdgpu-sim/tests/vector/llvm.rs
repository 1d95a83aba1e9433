//! The programs of LLVM 19.

use object::{Object, ObjectSection};
use std::path::PathBuf;
use std::process::Command;
use tilery_amdgpu_sim::Arch;

/// Those that LLVM 19 knows.
pub const ARCHES: [Arch; 2] = [Arch::Gfx90a, Arch::Gfx942];

/// Runs a program that lies beside the linker on one file, and returns what it prints.
pub fn run(program: &str, arguments: &[&str], input: &[u8]) -> Vec<u8> {
    let linker = std::env::var_os("LLD_19").map_or("/usr/lib/llvm-19/bin/ld.lld".into(), PathBuf::from);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    let output = Command::new(linker.with_file_name(program)).args(arguments).arg(file.path()).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {program} of LLVM 19: {error}"));
    assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn object(arch: Arch, text: &str) -> Vec<u8> {
    run("llvm-mc", &["-triple=amdgcn-amd-amdhsa", "-mcpu", arch.name(), "-filetype=obj"], text.as_bytes())
}

pub fn assemble(arch: Arch, text: &str) -> Vec<u32> {
    let bytes = object(arch, text);
    let code = object::File::parse(&*bytes).unwrap().section_by_name(".text").unwrap().data().unwrap();
    code.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect()
}

/// The text and the length of the instruction that each pair of words starts with, if LLVM knows it.
pub fn disassemble(arch: Arch, candidates: &[[u32; 2]]) -> Vec<Option<(String, usize)>> {
    let text: String =
        candidates.iter().zip(0..).map(|([a, b], index)| format!("at{index}: .long {a}, {b}\n")).collect();
    let listing = run("llvm-objdump", &["-d", &format!("--mcpu={}", arch.name())], &object(arch, &text));
    let listing = String::from_utf8(listing).unwrap();
    let instructions = listing.split(">:\n").skip(1).map(|part| {
        let (text, place) = part.lines().next()?.trim().split_once("//")?;
        let words = place.split_whitespace().filter(|word| word.len() == 8).count();
        (text.starts_with("v_") && !text.contains("/*")).then(|| (text.trim().to_string(), words))
    });
    instructions.collect()
}

pub fn compile(arch: Arch, module: &str) -> Vec<u8> {
    let object =
        run("llc", &["-mtriple=amdgcn-amd-amdhsa", "-mcpu", arch.name(), "-filetype=obj", "-o=-"], module.as_bytes());
    run("ld.lld", &["-shared", "-o", "-"], &object)
}
