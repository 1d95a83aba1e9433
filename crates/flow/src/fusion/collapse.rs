//! Joins neighbouring loops throughout a dispatch region, and moves the reshapes that this takes out of it.

use super::pinned::Pinned;
use super::regroup::{Regrouping, Run, reshape};
use tilery_dialects::linalg::{self, Generic, IteratorKind};
use tilery_dialects::symbolic::Size;
use tilery_dialects::{access, flow, symbolic, tensor};
use tilery_ir::{AffineMap, Builder, HashSet, InsertPoint, Ir, Mapping, Op, Traits, Value};
use tilery_passes::{Pass, remove_dead_ops};

pub(crate) static COLLAPSE_DIMENSIONS: Pass = Pass::new(
    "iree-dispatch-creation-collapse-dimensions",
    "Joins the loops that all ops of a dispatch region take together, and reshapes outside the region",
    |ir, root, _| {
        for region in ir.find_all(root, &flow::DISPATCH_REGION) {
            if collapse(ir, region) {
                remove_dead_ops(ir, region);
                hoist_reshapes(ir, region);
                sink_reshapes(ir, region);
            }
        }
        remove_dead_ops(ir, root);
        Ok(())
    },
)
.optional(false);

/// A generic, and a loop of it together with the one that would run inside it.
type Joint = (Op, usize, usize);

fn collapse(ir: &mut Ir, region: Op) -> bool {
    let ops = ir.ops(ir.body(region));
    // An anchor has loops of its own, and a stated workload speaks of the loops as they are.
    if ops.iter().any(|&op| access::is_anchor(ir, op)) || !ir.blocks(ir.regions(region)[1]).is_empty() {
        return false;
    }
    let pinned = Pinned::new(ir, &ops);
    let generics: Vec<Op> = ops.into_iter().filter(|&op| pinned.allows(ir, op)).collect();
    let mut joints: HashSet<Joint> = generics.iter().flat_map(|&op| own_joints(ir, op)).collect();
    loop {
        let agreed: HashSet<Joint> =
            joints.iter().copied().filter(|&joint| is_agreed(ir, region, &joints, joint)).collect();
        if agreed.len() == joints.len() {
            break;
        }
        joints = agreed;
    }
    let mut changed = false;
    for op in generics {
        if !ir.is_live(op) {
            continue;
        }
        let plan = Regrouping::new(ir, op, |_, sizes| {
            let inner = |&outer: &usize| (0..sizes.len()).find(|&inner| joints.contains(&(op, outer, inner)));
            let firsts = (0..sizes.len()).filter(|&dim| (0..sizes.len()).all(|outer| inner(&outer) != Some(dim)));
            let run = |first: usize| {
                let loops: Vec<usize> = std::iter::successors(Some(first), inner).collect();
                Run { sizes: vec![Size::product(loops.iter().map(|&dim| &sizes[dim]))], loops }
            };
            Some(firsts.map(run).collect::<Vec<_>>()).filter(|runs| runs.len() < sizes.len())
        });
        changed |= plan.and_then(|plan| plan.apply(&mut Builder::before(ir, op), op)).is_some();
    }
    changed
}

/// The pairs of loops that index neighbouring axes wherever they index any. A loop whose position the body asks for
/// stays, since that would take a division.
fn own_joints(ir: &Ir, op: Op) -> Vec<Joint> {
    let generic = Generic::of(ir, op);
    let asked: Vec<_> = ir.find_all(op, &linalg::INDEX_OP).into_iter().map(|index| ir.int_attr(index, "dim")).collect();
    let reductions = generic.loops_of(IteratorKind::Reduction);
    let is_joint = |&(_, outer, inner): &Joint| {
        let is_together = |map: &AffineMap| {
            let count = map.results.iter().filter(|index| index.uses_dim(outer) || index.uses_dim(inner)).count();
            count == 0
                || (count == 2 && map.position_of(outer).is_some_and(|axis| map.position_of(inner) == Some(axis + 1)))
        };
        let keeps_order = !(reductions.contains(&outer) || reductions.contains(&inner))
            || reductions.windows(2).any(|pair| pair == [outer, inner]);
        keeps_order
            && generic.maps.iter().all(is_together)
            && [outer, inner].iter().all(|&dim| !asked.contains(&Some(dim as i64)))
    };
    let pairs = (0..generic.loops()).flat_map(|outer| (0..generic.loops()).map(move |inner| (op, outer, inner)));
    pairs.filter(|joint| generic.is_regular() && is_joint(joint)).collect()
}

/// Whether the ops next to the joint's own join the same axes, so that no reshape is left between them.
fn is_agreed(ir: &Ir, region: Op, joints: &HashSet<Joint>, (op, outer, _): Joint) -> bool {
    let joins = |other: Op, operand: usize, axis: usize| {
        ir.is(other, &linalg::GENERIC) && {
            let indices = &Generic::of(ir, other).maps[operand].results;
            let loops = indices[axis].as_dim().zip(indices[axis + 1].as_dim());
            loops.is_some_and(|(outer, inner)| joints.contains(&(other, outer, inner)))
        }
    };
    let generic = Generic::of(ir, op);
    let is_made_so = |(value, map): (Value, &AffineMap)| {
        let Some((axis, producer)) = map.position_of(outer).zip(ir.producer(value)) else { return true };
        let source = super::regroup::unshaped(ir, value);
        !ir.is_defined_inside(source, region)
            || ir.is(producer, &linalg::FILL)
            || ir.is(producer, &tensor::EMPTY)
            || ir.has(producer, Traits::CONSTANT)
            || (ir.is(producer, &linalg::GENERIC)
                && joins(producer, linalg::inputs(ir, producer).len() + ir.position(value), axis))
    };
    let is_read_so = |(&result, map): (&Value, &AffineMap)| {
        map.position_of(outer).is_none_or(|axis| {
            ir.users(result).into_iter().all(|user| {
                let mut operands = (0..ir.operands(user).len()).filter(|&operand| ir.operand(user, operand) == result);
                ir.is(user, &flow::RETURN) || operands.all(|operand| joins(user, operand, axis))
            })
        })
    };
    generic.operands().all(is_made_so) && ir.results(op).iter().zip(generic.output_maps()).all(is_read_so)
}

/// Whether a size can be worked out before the region.
fn is_uniform(ir: &Ir, region: Op, value: Value) -> bool {
    !ir.is_defined_inside(value, region)
        || ir.producer(value).is_some_and(|op| {
            ["arith.constant", "arith.addi", "arith.subi", "arith.muli", "tensor.dim"].contains(&ir.name(op))
                && ir.ty(value).is_index()
                && ir.operands(op).iter().all(|&operand| is_uniform(ir, region, operand))
        })
}

/// Copies `op` and the ops within the region that it needs to the builder's place.
fn copy_out(b: &mut Builder, region: Op, op: Op, copies: &mut Mapping) {
    for operand in b.operands(op).to_vec() {
        if b.is_defined_inside(operand, region) && !copies.contains(operand) {
            let producer = b.producer(operand).expect("it is uniform");
            copy_out(b, region, producer, copies);
        }
    }
    b.clone_op(op, copies);
}

fn hoist_reshapes(ir: &mut Ir, region: Op) {
    for op in ir.ops(ir.body(region)) {
        if ir.is(op, &flow::TENSOR_RESHAPE) && ir.operands(op).iter().all(|&operand| is_uniform(ir, region, operand)) {
            let mut copies = Mapping::default();
            copy_out(&mut Builder::before(ir, region), region, op, &mut copies);
            ir.replace_op(op, &[copies.get(ir.result(op))]);
        } else if ir.has(op, Traits::CONSTANT) && !crate::regions::is_free(ir, op) {
            // The reshape of a constant has folded.
            ir.move_op(op, InsertPoint::Before(region));
        }
    }
}

/// Has the region return what it reshapes last.
fn sink_reshapes(ir: &mut Ir, region: Op) {
    let end = ir.terminator(ir.body(region));
    for (position, result) in ir.results(region).to_vec().into_iter().enumerate() {
        let Some(last) = ir.produced_by(ir.operand(end, position), &flow::TENSOR_RESHAPE) else { continue };
        let (source, inner_dims) = (ir.operand(last, 0), ir.port(last, "source_dims").to_vec());
        if !ir.is_defined_inside(source, region) || !inner_dims.iter().all(|&dim| is_uniform(ir, region, dim)) {
            continue;
        }
        let (mut copies, ty, sizes) = (Mapping::default(), ir.ty(result).clone(), symbolic::dims(ir, result));
        for &dim in &inner_dims {
            if let Some(producer) = ir.producer(dim).filter(|_| ir.is_defined_inside(dim, region)) {
                copy_out(&mut Builder::before(ir, region), region, producer, &mut copies);
            }
        }
        let start: usize = ir.results(region)[..position].iter().map(|&other| ir.ty(other).dynamic_dim_count()).sum();
        let mut dims = ir.port(region, "result_dims").to_vec();
        dims.splice(start..start + ty.dynamic_dim_count(), copies.get_all(&inner_dims));
        let (readers, point) = (ir.users(result), InsertPoint::after(ir, region));
        ir.set_port(region, "result_dims", &dims);
        ir.set_operand(end, position, source);
        ir.set_type(result, ir.ty(source).clone());
        let restored = reshape(&mut Builder::before(ir, region).at(point), result, ty, &sizes);
        ir.replace_uses_if(result, restored, |_, used| readers.contains(&used.op));
    }
}
