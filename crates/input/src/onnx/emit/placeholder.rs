//! TorchScript writes a zero of rank 0 for a value that a path does not have, as around `break`, `return` and `assert`.
//! Where nothing else reconciles it with a tensor of another rank, it becomes an empty optional, so any use is checked.

use super::{Emitter, Item};

fn has_axes(item: &Item) -> bool {
    match item {
        Item::Tensor(tensor) => tensor.rank() > 0,
        Item::Maybe(_, content) => has_axes(content),
        _ => false,
    }
}

impl Emitter<'_> {
    pub fn may_be_placeholder(&self, item: &Item) -> bool {
        matches!(item, Item::Tensor(tensor) if tensor.rank() == 0 && self.single_number(tensor) == Some(0.0))
    }

    /// Empties `item` if it can only stand in for `other`.
    pub(super) fn drop_placeholder(&self, item: &mut Item, other: &Item) {
        if self.may_be_placeholder(item) && has_axes(other) {
            *item = Item::Absent;
        }
    }
}
