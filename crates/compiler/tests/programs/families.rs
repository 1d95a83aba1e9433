//! Whole programs, each family aimed at one part of the compiler.

use crate::products::{THREE_BY_THREE, Window};
use crate::program::{Dim, Program, Tensor, fixed};
use tilery_ir::Type;

pub type Family = fn(&mut Program);

/// The evaluator is slow in a debug build.
const MOST_ELEMENTS: i64 = 12_000;

type Step = fn(&mut Program, &Tensor) -> Option<Tensor>;

const STEPS: &[Step] = &[
    Program::any_unary,
    Program::any_unary,
    Program::any_cast,
    Program::any_transpose,
    Program::any_transpose,
    Program::any_transpose,
    Program::any_broadcast,
    Program::any_reshape,
    Program::any_reshape,
    Program::any_reshape,
    Program::any_slice,
    Program::any_update,
    Program::any_pad,
    Program::any_concat,
    Program::any_view,
    Program::any_gather,
    Program::any_reduction,
    Program::any_argmax,
    Program::any_norm,
    Program::any_softmax,
    Program::any_projection,
    Program::any_projection,
    Program::any_scalar,
    Program::any_scatter,
    Program::any_pool,
    fork,
    fork,
    fork,
];

/// Takes `x` along two ways that meet again.
fn fork(p: &mut Program, x: &Tensor) -> Option<Tensor> {
    let [first, second] = [1, 3].map(|most| wander(p, x.clone(), most));
    let second = match first.count() == second.count() && first.dims.iter().chain(&second.dims).all(|dim| dim.size > 0)
    {
        true => p.reshape(&second, &first.dims),
        false => second,
    };
    p.any_binary(&first, &[second])
}

/// Applies up to `most` random ops to `x`. Some values on the way become results too.
fn wander(p: &mut Program, x: Tensor, most: usize) -> Tensor {
    wander_with(p, x, most, STEPS)
}

fn wander_with(p: &mut Program, x: Tensor, most: usize, steps: &[Step]) -> Tensor {
    let mut seen = vec![x];
    for _ in 0..p.random.below(most + 1) {
        let x = seen[seen.len() - 1].clone();
        let next = if p.random.percent(25) { p.any_binary(&x, &seen) } else { p.random.pick(steps)(p, &x) };
        seen.extend(next.filter(|next| next.count() <= MOST_ELEMENTS.max(x.count()) && next.rank() <= 6));
        if p.random.percent(5) {
            p.results.push(x);
        }
    }
    seen.pop().unwrap()
}

fn finish(p: &mut Program, x: Tensor, most: usize) {
    let result = wander(p, x, most);
    p.results.push(result);
}

pub fn chain(p: &mut Program) {
    let largest: &[i64] =
        p.random.pick(&[&[300][..], &[40, 70], &[3, 2000], &[6, 9, 40], &[3, 18, 5, 6], &[4, 4, 4, 4, 4]]);
    let dims: Vec<Dim> = largest.iter().map(|&most| p.dim(most)).collect();
    let others = p.random.pick(&[Type::F16, Type::BF16, Type::F64, Type::I8, Type::I16, Type::I32, Type::I32]);
    let element = if p.random.percent(55) { Type::F32 } else { others };
    let x = if p.random.percent(10) { p.constant(&dims, &element, 1.0) } else { p.operand(&dims, &element, 1.0) };
    let x = wander(p, x, 8);
    finish(p, x, 8);
}

/// A small tensor of a common type, whose rank is one of `ranks`.
fn start(p: &mut Program, ranks: &[usize], element: Option<Type>) -> Tensor {
    let element =
        element.unwrap_or_else(|| p.random.pick(&[Type::F32, Type::F32, Type::F64, Type::I8, Type::I32, Type::I64]));
    let mut dims: Vec<Dim> = (0..p.random.pick(ranks)).map(|axis| p.dim(if axis == 0 { 40 } else { 7 })).collect();
    dims.reverse();
    if p.random.percent(15) { p.constant(&dims, &element, 1.0) } else { p.operand(&dims, &element, 1.0) }
}

/// Takes turns between `special` steps and the usual ones.
fn alternate(p: &mut Program, mut x: Tensor, special: &[Step]) {
    for _ in 0..3 {
        x = wander(p, x, 2);
        let next = p.random.pick(special)(p, &x).filter(|next| next.count() <= MOST_ELEMENTS.max(x.count()));
        // What is updated in place may still be needed.
        if p.random.percent(20) {
            p.results.push(x.clone());
        }
        x = next.unwrap_or(x);
    }
    finish(p, x, 2);
}

pub fn odd_types(p: &mut Program) {
    p.has_odd_types = true;
    let is_float = p.random.percent(35);
    let element = p.odd_type(is_float);
    let x = start(p, &[0, 1, 2, 2, 3], Some(element));
    alternate(
        p,
        x,
        &[
            Program::any_cast,
            Program::any_bitcast,
            Program::any_bitcast,
            Program::any_reduction,
            Program::any_projection,
            fork,
        ],
    );
}

/// Ranks of zero and sizes of zero, wherever the other families have tensors.
pub fn degenerate(p: &mut Program) {
    p.empty_percent = p.random.pick(&[10, 30]);
    if p.random.percent(40) {
        return p.random.pick(&[
            product as Family,
            product,
            quantised,
            projections,
            convolutions,
            attention,
            control,
            odd_types,
        ])(p);
    }
    let x = start(p, &[0, 0, 1, 2, 3], None);
    let x = wander(p, x, 8);
    finish(p, x, 6);
}

pub fn control(p: &mut Program) {
    fn body(p: &mut Program, x: &Tensor) -> Tensor {
        let steps: [Step; 6] =
            [Program::any_update, Program::any_update, Program::any_unary, Program::any_scalar, fork, nested];
        wander_with(p, x.clone(), 3, &steps)
    }
    fn nested(p: &mut Program, x: &Tensor) -> Option<Tensor> {
        Some(if p.random.percent(65) { p.any_loop(x, body) } else { p.any_branch(x, body) })
    }
    let x = start(p, &[0, 1, 2, 2, 3], None);
    alternate(p, x, &[nested]);
}

pub fn structured(p: &mut Program) {
    p.has_odd_types = p.random.percent(20);
    p.empty_percent = p.random.pick(&[0, 0, 15]);
    let element = p.has_odd_types.then(|| p.odd_type(false));
    let x = start(p, &[1, 2, 2, 3], element);
    let in_a_loop: Step = |p, x| Some(p.any_loop(x, |p, x| p.any_window_scatter(x).unwrap_or_else(|| x.clone())));
    alternate(p, x, &[Program::any_sort, Program::any_scan, Program::any_window_scatter, in_a_loop]);
}

pub fn product(p: &mut Program) {
    let y = p.any_einsum();
    let most = if y.element == Type::I1 { 0 } else { 3 };
    finish(p, y, most);
}

pub fn quantised(p: &mut Program) {
    let (rows, limit) = ([p.dim(3), p.dim(14)], p.random.pick(&[64, 64, 64, 65, 127]));
    let sizes = [p.random.pick(&[4, 8, 30, 36, 64, 1000]), p.random.pick(&[2, 8, 16, 21, 48])];
    let y = p.quantised_product(&rows, sizes, limit);
    finish(p, y, 1);
}

/// Products of one tensor with several constant matrices.
pub fn projections(p: &mut Program) {
    let dims = [p.dim(3), p.dim(20), fixed(p.random.pick(&[5, 16, 70, 128]))];
    let x = p.operand(&dims, &Type::F32, 1.0);
    let is_windowed = p.random.percent(25);
    for _ in 0..p.random.between(2, 4) {
        let (columns, window) = (p.random.pick(&[16, 16, 32, 48, 20]), Window { padding: [0, 0], ..THREE_BY_THREE });
        let windowed = is_windowed.then(|| p.convolve(&x, 2, window, [1, columns], (&Type::F32, &Type::F32, 100)));
        let mut y = windowed.flatten().unwrap_or_else(|| p.project(&x, 2, fixed(columns), 90));
        if p.random.percent(60) {
            y = p.add_bias(&y, 2);
        }
        finish(p, y, 1);
    }
}

/// The input, and its axis of channels.
fn image(p: &mut Program, channels: Dim, sides: &[Dim], element: &Type) -> (Tensor, usize) {
    let (axis, mut dims) = (p.random.pick(&[1, 1, sides.len() + 1]), [&[p.dim(2)], sides].concat());
    dims.insert(axis, channels);
    (p.operand(&dims, element, 1.0), axis)
}

/// What follows a convolution in a network. `x` was its input.
fn activate(p: &mut Program, x: &Tensor, mut y: Tensor, channel_axis: usize) -> Tensor {
    if p.random.percent(60) {
        y = p.add_bias(&y, channel_axis);
    }
    for _ in 0..p.random.below(3) {
        let next = match p.random.below(5) {
            0 | 1 => p.any_unary(&y),
            2 if x.dims == y.dims && x.element == y.element => Some(p.concat(&[x.clone(), y.clone()], channel_axis)),
            _ => p.any_binary(&y, std::slice::from_ref(x)),
        };
        y = next.filter(|next| next.rank() == y.rank() && next.dims[channel_axis].size <= 48).unwrap_or(y);
    }
    y
}

pub fn convolutions(p: &mut Program) {
    let largest: &[i64] = p.random.pick(&[&[40][..], &[10, 12], &[10, 12], &[10, 12], &[3, 4, 4]]);
    let (channels, sides): (_, Vec<Dim>) = (p.dim(12), largest.iter().map(|&most| p.dim(most)).collect());
    let [data, weights, sum] = Some(p.product_types()).filter(|types| types[0] != Type::I1).unwrap_or([Type::F32; 3]);
    let (mut x, axis) = image(p, channels, &sides, &data);
    for _ in 0..if sum.bits() == Some(16) { 1 } else { p.random.between(1, 3) } {
        let (window, groups) = (p.any_window(), p.any_groups(x.dims[axis].size));
        let fits = x.count() * window.size.pow(sides.len() as u32) <= 4 * MOST_ELEMENTS;
        if let Some(y) = fits.then(|| p.convolve(&x, axis, window, groups, (&weights, &sum, 80))).flatten() {
            x = activate(p, &x, y, axis);
        }
    }
    finish(p, x, 2);
}

pub fn winograd(p: &mut Program) {
    let [channels, height, width] = [(40, 46), (10, 14), (13, 15)].map(|(low, high)| p.random.between(low, high));
    let sides = [p.maybe_open(height), p.maybe_open(width)];
    let (mut x, axis) = image(p, fixed(channels), &sides, &Type::F32);
    for _ in 0..p.random.between(1, 2) {
        let window = Window { padding: p.random.pick(&[[1, 1], [1, 1], [0, 0], [0, 2]]), ..THREE_BY_THREE };
        let features = p.random.pick(&[channels, 40, 43, 48]);
        if let Some(y) = p.convolve(&x, axis, window, [1, features], (&Type::F32, &Type::F32, 100)) {
            x = activate(p, &x, y, axis);
        }
    }
    finish(p, x, 2);
}

pub fn attention(p: &mut Program) {
    let y = p.any_attention();
    // Rows that are hidden whole are NaN, which only some ops keep apart from the rest in the same way.
    let steps: [Step; 4] = [Program::any_transpose, Program::any_reshape, Program::any_unary, |_, _| None];
    let y = p.random.pick(&steps)(p, &y).unwrap_or(y);
    p.results.push(y);
}

/// Small tensors whose axes are turned again and again.
pub fn layouts(p: &mut Program) {
    let dims: Vec<Dim> = (0..p.random.between(2, 4))
        .map(|_| p.random.pick(&[1, 2, 2, 4, 4, 6]))
        .collect::<Vec<_>>()
        .into_iter()
        .map(|size| p.maybe_open(size))
        .collect();
    let element = p.random.pick(&[Type::F32, Type::I32, Type::I16]);
    let mut x = p.operand(&dims, &element, 1.0);
    for _ in 0..4 {
        x = p.any_transpose(&x).unwrap_or(x);
        x = wander(p, x, 3);
    }
    p.results.push(x);
}

pub fn any(p: &mut Program) {
    p.random.pick(&[chain as Family, chain, product, product, quantised, convolutions, winograd, attention, attention])(
        p,
    );
}
