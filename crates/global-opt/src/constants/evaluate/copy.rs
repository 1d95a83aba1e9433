//! Strided copies: transposes, packing, slices and padding, at close to the speed of memory.

use super::tensor::with_width;
use rayon::prelude::*;

/// A block this large stays in the first-level cache, on both sides of the copy.
const BLOCK_BYTES: usize = 16 << 10;
/// Less work than this is not worth another thread.
const TASK_BYTES: usize = 1 << 20;

/// One loop of a copy. Strides count elements.
#[derive(Clone, Copy)]
pub struct Axis {
    pub size: i64,
    pub from: i64,
    pub to: i64,
}

/// Where a copy starts on each side, in elements.
#[derive(Clone, Copy)]
pub struct Origin {
    pub from: i64,
    pub to: i64,
}

impl Origin {
    fn advanced(self, axis: Axis, steps: i64) -> Self {
        Self { from: self.from + steps * axis.from, to: self.to + steps * axis.to }
    }
}

/// Copies the element at each point of `axes`. No two points may have the same destination.
pub fn copy(width: usize, source: &[u8], destination: &mut [u8], origin: Origin, axes: &[Axis]) {
    if axes.iter().all(|axis| axis.size > 0) {
        let axes = simplified(axes);
        with_width!(width, W => copy_in_parallel(source.as_chunks::<W>().0, destination.as_chunks_mut().0, origin, axes));
    }
}

/// In the order of the destination, with neighbours merged where they form one run. Never empty.
fn simplified(axes: &[Axis]) -> Vec<Axis> {
    let mut axes: Vec<Axis> = axes.iter().copied().filter(|axis| axis.size > 1).collect();
    axes.sort_by_key(|axis| std::cmp::Reverse(axis.to.abs()));
    axes.dedup_by(|inner, outer| {
        let is_one_run = outer.from == inner.from * inner.size && outer.to == inner.to * inner.size;
        if is_one_run {
            *outer = Axis { size: outer.size * inner.size, ..*inner };
        }
        is_one_run
    });
    if axes.is_empty() { vec![Axis { size: 1, from: 1, to: 1 }] } else { axes }
}

fn bytes<const W: usize>(axes: &[Axis]) -> usize {
    axes.iter().map(|axis| axis.size as usize).product::<usize>() * W
}

fn copy_in_parallel<const W: usize>(
    source: &[[u8; W]],
    destination: &mut [[u8; W]],
    origin: Origin,
    mut axes: Vec<Axis>,
) {
    let outer = axes[0];
    // Enough steps that a task reads whole cache lines even if this is the source's innermost axis.
    let steps = TASK_BYTES.div_ceil(bytes::<W>(&axes[1..])).max(64 / (W * outer.from.unsigned_abs().max(1) as usize));
    let reach: i64 = axes[1..].iter().map(|axis| (axis.size - 1) * axis.to).sum();
    if outer.size as usize <= steps || reach >= outer.to || axes.iter().any(|axis| axis.to < 0) {
        return copy_in_blocks(source, destination, origin, &mut axes);
    }
    let tasks = destination[origin.to as usize..].par_chunks_mut(steps * outer.to as usize);
    tasks.take((outer.size as usize).div_ceil(steps)).enumerate().for_each(|(task, destination)| {
        let (first, mut axes) = ((task * steps) as i64, axes.clone());
        axes[0].size = (outer.size - first).min(steps as i64);
        copy_in_blocks(source, destination, Origin { to: 0, ..origin.advanced(outer, first) }, &mut axes);
    });
}

/// Halves the axis that does least for long runs on either side, until a block fits the cache.
fn copy_in_blocks<const W: usize>(source: &[[u8; W]], destination: &mut [[u8; W]], origin: Origin, axes: &mut [Axis]) {
    let is_run = |axis: &Axis| axis.from == 1 && axis.to == 1;
    let inner = axes.len() - 1;
    if is_run(&axes[inner]) && bytes::<W>(&axes[inner..]) >= 1 << 10 {
        return copy_block(source, destination, origin, axes);
    }
    if bytes::<W>(axes) <= BLOCK_BYTES {
        let innermost = (0..axes.len()).max_by_key(|&n| (is_run(&axes[n]) && axes[n].size >= 8, axes[n].size));
        let innermost = innermost.expect("there is an axis");
        axes[innermost..].rotate_left(1);
        copy_block(source, destination, origin, axes);
        return axes[innermost..].rotate_right(1);
    }
    let span =
        |axis: Axis| (axis.size - 1) * if axis.from == 0 { axis.to.abs() } else { axis.from.abs().min(axis.to.abs()) };
    let halved = (0..axes.len()).max_by_key(|&n| (span(axes[n]), axes[n].size)).expect("there is an axis");
    let whole = axes[halved];
    axes[halved].size = whole.size / 2;
    copy_in_blocks(source, destination, origin, axes);
    axes[halved].size = whole.size - whole.size / 2;
    copy_in_blocks(source, destination, origin.advanced(whole, whole.size / 2), axes);
    axes[halved] = whole;
}

fn copy_block<const W: usize>(source: &[[u8; W]], destination: &mut [[u8; W]], origin: Origin, axes: &[Axis]) {
    match *axes {
        [] => unreachable!("there is an axis"),
        [row] => copy_row(source, destination, origin, row),
        [outer, row] => (0..outer.size).for_each(|n| copy_row(source, destination, origin.advanced(outer, n), row)),
        [outer, ..] => {
            (0..outer.size).for_each(|n| copy_block(source, destination, origin.advanced(outer, n), &axes[1..]))
        }
    }
}

#[inline(always)]
fn copy_row<const W: usize>(source: &[[u8; W]], destination: &mut [[u8; W]], origin: Origin, row: Axis) {
    let (from, to, size) = (origin.from as usize, origin.to as usize, row.size as usize);
    if row.from == 1 && row.to == 1 {
        return destination[to..to + size].copy_from_slice(&source[from..from + size]);
    }
    for n in 0..row.size {
        destination[(origin.to + n * row.to) as usize] = source[(origin.from + n * row.from) as usize];
    }
}
