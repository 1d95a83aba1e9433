//! Reads and builds `linalg.generic` and `linalg.fill`.

use super::{FILL, GENERIC, INDEX_OP, ITERATOR_TYPE, YIELD};
use crate::symbolic::{Shapes, Size};
use crate::tensor;
use tilery_ir::{AffineMap, Attr, Attrs, Builder, Ir, Op, Region, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IteratorKind {
    Parallel,
    Reduction,
}

impl From<IteratorKind> for Attr {
    fn from(kind: IteratorKind) -> Self {
        let word = if kind == IteratorKind::Parallel { "parallel" } else { "reduction" };
        ITERATOR_TYPE.attr(Attrs::default().with("value", word))
    }
}

pub fn inputs(ir: &Ir, op: Op) -> &[Value] {
    match ir.def(op).operands {
        [first, _, _, ..] if first.name == "inputs" => ir.port(op, "inputs"),
        _ => &ir.operands(op)[..ir.operands(op).len() - outputs(ir, op).len()],
    }
}

pub fn outputs(ir: &Ir, op: Op) -> &[Value] {
    match ir.def(op).operands {
        // A `linalg.reduce` has one port: its inputs, and then as many outputs.
        [_] => &ir.operands(op)[ir.operands(op).len() / 2..],
        _ => ir.port(op, "outputs"),
    }
}

/// A `linalg.generic` without its body: a copy of one that exists, or the plan for a new one.
#[derive(Clone, Debug)]
pub struct Generic {
    pub inputs: Vec<Value>,
    pub outputs: Vec<Value>,
    /// The inputs' and then the outputs'.
    pub maps: Vec<AffineMap>,
    pub iterators: Vec<IteratorKind>,
}

impl Generic {
    pub fn new(iterators: impl Into<Vec<IteratorKind>>) -> Self {
        Self { inputs: Vec::new(), outputs: Vec::new(), maps: Vec::new(), iterators: iterators.into() }
    }

    /// `parallel` parallel loops, and then `reductions` more.
    pub fn with_loops(parallel: usize, reductions: usize) -> Self {
        Self::new([vec![IteratorKind::Parallel; parallel], vec![IteratorKind::Reduction; reductions]].concat())
    }

    pub fn input(mut self, value: Value, map: AffineMap) -> Self {
        self.maps.insert(self.inputs.len(), map);
        self.inputs.push(value);
        self
    }

    pub fn output(mut self, value: Value, map: AffineMap) -> Self {
        self.maps.push(map);
        self.outputs.push(value);
        self
    }

    pub fn of(ir: &Ir, op: Op) -> Self {
        let list = |name| ir.attr(op, name).and_then(Attr::as_array).unwrap_or_default().iter();
        let kind = |attr: &Attr| match attr.as_instance(&ITERATOR_TYPE).and_then(|kind| kind.get("value")?.as_str()) {
            Some("parallel") => IteratorKind::Parallel,
            _ => IteratorKind::Reduction,
        };
        Self {
            inputs: inputs(ir, op).to_vec(),
            outputs: outputs(ir, op).to_vec(),
            maps: list("indexing_maps").filter_map(Attr::as_map).cloned().collect(),
            iterators: list("iterator_types").map(kind).collect(),
        }
    }

    /// Builds the op. `body` gets an element of each input and output, and returns the elements of the results.
    pub fn build(&self, b: &mut Builder, body: impl FnOnce(&mut Builder, &[Value]) -> Vec<Value>) -> Op {
        let elements: Vec<Type> = self.operands().map(|(value, _)| b.ty(value).element().clone()).collect();
        let region = b.region(&elements, |b, args| {
            let yielded = body(b, args);
            yield_values(b, &yielded);
        });
        self.build_with(b, region)
    }

    /// As [`Generic::build`], for one result, which is returned.
    pub fn value(&self, b: &mut Builder, body: impl FnOnce(&mut Builder, &[Value]) -> Value) -> Value {
        let op = self.build(b, |b, args| vec![body(b, args)]);
        b.result(op)
    }

    pub fn build_with(&self, b: &mut Builder, body: Region) -> Op {
        let types: Vec<Type> = b.types(&self.outputs).into_iter().filter(|ty| !ty.is_memref()).collect();
        let op = b.op(&GENERIC).operands(&self.inputs).operands(&self.outputs).results(types).region(body);
        let op = op.attr("indexing_maps", Attr::array(self.maps.iter().cloned()));
        op.attr("iterator_types", Attr::array(self.iterators.iter().copied())).build()
    }

    /// The inputs and then the outputs, each with its map.
    pub fn operands(&self) -> impl Iterator<Item = (Value, &AffineMap)> {
        self.inputs.iter().chain(&self.outputs).copied().zip(&self.maps)
    }

    pub fn output_maps(&self) -> &[AffineMap] {
        &self.maps[self.inputs.len()..]
    }

    pub fn loops(&self) -> usize {
        self.iterators.len()
    }

    pub fn loops_of(&self, kind: IteratorKind) -> Vec<usize> {
        (0..self.loops()).filter(|&dim| self.iterators[dim] == kind).collect()
    }

    /// Whether some operand gives the size of each loop, as the verifier demands.
    pub fn has_loop_sizes(&self) -> bool {
        (0..self.loops()).all(|dim| self.maps.iter().any(|map| map.position_of(dim).is_some()))
    }

    /// Whether each point of the loops writes one element of each result, and all elements are written.
    pub fn is_elementwise(&self) -> bool {
        !self.iterators.contains(&IteratorKind::Reduction) && self.output_maps().iter().all(AffineMap::is_permutation)
    }

    /// Whether the results are indexed by exactly the parallel loops, in any order.
    pub fn is_regular(&self) -> bool {
        let parallel = self.loops_of(IteratorKind::Parallel);
        let sorted = |mut dims: Vec<usize>| {
            dims.sort();
            dims
        };
        self.output_maps().iter().all(|map| map.as_projection().map(sorted).as_ref() == Some(&parallel))
    }

    /// The number of steps of each loop: a static size if any operand has one, else the last operand's.
    pub fn loop_sizes(&self, ir: &Ir, shapes: &mut Shapes) -> Vec<Size> {
        let mut sizes: Vec<Option<Size>> = vec![None; self.loops()];
        for (value, map) in self.operands() {
            for (expr, size) in map.results.iter().zip(shapes.dims(ir, value)) {
                if let Some(dim) =
                    expr.as_dim().filter(|&dim| sizes[dim].as_ref().and_then(Size::as_constant).is_none())
                {
                    sizes[dim] = Some(size);
                }
            }
        }
        sizes.into_iter().map(|size| size.expect("some operand gives each loop's size")).collect()
    }
}

pub fn yield_values(b: &mut Builder, values: &[Value]) {
    b.op(&YIELD).operands(values).build();
}

/// The position in the enclosing generic's loop `dim`.
pub fn index(b: &mut Builder, dim: usize) -> Value {
    b.op(&INDEX_OP).attr("dim", dim as i64).value(Type::Index)
}

pub(super) fn fill_body(b: &mut Builder, types: &[Type]) -> Region {
    b.region(types, |b, args| yield_values(b, &args[..1]))
}

pub fn fill(b: &mut Builder, value: Value, output: Value) -> Value {
    let (element, ty) = (b.ty(value).clone(), b.ty(output).clone());
    let body = fill_body(b, &[element.clone(), element]);
    b.op(&FILL).operand(value).operand(output).region(body).value(ty)
}

/// A new tensor with the scalar `value` everywhere.
pub fn filled(b: &mut Builder, value: Value, sizes: &[Size]) -> Value {
    let element = b.ty(value).clone();
    let output = tensor::empty(b, sizes, element);
    fill(b, value, output)
}

/// A new tensor of `element`s, each computed by `body` from the inputs' elements. The maps are from its axes.
pub fn elementwise(
    b: &mut Builder,
    inputs: &[(Value, AffineMap)],
    sizes: &[Size],
    element: Type,
    body: impl FnOnce(&mut Builder, &[Value]) -> Value,
) -> Value {
    let output = tensor::empty(b, sizes, element);
    let generic = Generic::with_loops(sizes.len(), 0).output(output, AffineMap::identity(sizes.len()));
    let generic = inputs.iter().fold(generic, |generic, (value, map)| generic.input(*value, map.clone()));
    generic.value(b, |b, args| body(b, &args[..inputs.len()]))
}
