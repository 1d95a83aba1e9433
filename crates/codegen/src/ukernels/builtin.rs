//! Chooses the matrix products that a built-in microkernel computes.

use super::library::{self, Form, Product};
use super::tiles::Nest;
use crate::kernel;
use tilery_abi::vmvx::{Microkernel, flags};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::hal::executable as hal;
use tilery_dialects::linalg::{self, Contraction};
use tilery_dialects::symbolic;
use tilery_dialects::target::Target;
use tilery_dialects::{iree_codegen, iree_tensor_ext as ext};
use tilery_ir::{Builder, Error, Ir, Op, Result, Type, Value};
use tilery_passes::{Options, Pass};

pub(crate) static CPU_PREPARE_UKERNELS: Pass = Pass::new(
    "iree-codegen-cpu-prepare-ukernels",
    "Gives each workgroup one tile, without batch axes, of a product that a built-in microkernel can compute",
    |ir, root, options| for_each_product(ir, root, options, prepare),
)
.options(&["ukernels"])
.optional(true);

pub(crate) static CPU_LOWER_TO_UKERNELS: Pass = Pass::new(
    "iree-codegen-cpu-lower-to-ukernels",
    "Has a built-in microkernel compute each such tile",
    |ir, root, options| for_each_product(ir, root, options, lower),
)
.options(&["ukernels"])
.optional(true);

/// A workgroup's rows and columns.
const TILE: [i64; 2] = [48, 64];
/// Larger inner tiles would not stay in registers.
const LARGEST_INNER_TILE: [i64; 3] = [32, 64, 8];

struct Candidate {
    product: Product,
    batch: Vec<usize>,
    /// The loops over rows and over columns, or over tiles of those.
    outer: [usize; 2],
}

fn for_each_product(ir: &mut Ir, root: Op, options: &Options, run: fn(&mut Ir, Op, Op, Candidate)) -> Result<()> {
    let asked: String = options.get("ukernels", "default".into())?;
    if let Some(unknown) = asked.split(',').find(|name| !["all", "none", "default", "matmul", "mmt4d"].contains(name)) {
        let error = Error::new(format!("there is no built-in microkernel '{unknown}'"));
        return Err(error.help("give all, none or default, or a list of matmul and mmt4d"));
    }
    let is_asked = |name: &str| asked.split(',').any(|given| given == name || given == "all");
    for function in kernel::functions(ir, root) {
        let target = Target::of(ir, function);
        let is_on = |product: &Product| match (product.form, target.is_vmvx()) {
            (Form::Plain, is_vmvx) => !is_vmvx && is_asked("matmul"),
            (Form::Packed(_), false) => is_asked("mmt4d"),
            (Form::Packed(_), true) => target.has_vmvx_microkernels() && vmvx_type(product).is_some(),
        };
        let may_have_any = target.has_vmvx_microkernels() || is_asked("matmul") || is_asked("mmt4d");
        if !may_have_any || ir.attr(function, "translation_info").is_some() {
            continue;
        }
        for op in ir.find_all(function, &linalg::GENERIC) {
            let found = ir.is_live(op).then(|| recognise(ir, op)).flatten();
            found.filter(|found| is_on(&found.product)).into_iter().for_each(|found| run(ir, function, op, found));
        }
    }
    Ok(())
}

fn recognise(ir: &Ir, op: Op) -> Option<Candidate> {
    let is_steered = [iree_codegen::UKERNEL_ATTR, "lowering_config"].iter().any(|name| ir.attr(op, name).is_some());
    let generic = Contraction::of(ir, op).filter(|_| !is_steered)?.generic;
    // A factor that the kernel computes would be computed again for each tile, and might not fit in local memory.
    let is_in_memory = |&input: &Value| ir.producer(input).is_none_or(|load| ir.is(load, &ext::DISPATCH_TENSOR_LOAD));
    let [factor, other, sum] = [0, 1, 2].map(|number| ir.ty(ir.operand(op, number)).element().clone());
    let widen = if sum.is_float() { &arith::EXTF } else { &arith::EXTSI };
    let is_widened = |value: Value| {
        ir.producer(value).is_none_or(|cast| ir.is(cast, widen) && ir.producer(ir.operand(cast, 0)).is_none())
    };
    let multiply = ir.producer(linalg::combiners(ir, op)?[0].1)?;
    let is_plain = ir.operands(multiply).iter().all(|&value| is_widened(value));
    if !is_plain
        || !generic.inputs.iter().all(is_in_memory)
        || ![&factor, &other].iter().all(|ty| library::has_types(ty, &sum))
    {
        return None;
    }
    let [lhs, rhs, result] = [0, 1, 2].map(|number| generic.maps[number].as_projection());
    let (lhs, rhs, result) = (lhs?, rhs?, result?);
    let batch: Vec<usize> = (0..result.len())
        .take_while(|&axis| lhs.get(axis) == Some(&result[axis]) && rhs.get(axis) == Some(&result[axis]))
        .map(|axis| result[axis])
        .collect();
    let size = |operand: usize, axis: usize| ir.ty(ir.operand(op, operand)).shape()[batch.len() + axis];
    let (form, outer, loops) = match [&lhs, &rhs, &result].map(|axes| &axes[batch.len()..]) {
        [&[m, k], &[k2, n], &[m2, n2]] if [m, n, k] == [m2, n2, k2] => (Form::Plain, [m, n], 3),
        [&[m, k, i, l], &[n, k2, j, l2], &[m2, n2, i2, j2]] if [m, n, k, i, j, l] == [m2, n2, k2, i2, j2, l2] => {
            let tile = [size(0, 2), size(1, 2), size(0, 3)];
            let fits = tile.iter().zip(LARGEST_INNER_TILE).all(|(size, most)| (1..=most).contains(size));
            (fits.then_some(Form::Packed(tile))?, [m, n], 6)
        }
        _ => return None,
    };
    (generic.loops() == batch.len() + loops).then_some(Candidate {
        product: Product { form, factors: [factor, other], sum },
        batch,
        outer,
    })
}

fn prepare(ir: &mut Ir, function: Op, op: Op, Candidate { product, batch, outer }: Candidate) {
    let Some(nest) = Nest::of(ir, function, op) else { return };
    let mut sizes = vec![0; nest.sizes.len()];
    batch.iter().for_each(|&dim| sizes[dim] = 1);
    for (side, dim) in outer.into_iter().enumerate() {
        sizes[dim] = if let Form::Packed(tile) = product.form { (TILE[side] / tile[side]).max(1) } else { TILE[side] };
    }
    if (0..sizes.len()).all(|dim| sizes[dim] == 0 || nest.may_split(ir, dim)) {
        nest.distribute(ir, &sizes, &batch);
    }
}

fn vmvx_type(product: &Product) -> Option<u32> {
    match product.factors {
        [Type::F32, Type::F32] => Some(flags::F32),
        [Type::I8, Type::I8] => Some(flags::I8),
        _ => None,
    }
}

fn lower(ir: &mut Ir, function: Op, op: Op, Candidate { product, batch, .. }: Candidate) {
    // Elsewhere the product is still that of all workgroups.
    let is_tile = kernel::export_of(ir, function).is_none()
        || !ir.find_all(function, &hal::WORKGROUP_ID).is_empty()
        || !ir.find_all(function, &iree_codegen::WORKGROUP_COUNT_HINT).is_empty();
    let Some(module) = ir.enclosing_symbol_table(op).filter(|_| is_tile && batch.is_empty()) else { return };
    let (target, operands, b) = (Target::of(ir, op), ir.operands(op).to_vec(), &mut Builder::before(ir, op));
    let sizes =
        [(2, 0), (2, 1), (0, 1)].map(|(operand, axis)| symbolic::dims(b, operands[operand])[axis].materialize(b));
    let mut others = sizes.to_vec();
    let name = match (product.form, vmvx_type(&product).filter(|_| target.is_vmvx())) {
        (Form::Packed(tile), Some(ty)) => {
            let settings = tile.into_iter().chain([i64::from(ty | flags::ACCUMULATE | flags::ANY_TILES)]);
            others.extend(settings.map(|setting| b.int(setting, &Type::I32)));
            Microkernel::Product.name().to_string()
        }
        _ => library::define(b, module, &product, &target),
    };
    let rows = [vec![0], vec![0], vec![0]];
    let call = iree_codegen::ukernel_generic(b, &name, [&operands[..2], &operands[2..], &others], Some(&rows));
    let result = b.result(call);
    b.replace_op(op, &[result]);
}
