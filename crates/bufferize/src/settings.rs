//! The pass's options, which have MLIR's names.

use std::str::FromStr;
use tilery_dialects::memref::layout::{fully_dynamic_type, identity_type};
use tilery_ir::{Error, Result, Type};
use tilery_passes::Options;

pub(crate) const NAMES: &[&str] = &[
    "allow-return-allocs-from-loops",
    "allow-unknown-ops",
    "buffer-alignment",
    "bufferize-function-boundaries",
    "copy-before-write",
    "dialect-filter",
    "function-boundary-type-conversion",
    "no-analysis-func-filter",
    "test-analysis-only",
    "unknown-type-conversion",
];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LayoutChoice {
    /// The most exact layout for a result, and any layout elsewhere.
    Inferred,
    Identity,
    FullyDynamic,
}

impl FromStr for LayoutChoice {
    type Err = ();

    fn from_str(word: &str) -> Result<Self, ()> {
        match word {
            "infer-layout-map" => Ok(Self::Inferred),
            "identity-layout-map" => Ok(Self::Identity),
            "fully-dynamic-layout-map" => Ok(Self::FullyDynamic),
            _ => Err(()),
        }
    }
}

impl LayoutChoice {
    /// The type of a buffer for `tensor` that comes from elsewhere.
    pub fn of_unknown(self, tensor: &Type) -> Type {
        if self == Self::Identity { identity_type(tensor) } else { fully_dynamic_type(tensor) }
    }
}

pub(crate) struct Settings {
    pub allows_unknown_ops: bool,
    /// 0 for none.
    pub alignment: i64,
    pub converts_signatures: bool,
    pub only_analyzes: bool,
    pub signature_layout: LayoutChoice,
    pub unknown_layout: LayoutChoice,
    always_copies: bool,
    copying_functions: String,
    dialects: String,
}

impl Settings {
    pub fn read(options: &Options) -> Result<Self> {
        let flag =
            |name| options.get(name, false).or_else(|error| options.get(name, 0u8).map(|bit| bit != 0).or(Err(error)));
        let layout = |name, default| {
            let help = "its values: infer-layout-map, identity-layout-map, fully-dynamic-layout-map";
            options.get(name, default).map_err(|error| error.help(help))
        };
        // Loops may always yield new buffers.
        flag("allow-return-allocs-from-loops")?;
        let settings = Self {
            allows_unknown_ops: flag("allow-unknown-ops")?,
            alignment: options.get("buffer-alignment", 64u32)?.into(),
            converts_signatures: flag("bufferize-function-boundaries")?,
            only_analyzes: flag("test-analysis-only")?,
            signature_layout: layout("function-boundary-type-conversion", LayoutChoice::Inferred)?,
            unknown_layout: layout("unknown-type-conversion", LayoutChoice::FullyDynamic)?,
            always_copies: flag("copy-before-write")?,
            copying_functions: options.get("no-analysis-func-filter", String::new())?,
            dialects: options.get("dialect-filter", String::new())?,
        };
        if settings.alignment.count_ones() > 1 {
            return Err(Error::new("the option buffer-alignment must be a power of two, or 0 for none"));
        }
        if settings.always_copies && settings.only_analyzes {
            return Err(Error::new("copy-before-write skips the analysis that test-analysis-only shows")
                .help("give one of them"));
        }
        Ok(Self { converts_signatures: settings.converts_signatures && settings.covers("func"), ..settings })
    }

    /// Whether the dialect's ops are to be bufferized.
    pub fn covers(&self, dialect: &str) -> bool {
        self.dialects.is_empty() || self.dialects.split(',').any(|listed| listed == dialect)
    }

    pub fn copies_before_writes_in(&self, function: Option<&str>) -> bool {
        self.always_copies || self.copying_functions.split(',').any(|listed| Some(listed) == function)
    }
}
