//! The VM's types: four kinds of number, and counted references.

use tilery_ir::definition::{AttrKind, AttrSpec, TypeRule, optional_attr};
use tilery_ir::{Attr, Attrs, ParametricDef, Type};

const INNER: &[AttrSpec] = &[optional_attr("inner", AttrKind::Type)];
const INNER_OR_ANY: &str = "`<` ($inner^) : (`?`)? `>`";

pub static REF: ParametricDef =
    ParametricDef::new("vm.ref", "A counted reference to an object, or null").params(INNER).format(INNER_OR_ANY);
pub static BUFFER: ParametricDef = ParametricDef::new("vm.buffer", "A reference to bytes in host memory");
pub static LIST: ParametricDef =
    ParametricDef::new("vm.list", "A reference to a growable list").params(INNER).format(INNER_OR_ANY);

pub(super) const ANY_REF: TypeRule = TypeRule::Such("a VM reference", is_ref);
pub(super) const A_BUFFER: TypeRule = TypeRule::Such("a !vm.buffer", |ty| refers_to(ty, &BUFFER));
pub(super) const A_LIST: TypeRule = TypeRule::Such("a !vm.list", |ty| refers_to(ty, &LIST));
pub(super) const ADDRESS: TypeRule =
    TypeRule::Such("i32 or a !util.ptr", |ty| *ty == Type::I32 || pointee(ty).is_some());
pub(super) const ANY_VALUE: TypeRule = TypeRule::Such("i32, i64, f32, f64 or a VM reference", is_value);

pub fn ref_to(object: Type) -> Type {
    REF.ty(Attrs::default().with("inner", object))
}

pub fn buffer() -> Type {
    BUFFER.ty(Attrs::default())
}

pub fn list_of(item: Type) -> Type {
    LIST.ty(Attrs::default().with("inner", item))
}

pub fn is_ref(ty: &Type) -> bool {
    [&REF, &BUFFER, &LIST].into_iter().any(|def| ty.as_instance(def).is_some())
}

/// Whether a register can hold it.
pub fn is_value(ty: &Type) -> bool {
    [Type::I32, Type::I64, Type::F32, Type::F64].contains(ty) || is_ref(ty) || pointee(ty).is_some()
}

fn refers_to(ty: &Type, def: &'static ParametricDef) -> bool {
    object_type(ty).is_some_and(|object| object.as_instance(def).is_some())
}

/// What a `!util.ptr` points to. In a register it is the global's ordinal, as an i32.
pub fn pointee(ty: &Type) -> Option<&Type> {
    ty.as_instance(&crate::util::PTR)?.get("target")?.as_type()
}

/// The type of a list's items; `None` if they may be anything.
pub fn item_type(list: &Type) -> Option<&Type> {
    object_type(list)?.as_instance(&LIST)?.get("inner")?.as_type()
}

/// The type of the object behind a reference; `None` if it may be anything.
pub fn object_type(ty: &Type) -> Option<&Type> {
    match ty.as_instance(&REF) {
        Some(reference) => reference.get("inner").and_then(Attr::as_type),
        None => Some(ty),
    }
}

/// The word that stands for a register's type in the names of ops.
pub fn suffix(ty: &Type) -> &'static str {
    match *ty {
        Type::I32 => "i32",
        Type::I64 => "i64",
        Type::F32 => "f32",
        Type::F64 => "f64",
        _ => "ref",
    }
}
