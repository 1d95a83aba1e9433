//! Microkernels that all threads of a GPU's workgroup run together, on one tile.
//!
//! One that is a function on tensors is the code of one thread: it reads `gpu.thread_id`, reads its operands with
//! `vector.transfer_read` and gives its part of the result with `vector.transfer_write`. It leads its kernel as an anchor
//! does, so a read computes what is fused before the op, and a write what is fused after it.

use super::tiles::Nest;
use crate::emit::{Emitter, LARGEST};
use crate::kernel::{self, Kernel};
use crate::{memory, steps};
use tilery_dialects::hal::executable as hal;
use tilery_dialects::iree_codegen::{self, STORE_TO_BUFFER, UKERNEL_ATTR, WORKGROUP_COUNT_HINT};
use tilery_dialects::linalg::{self, Generic, IteratorKind};
use tilery_dialects::symbolic::{Shapes, Size, Symbol};
use tilery_dialects::tensor::{self, Slice};
use tilery_dialects::vector::{TRANSFER_READ, TRANSFER_WRITE, Transfer};
use tilery_dialects::{func, function, gpu, iree_gpu, scf};
use tilery_ir::{Attr, Builder, DYNAMIC, Error, HashSet, Ir, Mapping, Op, Result, Value};
use tilery_passes::{cse, remove_dead_ops};

pub use super::tiles::has_loops;

/// On an export: the name of the microkernel that leads its kernel, of which no other trace may be left.
const USED_ATTR: &str = "tilery.ukernel";

fn note_use(ir: &mut Ir, export: Op, op: Op) {
    let name = iree_codegen::requested_ukernel(ir, op).map(|(name, _)| Attr::from(name));
    name.into_iter().for_each(|name| ir.set_attr(export, USED_ATTR, name));
}

fn kernel_around(ir: &Ir, op: Op) -> Option<(Op, Op)> {
    let function = ir.ancestors(op).find(|&outer| ir.is(outer, &func::FUNC))?;
    Some((kernel::export_of(ir, function)?, function))
}

fn cannot_lead(ir: &Ir, op: Op) -> Error {
    let error = ir.error(op, "has a microkernel that whole workgroups run, but its kernel does not follow its tiles");
    error.help(
        "give it a dispatch with only elementwise ops after it, and leave the count of workgroups to the compiler",
    )
}

/// Whether a microkernel for the op may choose its kernel's workgroups and threads. Outside an executable it may.
pub fn can_lead(ir: &Ir, op: Op) -> bool {
    kernel_around(ir, op).is_none_or(|(export, function)| {
        iree_codegen::translation(ir, function).is_none()
            && ir.attr(export, "workgroup_size").is_none()
            && ir.descendants(function).into_iter().all(|other| !iree_codegen::is_steered(ir, other))
            && leads(ir, export, function, op)
    })
}

fn leads(ir: &Ir, export: Op, function: Op, op: Op) -> bool {
    if !ir.is(op, &linalg::GENERIC) {
        return Nest::of(ir, function, op).is_some() && ir.results(op).len() == 1;
    }
    let (shapes, mut seen) = (&mut Shapes::default(), HashSet::default());
    let mut sizes = shapes.dims(ir, ir.results(op)[0]).into_iter().flat_map(|size| size.symbols().collect::<Vec<_>>());
    sizes.all(|symbol| matches!(symbol, Symbol::Value(value) if steps::follows_from_workload(ir, value, &mut seen)))
        && steps::needs_no_order(ir, export, function)
        && !steps::states_its_count(ir, export, function)
        && Kernel::of(ir, function).is_some_and(|kernel| kernel.anchor(ir, shapes) == Some(op))
}

/// Gives each workgroup one step of each of the op's first `loops`, and these numbers of threads and of lanes in a
/// subgroup. Returns the op on that tile. Outside an executable, the op must be one tile already.
pub fn share_out(ir: &mut Ir, op: Op, loops: usize, [threads, lanes]: [i64; 2]) -> Result<Op> {
    let Some((export, function)) = kernel_around(ir, op) else {
        let sizes = Generic::of(ir, op).loop_sizes(ir, &mut Shapes::default());
        return if sizes[..loops].iter().all(|size| size.is(1)) { Ok(op) } else { Err(cannot_lead(ir, op)) };
    };
    let nest = Nest::of(ir, function, op).filter(|nest| (0..loops).all(|dim| nest.may_split(ir, dim)));
    let (nest, descriptor) = (nest.ok_or_else(|| cannot_lead(ir, op))?, ir.attr(op, UKERNEL_ATTR).cloned());
    let tile: Vec<i64> = (0..nest.sizes.len()).map(|dim| i64::from(dim < loops)).collect();
    note_use(ir, export, op);
    nest.distribute(ir, &tile, &[]);
    ir.set_attr(export, "workgroup_size", Attr::array([threads, 1, 1].map(Attr::index)));
    ir.set_attr(export, "subgroup_size", Attr::index(lanes));
    let on_tile = ir.descendants(function).into_iter().find(|&op| ir.attr(op, UKERNEL_ATTR) == descriptor.as_ref());
    Ok(on_tile.expect("the tile keeps the attributes"))
}

/// The function that the op asks for, if that is the code of one thread.
pub(super) fn function_of(ir: &Ir, op: Op) -> Option<Op> {
    let (name, iree_codegen::UkernelLevel::Tensor) = iree_codegen::requested_ukernel(ir, op)? else { return None };
    iree_codegen::find_ukernel(ir, op, name).ok().filter(|&callee| !ir.find_all(callee, &gpu::THREAD_ID).is_empty())
}

/// Replaces the whole kernel around `op` by the code of one thread.
pub(super) fn inline(ir: &mut Ir, op: Op, callee: Op) -> Result<()> {
    let found =
        kernel_around(ir, op).filter(|&(export, function)| has_loops(ir, op) && leads(ir, export, function, op));
    let (export, function) = found.ok_or_else(|| cannot_lead(ir, op))?;
    let tile = checked_tile(ir, function, op, callee)?;
    if let Some(whole) = Kernel::of(ir, function) {
        crate::flops::annotate(ir, export, &whole);
    }
    note_use(ir, export, op);
    memory::bufferize_accesses(ir, function)?;
    let kernel = Kernel::with_stores(ir, function, ir.find_all(function, &STORE_TO_BUFFER));
    let (generic, mut e) = (Generic::of(ir, op), Emitter::new(ir, function));
    let slices = place_in_grid(&mut e, &generic, &tile);
    let tiles: Vec<Value> =
        generic.operands().zip(&slices).map(|((whole, _), slice)| tile_of(&mut e.b, whole, slice)).collect();

    let (body, mut copies, mut inlined) = (e.b.body(callee), Mapping::default(), Vec::new());
    copies.insert_all(e.b.args(body), &tiles);
    for inner in e.b.ops(body).split_last().map_or(&[][..], |(_, others)| others) {
        let copy = e.b.clone_op(*inner, &mut copies);
        inlined.extend(std::iter::once(copy).chain(e.b.descendants(copy)));
    }
    for &inner in inlined.iter().rev() {
        update_in_place(&mut e.b, inner);
    }
    for inner in inlined {
        if !e.b.is_live(inner) || !e.b.operands(inner).iter().any(|&operand| e.b.ty(operand).is_tensor()) {
            continue;
        }
        e.start_before(inner);
        let values = lower_access(&mut e, &kernel, op, inner, (tiles[2], &slices[2].offsets)).ok_or_else(|| {
            let error = e.b.error(inner, "the code of one thread cannot do this with a tensor");
            error.help("use tensor.dim, and transfers that are in bounds and have no mask; write only the output")
        })?;
        e.b.replace_op(inner, &values);
    }
    e.finish()?;
    kernel.stores.into_iter().for_each(|store| ir.erase(store));
    remove_dead_ops(ir, function);
    cse(ir, function);
    Ok(())
}

/// For each loop, the size that the function's types give a workgroup, or 0 for all of it.
fn checked_tile(ir: &Ir, function: Op, op: Op, callee: Op) -> Result<Vec<i64>> {
    let (generic, wanted) = (Generic::of(ir, op), &function::signature(ir, callee).inputs);
    let name = ir.symbol_name(callee).unwrap_or_default();
    let refuse = |why: &str| {
        let error = ir.error(op, format!("cannot have the microkernel @{name}: {why}"));
        Err(error.help("remove the descriptor and the configuration, and let the target's patterns choose"))
    };
    let (mut tile, shapes) = (vec![0; generic.loops()], &mut Shapes::default());
    let loop_sizes = generic.loop_sizes(ir, shapes);
    let mut fits = wanted.len() == 3 && (generic.inputs.len(), generic.outputs.len()) == (2, 1);
    for ((value, map), ty) in generic.operands().zip(wanted) {
        fits &= (ty.rank(), ty.element()) == (ir.ty(value).rank(), ir.ty(value).element());
        for ((expr, size), &own) in map.results.iter().zip(shapes.dims(ir, value)).zip(ty.shape()) {
            let size = expr.as_dim().map_or(&size, |dim| &loop_sizes[dim]);
            match expr.as_dim().filter(|&dim| generic.iterators[dim] == IteratorKind::Parallel) {
                _ if own == DYNAMIC => {}
                Some(dim) if size.exact_div(&own.into()).is_some() && [0, own].contains(&tile[dim]) => tile[dim] = own,
                _ => fits &= size.is(own),
            }
        }
    }
    let stated = iree_gpu::config_of(ir, op).and_then(|config| config.get("workgroup")?.to_ints()).unwrap_or_default();
    let threads = iree_codegen::translation(ir, function).and_then(|info| info.get("workgroup_size")?.to_ints());
    let is_for = |threads: &[i64], id: Op| {
        ir.int_attr(id, "upper_bound")
            .is_none_or(|bound| threads.first() == Some(&bound) && threads.iter().product::<i64>() == bound)
    };
    if !fits {
        refuse("its operands are not whole tiles of the function's types")
    } else if !tile.starts_with(&stated) {
        refuse("its lowering_config has another tile than the function's types")
    } else if !threads
        .is_some_and(|threads| ir.find_all(callee, &gpu::THREAD_ID).into_iter().all(|id| is_for(&threads, id)))
    {
        refuse("its translation_info needs the workgroup_size that bounds the function's gpu.thread_id")
    } else {
        Ok(tile)
    }
}

/// Asks for a workgroup for each tile, and returns this one's slice of each operand.
fn place_in_grid(e: &mut Emitter, generic: &Generic, tile: &[i64]) -> Vec<Slice> {
    let count = |(size, &own): (&Size, &i64)| {
        if own == 0 { 1.into() } else { size.exact_div(&own.into()).expect("it is checked") }
    };
    let counts: Vec<Size> = e.loop_sizes(generic).iter().zip(tile).map(count).collect();
    let total = Size::product(&counts).materialize(&mut e.b);
    e.b.op(&WORKGROUP_COUNT_HINT).operand(total).attr("static_sizes", Attr::i64_array([DYNAMIC])).build();
    let id = hal::workgroup_id(&mut e.b, 0);
    let id = e.symbol(id, (0, LARGEST));
    let numbers = e.delinearize(&id, &counts);
    let slice = |(value, map): (Value, &tilery_ir::AffineMap)| {
        let mut slice = Slice::whole(&e.dims(value));
        for (axis, expr) in map.results.iter().enumerate() {
            if let Some(dim) = expr.as_dim().filter(|&dim| tile[dim] > 0 && !counts[dim].is(1)) {
                (slice.offsets[axis], slice.sizes[axis]) = (numbers[dim].clone() * tile[dim], tile[dim].into());
            }
        }
        slice
    };
    generic.operands().map(slice).collect()
}

/// A slice of its own even if it is whole, so that the operands can be told apart.
fn tile_of(b: &mut Builder, whole: Value, slice: &Slice) -> Value {
    let ty = tilery_dialects::symbolic::tensor_type(&slice.sizes, b.ty(whole).element().clone());
    let operands = slice.materialize(b);
    operands.add_to(b.op(&tensor::EXTRACT_SLICE).operand(whole)).value(ty)
}

/// Has all that follows a write, or a loop of writes, refer to the tensor before it.
fn update_in_place(ir: &mut Ir, op: Op) {
    if ir.is(op, &TRANSFER_WRITE) && !ir.results(op).is_empty() {
        ir.replace_uses(ir.result(op), ir.get(op, "base"));
    }
    if !ir.is(op, &scf::FOR) || !ir.results(op).iter().any(|&result| ir.ty(result).is_tensor()) {
        return;
    }
    let (body, b) = (ir.body(op), &mut Builder::before(ir, op));
    let (bounds, inits) = (b.operands(op)[..3].to_vec(), b.port(op, "initArgs").to_vec());
    let is_kept: Vec<bool> = inits.iter().map(|&init| !b.ty(init).is_tensor()).collect();
    let kept =
        |values: &[Value]| Vec::from_iter(values.iter().zip(&is_kept).filter(|(_, kept)| **kept).map(|(&it, _)| it));
    let merged = |others: &[Value]| {
        let mut others = others.iter().copied();
        Vec::from_iter(
            inits.iter().zip(&is_kept).filter_map(|(&init, &kept)| if kept { others.next() } else { Some(init) }),
        )
    };
    let results = scf::for_loop(b, bounds[0], bounds[1], bounds[2], &kept(&inits), |b, position, carried| {
        kept(&b.ir.inline_block(body, b.point, &[vec![position], merged(carried)].concat()))
    });
    b.replace_op(op, &merged(&results));
}

/// The values for the results of an op on a tile. `output` is the tile of the anchor's result, and where it starts.
fn lower_access(e: &mut Emitter, kernel: &Kernel, anchor: Op, op: Op, output: (Value, &[Size])) -> Option<Vec<Value>> {
    if e.b.is(op, &tensor::DIM) {
        let axis = usize::try_from(e.b.constant_int(e.b.operand(op, 1))?).ok()?;
        let size = e.dims(e.b.operand(op, 0)).into_iter().nth(axis)?;
        return Some(vec![e.index(&size)]);
    }
    let is_read = e.b.is(op, &TRANSFER_READ);
    let Transfer { base, indices, mask, axis, is_in_bounds, lanes } =
        (is_read || e.b.is(op, &TRANSFER_WRITE)).then(|| Transfer::of(&e.b, op))?;
    let axis = axis.filter(|_| is_in_bounds && mask.is_none() && (is_read || base == output.0))?;
    let mut indices = e.adopt(&vec![DYNAMIC; indices.len()], &indices);
    Some(e.with_lanes(lanes, None, |e, lane| {
        indices[axis] = &indices[axis] + &lane;
        if is_read {
            let elements = e.element(base, &indices);
            return vec![e.spread(elements, lanes)];
        }
        let placed: Vec<Size> = indices.iter().zip(output.1).map(|(index, start)| index + start).collect();
        e.finish_element(kernel, anchor, &placed, e.b.operand(op, 0));
        vec![base]
    }))
}
