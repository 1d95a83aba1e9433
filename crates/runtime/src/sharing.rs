//! Where contexts of one module and one set of parameters find the weights that the first of them computed.

use crate::vm::SharedGlobals;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Locked while the first context fills it, so that one which starts at the same moment waits for the result.
pub struct Slot {
    globals: Mutex<Option<Arc<SharedGlobals>>>,
    /// Contexts on other GPUs have other slots.
    placement: u64,
}

/// The slots of a module, or of a set of parameters. Each belongs to one of both, and is emptied when either goes.
#[derive(Default)]
pub struct Slots(Mutex<Vec<Arc<Slot>>>);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Slot {
    pub fn lock(&self) -> MutexGuard<'_, Option<Arc<SharedGlobals>>> {
        lock(&self.globals)
    }
}

impl Slots {
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    pub fn common(of_module: &Self, of_parameters: &Self, placement: u64) -> Arc<Slot> {
        let mut both = [lock(&of_module.0), lock(&of_parameters.0)];
        both.iter_mut().for_each(|slots| slots.retain(|slot| Arc::strong_count(slot) > 1));
        let known = both[0]
            .iter()
            .filter(|slot| slot.placement == placement)
            .find(|&slot| both[1].iter().any(|other| Arc::ptr_eq(slot, other)));
        known.cloned().unwrap_or_else(|| {
            let slot = Arc::new(Slot { globals: Mutex::default(), placement });
            both.iter_mut().for_each(|slots| slots.push(slot.clone()));
            slot
        })
    }
}

impl Drop for Slots {
    fn drop(&mut self) {
        lock(&self.0).iter().for_each(|slot| *slot.lock() = None);
    }
}

#[test]
fn a_slot_lasts_as_long_as_both_of_its_owners() {
    for gone in 0..2 {
        let mut owners = vec![Slots::new(), Slots::new()];
        let values = Arc::<SharedGlobals>::default();
        *Slots::common(&owners[0], &owners[1], 0).lock() = Some(values.clone());
        assert!(Slots::common(&owners[0], &Slots::new(), 0).lock().is_none());
        assert!(Slots::common(&owners[0], &owners[1], 1).lock().is_none());
        assert!(Slots::common(&owners[0], &owners[1], 0).lock().is_some());
        owners.remove(gone);
        assert_eq!(Arc::strong_count(&values), 1);
    }
}
