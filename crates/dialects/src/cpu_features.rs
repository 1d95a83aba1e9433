//! Which CPU features build on which, so that a target that contradicts itself is refused before LLVM sees it.

use crate::target::Target;
use tilery_ir::{Error, Result};

/// Each feature, and those that LLVM turns on with it.
const BUILDS_ON: &[(&[&str], &[&str])] = &[
    (&["sse2"], &["sse"]),
    (&["sse3"], &["sse2"]),
    (&["ssse3"], &["sse3"]),
    (&["sse4.1"], &["ssse3"]),
    (&["sse4.2"], &["sse4.1"]),
    (&["avx"], &["sse4.2"]),
    (&["avx2", "fma", "f16c"], &["avx"]),
    (&["avxvnni"], &["avx2"]),
    (&["avx512f"], &["avx2", "fma", "f16c"]),
    (&["avx512cd", "avx512bw", "avx512dq", "avx512vl", "avx512vnni"], &["avx512f"]),
    (&["avx512vbmi", "avx512bf16", "avx512fp16"], &["avx512bw"]),
    (&["neon", "fullfp16"], &["fp-armv8"]),
    (&["dotprod", "i8mm", "bf16"], &["neon"]),
    (&["fp16fml"], &["fullfp16", "neon"]),
    (&["sve"], &["fullfp16"]),
    (&["sve2"], &["sve"]),
    (&["zvl512b"], &["zvl256b"]),
    (&["zvl1024b"], &["zvl512b"]),
];

fn needs(feature: &str, other: &str) -> bool {
    let mut bases = BUILDS_ON.iter().filter(|(features, _)| features.contains(&feature)).flat_map(|(_, bases)| *bases);
    bases.any(|&base| base == other || needs(base, other))
}

impl Target {
    /// Refuses a feature that needs one of those that were taken away, and a length of vectors without vectors.
    pub fn check_features<'a>(&self, removed: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let among = |test: &dyn Fn(&str) -> bool| {
            let found: Vec<&str> = self.features.iter().map(String::as_str).filter(|feature| test(feature)).collect();
            (!found.is_empty()).then(|| found.join(", "))
        };
        let mut absent = removed.into_iter().filter(|feature| !self.has(feature));
        let lost = absent.find_map(|gone| Some((gone, among(&|feature| needs(feature, gone))?)));
        let has_vectors = among(&|feature| feature == "v" || feature.starts_with("zve")).is_some();
        let lengths = among(&|feature| feature.starts_with("zvl") && !has_vectors);
        let Some((gone, kept)) = lost.or(lengths.map(|lengths| ("v", lengths))) else { return Ok(()) };
        let error = Error::new(format!("the target lacks the feature {gone}, without which it cannot have {kept}"));
        Err(error.help(format!("give it {gone}, or leave out {kept} too")))
    }
}
