//! Replaces what is not an operator: control flow, variables and quantised types.

use crate::mlir::retype;
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::tensor::imported::{CAST, may_be_equal};
use tilery_dialects::{quant, scf, tensor, tosa, util};
use tilery_ir::{Attr, Builder, Error, InsertPoint, Ir, Op, Result, Type, Value};
use tilery_passes::Pass;

pub static STRIP_QUANTIZED_TYPES: Pass =
    Pass::new("tilery-strip-quantized-types", "Replaces quantised types by their integers", |ir, root, _| {
        let stripped = |ty: &Type| retype::changed(ty, quant::storage_type);
        for op in ir.descendants(root) {
            let values = ir.results(op).iter().chain(ir.child_blocks(op).flat_map(|block| ir.args(block)));
            let changed: Vec<_> = values.filter_map(|&value| Some((value, stripped(ir.ty(value))?))).collect();
            changed.into_iter().for_each(|(value, ty)| ir.set_type(value, ty));
            for name in ["type", "function_type"] {
                if let Some(ty) = ir.attr(op, name).and_then(Attr::as_type).and_then(stripped) {
                    ir.set_attr(op, name, ty);
                }
            }
        }
        Ok(())
    });

pub static TO_SCF: Pass = Pass::new("tosa-to-scf", "Turns TOSA's conditions and loops into scf's", |ir, root, _| {
    for op in ir.descendants(root) {
        let lower = match ir.def(op) {
            def if *def == tosa::COND_IF => condition,
            def if *def == tosa::WHILE_LOOP => while_loop,
            _ => continue,
        };
        let results = lower(&mut Builder::before(ir, op), op);
        ir.replace_op(op, &results);
    }
    Ok(())
});

pub static VARIABLES_TO_GLOBALS: Pass =
    Pass::new("tilery-tosa-variables-to-globals", "Turns TOSA's variables into mutable globals", |ir, root, _| {
        for op in ir.find_all(root, &tosa::VARIABLE) {
            declare(ir, op)?;
        }
        let accesses = [&tosa::VARIABLE_READ, &tosa::VARIABLE_WRITE].map(|def| ir.find_all(root, def)).concat();
        Error::all(accesses.into_iter().filter_map(|op| access(&mut Builder::before(ir, op), op).err()))
    });

/// TOSA lets the two ends of an edge know more or less of a shape.
pub(super) fn cast(b: &mut Builder, value: Value, ty: &Type) -> Value {
    if b.ty(value) == ty { value } else { b.op(&CAST).operand(value).value(ty.clone()) }
}

fn cast_all(b: &mut Builder, values: &[Value], types: &[Type]) -> Vec<Value> {
    values.iter().zip(types).map(|(&value, ty)| cast(b, value, ty)).collect()
}

/// Moves a region of `op` to the builder's place, and returns what it yields.
fn inline(b: &mut Builder, op: Op, region: usize, args: &[Value]) -> Vec<Value> {
    let block = b.blocks(b.regions(op)[region])[0];
    let args = cast_all(b, args, &b.types(b.args(block)));
    b.ir.inline_block(block, b.point, &args)
}

fn truth(b: &mut Builder, condition: Value) -> Value {
    let rank = b.ty(condition).rank();
    let (single, first) = (cast(b, condition, &Type::tensor(vec![1; rank], Type::I1)), b.index(0));
    tensor::extract(b, single, &vec![first; rank])
}

fn condition(b: &mut Builder, op: Op) -> Vec<Value> {
    let (inputs, types) = (b.port(op, "input_list").to_vec(), b.types(b.results(op)));
    let branch = |b: &mut Builder, region| {
        let values = inline(b, op, region, &inputs);
        cast_all(b, &values, &types)
    };
    let holds = truth(b, b.operand(op, 0));
    scf::if_else(b, holds, &types, |b| branch(b, 0), |b| branch(b, 1))
}

fn while_loop(b: &mut Builder, op: Op) -> Vec<Value> {
    let (inputs, results) = (b.operands(op).to_vec(), b.types(b.results(op)));
    let carried = b.types(b.args(b.blocks(b.regions(op)[1])[0]));
    let first = cast_all(b, &inputs, &carried);
    let before = |b: &mut Builder, args: &[Value]| {
        let goes_on = inline(b, op, 0, args)[0];
        (truth(b, goes_on), args.to_vec())
    };
    let last = scf::while_loop(b, &first, before, |b, args| {
        let next = inline(b, op, 1, args);
        cast_all(b, &next, &carried)
    });
    cast_all(b, &last, &results)
}

/// A variable without an initial value starts as zeros.
fn declare(ir: &mut Ir, op: Op) -> Result<()> {
    let (ty, name) = (tosa::variable_type(ir, op), ir.symbol_name(op).unwrap_or_default().to_string());
    let is_plain = ty.element_count().is_some() && ty.element().is_scalar() && ty.element().bits() <= Some(64);
    let module = ir.enclosing_symbol_table(op).filter(|_| is_plain);
    let module = module.ok_or_else(|| ir.error(op, format!("a variable cannot be a {ty}; give it fixed sizes")))?;
    if ir.find_symbol(module, &name).is_some_and(|other| other != op) {
        return Err(ir.error(op, format!("@{name} is defined twice")));
    }
    let value = ir.attr(op, "initial_value").cloned().unwrap_or_else(|| Attr::number(0.0, &ty));
    let start = InsertPoint::start(ir, ir.body(module));
    let global = util::global(&mut Builder::before(ir, op).at(start), &name, ty, Some(value));
    ir.set_attr(global, "is_mutable", Attr::Unit);
    ir.erase(op);
    Ok(())
}

fn access(b: &mut Builder, op: Op) -> Result<()> {
    let name = b.str_attr(op, "name").unwrap_or_default().to_string();
    let global = b.enclosing_symbol_table(op).and_then(|module| b.find_symbol(module, &name));
    let global = global.filter(|&global| b.is(global, &util::GLOBAL) && util::is_mutable(b, global));
    let held =
        util::global_type(b, global.ok_or_else(|| b.error(op, format!("there is no variable @{name}")))?).clone();
    let value = b.operands(op).first().copied().unwrap_or_else(|| b.result(op));
    let used = b.ty(value).clone();
    if !may_be_equal(&held, &used) {
        return Err(b.error(op, format!("@{name} is {held}, not {used}")));
    }
    if b.is(op, &tosa::VARIABLE_WRITE) {
        let value = cast(b, value, &held);
        util::store_global(b, &name, value);
        b.erase(op);
    } else {
        let loaded = util::load_global(b, &name, held);
        let loaded = cast(b, loaded, &used);
        b.replace_op(op, &[loaded]);
    }
    Ok(())
}
