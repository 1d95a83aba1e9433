//! The CPU features that a module may require, under LLVM's names, and which of them this machine has.

/// This machine's architecture as modules record it: `x86_64`, `aarch64`, `riscv64`.
pub const HOST_ARCHITECTURE: &str = std::env::consts::ARCH;

/// What stands for the architecture of code that is interpreted, and so runs on any.
pub const PORTABLE_ARCHITECTURE: &str = "vmvx";

/// The category of device queries whose keys are features.
pub const QUERY_CATEGORY: &str = "hal.cpu";

/// Features that IREE's runtime cannot be asked for. They are taken for granted there, since every CPU with the
/// other features of a named target has them.
pub const UNASKED_BY_IREE: &[&str] =
    &["sse", "sse2", "popcnt", "cx16", "bmi", "bmi2", "lzcnt", "movbe", "xsave", "neon"];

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

/// The features that we know beyond RV64GC: vectors, and the fewest bits in one.
pub const RISCV64_FEATURES: &[&str] = &["v", "zvl256b", "zvl512b", "zvl1024b"];

/// The known features that this CPU and Linux support. Stable Rust cannot detect them.
#[cfg(all(target_arch = "riscv64", target_os = "linux"))]
#[allow(unsafe_code)]
pub fn host_features() -> Vec<&'static str> {
    const AT_HWCAP: u64 = 16;
    unsafe extern "C" {
        safe fn getauxval(kind: u64) -> u64;
    }
    if (getauxval(AT_HWCAP) >> (b'v' - b'a')) & 1 == 0 {
        return Vec::new();
    }
    let bytes: usize;
    // SAFETY: this only reads `vlenb`, which a CPU with vectors has.
    unsafe { std::arch::asm!("csrr {}, 0xC22", out(reg) bytes, options(nomem, nostack)) };
    RISCV64_FEATURES.iter().zip([16, 32, 64, 128]).filter(|&(_, least)| bytes >= least).map(|(name, _)| *name).collect()
}

/// No features are known for this architecture.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64", all(target_arch = "riscv64", target_os = "linux"))))]
pub fn host_features() -> Vec<&'static str> {
    Vec::new()
}

pub fn features_of(architecture: &str) -> &'static [&'static str] {
    match architecture {
        "x86_64" => X86_64_FEATURES,
        "aarch64" => AARCH64_FEATURES,
        "riscv64" => RISCV64_FEATURES,
        PORTABLE_ARCHITECTURE => &["microkernels"],
        _ => &[],
    }
}

/// Whether this CPU has a feature; `None` if we cannot tell.
pub fn host_has(feature: &str) -> Option<bool> {
    features_of(HOST_ARCHITECTURE).contains(&feature).then(|| host_features().contains(&feature))
}
