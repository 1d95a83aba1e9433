//! Reads the roles of axes out of attributes, and checks each op's result against the type that it must have.

use super::syntax::{DIRECTIONS, ORDERS, PRECISIONS};
use super::{RETURN, case_of, elementwise_arity};
use crate::tensor::imported::may_be_equal;
use tilery_ir::definition::Verdict;
use tilery_ir::{Attr, DYNAMIC, Ir, Op, Type, ensure};

type Checked<T> = Result<T, String>;

fn parameter<'a>(ir: &'a Ir, op: Op, attr: &str, name: &str) -> Option<&'a Attr> {
    let Attr::Dialect(instance) = ir.attr(op, attr)? else { return None };
    instance.get(name)
}

pub(super) fn numbers<'a>(ir: &'a Ir, op: Op, attr: &str, name: &str) -> &'a [i64] {
    parameter(ir, op, attr, name).and_then(Attr::as_dense_array).unwrap_or_default()
}

pub(super) fn layout<'a>(ir: &'a Ir, op: Op, name: &str) -> Vec<&'a str> {
    let roles = parameter(ir, op, "dimension_numbers", name).and_then(Attr::as_array).unwrap_or_default();
    roles.iter().filter_map(Attr::as_str).collect()
}

/// The listed axes of a tensor of this rank, and the others.
pub fn axes(listed: &[i64], rank: usize) -> Checked<(Vec<usize>, Vec<usize>)> {
    let others: Vec<usize> = (0..rank).filter(|&axis| !listed.contains(&(axis as i64))).collect();
    ensure!(listed.len() + others.len() == rank, "needs {listed:?} to be different axes among {rank}");
    Ok((listed.iter().map(|&axis| axis as usize).collect(), others))
}

fn pick(ty: &Type, axes: &[usize]) -> Vec<i64> {
    axes.iter().map(|&axis| ty.shape()[axis]).collect()
}

fn agree(a: &[i64], b: &[i64]) -> bool {
    may_be_equal(&Type::tensor(a, Type::I1), &Type::tensor(b, Type::I1))
}

fn two_operands(ir: &Ir, op: Op) -> Checked<[&Type; 2]> {
    let &[lhs, rhs] = ir.operands(op) else { return Err("needs two operands".into()) };
    Ok([ir.ty(lhs), ir.ty(rhs)])
}

/// The axes of a `dot_general`, for each of its two sides.
#[derive(Default)]
pub struct Dot {
    pub batch: [Vec<usize>; 2],
    pub contracted: [Vec<usize>; 2],
    pub free: [Vec<usize>; 2],
}

impl Dot {
    pub fn of(ir: &Ir, op: Op) -> Checked<Self> {
        let (types, mut dot) = (two_operands(ir, op)?, Self::default());
        for (side, name) in ["lhs", "rhs"].into_iter().enumerate() {
            let list = |role| numbers(ir, op, "dot_dimension_numbers", &format!("{name}_{role}_dimensions"));
            (dot.batch[side], dot.free[side]) =
                axes(&[list("batching"), list("contracting")].concat(), types[side].rank())?;
            dot.contracted[side] = dot.batch[side].split_off(list("batching").len());
        }
        for (role, [lhs, rhs]) in [("batching", &dot.batch), ("contracting", &dot.contracted)] {
            ensure!(agree(&pick(types[0], lhs), &pick(types[1], rhs)), "has {role} axes that differ in size");
        }
        Ok(dot)
    }
}

/// A convolution's axes and window. Each list of axes is the batch or output features, the features, and space.
pub struct Convolution {
    pub input: Vec<usize>,
    pub kernel: Vec<usize>,
    pub output: Vec<usize>,
    pub strides: Vec<i64>,
    /// Before and after, for each spatial axis in turn.
    pub padding: Vec<i64>,
    pub input_dilations: Vec<i64>,
    pub kernel_dilations: Vec<i64>,
    pub reversed: Vec<i64>,
    pub groups: i64,
    pub batch_groups: i64,
}

impl Convolution {
    pub fn of(ir: &Ir, op: Op) -> Checked<Self> {
        // Small enough that no size computed from them overflows.
        const MOST: i64 = i32::MAX as i64;
        let [input, kernel] = two_operands(ir, op)?;
        let spatial = input.rank().saturating_sub(2);
        let order = |name, ty: &Type, letters: [&str; 2]| {
            let (roles, wanted) = (layout(ir, op, name), letters.map(String::from).into_iter());
            let wanted = wanted.chain((0..spatial).map(|axis| axis.to_string()));
            let found: Option<Vec<usize>> = wanted.map(|role| roles.iter().position(|&known| known == role)).collect();
            found
                .filter(|found| found.len() == ty.rank() && roles.len() == ty.rank())
                .ok_or_else(|| format!("needs one role for each axis of its {name}, {ty}"))
        };
        let list = |name, count: usize, default, least| {
            let Some(given) = ir.attr(op, name) else { return Ok(vec![default; count]) };
            let values = Some(given).filter(|given| given.as_dense().is_none_or(|dense| dense.len() == count));
            let fit =
                |values: &Vec<i64>| values.len() == count && values.iter().all(|value| (least..=MOST).contains(value));
            values.and_then(Attr::to_ints).filter(fit).ok_or_else(|| format!("has a wrong '{name}': {given}"))
        };
        let count = |name| ir.int_attr(op, name).filter(|&count| count > 0).ok_or(format!("needs a positive '{name}'"));
        Ok(Self {
            input: order("input", input, ["b", "f"])?,
            kernel: order("kernel", kernel, ["o", "i"])?,
            output: order("output", ir.ty(ir.result(op)), ["b", "f"])?,
            strides: list("window_strides", spatial, 1, 1)?,
            padding: list("padding", 2 * spatial, 0, -MOST)?,
            input_dilations: list("lhs_dilation", spatial, 1, 1)?,
            kernel_dilations: list("rhs_dilation", spatial, 1, 1)?,
            reversed: list("window_reversal", spatial, 0, 0)?,
            groups: count("feature_group_count")?,
            batch_groups: count("batch_group_count")?,
        })
    }

    fn result_shape(&self, input: &Type, kernel: &Type) -> Checked<Vec<i64>> {
        let (input, kernel) = (pick(input, &self.input), pick(kernel, &self.kernel));
        let share = |size: i64, parts: i64| {
            ensure!(size == DYNAMIC || size % parts == 0, "cannot split {size} into {parts} groups");
            Ok(if size == DYNAMIC { size } else { size / parts })
        };
        ensure!(agree(&[share(input[1], self.groups)?], &kernel[1..2]), "has a kernel for other input features");
        share(kernel[0], self.groups)?;
        let mut shape = vec![DYNAMIC; input.len()];
        (shape[self.output[0]], shape[self.output[1]]) = (share(input[0], self.batch_groups)?, kernel[0]);
        for at in (0..self.strides.len()).filter(|at| input[at + 2] != DYNAMIC && kernel[at + 2] != DYNAMIC) {
            let spread = |size: i64, step: i64| ((i128::from(size) - 1) * i128::from(step) + 1).max(0);
            let padding = i128::from(self.padding[2 * at] + self.padding[2 * at + 1]);
            let padded = spread(input[at + 2], self.input_dilations[at]) + padding;
            ensure!((0..=i64::MAX.into()).contains(&padded), "has padding that leaves no valid size");
            let room = padded - spread(kernel[at + 2], self.kernel_dilations[at]);
            shape[self.output[at + 2]] = (room.div_euclid(self.strides[at].into()) + 1).max(0) as i64;
        }
        Ok(shape)
    }
}

/// The axes of a gather, under StableHLO's names where it has them.
pub struct Gather {
    /// The result's axes that run along a slice, and the operand's axes that those are.
    pub offset_dims: Vec<usize>,
    pub sliced_dims: Vec<usize>,
    /// The result's other axes, and the axes of the indices that those are.
    pub batch_dims: Vec<usize>,
    pub index_dims: Vec<usize>,
    pub operand_batching_dims: Vec<usize>,
    pub start_indices_batching_dims: Vec<usize>,
    pub start_index_map: Vec<usize>,
    pub index_vector_dim: usize,
}

impl Gather {
    pub fn of(ir: &Ir, op: Op) -> Checked<Self> {
        let ([operand, indices], sizes) = (two_operands(ir, op)?, ir.array_attr(op, "slice_sizes"));
        let list = |name| numbers(ir, op, "dimension_numbers", name);
        let vector =
            parameter(ir, op, "dimension_numbers", "index_vector_dim").and_then(Attr::as_int).unwrap_or(0) as usize;
        ensure!(indices.element().is_int() && vector <= indices.rank(), "needs integer indices, and an axis of them");
        let fits = |(&size, &whole): (&i64, &i64)| size >= 0 && (whole == DYNAMIC || size <= whole);
        ensure!(
            sizes.len() == operand.rank() && sizes.iter().zip(operand.shape()).all(fits),
            "has wrong 'slice_sizes'"
        );
        let batching = list("operand_batching_dims");
        let (dropped, sliced_dims) = axes(&[list("collapsed_slice_dims"), batching].concat(), operand.rank())?;
        ensure!(dropped.iter().all(|&axis| sizes[axis] <= 1), "drops an axis along which its slices are longer than 1");
        let (offset_dims, batch_dims) = axes(list("offset_dims"), ir.ty(ir.result(op)).rank())?;
        let mut start_index_map = axes(&[list("start_index_map"), batching].concat(), operand.rank())?.0;
        let gather = Self {
            offset_dims,
            sliced_dims,
            batch_dims,
            index_dims: (0..indices.rank()).filter(|&axis| axis != vector).collect(),
            operand_batching_dims: start_index_map.split_off(list("start_index_map").len()),
            start_indices_batching_dims: axes(list("start_indices_batching_dims"), indices.rank())?.0,
            start_index_map,
            index_vector_dim: vector,
        };
        let counts_fit = gather.offset_dims.len() == gather.sliced_dims.len()
            && gather.batch_dims.len() == gather.index_dims.len()
            && gather.start_index_map.len() as i64 == indices.shape().get(vector).copied().unwrap_or(1)
            && !gather.start_indices_batching_dims.contains(&vector)
            && agree(
                &pick(operand, &gather.operand_batching_dims),
                &pick(indices, &gather.start_indices_batching_dims),
            );
        ensure!(counts_fit, "has 'dimension_numbers' that do not fit its types");
        Ok(gather)
    }

    /// The result's sizes, given those of the indices.
    pub fn result_sizes<T: Clone + From<i64>>(&self, slice: &[i64], indices: &[T]) -> Vec<T> {
        let mut sizes = vec![T::from(0); self.offset_dims.len() + self.batch_dims.len()];
        self.offset_dims.iter().zip(&self.sliced_dims).for_each(|(&to, &from)| sizes[to] = slice[from].into());
        self.batch_dims.iter().zip(&self.index_dims).for_each(|(&to, &from)| sizes[to] = indices[from].clone());
        sizes
    }
}

fn elementwise(ir: &Ir, op: Op, arity: usize) -> Checked<Type> {
    let (types, result, name) = (ir.types(ir.operands(op)), ir.ty(ir.result(op)), &ir.name(op)["stablehlo.".len()..]);
    ensure!(types.len() == arity, "needs {arity} operands, but has {}", types.len());
    let main = &types[arity / 2];
    for (at, ty) in types.iter().enumerate() {
        let element = if name == "select" && at == 0 { Type::I1 } else { main.element().clone() };
        let is_uniform = ty.rank() == 0 && matches!((name, at), ("select" | "clamp", 0) | ("clamp", 2));
        let wanted = if is_uniform { ty.with_element(element) } else { main.with_element(element) };
        ensure!(may_be_equal(ty, &wanted), "needs operand #{at} to be {wanted}, but it is {ty}");
    }
    Ok(match name {
        "compare" | "is_finite" => main.with_element(Type::I1),
        "convert" | "bitcast_convert" => main.with_element(result.element().clone()),
        _ => main.clone(),
    })
}

fn result_type(ir: &Ir, op: Op) -> Checked<Type> {
    if let Some(arity) = elementwise_arity(ir.def(op)) {
        return elementwise(ir, op, arity);
    }
    let result = ir.ty(ir.result(op));
    let source = ir.operands(op).first().map_or(result, |&operand| ir.ty(operand));
    let given = || {
        ensure!(result.has_static_shape(), "needs a result of static shape");
        Ok(source.with_shape(result.shape()))
    };
    match &ir.name(op)["stablehlo.".len()..] {
        "iota" => axes(ir.int_attr(op, "iota_dimension").as_slice(), result.rank()).and_then(|_| given()),
        "broadcast_in_dim" => {
            let targets = pick(result, &axes(ir.array_attr(op, "broadcast_dimensions"), result.rank())?.0);
            let stretched: Vec<i64> =
                source.shape().iter().map(|&size| if size == 1 { DYNAMIC } else { size }).collect();
            ensure!(agree(&stretched, &targets), "cannot stretch {source} to {result}");
            given()
        }
        "transpose" => {
            let (order, others) = axes(ir.array_attr(op, "permutation"), source.rank())?;
            ensure!(others.is_empty(), "needs every axis in 'permutation'");
            Ok(source.with_shape(pick(source, &order)))
        }
        "reshape" => {
            let keeps_count = source.element_count().is_none_or(|count| result.element_count() == Some(count));
            ensure!(keeps_count, "cannot turn {source} into {result}");
            given()
        }
        "get_dimension_size" => {
            axes(ir.int_attr(op, "dimension").as_slice(), source.rank()).map(|_| Type::tensor([], Type::I32))
        }
        "dot_general" => {
            let (dot, [lhs, rhs]) = (Dot::of(ir, op)?, two_operands(ir, op)?);
            Ok(result.with_shape([pick(lhs, &dot.batch[0]), pick(lhs, &dot.free[0]), pick(rhs, &dot.free[1])].concat()))
        }
        "convolution" => {
            Ok(result.with_shape(Convolution::of(ir, op)?.result_shape(source, two_operands(ir, op)?[1])?))
        }
        _ => {
            let (gather, indices) = (Gather::of(ir, op)?, two_operands(ir, op)?[1]);
            Ok(source.with_shape(gather.result_sizes(ir.array_attr(op, "slice_sizes"), indices.shape())))
        }
    }
}

pub(super) fn computing(ir: &Ir, op: Op) -> Verdict {
    for (name, cases) in
        [("comparison_direction", DIRECTIONS), ("compare_type", ORDERS), ("precision_config", PRECISIONS)]
    {
        let given = ir.attr(op, name).map_or(&[][..], |attr| match attr.as_array() {
            Some(list) if name == "precision_config" => list,
            _ => std::slice::from_ref(attr),
        });
        let known = given.iter().all(|attr| case_of(attr).is_some_and(|case| cases.contains(&case)));
        ensure!(known, "needs '{name}' to be among {}", cases.join(", "));
    }
    let (wanted, found) = (result_type(ir, op)?, ir.ty(ir.result(op)));
    ensure!(may_be_equal(&wanted, found), "gives {wanted}, not {found}");
    Ok(())
}

pub(super) fn reduce(ir: &Ir, op: Op) -> Verdict {
    let (operands, results) = (ir.types(ir.operands(op)), ir.types(ir.results(op)));
    ensure!(!results.is_empty() && operands.len() == 2 * results.len(), "needs an input and a start for each result");
    let (inputs, starts) = operands.split_at(results.len());
    let kept = axes(ir.array_attr(op, "dimensions"), inputs[0].rank())?.1;
    for ((input, start), result) in inputs.iter().zip(starts).zip(&results) {
        ensure!(inputs.iter().all(|other| agree(input.shape(), other.shape())), "needs inputs of one shape");
        ensure!(*start == input.with_shape([]), "needs one {} as the start, but has {start}", input.element());
        let wanted = input.with_shape(pick(input, &kept));
        ensure!(may_be_equal(&wanted, result), "gives {wanted}, not {result}");
    }
    let block = *ir.blocks(ir.regions(op)[0]).first().ok_or("needs a body")?;
    let last = ir.terminator(block);
    let fits = ir.types(ir.args(block)) == [starts, starts].concat() && ir.types(ir.operands(last)) == starts;
    ensure!(fits && ir.is(last, &RETURN), "needs a body that folds two of {starts:?} into one");
    Ok(())
}
