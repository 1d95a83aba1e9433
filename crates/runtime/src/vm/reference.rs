//! The objects that ref registers hold.

use super::list::List;
use crate::error::{Error, Result, error};
use crate::hal::{CommandBuffer, Executable, Fence, View};
use crate::memory::Buffer;
use crate::object::Opaque;
use crate::ranks::Channel;
use std::sync::Arc;

/// A value on its way into or out of a function.
pub enum Item {
    Bits(u64),
    Ref(Ref),
}

macro_rules! references {
    ($($variant:ident($object:ty) $accessor:ident $name:literal,)*) => {
        /// A device and its allocator carry its place in the context's list.
        #[derive(Clone, Default)]
        pub enum Ref {
            #[default]
            Null,
            Device(u8),
            Allocator(u8),
            Object(Arc<Opaque>),
            $($variant(Arc<$object>),)*
        }

        impl Ref {
            /// As a module's table of types spells it.
            pub fn type_name(&self) -> &'static str {
                match self {
                    Self::Null => "null",
                    Self::Device(_) => "!hal.device",
                    Self::Allocator(_) => "!hal.allocator",
                    Self::Object(object) => object.type_name,
                    $(Self::$variant(_) => $name,)*
                }
            }

            pub fn is_same(&self, other: &Self) -> bool {
                match (self, other) {
                    $((Self::$variant(left), Self::$variant(right)) => Arc::ptr_eq(left, right),)*
                    (Self::Object(left), Self::Object(right)) => Arc::ptr_eq(left, right),
                    (Self::Device(left), Self::Device(right)) => left == right,
                    (Self::Allocator(left), Self::Allocator(right)) => left == right,
                    _ => std::mem::discriminant(self) == std::mem::discriminant(other),
                }
            }

            $(
                #[inline]
                pub fn $accessor(&self) -> Result<&Arc<$object>> {
                    if let Self::$variant(object) = self { Ok(object) } else { Err(self.mismatch($name)) }
                }
            )*
        }
    };
}

references! {
    Bytes(Buffer) bytes "!vm.buffer",
    List(List) list "!vm.list",
    Buffer(Buffer) buffer "!hal.buffer",
    View(View) view "!hal.buffer_view",
    Commands(CommandBuffer) commands "!hal.command_buffer",
    Executable(Executable) executable "!hal.executable",
    Channel(Channel) channel "!hal.channel",
    Fence(Fence) fence "!hal.fence",
    File(Buffer) file "!hal.file",
}

impl Ref {
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// `None` for null.
    pub fn present(&self) -> Option<&Self> {
        (!self.is_null()).then_some(self)
    }

    /// Whether a register of the named type may hold this. The element type of a list plays no part.
    pub fn has_type(&self, name: &str) -> bool {
        let any = matches!(name, "!vm.ref<?>" | "!vm.opaque" | "?");
        any || self.is_null() || name == self.type_name() || name.split('<').next() == Some(self.type_name())
    }

    #[cold]
    pub fn mismatch(&self, wanted: &str) -> Error {
        error!("expected {wanted}, but got {}", self.type_name())
    }
}
