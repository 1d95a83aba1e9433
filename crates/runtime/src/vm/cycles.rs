//! Frees lists that contain themselves, directly or through others, which counts of references never would.

use super::List;
use std::sync::{Arc, Weak};

/// The lists into which bytecode has put a list. Every cycle has one of them.
#[derive(Default)]
pub struct Cycles(Vec<Weak<List>>);

impl Cycles {
    /// Call it once for a list.
    pub fn watch(&mut self, list: &Arc<List>) {
        if self.0.len() == self.0.capacity() {
            self.0.retain(|list| list.strong_count() > 0);
            self.0.reserve(self.0.len());
        }
        self.0.push(Arc::downgrade(list));
    }

    /// Empties the lists that only such lists refer to. It needs no roots: a list that has more references than
    /// those from the lists in the search is held by something else.
    pub fn collect(&mut self) {
        if self.0.is_empty() {
            return;
        }
        let mut lists: Vec<Arc<List>> = self.0.iter().filter_map(Weak::upgrade).collect();
        lists.iter().enumerate().for_each(|(index, list)| list.place.set(index));
        let mut searched = 0;
        while let Some(list) = lists.get(searched).cloned() {
            list.each_list(&mut |inner| {
                if !lists.get(inner.place.get()).is_some_and(|known| Arc::ptr_eq(known, inner)) {
                    inner.place.set(lists.len());
                    lists.push(inner.clone());
                }
            });
            searched += 1;
        }
        let mut holders: Vec<usize> = lists.iter().map(|list| Arc::strong_count(list) - 1).collect();
        lists.iter().for_each(|list| list.each_list(&mut |inner| holders[inner.place.get()] -= 1));
        let mut pending: Vec<usize> = (0..lists.len()).filter(|&index| holders[index] > 0).collect();
        let mut is_live = vec![false; lists.len()];
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut is_live[index], true) {
                lists[index].each_list(&mut |inner| pending.push(inner.place.get()));
            }
        }
        lists.iter().zip(is_live).filter(|(_, is_live)| !is_live).for_each(|(list, _)| list.clear());
        drop(lists);
        self.0.retain(|list| list.strong_count() > 0);
    }
}

impl Drop for Cycles {
    fn drop(&mut self) {
        self.collect();
    }
}
