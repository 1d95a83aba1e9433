//! The checks of the core tensor ops.

use tilery_ir::definition::Verdict;
use tilery_ir::{DYNAMIC, Ir, Op, Type, ensure};

pub(super) fn compatible(a: i64, b: i64) -> bool {
    a == b || a == DYNAMIC || b == DYNAMIC
}

/// Which of a slice's axes remain in `shape`, if that is `sizes` without some of its unit axes.
pub fn kept_axes(sizes: &[i64], shape: &[i64]) -> Option<Vec<usize>> {
    let mut kept = Vec::new();
    for (axis, &size) in sizes.iter().enumerate() {
        if shape.get(kept.len()) == Some(&size) {
            kept.push(axis);
        } else if size != 1 {
            return None;
        }
    }
    (kept.len() == shape.len()).then_some(kept)
}

/// Checks the port `name` against the attribute `static_name`, and returns that.
pub fn verify_index_list<'a>(ir: &'a Ir, op: Op, name: &str, rank: usize) -> Result<&'a [i64], String> {
    let entries = ir.array_attr(op, &format!("static_{name}"));
    ensure!(entries.len() == rank, "needs {rank} entries in '{name}', but has {}", entries.len());
    let dynamic = entries.iter().filter(|&&entry| entry == DYNAMIC).count();
    ensure!(dynamic == ir.port(op, name).len(), "needs {dynamic} values in '{name}'");
    Ok(entries)
}

/// Checks the `offsets`, `sizes` and `strides` that pick `part` out of `whole`.
pub fn verify_slice(ir: &Ir, op: Op, whole: &Type, part: &Type) -> Verdict {
    let list = |name| verify_index_list(ir, op, name, whole.rank());
    let (offsets, sizes, strides) = (list("offsets")?, list("sizes")?, list("strides")?);
    ensure!(whole.element() == part.element(), "changes the element type");
    ensure!(kept_axes(sizes, part.shape()).is_some(), "has sizes that do not give {part}");
    for (axis, &bound) in whole.shape().iter().enumerate() {
        let (offset, size, stride) = (offsets[axis], sizes[axis], strides[axis]);
        ensure!([offset, size].iter().all(|&entry| entry >= 0 || entry == DYNAMIC), "has a negative offset or size");
        if size > 0 && ![offset, stride, bound].contains(&DYNAMIC) {
            let last = i128::from(offset) + i128::from(size - 1) * i128::from(stride);
            ensure!(offset < bound && (0..bound.into()).contains(&last), "runs out of {whole} along axis {axis}");
        }
    }
    Ok(())
}

pub(super) fn dynamic_sizes(ir: &Ir, op: Op, port: &str) -> Verdict {
    let (wanted, found) = (ir.ty(ir.result(op)).dynamic_dim_count(), ir.port(op, port).len());
    ensure!(wanted == found, "needs {wanted} dynamic sizes, but has {found}");
    Ok(())
}

pub(super) fn indices(ir: &Ir, op: Op, tensor: &str) -> Verdict {
    let (wanted, found) = (ir.ty(ir.get(op, tensor)).rank(), ir.port(op, "indices").len());
    ensure!(wanted == found, "needs {wanted} indices, but has {found}");
    Ok(())
}

pub(super) fn from_elements(ir: &Ir, op: Op) -> Verdict {
    let (ty, found) = (ir.ty(ir.result(op)), ir.operands(op).len());
    ensure!(ty.element_count() == Some(found as i64), "cannot make {ty} of {found} elements");
    Ok(())
}

pub(super) fn pad(ir: &Ir, op: Op) -> Verdict {
    let (source, result) = (ir.ty(ir.operand(op, 0)), ir.ty(ir.result(op)));
    let (low, high) =
        (verify_index_list(ir, op, "low", source.rank())?, verify_index_list(ir, op, "high", source.rank())?);
    ensure!(source.rank() == result.rank() && source.element() == result.element(), "cannot pad {source} to {result}");
    for (axis, &size) in result.shape().iter().enumerate() {
        let parts = [low[axis], source.shape()[axis], high[axis]];
        let total = if parts.contains(&DYNAMIC) { DYNAMIC } else { parts.into_iter().fold(0, i64::saturating_add) };
        ensure!(total >= 0 || total == DYNAMIC, "leaves a negative size along axis {axis}");
        ensure!(compatible(total, size), "gives the size {total} along axis {axis}, not {size}");
    }
    element_body(ir, op)
}

/// Checks a body that computes an element of the result from its position.
pub(super) fn element_body(ir: &Ir, op: Op) -> Verdict {
    let result = ir.ty(ir.result(op));
    let block = *ir.blocks(ir.regions(op)[0]).first().ok_or("needs a body")?;
    ensure!(ir.types(ir.args(block)) == vec![Type::Index; result.rank()], "needs one index argument for each axis");
    let yielded = ir.types(ir.operands(ir.terminator(block)));
    ensure!(yielded == [result.element().clone()], "must yield one {}", result.element());
    Ok(())
}

pub(super) fn concat(ir: &Ir, op: Op) -> Verdict {
    let (result, axis) = (ir.ty(ir.result(op)), ir.int_attr(op, "dim").unwrap_or(0) as usize);
    ensure!(axis < result.rank() && !ir.operands(op).is_empty(), "needs an input, and an axis of {result}");
    let (mut shape, mut total) = (result.shape().to_vec(), 0i64);
    for input in ir.types(ir.operands(op)) {
        ensure!(
            input.rank() == result.rank() && input.element() == result.element(),
            "cannot join {input} into {result}"
        );
        for (other, &size) in input.shape().iter().enumerate() {
            if other == axis {
                total = if total == DYNAMIC || size == DYNAMIC { DYNAMIC } else { total.saturating_add(size) };
            } else {
                ensure!(compatible(shape[other], size), "has inputs that differ along axis {other}");
                shape[other] = shape[other].max(size);
            }
        }
    }
    ensure!(compatible(total, shape[axis]), "gives the size {total} along axis {axis}, not {}", shape[axis]);
    Ok(())
}
