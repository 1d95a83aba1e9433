//! The CPU features that a module may require, under LLVM's names, and which of them this machine has.

/// This machine's architecture as modules record it: `x86_64`, `aarch64`, `riscv64`.
pub const HOST_ARCHITECTURE: &str = std::env::consts::ARCH;

/// Rust spells some features differently, so each row is LLVM's name, then Rust's.
macro_rules! features {
    ($list:ident, $arch:literal, $detected:ident, $($llvm:literal $rust:tt,)*) => {
        #[doc = concat!("The features that we know for `", $arch, "`.")]
        pub const $list: &[&str] = &[$($llvm),*];

        /// The known features that this CPU and its operating system support, without a leading `+`.
        #[cfg(target_arch = $arch)]
        pub fn host_features() -> Vec<&'static str> {
            let all = [$(($llvm, std::arch::$detected!($rust))),*];
            all.into_iter().filter(|row| row.1).map(|row| row.0).collect()
        }
    };
}

features! {
    X86_64_FEATURES, "x86_64", is_x86_feature_detected,
    "sse" "sse", "sse2" "sse2", "sse3" "sse3", "ssse3" "ssse3", "sse4.1" "sse4.1", "sse4.2" "sse4.2",
    "popcnt" "popcnt", "cx16" "cmpxchg16b", "avx" "avx", "avx2" "avx2", "fma" "fma", "f16c" "f16c",
    "bmi" "bmi1", "bmi2" "bmi2", "lzcnt" "lzcnt", "movbe" "movbe", "xsave" "xsave", "avxvnni" "avxvnni",
    "avx512f" "avx512f", "avx512cd" "avx512cd", "avx512bw" "avx512bw", "avx512dq" "avx512dq", "avx512vl" "avx512vl",
    "avx512vnni" "avx512vnni", "avx512vbmi" "avx512vbmi", "avx512bf16" "avx512bf16", "avx512fp16" "avx512fp16",
}

features! {
    AARCH64_FEATURES, "aarch64", is_aarch64_feature_detected,
    "neon" "neon", "fp-armv8" "fp", "fullfp16" "fp16", "fp16fml" "fhm", "dotprod" "dotprod", "i8mm" "i8mm",
    "bf16" "bf16", "lse" "lse", "sve" "sve", "sve2" "sve2",
}

/// No features are known for this architecture.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
pub fn host_features() -> Vec<&'static str> {
    Vec::new()
}
