//! What a module with state offers the runtime.

/// An export that returns a copy of each global of the state, under its name. A scalar is returned as its bits in an
/// `i64`.
pub const SAVE: &str = "__state_save";
/// An export that takes what [`SAVE`] returns. Dimensions of one name must be equal.
pub const RESTORE: &str = "__state_restore";
/// An export that returns the named sizes of the state, each as an `i64`.
pub const SIZES: &str = "__state_sizes";

/// A module attribute: the element types of what [`SAVE`] returns, joined by commas.
pub const ELEMENTS_KEY: &str = "tilery.state.elements";
/// A module attribute: the name of a global of a type that cannot be saved.
pub const UNSAVED_KEY: &str = "tilery.state.unsaved";

/// Module attributes: the names of the exports that `--state` added.
pub const RESET_KEY: &str = "tilery.state.reset";
pub const LENGTH_KEY: &str = "tilery.state.length";
pub const TRUNCATE_KEY: &str = "tilery.state.truncate";
