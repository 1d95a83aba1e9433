//! The ops that only move elements.

use crate::program::{Dim, Program, Tensor, fixed, list, picked};
use tilery_ir::Type;

pub fn replaced(dims: &[Dim], axis: usize, new: &[Dim]) -> Vec<Dim> {
    [&dims[..axis], new, &dims[axis + 1..]].concat()
}

fn inverse(order: &[usize]) -> Vec<usize> {
    (0..order.len()).map(|axis| order.iter().position(|&known| known == axis).unwrap()).collect()
}

/// Offsets, sizes and strides.
type Slice = [Vec<Dim>; 3];

fn spelled(slice: &Slice) -> String {
    slice.iter().map(|part| format!("[{}]", list(part))).collect()
}

impl Program {
    pub fn some_axis(&mut self, x: &Tensor) -> Option<usize> {
        (x.rank() > 0).then(|| if self.random.percent(30) { x.rank() - 1 } else { self.random.below(x.rank()) })
    }

    /// Axis `n` of the result is `x`'s axis `order[n]`.
    pub fn transpose(&mut self, x: &Tensor, order: &[usize]) -> Tensor {
        self.map(&picked(&x.dims, order), &x.element, &[x.at(inverse(order))], "")
    }

    pub fn reshape(&mut self, x: &Tensor, dims: &[Dim]) -> Tensor {
        self.define(dims, &x.element, |y| format!("flow.tensor.reshape {x} : {} -> {}", x.sized_ty(), y.sized_ty()))
    }

    /// Adds an axis.
    pub fn broadcast(&mut self, x: &Tensor, axis: usize, dim: Dim) -> Tensor {
        let dims = [&x.dims[..axis], &[dim], &x.dims[axis..]].concat();
        self.map(&dims, &x.element, &[x.at((0..dims.len()).filter(|&other| other != axis))], "")
    }

    fn slice(&mut self, x: &Tensor, slice: &Slice, dims: &[Dim]) -> Tensor {
        let slice = spelled(slice);
        self.define(dims, &x.element, |y| format!("tensor.extract_slice {x}{slice} : {} to {}", x.ty(), y.ty()))
    }

    pub fn pad(&mut self, x: &Tensor, low: &[Dim], high: &[Dim], number: f64) -> Tensor {
        let grown = |axis: usize| {
            let both = self.compute("addi", low[axis], high[axis]);
            self.compute("addi", x.dims[axis], both)
        };
        let dims: Vec<Dim> = (0..x.rank()).map(grown).collect();
        let (value, args) = (self.scalar(number, &x.element), list((0..x.rank()).map(|n| format!("%i{n}: index"))));
        let body = format!("{{\n  ^bb0({args}):\n    tensor.yield {value} : {}\n  }}", x.element);
        let (low, high) = (list(low), list(high));
        self.define(&dims, &x.element, |y| {
            format!("tensor.pad {x} low[{low}] high[{high}] {body} : {} to {}", x.ty(), y.ty())
        })
    }

    pub fn concat(&mut self, parts: &[Tensor], axis: usize) -> Tensor {
        let total = parts.iter().fold(fixed(0), |total, part| self.compute("addi", total, part.dims[axis]));
        let types = list(parts.iter().map(Tensor::ty));
        self.define(&replaced(&parts[0].dims, axis, &[total]), &parts[0].element, |y| {
            format!("tensor.concat dim({axis}) {} : ({types}) -> {}", list(parts), y.ty())
        })
    }

    /// Two sizes whose product is `dim`.
    fn factors(&mut self, dim: Dim) -> [Dim; 2] {
        let divisors: Vec<i64> = (1..=dim.size.max(1)).filter(|divisor| dim.size % divisor == 0).collect();
        let inner = fixed(self.random.pick(&divisors));
        [self.compute("divui", dim, inner), inner]
    }

    /// An argument, often behind some ops that move its elements.
    pub fn operand(&mut self, dims: &[Dim], element: &Type, scale: f64) -> Tensor {
        if dims.is_empty() || !self.random.percent(self.disguise_percent) {
            return self.argument(dims, element, scale);
        }
        let axis = self.random.below(dims.len());
        match self.random.below(9) {
            0..3 => {
                let order = self.random.shuffled(0..dims.len());
                let source = self.operand(&picked(dims, &inverse(&order)), element, scale);
                self.transpose(&source, &order)
            }
            3..6 => {
                let factors = self.factors(dims[axis]);
                let source = self.operand(&replaced(dims, axis, &factors), element, scale);
                self.reshape(&source, dims)
            }
            6..8 => {
                let (offset, stride) = (fixed(self.random.between(0, 3)), fixed(self.random.between(1, 2)));
                let reach = self.compute("muli", dims[axis], stride);
                let larger = self.compute("addi", reach, offset);
                let source = self.operand(&replaced(dims, axis, &[larger]), element, scale);
                let [offsets, strides] = [(0, offset), (1, stride)]
                    .map(|(others, own)| replaced(&vec![fixed(others); dims.len()], axis, &[own]));
                self.slice(&source, &[offsets, dims.to_vec(), strides], dims)
            }
            _ => {
                let source = self.operand(&replaced(dims, axis, &[]), element, scale);
                self.broadcast(&source, axis, dims[axis])
            }
        }
    }

    pub fn any_transpose(&mut self, x: &Tensor) -> Option<Tensor> {
        let order = self.random.shuffled(0..x.rank());
        Some(self.transpose(x, &order))
    }

    pub fn any_broadcast(&mut self, x: &Tensor) -> Option<Tensor> {
        let (axis, dim) = (self.random.below(x.rank() + 1), self.dim(5));
        Some(self.broadcast(x, axis, dim))
    }

    pub fn any_reshape(&mut self, x: &Tensor) -> Option<Tensor> {
        let mut dims = x.dims.clone();
        for _ in 0..self.random.between(1, 3) {
            let axis = self.random.below(dims.len() + 1);
            match (self.random.below(8), &dims[axis..]) {
                (0..4, &[first, second, ..]) => _ = dims.splice(axis..axis + 2, [self.compute("muli", first, second)]),
                (0..6, &[dim, ..]) => dims = replaced(&dims, axis, &self.factors(dim)),
                // A size becomes open or fixed, or open although it is a constant.
                (6, &[dim, ..]) if self.random.percent(50) => dims[axis] = self.maybe_open(dim.size),
                (6, &[dim, ..]) => dims[axis] = self.index(dim),
                _ if self.random.percent(50) => dims.retain(|&dim| dim != fixed(1)),
                _ => dims.insert(axis, fixed(1)),
            }
        }
        Some(self.reshape(x, &dims))
    }

    fn some_slice(&mut self, x: &Tensor) -> Slice {
        let mut slice = [vec![fixed(0); x.rank()], x.dims.clone(), vec![fixed(1); x.rank()]];
        for (axis, dim) in x.dims.iter().enumerate() {
            if dim.size > 0 && self.random.percent(60) {
                let (offset, stride) = (self.random.between(0, dim.size - 1), self.random.pick(&[1, 1, 1, 2, 3, -1]));
                let most = if stride < 0 { offset + 1 } else { (dim.size - offset - 1) / stride + 1 };
                let is_empty = self.empty_percent > 0 && self.random.percent(self.empty_percent);
                let size = if is_empty {
                    0
                } else if self.random.percent(50) {
                    most
                } else {
                    self.random.between(1, most)
                };
                (slice[0][axis], slice[1][axis]) = (self.maybe_open(offset), self.maybe_open(size));
                slice[2][axis] = if stride > 1 { self.maybe_open(stride) } else { fixed(stride) };
            }
        }
        slice
    }

    pub fn any_slice(&mut self, x: &Tensor) -> Option<Tensor> {
        let (slice, drops_axes) = (self.some_slice(x), self.random.percent(30));
        let dims: Vec<Dim> = slice[1].iter().copied().filter(|&dim| !drops_axes || dim != fixed(1)).collect();
        Some(self.slice(x, &slice, &dims))
    }

    /// Overwrites a part of `x`, at times with another part of it.
    pub fn any_update(&mut self, x: &Tensor) -> Option<Tensor> {
        let slice = self.some_slice(x);
        let part = match self.random.percent(40) {
            true => self.slice(x, &[vec![fixed(0); x.rank()], slice[1].clone(), vec![fixed(1); x.rank()]], &slice[1]),
            false => self.operand(&slice[1], &x.element, 1.0),
        };
        let slice = spelled(&slice);
        Some(self.define(&x.dims, &x.element, |y| {
            format!("tensor.insert_slice {part} into {x}{slice} : {} into {}", part.ty(), y.ty())
        }))
    }

    pub fn any_pad(&mut self, x: &Tensor) -> Option<Tensor> {
        let mut amount = |_| match self.random.pick(&[0, 0, 0, 0, 1, 2, 3]) {
            0 => fixed(0),
            amount => self.maybe_open(amount),
        };
        let [low, high]: [Vec<Dim>; 2] = [(); 2].map(|()| (0..x.rank()).map(&mut amount).collect());
        let number = self.random.pick(&[0.0, 1.0]);
        Some(self.pad(x, &low, &high, number))
    }

    pub fn any_concat(&mut self, x: &Tensor) -> Option<Tensor> {
        let (axis, mut parts) = (self.some_axis(x)?, vec![x.clone()]);
        for _ in 0..self.random.between(1, 2) {
            let dims = replaced(&x.dims, axis, &[self.dim(x.dims[axis].size + 2)]);
            parts.push(match self.random.below(4) {
                0 => x.clone(),
                1 => self.constant(&dims, &x.element, 1.0),
                _ => self.operand(&dims, &x.element, 1.0),
            });
        }
        let parts = self.random.shuffled(parts);
        Some(self.concat(&parts, axis))
    }

    /// Reads one axis through an affine map: backwards, in steps, repeated, in windows or at one place.
    pub fn any_view(&mut self, x: &Tensor) -> Option<Tensor> {
        let axis = self.some_axis(x).filter(|&axis| x.dims[axis].size > 0)?;
        let (size, d, extra) = (x.dims[axis].size, format!("d{axis}"), x.rank());
        let window = self.random.between(1, size.min(3));
        let (index, sizes) = match self.random.below(6) {
            0 => (format!("{} - {d}", size - 1), vec![size]),
            1 => (format!("{d} * 2"), vec![(size + 1) / 2]),
            2 => (format!("{d} floordiv 2"), vec![self.random.between(size, 2 * size)]),
            3 => (format!("{d} mod {size}"), vec![2 * size + 1]),
            4 => (format!("{d} + d{extra}"), vec![size - window + 1, window]),
            _ => (format!("{}", window - 1), vec![window]),
        };
        let (mut dims, mut input) = (replaced(&x.dims, axis, &[fixed(sizes[0])]), x.whole());
        dims.extend(sizes.get(1).copied().map(fixed));
        input.1[axis] = index;
        Some(self.map(&dims, &x.element, &[input], ""))
    }

    pub fn any_gather(&mut self, x: &Tensor) -> Option<Tensor> {
        let axis = self.some_axis(x).filter(|&axis| x.dims[axis].size > 0)?;
        let (count, size) = (self.dim(x.dims[axis].size + 2), self.index(x.dims[axis]));
        let places = self.argument(&[count], &Type::I8, 1.0);
        let position = |n: usize| match n == axis {
            true => format!("%w = arith.index_castui %a0 : i8 to index; %i{n} = arith.remui %w, {size} : index; "),
            false => format!("%i{n} = linalg.index {n} : index; "),
        };
        let (positions, indices) = ((0..x.rank()).map(position), list((0..x.rank()).map(|n| format!("%i{n}"))));
        let (positions, read) = (positions.collect::<String>(), format!("tensor.extract {x}[{indices}] : {}", x.ty()));
        let mut body = format!("{positions}%r0 = {read}");
        if self.random.percent(25) {
            // The greatest element up to that place.
            let ([first, step], lowest) = ([0, 1].map(|n| self.index(fixed(n))), self.scalar(-1.0, &x.element));
            body = format!(
                "{positions}%r0 = scf.for %j = {first} to %i{axis} step {step} iter_args(%m = {lowest}) -> $T {{; \
                 %e = {}; %g = arith.max$ %m, %e : $T; scf.yield %g : $T; }}",
                read.replace(&format!("%i{axis}"), "%j")
            );
        }
        Some(self.map(&replaced(&x.dims, axis, &[count]), &x.element, &[places.at([axis])], &body))
    }
}
