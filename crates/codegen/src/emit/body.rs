//! Copies the scalar code in a tensor op's body, on vectors wherever an operand is one.

use super::Emitter;
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::symbolic::Size;
use tilery_dialects::tensor;
use tilery_ir::{Block, HashMap, InsertPoint, Mapping, Op, Type, Value};

/// A point of a loop nest, and the nest's sizes.
pub(crate) struct Point<'p> {
    pub loops: &'p [Size],
    pub sizes: &'p [Size],
}

#[derive(Default)]
struct Bindings {
    values: HashMap<Value, Value>,
    /// Indices stay polynomials, so that a read along the vector loop can be contiguous.
    indices: HashMap<Value, Size>,
}

impl Emitter<'_> {
    /// What a generic yields at one point. `accumulators` stand for its outputs, or else those are read.
    pub fn generic_body(
        &mut self,
        op: Op,
        generic: &Generic,
        point: &Point,
        accumulators: Option<&[Value]>,
    ) -> Vec<Value> {
        let (body, mut bindings) = (self.b.body(op), Bindings::default());
        for (number, ((operand, map), arg)) in generic.operands().zip(self.b.args(body).to_vec()).enumerate() {
            let carried = number.checked_sub(generic.inputs.len()).zip(accumulators).map(|(result, all)| all[result]);
            if !self.b.uses(arg).is_empty() {
                let value = carried.unwrap_or_else(|| self.mapped_element(operand, map, point.loops));
                bindings.values.insert(arg, value);
            }
        }
        self.copy_block(body, point, bindings)
    }

    /// What the region of an op of `linalg_ext` yields for these arguments.
    pub fn call_region(&mut self, op: Op, args: &[Value]) -> Vec<Value> {
        let body = self.b.body(op);
        let values = self.b.args(body).iter().copied().zip(args.iter().copied()).collect();
        self.copy_block(body, &Point { loops: &[], sizes: &[] }, Bindings { values, ..Default::default() })
    }

    pub(super) fn pad_body(&mut self, op: Op, indices: &[Size]) -> Vec<Value> {
        let body = self.b.body(op);
        let bindings = Bindings {
            indices: self.b.args(body).iter().copied().zip(indices.to_vec()).collect(),
            ..Default::default()
        };
        self.copy_block(body, &Point { loops: &[], sizes: &[] }, bindings)
    }

    fn copy_block(&mut self, block: Block, point: &Point, mut bindings: Bindings) -> Vec<Value> {
        let end = self.b.terminator(block);
        for op in self.b.ops(block).into_iter().filter(|&op| op != end) {
            if let Some(index) = self.index_result(op, point, &bindings) {
                bindings.indices.insert(self.b.result(op), index);
            } else if self.b.is(op, &tensor::EXTRACT) {
                let value = self.extracted(op, point, &bindings);
                bindings.values.insert(self.b.result(op), value);
            } else {
                let copy = self.copy_op(op, point, &bindings);
                bindings.values.extend(self.b.results(op).iter().copied().zip(copy));
            }
        }
        self.b.operands(end).to_vec().into_iter().map(|value| self.value_of(value, &bindings)).collect()
    }

    fn value_of(&mut self, value: Value, bindings: &Bindings) -> Value {
        match bindings.indices.get(&value) {
            Some(index) => self.index(index),
            None => bindings.values.get(&value).copied().unwrap_or(value),
        }
    }

    fn index_of(&mut self, value: Value, bindings: &Bindings) -> Size {
        match (bindings.indices.get(&value), bindings.values.get(&value)) {
            (Some(index), _) => index.clone(),
            (None, Some(&copy)) => self.unbounded_symbol(copy),
            (None, None) => self.shapes.size(&self.b, value),
        }
    }

    fn index_result(&mut self, op: Op, point: &Point, bindings: &Bindings) -> Option<Size> {
        const MOST_TERMS: usize = 16;
        self.b.results(op).first().filter(|&&result| self.b.ty(result).is_index())?;
        let (name, operands) = (self.b.name(op), self.b.operands(op).to_vec());
        let mut operand = |number: usize| self.index_of(operands[number], bindings);
        let index = match name {
            "arith.addi" => operand(0) + operand(1),
            "arith.subi" => operand(0) - operand(1),
            "arith.muli" => operand(0) * operand(1),
            "linalg.index" => return point.loops.get(self.b.int_attr(op, "dim")? as usize).cloned(),
            "arith.constant" => self.b.int_attr(op, "value")?.into(),
            "tensor.dim" => {
                self.dims(operands[0]).get(usize::try_from(self.b.constant_int(operands[1])?).ok()?)?.clone()
            }
            _ => return None,
        };
        Some(index).filter(|index| index.terms().iter().map(|(product, _)| product.len()).sum::<usize>() <= MOST_TERMS)
    }

    fn copy_op(&mut self, op: Op, point: &Point, bindings: &Bindings) -> Vec<Value> {
        if !self.b.regions(op).is_empty() {
            return self.copy_control_flow(op, point, bindings);
        }
        let operands: Vec<Value> =
            self.b.operands(op).to_vec().into_iter().map(|value| self.value_of(value, bindings)).collect();
        let operands = self.unify(&operands);
        let lanes = operands.first().and_then(|&operand| self.lane_count(operand));
        let widen = |ty: Type| lanes.map_or(ty.clone(), |lanes| Type::vector([lanes as i64], ty));
        let types: Vec<Type> = self.b.types(self.b.results(op)).into_iter().map(widen).collect();
        let (def, attrs) = (self.b.def(op), self.b.attrs(op).clone());
        let copy = self.b.op(def).operands(&operands).attrs(attrs).results(types).build();
        self.b.results(copy).to_vec()
    }

    /// Control flow is copied whole, which needs scalars; reads of tensors in it are then replaced in place.
    fn copy_control_flow(&mut self, op: Op, point: &Point, bindings: &Bindings) -> Vec<Value> {
        let mut mapping = Mapping::default();
        let used = self.b.operands(op).iter().copied().chain(self.b.captures(op)).collect::<Vec<_>>();
        for value in used {
            let copy = self.value_of(value, bindings);
            mapping.insert(value, self.as_scalar(op, copy));
        }
        let copy = self.b.clone_op(op, &mut mapping);
        // What goes to an outer scope of this same block must come before the copy too.
        let after = self.b.point;
        self.move_points(after, InsertPoint::Before(copy));
        for inner in self.b.descendants(copy) {
            if [&linalg::INDEX_OP, &tensor::DIM, &tensor::EXTRACT].iter().any(|def| self.b.is(inner, def)) {
                let value = self.scoped(InsertPoint::Before(inner), true, |e| e.replace_nested(inner, point));
                if let Some(value) = value.map(|value| self.as_scalar(op, value)) {
                    self.b.replace_op(inner, &[value]);
                }
            }
        }
        self.move_points(InsertPoint::Before(copy), after);
        self.b.results(copy).to_vec()
    }

    fn as_scalar(&mut self, control_flow: Op, value: Value) -> Value {
        if self.lane_count(value).is_none() {
            return value;
        }
        let element = self.b.ty(value).element().clone();
        self.fail(control_flow, "has control flow, so its lowering_config needs vector sizes of 1".into(), &element)
    }

    fn move_points(&mut self, from: InsertPoint, to: InsertPoint) {
        let points = self.scopes.iter_mut().map(|scope| &mut scope.point).chain([&mut self.entry, &mut self.b.point]);
        points.filter(|point| **point == from).for_each(|point| *point = to);
    }

    fn replace_nested(&mut self, op: Op, point: &Point) -> Option<Value> {
        let indices = self.b.operands(op).iter().filter(|&&value| !self.b.ty(value).is_tensor());
        let bindings = Bindings { values: indices.map(|&value| (value, value)).collect(), ..Default::default() };
        for &value in bindings.values.keys() {
            self.depths.insert(value, self.scopes.len() - 1);
        }
        if self.b.is(op, &tensor::EXTRACT) {
            return Some(self.extracted(op, point, &bindings));
        }
        self.index_result(op, point, &bindings).map(|index| self.index(&index))
    }

    /// An index that comes from data may be anything, so it is clamped: no kernel reads outside its tensors.
    fn extracted(&mut self, op: Op, point: &Point, bindings: &Bindings) -> Value {
        let source = self.b.operand(op, 0);
        let (mut indices, mut non_empty) = (Vec::new(), Vec::new());
        for (value, size) in self.b.port(op, "indices").to_vec().into_iter().zip(self.dims(source)) {
            let index = self.index_of(value, bindings);
            if point.loops.iter().zip(point.sizes).any(|(position, count)| *position == index && *count == size) {
                indices.push(index);
                continue;
            }
            let not_negative = self.max(&index, &0.into());
            indices.push(self.min(&not_negative, &(size.clone() - 1)));
            non_empty.push((0.into(), size));
        }
        let element = self.b.ty(source).element().clone();
        self.where_less(&non_empty, &mut |e| vec![e.element(source, &indices)], &mut |e| vec![e.zero(&element)])[0]
    }
}
