//! Attributes: the compile-time data on ops.

use crate::{AffineMap, Blob, Dense, FloatKind, Location, ParametricDef, Signedness, Type};
use std::borrow::Cow;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Attr {
    Unit,
    /// Normalised by [`Attr::int`].
    Int(i64, Type),
    /// The number's bits in its own format.
    Float(u64, FloatKind),
    Str(Arc<str>),
    /// A string that is not UTF-8.
    Bytes(Arc<Blob>),
    Type(Type),
    Array(Arc<[Attr]>),
    Dict(Arc<Attrs>),
    /// `@outer::@inner`.
    Symbol(Arc<[String]>),
    Map(Arc<AffineMap>),
    Dense(Arc<Dense>),
    /// `array<i64: 1, 2>`. Floats are held as their bits.
    DenseArray(Arc<(Type, Vec<i64>)>),
    /// `strided<[..], offset: ..>`.
    Strided(Arc<(Vec<i64>, i64)>),
    Location(Location),
    Dialect(Arc<Parametric>),
}

impl Attr {
    /// Wraps `value` to the type's width: `i1` and unsigned types extend with zeros, others with the sign.
    pub fn int(value: i64, ty: Type) -> Self {
        let unused = 64 - ty.bits().unwrap_or(64).clamp(1, 64);
        let value = match ty {
            Type::Int(1, Signedness::Signless) | Type::Int(_, Signedness::Unsigned) => {
                ((value as u64) << unused >> unused) as i64
            }
            _ => value << unused >> unused,
        };
        Self::Int(value, ty)
    }

    pub fn index(value: i64) -> Self {
        Self::Int(value, Type::Index)
    }

    pub fn i32(value: i32) -> Self {
        Self::Int(value.into(), Type::I32)
    }

    pub fn float(value: f64, kind: FloatKind) -> Self {
        Self::Float(kind.encode(value), kind)
    }

    /// A scalar of `ty` with these bits.
    pub fn from_bits(bits: u64, ty: &Type) -> Self {
        match ty {
            Type::Float(kind) => Self::Float(bits & u64::MAX >> (64 - kind.bits()), *kind),
            _ => Self::int(bits as i64, ty.clone()),
        }
    }

    /// A scalar of `ty`, or a splat if `ty` is shaped, nearest to `value`.
    pub fn number(value: f64, ty: &Type) -> Self {
        match ty.element() {
            Type::Float(kind) => Self::float(value, *kind),
            element => Self::int(value as i64, element.clone()),
        }
        .splat_to(ty)
    }

    /// Repeats a scalar over `ty`, if that is shaped.
    pub fn splat_to(self, ty: &Type) -> Self {
        match (ty.shaped(), self.bits()) {
            (Some(_), Some(bits)) => Dense::from_bits(ty.clone(), [bits]).into(),
            _ => self,
        }
    }

    pub fn symbol(name: &str) -> Self {
        Self::nested_symbol(&[name])
    }

    pub fn nested_symbol(path: &[&str]) -> Self {
        Self::Symbol(path.iter().map(|name| name.to_string()).collect())
    }

    pub fn array(items: impl IntoIterator<Item = impl Into<Attr>>) -> Self {
        Self::Array(items.into_iter().map(Into::into).collect())
    }

    pub fn i64_array(values: impl IntoIterator<Item = i64>) -> Self {
        Self::DenseArray(Arc::new((Type::I64, values.into_iter().collect())))
    }

    pub fn i32_array(values: impl IntoIterator<Item = i64>) -> Self {
        Self::DenseArray(Arc::new((Type::I32, values.into_iter().collect())))
    }

    /// The type of a number, of a constant tensor, or of a dialect's typed attribute.
    pub fn ty(&self) -> Option<Type> {
        match self {
            Self::Int(_, ty) => Some(ty.clone()),
            Self::Float(_, kind) => Some(Type::Float(*kind)),
            Self::Dense(dense) => Some(dense.ty().clone()),
            Self::Dialect(instance) => instance.get(crate::definition::SELF_TYPE)?.as_type().cloned(),
            _ => None,
        }
    }

    /// A scalar's bits, zero-extended.
    pub fn bits(&self) -> Option<u64> {
        match self {
            Self::Int(value, ty) => Some(*value as u64 & u64::MAX >> (64 - ty.bits()?.clamp(1, 64))),
            Self::Float(bits, _) => Some(*bits),
            _ => None,
        }
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Self::Int(value, _) = self { Some(*value) } else { None }
    }

    pub fn as_float(&self) -> Option<f64> {
        if let Self::Float(bits, kind) = self { Some(kind.decode(*bits)) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::Str(text) = self { Some(text) } else { None }
    }

    pub fn as_type(&self) -> Option<&Type> {
        if let Self::Type(ty) = self { Some(ty) } else { None }
    }

    pub fn as_array(&self) -> Option<&[Attr]> {
        if let Self::Array(items) = self { Some(items) } else { None }
    }

    pub fn as_dict(&self) -> Option<&Attrs> {
        if let Self::Dict(entries) = self { Some(entries) } else { None }
    }

    pub fn as_symbol_path(&self) -> Option<&[String]> {
        if let Self::Symbol(path) = self { Some(path) } else { None }
    }

    /// The outermost name of a symbol reference.
    pub fn as_symbol(&self) -> Option<&str> {
        self.as_symbol_path()?.first().map(String::as_str)
    }

    pub fn as_map(&self) -> Option<&AffineMap> {
        if let Self::Map(map) = self { Some(map) } else { None }
    }

    pub fn as_dense(&self) -> Option<&Dense> {
        if let Self::Dense(dense) = self { Some(dense) } else { None }
    }

    pub fn as_dense_array(&self) -> Option<&[i64]> {
        if let Self::DenseArray(array) = self { Some(&array.1) } else { None }
    }

    /// The integers of an `array<..>`, a `[..]` or a `dense<..>`.
    pub fn to_ints(&self) -> Option<Vec<i64>> {
        match self {
            Self::DenseArray(array) if array.0.is_int() => Some(array.1.clone()),
            Self::Array(items) => items.iter().map(Self::as_int).collect(),
            Self::Dense(dense) => dense.ints(),
            _ => None,
        }
    }

    /// The parameters, if this is an instance of `def`.
    pub fn as_instance(&self, def: &ParametricDef) -> Option<&Parametric> {
        match self {
            Self::Dialect(instance) if instance.is(def) => Some(instance),
            _ => None,
        }
    }
}

macro_rules! attr_from {
    ($($source:ty => |$value:ident| $attr:expr,)*) => {
        $(impl From<$source> for Attr {
            fn from($value: $source) -> Self {
                $attr
            }
        })*
    };
}

attr_from! {
    bool => |value| Attr::Int(value.into(), Type::I1),
    i64 => |value| Attr::Int(value, Type::I64),
    &str => |text| Attr::Str(text.into()),
    String => |text| Attr::Str(text.into()),
    Type => |ty| Attr::Type(ty),
    AffineMap => |map| Attr::Map(Arc::new(map)),
    Dense => |dense| Attr::Dense(Arc::new(dense)),
    Attrs => |entries| Attr::Dict(Arc::new(entries)),
}

/// A dictionary of attributes, sorted by name.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Attrs(Vec<(Cow<'static, str>, Attr)>);

impl Attrs {
    pub fn get(&self, name: &str) -> Option<&Attr> {
        self.0.iter().find(|(key, _)| key == name).map(|(_, attr)| attr)
    }

    pub fn set(&mut self, name: impl Into<Cow<'static, str>>, attr: impl Into<Attr>) {
        let name = name.into();
        match self.0.binary_search_by(|(key, _)| key.cmp(&name)) {
            Ok(index) => self.0[index].1 = attr.into(),
            Err(index) => self.0.insert(index, (name, attr.into())),
        }
    }

    pub fn with(mut self, name: impl Into<Cow<'static, str>>, attr: impl Into<Attr>) -> Self {
        self.set(name, attr);
        self
    }

    pub fn remove(&mut self, name: &str) -> Option<Attr> {
        let index = self.0.iter().position(|(key, _)| key == name)?;
        Some(self.0.remove(index).1)
    }

    pub fn extend(&mut self, other: Attrs) {
        other.0.into_iter().for_each(|(name, attr)| self.set(name, attr));
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Attr)> {
        self.0.iter().map(|(name, attr)| (&**name, attr))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn int(&self, name: &str) -> Option<i64> {
        self.get(name)?.as_int()
    }

    pub fn str(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_str()
    }
}

/// A dialect's attribute or type.
#[derive(Clone)]
pub enum Parametric {
    Registered {
        def: &'static ParametricDef,
        params: Attrs,
    },
    /// Of an unregistered dialect; `body` is the text from `<` to `>`.
    Opaque {
        name: String,
        body: String,
    },
}

impl Parametric {
    pub fn name(&self) -> &str {
        match self {
            Self::Registered { def, .. } => def.name,
            Self::Opaque { name, .. } => name,
        }
    }

    pub fn is(&self, other: &ParametricDef) -> bool {
        matches!(self, Self::Registered { def, .. } if std::ptr::eq(*def, other))
    }

    pub fn get(&self, param: &str) -> Option<&Attr> {
        match self {
            Self::Registered { params, .. } => params.get(param),
            Self::Opaque { .. } => None,
        }
    }

    fn key(&self) -> (&str, Option<&Attrs>, &str) {
        match self {
            Self::Registered { def, params } => (def.name, Some(params), ""),
            Self::Opaque { name, body } => (name, None, body),
        }
    }
}

impl PartialEq for Parametric {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Parametric {}

impl Hash for Parametric {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}
