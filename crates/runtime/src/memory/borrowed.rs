//! The caller's memory, for the length of one call.

use super::{Buffer, Owner, Place};
use std::ptr;
use std::sync::OnceLock;

/// Where the bytes are. Buffers hold only an offset from here, so that all of them can move at once.
pub struct Borrowed {
    start: *mut u8,
    /// Present if a buffer has outlived the [`Borrow`].
    copy: OnceLock<Buffer>,
}

// SAFETY: the pointer stands for a `&[u8]`.
unsafe impl Send for Borrowed {}
// SAFETY: as above.
unsafe impl Sync for Borrowed {}

impl Borrowed {
    #[inline]
    pub(super) fn start(&self) -> *mut u8 {
        self.copy.get().map_or(self.start, |copy| copy.start)
    }
}

/// When this is dropped, any buffer that still refers to the bytes refers to a copy of them.
pub struct Borrow<'a> {
    bytes: &'a [u8],
    buffer: Buffer,
}

impl<'a> Borrow<'a> {
    /// # Safety
    ///
    /// The result must be dropped, and at a time when no [`Region`](super::Region) of its buffers is in use.
    pub unsafe fn new(bytes: &'a [u8]) -> Self {
        let owner = Owner::Borrowed(Borrowed { start: bytes.as_ptr().cast_mut(), copy: OnceLock::new() });
        let buffer = Buffer { place: Place::Borrowed, ..Buffer::new(ptr::null_mut(), bytes.len(), false, owner) };
        Self { bytes, buffer }
    }

    /// It is read-only.
    pub fn buffer(&self) -> Buffer {
        self.buffer.clone()
    }
}

impl Drop for Borrow<'_> {
    fn drop(&mut self) {
        if let Owner::Borrowed(borrowed) = &*self.buffer.owner
            && self.buffer.sharers() > 1
        {
            borrowed.copy.get_or_init(|| Buffer::constant(self.bytes.to_vec()));
        }
    }
}

#[test]
fn a_buffer_that_outlives_the_borrow_moves_to_a_copy() {
    let mut bytes = [1, 2, 3, 4];
    // SAFETY: it is dropped below, while no region is in use.
    let borrow = unsafe { Borrow::new(&bytes) };
    let kept = borrow.buffer().part(1, 3).unwrap().part(1, 2).unwrap().frozen();
    assert!(ptr::eq(kept.bytes(), &bytes[2..]) && kept.whole().writable().is_err());
    drop(borrow);
    bytes.fill(0);
    assert_eq!(kept.bytes(), [3, 4]);
}
