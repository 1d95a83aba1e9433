//! Each thread's stack of contexts. There are only primary ones, and the handle of one is its device's number plus one.

use crate::objects::Handle;
use std::cell::RefCell;
use std::ffi::c_int;
use std::thread::LocalKey;

/// The last is the current one.
pub type Stack = RefCell<Vec<Handle>>;

#[derive(Clone, Copy)]
pub struct Contexts(pub &'static LocalKey<Stack>);

impl Contexts {
    /// Zero if there is none.
    pub fn current(self) -> Handle {
        self.0.try_with(|stack| stack.borrow().last().copied()).ok().flatten().unwrap_or(0)
    }

    /// The first if there is no context.
    pub fn device(self) -> c_int {
        self.current().saturating_sub(1) as c_int
    }

    pub fn push(self, context: Handle) {
        _ = self.0.try_with(|stack| stack.borrow_mut().push(context));
    }

    pub fn pop(self) -> Handle {
        self.0.try_with(|stack| stack.borrow_mut().pop()).ok().flatten().unwrap_or(0)
    }

    pub fn set(self, context: Handle) {
        self.pop();
        self.push(context);
    }
}
