//! Pages of a mapped file that are needed only for a while.

use super::{Buffer, Owner};
use std::sync::Arc;

/// A touch may bring in this much around it.
const LARGEST_PAGE: usize = 2 << 20;

/// A range of a file that stops being resident when this is dropped. It is read again if something else uses it.
pub struct Pages(pub(super) Buffer);

impl Buffer {
    /// The same bytes, read-only. If they are a file's, their pages are given back with the last clone.
    pub fn passing(&self) -> Self {
        Self { owner: Arc::new(Owner::Pages(Pages(self.clone()))), writable: false, ..*self }
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        #[cfg(unix)]
        if let Owner::File(map) = &*self.0.owner {
            let (base, start) = (map.as_ptr().addr(), self.0.start.addr());
            let first = (start / LARGEST_PAGE * LARGEST_PAGE).max(base) - base;
            let end = ((start + self.0.length).next_multiple_of(LARGEST_PAGE) - base).min(map.len());
            // SAFETY: the mapping is shared and read-only, so its bytes stay what they are.
            _ = unsafe { map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, first, end - first) };
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn passing_pages_leave_and_can_be_read_again() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, vec![7; 100_000]).unwrap();
    let whole = Buffer::open(file.path()).unwrap();
    let is_resident = || {
        let mappings = std::fs::read_to_string("/proc/self/smaps").unwrap();
        let ours = mappings.split_once(file.path().to_str().unwrap()).unwrap().1;
        ours.split_once("Rss:").unwrap().1.split_whitespace().next() != Some("0")
    };
    let part = whole.part(5, 90_000).unwrap().passing();
    assert!(part.bytes() == [7; 90_000] && is_resident());
    drop(part);
    assert!(!is_resident() && whole.bytes() == [7; 100_000]);
}
