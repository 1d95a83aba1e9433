//! The steps that tile and vectorise. Each adds to what the script has said of an op, and has its kernel distributed
//! anew with all of that.

use crate::interpreter::{Failure, Handle, Interpreter, Outcome};
use std::cmp::Reverse;
use tilery_codegen::scripted::{self, Stage};
use tilery_dialects::iree_codegen::{self, TilingLevel, WORKGROUP_MAPPING, Workers};
use tilery_dialects::linalg::{self, IteratorKind};
use tilery_dialects::symbolic::Shapes;
use tilery_dialects::{access, func, tensor};
use tilery_ir::{Attr, DYNAMIC, Error, Ir, Op, Result, Traits};

/// What a script has said of one op's loops. A size of 0 says nothing.
#[derive(Clone, Default)]
pub(crate) struct Plan {
    /// A workgroup's sizes, and the order of the workgroups.
    share: TilingLevel,
    /// The tiles within that, from the outermost.
    tiles: Vec<Vec<i64>>,
    is_vectorized: bool,
    /// Why those tiles cannot be the innermost. A later op may still tile them further.
    refusal: Option<Error>,
}

impl Plan {
    /// The sizes of one loop's tiles, each of which is smaller than the one around it.
    fn tiles_of(&self, dim: usize) -> Vec<i64> {
        let mut sizes: Vec<i64> = self.tiles.iter().filter_map(|tile| tile.get(dim).copied()).collect();
        sizes.retain(|&size| size != 0);
        sizes.dedup_by(|inner, outer| inner >= outer);
        sizes
    }

    /// In the order of the levels of an `#iree_cpu.lowering_config`.
    fn levels(&self, ir: &Ir, op: Op) -> Result<Vec<TilingLevel>> {
        let kinds = crate::loops_of(ir, op).map_or(Vec::new(), |generic| generic.iterators);
        let loops = self.tiles.iter().map(Vec::len).fold(kinds.len(), usize::max);
        let mut levels = vec![TilingLevel::from(vec![0; loops]); iree_codegen::CPU_LEVELS.len()];
        levels[0] = self.share.clone();
        for dim in 0..loops {
            let (mut sizes, is_reduced) = (self.tiles_of(dim), kinds.get(dim) == Some(&IteratorKind::Reduction));
            let has_blocks = is_reduced && access::is_anchor(ir, op);
            if self.is_vectorized || !has_blocks || sizes.len() > 1 {
                levels[3 + usize::from(is_reduced)].sizes[dim] = sizes.pop().unwrap_or(0);
            }
            if has_blocks {
                levels[2].sizes[dim] = sizes.pop().unwrap_or(0);
            }
            let share = self.share.sizes.get(dim).copied().filter(|&share| share != 0);
            let around = share.or(loop_sizes(ir, op).get(dim).copied().filter(|&size| size != DYNAMIC));
            if let Some(size) = sizes.into_iter().find(|&size| around.is_none_or(|around| size < around)) {
                let error = ir.error(op, format!("cannot tile loop {dim} by {size} between workgroups and vectors"));
                return Err(error.help("a workgroup is the only such tile: give tile_using_forall that size"));
            }
        }
        Ok(levels)
    }
}

/// Empty for an op whose loops are not those of a generic.
fn loop_sizes(ir: &Ir, op: Op) -> Vec<i64> {
    let generic = crate::loops_of(ir, op).filter(linalg::Generic::has_loop_sizes);
    let sizes = generic.map_or(Vec::new(), |generic| generic.loop_sizes(ir, &mut Shapes::default()));
    sizes.iter().map(|size| size.static_or_dynamic()).collect()
}

fn blame(run: &Interpreter, op: Op, error: Error) -> Error {
    error.help(format!("the '{}' at {} asks for this", run.script.name(op), run.script.location(op)))
}

/// Fails if the script has left tiles that cannot work.
pub(crate) fn check_plans(run: &Interpreter) -> Result<()> {
    run.plans.iter().find_map(|(_, plan)| plan.refusal.clone()).map_or(Ok(()), Err)
}

/// Restates a list by the loops of `target` in those of the op that drives them.
type Restate<'a> = &'a dyn Fn(&[i64]) -> Vec<i64>;

/// Changes the plan of the op that drives the loops of `target`, and returns its kernel's new loops and tiles.
fn replan(
    run: &mut Interpreter,
    (op, target): (Op, Op),
    change: impl FnOnce(&mut Plan, Restate),
) -> Result<[Vec<Op>; 2]> {
    let (driver, loops) = scripted::driver(run.payload, target).map_err(|error| blame(run, op, error))?;
    let restate = |list: &[i64]| match driver == target {
        true => list.to_vec(),
        false => loops.iter().map(|own| own.and_then(|own| list.get(own).copied()).unwrap_or(0)).collect(),
    };
    let known = run.plans.iter().position(|(planned, _)| *planned == driver);
    let mut plan = known.map_or_else(Plan::default, |known| run.plans.remove(known).1);
    change(&mut plan, &restate);

    let function = run.payload.parent(driver).expect("it is in a kernel");
    let old = scripted::loops(run.payload, function)
        .map(|ops| Vec::from_iter(ops.into_iter().map(|old| (old, run.payload.attrs(old).clone()))));
    let outcome = plan.levels(run.payload, driver).and_then(|levels| scripted::retile(run.payload, driver, &levels));
    plan.refusal = outcome.map_err(|error| blame(run, op, error))?.err().map(|error| blame(run, op, error));
    let new = scripted::loops(run.payload, function);
    for (old, new) in old.into_iter().zip(&new) {
        for ((old, attrs), &new) in old.into_iter().zip(new.iter().cycle()).filter(|((old, _), new)| old != *new) {
            run.successors.insert(old, new);
            let is_annotation = |name: &str| run.payload.attr(new, name).is_none();
            let annotations: Vec<_> = attrs.iter().filter(|(name, _)| is_annotation(name)).collect();
            annotations.into_iter().for_each(|(name, attr)| run.payload.set_attr(new, name.to_string(), attr.clone()));
        }
    }
    run.plans.push((driver, plan));
    Ok(new)
}

fn check_length(run: &Interpreter, op: Op, target: Op, sizes: &[i64]) -> Result<(), Failure> {
    match crate::loops_of(run.payload, target).map(|generic| generic.loops()) {
        Some(loops) if sizes.len() > loops => {
            Err(run.mismatch(op, &format!("has {} sizes for an op of {loops} loops", sizes.len())))
        }
        _ => Ok(()),
    }
}

/// How slowly a mapping's workgroups vary, where x is 0. `None` if it is not one of workgroups.
fn workgroup_rank(mapping: &Attr) -> Option<i64> {
    if let Some(params) = mapping.as_instance(&WORKGROUP_MAPPING) {
        let part = params.get("delinearized_dim").and_then(Attr::as_int).unwrap_or(0);
        return Some(params.get("id")?.as_int()?.saturating_add(part));
    }
    (0..)
        .zip(["x", "y", "z"])
        .find(|(_, axis)| mapping.to_string() == format!("#gpu.block<{axis}>"))
        .map(|found| found.0)
}

pub(crate) fn tile_using_forall(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let script = run.script;
    let [counts, sizes] = ["static_num_threads", "static_tile_sizes"].map(|name| script.array_attr(op, name));
    let stated = [counts, sizes].concat();
    let tiled = stated.iter().filter(|&&size| size != 0).count();
    let mut ranks: Vec<i64> = (0..tiled as i64).rev().collect();
    if let Some(mapping) = script.attr(op, "mapping").and_then(Attr::as_array) {
        ranks = mapping.iter().filter_map(workgroup_rank).collect();
        let is_new = |(position, rank): (usize, &i64)| !ranks[..position].contains(rank);
        if ranks.len() != mapping.len() {
            return Err(run.mismatch(op, "maps only to workgroups, each of which is one thread: use tile_using_for"));
        } else if ranks.len() != tiled || !ranks.iter().enumerate().all(is_new) {
            return Err(run.mismatch(op, &format!("needs another mapping for each of the {tiled} loops that it tiles")));
        }
    }
    let mut next = ranks.iter();
    // From 1, since 0 says nothing.
    let ranks: Vec<i64> = stated
        .iter()
        .map(|&size| if size == 0 { 0 } else { next.next().map_or(0, |rank| rank.saturating_add(1)) })
        .collect();
    let mut foralls = Vec::new();
    for &target in &handles[0].ops {
        check_length(run, op, target, &stated)?;
        let (driver, _) = scripted::driver(run.payload, target).map_err(|error| blame(run, op, error))?;
        if run.plans.iter().any(|(planned, plan)| *planned == driver && plan.tiles.len() + plan.share.sizes.len() > 0) {
            return Err(run.mismatch(op, "must be the first to tile its op, since workgroups are the outermost loops"));
        }
        let lengths = loop_sizes(run.payload, target);
        let share = |(dim, &count): (usize, &i64)| match lengths.get(dim).filter(|&&length| length != DYNAMIC) {
            _ if count <= 1 => Some(0),
            length => Some(((length? - 1) / count + 1).max(1)),
        };
        let shares: Option<Vec<i64>> = counts.iter().enumerate().map(share).collect();
        let shares =
            shares.ok_or_else(|| run.mismatch(op, "needs a loop of known size for num_threads: use tile_sizes"))?;
        let [loops, _] = replan(run, (op, target), |plan, restate| {
            let ranks = restate(&ranks);
            let mut order: Vec<usize> = (0..ranks.len()).filter(|&dim| ranks[dim] != 0).collect();
            order.sort_by_key(|&dim| Reverse(ranks[dim]));
            let mut order = order.into_iter();
            let placed = (0..ranks.len()).map(|dim| if ranks[dim] == 0 { dim } else { order.next().unwrap_or(dim) });
            plan.share.interchange = placed.map(|dim| dim as i64).collect();
            plan.share.sizes = restate(&[&shares[..], sizes].concat());
        })?;
        foralls.extend(loops);
    }
    Ok(vec![handles[0].clone(), Handle::of_ops(foralls)])
}

/// Vectorisation builds the loops, so until then the workgroup's tile stands for each.
pub(crate) fn tile_using_for(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let (sizes, mut tiles) = (run.script.array_attr(op, "static_sizes"), Vec::new());
    if !run.script.array_attr(op, "interchange").is_sorted() {
        return Err(run.mismatch(op, "has an interchange, but the loops within a workgroup have a fixed order"));
    }
    for &target in &handles[0].ops {
        check_length(run, op, target, sizes)?;
        let [_, new] = replan(run, (op, target), |plan, restate| plan.tiles.push(restate(sizes)))?;
        tiles.extend(new);
    }
    let mut results = vec![Handle::of_ops(tiles); run.script.results(op).len()];
    results[0] = handles[0].clone();
    Ok(results)
}

/// A tile computes all that its stores need, so a producer in its kernel is fused as soon as there is one.
pub(crate) fn fuse(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let ir = &*run.payload;
    let is_in = |producer: Op, container: &Op| {
        ir.results(producer).iter().any(|&result| ir.ty(result).is_tensor())
            && ir.parent(producer).is_some_and(|kernel| scripted::loops(ir, kernel).concat().contains(container))
    };
    if !handles[0].ops.iter().all(|&producer| handles[1].ops.iter().any(|container| is_in(producer, container))) {
        return Err(run.mismatch(op, "needs an op on tensors, and a loop from tiling an op of the same kernel"));
    }
    Ok(handles)
}

pub(crate) fn vectorize(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let sizes = run.script.array_attr(op, "static_vector_sizes");
    for &target in &handles[0].ops {
        check_length(run, op, target, sizes)?;
        scripted::check_vectorizable(run.payload, target).map_err(|error| blame(run, op, error))?;
        // An op without loops of its own gets the vectors of those that read it.
        if !sizes.is_empty() || run.plans.iter().any(|(planned, _)| *planned == target) {
            replan(run, (op, target), |plan, restate| {
                let sizes = restate(sizes);
                // A vector that is wider than its tile is masked, so it takes the tile's place.
                let pairs = plan.tiles.iter_mut().flat_map(|tile| tile.iter_mut().zip(&sizes));
                pairs.filter(|(tile, vector)| **tile < **vector).for_each(|(tile, _)| *tile = 0);
                plan.tiles.push(sizes);
                plan.is_vectorized = true;
            })?;
        }
    }
    Ok(Vec::new())
}

pub(crate) fn vectorize_children(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let ir = &*run.payload;
    let is_within =
        |&planned: &Op| ir.is_live(planned) && handles[0].ops.iter().any(|&root| ir.is_within(planned, root));
    let planned: Vec<Op> = run.plans.iter().map(|(planned, _)| *planned).filter(is_within).collect();
    for target in planned {
        replan(run, (op, target), |plan, _| plan.is_vectorized = true)?;
    }
    lower(run, op, handles, Stage::Vectors)
}

pub(crate) fn lower(run: &mut Interpreter, op: Op, handles: Vec<Handle>, stage: Stage) -> Outcome {
    check_plans(run)?;
    for &target in &handles[0].ops {
        if !run.payload.has(target, Traits::ISOLATED) {
            let name = run.payload.name(target);
            return Err(run.mismatch(op, &format!("applies to a kernel's {}, not to a '{name}'", func::FUNC.name)));
        }
        scripted::lower_to(run.payload, target, stage).map_err(|error| blame(run, op, error))?;
    }
    Ok(handles)
}

/// The count is taken from such a loop when workgroup ids replace it.
pub(crate) fn populate_workgroup_count(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let is_grid = |&target: &Op| iree_codegen::workers_of(run.payload, target) == Some(Workers::Workgroups);
    if !handles[0].ops.iter().all(is_grid) {
        return Err(run.mismatch(op, "needs an scf.forall that is mapped to workgroups"));
    }
    Ok(Vec::new())
}

/// Those that are used get no memory either, since a tile is computed straight into its binding.
pub(crate) fn remove_empty_tensors(ir: &mut Ir, root: Op) {
    for empty in ir.find_all(root, &tensor::EMPTY) {
        if ir.users(ir.result(empty)).is_empty() {
            ir.erase(empty);
        }
    }
}
