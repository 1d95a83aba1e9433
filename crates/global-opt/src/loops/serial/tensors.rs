//! Tensor ops, one element at a time.

use super::{Held, Unroller, is_large};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::linalg::Generic;
use tilery_dialects::linalg_ext::{Scatter, serial};
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_dialects::tensor;
use tilery_ir::{AffineMap, Builder, DYNAMIC, InsertPoint, Mapping, Op, Type, Value};

/// In row-major order.
fn points(shape: &[i64]) -> impl Iterator<Item = Vec<i64>> + use<> {
    let (shape, count) = (shape.to_vec(), shape.iter().fold(1i64, |count, &size| count.saturating_mul(size)));
    (0..count).map(move |mut rest| {
        let mut point = shape.clone();
        point.iter_mut().rev().for_each(|size| (*size, rest) = (rest % *size, rest / *size));
        point
    })
}

fn sizes(point: &[i64]) -> Vec<Size> {
    point.iter().map(|&index| index.into()).collect()
}

fn flat(ty: &Type, place: &[Size]) -> Size {
    ty.shape().iter().zip(place).fold(0.into(), |flat: Size, (&size, index)| flat * size + index)
}

fn mapped(map: &AffineMap, point: &[i64]) -> Option<Vec<Size>> {
    map.results.iter().map(|expr| expr.evaluate(point, &[]).map(Size::from)).collect()
}

fn is_at(b: &mut Builder, position: Value, number: usize) -> Value {
    let number = b.index(number as i64);
    b.cmpi(IntPredicate::Eq, position, number)
}

impl Unroller {
    /// A position outside the tensor gives some element of it.
    fn read(&mut self, b: &mut Builder, tensor: &Held, ty: &Type, place: &[Size]) -> Option<Value> {
        let position = flat(ty, place);
        Some(match tensor {
            Held::Scalars(elements) if position.as_constant().is_some() => {
                *elements.get(position.as_constant()? as usize).unwrap_or(&elements[0])
            }
            Held::Scalars(elements) => {
                self.spend(2 * elements.len())?;
                let position = position.materialize(b);
                elements.iter().enumerate().skip(1).fold(elements[0], |found, (number, &element)| {
                    let is_wanted = is_at(b, position, number);
                    b.select(is_wanted, element, found)
                })
            }
            Held::Memory { output, .. } => {
                self.spend(3)?;
                let position = position.materialize(b);
                serial::load(b, *output, position, ty.element().clone())
            }
            Held::Outside(source) => {
                self.spend(if position.as_constant().is_some() { 1 } else { 3 })?;
                let indices: Vec<Value> = place.iter().map(|index| index.materialize(b)).collect();
                tensor::extract(b, *source, &indices)
            }
        })
    }

    /// A position outside the tensor changes at most the element that [`Self::read`] gives for it.
    fn write(&mut self, b: &mut Builder, tensor: &mut Held, ty: &Type, place: &[Size], value: Value) -> Option<()> {
        let position = flat(ty, place);
        match tensor {
            Held::Scalars(elements) if position.as_constant().is_some() => {
                elements.get_mut(position.as_constant()? as usize).into_iter().for_each(|element| *element = value);
            }
            Held::Scalars(elements) => {
                self.spend(2 * elements.len())?;
                let position = position.materialize(b);
                for (number, element) in elements.iter_mut().enumerate() {
                    let is_wanted = is_at(b, position, number);
                    *element = b.select(is_wanted, value, *element);
                }
            }
            Held::Memory { output, .. } => {
                self.spend(3)?;
                let position = position.materialize(b);
                serial::store(b, value, *output, position);
                *tensor = self.renew(*output);
            }
            Held::Outside(_) => return None,
        }
        Some(())
    }

    fn element(&mut self, b: &mut Builder, tensor: Value, place: &[Size]) -> Option<Value> {
        let (held, ty) = (self.get(b, tensor)?, b.ty(tensor).clone());
        self.read(b, &held, &ty, place)
    }

    /// All of a small tensor.
    pub(super) fn elements(&mut self, b: &mut Builder, tensor: Value) -> Option<Vec<Value>> {
        let ty = Some(b.ty(tensor).clone()).filter(|ty| !is_large(ty))?;
        points(ty.shape()).map(|point| self.element(b, tensor, &sizes(&point))).collect()
    }

    pub(super) fn tensor_op(&mut self, b: &mut Builder, op: Op) -> Option<Vec<Held>> {
        let (operands, ty) = (b.operands(op).to_vec(), b.ty(*b.results(op).first()?).clone());
        let elements = match b.name(op) {
            "linalg.generic" => return self.generic(b, op),
            "iree_linalg_ext.scatter" => return self.scatter(b, op),
            "tensor.insert_slice" => return self.insert_slice(b, op).map(|updated| vec![updated]),
            // Nothing in the loop stores to a global, or it would be refused.
            "arith.constant" | "util.global.load" => {
                let copy = b.at(InsertPoint::Before(self.serial)).clone_op(op, &mut Mapping::default());
                let value = b.result(copy);
                return Some(vec![if ty.is_tensor() { Held::Outside(value) } else { Held::Scalars(vec![value]) }]);
            }
            _ if is_large(&ty) => return None,
            "tensor.extract" => vec![self.extract(b, operands[0], &operands[1..])?],
            "tensor.empty" => vec![b.number(0.0, ty.element()); ty.element_count()? as usize],
            "linalg.fill" if b.ty(operands[0]) == ty.element() => {
                vec![self.scalar(operands[0]); ty.element_count()? as usize]
            }
            "tensor.from_elements" => operands.iter().map(|&element| self.scalar(element)).collect(),
            "flow.tensor.reshape" if b.ty(operands[0]).element() == ty.element() => self.elements(b, operands[0])?,
            "tensor.extract_slice" => {
                let places = self.slice_places(b, op)?;
                places.iter().map(|place| self.element(b, operands[0], place)).collect::<Option<_>>()?
            }
            "tensor.concat" => points(ty.shape()).map(|point| self.of_concat(b, op, point)).collect::<Option<_>>()?,
            "tensor.pad" if operands.len() == 1 => {
                points(ty.shape()).map(|point| self.of_pad(b, op, &point)).collect::<Option<_>>()?
            }
            _ => return None,
        };
        Some(vec![Held::Scalars(elements)])
    }

    fn extract(&mut self, b: &mut Builder, source: Value, indices: &[Value]) -> Option<Value> {
        let shape = b.ty(source).shape().to_vec();
        let clamped = |(&index, size): (&Value, i64)| {
            let (zero, last) = (b.index(0), b.index(size - 1));
            let raised = b.binary(&arith::MAXSI, self.scalar(index), zero);
            let index = b.binary(&arith::MINSI, raised, last);
            b.constant_int(index).map_or(Size::symbol(index), Size::from)
        };
        let place: Vec<Size> = indices.iter().zip(shape).map(clamped).collect();
        self.element(b, source, &place)
    }

    /// Where each element of a small slice lies in the whole.
    fn slice_places(&self, b: &Builder, op: Op) -> Option<Vec<Vec<Size>>> {
        let (mut offsets, strides) = (b.port(op, "offsets").iter(), b.array_attr(op, "static_strides"));
        let start = |&stated: &i64| match stated {
            DYNAMIC => offsets.next().map(|&offset| Size::symbol(self.scalar(offset))),
            _ => Some(stated.into()),
        };
        let starts: Vec<Size> = b.array_attr(op, "static_offsets").iter().map(start).collect::<Option<_>>()?;
        let place = |point: Vec<i64>| {
            (0..point.len()).map(|at| starts[at].clone() + point[at].wrapping_mul(strides[at])).collect()
        };
        let is_fixed = b.port(op, "sizes").is_empty() && b.port(op, "strides").is_empty();
        is_fixed.then(|| points(b.array_attr(op, "static_sizes")).map(place).collect())
    }

    fn insert_slice(&mut self, b: &mut Builder, op: Op) -> Option<Held> {
        let (source, dest) = (b.operand(op, 0), b.get(op, "dest"));
        let (elements, mut updated, ty) = (self.elements(b, source)?, self.carried(b, dest)?, b.ty(dest).clone());
        for (place, element) in self.slice_places(b, op)?.into_iter().zip(elements) {
            self.write(b, &mut updated, &ty, &place, element)?;
        }
        Some(updated)
    }

    fn of_concat(&mut self, b: &mut Builder, op: Op, mut point: Vec<i64>) -> Option<Value> {
        let axis = b.int_attr(op, "dim")? as usize;
        for part in b.operands(op).to_vec() {
            let length = b.ty(part).shape()[axis];
            if point[axis] < length {
                return self.element(b, part, &sizes(&point));
            }
            point[axis] -= length;
        }
        None
    }

    fn of_pad(&mut self, b: &mut Builder, op: Op, point: &[i64]) -> Option<Value> {
        let source = b.operand(op, 0);
        let inner: Vec<i64> = point.iter().zip(b.array_attr(op, "static_low")).map(|(at, low)| at - low).collect();
        if inner.iter().zip(b.ty(source).shape()).all(|(at, &size)| (0..size).contains(at)) {
            return self.element(b, source, &sizes(&inner));
        }
        let position: Vec<Value> = point.iter().map(|&index| b.index(index)).collect();
        self.call(b, op, point, position)?.pop()
    }

    /// What the body of a tensor op yields at a point.
    fn call(&mut self, b: &mut Builder, op: Op, point: &[i64], args: Vec<Value>) -> Option<Vec<Value>> {
        self.spend(1)?;
        self.point = Some(point.to_vec());
        let yielded = self.run(b, b.body(op), args.into_iter().map(|arg| Held::Scalars(vec![arg])).collect())?;
        self.point = None;
        yielded.into_iter().map(|held| if let Held::Scalars(mut one) = held { one.pop() } else { None }).collect()
    }

    fn generic(&mut self, b: &mut Builder, op: Op) -> Option<Vec<Held>> {
        let (generic, types) = (Generic::of(b, op), b.types(b.results(op)));
        let counts = generic.loop_sizes(b, &mut Shapes::default());
        let counts: Vec<i64> = counts.iter().map(Size::as_constant).collect::<Option<_>>()?;
        let start = |&output: &Value| self.elements(b, output).map(Held::Scalars);
        let mut results: Vec<Held> = generic.outputs.iter().map(start).collect::<Option<_>>()?;
        for point in points(&counts) {
            let places: Vec<Vec<Size>> = generic.maps.iter().map(|map| mapped(map, &point)).collect::<Option<_>>()?;
            let (mut args, (read, written)) = (Vec::new(), places.split_at(generic.inputs.len()));
            for (&input, place) in generic.inputs.iter().zip(read) {
                args.push(self.element(b, input, place)?);
            }
            for (at, place) in written.iter().enumerate() {
                args.push(self.read(b, &results[at], &types[at], place)?);
            }
            for (at, value) in self.call(b, op, &point, args)?.into_iter().enumerate() {
                self.write(b, &mut results[at], &types[at], &written[at], value)?;
            }
        }
        Some(results)
    }

    /// A window that does not fit writes back what it read.
    fn scatter(&mut self, b: &mut Builder, op: Op) -> Option<Vec<Held>> {
        let (scatter, types) = (Scatter::of(b, op), b.types(b.results(op)));
        let (whole, given) = (types[0].shape(), b.ty(scatter.updates[0]).shape().to_vec());
        let (window, left_out) = (scatter.window(b, &given), whole.len() + scatter.batch_rank - given.len());
        self.are_apart(&scatter).then_some(())?;
        let mut results: Vec<Held> =
            scatter.originals.iter().map(|&old| self.carried(b, old)).collect::<Option<_>>()?;
        for batch in points(&given[..scatter.batch_rank]) {
            let mut starts = vec![Size::default(); whole.len()];
            let mut fits = b.constant(window.iter().zip(whole).all(|(part, all)| part <= all));
            for (&axis, number) in scatter.dimension_map.iter().zip(0..) {
                let place = [batch.clone(), Vec::from_iter(scatter.has_depth_axis.then_some(number))].concat();
                let start = self.element(b, scatter.indices, &sizes(&place))?;
                let (start, last) =
                    (b.cast(&arith::INDEX_CAST, start, &Type::Index), b.index(whole[axis] - window[axis]));
                let is_inside = b.cmpi(IntPredicate::Ule, start, last);
                (starts[axis], fits) = (Size::symbol(start), b.binary(&arith::ANDI, fits, is_inside));
            }
            for point in points(&window) {
                let place: Vec<Size> = starts.iter().zip(&point).map(|(start, &at)| start.clone() + at).collect();
                let source = sizes(&[&batch[..], &point[left_out..]].concat());
                let new: Vec<Value> =
                    scatter.updates.iter().map(|&update| self.element(b, update, &source)).collect::<Option<_>>()?;
                let old: Vec<Value> = results
                    .iter()
                    .zip(&types)
                    .map(|(held, ty)| self.read(b, held, ty, &place))
                    .collect::<Option<_>>()?;
                for (at, combined) in self.call(b, op, &[], [&new[..], &old].concat())?.into_iter().enumerate() {
                    let value = b.select(fits, combined, old[at]);
                    self.write(b, &mut results[at], &types[at], &place, value)?;
                }
            }
        }
        Some(results)
    }

    /// Whether no two results would share one memory.
    fn are_apart(&self, scatter: &Scatter) -> bool {
        let output = |original| match self.held.get(original) {
            Some(Held::Memory { output, .. }) => Some(*output),
            _ => None,
        };
        let outputs: Vec<usize> = scatter.originals.iter().filter_map(output).collect();
        (0..outputs.len()).all(|at| !outputs[..at].contains(&outputs[at]))
    }
}
