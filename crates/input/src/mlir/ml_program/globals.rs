//! Turns `ml_program`'s globals into those of `util`.

use super::tokens::new_token;
use crate::mlir::unfoldable::constant_of_any_sign;
use tilery_dialects::{flow, ml_program, parameter, symbolic, tensor, util};
use tilery_ir::{Attr, Builder, InsertPoint, Ir, Op, Result, SymbolTable, Type, Value, builtin};

pub(super) fn import(ir: &mut Ir, root: Op) -> Result<()> {
    for global in ir.find_all(root, &ml_program::GLOBAL) {
        name_parameter(ir, global)?;
    }
    let mut symbols = SymbolTable::new(ir, root);
    hoist_nested_globals(ir, root, &mut symbols);
    for op in ir.descendants(root) {
        let b = &mut Builder::before(ir, op);
        if b.is(op, &ml_program::GLOBAL) {
            import_global(b, op, &mut symbols);
        } else if ml_program::is_load(b, op) || ml_program::is_store(b, op) {
            import_access(b, op)?;
        }
    }
    Ok(())
}

/// Makes an external value the parameter whose key is the global's name.
fn name_parameter(ir: &mut Ir, global: Op) -> Result<()> {
    let (name, declared) = (ir.symbol_name(global).unwrap_or_default(), util::global_type(ir, global));
    let Some(value) = ir.attr(global, "value") else { return Ok(()) };
    if !(declared.is_tensor() || declared.is_scalar() || matches!(declared, Type::Complex(_))) {
        let error = ir.error(global, format!("the type {declared} cannot be compiled"));
        return Err(error.help("make the global a number or a ranked tensor"));
    }
    if value.as_instance(&ml_program::EXTERN).is_none() {
        if value.bits().is_some() || value.as_dense().is_some() || parameter::Named::of(value).is_some() {
            return Ok(());
        }
        let error = ir.error(global, format!("{value} cannot be the value of @{name}"));
        return Err(error.help("give a number, dense elements or #ml_program.extern"));
    }
    let given = ml_program::value_type(value).filter(Type::has_static_shape);
    let ty = given.unwrap_or_else(|| declared.clone());
    if ty.dynamic_dim_count() > 0 {
        let error = ir.error(global, format!("the external value of @{name} needs fixed sizes, but is {ty}"));
        return Err(error.help("give the sizes that it has in the file, as in (#ml_program.extern : tensor<4xi32>)"));
    }
    let named = parameter::named("", name, ty);
    ir.set_attr(global, "value", named);
    Ok(())
}

/// Moves to the root the globals of the modules that hold nothing else, which are then only a way to name them.
fn hoist_nested_globals(ir: &mut Ir, root: Op, symbols: &mut SymbolTable) {
    let holds_only_globals = |&op: &Op| {
        let is_global = |op| ir.is(op, &ml_program::GLOBAL);
        let inside = if ir.is(op, &builtin::MODULE) { ir.descendants(op) } else { Vec::new() };
        inside.iter().any(|&op| is_global(op)) && inside.iter().all(|&op| is_global(op) || ir.is(op, &builtin::MODULE))
    };
    let modules: Vec<Op> =
        ir.child_blocks(root).flat_map(|block| ir.iter_ops(block)).filter(holds_only_globals).collect();
    if modules.is_empty() {
        return;
    }
    let accessed = |op: Op| {
        let is_access = ml_program::is_load(ir, op) || ml_program::is_store(ir, op);
        let name = ir.attr(op, "global").filter(|_| is_access && ir.enclosing_symbol_table(op) == Some(root))?;
        Some((op, symbols.resolve(ir, name)?))
    };
    let accesses: Vec<(Op, Op)> = ir.descendants(root).into_iter().filter_map(accessed).collect();
    for module in modules {
        for global in ir.find_all(module, &ml_program::GLOBAL) {
            let stem = ir.symbol_name(global).unwrap_or_default().to_string();
            ir.move_op(global, InsertPoint::Before(module));
            symbols.insert(ir, global, &stem);
        }
        ir.erase(module);
    }
    for (access, global) in accesses {
        let name = Attr::symbol(ir.symbol_name(global).unwrap_or_default());
        ir.set_attr(access, "global", name);
    }
}

fn import_access(b: &mut Builder, op: Op) -> Result<()> {
    let reference = b.attr(op, "global").expect("it names a global");
    let Some([name]) = reference.as_symbol_path() else {
        let error = b.error(op, format!("{reference} lies in an inner module that holds more than globals"));
        return Err(error.help("move that module's functions to the outer module"));
    };
    let (name, mut results) = (name.clone(), Vec::new());
    if ml_program::is_store(b, op) {
        util::store_global(b, &name, b.operand(op, 0));
    } else {
        results.push(util::load_global(b, &name, b.ty(b.result(op)).clone()));
    }
    if results.len() < b.results(op).len() {
        results.push(new_token(b));
    }
    b.replace_op(op, &results);
    Ok(())
}

fn import_global(b: &mut Builder, op: Op, symbols: &mut SymbolTable) {
    let (name, ty) = (b.symbol_name(op).expect("a global has a name").to_string(), util::global_type(b, op).clone());
    let (value, mutable) = (b.attr(op, "value").cloned(), util::is_mutable(b, op));
    let is_parameter = |value: &Attr| parameter::Named::of(value).is_some();
    let fits = |value: &Attr| value.ty().is_none_or(|given| given == ty) && (ty.is_tensor() || !is_parameter(value));
    let global = util::global(b, &name, ty.clone(), value.clone().filter(fits));
    if mutable {
        b.set_attr(global, "is_mutable", Attr::Unit);
    }
    // A global of a dynamic shape starts with the sizes of its value, and a file holds a scalar as a tensor.
    if let Some(value) = value.filter(|value| !fits(value)) {
        let source = parameter::Named::of(&value).map(|named| {
            let given = value.ty().unwrap_or_else(|| ty.clone());
            let stored = Type::tensor(given.shape(), given.element().clone());
            let source =
                util::global(b, "", stored.clone(), Some(parameter::named(named.scope, named.key, stored.clone())));
            (symbols.insert(b, source, &format!("{name}__initial")), stored)
        });
        util::initializer(b, |b| {
            let initial = match source {
                Some((source, stored)) => util::load_global(b, &source, stored),
                None => constant_of_any_sign(b, value),
            };
            let start = as_type(b, initial, ty);
            util::store_global(b, &name, start);
        });
    }
    b.erase(op);
}

fn as_type(b: &mut Builder, source: Value, ty: Type) -> Value {
    if !ty.is_tensor() {
        return tensor::extract(b, source, &[]);
    }
    let sizes = symbolic::dims(b, source);
    flow::reshape_to(b, source, ty, &sizes)
}
