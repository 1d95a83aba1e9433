//! The kinds of device that a context can offer its modules.

/// What one of [`Options::devices`](crate::Options::devices) is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceKind {
    /// The CPU, on the context's threads.
    #[default]
    LocalTask,
    /// The CPU, on the calling thread alone.
    LocalSync,
    /// The next of [`Options::gpus`](crate::Options::gpus).
    Gpu,
}
