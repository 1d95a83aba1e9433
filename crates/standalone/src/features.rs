//! How C asks a CPU for its features.

use tilery_dialects::target::{Architecture, Target};

/// The arguments of `tilery_cpu_has`: a leaf of `cpuid` and its part, a register, a bit, and bits of XCR0.
const X86_64: &[(&str, &str)] = &[
    ("sse", "1, 0, 3, 25, 0"),
    ("sse2", "1, 0, 3, 26, 0"),
    ("sse3", "1, 0, 2, 0, 0"),
    ("ssse3", "1, 0, 2, 9, 0"),
    ("sse4.1", "1, 0, 2, 19, 0"),
    ("sse4.2", "1, 0, 2, 20, 0"),
    ("popcnt", "1, 0, 2, 23, 0"),
    ("cx16", "1, 0, 2, 13, 0"),
    ("avx", "1, 0, 2, 28, 0x06"),
    ("avx2", "7, 0, 1, 5, 0x06"),
    ("fma", "1, 0, 2, 12, 0x06"),
    ("f16c", "1, 0, 2, 29, 0x06"),
    ("bmi", "7, 0, 1, 3, 0"),
    ("bmi2", "7, 0, 1, 8, 0"),
    ("lzcnt", "0x80000001u, 0, 2, 5, 0"),
    ("movbe", "1, 0, 2, 22, 0"),
    ("xsave", "1, 0, 2, 26, 0"),
    ("avxvnni", "7, 1, 0, 4, 0x06"),
    ("avx512f", "7, 0, 1, 16, 0xE6"),
    ("avx512cd", "7, 0, 1, 28, 0xE6"),
    ("avx512bw", "7, 0, 1, 30, 0xE6"),
    ("avx512dq", "7, 0, 1, 17, 0xE6"),
    ("avx512vl", "7, 0, 1, 31, 0xE6"),
    ("avx512vnni", "7, 0, 2, 11, 0xE6"),
    ("avx512vbmi", "7, 0, 2, 1, 0xE6"),
    ("avx512bf16", "7, 1, 0, 5, 0xE6"),
    ("avx512fp16", "7, 0, 3, 23, 0xE6"),
];

/// Which of Linux's two words of capabilities, and a bit.
const AARCH64: &[(&str, &str)] = &[
    ("neon", "1, 1"),
    ("fp-armv8", "1, 0"),
    ("fullfp16", "1, 10"),
    ("fp16fml", "1, 23"),
    ("dotprod", "1, 20"),
    ("i8mm", "2, 13"),
    ("bf16", "2, 14"),
    ("lse", "1, 8"),
    ("sve", "1, 22"),
    ("sve2", "2, 1"),
];

/// The fewest bytes in a vector register.
const RISCV64: &[(&str, &str)] = &[("v", "16"), ("zvl256b", "32"), ("zvl512b", "64"), ("zvl1024b", "128")];

/// What the preprocessor of a compiler for the architecture holds true.
pub(crate) fn condition(architecture: Architecture) -> String {
    match architecture {
        Architecture::RiscV64 => "(defined(__riscv) && __riscv_xlen == 64)".into(),
        other => format!("defined(__{}__)", other.name()),
    }
}

/// Statements that return a failure on a CPU that cannot run the kernels.
pub(crate) fn checks(target: &Target) -> String {
    let known = match target.architecture {
        Architecture::Vmvx | Architecture::AmdGpu | Architecture::Spirv | Architecture::Nvptx => &[],
        Architecture::X86_64 => X86_64,
        Architecture::AArch64 => AARCH64,
        Architecture::RiscV64 => RISCV64,
    };
    let check = |(name, query): &(&str, &str)| {
        let message = format!("this CPU lacks {name}: compile the model with another --target");
        format!("  if (!tilery_cpu_has({query}))\n    return tilery_failure(TILERY_NOT_FOUND, \"{message}\");\n")
    };
    known.iter().filter(|(name, _)| target.has(name)).map(check).collect()
}

#[test]
fn c_can_ask_for_every_feature_that_a_module_may_require() {
    let names = |table: &[(&'static str, &str)]| table.iter().map(|row| row.0).collect::<Vec<_>>();
    assert_eq!(names(X86_64), tilery_abi::cpu::X86_64_FEATURES);
    assert_eq!(names(AARCH64), tilery_abi::cpu::AARCH64_FEATURES);
    assert_eq!(names(RISCV64), tilery_abi::cpu::RISCV64_FEATURES);
}
