//! Isolates dispatch regions: everything that a region uses becomes an argument.

use crate::host;
use crate::regions::counted;
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::flow::grid;
use tilery_dialects::iree_tensor_ext::{self as ext, Access, whole};
use tilery_dialects::symbolic::{self, Shapes, Size};
use tilery_dialects::{flow, linalg_ext, tensor};
use tilery_ir::{Attr, Block, Builder, DYNAMIC, HashMap, InsertPoint, Ir, Mapping, Op, Region, Result, Traits, Value};
use tilery_passes::Pass;

pub static CONVERT_REGIONS_TO_WORKGROUPS: Pass = Pass::new(
    "iree-dispatch-creation-convert-dispatch-regions-to-workgroups",
    "Turns each flow.dispatch.region into an isolated flow.dispatch.workgroups",
    |ir, root, _| convert_regions(ir, root),
);

pub static MATERIALIZE_WORKGROUP_COUNT: Pass = Pass::new(
    "iree-dispatch-creation-materialize-default-workgroup-count-region",
    "Gives each dispatch a workload, and a workgroup count that codegen will work out from it",
    |ir, root, _| {
        for op in host::ops(ir, root) {
            if ir.is(op, &flow::DISPATCH_WORKGROUPS) && ir.blocks(ir.regions(op)[1]).is_empty() {
                materialize_count(ir, op)?;
            }
        }
        Ok(())
    },
);

/// What the kernel ABI can pass to one dispatch.
pub(crate) const MOST_BINDINGS: usize = 32;
const MOST_CONSTANT_WORDS: usize = 64;

fn convert_regions(ir: &mut Ir, root: Op) -> Result<()> {
    let mut regions = host::ops(ir, root);
    regions.retain(|&op| ir.is(op, &flow::DISPATCH_REGION));
    // The regions stay until all are converted, since the analysis remembers their results.
    let mut shapes = Shapes::default();
    let converted: Vec<Op> = regions
        .iter()
        .map(|&region| convert(&mut Builder::before(ir, region), &mut shapes, region))
        .collect::<Result<_>>()?;
    for (region, dispatch) in regions.into_iter().zip(converted) {
        let results = ir.results(dispatch).to_vec();
        ir.replace_op(region, &results);
    }
    Ok(())
}

/// Replaces one `flow.dispatch.region` by a `flow.dispatch.workgroups`, and returns that.
pub fn region_to_workgroups(ir: &mut Ir, region: Op) -> Result<Op> {
    let dispatch = convert(&mut Builder::before(ir, region), &mut Shapes::default(), region)?;
    let results = ir.results(dispatch).to_vec();
    ir.replace_op(region, &results);
    Ok(dispatch)
}

/// The `index` arguments of a dispatch: each distinct size once, and no constant.
#[derive(Default)]
struct Indices(Vec<(Size, Value)>);

impl Indices {
    /// The size's value outside the dispatch, which is `known` or else is built.
    fn add(&mut self, b: &mut Builder, size: &Size, known: Option<Value>) -> Value {
        if let Some(position) = self.position(size) {
            return self.0[position].1;
        }
        let value = known.unwrap_or_else(|| size.materialize(b));
        if size.as_constant().is_none() {
            self.0.push((size.clone(), value));
        }
        value
    }

    fn position(&self, size: &Size) -> Option<usize> {
        self.0.iter().position(|(known, _)| known == size)
    }

    /// The size's value in the dispatch's `body`, whose first arguments these are.
    fn inside(&self, b: &mut Builder, body: Block, size: &Size) -> Value {
        match self.position(size) {
            Some(position) => b.args(body)[position],
            None => b.index(size.as_constant().expect("every other size was added")),
        }
    }
}

fn dynamic_sizes(ir: &Ir, shapes: &mut Shapes, tensor: Value) -> Vec<Size> {
    let sizes = shapes.dims(ir, tensor).into_iter().zip(ir.ty(tensor).shape());
    sizes.filter(|&(_, &size)| size == DYNAMIC).map(|(size, _)| size).collect()
}

fn convert(b: &mut Builder, shapes: &mut Shapes, region: Op) -> Result<Op> {
    let (body, results) = (b.body(region), b.results(region).to_vec());
    let end = b.terminator(body);
    let (workload, count) = (b.port(region, "workload").to_vec(), isolate_count(b, region)?);
    resolve_dims_of_captures(b, shapes, region);
    let updates = in_place_updates(b, region);
    let written: Vec<Value> =
        updates.iter().zip(&results).map(|(update, &all)| update.map_or(all, |op| b.get(op, "source"))).collect();
    counted::bind_count(b, shapes, region, count, &written);
    let scattered = scatter_destinations(b, shapes, region);
    let dests =
        updates.iter().zip(&scattered).map(|(update, dest)| update.map(|insert| b.get(insert, "dest")).or(*dest));
    let updated: Vec<Option<Value>> = dests.collect();
    clone_cheap_captures(b, region, &updated);

    let (tensors, scalars): (Vec<Value>, Vec<Value>) =
        b.captures(region).into_iter().partition(|&value| b.ty(value).is_tensor());
    let (captured_indices, scalars): (Vec<Value>, Vec<Value>) =
        scalars.into_iter().partition(|&value| b.ty(value).is_index());
    let mut indices = Indices::default();
    // Sizes of tensors come first, so that the order of the workload does not depend on the body.
    let mut outer_dims = |b: &mut Builder, tensors: &[Value]| -> Vec<Value> {
        let sizes: Vec<Size> = tensors.iter().flat_map(|&tensor| dynamic_sizes(b, shapes, tensor)).collect();
        sizes.iter().map(|size| indices.add(b, size, None)).collect()
    };
    let (argument_dims, result_dims) = (outer_dims(b, &tensors), outer_dims(b, &results));
    for &index in &captured_indices {
        let size = shapes.size(b, index);
        indices.add(b, &size, Some(index));
    }
    let uniforms: Vec<Value> = indices.0.iter().map(|&(_, value)| value).chain(scalars.iter().copied()).collect();
    check_interface(b, region, &uniforms, tensors.len() + updated.iter().filter(|dest| dest.is_none()).count())?;

    let mut inner = Mapping::default();
    let start = InsertPoint::start(b, body);
    let mut inside = b.at(start);
    for (position, &value) in uniforms.iter().enumerate() {
        let ty = inside.ty(value).clone();
        let arg = inside.add_arg(body, ty);
        if position >= indices.0.len() {
            inner.insert(value, arg);
        }
    }
    for &index in &captured_indices {
        let size = shapes.size(&inside, index);
        inner.insert(index, indices.inside(&mut inside, body, &size));
    }
    let mut bind = |b: &mut Builder, tensor: Value, access: Access| {
        let dims: Vec<Value> =
            dynamic_sizes(b, shapes, tensor).iter().map(|size| indices.inside(b, body, size)).collect();
        let ty = ext::dispatch_tensor(access, b.ty(tensor).clone());
        (b.add_arg(body, ty), dims)
    };
    let mut bindings = HashMap::default();
    for &tensor in &tensors {
        let access = if updated.contains(&Some(tensor)) { Access::ReadWrite } else { Access::ReadOnly };
        let ((binding, dims), ty) = (bind(&mut inside, tensor, access), inside.ty(tensor).clone());
        if access == Access::ReadOnly || scattered.contains(&Some(tensor)) {
            let load = inside.op(&ext::DISPATCH_TENSOR_LOAD).operand(binding).operands(&dims);
            inner.insert(tensor, whole(load, &ty, &dims).value(ty));
        }
        bindings.insert(tensor, (binding, dims));
    }
    inside.point = InsertPoint::Before(end);
    for (position, &result) in results.iter().enumerate() {
        match updates[position] {
            Some(insert) => store_slice(&mut inside, insert, &bindings),
            None => {
                let tied = scattered[position].map(|dest| bindings[&dest].clone());
                let (binding, dims) = tied.unwrap_or_else(|| bind(&mut inside, result, Access::WriteOnly));
                let (value, ty) = (inside.operand(end, position), inside.ty(result).clone());
                let store = inside.op(&ext::DISPATCH_TENSOR_STORE).operand(value).operand(binding).operands(&dims);
                whole(store, &ty, &dims).build();
            }
        }
    }
    b.set_operands(end, &[]);
    updates.iter().flatten().for_each(|&insert| b.erase(insert));
    for op in b.descendants(region) {
        let operands = inner.get_all(b.operands(op));
        b.set_operands(op, &operands);
    }

    let (arguments, types) = ([uniforms, tensors].concat(), b.types(&results));
    let tie = |dest: &Option<Value>| {
        arguments.iter().position(|&argument| Some(argument) == *dest).map_or(-1, |at| at as i64)
    };
    let ties = Attr::array(updated.iter().map(tie).map(Attr::index));
    let isolated = b.ir.take_region(b.ir.regions(region)[0]);
    let op = b.op(&flow::DISPATCH_WORKGROUPS).operands(&workload).operands(&arguments).operands(&argument_dims);
    let dispatch = op.operands(&result_dims).results(types).region(isolated).region(count).build();
    if updated.iter().any(Option::is_some) {
        b.set_attr(dispatch, "tied_operands", ties);
    }
    Ok(dispatch)
}

/// Works out the sizes of outer tensors outside, so that none is bound only to be measured.
fn resolve_dims_of_captures(b: &mut Builder, shapes: &mut Shapes, region: Op) {
    for dim in b.find_all(region, &tensor::DIM) {
        if !b.is_defined_inside(b.operand(dim, 0), region) && b.constant_int(b.operand(dim, 1)).is_some() {
            let size = shapes.size(b, b.result(dim));
            if size != Size::symbol(b.result(dim)) {
                let value = size.materialize(b);
                b.replace_op(dim, &[value]);
            }
        }
    }
}

/// For each result, the `tensor.insert_slice` that can write it straight into its destination, if any.
fn in_place_updates(ir: &Ir, region: Op) -> Vec<Option<Op>> {
    let inside = ir.descendants(region);
    let update = |&value: &Value| {
        let insert = ir.produced_by(value, &tensor::INSERT_SLICE).filter(|&op| ir.parent(op) == Some(region))?;
        let dest = ir.get(insert, "dest");
        let dest_uses = inside.iter().flat_map(|&op| ir.operands(op)).filter(|&&used| used == dest).count();
        (ir.uses(value).len() == 1 && dest_uses == 1 && !ir.is_defined_inside(dest, region)).then_some(insert)
    };
    ir.operands(ir.terminator(ir.body(region))).iter().map(update).collect()
}

/// For each result that a scatter gives, the tensor that it writes into: a copy, if the region also reads the original.
fn scatter_destinations(b: &mut Builder, shapes: &mut Shapes, region: Op) -> Vec<Option<Value>> {
    let returned = b.operands(b.terminator(b.body(region))).to_vec();
    let destination = |value: Value| {
        let (op, position) = (b.producer(value).filter(|&op| b.parent(op) == Some(region))?, b.position(value));
        let original = *linalg_ext::updated_in_place(b, op).get(position)?;
        if b.is_defined_inside(original, region) {
            return None;
        } else if b.uses(original).iter().filter(|used| b.is_within(used.op, region)).count() == 1 {
            return Some(original);
        }
        let (ty, sizes) = (b.ty(original).clone(), shapes.dims(b, original));
        let dims = symbolic::dynamic_dims(b, &ty, &sizes);
        let copy = b.op(&flow::TENSOR_CLONE).operand(original).operands(&dims).value(ty);
        let operand = b.operand_range(op, "outputs").start + position;
        b.set_operand(op, operand, copy);
        Some(copy)
    };
    returned.into_iter().map(destination).collect()
}

/// Copies scalar constants and empty tensors into the region, since they are not worth an argument.
fn clone_cheap_captures(ir: &mut Ir, region: Op, updated: &[Option<Value>]) {
    let mut cheap = ir.captures(region);
    cheap.retain(|&value| {
        ir.producer(value).is_some_and(|op| match ir.ty(value).is_tensor() {
            true => ir.is(op, &tensor::EMPTY) && !updated.contains(&Some(value)),
            false => ir.has(op, Traits::CONSTANT),
        })
    });
    let (inside, mut copies) = (ir.descendants(region), Mapping::default());
    let mut b = Builder::before(ir, inside[0]);
    for value in cheap {
        let producer = b.producer(value).expect("it has a producer");
        b.clone_op(producer, &mut copies);
    }
    for op in inside {
        let operands = copies.get_all(ir.operands(op));
        ir.set_operands(op, &operands);
    }
}

fn check_interface(ir: &Ir, region: Op, uniforms: &[Value], bindings: usize) -> Result<()> {
    let fail = |message: String| Err(ir.error(region, message));
    if let Some(ty) = ir.types(uniforms).into_iter().find(|ty| !ty.is_scalar() || ty.bits() > Some(64)) {
        return fail(format!("a dispatch takes only tensors and scalars of up to 64 bits, not {ty}"));
    }
    let words: usize = uniforms.iter().map(|&value| if ir.ty(value).bits() > Some(32) { 2 } else { 1 }).sum();
    let limits =
        [(bindings, MOST_BINDINGS, "tensors"), (words, MOST_CONSTANT_WORDS, "32-bit words of scalars and sizes")];
    match limits.into_iter().find(|(needed, most, _)| needed > most) {
        Some((needed, most, what)) => {
            fail(format!("this dispatch needs {needed} {what}, but at most {most} can be passed"))
                .map_err(|error| error.help("split the op into several with fewer operands"))
        }
        None => Ok(()),
    }
}

fn store_slice(b: &mut Builder, insert: Op, bindings: &HashMap<Value, (Value, Vec<Value>)>) {
    let (source, (binding, dims)) = (b.get(insert, "source"), &bindings[&b.get(insert, "dest")]);
    let (point, location) = (b.point, b.location(insert).clone());
    let (b, ports) = (&mut Builder::new(b.ir, point, location), [&[source][..], &[*binding], dims]);
    ext::build_with_slice_of(b, &ext::DISPATCH_TENSOR_STORE, &ports, Vec::new(), insert);
}

/// Takes the region's count, with copies of the constants that it uses.
fn isolate_count(b: &mut Builder, region: Op) -> Result<Region> {
    let count = b.ir.take_region(b.ir.regions(region)[1]);
    let Some(&block) = b.blocks(count).first() else { return Ok(count) };
    let ops: Vec<Op> = b.iter_ops(block).flat_map(|op| [op].into_iter().chain(b.descendants(op))).collect();
    let blocks: Vec<Block> = ops.iter().flat_map(|&op| b.child_blocks(op)).chain([block]).collect();
    for op in ops {
        for (position, value) in b.operands(op).to_vec().into_iter().enumerate() {
            if b.defining_block(value).is_none_or(|home| !blocks.contains(&home)) {
                let outside = || b.error(op, "a count of workgroups may use only its workload and constants");
                let constant = b.constant_of(value).cloned().ok_or_else(outside)?;
                let copy = Builder::before(b, op).constant(constant);
                b.set_operand(op, position, copy);
            }
        }
    }
    Ok(count)
}

fn materialize_count(ir: &mut Ir, dispatch: Op) -> Result<()> {
    if grid::is_read_by(ir, dispatch) {
        return grid::count_as_given(ir, dispatch, ir.port(dispatch, "workload").len());
    }
    grid::pass_indices_as_workload(ir, dispatch);
    grid::count_in_codegen(ir, dispatch, ir.body(dispatch));
    Ok(())
}
