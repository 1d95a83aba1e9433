//! Fences.

use crate::error::{Result, ensure};
use crate::limits::{Budget, Charge};
use std::sync::{Arc, OnceLock};

#[derive(Default)]
pub struct Fence {
    /// 0 once it is signalled, or the status with which it failed.
    status: OnceLock<u32>,
    /// What a joined fence still waited for when it was made. None of them is joined itself.
    parts: Vec<Arc<Fence>>,
    _charge: Charge,
}

impl Fence {
    pub fn join(fences: &[&Arc<Fence>], budget: &mut Budget) -> Result<Self> {
        fn leaves<'a>(fence: &&'a Arc<Fence>) -> &'a [Arc<Fence>] {
            if fence.parts.is_empty() { std::slice::from_ref(fence) } else { &fence.parts }
        }
        let count: usize = fences.iter().map(|fence| leaves(fence).len()).sum();
        budget.spend(count)?;
        let charge = budget.charge(count.saturating_mul(size_of::<Self>()))?;
        let mut parts: Vec<_> =
            fences.iter().flat_map(leaves).filter(|leaf| leaf.status() != Some(0)).cloned().collect();
        parts.sort_unstable_by_key(Arc::as_ptr);
        parts.dedup_by_key(|part| Arc::as_ptr(part));
        Ok(Self { status: if parts.is_empty() { 0.into() } else { OnceLock::new() }, parts, _charge: charge })
    }

    /// Signals it with 0, or fails it. The first status stays.
    pub fn settle(&self, status: u32) {
        _ = self.status.set(status);
        self.parts.iter().for_each(|part| part.settle(status));
    }

    /// `None` while it is pending.
    pub fn status(&self) -> Option<u32> {
        if self.parts.is_empty() {
            return self.status.get().copied();
        }
        let statuses = || self.parts.iter().map(|part| part.status());
        statuses().flatten().find(|&status| status != 0).or_else(|| statuses().all(|one| one.is_some()).then_some(0))
    }

    /// All earlier work has run, so a fence that is pending now would be waited for without end.
    pub fn wait(&self) -> Result<()> {
        let status = self.status();
        ensure!(status.is_some(), "the module waits for a fence that nothing has signalled");
        ensure!(status == Some(0), "a fence failed with status {}", status.unwrap_or_default());
        Ok(())
    }
}
