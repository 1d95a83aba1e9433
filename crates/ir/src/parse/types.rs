//! Parses types.

use super::Parser;
use crate::{DYNAMIC, FloatKind, Result, Shaped, Signedness, Type, check_rank};
use std::sync::Arc;

fn scalar_type(word: &str) -> Option<Type> {
    let int = |prefix: &str, sign| {
        let bits = word.strip_prefix(prefix)?.parse().ok().filter(|&bits| bits < 1 << 24)?;
        Some(Type::Int(bits, sign))
    };
    match word {
        "index" => Some(Type::Index),
        "none" => Some(Type::None),
        _ => (FloatKind::ALL.into_iter().find(|kind| kind.name() == word).map(Type::Float))
            .or_else(|| int("i", Signedness::Signless))
            .or_else(|| int("si", Signedness::Signed))
            .or_else(|| int("ui", Signedness::Unsigned)),
    }
}

impl Parser<'_> {
    pub fn at_type(&self) -> bool {
        let known =
            |word| ["tensor", "vector", "memref", "complex", "tuple"].contains(&word) || scalar_type(word).is_some();
        self.at("!") || self.at("(") || self.peek_word().is_some_and(known)
    }

    pub fn ty(&mut self) -> Result<Type> {
        self.nested(Self::any_type)
    }

    /// One or more types between commas.
    pub fn type_list(&mut self) -> Result<Vec<Type>> {
        self.separated(Self::ty)
    }

    /// What follows an arrow: one type, or any number in parentheses.
    pub fn result_types(&mut self) -> Result<Vec<Type>> {
        if self.at("(") { self.delimited("(", ")", Self::ty) } else { Ok(vec![self.ty()?]) }
    }

    /// `(inputs) -> results`.
    pub fn functional_type(&mut self) -> Result<(Vec<Type>, Vec<Type>)> {
        let inputs = self.delimited("(", ")", Self::ty)?;
        self.expect("->")?;
        Ok((inputs, self.result_types()?))
    }

    fn any_type(&mut self) -> Result<Type> {
        if !self.at_type() {
            return Err(self.expected("a type"));
        }
        if self.at("(") {
            return self.functional_type().map(|(inputs, results)| Type::function(inputs, results));
        }
        if self.at("!") {
            let start = self.offset;
            let name = self.sigil_name('!')?;
            if let Some(alias) = self.type_alias(name) {
                return Ok(alias);
            }
            let def = self.registry.types.get(name).copied();
            return self.dialect_instance(def, name, start).map(Type::Dialect);
        }
        let word = self.word()?;
        if let Some(scalar) = scalar_type(word) {
            return Ok(scalar);
        }
        if word == "tuple" {
            return Ok(Type::Tuple(Arc::new(self.delimited("<", ">", Self::ty)?)));
        }
        self.expect("<")?;
        let ty = match word {
            "complex" => Type::Complex(Arc::new(self.ty()?)),
            "tensor" if self.eat("*x") => Type::UnrankedTensor(Arc::new(self.ty()?)),
            "tensor" => Type::Tensor(self.shaped()?),
            "memref" => Type::MemRef(self.shaped()?),
            _ => {
                let (start, shaped) = (self.offset, self.shaped()?);
                if shaped.shape.iter().any(|&size| size <= 0) {
                    return Err(self.error_at(start, "a vector's sizes must be static and positive"));
                }
                Type::Vector(shaped)
            }
        };
        self.expect(">")?;
        Ok(ty)
    }

    fn shaped(&mut self) -> Result<Arc<Shaped>> {
        let (start, mut shape) = (self.offset, Vec::new());
        loop {
            let length = self.digits(0, 10);
            if length > 0 {
                shape.push(self.rest()[..length].parse().map_err(|_| self.error("this size is too large"))?);
                self.advance(length);
            } else if self.eat("?") {
                shape.push(DYNAMIC);
            } else {
                break;
            }
            if self.peek() != b'x' {
                return Err(self.expected("'x' after a size"));
            }
            self.advance(1);
        }
        check_rank(shape.len()).map_err(|why| self.error_at(start, why))?;
        // With room for the widest element, so that byte sizes cannot overflow either.
        if shape.iter().filter(|&&size| size > 0).try_fold(16i64, |bytes, &size| bytes.checked_mul(size)).is_none() {
            return Err(self.error_at(start, "this shape has too many elements"));
        }
        let (start, element) = (self.offset, self.ty()?);
        if matches!(
            element,
            Type::Tensor(_) | Type::UnrankedTensor(_) | Type::Function(_) | Type::Tuple(_) | Type::None
        ) {
            return Err(self.error_at(start, format!("{element} cannot be an element type")));
        }
        let extras = if self.eat(",") { self.separated(Self::attribute)? } else { Vec::new() };
        Ok(Arc::new(Shaped { shape, element, extras }))
    }
}
