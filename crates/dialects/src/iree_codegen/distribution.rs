//! Who runs the trips of an `scf.forall`, what limits the grid, and the tile that one trip computes.

use crate::scf::parallel::{FORALL, IN_PARALLEL};
use crate::tensor::{DYNAMIC_INDEX_LIST, verify_index_list};
use crate::{gpu, iree_gpu};
use tilery_ir::definition::{AttrKind, INDEX, Verdict, attr, many, optional_attr};
use tilery_ir::{Attr, Attrs, Builder, DYNAMIC, Dialect, Ir, Op, OpDef, ParametricDef, Traits, Type, Value, ensure};

/// On an `scf.forall`: a mapping for each of its counters.
pub const MAPPING_ATTR: &str = "mapping";
/// On a mapped `scf.forall`, on its function or among the settings of its `translation_info`: a `workgroup_scope`.
pub const SCOPE_ATTR: &str = "scope";
/// In those places, or in the configuration of an executable target: an attribute that gives [`TargetInfo`].
pub const TARGET_INFO_ATTR: &str = "iree_codegen.target_info";
/// On an op that is yet to be vectorised: the lanes along each of its loops.
pub const VECTOR_TILE_SIZES_ATTR: &str = "iree_codegen.vector_tile_sizes";

const AXES: &[&str] = &["x", "y", "z"];

pub static WORKGROUP_MAPPING: ParametricDef =
    ParametricDef::new("iree_codegen.workgroup_mapping", "Gives a loop's trips to the workgroups along one axis")
        .params(&[attr("id", AttrKind::Enum(AXES)), optional_attr("delinearized_dim", AttrKind::I64)])
        .format("`<` $id (`` `:` `` $delinearized_dim^)? `>`")
        .verify(|params| {
            let (axis, part) = (params.int("id").unwrap_or(0), params.int("delinearized_dim").unwrap_or(0));
            ensure!(part >= 0, "needs a part of z that is not negative");
            ensure!(part == 0 || axis == 2, "can split only z into parts, not {}", AXES[axis as usize]);
            Ok(())
        });

pub static LOCAL_MAPPING: ParametricDef =
    ParametricDef::new("iree_codegen.local_mapping", "Runs a loop's trips in order; the lowest number is innermost")
        .params(&[attr("dim", AttrKind::I64)])
        .format("`<` $dim `>`");

pub static WORKGROUP_SCOPE: ParametricDef =
    ParametricDef::new("iree_codegen.workgroup_scope", "Work that workgroups share, by x, y and z or by one number")
        .params(&[optional_attr("linearize", AttrKind::OneOf(&["linearize"]))])
        .format("(`<` $linearize^ `>`)?");

pub static SIMPLE_TARGET: ParametricDef =
    ParametricDef::new("iree_codegen.simple_target", "The most workgroups that a target takes along x, y and z")
        .params(&[optional_attr("max_workgroup_count", AttrKind::I64Array)])
        .format("`<` (`max_workgroup_count` `=` $max_workgroup_count^)? `>`")
        .verify(|params| {
            let limits = params.get("max_workgroup_count").and_then(Attr::to_ints).unwrap_or_default();
            ensure!(limits.len() <= 3, "takes at most three workgroup counts, but has {}", limits.len());
            ensure!(limits.iter().all(|&limit| limit > 0 || limit == DYNAMIC), "needs positive workgroup counts");
            Ok(())
        });

crate::define_ops! { OPS:
    TILE = OpDef::new("tilery.tile", "Runs its stores only for the elements that follow from a part of a kernel's loops")
        .with(Traits::RECURSIVE_EFFECTS.and(Traits::SINGLE_BLOCK).and(Traits::NO_TERMINATOR))
        .operands(&[many("offsets", INDEX), many("sizes", INDEX)])
        .attrs(&[
            attr("static_offsets", AttrKind::I64Array),
            attr("static_sizes", AttrKind::I64Array),
            attr("bounds", AttrKind::I64Array),
        ])
        .regions(&["stores"])
        .directives(&[DYNAMIC_INDEX_LIST])
        .format("`offsets` ` ` custom<DynamicIndexList>($offsets, $static_offsets) \
                 `sizes` ` ` custom<DynamicIndexList>($sizes, $static_sizes) `at_most` $bounds $stores attr-dict")
        .verify(verify_tile);
}

/// A bound of -1 stands for none.
fn verify_tile(ir: &Ir, op: Op) -> Verdict {
    let bounds = ir.array_attr(op, "bounds");
    verify_index_list(ir, op, "offsets", bounds.len())?;
    let fits = |(&size, &bound): (&i64, &i64)| bound == -1 || size.max(0) <= bound;
    ensure!(
        verify_index_list(ir, op, "sizes", bounds.len())?.iter().zip(bounds).all(fits),
        "has a size beyond its bound"
    );
    ensure!(ir.child_blocks(op).any(|block| ir.args(block).is_empty()), "needs a block without arguments");
    Ok(())
}

/// What a target allows.
pub trait TargetInfo {
    /// Along x, y and z; `None` is no limit.
    fn maximum_workgroup_count(&self) -> [Option<i64>; 3];
}

struct SimpleTarget(Vec<i64>);

impl TargetInfo for SimpleTarget {
    fn maximum_workgroup_count(&self) -> [Option<i64>; 3] {
        [0, 1, 2].map(|axis| self.0.get(axis).copied().filter(|&limit| limit != DYNAMIC))
    }
}

pub fn target_info(attr: &Attr) -> Option<Box<dyn TargetInfo>> {
    let limits = match attr.as_instance(&iree_gpu::GPU_TARGET) {
        Some(gpu) => gpu.get("wgp")?.as_instance(&iree_gpu::TARGET_WGP)?.get("max_workgroup_counts"),
        None => attr.as_instance(&SIMPLE_TARGET)?.get("max_workgroup_count"),
    };
    Some(Box::new(SimpleTarget(limits.and_then(Attr::to_ints).unwrap_or_default())))
}

/// Whether a `workgroup_scope` numbers its workgroups along one axis.
pub fn is_linearized(scope: &Attr) -> Option<bool> {
    Some(scope.as_instance(&WORKGROUP_SCOPE)?.get("linearize").is_some())
}

/// Who runs the trips of an `scf.forall`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workers {
    Workgroups,
    /// The workgroup that comes to it, in order.
    Local,
    /// Those of the GPU's workgroup that comes to it.
    Subgroups,
    /// Those of the GPU's workgroup, or of the subgroup, that comes to it.
    Threads,
}

/// Who runs a counter's trips, and its rank: 0 varies fastest. The ranks of workgroups are x, y, z, z:1 and so on.
fn decode(mapping: &Attr) -> Option<(Workers, i64)> {
    if let Some(local) = mapping.as_instance(&LOCAL_MAPPING) {
        return Some((Workers::Local, local.get("dim")?.as_int()?));
    }
    for (def, workers) in [(&gpu::THREAD_MAPPING, Workers::Threads), (&gpu::WARP_MAPPING, Workers::Subgroups)] {
        if let Some(params) = mapping.as_instance(def) {
            return Some((workers, gpu::mapping_rank(params.get("value")?.as_str()?)?));
        }
    }
    let params = mapping.as_instance(&WORKGROUP_MAPPING)?;
    let part = params.get("delinearized_dim").and_then(Attr::as_int).unwrap_or(0);
    Some((Workers::Workgroups, params.get("id")?.as_int()?.saturating_add(part)))
}

fn encode(workers: Workers, rank: i64) -> Attr {
    let linear = || Attrs::default().with("value", format!("linear_dim_{rank}"));
    match workers {
        Workers::Threads => gpu::THREAD_MAPPING.attr(linear()),
        Workers::Subgroups => gpu::WARP_MAPPING.attr(linear()),
        Workers::Local => LOCAL_MAPPING.attr(Attrs::default().with("dim", rank)),
        Workers::Workgroups if rank <= 2 => WORKGROUP_MAPPING.attr(Attrs::default().with("id", rank)),
        Workers::Workgroups => {
            WORKGROUP_MAPPING.attr(Attrs::default().with("id", 2i64).with("delinearized_dim", rank - 2))
        }
    }
}

fn mappings(ir: &Ir, forall: Op) -> &[Attr] {
    ir.attr(forall, MAPPING_ATTR).and_then(Attr::as_array).unwrap_or_default()
}

/// `None` for any other op, and for an `scf.forall` without these mappings.
pub fn workers_of(ir: &Ir, forall: Op) -> Option<Workers> {
    ir.is(forall, &FORALL).then(|| Some(decode(mappings(ir, forall).first()?)?.0))?
}

/// The counters of an `scf.forall`, from the one that varies most slowly to the fastest.
pub fn counters_by_rank(ir: &Ir, forall: Op) -> Vec<usize> {
    let mut counters: Vec<usize> = (0..ir.array_attr(forall, "staticStep").len()).collect();
    let rank = |counter: usize| mappings(ir, forall).get(counter).and_then(decode).map(|(_, rank)| rank);
    counters.sort_by_key(|&counter| std::cmp::Reverse(rank(counter)));
    counters
}

pub(crate) fn verify_mappings(ir: &Ir, forall: Op) -> Verdict {
    let (all, counters) = (mappings(ir, forall), ir.array_attr(forall, "staticStep").len());
    let Some((workers, _)) = all.iter().find_map(decode) else { return Ok(()) };
    ensure!(all.len() == counters, "needs a mapping for each of its {counters} counters, but has {}", all.len());
    let mut ranks: Vec<i64> =
        all.iter().filter_map(decode).filter(|(kind, _)| *kind == workers).map(|(_, rank)| rank).collect();
    ensure!(ranks.len() == counters, "needs mappings that are all of one kind");
    ranks.sort_unstable();
    if let Some(pair) = ranks.windows(2).find(|pair| pair[0] == pair[1]) {
        return Err(format!("has the mapping {} twice", encode(workers, pair[0])));
    }
    match (0..).zip(ranks).find(|(wanted, rank)| workers == Workers::Workgroups && wanted != rank) {
        Some((missing, _)) => Err(format!("lacks the mapping {}", encode(workers, missing))),
        None => Ok(()),
    }
}

/// An `scf.forall` without results and with an empty body, whose last counter varies fastest. Each counts from 0 to an
/// entry of `counts`; `dynamic` gives those that are [`DYNAMIC`].
pub fn mapped_forall(b: &mut Builder, counts: &[i64], dynamic: &[Value], workers: Workers) -> Op {
    let body = b.region(&vec![Type::Index; counts.len()], |b, _| {
        let writes = b.region(&[], |_, _| {});
        b.op(&IN_PARALLEL).region(writes).build();
    });
    let attrs = Attrs::default()
        .with("staticLowerBound", Attr::i64_array(vec![0; counts.len()]))
        .with("staticUpperBound", Attr::i64_array(counts.to_vec()))
        .with("staticStep", Attr::i64_array(vec![1; counts.len()]))
        .with(MAPPING_ATTR, Attr::array((0..counts.len() as i64).rev().map(|rank| encode(workers, rank))));
    b.op(&FORALL).operands(&[]).operands(dynamic).operands(&[]).operands(&[]).attrs(attrs).region(body).build()
}

pub(super) fn part() -> Dialect {
    let attrs = vec![&WORKGROUP_MAPPING, &LOCAL_MAPPING, &WORKGROUP_SCOPE, &SIMPLE_TARGET];
    Dialect { ops: OPS.to_vec(), attrs, ..Dialect::default() }
}
