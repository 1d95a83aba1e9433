//! A context's memory on one GPU: a pool, and the copies of constants, which all contexts share.

use super::{Gpu, fresh_id};
use crate::driver::Portable;
use crate::error::{Result, ensure};
use crate::memory::{Allocation, Buffer, Loan, Pool, Pooled, Resident, rounded};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// Kernels read small elements in whole words.
const WORD: usize = 4;
/// Drivers hand out no less.
const SMALLEST_BLOCK: usize = 256;

impl Pooled for Allocation {
    fn size(&self) -> usize {
        self.size
    }

    /// In whatever order a call frees them, the next one gets the same blocks, so what a driver has prepared stays valid.
    fn arrange(shelf: &mut [(Self, u64)]) {
        shelf.sort_by_key(|(allocation, _)| std::cmp::Reverse(allocation.id));
    }
}

struct Lent {
    loan: Loan<Allocation>,
    /// What a constant is a copy of. While that lives, no other bytes have its address.
    _source: Option<Buffer>,
}

impl Resident for Lent {
    fn allocation(&self) -> &Allocation {
        self.loan.block()
    }
}

/// The copies on one GPU that are in use.
pub trait Constants: Portable {
    fn copy_of(
        &self,
        bytes: &Buffer,
        upload: &mut dyn FnMut() -> Result<Arc<dyn Resident>>,
    ) -> Result<Arc<dyn Resident>>;
}

/// By the address and the length of the host's bytes.
type Copies = Mutex<HashMap<[usize; 2], Weak<dyn Resident>>>;

pub fn no_constants() -> Box<dyn Constants> {
    Box::new(Copies::default())
}

impl Constants for Copies {
    fn copy_of(
        &self,
        bytes: &Buffer,
        upload: &mut dyn FnMut() -> Result<Arc<dyn Resident>>,
    ) -> Result<Arc<dyn Resident>> {
        let (mut copies, key) = (self.lock().unwrap_or_else(PoisonError::into_inner), [bytes.position(), bytes.len()]);
        if let Some(copy) = copies.get(&key).and_then(Weak::upgrade) {
            return Ok(copy);
        }
        if copies.len() == copies.capacity() {
            copies.retain(|_, copy| copy.strong_count() > 0);
        }
        upload().inspect(|copy| _ = copies.insert(key, Arc::downgrade(copy)))
    }
}

pub struct Stock {
    pub gpu: Gpu,
    pool: Pool<Allocation>,
    /// The constants that this call and the last one asked for, which the next is likely to ask for again.
    recent: [HashMap<u64, Arc<dyn Resident>>; 2],
}

impl Stock {
    pub fn new(gpu: Gpu) -> Self {
        Self { gpu, pool: Pool::default(), recent: Default::default() }
    }

    pub fn allocate(&mut self, length: usize, is_weight: bool) -> Result<Buffer> {
        Ok(Buffer::on_device(Arc::new(Lent { loan: self.lend(length, is_weight)?, _source: None }), length, true))
    }

    pub fn constant(&mut self, bytes: &Buffer) -> Result<Buffer> {
        let copy = self.gpu.clone().0.constants.copy_of(bytes, &mut || {
            let loan = self.lend(bytes.len(), true)?;
            loan.block().memory.write(0, bytes.passing().bytes())?;
            Ok(Arc::new(Lent { loan, _source: Some(bytes.clone()) }))
        })?;
        self.recent[0].insert(copy.allocation().id, copy.clone());
        Ok(Buffer::on_device(copy, bytes.len(), false))
    }

    fn lend(&mut self, length: usize, is_weight: bool) -> Result<Loan<Allocation>> {
        let gpu = self.gpu.clone();
        let most = gpu.description().most_bytes;
        ensure!(
            length as u64 <= most,
            "there is not enough memory on {gpu} for a buffer of {length} bytes; it has {most}"
        );
        let sizes = if is_weight || gpu.is_simulated() {
            let size = length.max(1).next_multiple_of(WORD);
            size..=size
        } else {
            let size = rounded(length.max(SMALLEST_BLOCK));
            size..=size + size / 2
        };
        let make = |size: usize| {
            Ok(Allocation { memory: gpu.0.driver.allocate(size as u64)?, size, gpu: gpu.0.id, id: fresh_id() })
        };
        self.pool.lend(sizes.clone(), make).or_else(|_| {
            self.trim();
            self.pool.lend(sizes, make)
        })
    }

    pub fn end_call(&mut self) {
        self.recent.swap(0, 1);
        self.recent[0].clear();
        self.pool.end_call();
    }

    /// Frees all that is not in use.
    pub fn trim(&mut self) {
        self.recent.iter_mut().for_each(HashMap::clear);
        self.pool.trim();
    }
}
