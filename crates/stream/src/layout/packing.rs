//! Places slices of known sizes so that those alive together do not overlap.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

/// A slice takes the gap that was freed last, which is still in the cache, among those at most this many times its
/// size. Otherwise it takes the smallest, so that small slices do not break up the gaps that large ones need.
const LOOSEST_FIT: i64 = 4;
/// How many gaps are compared, which keeps the time nearly linear.
const MOST_CANDIDATES: usize = 32;

#[derive(Clone, Copy, Debug)]
pub(super) struct Slice {
    /// The first and the last step that use it.
    pub first: i64,
    pub last: i64,
    /// At least 1.
    pub size: i64,
}

/// Each slice's offset, and the size of the whole.
pub(super) fn pack(slices: &[Slice]) -> (Vec<i64>, i64) {
    let mut order: Vec<usize> = (0..slices.len()).collect();
    order.sort_by_key(|&index| (slices[index].first, Reverse(slices[index].size)));
    let (mut arena, mut offsets) = (Arena::default(), vec![0; slices.len()]);
    let mut alive = BinaryHeap::<Reverse<(i64, usize)>>::new();
    for index in order {
        while let Some(&Reverse((last, ended))) = alive.peek().filter(|next| next.0.0 < slices[index].first) {
            alive.pop();
            arena.free(offsets[ended], slices[ended].size, last);
        }
        offsets[index] = arena.take(slices[index].size);
        alive.push(Reverse((slices[index].last, index)));
    }
    (offsets, arena.size)
}

#[derive(Clone, Copy)]
struct Gap {
    size: i64,
    freed_at: i64,
}

#[derive(Default)]
struct Arena {
    size: i64,
    /// By offset. No two touch.
    gaps: BTreeMap<i64, Gap>,
    /// The size and offset of each gap.
    by_size: BTreeSet<(i64, i64)>,
}

impl Arena {
    fn take(&mut self, size: i64) -> i64 {
        let fitting = self.by_size.range((size, 0)..).take(MOST_CANDIDATES);
        let snug = fitting.clone().take_while(|&&(room, _)| room / LOOSEST_FIT <= size);
        let warmest = snug.min_by_key(|(_, offset)| Reverse(self.gaps[offset].freed_at));
        let Some(&(_, offset)) = warmest.or(fitting.min()) else {
            let offset = self.remove_gap_before(self.size).unwrap_or(self.size);
            self.size = offset.saturating_add(size);
            return offset;
        };
        let gap = self.remove_gap(offset).expect("both lists hold the gap");
        if gap.size > size {
            self.add_gap(offset + size, Gap { size: gap.size - size, ..gap });
        }
        offset
    }

    fn free(&mut self, offset: i64, size: i64, step: i64) {
        let end = offset.saturating_add(size);
        let end = end + self.remove_gap(end).map_or(0, |gap| gap.size);
        let start = self.remove_gap_before(offset).unwrap_or(offset);
        self.add_gap(start, Gap { size: end - start, freed_at: step });
    }

    fn add_gap(&mut self, offset: i64, gap: Gap) {
        self.gaps.insert(offset, gap);
        self.by_size.insert((gap.size, offset));
    }

    fn remove_gap(&mut self, offset: i64) -> Option<Gap> {
        self.gaps.remove(&offset).inspect(|gap| _ = self.by_size.remove(&(gap.size, offset)))
    }

    /// Removes the gap that ends at `end`, if there is one, and returns its start.
    fn remove_gap_before(&mut self, end: i64) -> Option<i64> {
        let (&start, _) = self.gaps.range(..end).next_back().filter(|&(start, gap)| start + gap.size == end)?;
        self.remove_gap(start);
        Some(start)
    }
}
