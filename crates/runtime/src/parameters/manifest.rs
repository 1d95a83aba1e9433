//! What a module says of the parameters that it uses.

use super::entry::Name;
use crate::error::{Result, error};
use tilery_abi::module::Attributes;
use tilery_abi::parameters::MANIFEST_PREFIX;
use tilery_parameters::Need;

/// Empty for IREE's modules.
pub struct Manifest(pub(super) Vec<Need>);

impl Manifest {
    pub fn read(attributes: &Attributes) -> Result<Self> {
        let number = |key: &str| key.strip_prefix(MANIFEST_PREFIX)?.parse::<usize>().ok();
        let mut lines: Vec<(usize, &String)> = Vec::new();
        // They come nearly in order, and a sort would add much code to the runtime.
        for line in attributes.iter().filter_map(|(key, text)| Some((number(key)?, text))) {
            lines.insert(lines.partition_point(|earlier| earlier.0 <= line.0), line);
        }
        let need = |(number, text): (usize, &String)| {
            Need::parse(text).ok_or_else(|| error!("its attribute {MANIFEST_PREFIX}{number} describes no parameter"))
        };
        lines.into_iter().map(need).collect::<Result<_>>().map(Self)
    }
}

impl<'a> Name<'a> {
    pub fn of(need: &'a Need) -> Self {
        Self { scope: &need.scope, key: &need.key }
    }
}
