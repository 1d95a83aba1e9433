//! Drops loops of one step and axes of one element. Reshapes give them back where they are still needed.

use super::host_ops;
use super::pinned::{Pinned, is_dense};
use super::regroup::{Regrouping, Run, replace, reshape};
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::symbolic::{self, Shapes, Size};
use tilery_dialects::tensor::{self, Slice};
use tilery_dialects::{linalg_ext, util};
use tilery_ir::{Attr, Builder, HashMap, InsertPoint, Ir, Op, Type, Value};
use tilery_passes::{Pass, remove_dead_ops};

pub(crate) static FOLD_UNIT_DIMS: Pass = Pass::new(
    "iree-dispatch-creation-fold-unit-extent-dims",
    "Drops axes of one element from private globals, and from the ops of every function",
    |ir, root, _| {
        fold_globals(ir, root);
        fold_ops(ir, root);
        Ok(())
    },
)
.optional(false);

pub(crate) static FOLD_UNIT_DIMS_FOR_FUNC: Pass = Pass::new(
    "iree-dispatch-creation-fold-unit-extent-dims-for-func",
    "Drops axes of one element from generics, slices, pads and concatenations",
    |ir, root, _| {
        fold_ops(ir, root);
        Ok(())
    },
)
.optional(false);

fn fold_ops(ir: &mut Ir, root: Op) {
    let ops = host_ops(ir, root);
    let pinned = Pinned::new(ir, &ops);
    for op in ops {
        if pinned.allows(ir, op) {
            fold_generic(&mut Builder::before(ir, op), op);
        } else if ir.is_live(op) && [&tensor::EXTRACT_SLICE, &tensor::PAD, &tensor::CONCAT].contains(&ir.def(op)) {
            fold_move(&mut Builder::before(ir, op), op);
        }
    }
    remove_dead_ops(ir, root);
}

fn fold_generic(b: &mut Builder, op: Op) -> Option<()> {
    b.operands(op).iter().any(|&operand| b.ty(operand).shape().contains(&1)).then_some(())?;
    let plan = Regrouping::new(b, op, |_, sizes| {
        let run = |dim: usize| if sizes[dim].is(1) { Run::dropped(dim) } else { Run::kept(dim, sizes) };
        Some((0..sizes.len()).map(run).collect())
    });
    plan?.without_unit_axes().apply(b, op)
}

/// Drops the axes that a slice, a pad or a concatenation passes through with one element.
fn fold_move(b: &mut Builder, op: Op) -> Option<()> {
    let (source, ty) = (b.operand(op, 0), b.ty(b.result(op)).clone());
    (b.ty(source).rank() == ty.rank() && is_dense(&ty)).then_some(())?;
    let amounts = b.is(op, &tensor::PAD).then(|| ["low", "high"].map(|port| Shapes::default().mixed_port(b, op, port)));
    let is_kept = |&axis: &usize| {
        [b.ty(source), &ty].iter().any(|ty| ty.shape()[axis] != 1)
            || b.int_attr(op, "dim") == Some(axis as i64)
            || amounts.as_ref().is_some_and(|[low, _]| !low[axis].is(0))
    };
    let kept: Vec<usize> = (0..ty.rank()).filter(is_kept).collect();
    (kept.len() < ty.rank() && !kept.is_empty()).then_some(())?;
    let pick = |list: &[Size]| kept.iter().map(|&axis| list[axis].clone()).collect::<Vec<_>>();
    let narrowed = |b: &mut Builder, value: Value| {
        let sizes = pick(&symbolic::dims(b, value));
        let ty = symbolic::tensor_type(&sizes, ty.element().clone());
        reshape(b, value, ty, &sizes)
    };
    let moved = if let Some([low, high]) = &amounts {
        let value = tensor::padding_value(b, op);
        let value = match b.is_defined_inside(value, op) {
            true => b.constant_of(value).cloned().map(|constant| b.constant(constant))?,
            false => value,
        };
        let source = narrowed(b, source);
        tensor::pad(b, source, &pick(low), &pick(high), value)
    } else if b.is(op, &tensor::CONCAT) {
        let axis = kept.iter().position(|&axis| b.int_attr(op, "dim") == Some(axis as i64))?;
        let inputs: Vec<Value> = b.operands(op).to_vec().into_iter().map(|input| narrowed(b, input)).collect();
        tensor::concat(b, &inputs, axis)
    } else {
        let Slice { offsets, sizes, strides } = Slice::of(b, &mut Shapes::default(), op);
        let source = narrowed(b, source);
        tensor::extract_slice(
            b,
            source,
            &Slice { offsets: pick(&offsets), sizes: pick(&sizes), strides: pick(&strides) },
        )
    };
    let sizes = symbolic::dims(b, b.result(op));
    let restored = reshape(b, moved, ty, &sizes);
    replace(b, op, &[restored]);
    Some(())
}

fn fold_globals(ir: &mut Ir, module: Op) {
    let mut users: HashMap<String, Vec<Op>> = HashMap::default();
    for op in ir.descendants(module) {
        for name in ir.symbol_references(op).into_iter().flatten() {
            users.entry(name.clone()).or_default().push(op);
        }
    }
    let ops: Vec<Op> = ir.child_blocks(module).flat_map(|block| ir.iter_ops(block)).collect();
    for global in ops {
        if ir.is(global, &util::GLOBAL) {
            let accesses = ir.symbol_name(global).and_then(|name| users.get(name));
            fold_global(ir, global, accesses.map_or(&[], Vec::as_slice));
        }
    }
}

fn fold_global(ir: &mut Ir, global: Op, accesses: &[Op]) -> Option<()> {
    let old = util::global_type(ir, global).clone();
    // An update is made in place only straight in what is loaded.
    let is_updated = |loaded: Value| {
        let updates = |user: Op| ir.is(user, &tensor::INSERT_SLICE) || linalg_ext::is_structured(ir, user);
        util::is_mutable(ir, global) && ir.users(loaded).into_iter().any(updates)
    };
    let is_plain = |&access: &Op| {
        ir.parent(global) == ir.enclosing_symbol_table(access)
            && (ir.is(access, &util::GLOBAL_STORE)
                || (ir.is(access, &util::GLOBAL_LOAD) && !is_updated(ir.result(access))))
    };
    let has_units = old.is_tensor() && is_dense(&old) && old.has_static_shape() && old.shape().contains(&1);
    (has_units && ir.is_private(global) && accesses.iter().all(is_plain)).then_some(())?;
    let new = old.with_shape(old.shape().iter().copied().filter(|&size| size != 1).collect::<Vec<_>>());
    // A parameter keeps the shape that its file has.
    if let Some(value) = ir.attr(global, "initial_value") {
        let value: Attr = value.as_dense()?.reinterpreted(new.clone()).ok()?.into();
        ir.set_attr(global, "initial_value", value);
    }
    ir.set_attr(global, "type", new.clone());
    let in_type = |b: &mut Builder, value: Value, ty: &Type| {
        reshape(b, value, ty.clone(), &ty.shape().iter().map(|&size| size.into()).collect::<Vec<Size>>())
    };
    // Loads go first, so that a stored value which is itself a load has its last type.
    let (loads, stores): (Vec<Op>, Vec<Op>) = accesses.iter().partition(|&&access| ir.is(access, &util::GLOBAL_LOAD));
    for load in loads {
        let (loaded, point) = (ir.result(load), InsertPoint::after(ir, load));
        ir.set_type(loaded, new.clone());
        let restored = in_type(&mut Builder::before(ir, load).at(point), loaded, &old);
        ir.replace_uses_if(loaded, restored, |ir, used| ir.producer(restored) != Some(used.op));
    }
    for store in stores {
        let stored = ir.operand(store, 0);
        let narrowed = in_type(&mut Builder::before(ir, store), stored, &new);
        ir.set_operand(store, 0, narrowed);
    }
    Some(())
}
