//! Complex values that cross a function's boundary or lie in a global.

use super::{Parts, is_complex, join, parts};
use crate::formula::Site;
use crate::mlir::checked;
use crate::mlir::retype::OUTSIDE_TYPE;
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::complex::interleaved;
use tilery_dialects::parameter::Named;
use tilery_dialects::{function, linalg, symbolic, tensor, util};
use tilery_ir::{AffineExpr, AffineMap, Attr, Blob, Builder, Dense, InsertPoint, Op, Result, Traits, Type, Value};

fn stored(ty: &Type) -> Type {
    interleaved(ty).filter(|_| is_complex(ty)).unwrap_or(ty.clone())
}

/// The tensor of floats that has the bytes of a tensor of complex numbers.
pub(in crate::mlir) fn interleave(b: &mut Builder, numbers: Value) -> Value {
    side_by_side(b, &[numbers])
}

/// `sources` are one complex tensor, or its parts.
fn side_by_side(b: &mut Builder, sources: &[Value]) -> Value {
    let (mut sizes, source) = (symbolic::dims(b, sources[0]), b.ty(sources[0]).clone());
    let (rank, ty) = (sizes.len(), interleaved(&source).unwrap_or(source.with_shape([source.shape(), &[2]].concat())));
    sizes.push(2.into());
    let inputs: Vec<_> = sources.iter().map(|&source| (source, AffineMap::projection(rank + 1, 0..rank))).collect();
    let pairs = linalg::elementwise(b, &inputs, &sizes, ty.element().clone(), |b, args| {
        let site = Site::new(b);
        let first = site.term(args[0]);
        let imaginary = args.get(1).map_or_else(|| first.im(), |&part| site.term(part));
        first.re().unless(site.build(|b| linalg::index(b, rank)).equals(1), imaginary).value
    });
    checked::cast(b, pairs, ty)
}

fn pack(b: &mut Builder, parts: Parts) -> Value {
    match b.ty(parts[0]).clone() {
        part if part.is_tensor() => side_by_side(b, &parts),
        part => tensor::from_elements(b, &parts, Type::tensor([2], part)),
    }
}

/// Gives `value` its stored type, and its users its parts.
fn unpack(b: &mut Builder, value: Value) {
    let (ty, uses) = (b.ty(value).clone(), b.uses(value).to_vec());
    if !is_complex(&ty) {
        return;
    }
    b.set_type(value, stored(&ty));
    let point = InsertPoint::after_value(b, value);
    let b = &mut b.at(point);
    let (sizes, rank, element) = (symbolic::dims(b, value), ty.rank(), b.ty(value).element().clone());
    let parts = [0, 1].map(|part| {
        if !ty.is_tensor() {
            let part = b.index(part);
            return tensor::extract(b, value, &[part]);
        }
        let map = AffineMap::new(rank, (0..rank).map(AffineExpr::dim).chain([AffineExpr::constant(part)]));
        linalg::elementwise(b, &[(value, map)], &sizes[..rank], element.clone(), |_, args| args[0])
    });
    let joined = join(b, parts);
    uses.into_iter().for_each(|used| b.set_operand(used.op, used.operand as usize, joined));
}

/// The same bytes as real numbers. A splat stays one only if its two parts are equal.
fn stored_value(dense: &Dense) -> Option<Dense> {
    const MOST_REPEATED_BYTES: usize = 1 << 30;
    let (data, part) = (dense.data(), dense.element_bytes() / 2);
    let bytes = match dense.is_splat() {
        false => data.clone(),
        true if data[..part] == data[part..] => Blob::new(data[..part].to_vec()),
        true if dense.len() <= MOST_REPEATED_BYTES / data.len() => Blob::new(data.repeat(dense.len())),
        true => return None,
    };
    Some(Dense::new(stored(dense.ty()), bytes).expect("the bytes are the same"))
}

/// Changes the type of a function or a global.
pub(super) fn convert_declaration(b: &mut Builder, op: Op) -> Result<()> {
    if b.is(op, &util::GLOBAL) && is_complex(util::global_type(b, op)) {
        if let Some(dense) = b.attr(op, "initial_value").and_then(Attr::as_dense) {
            let too_large =
                || b.error(op, "this complex splat takes more than 1 GiB").help("fill it in an initializer");
            let value = stored_value(dense).ok_or_else(too_large)?;
            b.set_attr(op, "initial_value", value);
        }
        let ty = stored(util::global_type(b, op));
        if let Some(parameter) = Named::of_global(b, op).map(|named| named.with_type(ty.clone())) {
            b.set_attr(op, "initial_value", parameter);
        }
        b.set_attr(op, "type", ty);
    }
    if !b.has(op, Traits::FUNCTION) {
        return Ok(());
    }
    let signature = function::signature(b, op).clone();
    let seen_outside = |types: &[Type]| -> Vec<(usize, Type)> {
        let complex = types.iter().enumerate().filter(|(_, ty)| is_complex(ty));
        complex.map(|(index, ty)| (index, Type::tensor(ty.shape(), ty.element().clone()))).collect()
    };
    for (index, ty) in seen_outside(&signature.inputs) {
        function::set_arg_attr(b, op, index, OUTSIDE_TYPE, ty);
    }
    for (index, ty) in seen_outside(&signature.results) {
        function::set_result_attr(b, op, index, OUTSIDE_TYPE, ty);
    }
    let [inputs, results] = [signature.inputs, signature.results].map(|types| types.iter().map(stored).collect());
    function::set_signature(b, op, inputs, results);
    if function::has_body(b, op) {
        b.args(b.body(op)).to_vec().into_iter().for_each(|arg| unpack(b, arg));
    }
    Ok(())
}

/// Converts a call, a return, a bitcast or an access to a global or a parameter, and says whether `op` is one.
pub(super) fn convert(b: &mut Builder, op: Op) -> bool {
    let is_stored =
        ["util.global.", "flow.parameter.", "flow.tensor.bitcast"].iter().any(|prefix| b.name(op).starts_with(prefix));
    let crosses = b.has(op, Traits::CALL) || b.has(op, Traits::RETURN) || is_stored;
    if crosses {
        for (index, operand) in b.operands(op).to_vec().into_iter().enumerate() {
            if let Some(parts) = parts(b, operand) {
                let packed = pack(b, parts);
                b.set_operand(op, index, packed);
            }
        }
        b.results(op).to_vec().into_iter().for_each(|result| unpack(b, result));
    }
    crosses
}
