//! Turns parameters into resources.
//!
//! A parameter is used where it lies unless the program may write it. Then each load is a copy, which a later write
//! cannot reach.

use super::sizes::{Sizes, static_bytes};
use crate::host;
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::parameter::{Named, Reference, Writes};
use tilery_dialects::{flow, stream, string, util};
use tilery_ir::{Attr, Builder, HashMap, InsertPoint, Ir, Op, Result, Type, Value};

/// Replaces each named parameter of a global by a `flow.parameter.load`. Where only initializers read the global,
/// each loads the parameter itself, which is then let go as soon as it is packed.
pub(super) fn load_globals(ir: &mut Ir, module: Op) -> Result<()> {
    let mut accesses = HashMap::<String, Vec<Op>>::default();
    for op in host::ops(ir, module) {
        if ir.is(op, &util::GLOBAL_LOAD) || ir.is(op, &util::GLOBAL_STORE) {
            accesses.entry(util::global_name(ir, op).into()).or_default().push(op);
        }
    }
    let (writes, mut immutable, mut mutable) = (Writes::within(ir, module), Vec::new(), Vec::new());
    for global in host::members(ir, module) {
        let Some(named) = Named::of_global(ir, global) else { continue };
        let (name, ty) = (ir.symbol_name(global).unwrap_or_default().to_string(), util::global_type(ir, global));
        if !ty.is_tensor() || !ty.has_static_shape() {
            return Err(ir.error(global, format!("the parameter of @{name} must be a tensor of a static shape")));
        }
        static_bytes(ir, global, ty)?;
        let (value, accesses) = (named.with_type(ty.clone()), accesses.remove(&name).unwrap_or_default());
        let is_early_load = |&op: &Op| {
            ir.is(op, &util::GLOBAL_LOAD) && ir.parent(op).is_some_and(|parent| ir.is(parent, &util::INITIALIZER))
        };
        let may_change = writes.may_change(Some(named.key));
        if accesses.iter().all(is_early_load) && !may_change {
            for access in accesses {
                let loaded = load(&mut Builder::before(ir, access), &value);
                ir.replace_op(access, &[loaded]);
            }
            ir.erase(global);
        } else {
            ir.remove_attr(global, "initial_value");
            if util::is_mutable(ir, global) || may_change { &mut mutable } else { &mut immutable }.push((name, value));
        }
    }
    // Apart, so that contexts can share what never changes.
    for globals in [mutable, immutable].into_iter().filter(|globals| !globals.is_empty()) {
        let first = host::functions(ir, module).first().copied();
        let (point, location) =
            (first.map_or(InsertPoint::End(ir.body(module)), InsertPoint::Before), ir.location(module).clone());
        util::initializer(&mut Builder::new(ir, point, location), |b| {
            for (name, value) in globals {
                let loaded = load(b, &value);
                util::store_global(b, &name, loaded);
            }
        });
    }
    Ok(())
}

fn load(b: &mut Builder, value: &Attr) -> Value {
    let (named, ty) = (Named::of(value).expect("it is a parameter"), value.ty().expect("it has a type"));
    let scope = Vec::from_iter((!named.scope.is_empty()).then(|| string::constant(b, named.scope)));
    let (key, offset) = (string::constant(b, named.key), b.int(named.offset(), &Type::I64));
    b.op(&flow::PARAMETER_LOAD).operands(&scope).operand(key).operand(offset).value(ty)
}

/// The op whose result replaces that of a `flow.parameter.load`.
pub(super) fn convert_load(b: &mut Builder, sizes: &mut Sizes, writes: &Writes, op: Op) -> Result<Op> {
    let length = sizes.of_results(b, op)?;
    let [scope, key, offset] = ["scope", "key", "offset"].map(|port| b.port(op, port).to_vec());
    // Where IREE's runtime loads without a copy, it ignores the offset and gives a buffer that is too long.
    let in_place = b.constant_int(offset[0]) == Some(0) && !writes.may_change(Reference::of(b, op).key.as_deref());
    let load = b.op(if in_place { &stream::PARAMETER_LOAD } else { &stream::PARAMETER_READ });
    let load = load.operands(&scope).operands(&key).operands(&offset).operands(&length);
    let load = load.results([stream::resource()]).build();
    if !in_place {
        return Ok(load);
    }
    let operands = [b.result(load), b.index(0), length[0]];
    Ok(b.op(&stream::RESOURCE_SUBVIEW).operands(&operands).results([stream::resource()]).build())
}

/// Builds the write. The `flow.parameter.write` then only passes its source on.
pub(super) fn convert_write(b: &mut Builder, sizes: &mut Sizes, op: Op) -> Result<()> {
    let length = sizes.of_port(b, op, "source", "source_dims")?;
    let ports = ["source", "scope", "key", "offset"].map(|port| b.port(op, port).to_vec());
    ports.iter().fold(b.op(&stream::PARAMETER_WRITE), |write, port| write.operands(port)).operands(&length).build();
    Ok(())
}
