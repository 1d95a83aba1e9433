//! Device memory: allocations with unmapped gaps between them, which several threads use at once.

use crate::{Error, ErrorKind};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// What fresh memory and registers hold: a NaN as f32, f16 and bf16, so that using it shows.
pub const POISON: u32 = 0xffad_ffad;

/// Within the 48 bits of a buffer descriptor, and no pointer on x86-64.
const FIRST_ADDRESS: u64 = 0x9000_0000_0000;
const GAP: u64 = 1 << 20;
const ALIGNMENT: usize = 256;
/// Words after an allocation that a widened load may read.
const SLACK: usize = 17;

/// The length is a multiple of 4.
pub fn fill_with_poison(bytes: &mut [u8]) {
    bytes.as_chunks_mut().0.fill(POISON.to_le_bytes());
}

pub struct Allocation {
    pub address: u64,
    pub size: u64,
    words: Vec<AtomicU32>,
    /// Bytes of `words` before the allocation's first.
    padding: usize,
}

impl Allocation {
    #[inline]
    pub fn holds(&self, address: u64, bytes: u64) -> bool {
        let offset = address.wrapping_sub(self.address);
        offset <= self.size && bytes <= self.size - offset
    }

    #[inline]
    fn position(&self, address: u64) -> usize {
        (address - self.address) as usize + self.padding
    }

    /// The word around an address.
    #[inline]
    fn word(&self, address: u64) -> &AtomicU32 {
        &self.words[self.position(address) / 4]
    }

    /// The words from an aligned address on.
    #[inline]
    pub fn words_from(&self, address: u64) -> impl Iterator<Item = u32> {
        self.words[self.position(address) / 4..].iter().map(|word| word.load(Relaxed))
    }

    /// Loads 1 to 4 bytes, at any alignment.
    #[inline]
    pub fn load(&self, address: u64, bytes: u32) -> u32 {
        let skipped = address as u32 % 4;
        let mut value = self.word(address).load(Relaxed) >> (8 * skipped);
        if skipped + bytes > 4 {
            value |= self.word(address + 4).load(Relaxed) << (32 - 8 * skipped);
        }
        value & u32::MAX >> (32 - 8 * bytes)
    }

    /// Stores 1 to 4 bytes, at any alignment.
    #[inline]
    pub fn store(&self, address: u64, bytes: u32, value: u32) {
        let shift = 8 * (address % 4);
        if bytes == 4 && shift == 0 {
            return self.word(address).store(value, Relaxed);
        }
        let (mask, value) = (u64::from(u32::MAX >> (32 - 8 * bytes)) << shift, u64::from(value) << shift);
        for half in 0..2 {
            let (mask, value) = ((mask >> (32 * half)) as u32, (value >> (32 * half)) as u32);
            if mask != 0 {
                self.word(address + 4 * half).update(Relaxed, Relaxed, |old| old & !mask | value & mask);
            }
        }
    }

    pub fn read(&self, address: u64, bytes: &mut [u8]) {
        let (words, rest) = bytes.as_chunks_mut::<4>();
        let end = address + 4 * words.len() as u64;
        words.iter_mut().zip((address..).step_by(4)).for_each(|(word, at)| *word = self.load(at, 4).to_le_bytes());
        rest.iter_mut().zip(end..).for_each(|(byte, at)| *byte = self.load(at, 1) as u8);
    }

    pub fn write(&self, address: u64, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks::<4>();
        let end = address + 4 * words.len() as u64;
        words.iter().zip((address..).step_by(4)).for_each(|(word, at)| self.store(at, 4, u32::from_le_bytes(*word)));
        rest.iter().zip(end..).for_each(|(byte, at)| self.store(at, 1, u32::from(*byte)));
    }
}

#[derive(Default)]
pub struct Memory {
    allocations: BTreeMap<u64, Allocation>,
    /// Addresses are never used twice, so that a use after freeing shows.
    used: u64,
    atomics: Mutex<()>,
}

impl Memory {
    /// With `is_host_visible`, the address is also the host's pointer to the bytes.
    pub fn allocate(&mut self, size: u64, is_host_visible: bool) -> Result<&Allocation, Error> {
        let refused =
            || Error::new(ErrorKind::OutOfMemory, format!("the simulated device cannot allocate {size} bytes"));
        let count = usize::try_from(size / 4).map_err(|_| refused())?.saturating_add(ALIGNMENT / 4 + SLACK);
        let mut words = Vec::new();
        words.try_reserve_exact(count).map_err(|_| refused())?;
        words.resize_with(count, || AtomicU32::new(POISON));
        let start = words.as_ptr().expose_provenance();
        let padding = start.next_multiple_of(ALIGNMENT) - start;
        let address = if is_host_visible { (start + padding) as u64 } else { FIRST_ADDRESS + self.used };
        self.used += size.next_multiple_of(GAP) + GAP;
        Ok(self.allocations.entry(address).or_insert(Allocation { address, size, words, padding }))
    }

    pub fn free(&mut self, address: u64) -> Result<(), Error> {
        let unknown = || Error::new(ErrorKind::OutOfBounds, format!("no allocation starts at {address:#x}"));
        self.allocations.remove(&address).map(drop).ok_or_else(unknown)
    }

    /// Held during an atomic instruction, which may span two words.
    pub fn lock_atomics(&self) -> MutexGuard<'_, ()> {
        self.atomics.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The allocation that holds all of these bytes.
    pub fn holding(&self, address: u64, bytes: u64) -> Option<&Allocation> {
        let (_, allocation) = self.allocations.range(..=address).next_back()?;
        allocation.holds(address, bytes).then_some(allocation)
    }

    /// As `holding`, or else says where the bytes are.
    pub fn find(&self, address: u64, bytes: u64) -> Result<&Allocation, Error> {
        let place = match self.allocations.range(..=address).next_back() {
            Some((_, allocation)) if allocation.holds(address, bytes) => return Ok(allocation),
            Some((start, allocation)) if address - start < allocation.size + GAP / 2 => {
                format!("at offset {} of an allocation of {} bytes", address - start, allocation.size)
            }
            _ => match self.allocations.range(address..).next() {
                Some((start, allocation)) if start - address < GAP => {
                    format!("at offset -{} of an allocation of {} bytes", start - address, allocation.size)
                }
                _ => "in no allocation".to_string(),
            },
        };
        Err(Error::new(ErrorKind::OutOfBounds, format!("out of bounds: {bytes} bytes at {address:#x} are {place}")))
    }
}
