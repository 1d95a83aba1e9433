//! Reads tile sizes as IREE's users write them, in any of its lists of levels, and restates them in a pipeline's own.

use crate::pipeline::Pipeline;
use tilery_dialects::iree_codegen::{self, CPU_LEVELS, LoweringConfigAttr, TilingLevel};
use tilery_dialects::linalg::{self, Contraction, Generic, IteratorKind};
use tilery_dialects::symbolic::Shapes;
use tilery_ir::{DYNAMIC, Error, Ir, Op, Result};

/// The sizes that a program states for one op.
pub(crate) struct Stated {
    op: Op,
    levels: Vec<TilingLevel>,
    /// Whether its levels have names, and so stand in the order of [`CPU_LEVELS`].
    is_named: bool,
}

/// What is stated of one loop. A size of 0 says nothing, except that a workgroup then takes all of the loop.
#[derive(Clone, Copy, Default)]
struct Tiles {
    workgroup: i64,
    block: i64,
    vector: i64,
}

impl Stated {
    /// `None` if the op has no configuration, or one without sizes.
    pub fn of(ir: &Ir, op: Op) -> Result<Option<Self>> {
        let Some(config) = ir.attr(op, "lowering_config") else { return Ok(None) };
        let entries = iree_codegen::cpu_entries(config);
        let levels = config.tiling_levels().unwrap_or_default();
        let stated = Self { op, levels, is_named: entries.is_some() };
        if let Some((name, _)) = entries.and_then(|all| all.iter().find(|(name, _)| !CPU_LEVELS.contains(name))) {
            let help = match config.lowering_strategy() {
                Some(_) => "run iree-codegen-lowering-config-interpreter first".into(),
                None => format!("the entries: {}, and lowering_strategy = \"name\"", CPU_LEVELS.join(", ")),
            };
            return Err(stated.refusal(ir, format!("nothing obeys its entry '{name}'")).help(help));
        }
        for (number, level) in stated.levels.iter().enumerate() {
            let mut order = level.interchange.clone();
            order.sort();
            let (reason, help) = if !level.scalable.is_empty() {
                ("has a scalable size, but vectors here have a fixed length", "write the size without its brackets")
            } else if level.sizes.iter().any(|&size| size < 0) {
                ("has a negative size", "a size of 0 leaves a loop whole")
            } else if !order.iter().copied().eq(0..order.len() as i64) {
                ("has an interchange that is no permutation", "list the loops from 0, each once, the outermost first")
            } else if number > 0 && !level.interchange.is_sorted() {
                ("has an interchange, but the loops within a workgroup have a fixed order", "only the first level may")
            } else {
                continue;
            };
            return Err(stated.refusal(ir, format!("{} {reason}", stated.level_name(number))).help(help));
        }
        Ok(stated.levels.iter().any(|level| !level.sizes.is_empty()).then_some(stated))
    }

    pub fn op(&self) -> Op {
        self.op
    }

    pub fn refusal(&self, ir: &Ir, reason: impl std::fmt::Display) -> Error {
        ir.error(self.op, format!("has a lowering_config that cannot work: {reason}"))
    }

    fn level_name(&self, number: usize) -> String {
        if self.is_named { CPU_LEVELS[number].into() } else { format!("level {number}") }
    }

    /// Whether it gives sizes within a workgroup.
    pub fn has_inner_sizes(&self) -> bool {
        self.levels.iter().skip(1).flat_map(|level| &level.sizes).any(|&size| size != 0)
    }

    /// Whether the sizes are spelled as selection spells them, in so many levels. Each 0 is then meant.
    pub fn is_spelled_in(&self, ir: &Ir, levels: usize) -> bool {
        let kinds = loop_kinds(ir, self.op);
        let tiles_parallel_loops =
            |level: &TilingLevel| level.sizes.iter().zip(&kinds).any(|(&size, &is_reduced)| size != 0 && !is_reduced);
        !self.is_named
            && self.levels.len() == levels
            && self.levels.iter().all(|level| level.sizes.len() == self.levels[0].sizes.len())
            && (kinds.is_empty() || self.levels[0].sizes.len() == kinds.len())
            && (levels < 3 || !tiles_parallel_loops(&self.levels[1]))
    }

    /// The pipeline's own levels. What is left open comes from `chosen`, which is what selection would write.
    pub fn restate(&self, ir: &Ir, pipeline: Pipeline, chosen: Vec<Vec<i64>>) -> Result<Vec<TilingLevel>> {
        let loops = chosen[0].len();
        let fits = self.is_spelled_in(ir, chosen.len()) && self.levels[0].sizes.len() == loops;
        let sizes = match fits {
            true => self.levels.iter().map(|level| level.sizes.clone()).collect(),
            false => self.merged_with(ir, pipeline, chosen)?,
        };
        let mut levels: Vec<TilingLevel> = sizes.into_iter().map(TilingLevel::from).collect();
        let order = &self.levels[0].interchange;
        if order.len() > loops {
            return Err(self.refusal(ir, format!("its interchange lists {} loops, of {loops}", order.len())));
        } else if !order.is_sorted() && pipeline == Pipeline::Attention {
            return Err(self.refusal(ir, "attention's workgroups have a fixed order").help("remove the interchange"));
        } else if !order.is_sorted() {
            levels[0].interchange = order.iter().copied().chain(order.len() as i64..loops as i64).collect();
        }
        Ok(levels)
    }

    fn merged_with(&self, ir: &Ir, pipeline: Pipeline, mut levels: Vec<Vec<i64>>) -> Result<Vec<Vec<i64>>> {
        let (mut reduced, innermost) = (loop_kinds(ir, self.op), levels.len() - 1);
        reduced.resize(levels[0].len(), false);
        let mut tiles = self.by_loop(ir, &reduced, innermost > 1)?;
        if pipeline == Pipeline::Contraction {
            join_loops(ir, self.op, &mut tiles);
        }
        let states = |is_reduced: bool, size: fn(&Tiles) -> i64| {
            tiles.iter().zip(&reduced).any(|(tiles, &kind)| kind == is_reduced && size(tiles) != 0)
        };
        for (dim, (own, &is_reduced)) in tiles.iter().zip(&reduced).enumerate() {
            if !self.levels[0].sizes.is_empty() {
                levels[0][dim] = own.workgroup;
            }
            if is_reduced && states(true, |tiles| tiles.block) {
                levels[1][dim] = own.block;
            }
            if states(is_reduced, |tiles| tiles.vector) {
                levels[innermost][dim] = own.vector;
            } else if pipeline == Pipeline::Contraction && own.workgroup > 0 {
                // A wider register tile would widen the workgroup.
                levels[innermost][dim] = levels[innermost][dim].min(own.workgroup);
            }
        }
        Ok(levels)
    }

    /// A loop's last size within the workgroup is its vector's, and one before that a block's.
    fn by_loop(&self, ir: &Ir, reduced: &[bool], has_blocks: bool) -> Result<Vec<Tiles>> {
        let loops = reduced.len();
        let is_long = |level: &TilingLevel| level.sizes.iter().skip(loops).any(|&size| size != 0);
        if let Some(number) = self.levels.iter().position(is_long) {
            let reason = format!("{} has {} sizes", self.level_name(number), self.levels[number].sizes.len());
            return Err(self.refusal(ir, reason).help(format!("give one for each of the op's {loops} loops")));
        }
        let first_vector_level = if self.levels.len() == CPU_LEVELS.len() { 3 } else { 1 };
        let lengths = loop_lengths(ir, self.op);
        let of_loop = |dim: usize| {
            let size = |level: &TilingLevel| level.sizes.get(dim).copied().unwrap_or(0);
            let covers = |size: i64| lengths.get(dim).is_some_and(|&length| length != DYNAMIC && size >= length);
            let workgroup = Some(size(&self.levels[0])).filter(|&size| !(reduced[dim] && covers(size))).unwrap_or(0);
            let mut inner: Vec<(usize, i64)> =
                self.levels.iter().map(size).enumerate().skip(1).filter(|&(_, size)| size != 0).collect();
            let vector = inner.pop_if(|(number, _)| *number >= first_vector_level).map_or(0, |(_, size)| size);
            let block = inner.pop_if(|_| reduced[dim] && has_blocks).map_or(0, |(_, size)| size);
            // A tile that is as large as the workgroup's makes no loop.
            match inner.into_iter().find(|&(_, size)| !covers(size) && (workgroup == 0 || size < workgroup)) {
                None => Ok(Tiles { workgroup, block, vector }),
                Some((number, size)) => {
                    let reason = format!(
                        "{} tiles loop {dim} by {size} between workgroups and vectors",
                        self.level_name(number)
                    );
                    Err(self
                        .refusal(ir, reason)
                        .help("a workgroup is the only such tile: give it that size, and write 0 here"))
                }
            }
        };
        (0..loops).map(of_loop).collect()
    }
}

/// Whether each loop of a generic is a reduction. Other ops have only the axes of their results.
fn loop_kinds(ir: &Ir, op: Op) -> Vec<bool> {
    let kinds = if ir.is(op, &linalg::GENERIC) { Generic::of(ir, op).iterators } else { Vec::new() };
    kinds.into_iter().map(|kind| kind == IteratorKind::Reduction).collect()
}

fn loop_lengths(ir: &Ir, op: Op) -> Vec<i64> {
    let generic = ir.is(op, &linalg::GENERIC).then(|| Generic::of(ir, op));
    let sizes = generic.map(|generic| generic.loop_sizes(ir, &mut Shapes::default())).unwrap_or_default();
    sizes.iter().map(|size| size.static_or_dynamic()).collect()
}

/// A contraction's loops over rows count as one, and so do its reductions in unrolling: their sizes multiply.
fn join_loops(ir: &Ir, op: Op, tiles: &mut [Tiles]) {
    let Some((tiling, Contraction { k, .. })) = Contraction::of(ir, op).and_then(|it| Some((it.tiling()?, it))) else {
        return;
    };
    for dims in [&tiling.m, &k] {
        let stated = dims.iter().map(|&dim| std::mem::take(&mut tiles[dim].vector)).filter(|&size| size != 0);
        if let Some((product, &last)) = stated.reduce(i64::saturating_mul).zip(dims.last()) {
            tiles[last].vector = product;
        }
    }
    if let [.., _, last] = tiling.m[..] {
        let lengths = loop_lengths(ir, op);
        let share = |&dim: &usize| match (std::mem::take(&mut tiles[dim].workgroup), lengths[dim]) {
            (size, DYNAMIC) => size,
            (0, length) => length,
            (size, length) => size.min(length),
        };
        tiles[last].workgroup = tiling.m.iter().map(share).fold(1, i64::saturating_mul);
    }
}
