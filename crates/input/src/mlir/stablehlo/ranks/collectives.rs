//! Lowers StableHLO's collectives to flow's, which know only the first axis and five reductions.

use super::super::body::Body;
use super::super::{Lowered, converted, view};
use super::grid::{Grid, look_up};
use crate::mlir::checked;
use tilery_abi::collective::{Kind, Reduction};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::flow;
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::stablehlo::collective::{COLLECTIVE_BROADCAST, COLLECTIVE_PERMUTE, REPLICA_ID};
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::tensor::{self, Slice};
use tilery_ir::{AffineMap, Builder, DYNAMIC, Ir, Op, Type, Value, ensure};

pub fn device_id(b: &mut Builder, op: Op) -> Lowered {
    let (grid, ty) = (Grid::of(b, op, 1)?, b.ty(b.result(op)).clone());
    let (count, def) =
        if b.is(op, &REPLICA_ID) { (grid.replicas, &arith::DIVUI) } else { (grid.partitions, &arith::REMUI) };
    if count == 1 {
        return Ok(b.int(0, &ty));
    }
    let (rank, partitions) = (grid.rank(b), b.index(grid.partitions));
    let id = b.binary(def, rank, partitions);
    let id = b.cast(&arith::INDEX_CAST, id, &Type::I32);
    let id = tensor::from_elements(b, &[id], Type::tensor([], Type::I32));
    Ok(converted(b, id, ty.element()))
}

pub fn lower(b: &mut Builder, op: Op) -> Lowered<Vec<Value>> {
    let grid = Grid::of(b, op, 1)?;
    let (groups, types) = (grid.groups_of(b, op)?, b.types(b.results(op)));
    let operands = b.operands(op).to_vec().into_iter().zip(&types);
    let operands: Vec<Value> = operands.map(|(operand, ty)| converted(b, operand, ty.element())).collect();
    let results: Vec<Value> = if b.is(op, &COLLECTIVE_PERMUTE) {
        operands.iter().map(|&source| permute(b, grid, source, &groups)).collect()
    } else if b.is(op, &COLLECTIVE_BROADCAST) {
        operands.iter().map(|&source| broadcast(b, grid, source, &groups)).collect()
    } else {
        ensure!(
            groups.concat().len() as i64 == grid.ranks(),
            "its groups leave out some of the {} devices",
            grid.ranks()
        );
        match groups.iter().all(|group| group.len() == 1) {
            true => operands,
            false => Group::new(b, grid, &groups).lower(b, op, &operands)?,
        }
    };
    for (&result, ty) in results.iter().zip(&types) {
        let agree = |(found, stated): (&i64, &i64)| found == stated || [found, stated].contains(&&DYNAMIC);
        ensure!(b.ty(result).shape().iter().zip(ty.shape()).all(agree), "its result is {}, not {ty}", b.ty(result));
    }
    Ok(results)
}

/// A rank that is sent nothing gets zeros.
fn permute(b: &mut Builder, grid: Grid, source: Value, pairs: &[Vec<i64>]) -> Value {
    let sizes = symbolic::dims(b, source);
    if pairs.is_empty() {
        let element = b.ty(source).element().clone();
        let zero = b.number(0.0, &element);
        return linalg::filled(b, zero, &sizes);
    }
    if grid.ranks() == 1 {
        return source;
    }
    let (world, rank) = (grid.world(b), grid.rank(b));
    let peers = [0, 1].map(|own| look_up(b, rank, pairs.iter().map(|pair| (pair[own], pair[1 - own])), -1));
    flow::collective(b, (Kind::SendRecv, Reduction::None), [source, world], &peers, &sizes)
}

/// Each step doubles the ranks that have the tensor. A rank in no group gets zeros.
fn broadcast(b: &mut Builder, grid: Grid, source: Value, groups: &[Vec<i64>]) -> Value {
    let roots: Vec<Vec<i64>> = groups.iter().map(|group| vec![group[0]; 2]).collect();
    let mut held = permute(b, grid, source, &roots);
    let longest = groups.iter().map(Vec::len).max().unwrap_or(0);
    for reached in (0..).map(|step| 1 << step).take_while(|&reached| reached < longest) {
        let pairs = groups.iter().flat_map(|group| group.iter().zip(group.iter().skip(reached)).take(reached));
        let pairs: Vec<Vec<i64>> = pairs.map(|(&from, &to)| vec![from, to]).collect();
        let (received, rank, zero) = (permute(b, grid, held, &pairs), grid.rank(b), b.index(0));
        let is_target = look_up(b, rank, pairs.iter().map(|pair| (pair[1], 1)), 0);
        let is_target = b.cmpi(IntPredicate::Ne, is_target, zero);
        let (sizes, element) = (symbolic::dims(b, held), b.ty(held).element().clone());
        let inputs = [received, held].map(|input| (input, AffineMap::identity(sizes.len())));
        held = linalg::elementwise(b, &inputs, &sizes, element, |b, args| b.select(is_target, args[0], args[1]));
    }
    held
}

struct Group {
    channel: Value,
    /// Unless the groups differ in size.
    count: Option<i64>,
}

impl Group {
    fn new(b: &mut Builder, grid: Grid, groups: &[Vec<i64>]) -> Self {
        let count = groups.iter().all(|group| group.len() == groups[0].len()).then_some(groups[0].len() as i64);
        Self { channel: grid.channel(b, groups), count }
    }

    fn count(&self) -> Lowered<i64> {
        Ok(self.count.ok_or("its groups differ in size")?)
    }

    fn lower(&self, b: &mut Builder, op: Op, operands: &[Value]) -> Lowered<Vec<Value>> {
        let least_rank = operands.iter().map(|&operand| b.ty(operand).rank()).min().unwrap_or(0);
        let axis = |b: &Builder, name: &str| {
            let axis = b.int_attr(op, name).filter(|axis| (0..least_rank as i64).contains(axis));
            axis.map(|axis| axis as usize).ok_or(format!("'{name}' must be an axis of its operands"))
        };
        match b.name(op) {
            "stablehlo.all_gather" => {
                let axis = axis(b, "all_gather_dim")?;
                operands.iter().map(|&source| self.gather(b, source).map(|all| join(b, all, axis))).collect()
            }
            "stablehlo.all_to_all" => {
                let (split, concat) = (axis(b, "split_dimension")?, axis(b, "concat_dimension")?);
                let deal = |&source: &Value| {
                    let parts = self.parts(b, source, split)?;
                    let dealt = self.deal(b, parts);
                    Ok(join(b, dealt, concat))
                };
                operands.iter().map(deal).collect()
            }
            "stablehlo.reduce_scatter" => {
                let axis = axis(b, "scatter_dimension")?;
                let parts = operands.iter().map(|&source| self.parts(b, source, axis)).collect::<Lowered<Vec<_>>>()?;
                self.reduce(b, op, Kind::ReduceScatter, &parts)
            }
            _ => self.reduce(b, op, Kind::AllReduce, operands),
        }
    }

    /// The tensors of all ranks, along a new first axis.
    fn gather(&self, b: &mut Builder, source: Value) -> Lowered {
        let sizes = [vec![self.count()?.into()], symbolic::dims(b, source)].concat();
        Ok(flow::collective(b, (Kind::AllGather, Reduction::None), [source, self.channel], &[], &sizes))
    }

    fn deal(&self, b: &mut Builder, parts: Value) -> Value {
        let sizes = symbolic::dims(b, parts);
        flow::collective(b, (Kind::AllToAll, Reduction::None), [parts, self.channel], &[], &sizes)
    }

    /// Cuts `axis` into a part for each rank, along a new first axis.
    fn parts(&self, b: &mut Builder, source: Value, axis: usize) -> Lowered {
        let (mut sizes, count) = (symbolic::dims(b, source), self.count()?);
        ensure!(
            sizes[axis].as_constant().is_none_or(|size| size % count == 0),
            "{count} devices cannot share axis {axis} equally"
        );
        sizes[axis] = divided(b, &sizes[axis], count);
        sizes.insert(axis, count.into());
        let cut = checked::reshape(b, source, &sizes);
        Ok(move_axis(b, cut, axis, 0))
    }

    /// A body that no collective has is applied by each rank, to what it gathers.
    fn reduce(&self, b: &mut Builder, op: Op, kind: Kind, sources: &[Value]) -> Lowered<Vec<Value>> {
        let (body, mut results) = (Body::of(b, op, 0)?, Vec::new());
        // The parts of a complex tensor go through the body together.
        for together in sources.chunks(body.results.len().max(1)) {
            let elements: Vec<Type> = together.iter().map(|&source| b.ty(source).element().clone()).collect();
            let fits = body.results == elements && body.args == [&elements[..], &elements].concat();
            ensure!(fits, "its body must combine two elements of its result");
            if let (&[source], Some(reduction)) = (together, known_reduction(b, op, &elements[0])) {
                let sizes = &symbolic::dims(b, source)[usize::from(kind == Kind::ReduceScatter)..];
                results.push(flow::collective(b, (kind, reduction), [source, self.channel], &[], sizes));
                continue;
            }
            let stack = |&source: &Value| {
                if kind == Kind::AllReduce { self.gather(b, source) } else { Ok(self.deal(b, source)) }
            };
            let stacks = together.iter().map(stack).collect::<Lowered<Vec<_>>>()?;
            results.extend(fold(b, &body, &stacks));
        }
        Ok(results)
    }
}

fn known_reduction(ir: &Ir, op: Op, element: &Type) -> Option<Reduction> {
    let block = ir.body(op);
    let &[combine, end] = &ir.ops(block)[..] else { return None };
    let takes_both =
        ir.operands(combine).len() == 2 && ir.args(block).iter().all(|arg| ir.operands(combine).contains(arg));
    flow::collective_element(element).filter(|_| takes_both && ir.operands(end) == ir.results(combine))?;
    match (ir.name(combine), *element == Type::I1) {
        ("stablehlo.add", _) => Some(Reduction::Sum),
        ("stablehlo.multiply", _) => Some(Reduction::Product),
        ("stablehlo.minimum", _) | ("stablehlo.and", true) => Some(Reduction::Minimum),
        ("stablehlo.maximum", _) | ("stablehlo.or", true) => Some(Reduction::Maximum),
        _ => None,
    }
}

/// Folds the body over the first axis, from its first element.
fn fold(b: &mut Builder, body: &Body, stacks: &[Value]) -> Vec<Value> {
    let sizes = symbolic::dims(b, stacks[0]);
    let (rank, mut first, mut rest) = (sizes.len() - 1, Slice::whole(&sizes), Slice::whole(&sizes));
    (first.sizes[0], rest.offsets[0], rest.sizes[0]) = (1.into(), 1.into(), sizes[0].clone() - 1);
    let mut generic = Generic::with_loops(rank, 1);
    for &stack in stacks {
        let [start, others] = [&first, &rest].map(|slice| tensor::extract_slice(b, stack, slice));
        generic = generic.input(others, AffineMap::projection(rank + 1, [rank].into_iter().chain(0..rank)));
        generic = generic.output(flow::reshape(b, start, &sizes[1..]), AffineMap::projection(rank + 1, 0..rank));
    }
    let op = generic.build(b, |b, args| body.combine(b, &args[stacks.len()..], &args[..stacks.len()]));
    b.results(op).to_vec()
}

/// Rounds down.
pub(super) fn divided(b: &mut Builder, size: &Size, count: i64) -> Size {
    size.exact_div(&count.into()).unwrap_or_else(|| {
        let (size, count) = (size.materialize(b), b.index(count));
        Size::symbol(b.binary(&arith::DIVUI, size, count))
    })
}

/// Joins the parts on the first axis along one of their own.
fn join(b: &mut Builder, parts: Value, axis: usize) -> Value {
    let moved = move_axis(b, parts, 0, axis);
    let mut sizes = symbolic::dims(b, moved);
    let count = sizes.remove(axis);
    sizes[axis] = &sizes[axis] * &count;
    flow::reshape(b, moved, &sizes)
}

fn move_axis(b: &mut Builder, source: Value, from: usize, to: usize) -> Value {
    if from == to {
        return source;
    }
    let mut sizes = symbolic::dims(b, source);
    let moved = sizes.remove(from);
    sizes.insert(to, moved);
    let mut loops: Vec<usize> = (0..sizes.len()).filter(|&axis| axis != to).collect();
    loops.insert(from, to);
    view(b, source, AffineMap::projection(sizes.len(), loops), &sizes)
}
