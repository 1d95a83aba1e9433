//! Builds code objects with LLVM 19's programs, and runs their kernels on one buffer.

use std::path::{Path, PathBuf};
use std::process::Command;
use tilery_amdgpu_sim::{Arch, Counters, Device, Error, Launch};

/// The words in the buffer of a kernel in assembly. Each starts as its own index.
pub const WORDS: u32 = 4096;
pub const S_NOP: u32 = 0xbf80_0000;

pub fn tool(name: &str, arguments: &[&str], folder: &Path) -> String {
    let linker = std::env::var_os("LLD_19").map_or("/usr/lib/llvm-19/bin/ld.lld".into(), PathBuf::from);
    let program = linker.with_file_name(name);
    let output = Command::new(&program).args(arguments).current_dir(folder).output();
    let output = output.unwrap_or_else(|error| panic!("{}: {error}; install llvm-19 and lld-19", program.display()));
    assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// LLVM 19 lacks gfx950, which runs gfx942's code.
pub fn cpu_flag(arch: Arch) -> String {
    format!("--mcpu={}", arch.min(Arch::Gfx942).name())
}

fn build(program: &str, flags: &[&str], source: &str, arch: Arch) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("source"), source).unwrap();
    tool(program, &[flags, &[&cpu_flag(arch), "-filetype=obj", "source", "-o", "object"]].concat(), folder.path());
    tool("ld.lld", &["-shared", "object", "-o", "linked"], folder.path());
    let mut hsaco = std::fs::read(folder.path().join("linked")).unwrap();
    if arch == Arch::Gfx950 {
        // The processor, in the flags of the ELF header.
        hsaco[48] = 0x4f;
    }
    hsaco
}

pub fn compile(arch: Arch, flags: &[&str], ir: &str) -> Vec<u8> {
    build("llc", &[&["-mtriple=amdgcn-amd-amdhsa"], flags].concat(), ir, arch)
}

/// A kernel for each body, with 4096 bytes of LDS and 64 of scratch. A body starts with the buffer in s[4:5], the
/// workgroup's id in s2, the thread's in v0, and four times that in v1.
pub fn assemble(arch: Arch, bodies: &[impl AsRef<str>]) -> Vec<u8> {
    let (mut source, mut metadata) = (String::new(), String::new());
    for (index, body) in bodies.iter().enumerate() {
        let (name, body) = (format!("k{index}"), body.as_ref().replace(';', "\n"));
        source += &format!(
            ".text\n.globl {name}\n.protected {name}\n.p2align 8\n.type {name},@function\n{name}:
            s_load_dwordx2 s[4:5], s[0:1], 0\nv_lshlrev_b32 v1, 2, v0\ns_waitcnt lgkmcnt(0)\n{body}\ns_endpgm
            .size {name}, .-{name}\n.rodata\n.p2align 6\n.amdhsa_kernel {name}
            .amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_next_free_vgpr 40\n.amdhsa_next_free_sgpr 40
            .amdhsa_accum_offset 32\n.amdhsa_group_segment_fixed_size 4096\n.amdhsa_private_segment_fixed_size 64
            .end_amdhsa_kernel\n"
        );
        metadata += &format!(
            "  - {{ .name: {name}, .symbol: {name}.kd, .kernarg_segment_size: 8, .kernarg_segment_align: 8, \
             .group_segment_fixed_size: 4096, .private_segment_fixed_size: 64, .wavefront_size: 64, .sgpr_count: 40, \
             .vgpr_count: 40, .max_flat_workgroup_size: 1024, .args: [{{ .offset: 0, .size: 8, .value_kind: by_value }}] }}\n"
        );
    }
    source += &format!(
        ".amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.kernels:\n{metadata}...\n.end_amdgpu_metadata\n"
    );
    build("llvm-mc", &["-triple=amdgcn-amd-amdhsa"], &source, arch)
}

/// The buffer afterwards, and the counters.
pub type Outcome = Result<(Vec<u32>, Counters), Error>;

/// Runs the kernel `name`, whose first argument is a buffer with these words.
pub fn run(hsaco: &[u8], name: &str, words: &[u32], adjust: impl Fn(&mut Launch)) -> Outcome {
    let device = Device::new();
    let kernel = device.load(hsaco)?.kernel(name).unwrap();
    let mut bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let buffer = device.allocate(bytes.len() as u64)?;
    device.write(buffer, &bytes)?;
    let arguments = buffer.to_le_bytes();
    let mut launch = Launch::new([1; 3], [64, 1, 1], &arguments);
    adjust(&mut launch);
    let counters = device.launch(&kernel, &launch)?;
    device.read(buffer, &mut bytes)?;
    Ok((bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect(), counters))
}

pub fn indices() -> Vec<u32> {
    (0..WORDS).collect()
}

/// Runs each body as one workgroup.
pub fn run_each(arch: Arch, threads: u32, bodies: &[impl AsRef<str>]) -> Vec<Outcome> {
    let hsaco = assemble(arch, bodies);
    (0..bodies.len())
        .map(|index| run(&hsaco, &format!("k{index}"), &indices(), |launch| launch.block[0] = threads))
        .collect()
}

/// The same scattered words on every run.
pub fn noise(count: usize, seed: u64) -> Vec<u32> {
    let next = |state: &u64| Some(state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407));
    std::iter::successors(Some(seed), next).skip(2).take(count).map(|state| (state >> 32) as u32).collect()
}
