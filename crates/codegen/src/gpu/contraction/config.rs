//! A contraction's `#iree_gpu.lowering_config`, by axis of its product.

use super::product::{COLUMNS, DEPTH, Product, ROWS};
use crate::constraints::LARGEST_TILE;
use tilery_dialects::iree_gpu::{self, Mma};
use tilery_ir::{Attr, Attrs, ensure};

pub const WORKGROUP: &str = "workgroup";
pub const REDUCTION: &str = "reduction";
pub const SUBGROUP: &str = "subgroup";
pub const THREAD: &str = "thread";
pub const MMA_KIND: &str = "mma_kind";
const PROMOTE_OPERANDS: &str = "promote_operands";
const PROMOTION_TYPES: &str = "promotion_types";
const READ_VECTORS: &str = "read_vectors";
pub const STAGES: &str = "stages";
pub const ASYNC_OPERANDS: &str = "async_operands";
pub const COLUMN_BAND: &str = "column_band";

pub const MOST_STAGES: i64 = 8;

const SHARED_KEYS: [&str; 3] = [WORKGROUP, REDUCTION, THREAD];
const OWN_KEYS: [&str; 8] =
    [MMA_KIND, SUBGROUP, PROMOTE_OPERANDS, PROMOTION_TYPES, READ_VECTORS, STAGES, ASYNC_OPERANDS, COLUMN_BAND];

/// Whether it has an entry that only contractions obey.
pub fn is_own(entries: &Attrs) -> bool {
    OWN_KEYS.iter().any(|key| entries.get(key).is_some())
}

/// The neighbours of a factor that a thread reads at once. Neighbouring threads go on in the same direction.
#[derive(Clone, Copy)]
pub struct Read {
    pub is_along_depth: bool,
    pub width: i64,
}

impl Read {
    pub fn axis(self, side: usize) -> usize {
        if self.is_along_depth { DEPTH } else { side }
    }
}

/// Pairs are for the rows and the columns, or for their factors. `None` is not stated.
#[derive(Clone, Default)]
pub struct Config {
    /// `Some(None)` asks for multiply-adds.
    pub mma: Option<Option<Mma>>,
    pub workgroup: [Option<i64>; 2],
    /// A subgroup's instructions, or a thread's elements.
    pub counts: [Option<i64>; 2],
    /// The instructions or elements in a block of the reduction.
    pub steps: Option<i64>,
    pub promoted: Option<[bool; 2]>,
    pub swizzles: Option<[Option<Attr>; 2]>,
    pub reads: Option<[Read; 2]>,
    /// The blocks of each promoted factor that workgroup memory holds.
    pub stages: Option<i64>,
    pub asynchronous: Option<[bool; 2]>,
    /// The tiles along a row that neighbouring workgroups take before they go down.
    pub band: Option<i64>,
}

impl Config {
    /// `Err` has the reason why it cannot work.
    pub fn read(product: &Product, entries: &Attrs) -> Result<Self, String> {
        let known = [&SHARED_KEYS[..], &OWN_KEYS].concat();
        if let Some((key, _)) = entries.iter().find(|(key, _)| !known.contains(key)) {
            return Err(format!("has '{key}', but a contraction obeys only {}", known.join(", ")));
        }
        let level = |key: &str, axes: &[usize]| match entries.get(key) {
            Some(list) => by_axis(product, key, list, axes),
            None => Ok([None; 3]),
        };
        let mma = entries.get(MMA_KIND).map(|kind| Mma::of(kind).ok_or(format!("has {kind}, which cannot be issued")));
        let (mma, has_threads) = (mma.transpose()?, entries.get(THREAD).is_some());
        let has_subgroups = mma.is_some() || entries.get(SUBGROUP).is_some();
        ensure!(!(has_threads && has_subgroups), "may have either '{THREAD}', or '{SUBGROUP}' and '{MMA_KIND}'");
        ensure!(mma.is_some() == has_subgroups, "needs the '{MMA_KIND}' that '{SUBGROUP}' counts");
        let [rows, columns, _] = level(WORKGROUP, &[ROWS, COLUMNS])?;
        let counts = level(if has_threads { THREAD } else { SUBGROUP }, &[ROWS, COLUMNS])?;
        let inputs = |key: &str| entries.get(key).map(|list| listed_inputs(key, list)).transpose();
        let by_side = |inputs: &Vec<usize>| product.factors.each_ref().map(|it| inputs.contains(&it.input));
        let number = |key: &str, most: i64| {
            let number = |stated: &Attr| stated.as_int().filter(|number| (1..=most).contains(number));
            entries
                .get(key)
                .map(|it| number(it).ok_or(format!("needs a number from 1 to {most} as '{key}'")))
                .transpose()
        };
        let promoted = inputs(PROMOTE_OPERANDS)?;
        let types = entries.get(PROMOTION_TYPES);
        Ok(Self {
            mma: (has_threads || has_subgroups).then_some(mma),
            workgroup: [rows, columns],
            counts: [counts[ROWS], counts[COLUMNS]],
            steps: level(REDUCTION, &[DEPTH])?[DEPTH],
            promoted: promoted.as_ref().map(by_side),
            swizzles: types.map(|types| swizzles(product, &promoted.unwrap_or_default(), types)).transpose()?,
            reads: entries.get(READ_VECTORS).map(|lists| reads(product, lists)).transpose()?,
            stages: number(STAGES, MOST_STAGES)?,
            asynchronous: inputs(ASYNC_OPERANDS)?.as_ref().map(by_side),
            band: number(COLUMN_BAND, LARGEST_TILE)?,
        })
    }

    /// Each axis's size stands at its last loop.
    pub fn write(&self, product: &Product) -> Attrs {
        let level = |sizes: &[(usize, Option<i64>)]| level(product, sizes);
        let sides = |sizes: [Option<i64>; 2]| level(&[(ROWS, sizes[ROWS]), (COLUMNS, sizes[COLUMNS])]);
        let mut workgroup = sides(self.workgroup);
        product.batch.iter().for_each(|&dim| workgroup[dim] = 1);
        let mut entries = Attrs::default()
            .with(WORKGROUP, Attr::array(workgroup))
            .with(REDUCTION, Attr::array(level(&[(DEPTH, self.steps)])));
        let mma = self.mma.clone().flatten();
        entries.set(if mma.is_some() { SUBGROUP } else { THREAD }, Attr::array(sides(self.counts)));
        mma.into_iter().for_each(|mma| entries.set(MMA_KIND, mma.to_attr()));

        let by_input = if product.factors[ROWS].input == 0 { [ROWS, COLUMNS] } else { [COLUMNS, ROWS] };
        let promoted = by_input.into_iter().filter(|&side| self.promoted.unwrap_or_default()[side]);
        entries.set(PROMOTE_OPERANDS, Attr::array(promoted.clone().map(|side| product.factors[side].input as i64)));
        if let Some(swizzles) = &self.swizzles {
            entries.set(PROMOTION_TYPES, Attr::array(promoted.map(|side| iree_gpu::promotion(swizzles[side].clone()))));
        }
        if let Some(reads) = self.reads {
            let list = |side: usize| Attr::array(level(&[(reads[side].axis(side), Some(reads[side].width))]));
            entries.set(READ_VECTORS, Attr::array(by_input.map(list)));
        }
        if let Some(asynchronous) = self.asynchronous {
            let sides = by_input.into_iter().filter(|&side| asynchronous[side]);
            entries.set(ASYNC_OPERANDS, Attr::array(sides.map(|side| product.factors[side].input as i64)));
        }
        for (key, number) in [(STAGES, self.stages), (COLUMN_BAND, self.band)] {
            number.into_iter().for_each(|number| entries.set(key, number));
        }
        entries
    }
}

/// A size for each loop, from those of some axes.
pub fn level(product: &Product, sizes: &[(usize, Option<i64>)]) -> Vec<i64> {
    let mut level = vec![0; product.sizes.len()];
    for &(axis, size) in sizes {
        product.axes[axis].last().into_iter().for_each(|&dim| level[dim] = size.unwrap_or(0));
    }
    level
}

/// The sizes of an axis's loops multiply. Only the `allowed` axes may have any but 0 and 1.
pub fn by_axis(product: &Product, key: &str, list: &Attr, allowed: &[usize]) -> Result<[Option<i64>; 3], String> {
    let loops = product.sizes.len();
    let fits = |sizes: &Vec<i64>| sizes.len() == loops && sizes.iter().all(|size| (0..=LARGEST_TILE).contains(size));
    let sizes = list.to_ints().filter(fits).ok_or(format!("needs {loops} sizes in '{key}', none of them negative"))?;
    let is_allowed = |dim: &usize| allowed.iter().any(|&axis| product.axes[axis].contains(dim));
    if let Some(dim) = (0..loops).find(|dim| sizes[*dim] > 1 && !is_allowed(dim)) {
        return Err(format!("has a size for loop {dim} in '{key}', which cannot tile that loop"));
    }
    let of_axis = |dims: &Vec<usize>| {
        let stated = dims.iter().map(|&dim| sizes[dim]).filter(|&size| size > 0);
        stated.reduce(|all, size| all.saturating_mul(size).min(LARGEST_TILE))
    };
    Ok(product.axes.each_ref().map(of_axis))
}

fn listed_inputs(key: &str, list: &Attr) -> Result<Vec<usize>, String> {
    match list.to_ints().as_deref() {
        Some(inputs @ ([] | [0 | 1] | [0, 1] | [1, 0])) => Ok(inputs.iter().map(|&input| input as usize).collect()),
        _ => Err(format!("may have only the inputs 0 and 1 in '{key}', since sums stay in registers")),
    }
}

fn swizzles(product: &Product, promoted: &[usize], types: &Attr) -> Result<[Option<Attr>; 2], String> {
    let types = types.as_array().filter(|types| types.len() == promoted.len());
    let stated = types.and_then(|types| types.iter().map(iree_gpu::promotion_swizzle).collect::<Option<Vec<_>>>());
    let stated = stated.ok_or(format!(
        "needs a derived_thread_config or a swizzle_operand in '{PROMOTION_TYPES}' for each of '{PROMOTE_OPERANDS}'"
    ))?;
    let of_input = |input: usize| stated[promoted.iter().position(|&other| other == input)?].cloned();
    Ok(product.factors.each_ref().map(|factor| of_input(factor.input)))
}

fn reads(product: &Product, lists: &Attr) -> Result<[Read; 2], String> {
    let wrong = || format!("needs a list for each input in '{READ_VECTORS}', with a size for one of that input's axes");
    let lists = lists.as_array().filter(|lists| lists.len() == 2).ok_or_else(wrong)?;
    let read = |side: usize| {
        let widths = by_axis(product, READ_VECTORS, &lists[product.factors[side].input], &[side, DEPTH])?;
        match (widths[side], widths[DEPTH]) {
            (Some(width), None) => Ok(Read { is_along_depth: false, width }),
            (None, Some(width)) => Ok(Read { is_along_depth: true, width }),
            _ => Err(wrong()),
        }
    };
    Ok([read(ROWS)?, read(COLUMNS)?])
}
