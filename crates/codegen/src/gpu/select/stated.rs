//! Reads the sizes that a program states, as IREE's users write them, and writes them as lowering reads them.

use super::reads::{Reads, bit};
use crate::gpu::config::{self, LEVELS, Nest, READ_ALONG, Tiles};
use crate::kernel::Kernel;
use crate::lower::{bad_config, vector};
use tilery_dialects::iree_codegen;
use tilery_dialects::iree_gpu;
use tilery_ir::{Attr, Attrs, Ir, Op, Result};

/// How many steps of a reduction are taken at once: by a thread in `TileAndFuse`, and by all in `VectorDistribute`.
const STEPS: [&str; 2] = ["reduction", "partial_reduction"];
/// IREE's layouts of lanes and subgroups over the loops. Ours lie along the rows.
const BASES: [&str; 2] = ["lane_basis", "subgroup_basis"];

/// The part of a row that its threads take at once, which here follows from their lanes.
const SERIAL: &str = "serial";

/// For some reductions, a thread's lanes along each loop.
pub(super) type Lanes = Vec<(Op, Vec<i64>)>;

#[derive(Default)]
pub(super) struct Stated {
    /// By axis of the nest.
    pub workgroup: Option<Vec<i64>>,
    pub subgroup: Option<Vec<i64>>,
    pub thread: Option<Vec<i64>>,
    pub read_along: Option<usize>,
    /// Whether it has entries that only `VectorDistribute` has.
    pub is_for_teams: bool,
    lanes: Lanes,
    steps: Lanes,
}

/// Of levels without names, only the first means the same on a GPU as on a CPU.
pub(super) fn take_first_levels(ir: &mut Ir, kernel: &Kernel) {
    for &op in &kernel.ops {
        let Some(levels) = iree_codegen::tile_sizes(ir, op).filter(|_| iree_gpu::config_of(ir, op).is_none()) else {
            continue;
        };
        let mut entries = Attrs::default();
        if let Some(mut sizes) = levels.into_iter().next().filter(|sizes| sizes.iter().any(|&size| size != 0)) {
            sizes.resize(sizes.len().max(vector::loops_of(ir, op).1), 0);
            entries.set("workgroup", Attr::array(sizes));
        }
        ir.set_attr(op, "lowering_config", iree_gpu::lowering_config(entries));
    }
}

impl Stated {
    pub fn of(ir: &Ir, kernel: &Kernel, nest: &Nest, reads: &Reads) -> Result<Self> {
        let mut stated = Self::default();
        for &op in kernel.ops.iter().rev() {
            iree_gpu::config_of(ir, op).map_or(Ok(()), |entries| stated.read(ir, op, entries, nest, reads))?;
        }
        Ok(stated)
    }

    fn read(&mut self, ir: &Ir, op: Op, entries: &Attrs, nest: &Nest, reads: &Reads) -> Result<()> {
        let reduction = reads.reductions.iter().find(|reduction| reduction.op == op);
        let (reduced, drives) = (config::reduction_loops(ir, op), op == nest.op);
        let loops = if drives { nest.loops } else { vector::loops_of(ir, op).1 };
        let of_reduced =
            |sizes: &[i64]| Vec::from_iter((0..loops).map(|dim| sizes[dim] * i64::from(reduced.contains(&dim))));
        for (name, entry) in entries.iter() {
            if name == READ_ALONG && drives {
                let axis = nest.dims.iter().position(|&dim| entry.as_int() == Some(dim as i64));
                self.read_along =
                    Some(axis.ok_or_else(|| bad_config(ir, op, format!("needs a parallel loop as '{name}'")))?);
                continue;
            } else if BASES.contains(&name) {
                self.is_for_teams = true;
                check_basis(
                    ir,
                    op,
                    name,
                    entry,
                    if reduced.is_empty() { &nest.dims[nest.dims.len().max(1) - 1..] } else { &reduced },
                )?;
                continue;
            } else if name == SERIAL {
                config::level(ir, op, entries, name, loops)?;
                continue;
            } else if !LEVELS.contains(&name) && !STEPS.contains(&name) {
                let error = bad_config(ir, op, format!("has the entry '{name}', which nothing obeys for this op"));
                return Err(error.help(format!("its entries: {}", [&LEVELS[..], &STEPS, &BASES].concat().join(", "))));
            }
            let sizes = config::level(ir, op, entries, name, loops)?.unwrap_or_default();
            let covers =
                |dim: usize| reduction.and_then(|it| it.sizes[dim].as_constant()).is_some_and(|all| sizes[dim] >= all);
            let is_misplaced = |&dim: &usize| match reduced.contains(&dim) {
                true => name != "thread" && !STEPS.contains(&name) && !covers(dim),
                false => STEPS.contains(&name),
            };
            if let Some(dim) = (0..loops).filter(|&dim| sizes[dim] != 0).find(is_misplaced) {
                let kind = if reduced.contains(&dim) { "a reduction" } else { "parallel" };
                return Err(bad_config(
                    ir,
                    op,
                    format!("needs 0 for loop {dim} in '{name}', since that loop is {kind}"),
                ));
            }
            self.is_for_teams |= name == "partial_reduction";
            if reduced.iter().any(|&dim| sizes[dim] != 0) && !["workgroup", "subgroup"].contains(&name) {
                if name == "thread" { &mut self.lanes } else { &mut self.steps }.push((op, of_reduced(&sizes)));
            }
            let level = match name {
                "workgroup" => &mut self.workgroup,
                "subgroup" => &mut self.subgroup,
                "thread" => &mut self.thread,
                _ => continue,
            };
            let own = if drives { nest.by_axis(&sizes) } else { on_axes(ir, op, &sizes, nest, reads)? };
            let agrees = |known: &Vec<i64>| known.iter().zip(&own).all(|(known, own)| *own == 0 || own == known);
            match level {
                None if drives || own.iter().any(|&size| size != 0) => *level = Some(own),
                Some(known) if !agrees(known) => {
                    return Err(bad_config(
                        ir,
                        op,
                        format!("has other sizes in '{name}' than a later op of its kernel"),
                    ));
                }
                _ => {}
            }
        }
        self.subgroup.take_if(|sizes| sizes.iter().all(|&size| size == 0));
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.workgroup.is_none() && self.subgroup.is_none() && self.thread.is_none()
    }

    fn steps_without_lanes(&self) -> impl Iterator<Item = &(Op, Vec<i64>)> {
        self.steps.iter().filter(|(op, _)| self.lanes.iter().all(|(other, _)| other != op))
    }

    /// Where each thread reduces by itself.
    pub fn lanes_in_threads(&self) -> Lanes {
        self.lanes.iter().chain(self.steps_without_lanes()).cloned().collect()
    }

    /// Where so many threads share the steps.
    pub fn lanes_in_team(&self, ir: &Ir, team: i64) -> Result<Lanes> {
        let mut lanes = self.lanes.clone();
        for (op, steps) in self.steps_without_lanes() {
            let all = steps.iter().filter(|&&size| size != 0).fold(1, |all: i64, &size| all.saturating_mul(size));
            if all % team != 0 {
                return Err(bad_config(
                    ir,
                    *op,
                    format!("takes {all} steps at once, which {team} threads cannot share evenly"),
                ));
            }
            let (mut own, last) =
                (Vec::from_iter(steps.iter().map(|&size| size.min(1))), steps.iter().rposition(|&it| it != 0));
            last.into_iter().for_each(|last| own[last] = all / team);
            lanes.push((*op, own));
        }
        Ok(lanes)
    }
}

/// The sizes of the parallel loops of an op that does not drive the loops, by the axes that those run with.
fn on_axes(ir: &Ir, op: Op, sizes: &[i64], nest: &Nest, reads: &Reads) -> Result<Vec<i64>> {
    let (mut placed, access) = (vec![0; nest.sizes.len()], reads.accesses.get(&op).and_then(|all| all.first()));
    for (own_axis, dim) in vector::loops_of(ir, op).0.into_iter().enumerate().filter(|&(_, dim)| sizes[dim] != 0) {
        let loops = access.filter(|_| nest.kind == config::Kind::Elements).map(|(_, access)| access.axes[own_axis]);
        match (0..placed.len()).find(|&axis| loops == Some(bit(axis)) && placed[axis] == 0) {
            Some(axis) => placed[axis] = sizes[dim],
            None if loops == Some(0) => {}
            None => {
                let error =
                    bad_config(ir, op, format!("tiles loop {dim}, but another op drives the loops of its kernel"));
                return Err(error.help(format!(
                    "put the sizes on the '{}' at {}",
                    ir.name(nest.op),
                    ir.location(nest.op)
                )));
            }
        }
    }
    Ok(placed)
}

fn check_basis(ir: &Ir, op: Op, name: &str, entry: &Attr, along: &[usize]) -> Result<()> {
    let counts = config::basis(name, entry).map_err(|reason| bad_config(ir, op, reason))?;
    match counts.iter().enumerate().find(|&(dim, &count)| !along.contains(&dim) && count != 1) {
        Some((dim, _)) => {
            let error =
                bad_config(ir, op, format!("spreads threads along loop {dim} in '{name}', but they lie along a row"));
            Err(error.help("give that loop a count of 1; a 'subgroup' tile gives each subgroup rows of its own"))
        }
        None => Ok(()),
    }
}

pub(super) fn to_entries(nest: &Nest, tiles: &Tiles, mut lanes: Lanes) -> Vec<(Op, Attrs)> {
    let own = lanes.iter().position(|(op, _)| *op == nest.op).map(|position| lanes.remove(position).1);
    let by_loop = |by_axis: &[i64], others: Option<Vec<i64>>| {
        let mut sizes = others.unwrap_or(vec![0; nest.loops]);
        nest.dims.iter().zip(by_axis).for_each(|(&dim, &size)| sizes[dim] = size);
        Attr::array(sizes)
    };
    let mut entries = Attrs::default().with("workgroup", by_loop(&tiles.workgroup, None));
    tiles.subgroup.iter().for_each(|sizes| entries.set("subgroup", by_loop(sizes, None)));
    tiles.read_along.iter().for_each(|&axis| entries.set(READ_ALONG, nest.dims[axis] as i64));
    if tiles.read_along.is_none() || own.is_some() || tiles.thread.iter().any(|&size| size != 0) {
        entries.set("thread", by_loop(&tiles.thread, own));
    }
    let others = lanes.into_iter().map(|(op, sizes)| (op, Attrs::default().with("thread", Attr::array(sizes))));
    others.chain([(nest.op, entries)]).collect()
}
