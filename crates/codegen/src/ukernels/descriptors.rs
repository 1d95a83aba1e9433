//! Replaces each op that has a `ukernel_descriptor` by its microkernel, at the level that the descriptor states.

use super::cooperative;
use super::tiles::{Nest, has_loops};
use crate::kernel;
use tilery_dialects::arith::{ArithBuilder, IntPredicate};
use tilery_dialects::iree_codegen::{self, Recipe, UKERNEL_ATTR, UKERNEL_GENERIC, UKERNEL_OBJECTS_ATTR, UkernelLevel};
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::memref::{self, layout, views};
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::{cf, flow, function};
use tilery_ir::{Builder, DYNAMIC, Error, Ir, Mapping, Op, Result, Traits, Type, Value};
use tilery_passes::Pass;

pub(crate) static TILE_UKERNEL_OPS: Pass = Pass::new(
    "tilery-tile-ukernel-ops",
    "Gives each workgroup one tile of an op that asks for a microkernel",
    |ir, root, _| kernel::for_each_function(ir, root, tile),
);

pub(crate) static LOWER_TENSOR_UKERNELS: Pass = Pass::new(
    "iree-codegen-lower-tensor-ukernels",
    "Replaces each op that asks for a microkernel on tensors by that function's body",
    |ir, root, _| lower_all(ir, root, UkernelLevel::Tensor, inline),
);

pub(crate) static LOWER_MEMREF_UKERNELS: Pass = Pass::new(
    "iree-codegen-lower-memref-ukernels",
    "Replaces each op on memrefs that asks for a microkernel on those by that function's body",
    |ir, root, _| lower_all(ir, root, UkernelLevel::Memref, inline),
);

pub static WRAP_BITCODE_UKERNELS: Pass = Pass::new(
    "tilery-wrap-bitcode-ukernels",
    "Turns each op that asks for a compiled microkernel into a ukernel.generic, which also passes its loops' sizes",
    |ir, root, _| lower_all(ir, root, UkernelLevel::Bitcode, wrap),
);

/// What a size that is known only at run time is taken to be.
const ASSUMED_SIZE: i64 = 256;
/// A tile that nothing prescribes has about this many points of the loops, and this many steps along its last one.
const TILE_POINTS: i64 = 1 << 18;
const TILE_WIDTH: i64 = 64;

fn tile(ir: &mut Ir, function: Op) -> Result<()> {
    let is_on_tensors = |&op: &Op| {
        (ir.is(op, &UKERNEL_GENERIC) || ir.attr(op, UKERNEL_ATTR).is_some())
            && cooperative::function_of(ir, op).is_none()
            && ir.operands(op).iter().any(|&operand| ir.ty(operand).is_tensor())
    };
    let Some(op) = ir.descendants(function).into_iter().find(is_on_tensors) else { return Ok(()) };
    if !matches!(iree_codegen::recipe(ir, function), None | Some(Recipe::Cpu(_) | Recipe::Vmvx)) {
        let error = ir.error(op, "a kernel with a microkernel on its tensors cannot have a pipeline of its own");
        return Err(error.help("remove the translation_info; a lowering_config sets the tile"));
    }
    let settings = iree_codegen::translation(ir, function).and_then(|info| info.get("configuration")?.as_dict());
    if let Some(mode) = settings.and_then(|settings| settings.get(iree_codegen::DENORMALS_F32)).cloned() {
        ir.set_attr(function, iree_codegen::DENORMALS_F32, mode);
    }
    ir.remove_attr(function, "translation_info");
    let Some(nest) = Nest::of(ir, function, op) else {
        let stated = iree_codegen::tile_sizes(ir, op).and_then(|levels| levels.into_iter().next());
        if stated.is_some_and(|sizes| sizes.iter().any(|&size| size != 0)) {
            let error = ir.error(op, "has tile sizes, but its kernel leaves the compiler no work to share out");
            return Err(error.help("remove the lowering_config; the microkernel is called once, on the op's operands"));
        }
        return Ok(());
    };
    let fixed = sizes_in_signature(ir, op, &nest)?;
    let sizes = match iree_codegen::tile_sizes(ir, op).and_then(|levels| levels.into_iter().next()) {
        Some(stated) => checked(ir, op, &nest, stated)?,
        None => chosen(ir, &nest, &fixed),
    };
    for (dim, (&fixed, size)) in fixed.iter().zip(&nest.sizes).enumerate().filter(|(_, (fixed, _))| **fixed > 0) {
        let whole = size.as_constant().unwrap_or(fixed);
        if whole % fixed != 0 || (if sizes[dim] == 0 { whole } else { sizes[dim].min(whole) }) != fixed {
            let error = ir.error(
                op,
                format!("its microkernel takes just {fixed} steps of loop {dim}, which its tiles do not all have"),
            );
            return Err(
                error.help("make that size dynamic in the microkernel, or have it divide the loop and equal the tile")
            );
        }
    }
    nest.distribute(ir, &sizes, &[]);
    Ok(())
}

/// For each loop that may be split, the size that the microkernel's types state, or 0.
fn sizes_in_signature(ir: &Ir, op: Op, nest: &Nest) -> Result<Vec<i64>> {
    let mut sizes = vec![0; nest.sizes.len()];
    if let Some((name, UkernelLevel::Tensor | UkernelLevel::Memref)) = iree_codegen::requested_ukernel(ir, op) {
        let signature = function::signature(ir, iree_codegen::find_ukernel(ir, op, name)?);
        for (map, ty) in Generic::of(ir, op).maps.iter().zip(&signature.inputs) {
            for (expr, &size) in map.results.iter().zip(ty.shape()).filter(|(_, size)| **size > 0) {
                expr.as_dim().filter(|&dim| nest.may_split(ir, dim)).into_iter().for_each(|dim| sizes[dim] = size);
            }
        }
    }
    Ok(sizes)
}

fn checked(ir: &Ir, op: Op, nest: &Nest, mut sizes: Vec<i64>) -> Result<Vec<i64>> {
    let (loops, refuse) =
        (nest.sizes.len(), |why: String| ir.error(op, format!("has a lowering_config that cannot work: {why}")));
    if sizes.len() > loops || sizes.iter().any(|size| !(0..1 << 40).contains(size)) {
        return Err(refuse(format!("its first level needs at most {loops} sizes, none of them negative"))
            .help("0 is a whole loop"));
    }
    sizes.resize(loops, 0);
    match (0..loops).find(|&dim| sizes[dim] > 0 && !nest.may_split(ir, dim)) {
        Some(dim) => Err(refuse(format!("workgroups cannot share loop {dim}")).help(
            "give 0 to a reduction, to a loop that the body or a sum in a map reads, and to those of an inner tile",
        )),
        None => Ok(sizes),
    }
}

fn chosen(ir: &Ir, nest: &Nest, fixed: &[i64]) -> Vec<i64> {
    let length = |dim: usize| nest.sizes[dim].as_constant().unwrap_or(ASSUMED_SIZE).max(1);
    let (free, others): (Vec<usize>, Vec<usize>) =
        (0..fixed.len()).partition(|&dim| fixed[dim] == 0 && nest.may_split(ir, dim));
    let mut room =
        others.into_iter().fold(TILE_POINTS, |room, dim| room / if fixed[dim] > 0 { fixed[dim] } else { length(dim) });
    let mut sizes = fixed.to_vec();
    for (place, &dim) in free.iter().rev().enumerate() {
        sizes[dim] = if place == 0 && free.len() > 1 { TILE_WIDTH } else { 1 << room.max(1).ilog2() };
        room /= sizes[dim].min(length(dim));
    }
    sizes
}

fn lower_all(
    ir: &mut Ir,
    root: Op,
    level: UkernelLevel,
    lower: fn(&mut Builder, Op, &str) -> Result<()>,
) -> Result<()> {
    let mut used = Vec::new();
    for function in kernel::functions(ir, root) {
        for op in ir.descendants(function) {
            let request = ir.is_live(op).then(|| iree_codegen::requested_ukernel(ir, op)).flatten();
            let Some((name, _)) = request.filter(|&(_, asked)| asked == level) else { continue };
            let name = name.to_string();
            used.extend(iree_codegen::find_ukernel(ir, op, &name).ok().filter(|_| level != UkernelLevel::Bitcode));
            lower(&mut Builder::before(ir, op), op, &name)?;
        }
    }
    // No back end could compile them.
    for function in used {
        let Some(module) = ir.is_live(function).then(|| ir.parent(function)).flatten() else { continue };
        let name = ir.symbol_name(function);
        let needs_it = |op: Op| {
            iree_codegen::requested_ukernel(ir, op).map(|(name, _)| name) == name
                || ir.symbol_references(op).iter().any(|path| path.first().map(String::as_str) == name)
        };
        if ir.is_private(function) && !ir.descendants(module).into_iter().any(needs_it) {
            ir.erase(function);
        }
    }
    Ok(())
}

fn wrap(b: &mut Builder, op: Op, name: &str) -> Result<()> {
    if b.is(op, &UKERNEL_GENERIC) && !has_loops(b, op) {
        return Ok(());
    }
    let generic = has_loops(b, op).then(|| Generic::of(b, op)).or_else(|| linalg::as_generic(b, op));
    let generic = generic.ok_or_else(|| {
        let error = b.error(op, format!("a microkernel cannot stand for '{}'", b.name(op)));
        error.help("write it as a linalg.generic, or call the microkernel with iree_codegen.ukernel.generic")
    })?;
    let passed = b.int_attr(op, iree_codegen::OUTER_LOOPS_ATTR).map_or(generic.loops(), |count| count as usize);
    let mut sizes = Vec::new();
    for dim in 0..passed.min(generic.loops()) {
        let mut places = generic.operands().filter_map(|(value, map)| Some((value, map.position_of(dim)?)));
        let (value, axis) = places.next().expect("some operand gives each loop's size");
        sizes.push(size_of(b, value, axis).materialize(b));
    }
    let call = iree_codegen::ukernel_generic(b, name, [&generic.inputs, &generic.outputs, &sizes], None);
    for name in [UKERNEL_OBJECTS_ATTR, "strided_dims"] {
        b.attr(op, name).cloned().into_iter().for_each(|value| b.set_attr(call, name, value));
    }
    let results = b.results(call).to_vec();
    b.replace_op(op, &results);
    Ok(())
}

fn size_of(b: &mut Builder, shaped: Value, axis: usize) -> Size {
    let mut sizes = if b.ty(shaped).is_memref() { memref::sizes_of(b, shaped) } else { symbolic::dims(b, shaped) };
    sizes.swap_remove(axis)
}

fn inline(b: &mut Builder, op: Op, name: &str) -> Result<()> {
    if let Some(callee) = cooperative::function_of(b, op) {
        return cooperative::inline(b, op, callee);
    }
    let callee = iree_codegen::find_ukernel(b, op, name)?;
    let (operands, signature) = (b.operands(op).to_vec(), function::signature(b, callee).clone());
    let mismatch = |b: &Builder| -> Error {
        let (has, needed) = (
            Type::function(signature.inputs.clone(), signature.results.clone()),
            Type::function(b.types(&operands), b.types(b.results(op))),
        );
        let error = b.error(op, format!("the microkernel @{name} has the type {has}, but its tile needs {needed}"));
        error.help("take the op's inputs and then its outputs; any size, stride or offset may be dynamic")
    };
    let fit = |given: &[Type], wanted: &[Type]| {
        given.len() == wanted.len() && given.iter().zip(wanted).all(|(from, to)| may_cast(from, to))
    };
    if !fit(&b.types(&operands), &signature.inputs) || !fit(&signature.results, &b.types(b.results(op))) {
        return Err(mismatch(b));
    }
    let blocks: Vec<_> = b.child_blocks(callee).collect();
    if !matches!(blocks[..], [body] if b.has(b.terminator(body), Traits::RETURN)) {
        return Err(b.error(callee, "a microkernel needs a body of one block").help("use scf.if and scf.for"));
    }
    let is_function = |&inner: &Op| {
        iree_codegen::requested_ukernel(b, inner).is_some_and(|(_, level)| level != UkernelLevel::Bitcode)
    };
    if let Some(inner) = b.descendants(callee).into_iter().find(is_function) {
        return Err(b.error(inner, "an op in a microkernel can ask only for a compiled one").help("call the function"));
    }
    let mut copies = Mapping::default();
    for ((&operand, ty), arg) in operands.iter().zip(&signature.inputs).zip(b.args(blocks[0]).to_vec()) {
        let given = if ty.is_tensor() { symbolic::dims(b, operand) } else { Vec::new() };
        let size =
            |(axis, &size): (usize, &i64)| given.get(axis).filter(|_| size == DYNAMIC).cloned().unwrap_or(size.into());
        let sizes: Vec<Size> = ty.shape().iter().enumerate().map(size).collect();
        copies.insert(arg, cast(b, operand, ty, &sizes));
    }
    let end = b.terminator(blocks[0]);
    for inner in b.ops(blocks[0]).into_iter().filter(|&inner| inner != end) {
        b.clone_op(inner, &mut copies);
    }
    let mut results = Vec::new();
    for (returned, result) in copies.get_all(b.operands(end)).into_iter().zip(b.results(op).to_vec()) {
        let (ty, sizes) = (b.ty(result).clone(), symbolic::dims(b, result));
        results.push(cast(b, returned, &ty, &sizes));
    }
    b.replace_op(op, &results);
    Ok(())
}

fn may_cast(from: &Type, to: &Type) -> bool {
    let sizes_fit =
        from.shape().iter().zip(to.shape()).all(|(&from, &to)| from == to || from == DYNAMIC || to == DYNAMIC);
    let kinds_fit =
        (from.is_tensor() && to.is_tensor()) || (from.is_memref() && to.is_memref() && layout::always_fits(from, to));
    from == to || (kinds_fit && from.rank() == to.rank() && from.element() == to.element() && sizes_fit)
}

/// The value as a `ty` of these sizes. A call fails if it has others. A memref's may be left [`DYNAMIC`].
fn cast(b: &mut Builder, value: Value, ty: &Type, sizes: &[Size]) -> Value {
    for (axis, wanted) in sizes.iter().enumerate() {
        if let Some(found) = (!wanted.is(DYNAMIC)).then(|| size_of(b, value, axis)).filter(|found| found != wanted) {
            let (found, wanted) = (found.materialize(b), wanted.materialize(b));
            let agree = b.cmpi(IntPredicate::Eq, found, wanted);
            cf::assert(b, agree, "a tile does not have the size that its microkernel states");
        }
    }
    match ty {
        Type::Tensor(_) => flow::reshape_to(b, value, ty.clone(), sizes),
        _ if b.ty(value) == ty => value,
        _ => b.op(&views::CAST).operand(value).value(ty.clone()),
    }
}
