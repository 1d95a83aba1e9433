//! Memory that bytecode, kernels and the caller share.
//!
//! It is written through raw pointers while shared. One call runs at a time in a context, and no slice from
//! [`Region::bytes`] is held across a write.

#![allow(unsafe_code)]

mod arena;
mod block;
mod borrowed;
mod device;
mod pages;
mod pool;

pub use arena::Arena;
pub use block::Block;
pub use borrowed::Borrow;
pub use device::{Allocation, Resident};
pub use pool::{Loan, Pool, Pooled, rounded};

use crate::error::{Error, Result, error};
use crate::limits::Charge;
use memmap2::Mmap;
use std::fs::File;
use std::io::Read;
use std::marker::PhantomData;
use std::path::Path;
use std::sync::Arc;
use std::{io, ptr, slice};
use tilery_abi::hal::WHOLE_BUFFER;
use tilery_abi::kernel::ALIGNMENT;

/// What keeps memory alive. The fields are only dropped.
#[allow(dead_code)]
enum Owner {
    File(Mmap),
    Constant(Vec<u8>),
    Static,
    Borrowed(borrowed::Borrowed),
    Block(Block),
    Pooled(Loan<Block>),
    Frozen(Buffer),
    Pages(pages::Pages),
    Charged(Buffer, Charge),
    Device(Arc<dyn Resident>),
}

/// Where a buffer is, which says what its `start` means.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// An address.
    Host,
    /// No address.
    Device,
    /// An offset from where the owner says that the bytes are.
    Borrowed,
}

/// A range of bytes, and a share in what holds them.
#[derive(Clone)]
pub struct Buffer {
    owner: Arc<Owner>,
    start: *mut u8,
    length: usize,
    writable: bool,
    place: Place,
}

// SAFETY: the pointer is into memory that `owner` keeps, and that belongs to no thread.
unsafe impl Send for Buffer {}
// SAFETY: as above; the module's comment gives the rule for writes.
unsafe impl Sync for Buffer {}

impl Buffer {
    /// About the bytes that it takes to keep track of an allocation.
    pub const OVERHEAD: usize = 256;

    /// In the host's memory.
    fn new(start: *mut u8, length: usize, writable: bool, owner: Owner) -> Self {
        Self { owner: Arc::new(owner), start, length, writable, place: Place::Host }
    }

    pub fn zeroed(length: usize) -> Result<Self> {
        let block = Block::new(length)?;
        Ok(Self::new(block.start(), length, true, Owner::Block(block)))
    }

    /// Keeps the charge with the memory. It must be a new buffer, since the result is another [allocation](Self::allocation).
    pub fn charged(self, charge: Charge) -> Self {
        let Self { start, length, writable, place, .. } = self;
        Self { owner: Arc::new(Owner::Charged(self, charge)), start, length, writable, place }
    }

    /// A read-only view of a file, or else a copy of it.
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        // Pipes, empty files and some file systems cannot be mapped.
        Self::map(&file).or_else(|_| {
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes).map(|_| Self::constant(bytes))
        })
    }

    fn map(file: &File) -> io::Result<Self> {
        // SAFETY: `Module::open` and `Parameters::add_file` require that the file is not changed in place.
        let map = unsafe { Mmap::map(file) }?;
        // Weights stream faster from huge pages, where the file system has them.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Self::new(map.as_ptr().cast_mut(), map.len(), false, Owner::File(map)))
    }

    /// A read-only buffer. The bytes are aligned inside their own vector, so that they never exist twice.
    pub fn constant(mut bytes: Vec<u8>) -> Self {
        let length = bytes.len();
        bytes.reserve_exact(ALIGNMENT);
        let shift = bytes.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        bytes.resize(length + shift, 0);
        bytes.copy_within(..length, shift);
        Self::new(bytes.as_mut_ptr().wrapping_add(shift), length, false, Owner::Constant(bytes))
    }

    /// A read-only buffer, which is a copy only if the bytes are not aligned.
    pub fn of_static(bytes: &'static [u8]) -> Self {
        let buffer = Self::new(bytes.as_ptr().cast_mut(), bytes.len(), false, Owner::Static);
        if buffer.is_aligned() { buffer } else { Self::constant(bytes.to_vec()) }
    }

    /// The same bytes, read-only.
    pub fn frozen(&self) -> Self {
        let owner = if self.is_writable() { Arc::new(Owner::Frozen(self.clone())) } else { self.owner.clone() };
        Self { owner, writable: false, ..*self }
    }

    pub fn len(&self) -> usize {
        self.length
    }

    #[inline]
    pub fn is_writable(&self) -> bool {
        self.writable
    }

    pub fn is_borrowed(&self) -> bool {
        self.place == Place::Borrowed
    }

    pub fn is_aligned(&self) -> bool {
        self.whole().start.addr().is_multiple_of(ALIGNMENT)
    }

    /// How many buffers keep this one's memory alive.
    pub fn sharers(&self) -> usize {
        Arc::strong_count(&self.owner)
    }

    /// Equal for buffers that are parts of one allocation.
    pub fn allocation(&self) -> usize {
        Arc::as_ptr(&self.owner).addr()
    }

    /// Empty if it is on a GPU.
    #[inline]
    pub fn whole(&self) -> Region<'_> {
        let plain = self.extent();
        if self.place == Place::Host {
            return plain;
        }
        std::hint::cold_path();
        match &*self.owner {
            Owner::Borrowed(borrowed) => Region { start: borrowed.start().wrapping_add(self.start.addr()), ..plain },
            _ => Region { length: 0, ..plain },
        }
    }

    /// Only on the host are these its bytes.
    #[inline]
    fn extent(&self) -> Region<'_> {
        Region { start: self.start, length: self.length, writable: self.writable, buffer: PhantomData }
    }

    pub fn region(&self, offset: i64, length: i64) -> Result<Region<'_>> {
        self.whole().part(offset, length)
    }

    pub fn part(&self, offset: i64, length: i64) -> Result<Self> {
        let Region { start, length, .. } = self.extent().part(offset, length)?;
        Ok(Self { owner: self.owner.clone(), start, length, ..*self })
    }

    /// A buffer for a region of any other, whose memory it does not keep alive.
    ///
    /// # Safety
    ///
    /// The result's bytes must not be used beyond the life of the region.
    pub unsafe fn lend(&self, Region { start, length, writable, .. }: Region) -> Self {
        Self { owner: self.owner.clone(), start, length, writable, place: Place::Host }
    }

    /// The buffer for a slice of [`Self::bytes`].
    pub fn part_at(&self, bytes: &[u8]) -> Result<Self> {
        self.part(bytes.as_ptr().addr().wrapping_sub(self.whole().start.addr()) as i64, bytes.len() as i64)
    }

    pub fn bytes(&self) -> &[u8] {
        self.whole().bytes()
    }

    /// `None` if the memory is shared, read-only or on a GPU.
    pub fn bytes_mut(&mut self) -> Option<&mut [u8]> {
        let ours = self.is_writable() && self.place == Place::Host && Arc::get_mut(&mut self.owner).is_some();
        // SAFETY: the range is valid and writable, and nothing else refers to it.
        ours.then(|| unsafe { slice::from_raw_parts_mut(self.start, self.length) })
    }
}

impl AsRef<[u8]> for Buffer {
    fn as_ref(&self) -> &[u8] {
        self.bytes()
    }
}

/// A checked range of a [`Buffer`].
#[derive(Clone, Copy)]
pub struct Region<'a> {
    start: *mut u8,
    length: usize,
    writable: bool,
    buffer: PhantomData<&'a Buffer>,
}

// SAFETY: as for `Buffer`, which it borrows.
unsafe impl Sync for Region<'_> {}

impl<'a> Region<'a> {
    pub fn start(self) -> *mut u8 {
        self.start
    }

    pub fn len(self) -> usize {
        self.length
    }

    /// `length` may be [`WHOLE_BUFFER`].
    #[inline(always)]
    pub fn part(self, offset: i64, length: i64) -> Result<Self> {
        #[cold]
        fn report(offset: i64, length: i64, whole: usize) -> Error {
            error!("{length} bytes at offset {offset} lie outside a buffer of {whole} bytes")
        }
        let outside = || report(offset, length, self.length);
        let rest = (self.length as u64).checked_sub(offset as u64).ok_or_else(outside)?;
        let taken = if length == WHOLE_BUFFER { rest } else { length as u64 };
        if taken > rest {
            return Err(outside());
        }
        Ok(Self { start: self.start.wrapping_add(offset as usize), length: taken as usize, ..self })
    }

    /// The `index`th run of `size` bytes, if all of it is there.
    #[inline]
    pub fn element(self, index: u64, size: usize) -> Option<Self> {
        let start = || self.start.wrapping_add(index as usize * size);
        (index < (self.length / size) as u64).then(|| Self { start: start(), length: size, ..self })
    }

    /// The `index`th run of `size` bytes. The last is shorter, and later ones are empty.
    pub fn chunk(self, index: usize, size: usize) -> Self {
        let offset = index.saturating_mul(size).min(self.length);
        Self { start: self.start.wrapping_add(offset), length: size.min(self.length - offset), ..self }
    }

    pub fn overlaps(self, other: Region) -> bool {
        self.start.addr() < other.start.addr() + other.length && other.start.addr() < self.start.addr() + self.length
    }

    pub fn bytes(self) -> &'a [u8] {
        // SAFETY: the range lies in the borrowed buffer, and all of that is initialised.
        unsafe { slice::from_raw_parts(self.start, self.length) }
    }

    /// At most eight bytes, as a little-endian number.
    pub fn load(self) -> u64 {
        self.bytes().iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
    }

    #[inline]
    pub fn target(self) -> Option<Target<'a>> {
        self.writable.then_some(Target(self))
    }

    #[inline]
    pub fn writable(self) -> Result<Target<'a>> {
        self.target().ok_or_else(|| Error::new("the buffer is a constant, and cannot be written"))
    }
}

/// A [`Region`] that may be written.
#[derive(Clone, Copy)]
pub struct Target<'a>(Region<'a>);

impl<'a> Target<'a> {
    pub fn region(self) -> Region<'a> {
        self.0
    }

    pub fn chunk(self, index: usize, size: usize) -> Self {
        Self(self.0.chunk(index, size))
    }

    /// Copies as many bytes as both have. They may overlap.
    pub fn copy_from(self, source: Region) {
        // SAFETY: both ranges are valid, and this one is writable.
        unsafe { ptr::copy(source.start, self.0.start, source.length.min(self.0.length)) }
    }

    /// Repeats the low `width` bytes of `pattern`: 1, 2, 4 or 8.
    pub fn fill(self, pattern: u64, width: usize) {
        let word: [u8; 8] = std::array::from_fn(|index| pattern.to_le_bytes()[index % width]);
        self.edit(|bytes| {
            let (words, rest) = bytes.as_chunks_mut();
            words.fill(word);
            rest.copy_from_slice(&word[..rest.len()]);
        });
    }

    /// `change` must hold no other slice of these bytes.
    pub fn edit<T>(self, change: impl FnOnce(&mut [u8]) -> T) -> T {
        // SAFETY: the range is valid and writable, and no other slice of it is held.
        change(unsafe { slice::from_raw_parts_mut(self.0.start, self.0.length) })
    }
}
