//! Elementwise ops and reductions. Floats stay near one and meet no jumps, so that rounding stays small.

use crate::moves::replaced;
use crate::program::{Dim, Operand, Program, Tensor, fixed, list, literal, picked, typed};
use tilery_ir::{FloatKind, Type};

impl Program {
    pub fn unary(&mut self, x: &Tensor, body: &str) -> Tensor {
        self.map(&x.dims, &x.element, &[x.whole()], body)
    }

    pub fn binary(&mut self, op: &str, x: &Tensor, other: Operand) -> Tensor {
        self.map(&x.dims, &x.element, &[x.whole(), other], &format!("%r0 = arith.{op} %a0, %a1 : $T"))
    }

    pub fn with_number(&mut self, op: &str, x: &Tensor, number: f64) -> Tensor {
        self.unary(x, &format!("%n = arith.constant {}; %r0 = arith.{op} %a0, %n : $T", literal(number, &x.element)))
    }

    pub fn any_unary(&mut self, x: &Tensor) -> Option<Tensor> {
        let [zero, two] = [0.0, 2.0].map(|number| format!("%n = arith.constant {}", literal(number, &x.element)));
        let (compare, from_index) = match x.element.is_float() {
            true => ("cmpf ogt", "%w = arith.index_cast %j : index to i32; %k = arith.sitofp %w : i32 to $T"),
            false => ("cmpi sgt", "%k = arith.index_cast %j : index to $T"),
        };
        let body = match self.random.below(8) {
            0 | 1 if x.element.is_float() => "%r0 = math.tanh %a0 : $T".into(),
            2 if x.element.is_float() => format!("{two}; %t = math.tanh %a0 : $T; %r0 = math.powf %t, %n : $T"),
            3 => format!(
                "{zero}; %c = arith.{compare}, %a0, %n : $T; %r0 = scf.if %c -> $T {{; scf.yield %a0 : $T; }} else {{; \
                 %m = arith.sub$ %n, %a0 : $T; scf.yield %m : $T; }}"
            ),
            4 | 5 => format!(
                "%i = linalg.index {} : index; %m = arith.constant 3 : index; %j = arith.remui %i, %m : index; \
                 {from_index}; %r0 = arith.sub$ %a0, %k : $T",
                self.some_axis(x)?
            ),
            _ => format!("{zero}; %r0 = arith.max$ %a0, %n : $T"),
        };
        Some(self.unary(x, &body))
    }

    /// Where each of `other`'s axes can be among `x`'s.
    fn fit(&mut self, x: &Tensor, other: &Tensor) -> Option<Operand> {
        let mut free =
            if self.random.percent(70) { (0..x.rank()).collect() } else { self.random.shuffled(0..x.rank()) };
        let index = |dim: &Dim| match free.iter().position(|&axis| x.dims[axis].size == dim.size) {
            Some(place) => Some(format!("d{}", free.remove(place))),
            None => (dim.size > 0).then(|| "0".into()),
        };
        let map = other.dims.iter().map(index).collect::<Option<_>>()?;
        (other.element == x.element).then(|| (other.clone(), map))
    }

    /// Combines `x` with one of the `earlier` tensors or with a new one.
    pub fn any_binary(&mut self, x: &Tensor, earlier: &[Tensor]) -> Option<Tensor> {
        let mut axes: Vec<usize> = (0..x.rank()).filter(|_| self.random.percent(70)).collect();
        if self.random.percent(25) {
            axes = self.random.shuffled(axes);
        }
        let (dims, known) = (picked(&x.dims, &axes), self.random.pick(earlier));
        let other = match self.random.below(10) {
            0..5 => self.fit(x, &known)?,
            5..7 => self.constant(&dims, &x.element, 1.0).at(axes),
            7 => self.filled(&dims, &x.element, 1.0).at(axes),
            _ => self.operand(&dims, &x.element, 1.0).at(axes),
        };
        let (op, order) = (self.random.pick(&["add$", "sub$", "mul$", "max$"]), self.random.shuffled(0..x.rank()));
        let mut body = format!("%r0 = arith.{op} %a0, %a1 : $T");
        let turned = self.empty(&picked(&x.dims, &order), &x.element).at(order);
        let (inputs, outputs) = match self.random.below(12) {
            0 => (vec![other], vec![x.whole()]),
            1 => (vec![x.whole(), other], vec![turned]),
            2 => {
                body += "; %r1 = arith.add$ %a0, %a0 : $T";
                (vec![x.whole(), other], vec![self.empty(&x.dims, &x.element).whole(), turned])
            }
            _ => return Some(self.binary(op, x, other)),
        };
        let results = self.generic(x.rank(), &inputs, &outputs, &typed(&body, &x.element));
        let mut results = self.random.shuffled(results);
        let chosen = results.pop();
        self.results.extend(results.into_iter().filter(|_| self.random.percent(50)));
        chosen
    }

    /// Subtracts one of `x`'s elements, which the host reads, as a scalar or within a small tensor.
    pub fn any_scalar(&mut self, x: &Tensor) -> Option<Tensor> {
        x.dims.iter().all(|dim| dim.size > 0).then_some(())?;
        let (zero, element) = (self.index(fixed(0)), &x.element);
        let first =
            self.define(&[], element, |_| format!("tensor.extract {x}[{}] : {}", list(vec![zero; x.rank()]), x.ty()));
        let Some(axis) = x.dims.iter().position(|dim| dim.value.is_none() && dim.size <= 8) else {
            return Some(self.unary(x, &format!("%r0 = arith.sub$ %a0, {first} : $T")));
        };
        let one = self.scalar(1.0, element);
        let elements = list((0..x.dims[axis].size).map(|_| self.random.pick(&[&first, &one])));
        let small = self.define(&[x.dims[axis]], element, |y| format!("tensor.from_elements {elements} : {}", y.ty()));
        Some(self.binary("sub$", x, small.at([axis])))
    }

    /// Writes its result in no regular order: it folds an axis in half.
    pub fn any_scatter(&mut self, x: &Tensor) -> Option<Tensor> {
        let axis = self.some_axis(x)?;
        let mut output =
            self.operand(&replaced(&x.dims, axis, &[fixed(x.dims[axis].size / 2 + 1)]), &x.element, 1.0).whole();
        output.1[axis] += " floordiv 2";
        Some(
            self.generic(x.rank(), &[x.whole()], &[output], &typed("%r0 = arith.max$ %a0, %a1 : $T", &x.element))
                .remove(0),
        )
    }

    /// The greatest of each window along one axis.
    pub fn any_pool(&mut self, x: &Tensor) -> Option<Tensor> {
        let (axis, size, stride) = (self.some_axis(x)?, self.random.pick(&[1, 2, 3, 11]), self.random.between(1, 2));
        let past = (x.dims[axis].size >= size).then(|| self.compute("addi", x.dims[axis], fixed(stride - size)))?;
        let (count, mut input) = (self.compute("divui", past, fixed(stride)), x.whole());
        input.1[axis] += &format!(" * {stride} + d{}", x.rank());
        let inputs = [input, self.empty(&[fixed(size)], &x.element).at([x.rank()])];
        let output = self.filled(&replaced(&x.dims, axis, &[count]), &x.element, 0.0).whole();
        Some(
            self.generic(x.rank() + 1, &inputs, &[output], &typed("%r0 = arith.max$ %a0, %a2 : $T", &x.element))
                .remove(0),
        )
    }

    /// A small float that has a sign and a zero, or an integer of any width.
    pub fn odd_type(&mut self, is_float: bool) -> Type {
        let floats = Vec::from_iter(FloatKind::ALL.into_iter().filter(|kind| kind.is_small() && !kind.is_scale()));
        match is_float {
            true => Type::Float(self.random.pick(&floats)),
            false => Type::int(self.random.pick(&[1, 1, 2, 3, 4, 4, 7, 8, 12, 24, 32, 33, 48, 63])),
        }
    }

    /// Cuts the bits of integers into others.
    pub fn any_bitcast(&mut self, x: &Tensor) -> Option<Tensor> {
        let axis = x.dims.iter().rposition(|dim| dim.value.is_none()).filter(|_| !x.element.is_float())?;
        let bits = x.dims[axis].size * i64::from(x.element.bits()?);
        let width = self.random.pick(&Vec::from_iter((1..=64).filter(|width| bits % width == 0)));
        let (to, dims) = (Type::int(width as u32), replaced(&x.dims, axis, &[fixed(bits / width)]));
        // Elements count at their own widths only where the open sizes are provably the same.
        let x = self.define(&x.dims, &x.element, |tied| format!("flow.tensor.tie_shape {x} : {}", tied.sized_ty()));
        Some(self.define(&dims, &to, |y| format!("flow.tensor.bitcast {x} : {} -> {}", x.sized_ty(), y.sized_ty())))
    }

    pub fn any_cast(&mut self, x: &Tensor) -> Option<Tensor> {
        let (choices, wider, narrower) = match x.element.is_float() {
            true => ([Type::F16, Type::BF16, Type::F32, Type::F64], "extf", "truncf"),
            false => ([Type::I8, Type::I16, Type::I32, Type::I64], self.random.pick(&["extsi", "extui"]), "trunci"),
        };
        let to = if self.has_odd_types { self.odd_type(x.element.is_float()) } else { self.random.pick(&choices) };
        let to = Some(to).filter(|to| to.bits() != x.element.bits())?;
        let op = if to.bits() > x.element.bits() { wider } else { narrower };
        Some(self.map(&x.dims, &to, &[x.whole()], &format!("%r0 = arith.{op} %a0 : {} to $T", x.element)))
    }

    /// The result, as an operand that is read with `x`'s axes as loops.
    pub fn reduce(&mut self, x: &Tensor, axes: &[usize], op: &str, first: f64, keeps_axes: bool) -> Operand {
        let placed = (0..x.rank()).filter_map(|axis| match axes.contains(&axis) {
            true => keeps_axes.then(|| (fixed(1), "0".to_string())),
            false => Some((x.dims[axis], format!("d{axis}"))),
        });
        let (dims, map): (Vec<Dim>, Vec<String>) = placed.unzip();
        let (output, body) = (self.filled(&dims, &x.element, first), format!("%r0 = arith.{op} %a1, %a0 : $T"));
        (self.generic(x.rank(), &[x.whole()], &[(output, map.clone())], &typed(&body, &x.element)).remove(0), map)
    }

    fn some_axes(&mut self, x: &Tensor) -> Option<Vec<usize>> {
        let first = self.some_axis(x)?;
        Some((0..x.rank()).filter(|&axis| axis == first || self.random.percent(25)).collect())
    }

    fn mean(&mut self, x: &Tensor, axes: &[usize]) -> Operand {
        let keeps_axes = self.random.percent(30);
        let (sum, map) = self.reduce(x, axes, "addf", 0.0, keeps_axes);
        let count: i64 = axes.iter().map(|&axis| x.dims[axis].size.max(1)).product();
        (self.with_number("divf", &sum, count as f64), map)
    }

    pub fn any_reduction(&mut self, x: &Tensor) -> Option<Tensor> {
        let (axes, keeps_axes) = (self.some_axes(x)?, self.random.percent(30));
        let op = match x.element.is_float() {
            true if can_sum(x) && self.random.percent(50) => return Some(self.mean(x, &axes).0),
            true => self.random.pick(&["maximumf", "minimumf", "maxnumf", "minnumf"]),
            false => self.random.pick(&["addi", "subi", "muli", "xori", "ori", "maxsi", "minsi", "maxui", "minui"]),
        };
        let first = self.random.pick(&[0.0, 1.0]);
        Some(self.reduce(x, &axes, op, first, keeps_axes).0)
    }

    /// A reduction with two results, whose order matters.
    pub fn any_argmax(&mut self, x: &Tensor) -> Option<Tensor> {
        let axis = self.some_axis(x).filter(|_| !x.element.is_float())?;
        let output = self.filled(&replaced(&x.dims, axis, &[]), &x.element, 0.0);
        let output = output.at((0..x.rank()).filter(|&other| other != axis));
        let body = format!(
            "%i = linalg.index {axis} : index; %k = arith.index_cast %i : index to $T; \
             %c = arith.cmpi sgt, %a0, %a1 : $T; %r0 = arith.select %c, %a0, %a1 : $T; %r1 = arith.select %c, %k, %a2 : $T"
        );
        let results = self.generic(x.rank(), &[x.whole()], &[output.clone(), output], &typed(&body, &x.element));
        Some(self.random.pick(&results))
    }

    /// A layer norm if it is `centred`, and otherwise an RMS norm.
    pub fn norm(&mut self, x: &Tensor, axes: &[usize], centred: bool) -> Tensor {
        let mut x = x.clone();
        if centred {
            let mean = self.mean(&x, axes);
            x = self.binary("subf", &x, mean);
        }
        let squares = self.binary("mulf", &x, x.whole());
        let (variance, map) = self.mean(&squares, axes);
        let variance = self.with_number("addf", &variance, 0.25);
        let factor = self.unary(&variance, "%r0 = math.rsqrt %a0 : $T");
        let (scaled, gain) = (self.binary("mulf", &x, (factor, map)), picked(&x.dims, axes));
        let gain = self.constant(&gain, &x.element, 1.0).at(axes.to_vec());
        self.binary("mulf", &scaled, gain)
    }

    pub fn any_norm(&mut self, x: &Tensor) -> Option<Tensor> {
        let (axes, centred) = (self.some_axes(x).filter(|_| can_sum(x))?, self.random.percent(50));
        Some(self.norm(x, &axes, centred))
    }

    /// In one of the ways that front ends spell it.
    pub fn softmax(&mut self, x: &Tensor, axis: usize) -> Tensor {
        if self.random.percent(25) {
            let (empty, ty) = (self.empty(&x.dims, &x.element), x.ty());
            let op = format!("linalg.softmax dimension({axis}) ins({x} : {ty}) outs({empty} : {ty}) -> {ty}");
            return self.define(&x.dims, &x.element, |_| op);
        }
        let (op, keeps_axes) = (self.random.pick(&["maximumf", "maxnumf"]), self.random.percent(40));
        let (mut greatest, map) = self.reduce(x, &[axis], op, f64::NEG_INFINITY, keeps_axes);
        if self.random.percent(20) {
            greatest = self.with_number("maximumf", &greatest, f64::NEG_INFINITY);
        }
        let powers = if self.random.percent(50) {
            let body = "%d = arith.subf %a0, %a1 : $T; %r0 = math.exp %d : $T";
            self.map(&x.dims, &x.element, &[x.whole(), (greatest, map)], body)
        } else {
            let differences = self.binary("subf", x, (greatest, map));
            self.unary(&differences, "%r0 = math.exp %a0 : $T")
        };
        let mut total = self.reduce(&powers, &[axis], "addf", 0.0, keeps_axes);
        if self.random.percent(20) {
            total = self.map(&x.dims, &x.element, &[total], "").whole();
        }
        self.binary("divf", &powers, total)
    }

    pub fn any_softmax(&mut self, x: &Tensor) -> Option<Tensor> {
        let axis = self.some_axis(x).filter(|_| can_sum(x))?;
        Some(self.softmax(x, axis))
    }
}

/// Whether the order of a long sum hardly matters.
pub fn can_sum(x: &Tensor) -> bool {
    x.element.is_float() && x.element.bits() > Some(16)
}
