//! Remembers which waves have used each byte of LDS since the last barrier.
//!
//! So a race is found whichever way the waves happen to be ordered.

use crate::access::{Action, Request};
use crate::wave::{Lanes, lanes_of};

/// Bit `wave` in each of a word's four sets of 16 waves.
const IN_EVERY_BYTE: u64 = 0x0001_0001_0001_0001;

#[derive(Clone, Copy, Default)]
struct Word {
    /// The rest is void unless this is the current period.
    period: u32,
    /// Waves that used an atomic.
    updaters: u16,
    /// The write was issued before the last barrier and not waited for.
    is_write_late: bool,
    /// For each byte, the waves that read it before they wrote it.
    readers: u64,
    writers: u64,
    last_read: u32,
    last_write: u32,
}

/// The earlier access that an access races with.
pub(super) struct Race {
    pub lane: usize,
    pub offset: u32,
    pub wave: u32,
    pub instruction: u64,
    pub is_write: bool,
    pub is_late: bool,
}

/// Who makes an access.
#[derive(Clone, Copy)]
pub(super) struct Accessor {
    pub wave: usize,
    pub instruction: u64,
}

pub(super) struct History {
    words: Vec<Word>,
    /// Counts the spans between barriers.
    period: u32,
}

impl History {
    pub fn new(bytes: usize) -> History {
        History { words: vec![Word::default(); bytes / 4], period: 0 }
    }

    pub fn forget(&mut self) {
        self.period = self.period.wrapping_add(1);
    }

    /// Visits each word that each lane touches, with the lane, the word's offset, and 16 bits set for each byte used.
    #[inline(always)]
    fn visit(
        &mut self,
        request: Request,
        offsets: &Lanes,
        mut visitor: impl FnMut(&mut Word, usize, u32, u64) -> Option<Race>,
    ) -> Option<Race> {
        let period = self.period;
        for lane in lanes_of(request.lanes) {
            let (start, end) = (offsets[lane], offsets[lane] + request.bytes);
            let is_whole = (start | end).is_multiple_of(4);
            let words = &mut self.words[start as usize / 4..end.div_ceil(4) as usize];
            for (index, word) in words.iter_mut().enumerate() {
                let offset = (start & !3) + 4 * index as u32;
                let bytes = if is_whole {
                    u64::MAX
                } else {
                    u64::MAX << (16 * start.saturating_sub(offset))
                        & u64::MAX >> (16 * (offset + 4).saturating_sub(end))
                };
                if word.period != period {
                    *word = Word { period, ..Word::default() };
                }
                if let Some(race) = visitor(word, lane, offset, bytes) {
                    return Some(race);
                }
            }
        }
        None
    }

    /// Notes an access that has yet to change `memory`.
    pub fn note(
        &mut self,
        request: Request,
        offsets: &Lanes,
        data: &[Lanes],
        memory: &[u8],
        by: Accessor,
    ) -> Option<Race> {
        let (own, instruction) = (IN_EVERY_BYTE << by.wave, by.instruction as u32);
        let other_updaters = |word: &Word| (u64::from(word.updaters) * IN_EVERY_BYTE) & !own;
        match request.action {
            Action::Load => self.visit(request, offsets, |word, lane, offset, bytes| {
                word.readers |= bytes & own & !word.writers;
                word.last_read = instruction;
                if word.writers & !own == 0 && word.updaters == 0 {
                    return None;
                }
                // Where this wave is among the writers, all have written the same value.
                let own_bytes = ((word.writers & own) >> by.wave) * 0xffff;
                word.race((word.writers & !own_bytes | other_updaters(word)) & bytes, true, lane, offset)
            }),
            Action::Store => self.visit(request, offsets, |word, lane, offset, bytes| {
                if ((word.readers | word.writers) & !own | other_updaters(word)) & bytes != 0 {
                    // Waves may write the same value: compilers repeat a store that they do not distribute.
                    let changes = |byte: &u32| {
                        let position = (offset + byte - offsets[lane]) as usize;
                        memory[(offset + byte) as usize] != data[position / 4][lane].to_le_bytes()[position % 4]
                    };
                    let used = (0..4).filter(|byte| bytes >> (16 * byte) & 1 == 1);
                    let changed: u64 = used.filter(changes).map(|byte| 0xffff << (16 * byte)).sum();
                    let writers = word.writers & !own & changed | other_updaters(word) & bytes;
                    let race = word.race(word.readers & !own & bytes, false, lane, offset);
                    if let Some(race) = race.or_else(|| word.race(writers, true, lane, offset)) {
                        return Some(race);
                    }
                }
                word.writers |= bytes & own;
                (word.last_write, word.is_write_late) = (instruction, false);
                None
            }),
            Action::Atomic(_) => self.visit(request, offsets, |word, lane, offset, bytes| {
                let race = word.race(word.writers & !own & bytes, true, lane, offset);
                // A loop around a compare-and-swap starts with a plain read, whose value may be stale.
                if race.is_some() || request.is_compare_and_swap() {
                    return race;
                }
                word.updaters |= 1 << by.wave;
                word.last_write = instruction;
                word.race(word.readers & !own & bytes, false, lane, offset)
            }),
        }
    }

    /// Carries a write across the barrier that its wave reached without waiting for it.
    pub fn note_late_write(&mut self, request: Request, offsets: &Lanes, by: Accessor) {
        self.visit(request, offsets, |word, _, _, bytes| {
            if request.action == Action::Store {
                word.writers |= bytes & IN_EVERY_BYTE << by.wave;
            } else {
                word.updaters |= 1 << by.wave;
            }
            (word.last_write, word.is_write_late) = (by.instruction as u32, true);
            None
        });
    }
}

impl Word {
    /// The race with the first of `others`, a set of waves for each byte.
    fn race(&self, others: u64, is_write: bool, lane: usize, offset: u32) -> Option<Race> {
        (others != 0).then(|| Race {
            lane,
            offset: offset + others.trailing_zeros() / 16,
            wave: others.trailing_zeros() % 16,
            instruction: if is_write { self.last_write } else { self.last_read }.into(),
            is_write,
            is_late: is_write && self.is_write_late,
        })
    }
}
