//! Spells the lanes of a vector as axes of a tensor: `tensor<4xvector<2xf32>>` becomes `tensor<4x2xf32>`, and
//! `vector<2xf32>` becomes `tensor<2xf32>`. The bytes stay the same, and so do the dynamic sizes that ops state.

use super::assertions::is_in_kernel;
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::parameter::Named;
use tilery_dialects::tensor::{self, imported};
use tilery_dialects::{flow, iree_tensor_ext as ext, linalg};
use tilery_ir::{AffineMap, Attr, Builder, DYNAMIC, Error, HashSet, Ir, Op, Result, Type, Value};
use tilery_passes::Pass;

pub static EXPAND_VECTORS: Pass = Pass::new(
    "tilery-expand-vectors",
    "Turns vectors into tensors, and the vectors in a tensor into its last axes",
    |ir, root, _| expand(ir, root),
);

/// Rewrites an op whose values have their new types, given the shape of its vectors.
type Rewrite = fn(&mut Builder, Op, &[i64]);

fn expand(ir: &mut Ir, root: Op) -> Result<()> {
    let (ops, mut rewrites) = (ir.descendants(root), Vec::new());
    let (mut seen, mut errors) = (HashSet::default(), Vec::new());
    for &op in &ops {
        let Some(lanes) = ir.operands(op).iter().chain(ir.results(op)).find_map(|&value| lanes_of(ir.ty(value))) else {
            continue;
        };
        match rewrite_for(ir, op) {
            Some(rewrite) => rewrites.push((op, rewrite, lanes.to_vec())),
            None if seen.insert(ir.name(op)) => {
                let error = ir.error(op, format!("'{}' cannot be compiled on vectors here", ir.name(op)));
                errors.push(error.help("use tensors whose last axes are the lanes; the compiler vectorizes them"));
            }
            None => {}
        }
    }
    Error::all(errors)?;
    ops.into_iter().for_each(|op| retype(ir, op));
    for (op, rewrite, lanes) in rewrites {
        rewrite(&mut Builder::before(ir, op), op, &lanes);
    }
    Ok(())
}

/// The shape of a vector, or of those in a tensor or a binding.
fn lanes_of(ty: &Type) -> Option<&[i64]> {
    let ty = ext::tensor_of(ty).unwrap_or(ty);
    let vector = if ty.is_tensor() { ty.element() } else { ty };
    vector.is_vector().then(|| vector.shape())
}

fn expanded(ty: &Type) -> Option<Type> {
    if let Some(function) = ty.as_function() {
        let each = |types: &[Type]| types.iter().map(|ty| expanded(ty).unwrap_or_else(|| ty.clone())).collect();
        return Some(Type::function(each(&function.inputs), each(&function.results)));
    }
    let lanes = lanes_of(ty)?;
    Some(match ext::tensor_of(ty) {
        Some(bound) => ext::dispatch_tensor(ext::access_of(ty)?, expanded(bound)?),
        None if ty.is_vector() => Type::tensor(lanes, ty.element().clone()),
        None => Type::tensor([ty.shape(), lanes].concat(), ty.element().element().clone()),
    })
}

fn expanded_attr(attr: &Attr) -> Option<Attr> {
    Some(match attr {
        Attr::Type(ty) => expanded(ty)?.into(),
        Attr::Dense(dense) => dense.reinterpreted(expanded(dense.ty())?).ok()?.into(),
        _ => Named::of(attr)?.with_type(expanded(&attr.ty()?)?),
    })
}

fn retype(ir: &mut Ir, op: Op) {
    let values = ir.results(op).iter().chain(ir.child_blocks(op).flat_map(|block| ir.args(block)));
    let types: Vec<(Value, Type)> = values.filter_map(|&value| Some((value, expanded(ir.ty(value))?))).collect();
    types.into_iter().for_each(|(value, ty)| ir.set_type(value, ty));
    for name in ["value", "initial_value", "type", "function_type"] {
        if let Some(attr) = ir.attr(op, name).and_then(expanded_attr) {
            ir.set_attr(op, name, attr);
        }
    }
}

fn rewrite_for(ir: &Ir, op: Op) -> Option<Rewrite> {
    let has_vector_operand = ir.operands(op).iter().any(|&operand| ir.ty(operand).is_vector());
    let is_per_element = |outer: Op| ir.def(outer).dialect() == "tensor";
    if is_in_kernel(ir, op) || ir.ancestors(op).any(is_per_element) {
        return None;
    }
    let only_types_change: Rewrite = |_, _, _| {};
    Some(match ir.name(op) {
        "flow.tensor.load" | "tensor.extract" => load,
        "flow.tensor.store" | "tensor.insert" => store,
        "tensor.splat" | "vector.broadcast" => splat,
        "flow.tensor.slice" | "flow.tensor.update" => widen_window,
        "tensor.extract_slice" | "tensor.insert_slice" | "tensor.parallel_insert_slice" => widen_slice,
        "iree_tensor_ext.dispatch.tensor.load" | "iree_tensor_ext.dispatch.tensor.store" => widen_slice,
        "tensor.from_elements" => stack,
        "vector.shape_cast" => regroup_lanes,
        "vector.extract" => extract_lane,
        "vector.insert" => insert_lane,
        "tensor.cast" | "tensor.concat" | "tensor.dim" | "tensor.empty" => only_types_change,
        "iree_codegen.inner_tiled" => only_types_change,
        "flow.dispatch" | "flow.dispatch.workgroups" if has_vector_operand => return None,
        "arith.select" if ir.ty(ir.operand(op, 0)).is_tensor() => return None,
        _ => match ir.def(op).dialect() {
            "arith" | "math" | "flow" | "func" | "scf" | "cf" | "util" | "check" => only_types_change,
            _ => return None,
        },
    })
}

fn indices(b: &mut Builder, numbers: &[i64]) -> Vec<Value> {
    numbers.iter().map(|&number| b.index(number)).collect()
}

fn reshape(b: &mut Builder, source: Value, shape: &[i64]) -> Value {
    let ty = b.ty(source).with_shape(shape);
    b.op(&flow::TENSOR_RESHAPE).operand(source).operands(&[]).operands(&[]).value(ty)
}

/// The window that holds one vector of a tensor.
struct Element {
    /// The tensor's dynamic sizes.
    dims: Vec<Value>,
    starts: Vec<Value>,
    shape: Vec<i64>,
}

impl Element {
    /// Of a load or a store. Flow's state the sizes of `whole` in the port `dims`.
    fn of(b: &mut Builder, op: Op, whole: Value, dims: &str, lanes: &[i64]) -> Self {
        let (outer, sizes) = (b.port(op, "indices").to_vec(), b.ty(whole).shape().to_vec());
        let dims = match b.def(op).dialect() {
            "flow" => b.port(op, dims).to_vec(),
            _ => (0..sizes.len()).filter(|&axis| sizes[axis] == DYNAMIC).map(|at| tensor::dim(b, whole, at)).collect(),
        };
        let shape = [&vec![1; outer.len()], lanes].concat();
        Self { dims, starts: [outer, indices(b, &vec![0; lanes.len()])].concat(), shape }
    }
}

fn load(b: &mut Builder, op: Op, lanes: &[i64]) {
    let source = b.operand(op, 0);
    let Element { dims, starts, shape } = Element::of(b, op, source, "source_dims", lanes);
    let (lengths, ty) = (indices(b, &shape), b.ty(source).with_shape(shape));
    let slice = b.op(&flow::TENSOR_SLICE).operand(source).operands(&dims).operands(&starts).operands(&lengths);
    let slice = slice.operands(&[]).value(ty);
    let vector = reshape(b, slice, lanes);
    b.replace_op(op, &[vector]);
}

fn store(b: &mut Builder, op: Op, lanes: &[i64]) {
    let (vector, target) = (b.operand(op, 0), b.operand(op, 1));
    let Element { dims, starts, shape } = Element::of(b, op, target, "target_dims", lanes);
    let (part, ty) = (reshape(b, vector, &shape), b.ty(target).clone());
    let update = b.op(&flow::TENSOR_UPDATE).operand(target).operands(&dims).operands(&starts).operand(part);
    let updated = update.operands(&[]).value(ty);
    b.replace_op(op, &[updated]);
}

fn splat(b: &mut Builder, op: Op, _: &[i64]) {
    let (value, dims, ty) = (b.operand(op, 0), b.operands(op)[1..].to_vec(), b.ty(b.result(op)).clone());
    let (rank, empty) = (ty.rank(), b.op(&tensor::EMPTY).operands(&dims).value(ty));
    let filled = if b.ty(value).is_tensor() {
        let last_axes = AffineMap::projection(rank, rank - b.ty(value).rank()..rank);
        let copy = linalg::Generic::with_loops(rank, 0).input(value, last_axes);
        copy.output(empty, AffineMap::identity(rank)).value(b, |_, args| args[0])
    } else {
        linalg::fill(b, value, empty)
    };
    b.replace_op(op, &[filled]);
}

fn widen_window(b: &mut Builder, op: Op, lanes: &[i64]) {
    let has_lengths = b.is(op, &flow::TENSOR_SLICE);
    let mut extend = |port: &str, numbers: &[i64]| {
        let values = [b.port(op, port).to_vec(), indices(b, numbers)].concat();
        b.set_port(op, port, &values);
    };
    extend("start_indices", &vec![0; lanes.len()]);
    if has_lengths {
        extend("lengths", lanes);
    }
}

fn widen_slice(b: &mut Builder, op: Op, lanes: &[i64]) {
    let (zeros, ones) = (vec![0; lanes.len()], vec![1; lanes.len()]);
    for (name, more) in [("static_offsets", &zeros[..]), ("static_sizes", lanes), ("static_strides", &ones[..])] {
        let entries = [b.array_attr(op, name), more].concat();
        b.set_attr(op, name, Attr::i64_array(entries));
    }
}

fn stack(b: &mut Builder, op: Op, lanes: &[i64]) {
    let (vectors, ty) = (b.operands(op).to_vec(), b.ty(b.result(op)).clone());
    let rows: Vec<Value> = vectors.into_iter().map(|vector| reshape(b, vector, &[&[1], lanes].concat())).collect();
    let stacked = if rows.is_empty() {
        b.op(&tensor::EMPTY).operands(&[]).value(ty)
    } else {
        let joined = tensor::concat(b, &rows, 0);
        reshape(b, joined, ty.shape())
    };
    b.replace_op(op, &[stacked]);
}

fn regroup_lanes(b: &mut Builder, op: Op, _: &[i64]) {
    let (source, shape) = (b.operand(op, 0), b.ty(b.result(op)).shape().to_vec());
    let reshaped = reshape(b, source, &shape);
    b.replace_op(op, &[reshaped]);
}

fn lane(b: &mut Builder, op: Op) -> Value {
    let fixed = b.array_attr(op, "static_position")[0];
    b.port(op, "dynamic_position").first().copied().unwrap_or_else(|| b.index(fixed))
}

fn extract_lane(b: &mut Builder, op: Op, _: &[i64]) {
    let (vector, lane, ty) = (b.operand(op, 0), lane(b, op), b.ty(b.result(op)).clone());
    let element = b.op(&tensor::EXTRACT).operand(vector).operands(&[lane]).value(ty);
    b.replace_op(op, &[element]);
}

fn insert_lane(b: &mut Builder, op: Op, _: &[i64]) {
    let (leading, lane, ty) = (b.operands(op)[..2].to_vec(), lane(b, op), b.ty(b.result(op)).clone());
    let inserted = b.op(&imported::INSERT).operands(&leading).operands(&[lane]).value(ty);
    b.replace_op(op, &[inserted]);
}
