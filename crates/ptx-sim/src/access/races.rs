//! Remembers which threads have used each part of shared memory since the last barrier.
//!
//! So a race is found whichever way the threads happen to be ordered, within a warp too.

use super::Action;
use crate::registers::LANES;

/// Who made an access.
#[derive(Clone, Copy, Default)]
pub(super) struct Accessor {
    pub thread: u16,
    /// Other threads have a part in it, as in `ldmatrix`, so the order of its own thread does not settle it.
    is_joint: bool,
    pub instruction: u32,
    /// Counts the barriers before it, of the workgroup and of its warps. 0 is before everything.
    time: u32,
}

impl Accessor {
    fn warp(self) -> usize {
        usize::from(self.thread) / LANES % LANES
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Write {
    #[default]
    Plain,
    Atomic,
    InFlight,
}

/// As many bytes as the kernel's smallest access has.
#[derive(Clone, Copy, Default)]
struct Cell {
    writer: Accessor,
    write: Write,
    /// If several threads wrote the same value, their warps. Compilers repeat a store that they do not distribute.
    repeating_warps: u32,
    reader: Accessor,
    /// An earlier reader, of another warp if there is one.
    other_reader: Accessor,
}

/// The earlier access that an access races with.
pub(super) struct Race {
    pub offset: usize,
    pub with: Accessor,
    pub is_read: bool,
    pub is_in_flight: bool,
}

#[derive(Default)]
struct Clock {
    now: u32,
    /// The time of the last barrier of the workgroup, and of the last that each warp passed.
    barrier: u32,
    warp_barriers: [u32; LANES],
}

impl Clock {
    #[inline(always)]
    fn orders(&self, earlier: Accessor, later: Accessor) -> bool {
        earlier.time < self.barrier
            || earlier.thread == later.thread && !(earlier.is_joint | later.is_joint)
            || earlier.warp() == later.warp() && earlier.time < self.warp_barriers[later.warp()]
    }
}

pub(crate) struct Races {
    cells: Vec<Cell>,
    /// The logarithm of a cell's bytes.
    shift: u32,
    clock: Clock,
}

impl Races {
    pub fn new(bytes: usize, cell_bytes: u32) -> Races {
        Races {
            cells: vec![Cell::default(); bytes / cell_bytes as usize],
            shift: cell_bytes.ilog2(),
            clock: Clock::default(),
        }
    }

    pub fn reset(&mut self) {
        self.cells.fill(Cell::default());
        self.clock = Clock { now: 1, barrier: 1, ..Clock::default() };
    }

    pub fn pass_barrier(&mut self) {
        self.clock.now += 1;
        self.clock.barrier = self.clock.now;
    }

    pub fn pass_warp_barrier(&mut self, warp: usize) {
        self.clock.now += 1;
        self.clock.warp_barriers[warp] = self.clock.now;
    }

    #[inline(always)]
    pub(super) fn accessor(&self, thread: u16, instruction: usize) -> Accessor {
        Accessor { thread, is_joint: false, instruction: instruction as u32, time: self.clock.now }
    }

    /// Notes an access that has yet to change memory. `is_unchanged` tells whether it leaves some bytes as they are.
    #[inline(always)]
    pub(super) fn note(
        &mut self,
        action: Action,
        offset: usize,
        bytes: u32,
        by: Accessor,
        is_unchanged: impl Fn(usize, usize) -> bool,
    ) -> Option<Race> {
        let (clock, shift) = (&self.clock, self.shift);
        let by = Accessor { is_joint: action == Action::MatrixLoad, ..by };
        for (index, cell) in self.cells[offset >> shift..][..bytes as usize >> shift].iter_mut().enumerate() {
            let offset = offset + (index << shift);
            let other = match action {
                Action::Load | Action::ConstantLoad | Action::MatrixLoad => cell.read(by, clock),
                Action::AtomicLoad => None,
                Action::AtomicStore { is_compare_and_swap } => cell.update(by, clock, is_compare_and_swap),
                Action::Store => cell.write(Write::Plain, by, clock, || is_unchanged(offset, 1 << shift)),
                Action::AsyncStore => cell.write(Write::InFlight, by, clock, || is_unchanged(offset, 1 << shift)),
            };
            if let Some((with, is_read)) = other {
                return Some(Race { offset, with, is_read, is_in_flight: !is_read && cell.write == Write::InFlight });
            }
        }
        None
    }

    /// From now on a thread's copy counts as a store of its own.
    pub(super) fn finish_copy(&mut self, thread: u16, offset: usize, bytes: u32) {
        for cell in &mut self.cells[offset >> self.shift..][..bytes as usize >> self.shift] {
            if cell.write == Write::InFlight && cell.writer.thread == thread {
                (cell.write, cell.writer.time) = (Write::Plain, self.clock.now);
            }
        }
    }
}

/// An access that is not ordered before this one, and whether it is a read.
type Conflict = Option<(Accessor, bool)>;

impl Cell {
    #[inline(always)]
    fn is_written_before(&self, by: Accessor, clock: &Clock) -> bool {
        self.write != Write::InFlight && clock.orders(self.writer, by)
    }

    #[inline(always)]
    fn unordered_reader(&self, by: Accessor, clock: &Clock) -> Conflict {
        let readers = [self.reader, self.other_reader];
        readers.into_iter().find(|reader| !clock.orders(*reader, by)).map(|reader| (reader, true))
    }

    #[inline(always)]
    fn read(&mut self, by: Accessor, clock: &Clock) -> Conflict {
        let wrote_too = || self.write == Write::Plain && self.repeating_warps >> by.warp() & 1 == 1 && !by.is_joint;
        if !self.is_written_before(by, clock) && !wrote_too() {
            return Some((self.writer, false));
        }
        let has_other_warp = self.other_reader.time >= clock.barrier && self.other_reader.warp() != by.warp();
        let is_same = self.reader.thread == by.thread && self.reader.is_joint == by.is_joint;
        if !is_same && (self.reader.warp() != by.warp() || !has_other_warp) {
            self.other_reader = self.reader;
        }
        self.reader = by;
        None
    }

    #[inline(always)]
    fn write(&mut self, write: Write, by: Accessor, clock: &Clock, is_unchanged: impl Fn() -> bool) -> Conflict {
        let is_alone = self.repeating_warps & !(1 << by.warp()) == 0 || self.writer.time < clock.barrier;
        if is_alone && self.is_written_before(by, clock) {
            if let Some(conflict) = self.unordered_reader(by, clock) {
                return Some(conflict);
            }
            self.repeating_warps = 0;
        } else if self.write == write && is_unchanged() {
            self.repeating_warps |= 1 << self.writer.warp() | 1 << by.warp();
        } else {
            return Some((self.writer, false));
        }
        (self.writer, self.write) = (by, write);
        None
    }

    fn update(&mut self, by: Accessor, clock: &Clock, is_compare_and_swap: bool) -> Conflict {
        if self.write != Write::Atomic && !self.is_written_before(by, clock) {
            return Some((self.writer, false));
        }
        // A loop around a compare-and-swap starts with a plain read, whose value may be stale.
        if is_compare_and_swap {
            return None;
        }
        // No thread alone has made the value if another's update is not ordered before this one.
        let is_joint = self.write == Write::Atomic && !clock.orders(self.writer, by);
        (self.writer, self.write, self.repeating_warps) = (Accessor { is_joint, ..by }, Write::Atomic, 0);
        self.unordered_reader(by, clock)
    }
}
