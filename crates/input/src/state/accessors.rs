//! Hidden exports through which the runtime saves and restores a context's mutable globals.
//!
//! They are plain loads and stores, made before any later phase adds globals of its own or changes a layout.

use super::{DIM_NAMES, NAME, compare, reflect};
use crate::mlir::retype::OUTSIDE_TYPE;
use tilery_abi::state::{ELEMENTS_KEY, RESTORE, SAVE, SIZES, UNSAVED_KEY};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::symbolic::Symbol;
use tilery_dialects::{cf, func, function, tensor, util};
use tilery_ir::{Attr, Builder, DYNAMIC, FloatKind, InsertPoint, Ir, Location, Op, Result, Type, Value};
use tilery_passes::{Options, Pass};

pub static ADD_STATE_ACCESSORS: Pass = Pass::new(
    "tilery-add-state-accessors",
    "Adds the hidden exports that save and restore a module's mutable globals",
    add_accessors,
);

struct Global {
    name: String,
    ty: Type,
    /// The element type in a snapshot.
    saved: Type,
    /// For each axis; empty where it is static or has no name.
    dim_names: Vec<String>,
}

/// A named dimension: its global's number, and its axis.
type Place = (usize, usize);

fn add_accessors(ir: &mut Ir, root: Op, _: &Options) -> Result<()> {
    let is_state = |&op: &Op| ir.is(op, &util::GLOBAL) && util::is_mutable(ir, op);
    let ops: Vec<Op> = ir.iter_ops(ir.body(root)).filter(is_state).collect();
    let reflection = ir.attr(root, "iree.reflection").and_then(Attr::as_dict);
    let has_accessors = reflection.is_some_and(|known| known.get(ELEMENTS_KEY).is_some());
    let taken = [SAVE, RESTORE, SIZES].into_iter().find_map(|name| ir.find_symbol(root, name));
    match taken {
        _ if ops.is_empty() => return Ok(()),
        Some(_) if has_accessors => return Ok(()),
        Some(op) => return Err(ir.error(op, "this name is kept for saving the module's state").help("rename it")),
        None => {}
    }
    let globals: Vec<Global> = ops.into_iter().map(|op| Global::take(ir, op)).collect();
    if let Some(global) = globals.iter().find(|global| !global.ty.element().is_scalar()) {
        reflect(ir, root, UNSAVED_KEY, &global.name);
        return Ok(());
    }
    let elements: Vec<String> = globals.iter().map(|global| global.saved.to_string()).collect();
    reflect(ir, root, ELEMENTS_KEY, &elements.join(","));

    let end = InsertPoint::End(ir.body(root));
    let b = &mut Builder::new(ir, end, Location::UNKNOWN);
    let dimensions = named_dimensions(&globals);
    add_save(b, &globals);
    add_restore(b, &globals, &dimensions);
    if !dimensions.is_empty() {
        add_sizes(b, &globals, &dimensions);
    }
    Ok(())
}

impl Global {
    /// Removes the attributes that only the accessors need.
    fn take(ir: &mut Ir, op: Op) -> Self {
        let (outside, names) = (ir.remove_attr(op, OUTSIDE_TYPE), ir.remove_attr(op, DIM_NAMES));
        let (ty, names) = (util::global_type(ir, op).clone(), names.as_ref().and_then(Attr::as_array));
        let bytes = ty.element().storage_bytes();
        let outside = outside.as_ref().and_then(Attr::as_type).map(Type::element);
        let element = outside.filter(|outside| outside.storage_bytes() == bytes).unwrap_or(ty.element());
        let saved = if files_hold(element) { element.clone() } else { Type::int(8 * bytes.unwrap_or(1) as u32) };
        let dim_name = |(axis, &size): (usize, &i64)| {
            names.and_then(|names| names.get(axis)?.as_str()).filter(|_| size == DYNAMIC).unwrap_or_default().into()
        };
        let dim_names = ty.shape().iter().enumerate().map(dim_name).collect();
        Self { name: ir.symbol_name(op).unwrap_or_default().into(), ty, saved, dim_names }
    }

    fn load(&self, b: &mut Builder) -> Value {
        util::load_global(b, &self.name, self.ty.clone())
    }

    /// A scalar crosses as its bits: a tensor would take a kernel, in a module that may have none.
    fn passed_type(&self) -> Type {
        if self.ty.is_tensor() { self.ty.clone() } else { Type::I64 }
    }

    fn attributes(&self) -> Attr {
        let mut attrs = tilery_ir::Attrs::default().with(NAME, self.name.as_str());
        if self.ty.is_tensor() && self.saved != *self.ty.element() {
            attrs.set(OUTSIDE_TYPE, self.saved.clone());
        }
        if self.dim_names.iter().any(|name| !name.is_empty()) {
            attrs.set(DIM_NAMES, Attr::array(self.dim_names.iter().map(String::as_str)));
        }
        attrs.into()
    }
}

/// Whether safetensors has the type, with whole bytes for each element.
fn files_hold(element: &Type) -> bool {
    use FloatKind::{F8E4M3FN, F8E4M3FNUZ, F8E5M2, F8E5M2FNUZ, F8E8M0FNU};
    match *element {
        Type::I1 | Type::F16 | Type::BF16 | Type::F32 | Type::F64 | Type::Int(8 | 16 | 32 | 64, _) => true,
        Type::Float(kind) => [F8E4M3FN, F8E4M3FNUZ, F8E5M2, F8E5M2FNUZ, F8E8M0FNU].contains(&kind),
        _ => false,
    }
}

fn named_dimensions(globals: &[Global]) -> Vec<(&str, Vec<Place>)> {
    let mut dimensions: Vec<(&str, Vec<Place>)> = Vec::new();
    for (number, global) in globals.iter().enumerate() {
        for (axis, name) in global.dim_names.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            match dimensions.iter_mut().find(|(known, _)| known == name) {
                Some((_, places)) => places.push((number, axis)),
                None => dimensions.push((name, vec![(number, axis)])),
            }
        }
    }
    dimensions
}

fn to_bits(b: &mut Builder, value: Value) -> Value {
    let ty = b.ty(value).clone();
    if ty.is_tensor() {
        return value;
    } else if ty.is_index() {
        return b.cast(&arith::INDEX_CAST, value, &Type::I64);
    }
    let bits = b.cast(&arith::BITCAST, value, &Type::int(ty.bits().expect("a scalar has a width")));
    b.cast(&arith::EXTUI, bits, &Type::I64)
}

fn from_bits(b: &mut Builder, passed: Value, ty: &Type) -> Value {
    if ty.is_tensor() {
        return passed;
    } else if ty.is_index() {
        return b.cast(&arith::INDEX_CAST, passed, ty);
    }
    let bits = b.cast(&arith::TRUNCI, passed, &Type::int(ty.bits().expect("a scalar has a width")));
    b.cast(&arith::BITCAST, bits, ty)
}

fn add_save(b: &mut Builder, globals: &[Global]) {
    let save = func::build_with(b, SAVE, &[], |b, _| {
        let loaded: Vec<Value> = globals.iter().map(|global| global.load(b)).collect();
        loaded.into_iter().map(|value| to_bits(b, value)).collect()
    });
    b.set_attr(save, "res_attrs", Attr::array(globals.iter().map(Global::attributes)));
}

fn add_restore(b: &mut Builder, globals: &[Global], dimensions: &[(&str, Vec<Place>)]) {
    let types: Vec<Type> = globals.iter().map(Global::passed_type).collect();
    let restore = func::build_with(b, RESTORE, &types, |b, args| {
        // Our runtime has checked this already, but any other may call the function too.
        for (name, places) in dimensions.iter().filter(|(_, places)| places.len() > 1) {
            let size = |&(global, axis): &Place| Symbol::Dim(args[global], axis).into();
            let agree = places[1..].iter().fold(b.constant(true), |all, place| {
                let agrees = compare(b, IntPredicate::Eq, &size(&places[0]), &size(place));
                b.binary(&arith::ANDI, all, agrees)
            });
            cf::assert(b, agree, format!("'{name}' must be the same in all tensors of the state"));
        }
        for (global, &passed) in globals.iter().zip(args) {
            let value = from_bits(b, passed, &global.ty);
            util::store_global(b, &global.name, value);
        }
        Vec::new()
    });
    b.set_attr(restore, "arg_attrs", Attr::array(globals.iter().map(Global::attributes)));
}

fn add_sizes(b: &mut Builder, globals: &[Global], dimensions: &[(&str, Vec<Place>)]) {
    let sizes = func::build_with(b, SIZES, &[], |b, _| {
        let size = |(_, places): &(&str, Vec<Place>)| {
            let (global, axis) = places[0];
            let loaded = globals[global].load(b);
            let size = tensor::dim(b, loaded, axis);
            to_bits(b, size)
        };
        dimensions.iter().map(size).collect()
    });
    for (index, (name, _)) in dimensions.iter().enumerate() {
        function::set_result_attr(b, sizes, index, NAME, *name);
    }
}
