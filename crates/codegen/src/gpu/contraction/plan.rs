//! A complete configuration, checked, and what follows from it: which lane has which row, column and step.
//!
//! An instruction does not care which rows and steps it gets, as long as its operands agree. So they are dealt out
//! such that what one lane needs for neighbouring instructions lies together, and takes one wide access.

use super::config::{ASYNC_OPERANDS, COLUMN_BAND, Config, Read, STAGES};
use super::factor::Factor;
use super::product::{COLUMNS, DEPTH, Product, ROWS};
use crate::constraints::WIDEST_VECTOR;
use crate::emit::{Emitter, gcd};
use crate::kernel::Kernel;
use crate::select::ceil_div;
use tilery_dialects::iree_gpu::{Gpu, Mma, Spread};
use tilery_dialects::nvgpu::COPY_BYTES;
use tilery_dialects::symbolic::Size;
use tilery_ir::{Attr, Ir, Type, ensure};

/// The widest load or store.
pub const ACCESS_BYTES: i64 = 16;

/// All of these are written out for a thread, so more would take too long to compile.
const MOST_SUMS: i64 = 256;
const MOST_INSTRUCTIONS: i64 = 2048;
const MOST_COPIED: i64 = 512;

/// A matrix instruction, or one thread's multiply-add as the smallest of them.
#[derive(Clone)]
pub struct Instruction {
    pub mma: Option<Mma>,
    /// The threads that issue it together: a *team*.
    pub lanes: i64,
    /// As [`Mma::sizes`] and [`Mma::layouts`].
    pub sizes: [i64; 3],
    pub layouts: [[Spread; 2]; 3],
    pub factor: Type,
    pub sum: Type,
}

impl Instruction {
    pub fn new(product: &Product, mma: Option<Mma>) -> Self {
        let Some(issued) = mma.clone() else {
            let (whole, ty) = (Spread { outer: 1, lanes: 1, lane_stride: 1, run: 1 }, product.accumulator.clone());
            return Self { mma, lanes: 1, sizes: [1; 3], layouts: [[whole; 2]; 3], factor: ty.clone(), sum: ty };
        };
        let (lanes, layouts) = (issued.subgroup_size(), issued.layouts());
        Self { mma, lanes, layouts, sizes: issued.sizes, factor: issued.factor, sum: issued.sum }
    }

    pub fn factor_bytes(&self) -> i64 {
        bytes_of(&self.factor)
    }

    pub fn is_nvidia(&self) -> bool {
        self.mma.as_ref().is_some_and(Mma::is_nvidia)
    }

    /// Whether `ldmatrix` can read a block that lies this way. It transposes only elements of 16 bits.
    fn reads_matrices(&self, read: Read) -> bool {
        self.is_nvidia() && (read.is_along_depth || self.factor_bytes() == 2)
    }

    fn biases(&self, factor: &Factor) -> bool {
        self.mma.is_some() && factor.is_unsigned
    }

    /// Whether each read has the size of an asynchronous copy, and gives the factor as the instruction takes it.
    pub fn takes_copy_of(&self, factor: &Factor, read: Read) -> bool {
        let fills_its_bytes = self.factor.bits().map(i64::from) == Some(8 * self.factor_bytes());
        let has_its_size = fills_its_bytes && COPY_BYTES.contains(&(read.width * self.factor_bytes()));
        has_its_size && factor.is_stored_as(&self.factor) && !self.biases(factor)
    }

    /// The factors in the widest access.
    pub fn widest(&self) -> i64 {
        ACCESS_BYTES / self.factor_bytes()
    }
}

fn bytes_of(element: &Type) -> i64 {
    element.storage_bytes().unwrap_or(1) as i64
}

/// The rows or the columns, with their factor.
pub struct Side {
    /// A workgroup has so many teams along it, each with `count` instructions of `unit` positions.
    pub teams: i64,
    pub count: i64,
    pub unit: i64,
    /// So many neighbouring positions go to the same place in as many instructions.
    pub interleave: i64,
    pub read: Read,
    pub is_promoted: bool,
    pub is_async: bool,
    /// Whether its registers come from `ldmatrix`.
    pub reads_matrices: bool,
    pub swizzle: Option<Attr>,
    /// Whether unsigned factors are lowered by half their range, for an instruction that takes signed ones.
    pub is_biased: bool,
}

impl Side {
    pub fn tile(&self) -> i64 {
        self.teams * self.count * self.unit
    }

    /// Within a team's part, where instruction number `number` has its position `within`.
    pub fn position(&self, number: i64, within: i64) -> i64 {
        (number / self.interleave * self.unit + within) * self.interleave + number % self.interleave
    }
}

pub struct Plan {
    pub product: Product,
    pub instruction: Instruction,
    pub sides: [Side; 2],
    /// A block of the reduction has so many instructions, of which each `joined` read their factors together.
    pub steps: i64,
    pub joined: i64,
    /// The columns that a thread finishes at once, but at an edge that would split them.
    pub store_width: i64,
    /// As in [`Config`].
    pub stages: i64,
    pub band: Option<i64>,
}

impl Plan {
    /// `Err` has the reason why the configuration cannot work.
    pub fn new(ir: &Ir, kernel: &Kernel, product: Product, config: Config, gpu: &Gpu) -> Result<Self, String> {
        let incomplete = || "lacks entries that selection fills in".to_string();
        let instruction = Instruction::new(&product, config.mma.ok_or_else(incomplete)?);
        if let Some(mma) = &instruction.mma {
            ensure!(gpu.mmas().contains(mma), "names {}, which {} lacks", mma.name, gpu.arch());
            ensure!(product.suits(mma), "names {}, whose types cannot hold the op's factors and sums", mma.name);
        }
        let (steps, reads) = config.steps.zip(config.reads).ok_or_else(incomplete)?;
        let has_vectors = kernel.can_vectorize(ir);
        let mut inwards = product.generic.maps[2].as_projection().unwrap_or_default();
        inwards.reverse();
        let widest_store = if has_vectors { ACCESS_BYTES / bytes_of(ir.ty(kernel.result(ir)).element()) } else { 1 };
        let widest_store = product.vector_along(COLUMNS, &inwards, widest_store);
        let (stages, neighbours) = (config.stages.unwrap_or(1), instruction.layouts[2][COLUMNS].run);
        let side = |side: usize| {
            let (tile, count) = config.workgroup[side].zip(config.counts[side]).ok_or_else(incomplete)?;
            let (name, unit, read) = (["rows", "columns"][side], instruction.sizes[side], reads[side]);
            let part = count * unit;
            ensure!(tile % part == 0, "gives a workgroup {tile} {name}, which are no whole number of parts of {part}");
            let length = if read.is_along_depth { steps * instruction.sizes[2] } else { tile };
            ensure!(
                read.width <= WIDEST_VECTOR && length % read.width == 0,
                "reads vectors of {}, which must divide the block's {length} and be at most {WIDEST_VECTOR}",
                read.width
            );
            ensure!(has_vectors || read.width == 1, "reads vectors, but the kernel has control flow");
            let is_promoted = config.promoted.unwrap_or_default()[side];
            let reads_matrices = is_promoted && instruction.reads_matrices(read);
            let together = match read.is_along_depth {
                true if side == COLUMNS => (widest_store / neighbours).max(1),
                true => 1,
                false if reads_matrices => 1,
                false => instruction.widest(),
            };
            let factor = &product.factors[side];
            let is_async = config.asynchronous.unwrap_or_default()[side];
            if is_async {
                let has = format!("has input {} in '{ASYNC_OPERANDS}'", factor.input);
                ensure!(gpu.is_cuda(), "{has}, but {} has no asynchronous copies", gpu.arch());
                ensure!(is_promoted && stages > 1, "{has}, which needs it promoted and at least 2 '{STAGES}'");
                let is_copied = instruction.takes_copy_of(factor, read);
                ensure!(is_copied, "{has}, which needs reads of 4, 8 or 16 bytes that are not converted");
            }
            Ok(Side {
                teams: tile / part,
                count,
                unit,
                interleave: gcd(count, together),
                read,
                is_promoted,
                is_async,
                reads_matrices,
                swizzle: config.swizzles.as_ref().and_then(|swizzles| swizzles[side].clone()),
                is_biased: instruction.biases(factor),
            })
        };
        let sides = [side(ROWS)?, side(COLUMNS)?];
        // `ldmatrix` deals out the reduction in the instruction's own order.
        let most_joined =
            if instruction.is_nvidia() { 1 } else { instruction.widest() / instruction.layouts[ROWS][1].run };
        let joined = gcd(steps, most_joined.max(1));
        let store_width = gcd(sides[COLUMNS].interleave * neighbours, widest_store);
        let (band, columns) = (config.band.filter(|&band| band > 1), product.size(COLUMNS).as_constant());
        if let Some(band) = band {
            let fits = columns.is_some_and(|columns| ceil_div(columns, sides[COLUMNS].tile()) % band == 0);
            ensure!(fits, "has a '{COLUMN_BAND}' of {band}, which must divide a fixed number of tiles along a row");
        }
        let plan = Self { product, instruction, sides, steps, joined, store_width, stages, band };
        plan.check_limits(gpu).map(|()| plan)
    }

    fn check_limits(&self, gpu: &Gpu) -> Result<(), String> {
        let ([rows, columns], [_, _, [down, across]]) = (&self.sides, self.instruction.layouts);
        let product = |numbers: &[i64]| numbers.iter().fold(1_i64, |all, &number| all.saturating_mul(number));
        let (threads, most) = (product(&[rows.teams, columns.teams, self.instruction.lanes]), gpu.max_threads());
        ensure!(threads <= most, "needs {threads} threads in a workgroup, of at most {most}");
        let sums = product(&[rows.count, columns.count, down.held(), across.held()]);
        ensure!(sums <= MOST_SUMS, "gives a thread {sums} sums, of at most {MOST_SUMS}");
        let issued = product(&[rows.count, columns.count, self.steps]);
        ensure!(issued <= MOST_INSTRUCTIONS, "has {issued} instructions for a block, of at most {MOST_INSTRUCTIONS}");
        let staged: i64 =
            self.sides.iter().filter(|side| side.is_promoted).map(|side| side.tile() * self.depth()).sum();
        let (bytes, most) = (staged * self.stages * self.instruction.factor_bytes(), gpu.max_workgroup_memory_bytes());
        ensure!(bytes <= most, "needs {bytes} bytes of workgroup memory, of at most {most}");
        let copied = staged / threads;
        ensure!(copied <= MOST_COPIED, "has a thread copy {copied} elements of a block, of at most {MOST_COPIED}");
        Ok(())
    }

    pub fn check_launch(&self, threads: Option<i64>, subgroup_size: i64) -> Result<(), String> {
        let (needed, lanes) = (self.threads(), self.instruction.lanes);
        let threads = threads.unwrap_or(needed);
        ensure!(lanes == 1 || lanes == subgroup_size, "needs subgroups of {lanes} lanes, but has {subgroup_size}");
        ensure!(threads == needed, "has work for {needed} threads, but a workgroup has {threads}");
        Ok(())
    }

    pub fn threads(&self) -> i64 {
        self.sides[ROWS].teams * self.sides[COLUMNS].teams * self.instruction.lanes
    }

    /// The elements in a block of the reduction.
    pub fn depth(&self) -> i64 {
        self.steps * self.instruction.sizes[2]
    }

    /// The number of the reduction's last block.
    pub fn last_block(&self, e: &mut Emitter) -> Size {
        e.div(&(self.product.size(DEPTH) - 1), &self.depth().into())
    }

    /// The neighbours along the reduction that a lane holds for the steps that are joined.
    pub fn depth_run(&self) -> i64 {
        self.instruction.layouts[ROWS][1].run * self.joined
    }

    /// Within a block, where the instruction of `step` has its position `within` along the reduction.
    pub fn depth_position(&self, step: i64, within: i64) -> i64 {
        let run = self.instruction.layouts[ROWS][1].run;
        let first = step / self.joined * self.joined * self.instruction.sizes[2];
        first + within / run * self.depth_run() + step % self.joined * run + within % run
    }

    /// How far a thread's rows or columns of an operand with this `spread` are from those of the first thread.
    pub fn offset(&self, e: &mut Emitter, thread: &Size, side: usize, spread: Spread) -> Size {
        self.team_offset(e, thread, side) + place_in(e, thread, spread) * (spread.run * self.sides[side].interleave)
    }

    /// The first row or column of the thread's team.
    pub fn team_offset(&self, e: &mut Emitter, thread: &Size, side: usize) -> Size {
        let (own, across) = (&self.sides[side], if side == ROWS { self.sides[COLUMNS].teams } else { 1 });
        digit(e, thread, self.instruction.lanes * across, own.teams) * (own.count * own.unit)
    }
}

/// The thread's place along an axis with this `spread`.
pub fn place_in(e: &mut Emitter, thread: &Size, spread: Spread) -> Size {
    digit(e, thread, spread.lane_stride, spread.lanes)
}

pub fn digit(e: &mut Emitter, number: &Size, stride: i64, count: i64) -> Size {
    let quotient = e.div(number, &stride.into());
    e.rem(&quotient, count)
}
