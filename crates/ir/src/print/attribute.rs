//! Prints types, attributes and locations.

use super::Printer;
use crate::{Attr, DYNAMIC, Dense, FloatKind, Location, LocationKind, Parametric, Shaped, Signedness, Type};

/// Constants with more elements go to the resource section.
const MOST_INLINE_ELEMENTS: usize = 100;

fn is_bare(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_$.".contains(c))
}

/// The shortest decimal that reads back as the same bits; hexadecimal bits for infinities and NaNs.
fn float_text(bits: u64, kind: FloatKind) -> String {
    let value = kind.decode(bits);
    if !value.is_finite() {
        return format!("0x{bits:0width$X}", width = kind.bits() as usize / 4);
    }
    let text = if kind == FloatKind::F64 { format!("{value:?}") } else { format!("{:?}", value as f32) };
    if text.contains('.') { text } else { text.replace('e', ".0e") }
}

impl Printer<'_> {
    pub fn ty(&mut self, ty: &Type) {
        match ty {
            Type::None => self.raw("none"),
            Type::Index => self.raw("index"),
            Type::Int(bits, Signedness::Signless) => self.raw(format_args!("i{bits}")),
            Type::Int(bits, Signedness::Signed) => self.raw(format_args!("si{bits}")),
            Type::Int(bits, Signedness::Unsigned) => self.raw(format_args!("ui{bits}")),
            Type::Float(kind) => self.raw(kind.name()),
            Type::Complex(part) => self.delimited("complex<", ">", [&**part], Self::ty),
            Type::UnrankedTensor(element) => self.delimited("tensor<*x", ">", [&**element], Self::ty),
            Type::Tensor(shaped) => self.shaped("tensor<", shaped),
            Type::Vector(shaped) => self.shaped("vector<", shaped),
            Type::MemRef(shaped) => self.shaped("memref<", shaped),
            Type::Tuple(items) => self.delimited("tuple<", ">", items.iter(), Self::ty),
            Type::Function(function) => self.functional_type(&function.inputs, &function.results),
            Type::Dialect(instance) => self.dialect_instance('!', instance),
        }
    }

    pub fn functional_type(&mut self, inputs: &[Type], results: &[Type]) {
        self.delimited("(", ") -> ", inputs, Self::ty);
        self.result_types(results);
    }

    /// What follows an arrow.
    pub fn result_types(&mut self, results: &[Type]) {
        match results {
            [only] if only.as_function().is_none() => self.ty(only),
            _ => self.delimited("(", ")", results, Self::ty),
        }
    }

    fn size(&mut self, size: i64) {
        if size == DYNAMIC { self.raw('?') } else { self.raw(size) }
    }

    fn shaped(&mut self, open: &str, shaped: &Shaped) {
        self.raw(open);
        for &size in &shaped.shape {
            self.size(size);
            self.raw('x');
        }
        self.ty(&shaped.element);
        for extra in &shaped.extras {
            self.raw(", ");
            self.attribute(extra);
        }
        self.raw('>');
    }

    fn dialect_instance(&mut self, sigil: char, instance: &Parametric) {
        self.raw(format_args!("{sigil}{}", instance.name()));
        self.parameters(instance);
    }

    pub fn string(&mut self, text: impl AsRef<[u8]>) {
        self.raw('"');
        for &byte in text.as_ref() {
            match byte {
                b'\\' => self.raw("\\\\"),
                b' '..=b'~' if byte != b'"' => self.text.push(byte.into()),
                _ => self.raw(format_args!("\\{byte:02X}")),
            }
        }
        self.raw('"');
    }

    pub fn word_or_string(&mut self, name: &str) {
        if is_bare(name) { self.raw(name) } else { self.string(name) }
    }

    pub fn symbol_name(&mut self, name: &str) {
        self.raw('@');
        self.word_or_string(name);
    }

    /// A number without its type.
    pub fn scalar(&mut self, attr: &Attr) {
        match attr {
            Attr::Int(value, Type::Int(1, Signedness::Signless)) => self.raw(*value != 0),
            Attr::Int(value, Type::Int(_, Signedness::Unsigned)) => self.raw(*value as u64),
            Attr::Int(value, _) => self.raw(value),
            Attr::Float(bits, kind) => self.raw(float_text(*bits, *kind)),
            _ => self.attribute(attr),
        }
    }

    pub fn attribute(&mut self, attr: &Attr) {
        match attr {
            Attr::Unit => self.raw("unit"),
            Attr::Int(_, Type::Int(1, Signedness::Signless)) => self.scalar(attr),
            Attr::Int(..) | Attr::Float(..) => {
                self.scalar(attr);
                self.raw(" : ");
                self.ty(&attr.ty().expect("numbers have types"));
            }
            Attr::Str(text) => self.string(&**text),
            Attr::Bytes(bytes) => self.string(&***bytes),
            Attr::Type(ty) => self.ty(ty),
            Attr::Array(items) => self.delimited("[", "]", items.iter(), |printer, item| match item {
                Attr::Int(_, ty) if *ty == Type::I64 => printer.scalar(item),
                _ => printer.attribute(item),
            }),
            Attr::Dict(entries) => self.dict(entries.iter()),
            Attr::Symbol(path) => {
                for (index, name) in path.iter().enumerate() {
                    self.raw(if index == 0 { "" } else { "::" });
                    self.symbol_name(name);
                }
            }
            Attr::Map(map) => self.raw(format_args!("affine_map<{map}>")),
            Attr::Dense(dense) => self.dense(dense),
            Attr::DenseArray(array) => {
                self.raw("array<");
                self.ty(&array.0);
                let open = if array.1.is_empty() { "" } else { ": " };
                self.delimited(open, ">", &array.1, |printer, &bits| {
                    printer.scalar(&Attr::from_bits(bits as u64, &array.0))
                });
            }
            Attr::Strided(layout) => {
                self.delimited("strided<[", "]", layout.0.iter().copied(), Self::size);
                if layout.1 != 0 {
                    self.raw(", offset: ");
                    self.size(layout.1);
                }
                self.raw('>');
            }
            Attr::Location(location) => self.location(location),
            Attr::Dialect(_) if crate::builtin::is_elided(attr) => {
                self.raw(format_args!("dense_resource<__elided__> : {}", attr.ty().expect("it has a type")));
            }
            Attr::Dialect(instance) => match **instance {
                Parametric::Registered { def, .. } if def.is_enclosed => {
                    self.raw(format_args!("#{}", def.name.replacen('.', "<", 1)));
                    self.parameters(instance);
                    self.raw('>');
                }
                _ => self.dialect_instance('#', instance),
            },
        }
    }

    pub fn dict<'b>(&mut self, entries: impl IntoIterator<Item = (&'b str, &'b Attr)>) {
        self.delimited("{", "}", entries, |printer, (name, attr)| {
            printer.word_or_string(name);
            if *attr != Attr::Unit {
                printer.raw(" = ");
                printer.attribute(attr);
            }
        });
    }

    fn dense(&mut self, dense: &Dense) {
        self.elements(dense);
        self.raw(" : ");
        self.ty(dense.ty());
    }

    /// A constant without its type.
    pub fn elements(&mut self, dense: &Dense) {
        if dense.len() > MOST_INLINE_ELEMENTS && !dense.is_splat() {
            let number = *self.resource_numbers.entry(dense.data().clone()).or_insert_with(|| {
                self.resources.push(dense.data().clone());
                self.resources.len() - 1
            });
            self.raw(format_args!("dense_resource<blob{number}"));
        } else {
            self.raw("dense<");
            if !dense.is_empty() {
                self.dense_rows(dense, if dense.is_splat() { &[] } else { dense.ty().shape() }, &mut 0);
            }
        }
        self.raw('>');
    }

    fn dense_rows(&mut self, dense: &Dense, shape: &[i64], next: &mut usize) {
        if let Some((&size, inner)) = shape.split_first() {
            return self.delimited("[", "]", 0..size, |printer, _| printer.dense_rows(dense, inner, next));
        }
        match dense.ty().element() {
            Type::Complex(part) => {
                let parts = dense.element_data(*next).chunks(dense.element_bytes().div_ceil(2));
                let bits = parts.map(|bytes| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)));
                self.delimited("(", ")", bits, |printer, bits| printer.scalar(&Attr::from_bits(bits, part)));
            }
            _ => self.scalar(&dense.element(*next)),
        }
        *next += 1;
    }

    pub(super) fn location(&mut self, location: &Location) {
        self.delimited("loc(", ")", [location], Self::location_body);
    }

    fn location_body(&mut self, location: &Location) {
        match location.kind() {
            None => self.raw("unknown"),
            Some(LocationKind::File { file, line, column }) => {
                self.string(&**file);
                self.raw(format_args!(":{line}:{column}"));
            }
            Some(LocationKind::Name(name, inner)) => {
                self.string(name);
                if inner.kind().is_some() {
                    self.delimited("(", ")", [inner], Self::location_body);
                }
            }
            Some(LocationKind::CallSite { callee, caller }) => {
                self.delimited("callsite(", " at ", [callee], Self::location_body);
                self.delimited("", ")", [caller], Self::location_body);
            }
            Some(LocationKind::Fused(parts)) => self.delimited("fused[", "]", parts, Self::location_body),
        }
    }
}
