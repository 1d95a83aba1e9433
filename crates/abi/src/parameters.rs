//! The `io_parameters` module as bytecode sees it, and what a module records about its parameters.
//!
//! Each function takes three buffers: a table of keys, each an offset and a length (`u32`) in the second, and for each
//! key a span of three `u64`: the offset in the parameter, the offset in the buffer, and the length.

/// The version of the `io_parameters` module that the runtime provides.
pub const VERSION: u32 = 0;

/// A function of the `io_parameters` module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    /// Gives a list of buffers. One that is asked for with [`crate::hal::USAGE_IMMUTABLE`] may be the file's own bytes.
    Load,
    Gather,
    Scatter,
}

impl Function {
    /// With the leading `io_parameters.`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Load => "io_parameters.load",
            Self::Gather => "io_parameters.gather",
            Self::Scatter => "io_parameters.scatter",
        }
    }

    pub const fn signature(self) -> &'static str {
        match self {
            Self::Load => "0rIrrrIiirrr_r",
            Self::Gather | Self::Scatter => "0rIrrrrrrr_v",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        [Self::Load, Self::Gather, Self::Scatter].into_iter().find(|function| function.name() == name)
    }
}

/// With a number after it, the key of a module attribute that lists one parameter. Its value is `read` or `write`, a
/// type, the scope and the parameter's key, with tabs between. The type is as in `?x576xf32`. For a part of the
/// parameter it is as in `*xf32`, or empty.
pub const MANIFEST_PREFIX: &str = "tilery.parameter.";

/// In a function's reflection, says that `__init` calls it once, that it gives the same values in every context, and
/// that its only effect is to store them to globals that nothing else stores to and whose bytes never change.
pub const SHARED_KEY: &str = "tilery.shared";
