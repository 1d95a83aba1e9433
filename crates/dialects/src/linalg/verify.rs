//! The checks of linalg's core ops.

use super::{GENERIC, Generic, YIELD, inputs, outputs};
use tilery_ir::definition::Verdict;
use tilery_ir::{AffineMap, DYNAMIC, Ir, Op, Type, ensure};

/// Checks the operands, results and body of any op with `inputs` and `outputs` against one map for each operand.
pub fn verify_structured(ir: &Ir, op: Op, maps: &[AffineMap], loops: usize) -> Verdict {
    let types = ir.types(ir.operands(op));
    ensure!(
        maps.len() == types.len(),
        "needs one indexing map for each of its {} operands, but has {}",
        types.len(),
        maps.len()
    );
    let output_types = ir.types(outputs(ir, op));
    if types.iter().any(Type::is_memref) {
        verify_on_buffers(ir, op)?;
    } else {
        ensure!(output_types.iter().all(Type::is_tensor), "needs ranked tensors as outputs");
        ensure!(output_types == ir.types(ir.results(op)), "needs results with the types of its outputs");
    }
    let mut sizes: Vec<Option<i64>> = vec![None; loops];
    for (number, (map, ty)) in maps.iter().zip(&types).enumerate() {
        ensure!(map.dims == loops && map.symbols == 0, "needs map #{number} to have {loops} dimensions and no symbols");
        ensure!(map.results.len() == ty.rank(), "needs map #{number} to have one result for each axis of {ty}");
        for (dim, &size) in map.results.iter().zip(ty.shape()).filter_map(|(expr, size)| Some((expr.as_dim()?, size))) {
            let known = sizes[dim].unwrap_or(DYNAMIC);
            ensure!(
                known == size || known == DYNAMIC || size == DYNAMIC,
                "has the sizes {known} and {size} for the loop d{dim}"
            );
            sizes[dim] = Some(known.max(size));
        }
    }
    if let Some(dim) = sizes.iter().position(Option::is_none) {
        return Err(format!("has no operand that gives the size of the loop d{dim}"));
    }
    let sizes: Vec<i64> = sizes.into_iter().flatten().collect();
    for (number, (map, ty)) in maps.iter().zip(&types).enumerate().filter(|_| !sizes.contains(&0)) {
        for (axis, (expr, &size)) in
            map.results.iter().zip(ty.shape()).enumerate().filter(|(_, (expr, _))| expr.is_linear())
        {
            if let Some((low, high)) = expr.bounds(&sizes).filter(|_| size != DYNAMIC) {
                ensure!(
                    low >= 0 && high < size,
                    "reaches from {low} to {high} along axis {axis} of operand #{number}, {ty}"
                );
            }
        }
    }
    verify_body(ir, op)
}

pub(super) fn verify_on_buffers(ir: &Ir, op: Op) -> Verdict {
    let writes_buffers = outputs(ir, op).iter().all(|&output| ir.ty(output).is_memref());
    ensure!(writes_buffers && !ir.types(ir.operands(op)).iter().any(Type::is_tensor), "cannot mix tensors and memrefs");
    ensure!(ir.results(op).is_empty(), "writes to memrefs, and so has no results");
    Ok(())
}

fn verify_body(ir: &Ir, op: Op) -> Verdict {
    let elements = |values| ir.types(values).iter().map(|ty| ty.element().clone()).collect::<Vec<_>>();
    let block = *ir.blocks(ir.regions(op)[0]).first().ok_or("needs a body")?;
    ensure!(
        ir.types(ir.args(block)) == elements(ir.operands(op)),
        "needs a body with the arguments {:?}",
        elements(ir.operands(op))
    );
    let (terminator, wanted) = (ir.terminator(block), elements(outputs(ir, op)));
    ensure!(
        ir.is(terminator, &YIELD) && ir.types(ir.operands(terminator)) == wanted,
        "needs a body that yields {wanted:?}"
    );
    Ok(())
}

pub(super) fn generic(ir: &Ir, op: Op) -> Verdict {
    let generic = Generic::of(ir, op);
    verify_structured(ir, op, &generic.maps, generic.iterators.len())
}

pub(super) fn fill(ir: &Ir, op: Op) -> Verdict {
    let (&[value], &[output]) = (inputs(ir, op), outputs(ir, op)) else {
        return Err("needs one input and one output".into());
    };
    let ty = ir.ty(output);
    ensure!(ir.ty(value) == ty.element(), "needs a value of {}, but it is {}", ty.element(), ir.ty(value));
    verify_structured(ir, op, &[AffineMap::new(ty.rank(), []), AffineMap::identity(ty.rank())], ty.rank())
}

pub(super) fn index(ir: &Ir, op: Op) -> Verdict {
    let parent =
        ir.ancestors(op).find(|&outer| ir.def(outer).dialect() == "linalg").ok_or("must be inside a linalg op")?;
    let dim = ir.int_attr(op, "dim").unwrap_or(0);
    let loops = if ir.is(parent, &GENERIC) {
        Generic::of(ir, parent).iterators.len()
    } else {
        ir.operands(parent).iter().map(|&operand| ir.ty(operand).rank()).max().unwrap_or(0)
    };
    ensure!((0..loops as i64).contains(&dim), "names the loop {dim}, but there are {loops}");
    Ok(())
}
