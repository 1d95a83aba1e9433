//! Reads the roles of the axes of products, convolutions, gathers and scatters out of their attributes.

use super::verify::{Checked, agree, axes, int_list, operand_types, pick, window_count};
use super::{DOT, DYNAMIC_CONV, DYNAMIC_GATHER};
use tilery_ir::{Attr, DYNAMIC, Ir, Op, Type, ensure};

fn parameter<'a>(ir: &'a Ir, op: Op, attr: &str, name: &str) -> Option<&'a Attr> {
    let Attr::Dialect(instance) = ir.attr(op, attr)? else { return None };
    instance.get(name)
}

pub(super) fn numbers<'a>(ir: &'a Ir, op: Op, attr: &str, name: &str) -> &'a [i64] {
    parameter(ir, op, attr, name).and_then(Attr::as_dense_array).unwrap_or_default()
}

pub(super) fn layout<'a>(ir: &'a Ir, op: Op, name: &str) -> Vec<&'a str> {
    let layouts = parameter(ir, op, "dimension_numbers", "layouts").and_then(Attr::as_dict);
    let roles = layouts.and_then(|layouts| layouts.get(name)?.as_array()).unwrap_or_default();
    roles.iter().filter_map(Attr::as_str).collect()
}

/// The first two operands of an op that takes a third, with these sizes, only in its dynamic form.
fn main_operands(ir: &Ir, op: Op, third: impl FnOnce(i64) -> Vec<i64>) -> Checked<[&Type; 2]> {
    if !ir.is(op, &DYNAMIC_CONV) && !ir.is(op, &DYNAMIC_GATHER) {
        return operand_types(ir, op);
    }
    let [first, second, sizes] = operand_types(ir, op)?;
    super::movement::holds_integers(sizes, &third(first.rank() as i64)).map(|()| [first, second])
}

/// The axes of a `dot` or `dot_general`, for each of its two sides.
#[derive(Default)]
pub struct Dot {
    pub batch: [Vec<usize>; 2],
    pub contracted: [Vec<usize>; 2],
    pub free: [Vec<usize>; 2],
}

impl Dot {
    pub fn of(ir: &Ir, op: Op) -> Checked<Self> {
        let (types, mut dot) = (operand_types::<2>(ir, op)?, Self::default());
        let is_plain = ir.is(op, &DOT);
        ensure!(!is_plain || types.iter().all(|ty| (1..=2).contains(&ty.rank())), "needs vectors or matrices");
        for (side, name) in ["lhs", "rhs"].into_iter().enumerate() {
            let list = |role| numbers(ir, op, "dot_dimension_numbers", &format!("{name}_{role}_dimensions"));
            let inner = [if side == 0 { types[0].rank() as i64 - 1 } else { 0 }];
            let contracted = if is_plain { &inner } else { list("contracting") };
            (dot.batch[side], dot.free[side]) = axes(&[list("batching"), contracted].concat(), types[side].rank())?;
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
        let [input, kernel] = main_operands(ir, op, |rank| vec![rank - 2, 2])?;
        let spatial = input.rank().saturating_sub(2);
        let order = |name, ty: &Type, letters: [&str; 2]| {
            let (roles, wanted) = (layout(ir, op, name), letters.map(String::from).into_iter());
            let wanted = wanted.chain((0..spatial).map(|axis| axis.to_string()));
            let found: Option<Vec<usize>> = wanted.map(|role| roles.iter().position(|&known| known == role)).collect();
            found
                .filter(|found| found.len() == ty.rank() && roles.len() == ty.rank())
                .ok_or_else(|| format!("needs one role for each axis of its {name}, {ty}"))
        };
        let list = |name, count, default, least| int_list(ir, op, name, count, default, least);
        let count = |name| ir.int_attr(op, name).filter(|&count| count > 0).ok_or(format!("needs a positive '{name}'"));
        Ok(Self {
            input: order("input", input, ["b", "f"])?,
            kernel: order("kernel", kernel, ["o", "i"])?,
            output: order("output", ir.ty(ir.result(op)), ["b", "f"])?,
            strides: list("window_strides", spatial, 1, 1)?,
            padding: list("padding", 2 * spatial, 0, i64::MIN)?,
            input_dilations: list("lhs_dilation", spatial, 1, 1)?,
            kernel_dilations: list("rhs_dilation", spatial, 1, 1)?,
            reversed: list("window_reversal", spatial, 0, 0)?,
            groups: count("feature_group_count")?,
            batch_groups: count("batch_group_count")?,
        })
    }

    pub(super) fn result_shape(&self, ir: &Ir, op: Op) -> Checked<Vec<i64>> {
        let (input, kernel) =
            (pick(ir.ty(ir.operand(op, 0)), &self.input), pick(ir.ty(ir.operand(op, 1)), &self.kernel));
        ensure!(self.groups.min(self.batch_groups) == 1, "cannot have groups of both features and the batch");
        let share = |size: i64, parts: i64| {
            ensure!(size == DYNAMIC || size % parts == 0, "cannot split {size} into {parts} groups");
            Ok(if size == DYNAMIC { size } else { size / parts })
        };
        ensure!(agree(&[share(input[1], self.groups)?], &kernel[1..2]), "has a kernel for other input features");
        share(kernel[0], self.groups.max(self.batch_groups))?;
        let mut shape = vec![DYNAMIC; input.len()];
        (shape[self.output[0]], shape[self.output[1]]) = (share(input[0], self.batch_groups)?, kernel[0]);
        for at in (0..self.strides.len()).filter(|_| !ir.is(op, &DYNAMIC_CONV)) {
            let (spread, window) =
                ([input[at + 2], self.input_dilations[at]], [kernel[at + 2], self.kernel_dilations[at]]);
            let padding = self.padding[2 * at] + self.padding[2 * at + 1];
            shape[self.output[at + 2]] = window_count(spread, padding, window, self.strides[at])?;
        }
        Ok(shape)
    }
}

/// The axes of a gather, under StableHLO's names where it has them. A scatter has the same, with its updates in
/// the place of the result.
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
        const NAMES: [&str; 5] = [
            "offset_dims",
            "collapsed_slice_dims",
            "operand_batching_dims",
            "start_indices_batching_dims",
            "start_index_map",
        ];
        let ([operand, indices], sizes) = (main_operands(ir, op, |rank| vec![rank])?, ir.array_attr(op, "slice_sizes"));
        let gather = Self::read(ir, op, "dimension_numbers", NAMES, [operand, indices, ir.ty(ir.result(op))])?;
        if !ir.is(op, &DYNAMIC_GATHER) {
            let fits = |(&size, &whole): (&i64, &i64)| size >= 0 && (whole == DYNAMIC || size <= whole);
            let all_fit = sizes.len() == operand.rank() && sizes.iter().zip(operand.shape()).all(fits);
            ensure!(all_fit, "has wrong 'slice_sizes'");
            let is_whole = (0..sizes.len()).all(|axis| sizes[axis] <= 1 || gather.sliced_dims.contains(&axis));
            ensure!(is_whole, "drops an axis along which its slices are longer than 1");
        }
        Ok(gather)
    }

    pub fn of_scatter(ir: &Ir, op: Op) -> Checked<Self> {
        const NAMES: [&str; 5] = [
            "update_window_dims",
            "inserted_window_dims",
            "input_batching_dims",
            "scatter_indices_batching_dims",
            "scatter_dims_to_operand_dims",
        ];
        let count = ir.results(op).len();
        Self::read(
            ir,
            op,
            "scatter_dimension_numbers",
            NAMES,
            [0, count, count + 1].map(|at| ir.ty(ir.operand(op, at))),
        )
    }

    fn read(ir: &Ir, op: Op, attr: &str, names: [&str; 5], [operand, indices, slices]: [&Type; 3]) -> Checked<Self> {
        let [offsets, collapsed, batching, index_batching, starts] = names.map(|name| numbers(ir, op, attr, name));
        let vector = parameter(ir, op, attr, "index_vector_dim").and_then(Attr::as_int).unwrap_or(0) as usize;
        let is_integer = indices.element().is_int_or_index();
        ensure!(is_integer && vector <= indices.rank(), "needs integer indices, and an axis of them");
        let sliced_dims = axes(&[collapsed, batching].concat(), operand.rank())?.1;
        let (offset_dims, batch_dims) = axes(offsets, slices.rank())?;
        let mut start_index_map = axes(&[starts, batching].concat(), operand.rank())?.0;
        let gather = Self {
            offset_dims,
            sliced_dims,
            batch_dims,
            index_dims: (0..indices.rank()).filter(|&axis| axis != vector).collect(),
            operand_batching_dims: start_index_map.split_off(starts.len()),
            start_indices_batching_dims: axes(index_batching, indices.rank())?.0,
            start_index_map,
            index_vector_dim: vector,
        };
        let counts_fit = gather.offset_dims.len() == gather.sliced_dims.len()
            && gather.batch_dims.len() == gather.index_dims.len()
            && agree(&[gather.start_index_map.len() as i64], &[indices.shape().get(vector).copied().unwrap_or(1)])
            && !gather.start_indices_batching_dims.contains(&vector)
            && agree(
                &pick(operand, &gather.operand_batching_dims),
                &pick(indices, &gather.start_indices_batching_dims),
            );
        ensure!(counts_fit, "has '{attr}' that do not fit its types");
        Ok(gather)
    }

    /// The result's sizes, given those of a slice and of the indices.
    pub fn result_sizes<T: Clone + From<i64>>(&self, slice: &[T], indices: &[T]) -> Vec<T> {
        let mut sizes = vec![T::from(0); self.offset_dims.len() + self.batch_dims.len()];
        self.offset_dims.iter().zip(&self.sliced_dims).for_each(|(&to, &from)| sizes[to] = slice[from].clone());
        self.batch_dims.iter().zip(&self.index_dims).for_each(|(&to, &from)| sizes[to] = indices[from].clone());
        sizes
    }
}
