//! Makes an `scf.forall` a dispatch in which each workgroup runs one trip.

use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::flow::{self, Interface, Output, grid};
use tilery_dialects::iree_tensor_ext::{self as ext, Access};
use tilery_dialects::scf::parallel::FORALL_BOUNDS;
use tilery_dialects::symbolic::{self, Shapes};
use tilery_dialects::tensor;
use tilery_ir::{Attr, Block, Builder, InsertPoint, Ir, Mapping, Op, Result, Type, Value};

/// Replaces the loop by a `flow.dispatch.workgroups` whose results are tied to the loop's outputs, and returns that.
pub fn forall_to_workgroups(ir: &mut Ir, forall: Op) -> Result<Op> {
    if flow::is_in_kernel(ir, forall) || ir.ancestors(forall).any(|outer| ir.is(outer, &flow::DISPATCH_REGION)) {
        return Err(ir.error(forall, "this loop is already inside a dispatch").help("match only the outermost loop"));
    }
    if let Some(ty) = ir.types(&ir.captures(forall)).into_iter().find(|ty| !ty.is_tensor() && !ty.is_scalar()) {
        return Err(ir.error(forall, format!("a dispatch takes only tensors and scalars, but this loop uses a {ty}")));
    }
    let (trip, outputs, mut b) = (ir.body(forall), ir.port(forall, "outputs").to_vec(), Builder::before(ir, forall));
    let workload = count_from_ids(&mut b, forall);
    let mut inputs = b.captures(forall);
    let constants: Vec<Value> = inputs.extract_if(.., |&mut value| is_scalar_constant(&b, value)).collect();

    let mut sized = |value: Value| {
        let (ty, sizes) = (b.ty(value).clone(), symbolic::dims(&b, value));
        (value, symbolic::dynamic_dims(&mut b, &ty, &sizes))
    };
    let mut arguments: Vec<(Value, Vec<Value>)> = outputs.iter().chain(&inputs).map(|&value| sized(value)).collect();
    for dim in arguments.iter().flat_map(|(_, dims)| dims.clone()).collect::<Vec<_>>() {
        if arguments.iter().all(|(known, _)| *known != dim) {
            arguments.push((dim, Vec::new()));
        }
    }
    let output = |(tie, (value, dims)): (usize, &(Value, Vec<Value>))| Output {
        ty: b.ty(*value).clone(),
        dims: dims.clone(),
        tie: Some(tie),
    };
    let results = arguments[..outputs.len()].iter().enumerate().map(output).collect();
    let interface = Interface { workload, arguments, results };

    let shared = b.args(trip)[b.args(trip).len() - outputs.len()..].to_vec();
    let types: Vec<Type> = (0..interface.arguments.len()).map(|index| inner_type(&b, &interface, index)).collect();
    let body = b.region(&types, |_, _| {});
    let dispatch = interface.add_to(b.op(&flow::DISPATCH_WORKGROUPS)).region(body).build();
    let kernel = b.body(dispatch);
    b.point = InsertPoint::End(kernel);
    move_trip(&mut b, forall, kernel, &interface, &[shared, inputs].concat(), &constants);
    grid::count_as_given(ir, dispatch, interface.workload.len())?;
    let results = ir.results(dispatch).to_vec();
    ir.replace_op(forall, &results);
    Ok(dispatch)
}

fn is_scalar_constant(ir: &Ir, value: Value) -> bool {
    ir.ty(value).is_scalar() && ir.constant_of(value).is_some()
}

fn inner_type(ir: &Ir, interface: &Interface, index: usize) -> Type {
    let ty = ir.ty(interface.arguments[index].0).clone();
    let access = if interface.is_tied(index) { Access::ReadWrite } else { Access::ReadOnly };
    if ty.is_tensor() { ext::dispatch_tensor(access, ty) } else { ty }
}

/// Computes the loop's counters from the workgroup's ids, and returns the grid. Loops beyond the third share x.
fn count_from_ids(b: &mut Builder, forall: Op) -> Vec<Value> {
    let [lower, upper, step]: [Vec<Value>; 3] = FORALL_BOUNDS.map(|(_, port, name)| {
        let entries = Shapes::default().mixed(b, b.array_attr(forall, name), b.port(forall, port));
        entries.iter().map(|entry| entry.materialize(b)).collect()
    });
    let (zero, trip) = (b.index(0), b.body(forall));
    let count = |dim: usize| {
        let distance = b.binary(&arith::SUBI, upper[dim], lower[dim]);
        let distance = b.binary(&arith::MAXSI, distance, zero);
        b.binary(&arith::CEILDIVSI, distance, step[dim])
    };
    let trips: Vec<Value> = (0..lower.len()).map(count).collect();
    let mut grid: Vec<Value> = trips.iter().copied().take(3).collect();
    trips.iter().skip(3).for_each(|&more| grid[0] = b.binary(&arith::MULI, grid[0], more));

    let start = InsertPoint::start(b, trip);
    let b = &mut b.at(start);
    let id = |axis: usize| b.op(&flow::WORKGROUP_ID).attr("dimension", Attr::index(axis as i64)).value(Type::Index);
    let mut numbers: Vec<Value> = (0..grid.len()).map(id).collect();
    for &count in trips.iter().skip(3) {
        numbers.push(b.binary(&arith::REMUI, numbers[0], count));
        numbers[0] = b.binary(&arith::DIVUI, numbers[0], count);
    }
    for (dim, number) in numbers.into_iter().enumerate() {
        let distance = b.binary(&arith::MULI, number, step[dim]);
        let (old, counter) = (b.args(trip)[dim], b.binary(&arith::ADDI, distance, lower[dim]));
        b.replace_uses(old, counter);
    }
    grid
}

/// Fills the kernel with the loop's body. `used` are the values that its first arguments stand for.
fn move_trip(b: &mut Builder, forall: Op, kernel: Block, interface: &Interface, used: &[Value], constants: &[Value]) {
    let (trip, args, mut inner) = (b.body(forall), b.args(kernel).to_vec(), Mapping::default());
    let passed = |outer: &Value| {
        args[interface.arguments.iter().position(|(argument, _)| argument == outer).expect("every size is passed")]
    };
    let dims_of = |index: usize| interface.arguments[index].1.iter().map(passed).collect::<Vec<_>>();
    for &constant in constants {
        let op = b.producer(constant).expect("a constant is an op");
        b.clone_op(op, &mut inner);
    }
    let (end, mut stores) = (b.terminator(trip), Vec::new());
    for (index, &value) in used.iter().enumerate() {
        let (ty, dims) = (b.ty(value).clone(), dims_of(index));
        if !ty.is_tensor() {
            inner.insert(value, args[index]);
            continue;
        }
        let mut slices = b.users(value);
        slices.retain(|&user| b.is(user, &tensor::EXTRACT_SLICE) && b.is_within(user, forall));
        for slice in slices {
            let (types, b) = (b.types(b.results(slice)), &mut Builder::before(b, slice));
            let load = ext::build_with_slice_of(b, &ext::DISPATCH_TENSOR_LOAD, &[&[args[index]], &dims], types, slice);
            let tile = b.result(load);
            b.replace_op(slice, &[tile]);
        }
        let load = b.op(&ext::DISPATCH_TENSOR_LOAD).operand(args[index]).operands(&dims);
        inner.insert(value, ext::whole(load, &ty, &dims).value(ty));
    }
    for write in b.child_blocks(end).flat_map(|block| b.iter_ops(block)) {
        let index = used.iter().position(|&shared| shared == b.get(write, "dest"));
        stores.push((write, index.expect("the verifier checks the destination")));
    }
    let point = b.point;
    b.ops(trip).into_iter().filter(|&op| op != end).for_each(|op| b.move_op(op, point));
    for (write, index) in stores {
        let ports = [&[b.get(write, "source")][..], &[args[index]], &dims_of(index)];
        ext::build_with_slice_of(b, &ext::DISPATCH_TENSOR_STORE, &ports, Vec::new(), write);
    }
    b.op(&flow::RETURN).build();
    let owner = b.block_owner(kernel).expect("the kernel is in a dispatch");
    for op in b.descendants(owner) {
        let operands = inner.get_all(b.operands(op));
        b.set_operands(op, &operands);
    }
    tilery_passes::remove_dead_ops(b, owner);
}
