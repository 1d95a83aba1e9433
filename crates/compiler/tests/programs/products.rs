//! Matrix products and convolutions.

use crate::arithmetic::can_sum;
use crate::moves::replaced;
use crate::program::{Dim, Operand, Program, Tensor, fixed, picked, typed};
use tilery_ir::{FloatKind, Type};

/// A convolution's window, the same along each axis of the image.
#[derive(Clone, Copy)]
pub struct Window {
    pub size: i64,
    pub stride: i64,
    pub dilation: i64,
    pub padding: [i64; 2],
}

pub const THREE_BY_THREE: Window = Window { size: 3, stride: 1, dilation: 1, padding: [1, 1] };

impl Program {
    /// Adds the products to `output`, after widening the factors to its type.
    pub fn contract(&mut self, loops: usize, mut inputs: [Operand; 2], output: Operand) -> Tensor {
        if self.random.percent(20) {
            inputs.reverse();
        }
        let (sum, mut body) = (output.0.element.clone(), String::new());
        let [a, b] = [0, 1].map(|side| {
            let element = &inputs[side].0.element;
            let cast = match (element.is_float(), sum.is_float()) {
                _ if *element == sum => return format!("%a{side}"),
                (true, _) => "extf",
                (_, true) => "sitofp",
                _ => self.random.pick(&["extsi", "extsi", "extsi", "extui"]),
            };
            body += &format!("%w{side} = arith.{cast} %a{side} : {element} to $T; ");
            format!("%w{side}")
        });
        body += &format!("%p = arith.mul$ {a}, {b} : $T; %r0 = arith.add$ %a2, %p : $T");
        self.generic(loops, &inputs, &[output], &typed(&body, &sum)).remove(0)
    }

    pub fn contract_from_zero(&mut self, sizes: &[Dim], inputs: [Operand; 2], axes: &[usize]) -> Tensor {
        let zeros = self.filled(&picked(sizes, axes), &inputs[0].0.element, 0.0);
        self.contract(sizes.len(), inputs, zeros.at(axes.to_vec()))
    }

    /// Scaled by a power of two, so that a sum of `depth` products stays near one.
    fn weights(&mut self, dims: &[Dim], element: &Type, depth: i64, constant_percent: usize) -> Tensor {
        let scale = 0.5f64.powi(depth.max(1).ilog2() as i32 / 2);
        match self.random.percent(constant_percent) {
            true => self.constant(dims, element, scale),
            false => self.operand(dims, element, scale),
        }
    }

    /// The types of the data, of the weights and of the sums.
    pub fn product_types(&mut self) -> [Type; 3] {
        let (f16, bf16, f32, f64) = (|| Type::F16, || Type::BF16, || Type::F32, || Type::F64);
        let mixed = [
            [f16(), f16(), f16()],
            [bf16(), bf16(), bf16()],
            [f16(), f16(), f32()],
            [f32(), bf16(), f32()],
            [f32(), Type::I8, f32()],
            [f32(), f32(), f64()],
            [f64(), f64(), f64()],
            [Type::I8, Type::I8, Type::I8],
            [Type::I8, Type::I8, Type::I32],
            [Type::I16, Type::I16, Type::I32],
            [Type::I16, Type::I16, Type::I32],
            [Type::I16, Type::I16, Type::I32],
            [Type::I32, Type::I16, Type::I64],
            [Type::I1, Type::I1, Type::I1],
            [Type::I1, Type::I8, Type::I32],
            [Type::int(4), Type::int(4), Type::I32],
            [Type::I8, Type::int(4), Type::I32],
            [Type::I16, Type::I8, Type::int(48)],
            [Type::int(12), Type::int(24), Type::I64],
            [f32(), Type::int(4), f32()],
            [Type::Float(FloatKind::F8E4M3FN), Type::Float(FloatKind::F4E2M1FN), f32()],
        ];
        if self.random.percent(40) { [f32(), f32(), f32()] } else { self.random.pick(&mixed) }
    }

    /// Any number of batch, row, column and reduction loops, in any order in each operand.
    pub fn any_einsum(&mut self) -> Tensor {
        let largest = self.random.pick(&[[3, 20, 40, 40], [2, 8, 20, 1100], [1, 300, 20, 12], [1, 9, 150, 100]]);
        let (mut sizes, counts) = (Vec::new(), [[0, 0, 1, 2], [0, 1, 1, 2], [1, 1, 1, 2], [1, 1, 1, 2]]);
        let [batch, m, n, k]: [Vec<usize>; 4] = std::array::from_fn(|kind| {
            let (first, count) = (sizes.len(), self.random.pick(&counts[kind]));
            let most = |place: usize| if place + 1 == count { (largest[kind] / count as i64).max(1) } else { 3 };
            sizes.extend((0..count).map(|place| self.dim(most(place))));
            (first..sizes.len()).collect()
        });
        let [lhs, rhs, result] = [[&batch, &m, &k], [&batch, &k, &n], [&batch, &m, &n]].map(|kinds| {
            let loops = kinds.into_iter().flatten().copied();
            if self.random.percent(30) { self.random.shuffled(loops) } else { loops.collect() }
        });
        let ([data, weights, sum], depth) = (self.product_types(), k.iter().map(|&dim| sizes[dim].size).product());
        let data = match self.random.percent(15) {
            true => self.constant(&picked(&sizes, &lhs), &data, 1.0),
            false => self.operand(&picked(&sizes, &lhs), &data, 1.0),
        };
        let weights = self.weights(&picked(&sizes, &rhs), &weights, depth, 60);
        let output = match self.random.below(8) {
            0 => self.operand(&picked(&sizes, &result), &sum, 1.0),
            1 => self.filled(&picked(&sizes, &result), &sum, 1.0),
            _ => self.filled(&picked(&sizes, &result), &sum, 0.0),
        };
        self.contract(sizes.len(), [data.at(lhs), weights.at(rhs)], output.at(result))
    }

    /// Replaces an axis by `columns` weighted sums along it.
    pub fn project(&mut self, x: &Tensor, axis: usize, columns: Dim, constant_percent: usize) -> Tensor {
        let (sizes, n) = ([&x.dims[..], &[columns]].concat(), x.rank());
        let loops = if self.random.percent(80) { [axis, n] } else { [n, axis] };
        let weights = self.weights(&picked(&sizes, &loops), &x.element, x.dims[axis].size, constant_percent);
        let axes: Vec<usize> = (0..n).map(|other| if other == axis { n } else { other }).collect();
        self.contract_from_zero(&sizes, [x.whole(), weights.at(loops)], &axes)
    }

    /// Unsigned bytes less a zero point, times constant weights. Many of those are at the `limit`, with one sign
    /// along a column, where a sum of two products is the first to leave 16 bits.
    pub fn quantised_product(&mut self, rows: &[Dim], [depth, columns]: [i64; 2], limit: i64) -> Tensor {
        let (dims, rank) = ([rows, &[fixed(depth)]].concat(), rows.len());
        let (bytes, zero) = (self.operand(&dims, &Type::I8, 1.0), self.operand(&[], &Type::I8, 1.0));
        let body = "%x = arith.extui %a0 : i8 to i16; %z = arith.extui %a1 : i8 to i16; %r0 = arith.subi %x, %z : i16";
        let empty = self.empty(&dims, &Type::I16);
        let centred = self.generic(rank + 1, &[bytes.whole(), zero.whole()], &[empty.whole()], body).remove(0);
        let weight = |place: i64| match self.random.percent(70) {
            true => limit * (1 - place % columns % 2 * 2),
            false => self.random.between(-limit, limit),
        };
        let hex: String =
            (0..depth * columns).map(weight).map(|weight| format!("{:04X}", (weight as u16).swap_bytes())).collect();
        let text = |tensor: &Tensor| format!("arith.constant dense<\"0x{hex}\"> : {}", tensor.ty());
        let weights = self.define(&[fixed(depth), fixed(columns)], &Type::I16, text);
        let sums = self.filled(&[rows, &[fixed(columns)]].concat(), &Type::I32, 0.0);
        let body = "%x = arith.extsi %a0 : i16 to i32; %w = arith.extsi %a1 : i16 to i32; \
                    %p = arith.muli %x, %w : i32; %r0 = arith.addi %a2, %p : i32";
        let axes: Vec<usize> = (0..rank).chain([rank + 1]).collect();
        self.generic(rank + 2, &[centred.whole(), weights.at([rank, rank + 1])], &[sums.at(axes)], body).remove(0)
    }

    pub fn add_bias(&mut self, x: &Tensor, axis: usize) -> Tensor {
        let bias = self.constant(&[x.dims[axis]], &x.element, 1.0);
        self.binary("add$", x, bias.at([axis]))
    }

    pub fn any_projection(&mut self, x: &Tensor) -> Option<Tensor> {
        let axis = self.some_axis(x).filter(|_| can_sum(x) || !x.element.is_float())?;
        let columns = self.dim((2 * x.dims[axis].size).clamp(4, 40));
        Some(self.project(x, axis, columns, 70))
    }

    /// `x` is `[batch, channel, image…]` or `[batch, image…, channel]`, by `channel_axis`. `features` are those of
    /// one group. `None` if the window does not fit.
    pub fn convolve(
        &mut self,
        x: &Tensor,
        channel_axis: usize,
        window: Window,
        [groups, features]: [i64; 2],
        (weight_type, sum, constant_percent): (&Type, &Type, usize),
    ) -> Option<Tensor> {
        let image: Vec<usize> = (1..x.rank()).filter(|&axis| axis != channel_axis).collect();
        let reach = (window.size - 1) * window.dilation + 1;
        image.iter().all(|&axis| x.dims[axis].size + window.padding.iter().sum::<i64>() >= reach).then_some(())?;
        let [low, high]: [Vec<Dim>; 2] = window
            .padding
            .map(|amount| (0..x.rank()).map(|axis| fixed(if image.contains(&axis) { amount } else { 0 })).collect());
        let x = if window.padding == [0, 0] { x.clone() } else { self.pad(x, &low, &high, 0.0) };

        // The loops: the result's axes, the channel, the window's axes, and the group if there are several.
        let (channel, mut data) = (x.rank(), x.whole());
        let mut sizes = replaced(&x.dims, channel_axis, &[fixed(features)]);
        sizes.push(self.compute("divui", x.dims[channel_axis], fixed(groups)));
        data.1[channel_axis] = format!("d{channel}");
        for &axis in &image {
            data.1[axis] = format!("d{axis} * {} + d{} * {}", window.stride, sizes.len(), window.dilation);
            // The result may stop short of the image's end.
            let spare = i64::from(x.dims[axis].size > reach && self.random.percent(10));
            let past = self.compute("addi", x.dims[axis], fixed(window.stride - reach - spare));
            sizes[axis] = self.compute("divui", past, fixed(window.stride));
            sizes.push(fixed(window.size));
        }
        let taps = (channel + 1..sizes.len()).collect::<Vec<_>>();
        let depth = sizes[channel..].iter().map(|dim| dim.size).product();
        let mut filter = match channel_axis {
            1 => [&[channel_axis, channel], &taps[..]].concat(),
            _ => [&taps[..], &[channel, channel_axis]].concat(),
        };
        let mut result: Vec<usize> = (0..x.rank()).collect();
        if groups > 1 {
            data.0 = self.reshape(&x, &replaced(&x.dims, channel_axis, &[fixed(groups), sizes[channel]]));
            data.1.insert(channel_axis, format!("d{}", sizes.len()));
            filter.insert(0, sizes.len());
            result.insert(channel_axis, sizes.len());
            sizes.push(fixed(groups));
        }
        let weights = self.weights(&picked(&sizes, &filter), weight_type, depth, constant_percent);
        let first = self.random.pick(&[0.0, 0.0, 0.0, 1.0]);
        let output = self.filled(&picked(&sizes, &result), sum, first);
        let y = self.contract(sizes.len(), [data, weights.at(filter)], output.at(result));
        let dims = replaced(&sizes[..x.rank()], channel_axis, &[fixed(groups * features)]);
        Some(if groups > 1 { self.reshape(&y, &dims) } else { y })
    }

    pub fn any_window(&mut self) -> Window {
        let [size, stride, dilation] =
            [[1, 2, 3, 3, 3, 5], [1, 1, 1, 1, 2, 3], [1, 1, 1, 1, 1, 2]].map(|choices| self.random.pick(&choices));
        Window { size, stride, dilation, padding: [(); 2].map(|()| self.random.between(0, size / 2)) }
    }

    /// The number of groups, and the features of each.
    pub fn any_groups(&mut self, channels: i64) -> [i64; 2] {
        match self.random.below(5) {
            0 if channels > 0 => [channels, self.random.pick(&[1, 1, 2])],
            1 if channels % 2 == 0 => [2, self.random.between(1, 9)],
            _ => [1, self.random.between(1, 20)],
        }
    }
}
