//! Symbolic shapes: every size as a polynomial over a few run-time symbols, so that equal sizes can be
//! proved equal.

mod size;

pub use size::{Size, Symbol};

use crate::{linalg, tensor};
use tilery_ir::{Builder, DYNAMIC, HashMap, Ir, Op, Type, Value};

/// Larger polynomials, and longer chains of definitions, become symbols, which keeps the analysis linear.
const MOST_TERMS: usize = 16;
const HIGHEST_DEGREE: usize = 8;
const MAX_DEPTH: usize = 400;

/// The type of a tensor with these sizes.
pub fn tensor_type(sizes: &[Size], element: Type) -> Type {
    Type::tensor(sizes.iter().map(Size::static_or_dynamic).collect::<Vec<_>>(), element)
}

/// Builds the sizes that `ty` leaves dynamic.
pub fn dynamic_dims(b: &mut Builder, ty: &Type, sizes: &[Size]) -> Vec<Value> {
    ty.shape().iter().zip(sizes).filter(|(size, _)| **size == DYNAMIC).map(|(_, size)| size.materialize(b)).collect()
}

/// A tensor's sizes, without keeping the analysis.
pub fn dims(ir: &Ir, tensor: Value) -> Vec<Size> {
    Shapes::default().dims(ir, tensor)
}

fn has_port(ir: &Ir, op: Op, name: &str) -> bool {
    ir.def(op).operands.iter().any(|port| port.name == name)
}

/// The tensor of the same type that `tensor` is an update of.
fn destination(ir: &Ir, tensor: Value) -> Option<Value> {
    let op = ir.producer(tensor)?;
    match ir.name(op) {
        "tensor.insert_slice" | "tensor.insert" => Some(ir.operand(op, 1)),
        name if (name.starts_with("linalg.") || name.starts_with("tilery.")) && has_port(ir, op, "outputs") => {
            Some(linalg::outputs(ir, op)[ir.position(tensor)])
        }
        "iree_codegen.inner_tiled" | "iree_codegen.ukernel.generic" => {
            ir.port(op, "outputs").iter().copied().filter(|&output| ir.ty(output).is_tensor()).nth(ir.position(tensor))
        }
        _ if crate::linalg_ext::is_structured(ir, op) => Some(linalg::outputs(ir, op)[ir.position(tensor)]),
        _ => None,
    }
}

/// Reads sizes off the IR, and remembers them. Every symbol in a value's size is visible wherever the value is.
#[derive(Clone, Default)]
pub struct Shapes {
    dims: HashMap<Value, Vec<Size>>,
    sizes: HashMap<Value, Size>,
    depth: usize,
}

impl Shapes {
    /// The size of `tensor` along each axis.
    pub fn dims(&mut self, ir: &Ir, tensor: Value) -> Vec<Size> {
        let shape = ir.ty(tensor).shape();
        if !shape.contains(&DYNAMIC) {
            return shape.iter().map(|&size| size.into()).collect();
        }
        let mut updated = std::iter::successors(Some(tensor), |&later| destination(ir, later)).take(MAX_DEPTH);
        let mut first = tensor;
        let known = updated.find_map(|earlier| {
            first = earlier;
            self.dims.get(&earlier).cloned()
        });
        let derived = known.or_else(|| self.deeper(|shapes| shapes.derive_dims(ir, ir.producer(first)?, first)));
        let size = |(axis, &size): (usize, &i64)| match &derived {
            _ if size != DYNAMIC => size.into(),
            Some(derived) => derived[axis].clone(),
            None => Symbol::Dim(first, axis).into(),
        };
        let sizes: Vec<Size> = shape.iter().enumerate().map(size).collect();
        // Where the search gave up, a later one that starts nearer must still find the real sizes.
        if self.depth + 1 < MAX_DEPTH {
            self.dims.insert(tensor, sizes.clone());
        }
        sizes
    }

    /// What an `index` value is, as a polynomial.
    pub fn size(&mut self, ir: &Ir, value: Value) -> Size {
        if let Some(known) = self.sizes.get(&value) {
            return known.clone();
        }
        let small = |size: &Size| {
            size.terms().len() <= MOST_TERMS && size.terms().iter().all(|(product, _)| product.len() <= HIGHEST_DEGREE)
        };
        let derived = self.deeper(|shapes| shapes.derive_size(ir, ir.producer(value)?)).filter(small);
        self.sizes.entry(value).or_insert(derived.unwrap_or_else(|| Size::symbol(value))).clone()
    }

    /// A list whose [`DYNAMIC`] entries are given by `values`, in order.
    pub fn mixed(&mut self, ir: &Ir, entries: &[i64], values: &[Value]) -> Vec<Size> {
        let mut values = values.iter();
        let entry = |&entry: &i64| match entry {
            DYNAMIC => self.size(ir, *values.next().expect("a value for each dynamic entry")),
            _ => entry.into(),
        };
        entries.iter().map(entry).collect()
    }

    /// The list in an op's port `name` and its attribute `static_name`, as slices and pads have them.
    pub fn mixed_port(&mut self, ir: &Ir, op: Op, name: &str) -> Vec<Size> {
        self.mixed(ir, ir.array_attr(op, &format!("static_{name}")), ir.port(op, name))
    }

    fn deeper<T>(&mut self, derive: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.depth += 1;
        let derived = if self.depth < MAX_DEPTH { derive(self) } else { None };
        self.depth -= 1;
        derived
    }

    fn derive_size(&mut self, ir: &Ir, op: Op) -> Option<Size> {
        let mut operand = |index| self.size(ir, ir.operand(op, index));
        match ir.name(op) {
            "arith.constant" => ir.int_attr(op, "value").map(Size::constant),
            "arith.addi" => Some(operand(0) + operand(1)),
            "arith.subi" => Some(operand(0) - operand(1)),
            "arith.muli" => Some(operand(0) * operand(1)),
            "arith.divsi" | "arith.divui" | "arith.floordivsi" | "arith.ceildivsi" | "arith.ceildivui" => {
                let divisor = operand(1);
                divisor.as_constant().filter(|&divisor| divisor > 0).and_then(|_| operand(0).exact_div(&divisor))
            }
            "tensor.dim" => {
                let axis = usize::try_from(ir.constant_int(ir.operand(op, 1))?).ok()?;
                self.dims(ir, ir.operand(op, 0)).get(axis).cloned()
            }
            _ => None,
        }
    }

    fn derive_dims(&mut self, ir: &Ir, op: Op, tensor: Value) -> Option<Vec<Size>> {
        let (shape, position) = (ir.ty(tensor).shape(), ir.position(tensor));
        Some(match ir.name(op) {
            "tensor.empty" => self.mixed(ir, shape, ir.operands(op)),
            "flow.tensor.tie_shape" => self.mixed(ir, shape, ir.port(op, "dynamic_dims")),
            "flow.tensor.store" | "flow.tensor.update" => self.mixed(ir, shape, ir.port(op, "target_dims")),
            "tensor.cast" if ir.ty(ir.operand(op, 0)).is_tensor() => self.dims(ir, ir.operand(op, 0)),
            "iree_encoding.set_encoding" | "iree_codegen.fusion_barrier" => self.dims(ir, ir.operand(op, 0)),
            "util.optimization_barrier" => self.dims(ir, ir.operand(op, position)),
            "tensor.extract_slice" | "iree_tensor_ext.dispatch.tensor.load" => {
                let sizes = self.mixed_port(ir, op, "sizes");
                let kept = tensor::kept_axes(ir.array_attr(op, "static_sizes"), shape)?;
                kept.into_iter().map(|axis| sizes[axis].clone()).collect()
            }
            "iree_codegen.load_from_buffer" => crate::memref::view::View::of(ir, self, ir.operand(op, 0))?.sizes,
            "tensor.pad" => {
                let (low, high) = (self.mixed_port(ir, op, "low"), self.mixed_port(ir, op, "high"));
                let source = self.dims(ir, ir.get(op, "source"));
                source.into_iter().zip(low).zip(high).map(|((size, low), high)| size + low + high).collect()
            }
            "tensor.concat" => {
                let axis = ir.int_attr(op, "dim")? as usize;
                let mut sizes = self.dims(ir, ir.operand(op, 0));
                for &input in &ir.operands(op)[1..] {
                    sizes[axis] = &sizes[axis] + &self.dims(ir, input)[axis];
                }
                sizes
            }
            _ if has_port(ir, op, "result_dims") => {
                let earlier: usize =
                    ir.results(op)[..position].iter().map(|&other| ir.ty(other).dynamic_dim_count()).sum();
                self.mixed(ir, shape, &ir.port(op, "result_dims")[earlier..])
            }
            _ => return None,
        })
    }
}
