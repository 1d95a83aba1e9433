//! Parses attributes and locations.

use super::Parser;
use super::cursor::Number;
use crate::{
    Attr, Attrs, Blob, DYNAMIC, FloatKind, Location, LocationKind, Parametric, ParametricDef, Result, Signedness, Type,
};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The bits of `number` as a scalar of `ty`.
pub(super) fn scalar_bits(number: Number, ty: &Type) -> Result<u64, String> {
    match (number, ty) {
        // Going through f64 would round twice.
        (Number::Float(text), Type::Float(FloatKind::F32)) => {
            Ok(text.parse::<f32>().map_err(|e| e.to_string())?.to_bits().into())
        }
        (Number::Float(text), Type::Float(kind)) => Ok(kind.encode(text.parse::<f64>().map_err(|e| e.to_string())?)),
        (Number::Hex(bits), Type::Float(kind)) if (0..1 << kind.bits()).contains(&bits) => Ok(bits as u64),
        (Number::Decimal(value), Type::Float(_)) => {
            Err(format!("a value of {ty} needs a decimal point: write {value}.0"))
        }
        (Number::Decimal(value) | Number::Hex(value), Type::Int(1..=64, _) | Type::Index) => {
            let half = 1i128 << (ty.bits().unwrap_or(64) - 1);
            let range = match ty {
                Type::Int(_, Signedness::Unsigned) => 0..2 * half,
                Type::Int(_, Signedness::Signless) => -half..2 * half,
                _ => -half..half,
            };
            if range.contains(&value) {
                Ok(value as u64 & (2 * half - 1) as u64)
            } else {
                Err(format!("{value} does not fit in {ty}"))
            }
        }
        _ => Err(format!("this number is not a value of {ty}")),
    }
}

impl Parser<'_> {
    pub fn attribute(&mut self) -> Result<Attr> {
        self.nested(Self::any_attribute)
    }

    /// A number, `true` or `false` without its type, which is `ty`.
    pub fn scalar(&mut self, ty: &Type) -> Result<Attr> {
        let start = self.offset;
        let number = self.number_or_bool()?;
        scalar_bits(number, ty).map(|bits| Attr::from_bits(bits, ty)).map_err(|why| self.error_at(start, why))
    }

    fn any_attribute(&mut self) -> Result<Attr> {
        let start = self.offset;
        if self.at_number() {
            let number = self.number()?;
            let untyped = if matches!(number, Number::Float(_)) { Type::F64 } else { Type::I64 };
            let ty = if self.eat(":") { self.ty()? } else { untyped };
            return scalar_bits(number, &ty)
                .map(|bits| Attr::from_bits(bits, &ty))
                .map_err(|why| self.error_at(start, why));
        }
        match self.peek() {
            b'"' => {
                let text = String::from_utf8(self.string_bytes()?);
                return Ok(
                    text.map_or_else(|not_text| Attr::Bytes(Arc::new(Blob::new(not_text.into_bytes()))), Attr::from)
                );
            }
            b'[' => return self.delimited("[", "]", Self::attribute).map(Attr::array),
            b'{' => return self.attr_dict().map(Attr::from),
            b'@' => return self.symbol_reference(),
            b'#' => {
                let name = self.sigil_name('#')?;
                if let Some(alias) = self.attr_alias(name) {
                    return Ok(alias);
                }
                let def = self.registry.attrs.get(name).copied();
                if let Some(def) = def.is_none().then(|| self.enclosed_attribute_name(name)).flatten() {
                    let instance = self.parameters(def, start)?;
                    return self.expect(">").map(|()| Attr::Dialect(instance));
                }
                return self.dialect_instance(def, name, start).map(Attr::Dialect);
            }
            _ if self.at_type() => return self.ty().map(Attr::Type),
            _ if self.at("loc") => return self.location().map(Attr::Location),
            _ => {}
        }
        let keywords = ["unit", "true", "false", "dense", "dense_resource", "array", "affine_map", "strided"];
        let keyword =
            keywords.into_iter().find(|keyword| self.eat(keyword)).ok_or_else(|| self.expected("an attribute"))?;
        match keyword {
            "unit" => Ok(Attr::Unit),
            "true" | "false" => Ok((keyword == "true").into()),
            "dense" => self.dense(None).map(Attr::from),
            "dense_resource" if self.options.allow_unregistered && self.eat("<__elided__>") => {
                self.expect(":")?;
                Ok(crate::builtin::ELIDED.attr(Attrs::default().with(crate::definition::SELF_TYPE, self.ty()?)))
            }
            "dense_resource" => self.dense_resource(None).map(Attr::from),
            _ => {
                self.expect("<")?;
                let attr = match keyword {
                    "array" => self.dense_array()?,
                    "strided" => self.strided()?,
                    _ => self.affine_map()?.into(),
                };
                self.expect(">")?;
                Ok(attr)
            }
        }
    }

    /// Reads the `<name` of `#dialect<name ..>`, if that is an attribute.
    fn enclosed_attribute_name(&mut self, dialect: &str) -> Option<&'static ParametricDef> {
        let start = self.offset;
        let name = if self.eat("<") { self.word().ok() } else { None };
        let def = name.and_then(|name| self.registry.attrs.get(format!("{dialect}.{name}").as_str()).copied());
        if def.is_none() {
            self.offset = start;
        }
        def
    }

    /// Checks the text of a pass pipeline that an attribute holds, which began at `start`.
    pub fn check_pass_pipeline(&self, text: &str, start: usize) -> Result<()> {
        let outcome = self.registry.check_pass_pipeline.map_or(Ok(()), |check| check(text));
        outcome.map_err(|why| self.error_at(start, why).help("`tilery opt --list` shows the passes"))
    }

    pub(super) fn symbol_reference(&mut self) -> Result<Attr> {
        let mut path = vec![self.symbol_name()?];
        while self.eat("::") {
            path.push(self.symbol_name()?);
        }
        Ok(Attr::Symbol(path.into()))
    }

    fn dense_array(&mut self) -> Result<Attr> {
        let ty = self.ty()?;
        let element = |parser: &mut Self| {
            parser.scalar(&ty).map(|attr| attr.as_int().or(attr.bits().map(|bits| bits as i64)).unwrap_or(0))
        };
        let values = if self.eat(":") { self.separated(element)? } else { Vec::new() };
        Ok(Attr::DenseArray(Arc::new((ty, values))))
    }

    fn strided(&mut self) -> Result<Attr> {
        let entry = |parser: &mut Self| if parser.eat("?") { Ok(DYNAMIC) } else { parser.integer() };
        let (strides, mut offset) = (self.delimited("[", "]", entry)?, 0);
        if self.eat(",") {
            self.expect("offset")?;
            self.expect(":")?;
            offset = entry(self)?;
        }
        Ok(Attr::Strided(Arc::new((strides, offset))))
    }

    /// `{name = attribute, flag}`.
    pub fn attr_dict(&mut self) -> Result<Attrs> {
        self.named_attrs("{", "}")
    }

    fn named_attrs(&mut self, open: &str, close: &str) -> Result<Attrs> {
        // Sorted first, so that each entry goes to the end of the dictionary.
        let mut attrs = BTreeMap::new();
        self.delimited(open, close, |parser| {
            let (start, name) = (parser.offset, parser.word_or_string()?);
            if attrs.contains_key(&name) {
                return Err(parser.error_at(start, format!("the attribute '{name}' is given twice")));
            }
            attrs.insert(name, if parser.eat("=") { parser.attribute()? } else { Attr::Unit });
            Ok(())
        })?;
        Ok(attrs.into_iter().fold(Attrs::default(), |all, (name, attr)| all.with(name, attr)))
    }

    /// A dictionary that may hold attributes of unknown dialects, which are kept as text.
    pub fn opaque_attr_dict(&mut self) -> Result<Attrs> {
        let allowed = std::mem::replace(&mut self.options.allow_unregistered, true);
        let attrs = self.attr_dict();
        self.options.allow_unregistered = allowed;
        attrs
    }

    /// `<name = attribute, ..>` or `<{..}>`, in which newer MLIR writes the attributes that an op's format does not place.
    pub(super) fn optional_properties(&mut self) -> Result<Attrs> {
        let start = self.offset;
        let is_open = self.eat("<");
        if is_open && self.at("{") {
            let attrs = self.attr_dict()?;
            return self.expect(">").map(|()| attrs);
        }
        let is_there = is_open && self.word().is_ok() && self.at("=");
        self.offset = start;
        if is_there { self.named_attrs("<", ">") } else { Ok(Attrs::default()) }
    }

    pub fn optional_attr_dict(&mut self) -> Result<Attrs> {
        if self.at("{") { self.attr_dict() } else { Ok(Attrs::default()) }
    }

    /// What follows the `#name` or `!name` that starts at `start`.
    pub(super) fn dialect_instance(
        &mut self,
        def: Option<&'static ParametricDef>,
        name: &str,
        start: usize,
    ) -> Result<Arc<Parametric>> {
        if let Some(def) = def {
            return self.parameters(def, start);
        }
        let spelled = &self.text[start..=start + name.len()];
        if !name.contains('.') && !self.at("<") {
            return Err(self.error_at(start, format!("the alias {spelled} is not defined")));
        }
        if !self.options.allow_unregistered {
            return Err(self
                .error_at(start, format!("{spelled} is not known to Tilery"))
                .help(super::operation::SEE_THE_LIST));
        }
        let body = if self.at("<") { self.balanced()? } else { "" };
        Ok(Arc::new(Parametric::Opaque { name: name.to_string(), body: body.to_string() }))
    }

    /// `loc(..)`.
    pub(super) fn location(&mut self) -> Result<Location> {
        self.expect("loc")?;
        self.parenthesized_location()
    }

    fn parenthesized_location(&mut self) -> Result<Location> {
        self.expect("(")?;
        let location = self.nested(Self::location_body)?;
        self.expect(")")?;
        Ok(location)
    }

    fn location_body(&mut self) -> Result<Location> {
        let start = self.offset;
        if self.eat("unknown") {
            return Ok(Location::UNKNOWN);
        }
        if self.at("#") {
            let Attr::Location(location) = self.attribute()? else {
                return Err(self.error_at(start, "this alias is not a location"));
            };
            return Ok(location);
        }
        if self.eat("fused") {
            if self.at("<") {
                self.balanced()?;
            }
            return Ok(Location::fused(&self.delimited("[", "]", |parser| parser.nested(Self::location_body))?));
        }
        if self.eat("callsite") {
            self.expect("(")?;
            let callee = self.nested(Self::location_body)?;
            self.expect("at")?;
            let caller = self.nested(Self::location_body)?;
            self.expect(")")?;
            return Ok(Location::new(LocationKind::CallSite { callee, caller }));
        }
        let name = self.string()?;
        if !self.eat(":") {
            let inner = if self.at("(") { self.parenthesized_location()? } else { Location::UNKNOWN };
            return Ok(Location::new(LocationKind::Name(name, inner)));
        }
        let line = self.integer()? as u32;
        let column = if self.eat(":") { self.integer()? as u32 } else { 0 };
        // Of a range, only the start is kept.
        if self.eat("to") {
            if self.at_number() {
                self.integer()?;
            }
            self.expect(":")?;
            self.integer()?;
        }
        Ok(Location::new(LocationKind::File { file: name.into(), line, column }))
    }
}
