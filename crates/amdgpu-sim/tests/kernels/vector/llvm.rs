//! Instructions from and to text, by LLVM 19.

use crate::harness::{cpu_flag, tool};
use object::{Object, ObjectSection};
use tempfile::TempDir;
use tilery_amdgpu_sim::Arch;

/// Those that LLVM 19 knows.
pub const ARCHES: [Arch; 2] = [Arch::Gfx90a, Arch::Gfx942];

/// A folder with the file `object`.
fn object(arch: Arch, text: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("source"), text).unwrap();
    let arguments = ["-triple=amdgcn-amd-amdhsa", &cpu_flag(arch), "-filetype=obj", "source", "-o", "object"];
    tool("llvm-mc", &arguments, folder.path());
    folder
}

pub fn assemble(arch: Arch, text: &str) -> Vec<u32> {
    let bytes = std::fs::read(object(arch, text).path().join("object")).unwrap();
    let code = object::File::parse(&*bytes).unwrap().section_by_name(".text").unwrap().data().unwrap();
    code.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect()
}

/// The text and the length of the instruction that each pair of words starts with, if LLVM knows it.
pub fn disassemble(arch: Arch, candidates: &[[u32; 2]]) -> Vec<Option<(String, usize)>> {
    let text: String =
        candidates.iter().zip(0..).map(|([a, b], index)| format!("at{index}: .long {a}, {b}\n")).collect();
    let listing = tool("llvm-objdump", &["-d", &cpu_flag(arch), "object"], object(arch, &text).path());
    let instructions = listing.split(">:\n").skip(1).map(|part| {
        let (text, place) = part.lines().next()?.trim().split_once("//")?;
        let words = place.split_whitespace().filter(|word| word.len() == 8).count();
        (text.starts_with("v_") && !text.contains("/*")).then(|| (text.trim().to_string(), words))
    });
    instructions.collect()
}
