//! Chooses what a contraction's configuration leaves open.

use super::config::{self, Config, Read};
use super::plan::{Instruction, Plan};
use super::product::{self, COLUMNS, DEPTH, Product, ROWS, divides, widest_dividing};
use super::restate::restate;
use super::{cuda, locality};
use crate::emit::gcd;
use crate::gpu::{Choice, Pipeline, Request};
use crate::kernel::Kernel;
use crate::lower::bad_config;
use crate::select::{assumed, ceil_div};
use tilery_dialects::iree_gpu;
use tilery_dialects::symbolic::Size;
use tilery_ir::{Attrs, Ir, Op, Result};

/// With fewer rows, columns or steps, too little of what is staged is used twice.
const FEWEST_ALONG_AN_AXIS: i64 = 4;
const FEWEST_RESULTS: i64 = 64;
const WANTED_THREADS: i64 = 256;
/// For a target that is no one product.
const WANTED_WORKGROUPS: i64 = 128;
/// A tile's side. It shrinks to have enough workgroups, but less far if the sizes may turn out larger.
const LARGEST_SIDE: i64 = 128;
const MIDDLE_SIDE: i64 = 64;
const SMALLEST_SIDE: i64 = 32;
/// A block of the reduction takes a whole cache line of each row, or half of one if that saves masks.
const BLOCK_BYTES: i64 = 128;
const MULTIPLY_ADD_STEPS: i64 = 16;
/// Vulkan's threads load their own factors, so each has a large part of the tile, and takes few steps at once.
const VULKAN_THREADS: i64 = 64;
const VULKAN_STEPS: i64 = 4;
/// Each load in flight holds registers for its address and its elements.
const MOST_LOADS: i64 = 16;

/// `None` if the op is better off as an ordinary reduction.
pub(in crate::gpu) fn select(ir: &Ir, kernel: &Kernel, anchor: Op, request: &Request) -> Result<Option<Choice>> {
    let entries = iree_gpu::config_of(ir, anchor).cloned().unwrap_or_default();
    let (insists, product) = (config::is_own(&entries), Product::of(ir, anchor));
    let product = product.filter(|product| insists || repays(ir, product)).ok_or(product::NEEDED.to_string());
    match product.and_then(|product| Selector { ir, kernel, product, request }.complete(&entries)) {
        Ok((entries, threads)) => {
            Ok(Some(Choice { pipeline: Pipeline::TileAndFuse, threads, configs: vec![(anchor, entries)] }))
        }
        Err(reason) if insists => Err(bad_config(ir, anchor, reason)),
        Err(_) => Ok(None),
    }
}

fn repays(ir: &Ir, product: &Product) -> bool {
    let sizes = [ROWS, COLUMNS, DEPTH].map(|axis| assumed(ir, &product.size(axis)));
    sizes.iter().all(|&size| size >= FEWEST_ALONG_AN_AXIS)
        && sizes[ROWS].saturating_mul(sizes[COLUMNS]) >= FEWEST_RESULTS
}

struct Selector<'s> {
    ir: &'s Ir,
    kernel: &'s Kernel,
    product: Product,
    request: &'s Request<'s>,
}

impl Selector<'_> {
    /// The entries, and a workgroup's threads.
    fn complete(&self, entries: &Attrs) -> Result<(Attrs, i64), String> {
        let (product, &Request { gpu, threads, subgroup_size }) = (&self.product, self.request);
        let stated = Config::read(product, &restate(product, entries, self.counts_elements())?)?;
        let usable = gpu.mmas().into_iter().filter(|mma| product.suits(mma) && mma.subgroup_size() == subgroup_size);
        let mma = stated.mma.clone().unwrap_or_else(|| usable.min_by_key(|mma| mma.factor.bits()));
        let instruction = Instruction::new(product, mma.clone());
        let widest = if self.kernel.can_vectorize(self.ir) { instruction.widest() } else { 1 };
        let reads = stated.reads.unwrap_or_else(|| [ROWS, COLUMNS].map(|side| self.natural_read(side, widest)));
        let promoted = stated.promoted.unwrap_or([!gpu.is_vulkan(); 2]);
        let options = iree_gpu::PipelineOptions::of(self.ir, product.op);
        let stated_stages =
            stated.stages.or(options.stages.filter(|_| gpu.is_cuda()).map(|it| it.clamp(1, config::MOST_STAGES)));
        let asynchronous = |reads: [Read; 2]| {
            let is_possible = |side: usize| {
                gpu.is_cuda()
                    && promoted[side]
                    && stated_stages != Some(1)
                    && cuda::can_copy_asynchronously(self.ir, product, &instruction, side, reads[side])
            };
            stated.asynchronous.unwrap_or_else(|| [ROWS, COLUMNS].map(is_possible))
        };
        let (tile, counts) = self.share_out(&stated, &instruction, &reads, asynchronous(reads) == [true; 2]);
        let fewest_stages = stated_stages.unwrap_or(match gpu.is_cuda() && promoted.contains(&true) {
            true if asynchronous(reads).contains(&true) => cuda::WANTED_STAGES,
            true => 2,
            false => 1,
        });
        let steps = stated.steps.unwrap_or_else(|| self.steps(&instruction, tile, counts, &reads, fewest_stages));
        let fitted = [ROWS, COLUMNS].map(|side| {
            let length = if reads[side].is_along_depth { steps * instruction.sizes[DEPTH] } else { tile[side] };
            Read { width: gcd(reads[side].width, length), ..reads[side] }
        });
        let (reads, depth) = (stated.reads.unwrap_or(fitted), steps * instruction.sizes[DEPTH]);
        let stages = || match asynchronous(reads).contains(&true) {
            true => self.stages(tile, depth, &instruction),
            false => fewest_stages.min(2),
        };
        let tiles = product.size(COLUMNS).as_constant().map(|columns| ceil_div(columns, tile[COLUMNS]));
        let band = tiles.filter(|_| gpu.is_cuda() && !options.transposes_workgroups).and_then(cuda::band);
        let mut config = Config {
            mma: Some(mma),
            workgroup: tile.map(Some),
            counts: counts.map(Some),
            steps: Some(steps),
            promoted: Some(promoted),
            reads: Some(reads),
            stages: stated_stages.or_else(|| gpu.is_cuda().then(stages)),
            asynchronous: stated.asynchronous.or_else(|| gpu.is_cuda().then(|| asynchronous(reads))),
            band: stated.band.or(band),
            swizzles: stated.swizzles,
        };
        let plan = Plan::new(self.ir, self.kernel, product.clone(), config.clone(), gpu)?;
        plan.check_launch(threads, subgroup_size)?;
        let swizzle = |side: usize| locality::swizzle(&plan, side, gpu).filter(|_| options.avoids_bank_conflicts);
        config.swizzles.get_or_insert_with(|| [ROWS, COLUMNS].map(swizzle));
        Ok((config.write(product), plan.threads()))
    }

    /// NVIDIA's loads must be aligned, so there a vector that a row's end could split gains nothing.
    fn natural_read(&self, side: usize, widest: i64) -> Read {
        let read = locality::natural_read(self.ir, &self.product, side, widest);
        let aligned = widest_dividing(&self.product.size(read.axis(side)), read.width);
        if self.request.gpu.is_cuda() { Read { width: aligned, ..read } } else { read }
    }

    /// For asynchronous copies: as many as fit, but no more than are ever on their way.
    fn stages(&self, tile: [i64; 2], depth: i64, instruction: &Instruction) -> i64 {
        let bytes = (tile[ROWS] + tile[COLUMNS]).saturating_mul(depth).saturating_mul(instruction.factor_bytes());
        let blocks = self.product.size(DEPTH).as_constant().map_or(i64::MAX, |size| ceil_div(size, depth));
        (cuda::memory_for(self.request.gpu, tile) / bytes).min(blocks).clamp(2, cuda::MOST_STAGES)
    }

    fn counts_elements(&self) -> bool {
        let holder = self.ir.ancestors(self.product.op).find(|&outer| crate::gpu::is_configured(self.ir, outer));
        holder.is_some_and(|holder| Pipeline::VectorDistribute.is_named_by(self.ir, holder))
    }

    fn assumed(&self, axis: usize) -> i64 {
        assumed(self.ir, &self.product.size(axis))
    }

    /// A workgroup's rows and columns, as far as the op's sizes decide them.
    fn wanted_tile(&self, instruction: &Instruction, reads: &[Read; 2], are_async: bool) -> [i64; 2] {
        let (product, sizes) = (&self.product, [ROWS, COLUMNS].map(|side| self.assumed(side)));
        let is_light = (instruction.mma.is_some() || are_async)
            && instruction.factor_bytes() < 8
            && reads.iter().all(|it| it.width > 1);
        let mut tile = [ROWS, COLUMNS].map(|side| {
            let mut width = if is_light { LARGEST_SIDE } else { MIDDLE_SIDE };
            let covered = |width: i64| ceil_div(sizes[side], width) * width;
            while width > instruction.sizes[side] && 5 * covered(width / 2) <= 4 * covered(width) {
                width /= 2;
            }
            width
        });
        let batches = assumed(self.ir, &Size::product(product.batch.iter().map(|&dim| &product.sizes[dim])));
        let workgroups =
            |tile: [i64; 2]| (0..2).fold(batches, |n, side| n.saturating_mul(ceil_div(sizes[side], tile[side])));
        let is_static = product.sizes.iter().all(|size| size.as_constant().is_some());
        let smallest = if is_static && instruction.mma.is_some() { SMALLEST_SIDE } else { MIDDLE_SIDE };
        let wanted = self.request.gpu.workgroup_processors().unwrap_or(WANTED_WORKGROUPS);
        while workgroups(tile) < wanted && tile[ROWS].max(tile[COLUMNS]) > smallest {
            tile[if tile[ROWS] >= tile[COLUMNS] { ROWS } else { COLUMNS }] /= 2;
        }
        let fills_largest = tile == [LARGEST_SIDE; 2]
            && workgroups(cuda::LARGEST_TILE) >= wanted
            && 8 * workgroups(tile) >= 15 * workgroups(cuda::LARGEST_TILE);
        if are_async && instruction.is_nvidia() && fills_largest { cuda::LARGEST_TILE } else { tile }
    }

    /// A workgroup's rows and columns, and a team's instructions along each.
    fn share_out(
        &self,
        stated: &Config,
        instruction: &Instruction,
        reads: &[Read; 2],
        are_async: bool,
    ) -> ([i64; 2], [i64; 2]) {
        let (&Request { gpu, threads, .. }, unit) = (self.request, instruction.sizes);
        let wanted_tile = self.wanted_tile(instruction, reads, are_async);
        let whole = [ROWS, COLUMNS].map(|side| stated.workgroup[side].unwrap_or(wanted_tile[side]));
        let usual = if gpu.is_vulkan() { VULKAN_THREADS } else { WANTED_THREADS };
        let usual = cuda::threads(whole, are_async).filter(|_| instruction.is_nvidia()).unwrap_or(usual);
        let wanted_teams = threads.unwrap_or(usual.min(gpu.max_threads())) / instruction.lanes;
        let mut counts = [ROWS, COLUMNS].map(|side| stated.counts[side].unwrap_or((whole[side] / unit[side]).max(1)));
        let mut teams = [ROWS, COLUMNS].map(|side| match stated.workgroup[side] {
            Some(tile) => (tile / (counts[side] * unit[side])).max(1),
            None => 1,
        });
        // Each round adds teams along one side: by splitting their parts, or else by widening the tile.
        loop {
            let missing = wanted_teams / (teams[ROWS] * teams[COLUMNS]);
            let must_fit = if threads.is_some() { missing } else { 0 };
            let split = |side: usize| {
                let divisor = (2..=missing).find(|divisor| gcd(counts[side], must_fit) % divisor == 0);
                Some((side, divisor.filter(|_| stated.counts[side].is_none())?))
            };
            let span = |side: usize| teams[side].saturating_mul(counts[side] * unit[side]);
            let may_widen =
                |&side: &usize| stated.workgroup[side].is_none() && (threads.is_some() || span(side) < whole[side]);
            let widened = [COLUMNS, ROWS].into_iter().filter(may_widen).min_by_key(|&side| span(side));
            let divisor = (2..=missing).find(|divisor| must_fit % divisor == 0);
            if let Some((side, divisor)) = [COLUMNS, ROWS].into_iter().filter_map(split).max_by_key(|it| counts[it.0]) {
                counts[side] /= divisor;
                teams[side] *= divisor;
            } else if let Some((side, divisor)) = widened.zip(divisor) {
                teams[side] *= divisor;
            } else {
                return ([ROWS, COLUMNS].map(|side| stated.workgroup[side].unwrap_or(span(side))), counts);
            }
        }
    }

    fn steps(
        &self,
        instruction: &Instruction,
        tile: [i64; 2],
        counts: [i64; 2],
        reads: &[Read; 2],
        stages: i64,
    ) -> i64 {
        let (unit, bytes, size) = (instruction.sizes[DEPTH], instruction.factor_bytes(), self.product.size(DEPTH));
        let teams = [ROWS, COLUMNS].map(|side| (tile[side] / (counts[side] * instruction.sizes[side])).max(1));
        let threads = teams[ROWS] * teams[COLUMNS] * instruction.lanes;
        let most = match instruction.mma {
            Some(_) => BLOCK_BYTES / bytes,
            None if self.request.gpu.is_vulkan() => VULKAN_STEPS,
            None => MULTIPLY_ADD_STEPS,
        };
        // At an edge that splits vectors, each element is loaded alone. That is rare, so it counts half.
        let widths = [ROWS, COLUMNS].map(|side| {
            let (read, axis) = (reads[side], reads[side].axis(side));
            if divides(read.width, &self.product.size(axis)) { read.width } else { 2 }
        });
        let gpu = self.request.gpu;
        let memory = if gpu.is_cuda() { cuda::memory_for(gpu, tile) } else { gpu.max_workgroup_memory_bytes() };
        let is_too_deep = |depth: i64| {
            let loads: i64 = (0..2).map(|side| tile[side] * depth / widths[side] / threads).sum();
            loads > MOST_LOADS
                || depth / 2 >= self.assumed(DEPTH)
                || (depth == most && !divides(depth, &size) && divides(depth / 2, &size))
                || (tile[ROWS] + tile[COLUMNS]) * depth * bytes > memory / stages
        };
        let mut steps = (most / unit).max(1);
        while steps > 1 && is_too_deep(steps * unit) {
            steps /= 2;
        }
        steps
    }
}
