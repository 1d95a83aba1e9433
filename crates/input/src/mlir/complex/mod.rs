//! Splits each complex value into a real and an imaginary one, so that no later pass meets a complex type.
//!
//! While the pass runs, a cast of two parts stands for each complex value that it has split. Functions and globals
//! keep one tensor, whose last axis holds the parts: the bytes are those that callers know.

mod arithmetic;
mod boundary;
mod functions;
mod structure;

pub(super) use boundary::interleave;

use tilery_dialects::complex::part_type;
use tilery_dialects::{function, linalg};
use tilery_ir::builtin::UNREALIZED_CONVERSION_CAST as CAST;
use tilery_ir::{Block, Builder, Error, HashSet, InsertPoint, Ir, Op, Result, Traits, Type, Value};
use tilery_passes::Pass;

pub static SPLIT_COMPLEX: Pass =
    Pass::new("tilery-split-complex", "Splits complex values into real and imaginary parts", |ir, root, _| {
        split(ir, root)
    });

/// The real and the imaginary part.
type Parts = [Value; 2];

fn is_complex(ty: &Type) -> bool {
    matches!(ty.element(), Type::Complex(part) if part.is_float()) && (ty.is_tensor() || ty.element() == ty)
}

fn touches_complex(ir: &Ir, op: Op) -> bool {
    ir.operands(op).iter().chain(ir.results(op)).any(|&value| is_complex(ir.ty(value)))
}

fn split(ir: &mut Ir, root: Op) -> Result<()> {
    for op in ir.descendants(root) {
        let is_named = ir.def(op).dialect() == "linalg" && touches_complex(ir, op) && !ir.is(op, &linalg::FILL);
        if let Some(generic) = is_named.then(|| linalg::as_generic(ir, op)).flatten() {
            super::linalg_ops::generalize(&mut Builder::before(ir, op), op, generic);
        }
    }
    let (mut ops, bodies) = (Vec::new(), super::stablehlo::called_bodies(ir, root));
    inner_ops_first(ir, root, &mut ops);
    for &op in &ops {
        let blocks: Vec<Block> = ir.child_blocks(op).collect();
        let mut b = Builder::before(ir, op);
        let is_function = b.has(op, Traits::FUNCTION) && !bodies.contains(&op);
        blocks.into_iter().skip(is_function.into()).for_each(|block| split_arguments(&mut b, op, block));
        if bodies.contains(&op) {
            let signature = function::signature(&b, op).clone();
            function::set_signature(&mut b, op, flat_types(&signature.inputs), flat_types(&signature.results));
        }
        boundary::convert_declaration(&mut b, op)?;
    }
    let (mut seen, mut errors) = (HashSet::default(), Vec::new());
    for op in ops {
        let is_concerned =
            touches_complex(ir, op) || matches!(ir.name(op), "stablehlo.real" | "stablehlo.imag" | "chlo.conj");
        let b = &mut Builder::before(ir, op);
        let is_in_a_body = b.parent(op).is_some_and(|parent| bodies.contains(&parent));
        if is_concerned
            && !((!is_in_a_body && boundary::convert(b, op)) || arithmetic::split(b, op) || structure::split(b, op))
        {
            let message = format!("'{}' cannot be compiled on complex numbers", ir.name(op));
            let advice = "apply it to the real and the imaginary parts";
            errors.extend(seen.insert(message.clone()).then(|| ir.error(op, message).help(advice)));
        }
    }
    Error::all(errors)?;
    remove_casts(ir, root);
    Ok(())
}

fn inner_ops_first(ir: &Ir, outer: Op, found: &mut Vec<Op>) {
    for op in ir.child_blocks(outer).flat_map(|block| ir.iter_ops(block)) {
        inner_ops_first(ir, op, found);
        found.push(op);
    }
}

fn split_arguments(b: &mut Builder, owner: Op, block: Block) {
    let old = b.args(block).to_vec();
    if !old.iter().any(|&arg| is_complex(b.ty(arg))) {
        return;
    }
    let start = InsertPoint::start(b, block);
    // A comparator takes the two sides of each input together.
    let together = if b.name(owner).ends_with(".sort") { 2 } else { 1 };
    for group in old.chunks(together) {
        let types = b.types(group);
        let new: Vec<Value> = types.iter().map(|ty| b.add_arg(block, part_type(ty).unwrap_or(ty.clone()))).collect();
        for ((&arg, first), ty) in group.iter().zip(new).zip(&types) {
            let new = match part_type(ty) {
                Some(part) => {
                    let second = b.add_arg(block, part);
                    join(&mut b.at(start), [first, second])
                }
                None => first,
            };
            b.replace_uses(arg, new);
        }
    }
    (0..old.len()).rev().for_each(|index| b.remove_arg(block, index));
}

fn join(b: &mut Builder, parts: Parts) -> Value {
    let ty = tilery_dialects::complex::of_parts(b.ty(parts[0]));
    b.op(&CAST).operands(&parts).value(ty)
}

fn joined_parts(ir: &Ir, value: Value) -> Option<Parts> {
    ir.operands(ir.produced_by(value, &CAST).filter(|_| is_complex(ir.ty(value)))?).try_into().ok()
}

/// `None` for a value that is not complex.
fn parts(b: &mut Builder, value: Value) -> Option<Parts> {
    let part = part_type(b.ty(value))?;
    joined_parts(b, value).or_else(|| {
        // A block may come before the one that defines its values.
        let later = b.op(&CAST).operand(value).results([part.clone(), part]).build();
        b.results(later).try_into().ok()
    })
}

/// The values with two parts in the place of each complex one.
fn flatten(b: &mut Builder, values: &[Value]) -> Vec<Value> {
    values.iter().flat_map(|&value| parts(b, value).map_or(vec![value], Vec::from)).collect()
}

fn flat_types(types: &[Type]) -> Vec<Type> {
    types.iter().flat_map(|ty| part_type(ty).map_or(vec![ty.clone()], |part| vec![part; 2])).collect()
}

fn replace(b: &mut Builder, op: Op, parts: Parts) {
    let joined = join(b, parts);
    b.replace_op(op, &[joined]);
}

fn remove_casts(ir: &mut Ir, root: Op) {
    let casts = ir.find_all(root, &CAST);
    for &op in &casts {
        if let ([source], [_, _]) = (ir.operands(op), ir.results(op))
            && let Some(parts) = joined_parts(ir, *source)
        {
            ir.replace_op(op, &parts);
        }
    }
    for op in casts {
        if ir.is_live(op) && touches_complex(ir, op) && ir.is_unused(op) {
            ir.erase(op);
        }
    }
}
