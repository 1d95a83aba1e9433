//! The ops that apply a body to single elements: reductions, windows, scatters, sorts and maps.

use super::syntax::DIRECTIVES;
use super::verify::{Checked, agree, axes, gives, int_list, operand_types, pick, window_count};
use super::{Gather, OPERANDS, RESULTS, RETURN, list};
use tilery_ir::definition::{AttrKind, Verdict, attr, optional_attr};
use tilery_ir::{DYNAMIC, Ir, Op, OpDef, ParametricDef, Region, Traits, Type, ensure};

pub(super) static SCATTER_NUMBERS: ParametricDef =
    ParametricDef::new("stablehlo.scatter", "The roles of a scatter's axes")
        .params(&[
            list("update_window_dims"),
            list("inserted_window_dims"),
            list("input_batching_dims"),
            list("scatter_indices_batching_dims"),
            list("scatter_dims_to_operand_dims"),
            optional_attr("index_vector_dim", AttrKind::I64),
        ])
        .format(
            "`<` struct($update_window_dims, $inserted_window_dims, $input_batching_dims,
             $scatter_indices_batching_dims, $scatter_dims_to_operand_dims, $index_vector_dim) `>`",
        );

pub(super) const fn with_body(name: &'static str, summary: &'static str) -> OpDef {
    OpDef::new(name, summary)
        .with(Traits::RECURSIVE_EFFECTS.and(Traits::SINGLE_BLOCK))
        .operands(OPERANDS)
        .results(RESULTS)
        .regions(&["body"])
        .directives(DIRECTIVES)
}

crate::define_ops! { OPS:
    REDUCE = with_body("stablehlo.reduce", "A body folded along axes; the operands are inputs, and then their starts")
        .attrs(&[attr("dimensions", AttrKind::I64Array)])
        .format("custom<Reduce>()")
        .verify(|ir, op| {
            folds(ir, op, |input| Ok(pick(input, &axes(ir.array_attr(op, "dimensions"), input.rank())?.1)))
        });
    REDUCE_WINDOW = with_body("stablehlo.reduce_window", "A body folded over each place of a sliding window")
        .attrs(&[
            attr("window_dimensions", AttrKind::I64Array),
            list("window_strides"),
            list("base_dilations"),
            list("window_dilations"),
            optional_attr("padding", AttrKind::Any),
        ])
        .verify(|ir, op| folds(ir, op, |input| Window::of(ir, op)?.counts(input)));
    SELECT_AND_SCATTER = with_body("stablehlo.select_and_scatter", "Sends a value to the chosen element of each window")
        .attrs(&[list("window_dimensions"), list("window_strides"), optional_attr("padding", AttrKind::Any)])
        .regions(&["select", "scatter"])
        .verify(select_and_scatter);
    SCATTER = with_body("stablehlo.scatter", "Tensors with updates combined into them at the places that indices hold")
        .attrs(&[
            attr("scatter_dimension_numbers", AttrKind::Stripped(&SCATTER_NUMBERS)),
            optional_attr("indices_are_sorted", AttrKind::Bool),
            optional_attr("unique_indices", AttrKind::Bool),
        ])
        .verify(scatter);
    SORT = with_body("stablehlo.sort", "Tensors reordered together along an axis, as a body compares their elements")
        .attrs(&[optional_attr("dimension", AttrKind::I64), optional_attr("is_stable", AttrKind::Bool)])
        .verify(sort);
    MAP = with_body("stablehlo.map", "A body applied to each element")
        .attrs(&[attr("dimensions", AttrKind::I64Array)])
        .verify(map);
}

/// A window that slides along every axis of an op's first operand.
pub struct Window {
    pub sizes: Vec<i64>,
    pub strides: Vec<i64>,
    pub input_dilations: Vec<i64>,
    pub dilations: Vec<i64>,
    /// Before and after, for each axis in turn.
    pub padding: Vec<i64>,
}

impl Window {
    pub fn of(ir: &Ir, op: Op) -> Checked<Self> {
        let rank = ir.ty(ir.operand(op, 0)).rank();
        let positive = |name| int_list(ir, op, name, rank, 1, 1);
        Ok(Self {
            sizes: positive("window_dimensions")?,
            strides: positive("window_strides")?,
            input_dilations: positive("base_dilations")?,
            dilations: positive("window_dilations")?,
            padding: int_list(ir, op, "padding", 2 * rank, 0, i64::MIN)?,
        })
    }

    fn counts(&self, input: &Type) -> Checked<Vec<i64>> {
        let count = |(at, &size): (usize, &i64)| {
            let (spread, window) = ([size, self.input_dilations[at]], [self.sizes[at], self.dilations[at]]);
            window_count(spread, self.padding[2 * at] + self.padding[2 * at + 1], window, self.strides[at])
        };
        input.shape().iter().enumerate().map(count).collect()
    }
}

/// The axis that a sort runs along.
pub fn sort_axis(ir: &Ir, op: Op) -> Checked<usize> {
    let (given, rank) = (ir.int_attr(op, "dimension").unwrap_or(-1), ir.ty(ir.operand(op, 0)).rank());
    Ok(axes(&[if given < 0 { given + rank as i64 } else { given }], rank)?.0[0])
}

/// What a region takes and returns.
pub(super) fn signature(ir: &Ir, region: Region) -> Checked<(Vec<Type>, Vec<Type>)> {
    let block = *ir.blocks(region).first().ok_or("needs a body")?;
    ensure!(ir.is(ir.terminator(block), &RETURN), "needs its body to end in stablehlo.return");
    Ok((ir.types(ir.args(block)), ir.types(ir.operands(ir.terminator(block)))))
}

fn singles(types: &[Type]) -> Vec<Type> {
    types.iter().map(|ty| ty.with_shape([])).collect()
}

fn one_shape(types: &[Type]) -> Verdict {
    let fit = types.iter().all(|ty| types.iter().all(|other| agree(ty.shape(), other.shape())));
    ensure!(fit, "needs inputs of one shape");
    Ok(())
}

/// The body computes in the results' element types, which may be wider than the inputs'.
fn combines(ir: &Ir, region: Region, results: &[Type]) -> Verdict {
    let elements = singles(results);
    let fits = signature(ir, region)? == ([&elements[..], &elements].concat(), elements.clone());
    ensure!(fits, "needs a body that folds two of {elements:?} into one");
    Ok(())
}

fn compares(ir: &Ir, region: Region, inputs: &[Type]) -> Verdict {
    let pairs: Vec<Type> = singles(inputs).into_iter().flat_map(|ty| [ty.clone(), ty]).collect();
    let fits = signature(ir, region)? == (pairs.clone(), vec![Type::tensor([], Type::I1)]);
    ensure!(fits, "needs a body that takes {pairs:?} and returns one i1");
    Ok(())
}

fn starts_from(input: &Type, start: &Type) -> Verdict {
    ensure!(*start == input.with_shape([]), "needs one {} as the start, but has {start}", input.element());
    Ok(())
}

fn folds(ir: &Ir, op: Op, shape_of: impl Fn(&Type) -> Checked<Vec<i64>>) -> Verdict {
    let (operands, results) = (ir.types(ir.operands(op)), ir.types(ir.results(op)));
    ensure!(!results.is_empty() && operands.len() == 2 * results.len(), "needs an input and a start for each result");
    let (inputs, starts) = operands.split_at(results.len());
    one_shape(inputs)?;
    for ((input, start), result) in inputs.iter().zip(starts).zip(&results) {
        let shape = shape_of(input)?;
        starts_from(input, start)?;
        gives(&result.with_shape(shape), result)?;
    }
    combines(ir, ir.regions(op)[0], &results)
}

fn only_result(ir: &Ir, op: Op) -> Checked<&Type> {
    ensure!(ir.results(op).len() == 1, "needs one result");
    Ok(ir.ty(ir.result(op)))
}

fn select_and_scatter(ir: &Ir, op: Op) -> Verdict {
    let ([input, source, start], result) = (operand_types(ir, op)?, only_result(ir, op)?);
    let wanted = input.with_shape(Window::of(ir, op)?.counts(input)?);
    gives(&wanted, source).map_err(|_| format!("needs its source to be {wanted}, but it is {source}"))?;
    starts_from(input, start)?;
    gives(&result.with_shape(input.shape()), result)?;
    compares(ir, ir.regions(op)[0], std::slice::from_ref(input))?;
    combines(ir, ir.regions(op)[1], std::slice::from_ref(result))
}

fn scatter(ir: &Ir, op: Op) -> Verdict {
    let (operands, results) = (ir.types(ir.operands(op)), ir.types(ir.results(op)));
    let count = results.len();
    ensure!(count > 0 && operands.len() == 2 * count + 1, "needs indices, and an input and updates for each result");
    let (inputs, indices, updates) = (&operands[..count], &operands[count], &operands[count + 1..]);
    one_shape(inputs).and(one_shape(updates))?;
    let roles = Gather::of_scatter(ir, op)?;
    for ((input, updates), result) in inputs.iter().zip(updates).zip(&results) {
        let mut windows = pick(updates, &roles.offset_dims).into_iter().zip(pick(input, &roles.sliced_dims));
        let fits = windows.all(|(window, whole)| whole == DYNAMIC || window <= whole)
            && agree(&pick(updates, &roles.batch_dims), &pick(indices, &roles.index_dims))
            && updates.element() == input.element();
        ensure!(fits, "has updates, {updates}, that do not fit {input} and its indices");
        gives(&result.with_shape(input.shape()), result)?;
    }
    combines(ir, ir.regions(op)[0], &results)
}

fn sort(ir: &Ir, op: Op) -> Verdict {
    let (inputs, results) = (ir.types(ir.operands(op)), ir.types(ir.results(op)));
    ensure!(!inputs.is_empty() && inputs.len() == results.len(), "needs an input for each result");
    one_shape(&inputs).and(sort_axis(ir, op))?;
    inputs.iter().zip(&results).try_for_each(|(input, result)| gives(input, result))?;
    compares(ir, ir.regions(op)[0], &inputs)
}

fn map(ir: &Ir, op: Op) -> Verdict {
    let (inputs, result) = (ir.types(ir.operands(op)), only_result(ir, op)?);
    one_shape(&inputs)?;
    gives(&result.with_shape(inputs.first().ok_or("needs an input")?.shape()), result)?;
    ensure!(ir.array_attr(op, "dimensions").iter().copied().eq(0..result.rank() as i64), "needs every axis in order");
    let fits = signature(ir, ir.regions(op)[0])? == (singles(&inputs), vec![result.with_shape([])]);
    ensure!(fits, "needs a body that takes an element of each input and returns one of the result");
    Ok(())
}
