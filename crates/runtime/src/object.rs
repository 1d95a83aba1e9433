//! Values of the embedder's own types, which bytecode can hold and hand on.

use std::any::Any;
use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

/// A shared reference to a Rust value. A module sees it as a `!vm.ref<!your.type>`, which it can store, compare and
/// pass to [native functions](crate::NativeModule). The value is dropped with the last reference.
#[derive(Clone)]
pub struct Object(pub(crate) Arc<Opaque>);

pub struct Opaque {
    pub type_name: &'static str,
    value: AssertUnwindSafe<Box<dyn Any + Send + Sync>>,
}

impl Object {
    /// `type_name` is the type as modules spell it, such as `!host.tokenizer`.
    pub fn new(type_name: &'static str, value: impl Any + Send + Sync) -> Self {
        Self(Arc::new(Opaque { type_name, value: AssertUnwindSafe(Box::new(value)) }))
    }

    /// The name that it was made with.
    pub fn type_name(&self) -> &str {
        self.0.type_name
    }

    /// The value, if it is a `T`.
    pub fn get<T: Any>(&self) -> Option<&T> {
        self.0.value.0.downcast_ref()
    }
}

impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Object({})", self.type_name())
    }
}
