//! What a module with kernels for several targets says of them. Its own bytecode makes the choice.

use crate::cpu::{HOST_ARCHITECTURE, PORTABLE_ARCHITECTURE, UNASKED_BY_IREE, host_has};

/// The module attribute that lists the variants, in the order in which they are tried.
pub const VARIANTS_KEY: &str = "tilery.cpu.variants";
/// The module attribute that lists the target ids of its GPUs, with commas between them, in the order in which they are
/// tried. A module that also has kernels for CPUs lists those under [`VARIANTS_KEY`], even if there is only one.
pub const GPUS_KEY: &str = "tilery.gpu.targets";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variant<'a> {
    /// As `--target` spells it.
    pub name: &'a str,
    pub architecture: &'a str,
    pub features: Vec<&'a str>,
}

/// Each is `NAME:ARCHITECTURE:FEATURE,FEATURE`, and `;` parts them.
pub fn encode(variants: &[Variant]) -> String {
    let entry = |one: &Variant| format!("{}:{}:{}", one.name, one.architecture, one.features.join(","));
    variants.iter().map(entry).collect::<Vec<_>>().join(";")
}

/// Fields after the third are for later releases.
pub fn decode(text: &str) -> Vec<Variant<'_>> {
    let entries = text.split_terminator(';').map(|entry| {
        let mut fields = entry.split(':');
        let [name, architecture, features] = [(); 3].map(|()| fields.next().unwrap_or_default());
        Variant { name, architecture, features: features.split_terminator(',').collect() }
    });
    entries.collect()
}

impl Variant<'_> {
    pub fn is_portable(&self) -> bool {
        self.architecture == PORTABLE_ARCHITECTURE
    }

    /// What this CPU would need to run it: another architecture, or features. Empty if it fits.
    pub fn unmet_needs(&self) -> Vec<&str> {
        if self.is_portable() {
            return Vec::new();
        }
        if self.architecture != HOST_ARCHITECTURE {
            return vec![self.architecture];
        }
        let is_met = |feature: &str| host_has(feature).unwrap_or(UNASKED_BY_IREE.contains(&feature));
        self.features.iter().copied().filter(|feature| !is_met(feature)).collect()
    }

    /// Such as `x86-64-v4 needs avx512f`. `None` if it fits this CPU.
    pub fn misfit(&self) -> Option<String> {
        match &self.unmet_needs()[..] {
            [] => None,
            [first, _, _, _, ..] => Some(format!("{} needs {first} and more", self.name)),
            few => Some(format!("{} needs {}", self.name, few.join(", "))),
        }
    }
}

#[test]
fn the_list_keeps_its_format() {
    let text = "aarch64+dotprod:aarch64:dotprod,neon;x86-64:x86_64:";
    let first = Variant { name: "aarch64+dotprod", architecture: "aarch64", features: vec!["dotprod", "neon"] };
    assert_eq!(decode(text), [first, Variant { name: "x86-64", architecture: "x86_64", features: Vec::new() }]);
    assert_eq!(encode(&decode(text)), text);
}
